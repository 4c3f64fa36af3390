"""The options that commands share, and how they print."""

import enum
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import pandas as pd


class Style(enum.StrEnum):
    """The output formats."""

    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


Db = Annotated[
    Path | None, typer.Option("--db", help="The database. Default: RATINGS_DB, else ./ratings.duckdb.", metavar="PATH")
]
Format = Annotated[Style, typer.Option("--format", help="How to print the rows.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same results.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Threads. Default: all cores. Results do not depend on it.")]


def emit(frame: "pd.DataFrame", style: Style) -> None:
    """Print rows to standard output."""
    from reports.tables import render  # imports pandas, which --help can do without

    sys.stdout.write(render(frame, style))
    sys.stdout.flush()
