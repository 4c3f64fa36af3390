"""`random-replies`: what a search gains on a copy of itself that expects a share of replies to be random."""

import functools

from simulate.agents import agent_options
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.experiments import Experiment, needs_opponent, search_by_evaluation
from simulate.experiments._handicaps import curve

OPTION = "random_replies"


def build() -> Experiment:
    return Experiment(agent=search_by_evaluation, run=functools.partial(curve, OPTION), unfit=unfit)


def unfit(game: Game, agent: Agent) -> str | None:
    if OPTION not in agent_options(agent.name):
        return f"{agent.name} has no option {OPTION}. Use alphabeta or pimc, or measure dilution"
    return needs_opponent(game, agent)
