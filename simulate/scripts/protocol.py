"""The engine's protocol round a script's machine code. `game` gives each script a copy of these functions.

In that copy, the names in capitals below stand for the script's own functions and numbers.
"""

from typing import Any

import numpy as np

from simulate.compiler.assembly import address
from simulate.compiler.bits import mul
from simulate.compiler.callbacks import called_back
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import prospects
from simulate.scripts.library.primitives import RESULTS

MACHINES: dict[int, Any] = {}  # by their numbers

NUMBER: Any = None
SEATS: Any = None
LEGAL: Any = None
STEP: Any = None
WEIGHT: Any = None
SAMPLE: Any = None
EVALUATE: Any = None
CONCEAL: Any = None
RESAMPLE: Any = None


@called_back
def _raise_error(number: int, result: int) -> float:
    raise MACHINES[number].error(result)


@inlined
def _checked(number: int, result: int) -> int:
    if result < 0:
        _raise_error(number, result)
    return result


@inlined
def _as_float(bits: int) -> float:
    return np.int64(bits).view(np.float64)


def legal(state: Ints, moves: Ints) -> int:
    return _checked(NUMBER, LEGAL(address(state), address(moves), 0, 0))


def apply(state: Ints, move: int) -> None:
    _checked(NUMBER, STEP(address(state), move, 0, 0))


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(SEATS):
        out[seat] = _as_float(state[RESULTS + seat])


def weight(state: Ints, outcome: int) -> float:
    return _as_float(_checked(NUMBER, WEIGHT(address(state), outcome, 0, 0)))


def sample(state: Ints, moves: Ints, number: int) -> int:
    return _checked(NUMBER, SAMPLE(address(state), address(moves), number, 0))


def evaluate(state: Ints, seat: int) -> float:
    bits = _checked(NUMBER, EVALUATE(address(state), seat, 0, 0))  # without the last bit, so that they are not below 0
    return prospects(_as_float(mul(bits, 2)), 0)


def conceal(state: Ints, seat: int) -> None:
    _checked(NUMBER, CONCEAL(address(state), seat, 0, 0))


def resample(state: Ints, seat: int, stream: Ints) -> None:
    _checked(NUMBER, RESAMPLE(address(state), seat, address(stream), 0))
