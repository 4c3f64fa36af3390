"""`weak-link`: how surely one random player finishes last among thinking ones. With two seats it is `order`."""

from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment, needs_opponent, order
from simulate.experiments._odd_one import excess
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "pipmc", run=run, unfit=needs_opponent)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    if game.seats == 2:  # the very same matches
        return order.run(game, agent, budget, conditions)
    return excess(game, load_agent("random"), agent, lambda played: played.lasts, budget, conditions)
