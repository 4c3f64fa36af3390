"""Fresh deals of what a seat cannot see, by OpenSpiel's resampler."""

import random
from typing import Any


def dealt(state: Any, seat: int, seed: int, rounds: int = 1) -> Any:
    """A state that looks the same from the seat. Each further round deals afresh from the last one's."""
    sampler = random.Random(seed).random
    for _ in range(rounds):
        state = state.resample_from_infostate(seat, sampler)
    return state
