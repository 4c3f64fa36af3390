"""The `ratings` command: its subcommands, and how errors and messages reach the terminal."""

import importlib.metadata
import logging
import sys
from typing import Annotated

import typer

from ratings.cli import comparison, engine, ingest, own_games, pools, rating, spreads, sweeps, values
from ratings.cli.common import say
from ratings.errors import PACKAGES, RatingsError, UsageError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(ingest.app, name="ingest")
for group in (comparison, rating, spreads, engine, own_games, sweeps, values, pools):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ratings {importlib.metadata.version('chance-skill')}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """How much of a game is skill, and how much is chance? Start with: ratings study"""


class _Messages(logging.Handler):
    """Writes to whatever standard error is at the time, since a progress bar takes it over while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


_MESSAGES = _Messages()


def main() -> None:
    """Run the command line. Exits with 1 for bad data, 2 for bad usage and 130 on Ctrl-C."""
    for package in PACKAGES:
        logger = logging.getLogger(package)
        logger.setLevel(logging.INFO)
        logger.addHandler(_MESSAGES)
    try:
        app(prog_name="ratings")
    except RatingsError as error:
        say(f"error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
