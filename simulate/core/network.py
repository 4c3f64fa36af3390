"""A value network: a game's sparse features, one hidden layer of rectified units, and a seat's prospects from -1 to 1.

Its weights are an array of vectors with a number for each hidden unit: the biases, the weights of the output, and then
a vector for each input. The positions of one search differ in few inputs, so `estimate` remembers the hidden units'
sums for the last one, and adds only the changes.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.compiler.vectors import CELLS, LENGTH, Vector, dot, gated, load, packed, plus, store

Features: TypeAlias = Callable[[Ints, int, Ints, Floats], int]

BIASES, OUTPUT, FIRST_INPUT = range(3)  # the vectors of the weights

# The integer cells of the memory that `estimate` keeps between calls.
LISTED = 0  # how many inputs the last position listed
AGE = 1  # how many estimates were made since the sums were fresh
COST = 2  # the work of the last estimate, in simulated moves
LISTS = 3  # where the lists of inputs begin

OLDEST = 1000  # estimates, after which the sums are made afresh, before rounding errors add up
INPUT_SPREAD = 0.2  # the largest untrained weight of an input
OUTPUT_SPREAD = 0.1  # the largest untrained weight of the output
OUTPUT_RATE = 0.1  # the output's weights learn more slowly than the rest, since every example moves them


def untrained(inputs: int, key: int) -> Floats:
    """Return small random weights for a network with so many `inputs`, seeded by `key`."""
    vectors = np.random.default_rng(key).uniform(-1, 1, (FIRST_INPUT + inputs, LENGTH))
    vectors[OUTPUT] *= OUTPUT_SPREAD
    vectors[FIRST_INPUT:] *= INPUT_SPREAD
    vectors[BIASES] = 0
    return packed(vectors)


@inlined
def inputs_of(weights: Floats) -> int:
    """Return the number of inputs of the network with these weights."""
    return len(weights) // CELLS - FIRST_INPUT


@inlined
def memory_size(inputs: int) -> tuple[int, int]:
    """Return how many ints and floats `estimate` needs as its memory: the sums, and six lists with a cell to spare."""
    return LISTS + 3 * (inputs + 1), CELLS + 3 * (inputs + 1)


@inlined
def forget(weights: Floats, ints: Ints, floats: Floats) -> None:
    """Reset the memory in `ints` and `floats`, whatever it holds, so that `estimate` can use it."""
    ints[LISTED] = ints[AGE] = 0
    store(floats, 0, load(weights, BIASES))
    last_amounts = floats[CELLS : CELLS + inputs_of(weights)]
    for i in range(len(last_amounts)):
        last_amounts[i] = 0.0


@kernel
def estimate(features: Features, state: Ints, seat: int, weights: Floats, ints: Ints, floats: Floats) -> float:
    """Return the seat's prospects in a position between turns. `ints` and `floats` are the memory of the last call."""
    if ints[AGE] == OLDEST:
        forget(weights, ints, floats)
    size = inputs_of(weights) + 1
    last_inputs = ints[LISTS:]
    inputs = ints[LISTS + size :]
    changed_inputs = ints[LISTS + 2 * size :]
    last_amounts = floats[CELLS:]  # indexed by input, unlike the two lists below
    amounts = floats[CELLS + size :]
    changes = floats[CELLS + 2 * size :]
    listed = features(state, seat, inputs, amounts)

    # Each input is written to the list of changes, and kept only if it has changed. This spares a branch.
    changed = 0
    for i in range(listed):
        index = inputs[i]
        change = amounts[i] - last_amounts[index]
        changed_inputs[changed] = index
        changes[changed] = change
        last_amounts[index] = 0.0
        changed += change != 0
    for i in range(ints[LISTED]):  # an input that still has an amount has dropped out of the position
        index = last_inputs[i]
        change = -last_amounts[index]
        changed_inputs[changed] = index
        changes[changed] = change
        last_amounts[index] = 0.0
        changed += change != 0

    for i in range(listed):
        index, amount = inputs[i], amounts[i]
        last_inputs[i] = index
        last_amounts[index] = amount
    sums = summed(load(floats, 0), weights, changed_inputs, changes, changed)
    store(floats, 0, sums)
    ints[LISTED] = listed
    ints[AGE] += 1
    ints[COST] = 2 + (listed + 2 * changed) // 5
    return _output(weights, sums)


@inlined
def learn(weights: Floats, inputs: Ints, amounts: Floats, n: int, target: float, rate: float) -> None:
    """Move the estimate for the first `n` inputs towards `target`, by a step down the gradient of the cross-entropy."""
    sums = summed(load(weights, BIASES), weights, inputs, amounts, n)
    step = rate * (target - _output(weights, sums))
    descend(weights, sums, inputs, amounts, n, step, step * OUTPUT_RATE)


@inlined
def descend(
    weights: Floats, sums: Vector, inputs: Ints, paces: Floats, n: int, step: float, output_step: float
) -> None:
    """Raise the `lead` for these `sums`, by `output_step` for the output's weights and by `step` for the others.

    The first `n` inputs move in proportion to their `paces`. For the plain gradient, those are their amounts.
    """
    slopes = gated(load(weights, OUTPUT), sums)
    _shift(weights, OUTPUT, output_step, gated(sums, sums))
    _shift(weights, BIASES, step, slopes)
    for i in range(n):
        _shift(weights, FIRST_INPUT + inputs[i], step * paces[i], slopes)


@inlined
def _shift(weights: Floats, index: int, factor: float, direction: Vector) -> None:
    """Add `factor * direction` to vector number `index` of the weights."""
    store(weights, index, plus(load(weights, index), factor, direction))


@inlined
def summed(sums: Vector, weights: Floats, inputs: Ints, amounts: Floats, n: int) -> Vector:
    """Return the hidden units' `sums` with the weights of the first `n` inputs added, each times its amount."""
    for i in range(n):
        sums = plus(sums, amounts[i], load(weights, FIRST_INPUT + inputs[i]))
    return sums


@inlined
def lead(weights: Floats, sums: Vector) -> float:
    """Return the weighted sum of the hidden units, for their given sums. It has no bounds."""
    return dot(gated(sums, sums), load(weights, OUTPUT))


@inlined
def _output(weights: Floats, sums: Vector) -> float:
    """Return the network's value, from -1 to 1, for the given sums of its hidden units.

    The curve is nearly logistic, but slower to reach its ends. It uses only arithmetic that all machines round alike.
    """
    ahead = lead(weights, sums)
    odds = 1 + abs(ahead) / 8  # squared three times, this is close to exp(abs(ahead))
    for _ in range(3):
        odds *= odds
    value = 1 - 2 / (1 + odds)
    return value if ahead > 0 else -value
