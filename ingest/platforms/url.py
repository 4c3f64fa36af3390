"""Any supported file or page, by its address."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, cast
from urllib.parse import urlsplit

from ingest.batches import Item
from ingest.errors import IngestError
from ingest.files import read_stream
from ingest.options import Options
from ingest.web.download import Download
from ingest.web.http import MASK, Client, Site, UnchangedError, shown, without_password, without_secrets
from ingest.web.sources import State

SITE = Site("web", "", pause=1.0, after_429=10.0)


def is_url(source: object) -> bool:
    """Return whether something that was given as a file is a web address."""
    return isinstance(source, str) and bool(re.match(r"(?i)https?://", source))


def origin_name(url: str, stored_names: Iterable[str]) -> str:
    """Return the name under which an address is on record: without its parameters' values, but with a digest of them.

    The digest tells pages apart. It leaves out secrets, which may change between loads. An address that already has one
    of the `stored_names` keeps that, since the ids of undated matches rest on it.
    """
    plain = without_password(url)
    for name in filter(is_url, stored_names):
        if re.fullmatch("[^&]*".join(map(re.escape, name.split(MASK))), plain):
            return name
    harmless = without_secrets(url)
    if harmless == shown(url):
        return harmless
    return f"{shown(url)}#{hashlib.sha256(ascii(harmless).encode()).hexdigest()[:12]}"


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
