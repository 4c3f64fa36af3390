"""Guessing where a hidden fleet lies in Battleship, in keeping with all that is known of its sea.

`fleets.py` explains berths, ways, fleets, and the two words of a set of squares.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, nth
from simulate.compiler.jit import Ints, kernel
from simulate.core.rng import below, draw, fraction
from simulate.games._shared.fleets import (
    HIGH,
    HITS,
    HULLS,
    LENGTHS,
    LOW,
    SHIPS,
    UNSHOT,
    WAYS,
    WRECKS,
    any_berth,
    berth_through,
    fits,
    with_ship,
)

GUESSES = 32
COVER_WEIGHT = 3.0 ** np.arange(6)  # by the number of hits that a berth explains: one ship is likelier than several


@kernel
def likely_fleet(state: Ints, sea: int, ships: int, stream: Ints) -> int:
    """Draw a fleet of the first `ships` ships that agrees with all that is known of the sea at cell `sea`.

    One of several guesses is chosen, by the inverse of how likely each was to be made (importance resampling). That
    is close to uniform over such fleets; drawing blindly until one agrees would take far too long.
    """
    chosen = 0
    total_weight = 0.0
    guesses = 0
    while guesses < GUESSES or total_weight == 0:
        fleet, weight = _guess(state, sea, ships, stream)
        total_weight += weight
        guesses += 1
        if fraction(draw(stream)) * total_weight < weight:
            chosen = fleet
    return chosen


@kernel
def _guess(state: Ints, sea: int, ships: int, stream: Ints) -> tuple[int, float]:
    """Place the sunk ships, then ships over the remaining hits, and then the rest.

    Returns the fleet and its weight, which is the inverse of the probability of this guess, or 0 at a dead end.
    """
    hits_low, hits_high = state[sea + HITS + LOW], state[sea + HITS + HIGH]
    free_low = state[sea + UNSHOT + LOW] | hits_low  # the squares where a ship can still go
    free_high = state[sea + UNSHOT + HIGH] | hits_high

    unplaced = (1 << ships) - 1  # a set of ships, as is `sunk`
    sunk = 0
    for ship in range(ships):
        if state[sea + WRECKS + ship]:
            sunk |= 1 << ship

    fleet = 0
    weight = 1.0
    while unplaced:
        if unplaced & sunk:
            ship = lowest(unplaced & sunk)
            last_hit = state[sea + WRECKS + ship] >> WAYS
            ways = state[sea + WRECKS + ship] & ((1 << WAYS) - 1)
            berth = berth_through(last_hit, nth(ways, below(draw(stream), count(ways))))
            weight *= count(ways) if fits(ship, berth, free_low, free_high) else 0
        elif hits_low or hits_high:
            ship, berth, choice_weight = _cover_a_hit(unplaced, free_low, free_high, hits_low, hits_high, stream)
            weight *= choice_weight
        else:
            ship = lowest(unplaced)
            berth, berths = any_berth(ship, free_low, free_high, draw(stream))
            weight *= berths
        if weight == 0:
            return 0, 0.0
        fleet = with_ship(fleet, ship, berth)
        unplaced ^= 1 << ship
        free_low &= ~HULLS[ship, berth, LOW]
        free_high &= ~HULLS[ship, berth, HIGH]
        hits_low &= free_low  # only the hits that no ship explains yet
        hits_high &= free_high

    if hits_low or hits_high:
        return fleet, 0.0
    return fleet, weight


@kernel
def _cover_a_hit(
    ships: int, free_low: int, free_high: int, hits_low: int, hits_high: int, stream: Ints
) -> tuple[int, int, float]:
    """Choose one of a set of ships, and a berth on the free squares where it covers the first hit but is not sunk.

    Returns the ship, the berth, and the inverse of the probability of that choice, which is 0 if there is no choice.
    """
    square = lowest(hits_low) if hits_low else 64 + lowest(hits_high)
    chosen_ship = 0
    chosen_berth = 0
    chosen_weight = 1.0
    total_weight = 0.0
    for ship in range(SHIPS):
        if not has(ships, ship):
            continue
        for way in range(2 * LENGTHS[ship]):
            berth = berth_through(square, way)
            covered = count(HULLS[ship, berth, LOW] & hits_low) + count(HULLS[ship, berth, HIGH] & hits_high)
            if fits(ship, berth, free_low, free_high) and covered < LENGTHS[ship]:
                weight = COVER_WEIGHT[covered]
                total_weight += weight
                if fraction(draw(stream)) * total_weight < weight:
                    chosen_ship = ship
                    chosen_berth = berth
                    chosen_weight = weight
    return chosen_ship, chosen_berth, total_weight / chosen_weight
