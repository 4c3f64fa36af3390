"""An agent against ever more handicapped copies of itself."""

from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget
from simulate.experiments._pairings import Pairing, meet, points
from simulate.play.series import PlayConditions

SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)  # the midpoints of equal steps, so their mean is the mean over the whole curve


def curve(option: str, game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    """The mean of 2 * score - 1 against copies that are handicapped by `option` in a further share of their play."""
    own = agent_options(agent.name)[option]
    copies = [load_agent(agent.name, **{option: round(own + (1 - own) * share, 9)}) for share in SHARES]
    met = meet(game, [Pairing(agent, copy) for copy in copies], budget, conditions)
    scores = met.mean_scores()
    return met.estimate(scores.of(lambda means: 2 * means.mean(axis=1) - 1), curve=points(scores, p=SHARES))
