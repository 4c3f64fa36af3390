"""A quick proof that a game is too large: random play in it meets a new position at almost every step."""

import numpy as np

from simulate.compiler.jit import Ints, entry
from simulate.core.game import Game
from simulate.core.rng import draw
from simulate.core.rules import Rules, copy, pick, rules_of, running, step
from simulate.solvers.hash_table import fold_of, folded, position_key

_STEPS_PER_CALL = 20_000
_LEAST_YIELD = 0.25  # with fewer new positions to a step, enumerating them is as quick
_MOST_SLOTS = 2**26
_MOST_LOAD = 0.7  # the share of the largest table that may be filled


def exceeds(game: Game, limit: int) -> bool:
    """Return whether random play soon finds more than `limit` positions. If not, the game may still have more."""
    rules = rules_of(game)
    fold = fold_of(game)
    wanted_slots = 3 * (limit + _STEPS_PER_CALL) // 2
    slots = np.zeros(min(2 ** wanted_slots.bit_length(), _MOST_SLOTS), np.int64)
    state = game.start.copy()
    spare = game.start.copy()
    moves = np.zeros(game.width, np.int64)
    stream = np.zeros(1, np.int64)
    positions = 0
    while positions <= min(limit, _MOST_LOAD * _MOST_SLOTS):
        new = _random_walk(rules, fold, game.start, slots, state, spare, moves, stream)
        positions += new
        if new < _LEAST_YIELD * _STEPS_PER_CALL:
            break
    return positions > limit


@entry
def _random_walk(
    rules: Rules, fold: int, start: Ints, slots: Ints, state: Ints, spare: Ints, moves: Ints, stream: Ints
) -> int:
    """Play on at random, and return how many positions were new. Half a key will do, as a clash only counts too few."""
    mask = len(slots) - 1  # `x & mask` is x modulo the number of slots
    new = 0
    for _ in range(_STEPS_PER_CALL):
        step(rules, state, pick(rules, state, moves, draw(stream)))
        if not running(state):
            copy(start, state)
        key = position_key(rules, folded(fold, state, spare))[0] | 1  # made odd, since 0 marks an empty slot
        slot = (key >> 1) & mask  # without that last bit
        while slots[slot] and slots[slot] != key:
            slot = (slot + 1) & mask
        if slots[slot] == 0:
            new += 1
        slots[slot] = key
    return new
