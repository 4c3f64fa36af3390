"""Checkers (English draughts), on the dark squares of 8 by 8. The first seat has the three lowest rows.

Men step and capture diagonally forwards, and kings both ways, one square at a time. Capturing is compulsory and must go
on while it can, by any route. The whole chain is one move, and crowning ends it. A player who cannot move loses. Forty
moves each without a capture or a man's move are a draw, so there is no cap; repetition alone is not a draw.

Moves are named like c3-d4 and c3xe5xg7.
"""

import numpy as np

from simulate.compiler.bits import count, either, has, highest, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, NO_MOVE, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.seats import both_sides, set_both_sides
from simulate.games._shared.sets import nth_of_pair
from simulate.games._shared.text import grid, square_name

# A board is a set of dark squares, held as a word in which a square is bit (9 * row + column) // 2 + MARGIN:
#
#     4 |  . 24  . 25  . 26  . 27
#     3 | 19  . 20  . 21  . 22  .
#     2 |  . 15  . 16  . 17  . 18
#     1 | 10  . 11  . 12  . 13  .
#          a  b  c  d  e  f  g  h
#
# Diagonal neighbours are always 4 or 5 bits apart, and a step or a jump off the board meets a bit that is no square.
MARGIN = 10
SECOND_ROW = 15  # its first square
SQUARES = {(9 * row + column) // 2 + MARGIN: (row, column) for row in range(8) for column in range(row % 2, 8, 2)}
UP_LEFT, UP_RIGHT = 4, 5
STEPS = np.array([UP_LEFT, UP_RIGHT, -UP_LEFT, -UP_RIGHT])  # by direction. The first seat's men go up
DIRECTIONS = len(STEPS)
ALL_DIRECTIONS = 0b1111  # as a set
FORWARDS = np.array([0b0011, 0b1100])  # by seat, the set of the directions of its men


def _rows(*rows: int) -> int:
    """Return the board of all squares in these rows."""
    return sum(1 << square for square, (row, _) in SQUARES.items() if row in rows)


BOARD = _rows(*range(8))
HOME_ROW = np.array([_rows(0), _rows(7)])  # by seat
FAR_HALF = np.array([_rows(4, 5, 6, 7), _rows(0, 1, 2, 3)])  # by seat

# The cells of a position.
SIDES = BODY  # for each seat, the board of its pieces
KINGS = SIDES + 2  # the board of both seats' kings
CLOCK = KINGS + 1  # the plies since the last capture or man's move
JUMPERS = CLOCK + 1  # the board of the mover's pieces that can capture
LEAD = JUMPERS + 1  # the result: 1 if the first seat has won, -1 if the second has, and else 0
SIZE = LEAD + 1

FORTY_MOVES = 80  # in plies

# A move is origin + 64 * route. The route of a step is its direction. The route of a capture is JUMP, followed by two
# bits for the direction of each jump, with the last jump lowest. So a route below DIRECTIONS is a step.
ROUTE_SHIFT = 6
ORIGIN_MASK = 63
JUMP = 1
DIRECTION_MASK = 0b11
WIDTH = 128  # twelve kings have 48 steps; the rest is for the many routes of a king among scattered pieces

# The evaluation counts in hundredths of a man.
MAN = 100
KING = 140
GUARD = 8  # for a man on its home row
ADVANCED = 5  # for a man in the far half
CAPTURE_IN_HAND = 50
HUNT = 3  # what the side ahead loses for each step from one of its kings to the nearest enemy
THREE_IN_FOUR = 150  # the lead that is taken to score 75%, while all 24 pieces are on the board
EXCHANGE_DAMPING = 8  # a lead is weighted by (this + 24) / (this + the pieces left)

_PLACES = np.array([SQUARES.get(square, (0, 0)) for square in range(64)])
DISTANCE = np.abs(_PLACES[:, None] - _PLACES).max(axis=2)  # between any two squares, in a king's steps
LONGEST_DISTANCE = 7


def build() -> Game:
    start = arrange(_rows(0, 1, 2), _rows(5, 6, 7))
    return Game(start=start, width=WIDTH, identity=CLOCK, **functions_in(globals()))


def arrange(first: int, second: int, kings: int = 0) -> Ints:
    """Make the position with these boards of each seat's pieces and of the kings, and the first seat to move."""
    state = new_state(SIZE)
    state[SIDES] = first
    state[SIDES + 1] = second
    state[KINGS] = kings
    _start_turn(state, 0)
    return state


@inlined
def _empty_squares(state: Ints) -> int:
    return BOARD & ~(state[SIDES] | state[SIDES + 1])


@inlined
def _movers(state: Ints, seat: int) -> tuple[int, int]:
    """Return the seat's pieces that may go up the board, and those that may go down."""
    pieces, _ = both_sides(state, SIDES, seat)
    kings = pieces & state[KINGS]
    if seat == 0:
        return pieces, kings
    return kings, pieces


@inlined
def _steppers(state: Ints, seat: int) -> tuple[int, int, int, int]:
    """Return, for each direction, the seat's pieces that can step that way."""
    up, down = _movers(state, seat)
    empty = _empty_squares(state)
    return up & (empty >> UP_LEFT), up & (empty >> UP_RIGHT), down & (empty << UP_LEFT), down & (empty << UP_RIGHT)


@inlined
def _jumpers(state: Ints, seat: int) -> int:
    """Return the seat's pieces that can capture: those with an enemy one step away and an empty square behind it."""
    up, down = _movers(state, seat)
    _, enemies = both_sides(state, SIDES, seat)
    empty = _empty_squares(state)
    jumpers = 0
    for step in (UP_LEFT, UP_RIGHT):
        jumpers |= up & (enemies >> step) & (empty >> (2 * step))
        jumpers |= down & (enemies << step) & (empty << (2 * step))
    return jumpers


def legal(state: Ints, moves: Ints) -> int:
    n = 0
    jumpers = state[JUMPERS]
    if jumpers:
        while jumpers:
            n = _list_captures(state, lowest(jumpers), moves, n)
            jumpers = without_lowest(jumpers)
        return n
    steppers = _steppers(state, state[TURN])
    for direction in range(DIRECTIONS):
        pieces = steppers[direction]
        while pieces:
            moves[n] = lowest(pieces) | (direction << ROUTE_SHIFT)
            n += 1
            pieces = without_lowest(pieces)
    return n


@kernel
def _list_captures(state: Ints, origin: int, moves: Ints, n: int) -> int:
    """Append every whole chain of captures by one piece to the `n` moves so far, and return their new number.

    This is a depth-first search. Kernels cannot recurse, so the route serves as its stack.
    """
    seat = state[TURN]
    allowed = either(has(state[KINGS], origin), ALL_DIRECTIONS, FORWARDS[seat])
    enemies = state[SIDES + 1 - seat]
    empty = _empty_squares(state) | (1 << origin)

    square = origin
    route = JUMP
    untried = allowed & _jumps_from(square, enemies, empty)
    while untried or route != JUMP:
        if untried:
            direction = lowest(untried)
            step = STEPS[direction]
            enemies ^= 1 << (square + step)
            square += 2 * step
            route = (route << 2) | direction
            untried = allowed & _jumps_from(square, enemies, empty)
            if not untried:  # the chain ends here
                moves[n] = origin | (route << ROUTE_SHIFT)
                n += 1
        else:  # take back the last jump, and go on with the directions after it
            direction = route & DIRECTION_MASK
            step = STEPS[direction]
            enemies ^= 1 << (square - step)
            square -= 2 * step
            route >>= 2
            later_directions = ALL_DIRECTIONS << (direction + 1)
            untried = allowed & later_directions & _jumps_from(square, enemies, empty)
    return n


@inlined
def _jumps_from(square: int, enemies: int, empty: int) -> int:
    """Return the set of the directions in which a square has an enemy beside it and an empty square behind that."""
    directions = 0
    for direction in range(DIRECTIONS):
        step = STEPS[direction]
        directions |= (has(enemies, square + step) & has(empty, square + 2 * step)) << direction
    return directions


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Pick a random step without listing the steps. Captures are left to `legal`."""
    if state[JUMPERS]:
        return NO_MOVE
    # The steps are a set of two words, with half a word for each direction. No piece can step off the board, so the
    # pieces of one direction fit that, once their board is shifted down.
    up_left, up_right, down_left, down_right = _steppers(state, state[TURN])
    upwards = (up_left >> MARGIN) | (up_right << (32 - MARGIN))
    downwards = (down_left >> SECOND_ROW) | (down_right << (32 - SECOND_ROW))
    step = nth_of_pair(upwards, downwards, below(number, count(upwards) + count(downwards)))
    origin = (step & 31) + either(step < 64, MARGIN, SECOND_ROW)
    return origin | ((step >> 5) << ROUTE_SHIFT)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    origin = move & ORIGIN_MASK
    route = move >> ROUTE_SHIFT

    target = origin
    captured = 0
    if route < DIRECTIONS:
        target += STEPS[route]
    for shift in range(highest(route) - 2, -1, -2):  # each jump, from the first. A step has none
        step = STEPS[(route >> shift) & DIRECTION_MASK]
        captured |= 1 << (target + step)
        target += 2 * step

    both_ends = (1 << origin) ^ (1 << target)  # empty if a king has jumped in a circle
    kings = state[KINGS]
    clock = state[CLOCK]
    moved_king = has(kings, origin) == 1
    ours, theirs = both_sides(state, SIDES, seat)
    set_both_sides(state, SIDES, seat, ours ^ both_ends, theirs ^ captured)
    kings ^= either(moved_king, both_ends, 0)
    crowned = (1 << target) & HOME_ROW[1 - seat]
    state[KINGS] = (kings & ~captured) | crowned
    state[CLOCK] = either(moved_king & (captured == 0), clock + 1, 0)
    _start_turn(state, 1 - seat)


@inlined
def _start_turn(state: Ints, seat: int) -> None:
    """Give the seat the move, or end the match if it has none or the clock has run out."""
    jumpers = _jumpers(state, seat)
    steppers = _steppers(state, seat)
    state[TURN] = seat
    state[JUMPERS] = jumpers
    movable = jumpers | steppers[0] | steppers[1] | steppers[2] | steppers[3]
    if not movable:
        state[TURN] = OVER
        state[LEAD] = -1 if seat == 0 else 1
    elif state[CLOCK] >= FORTY_MOVES:
        state[TURN] = OVER


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Value material, with a capture in hand. The side ahead gains by exchanges, and by closing in with its kings."""
    lead = _material(state, 0) - _material(state, 1)
    if abs(lead) >= MAN:
        ahead = 0 if lead > 0 else 1
        penalty = HUNT * _hunting_distance(state[SIDES + ahead] & state[KINGS], state[SIDES + 1 - ahead])
        lead += -penalty if ahead == 0 else penalty
    pieces_left = count(state[SIDES] | state[SIDES + 1])
    weighted_lead = lead * (EXCHANGE_DAMPING + 24) / (EXCHANGE_DAMPING + pieces_left)
    return prospects(weighted_lead / THREE_IN_FOUR, seat)


@inlined
def _material(state: Ints, seat: int) -> int:
    """Add up what a seat's pieces are worth."""
    men = state[SIDES + seat] & ~state[KINGS]
    kings = state[SIDES + seat] & state[KINGS]
    worth = MAN * count(men) + KING * count(kings)
    worth += GUARD * count(men & HOME_ROW[seat]) + ADVANCED * count(men & FAR_HALF[seat])
    if state[TURN] == seat and state[JUMPERS]:
        worth += CAPTURE_IN_HAND
    return worth


@inlined
def _hunting_distance(hunters: int, prey: int) -> int:
    """Add up the distance from each piece of the board `hunters` to the nearest piece of the board `prey`."""
    total = 0
    while hunters:
        hunter = lowest(hunters)
        hunters = without_lowest(hunters)
        nearest = LONGEST_DISTANCE
        remaining = prey
        while remaining:
            nearest = min(nearest, DISTANCE[hunter, lowest(remaining)])
            remaining = without_lowest(remaining)
        total += nearest
    return total


def picture(state: Ints) -> str:
    """Draw the board, with x for the first seat, o for the second, and capitals for kings."""
    marks = {}
    for square, place in SQUARES.items():
        for seat, letter in enumerate("xo"):
            if has(state[SIDES + seat], square):
                marks[place] = letter.upper() if has(state[KINGS], square) else letter
    return grid(8, 8, lambda row, column: marks.get((row, column), "."))


def move_name(state: Ints, move: int) -> str:
    square = move & ORIGIN_MASK
    route = move >> ROUTE_SHIFT
    if route < DIRECTIONS:
        return f"{_name(square)}-{_name(square + STEPS[route])}"
    landings = [square]
    for shift in range(highest(route) - 2, -1, -2):
        square += 2 * STEPS[(route >> shift) & DIRECTION_MASK]
        landings.append(square)
    return "x".join(map(_name, landings))


def _name(square: int) -> str:
    return square_name(*SQUARES[square])
