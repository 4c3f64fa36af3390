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
    """Compare the early and the late results of each player who has `min_games`."""
    min_games = max(min_games, 2)
    games = log.games()
    regular = games >= min_games
    n = int(regular.sum())
    if n < LEAST_PLAYERS:
        return Estimate.undefined(f"fewer than {LEAST_PLAYERS} players have {min_games} games or more", n, "players")
    early, late = (half[regular] for half in _halves(log, games))
    weights = games[regular].astype(float)

    def persistence(weights: Array) -> float:
        of_change = float(np.cov(late - early, aweights=weights, ddof=0))
        of_level = float(np.cov(late + early, aweights=weights, ddof=0))
        return 1 - of_change / of_level if of_level > 1e-12 else np.nan

    value = persistence(weights)
    if np.isnan(value):
        return Estimate.undefined("all players have the same mean result", n, "players")
    details = {"unit": "players", "matches": log.matches}
    if not run.interval:
        return Estimate(value, None, None, n, details)
    resampled = run.repeat(lambda rng: persistence(weights * rng.exponential(size=n)), RESAMPLES)
    low, high = (float(bound) for bound in np.nanquantile(resampled, [0.025, 0.975]))
    if high - low < 1e-9:
        reason = "no player's results vary, so there is no telling how sure the figure is"
        return Estimate.undefined(reason, n, "players")
    return Estimate(value, min(low, value), max(high, value), n, details)


def _halves(log: MatchLog, games: Array) -> tuple[Array, Array]:
    """Return each player's mean result in the first half of their games, and in the second.

    A result is the share of the other sides that were beaten.
    """
    first, second = log.pairs()
    results = log.results(first, second)
    sides = len(log.place)
    points = np.bincount(first, results, sides) + np.bincount(second, 1 - results, sides)
    result_of_side = points / log.opponents()[log.match_of_side()]
    by_player = result_of_side[log.side_of_entry()][np.argsort(log.player, kind="stable")]
    running_total = np.append(0, np.cumsum(by_player))
    bounds = starts(games)
    early_games = games // 2
    at_start = running_total[bounds[:-1]]
    at_middle = running_total[bounds[:-1] + early_games]
    at_end = running_total[bounds[1:]]
    early = (at_middle - at_start) / np.maximum(early_games, 1)
    late = (at_end - at_middle) / np.maximum(games - early_games, 1)
    return early, late
