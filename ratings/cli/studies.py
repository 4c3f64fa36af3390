"""The commands that set games side by side and write reports: `study`, `compare`, `report` and `replicate`."""

import sys
from collections.abc import Callable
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
    full: Annotated[bool, typer.Option("--full", help="Play by every method. For all games, it takes hours.")] = False,
    effort: Annotated[
        float, typer.Option(help="Play on this many times the usual budgets. Below 1, figures are rough.", metavar="X")
    ] = 1.0,
    out: Annotated[Path, typer.Option(help="The folder for index.html.", metavar="DIR")] = Path("study"),
    *,
    style: Style,
    **options: Any,
) -> None:
    """Rank every game and each of your pools by its chess share, and write the report.

    It plays 50%-chess and two games, and takes the rest from the shipped table. If you name games, it plays only those,
    and begins with the forecast, verdict and balance of each.

    Example: ratings study ./my_game.py
    """
    print_text = print_paragraph if style == Style.table else print_message

    def show(paragraph: str) -> None:
        print_text(paragraph)
        print_text("")
        sys.stdout.flush()

    if games:  # said here, as importing the engine takes a second or two
        print_message(f"Loading {', '.join(games)}")
    rows = ratings.study(games or (), full=full, effort=effort, out=out, show=show, **options)
    _print_study(rows, style, print_text)


def _print_study(rows: "pd.DataFrame", style: Style, print_text: Callable[[str], None]) -> None:
    """Print the study's rows, and then its sentences with `print_text`."""
    from reports.ranking.headline import KEY, around, in_short, remarks

    if style.for_programs:
        print_rows(rows, style)
    else:
        ranking = around(rows.dropna(subset="verdict"), rows.attrs["summaries"])
        print_rows(in_short(ranking), style)
        print_text("")
        print_text(KEY)
        for sentence in remarks(ranking):
            print_text(f"{sentence}.")
    for sentence in rows.attrs["findings"]:
        print_text(sentence)


@app.command()
@with_options()
def compare(
    columns: Annotated[
        list[str] | None,
        typer.Argument(help="METHOD[:SETTING][@SOURCE]. Default: people's chess share and the recommended measures."),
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
        ordering = ratings.compare(columns or (), games=games, min_players=min_players, **options)
        _print_ordering(ordering, style, is_default=not columns)


def _print_ordering(ordering: "pd.DataFrame", style: Style, is_default: bool) -> None:
    """Print a comparison. Formats for people get one cell per column, and a table gets the agreement under it.

    Under the default comparison, that is a sentence on the agreement of each column with the first.
    """
    from reports.ranking.comparison import agreement_in_words, for_reading, pairs_of
    from reports.ranking.shipped import MARK_MEANS

    print_rows(ordering if style.for_programs else for_reading(ordering, brief=is_default), style)
    if style != Style.table:
        return
    if "shipped" in ordering:
        print_paragraph(f"{MARK_MEANS}.")
    pairs = pairs_of(ordering).dropna(subset="spearman")
    if pairs.empty:
        return
    print()
    if is_default:
        for _, pair in pairs[pairs["left"] == ordering.columns[1]].iterrows():
            print_paragraph(agreement_in_words(pair))
    else:
        print_rows(pairs, style)


@app.command()
@with_options(REFERENCE, SERIES, *FILTERS, SEED, JOBS)
def report(
    pools: Annotated[list[str] | None, typer.Argument(help="Default: all the stored measures.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for index.html. Default: report for pools, else study.", metavar="DIR"),
    ] = None,
    unit: Annotated[
        str | None, typer.Option(help="What one match is called, where the data do not say.", metavar="WORD")
    ] = None,
    note: Annotated[str | None, typer.Option(help="Your own remark on the pools.", metavar="TEXT")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Write an HTML report: on some pools, computing what is missing, or else on all the stored measures.

    Example: ratings report club --out club-report
    """
    print_rows(ratings.report(pools or (), out=out, unit=unit, note=note, **options), style)


@app.command()
@with_options(SEED, JOBS)
def replicate(
    out: Annotated[Path, typer.Option(help="The folder for index.html.", metavar="DIR")] = Path("replication"),
    effort: Annotated[float, typer.Option(help="Play this many times the study's matches.", metavar="X")] = 1.0,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Measure the tables and the figure of van Agt et al. (2021) anew, for a paper.

    Example: ratings replicate --out tables
    """
    print_rows(ratings.replicate(out=out, effort=effort, **options), style)
