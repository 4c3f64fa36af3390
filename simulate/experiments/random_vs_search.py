"""`random-vs-search`: the score of `alphabeta` against `random`, as in Table 3 of van Agt et al. (2021)."""

from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment, needs_opponent
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "alphabeta", run=run, unfit=needs_opponent)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    agents = [agent] + [load_agent("random")] * (game.seats - 1)
    played = head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work)
    return Estimate(*played.score(0), played.matches, {"unit": "matches", **played.record(0), **played.summary()})
