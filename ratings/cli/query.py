"""`ratings sql`."""

from typing import Annotated

import typer

import ratings
from ratings.cli.common import Db, Format, Style, emit

app = typer.Typer()


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="DuckDB's SQL.")], db: Db = None, style: Format = Style.table
) -> None:
    """Run a read-only query.

    Example: ratings sql "SELECT game, value FROM measures WHERE method = 'elo-fit'"
    """
    emit(ratings.sql(query, db=db), style)
