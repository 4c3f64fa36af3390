"""`fairness`: how near the first seat's rate of winning is to that of all seats, after CardStock. 1 is even."""

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate, Means, Rows
from simulate.experiments import Budget, Experiment, needs_opponent
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "random", run=run, unfit=needs_opponent)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    agents = [agent] * game.seats
    played = head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work, fixed_seats=True)
    means = Means(np.c_[played.scores[:, 0], played.scores.mean(axis=1)], (0, 1))
    # The interval is taken on the signed lean. One on its size could never reach a fairness of 1.
    lean, lean_low, lean_high = means.of(_lean)
    ends = 1 - abs(lean_low), 1 - abs(lean_high)
    high = 1.0 if lean_low <= 0 <= lean_high else max(ends)
    first_seat, baseline = means.means
    details = {
        "unit": "matches",
        "first_seat": first_seat,
        "baseline": baseline,
        "by_seat": played.scores.mean(axis=0).tolist(),
        **played.summary(),
    }
    return Estimate(1 - abs(lean), min(ends), high, played.matches, details)


def _lean(means: Rows) -> Rows:
    """Return the first seat's advantage: from -1, where it never wins, to 1, where it always does."""
    first, baseline = means.T
    return (first - baseline) / np.where(first <= baseline, baseline, 1 - baseline)
