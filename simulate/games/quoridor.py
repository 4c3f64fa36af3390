"""Quoridor for two, on 9 by 9. The pawns start on e1 and e9, and the first to reach the far row wins.

A turn steps the pawn along a row or column, or places one of the player's ten walls. A wall is two squares long, may
not cross or overlap another, and must leave each pawn a way to its goal, pawns aside. A pawn leaps an adjacent one:
straight on, or to either side of it where a wall or the edge is behind. Repetition is not a draw, but a match is capped
at 3,000 moves, which is long because random pawns wander.

A pawn's move is named by its target, such as e2. A wall is named by the lowest and leftmost of its four squares, and
whether it is horizontal or vertical: e3h, e3v.
"""

import numpy as np

from simulate.compiler.bits import bit, count, has, lowest, nth, shl, shr, without_lowest, word
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, scramble
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import holds, list_word, nth_of_set, pick_from_word, toggle
from simulate.games._shared.text import FILES, square_name

# A square is 9 * row + column, and a set of squares takes two words. A wall is 64 * vertical + 8 * row + column.
PAWNS = BODY  # for each seat, a square
STOCKS = PAWNS + 2  # for each seat, the walls in hand
WALLS = STOCKS + 2  # the set of walls placed: a word of horizontal ones, and a word of vertical ones
OPEN = WALLS + 2  # for each direction, the set of squares that can be left that way
LEAD = OPEN + 8  # the result, for `award`

NORTH, EAST, SOUTH, WEST = range(4)  # so a direction's opposite is 2 further on
STEPS = np.array([9, 1, -9, -1])  # by direction
STARTS = (4, 76)  # e1 and e9
GOALS = np.array([[0, 0x1FF << 8], [0x1FF, 0]])  # for each seat, the set of squares of the far row
WALLS_EACH = 10

PAWN_MOVE = 128  # a move is a wall, or this plus the pawn's target
MOST_PAWN_MOVES = 5
CAP = 3000
NO_WAY = 81  # the distance of a pawn that is shut in

# A pawn's *option* is a direction to step in, or a direction plus one of these leaps.
STRAIGHT_LEAP, RIGHT_LEAP, LEFT_LEAP = 4, 8, 12
OFFSETS = np.concatenate([STEPS, 2 * STEPS, STEPS + np.roll(STEPS, -1), STEPS + np.roll(STEPS, 1)])  # by option
TOWARDS = np.zeros(2 * 81, np.int64)  # by 81 plus the difference of two squares, the direction of that step as a bit
TOWARDS[81 + STEPS] = 1 << NORTH, 1 << EAST, 1 << SOUTH, 1 << WEST

# The outer rows and columns of a word of walls.
BOTTOM, TOP = 0xFF, word(0xFF << 56)
LEFT, RIGHT = 0x0101010101010101, word(0x8080808080808080)

WALL_WORTH = 0.8  # in the evaluation, a wall in hand is worth this many steps
THREE_IN_FOUR = 3  # the lead in steps that is taken to score 75%


def build() -> Game:
    start = new_state(LEAD + 1)
    start[PAWNS : PAWNS + 2] = STARTS
    start[STOCKS : STOCKS + 2] = WALLS_EACH
    for square in range(81):
        row, column = divmod(square, 9)
        for direction, is_open in ((NORTH, row < 8), (EAST, column < 8), (SOUTH, row > 0), (WEST, column > 0)):
            if is_open:
                toggle(start, OPEN + 2 * direction, square)
    return Game(start=start, width=PAWN_MOVE + MOST_PAWN_MOVES, cap=CAP, identity=OPEN, **functions_in(globals()))


@kernel
def _exits(state: Ints, square: int) -> int:
    """Return the set of directions that no wall or edge closes from a square."""
    exits = 0
    for direction in range(4):
        exits |= holds(state, OPEN + 2 * direction, square) << direction
    return exits


@inlined
def _pawn_options(state: Ints) -> int:
    """Return the set of options of the mover's pawn."""
    pawn = state[PAWNS + state[TURN]]
    other_pawn = state[PAWNS + 1 - state[TURN]]
    exits = _exits(state, pawn)
    facing = exits & TOWARDS[81 + other_pawn - pawn]  # the direction in which the other pawn is in the way, if any
    if not facing:
        return exits
    steps = exits ^ facing
    beyond = _exits(state, other_pawn) * 0x11  # the four bits twice over, so that a shift turns the directions round
    if beyond & facing:
        return steps | facing << STRAIGHT_LEAP
    to_the_right = (beyond >> 1) & facing
    to_the_left = (beyond >> 3) & facing
    return steps | to_the_right << RIGHT_LEAP | to_the_left << LEFT_LEAP


@inlined
def _pawn_move(state: Ints, option: int) -> int:
    """Return the move for an option of the mover's pawn."""
    return PAWN_MOVE + state[PAWNS + state[TURN]] + OFFSETS[option]


@kernel
def _toggle_wall(state: Ints, wall: int) -> None:
    """Close the ways through a wall, or open them again."""
    vertical = wall >> 6
    row, column = (wall >> 3) & 7, wall & 7
    square = 9 * row + column
    direction = EAST if vertical else NORTH
    along = 9 if vertical else 1
    for near in (square, square + along):
        toggle(state, OPEN + 2 * direction, near)
        toggle(state, OPEN + 2 * (direction + 2), near + STEPS[direction])


@kernel
def _distance(state: Ints, seat: int) -> int:
    """Return the steps from the seat's pawn to its goal, or NO_WAY, by a flood fill."""
    pawn = state[PAWNS + seat]
    low, high = (bit(pawn), 0) if pawn < 64 else (0, bit(pawn - 64))  # the two words of the squares reached
    steps = 0
    while not (low & GOALS[seat, 0]) | (high & GOALS[seat, 1]):
        wider_low, wider_high = low, high
        for direction in range(2):  # north with south, and east with west
            by = 9 if direction == NORTH else 1
            there = OPEN + 2 * direction
            back = OPEN + 2 * (direction + 2)
            up_low, up_high = low & state[there], high & state[there + 1]
            down_low, down_high = low & state[back], high & state[back + 1]
            # Shift both words as one number: what leaves one word enters the other.
            wider_low |= shl(up_low, by) | shr(down_low, by) | shl(down_high, 64 - by)
            wider_high |= shl(up_high, by) | shr(down_high, by) | shr(up_low, 64 - by)
        if wider_low == low and wider_high == high:
            return NO_WAY
        low, high = wider_low, wider_high
        steps += 1
    return steps


@kernel
def _room(state: Ints, vertical: int) -> tuple[int, int]:
    """Return two words of horizontal or of vertical walls: those that fit, and those that could shut a pawn in.

    A wall can shut a pawn in only if two of its ends and its middle touch another wall or an edge.
    """
    across, upright = state[WALLS], state[WALLS + 1]
    along_rows = shl(across & ~RIGHT, 1) | shr(across & ~LEFT, 1)  # the ends of the walls that are placed
    along_columns = shl(upright, 8) | shr(upright, 8)
    touched = across | upright | along_rows | along_columns
    if vertical:
        overlaps = along_columns
        one_end = shl(touched, 8) | BOTTOM
        other_end = shr(touched, 8) | TOP
    else:
        overlaps = along_rows
        one_end = shl(touched, 1) | LEFT
        other_end = shr(touched, 1) | RIGHT
    fitting = ~(across | upright | overlaps)
    risky = (one_end & other_end) | (touched & (one_end | other_end))
    return fitting, risky


@kernel
def _shuts_in(state: Ints, wall: int) -> bool:
    """Return whether a wall would leave either pawn without a way to its goal."""
    _toggle_wall(state, wall)
    shut = _distance(state, 0) == NO_WAY or _distance(state, 1) == NO_WAY
    _toggle_wall(state, wall)
    return shut


def legal(state: Ints, moves: Ints) -> int:
    n = list_word(_pawn_options(state), 0, moves, 0)
    for i in range(n):
        moves[i] = _pawn_move(state, moves[i])
    if state[STOCKS + state[TURN]] == 0:
        return n
    for vertical in range(2):
        fitting, risky = _room(state, vertical)
        risky &= fitting
        while risky:
            if _shuts_in(state, 64 * vertical + lowest(risky)):
                fitting ^= bit(lowest(risky))
            risky = without_lowest(risky)
        n = list_word(fitting, 64 * vertical, moves, n)
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Draw among the pawn's moves and the walls that fit, and look for a way round only the wall drawn."""
    options = _pawn_options(state)
    if not state[STOCKS + state[TURN]]:
        return _pawn_move(state, pick_from_word(options, number))
    fitting, risky = 0, 2  # where these two sets of walls begin in `moves`
    walls = 0
    for vertical in range(2):
        moves[fitting + vertical], moves[risky + vertical] = _room(state, vertical)
        walls += count(moves[fitting + vertical])
    while True:
        index = below(number, walls + count(options))
        if index >= walls:
            return _pawn_move(state, nth(options, index - walls))
        wall = nth_of_set(moves, fitting, 2, index)
        if not (holds(moves, risky, wall) and _shuts_in(state, wall)):
            return wall
        number = scramble(number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    state[TURN] = 1 - seat
    if move < PAWN_MOVE:
        state[STOCKS + seat] -= 1
        toggle(state, WALLS, move)
        _toggle_wall(state, move)
        return
    square = move - PAWN_MOVE
    state[PAWNS + seat] = square
    if has(GOALS[seat, square >> 6], square & 63):
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lead in the race, where the move is worth half a step, and by the walls in hand."""
    race = _distance(state, 1) - _distance(state, 0) + 0.5 * sign_of(state[TURN])
    return prospects((race + WALL_WORTH * (state[STOCKS] - state[STOCKS + 1])) / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    # Squares are two lines and four characters apart, which leaves room for the walls between them.
    canvas = np.full((17, 33), " ")
    canvas[::2, ::4] = "."
    for vertical, row, column in np.ndindex(2, 8, 8):
        if has(state[WALLS + vertical], 8 * row + column):
            y, x = 2 * row + 1, 4 * column + 2
            if vertical:
                canvas[y - 1 : y + 2, x] = "|"
            else:
                canvas[y, x - 2 : x + 3] = "-"
    for seat, mark in enumerate("XO"):
        row, column = divmod(state[PAWNS + seat], 9)
        canvas[2 * row, 4 * column] = mark
    lines = []
    for y in reversed(range(len(canvas))):
        label = "" if y % 2 else str(y // 2 + 1)
        lines.append(f"{label:>2} {''.join(canvas[y])}".rstrip())
    lines.append("   " + "   ".join(FILES[:9]))
    lines.append(f"Walls in hand: X {state[STOCKS]}, O {state[STOCKS + 1]}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if move >= PAWN_MOVE:
        return square_name(*divmod(move - PAWN_MOVE, 9))
    vertical, place = divmod(move, 64)
    return square_name(*divmod(place, 8)) + ("v" if vertical else "h")
