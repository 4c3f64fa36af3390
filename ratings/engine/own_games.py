"""Starting a game file, and checking a game."""

import os
from importlib import resources
from pathlib import Path

import pandas as pd

from ratings.common.arguments import GameSpec, engine_game
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from simulate.checks.review import review
from simulate.core.error_lines import join_mistakes
from simulate.errors import unknown
from simulate.specs import names_in


@public
def new_game(path: str | os.PathLike[str], template: str = "dice") -> pd.DataFrame:
    """Write a small working game to edit: `dice`, `cards` or `board`. It never replaces a file. One row: `path`."""
    if template not in (known := names_in("ratings.kit.templates")):
        raise UsageError(unknown("template", template, known))
    target = Path(path).expanduser()
    if target.suffix != ".py":
        raise UsageError(f"a game file's name ends in .py, as in my_game.py, and '{path}' does not.")
    text = resources.files("ratings.kit.templates").joinpath(f"{template}.py").read_text(encoding="utf-8")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as file:
            file.write(text.replace("my_game.py", target.name))
    except OSError as error:
        if target.exists():
            raise UsageError(f"{target} exists already. Choose another name.") from None
        raise DataError(f"cannot write {target}: {error.strerror}.") from None
    return pd.DataFrame({"path": [str(target)]})


@public
def check(game: GameSpec) -> pd.DataFrame:
    """Look for mistakes in a game's code. They raise a `DataError` that gives their lines. Warnings are logged.

    One row, on the random matches: `game, players, chance, hidden, matches, mean_length, widest_choice, capped_share`,
    `mean_turns`.
    """
    rules = engine_game(game)
    played, mistakes, _ = review(rules)
    if mistakes:
        raise DataError(join_mistakes(mistakes))
    row = {"game": rules.name, "players": rules.seats, "chance": played.chance, "hidden": rules.hidden}
    row |= {"matches": played.matches, "mean_length": played.mean_length}
    row |= {"capped_share": played.capped_share, "widest_choice": played.widest_choice}
    return pd.DataFrame([row | {"mean_turns": played.mean_turns if rules.seats > 1 else None}])
