"""Compiling kernels with numba.

A kernel is a plain Python function, and stays one when Python calls it. It is compiled only as part of an entry point
that `compiled` is asked for. Kernels run without numba's memory manager: they cannot allocate, and in return pay for
no reference counts when they pass arrays to each other.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from simulate.compiler.cache import cached_njit
from simulate.compiler.parts import register_part

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
F = TypeVar("F", bound=Callable[..., Any])

# Numba's types, from which signatures are made: INT(INTS, INT) takes an array and an integer, and returns an integer.
INT = numba.int64
FLOAT = numba.float64
BOOL = numba.boolean
VOID = numba.void
INTS = INT[::1]
FLOATS = FLOAT[::1]

ENABLED = not numba.config.DISABLE_JIT

_LOCK = threading.RLock()


def kernel(function: F) -> F:
    """Mark a function that compiled code may call. A kernel must not call itself; `compiled` allows recursion."""
    register_part(function, inlined=False, _nrt=False)
    return function


def inlined(function: F) -> F:
    """Mark a kernel that is always compiled into its caller. Use it for small functions in hot loops."""
    register_part(function, inlined=True, _nrt=False)
    return function


def entry(function: F) -> F:
    """Mark a kernel for Python to call. It is compiled at its first call, for the types of that call's arguments."""

    @functools.wraps(function)
    def call_compiled(*args: Any) -> Any:
        return compiled(function, None)(*args)

    return cast(F, call_compiled)


def compiled(function: F, signature: Any) -> F:
    """Return `function` as machine code that releases the GIL, loading it from the cache or compiling it.

    A recursive function must be replaced by the result under its own name, since it finds itself by that name.
    """
    if not ENABLED:
        return function
    with _LOCK:
        return cast(F, _compiled(function, signature))


@functools.cache
def _compiled(function: Callable[..., Any], signature: Any) -> Any:
    return cached_njit(function, signature, nogil=True, _nrt=False, no_cfunc_wrapper=True)
