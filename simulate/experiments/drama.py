"""`drama`: how far behind the winner was when it was behind, after CardStock: the mean root of its shortfall."""

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment
from simulate.experiments._decisions import Decisions, needs_winner
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "pipmc", run=run, unfit=needs_winner)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    made = Decisions(game, agent, budget, conditions)
    shortfall = made.shortfall()
    behind = made.by_winners() & (shortfall > 0)
    return made.mean(np.sqrt(np.abs(shortfall)), behind, "no winner was ever behind", lead_history=made.lead_history())
