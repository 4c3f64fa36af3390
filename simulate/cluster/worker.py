"""The worker's side: it opens each job once, and keeps it while its batches come."""

import contextlib
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

import cloudpickle
import numpy as np
from distributed import Reschedule, get_worker

from simulate.cluster.job import versions
from simulate.cluster.packing import unpacked
from simulate.errors import ClusterError, SpecError

WATCH_SECONDS = 0.2
IDLE_SECONDS = 2.0

_LOCK = threading.Lock()
_OPEN: dict[tuple[str, str], "_Open"] = {}


def perform(package: str, expected: dict[str, str], name: str, job: Any, start: int, end: int) -> bytes:
    """A batch's result, or its error, with the seconds that it took. `job` is packed, in an array of bytes.

    Clients of any version call this to learn that they differ, so its name and arguments must stay.
    """
    worker = get_worker()
    task = worker.get_current_task()
    with _LOCK:
        opened = _OPEN.get((worker.address, name)) or _Open(worker, name)
        opened.tasks.add(task)
    try:
        run = opened.ready(package, expected, job)
        began = time.perf_counter()
        answer: tuple[Any, float] = run(start, end), time.perf_counter() - began
    except Exception as error:
        error.add_note(f"On the worker {worker.address}:\n{traceback.format_exc()}")
        answer = error, 0.0
    finally:
        with _LOCK:
            opened.tasks.remove(task)
            opened.used = time.monotonic()
    if opened.stop[0]:  # the result is cut short, and Dask may yet want it
        raise Reschedule
    return bytes(cloudpickle.dumps(answer))


class _Open:
    """A job on a worker. A thread stops it when Dask cancels a batch under way, and closes it when it falls idle."""

    def __init__(self, worker: Any, name: str) -> None:
        self.stop, self.used = np.zeros(1, np.int64), time.monotonic()
        self.tasks: set[str] = set()
        self._worker, self._stack, self._opening = worker, contextlib.ExitStack(), threading.Lock()
        self._run: Callable[[int, int], Any] | None = None
        _OPEN[worker.address, name] = self
        threading.Thread(target=self._watch, args=(name,), daemon=True).start()

    def ready(self, package: str, expected: dict[str, str], job: Any) -> Callable[[int, int], Any]:
        refusal = f"the worker {self._worker.address} refuses"
        for part, own in versions(package).items():
            if own != expected.get(part):
                difference = f"it has {part} {own}, and this machine has {expected.get(part)}"
                raise ClusterError(f"{refusal}: {difference}. Install the same on both, and restart the worker.")
        with self._opening:
            try:
                self._run = self._run or unpacked(job)(self.stop, self._stack)
            except SpecError as error:  # the client met none, so the cause is here
                raise ClusterError(f"{refusal}: {error}") from error
            return self._run

    def _watch(self, name: str) -> None:
        while not self.stop[0]:
            time.sleep(WATCH_SECONDS)
            with _LOCK:
                states = [getattr(self._worker.state.tasks.get(task), "state", None) for task in self.tasks]
                if "cancelled" in states or (not states and time.monotonic() - self.used > IDLE_SECONDS):
                    self.stop[0] = 1
                    del _OPEN[self._worker.address, name]
        while self.tasks:
            time.sleep(WATCH_SECONDS)
        self._stack.close()
