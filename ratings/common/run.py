"""How a piece of random work is run: its seed, and the threads or the cluster that repeat it."""

import hashlib
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from ratings.common.blas import one_thread
from simulate import cluster
from simulate.threads import cores

T = TypeVar("T")


class _Results(dict[Hashable, Any]):
    """The results that `Run.once` has kept. They stay behind when a run is sent to a cluster."""

    def __init__(self) -> None:
        self.left: dict[Hashable, Any] = {}  # the one result of `Run.leave`

    def __reduce__(self) -> tuple[type["_Results"], tuple[()]]:
        return _Results, ()


@dataclass(frozen=True)
class Run:
    """The settings under which a measure is computed.

    Attributes:
        seed: The seed of all its random numbers.
        jobs: The number of threads, or None for all cores. Results do not depend on it.
        interval: Whether to compute the interval too. The value alone is quicker.
        scheduler: The address of a Dask cluster to use in place of threads. It is contacted at once, so that a wrong
            address fails before any work is done.
        effort: The factor by which a study multiplies the usual budgets of the engines that play for it.
    """

    seed: int
    jobs: int | None = None
    interval: bool = True
    scheduler: str | None = None
    effort: float = 1.0
    _results: _Results | None = field(default=None, compare=False, repr=False)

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
        """Call `work` many times, on threads or on the cluster, and return its results in order.

        Args:
            work: A function of a random generator. A cluster's workers get it pickled, with all that it refers to.
            times: The number of calls.
            purpose: Selects a stream of random numbers. With the same seed and purpose, the i-th call gets the same
                generator in every `repeat`, wherever it runs.
            progress: Is told the share done after each call on a thread.
        """

        def call(index: int) -> T:
            return work(np.random.default_rng([self.seed % 2**63, purpose, index]))

        def start_worker(*_: object) -> Callable[[int, int], list[T]]:
            one_thread()  # never lifted, as that would change the sums of the worker's other jobs midway
            return lambda start, end: [call(index) for index in range(start, end)]

        if self.scheduler is not None:
            return [result for batch in cluster.batches(self.scheduler, start_worker, 0, times) for result in batch]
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

    def sharing(self) -> "Run":
        """Return these settings for work that may ask for the same fit several times. `once` then keeps its results."""
        return replace(self, _results=_Results())

    def once(self, function: Callable[..., T], *arguments: object, **untracked: object) -> T:
        """Return `function(*arguments, run, **untracked)`. A `sharing` run works it out once for equal arguments.

        Arrays are compared by their content. The `untracked` arguments must have no bearing on the result.
        """
        if self._results is None:
            return function(*arguments, self, **untracked)
        key = (function, _by_content(arguments), self.seed, self.interval)
        if key not in self._results:
            self._results[key] = function(*arguments, self, **untracked)
        result: T = self._results[key]
        return result

    def leave(self, result: T, function: Callable[..., T], *arguments: object) -> None:
        """In a `sharing` run, keep a `result` of `function(*arguments)` for `take`, in place of any earlier one.

        It is for a result that is too large for `once` to keep many of, or that its user changes. A `quick`
        run neither leaves nor takes one, as its many small fits would displace it.
        """
        if self._results is not None and self.interval:
            self._results.left = {(function, _by_content(arguments)): result}

    def take(self, function: Callable[..., T], *arguments: object) -> T:
        """Return `function(*arguments)`: the result that was left for these arguments, or else a new one."""
        if self._results is not None and self.interval and self._results.left:
            result: T | None = self._results.left.get((function, _by_content(arguments)))
            self._results.left = {}  # to free its memory before another is made
            if result is not None:
                return result
        return function(*arguments)

    def quick(self) -> "Run":
        """Return the settings for a measure inside a `repeat`: one local thread, and no interval."""
        return replace(self, jobs=1, interval=False, scheduler=None)


def _by_content(value: Any) -> Hashable:
    """Put a digest in the place of each array, within any nesting of tuples."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hashlib.sha256(np.ascontiguousarray(value).data).digest()
    if isinstance(value, tuple):
        return tuple(map(_by_content, value))
    hashable: Hashable = value
    return hashable


def repeats(matches: int, budget: int, least: int, most: int) -> int:
    """Return how often to simulate a log of `matches` to play about `budget` in all, from `least` to `most` times."""
    return int(np.clip(budget // max(matches, 1), least, most))
