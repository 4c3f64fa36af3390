"""What a seat's moves are worth, by a network over the bare cells of its view.

Each seat has a network of its own, which values the view just after a choice of that seat. A value is the seat's
`result` to come, in standard deviations of the results of random matches.
"""

from typing import NamedTuple

import numpy as np

from simulate.compiler.bits import add, mul, shr, word
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.compiler.vectors import CELLS, load, store
from simulate.core import network
from simulate.core.agent import Mind
from simulate.core.game import MAX_SEATS, MOVES, TURN
from simulate.core.rng import draw, fraction
from simulate.core.rules import Rules, copy, running, settle, standing, step
from simulate.learning import td_inputs
from simulate.learning.td_inputs import INPUTS, MOST_PER_CELL, OVERTIME, RESULT_MEAN, RESULT_SCALE, REVEALS, SCORE_SCALE

DEALS = 4  # guesses at what is hidden, where the moves' outcomes differ between the first two
SHOWDOWN_DEALS = 16  # where a move ends the match, whose result may hang on what is hidden
WIDEST_LEAD = 4.0  # standard deviations. Where only the order of the payoffs counts, a wider lead is worth no more
PLACE_SHARE = 0.3  # of a result, where only the order counts. The rest goes by the lead, which tells more
RESTLESSNESS = 0.5  # the width of the noise on values, once a match has gone twice as far as its OVERTIME
_FINE = 2**20  # turns a value into a whole number, to compare it by
_ODD = word(0x9FB21C651E98DF25)  # the multiplier of the hash


class Workspace(NamedTuple):
    """The working arrays of `value_moves`, and its answer in `moves` and `values`."""

    moves: Ints
    deal: Ints  # a position that fits the view
    after: Ints  # that position after a move, and then the view of it
    base: Ints  # the view whose sums are in `sums`
    outcomes: Ints  # for each move, a hash of the view that it led to in the first deal
    inputs: Ints
    values: Floats
    firsts: Floats  # for each move, its value in the first deal
    sums: Floats
    payoffs: Floats
    amounts: Floats


@inlined
def workspace_size(cells: int, width: int) -> tuple[int, int]:
    """Return how many ints and floats a `Workspace` takes, for positions of so many `cells`."""
    listed = cells * MOST_PER_CELL
    return 2 * width + 3 * cells + listed, 2 * width + CELLS + MAX_SEATS + listed


@inlined
def workspace_in(ints: Ints, floats: Floats, cells: int, width: int) -> Workspace:
    """Divide two arrays of at least `workspace_size` into a `Workspace`."""
    positions = ints[2 * width :]
    rest = floats[2 * width :]
    return Workspace(
        ints[:width],
        positions[:cells],
        positions[cells : 2 * cells],
        positions[2 * cells : 3 * cells],
        ints[width : 2 * width],
        positions[3 * cells :],
        floats[:width],
        floats[width : 2 * width],
        rest[:CELLS],
        rest[CELLS : CELLS + MAX_SEATS],
        rest[CELLS + MAX_SEATS :],
    )


@inlined
def network_of(weights: Floats, layout: Ints, seat: int, cells: int) -> tuple[Floats, Ints]:
    """Return the weights of the seat's own network, and its readings. `cells` is the number that the layout covers."""
    size = (network.FIRST_INPUT + layout[INPUTS]) * CELLS
    first = td_inputs.HEAD + seat * cells * td_inputs.READING
    return weights[seat * size : (seat + 1) * size], layout[first : first + cells * td_inputs.READING]


@inlined
def float_at(layout: Ints, index: int) -> float:
    """Return one of the floats in the head of a layout."""
    return float(np.int64(layout[index]).view(np.float64))


@inlined
def lead(rules: Rules, points: Floats, seat: int) -> float:
    """Return the seat's points less the mean of the other sides'. Where payoffs are amounts, only its own count."""
    if rules.least != rules.most:
        return points[seat]
    others = 0.0
    for side in range(rules.sides):
        others += points[side] - points[seat]
    return -others / (rules.sides - 1)


@kernel
def result(rules: Rules, state: Ints, seat: int, layout: Ints, payoffs: Floats) -> float:
    """Return what a finished match is worth to the seat. `payoffs` is scratch space."""
    settle(rules, state, payoffs)
    value = (lead(rules, payoffs, seat) - float_at(layout, RESULT_MEAN)) * float_at(layout, RESULT_SCALE)
    if rules.least != rules.most:
        return value
    place = 2 * standing(rules, payoffs, seat) - 1
    return PLACE_SHARE * place + (1 - PLACE_SHARE) * min(max(value, -WIDEST_LEAD), WIDEST_LEAD)


@inlined
def as_worth(rules: Rules, value: float, layout: Ints) -> float:
    """Put a value on the scale of `worth`, from 0 to 1. Where payoffs are points whose order counts, that is rough."""
    share = (1 + value) / 2
    if rules.least != rules.most:
        amount = value / float_at(layout, RESULT_SCALE) + float_at(layout, RESULT_MEAN)
        share = (amount - rules.least) / (rules.most - rules.least)
    return min(max(share, 0.0), 1.0)


@inlined
def score_lead(rules: Rules, state: Ints, seat: int, layout: Ints, points: Floats) -> float:
    """Return the amount of the input for the running score. `state` is no view, and `points` is scratch space."""
    if layout[SCORE_SCALE] == 0:
        return 0.0
    rules.running_score(state, points)
    amount = lead(rules, points, seat) * float_at(layout, SCORE_SCALE)
    return min(max(amount, -td_inputs.LARGEST_AMOUNT), td_inputs.LARGEST_AMOUNT)


@kernel
def value_moves(rules: Rules, view: Ints, n: int, mind: Mind, space: Workspace) -> None:
    """Write the values of the first `n` of `space.moves` into `space.values`, for the seat whose `view` this is.

    The moves are tried on deals that fit the view, and never on the true position. The first view that a move leads to
    is summed whole, and each of the others only where it differs from that one.
    """
    seat = view[TURN]
    layout = mind.keys
    weights, readings = network_of(mind.learned, layout, seat, rules.identity)
    after, base = space.after, space.base
    td_inputs.write_usual(readings, base)
    store(space.sums, 0, load(weights, network.BIASES))
    base_score = 0.0
    has_base = False

    deals = 1
    if layout[REVEALS]:
        deals = 2
    dealt = tried = listed = 0
    while dealt < deals:
        copy(view, space.deal)
        if rules.hidden:
            rules.resample(space.deal, seat, mind.stream)
        for i in range(n):
            copy(space.deal, after)
            step(rules, after, space.moves[i])
            tried += 1
            if not running(after):
                value = result(rules, after, seat, layout, space.payoffs)
                outcome = int(value * _FINE)
                if layout[REVEALS]:
                    deals = SHOWDOWN_DEALS
            else:
                score = score_lead(rules, after, seat, layout, space.payoffs)
                if rules.hidden:
                    rules.conceal(after, seat)
                outcome = _hash(after) ^ int(score * _FINE) if layout[REVEALS] else 0
                if dealt and outcome == space.outcomes[i]:
                    value = space.firsts[i]
                else:
                    changes = td_inputs.list_changes(
                        readings, base, after, score - base_score, space.inputs, space.amounts
                    )
                    sums = network.summed(load(space.sums, 0), weights, space.inputs, space.amounts, changes)
                    value = network.lead(weights, sums)
                    listed += changes
                    if not has_base:
                        store(space.sums, 0, sums)
                        copy(after, base)
                        base_score = score
                        has_base = True
            if dealt == 0:
                space.outcomes[i] = outcome
                space.firsts[i] = space.values[i] = value
            else:
                space.values[i] += (value - space.values[i]) / (dealt + 1)
                if outcome != space.outcomes[i]:
                    deals = max(deals, DEALS)
        dealt += 1
    mind.work[0] += 4 * dealt + tried * (3 + len(view) // 16) + listed // 2


@inlined
def restlessness(view: Ints, layout: Ints) -> float:
    """Return the width of noise for `noisy_best`, which grows once a match is longer than random matches get.

    Two players who always take their best move may repeat themselves for ever.
    """
    if view[MOVES] <= layout[OVERTIME]:
        return 0.0
    return float(RESTLESSNESS * (view[MOVES] / layout[OVERTIME] - 1))


@inlined
def noisy_best(values: Floats, n: int, width: float, stream: Ints) -> int:
    """Return the index of the highest of the first `n` values, when each has uniform noise of that `width` added."""
    best, highest = 0, -np.inf
    for i in range(n):
        value = values[i] + width * fraction(draw(stream)) if width else values[i]
        if value > highest:
            best, highest = i, value
    return best


@inlined
def _hash(view: Ints) -> int:
    """Return a number that is all but sure to differ between two views."""
    key = 0
    for cell in range(TURN, len(view)):
        key = add(key, mul(view[cell] ^ shr(view[cell], 32), mul(2 * cell + 1, _ODD)))
    return key
