"""The commands for a game of one's own."""

from pathlib import Path
from typing import Annotated

import typer

import ratings
from ratings.cli.common import Db, Format, Style, emit
from ratings.cli.engine import Game

app = typer.Typer()


@app.command()
def new_game(
    path: Annotated[Path, typer.Argument(help="The file to write, ending in .py.")],
    template: Annotated[str, typer.Option(help="The kind of game: dice, cards or board.")] = "dice",
    db: Db = None,
    style: Format = Style.table,
) -> None:
    """Write a small working game to edit. Every command takes its path as a game.

    Example: ratings new-game my_game.py --template cards
    """
    emit(ratings.new_game(path, template), style)


@app.command()
def check(game: Game, db: Db = None, style: Format = Style.table) -> None:
    """Test a game's code for mistakes. This runs by itself on a file's first use, and after each edit.

    Example: ratings check ./my_game.py
    """
    emit(ratings.check(game), style)
