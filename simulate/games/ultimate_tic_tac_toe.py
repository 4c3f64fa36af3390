"""Ultimate tic-tac-toe: nine small boards make up a large one, and three small boards won in a line win the match.

The first mark goes anywhere. After that, the place of the last mark within its small board names the board for the
reply. A board that is won or full is closed, and a player who is sent there may use any open one. A drawn board counts
for nobody. When all are closed without a line, the match is a draw, whoever has won more of them.

The squares are a set of two words, in which each small board has nine bits in a row: five boards in the first word and
four in the second. A move is a member of that set.
"""

import numpy as np

from simulate.compiler.bits import count, either, has
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.sets import holds, list_set, pick_from_pair
from simulate.games._shared.text import FILES, square_name

# The small boards, and the places on each, are numbered alike. In octal, a digit of a set of them is a row.
#
#     0 1 2
#     3 4 5
#     6 7 8
MARKS = BODY  # by seat, the set of its squares
CHOICES = MARKS + 4  # the set of squares that the mover may use
OPEN = CHOICES + 2  # the set of empty squares on boards that are not closed
WON = OPEN + 2  # by seat, the set of boards that it has won
CELLS = WON + 2

NINE = 0o777
CENTRE, DIAGONALS = 0o020, 0o525
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
_LINES = np.array(LINES)
_HAS_LINE = np.array([int(any((marks & line) == line for line in LINES)) for marks in range(NINE + 1)])  # 1 or 0

BOARD_WORTH = 10  # in the evaluation
THREE_IN_FOUR = 80  # the lead that is taken to score 75%

BOARD, SHIFT, REPLY = range(3)  # the columns of _MOVES


def _threats(marks: int) -> int:
    """Return the places on which one more mark would give these marks a line."""
    return sum(1 << place for place in range(9) if _HAS_LINE[marks | 1 << place])


_THREATS = np.array([_threats(marks) for marks in range(NINE + 1)])


def _first_square(board: int) -> int:
    """Return the square of a small board's place 0."""
    return 64 * (board // 5) + 9 * (board % 5)


def _table_of_moves() -> Ints:
    """Return for each move its board, the shift of that board in its word, and the set of the reply's board."""
    table = np.zeros((128, 4), np.int64)
    for board, place in np.ndindex(9, 9):
        move = _first_square(board) + place
        reply_high, reply_low = divmod(NINE << _first_square(place), 1 << 64)
        table[move] = board, _first_square(board) % 64, reply_low, reply_high
    return table


_MOVES = _table_of_moves()


def build() -> Game:
    all_squares = (1 << 9 * 5) - 1, (1 << 9 * 4) - 1
    start = new_state(CELLS)
    start[CHOICES : CHOICES + 2] = all_squares
    start[OPEN : OPEN + 2] = all_squares
    return Game(start=start, width=81, identity=OPEN, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_set(state, CHOICES, 2, moves)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_pair(state, CHOICES, number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    half, square = move >> 6, 1 << (move & 63)
    shift = _MOVES[move, SHIFT]
    marks = state[MARKS + 2 * seat + half] | square
    state[MARKS + 2 * seat + half] = marks
    state[TURN] = 1 - seat
    closed = square
    if _HAS_LINE[(marks >> shift) & NINE]:
        closed = NINE << shift
        state[WON + seat] |= 1 << _MOVES[move, BOARD]
        if _HAS_LINE[state[WON + seat]]:
            state[TURN] = OVER
    open_low = state[OPEN] & ~either(half, 0, closed)
    open_high = state[OPEN + 1] & ~either(half, closed, 0)
    state[OPEN], state[OPEN + 1] = open_low, open_high

    # The reply must be on the board that the move names, or anywhere if that is closed.
    low = open_low & _MOVES[move, REPLY]
    high = open_high & _MOVES[move, REPLY + 1]
    state[CHOICES] = either(low | high, low, open_low)
    state[CHOICES + 1] = either(low | high, high, open_high)
    if (open_low | open_high) == 0:
        state[TURN] = OVER


def payoffs(state: Ints, out: Floats) -> None:
    award(out, _HAS_LINE[state[WON]] - _HAS_LINE[state[WON + 1]])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by boards won, threats on the open ones, and the lines of the large board that each side can still make."""
    lead = open_boards = 0
    for board in range(9):
        half, shift = board // 5, 9 * (board % 5)
        empty = (state[OPEN + half] >> shift) & NINE
        if empty:
            open_boards |= 1 << board
            first = (state[MARKS + half] >> shift) & NINE
            second = (state[MARKS + 2 + half] >> shift) & NINE
            importance = 3 if has(DIAGONALS, board) else 2
            lead += importance * (_grip(first, empty) - _grip(second, empty))
    lead += _large_lines(state[WON], open_boards) - _large_lines(state[WON + 1], open_boards)
    return prospects(lead / THREE_IN_FOUR, seat)


@inlined
def _grip(marks: int, empty: int) -> int:
    """Return the worth of a side's marks on an open small board: its threats, up to two, and the centre."""
    return 2 * min(count(_THREATS[marks] & empty), 2) + count(marks & CENTRE)


@inlined
def _large_lines(won: int, open_boards: int) -> int:
    """Return what a side's boards are worth, by themselves and in the lines that it can still complete."""
    total = BOARD_WORTH * count(won)
    for i in range(len(_LINES)):
        if (_LINES[i] & ~(won | open_boards)) == 0:
            in_line = count(_LINES[i] & won)
            total += BOARD_WORTH * in_line * in_line
    return total


def picture(state: Ints) -> str:
    """Draw the board, with a star on each square that the mover may use."""

    def mark(row: int, column: int) -> str:
        board = 3 * (row // 3) + column // 3
        place = 3 * (row % 3) + column % 3
        square = _first_square(board) + place
        if holds(state, MARKS, square):
            return "X"
        if holds(state, MARKS + 2, square):
            return "O"
        return "*" if state[TURN] >= 0 and holds(state, CHOICES, square) else "."

    def in_threes(texts: list[str]) -> str:
        return "   ".join(" ".join(texts[start : start + 3]) for start in (0, 3, 6))

    rows = [f"{row + 1:2} " + in_threes([mark(row, column) for column in range(9)]) for row in range(9)]
    return "\n".join([*rows[:3], "", *rows[3:6], "", *rows[6:], "   " + in_threes(list(FILES))])


def move_name(state: Ints, move: int) -> str:
    board = _MOVES[move, BOARD]
    place = move - _first_square(board)
    return square_name(3 * (board // 3) + place // 3, 3 * (board % 3) + place % 3)
