"""From a designer's file to a `Game`. The game is checked on first use, and after each edit."""

import dataclasses
import functools
import hashlib
import inspect
import logging
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from simulate import specs
from simulate.checks.review import review
from simulate.compiler.cache_folders import cache_folder, declare
from simulate.core.error_lines import at_line, blame, join_mistakes, tracing
from simulate.core.game import Game
from simulate.errors import GameError, SpecError
from simulate.game_files import compiling, guards, source

log = logging.getLogger(__name__)

# The modules behind `ratings.kit` whose kernels are compiled into the games that use them.
_KIT_KERNELS = ["simulate.games._shared.deck", "simulate.games._shared.simultaneous"]
_LOCK = threading.RLock()


def load_file(path: Path, options: str, text: str | None = None) -> Game:
    """Return the game in a file, compiled and checked.

    `options` is their written form, such as `size=4,seats=3`. If `text` is given, it stands in for the file's content.
    """
    path = path.expanduser().absolute()
    with _LOCK, tracing():
        if text is None:
            text = source.read(path)
        return _load(path, options, text)


@functools.cache
def _load(path: Path, options_text: str, text: str) -> Game:
    """Load a game. Each set of options gets a module of its own, since numba takes global variables for constants."""
    module = source.run(path, text, options_text)
    compiling.remove_decorators(module)
    build = _build_function(module)
    defaults = specs.defaults(build)
    options = specs.read_options(path.name, options_text, defaults)
    standard_text = specs.written("", options, defaults).removeprefix(":")
    if standard_text != options_text:  # so that one game is compiled once, however its options are spelt
        return _load(path, standard_text, text)
    try:
        game = build(**options)
    except SpecError as error:
        raise SpecError(f"{path.name}: {error}") from None
    if mistake := guards.mistake_in_fields(game):
        raise GameError(blame(build, mistake))

    version = _version(text, module, game)
    declare(module.__name__, str(version), _dependencies(text))
    game = dataclasses.replace(
        guards.guarded(game, module.__name__),
        name=specs.written(path.name, options, defaults),
        spec=specs.written(str(path), options, defaults),
        text=text,
        version=version,
    )
    compiling.compile_rules(game, str(path))
    try:
        with tracing():
            _check_once(game, module.__name__)
    except GameError as error:
        likely_causes = compiling.mistakes_that_compile(game, str(path))
        raise GameError(join_mistakes([*likely_causes, str(error)])) from error
    return game


def _build_function(module: ModuleType) -> Callable[..., Any]:
    """Return the module's function `build`, whose arguments are the game's options."""
    build = getattr(module, "build", None)
    if not inspect.isfunction(build):
        reason = "it has no function build() that returns a Game. 'ratings new-game' writes an example."
        raise GameError(at_line(str(module.__file__), None, reason))
    for name, default in specs.defaults(build).items():
        if type(default) not in (bool, int, float, str):
            raise GameError(blame(build, f"must give its option '{name}' a number, a truth value or text as default."))
    return build


def _dependencies(text: str) -> list[str]:
    """Return the modules on whose source a game's machine code may depend."""
    imports = source.imports(text)
    if any(name.startswith("ratings.kit") for name in imports):
        imports += _KIT_KERNELS
    return [__name__, *imports]


def _version(text: str, module: ModuleType, game: Game) -> int:
    """Hash a game's code and its constants, which the code may have read from another file.

    The constants are the module's variables, the fields of the `Game`, and whatever their functions enclose. Stored
    rows and weights rest on this number, so it changes if the kit's functions enclose more variables or fewer.
    """
    digest = hashlib.blake2b(source.syntax(text).encode(), digest_size=6)
    variables = [value for name, value in vars(module).items() if not name.startswith("__")]
    for value in [*variables, *vars(game).values()]:
        closure = getattr(value, "__closure__", None) or ()
        enclosed = [cell.cell_contents for cell in closure]
        digest.update(_constant_bytes((value, *enclosed)))
    return int.from_bytes(digest.digest())


def _constant_bytes(value: Any) -> bytes:
    """Return the bytes of a number, an array or a tuple of those. Any other value gives none."""
    if isinstance(value, tuple):
        return b",".join(_constant_bytes(item) for item in value)
    if isinstance(value, np.ndarray | np.generic):
        return b"" if value.dtype.hasobject else value.tobytes()
    if isinstance(value, int | float):
        return repr(value).encode()
    return b""


def _check_once(game: Game, module: str) -> None:
    """Check a game, unless a marker in its cache folder shows that this version has passed.

    Only a game without mistakes gets the marker, so one that is playable in spite of them warns at each use.
    """
    folder = cache_folder(module)
    marker = folder / f"{module}.checked" if folder else None
    if marker and marker.exists():
        return
    log.info("Checking %s, which is new or has changed", game.name)
    if review(game).mistakes:
        log.warning("%s fails 'ratings check', so its measures may be wrong.", game.name)
    elif marker:
        marker.touch()
