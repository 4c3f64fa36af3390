"""What OpenSpiel does at random, seeded from outside."""

import random
from typing import Any

import pyspiel

_SEEDS = 1 << 31


def dealt(state: Any, seat: int, seed: int, rounds: int = 1) -> Any:
    """A state that looks the same from the seat. Each further round deals afresh from the last one's."""
    sampler = random.Random(seed).random
    for _ in range(rounds):
        state = state.resample_from_infostate(seat, sampler)
    return state


def play_out(state: Any, seed: int) -> None:
    """Play at random to the end, without coming back to Python."""
    bots = [pyspiel.make_uniform_random_bot(seat, (seed + seat + 1) % _SEEDS) for seat in range(state.num_players())]
    pyspiel.evaluate_bots(state, bots, seed % _SEEDS)
