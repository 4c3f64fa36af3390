"""The commands that set games side by side and write reports: `study`, `compare` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ratings
from ratings.cli.options import FILTERS, JOBS, RANDOM_WORK, REFERENCE, SEED, SERIES, Style, with_options
from ratings.cli.output import print_message, print_paragraph, print_rows

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()


@app.command()
@with_options(*RANDOM_WORK)
def study(
    games: Annotated[
        list[str] | None, typer.Argument(help="Games to play and place among the rest, such as ./my_game.py.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Play every game by every method, which takes hours.")] = False,
    effort: Annotated[
        float, typer.Option(help="Play on this many times the usual budgets. Below 1, figures are rough.", metavar="X")
    ] = 1.0,
    out: Annotated[Path, typer.Option(help="The folder for index.html.", metavar="DIR")] = Path("study"),
    *,
    style: Style,
    **options: Any,
) -> None:
    """Run the whole study, on your own pools too, and write its report.

    It sets each game's forecast from its rules beside people's results. It plays 50%-chess and two games, or else
    the games that you name, and takes the rest from the shipped table.

    Example: ratings study ./my_game.py
    """
    _print_study(ratings.study(games or (), full=full, effort=effort, out=out, **options), style)


def _print_study(rows: "pd.DataFrame", style: Style) -> None:
    """Print the study's rows between its sentences. Unless the format is a table, sentences go to standard error."""
    from reports.ranking.forecasts import KEY, in_short

    print_text = print_paragraph if style == Style.table else print_message
    summaries = rows.attrs["summaries"]
    for paragraph in summaries.values():
        print_text(paragraph)
        print_text("")
    if style.for_programs:
        print_rows(rows, style)
    else:
        print_rows(in_short(rows, rows.attrs["pools"], near=list(summaries)), style)
        print_text("")
        print_text(KEY)
    for sentence in rows.attrs["findings"]:
        print_text(sentence)


@app.command()
@with_options()
def compare(
    columns: Annotated[
        list[str] | None,
        typer.Argument(help="METHOD[:SETTING][@SOURCE]. Default: the spreads and the recommended measures."),
    ] = None,
    games: Annotated[str, typer.Option(help="Only these games, between commas.")] = "",
    min_players: Annotated[int, typer.Option(help="Leave out spreads of fewer players.")] = 0,
    agreement: Annotated[bool, typer.Option("--agreement", help="Give how well each two columns agree.")] = False,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Line up the orderings of games that several measures give.

    Example: ratings compare rating-sd@agt2021 random-vs-search@agt2021 --min-players 2000
    """
    if agreement:
        print_rows(ratings.agreement(columns or (), games=games, min_players=min_players, **options), style)
    else:
        _print_ordering(ratings.compare(columns or (), games=games, min_players=min_players, **options), style)


def _print_ordering(ordering: "pd.DataFrame", style: Style) -> None:
    """Print a comparison. Formats for people get one cell per column, and a table gets the agreement under it."""
    from reports.ranking.comparison import for_reading, pairs_of
    from reports.ranking.shipped import MARK_MEANS

    print_rows(ordering if style.for_programs else for_reading(ordering), style)
    if style != Style.table:
        return
    if "shipped" in ordering:
        print_paragraph(f"{MARK_MEANS}.")
    pairs = pairs_of(ordering).dropna(subset="spearman")
    if not pairs.empty:
        print()
        print_rows(pairs, style)


@app.command()
@with_options(REFERENCE, SERIES, *FILTERS, SEED, JOBS)
def report(
    pools: Annotated[list[str] | None, typer.Argument(help="Default: all the stored measures.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for index.html. Default: report for pools, else study.", metavar="DIR"),
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Write an HTML report: on some pools, computing what is missing, or else on all the stored measures.

    Example: ratings report club --out club-report
    """
    print_rows(ratings.report(pools or (), out=out, **options), style)
