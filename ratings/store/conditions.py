"""What the store knows about a pool's matches besides their results: handicaps, and the platform's own ratings."""

from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.store.matches import Selection, chosen_matches
from ratings.store.pools import Pool

SAMPLE = 100_000  # matches


class PoolConditions(NamedTuple):
    """`rated` has `arrival, player, place, rating` for a sample of the matches. `rating_sd` is of the whole pool."""

    handicap_share: float
    rated: pd.DataFrame
    rating_sd: float


def read_conditions(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> PoolConditions:
    """Of the chosen matches, which `read_log` has found to exist."""
    chosen, values = chosen_matches(pool, selection)
    ((handicaps, count),) = con.execute(
        f"SELECT avg((coalesce(handicap, 0) != 0)::INT), count(*) {chosen}", values
    ).fetchall()
    rated = con.execute(
        f"""SELECT arrival, hash(player) AS player, place, rating FROM participants WHERE rating IS NOT NULL
        AND arrival IN (SELECT arrival {chosen} AND hash(arrival) % {1 + count // SAMPLE} = 0) ORDER BY ALL""",
        values,
    ).df()
    query = "SELECT coalesce(stddev_pop(rating), 0) FROM results WHERE pool = ?"
    whole = con.execute(query, [pool.name]).fetchall()[0][0] if selection.where and len(rated) else 0.0
    return PoolConditions(handicaps, rated, whole)


def dated_share(con: DuckDBPyConnection, pool: Pool) -> float:
    """The share of a pool's matches that have a date; 0 if they all have the same."""
    query = "SELECT count(played_at) / count(*) * (min(played_at) < max(played_at))::INT FROM matches WHERE pool = ?"
    return float(con.execute(query, [pool.name]).fetchall()[0][0] or 0)
