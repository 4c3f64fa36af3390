"""The measures from results: one module each, found by its name.

A module's `estimate(log, run, *, ...)` takes the measure's options as keywords, and returns an `Estimate`.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ratings.choices import Choice
from ratings.matchlog import MatchLog
from ratings.pairwise import one_thread
from simulate.estimates import Estimate
from simulate.threads import cores

T = TypeVar("T")

SPREADS = ("latent", "elo-fit", "rating-sd")  # the measures that are a standard deviation in Elo points


@dataclass(frozen=True)
class Run:
    """How a measure is worked out. Without `interval` it gives only the value, which is quicker."""

    seed: int
    jobs: int | None = None
    interval: bool = True
    scheduler: str | None = None

    def repeat(self, work: Callable[[np.random.Generator], T], times: int, purpose: int = 0) -> list[T]:
        """Run `work` on threads. The i-th call gets the same generator whatever the threads, and in every `repeat`."""
        generators = (np.random.default_rng([self.seed % 2**63, purpose, index]) for index in range(times))
        threads = ThreadPoolExecutor(self.jobs or cores())
        try:
            with one_thread():
                return list(threads.map(work, generators))
        finally:
            threads.shutdown(cancel_futures=True)

    def quick(self) -> "Run":
        """For a measure within a repeat."""
        return replace(self, jobs=1, interval=False, scheduler=None)


class Method(Choice):
    """A measure with its options set."""

    package, kind, function = __name__, "method", "estimate"

    def __call__(self, log: MatchLog, run: Run) -> Estimate:
        with one_thread():
            estimate: Estimate = self.module.estimate(log, run, **self.options)
        return estimate


def repeats(matches: int, budget: int, least: int, most: int) -> int:
    """How often to simulate a log so as to play about `budget` matches in all."""
    return int(np.clip(budget // max(matches, 1), least, most))
