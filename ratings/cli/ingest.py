"""`ratings ingest` and its subcommands."""

import typer

import ratings
from ratings.cli import files
from ratings.cli.common import Db, Format, Style, emit

app = typer.Typer()
app.add_typer(files.app)


@app.callback(invoke_without_command=True)
def ingest(context: typer.Context, db: Db = None, style: Format = Style.table) -> None:
    """Load the published tables, or with a subcommand, your own results."""
    if context.invoked_subcommand is None:
        emit(ratings.ingest(db=db), style)
