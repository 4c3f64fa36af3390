"""The coin-flip benchmark on a pool's own schedule: keep a share of the results, and draw the rest at random."""

import numpy as np

from ratings.common.run import Run, repeats
from ratings.methods import Method
from ratings.stats.match_log import MatchLog
from simulate.estimates import Estimate

WITH_INTERVAL = 3  # the dilutions that are measured with an interval, which is slow


def diluted(log: MatchLog, skill: float, rng: np.random.Generator) -> MatchLog:
    """Keep each result with probability `skill`, and otherwise deal its places out afresh among its sides.

    Between two sides, the new result is instead a draw at the log's own rate of draws, or else a fair coin.
    """
    match_of_side = log.match_of_side()
    sides = np.diff(log.first_side)
    kept = rng.random(log.matches) < skill
    random_places = rng.random(len(match_of_side))
    if sides.max() > 2:
        shuffled = log.place[np.lexsort((random_places, match_of_side))]
        random_places = np.where((sides > 2)[match_of_side], shuffled, random_places)
    first_of_two = log.first_side[:-1][sides == 2]
    if len(first_of_two):
        draw_rate = (log.place[first_of_two] == log.place[first_of_two + 1]).mean()
        drawn = (rng.random(log.matches) < draw_rate) & (sides == 2)
        random_places[drawn[match_of_side]] = 0
    return log.with_places(np.where(kept[match_of_side], log.place, random_places))


def coinflip(log: MatchLog, skill: float, method: Method, run: Run) -> Estimate:
    """Return a method's mean over several dilutions of a log. The interval is as wide as the method's own on one."""
    if skill == 1:
        return method(log, run)
    times = repeats(log.matches, 1_000_000, WITH_INTERVAL, 20)
    flips = run.repeat(lambda rng: method(diluted(log, skill, rng), run.quick()), times, purpose=1)
    values = []
    for flip in flips:
        if flip.value is None:
            return flip
        values.append(flip.value)
    value = float(np.mean(values))
    details = {"unit": "players", "dilutions": times, "sd_of_dilutions": np.std(values, ddof=1)}
    for name in ("k", "floor"):
        if flips[0].details.get(name) is not None:
            details[name] = np.mean([flip.details[name] for flip in flips])
    with_intervals = run.repeat(
        lambda rng: method(diluted(log, skill, rng), Run(run.seed, 1)), WITH_INTERVAL, purpose=1
    )
    low, high = _mean_interval(value, with_intervals)
    return Estimate(value, low, high, flips[0].n, details)


def _mean_interval(value: float, estimates: list[Estimate]) -> tuple[float | None, float | None]:
    """Put an interval around `value` that reaches as far each way as those of the estimates do on average."""
    figures = np.array([(estimate.value, estimate.low, estimate.high) for estimate in estimates], float)
    values, lows, highs = figures.T
    low = value + float((lows - values).mean())
    high = value + float((highs - values).mean())
    never_negative = np.nan_to_num(figures).min() >= 0  # as a spread or a share is
    if never_negative:
        low = 0.0 if lows.min() == 0 else max(low, 0.0)
    return (None if np.isnan(low) else low), (None if np.isnan(high) else high)
