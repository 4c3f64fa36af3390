"""Telling positions apart by a key of 126 bits, and numbering them in a hash table.

`keys` holds two words for each position. `slots` has a power of two of cells, each 0 or a position's number plus 1.
"""

from simulate.compiler.addresses import handle, reader
from simulate.compiler.bits import add
from simulate.compiler.jit import INTS, VOID, Ints, entry, inlined
from simulate.core.game import TURN, Game
from simulate.core.rng import scramble
from simulate.core.rules import Rules, copy

NO_FOLD = 0
_FOLD = VOID(INTS)
_fold_at = reader(_FOLD)


def fold_of(game: Game) -> int:
    """Return the handle by which kernels call the game's `fold`, or NO_FOLD if it has none."""
    return handle(game.fold, _FOLD) if game.fold else NO_FOLD


@inlined
def folded(fold: int, state: Ints, spare: Ints) -> Ints:
    """Return the position that stands for `state` and its mirror images. It may use `spare`, and leaves `state`."""
    if fold == NO_FOLD:
        return state
    copy(state, spare)
    _fold_at(fold)(spare)
    return spare


@inlined
def position_key(rules: Rules, state: Ints) -> tuple[int, int]:
    """Return two unrelated hashes of the cells that identify a position."""
    first, second = 1, 2
    for cell in range(TURN, rules.identity):
        first = scramble(first ^ state[cell])
        second = scramble(add(second, ~state[cell]))
    return first, second


@inlined
def position_slot(slots: Ints, keys: Ints, first: int, second: int) -> int:
    """Return the slot that holds the key `first`, `second`, or else the empty slot where it belongs."""
    mask = len(slots) - 1  # `x & mask` is x modulo the number of slots
    slot = first & mask
    while slots[slot]:
        position = slots[slot] - 1
        if keys[2 * position] == first and keys[2 * position + 1] == second:
            break
        slot = (slot + 1) & mask
    return slot


@entry
def refill(slots: Ints, keys: Ints, positions: int) -> None:
    """Enter the first `positions` positions of `keys` in a table of empty slots."""
    for at in range(positions):
        slots[position_slot(slots, keys, keys[2 * at], keys[2 * at + 1])] = at + 1
