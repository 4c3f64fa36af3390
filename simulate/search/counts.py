"""The functions of a count that upper confidence bounds are made of. Small counts are looked up in tables."""

import math

import numpy as np

from simulate.compiler.jit import inlined

_TABLED = 1024
_LOGS = np.array([math.nan, *map(math.log, range(1, _TABLED))])
_ROOTS_OF_LOGS = np.sqrt(_LOGS)
_INVERSES = np.array([math.nan, *(1 / count for count in range(1, _TABLED))])
_ROOTS_OF_INVERSES = np.sqrt(_INVERSES)


@inlined
def log_of(count: int) -> float:
    """Return the natural logarithm of a count."""
    return _LOGS[count] if 0 <= count < _TABLED else math.log(count)


@inlined
def root_of_log(count: int) -> float:
    """Return the square root of the natural logarithm of a count."""
    return _ROOTS_OF_LOGS[count] if 0 <= count < _TABLED else math.sqrt(math.log(count))


@inlined
def inverse_and_root(count: int) -> tuple[float, float]:
    """Return 1 / count, and the square root of that."""
    if 0 <= count < _TABLED:
        return _INVERSES[count], _ROOTS_OF_INVERSES[count]
    return 1 / count, math.sqrt(1 / count)
