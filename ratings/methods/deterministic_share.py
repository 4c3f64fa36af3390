"""`deterministic-share`: the p at which "the better player wins with probability p, else a coin decides" gives the
game's `elo-fit`, on the game's own schedule, with ranks dealt at random (Duersch, Lambrecht and Oechssler).

The interval holds each p for which the game's `elo-fit` lies among the central 95% of the simulated ones.
"""

import numpy as np
from scipy.special import stdtrit

from ratings.common.run import Run, repeats
from ratings.methods import MethodTraits, elo_fit
from ratings.stats.curves import Curve
from ratings.stats.elo_replay import best_fit_near
from ratings.stats.match_log import Array, MatchLog
from simulate.estimates import Estimate

TRAITS = MethodTraits("share")
SHARES = np.array([0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1])


def estimate(log: MatchLog, run: Run, *, min_games: int = 25) -> Estimate:
    """Simulate the schedule at several shares p, and read off the one that gives the log's own `elo-fit`."""
    observed = elo_fit.estimate(log, run.quick(), min_games=min_games)
    if observed.value is None:
        return observed
    regular = log.games() >= min_games
    match_of_side = log.match_of_side()

    def simulate_spreads(rng: np.random.Generator) -> Array:
        places_by_rank = log.strengths(rng.permutation(log.players) + rng.random(log.players) / 2)
        places_at_random = rng.random(len(log.place))
        coin = rng.random(log.matches)[match_of_side]
        spreads = np.zeros(len(SHARES))
        k = 0.0
        for index, share in enumerate(SHARES):
            places = np.where(coin < share, places_by_rank, places_at_random)
            fit = best_fit_near(log.with_places(places), 1.3 * k)  # the best K rises with the share
            spreads[index] = fit.ratings[regular].std()
            k = fit.k
        return spreads

    times = repeats(log.matches, 1_000_000, 12, 40) if run.interval else 4
    simulated = np.array(run.repeat(simulate_spreads, times))
    mean = simulated.mean(axis=0)
    half_width = stdtrit(times - 1, 0.975) * simulated.std(axis=0, ddof=1) * np.sqrt(1 + 1 / times)
    upper_curve = Curve(SHARES, mean + half_width)
    lower_curve = Curve(SHARES, mean - half_width)
    value = Curve(SHARES, mean).share_of(observed.value)
    low = upper_curve.share_of(observed.value)
    high = lower_curve.share_of(observed.value)
    if high - low < 1e-3:  # beyond the whole band: take the interval at the end of the curve
        end = mean[0] if value < 0.5 else mean[-1]
        low = upper_curve.share_of(end)
        high = lower_curve.share_of(end)
    details = {"unit": "players", "elo_fit": observed.value, "curve": dict(zip(SHARES, mean, strict=True))}
    return Estimate(value, min(low, value), max(high, value), observed.n, details)
