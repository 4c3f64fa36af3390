"""Lichess's monthly dumps, unpacked and read as they arrive."""

import contextlib
import logging
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from ingest.batches import Item, Origin, kind_of
from ingest.errors import IngestError
from ingest.files import origins, read_stream
from ingest.options import Options
from ingest.platforms.lichess import FORKS
from ingest.web.download import Download
from ingest.web.filters import GameFilter
from ingest.web.http import Client, NotFoundError, Site
from ingest.web.records import games_pool
from ingest.web.sources import Fetched, Source, State, Steps

log = logging.getLogger(__name__)

SITE = Site("lichess-dumps", "https://database.lichess.org", pause=1.0, after_429=60.0)
_REPORT_EVERY = 1_000_000  # games


def dump(source: Source, state: State, client: Client) -> Steps:
    """Fetch one month, all or nothing. A month never changes, so it is read once."""
    if state.get("done"):
        return
    variant = source.options.get("variant", "standard")
    name = f"lichess_db_{variant}_rated_{source.name}.pgn.zst"
    url = client.url(f"/{variant}/{name}")
    digest = _digest(client, variant, name)

    def items(download: Download) -> Iterator[Item]:
        selection = GameFilter({**source.options, "variant": None})  # the file is of that variant
        yield from _selected(read_stream(cast(IO[bytes], download), url, _options(source)), url, selection)
        if digest and selection.left != 0 and download.sha256.hexdigest() != digest:
            raise IngestError(f"{url} does not match its published checksum. Nothing was stored; run this again.")

    with Download(client, url) as download:
        state["done"] = True
        yield [_load(source, variant, Origin(url, items(download), "game"))]


def saved_dump(source: Source) -> Fetched:
    """Read a dump that is on disk, under the same filters as one that is fetched."""
    path = Path(source.name).expanduser().resolve()
    named = [name for name in FORKS["lichess"].variants if f"_{name}_".lower() in path.name.lower()]
    variant = source.options.get("variant", named[0] if named else "standard")
    (origin,) = origins(path, _options(source))
    items = _selected(origin.items, origin.name, GameFilter({**source.options, "variant": variant}))
    return _load(source, variant, Origin(origin.name, items, "game"))


def _options(source: Source) -> Options:
    return Options("chess", bots=source.options.get("bots", False))


def _load(source: Source, variant: str, origin: Origin) -> Fetched:
    game = FORKS["lichess"].game_of(variant)
    pool = games_pool(source, "sample" if "sample" in source.options else "dump")
    return Fetched(pool if source.pool or game == "chess" else f"{pool}/{game}", game, origin)


def _selected(items: Iterable[Item], name: str, selection: GameFilter) -> Iterator[Item]:
    with contextlib.closing(cast(Generator[Item, None, None], items)):  # stops the reader before its file is closed
        yield from selection(_counted(items, name))


def _counted(items: Iterable[Item], name: str) -> Iterator[Item]:
    """Yield `items`, and log each million games. Raise if they hold anything but matches."""
    games = 0
    for item in items:
        if isinstance(item, pa.RecordBatch):
            if kind_of(item) != "matches":
                raise IngestError(f"{name} holds no games. Load it with 'ratings ingest file'.")
            if (games + item.num_rows) // _REPORT_EVERY > games // _REPORT_EVERY:
                log.info("%s games read", f"{games + item.num_rows:,}")
            games += item.num_rows
        yield item


def _digest(client: Client, variant: str, name: str) -> str | None:
    """Fetch the published SHA-256 of a dump. Nothing else reveals a file that ends between two of its frames."""
    with contextlib.suppress(NotFoundError):
        for line in client.get(client.url(f"/{variant}/sha256sums.txt")).body.decode(errors="replace").splitlines():
            if line.split()[1:] == [name]:
                return str(line.split()[0].lower())
    log.warning("No checksum is published for %s, so none is checked.", name)
    return None
