"""The web addresses among the files of one load."""

import contextlib
import itertools
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from ingest.batches import Origin
from ingest.files import Source as File
from ingest.files import all_origins
from ingest.options import Options
from ingest.platforms import url
from ingest.web.http import Client, shown
from ingest.web.sources import Source
from ratings.loading.loader import Counts
from ratings.store.database import Location
from ratings.store.sources import recall, save_source

log = logging.getLogger(__name__)


class Addresses:
    """Reads the `files` of a load, fetching those that are addresses.

    They are remembered as one source, since they may be pages of one list, with the `arguments` of `ingest_file` that a
    refresh must repeat.
    """

    def __init__(self, files: Sequence[File], pool: str, arguments: Mapping[str, Any], db: Location) -> None:
        self._files, self._pool = files, pool
        self._urls = [str(file) for file in files if url.is_url(file)]
        given = {name: value for name, value in arguments.items() if value} | {"sources": self._urls}
        self._source = Source("file", "", " ".join(self._urls), pool, None, given)
        self._obstacle = _obstacle(self._urls, len(files), arguments)
        self._known = recall(db, self._source) if self._urls and not self._obstacle else None

    def unchanged(self) -> bool:
        """Whether the pool holds all of it already, by the servers' word."""
        if not self._known or self._known.pools.get(self._pool) != self._pool:
            return False
        with contextlib.closing(Client(url.SITE)) as client:
            return all(url.is_unchanged(client, address, self._known.state.get(address)) for address in self._urls)

    def origins(self, options: Options) -> Iterator[Origin]:
        """What each file or address holds."""
        seen = self._known.state if self._known else {}
        with contextlib.closing(Client(url.SITE)) as client:
            for on_web, files in itertools.groupby(self._files, url.is_url):
                if on_web:
                    yield from (
                        Origin(shown(name), url.read_url(client, name, options, seen)) for name in map(str, files)
                    )
                else:
                    yield from all_origins(files, options)

    def remember(self, con: DuckDBPyConnection, counts: Sequence[Counts]) -> None:
        """Note the addresses, in the transaction that stores what they held."""
        if self._known:
            pools = {name: name for name in (self._pool, *(row.pool for row in counts))}
            save_source(con, self._known._replace(pools=pools), str(self._source))
        elif self._urls:
            log.info("'ratings ingest' will not refresh this load, as %s.", self._obstacle)


def _obstacle(urls: list[str], files: int, arguments: Mapping[str, Any]) -> str | None:
    """Why a load cannot be remembered."""
    if any(shown(address) != address for address in urls):
        return "an address seems to hold a secret"
    if len(urls) < files:
        return "part of it is not on the web"
    return "it is the list of one date" if arguments.get("as_of") else None
