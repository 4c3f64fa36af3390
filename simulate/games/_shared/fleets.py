"""Battleship's ships on a sea, and what its shots make known.

A square is 11 * row + column. The spare eleventh column keeps a ship from running on into the next row:

          a    b    c   ...    j
     1    0    1    2          9
     2   11   12   13         20
    ...
    10   99  100  101        108

A set of squares takes two words: `low` has the squares 0 to 63, and `high` has the rest. A *berth* is where a ship
lies: its first square, plus UPRIGHT if it lies along a column. A *fleet* is a word with a byte for each ship's berth.

A ship of length n can lie across a given square in 2 * n *ways*. In way w, the square is the ship's part w // 2, and
the ship is upright if w is odd.
"""

import numpy as np

from simulate.compiler.bits import count, nth, shl, shr, word
from simulate.compiler.jit import Ints, inlined, kernel
from simulate.core.rng import below

SIDE = 10
STRIDE = SIDE + 1
SQUARES = [STRIDE * row + column for row in range(SIDE) for column in range(SIDE)]
LOW, HIGH = 0, 1  # the two words of a set of squares

LENGTHS = np.array([5, 4, 3, 3, 2])
SHIPS = len(LENGTHS)
UPRIGHT = 128
BERTHS = 2 * UPRIGHT  # every berth is below this
OFF_THE_SEA = SIDE  # a berth in the spare column, where no ship fits

# The cells that hold what both seats know of a sea, counted from the sea's first cell.
UNSHOT = 0  # the set of the squares not yet shot at
HITS = UNSHOT + 2  # the set of the squares where a ship was hit
WRECKS = HITS + 2  # for each ship: 0 while it floats, and then the result of `wreck`
KNOWN = WRECKS + SHIPS  # the number of these cells

WAYS = 10  # the most ways in which a ship can lie across a square


def _as_set(squares: list[int]) -> tuple[int, int]:
    """Return the low and the high word of a set of squares."""
    members = sum(1 << square for square in squares)
    return word(members), members >> 64


def _hulls() -> Ints:
    """Tabulate the squares that each ship covers in each berth.

    Where the ship would leave the sea, every bit is set, so that it fits nowhere.
    """
    hulls = np.full((SHIPS, BERTHS, 2), -1)
    for ship, length in enumerate(LENGTHS.tolist()):
        for square in SQUARES:
            row, column = divmod(square, STRIDE)
            if column + length <= SIDE:
                hulls[ship, square] = _as_set([square + part for part in range(length)])
            if row + length <= SIDE:
                hulls[ship, UPRIGHT + square] = _as_set([square + STRIDE * part for part in range(length)])
    return hulls


SEA_LOW, SEA_HIGH = _as_set(SQUARES)
HULLS = _hulls()  # by ship, berth and word


@inlined
def berth_in(fleet: int, ship: int) -> int:
    """Return the berth of one ship of a fleet."""
    return (fleet >> (8 * ship)) & 0xFF


@inlined
def with_ship(fleet: int, ship: int, berth: int) -> int:
    """Return the fleet with one more ship placed."""
    return fleet | (berth << (8 * ship))


@inlined
def fits(ship: int, berth: int, low: int, high: int) -> bool:
    """Tell whether a ship in this berth would lie wholly on the set of squares `low`, `high`."""
    outside = (HULLS[ship, berth, LOW] & ~low) | (HULLS[ship, berth, HIGH] & ~high)
    return outside == 0


@inlined
def berth_through(square: int, way: int) -> int:
    """Return the berth of a ship that lies across `square` in the given way. The ship may not fit there."""
    part = way >> 1
    upright = way & 1
    step = STRIDE if upright else 1
    first_square = square - part * step
    if first_square < 0:
        return OFF_THE_SEA
    return UPRIGHT + first_square if upright else first_square


@inlined
def _first_squares(length: int, step: int, low: int, high: int) -> tuple[int, int]:
    """Return the squares of a set at which a line of `length` of its squares begins, each `step` after the last."""
    first_low, first_high = low, high
    for part in range(1, length):
        distance = step * part  # shift the two words down by this, as one long word
        first_low &= shr(low, distance) | shl(high, 64 - distance)
        first_high &= high >> distance
    return first_low, first_high


@inlined
def _nth_square(low: int, high: int, n: int) -> int:
    """Return the square of a set that has `n` of the set's squares below it."""
    if n < count(low):
        return nth(low, n)
    return 64 + nth(high, n - count(low))


@kernel
def any_berth(ship: int, low: int, high: int, number: int) -> tuple[int, int]:
    """Use a random number to pick a berth for a ship on the set of squares `low`, `high`.

    Returns the berth, and how many there were to pick from. If there were none, the berth means nothing.
    """
    flat_low, flat_high = _first_squares(LENGTHS[ship], 1, low, high)
    upright_low, upright_high = _first_squares(LENGTHS[ship], STRIDE, low, high)
    flat_berths = count(flat_low) + count(flat_high)
    all_berths = flat_berths + count(upright_low) + count(upright_high)
    index = below(number, all_berths)
    if index < flat_berths:
        return _nth_square(flat_low, flat_high, index), all_berths
    return UPRIGHT + _nth_square(upright_low, upright_high, index - flat_berths), all_berths


@kernel
def wreck(state: Ints, sea: int, ship: int, square: int) -> int:
    """Return what becomes known of a ship that a shot at `square` has just sunk, in the sea that begins at cell `sea`.

    The low WAYS bits are the set of the ways in which the ship could lie across that square on hits alone. The square
    stands above them.
    """
    hits_low, hits_high = state[sea + HITS + LOW], state[sea + HITS + HIGH]
    ways = 0
    for way in range(2 * LENGTHS[ship]):
        if fits(ship, berth_through(square, way), hits_low, hits_high):
            ways |= 1 << way
    return (square << WAYS) | ways
