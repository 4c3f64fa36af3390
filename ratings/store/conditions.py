"""What the store knows about a pool's matches besides their results: handicaps, and the platform's own ratings."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.stats.match_log import Array
from ratings.store.matches import Selection, chosen_matches
from ratings.store.pools import Pool

SAMPLE = 100_000  # matches


class PoolConditions(NamedTuple):
    """The conditions under which some of a pool's matches were played."""

    handicap_share: float  # of the matches
    rated: pd.DataFrame  # `arrival, player, place, rating` for a sample of the matches, by the platform's ratings
    rating_sd: float  # of the platform's ratings in the whole pool, if a condition chose only a part of it; else 0
    handicaps_left_out: int = 0  # matches; `handicap_share` does not count them
    stands_for_site: bool = False  # whether the pool is a crawl that knows how widely its site's ratings spread


def read_conditions(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> PoolConditions:
    """Read the conditions of the selected matches, of which there must be at least one."""
    chosen, values = chosen_matches(pool, selection)
    ((handicaps, count),) = con.execute(
        f"SELECT avg((coalesce(handicap, 0) != 0)::INT), count(*) {chosen}", values
    ).fetchall()
    rated = con.execute(
        f"""SELECT arrival, hash(player) AS player, place, rating FROM participants WHERE rating IS NOT NULL
        AND arrival IN (SELECT arrival {chosen} AND hash(arrival) % {1 + count // SAMPLE} = 0) ORDER BY ALL""",
        values,
    ).df()
    rating_sd = 0.0
    if selection.where and len(rated):
        query = "SELECT coalesce(stddev_pop(rating), 0) FROM results WHERE pool = ?"
        ((rating_sd,),) = con.execute(query, [pool.name]).fetchall()
    return PoolConditions(handicaps, rated, rating_sd)


def handicap_arrivals(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> Array:
    """Return the numbers in the database of the selected matches that have a handicap."""
    chosen, values = chosen_matches(pool, selection)
    return np.asarray(con.execute(f"SELECT arrival {chosen} AND handicap != 0", values).fetchnumpy()["arrival"])


def spread_of_ratings(con: DuckDBPyConnection, pool: Pool) -> float:
    """Return the standard deviation of the platform's ratings in a pool, with equal weight for each player."""
    query = """SELECT coalesce(sqrt(var_samp(mean) + avg(variance)), 0) FROM (
        SELECT avg(rating) AS mean, var_pop(rating) AS variance FROM results WHERE pool = ? GROUP BY player)"""
    ((spread,),) = con.execute(query, [pool.name]).fetchall()
    return float(spread)


def dated_share(con: DuckDBPyConnection, pool: Pool) -> float:
    """Return the share of a pool's matches that have a date, or 0 if they all have the same one."""
    query = "SELECT count(played_at) / count(*), min(played_at) < max(played_at) FROM matches WHERE pool = ?"
    ((share, dates_differ),) = con.execute(query, [pool.name]).fetchall()
    return float(share) if dates_differ else 0.0
