"""Tic-Tac-Chess, on 3 by 3. Each player has a king, a queen and a rook, and wins by getting them in a line.

For the first six moves the players drop any piece in hand on an empty square. After that a piece moves to an empty
square as in chess, or leaps one adjacent enemy piece, straight or diagonally, to the empty square behind it. Nothing is
captured, and there is no check. No position leaves a player without a move. Repetition is not a draw, but a match is
capped at 400 moves.

Moves are named by the piece and its target, such as Kb2.
"""

import itertools

import numpy as np

from simulate.compiler.bits import count, has, lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name

# A board has bit 3 * row + column for each square, so in octal a digit is a row. A move is 16 * kind + target.
KING, QUEEN, ROOK = range(3)
LETTERS = "KQR"
PIECES = BODY  # for each seat, a word of three boards, 16 bits apart: its king, queen and rook. Empty ones are in hand
LEAD = PIECES + 2  # the result, for `award`

BOARD = 0o777
CAP = 400

LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
_BOARDS = np.arange(BOARD + 1)
IN_LINE = np.isin(_BOARDS, LINES)  # by board

# What the evaluation gives for each of these.
CROSSING = 0.1  # a line with any of a side's pieces
PAIR = 0.15  # a line with two of them
OPEN_PAIR = 0.5  # on top of that, if its third square is empty


def _lines_with(board: int, least: int, most: int) -> int:
    """Return a bit for each of LINES that has from `least` to `most` of the board's pieces."""
    return sum(1 << index for index, line in enumerate(LINES) if least <= count(board & line) <= most)


CROSSINGS = np.array([_lines_with(board, 1, 3) for board in range(BOARD + 1)])
PAIRS = np.array([_lines_with(board, 2, 2) for board in range(BOARD + 1)])


def _tables() -> tuple[Ints, Ints]:
    """Return the boards of squares on which a piece can land, if they are empty."""
    slides = np.zeros((3, 9, BOARD + 1), np.int64)  # by kind, origin and the board of all pieces
    leaps = np.zeros((9, BOARD + 1), np.int64)  # by origin and the board of enemies
    for origin, target in itertools.permutations(range(9), 2):
        up = abs(origin // 3 - target // 3)
        across = abs(origin % 3 - target % 3)
        sliders = [QUEEN] if up and across else [QUEEN, ROOK]
        if max(up, across) == 1:
            slides[[KING, *sliders], origin] |= 1 << target
        elif 1 not in (up, across):  # two squares in a straight line
            between = 1 << ((origin + target) // 2)
            slides[sliders, origin] |= np.where(_BOARDS & between, 0, 1 << target)
            leaps[origin] |= np.where(_BOARDS & between, 1 << target, 0)
    return slides, leaps


SLIDES, LEAPS = _tables()


def build() -> Game:
    return Game(start=new_state(LEAD + 1), width=3 * 9, cap=CAP, identity=LEAD, **functions_in(globals()))


@inlined
def _board(pieces: int) -> int:
    """Return one board with all three of a seat's pieces."""
    return (pieces | pieces >> 16 | pieces >> 32) & BOARD


@inlined
def _moves(state: Ints) -> int:
    """Return the set of legal moves."""
    ours = state[PIECES + state[TURN]]
    enemies = _board(state[PIECES + 1 - state[TURN]])
    taken = _board(ours) | enemies
    dropping = count(ours) < 3
    moves = 0
    for kind in range(3):
        piece = (ours >> 16 * kind) & BOARD
        if dropping:
            targets = 0 if piece else BOARD
        else:
            targets = SLIDES[kind, lowest(piece), taken] | LEAPS[lowest(piece), enemies]
        moves |= (targets & ~taken) << 16 * kind
    return moves


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_moves(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_moves(state), number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    kind = move >> 4
    other_pieces = state[PIECES + seat] & ~(BOARD << 16 * kind)
    state[PIECES + seat] = other_pieces | 1 << move
    if IN_LINE[_board(state[PIECES + seat])]:
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)
    else:
        state[TURN] = 1 - seat


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lines that each side has one or two pieces in."""
    lead = 0.0
    for side in range(2):
        ours = _board(state[PIECES + side])
        blocked = CROSSINGS[_board(state[PIECES + 1 - side])]
        pairs = PAIRS[ours]
        worth = OPEN_PAIR * count(pairs & ~blocked) + PAIR * count(pairs) + CROSSING * count(CROSSINGS[ours])
        lead += sign_of(side) * worth
    return prospects(lead, seat)


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        for seat, letters in enumerate((LETTERS, LETTERS.lower())):
            for kind, letter in enumerate(letters):
                if has(state[PIECES + seat], 16 * kind + 3 * row + column):
                    return letter
        return "."

    return grid(3, 3, mark)


def move_name(state: Ints, move: int) -> str:
    kind, target = divmod(move, 16)
    return LETTERS[kind] + square_name(*divmod(target, 3))
