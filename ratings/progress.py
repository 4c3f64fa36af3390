"""Showing how far long work has got: a bar on a terminal, and otherwise nothing but the log."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator

log = logging.getLogger(__name__)


@contextlib.contextmanager
def task(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. Like the log, it is silent unless `ratings` logs at INFO."""
    began = time.monotonic()
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
            bar = bars.add_task(escape(label), total=None)
            yield lambda share: bars.update(bar, total=1, completed=share)
    else:
        yield lambda share: None
    log.info("%s: %.1f s", label, time.monotonic() - began)
