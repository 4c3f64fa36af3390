"""How far the expected result of a match moves by choice, and how far by chance.

At a sample of its positions, several continuations are drawn: moves from the agent, or outcomes from chance. Each is
valued by two independent sets of random playouts. The covariance of the two values is an unbiased estimate of the
step's variance, however few the playouts. A choice counts only for what it is worth in its maker's view, over fresh
deals of all that is hidden. What it is worth beyond that in the true position was a guess, and so is chance.

Random playouts waste a lucky roll that a good player would use. So where the agent searches, a chance event is valued
after the move that answers it, and that choice's own variance is taken off again.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.agent import Player
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import draw, fraction
from simulate.core.rules import NO_TAPE, Rules, copy, pick, running, step, worth
from simulate.core.turns import Scratch, decide
from simulate.search.playouts import play_out

BY_CHOICE, BY_CHANCE, VARIANCES = range(3)

DRAWN = 4  # the continuations that are drawn at a sampled position
LEAST_PLAYOUTS, MOST_PLAYOUTS = 16, 256  # in a set


class Probe(NamedTuple):
    """Scratch space for valuing the continuations of a position."""

    scratch: Scratch
    stream: Ints
    playing: Ints  # the playouts' own stream
    deal: Ints
    after: Ints  # a row for each run of chance outcomes drawn: the position that it leads to
    drawn: Ints  # the moves drawn
    values: Floats  # by continuation, set and side
    payoffs: Floats
    work: Ints  # one cell

    @classmethod
    def of(cls, game: Game, stop: Ints) -> "Probe":
        """Allocate the scratch space of one thread. Setting `stop[0]` abandons its work."""
        size = len(game.start)
        return cls(
            scratch=Scratch.of(game, stop),
            stream=np.zeros(1, np.int64),
            playing=np.zeros(1, np.int64),
            deal=np.zeros(size, np.int64),
            after=np.zeros((DRAWN, size), np.int64),
            drawn=np.zeros(DRAWN, np.int64),
            values=np.zeros((DRAWN, 2, game.sides)),
            payoffs=np.zeros(game.seats),
            work=np.zeros(1, np.int64),
        )


class SampleSize(NamedTuple):
    """The figures that set how many of a match's positions are sampled."""

    length: float  # the steps of a random match
    asking: float  # the playouts that the agent makes for a move
    steps: float  # the steps to spend on one match


@entry
def add_variances(
    rules: Rules, start: Ints, record: Ints, player: Player, size: SampleSize, probe: Probe, variances: Floats
) -> int:
    """Estimate the VARIANCES of a recorded match, and return the steps that this took.

    A position is sampled with odds in inverse proportion to the root of its cost. Late positions are cheap to value, so
    more of them are sampled, and each counts for less.
    """
    state = probe.scratch.state
    probe.work[0] = player.mind.work[0] = 0
    searches = size.asking > 0
    total_root_cost = 0.0  # the first pass sums it, and the second needs it for its odds
    for sampling in (False, True):
        copy(start, state)
        last_seat = 0
        for at in range(len(record)):
            seat = state[TURN]
            if _branches(rules, last_seat, probe):
                answers_chance = searches and last_seat == CHANCE  # so it is part of that chance event's step
                steps_left = 2 + size.length * (1 - at / len(record))
                playouts = int(min(max(steps_left / 2, size.asking / 4, LEAST_PLAYOUTS), MOST_PLAYOUTS))
                sets = 4 if rules.hidden and seat != CHANCE and not answers_chance else 2
                root_cost = math.sqrt(DRAWN * steps_left * (size.asking + sets * playouts))
                if sampling:
                    odds = min(1.0, size.steps / total_root_cost / root_cost)
                    if fraction(draw(probe.stream)) < odds and _draw(rules, player, searches, probe):
                        by_choice, by_chance = _step_variances(rules, playouts, answers_chance, probe)
                        variances[BY_CHOICE] += by_choice / odds
                        variances[BY_CHANCE] += by_chance / odds
                else:
                    total_root_cost += root_cost
            if probe.scratch.stop[0]:
                return 0
            step(rules, state, record[at])
            last_seat = seat
    return probe.work[0] + player.mind.work[0]


@inlined
def _branches(rules: Rules, last_seat: int, probe: Probe) -> bool:
    """Return whether the position in hand offers a choice, or begins a run of chance events."""
    state = probe.scratch.state
    if state[TURN] == CHANCE:
        return last_seat != CHANCE
    return rules.legal(state, probe.scratch.moves) > 1


@inlined
def _step_variances(rules: Rules, playouts: int, answers_chance: bool, probe: Probe) -> tuple[float, float]:
    """Return the variance of the drawn continuations that is due to choice, and that which is due to chance.

    A move that `answers_chance` was counted within that chance event, so its part is taken off chance again.
    """
    in_all = 0.0 if answers_chance else _covariance(rules, playouts, False, probe)
    if probe.scratch.state[TURN] == CHANCE:
        by_choice = 0.0
    elif answers_chance or rules.hidden:
        by_choice = _covariance(rules, playouts, True, probe)
    else:
        by_choice = in_all
    return by_choice, in_all - by_choice


@kernel
def _draw(rules: Rules, player: Player, answered: bool, probe: Probe) -> bool:
    """Draw the continuations, and tell whether they may differ. A run of chance events is one, `answered` by a move."""
    state = probe.scratch.state
    differ = False
    for i in range(DRAWN):
        if state[TURN] == CHANCE:
            probe.drawn[i] = i
            after = probe.after[i]
            copy(state, after)
            while after[TURN] == CHANCE:
                step(rules, after, pick(rules, after, probe.scratch.moves, draw(probe.stream)))
            if answered and running(after):
                step(rules, after, decide(rules, after, player, draw(probe.stream), NO_TAPE, probe.scratch))
        else:
            probe.drawn[i] = decide(rules, state, player, draw(probe.stream), NO_TAPE, probe.scratch)
        if probe.drawn[i] != probe.drawn[0]:
            differ = True
    return differ


@kernel
def _covariance(rules: Rules, playouts: int, in_view: bool, probe: Probe) -> float:
    """Return the covariance between the two sets' values of the continuations, as a mean over the sides.

    With `in_view`, all that the mover cannot see is dealt afresh for each playout.
    """
    values = probe.values
    for i in range(DRAWN):
        for side in range(rules.sides):
            values[i, 0, side] = values[i, 1, side] = 0.0
    for playout in range(2 * playouts):
        copy(probe.scratch.state, probe.deal)
        if in_view:
            rules.conceal(probe.deal, probe.deal[TURN])
            rules.resample(probe.deal, probe.scratch.state[TURN], probe.stream)
        key = draw(probe.stream)
        for i in range(DRAWN):
            if _first_alike(probe.drawn, i) == i:
                _play_on(rules, i, key, probe)
                for side in range(rules.sides):
                    values[i, playout % 2, side] += worth(rules, probe.payoffs, side) / playouts
    total = 0.0
    for i in range(DRAWN):
        for j in range(i):
            one = values[_first_alike(probe.drawn, i)]
            other = values[_first_alike(probe.drawn, j)]
            for side in range(rules.sides):
                total += (one[0, side] - other[0, side]) * (one[1, side] - other[1, side])
    return total / (DRAWN * (DRAWN - 1) * rules.sides)


@inlined
def _first_alike(drawn: Ints, i: int) -> int:
    """Return the first continuation that is the same as continuation `i`. Only that one is played out."""
    first = 0
    while drawn[first] != drawn[i]:
        first += 1
    return first


@inlined
def _play_on(rules: Rules, continuation: int, key: int, probe: Probe) -> None:
    """Make a continuation and play out at random by `key`, which leaves the result in `probe.payoffs`."""
    trial = probe.scratch.trial
    if probe.scratch.state[TURN] == CHANCE:
        copy(probe.after[continuation], trial)
    else:
        copy(probe.deal, trial)
        step(rules, trial, probe.drawn[continuation])
    probe.work[0] += 1 + play_out(rules, trial, key, probe.scratch.moves, probe.playing, probe.payoffs)
