"""The coin-flip benchmark on a pool's own schedule: keep a share of the results, and draw the rest by lot."""

import numpy as np

from ratings.common.run import Run, repeats
from ratings.methods import Method
from ratings.stats.match_log import MatchLog
from simulate.estimates import Estimate

WITH_INTERVAL = 3


def diluted(log: MatchLog, skill: float, rng: np.random.Generator) -> MatchLog:
    """Each result stays with probability `skill`. Otherwise its places are dealt out afresh among its sides.

    Between two sides, the lot is instead a draw at the log's own rate of draws, or else a fair coin.
    """
    match, sizes = log.match_of_side(), np.diff(log.first_side)
    kept, lots = rng.random(log.matches) < skill, rng.random(len(match))
    if sizes.max() > 2:
        lots = np.where((sizes > 2)[match], log.place[np.lexsort((lots, match))], lots)
    if len(first := log.first_side[:-1][sizes == 2]):
        drawn = rng.random(log.matches) < (log.place[first] == log.place[first + 1]).mean()
        lots[(drawn & (sizes == 2))[match]] = 0
    return log.with_places(np.where(kept[match], log.place, lots))


def coinflip(log: MatchLog, skill: float, method: Method, run: Run) -> Estimate:
    """The method's mean over several dilutions. The interval is as wide as the method's own on one of them."""
    if skill == 1:
        return method(log, run)
    times = repeats(log.matches, 1_000_000, WITH_INTERVAL, 20)
    flips = run.repeat(lambda rng: method(diluted(log, skill, rng), run.quick()), times, purpose=1)
    values = [flip.value for flip in flips if flip.value is not None]
    if len(values) < times:
        return next(flip for flip in flips if flip.value is None)
    full = run.repeat(lambda rng: method(diluted(log, skill, rng), Run(run.seed, 1)), WITH_INTERVAL, purpose=1)
    ends = np.array([flip[:3] for flip in full], float)
    value = float(np.mean(values))
    low, high = value + (ends[:, 1:] - ends[:, :1]).mean(axis=0)
    if (
        np.nan_to_num(ends).min() >= 0
    ):  # a spread or a share: where some dilutions reach down to 0, so does the interval
        low = 0.0 if ends[:, 1].min() == 0 else max(low, 0.0)
    details = {"unit": "players", "dilutions": times, "sd_of_dilutions": np.std(values, ddof=1)}
    details |= {
        name: np.mean([flip.details[name] for flip in flips])
        for name in ("k", "floor")
        if flips[0].details.get(name) is not None
    }
    lower, upper = (None if np.isnan(end) else float(end) for end in (low, high))
    return Estimate(value, lower, upper, flips[0].n, details)
