"""The games: one module each, found by its name. Importing one compiles nothing."""

import dataclasses
from typing import Any

from simulate import specs
from simulate.errors import SpecError
from simulate.protocol import Game


def game_names() -> list[str]:
    """Every game in the registry."""
    return specs.names_in(__name__)


def game_options(name: str) -> dict[str, Any]:
    """A game's options, with their defaults."""
    return specs.defaults(specs.builder(__name__, "game", name))


def load_game(spec: str) -> Game:
    """The game that `spec` names, such as `tic-tac-toe:size=9,line=6`."""
    name, text = specs.split(spec)
    usual = game_options(name)
    options = specs.read_options(name, text, usual)
    try:
        game = specs.builder(__name__, "game", name)(**options)
    except SpecError as error:
        raise SpecError(f"{name}: {error}") from None
    written = specs.written(name, options, usual)
    return dataclasses.replace(game, name=written, spec=written)
