"""Battleship's ships on a sea, and a guess at where a hidden fleet lies.

A square is 11 * row + column, so that a spare column parts the rows, and a set of squares is two words, low and high.
A *berth* is a ship's first square, plus UPRIGHT if it lies along a column. A *fleet* is a byte a ship, each a berth.
"""

import numpy as np

from simulate.bits import count, has, lowest, nth, shl, shr, word
from simulate.jit import Ints, inlined, kernel
from simulate.streams import below, draw, fraction

SIDE, STRIDE = 10, 11
LENGTHS = np.array([5, 4, 3, 3, 2])
SHIPS = len(LENGTHS)
UPRIGHT = 128
SQUARES = [STRIDE * row + column for row in range(SIDE) for column in range(SIDE)]

# What is known of a sea: the squares not shot at, those hit, and a cell for each ship. That is 0 while it floats, and
# then the square that sank it, above WAYS bits that tell in which ways through that square it could have lain on hits.
UNSHOT, HITS, WRECKS = 0, 2, 4
KNOWN = WRECKS + SHIPS
WAYS = 10

GUESSES = 32
COVER_WEIGHT = 3.0 ** np.arange(6)  # by the hits that a berth would explain: one ship is likelier than several


def _words(squares: list[int]) -> tuple[int, int]:
    members = sum(1 << square for square in squares)
    return word(members), members >> 64


def _hulls() -> Ints:
    """The squares of each ship in each berth. Where it would leave the sea, every bit is set, so it never fits."""
    hulls = np.full((SHIPS, 2 * UPRIGHT, 2), -1)
    for ship, length in enumerate(LENGTHS.tolist()):
        for square in SQUARES:
            if square % STRIDE + length <= SIDE:
                hulls[ship, square] = _words([square + i for i in range(length)])
            if square // STRIDE + length <= SIDE:
                hulls[ship, UPRIGHT + square] = _words([square + STRIDE * i for i in range(length)])
    return hulls


SEA_LOW, SEA_HIGH = _words(SQUARES)
HULLS = _hulls()


@inlined
def fits(ship: int, berth: int, low: int, high: int) -> bool:
    """Whether the ship would lie wholly on these squares."""
    return (HULLS[ship, berth, 0] & ~low | HULLS[ship, berth, 1] & ~high) == 0


@inlined
def berth_through(square: int, way: int) -> int:
    """The berth of a ship with `square` as its part `way // 2`, upright if `way` is odd. It may be off the sea."""
    first = square - (way >> 1) * (STRIDE if way & 1 else 1)
    return UPRIGHT * (way & 1) + first if first >= 0 else SIDE


@kernel
def any_berth(ship: int, low: int, high: int, number: int) -> tuple[int, int]:
    """A random berth on these squares, and how many there are. That may be none."""
    flat_low, flat_high, upright_low, upright_high = low, high, low, high
    for i in range(1, LENGTHS[ship]):
        flat_low &= shr(low, i) | shl(high, 64 - i)
        flat_high &= high >> i
        upright_low &= shr(low, STRIDE * i) | shl(high, 64 - STRIDE * i)
        upright_high &= high >> STRIDE * i
    flat = count(flat_low) + count(flat_high)
    berths = flat + count(upright_low) + count(upright_high)
    n = below(number, berths)
    base, low, high, n = (0, flat_low, flat_high, n) if n < flat else (UPRIGHT, upright_low, upright_high, n - flat)
    return base + (nth(low, n) if n < count(low) else 64 + nth(high, n - count(low))), berths


@kernel
def wreck(state: Ints, sea: int, ship: int, square: int) -> int:
    """What becomes known of a ship that a shot at `square` has just sunk."""
    ways = 0
    for way in range(2 * LENGTHS[ship]):
        ways |= fits(ship, berth_through(square, way), state[sea + HITS], state[sea + HITS + 1]) << way
    return square << WAYS | ways


@kernel
def likely_fleet(state: Ints, sea: int, ships: int, stream: Ints) -> int:
    """The first `ships` ships of a fleet that agrees with all that is known of the sea.

    One of several guesses is chosen, by the inverse of how likely each was to be made (importance resampling). That
    is close to uniform over such fleets; drawing blindly until one agrees would take far too long.
    """
    chosen, total, guesses = 0, 0.0, 0
    while guesses < GUESSES or total == 0:
        fleet, weight = _guess(state, sea, ships, stream)
        total += weight
        guesses += 1
        if fraction(draw(stream)) * total < weight:
            chosen = fleet
    return chosen


@kernel
def _guess(state: Ints, sea: int, ships: int, stream: Ints) -> tuple[int, float]:
    """Place the wrecks, then ships over the hits, then the rest. Returns a fleet and its weight, 0 at a dead end."""
    hits_low, hits_high = state[sea + HITS], state[sea + HITS + 1]
    low, high = state[sea + UNSHOT] | hits_low, state[sea + UNSHOT + 1] | hits_high  # where a ship can still go
    fleet, weight, waiting, sunk = 0, 1.0, (1 << ships) - 1, 0
    for ship in range(ships):
        sunk |= (state[sea + WRECKS + ship] != 0) << ship
    while waiting:
        if waiting & sunk:
            ship = lowest(waiting & sunk)
            known = state[sea + WRECKS + ship]
            ways = count(known & (1 << WAYS) - 1)
            berth = berth_through(known >> WAYS, nth(known, below(draw(stream), ways)))
            weight *= ways * fits(ship, berth, low, high)
        elif low & hits_low | high & hits_high:
            ship, berth, odds = _cover_a_hit(waiting, low, high, low & hits_low, high & hits_high, stream)
            weight *= odds
        else:
            ship = lowest(waiting)
            berth, berths = any_berth(ship, low, high, draw(stream))
            weight *= berths
        if weight == 0:
            return 0, 0.0
        low, high = low & ~HULLS[ship, berth, 0], high & ~HULLS[ship, berth, 1]
        fleet, waiting = fleet | berth << 8 * ship, waiting ^ 1 << ship
    return fleet, 0.0 if low & hits_low | high & hits_high else weight


@kernel
def _cover_a_hit(
    ships: int, low: int, high: int, hits_low: int, hits_high: int, stream: Ints
) -> tuple[int, int, float]:
    """One of `ships` in a berth over the first hit, still afloat, and 1 over the probability of that choice, or 0."""
    square = lowest(hits_low) if hits_low else 64 + lowest(hits_high)
    chosen_ship, chosen_berth, chosen_weight, total = 0, 0, 1.0, 0.0
    for ship in range(SHIPS):
        for way in range(2 * LENGTHS[ship] * has(ships, ship)):
            berth = berth_through(square, way)
            covered = count(HULLS[ship, berth, 0] & hits_low) + count(HULLS[ship, berth, 1] & hits_high)
            if fits(ship, berth, low, high) and covered < LENGTHS[ship]:
                total += COVER_WEIGHT[covered]
                if fraction(draw(stream)) * total < COVER_WEIGHT[covered]:
                    chosen_ship, chosen_berth, chosen_weight = ship, berth, COVER_WEIGHT[covered]
    return chosen_ship, chosen_berth, total / chosen_weight
