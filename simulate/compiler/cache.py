"""Compiled code on disk, safe for several processes at once.

Numba numbers a function's files through a shared index. Two processes that compile it for different types or processors
can take the same number, and every later run then loads the wrong code. A damaged file or a full disk stops it too.
Here a file is named after what it holds and carries a checksum, and whatever cannot be loaded is compiled again.
"""

import contextlib
import gc
import hashlib
import marshal
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

import numba
from numba.core import caching, compiler, serialize, typeinfer

from simulate.atomic_files import atomic_write
from simulate.compiler.cache_folders import cache_folder

_CHECKSUM_BYTES = 32  # a SHA-256 digest, with which each file begins
_MARSHAL_FORMAT = 2  # later formats vary with reference counts


def cached_njit(function: Callable[..., Any], signature: Any, **options: Any) -> Any:
    """Compile `function` as `numba.njit` does, and keep the machine code in its module's cache folder, if any.

    With a `signature` the function is compiled at once, and only for those types. With None it is compiled when called.
    """
    dispatcher = numba.njit(pipeline_class=_CompilerWithoutGC, **options)(function)
    if folder := cache_folder(function.__module__):
        dispatcher._cache = _Cache(function, folder)
    if signature is not None:
        with typeinfer.register_dispatcher(dispatcher):  # so that it can call itself
            dispatcher.compile(signature)
        dispatcher.disable_compile()
    return dispatcher


def fingerprint(function: Callable[..., Any]) -> str:
    """Return a hash of a function's code and enclosed values, which tells it from the others in its cache folder."""
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    bound = serialize.dumps([function.__defaults__, *enclosed])
    code = marshal.dumps(_without_slices(function.__code__), _MARSHAL_FORMAT)
    return hashlib.sha256(repr((function.__module__, code, bound)).encode()).hexdigest()[:24]


def _without_slices(constant: Any) -> Any:
    """Replace each slice in a code object by its text. Python 3.14 has slices as constants, but format 2 has not."""
    if isinstance(constant, CodeType):
        return constant.replace(co_consts=_without_slices(constant.co_consts))
    if isinstance(constant, tuple):
        return tuple(_without_slices(item) for item in constant)
    if isinstance(constant, slice):
        return repr(constant)
    return constant


class _CompilerWithoutGC(compiler.Compiler):  # type: ignore[misc]
    """Numba's compiler with garbage collection paused, which would otherwise take a tenth of the time."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        with contextlib.ExitStack() as stack:
            if gc.isenabled():
                gc.disable()
                stack.callback(gc.enable)
            return super().compile_extra(function)


class _Cache(caching.NullCache):  # type: ignore[misc]
    """The cached machine code of one function, behind the interface that numba's dispatcher expects."""

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        self._function = function
        self._folder = folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled function for `signature`, or None if its file is missing or damaged."""
        context.refresh()
        with contextlib.suppress(OSError):
            path = self._path(signature, context.codegen())
            content = path.read_bytes()
            checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, pickled):
                return compiler.CompileResult._rebuild(context, *pickle.loads(pickled))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Write a compiled function to its file. A failure to write is ignored."""
        if result.library.has_dynamic_globals:  # the code holds addresses, which are valid in this process only
            return
        path = self._path(signature, result.codegen)
        pickled = serialize.dumps(result._reduce())
        with contextlib.suppress(OSError), atomic_write(path) as file:
            file.write(_checksum(path, pickled) + pickled)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """Return the file for this function, these types, this processor and this version of Python."""
        function = self._function
        arguments, result = numba.core.sigutils.normalize_signature(signature)
        key = repr((fingerprint(function), [*map(str, arguments)], str(result), codegen.magic_tuple(), sys.version))
        module = Path(function.__code__.co_filename).stem
        name = f"{module}.{function.__name__}".replace("<", "").replace(">", "")
        return self._folder / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"


def _checksum(path: Path, content: bytes) -> bytes:
    """Hash a file's content together with its name, so that a renamed file counts as damaged."""
    return hashlib.sha256(path.name.encode() + content).digest()
