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
    made = Decisions(game, agent, budget, conditions)
    if len(np.unique(made.notes[:, NUMBER])) < 2:
        return Estimate.undefined("a slope takes decisions at two move numbers", made.matches, "matches")
    number, options = (made.notes[:, column] - made.notes[:, column].mean() for column in (NUMBER, OPTIONS))
    slope = float(number @ options / (number @ number))
    # Least squares errs by the mean of each match's part in it.
    parts = made.totals(number * (options - slope * number)) * made.matches / (number @ number)
    _, low, high = Means(parts).column(0)
    value = 0.5 - slope / 2
    return made.estimate((value, value - max(high, 0) / 2, value - min(low, 0) / 2), slope=slope)
