"""OpenSpiel's own random operations, with seeds that come from the engine."""

import random
from typing import Any

import pyspiel

_SEED_LIMIT = 1 << 31  # OpenSpiel's seeds are C ints


def dealt(state: Any, seat: int, seed: int, rounds: int = 1) -> Any:
    """Return a fresh deal: a state that looks the same to the seat. Each further round deals again from the last."""
    sampler = random.Random(seed).random
    for _ in range(rounds):
        state = state.resample_from_infostate(seat, sampler)
    return state


def play_out(state: Any, seed: int) -> None:
    """Play a state at random to the end, in place, without coming back to Python between moves."""
    seats = range(state.num_players())
    bots = [pyspiel.make_uniform_random_bot(seat, (seed + seat + 1) % _SEED_LIMIT) for seat in seats]
    pyspiel.evaluate_bots(state, bots, seed % _SEED_LIMIT)
