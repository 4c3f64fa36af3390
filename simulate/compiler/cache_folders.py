"""The folders of the compile cache: one for each version of a module's code, deleted once it has long been unused.

Numba's own key misses edits to kernels in other files, and the bounds-check flag.
"""

import ast
import contextlib
import functools
import hashlib
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import numba

from simulate import IMPORTED_AT

KEPT_SECONDS = 30 * 24 * 3600

_OUR_FILE = re.compile(r".+-[0-9a-f]{24}\.nbc(\.[0-9a-f]{16}\.partial)?|game_[0-9a-f]{16}\.checked")
_DECLARED: dict[str, tuple[str, list[str]]] = {}  # by module: what `declare` was given
_NAME_LENGTH = 20  # hexadecimal digits in the name of a folder


def cache_folder(module: str) -> Path | None:
    """Return the cache folder of a module, and mark it as used.

    Return None if the folder cannot be written, or if the module's code was edited after this process imported it.
    """
    try:
        folder = _cache_root() / _folder_name(module)
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # fails if the folder cannot be written
        os.utime(folder)
    except (OSError, RuntimeError):  # the latter if the user has no home folder
        return None
    _prune(folder.parent)
    return folder


def declare(module: str, code: str, imports: list[str]) -> None:
    """Say what names the cache folder of a module that is in no package, such as a user's game.

    The name follows the text `code`, and the source of those modules among `imports` that belong to the engine.
    """
    _DECLARED[module] = code, [name for name in imports if name.startswith("simulate.")]


def _cache_root() -> Path:
    if chosen := os.environ.get("RATINGS_CACHE"):
        return Path(chosen)
    user_caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(user_caches) / "chance-skill"


def _folder_name(module: str) -> str:
    """Hash all that the module's machine code depends on: its source, that of its imports, and numba's settings."""
    code, imports = _DECLARED.get(module, ("", [module]))
    dependencies: set[str] = set()
    for name in imports:
        dependencies |= _reachable(name)
    digest = hashlib.sha256(f"{numba.__version__} {bool(numba.config.BOUNDSCHECK)} {code}".encode())
    for name in sorted(dependencies):
        digest.update(_source(name))
    return digest.hexdigest()[:_NAME_LENGTH]


@functools.cache
def _prune(cache: Path) -> None:
    """Delete the old folders that hold our files and no others. The user may keep anything else beside them."""
    for folder in cache.glob("[0-9a-f]" * _NAME_LENGTH):
        with contextlib.suppress(OSError):
            if folder.is_symlink() or time.time() - folder.stat().st_mtime <= KEPT_SECONDS:
                continue
            files = list(folder.iterdir())
            if files and all(_OUR_FILE.fullmatch(file.name) for file in files):
                for file in files:
                    file.unlink()
                folder.rmdir()


def _reachable(module: str) -> set[str]:
    """Return the module, and all that it imports from its own package or from the engine, however indirectly."""
    packages = {module.partition(".")[0], "simulate"}
    reached = set()
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in reached and name.partition(".")[0] in packages and name in sys.modules:
            reached.add(name)
            waiting.extend(_imports(name))
    return reached


@functools.cache
def _imports(module: str) -> list[str]:
    """Return the names that a module imports at its top level. Any of them may be a module."""
    names = []
    for node in ast.parse(_source(module)).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


def _source(module: str) -> bytes:
    """Read a module's file. Raise OSError if it is newer than this process, since it may not be the code that runs."""
    path = getattr(sys.modules[module], "__file__", None)
    if not path:
        return b""
    source = Path(path).read_bytes()
    status = Path(path).stat()
    if status.st_ctime > IMPORTED_AT or IMPORTED_AT < status.st_mtime <= time.time():  # archives may date files ahead
        raise OSError(f"{path} has changed since it was imported")
    return source
