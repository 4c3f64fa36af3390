"""Any supported file or page, by its address."""

import re
from collections.abc import Iterator, Mapping
from typing import IO, cast
from urllib.parse import urlsplit

from ingest.batches import Item
from ingest.errors import IngestError
from ingest.files import read_stream
from ingest.options import Options
from ingest.web.download import Download
from ingest.web.http import Client, Site, UnchangedError, shown
from ingest.web.sources import State

SITE = Site("web", "", pause=1.0, after_429=10.0)


def is_url(source: object) -> bool:
    """Return whether something that was given as a file is a web address."""
    return isinstance(source, str) and bool(re.match(r"(?i)https?://", source))


def check_address(url: str) -> None:
    """Refuse an address of Board Game Arena, the one site that is known to forbid automated access."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        raise IngestError(f"{shown(url)} is not a web address. Check it.") from None
    if f".{host}".rstrip(".").endswith(".boardgamearena.com"):
        raise IngestError("Board Game Arena's terms forbid automated access. See 'ratings ingest bga --help'.")


def is_unchanged(client: Client, url: str, validators: Mapping[str, str] | None) -> bool:
    """Ask the server whether an address still holds what `validators` came from. No body is read."""
    client.check = check_address
    if validators:
        try:
            Download(client, url, validators).close()
        except UnchangedError:
            return True
    return False


def read_url(client: Client, url: str, options: Options, seen: State) -> Iterator[Item]:
    """Yield the items at an address as they arrive, and note the address's validators in `seen`."""
    client.check = check_address
    with Download(client, url) as download:
        seen[url] = download.validators
        yield from read_stream(cast(IO[bytes], download), shown(url), options)
