"""Kalah: six pits a side with four stones each, and a store for each player.

A move sows one of the mover's pits anticlockwise, into the mover's own store but not the opponent's. Ending in the
store gives another move. Ending in an empty pit of the mover's captures that stone and those opposite, provided that
there are some. The match ends when either side's pits are all empty, and each player keeps what is on their own side.
Most stones wins, and 24 each is a draw.

A move is a pit, named 1 to 6, and 6 is next to the store:

              6  5  4  3  2  1              <- the second seat
      store                      store
              1  2  3  4  5  6              -> the first seat

A seat's side is one word, with a byte for each pit in the order of sowing and then one for the store. Sowing is thus an
addition to each side.
"""

import numpy as np

from simulate.compiler.bits import either, mul
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, BranchFree, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.seats import both_sides, set_both_sides
from simulate.games._shared.sets import pick_from_word

SIDES = BODY  # for each seat, its side
SIZE = SIDES + 2

PITS = 6
STONES_PER_PIT = 4
ALL_STONES = 2 * PITS * STONES_PER_PIT

# Sowing goes round these places: the mover's pits from 0, its store, and then the opponent's pits.
STORE = PITS
LAP = 2 * PITS + 1

# The bytes of a side.
BYTE = 0xFF
EACH_PIT = 0x01_01_01_01_01_01  # one stone in each pit
ALL_PITS = BYTE * EACH_PIT
LAST_PIT_SHIFT = 8 * (PITS - 1)
STORE_SHIFT = 8 * STORE
SPARE_SHIFT = STORE_SHIFT + 8  # a byte that is always empty

# The evaluation counts in stones that are safe in the store.
STONE_IN_PIT = 0.25
TEMPO = 1
THREE_IN_FOUR = 6  # the lead that is taken to score 75%

# The fields of an entry of SOWINGS.
OUR_CHANGE = 0  # what the move adds to the mover's side
THEIR_CHANGE = 1  # what it adds to the opponent's side
LAST_SHIFT = 2  # the shift of the mover's pit that gets the last stone, or SPARE_SHIFT if that goes elsewhere
TURN_PASSES = 3  # 1 if the turn passes, and 0 if the mover goes again


def _sowing(pit: int, stones: int) -> tuple[int, int, int, int]:
    """Work out the entry of SOWINGS for sowing so many stones from a pit."""
    our_change = -(stones << (8 * pit))
    their_change = 0
    for distance in range(1, stones + 1):
        place = (pit + distance) % LAP
        if place <= STORE:
            our_change += 1 << (8 * place)
        else:
            their_pit = place - STORE - 1
            their_change += 1 << (8 * their_pit)
    last_place = (pit + stones) % LAP
    last_shift = 8 * last_place if last_place < PITS else SPARE_SHIFT
    turn_passes = 0 if last_place == STORE else 1
    return our_change, their_change, last_shift, turn_passes


# By stones and pit. Pits 6 and 7 are padding, since it is quicker to multiply an index by 8 than by 6.
SOWINGS = np.array([[_sowing(pit % PITS, stones) for pit in range(8)] for stones in range(ALL_STONES + 1)])


def build() -> Game:
    start = new_state(SIZE)
    start[SIDES : SIDES + 2] = STONES_PER_PIT * EACH_PIT
    return BranchFree(start=start, width=PITS, **functions_in(globals()))


@inlined
def _stones_in(side: int, pit: int) -> int:
    """Return the number of stones in one pit of a side, or in its STORE."""
    return (side >> (8 * pit)) & BYTE


def legal(state: Ints, moves: Ints) -> int:
    """List the pits that hold stones, from the store backwards, which is the better order for a search."""
    side = state[SIDES + state[TURN]]
    n = 0
    for pit in range(PITS - 1, -1, -1):
        moves[n] = pit  # the next pit overwrites this one, unless it is counted
        if _stones_in(side, pit):
            n += 1
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    side, _ = both_sides(state, SIDES, state[TURN])
    # Adding 127 to each pit sets the top bit of just those that hold a stone.
    filled_pits = (side + 0x7F * EACH_PIT) & (0x80 * EACH_PIT)
    return pick_from_word(filled_pits, number) // 8


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    ours, theirs = both_sides(state, SIDES, seat)
    stones = _stones_in(ours, move)
    ours += SOWINGS[stones, move, OUR_CHANGE]
    theirs += SOWINGS[stones, move, THEIR_CHANGE]

    # If the last stone is alone in one of our pits and there are stones opposite, all of them go to our store.
    # Captures are too frequent to predict, so these lines do not branch.
    last_shift = SOWINGS[stones, move, LAST_SHIFT]
    opposite_shift = (LAST_PIT_SHIFT - last_shift) & 63  # the mask keeps the shift valid after SPARE_SHIFT
    landed_alone = ((ours >> last_shift) & BYTE) == 1
    opposite = (theirs >> opposite_shift) & BYTE
    our_gain = either(opposite, ((opposite + 1) << STORE_SHIFT) - (1 << last_shift), 0)
    ours += either(landed_alone, our_gain, 0)
    theirs -= either(landed_alone, opposite << opposite_shift, 0)

    set_both_sides(state, SIDES, seat, ours, theirs)
    state[TURN] = seat ^ SOWINGS[stones, move, TURN_PASSES]  # the other seat if the turn passes
    if (ours & ALL_PITS) == 0 or (theirs & ALL_PITS) == 0:
        state[TURN] = OVER


@inlined
def _in_all_pits(side: int) -> int:
    """Count the stones in the six pits of a side."""
    running_totals = mul(side, EACH_PIT)  # each byte of the product is the sum of the pits up to it
    return (running_totals >> LAST_PIT_SHIFT) & BYTE


@inlined
def _leads(state: Ints) -> tuple[int, int]:
    """Return the first seat's lead in the store, and its lead in the pits."""
    first, second = state[SIDES], state[SIDES + 1]
    store_lead = (first >> STORE_SHIFT) - (second >> STORE_SHIFT)
    pit_lead = _in_all_pits(first) - _in_all_pits(second)
    return store_lead, pit_lead


def payoffs(state: Ints, out: Floats) -> None:
    store_lead, pit_lead = _leads(state)
    award(out, store_lead + pit_lead)


def evaluate(state: Ints, seat: int) -> float:
    """Value the stones in the store fully, those in the pits a little, and having the move."""
    store_lead, pit_lead = _leads(state)
    tempo = TEMPO if state[TURN] == 0 else -TEMPO
    return prospects((store_lead + STONE_IN_PIT * pit_lead + tempo) / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    """Draw the board. The first seat sows the lower row rightwards, and the second the upper row leftwards."""
    first, second = state[SIDES], state[SIDES + 1]
    upper = "".join(f"{_stones_in(second, pit):3}" for pit in reversed(range(PITS)))
    stores = f"{_stones_in(second, STORE):3}{' ' * len(upper)}{_stones_in(first, STORE):3}"
    lower = "".join(f"{_stones_in(first, pit):3}" for pit in range(PITS))
    return f"   {upper}\n{stores}\n   {lower}"


def move_name(state: Ints, move: int) -> str:
    return str(move + 1)
