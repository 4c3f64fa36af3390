"""`random-vs-search`: the score of a search against `random`, as in Table 3 of van Agt et al. (2021)."""

from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment, needs_opponent, search_by_evaluation, tree_search
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=search, run=run, unfit=needs_opponent)


def search(game: Game) -> str:
    """Name a search by the game's evaluation. Without one it would play nearly at random, so a tree search plays."""
    if game.has_evaluation:
        return search_by_evaluation(game)
    return tree_search(200)(game)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    agents = [agent] + [load_agent("random")] * (game.seats - 1)
    played = head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work)
    return Estimate(*played.score(0), played.matches, {"unit": "matches", **played.record(0), **played.summary()})
