"""`rating-sd`: the sample standard deviation of a rating list or a replay, as in van Agt et al. (2021).

It grows with K and with how long people have played. `floor` is what a coin flip gives in the long run. The interval
takes the players as a sample of those who might have played. For a list it is Bonett's (2006). The ratings of a replay
are relative to each other, so they vary less than a sample would: there it comes from playing the schedule again.
"""

import math

import numpy as np

from ratings.common.run import Run, repeats
from ratings.methods import MethodTraits
from ratings.stats.elo_replay import best_fit
from ratings.stats.match_log import Array, MatchLog
from ratings.stats.resampling import simulator
from ratings.systems import System
from simulate.estimates import Estimate, Z

TRAITS = MethodTraits("Elo points", spread=True, pools=("matches", "ratings", "histogram"))
USUAL_K = 20.0
LEAST_FOR_INTERVAL = 5
LEAST_FOR_REPLAYS = 30  # fewer players are too poor a sample to draw others from


def estimate(log: MatchLog, run: Run, *, min_games: int = 1, system: str = "elo", k: str | float = "") -> Estimate:
    rule = System(system, k=k if k != "" else None)
    rated = rule(log)
    counted = log.games() >= max(min_games, 1)
    ratings = rated.ratings[counted]
    steady = rated.fitted.get("k", rule.options["k"]) if rule.name == "elo" else USUAL_K
    floored = rule.name in ("elo", "fide") and not (rule.options.get("k_games") or rule.options.get("k_rating"))
    found = of_ratings(ratings, np.ones(len(ratings)), float(steady) if floored else None)
    if not run.interval or found.value is None or found.low is None or found.n < LEAST_FOR_REPLAYS:
        return found
    skills = best_fit(log).ratings

    def other_players(rng: np.random.Generator) -> float:
        drawn = np.where(counted, rng.choice(skills[counted], log.players), skills)
        return math.log(rule(simulator(log, drawn)(rng)).ratings[counted].std())

    reach = Z * float(np.std(run.repeat(other_players, repeats(log.matches, 5_000_000, 40, 100)), ddof=1))
    return found._replace(low=found.value / math.exp(reach), high=found.value * math.exp(reach))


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
