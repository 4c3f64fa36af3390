"""The source code of a user's game: reading it, naming its version, and running it as a module.

Nothing here imports numba, so a database can tell quickly whether a game file has changed since it was measured.
"""

import ast
import hashlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from simulate.core.error_lines import OWN_FILES, at_line
from simulate.errors import GameError, SpecError

MODULE_PREFIX = "game_"  # of the name of each module that `run` makes
MOST_ROUNDS = 1_000_000  # of one `while` loop
_ALLOWED_IMPORTS = {*sys.stdlib_module_names, "numba", "numpy", "pandas", "ratings", "scipy", "simulate"}


def read(path: Path) -> str:
    """Return the text of a game file, decoded as Python decodes source code."""
    try:
        return importlib.util.decode_source(path.read_bytes())
    except FileNotFoundError:
        raise SpecError(f"there is no file {path}. Start one with: ratings new-game {path.name}") from None
    except OSError as error:
        raise SpecError(f"cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeDecodeError):
        raise GameError(f"{path.name} is not text in UTF-8. Save it in that encoding.") from None


def digest(text: str) -> str:
    """Return a short hash of a game's code, to store with its results. Comments and layout do not count."""
    return hashlib.sha256(syntax(text).encode()).hexdigest()[:16]


def is_digest_of(stored: str, text: str) -> bool:
    """Return whether `stored` is the digest of this code. Text that is not valid Python has no digest."""
    try:
        return stored == digest(text)
    except (SyntaxError, ValueError):
        return False


def syntax(text: str) -> str:
    """Return the code's syntax tree as text. Unlike `ast.dump`, leave out what varies between Pythons.

    Stored digests and versions rest on this text, so a change to it makes every game file's rows out of date.
    """
    tree = ast.parse(text)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.JoinedStr):  # some releases of Python 3.12 put empty texts into an f-string
            node.values = [part for part in node.values if not (isinstance(part, ast.Constant) and part.value == "")]
    nodes = []
    for node in ast.walk(tree):
        nodes.append([(name, _outline(value)) for name, value in ast.iter_fields(node) if _is_set(name, value)])
    return ascii(nodes)


def _is_set(field: str, value: Any) -> bool:
    """Return whether a field of a syntax node says anything. Each Python adds fields, which are empty in older code."""
    if field == "is_lazy":  # from Python 3.15, this is 0 in an ordinary import
        return bool(value)
    return value not in (None, [])


def _outline(value: Any) -> Any:
    """Return a field of a syntax node, with each node in it replaced by the name of its type."""
    if isinstance(value, list):
        return [_outline(item) for item in value]
    if isinstance(value, ast.AST):
        return type(value).__name__
    return value


def run(path: Path, text: str, options: str) -> ModuleType:
    """Run a game's code in a new module, and return the module.

    The module's name follows the path, the text and the options, so it is the same in every process.
    """
    OWN_FILES[str(path)] = text.split("\n")
    try:
        tree = ast.parse(text, str(path))
        _check_imports(tree, str(path))
        tree = _BoundLoops(str(path)).visit(tree)
        code = compile(tree, str(path), "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}."
        raise GameError(at_line(str(path), getattr(error, "lineno", None), reason)) from None
    identity = repr((str(path), text, options)).encode()
    module = ModuleType(MODULE_PREFIX + hashlib.blake2b(identity, digest_size=8).hexdigest())
    vars(module).update(__file__=str(path), __mistake__=GameError)  # `_BoundLoops` raises the latter
    sys.modules[module.__name__] = module  # where numba's cache looks for it
    exec(code, vars(module))
    return module


def imports(text: str) -> list[str]:
    """Return the dotted names that the code imports. Any of them may be a module."""
    return list(_import_lines(ast.parse(text)))


def _check_imports(tree: ast.AST, path: str) -> None:
    """Raise a GameError if the code imports anything but the standard library and the libraries that we rely on."""
    for name, line in _import_lines(tree).items():
        if name.partition(".")[0] not in _ALLOWED_IMPORTS:
            reason = f"a game is one file, so that an edit cannot go unseen. It cannot import '{name}'."
            raise GameError(at_line(path, line, reason))


def _import_lines(tree: ast.AST) -> dict[str, int]:
    """Return the line of each imported name. `from a import b` gives both `a` and `a.b`."""
    lines = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                lines[alias.name] = node.lineno
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            lines[module] = node.lineno
            for alias in node.names:
                lines[f"{module}.{alias.name}"] = node.lineno
    return lines


class _BoundLoops(ast.NodeTransformer):
    """Makes each `while` loop count its rounds, since nothing could interrupt an endless one in compiled code."""

    def __init__(self, path: str) -> None:
        self._path = path

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        counter = f"rounds_{loop.lineno}_{loop.col_offset}"
        message = at_line(self._path, loop.lineno, f"this loop has not ended after {MOST_ROUNDS:,} rounds.")
        added = ast.parse(
            f"{counter} = 0\n{counter} += 1\nif {counter} > {MOST_ROUNDS}: raise __mistake__({message!r})"
        )
        for node in ast.walk(added):
            ast.copy_location(node, loop)
        reset, increase, check = added.body
        loop.body = [increase, check, *loop.body]
        return [reset, loop]
