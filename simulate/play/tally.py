"""The totals of a head-to-head, taken batch by batch, so that its length does not bear on memory.

The matches are added one by one, in order, so the figures do not depend on how they came in batches.
"""

import contextlib
from typing import Any

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry
from simulate.estimates import score_interval, student_interval
from simulate.play.match import FACTS, Outcomes
from simulate.play.series import PlayConditions, Series, batches

POINTS, PAYOFF = range(2)  # points are the score times the number of sides, and so are whole
# Of each: the sum so far on the tape under way, the first tape's sum, and the other tapes' differences from it.
OPEN, FIRST, DIFFERENCES, SQUARES, SUMS = range(5)
WINS, DRAWS, LOSSES = range(3)


class Tally:
    """What each agent has got so far, in the order given. The figures are those that `HeadToHead` describes."""

    def __init__(self, series: Series) -> None:
        self.series, self.matches = series, 0
        self._facts = np.zeros(FACTS, np.int64)
        self._records = np.zeros((series.game.seats, 3), np.int64)
        self._sums = np.zeros((series.game.seats, 2, SUMS))

    def add(self, outcomes: Outcomes) -> None:
        """Count the next matches."""
        cycle, per_tape, sides = self.series.cycle, self.series.per_tape, self.series.game.sides
        payoffs, facts, _ = outcomes
        _add(payoffs, facts, self.matches, cycle, per_tape, sides, self._facts, self._records, self._sums)
        self.matches += len(outcomes.facts)

    def record(self, agent: int) -> dict[str, int]:
        """The agent's wins, draws and losses."""
        return dict(zip(("wins", "draws", "losses"), self._records[agent].tolist(), strict=True))

    def score(self, agent: int) -> tuple[float, float, float]:
        """The agent's mean score, with an interval that counts tapes."""
        sums, sides, per_tape = self._sums[agent, POINTS], self.series.game.sides, self.series.per_tape
        return score_interval(
            self._total(sums) / (sides * self.matches),
            self._total(sums) / (sides * per_tape),
            self.matches / per_tape,
            lambda centre: self._squares(sums, centre * sides) / (sides * per_tape) ** 2,
        )

    def amount(self, agent: int) -> tuple[float, float | None, float | None]:
        """The agent's mean payoff, with an interval that counts tapes: a deal is played from every seat."""
        sums, tapes = self._sums[agent, PAYOFF], -(-self.matches // self.series.per_tape)
        mean = self._total(sums) / self.matches
        if tapes == 1 or not (sums[SQUARES] or self.matches % self.series.per_tape):
            return mean, None, None
        deviation = np.sqrt(self._squares(sums, mean) / (tapes - 1)) * tapes / self.matches
        return student_interval(mean, deviation, tapes) if deviation else (mean, None, None)

    def summary(self) -> dict[str, Any]:
        """How far the series got, and what its matches were like."""
        return self.series.summary_of(self._facts, self.matches)

    def _total(self, sums: Floats) -> float:
        return float(self.matches // self.series.per_tape * sums[FIRST] + sums[DIFFERENCES] + sums[OPEN])

    def _squares(self, sums: Floats, centre: float) -> float:
        """The sum over tapes of the squared distance from what `centre` a match would give. The last may be short."""
        whole, rest = divmod(self.matches, self.series.per_tape)
        shift = sums[DIFFERENCES] / max(whole, 1)
        among, off = sums[SQUARES] - shift * sums[DIFFERENCES], sums[FIRST] + shift - centre * self.series.per_tape
        return float(among + whole * off**2 + (sums[OPEN] - centre * rest) ** 2)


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
    lineup, on_tape, seats = done % len(cycle), done % per_tape, cycle.shape[1]
    for row in range(len(facts)):
        for fact in range(FACTS):
            totals[fact] += facts[row, fact]
        best = worst = payoffs[row, 0]
        for seat in range(1, seats):
            best, worst = max(best, payoffs[row, seat]), min(worst, payoffs[row, seat])
        drawn = int(best == worst)
        for seat in range(seats):
            agent, lost = cycle[lineup, seat], int(payoffs[row, seat] < best)
            records[agent, drawn * DRAWS + lost * LOSSES] += 1
            sums[agent, POINTS, OPEN] += drawn + (1 - drawn - lost) * sides
            sums[agent, PAYOFF, OPEN] += payoffs[row, seat]
        lineup, on_tape = lineup + 1 if lineup + 1 < len(cycle) else 0, on_tape + 1
        if on_tape == per_tape:
            on_tape = 0
            for agent in range(seats):
                for kind in range(2):
                    if done + row < per_tape:
                        sums[agent, kind, FIRST] = sums[agent, kind, OPEN]
                    difference = sums[agent, kind, OPEN] - sums[agent, kind, FIRST]
                    sums[agent, kind, DIFFERENCES] += difference
                    sums[agent, kind, SQUARES] += difference * difference
                    sums[agent, kind, OPEN] = 0
