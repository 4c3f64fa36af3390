"""Neutreeko (Jan Kristian Haugland), on 5 by 5. Black (X) has pieces on b5, d5 and c2, and White on b1, d1 and c4.

Black moves first. A piece slides along a row, column or diagonal until another piece or the edge stops it. A player
wins by having all three pieces next to each other in such a line. The third occurrence of a position, with the same
player to move, is a draw. Three pieces cannot block three, so there is always a move. A match is capped at 500 moves.

A move is named by its two squares, such as c2c3.
"""

from simulate.compiler.bits import has, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state
from simulate.games import functions_in
from simulate.games._shared.repetition import third_occurrence
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name, stone_mark

# A square is bit 6 * row + column + 7, which leaves a border all round:
#
#     31 32 33 34 35
#     25 26 27 28 29
#     19 20 21 22 23
#     13 14 15 16 17
#      7  8  9 10 11
#
# A move is 16 * piece + step + 7, where the mover's pieces are counted from the lowest square.
PIECES = BODY  # by seat, the set of its squares
LEAD = PIECES + 2  # the result, for `award`
CLOCK = LEAD + 1  # the moves made
HISTORY = CLOCK + 1  # the key of each position so far

STRIDE, CORNER = 6, 7
CAP = 500
STEPS = (1, STRIDE - 1, STRIDE, STRIDE + 1)  # the four lines; a piece can also step the opposite way
AROUND = sum(1 << (CORNER + step) | 1 << (CORNER - step) for step in STEPS)  # the neighbours of the square CORNER


def _square(row: int, column: int) -> int:
    """Return the index of a square's bit."""
    return STRIDE * row + column + CORNER


BOARD = sum(1 << _square(row, column) for row in range(5) for column in range(5))


def build() -> Game:
    start = new_state(HISTORY + CAP + 1)
    start[PIECES] = 1 << _square(4, 1) | 1 << _square(4, 3) | 1 << _square(1, 2)
    start[PIECES + 1] = 1 << _square(0, 1) | 1 << _square(0, 3) | 1 << _square(3, 2)
    start[HISTORY] = _key(start)
    return Game(start=start, width=3 * 8, cap=CAP, identity=LEAD, **functions_in(globals()))


@inlined
def _key(state: Ints) -> int:
    """Return a word that identifies the position: the first seat's squares in its low half, the second's above."""
    return (state[PIECES] >> CORNER) | (state[PIECES + 1] << (32 - CORNER))


@inlined
def _empty(state: Ints) -> int:
    """Return the set of empty squares."""
    return BOARD ^ state[PIECES] ^ state[PIECES + 1]


@inlined
def _moves(state: Ints) -> int:
    """Return the set of legal moves."""
    pieces = state[PIECES + state[TURN]]
    empty = _empty(state)
    moves = 0
    for piece in range(3):
        steps = (empty >> (lowest(pieces) - CORNER)) & AROUND
        moves |= steps << 16 * piece
        pieces = without_lowest(pieces)
    return moves


@inlined
def _slide(state: Ints, move: int) -> tuple[int, int]:
    """Return the squares on which a move begins and ends."""
    origin = nth(state[PIECES + state[TURN]], move >> 4)
    step = (move & 15) - CORNER
    empty = _empty(state)
    target = origin + step
    for _ in range(3):  # no slide is longer than four squares
        if has(empty, target + step):
            target += step
    return origin, target


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_moves(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_moves(state), number)


@inlined
def _in_line(pieces: int) -> bool:
    """Return whether three pieces stand next to each other in a line."""
    line_starts = 0
    for step in STEPS:
        line_starts |= pieces & (pieces >> step) & (pieces >> 2 * step)
    return line_starts != 0


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    origin, target = _slide(state, move)
    state[PIECES + seat] ^= 1 << origin | 1 << target
    state[CLOCK] += 1
    if _in_line(state[PIECES + seat]):
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)
    elif third_occurrence(state, HISTORY, state[CLOCK], _key(state)):
        state[TURN] = OVER
    else:
        state[TURN] = 1 - seat


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def picture(state: Ints) -> str:
    return grid(5, 5, lambda row, column: stone_mark(state[PIECES], state[PIECES + 1], _square(row, column)))


def move_name(state: Ints, move: int) -> str:
    return "".join(square_name(*divmod(square - CORNER, STRIDE)) for square in _slide(state, move))
