"""The commands that pull from a platform: `ratings ingest lichess`, `chesscom`, `fide`, `ogs` and `bga`."""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Any

import typer

import ratings
from ratings.cli.options import Style, option, with_options
from ratings.cli.output import print_rows

app = typer.Typer()

CRAWL = (
    option(
        "crawl",
        list[str] | None,
        metavar="NAME",
        help="Follow this player's opponents until there is a population. May be repeated.",
    ),
    option(
        "players",
        int | None,
        metavar="N",
        help="How many to fetch. Default: 100 in a crawl (200 on Chess.com), and all of a club.",
    ),
)
GAME_FILTERS = (
    option("since", str | None, metavar="DATE", help="Only games from this year, month or day on, in UTC."),
    option("until", str | None, metavar="DATE", help="Only games up to the end of this year, month or day."),
    option("rated", bool, "--rated", default=False, help="Leave out casual games."),
)
CHESS_FILTERS = (
    option("time_control", str | None, metavar="NAME", help="A speed such as blitz, or seconds as in 180+2."),
    option("variant", str | None, metavar="NAME", help="Only this variant, such as standard or chess960."),
)
BOTS = option("bots", bool, "--bots", default=False, help="Keep games against accounts that are marked as bots.")
PERMISSION = option(
    "i_have_permission",
    bool,
    "--i-have-permission",
    default=False,
    help="Board Game Arena has allowed you automated access.",
)
POOL_AND_SERVER = (
    option("pool", str | None, "--pool", metavar="NAME", help="Default: named after the source."),
    option("base_url", str | None, metavar="URL", help="A mirror or test server to ask instead."),
)


@contextlib.contextmanager
def printing_partial_rows(style: Style) -> Iterator[None]:
    """If some sources of a pull fail, print the rows of those that succeeded before the error is reported."""
    try:
        yield
    except ratings.SourceError as error:
        if not error.rows.empty:
            print_rows(error.rows, style)
        raise


@app.command()
@with_options(*CRAWL, *GAME_FILTERS, *CHESS_FILTERS, BOTS, *POOL_AND_SERVER)
def lichess(
    what: Annotated[
        str | None,
        typer.Argument(help="distribution, leaderboard, user, tournament, swiss, team, club, series or dump."),
    ] = None,
    names: Annotated[
        list[str] | None, typer.Argument(help="Ratings such as blitz (default: all), users, ids, or months or files.")
    ] = None,
    site: Annotated[str, typer.Option(metavar="NAME", help="lichess, playstrategy or lidraughts.")] = "lichess",
    sample: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Of a dump, only the games among this share of the players.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", help="Stop after N games of each. A crawl reads 1,000, or 500 on Lidraughts."),
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Pull ratings or games from Lichess, PlayStrategy or Lidraughts.

    Example: ratings ingest lichess --crawl thibault --players 100 --time-control blitz
    """
    with printing_partial_rows(style):
        print_rows(ratings.ingest_lichess(what, names or (), site=site, sample=sample, limit=limit, **options), style)


@app.command()
@with_options(*CRAWL, *GAME_FILTERS, *CHESS_FILTERS, *POOL_AND_SERVER)
def chesscom(
    what: Annotated[str | None, typer.Argument(help="leaderboard, user, club or tournament.")] = None,
    names: Annotated[
        list[str] | None, typer.Argument(help="Lists such as live_blitz (default: all), users, clubs or tournaments.")
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Pull leaderboards or users' monthly archives from Chess.com. Set RATINGS_CONTACT to your e-mail address first.

    Example: ratings ingest chesscom user hikaru --since 2024-01-01
    """
    with printing_partial_rows(style):
        print_rows(ratings.ingest_chesscom(what, names or (), **options), style)


@app.command()
@with_options(*POOL_AND_SERVER)
def fide(
    lists: Annotated[list[str] | None, typer.Argument(help="standard (the default), rapid or blitz.")] = None,
    month: Annotated[list[str] | None, typer.Option(metavar="YYYY-MM", help="A past list. May be repeated.")] = None,
    xml: Annotated[bool, typer.Option("--xml", help="Fetch the list as XML instead of text.")] = False,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Pull FIDE's rating lists.

    Example: ratings ingest fide rapid --month 2024-03
    """
    with printing_partial_rows(style):
        print_rows(ratings.ingest_fide(lists or (), months=month or (), xml=xml, **options), style)


@app.command()
@with_options(*CRAWL, *GAME_FILTERS, BOTS, *POOL_AND_SERVER)
def ogs(
    what: Annotated[str | None, typer.Argument(help="user, for games, or ratings.")] = None,
    names: Annotated[list[str] | None, typer.Argument(help="Players' names or ids.")] = None,
    variant: Annotated[str | None, typer.Option(metavar="SIZE", help="Only this board, such as 19x19.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Pull players' games or ratings from Online-Go.com.

    Example: ratings ingest ogs user 106155 --variant 19x19 --rated
    """
    with printing_partial_rows(style):
        print_rows(ratings.ingest_ogs(what, names or (), variant=variant, **options), style)


@app.command()
@with_options(PERMISSION, *POOL_AND_SERVER)
def bga(
    what: Annotated[str, typer.Argument(help="saved, or from the live site ranking or games.")],
    names: Annotated[
        list[str] | None, typer.Argument(help="Files or folders, or games (default: the study's).")
    ] = None,
    game: Annotated[str | None, typer.Option("--game", metavar="NAME", help="The game of the saved files.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="The date of a saved list.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Only the best N of a live ranking.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Load replies saved from Board Game Arena, or lists exported from it.

    Its terms forbid automated access, so the live site is asked only with --i-have-permission.

    Example: ratings ingest bga saved pages/ --game quoridor
    """
    with printing_partial_rows(style):
        print_rows(ratings.ingest_bga(what, names or (), game=game, as_of=as_of, limit=limit, **options), style)
