"""Pools: looking them up, listing, renaming and dropping them, and numbering their revisions."""

import json
from typing import Any, NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store.database import Location, reading, writing
from ratings.store.sources import follow_rename, forget_feeders
from simulate.errors import unknown

# The tables with a column `pool`. The rows of `participants` belong to a pool through their matches.
_TABLES = ("matches", "ratings", "histograms", "aliases", "measures", "ingests", "pools")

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


class Pool(NamedTuple):
    """A row of the table `pools`."""

    name: str
    game: str
    source: str
    kind: str
    revision: int
    details: dict[str, Any]


@public
def pools(*, db: Location = None) -> pd.DataFrame:
    """List the pools in the database.

    Args:
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each pool: `pool, game, source, kind, players, matches, first, last`. `first` and `last` are the
        dates of its oldest and newest match or list. A pool of lists counts the players of its latest list.

    Example:
        ratings.pools()
    """
    with reading(db) as con:
        return _summary(con)


@public
def rename_pool(pool: str, new_name: str, *, db: Location = None) -> pd.DataFrame:
    """Rename a pool. Its measures, its aliases and the sources that feed it follow.

    Args:
        pool: The pool's present name.
        new_name: A name that no other pool has.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        The pool's row, as `pools` gives it: `pool, game, source, kind, players, matches, first, last`.

    Example:
        ratings.rename_pool("club", "club-2024")
    """
    with reading(db) as con:  # writing would make a database that is not there
        find_pool(con, pool)
    with writing(db) as con:
        if not new_name.strip() or new_name in all_pools(con):
            raise UsageError(f"the name '{new_name}' is empty or taken. Choose another.")
        _move_pool(con, pool, new_name)
        return _summary(con, new_name)


@public
def drop_pool(pool: str, *, db: Location = None) -> pd.DataFrame:
    """Delete a pool, with its matches, ratings and measures. The sources that fed it are no longer refreshed.

    Args:
        pool: The pool's name.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        The row that the pool had in `pools`: `pool, game, source, kind, players, matches, first, last`.

    Example:
        ratings.drop_pool("club")
    """
    with reading(db) as con:
        dropped = _summary(con, find_pool(con, pool).name)
    with writing(db) as con:
        delete_pool(con, pool)
    return dropped


def all_pools(con: DuckDBPyConnection) -> dict[str, Pool]:
    """Return every pool, by name."""
    rows = con.execute("SELECT pool, game, source, kind, revision, details FROM pools ORDER BY pool").fetchall()
    return {
        name: Pool(name, game, source, kind, revision, json.loads(details or "{}"))
        for name, game, source, kind, revision, details in rows
    }


def find_pool(con: DuckDBPyConnection, name: str) -> Pool:
    """Return the pool called `name`, or raise an error that suggests another."""
    stored = all_pools(con)
    if not stored:
        raise UsageError(f"unknown pool '{name}'. The database has none yet: load one with 'ratings ingest file'.")
    if name not in stored:
        raise UsageError(unknown("pool", name, stored))
    return stored[name]


def pool_family(con: DuckDBPyConnection, name: str) -> list[str]:
    """Return the names of the pool `name` and of the pools `name/...`, into which a load splits its games."""
    return [other for other in all_pools(con) if other == name or other.startswith(f"{name}/")]


def delete_pool(con: DuckDBPyConnection, name: str) -> None:
    """Delete a pool with its matches, ratings, measures and loads. A pool that does not exist is no error."""
    _delete_rows(con, _TABLES, "pool = ?", name)
    forget_feeders(con, name)


def drop_loads(con: DuckDBPyConnection, ingest_ids: list[int]) -> None:
    """Delete some loads, with all that they added."""
    _delete_rows(con, ("matches", "ratings", "histograms", "ingests"), "ingest_id IN (SELECT unnest(?))", ingest_ids)


def drop_records(con: DuckDBPyConnection, ingest_ids: list[int]) -> None:
    """Delete what some loads added, and keep the loads on record."""
    if ingest_ids:
        _delete_rows(con, ("matches", "ratings", "histograms"), "ingest_id IN (SELECT unnest(?))", ingest_ids)


def drop_matches(con: DuckDBPyConnection, arrivals: list[int]) -> None:
    """Delete the matches with these numbers of arrival."""
    _delete_rows(con, ("matches",), "arrival IN (SELECT unnest(?::BIGINT[]))", arrivals)


def next_ingest_id(con: DuckDBPyConnection) -> int:
    """Return a number that no load or revision has had. With a repeated one, a stale measure would look fresh."""
    query = "SELECT greatest(last_ingest_id, (SELECT max(ingest_id) FROM ingests)) + 1 FROM counters"
    return int(con.execute(query).fetchall()[0][0])


def revise(con: DuckDBPyConnection, pool: str) -> None:
    """Give a new revision to a pool that has changed without a load, so that its measures become stale."""
    revision = next_ingest_id(con)
    con.execute("UPDATE counters SET last_ingest_id = ?", [revision])
    con.execute("UPDATE pools SET revision = ? WHERE pool = ?", [revision, pool])


def _summary(con: DuckDBPyConnection, pool: str | None = None) -> pd.DataFrame:
    """Return the size and the dates of one pool, or of all."""
    return con.execute(_SUMMARY, [pool]).df().astype({"players": "Int64", "matches": "Int64"})


def _move_pool(con: DuckDBPyConnection, name: str, new_name: str) -> None:
    for table in _TABLES:
        con.execute(f"UPDATE {table} SET pool = ? WHERE pool = ?", [new_name, name])
    follow_rename(con, name, new_name)


def _delete_rows(con: DuckDBPyConnection, tables: tuple[str, ...], condition: str, value: object) -> None:
    """Delete the rows that meet a condition with one parameter, and the participants of the matches among them."""
    con.execute(f"DELETE FROM participants WHERE arrival IN (SELECT arrival FROM matches WHERE {condition})", [value])
    for table in tables:
        con.execute(f"DELETE FROM {table} WHERE {condition}", [value])
