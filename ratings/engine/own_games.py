"""Starting a game file from a template, and checking a game for mistakes."""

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

_TEMPLATES = "ratings.kit.templates"


@public
def new_game(path: str | os.PathLike[str], template: str = "dice") -> pd.DataFrame:
    """Write a small working game to a new file, for you to edit into your own.

    Args:
        path: The file to write. Its name must end in `.py`. A file that exists is never replaced.
        template: The kind of game to start from: `dice`, `cards` or `board`.

    Returns:
        One row, whose column `path` names the file that was written.

    Example:
        ratings.new_game("my_game.py", template="cards")
    """
    templates = names_in(_TEMPLATES)
    if template not in templates:
        raise UsageError(unknown("template", template, templates))
    target = Path(path).expanduser()
    if target.suffix != ".py":
        raise UsageError(f"a game file's name ends in .py, as in my_game.py, and '{path}' does not.")
    text = resources.files(_TEMPLATES).joinpath(f"{template}.py").read_text(encoding="utf-8")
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
    """Look for mistakes in a game's code, by playing random matches.

    Mistakes raise a `DataError` that gives their lines. Anything that is merely unusual is logged as a warning.

    Args:
        game: The path of a game file or the name of a game, with any options, such as `./my_game.py:size=4`.

    Returns:
        One row about the random matches. `game` and `players` name the game and count its seats. `chance` says whether
        any match met a chance event, and `hidden` whether the game hides information. `matches` is their number, and
        `mean_length` and `mean_turns` their length in moves and in turns (empty for one player). `capped_share` is the
        share that were drawn at the cap, and `widest_choice` the most moves or outcomes met in one position.

    Example:
        ratings.check("./my_game.py")
    """
    rules = engine_game(game)
    findings = review(rules)
    if findings.mistakes:
        raise DataError(join_mistakes(findings.mistakes))
    played = findings.played
    row = {
        "game": rules.name,
        "players": rules.seats,
        "chance": played.chance,
        "hidden": rules.hidden,
        "matches": played.matches,
        "mean_length": played.mean_length,
        "capped_share": played.capped_share,
        "widest_choice": played.widest_choice,
        "mean_turns": played.mean_turns if rules.seats > 1 else None,
    }
    return pd.DataFrame([row])
