"""Quarto: 16 pieces, one for each combination of four two-valued traits, on a board of 4 by 4.

The first seat begins by giving a piece. From then on each player places the piece that they were given, and then gives
one. Placing and giving each count as a move. Whoever completes a row, column or diagonal of four pieces with a trait in
common wins, without having to call it. Blocks of 2 by 2 do not count, and a full board is otherwise a draw.

A piece is its four traits as bits, and is named by them, as in `give-0110`. One word has a lane for each trait, with
the squares whose piece has it set, and another word the squares whose piece has it clear.
"""

import numpy as np

from simulate.compiler.bits import count, has, shl
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.four_by_four import COLUMNS, LANE, LANE_BITS, ROWS, empty_lanes, in_each_lane
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name

SET = BODY  # in each trait's lane, the squares whose piece has it set
CLEAR = SET + 1  # in each trait's lane, the squares whose piece has it clear
HELD = CLEAR + 1  # the piece to place, or NOTHING
FREE = HELD + 1  # a bit for each move that is still to be made: the empty squares, and above them the pieces not given
LEAD = FREE + 1  # the result, for `award`
CELLS = LEAD + 1

GIVE = 16  # a move is a square, or this plus a piece
NOTHING = -1
ALL_TRAITS = 0b1111
DIAGONALS = [0x8421, 0x1248]
WINNING = 20.0  # in the evaluation, the lead of a player who is sure to complete a line

_LINES = np.array([in_each_lane(line) for line in ROWS + COLUMNS + DIAGONALS])


def _lines_through(square: int) -> list[int]:
    """Return three lines through a square. One that is on no diagonal has its row twice."""
    lines = [line for line in _LINES if has(line, square)]
    if len(lines) == 2:
        lines.append(lines[0])
    return lines


_LINES_OF = np.array([_lines_through(square) for square in range(16)])
# By piece, the lowest bit of the lane of each trait that it has set.
_TRAITS = np.array([sum(1 << LANE_BITS * trait for trait in range(4) if has(piece, trait)) for piece in range(16)])
# By trait, the set of pieces that have it set.
_WITH_TRAIT = np.array([sum(1 << piece for piece in range(16) if has(piece, trait)) for trait in range(4)])


def build() -> Game:
    start = new_state(CELLS)
    start[HELD] = NOTHING
    start[FREE] = LANE << GIVE | LANE
    return Game(start=start, width=16, identity=FREE, **functions_in(globals()))


@inlined
def _choices(state: Ints) -> int:
    """Return the set of legal moves: the pieces to give, or the squares to place on."""
    return state[FREE] & (LANE << GIVE if state[HELD] == NOTHING else LANE)


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    piece = state[HELD]
    state[FREE] ^= 1 << move
    if piece == NOTHING:
        state[HELD] = move - GIVE
        state[TURN] = 1 - seat
        return
    state[HELD] = NOTHING
    state[SET] |= shl(_TRAITS[piece], move)
    state[CLEAR] |= shl(_TRAITS[ALL_TRAITS - piece], move)
    shared_traits = 0
    for i in range(3):
        line = _LINES_OF[move, i]
        shared_traits |= _filled_lanes(state[SET], line) | _filled_lanes(state[CLEAR], line)
    if shared_traits:
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)
    elif state[FREE] == 0:
        state[TURN] = OVER


@inlined
def _filled_lanes(lanes: int, line: int) -> int:
    """Return the highest bit of each lane that has all the squares of `line`."""
    return empty_lanes(line & ~lanes)


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by whether the mover holds a winning piece or must give one. Else an odd number of safe pieces is good."""
    winning = _winning_pieces(state)
    safe = count((state[FREE] >> GIVE) & ~winning)
    if state[HELD] != NOTHING and has(winning, state[HELD]):
        lead = WINNING
    elif state[HELD] == NOTHING and safe == 0:
        lead = -WINNING
    elif winning:
        lead = (0.5 if safe % 2 == 1 else -0.5) / (1 + safe)
    else:
        lead = 0.0
    return prospects(sign_of(state[TURN]) * lead, seat)


@inlined
def _winning_pieces(state: Ints) -> int:
    """Return the set of pieces that would complete a line."""
    pieces = 0
    for i in range(len(_LINES)):
        gap = _LINES[i] & state[FREE] & LANE
        if count(gap) == 1:
            three = _LINES[i] ^ in_each_lane(gap)
            all_set = _filled_lanes(state[SET], three)
            all_clear = _filled_lanes(state[CLEAR], three)
            for trait in range(4):
                top_of_lane = LANE_BITS * trait + 15
                if has(all_set, top_of_lane):
                    pieces |= _WITH_TRAIT[trait]
                if has(all_clear, top_of_lane):
                    pieces |= LANE ^ _WITH_TRAIT[trait]
    return pieces


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        square = 4 * row + column
        if has(state[FREE], square):
            return "...."
        return "".join(str(has(state[SET], LANE_BITS * trait + square)) for trait in reversed(range(4)))

    board = grid(4, 4, mark)
    return board if state[HELD] == NOTHING else f"{board}\nto place: {state[HELD]:04b}"


def move_name(state: Ints, move: int) -> str:
    return f"give-{move - GIVE:04b}" if move >= GIVE else square_name(*divmod(move, 4))
