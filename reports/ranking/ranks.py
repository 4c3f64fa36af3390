"""Ranking games whose values have intervals. The frames here have `value`, `low` and `high`, with a row per game."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class _RankRange(NamedTuple):
    """Each game's rank by its value, and the best and the worst rank that the intervals allow. 1 is the best."""

    rank: np.ndarray
    best: np.ndarray
    worst: np.ndarray


def bounds(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return the lower and the upper ends of the intervals.

    A value without an interval is its own two ends. One with only a lower end has an infinite upper end.
    """
    low = rows["low"].fillna(rows["value"])
    missing_high = rows["value"].where(rows["low"].isna(), np.inf)
    return low, rows["high"].fillna(missing_high)


def standings(rows: pd.DataFrame) -> pd.DataFrame:
    """Select the rows that have a value, and fill in both ends of each interval as `bounds` does."""
    low, high = bounds(rows)
    return pd.DataFrame({"value": rows["value"], "low": low, "high": high}).dropna()


def tied_ranks(rows: pd.DataFrame) -> pd.Series:
    """Rank the games from the highest value down. A game shares the rank above if it overlaps all that hold it."""
    rows = standings(rows).sort_values("value", ascending=False)
    equals = rows.groupby("value")  # games of equal value go together, by the part that their intervals share
    lows = equals["low"].transform("max")
    highs = equals["high"].transform("min")

    ranks = []
    rank = 0
    highest_low = np.inf  # among the games that hold the current rank
    for place, (low, high) in enumerate(zip(lows, highs, strict=True), 1):
        if rank and high >= highest_low:
            highest_low = max(highest_low, low)
        else:
            rank = place
            highest_low = low
        ranks.append(rank)
    return pd.Series(ranks, rows.index, "Int64")


def moves(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """Find the games that must change rank between two `standings`, wherever their values lie within the intervals.

    The rows come furthest first. They have the `left` and the `right` rank among the games that both sides have, and
    `at_least` how many places the game moves.
    """
    games = left.index.intersection(right.index)
    before = _rank_range(left, games)
    after = _rank_range(right, games)
    places = np.maximum(before.best - after.worst, after.best - before.worst)
    furthest_first = np.argsort(-places, kind="stable")
    movers = furthest_first[places[furthest_first] > 0]
    columns = {"left": before.rank[movers], "right": after.rank[movers], "at_least": places[movers]}
    return pd.DataFrame(columns, games[movers])


def _rank_range(rows: pd.DataFrame, games: pd.Index) -> _RankRange:
    value, low, high = rows.to_numpy(float)[rows.index.get_indexer(games)].T
    # In both matrices, cell (i, j) compares game i with game j.
    is_higher = value[:, None] > value
    is_clearly_higher = low[:, None] > high
    return _RankRange(
        rank=1 + is_higher.sum(axis=0),
        best=1 + is_clearly_higher.sum(axis=0),
        worst=len(games) - is_clearly_higher.sum(axis=1),
    )
