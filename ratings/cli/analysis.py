"""The command that values moves."""

from typing import Annotated

import typer

import ratings
from ratings.cli.common import Db, Format, Seed, Style, emit
from ratings.cli.engine import Game
from ratings.defaults import SEED

app = typer.Typer()


@app.command()
def analyse(
    game: Game,
    more: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
    moves: Annotated[
        list[str] | None, typer.Option(help="Moves, dice and dealt cards so far, between spaces or commas.")
    ] = None,
    fen: Annotated[str | None, typer.Option(help="The position to start from, in chess.")] = None,
    agent: Annotated[str | None, typer.Option(help="Whose values. Default: a search that suits the game.")] = None,
    seed: Seed = SEED,
    db: Db = None,
    style: Format = Style.table,
) -> None:
    """Value each move in a position, best first: the mover's expected score, place, chips or points.

    Example: ratings analyse tic-tac-toe --moves b2 b1 --agent uct
    """
    emit(ratings.analyse(game, moves=[*(moves or []), *(more or [])], fen=fen, agent=agent, seed=seed), style)
