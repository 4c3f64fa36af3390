"""Head-to-head play: one agent per seat, with the seats rotating on each tape."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import SpecError
from simulate.play.match import TRACE, Outcomes
from simulate.play.series import PlayConditions, Series, run
from simulate.play.tally import Tally

TRIAL_MATCHES = 12  # played to see whether the agents repeat themselves
OPENINGS = (0, 2, 4, 6, 8)  # the numbers of random first moves that are tried


@dataclass(frozen=True, eq=False)
class HeadToHead:
    """A played series. Its arrays have a row per match and a column per agent, in the order given."""

    series: Series
    outcomes: Outcomes

    @property
    def matches(self) -> int:
        """The number of matches that were played."""
        return len(self.outcomes.facts)

    @property
    def payoffs(self) -> Floats:
        """Each agent's payoff in each match."""
        seat_of_agent = self.series.lineups(0, self.matches).argsort(axis=1)
        return np.take_along_axis(self.outcomes.payoffs, seat_of_agent, axis=1)

    @property
    def drawn(self) -> np.ndarray:
        """Whether each match was a tie among all sides."""
        return np.ptp(self.outcomes.payoffs, axis=1) == 0

    @property
    def scores(self) -> Floats:
        """Each agent's score in each match: 1 if first, alone or tied, else 0. A draw gives 1 / sides."""
        return self._on_top(self.payoffs)

    @property
    def lasts(self) -> Floats:
        """Each agent's last places: 1 if last, alone or tied, else 0. A draw gives 1 / sides."""
        return self._on_top(-self.payoffs)

    def _on_top(self, payoffs: Floats) -> Floats:
        is_highest = payoffs == payoffs.max(axis=1, keepdims=True)
        return np.where(self.drawn[:, None], 1 / self.series.game.sides, is_highest)

    @functools.cached_property
    def _tally(self) -> Tally:
        tally = Tally(self.series)
        tally.add(self.outcomes)
        return tally

    def score(self, agent: int) -> tuple[float, float, float]:
        """Return the agent's mean score and its 95% interval, which counts tapes."""
        return self._tally.score(agent)

    def amount(self, agent: int) -> tuple[float, float | None, float | None]:
        """Return the agent's mean payoff and its 95% interval, which counts tapes."""
        return self._tally.amount(agent)

    def record(self, agent: int) -> dict[str, int]:
        """Return the agent's wins, draws and losses."""
        return self._tally.record(agent)

    def summary(self) -> dict[str, Any]:
        """Return how far the series got and what its matches were like."""
        return self._tally.summary()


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
    """Play `matches` matches among `agents`, one for each seat.

    Args:
        game: the game to play.
        agents: one agent for each seat.
        matches: the number of matches.
        conditions: the seed, and how the matches are run.
        work_cap: stop at the end of the tape on which the simulated moves reach this number.
        fixed_seats: keep each agent in its seat, and give every match a fresh tape.
        opening: the number of random first moves. By default, as many as it takes to vary the matches.
    """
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
    """Return the series of a head-to-head without playing it. `head_to_head` explains the arguments."""
    if len(agents) != game.seats:
        raise SpecError(f"{game.name} has {game.seats} seats, so give {game.seats} agents, not {len(agents)}.")
    per_tape = 1 if fixed_seats else game.seats
    lineups = (np.arange(game.seats) - np.arange(per_tape)[:, None]) % game.seats
    if opening is None:
        opening = opening_needed(game, agents, conditions) if matches > per_tape else 0
    return Series(game, agents, lineups, matches, per_tape, opening)


def opening_needed(game: Game, agents: Sequence[Agent], conditions: PlayConditions) -> int:
    """Return the fewest random first moves with which these agents, one per seat, seldom repeat a match.

    Agents that draw every time, in several ways, get none: random moves would only spoil a solved game.
    """
    if game.chance or not all(agent.steady and agent.blunder == 0 for agent in agents):
        return 0
    for opening in OPENINGS:
        series = Series(game, agents, np.arange(game.seats)[None], TRIAL_MATCHES, opening=opening)
        trial = run(series, conditions.aside())
        different = len(set(trial.facts[:, TRACE]))
        all_drawn = not np.ptp(trial.payoffs, axis=1).any()
        enough = TRIAL_MATCHES // 3 if all_drawn else TRIAL_MATCHES - 1
        if different >= enough:
            break
    return opening
