"""`elo-fit`: the spread of regulars' ratings under the K that predicts best (Duersch, Lambrecht and Oechssler).

The interval is the value plus and minus 1.96 standard deviations of it, over logs simulated from the fitted ratings.
It is for the `elo-fit` that these players would show on this schedule, which is less than their true spread.
"""

import bisect

import numpy as np
from scipy.special import bdtrc, expit

from ratings.common.run import Run, repeats
from ratings.methods import MethodTraits
from ratings.stats.elo_replay import best_fit, best_fit_near, cautions_on_k
from ratings.stats.match_log import LOGIT, MatchLog
from ratings.stats.resampling import simulator
from simulate.estimates import Estimate, Z

TRAITS = MethodTraits("Elo points", spread=True)
MOST_MATCHES_NEEDED = 10**7


def estimate(log: MatchLog, run: Run, *, min_games: int = 25) -> Estimate:
    """Replay Elo with the best K, and give the standard deviation of the ratings of players with `min_games`."""
    games = log.games()
    regular = games >= min_games
    n = int(regular.sum())
    if n < 2 or games.max() < 2:
        reason = f"fewer than two players have {max(min_games, 2)} games or more"
        if min_games > 2:
            reason += ". Lower --min-games"
        return Estimate.undefined(reason, n, "players")
    fit = best_fit(log)
    value = float(fit.ratings[regular].std())
    win_chance = float(expit(value * LOGIT))
    details = {
        "unit": "players",
        "k": fit.k,
        "all_players": float(fit.ratings[games > 0].std()),
        "matches": log.matches,
        "win_chance": win_chance,
        "matches_needed": matches_needed(win_chance),
    }
    cautions = cautions_on_k(fit.k)
    if not run.interval:
        return Estimate(value, None, None, n, details, cautions)
    simulate = simulator(log, fit.ratings)
    times = repeats(log.matches, 5_000_000, 40, 100)
    guess = best_fit_near(simulate(np.random.default_rng(0)), fit.k).k  # fixed skills call for a lower K than real ones
    spreads = run.repeat(lambda rng: best_fit_near(simulate(rng), guess).ratings[regular].std(), times)
    half_width = Z * float(np.std(spreads, ddof=1))
    if half_width == 0:
        return Estimate.undefined("there are too few decided matches to fit K", n, "players")
    return Estimate(value, max(0.0, value - half_width), value + half_width, n, details, cautions)


def matches_needed(chance: float) -> int | None:
    """Return the fewest matches after which a player who wins each with `chance` is ahead three times in four."""
    odd_counts = range(1, MOST_MATCHES_NEEDED, 2)
    index = bisect.bisect_left(odd_counts, 0.75, key=lambda n: float(bdtrc(n // 2, n, chance)))
    return odd_counts[index] if index < len(odd_counts) else None
