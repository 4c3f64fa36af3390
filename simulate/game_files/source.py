"""Reading a user's game file, and running it as a module."""

import ast
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from simulate.core.error_lines import OWN_FILES, at_line, blame
from simulate.errors import GameError, SpecError

MOST_ROUNDS = 1_000_000  # of one `while` loop
_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "pandas", "ratings", "scipy", "simulate"}


def read(path: Path) -> str:
    """The file's text, decoded as Python does it."""
    try:
        return importlib.util.decode_source(path.read_bytes())
    except FileNotFoundError:
        raise SpecError(f"there is no file {path}. Start one with: ratings new-game {path.name}") from None
    except OSError as error:
        raise SpecError(f"cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeDecodeError):
        raise GameError(f"{path.name} is not text in UTF-8. Save it in that encoding.") from None


def run(path: Path, text: str, options: str) -> ModuleType:
    """A new module with the text's definitions. Its name is the same in every process."""
    OWN_FILES[str(path)] = text.split("\n")
    try:
        tree = ast.parse(text, str(path))
        for name, line in _imports(tree).items():
            if name.partition(".")[0] not in _LIBRARIES:
                reason = f"a game is one file, so that an edit cannot go unseen. It cannot import '{name}'."
                raise GameError(at_line(str(path), line, reason))
        code = compile(_BoundLoops(str(path)).visit(tree), str(path), "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}."
        raise GameError(at_line(str(path), getattr(error, "lineno", None), reason)) from None
    module = ModuleType("game_" + hashlib.blake2b(repr((str(path), text, options)).encode(), digest_size=8).hexdigest())
    vars(module).update(__file__=str(path), __mistake__=GameError)
    sys.modules[module.__name__] = module  # where numba's cache looks for it
    exec(code, vars(module))
    return module


def builder(module: ModuleType) -> Callable[..., Any]:
    """The module's `build`, whose arguments are the game's options."""
    build = getattr(module, "build", None)
    if not inspect.isfunction(build):
        reason = "it has no function build() that returns a Game. 'ratings new-game' writes an example."
        raise GameError(at_line(str(module.__file__), None, reason))
    for name, parameter in inspect.signature(build).parameters.items():
        if type(parameter.default) not in (bool, int, float, str):
            raise GameError(blame(build, f"must give its option '{name}' a number, a truth value or text as default."))
    return build


def imports(text: str) -> list[str]:
    """The modules that the text may import."""
    return list(_imports(ast.parse(text)))


def _imports(tree: ast.AST) -> dict[str, int]:
    lines: dict[str, int] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            lines |= {alias.name: node.lineno for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            head = "." * node.level + (node.module or "")
            lines |= dict.fromkeys([head, *(f"{head}.{alias.name}" for alias in node.names)], node.lineno)
    return lines


class _BoundLoops(ast.NodeTransformer):
    """Makes each `while` loop count its rounds, since nothing could interrupt an endless one in compiled code."""

    def __init__(self, path: str) -> None:
        self._path = path

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        rounds = f"rounds_{loop.lineno}_{loop.col_offset}"
        message = at_line(self._path, loop.lineno, f"this loop has not ended after {MOST_ROUNDS:,} rounds.")
        added = ast.parse(f"{rounds} = 0\n{rounds} += 1\nif {rounds} > {MOST_ROUNDS}: raise __mistake__({message!r})")
        for node in ast.walk(added):
            ast.copy_location(node, loop)
        loop.body[:0] = added.body[1:]
        return [added.body[0], loop]
