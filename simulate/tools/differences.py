"""The difference between two variants' measures, with an interval that uses their shared tapes.

A measure is worked out again without each of GROUPS groups of its tapes (a jackknife). How these `replicates` of two
variants move together gives the correlation of their errors. That joins the variants' own intervals into one for the
difference, as Newcombe (1998) does for paired proportions. So any measure will do, and keeps what its own interval
knows of skew and bounds.
"""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import EXTRA, Estimate, Z
from simulate.experiments import Budget, Experiment
from simulate.play.series import GROUPS, PlayConditions

FEWEST_TAPES = 10  # to tell a correlation from


class Difference(NamedTuple):
    """A value less another, with its 95% interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


def replicated(experiment: Experiment) -> Experiment:
    """The same measure, with `replicates` in its details, which take no more play, and the number of its `rows`."""

    def rows(*arguments: Any) -> dict[str, Estimate]:
        found = experiment.run(*arguments)
        return {"": found} if isinstance(found, Estimate) else found

    def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> dict[str, Estimate]:
        conditions = dataclasses.replace(conditions, played={})
        whole, local = rows(game, agent, budget, conditions), dataclasses.replace(conditions, scheduler=None)
        sampled = any(row.n for row in whole.values())
        parts = [
            rows(game, agent, budget, dataclasses.replace(local, left_out=group)) if sampled else whole
            for group in range(GROUPS)
        ]
        replicates = {setting: [part[setting].value for part in parts] for setting in whole}
        return {
            setting: row._replace(details=row.details | {"replicates": replicates[setting], "rows": len(whole)})
            for setting, row in whole.items()
        }

    return dataclasses.replace(experiment, run=run)


def difference(row: Estimate, first: Estimate) -> Difference:
    """`row` less `first`. Without replicates, they count as independent."""
    from scipy.special import stdtrit

    if row.value is None or first.value is None:
        return Difference()
    gap, own, other = row.value - first.value, _reaches(row), _reaches(first)
    if not own or not other:
        return Difference(gap)
    tapes = min(one.details.get("tapes", one.n) for one in (row, first))
    correlation, stretch = _correlation(row, first) if tapes >= FEWEST_TAPES else 0.0, 1.0
    if correlation:
        # As in `mean_score`, about four tapes are added, here unrelated: variants that have not differed yet still may.
        correlation *= tapes / (tapes + 2 * EXTRA)
        stretch = float(stdtrit(min(tapes, GROUPS) - 1, 0.975)) / Z  # as the correlation is itself an estimate
    down, up = (
        stretch * math.sqrt(a * a + b * b - 2 * correlation * a * b) for a, b in zip(own, other[::-1], strict=True)
    )
    return Difference(gap, gap - down, gap + up)


def _reaches(row: Estimate) -> tuple[float, float] | None:
    """How far sampling may have put the value out, down and up. A forecast's own interval is that of its model too."""
    low, high = row.details.get("measured_low", row.low), row.details.get("measured_high", row.high)
    return None if row.value is None or low is None or high is None else (row.value - low, high - row.value)


def _correlation(row: Estimate, first: Estimate) -> float:
    both = np.array([one.details.get("replicates", [None] * GROUPS) for one in (row, first)], float)
    return float(np.corrcoef(both)[0, 1]) if (np.ptp(both, axis=1) > 1e-12).all() else 0.0
