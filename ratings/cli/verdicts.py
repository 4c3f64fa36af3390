"""The commands that measure skill from results and judge it: `spread`, `coinflip` and `verdict`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import ratings
from ratings.cli.options import (
    FILTERS,
    RANDOM_WORK,
    REFERENCE,
    SERIES,
    Style,
    describe_measures,
    option,
    with_options,
)
from ratings.cli.output import print_measures, print_message, print_paragraph, print_rows
from ratings_data.catalogue import Family, Ranks, measure_names

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

MEASURES = measure_names(Family.RESULTS)
SPREADS = measure_names(ranks=Ranks.SPREAD)

METHOD_OPTIONS = (
    option("min_games", int | None, help="Count only players with this many. Default: 25 for elo-fit, mostly 1."),
    option("draws", str | None, help="For latent and drifting: ordered (the default), or half a win and half a loss."),
    option(
        "advantage",
        bool | None,
        "--advantage/--no-advantage",
        help="For latent and drifting: fit the first seat's edge (the default).",
    ),
    option("system", str | None, help="The rating system that made a list, or the one that rating-sd replays."),
    option("k", str | None, help="The K that made a list, or the one that rating-sd replays (default: 20)."),
)
SITE_RATINGS = option(
    "site_ratings",
    bool | None,
    "--site-ratings/--no-site-ratings",
    help="For latent and drifting: use the ratings that came with the matches (the default).",
)


@app.command()
@with_options(*METHOD_OPTIONS, SITE_RATINGS, REFERENCE, *FILTERS, *RANDOM_WORK)
def spread(
    pools: Annotated[list[str] | None, typer.Argument(help="Default: every pool that the method fits.")] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help=f"The measure. Repeat it for several. {describe_measures(MEASURES)} "
            "Default: edge for amounts, drifting for dated matches, latent for other matches and for a list.",
            autocompletion=lambda: MEASURES,
        ),
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Measure how widely skill is spread in a pool.

    Example: ratings spread football tennis --since 2015
    """
    print_measures(ratings.spread(pools or (), method=method, **options), style)


@app.command()
@with_options(*METHOD_OPTIONS, *FILTERS, *RANDOM_WORK)
def coinflip(
    pool: Annotated[str, typer.Argument(help="A pool of matches.")],
    skill: Annotated[float, typer.Option(help="The share of results to keep, from 0 to 1.")],
    method: Annotated[
        list[str] | None,
        typer.Option(help=f"The spread: {', '.join(SPREADS)}. Default: latent.", autocompletion=lambda: SPREADS),
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Measure a pool once some of its results are replaced by chance.

    Example: ratings coinflip selfplay/chess --skill 0.5 --method elo-fit
    """
    print_measures(ratings.coinflip(pool, skill, method=method, **options), style)


@app.command()
@with_options(REFERENCE, SERIES, *METHOD_OPTIONS, SITE_RATINGS, *FILTERS, *RANDOM_WORK)
def verdict(
    pools: Annotated[
        list[str] | None,
        typer.Argument(help="Pools, or sources of spreads, such as shepherd2026. Default: all but self-play."),
    ] = None,
    rules: Annotated[
        bool, typer.Option("--rules", help="The arguments are games. Judge each by the forecast from its rules.")
    ] = False,
    sensitivity: Annotated[
        bool, typer.Option("--sensitivity", help="Repeat it under each other reasonable choice.")
    ] = False,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help="A spread. Default: edge for amounts, drifting for other dated matches, and latent for the rest "
            "and for a list."
        ),
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Say whether skill or chance prevails, against 50%-chess.

    Example: ratings verdict backgammon --reference club-chess
    """
    rows = ratings.verdict(pools or (), rules=rules, sensitivity=sensitivity, method=method, **options)
    main_rows = rows
    if sensitivity:  # the verdict under the user's own options comes first
        main_rows = rows[rows["choice"] == rows["choice"].iloc[0]]
    if style == Style.table:
        print_rows(_verdict_table(rows, rules=rules, sensitivity=sensitivity), style)
        _print_cautions(main_rows, subject="game" if rules else "pool")
    else:
        print_rows(rows, style)
    assumptions = dict(zip(main_rows["pool"], main_rows["assumed"], strict=True))
    for pool, assumed in assumptions.items():
        print_message(f"Assumed for {pool}: {assumed}.")


def _verdict_table(rows: "pd.DataFrame", *, rules: bool, sensitivity: bool) -> "pd.DataFrame":
    """Fit verdict rows to a terminal: count the cautions, and keep the columns that give the answer."""
    dropped = ["assumed", "evidence", "horizon", "cautions"]
    if sensitivity or not rows["wider_than_chess"].any():
        dropped.append("wider_than_chess")
    if rules:
        dropped += ["pool", "floor"]
    return rows.drop(columns=dropped).assign(cautions=rows["cautions"].map(len))


def _print_cautions(rows: "pd.DataFrame", subject: str) -> None:
    """Print each caution of some verdict rows once, naming the pool or game that the column `subject` holds."""
    cautions = rows[[subject, "cautions"]].explode("cautions").dropna().drop_duplicates()
    for name, caution in cautions.itertuples(index=False):
        print_paragraph(f"Caution for {name}: {caution}")
