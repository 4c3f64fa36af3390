"""Loading batches into pools, all or nothing.

    load(db, [Origin("selfplay", batches)], pool="selfplay/chess", game="chess", source="selfplay")

The batches are read to their end, into temporary files, before the database is opened. So they may come from a
generator that downloads or simulates. To do more in the same transaction:

    with stage(origins) as staged, writing(db) as con:
        staged.write(con, pool=..., game=..., source=...)
"""

import collections
import contextlib
import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from ingest.batches import NOT_MONEY, Fingerprint, Layout, Note, Origin, Skipped
from ingest.io.temp_folders import scratch_folder
from ingest.screening import screened
from ingest.values import utc
from ingest.values.players import Screen
from ingest.values.spellings import Spellings
from ratings.common.game_names import GameNames, game_key, game_name
from ratings.errors import DataError, UsageError
from ratings.loading.amounts import MONEY, played_for, warn_of_mixed
from ratings.loading.corrections import (
    FileLoad,
    Reload,
    Reloading,
    drop_vanished,
    earlier_loads,
    refuse_new_reading,
    report,
    warn_of_copies,
)
from ratings.loading.duplicates import merge_matches, merge_snapshots
from ratings.loading.spool import KIND_NAMES, Spool, SpoolCounts
from ratings.store.database import MEMORY_LIMIT, Location, writing
from ratings.store.games import stored_game_names
from ratings.store.pools import Pool, all_pools, delete_pool, drop_loads, next_ingest_id

log = logging.getLogger(__name__)

MAX_GAMES = 200


class Counts(NamedTuple):
    """What a load did to one pool. `read` is the sum of the other three."""

    pool: str
    read: int
    added: int
    duplicates: int
    skipped: int


class PoolPart(NamedTuple):
    """Records that may need a pool of their own: those that name a game, and those played for what is not money."""

    game: str | None = None
    played_for: str = MONEY


def load(
    db: Location,
    origins: Iterable[Origin],
    *,
    pool: str,
    game: str,
    source: str,
    details: Mapping[str, Any] | None = None,
    replace: bool = False,
) -> list[Counts]:
    """Load `origins` in one transaction. See `Staged.write`."""
    with stage(origins) as staged, writing(db) as con:
        return staged.write(con, pool=pool, game=game, source=source, details=details, replace=replace)


@contextlib.contextmanager
def stage(
    origins: Iterable[Origin], aliases: Mapping[str, str] | None = None, spellings: Spellings | None = None
) -> Iterator["Staged"]:
    """Read `origins` to their end without touching the database. `aliases` maps spellings to players.

    Without `spellings`, letter case tells players apart, as it must for a platform's ids.
    """
    with contextlib.ExitStack() as stack:
        try:
            staged = Staged(stack.enter_context(scratch_folder()))
            screen = Screen(aliases or {}, spellings)
            with staged.files:
                for origin in screened(origins, screen, spellings):
                    staged.read(origin)
                for spool in staged.spools.values():
                    spool.finish()
        except OSError as error:
            raise DataError(f"the load stopped: {error}. Nothing was stored. TMPDIR sets the scratch space.") from error
        staged.fide_ids = screen.fide_ids.learned
        if spellings:
            spellings.report()
        for remark, count in staged.notes.items():
            log.warning("%s of the matches %s.", f"{count:,}", remark)
        yield staged


class Staged:
    """Records that are ready to be written: a spool for each part of them."""

    def __init__(self, folder: Path) -> None:
        self.spools: dict[PoolPart, Spool] = {}
        self.layouts: list[Layout] = []
        self.notes: collections.Counter[str] = collections.Counter()
        self.fide_ids: Mapping[str, str] = {}  # new aliases, from each id to its player
        self.files = contextlib.ExitStack()  # the spools' files, to be closed once all is read
        self._folder = folder
        self._games = GameNames()

    def read(self, origin: Origin) -> None:
        """Spool the records of an origin that has been screened, and count those that it left out."""
        tallies: dict[PoolPart, SpoolCounts] = {}
        left_out = SpoolCounts("", "")
        unit, file = origin.unit, Fingerprint()

        def spool_of(part: PoolPart) -> Spool:
            if (
                list(self.spools) == [PoolPart()] and not self.spools[PoolPart()].size
            ):  # files that gave nothing name no game
                self.spools = {part: self.spools[PoolPart()]}
            if part not in self.spools:
                if len(self.spools) >= MAX_GAMES:
                    raise DataError(
                        f"{origin.name} names more than {MAX_GAMES} games. If the column holds ids, give --column "
                        "match=HEADER; else pick one game with --game."
                    )
                self.spools[part] = Spool(self._folder / str(len(self.spools)), self.files)
            if part not in tallies:
                tallies[part] = SpoolCounts(origin.name, unit)
                self.spools[part].tallies.append(tallies[part])
            return self.spools[part]

        for item in origin.items:
            if isinstance(item, Layout):
                self.layouts.append(item)
                unit = item.unit
            elif isinstance(item, Note):
                self.notes[item.remark] += item.records
            elif isinstance(item, Skipped):
                left_out.skip(item)
            elif isinstance(item, Fingerprint):
                file = item
            else:
                for part, batch in _parts(item, self._games):
                    spool_of(part).add(batch)
        if not tallies:
            spool_of(next(iter(self.spools), PoolPart()))
        for item in left_out.skipped.values():
            next(iter(tallies.values())).skip(item)
        for tally in tallies.values():
            tally.file = file

    def tallies(self) -> list[SpoolCounts]:
        """What each origin gave."""
        return [tally for spool in self.spools.values() for tally in spool.tallies]

    def write(
        self,
        con: DuckDBPyConnection,
        *,
        pool: str,
        game: str,
        source: str,
        details: Mapping[str, Any] | None = None,
        replace: bool = False,
        reload: Reload | None = None,
    ) -> list[Counts]:
        """Add the records that are new to `pool`, which is made if need be, inside the caller's transaction.

        `details` replaces the pool's. `replace` first drops the pool with its measures. Records that name another game
        go to the pool `POOL/GAME`, and money and chips never share one. Nothing usable makes no pool. With `reload`, an
        origin is a file, and may have been corrected since an earlier load.
        """
        con.execute(f"SET memory_limit = '{MEMORY_LIMIT}'")
        con.execute("UPDATE counters SET last_ingest_id = ?", [next_ingest_id(con) - 1])  # before any load is dropped
        if replace:
            delete_pool(con, pool)
        pools = all_pools(con)
        games = stored_game_names(con)
        game = games.name_of(game)
        self.spools = {
            part._replace(game=part.game and games.name_of(part.game)): spool for part, spool in self.spools.items()
        }
        names = {named: self._pool_for(con, named, pool, game, pools) for named in self.spools}
        earlier: dict[str, dict[str, list[FileLoad]]] = collections.defaultdict(dict)
        for named, spool in self.spools.items():
            _drop_misread(con, spool, names[named])
        if reload:
            loads = earlier_loads(con, pool, reload)
            read = {(names[named], tally.origin) for named, spool in self.spools.items() for tally in spool.tallies}
            drop_vanished(con, loads, read, reload)
            for load in loads:
                earlier[load.pool].setdefault(load.origin, []).append(load)
        ingest_id = next_ingest_id(con)
        totals: dict[str, list[tuple[int, int, int, int]]] = {}
        for named, spool in self.spools.items():
            name, reloading = (
                names[named],
                Reloading(earlier[names[named]], bool(reload and reload.replace), reload.flags if reload else ()),
            )
            target = Pool(name, named.game or game, source, spool.kind or "", 0, {})
            _write(con, spool, target, ingest_id, reloading, reload or Reload())
            if details is not None:
                con.execute("UPDATE pools SET details = ? WHERE pool = ?", [json.dumps(details), name])
            ingest_id += len(spool.tallies)
            totals.setdefault(name, []).extend(tally.counts() for tally in spool.tallies)
        con.execute("UPDATE counters SET last_ingest_id = ?", [ingest_id - 1])
        if reload:
            refuse_new_reading(self.tallies(), [load for load in loads if load.pool in (pool, *totals)], reload)
        warn_of_skipped(self.tallies())
        report(self.tallies())
        for name in dict.fromkeys(names[part] for part, spool in self.spools.items() if spool.has_amounts):
            warn_of_mixed(con, name)
        return [Counts(name, *map(sum, zip(*rows, strict=True))) for name, rows in totals.items()]

    def _pool_for(
        self, con: DuckDBPyConnection, part: PoolPart, pool: str, game: str, pools: Mapping[str, Pool]
    ) -> str:
        if part.game not in (None, pools[pool].game if pool in pools else game):
            alone = len({other.game for other in self.spools}) == 1
            if not alone or any(f"{name}/".startswith(f"{pool}/") for name in pools):
                pool = _pool_within(pool, part.game or "", pools)
        coming = [other.played_for for other in self.spools if other.game == part.game]
        own = played_for(con, pool) or (MONEY if MONEY in coming else coming[0])
        if part.played_for == own or not self.spools[part].size:
            return pool
        apart = f"{pool}/{game_name(part.played_for)}"
        log.warning("'%s' is for %s, so what was played for %s goes to '%s'.", pool, own, part.played_for, apart)
        return apart


def _pool_within(pool: str, game: str, pools: Mapping[str, Pool]) -> str:
    """Name the pool `POOL/GAME`. One that is stored under another spelling of the game keeps its name."""
    if f"{pool}/{game}" not in pools:
        for name in pools:
            if name.startswith(f"{pool}/") and game_key(name.removeprefix(f"{pool}/")) == game_key(game):
                return name
    return f"{pool}/{game}"


def _parts(batch: pa.RecordBatch, names: GameNames) -> Iterator[tuple[PoolPart, pa.RecordBatch]]:
    for game, rows in _by_game(batch, names):
        named = rows.schema.get_field_index("currency") >= 0 and rows["currency"].null_count < rows.num_rows
        if not named or set(NOT_MONEY).isdisjoint(rows["currency"].unique().to_pylist()):
            yield PoolPart(game), rows
            continue
        kinds = pc.if_else(pc.is_in(rows["currency"], pa.array(NOT_MONEY)), rows["currency"], MONEY)
        for kind in kinds.unique().to_pylist():
            yield PoolPart(game, kind), rows.filter(pc.equal(kinds, kind))


def _by_game(batch: pa.RecordBatch, names: GameNames) -> Iterator[tuple[str | None, pa.RecordBatch]]:
    if batch["game"].null_count == batch.num_rows:
        yield None, batch
        return
    coded = pc.fill_null(batch["game"], "").dictionary_encode()
    games = pa.array([names.name_of(text) for text in coded.dictionary.to_pylist()]).take(coded.indices)
    for game in games.unique().to_pylist():
        yield game or None, batch.filter(pc.equal(games, game))


def _write(
    con: DuckDBPyConnection, spool: Spool, pool: Pool, first_ingest: int, reloading: Reloading, reload: Reload
) -> None:
    known = all_pools(con).get(pool.name)
    if known is None and spool.kind is None:
        return
    if known is None:
        con.execute("INSERT INTO pools (pool, game, source, kind, revision) VALUES (?, ?, ?, ?, ?)", pool[:5])
    elif spool.kind not in (None, known.kind):
        raise UsageError(
            f"the pool '{pool.name}' holds {KIND_NAMES[known.kind]}, and this is {KIND_NAMES[pool.kind]}. "
            "Give another --pool."
        )
    elif known.game != pool.game:
        raise UsageError(f"the pool '{pool.name}' is of {known.game}, not {pool.game}. Give another --pool.")
    elif known.source != pool.source and "selfplay" in (known.source, pool.source):
        raise UsageError(f"the pool '{pool.name}' is from {known.source}, not {pool.source}. Use another pool.")
    if spool.kind:
        (merge_matches if spool.kind == "matches" else merge_snapshots)(con, spool, pool.name, first_ingest, reloading)
    warn_of_copies(spool, reloading)
    now = utc.now()
    loads = [
        {"ingest_id": first_ingest + index, "pool": pool.name, "origin": tally.origin, "ingested_at": now}
        | dict(zip(Counts._fields[1:], tally.counts(), strict=True), **tally.file._asdict())
        | {
            "details": json.dumps(
                {"skipped": [item._asdict() for item in tally.skipped.values()], "removed": tally.removed}
                | {"part": reload.part, "flags": reload.flags}
            )
        }
        for index, tally in enumerate(spool.tallies)
    ]
    con.register("loads", pa.Table.from_pylist(loads))
    con.execute("INSERT INTO ingests BY NAME FROM loads")
    if changed := [first_ingest + index for index, tally in enumerate(spool.tallies) if tally.added or tally.rewritten]:
        con.execute("UPDATE pools SET revision = ? WHERE pool = ?", [changed[-1], pool.name])


def _drop_misread(con: DuckDBPyConnection, spool: Spool, pool: str) -> None:
    """The same bytes under another encoding replace the earlier load, whose names are other ones."""
    now = {tally.file.sha256: tally.file.encoding for tally in spool.tallies if tally.records}
    earlier = con.execute("SELECT ingest_id, sha256, encoding FROM ingests WHERE pool = ?", [pool]).fetchall()
    if misread := [ingest_id for ingest_id, sha256, encoding in earlier if now.get(sha256, encoding) != encoding]:
        log.info("%s: this load replaces an earlier one of the same bytes in another encoding.", pool)
        drop_loads(con, misread)


def skipped_lines(tallies: Iterable[SpoolCounts]) -> list[str]:
    """One line for each reason why records were left out, with the first places."""
    total = SpoolCounts("", "")
    for tally in tallies:
        for item in tally.skipped.values():
            total.skip(item._replace(places=tuple(f"{Path(tally.origin).name} {place}" for place in item.places)))
    return [
        f"skipped {count:,} ({reason})" + (f": {', '.join(places)}{', ...' * (count > len(places))}" if places else "")
        for reason, count, places in total.skipped.values()
    ]


def warn_of_skipped(tallies: Iterable[SpoolCounts]) -> None:
    """Log why records were left out."""
    for line in skipped_lines(tallies):
        log.warning("%s", line)
