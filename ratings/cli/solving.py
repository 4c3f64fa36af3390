"""The command that solves games."""

from typing import Annotated

import typer

import ratings
from ratings.cli.common import Db, Format, Style, emit
from ratings.cli.engine import Game

app = typer.Typer()


@app.command()
def solve(
    game: Game,
    limit: Annotated[int | None, typer.Option(help="The most positions to enumerate. Default: 5,000,000.")] = None,
    db: Db = None,
    style: Format = Style.table,
) -> None:
    """Find each seat's value under best play, or at an equilibrium.

    Example: ratings solve tic-tac-toe:skill=0.5
    """
    emit(ratings.solve(game, limit=limit), style)
