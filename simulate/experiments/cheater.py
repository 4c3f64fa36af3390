"""`cheater`: the score of foresight against the same agent without it, as in van Agt et al. (2021)."""

from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment, search_by_evaluation, tree_search
from simulate.experiments._pairings import Pairing, meet
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions

TRIAL_MATCHES = 8  # played at random, to see how long a playout is
ENDLESS = 5000  # moves in a random match, beyond which playouts are too slow to search by
BLUNDER = 0.05  # the share of random moves that keeps two searches in such a game from going round in circles


def build() -> Experiment:
    return Experiment(agent=search, run=run, unfit=unfit)


def search(game: Game) -> str:
    """Name a tree search, or one by the game's evaluation where random players take very long to finish a match."""
    if game.has_evaluation:
        trial = head_to_head(game, [load_agent("random")] * game.seats, TRIAL_MATCHES, PlayConditions(0, 1))
        if trial.summary()["mean_length"] > ENDLESS:
            return f"{search_by_evaluation(game)}:blunder={BLUNDER}"
    return tree_search(200)(game)


def unfit(game: Game, agent: Agent) -> str | None:
    """Return the reason why the agent has no twin that differs by foresight alone, or None."""
    if agent.clairvoyant:
        return "name the honest agent, without clairvoyant=true"
    if "clairvoyant" not in agent_options(agent.name):
        return f"{agent.name} cannot be made clairvoyant"
    if load_agent(agent.name, clairvoyant=True).settings != agent.settings:
        return f"with foresight {agent.name} would also search further. Give it turns=2"
    return None


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    if budget.precision and not (game.chance or game.hidden):  # there is nothing to foresee, so no match is needed
        return Estimate.exactly(0.5)
    meetings = meet(game, [Pairing(load_agent(agent.name, clairvoyant=True), agent)], budget, conditions)
    return meetings.estimate(meetings.mean_scores().column(0), **meetings.records[0])
