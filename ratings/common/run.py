"""How a piece of random work is run: its seed, and the threads or the cluster that repeat it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ratings.common.blas import one_thread
from simulate import cluster
from simulate.threads import cores

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """How a measure is worked out. Without `interval` it gives only the value, which is quicker."""

    seed: int
    jobs: int | None = None
    interval: bool = True
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.scheduler is not None:
            cluster.reach(self.scheduler)

    def repeat(
        self,
        work: Callable[[np.random.Generator], T],
        times: int,
        purpose: int = 0,
        progress: Callable[[float], None] = lambda share: None,
    ) -> list[T]:
        """Run `work` on threads or on the cluster. The i-th call gets the same generator anywhere, in every `repeat`.

        Workers get `work` pickled, with all that it refers to.
        """

        def call(index: int) -> T:
            return work(np.random.default_rng([self.seed % 2**63, purpose, index]))

        def job(*_: object) -> Callable[[int, int], list[T]]:
            one_thread()  # for good: lifting it would change the sums of the worker's other jobs midway
            return lambda start, end: [call(index) for index in range(start, end)]

        if self.scheduler is not None:
            return [result for batch in cluster.batches(self.scheduler, job, 0, times) for result in batch]
        threads = ThreadPoolExecutor(self.jobs or cores())
        try:
            with one_thread():
                results = []
                for result in threads.map(call, range(times)):
                    results.append(result)
                    progress(len(results) / times)
                return results
        finally:
            threads.shutdown(cancel_futures=True)

    def quick(self) -> "Run":
        """For a measure within a repeat."""
        return replace(self, jobs=1, interval=False, scheduler=None)


def repeats(matches: int, budget: int, least: int, most: int) -> int:
    """How often to simulate a log so as to play about `budget` matches in all."""
    return int(np.clip(budget // max(matches, 1), least, most))
