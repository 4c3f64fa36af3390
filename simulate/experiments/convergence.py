"""`convergence`: ½ - slope / 2, for the slope of legal moves against move number, after CardStock."""

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate, Means
from simulate.experiments import Budget, Experiment
from simulate.experiments._decisions import Decisions, needs_choices
from simulate.play.match import NUMBER, OPTIONS
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "random", run=run, unfit=needs_choices)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    decisions = Decisions(game, agent, budget, conditions)
    if len(np.unique(decisions.notes[:, NUMBER])) < 2:
        return Estimate.undefined("a slope takes decisions at two move numbers", decisions.matches, "matches")
    number = decisions.notes[:, NUMBER] - decisions.notes[:, NUMBER].mean()
    options = decisions.notes[:, OPTIONS] - decisions.notes[:, OPTIONS].mean()
    slope = float(number @ options / (number @ number))
    # The error of a least-squares slope is the mean of one term for each match, so their interval is the slope's.
    parts = decisions.totals(number * (options - slope * number)) * decisions.matches / (number @ number)
    _, low, high = Means(parts).column(0)
    value = 0.5 - slope / 2
    return decisions.estimate((value, value - max(high, 0) / 2, value - min(low, 0) / 2), slope=slope)
