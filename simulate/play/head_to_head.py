"""Head-to-head play: one agent per seat, with the seats rotating on each tape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import SpecError
from simulate.estimates import mean_amount, mean_score
from simulate.play.match import TRACE, Outcomes
from simulate.play.series import PlayConditions, Series, run

TRIAL_MATCHES = 12
OPENINGS = (0, 2, 4, 6, 8)


@dataclass(frozen=True, eq=False)
class HeadToHead:
    """A played series. Its arrays have a row per match and a column per agent, in the order given."""

    series: Series
    outcomes: Outcomes

    @property
    def matches(self) -> int:
        """How many were played."""
        return len(self.outcomes.facts)

    @property
    def payoffs(self) -> Floats:
        """What each agent got."""
        return np.take_along_axis(self.outcomes.payoffs, self.series.lineups(0, self.matches).argsort(axis=1), axis=1)

    @property
    def drawn(self) -> np.ndarray:
        """The matches in which all sides tie."""
        return np.ptp(self.outcomes.payoffs, axis=1) == 0

    @property
    def scores(self) -> Floats:
        """1 for finishing first, alone or tied, and 0 otherwise. A tie among all gives 1 / the number of sides."""
        return self._on_top(self.payoffs)

    @property
    def lasts(self) -> Floats:
        """The same for finishing last."""
        return self._on_top(-self.payoffs)

    def _on_top(self, payoffs: Floats) -> Floats:
        return np.where(self.drawn[:, None], 1 / self.series.game.sides, payoffs == payoffs.max(axis=1, keepdims=True))

    def score(self, agent: int) -> tuple[float, float, float]:
        """The agent's mean score, with an interval that counts tapes."""
        return mean_score(self.scores[:, agent], self.series.per_tape)

    def amount(self, agent: int) -> tuple[float, float | None, float | None]:
        """The agent's mean payoff, with an interval that counts tapes: a deal is played from every seat."""
        payoffs, tape = self.payoffs[:, agent], np.arange(self.matches) // self.series.per_tape
        mean = payoffs.mean()
        return mean_amount(mean + np.bincount(tape, payoffs - mean) * (tape[-1] + 1) / self.matches)

    def record(self, agent: int) -> dict[str, int]:
        """The agent's wins, draws and losses."""
        draws, losses = int(self.drawn.sum()), int((self.scores[:, agent] == 0).sum())
        return {"wins": self.matches - draws - losses, "draws": draws, "losses": losses}

    def summary(self) -> dict[str, Any]:
        """How far the series got, and what its matches were like."""
        return self.series.summary(self.outcomes)


def head_to_head(
    game: Game,
    agents: Sequence[Agent],
    matches: int,
    conditions: PlayConditions,
    *,
    work_cap: int | None = None,
    fixed_seats: bool = False,
    opening: int | None = None,
) -> HeadToHead:
    """Play `matches` matches. Without `opening`, it has as many random first moves as it takes to vary them."""
    series = schedule(game, agents, matches, conditions, fixed_seats, opening)
    return HeadToHead(series, run(series, conditions, work_cap))


def schedule(
    game: Game,
    agents: Sequence[Agent],
    matches: int,
    conditions: PlayConditions,
    fixed_seats: bool,
    opening: int | None,
) -> Series:
    """The matches of a head-to-head."""
    if len(agents) != game.seats:
        raise SpecError(f"{game.name} has {game.seats} seats, so give {game.seats} agents, not {len(agents)}.")
    per_tape = 1 if fixed_seats else game.seats
    lineups = (np.arange(game.seats) - np.arange(per_tape)[:, None]) % game.seats
    if opening is None:
        opening = opening_needed(game, agents, conditions) if matches > per_tape else 0
    return Series(game, agents, lineups, matches, per_tape, opening)


def opening_needed(game: Game, agents: Sequence[Agent], conditions: PlayConditions) -> int:
    """The fewest random first moves with which these agents, one per seat, seldom repeat a match.

    Agents that draw every time, in several ways, get none: random moves would only spoil a solved game.
    """
    if game.chance or not all(agent.steady and agent.blunder == 0 for agent in agents):
        return 0
    for opening in OPENINGS:
        series = Series(game, agents, np.arange(game.seats)[None], TRIAL_MATCHES, opening=opening)
        trial = run(series, conditions.aside())
        different, all_drawn = len(set(trial.facts[:, TRACE])), not np.ptp(trial.payoffs, axis=1).any()
        if different >= (TRIAL_MATCHES // 3 if all_drawn else TRIAL_MATCHES - 1):
            break
    return opening
