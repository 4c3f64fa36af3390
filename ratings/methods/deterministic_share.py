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
    game = elo_fit.estimate(log, run.quick(), min_games=min_games)
    if game.value is None:
        return game
    regular, match = log.games() >= min_games, log.match_of_side()

    def spreads(rng: np.random.Generator) -> Array:
        by_rank = log.strengths(rng.permutation(log.players) + rng.random(log.players) / 2)
        by_lot, lot = rng.random(len(log.place)), rng.random(log.matches)[match]
        found, k = np.zeros(len(SHARES)), 0.0
        for index, share in enumerate(SHARES):
            fit = best_fit_near(log.with_places(np.where(lot < share, by_rank, by_lot)), 1.3 * k)
            found[index], k = fit.ratings[regular].std(), fit.k
        return found

    times = repeats(log.matches, 1_000_000, 12, 40) if run.interval else 4
    simulated = np.array(run.repeat(spreads, times))
    mean = simulated.mean(axis=0)
    reach = stdtrit(times - 1, 0.975) * simulated.std(axis=0, ddof=1) * np.sqrt(1 + 1 / times)
    value, low, high = (Curve(SHARES, curve).share_of(game.value) for curve in (mean, mean + reach, mean - reach))
    details = {"unit": "players", "elo_fit": game.value, "curve": dict(zip(SHARES, mean, strict=True))}
    if high - low < 1e-3:  # beyond the whole band: take the interval at the end of the curve
        end = mean[0] if value < 0.5 else mean[-1]
        low, high = Curve(SHARES, mean + reach).share_of(end), Curve(SHARES, mean - reach).share_of(end)
    return Estimate(value, min(low, value), max(high, value), game.n, details)
