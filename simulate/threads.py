"""How many threads to use, and how much to give each at a time."""

import os

_MOST_GROWTH = 4  # the factor by which a batch may exceed the one before


def cores() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def next_size(size: int, items: int, seconds: float, aim: float) -> int:
    """Return the batch size to follow `size`, for batches of `aim` seconds, given that `items` took `seconds`."""
    items_in_aim = items * aim / max(seconds, 1e-6)
    return max(1, int(min(items_in_aim, _MOST_GROWTH * size)))
