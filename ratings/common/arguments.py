"""Checking what callers of the API pass."""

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

Day = str | datetime.date | None
GameSpec = str | os.PathLike[str]


def as_list(names: str | Iterable[str]) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def as_flags(**options: object) -> list[str]:
    """The options as the words of a command, without those that are None."""
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if value is not None:
            words += (
                [f"--{flag}"] if value is True else [f"--no-{flag}"] if value is False else [f"--{flag}", str(value)]
            )
    return words


def one_of(kind: str, name: str, known: Collection[str]) -> str:
    """`name` in lower case, if it is known."""
    if name.lower() not in known:
        raise UsageError(unknown(kind, name, known))
    return name.lower()


def engine_game(spec: GameSpec) -> "Game":
    """The engine's game under any of its names, or the game in a file."""
    from simulate.games import load_game  # imports numba

    text = os.fspath(spec)
    return load_game(text if game_file(text) else game_name(text))


def engine_games(specs: GameSpec | Iterable[GameSpec]) -> list["Game"]:
    """One game or several. All are loaded at once, so that a wrong name fails before any work."""
    games = [engine_game(spec) for spec in ([specs] if isinstance(specs, str | os.PathLike) else specs)]
    for one, other in itertools.combinations(games, 2):
        if one.name == other.name and one.version != other.version:
            raise UsageError(f"{one.spec} and {other.spec} would both be stored as {one.name}. Rename one of them.")
    return games
