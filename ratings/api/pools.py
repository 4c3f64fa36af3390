"""Listing, renaming, dropping and exporting pools."""

import os
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.errors import UsageError, public
from ratings.store import edit
from ratings.store.database import Location, reading, writing
from ratings.store.export import write_pool
from ratings.store.pools import all_pools, find_pool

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
def export(pool: str, path: str | os.PathLike[str], *, db: Location = None) -> pd.DataFrame:
    """Write a pool to a new .csv, .csv.gz or .parquet file that loads back equal. Returns `pool, path, rows`."""
    with reading(db) as con:
        rows = write_pool(con, find_pool(con, pool), Path(path).expanduser())
    return pd.DataFrame({"pool": [pool], "path": [os.fspath(path)], "rows": [rows]})
