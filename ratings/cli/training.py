"""The command that trains `td`."""

from pathlib import Path
from typing import Annotated

import typer

import ratings
from ratings.cli.common import Db, Format, Jobs, Seed, Style, emit
from ratings.cli.engine import Game
from ratings.defaults import SEED

app = typer.Typer()


@app.command()
def train(
    game: Game,
    matches: Annotated[
        int | None, typer.Option(help="Of self-play. Default: 120,000, or fewer of a costly game.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A file for td:weights=PATH. Default: replace td's own.", metavar="PATH")
    ] = None,
    seed: Seed = SEED,
    jobs: Jobs = None,
    db: Db = None,
    style: Format = Style.table,
) -> None:
    """Train the agent td by self-play, and keep its weights for reuse.

    Example: ratings train backgammon --matches 500000
    """
    emit(ratings.train(game, matches=matches, out=out, seed=seed, jobs=jobs), style)
