"""What runs on a worker. Each job is opened once, and kept for as long as its batches keep coming."""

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
from simulate.cluster.packing import unpack_job
from simulate.errors import ClusterError, SpecError

WATCH_SECONDS = 0.2  # between two looks at an open job
IDLE_SECONDS = 2.0  # without a batch, after which a job is closed

_LOCK = threading.Lock()
_OPEN: dict[tuple[str, str], "_OpenJob"] = {}  # by the worker's address and the job's name


def perform(package: str, expected: dict[str, str], name: str, job: Any, start: int, end: int) -> bytes:
    """Run the items from `start` up to `end` of a job. Return, pickled, their result or error and the seconds taken.

    `job` is the packed job as an array of bytes, and `name` tells it from other jobs. `expected` is the client's
    `versions(package)`. Clients of any version call this function to learn whether they differ from the worker, so its
    name and arguments must stay.
    """
    worker = get_worker()
    task = worker.get_current_task()
    with _LOCK:
        opened = _OPEN.get((worker.address, name)) or _OpenJob(worker, name)
        opened.tasks.add(task)
    try:
        run = opened.ready(package, expected, job)
        began = time.perf_counter()
        result = run(start, end)
        seconds = time.perf_counter() - began
    except Exception as error:
        error.add_note(f"On the worker {worker.address}:\n{traceback.format_exc()}")
        result, seconds = error, 0.0
    finally:
        with _LOCK:
            opened.tasks.remove(task)
            opened.last_used = time.monotonic()
    if opened.stop[0]:  # the result is cut short, and Dask may yet want it
        raise Reschedule
    return bytes(cloudpickle.dumps((result, seconds)))


class _OpenJob:
    """A job on a worker. A thread stops it when Dask cancels a batch under way, and closes it when it falls idle."""

    def __init__(self, worker: Any, name: str) -> None:
        self.stop = np.zeros(1, np.int64)
        self.last_used = time.monotonic()
        self.tasks: set[str] = set()  # the keys of the batches under way
        self._worker = worker
        self._stack = contextlib.ExitStack()
        self._opening = threading.Lock()
        self._run: Callable[[int, int], Any] | None = None
        _OPEN[worker.address, name] = self
        threading.Thread(target=self._watch, args=(name,), daemon=True).start()

    def ready(self, package: str, expected: dict[str, str], job: Any) -> Callable[[int, int], Any]:
        """Check that the client has this worker's versions, and return the function that runs the job's batches."""
        refuses = f"the worker {self._worker.address} refuses"
        for part, own in versions(package).items():
            if own != expected.get(part):
                difference = f"it has {part} {own}, and this machine has {expected.get(part)}"
                raise ClusterError(f"{refuses}: {difference}. Install the same on both, and restart the worker.")
        with self._opening:
            try:
                if self._run is None:
                    self._run = unpack_job(job)(self.stop, self._stack)
            except SpecError as error:  # the client met none, so the cause is here
                raise ClusterError(f"{refuses}: {error}") from error
            return self._run

    def _watch(self, name: str) -> None:
        """Wait until the job is cancelled or idle, then stop it, and close it once its last batch has ended."""
        while not self.stop[0]:
            time.sleep(WATCH_SECONDS)
            with _LOCK:
                states = [getattr(self._worker.state.tasks.get(task), "state", None) for task in self.tasks]
                is_idle = not self.tasks and time.monotonic() - self.last_used > IDLE_SECONDS
                if "cancelled" in states or is_idle:
                    self.stop[0] = 1
                    del _OPEN[self._worker.address, name]
        while self.tasks:
            time.sleep(WATCH_SECONDS)
        self._stack.close()
