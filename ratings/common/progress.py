"""Showing how far long work has got, and the time left: a bar on a terminal, and otherwise a line now and then."""

import contextlib
import contextvars
import datetime
import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from ratings.errors import PACKAGES
from reports.text import one_line

log = logging.getLogger(__name__)

LINE_SECONDS, LINE_SHARE = 30.0, 0.0625  # the least between two lines on one task
STEP_LINES = 10  # the most on a series of steps

Progress = Callable[[float], None]

_step: contextvars.ContextVar[Progress | None] = contextvars.ContextVar("step", default=None)


@contextlib.contextmanager
def task(label: str) -> Iterator[Progress]:
    """Yields a function that takes the share done. Like the log, it is silent unless `ratings` logs at INFO.

    Within one of the steps of `in_steps`, it moves that display on, and has none of its own.
    """
    if step := _step.get():
        yield step
        return
    began = time.monotonic()
    if _has_terminal():
        with _bar(label) as show:
            yield lambda share: show(label, share)
    else:
        yield _Lines(label)
    log.info("%s: %.1f s", label, time.monotonic() - began)


def in_steps(steps: Sequence[tuple[str, Callable[[], object]]]) -> None:
    """Do each labelled piece of work, under one display for them all. Of their messages, only warnings are given."""
    with contextlib.ExitStack() as stack:
        show = stack.enter_context(_bar("")) if _has_terminal() else None
        for done, (label, work) in enumerate(steps):
            counted = f"[{done + 1}/{len(steps)}] {label}"
            if not show and done * STEP_LINES % len(steps) < STEP_LINES:
                log.info("%s", counted)

            def step(share: float, counted: str = counted, done: int = done) -> None:
                if show:
                    show(counted, (done + share) / len(steps))

            step(0)
            outer = _step.set(step)
            try:
                with only_from(logging.WARNING):
                    work()
            finally:
                _step.reset(outer)


@contextlib.contextmanager
def only_from(level: int) -> Iterator[None]:
    """Hold back our messages below that level."""
    levels = {logger: logger.level for logger in map(logging.getLogger, PACKAGES)}
    for logger in levels:
        logger.setLevel(max(level, logger.getEffectiveLevel()))
    try:
        yield
    finally:
        for logger, before in levels.items():
            logger.setLevel(before)


def _has_terminal() -> bool:
    return log.isEnabledFor(logging.INFO) and sys.stderr.isatty()


@contextlib.contextmanager
def _bar(label: str) -> Iterator[Callable[[str, float], None]]:
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    with progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        bar = bars.add_task(escape(one_line(label)), total=None)
        yield lambda text, share: bars.update(bar, description=escape(one_line(text)), total=1, completed=share)


class _Lines:
    """Logs the share done, and the time left at the pace since the last line."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._last: tuple[float, float] | None = None

    def __call__(self, share: float) -> None:
        now = time.monotonic()
        if self._last is None or share < self._last[1]:  # the share falls when a precision turns out to need more
            self._last = now, share
        then, before = self._last
        if now - then >= LINE_SECONDS and share - before >= LINE_SHARE:
            left = datetime.timedelta(seconds=round((1 - share) * (now - then) / (share - before)))
            log.info("%s: %.0f%% done, about %s left", self._label, 100 * share, left)
            self._last = now, share
