"""The Royal Game of Ur, by Finkel's rules, with `pieces` a side.

A route has 14 squares, of which 5 to 12 are shared. A throw is the sum of four 0/1 dice, and one piece must advance by
all of it if any can; else the turn passes. A piece may not stop on a friend, and sends an enemy back to the start. The
rosettes 4, 8 and 14 earn another throw, and a piece on 8 cannot be hit. Leaving takes an exact throw, and the first
with all pieces off wins. Moves read `0-3` to enter, `3-7`, and `13-off`.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.features import BLOCKS, block, list_amount, list_squares
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

# Each side numbers the squares along its own route. The middle row is shared:
#
#     4  3  2  1        14 13
#     5  6  7  8  9  10 11 12
#     4  3  2  1        14 13
MOVER = BODY  # who throws or moves
THROW = MOVER + 1  # 0 until there is one to play
SIDE = THROW + 1  # by seat, a bit for each square that it holds, and from bit WAITING up its pieces at the start
OPTIONS = SIDE + 2  # the legal moves: a bit for each square to leave
SIZE = OPTIONS + 1

START, OFF = 0, 15
WAITING = 16

# Sets of squares.
ROUTE = (1 << OFF) - 2  # 1 to 14
SHARED = 0xFF << 5  # 5 to 12
SAFE = 1 << 8
ROSETTES = 1 << 4 | SAFE | 1 << 14

THROWS = 0b11111  # the set of 0 to 4
WEIGHTS = np.array([1.0, 4.0, 6.0, 4.0, 1.0])  # by throw

# The evaluation counts in squares.
SQUARE_WORTH = np.array([0, 1, 2, 3, 5, 5, 6, 7, 11, 9, 10, 11, 12, 13.5, 14])
OFF_WORTH = 17
# The probability of being hit, by the set of enemies on the four squares behind, the furthest lowest.
HIT_RISK = np.array([sum(WEIGHTS[4 - i] for i in range(4) if has(behind, i)) / 16 for behind in range(16)])

BLOCK = 2 * WAITING  # a side's inputs: how many pieces wait, its squares, and one for each number that may wait


def build(pieces: int = 7) -> Game:
    within("pieces", pieces, 1, 15)
    start = new_state(SIZE, CHANCE)
    start[SIDE : SIDE + 2] = pieces << WAITING
    return Game(
        start=start,
        width=OFF,
        chance=True,
        inputs=BLOCKS * BLOCK,
        cap=10_000,
        identity=OPTIONS,
        **functions_in(globals()),
    )


def legal(state: Ints, moves: Ints) -> int:
    return list_word(THROWS if state[TURN] == CHANCE else state[OPTIONS], 0, moves, 0)


def weight(state: Ints, outcome: int) -> float:
    return WEIGHTS[outcome]


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        return count(number & 0b1111)  # four random bits are the four dice
    return pick_from_word(state[OPTIONS], number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        _take_throw(state, move)
    else:
        _advance(state, move)


@inlined
def _take_throw(state: Ints, throw: int) -> None:
    """Offer the mover the moves for a throw. If there is none, the turn passes."""
    seat = state[MOVER]
    ours, theirs = state[SIDE + seat], state[SIDE + 1 - seat]
    origins = ours & ROUTE
    if ours >> WAITING:
        origins |= 1 << START
    landings = (ROUTE & ~ours & ~(theirs & SAFE)) | 1 << OFF
    options = origins & (landings >> throw)  # none for a 0: a piece is in its own way
    state[OPTIONS] = options
    state[THROW] = throw if options else 0
    state[MOVER] = seat if options else 1 - seat
    state[TURN] = seat if options else CHANCE


@inlined
def _advance(state: Ints, origin: int) -> None:
    """Move the piece on `origin` by the throw, and send back any enemy that it hits."""
    seat = state[MOVER]
    ours, theirs = state[SIDE + seat], state[SIDE + 1 - seat]
    target = 1 << (origin + state[THROW])
    ours -= 1 << (WAITING if origin == START else origin)
    ours += target & ROUTE  # a piece that is off has no bit
    if theirs & target & SHARED:
        theirs += (1 << WAITING) - target
    state[SIDE + seat] = ours
    state[SIDE + 1 - seat] = theirs
    state[THROW] = 0
    state[MOVER] = seat if target & ROSETTES else 1 - seat
    state[TURN] = CHANCE if ours else OVER


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[SIDE + 1] - state[SIDE])  # the winner's cell is 0, as it has no piece left


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lead in the race, which counts for more near the end."""
    first, second = _way_to_go(state, 0), _way_to_go(state, 1)
    tempo = state[THROW] - 1 if state[THROW] else 1
    lead = second - first + sign_of(state[MOVER]) * tempo
    three_in_four = 2 + 0.07 * (first + second)  # the lead that is taken to score 75%
    return prospects(lead / three_in_four, seat)


@kernel
def _way_to_go(state: Ints, seat: int) -> float:
    """Return the squares that the seat's pieces have yet to cover, with those that they stand to lose by a hit."""
    ours, theirs = state[SIDE + seat], state[SIDE + 1 - seat]
    exposure = 0.5 if state[MOVER] == seat else 1.0  # the mover may yet get away
    way = float(OFF_WORTH * (ours >> WAITING))
    pieces = ours & ROUTE
    while pieces:
        square = lowest(pieces)
        pieces = without_lowest(pieces)
        enemies_behind = ((theirs << 4) >> square) & 0b1111
        risk = HIT_RISK[enemies_behind] if has(SHARED & ~SAFE, square) else 0.0
        way += OFF_WORTH - SQUARE_WORTH[square] * (1 - exposure * risk)
    return way


def features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
    n = 0
    for side in range(2):
        first = BLOCK * block(side, seat, state[MOVER])
        squares = state[SIDE + side] & ROUTE
        waiting = state[SIDE + side] >> WAITING
        n = list_squares(squares | 1 << (WAITING + waiting), first, inputs, amounts, n)
        n = list_amount(first, waiting / 2, inputs, amounts, n)
    return n


def picture(state: Ints) -> str:
    def marks(squares: list[int], seats: list[int]) -> str:
        return " ".join(mark(square, seats) for square in squares)

    def mark(square: int, seats: list[int]) -> str:
        for seat in seats:
            if has(state[SIDE + seat], square):
                return "XO"[seat]
        return "*" if has(ROSETTES, square) else "."

    def own_row(seat: int) -> str:
        squares = f"{marks([4, 3, 2, 1], [seat])}     {marks([14, 13], [seat])}"
        throw = f", to play {state[THROW]}" if state[TURN] == seat else ""
        return f"{squares}   {'XO'[seat]}: {state[SIDE + seat] >> WAITING} waiting{throw}"

    return "\n".join([own_row(0), marks(list(range(5, 13)), [0, 1]), own_row(1)])


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return str(move)
    target = move + state[THROW]
    return f"{move}-{'off' if target == OFF else target}"
