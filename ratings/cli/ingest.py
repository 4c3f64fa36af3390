"""The commands `ratings ingest`, with `file`, `figures` and `sources`. Those for platforms are in `platforms.py`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import ratings
from ratings.cli import platforms
from ratings.cli.options import Style, reject_options_before_subcommand, with_options
from ratings.cli.output import print_rows, warnings_last
from ratings.errors import UsageError

app = typer.Typer()
app.add_typer(platforms.app)


@app.callback(invoke_without_command=True)
@with_options(platforms.PERMISSION)
def ingest(context: typer.Context, *, style: Style, **options: Any) -> None:
    """Load the published tables and refresh every source used before, or with a subcommand, add a file or platform."""
    if context.invoked_subcommand is not None:
        reject_options_before_subcommand(context)
        return
    with platforms.printing_partial_rows(style):
        print_rows(ratings.ingest(**options), style)


@app.command()
@with_options()
def file(
    paths: Annotated[list[str], typer.Argument(help="Files, folders, archives or URLs, or - for standard input.")],
    pool: Annotated[str, typer.Option("--pool", help="The pool to make or add to.")],
    game: Annotated[str | None, typer.Option("--game", help="The game. Default: the pool's name.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADER", help="Name a role's column, or several as A+B. ROLE= leaves it out."),
    ] = None,
    aliases: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV of alias,player to merge.")] = None,
    dates: Annotated[str | None, typer.Option(metavar="ORDER", help="day-first or month-first.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark: . or ,")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The text encoding, such as cp1251.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="The date of a rating list.")] = None,
    players: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The players by seat, for a file that names none.")
    ] = None,
    query: Annotated[str | None, typer.Option(metavar="SQL", help="Reshape a table, seen as the table 'file'.")] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet or table to load, or its number.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let these files take the place of what their earlier loads stored.")
    ] = False,
    append: Annotated[
        bool, typer.Option("--append", help="Take every result as new, however like the stored ones it is.")
    ] = False,
    bots: Annotated[bool, typer.Option("--bots", help="Keep the games in PGN of players titled BOT.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how columns are read, and store nothing.")] = False,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Load match results or rating lists from tables, poker hand histories, PGN, PDN, SGF, TRF, h9, Ludii or FIDE.

    Example: ratings ingest file results.csv --pool club --game chess
    """
    with warnings_last():
        rows = ratings.ingest_file(
            paths,
            pool=pool,
            game=game,
            columns=_headers_by_role(column or []),
            aliases=aliases,
            dates=dates,
            decimal=decimal,
            encoding=encoding,
            as_of=as_of,
            players=_seated_players(players or []),
            query=query,
            sheet=sheet,
            replace=replace,
            append=append,
            bots=bots,
            dry_run=dry_run,
            **options,
        )
        print_rows(rows, style)


@app.command()
@with_options()
def figures(
    file: Annotated[str, typer.Argument(help="A spreadsheet or other table, its URL, or - for standard input.")],
    source: Annotated[str, typer.Option("--source", metavar="NAME", help="A name for the figures, such as bgg.")],
    method: Annotated[
        str | None, typer.Option(help="elo-fit, if a column holds published spreads. They then get verdicts.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=HEADER", help="Name the column of the game, spread or players.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark: . or ,")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The text encoding, such as cp1251.")] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet or table to load, or its number.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Keep nothing under this source but this table.")] = False,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Load your own figures: a table with a row for each game. Each column of numbers becomes a measure.

    Example: ratings ingest figures weights.csv --source bgg
    """
    rows = ratings.ingest_figures(
        file,
        source=source,
        method=method,
        columns=_headers_by_role(column or []),
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        replace=replace,
        **options,
    )
    print_rows(rows, style)


def _headers_by_role(pairs: list[str]) -> dict[str, str]:
    """Read the values of `--column`, each written as ROLE=HEADER."""
    headers: dict[str, str] = {}
    for pair in pairs:
        role, equals, header = (part.strip() for part in pair.partition("="))
        if not equals or role in headers:
            raise UsageError(f"--column takes ROLE=HEADER, once for each role, as in winner=Champion. Fix '{pair}'.")
        headers[role] = header
    return headers


def _seated_players(values: list[str]) -> str | list[str]:
    """Read `--players`. Given once, it lists the names between commas. Repeated, each value is one whole name."""
    if len(values) == 1:
        return values[0]
    return values


@app.command()
@with_options()
def sources(
    forget: Annotated[int | None, typer.Option(metavar="ID", help="Stop refreshing this one. Its data stays.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """List the sources that a bare 'ratings ingest' refreshes."""
    rows = ratings.sources(forget=forget, **options)
    print_rows(rows.assign(fetched_at=rows["fetched_at"].dt.strftime("%Y-%m-%d %H:%M")), style)
