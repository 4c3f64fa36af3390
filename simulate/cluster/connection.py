"""A private Dask client for the length of one piece of work.

The client has its own thread and event loop, so it meets neither a notebook's loop nor the user's own clients.
"""

import asyncio
import contextlib
import logging
import math
import queue
import threading
import time
import warnings
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any, TypeVar

from distributed import Client
from distributed.versions import VersionMismatchWarning

from simulate.errors import ClusterError

T = TypeVar("T")

CONNECT_SECONDS = 4.0
ANSWER_SECONDS = 30.0  # for a scheduler that has been reached, and may be busy
CLOSE_SECONDS = 2.0
TRUSTED_SECONDS = 3.0  # for which an answer shows that the scheduler is there
MOST_QUOTED = 200  # characters of one of Dask's messages
THREAD = "chance-skill cluster"  # the name of each client's thread

_answered: dict[str, float] = {}  # by address: when the scheduler last answered


def reach(address: str) -> None:
    """Raise a ClusterError unless the scheduler answers, or did so a moment ago."""

    async def greet(client: Client) -> AsyncGenerator[None, None]:
        yield

    if time.monotonic() - _answered.get(address, -math.inf) > TRUSTED_SECONDS:
        list(streamed(address, greet))


def streamed(address: str, source: Callable[[Client], AsyncGenerator[T, None]]) -> Generator[T, None, None]:
    """Connect a client, and yield what `source(client)` yields. Closing this generator cancels the tasks."""
    # Each item comes wrapped in a tuple, so that it cannot be taken for an error, or for the None that ends the stream.
    items: queue.SimpleQueue[tuple[T] | BaseException | None] = queue.SimpleQueue()

    async def pump() -> None:
        async with _connected(address) as client, contextlib.aclosing(source(client)) as results:
            async for item in results:
                _answered[address] = time.monotonic()
                items.put((item,))

    def run_loop() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.get_loop().run_until_complete(task)
            items.put(None)
        except BaseException as error:
            items.put(error)

    _silence_dask()
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)  # tasks that are left behind fail as the client closes
    task = loop.create_task(pump())
    thread = threading.Thread(target=run_loop, name=THREAD, daemon=True)
    thread.start()
    try:
        while (item := items.get()) is not None:
            if isinstance(item, BaseException):
                _answered.pop(address, None)
                raise item
            yield item[0]
    finally:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            loop.call_soon_threadsafe(task.cancel)
        thread.join(2 * CLOSE_SECONDS)


@contextlib.asynccontextmanager
async def _connected(address: str) -> AsyncGenerator[Any, None]:
    """Open a client of the scheduler for the length of the block, or raise a ClusterError."""
    client = Client(address, asynchronous=True, set_as_default=False, timeout=ANSWER_SECONDS)
    try:
        try:
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):  # workers check their own
                await asyncio.wait_for(client, CONNECT_SECONDS)
        except Exception as error:  # whatever listens there may answer anything
            why = "" if isinstance(error, TimeoutError) else f" ({summary(error)})"
            advice = "Check the address, start one with 'dask scheduler', or leave out --scheduler."
            raise ClusterError(f"no Dask scheduler answers at {address}{why}. {advice}") from error
        for topic in ("print", "warn"):  # other people's tasks would write to this terminal
            client.unsubscribe_topic(topic)
        yield client
    finally:
        with contextlib.suppress(Exception):
            await client.close(timeout=CLOSE_SECONDS)
        client.status = "closed"  # even if that failed, or it tries again when it is collected


def summary(error: BaseException) -> str:
    """Shorten one of Dask's errors to a part of a line."""
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text[:MOST_QUOTED]}".rstrip(":. ")


def _silence_dask() -> None:
    """Drop what Dask logs about our clients, whose failures are raised instead. Leave its other records alone."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado"):
            logging.getLogger(name).addFilter(_is_from_other_thread)


def _is_from_other_thread(record: logging.LogRecord) -> bool:
    return record.threadName != THREAD
