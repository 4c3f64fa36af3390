"""Sending a job to the workers in batches, and collecting the results in order."""

import asyncio
import collections
import concurrent.futures
import functools
import logging
import math
import operator
import pickle
import pkgutil
import time
import uuid
from collections.abc import AsyncGenerator, Generator
from typing import Any, TypeVar

import dask
import numpy as np
from dask.task_spec import Task
from distributed import Client, KilledWorker

from simulate.cluster.connection import ANSWER_SECONDS, streamed, summary
from simulate.cluster.job import Job, versions
from simulate.cluster.packing import pack_job
from simulate.errors import ClusterError
from simulate.threads import next_size

log = logging.getLogger(__name__)

T = TypeVar("T")

# A task costs Dask about 25 ms. A batch takes a share of the time so far, so that little is played beyond a work cap.
BATCH_SHARE = 0.05
SHORTEST_SECONDS = 0.25
LONGEST_SECONDS = 1.0
LARGEST = 200_000  # items in a batch, as results pass through the scheduler's memory
QUEUED = 2  # batches that a thread holds, so that it never waits for the client
AHEAD = 8  # batches for each thread that may be out or done while an earlier one is not
POLL_SECONDS = 1.0
LONELY_SECONDS = 120.0  # without any worker, after which the run ends

_GO_ON = "Then run the command again."


def batches(address: str, job: Job[T], first: int, total: int) -> Generator[T, None, None]:
    """Yield the job's results for the items from `first` up to `total`, in order."""
    package = job.__module__.partition(".")[0]
    dispatcher = functools.partial(_Dispatcher, address, package, versions(package), pack_job(job))
    return streamed(address, lambda client: dispatcher(client).run(first, total))


class _Dispatcher:
    """Deals out the batches of one job. It picks each batch's worker, as Dask would favour those that hold the job."""

    def __init__(self, address: str, package: str, expected: dict[str, str], job: bytes, client: Client) -> None:
        self._address = address
        self._client = client
        self._name = uuid.uuid4().hex
        # As a task, and not scattered, the job outlives any worker. As an array, Dask passes it on without copying.
        # None of our code is unpickled before `perform`, so a worker with other code can say so.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
            sent = client.submit(np.asarray, np.frombuffer(job, np.uint8), key=f"job-{self._name}")
        perform = Task(None, pkgutil.resolve_name, "simulate.cluster.worker:perform")
        self._call = (operator.call, perform, package, expected, self._name, sent)
        self._threads: dict[str, int] = {}  # by worker
        self._held: collections.Counter[str] = collections.Counter()  # by worker: its unfinished batches
        self._began = time.monotonic()
        self._last_had_workers = self._began
        self._polled = -math.inf  # when the workers were last counted
        self._size = 1  # of the next batch

    async def run(self, first: int, total: int) -> AsyncGenerator[Any, None]:
        """Keep the workers busy with the items from `first` up to `total`, and yield the batches' results in order."""
        waiting: collections.deque[asyncio.Task[Any]] = collections.deque()
        while first < total or waiting:
            if time.monotonic() - self._polled >= POLL_SECONDS:
                await self._count_workers()
            while first < total and len(waiting) < AHEAD * self._all_threads():
                worker = self._free_worker()
                if worker is None:
                    break
                end = min(total, first + self._batch_size(total - first))
                self._held[worker] += 1
                waiting.append(asyncio.create_task(self._batch(worker, first, end)))
                first = end
            if unfinished := [task for task in waiting if not task.done()]:
                await asyncio.wait(unfinished, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            elif not waiting:
                await asyncio.sleep(POLL_SECONDS)
            while waiting and waiting[0].done():
                result = waiting.popleft().result()
                if isinstance(result, Exception):
                    raise result
                yield result

    def _all_threads(self) -> int:
        return sum(self._threads.values())

    def _batch_size(self, items_left: int) -> int:
        """Return the size of the next batch. The last ones are smaller, so that the workers end together."""
        even_share = items_left // (QUEUED * self._all_threads())
        smallest = max(1, self._size // 4)
        return max(smallest, min(self._size, even_share))

    def _free_worker(self) -> str | None:
        """Return the address of the least busy worker, or None if every worker's queue is full."""
        worker = min(self._threads, key=lambda worker: self._held[worker] / self._threads[worker])
        return worker if self._held[worker] < QUEUED * self._threads[worker] else None

    async def _batch(self, worker: str, start: int, end: int) -> Any:
        """Run one batch, and return its result, or the error to raise when its turn comes."""
        try:
            key = f"batch-{self._name}-{start}"
            place = {"workers": [worker], "allow_other_workers": True, "priority": -start}
            answer = await self._client.submit(*self._call, start, end, key=key, **place)
            result, seconds = pickle.loads(answer)
        except Exception as error:
            return self._explained(error)
        finally:
            self._held[worker] -= 1
        elapsed = time.monotonic() - self._began
        aim = min(max(BATCH_SHARE * elapsed, SHORTEST_SECONDS), LONGEST_SECONDS)
        self._size = min(next_size(self._size, end - start, seconds, aim), LARGEST)
        return result

    async def _count_workers(self) -> None:
        """Ask the scheduler for its workers. Warn when there are none, and give up if that lasts."""
        request = asyncio.ensure_future(asyncio.wait_for(self._client.nthreads(), ANSWER_SECONDS))
        try:
            while not request.done():
                await asyncio.wait([request], timeout=POLL_SECONDS)
                if not request.done() and self._lost():  # Dask would go on trying
                    raise ConnectionError
            threads = request.result()
        except Exception as error:
            raise self._explained(error) from error
        advice = f"Start one with: dask worker {self._address}"
        if threads:
            self._last_had_workers = time.monotonic()
        elif self._threads or self._polled < self._began:  # they have just gone, or this is the first count
            log.warning("the cluster has no workers. Waiting %.0f seconds for one. %s", LONELY_SECONDS, advice)
        elif time.monotonic() - self._last_had_workers > LONELY_SECONDS:
            raise ClusterError(f"the cluster has had no workers for {LONELY_SECONDS:.0f} seconds. {advice}")
        self._threads = threads
        self._polled = time.monotonic()

    def _lost(self) -> bool:
        """Return whether the connection to the scheduler has ended."""
        return bool(self._client.status != "running" or self._client.scheduler_comm.comm.closed())

    def _explained(self, error: Exception) -> ClusterError:
        """Turn one of Dask's errors into a ClusterError that says what to do."""
        if isinstance(error, KilledWorker):
            text = f"one batch ended several workers, lastly {error.last_worker.address}. See its log and its memory."
        elif isinstance(error, ImportError):
            text = f"a worker lacks this version of chance-skill ({error}). Install it there and restart the worker."
        elif isinstance(error, OSError | concurrent.futures.CancelledError) or self._lost():
            text = f"lost the scheduler at {self._address}. Restart it, or leave out --scheduler."
        else:
            text = f"the cluster at {self._address} failed ({summary(error)}). See its logs."
        return ClusterError(f"{text} {_GO_ON}")
