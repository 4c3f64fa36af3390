"""`order`: how far one thinking player rises above random ones, after CardStock's heuristic of that name."""

from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment, needs_opponent
from simulate.experiments._odd_one import excess
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "pipmc", run=run, unfit=needs_opponent)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    return excess(game, agent, load_agent("random"), lambda played: played.scores, budget, conditions)
