"""`rating-sd`: the sample standard deviation of a rating list or a replay, as in van Agt et al. (2021).

It grows with K and with how long people have played. `floor` is what a coin flip gives in the long run. The interval
takes the players as a sample of those who might have played. For a list it is Bonett's (2006). The ratings of a replay
are relative to each other, so they vary less than a sample would: there it comes from playing the schedule again.
"""

import math

import numpy as np

from ratings.common.run import Run, repeats
from ratings.methods import MethodTraits
from ratings.methods._list_spread import one_k
from ratings.stats.elo_replay import best_fit
from ratings.stats.lists.fit import USUAL_K
from ratings.stats.lists.listed import Listed
from ratings.stats.match_log import Array, MatchLog
from ratings.stats.resampling import simulator
from ratings.systems import Rated, System
from simulate.estimates import Caution, Estimate, Z

TRAITS = MethodTraits("Elo points", spread=True, pools=("matches", "ratings", "histogram"))
LEAST_FOR_INTERVAL = 5
LEAST_FOR_REPLAYS = 30  # fewer players are too poor a sample to draw others from


def estimate(log: MatchLog, run: Run, *, min_games: int = 1, system: str = "elo", k: str | float = "") -> Estimate:
    """Replay the log under a rating `system` and its `k`, and give the spread of the players with `min_games`."""
    rule = System(system, k=None if k == "" else k)
    rated = rule(log)
    counted = log.games() >= max(min_games, 1)
    ratings = rated.ratings[counted]
    spread = of_ratings(ratings, np.ones(len(ratings)), _steady_k(rule, rated))
    if not run.interval or spread.value is None or spread.low is None or spread.n < LEAST_FOR_REPLAYS:
        return spread
    skills = best_fit(log).ratings

    def log_spread_of_other_players(rng: np.random.Generator) -> float:
        drawn = np.where(counted, rng.choice(skills[counted], log.players), skills)
        return math.log(rule(simulator(log, drawn)(rng)).ratings[counted].std())

    log_spreads = run.repeat(log_spread_of_other_players, repeats(log.matches, 5_000_000, 40, 100))
    factor = math.exp(Z * float(np.std(log_spreads, ddof=1)))
    return spread._replace(low=spread.value / factor, high=spread.value * factor)


def estimate_list(
    listed: Listed, run: Run, *, min_games: int = 1, system: str = "elo", k: str | float = ""
) -> Estimate:
    """Give the standard deviation of a list's ratings, among the players with `min_games`.

    The noise floor is that of `k`, or else of the mean of the players' own. `system` tells a verdict how to rate chess.
    """
    listed = listed.regulars(min_games)
    if k != "":
        floor_k = one_k(k)
    elif listed.k is not None and np.isfinite(listed.k).any():
        floor_k = one_k(float(np.nanmean(listed.k)))
    else:
        floor_k = USUAL_K
    return of_ratings(listed.ratings, listed.players, floor_k, listed.width)


def _steady_k(rule: System, rated: Rated) -> float | None:
    """Return the K that sets the rule's noise floor, or None if it has no single K."""
    if rule.options.get("k_games") or rule.options.get("k_rating"):
        return None
    if rule.name == "elo":
        return float(rated.fitted.get("k", rule.options["k"]))
    if rule.name == "fide":
        return USUAL_K
    return None


def of_ratings(ratings: Array, players: Array, k: float | None, width: Array | float = 0.0) -> Estimate:
    """Give the standard deviation of a list of ratings, with Bonett's interval.

    Args:
        ratings: The ratings, or the middles of a histogram's bins.
        players: How many players hold each rating.
        k: The K of the rating rule, for the noise floor. None gives no floor.
        width: The width of each bin, for Sheppard's correction.
    """
    n = int(players.sum())
    if n < 2:
        return Estimate.undefined("there are fewer than two players", n, "players")
    mean = float(np.average(ratings, weights=players))
    squares = (ratings - mean) ** 2
    variance = float(players @ squares / (n - 1) - (players * width**2).sum() / (12 * n))
    details = {"unit": "players", "mean": mean, "k": k, "floor": None if k is None else noise_floor(k)}
    if variance <= 1e-12 or n < LEAST_FOR_INTERVAL:
        caution = Caution("there are too few different ratings for an interval")
        return Estimate(math.sqrt(max(variance, 0)), None, None, n, details, (caution,))
    kurtosis = n * (players @ squares**2) / (players @ squares) ** 2
    small_sample = n / (n - Z)
    half_width = Z * small_sample * math.sqrt((kurtosis - (n - 3) / n) / (n - 1))  # of the log of the variance
    low = math.sqrt(small_sample * variance * math.exp(-half_width))
    high = math.sqrt(small_sample * variance * math.exp(half_width))
    return Estimate(math.sqrt(variance), low, high, n, details)


def noise_floor(k: float) -> float:
    """Return the spread at which Elo ratings settle when a coin decides every match."""
    return math.sqrt(200 * k / math.log(10))
