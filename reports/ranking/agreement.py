"""How well two orderings of games agree.

The figures are those of `scipy.stats`, whose import would take longer than all the rest of a comparison.
"""

import functools
import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reports.confidence import Z

FIGURES = ["spearman", "kendall", "p_value", "low", "high"]
FEWEST_GAMES = 3
MOST_EXACT_GAMES = 9  # up to this many games, the p-value is from all their orderings
SHUFFLES = 9_999  # the orderings that are sampled for more games

Ranks = NDArray[np.float64]


def rank_correlations(values: pd.DataFrame) -> pd.DataFrame:
    """Correlate each two columns of values, over the games that both have.

    The rows have `left, right, n, spearman, kendall, p_value`, and `low` and `high` for Spearman's rho. The figures are
    missing where the columns share under three games, or where one gives them all the same value.
    """
    is_known = {name: values[name].notna().to_numpy() for name in values.columns}
    rows: list[dict[str, Any]] = [
        {"left": left, "right": right, "n": int((is_known[left] & is_known[right]).sum())}
        for left, right in itertools.combinations(values.columns, 2)
    ]
    for row in sorted(rows, key=lambda row: row["n"]):  # so that pairs with as many games share their `_shuffles`
        both = values[[row["left"], row["right"]]].dropna()
        if len(both) >= FEWEST_GAMES and (both.nunique() > 1).all():
            left_ranks, right_ranks = both.rank().to_numpy().T
            rho = float(np.corrcoef(left_ranks, right_ranks)[0, 1])
            row["spearman"] = rho
            row["kendall"] = _kendall(left_ranks, right_ranks)
            row["p_value"] = _p_value(left_ranks, right_ranks)
            row["low"], row["high"] = _interval(rho, len(both))
    return pd.DataFrame(rows, columns=["left", "right", "n", *FIGURES]).astype(dict.fromkeys(FIGURES, float))


def _kendall(left_ranks: Ranks, right_ranks: Ranks) -> float:
    """Return Kendall's tau-b, which is the correlation of the two orderings' signs over all pairs of games."""
    left, right = (np.sign(ranks[:, None] - ranks).ravel() for ranks in (left_ranks, right_ranks))
    return float(left @ right / math.sqrt((left @ left) * (right @ right)))


def _p_value(left_ranks: Ranks, right_ranks: Ranks) -> float:
    """Return the share of orderings that agree or disagree at least as strongly: of all, or of a fixed sample."""
    orderings = _orderings(tuple(left_ranks))
    centred = right_ranks - right_ranks.mean()  # ranks are whole or half numbers, so these sums are exact
    return float(np.mean(np.abs(orderings @ centred) >= abs(left_ranks @ centred)))


@functools.lru_cache(maxsize=1)
def _orderings(ranks: tuple[float, ...]) -> Ranks:
    """Put the ranks in each of their `_shuffles`. One column is mostly set against several others in a row."""
    return np.take(ranks, _shuffles(len(ranks)))


@functools.lru_cache(maxsize=1)
def _shuffles(games: int) -> NDArray[np.intp]:
    """List all the orderings of so many games, or else the given one and a fixed sample of others."""
    given = np.arange(games)
    if games <= MOST_EXACT_GAMES:
        return np.fromiter(itertools.permutations(range(games)), (np.intp, games))
    return np.vstack([given, np.random.default_rng(0).permuted(np.tile(given, (SHUFFLES, 1)), axis=1)])


def _interval(rho: float, games: int) -> tuple[float, float]:
    """Return Fisher's interval for rho, with the variance of Bonett and Wright (2000).

    It takes the games as a sample of all games. Perfect agreement would give it no width, so it is then the interval
    of an ordering in which two neighbours are swapped.
    """
    if games <= 3:
        return -1.0, 1.0
    rho_after_one_swap = 1 - 12 / (games**3 - games)
    centre = math.atanh(min(max(rho, -rho_after_one_swap), rho_after_one_swap))
    half_width = Z * math.sqrt((1 + rho**2 / 2) / (games - 3))
    return min(rho, math.tanh(centre - half_width)), max(rho, math.tanh(centre + half_width))
