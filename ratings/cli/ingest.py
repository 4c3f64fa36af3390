"""`ratings ingest` and its subcommands."""

import typer

import ratings
from ratings.cli import files, platforms
from ratings.cli.common import Db, Format, Style, refuse_early

app = typer.Typer()
app.add_typer(files.app)
app.add_typer(platforms.app)


@app.callback(invoke_without_command=True)
def ingest(
    context: typer.Context, i_have_permission: platforms.Permission = False, db: Db = None, style: Format = Style.table
) -> None:
    """Load the published tables and refresh every source used before, or with a subcommand, add a file or platform."""
    if context.invoked_subcommand is None:
        platforms.emit_pulled(style, ratings.ingest, i_have_permission=i_have_permission, db=db)
    else:
        refuse_early(context)
