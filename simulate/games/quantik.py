"""Quantik: each player has two pieces in each of four shapes, and places one a turn on a board of 4 by 4.

The rows, the columns and the four corner blocks are *groups*. A shape may not go in a group where the opponent has that
shape. Whoever completes a group of four different shapes wins, whatever their colours, and a player who cannot place a
piece loses. There are no draws.

Each shape has a lane of a word, and a move is bit 16 * shape + square. The shapes are A to D, and a move is named like
`Ba3`. The picture shows the second seat's pieces in lower case.
"""

import numpy as np

from simulate.compiler.bits import bit, count, has, mul, shl, shr
from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.four_by_four import COLUMNS, LANE, ROWS, empty_lanes, in_each_lane
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name

PIECES = BODY  # by seat, the set of the moves that it has made
CHOICES = PIECES + 2  # by seat, the set of the moves that are open to it
CELLS = CHOICES + 2

SHAPES = "ABCD"
BLOCKS = [0x0033, 0x00CC, 0x3300, 0xCC00]
_GROUPS = np.array([in_each_lane(group) for group in ROWS + COLUMNS + BLOCKS])
_GROUPS_OF = np.array([[group for group in _GROUPS if has(group, square)] for square in range(16)])  # three a square

# For the evaluation.
WINNING = 20.0  # the lead of a mover who can complete a group
THREE_IN_FOUR = 16  # the lead in possible moves that is taken to score 75%


def build() -> Game:
    start = new_state(CELLS)
    start[CHOICES:] = in_each_lane(LANE)
    return Game(start=start, width=64, identity=CHOICES, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_word(state[CHOICES + state[TURN]], 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(state[CHOICES + state[TURN]], number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    square = move & 15
    same_shape = shl(LANE, move - square)
    same_square = in_each_lane(1 << square)
    used_up = same_shape if state[PIECES + seat] & same_shape else 0  # this is the second piece of its shape
    state[PIECES + seat] |= bit(move)

    pieces = state[PIECES] | state[PIECES + 1]
    same_groups = 0
    complete = False
    for i in range(3):
        group = _GROUPS_OF[square, i]
        same_groups |= group
        if empty_lanes(pieces & group) == 0:  # no shape is missing
            complete = True
    state[CHOICES + seat] &= ~(same_square | used_up)
    state[CHOICES + 1 - seat] &= ~(same_square | (same_groups & same_shape))
    state[TURN] = OVER if complete or state[CHOICES + 1 - seat] == 0 else 1 - seat


def payoffs(state: Ints, out: Floats) -> None:
    award(out, 1 if state[MOVES] & 1 else -1)  # whoever moved last has won


def evaluate(state: Ints, seat: int) -> float:
    """Judge by whether the mover can complete a group at once, or else by mobility."""
    pieces = state[PIECES] | state[PIECES + 1]
    choices = state[CHOICES + state[TURN]]
    for i in range(len(_GROUPS)):
        missing = empty_lanes(pieces & _GROUPS[i])
        if count(missing) == 1:
            missing_shape = mul(shr(missing, 15), LANE)  # the whole lane, from its highest bit
            if choices & _GROUPS[i] & missing_shape:
                return prospects(sign_of(state[TURN]) * WINNING, seat)
    return prospects((count(state[CHOICES]) - count(state[CHOICES + 1])) / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        for seat, letters in enumerate([SHAPES, SHAPES.lower()]):
            for shape, letter in enumerate(letters):
                if has(state[PIECES + seat], 16 * shape + 4 * row + column):
                    return letter
        return "."

    return grid(4, 4, mark)


def move_name(state: Ints, move: int) -> str:
    return SHAPES[move // 16] + square_name(*divmod(move % 16, 4))
