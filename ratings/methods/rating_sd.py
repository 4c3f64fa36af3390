"""`rating-sd`: the sample standard deviation of a rating list or a replay, as in van Agt et al. (2021).

It grows with K and with how long people have played. `floor` is what a coin flip gives in the long run. The interval
(Bonett, 2006) takes the players as a sample of those who might have played.
"""

import math

import numpy as np

from ratings.matchlog import Array, MatchLog
from ratings.methods import Run
from ratings.systems import System
from simulate.estimates import Estimate, Z

USUAL_K = 20.0
LEAST_FOR_INTERVAL = 5


def estimate(log: MatchLog, run: Run, *, min_games: int = 1, system: str = "elo", k: str | float = "") -> Estimate:
    rule = System(system, k=k if k != "" else None)
    rated = rule(log)
    ratings = rated.ratings[log.games() >= max(min_games, 1)]
    steady = rated.fitted.get("k", rule.options["k"]) if rule.name == "elo" else USUAL_K
    floored = rule.name in ("elo", "fide") and not (rule.options.get("k_games") or rule.options.get("k_rating"))
    return of_ratings(ratings, np.ones(len(ratings)), float(steady) if floored else None)


def of_ratings(ratings: Array, players: Array, k: float | None, width: Array | float = 0.0) -> Estimate:
    """The spread of ratings that are each held by some players. Bins of some `width` get Sheppard's correction."""
    n = int(players.sum())
    if n < 2:
        return Estimate.undefined("there are fewer than two players", n, "players")
    mean = float(np.average(ratings, weights=players))
    squares = (ratings - mean) ** 2
    variance = float(players @ squares / (n - 1) - (players * width**2).sum() / (12 * n))
    details = {"unit": "players", "mean": mean, "k": k, "floor": None if k is None else noise_floor(k)}
    if variance <= 1e-12 or n < LEAST_FOR_INTERVAL:
        warning = "there are too few different ratings for an interval"
        return Estimate(math.sqrt(max(variance, 0)), None, None, n, details | {"warnings": [warning]})
    kurtosis, small = n * (players @ squares**2) / (players @ squares) ** 2, n / (n - Z)
    reach = Z * small * math.sqrt((kurtosis - (n - 3) / n) / (n - 1))
    low, high = (math.sqrt(small * variance * math.exp(sign * reach)) for sign in (-1, 1))
    return Estimate(math.sqrt(variance), low, high, n, details)


def noise_floor(k: float) -> float:
    """The spread at which Elo ratings settle when a coin decides every match."""
    return math.sqrt(200 * k / math.log(10))
