"""Several pairings on the same tapes, with each agent on each side in turn."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints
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
    """The number of matches of each pairing."""
    summary: dict[str, Any]
    records: list[dict[str, int]]
    """For each pairing, the matches in which the agent beat more sides than it lost to, as many, and fewer."""

    def mean_scores(self) -> Means:
        """Return the pairings' mean scores, from which any function of them gets an interval."""
        return Means(self.scores, (0, 1))

    def estimate(self, figures: Sequence[float | None], **details: Any) -> Estimate:
        """Return `figures`, a value and its interval, as an estimate whose details say what was played."""
        value, low, high = figures
        return Estimate(value, low, high, self.matches, {"unit": "matches a pairing", **details, **self.summary})


def meet(game: Game, pairings: Sequence[Pairing], budget: Budget, conditions: PlayConditions) -> Meetings:
    """Play the pairings. The seats' random streams are shared too, so alike agents play alike matches."""
    roster, lineups = _lineups(game, pairings)
    cycle, place_in_cycle = np.unique(lineups, axis=0, return_inverse=True)  # a lineup is played once on each tape
    opening = opening_needed(game, [pairings[-1].opponent] * game.seats, conditions)
    tapes = math.ceil(budget.matches / game.sides)
    series = Series(game, roster, cycle, tapes * len(cycle), per_tape=len(cycle), opening=opening, coupled=True)
    outcomes = run(series, conditions, budget.work)

    by_tape = outcomes.payoffs.reshape(-1, len(cycle), game.seats)
    # The axes are the tape, the pairing, the side that the agent takes, and the side whose payoff it is.
    payoffs = by_tape[:, place_in_cycle.reshape(len(pairings), -1), : game.sides]
    if game.sides == 1:
        amounts = payoffs[:, :, 0, 0]
        wins_less_losses = np.sign(amounts - payoffs[:, :, 1, 0])[..., None]
        scores = (1 + wins_less_losses[..., 0]) / 2
    else:
        sides = np.arange(game.sides)
        own = payoffs[:, :, sides, sides]
        amounts = own.mean(axis=2)
        wins_less_losses = np.sign(own[..., None] - payoffs).sum(axis=3)
        scores = 0.5 + wins_less_losses.mean(axis=2) / (2 * (game.sides - 1))
    records = [
        {"wins": int((margins > 0).sum()), "draws": int((margins == 0).sum()), "losses": int((margins < 0).sum())}
        for margins in wins_less_losses.swapaxes(0, 1)
    ]
    return Meetings(scores, amounts, len(scores) * game.sides, series.summary(outcomes), records)


def _lineups(game: Game, pairings: Sequence[Pairing]) -> tuple[list[Agent], Ints]:
    """Return the distinct agents, and a lineup of their indices for each pairing with its agent on each side.

    A game for one side gets two lineups too. In the second, the opponent plays alone.
    """
    roster = {(agent.name, agent.foresight): agent for pairing in pairings for agent in pairing}
    index = {key: place for place, key in enumerate(roster)}
    side_of_seat = np.arange(game.seats) % game.sides
    lineups = []
    for agent, opponent in pairings:
        agent_index = index[agent.name, agent.foresight]
        opponent_index = index[opponent.name, opponent.foresight]
        for side in range(max(2, game.sides)):
            lineups.append(np.where(side_of_seat == side, agent_index, opponent_index))
    return list(roster.values()), np.array(lineups)


def points(means: Means, **labels: Sequence[float]) -> list[dict[str, float]]:
    """Return a curve for an estimate's details: each pairing's labels, with its score and interval."""
    curve = []
    for pairing in range(len(means.means)):
        score, low, high = means.column(pairing)
        point = {name: values[pairing] for name, values in labels.items()}
        curve.append({**point, "score": score, "low": low, "high": high})
    return curve
