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
    decisions = Decisions(game, agent, budget, conditions)
    shortfall = decisions.shortfall()
    behind = decisions.by_winners() & (shortfall > 0)
    return decisions.mean(
        np.sqrt(np.abs(shortfall)), behind, "no winner was ever behind", lead_history=decisions.lead_history()
    )
