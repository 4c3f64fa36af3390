"""Showing how far long work has got, and the time left: a bar on a terminal, and otherwise a line now and then."""

import contextlib
import contextvars
import datetime
import functools
import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from ratings.errors import PACKAGES
from reports.text import one_line

log = logging.getLogger(__name__)

# Without a terminal, a task logs another line only when both this time has passed and this share more is done.
SECONDS_BETWEEN_LINES = 10.0
SHARE_BETWEEN_LINES = 0.0625
MOST_STEP_LINES = 10  # for a whole series of steps

Progress = Callable[[float], None]  # takes the share of the work that is done
Bar = Callable[[str, float], None]  # takes a label, and the share of the work that is done

_current_step: contextvars.ContextVar[Progress | None] = contextvars.ContextVar("current_step", default=None)


@contextlib.contextmanager
def task(label: str) -> Iterator[Progress]:
    """Show the progress of one piece of work. Yield a function to call with the share that is done.

    Nothing shows unless `ratings` logs at the level INFO. Inside a step of `in_steps`, the task advances the display
    of the steps, and has none of its own.
    """
    step = _current_step.get()
    if step is not None:
        yield step
        return
    began = time.monotonic()
    if _has_terminal():
        with _bar(label) as bar:
            yield functools.partial(bar, label)
    else:
        yield _ProgressLines(label)
    log.info("%s: %.1f s", label, time.monotonic() - began)


def in_steps(steps: Sequence[tuple[str, Callable[[], object]]]) -> None:
    """Do each labelled piece of work in turn, under one display. Of the steps' own messages, only warnings show."""
    with contextlib.ExitStack() as stack:
        bar = stack.enter_context(_bar("")) if _has_terminal() else None
        for index, (label, work) in enumerate(steps):
            numbered = f"[{index + 1}/{len(steps)}] {label}"
            if bar is None and _gets_a_line(index, len(steps)):
                log.info("%s", numbered)
            progress = functools.partial(_show_step, bar, numbered, index, len(steps))
            progress(0)
            token = _current_step.set(progress)
            try:
                with only_from(logging.WARNING):
                    work()
            finally:
                _current_step.reset(token)


def _gets_a_line(index: int, steps: int) -> bool:
    """Whether the step at `index` is the first in one of `MOST_STEP_LINES` equal parts of all the steps."""
    part = index * MOST_STEP_LINES // steps
    previous_part = (index - 1) * MOST_STEP_LINES // steps
    return part != previous_part


def _show_step(bar: Bar | None, label: str, index: int, steps: int, share: float) -> None:
    """Move the bar, if there is one, to where `share` of the step at `index` is done."""
    if bar is not None:
        bar(label, (index + share) / steps)


@contextlib.contextmanager
def only_from(level: int) -> Iterator[None]:
    """Within the block, hold back the product's log messages that are below `level`."""
    earlier_levels = {logger: logger.level for logger in map(logging.getLogger, PACKAGES)}
    for logger in earlier_levels:
        logger.setLevel(max(level, logger.getEffectiveLevel()))
    try:
        yield
    finally:
        for logger, earlier_level in earlier_levels.items():
            logger.setLevel(earlier_level)


def _has_terminal() -> bool:
    """Whether progress is wanted, and standard error can show a bar."""
    return log.isEnabledFor(logging.INFO) and sys.stderr.isatty()


@contextlib.contextmanager
def _bar(label: str) -> Iterator[Bar]:
    """Show a progress bar on standard error until the block ends, and yield the function that updates it."""
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    with progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task_id = display.add_task(escape(one_line(label)), total=None)

        def update(text: str, share: float) -> None:
            display.update(task_id, description=escape(one_line(text)), total=1, completed=share)

        yield update


class _ProgressLines:
    """Progress without a terminal: logs the share done, and the time left at the pace since the last line."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._last_time = 0.0
        self._last_share: float | None = None

    def __call__(self, share: float) -> None:
        now = time.monotonic()
        # The share falls when a precision turns out to need more matches. The pace is then measured afresh.
        if self._last_share is not None and share >= self._last_share:
            seconds = now - self._last_time
            gained = share - self._last_share
            if seconds < SECONDS_BETWEEN_LINES or gained < SHARE_BETWEEN_LINES:
                return
            left = datetime.timedelta(seconds=round((1 - share) * seconds / gained))
            log.info("%s: %.0f%% done, about %s left", self._label, 100 * share, left)
        self._last_time = now
        self._last_share = share
