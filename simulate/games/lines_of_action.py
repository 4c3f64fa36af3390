"""Lines of Action, on 8 by 8. The first seat starts on the top and bottom rows, and the second on the side columns.

A piece travels along a row, column or diagonal exactly as far as that line has pieces. It may cross friends but not
enemies, and captures by landing. A player who cannot move passes. A side whose pieces form one group, diagonals
included, wins. A move that connects both sides is a draw, as in tournaments, or with `mover_wins` a win for its player.
Repetition is not a draw, but a match is capped at 1,000 moves.

Moves are named like b1-b3 and c1xa3.
"""

import itertools

import numpy as np

from simulate.compiler.bits import bit, count, has, lowest, nth, shl, shr, without_lowest, word
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.compiler.tuning import compute_now
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, scramble
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.text import grid, square_name, stone_mark

SIDES = BODY  # each seat's pieces as a board, with bit 8 * row + column for each square
MOVER_WINS = SIDES + 2  # the option
LEAD = MOVER_WINS + 1  # the result, for `award`

PASS = 0  # any other move is origin + 64 * target
PIECES_EACH = 12
DIRECTIONS = [step for step in itertools.product((-1, 0, 1), repeat=2) if step != (0, 0)]
CAP = 1000
TRIES = 64  # at drawing a legal move, before listing them all

TOP_AND_BOTTOM = 0x7E0000000000007E  # where the seats start
LEFT_AND_RIGHT = 0x0081818181818100
FILE_A = 0x0101010101010101
NOT_FILE_A = word(~FILE_A)
NOT_FILE_H = word(~(FILE_A << 7))

OFF_CENTRE = 0.3  # in the evaluation, the distance from the middle of the board counts this much beside the spread


def _line_through(square: int, up: int, right: int) -> dict[int, int]:
    """Return the bit of each square on a line through `square`, by its distance ahead. Those behind are negative."""
    line = {}
    for distance in range(-7, 8):
        row = square // 8 + distance * up
        column = square % 8 + distance * right
        if 0 <= row < 8 and 0 <= column < 8:
            line[distance] = 1 << (8 * row + column)
    return line


def _tables() -> tuple[Ints, Ints, Ints]:
    """Return three tables of boards: whole lines, the targets of moves, and the squares that moves cross."""
    lines = np.zeros((64, 8), np.int64)  # by square and direction
    targets = np.zeros((64, 8, 9), np.int64)  # by square, direction and distance
    crossed = np.zeros((64, 8, 9), np.int64)
    for square in range(64):
        for direction, (up, right) in enumerate(DIRECTIONS):
            line = _line_through(square, up, right)
            lines[square, direction] = word(sum(line.values()))
            for distance in range(1, max(line) + 1):
                targets[square, direction, distance] = word(line[distance])
                crossed[square, direction, distance] = word(sum(line[nearer] for nearer in range(1, distance)))
    return lines, targets, crossed


LINES, TARGETS, CROSSED = _tables()


def build(mover_wins: bool = False) -> Game:
    start = new_state(LEAD + 1)
    start[SIDES] = TOP_AND_BOTTOM
    start[SIDES + 1] = LEFT_AND_RIGHT
    start[MOVER_WINS] = mover_wins
    width = PIECES_EACH * len(DIRECTIONS) + 1
    return Game(start=start, width=width, cap=CAP, identity=MOVER_WINS, **functions_in(globals()))


@inlined
def _landing(ours: int, theirs: int, origin: int, direction: int) -> int:
    """Return the square on which a piece lands, as a board that is empty if it cannot go that way."""
    distance = count(LINES[origin, direction] & (ours | theirs))
    target = TARGETS[origin, direction, distance] & ~ours
    return 0 if CROSSED[origin, direction, distance] & theirs else target


@kernel
def _list_moves(ours: int, theirs: int, moves: Ints) -> int:
    """Write the moves of the pieces `ours`, or a pass if they have none, and return how many."""
    n = 0
    pieces = ours
    while pieces:
        origin = lowest(pieces)
        for direction in range(8):
            landing = _landing(ours, theirs, origin, direction)
            # Every move is written, and only a legal one is counted, which spares an unpredictable branch.
            moves[n] = origin | lowest(landing) << 6
            n += 1 if landing else 0
        pieces = without_lowest(pieces)
    if n == 0:
        moves[0] = PASS
        return 1
    return n


def legal(state: Ints, moves: Ints) -> int:
    return _list_moves(state[SIDES + state[TURN]], state[SIDES + 1 - state[TURN]], moves)


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Draw a piece and a direction until they make a move."""
    ours, theirs = state[SIDES + state[TURN]], state[SIDES + 1 - state[TURN]]
    for _ in range(TRIES):
        origin = nth(ours, below(number, count(ours)))
        direction = number & 7
        landing = _landing(ours, theirs, origin, direction)
        number = scramble(number)
        compute_now(number)  # every other try fails, and the next one then need not wait for its number
        if landing:
            return origin | lowest(landing) << 6
    return moves[below(number, _list_moves(ours, theirs, moves))]


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    other = 1 - seat
    state[TURN] = other
    if move == PASS:
        return
    origin, target = bit(move & 63), bit(move >> 6)
    captures = (state[SIDES + other] & target) != 0
    state[SIDES + seat] ^= origin | target
    state[SIDES + other] &= ~target
    mover_connected = _connected(state[SIDES + seat])
    other_connected = captures and _connected(state[SIDES + other])
    if mover_connected or other_connected:
        state[TURN] = OVER
        if not mover_connected:
            state[LEAD] = sign_of(other)
        elif state[MOVER_WINS] or not other_connected:
            state[LEAD] = sign_of(seat)


@inlined
def _beside(pieces: int) -> int:
    """Return the squares that touch any of the pieces."""
    sideways = (shl(pieces, 1) & NOT_FILE_A) | (shr(pieces, 1) & NOT_FILE_H)
    return sideways | shl(pieces | sideways, 8) | shr(pieces | sideways, 8)


@inlined
def _connected(pieces: int) -> bool:
    """Return whether the pieces form one group, by a flood fill from one of them."""
    if pieces & ~_beside(pieces):  # a piece stands alone, which is nearly always so
        return count(pieces) == 1
    group = bit(lowest(pieces))
    before = 0
    while group != before:
        before = group
        group |= _beside(group) & pieces
    return group == pieces


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by how closely each side's pieces stand together."""
    return prospects((_scatter(state[SIDES + 1]) - _scatter(state[SIDES])) / 2, seat)


@kernel
def _scatter(pieces: int) -> float:
    """Return the mean square distance of the pieces from their centre, less that of as many packed in a disc."""
    n = count(pieces)
    row_sum = column_sum = sum_of_squares = 0
    while pieces:
        square = lowest(pieces)
        row = 2 * (square >> 3) - 7  # in half squares from the middle of the board
        column = 2 * (square & 7) - 7
        row_sum += row
        column_sum += column
        sum_of_squares += row * row + column * column
        pieces = without_lowest(pieces)
    off_centre = (row_sum * row_sum + column_sum * column_sum) / n
    return (sum_of_squares - (1 - OFF_CENTRE) * off_centre) / (4 * n) - n / (2 * np.pi)


def picture(state: Ints) -> str:
    return grid(8, 8, lambda row, column: stone_mark(state[SIDES], state[SIDES + 1], 8 * row + column))


def move_name(state: Ints, move: int) -> str:
    if move == PASS:
        return "pass"
    target, origin = divmod(move, 64)
    link = "x" if has(state[SIDES] | state[SIDES + 1], target) else "-"
    return square_name(*divmod(origin, 8)) + link + square_name(*divmod(target, 8))
