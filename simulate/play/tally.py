"""The totals of a head-to-head, taken batch by batch, so that its length does not bear on memory.

The matches are added one by one, in order, so the figures do not depend on how they came in batches.
"""

import contextlib
import math
from typing import Any

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined
from simulate.estimates import score_interval, student_interval
from simulate.play.match import FACTS, Outcomes
from simulate.play.series import PlayConditions, Series, batches

# The two figures that are summed for each agent. Points are the score times the number of sides, and so are whole.
POINTS, PAYOFF, FIGURES = range(3)
# The sums of a figure: over the tape under way, over the first tape, and the other tapes' differences from the first,
# plain and squared. Differences keep the variance precise.
OPEN, FIRST, DIFFERENCES, SQUARES, SUMS = range(5)
WINS, DRAWS, LOSSES, RESULTS = range(4)


class Tally:
    """The running totals of a head-to-head. Agents are numbered in the order in which they were given.

    An agent scores 1 for finishing first, alone or tied, and 0 otherwise. A tie among all sides is a draw, and scores
    1 / the number of sides. Intervals count tapes and not matches, because a deal is played from every seat.
    """

    def __init__(self, series: Series) -> None:
        self.series = series
        self.matches = 0
        self._facts = np.zeros(FACTS, np.int64)
        self._records = np.zeros((series.game.seats, RESULTS), np.int64)
        self._sums = np.zeros((series.game.seats, FIGURES, SUMS))

    def add(self, outcomes: Outcomes) -> None:
        """Count the next matches of the series."""
        _add(
            outcomes.payoffs,
            outcomes.facts,
            self.matches,
            self.series.cycle,
            self.series.per_tape,
            self.series.game.sides,
            self._facts,
            self._records,
            self._sums,
        )
        self.matches += len(outcomes.facts)

    def record(self, agent: int) -> dict[str, int]:
        """Return the agent's wins, draws and losses."""
        wins, draws, losses = self._records[agent].tolist()
        return {"wins": wins, "draws": draws, "losses": losses}

    def score(self, agent: int) -> tuple[float, float, float]:
        """Return the agent's mean score and its 95% interval."""
        sums = self._sums[agent, POINTS]
        sides = self.series.game.sides
        points_per_tape = sides * self.series.per_tape
        return score_interval(
            self._total(sums) / (sides * self.matches),
            self._total(sums) / points_per_tape,
            self.matches / self.series.per_tape,
            lambda centre: self._squares(sums, centre * sides) / points_per_tape**2,
        )

    def amount(self, agent: int) -> tuple[float, float | None, float | None]:
        """Return the agent's mean payoff and its 95% interval, which is None unless the tapes differ."""
        sums = self._sums[agent, PAYOFF]
        tapes = math.ceil(self.matches / self.series.per_tape)
        mean = self._total(sums) / self.matches
        all_tapes_equal = sums[SQUARES] == 0 and self.matches % self.series.per_tape == 0
        if tapes == 1 or all_tapes_equal:
            return mean, None, None
        deviation = np.sqrt(self._squares(sums, mean) / (tapes - 1)) * tapes / self.matches
        if deviation == 0:
            return mean, None, None
        return student_interval(mean, deviation, tapes)

    def summary(self) -> dict[str, Any]:
        """Return how far the series got and what its matches were like."""
        return self.series.summary_of(self._facts, self.matches)

    def _total(self, sums: Floats) -> float:
        """Return a figure's sum over all matches."""
        whole_tapes = self.matches // self.series.per_tape
        return float(whole_tapes * sums[FIRST] + sums[DIFFERENCES] + sums[OPEN])

    def _squares(self, sums: Floats, centre: float) -> float:
        """Return the sum over tapes of the squared distance from a figure of `centre` in every match."""
        whole_tapes, open_matches = divmod(self.matches, self.series.per_tape)
        mean_difference = sums[DIFFERENCES] / max(whole_tapes, 1)
        among_tapes = sums[SQUARES] - mean_difference * sums[DIFFERENCES]
        off_centre = sums[FIRST] + mean_difference - centre * self.series.per_tape
        return float(among_tapes + whole_tapes * off_centre**2 + (sums[OPEN] - centre * open_matches) ** 2)


def tallied(series: Series, conditions: PlayConditions) -> Tally:
    """Play the whole series, and keep only its totals."""
    tally = Tally(series)
    with contextlib.closing(batches(series, conditions, 0)) as played:
        for batch in played:
            tally.add(batch)
            conditions.progress(tally.matches / series.matches)
    return tally


@entry
def _add(
    payoffs: Floats,
    facts: Ints,
    done: int,
    cycle: Ints,
    per_tape: int,
    sides: int,
    totals: Ints,
    records: Ints,
    sums: Floats,
) -> None:
    """Add a batch, which follows `done` earlier matches, to the totals of facts, the records and the sums."""
    seats = cycle.shape[1]
    lineup = done % len(cycle)
    on_tape = done % per_tape
    for row in range(len(facts)):
        for fact in range(FACTS):
            totals[fact] += facts[row, fact]
        best = worst = payoffs[row, 0]
        for seat in range(1, seats):
            best = max(best, payoffs[row, seat])
            worst = min(worst, payoffs[row, seat])
        drawn = int(best == worst)
        for seat in range(seats):
            agent = cycle[lineup, seat]
            lost = int(payoffs[row, seat] < best)
            # A win counts under WINS for `sides` points, a draw under DRAWS for 1, and a loss under LOSSES for none.
            # Results are random, so a branch on them would be mispredicted in about every other match.
            records[agent, drawn * DRAWS + lost * LOSSES] += 1
            sums[agent, POINTS, OPEN] += drawn + (1 - drawn - lost) * sides
            sums[agent, PAYOFF, OPEN] += payoffs[row, seat]
        lineup += 1
        if lineup == len(cycle):
            lineup = 0
        on_tape += 1
        if on_tape == per_tape:
            on_tape = 0
            _close_tape(sums, done + row < per_tape)


@inlined
def _close_tape(sums: Floats, is_first: bool) -> None:
    """Move the sums of a finished tape into those over all tapes."""
    for agent in range(len(sums)):
        for figure in range(FIGURES):
            if is_first:
                sums[agent, figure, FIRST] = sums[agent, figure, OPEN]
            difference = sums[agent, figure, OPEN] - sums[agent, figure, FIRST]
            sums[agent, figure, DIFFERENCES] += difference
            sums[agent, figure, SQUARES] += difference * difference
            sums[agent, figure, OPEN] = 0
