"""Tic-tac-toe in a cube: marks go on any empty cell, and a straight line right across wins. A full cube is a draw.

`size` is 3, with 49 lines, or 4, which is Qubic and has 76. Without `diagonals`, a line must lie within one layer or be
an upright column, as in Ludii; that leaves 33 or 56.

A seat's marks are one word, in which a cell is bit 16 * layer + 4 * row + column. Its name is the square, then the
layer: `b2.3`.
"""

import itertools

import numpy as np

from simulate.compiler.bits import bit, count, has, word
from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name, stone_mark
from simulate.specs import within

MARKS = BODY  # by seat, the set of its cells
EMPTY = MARKS + 2  # the set of empty cells
SIZE = EMPTY + 1  # the option
VARIANT = SIZE + 1  # the index of the options in _VARIANTS
LINE_COUNT = VARIANT + 1
LEAD = LINE_COUNT + 1  # the result, for `award`
CELLS = LEAD + 1

MOST_LINES = 76
MOST_THROUGH = 13  # lines through one cell
NO_LINE = -1  # fills up the tables. It has all 64 cells, which nobody can hold

MOVER_WEIGHT, OTHER_WEIGHT = 3, 2  # in the evaluation, for the lines of the seat to move and of the other


def _lines(size: int, diagonals: bool) -> list[int]:
    """List the winning lines, each as a set of cells. Along a line, each coordinate rises, falls or stays."""
    rising = list(range(size))
    courses = [rising, rising[::-1]] + [[place] * size for place in range(size)]
    lines = set()
    for layers, rows, columns in itertools.product(courses, repeat=3):
        climbs = layers[0] != layers[1]
        crosses = (rows[0], columns[0]) != (rows[1], columns[1])
        counts = diagonals if climbs and crosses else climbs or crosses
        if counts:
            cells = zip(layers, rows, columns, strict=True)
            lines.add(word(sum(1 << (16 * layer + 4 * row + column) for layer, row, column in cells)))
    return sorted(lines)


def _padded(lines: list[int], length: int) -> list[int]:
    """Return the lines, filled up to `length` with NO_LINE."""
    return lines + [NO_LINE] * (length - len(lines))


def _lines_by_cell(lines: list[int]) -> list[list[int]]:
    """Return the lines through each cell."""
    return [_padded([line for line in lines if has(line, cell)], MOST_THROUGH) for cell in range(64)]


_VARIANTS = {(size, diagonals): _lines(size, diagonals) for size in (3, 4) for diagonals in (True, False)}
_LINES = np.array([_padded(lines, MOST_LINES) for lines in _VARIANTS.values()])
_THROUGH = np.array([_lines_by_cell(lines) for lines in _VARIANTS.values()])


def build(size: int = 3, diagonals: bool = True) -> Game:
    within("size", size, 3, 4)
    lines = _VARIANTS[size, diagonals]
    start = new_state(CELLS)
    start[EMPTY] = np.bitwise_or.reduce(lines)
    start[SIZE] = size
    start[VARIANT] = list(_VARIANTS).index((size, diagonals))
    start[LINE_COUNT] = len(lines)
    return Game(start=start, width=size**3, identity=EMPTY, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_word(state[EMPTY], 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(state[EMPTY], number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    state[MARKS + seat] |= bit(move)
    state[EMPTY] ^= bit(move)
    won = False
    for i in range(MOST_THROUGH):
        line = _THROUGH[state[VARIANT], move, i]
        if (line & ~state[MARKS + seat]) == 0:
            won = True
    if won:
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)
    elif state[EMPTY] == 0:
        state[TURN] = OVER
    else:
        state[TURN] = 1 - seat


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lines that only one side has marks in. A line with n marks is worth 4 ** n - 1."""
    mover = state[TURN]
    lead = 0
    for i in range(state[LINE_COUNT]):
        line = _LINES[state[VARIANT], i]
        ours = count(line & state[MARKS + mover])
        theirs = count(line & state[MARKS + 1 - mover])
        lead += MOVER_WEIGHT * ((1 << 2 * ours) - 1) if theirs == 0 else 0
        lead -= OTHER_WEIGHT * ((1 << 2 * theirs) - 1) if ours == 0 else 0
    three_in_four = 2 << 2 * state[SIZE]  # 2 * 4 ** size, the lead that is taken to score 75%
    return prospects(sign_of(mover) * lead / three_in_four, seat)


def picture(state: Ints) -> str:
    """Draw the layers side by side, from the first."""

    def layer_lines(layer: int) -> list[str]:
        def mark(row: int, column: int) -> str:
            return stone_mark(state[MARKS], state[MARKS + 1], 16 * layer + 4 * row + column)

        return grid(state[SIZE], state[SIZE], mark).splitlines()

    layers = [layer_lines(layer) for layer in range(state[SIZE])]
    return "\n".join("   ".join(parts) for parts in zip(*layers, strict=True))


def move_name(state: Ints, move: int) -> str:
    layer, square = divmod(move, 16)
    return f"{square_name(*divmod(square, 4))}.{layer + 1}"
