"""Helpers for the arguments of public functions: lists of names, choices, games, and their spelling as flags."""

import datetime
import itertools
import os
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from ratings.common.game_names import game_name
from ratings.errors import UsageError
from simulate.errors import unknown
from simulate.specs import game_file

if TYPE_CHECKING:
    from simulate.core.game import Game

Day = str | datetime.date | None  # a year, month, day or time, as `ratings.common.periods` reads it
GameSpec = str | os.PathLike[str]  # `name`, `name:key=value,key=value`, or the path of a game file


def as_list(names: str | Iterable[str]) -> list[str]:
    """Return one name, or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def as_flags(**options: object) -> list[str]:
    """Spell options as the words of a command, leaving out those that are None.

    For example, `as_flags(min_games=5, advantage=False)` gives `["--min-games", "5", "--no-advantage"]`.
    """
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if value is True:
            words.append(f"--{flag}")
        elif value is False:
            words.append(f"--no-{flag}")
        elif value is not None:
            words += [f"--{flag}", str(value)]
    return words


def one_of(kind: str, name: str, known: Collection[str]) -> str:
    """Return `name` in lower case if it is in `known`. Otherwise raise a `UsageError` about an unknown `kind`."""
    if name.lower() not in known:
        raise UsageError(unknown(kind, name, known))
    return name.lower()


def engine_game(spec: GameSpec) -> "Game":
    """Load a game of the engine by any of its names, or a user's game by the path of its file."""
    from simulate.games import load_game  # imports numba, which many commands can do without

    text = os.fspath(spec)
    return load_game(text if game_file(text) else game_name(text))


def engine_games(specs: GameSpec | Iterable[GameSpec]) -> list["Game"]:
    """Load one game or several. All are loaded at once, so that a wrong name fails before any work is done."""
    if isinstance(specs, str | os.PathLike):
        specs = [specs]
    games = [engine_game(spec) for spec in specs]
    for game, other in itertools.combinations(games, 2):
        if game.name == other.name and game.version != other.version:
            raise UsageError(f"{game.spec} and {other.spec} would both be stored as {game.name}. Rename one of them.")
    return games
