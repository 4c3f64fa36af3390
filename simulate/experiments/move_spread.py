"""`move-spread`: the mean gap between the estimates of the best and the worst move of a choice, after CardStock."""

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment
from simulate.experiments._decisions import Decisions, needs_estimates
from simulate.play.match import BEST, OPTIONS, WORST
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "pipmc", run=run, unfit=needs_estimates)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    decisions = Decisions(game, agent, budget, conditions)
    gaps = decisions.notes[:, BEST] - decisions.notes[:, WORST]
    has_choice = decisions.notes[:, OPTIONS] > 1
    return decisions.mean(gaps, has_choice, "nobody had a choice")
