"""Loading batches into pools, all or nothing.

    load(db, [Origin("selfplay", batches)], pool="selfplay/chess", game="chess", source="selfplay")

The batches are read to their end, into temporary files, before the database is opened. So they may come from a
generator that downloads or simulates. To do more in the same transaction:

    with stage(origins) as staged, writing(db) as con:
        staged.write(con, pool=..., game=..., source=...)
"""

import collections
import contextlib
import functools
import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from ingest.batches import NOT_MONEY, Fingerprint, Layout, Note, OneEach, Origin, Skipped
from ingest.io.temp_folders import scratch_folder
from ingest.screening import screened
from ingest.tables.shown import first_few
from ingest.values import utc
from ingest.values.players import Screen
from ingest.values.spellings import Spellings
from ratings.common.game_names import GameNames, game_key, game_name
from ratings.errors import DataError, UsageError
from ratings.loading.corrections import History, Reload, refuse_new_reading
from ratings.loading.duplicates import add_lists, add_matches
from ratings.loading.spool import KIND_NAMES, Spool, SpoolCounts, short_name
from ratings.store.database import MEMORY_LIMIT, Location, writing
from ratings.store.games import stored_game_names
from ratings.store.pools import Pool, all_pools, delete_pool, next_ingest_id, pool_family

log = logging.getLogger(__name__)

MAX_GAMES = 200
MONEY = "money"  # what a match is played for, unless its currency is one of NOT_MONEY
_ROUTINE_SHARE = 0.1  # of the records read; a reason that skips fewer needs no action
_LONGEST_PLACES = 150  # characters; of places with longer names, such as in archives, only the first is shown
_MOST_NAMED = 5  # currencies, stakes or variants in a warning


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
    """Load `origins` in one transaction, as `Staged.write` does. `replace` first drops the pool with its measures."""
    with stage(origins) as staged, writing(db) as con:
        if replace:
            delete_pool(con, pool)
        return staged.write(con, pool=pool, game=game, source=source, details=details)


@contextlib.contextmanager
def stage(
    origins: Iterable[Origin],
    aliases: Mapping[str, str] | None = None,
    spellings: Spellings | None = None,
    game: str = "",
) -> Iterator["Staged"]:
    """Read `origins` to their end without touching the database. `aliases` maps spellings to players.

    Without `spellings`, letter case tells players apart, as it must for a platform's ids. Records that name `game`,
    the pool's own, go together with those that name none.
    """
    with contextlib.ExitStack() as stack:
        try:
            staged = Staged(stack.enter_context(scratch_folder()), game)
            screen = Screen(aliases or {}, spellings)
            with staged.files:
                for origin in screened(origins, screen, spellings):
                    if isinstance(origin, OneEach):
                        staged.read_each(origin)
                    else:
                        staged.read(origin)
                for spool in staged.spools.values():
                    spool.finish()
        except OSError as error:
            raise DataError(f"the load stopped: {error}. Nothing was stored. TMPDIR sets the scratch space.") from error
        pa.default_memory_pool().release_unused()  # or Arrow would keep it, while DuckDB takes its own
        staged.fide_ids = screen.fide_ids.learned
        if spellings:
            spellings.report()
        for remark, count in staged.notes.items():
            log.warning("%s of the matches %s.", f"{count:,}", remark)
        yield staged


class Staged:
    """Records that are ready to be written: a spool for each part of them."""

    def __init__(self, folder: Path, game: str) -> None:
        self.spools: dict[PoolPart, Spool] = {}
        self.layouts: list[Layout] = []
        self.notes: collections.Counter[str] = collections.Counter()
        self.fide_ids: Mapping[str, str] = {}  # new aliases, from each id to its player
        self.files = contextlib.ExitStack()  # the spools' files, to be closed once all is read
        self._folder = folder
        self._games = GameNames()
        self._own_game = game

    def read(self, origin: Origin) -> None:
        """Spool the records of an origin that has been screened, and count those that it left out."""
        tallies: dict[PoolPart, SpoolCounts] = {}
        left_out = []
        unit = origin.unit
        file = Fingerprint()
        may_hold_series = False

        def spool_of(part: PoolPart) -> Spool:
            spool = self._spool(part, origin.name)
            if part not in tallies:
                tallies[part] = SpoolCounts(origin.name, unit)
                spool.tallies.append(tallies[part])
            return spool

        for item in origin.items:
            if isinstance(item, Layout):
                self.layouts.append(item)
                unit = item.unit
                may_hold_series |= _may_hold_series(item)
            elif isinstance(item, Note):
                self.notes[item.remark] += item.records
            elif isinstance(item, Skipped):
                left_out.append(item)
            elif isinstance(item, Fingerprint):
                file = item
            else:
                for part, batch in _parts(item, self._games, self._own_game):
                    spool_of(part).add(batch)
        if not tallies:
            spool_of(next(iter(self.spools), PoolPart()))
        for item in left_out:
            next(iter(tallies.values())).skip(item)
        for tally in tallies.values():
            tally.file = file
            tally.may_hold_series = may_hold_series

    def read_each(self, files: OneEach) -> None:
        """Spool files of one match each that have been screened, as `read` would one by one."""
        (part, batch), *other_parts = _parts(files.batch, self._games, self._own_game)
        if other_parts:
            for origin in files.origins():
                self.read(origin)
            return
        self.layouts += files.layouts
        unit = files.layouts[0].unit
        tallies = [SpoolCounts(name, unit, file) for name, file in zip(files.names, files.fingerprints, strict=True)]
        self._spool(part, files.names[0]).add_one_each(batch, tallies)

    def _spool(self, part: PoolPart, origin: str) -> Spool:
        """Return the spool of a part, which is made at its first use."""
        if list(self.spools) == [PoolPart()] and not self.spools[PoolPart()].size:  # empty files name no game
            self.spools = {part: self.spools[PoolPart()]}
        if part not in self.spools:
            if len(self.spools) >= MAX_GAMES:
                raise DataError(
                    f"{origin} names more than {MAX_GAMES} games. If the column holds ids, give --column "
                    "match=HEADER; else pick one game with --game."
                )
            self.spools[part] = Spool(self._folder / str(len(self.spools)), self.files)
        return self.spools[part]

    def tallies(self) -> list[SpoolCounts]:
        """Return what each origin gave to each spool."""
        return [tally for spool in self.spools.values() for tally in spool.tallies]

    def write(
        self,
        con: DuckDBPyConnection,
        *,
        pool: str,
        game: str,
        source: str,
        details: Mapping[str, Any] | None = None,
        reload: Reload | None = None,
    ) -> list[Counts]:
        """Add the records that are new to `pool`, which is made if need be, inside the caller's transaction.

        `details` replaces the pool's. Records that name another game go to the pool `POOL/GAME`, and money and chips
        never share one. Nothing usable makes no pool. With `reload`, the origins are files, and each is compared with
        its earlier loads.
        """
        con.execute(f"SET memory_limit = '{MEMORY_LIMIT}'")
        con.execute("UPDATE counters SET last_ingest_id = ?", [next_ingest_id(con) - 1])  # before any load is dropped
        pools = all_pools(con)
        games = stored_game_names(con)
        game = games.name_of(game)
        self.spools = {
            part._replace(game=part.game and games.name_of(part.game)): spool for part, spool in self.spools.items()
        }
        names = {part: self._pool_for(con, part, pool, game, pools) for part in self.spools}
        histories = {name: History(con, name, reload) for name in (pool, *names.values())} if reload else {}
        totals: dict[str, list[tuple[int, int, int, int]]] = {}
        for part, spool in self.spools.items():
            name = names[part]
            if name in histories:
                histories[name].prepare(con, spool.tallies, {tally.origin for tally in self.tallies()})
            _write(con, spool, Pool(name, part.game or game, source, spool.kind or "", 0, {}), histories.get(name))
            if details is not None:
                con.execute("UPDATE pools SET details = ? WHERE pool = ?", [json.dumps(details), name])
            totals.setdefault(name, []).extend(tally.counts() for tally in spool.tallies)
        if reload:
            refuse_new_reading(self.tallies(), list(histories.values()))
        report_skipped(self.tallies())
        if reload and reload.every_game:
            histories[pool].warn_of_lost_games(con, self.tallies(), list(totals))
        for name in dict.fromkeys(names[part] for part, spool in self.spools.items() if spool.has_amounts):
            _warn_of_mixed_amounts(con, name)
        return [Counts(name, *map(sum, zip(*rows, strict=True))) for name, rows in totals.items()]

    def _pool_for(
        self, con: DuckDBPyConnection, part: PoolPart, pool: str, game: str, pools: Mapping[str, Pool]
    ) -> str:
        """Name the pool that a part goes to. A load of one game alone may give that game to a new pool."""
        pool_game = pools[pool].game if pool in pools else game
        if part.game not in (None, pool_game):
            several_games = len({other.game for other in self.spools}) > 1
            if several_games or pool_family(con, pool):
                pool = _pool_within(pool, part.game or "", pools)
        # One match tells what a pool is played for. A new pool is for money if any of its matches is.
        currencies = con.execute("SELECT currency FROM matches WHERE pool = ? LIMIT 1", [pool]).fetchall()
        kinds = [currency if currency in NOT_MONEY else MONEY for (currency,) in currencies]
        kinds = kinds or [other.played_for for other in self.spools if other.game == part.game]
        played_for = MONEY if MONEY in kinds else kinds[0]
        if part.played_for == played_for or not self.spools[part].size:
            return pool
        apart = f"{pool}/{game_name(part.played_for)}"
        log.warning("'%s' is for %s, so what was played for %s goes to '%s'.", pool, played_for, part.played_for, apart)
        return apart


def _may_hold_series(layout: Layout) -> bool:
    """Return whether a table has a row for each game, under a number that its header does not call an id."""
    header, _ = layout.columns.get("match", ("id", ""))
    return "player" not in layout.columns and not header.lower().endswith("id")


def _pool_within(pool: str, game: str, pools: Mapping[str, Pool]) -> str:
    """Name the pool `POOL/GAME`. One that is stored under another spelling of the game keeps its name."""
    if f"{pool}/{game}" not in pools:
        for name in pools:
            if name.startswith(f"{pool}/") and game_key(name.removeprefix(f"{pool}/")) == game_key(game):
                return name
    return f"{pool}/{game}"


def _parts(batch: pa.RecordBatch, names: GameNames, own_game: str) -> Iterator[tuple[PoolPart, pa.RecordBatch]]:
    """Split a batch by its games, and by what its matches were played for."""
    for game, rows in _by_game(batch, names, own_game):
        has_currency = "currency" in rows.schema.names and rows["currency"].null_count < rows.num_rows
        if not has_currency or set(NOT_MONEY).isdisjoint(rows["currency"].unique().to_pylist()):
            yield PoolPart(game), rows
            continue
        kinds = pc.if_else(pc.is_in(rows["currency"], pa.array(NOT_MONEY)), rows["currency"], MONEY)
        for kind in kinds.unique().to_pylist():
            yield PoolPart(game, kind), rows.filter(pc.equal(kinds, kind))


def _by_game(batch: pa.RecordBatch, names: GameNames, own_game: str) -> Iterator[tuple[str | None, pa.RecordBatch]]:
    if batch["game"].null_count == batch.num_rows:
        yield None, batch
        return
    coded = pc.fill_null(batch["game"], "").dictionary_encode()
    named = [
        "" if game_key(text) == game_key(own_game) else names.name_of(text) for text in coded.dictionary.to_pylist()
    ]
    games = pa.array(named).take(coded.indices)
    for game in games.unique().to_pylist():
        yield game or None, batch.filter(pc.equal(games, game))


def _write(con: DuckDBPyConnection, spool: Spool, pool: Pool, history: History | None) -> None:
    """Add a spool's records to a pool, and put each origin's load on record."""
    stored = all_pools(con).get(pool.name)
    if stored:
        _check_fit(stored, pool)
    elif spool.kind:
        row = [pool.name, pool.game, pool.source, pool.kind, pool.revision]
        con.execute("INSERT INTO pools (pool, game, source, kind, revision) VALUES (?, ?, ?, ?, ?)", row)
    else:
        return
    first_load = next_ingest_id(con)
    con.execute("UPDATE counters SET last_ingest_id = ?", [first_load + len(spool.tallies) - 1])
    if spool.kind == "matches":
        add_matches(con, spool, pool.name, first_load, history)
    elif spool.kind:
        add_lists(con, spool, pool.name, first_load, history)
    reload = history.reload if history else Reload()

    @functools.cache  # the files of a folder mostly have the same
    def details(skipped: tuple[Skipped, ...], removed: int, is_appended: bool) -> str:
        about = {
            "skipped": [item._asdict() for item in skipped],
            "removed": removed,
            "part": reload.part,
            "flags": reload.flags,
        }
        return json.dumps(about | {"appended": True} if is_appended else about)

    loads = []
    for ingest_id, tally in enumerate(spool.tallies, first_load):
        renewed = min(tally.renewed, tally.added)
        tally.added -= renewed
        tally.duplicates += renewed
        is_appended = tally.appended or (tally.all_new and tally.rewritten)
        loads.append(
            (
                ingest_id,
                tally.origin,
                details(tuple(tally.skipped.values()), tally.removed, is_appended),
                *tally.counts(),
                *tally.file,
            )
        )
    columns = ["ingest_id", "origin", "details", *Counts._fields[1:], *Fingerprint._fields]
    con.register("loads", pa.table(dict(zip(columns, zip(*loads, strict=True), strict=True))))
    con.execute("INSERT INTO ingests BY NAME SELECT *, ? AS pool, ? AS ingested_at FROM loads", [pool.name, utc.now()])
    changing = [load for load, tally in enumerate(spool.tallies, first_load) if tally.added or tally.rewritten]
    if changing:
        con.execute("UPDATE pools SET revision = ? WHERE pool = ?", [changing[-1], pool.name])


def _check_fit(stored: Pool, coming: Pool) -> None:
    """Refuse records of another kind or game than their pool's, and any mix of engines with people."""
    if coming.kind and coming.kind != stored.kind:
        raise UsageError(
            f"the pool '{stored.name}' holds {KIND_NAMES[stored.kind]}, and this is {KIND_NAMES[coming.kind]}. "
            "Give another --pool."
        )
    if coming.game != stored.game:
        raise UsageError(f"the pool '{stored.name}' is of {stored.game}, not {coming.game}. Give another --pool.")
    if coming.source != stored.source and "selfplay" in (stored.source, coming.source):
        raise UsageError(f"the pool '{stored.name}' is from {stored.source}, not {coming.source}. Use another pool.")


def _warn_of_mixed_amounts(con: DuckDBPyConnection, pool: str) -> None:
    """Warn if a pool's amounts are of several currencies, stakes or variants, since their sum would mean nothing."""
    for column, plural in {"currency": "currencies", "stake": "stakes", "variant": "variants"}.items():
        query = f"SELECT {column} FROM matches WHERE pool = ? GROUP BY 1 ORDER BY count(*) DESC, 1"
        values = [value for (value,) in con.execute(query, [pool]).fetchall()]
        if len(values) < 2:
            continue
        texts = [f"{value:.12g}" if isinstance(value, float) else value for value in values]
        named = first_few([text or "unknown" for text in texts], _MOST_NAMED)
        example = next(text for text in texts if text is not None)
        literal = example if column == "stake" else "'" + example.replace("'", "''") + "'"
        message = '%s mixes %d %s: %s. Each match keeps its own. To measure one alone, give --where "%s = %s".'
        log.warning(message, pool, len(values), plural, named, column, literal)


def skipped_lines(tallies: Iterable[SpoolCounts]) -> dict[str, int]:
    """Return a line for each reason why records were left out, with the first places, and the number of those."""
    total = SpoolCounts("", "")
    for tally in tallies:
        for item in tally.skipped.values():
            name = Path(short_name(tally.origin)).name  # of an address too, only the last part
            total.skip(item._replace(places=tuple(f"{name} {place}" for place in item.places)))
    lines = {}
    for reason, count, places in total.skipped.values():
        if len(", ".join(places)) > _LONGEST_PLACES:
            places = places[:1]
        more = ", ..." if count > len(places) else ""
        where = f": {', '.join(places)}{more}" if places else ""
        lines[f"skipped {count:,} ({reason}){where}"] = count
    return lines


def report_skipped(tallies: list[SpoolCounts]) -> None:
    """Log why records were left out. Only a reason that takes a good part of them is a warning."""
    read = sum(tally.records + sum(item.records for item in tally.skipped.values()) for tally in tallies)
    for line, count in skipped_lines(tallies).items():
        log.log(logging.INFO if count < _ROUTINE_SHARE * read else logging.WARNING, "%s", line)
