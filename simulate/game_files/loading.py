"""From a designer's file to a `Game`. It is checked on first use, and after each edit."""

import dataclasses
import functools
import hashlib
import logging
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from simulate import specs
from simulate.checks.review import review
from simulate.compiler.cache_folders import cache_folder, declare
from simulate.core.error_lines import blame, join_mistakes, tracing
from simulate.core.game import Game
from simulate.errors import GameError, SpecError
from simulate.game_files import compiling, digests, guards, source, validation

log = logging.getLogger(__name__)

_KIT = ["simulate.games._shared.deck", "simulate.games._shared.simultaneous"]  # compiled into the files that use them
_LOCK = threading.RLock()


def load(path: Path, options: str, text: str | None = None) -> Game:
    """The game in the file, or in `text`, which stands for what the file holds."""
    path = path.expanduser().absolute()
    with _LOCK, tracing():
        return _load(path, options, source.read(path) if text is None else text)


@functools.cache
def _load(path: Path, given: str, text: str) -> Game:
    """Each set of options gets a module of its own, as the compiler takes all that is global for constant."""
    module = source.run(path, text, given)
    compiling.prepare(module)
    build = source.builder(module)
    usual = specs.defaults(build)
    options = specs.read_options(path.name, given, usual)
    try:
        game = build(**options)
    except SpecError as error:
        raise SpecError(f"{path.name}: {error}") from None
    if fault := validation.fault(game):
        raise GameError(blame(build, fault))
    version = _version(digests.syntax(text), module, game)
    imports = source.imports(text)
    kit = _KIT if any(name.startswith("ratings.kit") for name in imports) else []
    declare(module.__name__, str(version), [__name__, *kit, *imports])
    name, spec = (specs.written(head, options, usual) for head in (path.name, str(path)))
    game = guards.guarded(game, module.__name__)
    game = dataclasses.replace(game, name=name, spec=spec, text=text, version=version)
    compiling.compile_rules(game, str(path))
    try:
        with tracing():
            _check_once(game, cache_folder(module.__name__))
    except GameError as error:  # of which a slip may be the cause
        raise GameError(
            join_mistakes([*compiling.told(compiling.in_text(game, compiles=True), str(path)), str(error)])
        ) from error
    return game


def _version(code: str, module: ModuleType, game: Game) -> int:
    """It follows the code, and the constants too, which the code may have read from elsewhere."""
    digest = hashlib.blake2b(code.encode(), digest_size=6)
    values = [value for name, value in vars(module).items() if not name.startswith("__")]
    for value in [*values, *vars(game).values()]:
        cells = getattr(value, "__closure__", None) or ()
        digest.update(_constant((value, *(cell.cell_contents for cell in cells))))
    return int.from_bytes(digest.digest())


def _constant(value: Any) -> bytes:
    if isinstance(value, tuple):
        return b",".join(map(_constant, value))
    if isinstance(value, np.ndarray | np.generic):
        return b"" if value.dtype.hasobject else value.tobytes()
    return repr(value).encode() if isinstance(value, int | float) else b""


def _check_once(game: Game, folder: Path | None) -> None:
    """Only a game without mistakes is noted as checked, so one that is playable in spite of them warns at each use."""
    passed = folder and folder / f"{game.legal.__module__}.checked"
    if not (passed and passed.exists()):
        log.info("Checking %s, which is new or has changed", game.name)
        if review(game).mistakes:
            log.warning("%s fails 'ratings check', so its measures may be wrong.", game.name)
        elif passed:
            passed.touch()
