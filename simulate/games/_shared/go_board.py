"""The board of Go: stones, their chains and their liberties, kept up to date move by move.

A point is 20 * (row + 1) + column + 1 on every size of board, which leaves a border of EDGE points all round:

     #   #   #   #
     #  41  42  43  ...      row 2
     #  21  22  23  ...      row 1
     #   #   #   #

Each point has two cells in the position, its *stone* and its *tally*:

    stone    bits 16 and up       2 to 15                 0 and 1
             the next point       the chain's head        the colour

    tally    bits 54 and up       28 to 53                10 to 27             0 to 9
             number of stones     liberties' squares      liberties' sum       number of liberties

The stones of a chain form a ring, each pointing to the next, and one of them is the chain's *head*. The head and the
colour together identify the chain. Only the head's tally counts. Empty points and the border have head 0, whose tally
takes updates that nobody reads, so no update has to ask first whether there is a stone.

A tally counts a liberty once for each stone beside it (pseudo-liberties), so joining two chains is one addition. All of
a chain's liberties are the same point just when number * squares = sum * sum.

A point is *enclosed* if no empty point is beside it. Only captures from enclosed points are checked for superko, so
that all other moves cost nothing more.

The colours beside a point cannot be predicted, so the loops over its four sides join their conditions with `&` and `|`,
which do not branch as `and` and `or` do. A *set of sides* has a bit for each index of SIDES.
"""

import numpy as np

from simulate.compiler.bits import bit, lowest, shl, without_lowest
from simulate.compiler.jit import Ints, inlined, kernel
from simulate.core.game import BODY, new_state
from simulate.core.rng import scramble
from simulate.games._shared.sets import toggle

WORDS = 7  # the cells that a set of points takes
REMEMBERED = 64  # the number of boards that are kept for superko
NO_KO = 0

# The cells of a position.
KO = BODY  # the point that may not be retaken at once, or NO_KO
PASSES = KO + 1  # the number of passes in a row
VACANT = PASSES + 1  # the set of the empty points
BLACK_STONES = VACANT + WORDS  # the set of Black's stones; with the cells before it, it identifies a position
SIZE = BLACK_STONES + WORDS  # the length of the board's side
TWICE_KOMI = SIZE + 1
FILL_EYES = TWICE_KOMI + 1  # 1 if players may fill their own eyes
VACANCIES = FILL_EYES + 1  # the number of empty points
LEAD = VACANCIES + 1  # once the match is over, Black's lead in half points
MOVES_LEFT = LEAD + 1  # the number of moves until the match is scored as it stands
HASH = MOVES_LEFT + 1  # a Zobrist hash of the stones
OLDEST = HASH + 1  # the place in HISTORY that is written next
HISTORY = OLDEST + 1  # a ring of the hashes of the boards that the latest captures from enclosed points left
POINTS = HISTORY + REMEMBERED  # each point's stone and tally

STRIDE = 20
SIDES = np.array([-STRIDE, -1, 1, STRIDE])
CORNERS = np.array([-STRIDE - 1, -STRIDE + 1, STRIDE - 1, STRIDE + 1])

EMPTY, BLACK, WHITE, EDGE = range(4)  # BLACK and WHITE are single bits, so `|` makes a set of them

# The fields of a stone.
COLOUR_MASK = 0b11
CHAIN_MASK = 0xFFFF  # the head and the colour
HEAD_SHIFT = 2
NEXT_SHIFT = 16

# The fields of a tally, which have room for all 684 pairs of neighbours.
SUM_SHIFT = 10
SQUARES_SHIFT = 28
STONES_SHIFT = 54
NUMBER_MASK = (1 << SUM_SHIFT) - 1
SUM_MASK = (1 << (SQUARES_SHIFT - SUM_SHIFT)) - 1
SQUARES_MASK = (1 << (STONES_SHIFT - SQUARES_SHIFT)) - 1
ONE_STONE = 1 << STONES_SHIFT

_POINT_COUNT = 21 * STRIDE + 1  # on the largest board, with its border
# What a liberty at each point adds to a tally.
_LIBERTY = np.array([1 | (point << SUM_SHIFT) | (point**2 << SQUARES_SHIFT) for point in range(_POINT_COUNT)])
_ZOBRIST = np.array([scramble(index) for index in range(4 * _POINT_COUNT)])


def point_at(row: int, column: int) -> int:
    """Return the point in a row and a column, both counted from 0."""
    return STRIDE * (row + 1) + column + 1


def empty_board(size: int) -> Ints:
    """Make a position without stones, on a board of `size` by `size` points."""
    points_with_border = STRIDE * (size + 2) + 1
    state = new_state(POINTS + 2 * points_with_border)
    state[SIZE] = size
    state[VACANCIES] = size * size
    state[POINTS::2] = EDGE
    for row, column in np.ndindex(size, size):
        point = point_at(row, column)
        state[_stone_cell(point)] = EMPTY
        toggle(state, VACANT, point)
    return state


@inlined
def _stone_cell(point: int) -> int:
    """Return the cell of a point's stone. The point's own tally is in the next cell."""
    return POINTS + 2 * point


@inlined
def _tally_cell(stone: int) -> int:
    """Return the cell of the tally of a chain, given the chain or the value of any of its stones."""
    head = (stone & CHAIN_MASK) >> HEAD_SHIFT
    return POINTS + 1 + 2 * head


@inlined
def _stone_hash(point: int, colour: int) -> int:
    """Return the random number that stands for one stone in the hash of a board."""
    return _ZOBRIST[(point << 2) | colour]


@inlined
def colour_at(state: Ints, point: int) -> int:
    """Return what is on a point: EMPTY, BLACK, WHITE or EDGE."""
    return state[_stone_cell(point)] & COLOUR_MASK


@inlined
def black_less_white(colours: int) -> int:
    """Return 1 for the set of colours that holds only BLACK, -1 for only WHITE, and 0 for both or neither."""
    return (colours & BLACK) - (colours >> 1)


@inlined
def in_atari(state: Ints, point: int) -> bool:
    """Tell whether the chain of the stone on `point` has only one liberty."""
    tally = state[_tally_cell(state[_stone_cell(point)])]
    number = tally & NUMBER_MASK
    total = (tally >> SUM_SHIFT) & SUM_MASK
    squares = (tally >> SQUARES_SHIFT) & SQUARES_MASK
    return number * squares == total * total


@inlined
def playable(state: Ints, point: int, colour: int) -> bool:
    """Tell whether a stone of `colour` may go on an empty point."""
    return _beside_empty(state, point) or _playable_when_enclosed(state, point, colour)


@inlined
def _beside_empty(state: Ints, point: int) -> bool:
    """Tell whether any of the four points beside `point` is empty."""
    any_empty = False
    for side in range(4):
        any_empty |= colour_at(state, point + SIDES[side]) == EMPTY
    return any_empty


@inlined
def _is_eye(state: Ints, point: int, enemy: int) -> bool:
    """Tell whether an enclosed point is an eye of the side that plays against the colour `enemy`."""
    beside_enemy = False
    on_edge = False
    enemy_corners = 0
    for side in range(4):
        beside_enemy |= colour_at(state, point + SIDES[side]) == enemy
        corner = colour_at(state, point + CORNERS[side])
        on_edge |= corner == EDGE
        enemy_corners += 1 if corner == enemy else 0
    tolerated_corners = 0 if on_edge else 1
    return (not beside_enemy) & (enemy_corners <= tolerated_corners)


@kernel
def _playable_when_enclosed(state: Ints, point: int, colour: int) -> bool:
    """Tell whether a stone may go on an enclosed point. It must capture, or join a chain that has another liberty."""
    enemy = BLACK + WHITE - colour
    forbidden_eye = _is_eye(state, point, enemy) & (state[FILL_EYES] == 0)
    joins_safe_chain = False
    captured_sides = 0
    for side in range(4):
        neighbour = point + SIDES[side]
        neighbour_colour = colour_at(state, neighbour)
        last_liberty = in_atari(state, neighbour)
        joins_safe_chain |= (neighbour_colour == colour) & (not last_liberty)
        if (neighbour_colour == enemy) & last_liberty:
            captured_sides |= 1 << side
    if captured_sides:
        return point != state[KO] and not _repeats(state, point, colour, captured_sides)
    return joins_safe_chain & (not forbidden_eye)


@kernel
def _repeats(state: Ints, point: int, colour: int, captured_sides: int) -> bool:
    """Tell whether a stone that captures the chains on a set of its sides would leave a board that is in HISTORY."""
    board_hash = state[HASH] ^ _stone_hash(point, colour)
    while captured_sides:
        stone = state[_stone_cell(point + SIDES[lowest(captured_sides)])]
        for side in range(4):  # one chain may lie on several sides
            if state[_stone_cell(point + SIDES[side])] & CHAIN_MASK == stone & CHAIN_MASK:
                captured_sides &= ~(1 << side)
        for _ in range(state[_tally_cell(stone)] >> STONES_SHIFT):
            next_point = stone >> NEXT_SHIFT
            board_hash ^= _stone_hash(next_point, stone & COLOUR_MASK)
            stone = state[_stone_cell(next_point)]
    seen = False
    for cell in range(HISTORY, HISTORY + REMEMBERED):
        seen |= state[cell] == board_hash
    return seen


@inlined
def put_stone(state: Ints, point: int, colour: int) -> None:
    """Play a stone, with its captures. Joining one chain or none, as most stones do, takes no branch."""
    toggle(state, VACANT, point)
    state[BLACK_STONES + (point >> 6)] |= shl(colour & BLACK, point & 63)  # this adds the point if the stone is black
    state[VACANCIES] -= 1
    state[KO] = NO_KO
    state[HASH] ^= _stone_hash(point, colour)

    # Take this liberty from the neighbours. Meanwhile find the new stone's liberties, a chain for it, and its captures.
    enemy = BLACK + WHITE - colour
    own_chain = (point << HEAD_SHIFT) | colour
    chain = own_chain
    tally_gain = ONE_STONE
    captured_sides = 0
    for side in range(4):
        neighbour = point + SIDES[side]
        stone = state[_stone_cell(neighbour)]
        tally = state[_tally_cell(stone)] - _LIBERTY[point]
        state[_tally_cell(stone)] = tally
        # Minus a truth value is a mask of all bits or none. Without branching, the next two lines say:
        # if the neighbour is empty, add it as a liberty; if it is a friend, take its chain.
        tally_gain += _LIBERTY[neighbour] & -int(stone == EMPTY)
        chain ^= (chain ^ stone) & CHAIN_MASK & -int(stone & COLOUR_MASK == colour)
        if (stone & COLOUR_MASK == enemy) & (tally & NUMBER_MASK == 0):
            captured_sides |= 1 << side

    # The stone becomes a ring of its own, and is then spliced in after the chain's head, which may be itself.
    state[_stone_cell(point)] = own_chain | (point << NEXT_SHIFT)
    state[_tally_cell(own_chain)] = 0
    head_cell = _stone_cell(chain >> HEAD_SHIFT)
    state[_stone_cell(point)] = state[head_cell]
    state[head_cell] = chain | (point << NEXT_SHIFT)
    state[_tally_cell(chain)] += tally_gain

    unjoined_sides = 0
    for side in range(4):
        stone = state[_stone_cell(point + SIDES[side])]
        if (stone & COLOUR_MASK == colour) & (stone & CHAIN_MASK != chain):
            unjoined_sides |= 1 << side
    while unjoined_sides:
        _join(state, point, point + SIDES[lowest(unjoined_sides)])
        unjoined_sides = without_lowest(unjoined_sides)
    if captured_sides:
        _capture(state, point, captured_sides)


@kernel
def _join(state: Ints, first_point: int, second_point: int) -> None:
    """Merge the chains of the stones on two points, under the head of the larger chain."""
    first_cell, second_cell = _stone_cell(first_point), _stone_cell(second_point)
    large = state[first_cell] & CHAIN_MASK
    small = state[second_cell] & CHAIN_MASK
    if large == small:
        return
    if state[_tally_cell(large)] < state[_tally_cell(small)]:  # the number of stones is a tally's highest field
        large, small = small, large
    state[_tally_cell(large)] += state[_tally_cell(small)]

    point = small >> HEAD_SHIFT
    for _ in range(state[_tally_cell(small)] >> STONES_SHIFT):
        state[_stone_cell(point)] ^= large ^ small  # replace the one chain by the other, and keep the link
        point = state[_stone_cell(point)] >> NEXT_SHIFT
    # Exchanging two links makes the two rings one.
    state[first_cell], state[second_cell] = state[second_cell], state[first_cell]


@kernel
def _capture(state: Ints, captor: int, sides: int) -> None:
    """Remove the chains on a set of sides of the stone just played. It is a ko if one lone stone has taken another."""
    vacancies_before = state[VACANCIES]
    enclosed = not _beside_empty(state, captor)
    point = 0
    while sides:
        point = captor + SIDES[lowest(sides)]
        sides = without_lowest(sides)
        _remove_chain(state, point)

    took_one_stone = state[VACANCIES] == vacancies_before + 1
    alone_in_atari = state[_tally_cell(state[_stone_cell(captor)])] == ONE_STONE + _LIBERTY[point]
    state[KO] = point if took_one_stone & alone_in_atari else NO_KO
    if enclosed:
        state[HISTORY + state[OLDEST]] = state[HASH]
        state[OLDEST] = (state[OLDEST] + 1) % REMEMBERED


@inlined
def _remove_chain(state: Ints, point: int) -> None:
    """Take the chain on a point off the board, and give its neighbours their liberties. An empty point stays empty."""
    stones = state[_tally_cell(state[_stone_cell(point)])] >> STONES_SHIFT
    state[VACANCIES] += stones
    for _ in range(stones):
        next_point = state[_stone_cell(point)] >> NEXT_SHIFT
        state[HASH] ^= _stone_hash(point, colour_at(state, point))
        state[_stone_cell(point)] = EMPTY
        toggle(state, VACANT, point)
        state[BLACK_STONES + (point >> 6)] &= ~bit(point & 63)
        for side in range(4):
            neighbour_stone = state[_stone_cell(point + SIDES[side])]
            state[_tally_cell(neighbour_stone)] += _LIBERTY[point]
        point = next_point


@kernel
def area_lead(state: Ints) -> int:
    """Return Black's area less White's.

    An empty point has no use for its tally, so that cell is borrowed for the set of colours that the point reaches.
    These sets spread from point to point until none changes.
    """
    last_point = (STRIDE + 1) * state[SIZE]
    for point in range(last_point + 1):
        if colour_at(state, point) == EMPTY:
            state[_stone_cell(point) + 1] = 0

    changed = True
    while changed:
        changed = False
        for i in range(WORDS):
            vacant = state[VACANT + i]
            while vacant:
                point = 64 * i + lowest(vacant)
                vacant = without_lowest(vacant)
                colours = 0
                for side in range(4):
                    colours |= _colours_reached(state, point + SIDES[side])
                changed |= colours != state[_stone_cell(point) + 1]
                state[_stone_cell(point) + 1] = colours

    lead = 0
    for point in range(last_point + 1):
        lead += black_less_white(_colours_reached(state, point))
    return lead


@inlined
def _colours_reached(state: Ints, point: int) -> int:
    """Return a set of colours for `area_lead`: a stone's own, those that an empty point reaches, or none at the edge.

    The two cases are selected by masks, because a branch on the colour would often be mispredicted.
    """
    colour = colour_at(state, point)
    of_stone = colour & -int(colour != EDGE)
    of_empty_point = state[_stone_cell(point) + 1] & -int(colour == EMPTY)
    return of_stone | of_empty_point
