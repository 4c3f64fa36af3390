"""Running sources: fetch a step with no connection open, store it with the source's progress, and go on."""

import contextlib
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence

import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.aliases import resolved
from ingest.errors import IngestError
from ingest.platforms.registry import PULLS, SITES
from ingest.web.http import Client, NotFoundError
from ingest.web.sources import Fetched, Source
from ratings.common.game_names import game_key, game_name
from ratings.errors import DataError, RatingsError, UsageError
from ratings.loading.routes import with_route
from ratings.loading.stage import Counts, Staged, stage
from ratings.store.aliases import stored_aliases
from ratings.store.database import Location, locate, reading, writing
from ratings.store.games import bga_titles
from ratings.store.pools import all_pools
from ratings.store.sources import StoredSource, forget_source, recall, save_source

log = logging.getLogger(__name__)


class SourceError(DataError):
    """One source or more failed. `rows` counts what was stored all the same."""

    def __init__(self, message: str, rows: pd.DataFrame | None = None) -> None:
        super().__init__(message)
        self.rows = pd.DataFrame(columns=list(Counts._fields)) if rows is None else rows


class PullRun:
    """Fetches and stores the sources of one command, with one client for each site, so that its pace holds."""

    def __init__(self, db: Location, counts: Iterable[Counts] = ()) -> None:
        self.db = db
        self.counts = list(counts)
        self._failures: list[tuple[str, Exception]] = []
        self._clients: dict[tuple[str, str | None], Client] = {}
        self._aliases: dict[str, Mapping[str, str]] = {}

    def client(self, site: str, base_url: str | None) -> Client:
        """Return the client for a site, which is made at its first use."""
        if (site, base_url) not in self._clients:
            self._clients[site, base_url] = Client(SITES[site], base_url)
        return self._clients[site, base_url]

    @contextlib.contextmanager
    def attempt(self, title: str) -> Iterator[None]:
        """Let the block fail without stopping the run. `finish` raises the error, under `title`."""
        try:
            yield
        except (IngestError, RatingsError) as error:
            self._failures.append((title, error))

    def pull(self, source: Source, players: int | None = None) -> None:
        """Fetch and store what is new in a source. `players` is a crawl's budget, which may grow between runs."""
        known = recall(self.db, source)  # this also spares a download that could not be stored
        if players:
            known.state["players"] = players
        site = f"{source.platform}-dumps" if source.what == "dump" else source.platform
        log.info("Fetching %s", source)
        counts_before = len(self.counts)
        with self.attempt(str(source)):
            client = self.client(site, source.base_url)
            try:
                with contextlib.closing(PULLS[source.platform, source.what](source, known.state, client)) as steps:
                    for loads in steps:
                        self.store(loads, source, known)
            except NotFoundError:
                if not known.pools:  # a source that has given nothing, such as a crawl from a misspelt name
                    self._forget(source)
                raise
            if not known.pools:
                log.warning("%s has nothing to load so far.", source)
            elif len(self.counts) == counts_before:
                self.counts += [Counts(pool, 0, 0, 0, 0) for pool in known.pools.values()]

    def _forget(self, source: Source) -> None:
        source_id = recall(self.db, source).source_id
        if source_id is not None:
            with writing(self.db) as con:
                forget_source(con, source_id)

    def store(self, loads: Sequence[Fetched], source: Source, known: StoredSource | None = None) -> None:
        """Store one step, and the progress of the source that it came from, all or nothing."""
        if known:
            loads = [load._replace(pool=known.pools.setdefault(load.pool, load.pool)) for load in loads]
        self._learn_aliases(load.pool for load in loads)
        counts = []
        with contextlib.ExitStack() as stack:
            staged = [stack.enter_context(stage([load.origin], self._aliases.get(load.pool))) for load in loads]
            con = stack.enter_context(writing(self.db))
            for load, records in zip(loads, staged, strict=True):
                counts += _write(con, load, records, source)
            if known:
                save_source(con, known, str(source))
        self.counts += counts

    def _learn_aliases(self, pools: Iterable[str]) -> None:
        """Look up each pool's aliases once, since opening the database is much of the cost of a step."""
        new_pools = set(pools) - self._aliases.keys()
        if new_pools and locate(self.db).exists():
            with reading(self.db) as con:
                self._aliases |= {pool: resolved(stored_aliases(con, pool)) for pool in new_pools}

    def finish(self) -> pd.DataFrame:
        """Close the clients, and return the counts of each pool. Raise a `SourceError` if any source failed."""
        for client in self._clients.values():
            client.close()
        rows = pd.DataFrame(self.counts, columns=list(Counts._fields))
        rows = rows.groupby("pool", sort=False, as_index=False).sum()
        if not self._failures:
            return rows
        lines = [f"{title}: {error}" for title, error in self._failures]
        _, first_error = self._failures[0]
        if len(lines) > 1:
            lines.insert(0, f"{len(lines)} sources failed.")
        elif rows.empty and isinstance(first_error, UsageError):
            raise first_error
        raise SourceError("\n".join(lines), rows)


def pull_all(sources: Iterable[Source], db: Location, players: int | None = None) -> pd.DataFrame:
    """Pull each source, whether or not those before it failed."""
    run = PullRun(db)
    for source in sources:
        run.pull(source, players)
    return run.finish()


def _write(con: DuckDBPyConnection, load: Fetched, records: Staged, source: Source) -> list[Counts]:
    """Write one pool's part of a step, and note in the pool's details how its matches were gathered."""
    pool = all_pools(con).get(load.pool)
    only_the_best = bool(load.details and load.details.get("top"))
    if pool and pool.kind == "ratings" and bool(pool.details.get("top")) != only_the_best:
        raise UsageError(
            f"the pool '{load.pool}' would mix whole rating lists with lists of only the best. Give another --pool."
        )
    details = load.details
    if load.facts or any(spool.kind == "matches" for spool in records.spools.values()):
        details = with_route(pool.details if pool else {}, source, load.facts)
    game = game_name(load.game)
    if source.platform == "bga" and not (pool and game_key(pool.game) == game_key(game)):
        game = bga_titles(con).get(game_key(game), game)
    return records.write(con, pool=load.pool, game=game, source=source.platform, details=details)
