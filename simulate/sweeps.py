"""The statistics of a sweep: the difference between two variants' measures, with an interval from their shared tapes.

A measure is worked out again without each of GROUPS groups of its tapes (a jackknife). How these *replicates* of two
variants move together gives the correlation of their errors. The correlation joins the variants' own intervals into one
for the difference, as Newcombe (1998) does for paired proportions. So any measure will do, and keeps what its own
interval knows of skew and bounds.
"""

import dataclasses
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import EXTRA, Estimate, Z, mean_amount, newcombe_difference
from simulate.experiments import Budget, Experiment, by_setting
from simulate.play.match import NOTED, Outcomes
from simulate.play.series import PlayConditions, Series

GROUPS = 40  # the groups of tapes that the jackknife leaves out in turn
FEWEST_TAPES = 10  # with fewer, the errors of two variants count as independent
BY_TRAINING = "by_training"  # the detail with a value for each training, where a learner was trained several times
_ROUNDING = 1e-12  # replicates that lie closer together than this do not vary


class Difference(NamedTuple):
    """One value less another, with its 95% interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclasses.dataclass(frozen=True)
class _Jackknife:
    """A `SeriesCache` that plays each series once, and can hand it out again without one group of its tapes."""

    played: dict[str, dict[tuple[int, int | None], Outcomes]]
    """The outcomes so far, by the key of the series and then by its limits on matches and on work."""
    left_out: int | None = None
    """The group of tapes to withhold, if any."""

    def outcomes(self, series: Series, seed: int, work_cap: int | None, play: Callable[[], Outcomes]) -> Outcomes:
        """Return the outcomes of the series, and call `play` only if they are not known.

        While a group is left out, the longest known run is used whatever length is asked for. A measure that decides
        for itself when to stop is then replicated on the matches at which it did stop.
        """
        runs = self.played.setdefault(series.key(seed), {})
        if runs and self.left_out is not None:
            longest = max(runs.values(), key=lambda outcomes: len(outcomes.facts))
            return _without_group(series, longest, self.left_out)
        limits = (series.matches, work_cap)
        if limits not in runs:
            runs[limits] = play()
        return runs[limits]

    def whole(self) -> "_Jackknife":
        """Return a cache of the same matches that leaves none out."""
        return _Jackknife(self.played)


def _without_group(series: Series, outcomes: Outcomes, group: int) -> Outcomes:
    """Drop one group of tapes, unless nothing would remain. Whole cycles go, so that the lineups stay in step."""
    block_size = math.lcm(series.per_tape, len(series.cycle))
    kept = np.arange(len(outcomes.facts)) // block_size % GROUPS != group
    if not kept.any():
        return outcomes
    notes = outcomes.notes[np.repeat(kept, outcomes.facts[:, NOTED])]
    return Outcomes(outcomes.payoffs[kept], outcomes.facts[kept], notes)


def replicated(experiment: Experiment) -> Experiment:
    """Return the experiment with two more details: its jackknife `replicates`, and the number of its `rows`.

    The replicates take no more play.
    """

    def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> dict[str, Estimate]:
        cache = _Jackknife({})
        rows = by_setting(experiment.run(game, agent, budget, dataclasses.replace(conditions, cache=cache)))

        def rows_without(group: int) -> dict[str, Estimate]:
            local = dataclasses.replace(conditions, scheduler=None, cache=_Jackknife(cache.played, group))
            return by_setting(experiment.run(game, agent, budget, local))

        if any(row.n and BY_TRAINING not in row.details for row in rows.values()):
            replicas = [rows_without(group) for group in range(GROUPS)]
        else:  # exact values rest on no matches, and trainings are replicates of their own
            replicas = [rows] * GROUPS
        return {
            setting: row.noting(replicates=[replica[setting].value for replica in replicas], rows=len(rows))
            for setting, row in rows.items()
        }

    return dataclasses.replace(experiment, run=run)


def difference(row: Estimate, first: Estimate) -> Difference:
    """Return `row` less `first`. Estimates without replicates count as independent."""
    from scipy.special import stdtrit

    if row.value is None or first.value is None:
        return Difference()
    row_interval = _sampling_interval(row)
    first_interval = _sampling_interval(first)
    if row_interval is None or first_interval is None:
        return Difference(row.value - first.value)
    if paired := _paired_by_training(row, first):
        return paired
    tapes = min(row.details.get("tapes", row.n), first.details.get("tapes", first.n))
    correlation = _correlation(row, first) if tapes >= FEWEST_TAPES else 0.0
    stretch = 1.0
    if correlation:
        # As in `mean_score`, about four tapes are added, here unrelated: variants that have not differed yet still may.
        correlation *= tapes / (tapes + 2 * EXTRA)
        stretch = float(stdtrit(min(tapes, GROUPS) - 1, 0.975)) / Z  # as the correlation is itself an estimate
    return Difference(*newcombe_difference(row_interval, first_interval, correlation, stretch))


def _paired_by_training(row: Estimate, first: Estimate) -> Difference | None:
    """Return the difference of two rows that have as many trainings, with Student's interval over the pairs of those.

    The two trainings of a pair played on the same tapes, and the pairs are independent of each other.
    """
    means, first_means = row.details.get(BY_TRAINING, []), first.details.get(BY_TRAINING, [])
    if row.value is None or first.value is None or not means or len(means) != len(first_means):
        return None
    mean, low, _ = mean_amount(np.subtract(means, first_means))
    if low is None:
        return None
    gap = row.value - first.value
    return Difference(gap, gap - (mean - low), gap + (mean - low))


def _sampling_interval(row: Estimate) -> tuple[float, float, float] | None:
    """Return the value with the interval due to sampling alone. A forecast's own also holds its model's error."""
    low = row.details.get("measured_low", row.low)
    high = row.details.get("measured_high", row.high)
    if row.value is None or low is None or high is None:
        return None
    return row.value, low, high


def _correlation(row: Estimate, first: Estimate) -> float:
    """Return the correlation of two estimates' replicates, or 0 if either has none that vary."""
    missing = [None] * GROUPS
    replicates = np.array([row.details.get("replicates", missing), first.details.get("replicates", missing)], float)
    if not (np.ptp(replicates, axis=1) > _ROUNDING).all():
        return 0.0
    return float(np.corrcoef(replicates)[0, 1])
