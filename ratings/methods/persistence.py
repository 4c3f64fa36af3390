"""`persistence`: how well the first half of a player's results foretells the second (Getty et al., 2018).

It is 1 - Var(Q - P) / Var(P + Q), for the two halves' mean results P and Q, with players weighted by their games.
The interval comes from resampling players.
"""

import numpy as np

from ratings.common.run import Run
from ratings.methods import MethodTraits
from ratings.stats.match_log import Array, MatchLog, starts
from simulate.estimates import Estimate

TRAITS = MethodTraits("share")
RESAMPLES = 400
LEAST_PLAYERS = 5


def estimate(log: MatchLog, run: Run, *, min_games: int = 10) -> Estimate:
    games = log.games()
    regular = games >= max(min_games, 2)
    n = int(regular.sum())
    if n < LEAST_PLAYERS:
        return Estimate.undefined(
            f"fewer than {LEAST_PLAYERS} players have {max(min_games, 2)} games or more", n, "players"
        )
    early, late = (half[regular] for half in _halves(log, games))
    weights = games[regular].astype(float)

    def persistence(weights: Array) -> float:
        change, level = (float(np.cov(values, aweights=weights, ddof=0)) for values in (late - early, late + early))
        return 1 - change / level if level > 1e-12 else np.nan

    value = persistence(weights)
    if np.isnan(value):
        return Estimate.undefined("all players have the same mean result", n, "players")
    details = {"unit": "players", "matches": log.matches}
    if not run.interval:
        return Estimate(value, None, None, n, details)
    resampled = run.repeat(lambda rng: persistence(weights * rng.exponential(size=n)), RESAMPLES)
    low, high = (float(bound) for bound in np.nanquantile(resampled, [0.025, 0.975]))
    if high - low < 1e-9:
        return Estimate.undefined(
            "no player's results vary, so there is no telling how sure the figure is", n, "players"
        )
    return Estimate(value, min(low, value), max(high, value), n, details)


def _halves(log: MatchLog, games: Array) -> tuple[Array, Array]:
    """Each player's mean result early and late. A result is the share of the other sides that were beaten."""
    first, second = log.pairs()
    results, sides = log.results(first, second), len(log.place)
    points = np.bincount(first, results, sides) + np.bincount(second, 1 - results, sides)
    shares = points / log.opponents()[log.match_of_side()]
    running = np.append(0, np.cumsum(shares[log.side_of_entry()][np.argsort(log.player, kind="stable")]))
    bounds, half = starts(games), games // 2
    start, middle, end = running[bounds[:-1]], running[bounds[:-1] + half], running[bounds[1:]]
    return (middle - start) / np.maximum(half, 1), (end - middle) / np.maximum(games - half, 1)
