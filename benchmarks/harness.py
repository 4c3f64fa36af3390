"""What a benchmark reports, and how it times."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Result(NamedTuple):
    """One measured figure. `at_least` or `at_most` is its target, where it has one."""

    name: str
    value: float
    unit: str = "times"
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""  # such as the two figures behind a ratio

    @property
    def met(self) -> bool:
        """Whether the figure is within its target."""
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest time that `work` takes in `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
