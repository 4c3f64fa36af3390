"""The games: one module each, found by its name. Importing one compiles nothing."""

import dataclasses
from pathlib import Path
from typing import Any

from simulate import specs
from simulate.core.game import Game
from simulate.errors import SpecError


def game_names() -> list[str]:
    """Every game in the registry."""
    return specs.names_in(__name__)


def game_options(name: str) -> dict[str, Any]:
    """A game's options, with their defaults."""
    return specs.defaults(specs.builder(__name__, "game", name))


def functions_in(module: dict[str, Any]) -> dict[str, Any]:
    """For a game's `build`, given its `globals()`: the functions defined there that are named like fields of `Game`."""
    named = {field.name: module.get(field.name) for field in dataclasses.fields(Game)}
    return {name: value for name, value in named.items() if getattr(value, "__module__", "") == module["__name__"]}


def load_game(spec: str, text: str | None = None) -> Game:
    """The game that `spec` names, such as `tic-tac-toe:size=9,line=6`, `./my_game.py` or `openspiel/hex`.

    For a file, `text` may stand in for what it holds.
    """
    if file := specs.game_file(spec):
        from simulate.game_files.load import load_file

        return load_file(Path(file[0]), file[1], text)
    name, given = specs.split(spec)
    if name.startswith(specs.OPENSPIEL):
        from simulate import openspiel

        return openspiel.load(spec)
    usual = game_options(name)
    options = specs.read_options(name, given, usual)
    try:
        game = specs.builder(__name__, "game", name)(**options)
    except SpecError as error:
        raise SpecError(f"{name}: {error}") from None
    written = specs.written(name, options, usual)
    return dataclasses.replace(game, name=written, spec=written)
