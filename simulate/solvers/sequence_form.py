"""The compiled steps of CFR+ and of a best response, on the sequence form of a tree.

`shares` give each row's probability at its information set. A *plan* gives the product of a seat's own shares up to and
including the row. A row's *gain* is what the seat gets below it, weighted by chance and by the others' plans.
"""

from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.solvers.infosets import in_proportion
from simulate.solvers.tree import Rows, Tree


class SequenceForm(NamedTuple):
    """The parts of a game's tree that the iterations of CFR+ need."""

    rows: Rows
    sets: Ints  # the information sets, grouped by seat
    bounds: Ints  # where each seat's group begins in `sets`
    lines: Ints  # by seat and end of a match: the row of the seat's last move
    stakes: Floats  # by seat and end of a match: the worth times the probability of the deal


class Tables(NamedTuple):
    """The state of CFR+. Each array has an entry for each row."""

    regrets: Floats
    shares: Floats
    plans: Floats
    sums: Floats  # of the plans so far, each weighted by its iteration
    gains: Floats


def form_of(tree: Tree, ends: Ints) -> SequenceForm:
    """Return the tree's sequence form. `ends` are the nodes at which a match is over."""
    nodes = tree.nodes
    sets = [tree.sets(seat) for seat in range(nodes.lines.shape[1])]
    stakes = nodes.worths[ends] * nodes.chance[ends, None]
    bounds = np.cumsum([0, *map(len, sets)])
    return SequenceForm(tree.rows, np.concatenate(sets), bounds, nodes.lines[ends].T.copy(), stakes.T.copy())


@kernel
def respond(rows: Rows, sets: Ints, gains: Floats) -> None:
    """Carry the gains up through a seat's `sets` to row 0, by the best move at each."""
    for i in range(len(sets) - 1, -1, -1):
        first = sets[i]
        best = gains[first]
        for row in range(first + 1, first + rows.options[first]):
            best = max(best, gains[row])
        gains[rows.parent[first]] += best


@inlined
def _mean_gain(first: int, n: int, shares: Floats, gains: Floats) -> float:
    """Return the gain of the information set whose `n` rows begin at `first`, under the strategy `shares`."""
    mean = 0.0
    for row in range(first, first + n):
        mean += shares[row] * gains[row]
    return mean


@kernel
def _gather(form: SequenceForm, seat: int, shares: Floats, plans: Floats, responding: bool, gains: Floats) -> None:
    """Collect the seat's stakes at its last moves, and carry them up to row 0. `evaluate` is its entry from Python."""
    rows = form.rows
    lines = form.lines
    stakes = form.stakes[seat]
    sets = form.sets[form.bounds[seat] : form.bounds[seat + 1]]
    for row in range(len(gains)):
        gains[row] = 0.0
    for end in range(len(stakes)):
        gain = stakes[end]
        for other in range(len(lines)):
            if other != seat:
                gain *= plans[lines[other, end]]
        gains[lines[seat, end]] += gain
    if responding:
        respond(rows, sets, gains)
        return
    for i in range(len(sets) - 1, -1, -1):
        gains[rows.parent[sets[i]]] += _mean_gain(sets[i], rows.options[sets[i]], shares, gains)


@inlined
def _plan(rows: Rows, first: int, shares: Floats, plans: Floats) -> None:
    """Write the plans of the information set that begins at row `first`, from the plan of its parent."""
    for row in range(first, first + rows.options[first]):
        plans[row] = plans[rows.parent[first]] * shares[row]


@entry
def evaluate(form: SequenceForm, seat: int, shares: Floats, plans: Floats, responding: bool, gains: Floats) -> None:
    """Write the gains of the seat's rows, if it goes on by `shares` or by a best response."""
    _gather(form, seat, shares, plans, responding, gains)


@entry
def plan_all(form: SequenceForm, shares: Floats, plans: Floats) -> None:
    """Write every seat's plan."""
    for first in form.sets:
        _plan(form.rows, first, shares, plans)


@entry
def normalise(form: SequenceForm, weights: Floats, shares: Floats) -> None:
    """Write the strategy whose shares are proportional to `weights` at each information set."""
    for first in form.sets:
        in_proportion(weights, shares, first, form.rows.options[first])


@entry
def improve(form: SequenceForm, tables: Tables, start: int, last: int) -> None:
    """Make the iterations of CFR+ from `start` to `last`."""
    regrets, shares, plans, sums, gains = tables
    for iteration in range(start, last + 1):
        for seat in range(len(form.lines)):
            _gather(form, seat, shares, plans, False, gains)
            for first in form.sets[form.bounds[seat] : form.bounds[seat + 1]]:
                n = form.rows.options[first]
                mean = _mean_gain(first, n, shares, gains)
                for row in range(first, first + n):
                    regrets[row] = max(regrets[row] + (gains[row] - mean), 0.0)
                    sums[row] += iteration * plans[row]
                in_proportion(regrets, shares, first, n)
                _plan(form.rows, first, shares, plans)
