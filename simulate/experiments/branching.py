"""`branching`: the mean number of legal moves in a decision, after CardStock."""

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment
from simulate.experiments._decisions import Decisions, needs_choices
from simulate.play.match import NUMBER, OPTIONS
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "random", run=run, unfit=needs_choices)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    decisions = Decisions(game, agent, budget, conditions)
    move_number = decisions.notes[:, NUMBER].astype(int)
    details = {"by_move": decisions.options_by(move_number)}
    if game.tricks:
        details["by_trick_position"] = decisions.options_by(move_number % game.seats)
    every_decision = np.ones(len(move_number), bool)
    return decisions.mean(decisions.notes[:, OPTIONS], every_decision, "nobody made a decision", **details)
