"""Loading a file again: what its earlier loads stored and it has since corrected does not stay."""

import contextlib
import datetime
import hashlib
import json
import logging
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.batches import ATTRIBUTES, PLAYER
from ingest.io.streams import MIB
from ratings.errors import DataError
from ratings.loading import versions
from ratings.loading.spool import MATCH_ID, Spool, SpoolCounts
from ratings.store.pools import delete_pool, drop_loads, revise

log = logging.getLogger(__name__)


class Reload(NamedTuple):
    """How the files of a load stand to their earlier loads."""

    replace: bool = False  # whether their present content is all that may stay of them
    part: Mapping[str, str] = {}  # the `sheet` and the `query`, if any, which choose what is read of a file
    within: tuple[str, ...] = ()  # how the origins begin that it replaces too: a folder's, or those without a name
    every_game: bool = True  # false if the rows of other games were left out
    flags: tuple[str, ...] = ()  # the options that say how to read them, for a report to quote


class FileLoad(NamedTuple):
    """An earlier load of a file."""

    ingest_id: int
    pool: str
    origin: str
    ingested_at: datetime.datetime
    read: int
    added: int
    records: int  # added, and duplicates
    sha256: str | None
    size: int | None
    flags: list[str] | None


class Reloading(NamedTuple):
    """The earlier loads into one pool, by origin, and whether they are to be replaced."""

    loads: Mapping[str, list[FileLoad]]
    replace: bool
    flags: tuple[str, ...]


def earlier_loads(con: DuckDBPyConnection, pool: str, reload: Reload) -> list[FileLoad]:
    """The loads, oldest first, that read the same part of their files, into a pool or those of its games."""
    rows = con.execute(
        """SELECT ingest_id, pool, origin, ingested_at, read, added, added + duplicates, sha256, size,
            (details->'flags')::VARCHAR[], details->'part'
        FROM ingests WHERE pool = $1 OR starts_with(pool, $1 || '/') ORDER BY ingest_id""",
        [pool],
    ).fetchall()

    def alike(part: Mapping[str, str]) -> bool:
        return reload.part.get("sheet") in (None, part.get("sheet")) if reload.replace else part == reload.part

    return [FileLoad._make(row) for *row, part in rows if alike(json.loads(part or "{}"))]


def drop_vanished(
    con: DuckDBPyConnection, loads: list[FileLoad], read: Collection[tuple[str, str]], reload: Reload
) -> None:
    """Under `replace`, drop the loads of a file or a game that is no longer there. `read` has each pool and origin."""
    pools, origins = {pool for pool, _ in read}, {origin for _, origin in read}
    ours = [load for load in loads if load.origin in origins or load.origin.startswith(reload.within)]
    others = [load for load in loads if load.pool in pools]
    if (
        reload.replace
        and not ours
        and len({load.origin for load in others}) == 1
        and Path(others[0].origin).is_absolute()
    ):
        ours = others  # the pool's only file has a new name
    vanished = [
        load for load in ours if (load.pool, load.origin) not in read and (reload.every_game or load.pool in pools)
    ]
    if not reload.replace:
        for pool, origin in {(load.pool, load.origin) for load in vanished if load.added}:
            log.warning(
                "%s no longer has the results that it gave to '%s'. They stay; --replace removes them.", origin, pool
            )
    elif vanished:
        drop_loads(con, [load.ingest_id for load in vanished])
        log.warning(
            "removed the earlier load of %s%s.",
            vanished[0].origin,
            f" and {len(vanished) - 1:,} more" * (len(vanished) > 1),
        )
        for pool in {load.pool for load in vanished}:
            if pool in pools or con.execute("SELECT 1 FROM ingests WHERE pool = ?", [pool]).fetchall():
                revise(con, pool)
            else:
                delete_pool(con, pool)
    elif not ours and others:
        log.warning(
            "--replace found no earlier load from this path, and what other files gave stays. To start anew, first "
            "run 'ratings pools drop'."
        )


def correct_matches(con: DuckDBPyConnection, spool: Spool, players: str, reloading: Reloading) -> bool:
    """Delete the earlier versions of the files' matches, so that a corrected file is stored afresh. False if none is.

    Otherwise there are two tables of spooled matches: `slots` gives them the numbers of arrival that are now free, so
    that they are replayed where they were, and `renewed` lists those that are not new.
    """
    by_origin, replace = dict(reloading.loads), reloading.replace
    files = {
        index: earlier
        for index, tally in enumerate(spool.tallies)
        if (earlier := by_origin.pop(tally.origin, None))
        and (replace or not _only_grown(tally, earlier, reloading.flags))
    }
    if not files:
        return False
    _describe(con, spool, players, files)
    differing = "SELECT DISTINCT origin FROM old ANTI JOIN new USING (origin, match_id, whole)"
    unsure = {index for (index,) in con.execute(differing).fetchall()}
    unsure |= {index for index in files if replace or not any(load.added for load in files[index])}
    if not unsure:
        return False
    chosen = f"origin IN (SELECT unnest({sorted(unsure)}))"
    columns = "origin, played_at, pairing, outcome, whole, match_id AS id"
    olds = con.execute(f"SELECT {columns}, arrival, ingest_id FROM old WHERE {chosen} ORDER BY arrival").df()
    news = con.execute(f"SELECT {columns}, n, fresh FROM new WHERE {chosen} ORDER BY n").df()
    rows = news.groupby("origin").indices
    plans = []
    for origin, old in olds.groupby("origin").indices.items():
        assert isinstance(origin, int | np.integer)
        sides = (side.reset_index(drop=True) for side in (olds.iloc[old], news.iloc[rows.get(origin, _NONE)]))
        plans.append(_plan(spool.tallies[origin], files[int(origin)], replace, *sides))
    for name in _Plan._fields:
        con.register(name, pd.DataFrame({"value": np.concatenate([_NONE, *(getattr(plan, name) for plan in plans)])}))
    con.execute(
        """DELETE FROM participants WHERE arrival IN (FROM deleted);
        DELETE FROM matches WHERE arrival IN (FROM deleted);
        CREATE OR REPLACE TEMP TABLE slots (n, arrival) AS FROM placed POSITIONAL JOIN places;
        CREATE OR REPLACE TEMP TABLE renewed (n) AS FROM again;
        DROP TABLE old; DROP TABLE new"""
    )
    return True


def correct_lists(
    con: DuckDBPyConnection, spool: Spool, pool: str, names: tuple[str, str, str], reloading: Reloading
) -> None:
    """Delete the rows that a file gave before and has since corrected, or under `replace` all that it lacks.

    `names` are those of the table, and of its columns for the key and the value. The new rows are in `staged`.
    """
    table, key, value = names
    listed = "pool = $pool" + " AND system = 'listed'" * (table == "ratings")
    for index, tally in enumerate(spool.tallies):
        if loads := reloading.loads.get(tally.origin):
            ours = f"{listed} AND ingest_id IN (SELECT unnest($loads))"
            twin = (
                f"FROM staged WHERE origin = {index} AND staged.as_of = {table}.as_of AND staged.{key} = {table}.{key}"
            )
            stale = f"NOT EXISTS ({twin} AND staged.{value} = {table}.{value})"
            given = {"pool": pool, "loads": [load.ingest_id for load in loads]}
            if not reloading.replace:  # if most of a date's rows are missing, this is another page of the list
                ours += f" AND as_of IN (SELECT as_of FROM staged WHERE origin = {index})"
                found = con.execute(f"SELECT avg(EXISTS ({twin})::INT) FROM {table} WHERE {ours}", given).fetchall()[0][
                    0
                ]
                stale += "" if (found or 0) >= 0.5 else f" AND EXISTS ({twin})"
            tally.removed = con.execute(f"DELETE FROM {table} WHERE {ours} AND {stale}", given).fetchall()[0][0]
            tally.rewritten = bool(tally.removed)


_NONE = np.zeros(0, np.int64)


class _Plan(NamedTuple):
    """What to do about one file. `deleted` and `places` are numbers of arrival; the rest are spooled matches."""

    deleted: np.ndarray = _NONE
    placed: np.ndarray = _NONE
    places: np.ndarray = _NONE
    again: np.ndarray = _NONE  # stored afresh, though not new


def _plan(tally: SpoolCounts, loads: list[FileLoad], replace: bool, old: pd.DataFrame, new: pd.DataFrame) -> _Plan:
    name, n = Path(tally.origin).name, new["n"].to_numpy()
    old["row"] = pd.Index(new["id"]).get_indexer(pd.Index(old["id"]))
    row = old["row"].to_numpy()
    kept = row >= 0
    removed, doubtful = (~kept, False) if replace else versions.compare(old, new)
    undigested = old["ingest_id"].isin([load.ingest_id for load in loads if load.sha256 is None]).to_numpy()
    if doubtful or (not replace and (undigested & ~kept).any()):
        raise DataError(
            f"{name} has changed since it was loaded, and {(~kept).sum():,} of its matches are no longer in it. If it "
            "was corrected, give --replace. If it holds new results, load it under another name."
        )
    # A load without a digest kept fewer columns, so only its results can be compared.
    same = {name: old[name][kept].to_numpy() == new[name].to_numpy()[row[kept]] for name in ("outcome", "whole")}
    changed = ~np.where(undigested[kept] & (not replace), same["outcome"], same["whole"])
    twins = new["fresh"].to_numpy()[row[kept]]
    tally.removed, tally.left = (
        int(removed.sum() + (changed & ~twins).sum()),
        int((~kept & ~removed).sum()),
    )
    moved = replace and not np.array_equal(row, np.arange(len(row)))
    if not (removed.any() or changed.any() or twins.any() or moved):
        return _Plan()
    tally.rewritten = True
    freed = old["arrival"].to_numpy()[kept | removed]
    stored = n[np.union1d(row[kept], np.flatnonzero(new["fresh"]))]
    count = min(len(freed), len(stored))
    return _Plan(freed, stored[:count], freed[:count], again=n[row[kept][~changed]])


def _read(tally: SpoolCounts) -> int:
    return tally.records + sum(item.records for item in tally.skipped.values())


def refuse_new_reading(tallies: list[SpoolCounts], loads: list[FileLoad], reload: Reload) -> None:
    """Stop if files that have not changed since their last load now give records that the pools lack."""
    last_loads = {load.origin: load for load in loads}

    def unchanged(tally: SpoolCounts) -> bool:
        last = last_loads.get(tally.origin)
        if last is None:
            return False
        if last.sha256:
            return last.sha256 == tally.file.sha256 and last.flags == list(reload.flags)
        with contextlib.suppress(OSError):  # it may be an address
            if Path(tally.origin).stat().st_mtime < last.ingested_at.replace(tzinfo=datetime.UTC).timestamp():
                return True
        return last.read == _read(tally)

    if not reload.replace and any(tally.added for tally in tallies) and all(map(unchanged, tallies)):
        name = Path(tallies[0].origin).name
        raise DataError(f"{name} was loaded before, and reads differently now. To store it so, give --replace.")


def warn_of_copies(spool: Spool, reloading: Reloading) -> None:
    """Matches without a date or an id are known by their file's path, so a copy of the file adds them again."""
    first = (
        {} if reloading.replace else {load.sha256: origin for origin, own in reloading.loads.items() for load in own}
    )
    for tally in (tally for tally in spool.tallies if tally.added and tally.file.sha256):
        if (original := first.setdefault(tally.file.sha256, tally.origin)) != tally.origin:
            log.warning(
                "%s has the same bytes as %s, so their results now count twice. If it is a copy, run 'ratings pools "
                "drop' and load one of them.",
                *(tally.origin, original),
            )
            return


def _only_grown(tally: SpoolCounts, loads: list[FileLoad], flags: tuple[str, ...]) -> bool:
    """Whether a file is as at its last load but for any rows at its end, which spares comparing every match."""
    last = loads[-1]
    if last.flags != list(flags):
        return False
    if tally.file.sha256 == last.sha256:
        return not tally.added
    if not last.size or tally.duplicates < last.records or not os.path.isfile(tally.origin):  # noqa: PTH113 (it may be an address)
        return False
    digest = hashlib.sha256()
    with contextlib.suppress(OSError), Path(tally.origin).open("rb") as file:
        for start in range(0, last.size, MIB):
            digest.update(piece := file.read(min(MIB, last.size - start)))
        return digest.hexdigest() == last.sha256 and piece.endswith(b"\n")
    return False


def _describe(con: DuckDBPyConnection, spool: Spool, players: str, files: Mapping[int, list[FileLoad]]) -> None:
    """Make `old` and `new`: the matches of some files as they are stored and as they are now, with hashes of them."""
    pairs = [(index, load.ingest_id) for index, loads in files.items() for load in loads]
    con.register("earlier", pd.DataFrame(pairs, columns=["origin", "ingest_id"]))
    # DuckDB's hash of several values is nearly linear, so it is hashed again before those of a match are summed.
    sums = f"""bit_xor(hash(player)) AS players, bit_xor(hash(hash(player, place))) AS outcome,
        bit_xor(hash(hash({", ".join(PLAYER.names)}))) AS sides"""
    hashes = f"played_at, hash(players, round) AS pairing, outcome, hash(sides, {', '.join(ATTRIBUTES.names)}) AS whole"
    with spool.scanned(con, "players"):
        con.execute(f"CREATE OR REPLACE TEMP TABLE summed AS SELECT n, {sums} FROM {players} GROUP BY n")
    with spool.scanned(con, "matches"):
        con.execute(
            f"""CREATE OR REPLACE TEMP TABLE new AS
            SELECT origin, n, hash({MATCH_ID}) AS match_id, n NOT IN (SELECT n FROM rejected) AS fresh, {hashes}
            FROM spooled JOIN summed USING (n) LEFT JOIN repeats USING (n)
            WHERE origin IN (SELECT origin FROM earlier) AND n NOT IN (FROM unfit)"""
        )
    con.execute(
        f"""DROP TABLE summed;
        DELETE FROM new WHERE n IN (
            SELECT n FROM new WHERE match_id IN (SELECT match_id FROM new SEMI JOIN copies USING (n))
            QUALIFY n > min(n) OVER (PARTITION BY origin, match_id));
        CREATE OR REPLACE TEMP TABLE old AS
        WITH ours AS (FROM matches JOIN earlier USING (ingest_id)),
        summed AS (SELECT arrival, {sums} FROM participants SEMI JOIN ours USING (arrival) GROUP BY arrival)
        SELECT origin, arrival, ingest_id, hash(match_id) AS match_id, {hashes} FROM ours JOIN summed USING (arrival)"""
    )


def report(tallies: list[SpoolCounts]) -> None:
    """Say what became of the matches that the files no longer have."""
    for count, message in (
        ("removed", "%s has changed: removed %s that it has corrected or no longer has."),
        ("left", "%s no longer has %s from earlier loads. They stay; if they were wrong, give --replace."),
    ):
        if found := [tally for tally in tallies if getattr(tally, count)]:
            total = sum(getattr(tally, count) for tally in found)
            name = Path(found[0].origin).name + f", like {len(found) - 1:,} more," * (len(found) > 1)
            log.warning(message, name, f"{total:,} stored record{'s' * (total > 1)}")
