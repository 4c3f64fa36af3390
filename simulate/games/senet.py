"""Senet, by Kendall's rules as Ludii encodes them: seven pieces a side race along one route of thirty squares.

Four sticks throw 1 to 5. The seats throw in turn until one gets a 1; it takes the even squares up to 14, moves from 14
to 15 and throws again, and the other takes the odd ones. A piece advances by the whole throw. It may not stop on a
friend, and changes places with an enemy, unless that has a neighbour of its own colour. With no move forward a piece
must go back, and with neither the throw is lost. A 1, 4 or 5 earns another throw.

Every piece must stop on 26, from where a 5 bears it off. An enemy displaced from 28 to 30 goes to 27, which must be
empty. Pieces leave 28 with a 3, 29 with a 2 and 30 with any throw. Square 27 is the water: a piece there cannot be
displaced, and its owner moves no other. A 4 bears it off; after another throw it waits, or goes to 15 if that is empty
and is then the next to move, unless it is displaced first. None of these earns another throw. The first with all
pieces off wins. Moves read `14-17`, `26-off` and `wait`.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.features import BLOCKS, block, list_amount, list_squares
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import stone_mark

# The route runs:
#
#      1  2  3  4  5  6  7  8  9 10
#     20 19 18 17 16 15 14 13 12 11
#     21 22 23 24 25 26 27 28 29 30
MOVER = BODY  # who throws or moves
THROW = MOVER + 1  # 0 until there is one to play
SIDE = THROW + 1  # by seat, a bit for each square that it holds; none until the colours are decided
REBORN = SIDE + 2  # the bit of square 15 while a piece from the water stands there
OPTIONS = REBORN + 1  # the legal moves: the square to leave, plus BACK to go backward, or WAIT
SIZE = OPTIONS + 1

WAIT, BACK = 0, 32
REBIRTH, GATE, WATER, OFF = 15, 26, 27, 31

# Sets of squares.
UP_TO_GATE = (2 << GATE) - 2
LAST_THREE = 1 << 28 | 1 << 29 | 1 << 30
BLACK = sum(1 << square for square in (1, 3, 5, 7, 9, 11, 13))
WHITE = sum(1 << square for square in (2, 4, 6, 8, 10, 12, 15))  # after its first move

THROWS = 0b111110  # the set of 1 to 5
AGAIN = 1 << 1 | 1 << 4 | 1 << 5  # the throws that earn another
OUT_OF_WATER = 4  # the throw that bears a piece off from the water
WEIGHTS = np.array([0.0, 4.0, 6.0, 4.0, 1.0, 1.0])  # by throw
# By throw, the squares from which it bears a piece off.
LEAVING = np.array([1 << 30 | squares for squares in (0, 0, 1 << 29, 1 << 28, 0, 1 << GATE)])

# The evaluation counts in squares. The last ones are worth less than they seem, for the wait for an exact throw.
WAY_TO_GO = np.array([*(38 - square for square in range(GATE)), 8, 26, 6, 5, 2])
GUARD_WORTH = 0.7  # for each piece that a neighbour guards

BLOCK = 2 * OFF  # a side's inputs: its squares, with 0 for a piece just out of the water, then those that are guarded


def build() -> Game:
    return Game(
        start=new_state(SIZE, CHANCE),
        width=7,
        chance=True,
        inputs=BLOCKS * BLOCK,
        cap=20_000,
        identity=OPTIONS,
        **functions_in(globals()),
    )


def legal(state: Ints, moves: Ints) -> int:
    return list_word(THROWS if state[TURN] == CHANCE else state[OPTIONS], 0, moves, 0)


def weight(state: Ints, outcome: int) -> float:
    return WEIGHTS[outcome]


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] != CHANCE:
        return pick_from_word(state[OPTIONS], number)
    sticks = count(number & 0b1111)  # four random bits are the four sticks
    return sticks if sticks else 5


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] != CHANCE:
        _play(state, seat, move)
    elif state[SIDE + seat]:
        _take_throw(state, seat, move)
    elif move == 1:  # this throw decides the colours, and makes the first move
        state[SIDE + seat] = WHITE
        state[SIDE + 1 - seat] = BLACK
        state[MOVES] += 1
    else:
        state[MOVER] = 1 - seat


@inlined
def _take_throw(state: Ints, seat: int, throw: int) -> None:
    """Offer the seat the moves for its throw. If there is none, the throw is lost."""
    ours = state[SIDE + seat]
    state[OPTIONS] = _options(ours, state[SIDE + 1 - seat], state[REBORN], throw)
    if state[OPTIONS]:
        state[THROW] = throw
        state[TURN] = seat
    elif has(ours, WATER) or not has(AGAIN, throw):
        state[MOVER] = 1 - seat


@inlined
def _guarded(side: int) -> int:
    """Return the pieces of a side that have a neighbour of their own colour."""
    return side & (side << 1 | side >> 1)


@inlined
def _options(ours: int, theirs: int, reborn: int, throw: int) -> int:
    """Return the set of moves that the pieces `ours` can make with a throw."""
    if has(ours, WATER):
        if throw == OUT_OF_WATER:
            return 1 << WATER
        return 0 if has(ours | theirs, REBIRTH) else 1 << WATER | 1 << WAIT
    movable = reborn if ours & reborn else ours
    landings = ~(ours | _guarded(theirs))
    before_gate = landings & UP_TO_GATE
    # With an enemy in the water, no other enemy can be displaced to it.
    past_gate = landings & (LAST_THREE & ~theirs if has(theirs, WATER) else LAST_THREE | 1 << WATER)
    from_gate = (past_gate >> throw) & (1 << GATE)
    forward = movable & ((before_gate >> throw) | from_gate | LEAVING[throw])
    backward = movable & UP_TO_GATE & (before_gate << throw)
    return forward if forward else backward << BACK


@inlined
def _target(move: int, throw: int) -> int:
    """Return the square on which a move ends, or OFF."""
    if move == WATER:
        return OFF if throw == OUT_OF_WATER else REBIRTH
    if move >= BACK:
        return move - BACK - throw
    return min(move + throw, OFF)


@inlined
def _play(state: Ints, seat: int, move: int) -> None:
    """Make a move with the throw, and decide who throws next."""
    throw = state[THROW]
    in_or_just_out_of_water = state[SIDE + seat] & (1 << WATER | state[REBORN])
    if move != WAIT:
        source = 1 << (move % BACK)
        target = (1 << _target(move, throw)) & ~(1 << OFF)  # a piece that is off has no bit
        state[SIDE + seat] ^= source | target
        if state[SIDE + 1 - seat] & target:
            displaced_to = 1 << WATER if target & LAST_THREE else source
            state[SIDE + 1 - seat] ^= target | displaced_to
        state[REBORN] &= ~(source | target)
        if move == WATER:
            state[REBORN] |= target
    throws_again = has(AGAIN, throw) == 1 and in_or_just_out_of_water == 0
    state[THROW] = 0
    state[MOVER] = seat if throws_again else 1 - seat
    state[TURN] = CHANCE if state[SIDE + seat] else OVER


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[SIDE + 1] - state[SIDE])  # the winner's cell is 0, as it has no piece left


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lead in the race, which counts for more near the end."""
    first, second = _way_to_go(state[SIDE]), _way_to_go(state[SIDE + 1])
    tempo = max(state[THROW], 2)
    lead = second - first + sign_of(state[MOVER]) * tempo
    three_in_four = 8 + 0.1 * (first + second)  # the lead that is taken to score 75%
    return prospects(lead / three_in_four, seat)


@kernel
def _way_to_go(side: int) -> float:
    """Return the squares that a side's pieces have yet to cover, less a little for each that is guarded."""
    way = -GUARD_WORTH * count(_guarded(side))
    while side:
        way += WAY_TO_GO[lowest(side)]
        side = without_lowest(side)
    return way


def features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
    n = 0
    for side in range(2):
        first = BLOCK * block(side, seat, state[MOVER])
        held = state[SIDE + side]
        squares = held | _guarded(held) << OFF
        if held & state[REBORN]:
            squares |= 1
        n = list_squares(squares, first, inputs, amounts, n)
        n = list_amount(first + OFF, (_way_to_go(held) - 96) / 64, inputs, amounts, n)  # scaled to lie near 0
    return n


def picture(state: Ints) -> str:
    def mark(square: int) -> str:
        if has(state[SIDE] | state[SIDE + 1], square):
            return stone_mark(state[SIDE], state[SIDE + 1], square)
        return {WATER: "~", REBIRTH: "*", GATE: "*"}.get(square, ".")

    rows = (range(1, 11), range(20, 10, -1), range(21, OFF))
    lines = [f"{row[0]:2} {' '.join(map(mark, row))} {row[-1]}" for row in rows]
    if state[THROW]:
        lines.append(f"{'XO'[state[MOVER]]} to play {state[THROW]}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return str(move)
    if move == WAIT:
        return "wait"
    target = _target(move, state[THROW])
    return f"{move % BACK}-{'off' if target == OFF else target}"
