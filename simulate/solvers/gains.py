"""The exact gains behind `borm` and `dreef`, in small games of two seats with hidden information.

A fictive player knows uniform numbers in advance: one for the k-th chance event, and in `dreef` one for the opponent's
decision at each move number. A number picks the outcome or move at which the running sum of probabilities, in the
order of `legal`, passes it. The same number serves on every line of play, as it does in the match loop.

The unit cube of these numbers is cut into boxes within which all that they decide is the same. The player's gain is the
mean, over the boxes, of its best response within each.
"""

from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.game import CHANCE, Game
from simulate.solvers.cfr import Solver, solved
from simulate.solvers.infosets import per_game
from simulate.solvers.sequence_form import respond
from simulate.solvers.tree import NoTree, Tree, tree_of

MOST_NODES = 100_000  # in the tree of a game whose gains are worked out
PIECE = 2_000_000  # nodes visited in one call, after which Ctrl-C works
MOST_PIECES = 50  # the limit on work
LOW, HIGH = 0, 1  # the ends of a box along one number
SLIVER = 1e-13  # two cuts this close differ only by rounding


class Gains(NamedTuple):
    """The expected amount, or else score, of four players against the default `cfr` agent. Each is by seat."""

    beginner: tuple[float, ...]
    """The gain of a random player."""
    advanced: tuple[float, ...]
    """The gain of the `cfr` agent itself."""
    borm: tuple[float, ...]
    """The gain of a best response that knows all chance outcomes, also those to come, but no concealed move."""
    dreef: tuple[float, ...]
    """The gain of a best response that also knows how the opponent's randomisation will fall."""


class _Scratch(NamedTuple):
    """Scratch space for summing over boxes. Chance has the odd numbers of a box, and the opponent the even ones."""

    boxes: Floats  # the boxes still to do, each with LOW and HIGH by number
    box: Floats  # the box in hand
    waiting: Ints  # the stack of nodes still to visit
    sets: Ints  # the information sets met within the box, in order
    met: Ints  # by row: whether it is among `sets`
    gains: Floats  # by row


@per_game
def exact_gains(game: Game) -> Gains | None:
    """Return the gains, or None unless the game has two seats, hidden information and a small tree."""
    try:
        if game.seats != 2 or len(tree_of(game).nodes.turn) > MOST_NODES:
            return None
    except NoTree:
        return None
    solver = solved(game)
    shares = solver.shares()
    beginner = [solver.worth(seat, solver.shares(uniform=True), shares) for seat in range(2)]
    advanced = [solver.worth(seat, shares, shares) for seat in range(2)]
    borm = _fictive_by_seat(solver, knows_streams=False)
    if borm is None:
        return None
    dreef = _fictive_by_seat(solver, knows_streams=True)
    if dreef is None:
        return None
    least, most = game.amounts or (0, 1)

    def as_amounts(worths: list[float]) -> tuple[float, ...]:
        return tuple(least + (most - least) * worth for worth in worths)

    return Gains(as_amounts(beginner), as_amounts(advanced), as_amounts(borm), as_amounts(dreef))


def _fictive_by_seat(solver: Solver, knows_streams: bool) -> list[float] | None:
    """Return the fictive player's worth in each seat, or None if there are too many boxes."""
    worths = []
    for seat in range(2):
        worth = _fictive(solver, seat, knows_streams)
        if worth is None:
            return None
        worths.append(worth)
    return worths


def _fictive(solver: Solver, seat: int, knows_streams: bool) -> float | None:
    """Return the fictive player's worth in one seat, or None if there are too many boxes."""
    tree = solver.tree
    shares = solver.shares()
    nodes = len(tree.nodes.turn)
    rows = len(shares)
    numbers = 2 * int(tree.nodes.number.max()) + 2
    scratch = _Scratch(
        boxes=np.zeros((nodes, numbers, 2)),
        box=np.zeros((numbers, 2)),
        waiting=np.zeros(nodes, np.int64),
        sets=np.zeros(rows, np.int64),
        met=np.zeros(rows, np.int64),
        gains=np.zeros(rows),
    )
    scratch.boxes[0, :, HIGH] = 1  # the whole unit cube
    boxes_left = 1
    plans = np.ones(rows) if knows_streams else solver.plans(shares)
    total = 0.0
    for _ in range(MOST_PIECES):
        part, boxes_left = _sum_boxes(tree, seat, knows_streams, shares, plans, scratch, boxes_left, PIECE)
        total += part
        if not boxes_left:
            return float(total)
    return None


@entry
def _sum_boxes(
    tree: Tree, seat: int, knows_streams: bool, shares: Floats, plans: Floats, scratch: _Scratch, left: int, piece: int
) -> tuple[float, int]:
    """Work through the `left` boxes for about `piece` nodes. Return their part of the mean, and how many remain."""
    nodes = tree.nodes
    box = scratch.box
    waiting = scratch.waiting
    gains = scratch.gains
    total = 0.0
    visits = 0
    while left and visits < piece:
        left -= 1
        _copy_box(scratch.boxes[left], box)
        gains[0] = 0.0
        sets = 0
        waiting[0] = 0
        top = 1
        while top:
            top -= 1
            visits += 1
            node = waiting[top]
            turn = nodes.turn[node]
            child = nodes.child[node]
            n = nodes.children[node]
            first = nodes.row[node]
            if turn < CHANCE:  # the match is over
                gains[nodes.lines[node, seat]] += nodes.worths[node, seat] * plans[nodes.lines[node, 1 - seat]]
            elif turn == CHANCE or (knows_streams and turn != seat):  # a number of the box decides
                if turn == CHANCE:
                    odds = nodes.share[child : child + n]
                    number = 2 * nodes.number[node] + 1
                else:
                    odds = shares[first : first + n]
                    number = 2 * nodes.number[node]
                choice, left = _narrow(scratch, number, odds, left)
                waiting[top] = child + choice
                top += 1
            else:
                for i in range(n):
                    waiting[top + i] = child + i
                top += n
                if turn == seat and not scratch.met[first]:
                    scratch.met[first] = 1
                    scratch.sets[sets] = first
                    sets += 1
        total += _volume(box) * _best(tree, scratch, sets)
    return total, left


@kernel
def _narrow(scratch: _Scratch, number: int, odds: Floats, left: int) -> tuple[int, int]:
    """Return the choice at the low end of the box, and the new number of boxes `left`.

    The part of the box that chooses otherwise is cut off, and joins the boxes still to do.
    """
    box = scratch.box
    choice = 0
    bound = odds[0]
    while bound <= box[number, LOW] + SLIVER and choice < len(odds) - 1:
        choice += 1
        bound += odds[choice]
    if choice == len(odds) - 1 or bound >= box[number, HIGH] - SLIVER:
        return choice, left
    _copy_box(box, scratch.boxes[left])
    scratch.boxes[left, number, LOW] = box[number, HIGH] = bound
    return choice, left + 1


@inlined
def _best(tree: Tree, scratch: _Scratch, sets: int) -> float:
    """Return the worth of the best response among the sets that were met, and clear them for the next box."""
    respond(tree.rows, scratch.sets[:sets], scratch.gains)
    for first in scratch.sets[:sets]:
        scratch.met[first] = 0
        for row in range(first, first + tree.rows.options[first]):
            scratch.gains[row] = 0.0
    return scratch.gains[0]


@inlined
def _copy_box(source: Floats, target: Floats) -> None:
    for number in range(len(source)):
        target[number, LOW] = source[number, LOW]
        target[number, HIGH] = source[number, HIGH]


@inlined
def _volume(box: Floats) -> float:
    volume = 1.0
    for number in range(len(box)):
        volume *= box[number, HIGH] - box[number, LOW]
    return volume
