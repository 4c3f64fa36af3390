"""Nine men's morris. Each player places nine men, and then slides one at a time to a neighbouring empty point.

Closing a mill, or two at once, takes one enemy man, who may be in a mill only if all are. Choosing him is a further
move of the same player. A player who is down to three men flies to any empty point, and one who is down to two or
cannot move loses. Fifty slides or flights each without a mill are a draw, so there is no cap; repetition alone is not.

Moves are named like d2, d2-d3 and xd2.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.seats import both_sides, set_both_sides, sign_of
from simulate.games._shared.sets import list_word, nth_of_pair, pick_from_word
from simulate.games._shared.text import grid, square_name, stone_mark

# A board has a bit for each point, and so a byte for each ring:
#
#     6 -------- 5 -------- 4
#     |  14 --- 13 --- 12   |
#     |   |  22 21 20   |   |
#     7--15--23    19--11---3
#     |   |  16 17 18   |   |
#     |   8 ---- 9 --- 10   |
#     0 -------- 1 -------- 2
_RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
PLACES = [(3 + radius * up, 3 + radius * right) for radius in (3, 2, 1) for up, right in _RING]  # row and column
BOARD = 0xFFFFFF
RINGS = 0x010101  # the first point of each ring. Times a byte, it gives those points in all three rings
MIDDLES = 0xAA * RINGS  # the points on the spokes
ALL_BUT_LAST = 0x7F * RINGS  # the first seven points of each ring

MEN = BODY  # for each seat, a board
HANDS = MEN + 2  # for each seat, the men still to place
TAKING = HANDS + 2  # 1 if the mover has closed a mill and must take a man
CLOCK = TAKING + 1  # slides and flights since the last mill
LEAD = CLOCK + 1  # the result, for `award`

MEN_EACH = 9
FLYING = 3  # a player with so many men flies, and with fewer loses
FIFTY_MOVES = 100  # in plies
NOWHERE = 31  # a move is 32 * origin + target, and this is the origin when a man is placed or taken

# The evaluation counts in hundredths of a man.
MAN = 100
THREAT = 20  # for a mill that lacks one man
SLIDE = 6  # for each slide that is possible
THREE_IN_FOUR = 200  # the lead that is taken to score 75%


def _slide_moves() -> Ints:
    """Return the move of each slide, by 32 * direction + target. The directions are onward, back, in and out."""
    origins = np.zeros((4, 32), np.int64)
    for target in range(len(PLACES)):
        ring, place = divmod(target, 8)
        origins[:, target] = 8 * ring + (place - 1) % 8, 8 * ring + (place + 1) % 8, target - 8, target + 8
    return (32 * origins + np.arange(32)).ravel()


SLIDE_MOVES = _slide_moves()

# The lines on which a mill can stand, and for each point the two through it.
_SIDES = [side << 8 * ring for ring in range(3) for side in (0x07, 0x1C, 0x70, 0xC1)]
_SPOKES = [RINGS << middle for middle in (1, 3, 5, 7)]
MILLS = np.array([[line for line in _SIDES + _SPOKES if has(line, point)] for point in range(len(PLACES))])


def build() -> Game:
    start = new_state(LEAD + 1)
    start[HANDS : HANDS + 2] = MEN_EACH
    most_flights = FLYING * (len(PLACES) - 2 * FLYING)
    return Game(start=start, width=most_flights, identity=CLOCK, **functions_in(globals()))


@inlined
def _onward(men: int) -> int:
    """Return the board with each man moved to the next point of his ring."""
    return ((men & ALL_BUT_LAST) << 1) | ((men >> 7) & RINGS)


@inlined
def _back(men: int) -> int:
    """Return the board with each man moved to the previous point of his ring."""
    return ((men >> 1) & ALL_BUT_LAST) | ((men & RINGS) << 7)


@inlined
def _in_mills(men: int) -> int:
    """Return the men that stand in a mill."""
    full_sides = men & _onward(men) & _back(men) & MIDDLES  # each by its middle point
    full_spokes = men & (men >> 8) & (men >> 16) & MIDDLES  # each by its outer point
    return full_sides | _onward(full_sides) | _back(full_sides) | full_spokes * RINGS


@inlined
def _in_mill(men: int, point: int) -> bool:
    """Return whether one of the two lines through a point is full of these men."""
    return ((MILLS[point, 0] & ~men) == 0) | ((MILLS[point, 1] & ~men) == 0)


@inlined
def _empty(state: Ints) -> int:
    """Return the empty points."""
    return BOARD & ~(state[MEN] | state[MEN + 1])


@inlined
def _slides(men: int, empty: int) -> tuple[int, int]:
    """Return the set of slides, each 32 * direction + target, in two words: along the rings, and along the spokes."""
    onward = _onward(men) & empty
    back = _back(men) & empty
    inward = ((men & MIDDLES) << 8) & empty
    outward = ((men & MIDDLES) >> 8) & empty
    return onward | back << 32, inward | outward << 32


@inlined
def _choices(state: Ints) -> int:
    """Return the men that may be taken, or the points where one may be placed. There are none if a man must move."""
    if state[TAKING]:
        enemies = state[MEN + 1 - state[TURN]]
        outside_mills = enemies & ~_in_mills(enemies)
        return outside_mills if outside_mills else enemies
    return _empty(state) if state[HANDS + state[TURN]] else 0


def legal(state: Ints, moves: Ints) -> int:
    choices = _choices(state)
    if choices:
        return list_word(choices, 32 * NOWHERE, moves, 0)
    men = state[MEN + state[TURN]]
    empty = _empty(state)
    n = 0
    if count(men) == FLYING:
        while men:
            n = list_word(empty, 32 * lowest(men), moves, n)
            men = without_lowest(men)
        return n
    along_rings, along_spokes = _slides(men, empty)
    n = list_word(along_rings, 0, moves, n)
    n = list_word(along_spokes, 64, moves, n)
    for i in range(n):
        moves[i] = SLIDE_MOVES[moves[i]]
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    choices = _choices(state)
    if choices:
        return 32 * NOWHERE + pick_from_word(choices, number)
    men, _ = both_sides(state, MEN, state[TURN])
    empty = _empty(state)
    if count(men) == FLYING:
        index = below(number, FLYING * count(empty))
        return 32 * nth(men, index % FLYING) + nth(empty, index // FLYING)
    along_rings, along_spokes = _slides(men, empty)
    index = below(number, count(along_rings) + count(along_spokes))
    return SLIDE_MOVES[nth_of_pair(along_rings, along_spokes, index)]


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    origin, target = move >> 5, move & 31
    men, enemies = both_sides(state, MEN, seat)
    if state[TAKING]:
        set_both_sides(state, MEN, seat, men, enemies ^ (1 << target))
        state[TAKING] = state[CLOCK] = 0
    else:
        men ^= (1 << origin | 1 << target) & BOARD
        set_both_sides(state, MEN, seat, men, enemies)
        if origin == NOWHERE:
            state[HANDS + seat] -= 1
        else:
            state[CLOCK] += 1
        if _in_mill(men, target):
            state[TAKING] = 1
            return
    state[TURN] = 1 - seat
    if _has_lost(state, 1 - seat):
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)
    elif state[CLOCK] >= FIFTY_MOVES:
        state[TURN] = OVER


@inlined
def _has_lost(state: Ints, seat: int) -> bool:
    """Return whether the seat that is to move has too few men, or no move."""
    men, _ = both_sides(state, MEN, seat)
    in_hand = state[HANDS + seat]
    if count(men) + in_hand < FLYING:
        return True
    along_rings, along_spokes = _slides(men, _empty(state))
    return (along_rings | along_spokes | in_hand) == 0 and count(men) > FLYING


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by men, with one about to be taken counted as gone, by mills that lack one man, and by room to slide."""
    lead = MAN * sign_of(state[TURN]) if state[TAKING] else 0
    empty = _empty(state)
    for side in range(2):
        men = state[MEN + side]
        along_rings, along_spokes = _slides(men, empty)
        slides = count(along_rings) + count(along_spokes)
        threats = count(_two_and_a_gap(men, _onward(men), _back(men), empty, _onward(empty), _back(empty)))
        threats += count(_two_and_a_gap(men, men >> 8, men >> 16, empty, empty >> 8, empty >> 16))
        worth = MAN * (count(men) + state[HANDS + side]) + THREAT * threats + SLIDE * slides
        lead += sign_of(side) * worth
    return prospects(lead / THREE_IN_FOUR, seat)


@inlined
def _two_and_a_gap(man_a: int, man_b: int, man_c: int, gap_a: int, gap_b: int, gap_c: int) -> int:
    """Return the lines that have two men and an empty point.

    The arguments are the men and the empty points, each shifted in three ways, so that a line's points a, b and c all
    fall on one point of a spoke.
    """
    return ((gap_a & man_b & man_c) | (man_a & gap_b & man_c) | (man_a & man_b & gap_c)) & MIDDLES


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        if (row, column) in PLACES:
            return stone_mark(state[MEN], state[MEN + 1], PLACES.index((row, column)))
        if row == column:  # the middle of the board
            return " "
        return "-" if abs(row - 3) > abs(column - 3) else "|"

    return f"{grid(7, 7, mark)}\nIn hand: X {state[HANDS]}, O {state[HANDS + 1]}"


def move_name(state: Ints, move: int) -> str:
    origin, target = divmod(move, 32)
    target_name = square_name(*PLACES[target])
    if state[TAKING]:
        return f"x{target_name}"
    if origin == NOWHERE:
        return target_name
    return f"{square_name(*PLACES[origin])}-{target_name}"
