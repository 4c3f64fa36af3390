"""The built-in games. Each is one module, which is found by its name. Importing a game compiles nothing."""

import dataclasses
from pathlib import Path
from typing import Any

from simulate import specs
from simulate.compiler import tuning  # noqa: F401 (it changes how the modules of this package are compiled)
from simulate.core.game import Game
from simulate.errors import SpecError


def game_names() -> list[str]:
    """Return the names of all built-in games."""
    return specs.names_in(__name__)


def game_options(name: str) -> dict[str, Any]:
    """Return the options of a built-in game, with their default values."""
    return specs.defaults(specs.builder(__name__, "game", name))


def functions_in(module: dict[str, Any]) -> dict[str, Any]:
    """Collect the functions that a game's module defines under the names of fields of `Game`, such as `legal`.

    A game's `build` passes its `globals()` as `module`. Functions that the module only imports are left out.
    """
    functions = {}
    for field in dataclasses.fields(Game):
        candidate = module.get(field.name)
        if getattr(candidate, "__module__", None) == module["__name__"]:
            functions[field.name] = candidate
    return functions


def load_game(spec: str, text: str | None = None) -> Game:
    """Load the game that `spec` names, such as `tic-tac-toe:size=9,line=6`, `./my_game.py` or `openspiel/hex`.

    If `spec` names a game file and `text` is given, that code is used and the file is not read.
    """
    game_file = specs.game_file(spec)
    if game_file:
        from simulate.game_files.load import load_file

        path, file_options = game_file
        return load_file(Path(path), file_options, text)

    name, written_options = specs.split(spec)
    if name.startswith(specs.OPENSPIEL):
        from simulate import openspiel

        return openspiel.load(spec)

    defaults = game_options(name)
    options = specs.read_options(name, written_options, defaults)
    build = specs.builder(__name__, "game", name)
    try:
        game = build(**options)
    except SpecError as error:
        raise SpecError(f"{name}: {error}") from None
    canonical_spec = specs.written(name, options, defaults)
    return dataclasses.replace(game, name=canonical_spec, spec=canonical_spec)
