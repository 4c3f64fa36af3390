"""How commands print: rows and paragraphs to standard output, and messages to standard error."""

import contextlib
import io
import logging
import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from ratings.cli.options import Style
from reports.text import WIDTH, printable

if TYPE_CHECKING:
    import pandas as pd


def set_encodings() -> None:
    """Write UTF-8 to a file or a pipe, alike on every system. On a terminal, escape what its encoding lacks."""
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        else:
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def print_rows(rows: "pd.DataFrame", style: Style, digits: int | None = None) -> None:
    """Print a frame to standard output. Formats for people round to about `digits` digits.

    CSV keeps each name exactly, unless it goes to a terminal, where control characters are replaced.
    """
    from reports.tables import DIGITS, render  # imports pandas, which --help can do without

    text = render(rows, style, _terminal_width(), digits or DIGITS)
    if sys.stdout.isatty():
        text = printable(text)
    sys.stdout.write(text)
    sys.stdout.flush()


def print_measures(rows: "pd.DataFrame", style: Style) -> None:
    """Print measure rows. Formats for people show only the main figures of each row's `details`."""
    from reports.tables import gist

    if not style.for_programs:
        rows = rows.assign(details=rows["details"].map(gist))
    print_rows(rows, style)


def print_paragraph(paragraph: str) -> None:
    """Print a paragraph that goes with a table to standard output, wrapped to fit the terminal."""
    width = min(_terminal_width(), WIDTH)
    print(textwrap.fill(printable(paragraph), width, break_long_words=False, break_on_hyphens=False))


def print_message(message: str) -> None:
    """Print a message to standard error."""
    print(printable(message), file=sys.stderr)


class _MessageHandler(logging.Handler):
    """A log handler that writes to the standard error of the moment, which a progress bar replaces while it shows."""

    held: list[str] | None = None  # the warnings that wait for the end of `warnings_last`

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno < logging.WARNING:
            print_message(message)
        elif self.held is None:
            print_message(f"warning: {message}")
        else:
            self.held.append(message)


MESSAGES = _MessageHandler()  # a single one, so that calling `main` again does not double the messages


@contextlib.contextmanager
def warnings_last() -> Iterator[None]:
    """Hold back the block's warnings, and print them after all else: set apart, and in colour on a terminal."""
    held = MESSAGES.held = []
    try:
        yield
    finally:
        MESSAGES.held = None
        if held:
            print_message("")
        for message in held:
            typer.secho(printable(f"warning: {message}"), err=True, fg="yellow", bold=True)


def _terminal_width() -> int:
    return shutil.get_terminal_size((WIDTH, 0)).columns
