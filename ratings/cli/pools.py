"""The commands that show, change and export what the database holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ratings
from ratings.cli.options import Style, reject_options_before_subcommand, with_options
from ratings.cli.output import print_rows

if TYPE_CHECKING:
    import pandas as pd

QUERY_DIGITS = 9  # a query does its own rounding, so its numbers are shown more fully than other commands'

app = typer.Typer()
pools = typer.Typer()
app.add_typer(pools, name="pools")

PoolName = Annotated[str, typer.Argument(help="A pool. See 'ratings pools'.")]


@pools.callback(invoke_without_command=True)
@with_options()
def list_pools(context: typer.Context, *, style: Style, **options: Any) -> None:
    """List the pools, or with a subcommand, rename or drop one or merge its players."""
    if context.invoked_subcommand is None:
        _print_pools(ratings.pools(**options), style)
    else:
        reject_options_before_subcommand(context)


@pools.command()
@with_options()
def rename(
    pool: PoolName,
    new_name: Annotated[str, typer.Argument(help="A name that no pool has yet.")],
    *,
    style: Style,
    **options: Any,
) -> None:
    """Rename a pool, with its measures."""
    _print_pools(ratings.rename_pool(pool, new_name, **options), style)


@pools.command()
@with_options()
def drop(pool: PoolName, *, style: Style, **options: Any) -> None:
    """Delete a pool, with its ratings and measures."""
    _print_pools(ratings.drop_pool(pool, **options), style)


@pools.command()
@with_options()
def merge(
    pool: PoolName,
    aliases: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV of alias,player to merge.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Join the spellings of a pool's players. Without --aliases, list likely pairs and change nothing.

    Example: ratings pools merge club --format csv > names.csv
    """
    print_rows(ratings.merge_players(pool, aliases=aliases, **options), style)


@app.command()
@with_options()
def export(
    pool: PoolName,
    path: Annotated[Path, typer.Argument(help="A new .csv, .csv.gz or .parquet file.")],
    *,
    style: Style,
    **options: Any,
) -> None:
    """Write a pool to a file that 'ratings ingest file' loads back equal.

    Example: ratings export club club.csv
    """
    print_rows(ratings.export(pool, path, **options), style)


@app.command()
@with_options()
def sql(query: Annotated[str, typer.Argument(help="DuckDB's SQL.")], *, style: Style, **options: Any) -> None:
    """Run a read-only query.

    Example: ratings sql "SELECT game, value FROM measures WHERE method = 'elo-fit'"
    """
    print_rows(ratings.sql(query, **options), style, digits=QUERY_DIGITS)


def _print_pools(rows: "pd.DataFrame", style: Style) -> None:
    """Print rows that describe pools, with the first and last dates as days."""
    days = {column: rows[column].dt.strftime("%Y-%m-%d") for column in ("first", "last")}
    print_rows(rows.assign(**days), style)
