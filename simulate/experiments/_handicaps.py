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
    """Estimate the mean of 2 * score - 1 against copies that `option` handicaps in a further share of their play."""
    own_share = agent_options(agent.name)[option]
    copies = [load_agent(agent.name, **{option: round(own_share + (1 - own_share) * share, 9)}) for share in SHARES]
    meetings = meet(game, [Pairing(agent, copy) for copy in copies], budget, conditions)
    scores = meetings.mean_scores()
    return meetings.estimate(scores.of(lambda means: 2 * means.mean(axis=1) - 1), curve=points(scores, p=SHARES))
