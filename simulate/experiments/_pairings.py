"""Several pairings on the same tapes, with each agent on each side in turn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate, Means
from simulate.experiments import Budget
from simulate.play.head_to_head import opening_needed
from simulate.play.series import PlayConditions, Series, run


class Pairing(NamedTuple):
    """The agent takes one side, and the opponent all the others. Where there is one side, both play it."""

    agent: Agent
    opponent: Agent


class Meetings(NamedTuple):
    """How the pairings' agents did: a row per tape, and a column per pairing."""

    scores: Floats
    """The share of the other sides beaten, a tie being ½. A lone player is set against its opponent's points."""
    amounts: Floats
    """The agent's payoffs."""
    matches: int
    """Of each pairing."""
    summary: dict[str, Any]

    def mean_scores(self) -> Means:
        """For intervals on functions of the scores."""
        return Means(self.scores, (0, 1))

    def estimate(self, figures: Sequence[float | None], **details: Any) -> Estimate:
        """A value and its interval, with what was played for it."""
        value, low, high = figures
        return Estimate(value, low, high, self.matches, {"unit": "matches a pairing", **details, **self.summary})


def meet(game: Game, pairings: Sequence[Pairing], budget: Budget, conditions: PlayConditions) -> Meetings:
    """Play the pairings. The seats' random streams are shared too, so alike agents play alike matches."""
    names = {(agent.name, agent.foresight): agent for pairing in pairings for agent in pairing}
    roster, sides = list(names.values()), np.arange(max(2, game.sides))
    index = np.array([[list(names).index((agent.name, agent.foresight)) for agent in pairing] for pairing in pairings])
    takes = np.arange(game.seats) % game.sides == sides[:, None]  # by side and seat; a lone player's second is nobody's
    lineups = np.where(takes, index[:, 0, None, None], index[:, 1, None, None])
    cycle, place = np.unique(lineups.reshape(-1, game.seats), axis=0, return_inverse=True)
    opening = opening_needed(game, [pairings[-1].opponent] * game.seats, conditions)
    tapes = -(-budget.matches // game.sides)
    series = Series(game, roster, cycle, tapes * len(cycle), len(cycle), opening, coupled=True)
    outcomes = run(series, conditions, budget.work)
    # By tape, pairing, the agent's side and each side:
    payoffs = outcomes.payoffs.reshape(-1, len(cycle), game.seats)[:, place.reshape(len(pairings), -1), : game.sides]
    if game.sides == 1:
        amounts = payoffs[:, :, 0, 0]
        scores = (1 + np.sign(amounts - payoffs[:, :, 1, 0])) / 2
    else:
        own = payoffs[:, :, sides, sides]
        amounts = own.mean(axis=2)
        scores = 0.5 + np.sign(own[..., None] - payoffs).sum(axis=3).mean(axis=2) / (2 * (game.sides - 1))
    return Meetings(scores, amounts, len(scores) * game.sides, series.summary(outcomes))


def points(means: Means, **labels: Sequence[float]) -> list[dict[str, float]]:
    """A curve for `details`: each pairing's labels, with its score and interval."""
    return [
        {name: values[index] for name, values in labels.items()}
        | dict(zip(("score", "low", "high"), means.column(index), strict=True))
        for index in range(len(means.means))
    ]
