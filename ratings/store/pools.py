"""Looking up pools."""

import json
from typing import Any, NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store.database import Location, reading, writing
from ratings.store.sources import follow_rename, forget_feeders
from simulate.errors import unknown


class Pool(NamedTuple):
    """A row of the table `pools`."""

    name: str
    game: str
    source: str
    kind: str
    revision: int
    details: dict[str, Any]


def all_pools(con: DuckDBPyConnection) -> dict[str, Pool]:
    """Every pool, by name."""
    rows = con.execute("SELECT pool, game, source, kind, revision, details FROM pools ORDER BY pool").fetchall()
    return {row[0]: Pool._make((*row[:-1], json.loads(row[-1] or "{}"))) for row in rows}


def find_pool(con: DuckDBPyConnection, name: str) -> Pool:
    """The pool called `name`, or an error that suggests one."""
    pools = all_pools(con)
    if not pools:
        raise UsageError(f"unknown pool '{name}'. The database has none yet: load one with 'ratings ingest file'.")
    if name not in pools:
        raise UsageError(unknown("pool", name, pools))
    return pools[name]


_TABLES = ("matches", "ratings", "histograms", "aliases", "measures", "ingests", "pools")


def delete_pool(con: DuckDBPyConnection, name: str) -> None:
    """Delete a pool with its matches, ratings, measures and loads. A pool that does not exist is no error."""
    _delete(con, _TABLES, "pool = ?", name)
    forget_feeders(con, name)


def drop_loads(con: DuckDBPyConnection, ingest_ids: list[int]) -> None:
    """Delete some loads, with all that they added."""
    _delete(con, ("matches", "ratings", "histograms", "ingests"), "ingest_id IN (SELECT unnest(?))", ingest_ids)


def _delete(con: DuckDBPyConnection, tables: tuple[str, ...], condition: str, value: object) -> None:
    con.execute(f"DELETE FROM participants WHERE arrival IN (SELECT arrival FROM matches WHERE {condition})", [value])
    for table in tables:
        con.execute(f"DELETE FROM {table} WHERE {condition}", [value])


def next_ingest_id(con: DuckDBPyConnection) -> int:
    """A number that no load or revision has had. A repeated one would make measures of an old pool look fresh."""
    query = "SELECT greatest(last_ingest_id, (SELECT max(ingest_id) FROM ingests)) + 1 FROM counters"
    return int(con.execute(query).fetchall()[0][0])


def revise(con: DuckDBPyConnection, pool: str) -> None:
    """Give a pool that has changed without a load a new revision."""
    revision = next_ingest_id(con)
    con.execute("UPDATE counters SET last_ingest_id = ?", [revision])
    con.execute("UPDATE pools SET revision = ? WHERE pool = ?", [revision, pool])


def move_pool(con: DuckDBPyConnection, name: str, new_name: str) -> None:
    """Give a pool a name that no other has."""
    for table in _TABLES:
        con.execute(f"UPDATE {table} SET pool = ? WHERE pool = ?", [new_name, name])
    follow_rename(con, name, new_name)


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
        move_pool(con, pool, new_name)
        return _summary(con, new_name)


@public
def drop_pool(pool: str, *, db: Location = None) -> pd.DataFrame:
    """Delete a pool, with its ratings and measures. Returns the row that it had in `pools`."""
    with reading(db) as con:
        dropped = _summary(con, find_pool(con, pool).name)
    with writing(db) as con:
        delete_pool(con, pool)
    return dropped
