"""The `ratings` command: its subcommands, and how errors and messages reach the terminal."""

import atexit
import gc
import logging
import os
import sys
from typing import Annotated

import typer

import ratings
from ratings.cli import engine, ingest, pools, results, studies, verdicts
from ratings.cli.output import MESSAGES, print_message, set_encodings
from ratings.defaults import OBJECTS_BETWEEN_COLLECTIONS
from ratings.errors import PACKAGES, RatingsError, UsageError

EXIT_BAD_DATA = 1
EXIT_BAD_USAGE = 2

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(ingest.app, name="ingest")
for subject in (studies, results, verdicts, engine, pools):
    app.add_typer(subject.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ratings {ratings.__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """How much of a game is skill, and how much is chance? Start with: ratings study"""


def main() -> None:
    """Run the command line. It exits with 1 for bad data, 2 for bad usage and 130 on Ctrl-C."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin once started, and we have our own
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares the last collection, of objects that go with the process anyway
    for package in PACKAGES:
        logger = logging.getLogger(package)
        logger.setLevel(logging.INFO)
        logger.addHandler(MESSAGES)
    set_encodings()
    try:
        app(prog_name="ratings")
    except RatingsError as error:
        print_message(f"error: {error}")
        sys.exit(EXIT_BAD_USAGE if isinstance(error, UsageError) else EXIT_BAD_DATA)
