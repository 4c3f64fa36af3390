"""How many threads to use, and how much to give each at a time."""

import os


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def next_size(size: int, items: int, seconds: float, aim: float) -> int:
    """The batch size to follow `size`, for batches of `aim` seconds, when `items` took `seconds`."""
    return max(1, int(min(items * aim / max(seconds, 1e-6), 4 * size)))
