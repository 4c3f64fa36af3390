"""Dodo (Mark Steere), on a hexagon of 37 hexagons, four to a side.

Each player has 13 checkers, which fill the five ranks nearest to one of two opposite corners. A move takes a checker to
an empty cell next to it, straight or diagonally towards the far corner. Nothing jumps or is captured, and nobody may
pass. A player who has no move on their turn wins, so there are no draws.

A cell is named by its diagonal and its row, as in Gopher. The first player (X) goes from a1, the top left corner,
towards g7. A move is named by its two cells, such as c3d4.
"""

import numpy as np

from simulate.compiler.bits import count, has, shl
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.sets import list_set, nth_of_set
from simulate.games._shared.text import square_name

# A set of hexagons is a word, in which a hexagon is bit 8 * row + diagonal:
#
#            0   1   2   3
#          8   9  10  11  12
#       16  17  18  19  20  21
#     24  25  26  27  28  29  30
#       33  34  35  36  37  38
#         42  43  44  45  46
#           51  52  53  54
SIDE = 4
ROWS = 2 * SIDE - 1
STRIDE = 8
PLACES = [(row, diagonal) for row in range(ROWS) for diagonal in range(ROWS) if abs(row - diagonal) < SIDE]
STEPS = np.array([1, STRIDE, STRIDE + 1])  # the first seat's, by direction. The second seat's are their opposites
DIRECTIONS = len(STEPS)
CHECKERS_EACH = 13

# The cells of a position. A move is a member of CHOICES, so it is 64 * direction + the checker's hexagon.
CHECKERS = BODY  # for each seat, the set of its checkers
LEAD = CHECKERS + 2  # the result: 1 if the first seat has won, and -1 if the second has
CHOICES = LEAD + 1  # for each direction, the set of the mover's checkers that can step that way
SIZE = CHOICES + DIRECTIONS


def _ranks(first: int, last: int) -> int:
    """Return the hexagons from one rank to another. The ranks run from 0 at the corner a1 to 12 at g7."""
    return sum(1 << (STRIDE * row + diagonal) for row, diagonal in PLACES if first <= row + diagonal <= last)


BOARD = _ranks(0, 12)


def build() -> Game:
    start = new_state(SIZE)
    start[CHECKERS] = _ranks(0, 4)
    start[CHECKERS + 1] = _ranks(8, 12)
    _start_turn(start, 0)
    return Game(start=start, width=DIRECTIONS * CHECKERS_EACH, identity=LEAD, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_set(state, CHOICES, DIRECTIONS, moves)


def sample(state: Ints, moves: Ints, number: int) -> int:
    choices = 0
    for direction in range(DIRECTIONS):
        choices += count(state[CHOICES + direction])
    return nth_of_set(state, CHOICES, DIRECTIONS, below(number, choices))


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    origin, target = _ends(seat, move)
    state[CHECKERS + seat] ^= (1 << origin) | (1 << target)
    _start_turn(state, 1 - seat)


@inlined
def _ends(seat: int, move: int) -> tuple[int, int]:
    """Return the hexagons that a seat's move goes from and to."""
    origin = move % 64
    step = STEPS[move // 64]
    target = origin + step if seat == 0 else origin - step
    return origin, target


@inlined
def _start_turn(state: Ints, seat: int) -> None:
    """Give the seat the turn and find its moves. If it has none, it has won."""
    empty = BOARD & ~(state[CHECKERS] | state[CHECKERS + 1])
    movable = 0
    for direction in range(DIRECTIONS):
        step = STEPS[direction]
        one_step_before_empty = empty >> step if seat == 0 else shl(empty, step)
        state[CHOICES + direction] = state[CHECKERS + seat] & one_step_before_empty
        movable |= state[CHOICES + direction]
    state[TURN] = seat
    if not movable:
        state[TURN] = OVER
        state[LEAD] = 1 if seat == 0 else -1


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def picture(state: Ints) -> str:
    """Draw the board. Each row begins with the name of its first hexagon."""
    lines = []
    for row in range(ROWS):
        hexagons = [hexagon for hexagon in range(STRIDE * row, STRIDE * (row + 1)) if has(BOARD, hexagon)]
        label = _name(hexagons[0]).rjust(2 + ROWS - len(hexagons))
        marks = " ".join(_mark(state, hexagon) for hexagon in hexagons)
        lines.append(f"{label} {marks}")
    return "\n".join(lines)


def _mark(state: Ints, hexagon: int) -> str:
    if has(state[CHECKERS], hexagon):
        return "X"
    if has(state[CHECKERS + 1], hexagon):
        return "O"
    return "."


def move_name(state: Ints, move: int) -> str:
    origin, target = _ends(state[TURN], move)
    return _name(origin) + _name(target)


def _name(hexagon: int) -> str:
    return square_name(*divmod(hexagon, STRIDE))
