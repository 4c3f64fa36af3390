"""What a client and its workers must agree on: the form of a job, and the version of the code that runs it."""

import contextlib
import functools
import hashlib
import importlib.metadata
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

if TYPE_CHECKING:
    from simulate.compiler.jit import Ints

T = TypeVar("T")

Job: TypeAlias = Callable[["Ints", contextlib.ExitStack], Callable[[int, int], T]]
"""`(stop, stack)`: get ready on a worker, and return the function from `(start, end)` to the result of those items.

Threads share that function, and may abandon it once `stop[0]` is set. `stack` is closed after its last use."""

LIBRARIES = ("numba", "numpy", "scipy", "distributed")  # those that results, and the exchange of jobs, depend on


@functools.cache
def versions(package: str) -> dict[str, str]:
    """Return, by name, the versions that a client and a worker must share to run a job from this package."""
    return {
        "chance-skill code": code_digest(package),
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        **{library: importlib.metadata.version(library) for library in LIBRARIES},
    }


@functools.cache
def code_digest(package: str) -> str:
    """Return a short hash of the source of a package and of the engine, which is the same on every system."""
    digest = hashlib.blake2b(digest_size=6)
    for name in sorted({package, "simulate"}):
        spec = importlib.util.find_spec(name)
        if spec is None or spec.submodule_search_locations is None:  # a script, and no package
            continue
        for folder in spec.submodule_search_locations:
            for path in sorted(Path(folder).rglob("[!.]*.py"), key=Path.as_posix):
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
