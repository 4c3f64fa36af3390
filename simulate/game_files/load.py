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
    is_script = inspect.isfunction(getattr(module, "play", None)) and not hasattr(module, "build")
    if not is_script:
        compiling.remove_decorators(module)
    main = module.play if is_script else _build_function(module)
    defaults = _script_options(main) if is_script else specs.defaults(main)
    _check_defaults(main, defaults)
    options = specs.read_options(path.name, options_text, defaults)
    standard_text = specs.written("", options, defaults).removeprefix(":")
    if standard_text != options_text:  # so that one game is compiled once, however its options are spelt
        return _load(path, standard_text, text)
    labels = {"name": specs.written(path.name, options, defaults), "spec": specs.written(str(path), options, defaults)}
    try:
        return (_from_script if is_script else _from_rules)(module, options, labels | {"text": text})
    except SpecError as error:
        raise SpecError(f"{path.name}: {error}") from None


def _from_script(module: ModuleType, options: dict[str, Any], labels: dict[str, Any]) -> Game:
    """Return the game of a file that has a function `play`. `labels` are the fields that the engine sets."""
    from simulate.scripts import game as scripts  # here, so that other games do not wait for the translator

    version = _version(labels["text"], module, None)
    declare(module.__name__, str(version), [__name__, scripts.__name__])
    script = scripts.compile_script(module.play, options, cache_folder(module.__name__))
    if mistake := guards.mistake_in_fields(script.game):
        raise GameError(blame(module.play, mistake))
    game = dataclasses.replace(script.game, version=version, **labels)
    _check_once(game, module.__name__, script.compare_with_twin)
    return game


def _from_rules(module: ModuleType, options: dict[str, Any], labels: dict[str, Any]) -> Game:
    """Return the game of a file that has a function `build`. `labels` are the fields that the engine sets."""
    game = module.build(**options)
    if mistake := guards.mistake_in_fields(game):
        raise GameError(blame(module.build, mistake))
    version = _version(labels["text"], module, game)
    declare(module.__name__, str(version), _dependencies(labels["text"]))
    game = dataclasses.replace(guards.guarded(game, module.__name__), version=version, **labels)
    path = str(module.__file__)
    compiling.compile_rules(game, path)
    try:
        with tracing():
            _check_once(game, module.__name__)
    except GameError as error:
        likely_causes = compiling.mistakes_that_compile(game, path)
        raise GameError(join_mistakes([*likely_causes, str(error)])) from error
    return game


def _script_options(play: Callable[..., Any]) -> dict[str, Any]:
    """Return the options of a script with their defaults. They are the parameters of `play` after the table."""
    parameters = list(specs.defaults(play).items())
    if not parameters:
        raise GameError(blame(play, "must take the table as its first argument: def play(table)."))
    return dict(parameters[1:])


def _build_function(module: ModuleType) -> Callable[..., Any]:
    """Return the module's function `build`, whose arguments are the game's options."""
    build = getattr(module, "build", None)
    if not inspect.isfunction(build):
        reason = (
            "it has no function play(table), nor a build() that returns a Game. 'ratings new-game' writes an example."
        )
        raise GameError(at_line(str(module.__file__), None, reason))
    return build


def _check_defaults(function: Callable[..., Any], defaults: dict[str, Any]) -> None:
    for name, default in defaults.items():
        if type(default) not in (bool, int, float, str):
            text = f"must give its option '{name}' a number, a truth value or text as default."
            raise GameError(blame(function, text))


def _dependencies(text: str) -> list[str]:
    """Return the modules on whose source a game's machine code may depend."""
    imports = source.imports(text)
    if any(name.startswith("ratings.kit") for name in imports):
        imports += _KIT_KERNELS
    return [__name__, *imports]


def _version(text: str, module: ModuleType, game: Game | None) -> int:
    """Hash a game's code and its constants, which the code may have read from another file.

    The constants are the module's variables, the fields of the `Game`, and whatever their functions enclose. Stored
    rows and weights rest on this number, so it changes if the kit's functions enclose more variables or fewer.
    """
    digest = hashlib.blake2b(source.syntax(text).encode(), digest_size=6)
    variables = [value for name, value in vars(module).items() if not name.startswith("__")]
    if game is None:  # a script, which may also read lists, dicts and texts
        digest.update(repr([_in_order(value) for value in variables]).encode())
    for value in [*variables, *(vars(game).values() if game else [])]:
        closure = getattr(value, "__closure__", None) or ()
        enclosed = [cell.cell_contents for cell in closure]
        digest.update(_constant_bytes((value, *enclosed)))
    return int.from_bytes(digest.digest())


def _in_order(value: Any) -> Any:
    """Return the data in a value, in a form whose text is the same in every process."""
    if isinstance(value, set | frozenset):
        return sorted(repr(_in_order(member)) for member in value)
    if isinstance(value, list | tuple | dict):
        return [_in_order(item) for item in (value.items() if isinstance(value, dict) else value)]
    return value if isinstance(value, int | float | str) else None


def _constant_bytes(value: Any) -> bytes:
    """Return the bytes of a number, an array or a tuple of those. Any other value gives none."""
    if isinstance(value, tuple):
        return b",".join(_constant_bytes(item) for item in value)
    if isinstance(value, np.ndarray | np.generic):
        return b"" if value.dtype.hasobject else value.tobytes()
    if isinstance(value, int | float):
        return repr(value).encode()
    return b""


def _check_once(game: Game, module: str, first: Callable[[], None] = lambda: None) -> None:
    """Check a game, unless a marker in its cache folder shows that this version has passed.

    Only a game without mistakes gets the marker, so one that is playable in spite of them warns at each use.
    """
    folder = cache_folder(module)
    marker = folder / f"{module}.checked" if folder else None
    if marker and marker.exists():
        return
    log.info("Checking %s, which is new or has changed", game.name)
    first()
    if review(game).mistakes:
        log.warning("%s fails 'ratings check', so its measures may be wrong.", game.name)
    elif marker:
        marker.touch()
