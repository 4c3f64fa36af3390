"""Listing, renaming, dropping and exporting pools, and merging their players."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.values.spellings import folded
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store import aliases as stored
from ratings.store import edit
from ratings.store.database import Location, reading, writing
from ratings.store.export import write_pool
from ratings.store.pools import all_pools, find_pool

log = logging.getLogger(__name__)

_SUMMARY = """
WITH sizes AS (
    SELECT pool, count(*) AS matches, min(played_at) AS first, max(played_at) AS last FROM matches GROUP BY pool
), snapshots AS (
    SELECT pool, as_of, count(*) AS players FROM ratings WHERE system = 'listed' GROUP BY ALL
    UNION ALL SELECT pool, as_of, sum(players)::BIGINT FROM histograms GROUP BY ALL
), people AS (
    SELECT pool, count(DISTINCT player) AS players, NULL AS first, NULL AS last FROM results GROUP BY pool
    UNION ALL SELECT pool, arg_max(players, as_of), min(as_of), max(as_of) FROM snapshots GROUP BY pool
)
SELECT pool, game, source, kind, players, matches,
    coalesce(sizes.first, people.first) AS first, coalesce(sizes.last, people.last) AS last
FROM pools LEFT JOIN sizes USING (pool) LEFT JOIN people USING (pool)
WHERE pool = coalesce(?, pool) ORDER BY pool"""


def _summary(con: DuckDBPyConnection, pool: str | None = None) -> pd.DataFrame:
    return con.execute(_SUMMARY, [pool]).df().astype({"players": "Int64", "matches": "Int64"})


@public
def pools(*, db: Location = None) -> pd.DataFrame:
    """The pools: `pool, game, source, kind, players, matches, first, last`. A list's players are its latest's."""
    with reading(db) as con:
        return _summary(con)


@public
def rename_pool(pool: str, new_name: str, *, db: Location = None) -> pd.DataFrame:
    """Rename a pool, with its measures. Returns its row of `pools`."""
    with reading(db) as con:  # writing would make a database that is not there
        find_pool(con, pool)
    with writing(db) as con:
        if not new_name.strip() or new_name in all_pools(con):
            raise UsageError(f"the name '{new_name}' is empty or taken. Choose another.")
        edit.rename_pool(con, pool, new_name)
        return _summary(con, new_name)


@public
def drop_pool(pool: str, *, db: Location = None) -> pd.DataFrame:
    """Delete a pool, with its ratings and measures. Returns the row that it had in `pools`."""
    with reading(db) as con:
        dropped = _summary(con, find_pool(con, pool).name)
    with writing(db) as con:
        edit.drop_pool(con, pool)
    return dropped


@public
def merge_players(
    pool: str, *, aliases: str | os.PathLike[str] | Mapping[str, str] | None = None, db: Location = None
) -> pd.DataFrame:
    """Join stored players under one name each, in `pool` and the pools of its games. Later loads do the same.

    `aliases` is a file or a mapping of spellings to players. Returns the merges made, as `alias, player`. Without
    `aliases` it returns likely pairs, and changes nothing.
    """
    from ingest.aliases import likely_pairs, read_aliases, resolved  # imports every reader

    with reading(db) as con:
        family = [name for name in all_pools(con) if f"{name}/".startswith(f"{pool}/")] or [find_pool(con, pool).name]
        players = stored.held_players(con, family)
        if aliases is None:
            pairs = stored.never_met(con, family, list(likely_pairs(players)))
            log.info("Nothing was changed. Save the right pairs as CSV, and give that file as --aliases.")
            return pd.DataFrame(pairs, columns=["alias", "player"], dtype=str)
    given = resolved(list(aliases.items()) if isinstance(aliases, Mapping) else read_aliases(Path(aliases)))
    # A pool holds each name in its first spelling, which the aliases need not have.
    held, first = set(players), {folded(player): player for player in reversed(players)}
    spelt = {alias if alias in held else first.get(folded(alias), alias): player for alias, player in given.items()}
    spelt |= {
        first[folded(player)]: player
        for player in given.values()
        if player not in held and folded(player) in first and first[folded(player)] not in spelt
    }
    merges = {alias: player for alias, player in spelt.items() if alias != player}
    with writing(db) as con:
        lost = sum(stored.merge_players(con, name, merges) for name in family)
    if lost:
        log.warning("removed %s of the matches, in which a player is now nobody.", f"{lost:,}")
    if absent := [alias for alias in merges if alias not in held]:
        log.warning(
            "'%s' has no player for %d of the aliases, first %r. They hold for later loads.",
            pool,
            len(absent),
            absent[0],
        )
    return pd.DataFrame([pair for pair in merges.items() if pair[0] in held], columns=["alias", "player"], dtype=str)


@public
def export(pool: str, path: str | os.PathLike[str], *, db: Location = None) -> pd.DataFrame:
    """Write a pool to a new .csv, .csv.gz or .parquet file that loads back equal. Returns `pool, path, rows`."""
    with reading(db) as con:
        rows = write_pool(con, find_pool(con, pool), Path(path).expanduser())
    return pd.DataFrame({"pool": [pool], "path": [os.fspath(path)], "rows": [rows]})
