"""The commands that rate players from their results: `rate`, `history` and `predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import ratings
from ratings.cli.options import FILTERS, Style, option, with_options
from ratings.cli.output import print_rows

app = typer.Typer()

PoolName = Annotated[str, typer.Argument(help="A pool of matches. See 'ratings pools'.")]

RATING_SYSTEM = (
    option(
        "system", str, default="elo", help="elo, fide, bga, fibs, fivethirtyeight, glicko2, bradley-terry or drifting."
    ),
    option("k", str | None, help="A number, fit, or several between commas. Elo's default is 20."),
    option("k_games", str | None, help="The games after which each next K applies: --k 40,20 --k-games 30."),
    option("k_rating", str | None, help="The ratings from which each next K applies."),
    option("start", float | None, help="A newcomer's rating. Default: 1500."),
    option("initial", str | None, help="A rating list to start from: a file or a pool."),
    option("advantage", float | None, help="Points for moving first or playing at home. Default: 0."),
    option("period", float | None, help="Glicko-2's rating period in days. Default: 30."),
    option("tau", float | None, help="How fast Glicko-2's volatility may change. Default: 0.5."),
)


@app.command()
@with_options(*RATING_SYSTEM, *FILTERS)
def rate(pool: PoolName, *, style: Style, **options: Any) -> None:
    """Replay or fit a pool's ratings, best first.

    Example: ratings rate football --k fit --advantage 80
    """
    print_rows(ratings.rate(pool, **options), style)


@app.command()
@with_options(*RATING_SYSTEM, *FILTERS)
def history(
    pool: PoolName,
    players: Annotated[list[str], typer.Argument(help="One or more players.")],
    plot: Annotated[Path | None, typer.Option(help="Also draw it, in a .png, .pdf or .svg file.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Show players' ratings after each of their matches.

    Example: ratings history football Spain Brazil --plot history.png
    """
    print_rows(ratings.history(pool, players, plot=plot, **options), style)


@app.command()
@with_options(*FILTERS)
def predict(
    pool: PoolName,
    systems: Annotated[
        list[str] | None, typer.Option("--system", help="Such as elo:k=32. Repeat it for each. Default: seven.")
    ] = None,
    calibration: Annotated[
        bool, typer.Option("--calibration", help="Show expected beside observed scores instead.")
    ] = False,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Compare rating systems by how well they predict the next match.

    Example: ratings predict football --system elo:k=fit,advantage=80 --system glicko2
    """
    print_rows(ratings.predict(pool, systems=systems or (), calibration=calibration, **options), style)
