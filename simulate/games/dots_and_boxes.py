"""Dots and Boxes (Édouard Lucas), on `rows` by `columns` boxes, 1 to 7 each way.

A move draws a line between two dots that are next to each other in a row or a column. Whoever draws the fourth side of
a box takes it and must move again. Nobody has to take a box. When all lines are drawn, the player with more boxes wins.

A move is named by its two dots, such as a1b1.
"""

import numpy as np

from simulate.compiler.bits import count, has
from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, OVER, TURN, Game, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.sets import list_set, pick_from_pair, toggle
from simulate.games._shared.text import FILES, square_name
from simulate.specs import within

# A dot is the number 8 * row + column. It also stands for the line to its right, the line above it, and the box between
# those two. A set of lines or boxes is a word with a bit for each dot.
#
#     8 ----- 9        Box 0 has the lines ACROSS 0 and ACROSS 8,
#     | box 0 |        and the lines UP 0 and UP 1.
#     0 ----- 1
STRIDE = 8

# The cells of a position. ACROSS and UP together are the set of the moves, so a move is a dot, plus 64 for a line up.
ACROSS = BODY  # the horizontal lines that are not yet drawn
UP = ACROSS + 1  # the vertical lines that are not yet drawn
LEAD = UP + 1  # the first seat's lead in boxes
OPEN_BOXES = LEAD + 1  # the boxes that nobody has taken
ROWS = OPEN_BOXES + 1
COLUMNS = ROWS + 1
TAKEN = COLUMNS + 1  # for each seat, the set of its boxes
SIZE = TAKEN + 2

THREE_IN_FOUR = 4  # the lead in boxes that the evaluation takes to score 75%


def build(rows: int = 5, columns: int = 5) -> Game:
    within("rows", rows, 1, STRIDE - 1)
    within("columns", columns, 1, STRIDE - 1)
    start = new_state(SIZE)
    start[ACROSS] = _dots(rows + 1, columns)
    start[UP] = _dots(rows, columns + 1)
    start[OPEN_BOXES] = _dots(rows, columns)
    start[ROWS] = rows
    start[COLUMNS] = columns
    lines = count(start[ACROSS]) + count(start[UP])
    return Game(start=start, width=lines, identity=OPEN_BOXES, **functions_in(globals()))


def _dots(rows: int, columns: int) -> int:
    """Return the set of the dots in the first so many rows and columns."""
    return sum(1 << (STRIDE * row + column) for row, column in np.ndindex(rows, columns))


def legal(state: Ints, moves: Ints) -> int:
    return list_set(state, ACROSS, 2, moves)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_pair(state, ACROSS, number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    toggle(state, ACROSS, move)

    lacking_bottom_or_top = state[ACROSS] | (state[ACROSS] >> STRIDE)
    lacking_left_or_right = state[UP] | (state[UP] >> 1)
    completed = state[OPEN_BOXES] & ~(lacking_bottom_or_top | lacking_left_or_right)
    state[OPEN_BOXES] ^= completed
    state[TAKEN + seat] |= completed
    boxes = count(completed)
    state[LEAD] += boxes if seat == 0 else -boxes

    next_seat = seat if completed else 1 - seat
    state[TURN] = next_seat if state[OPEN_BOXES] else OVER


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(2):
        out[seat] = count(state[TAKEN + seat])


def evaluate(state: Ints, seat: int) -> float:
    return prospects(state[LEAD] / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    rows, columns = state[ROWS], state[COLUMNS]
    lines = ["   " + "   ".join(FILES[: columns + 1])]  # the picture is built from the bottom up
    for row in range(rows + 1):
        dots = range(STRIDE * row, STRIDE * row + columns + 1)
        lines.append(f"{row + 1:2} " + "".join(_dot_text(state, dot) for dot in dots))
        if row < rows:
            lines.append("   " + " ".join(_box_text(state, dot) for dot in dots))
    return "\n".join(line.rstrip() for line in reversed(lines))


def _dot_text(state: Ints, dot: int) -> str:
    """Draw a dot and the line to its right."""
    in_last_column = dot % STRIDE == state[COLUMNS]
    if in_last_column or has(state[ACROSS], dot):
        return "+   "
    return "+---"


def _box_text(state: Ints, dot: int) -> str:
    """Draw the line above a dot, and the owner of the box to the right of that line."""
    wall = " " if has(state[UP], dot) else "|"
    if has(state[TAKEN], dot):
        return f"{wall} X"
    if has(state[TAKEN + 1], dot):
        return f"{wall} O"
    return f"{wall}  "


def move_name(state: Ints, move: int) -> str:
    goes_up, first_dot = divmod(move, 64)
    second_dot = first_dot + STRIDE if goes_up else first_dot + 1
    return square_name(*divmod(first_dot, STRIDE)) + square_name(*divmod(second_dot, STRIDE))
