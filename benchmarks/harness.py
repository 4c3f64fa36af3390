"""What a benchmark reports, and how it times."""

import functools
import time
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.processes import Installation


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


def seconds(work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    """The shortest time that `work` takes in `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def rates(
    *works: Callable[[int], object],
    least: float = 0.06,
    rounds: int = 6,
    clock: Callable[[], float] = time.perf_counter,
) -> list[float]:
    """How many units each `work(units)` does in a second at its best. They take turns, so as to meet the same noise."""
    sizes, best = [], []
    for work in works:
        units = 1
        work(units)  # compiles it
        while (taken := seconds(functools.partial(work, units), 1, clock)) < least:
            units = int(units * min(20, 1.3 * least / taken)) + 1
        sizes.append(units)
        best.append(taken)
    for _ in range(rounds if max(best) < 0.5 else 1):
        for index, work in enumerate(works):
            best[index] = min(best[index], seconds(functools.partial(work, sizes[index]), 1, clock))
    return [units / taken for units, taken in zip(sizes, best, strict=True)]


def peak_memory(*arguments: object) -> float:
    """The most gigabytes that a command of `ratings` holds."""
    return Installation().command(*arguments).gigabytes
