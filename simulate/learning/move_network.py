"""A network that gives a number to each move of a view: sparse inputs, and one hidden layer of rectified units.

Its weights are vectors as in `simulate/core/network.py`: one for each output, the biases, and one for each input. The
inputs are the game's features. A game without them is described by its view's cells: an input for each cell's value
and one for each of its bits, since a cell may hold a count or a set. A hash gives these their places.
"""

import numpy as np

from simulate.compiler.bits import lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.compiler.vectors import CELLS, LENGTH, Vector, dot, gated, load, packed, plus, store
from simulate.core.game import TURN, Game
from simulate.core.rng import below, number_at
from simulate.core.rules import Rules
from simulate.solvers.infosets import in_proportion

OUTPUTS = 1021  # a prime, so that larger moves, which are often numbers side by side, seldom share one
BIASES, FIRST_INPUT = OUTPUTS, OUTPUTS + 1
HASHED = 4096  # the number of inputs for a game without features
BITS = 64  # in a cell
INPUT_SPREAD, OUTPUT_SPREAD = 0.2, 0.1  # of untrained weights
OUTPUT_RATE = 0.1  # the outputs learn more slowly than the rest, since nearly every example moves them


def vectors(game: Game) -> int:
    """Return the number of vectors in the game's weights."""
    return FIRST_INPUT + (game.inputs or HASHED)


def most_inputs(game: Game) -> int:
    """Return the most inputs that `describe` can list for the game."""
    return max(game.inputs + 1, (1 + BITS) * len(game.start))


def untrained(game: Game, key: int) -> Floats:
    """Return small random weights, which follow from `key`."""
    table = np.random.default_rng(key).uniform(-1, 1, (vectors(game), LENGTH))
    table[:OUTPUTS] *= OUTPUT_SPREAD
    table[OUTPUTS:] *= INPUT_SPREAD
    return packed(table)


@kernel
def describe(rules: Rules, view: Ints, weights: Floats, inputs: Ints, amounts: Floats) -> int:
    """List the inputs of the view of the seat that acts, and return how many."""
    n = rules.features(view, view[TURN], inputs, amounts)
    if n:
        return n
    places = len(weights) // CELLS - FIRST_INPUT
    for cell in range(len(view)):
        bits = view[cell]
        if bits:
            inputs[n] = below(number_at(number_at(0, cell), bits), places)
            amounts[n] = 1.0
            n += 1
        while bits:
            inputs[n] = below(number_at(1, BITS * cell + lowest(bits)), places)
            amounts[n] = 0.5
            n += 1
            bits = without_lowest(bits)
    return n


@inlined
def _hidden(weights: Floats, inputs: Ints, amounts: Floats) -> Vector:
    """Return the hidden layer for these inputs, with its negative units set to 0."""
    sums = load(weights, BIASES)
    for i in range(len(inputs)):
        sums = plus(sums, amounts[i], load(weights, FIRST_INPUT + inputs[i]))
    return gated(sums, sums)


@inlined
def _outputs(weights: Floats, hidden: Vector, moves: Ints, out: Floats) -> None:
    """Write the network's number for each of `moves` to `out`."""
    for i in range(len(moves)):
        out[i] = dot(hidden, load(weights, moves[i] % OUTPUTS))


@inlined
def _highest(values: Floats) -> int:
    """Return the index of the highest value."""
    best = 0
    for i in range(1, len(values)):
        if values[i] > values[best]:
            best = i
    return best


@inlined
def _softmax(values: Floats) -> None:
    """Turn `values` into probabilities in place.

    The exponential of -x is taken as (1 + x / 16) ** -16, in arithmetic that every machine rounds alike.
    """
    top = values[_highest(values)]
    total = 0.0
    for i in range(len(values)):
        odds = 1 / (1 + (top - values[i]) / 16)
        for _ in range(4):
            odds *= odds
        values[i] = odds
        total += odds
    for i in range(len(values)):
        values[i] /= total


@kernel
def write_shares(weights: Floats, of_regrets: bool, inputs: Ints, amounts: Floats, moves: Ints, out: Floats) -> None:
    """Write each move's probability to `out`.

    A network of regrets gives shares in proportion to the positive ones, or else all to the highest. A network of the
    strategy gives the softmax of its outputs.
    """
    shares = out[: len(moves)]
    _outputs(weights, _hidden(weights, inputs, amounts), moves, shares)
    if of_regrets:
        best = _highest(shares)
        shares[best] = max(shares[best], 1e-9)
        in_proportion(shares, shares, 0, len(moves))
    else:
        _softmax(shares)


@kernel
def learn(
    weights: Floats,
    of_regrets: bool,
    inputs: Ints,
    amounts: Floats,
    moves: Ints,
    targets: Floats,
    rate: float,
    out: Floats,
) -> None:
    """Take a step down the gradient of the squared error of regrets, or of the cross-entropy of probabilities.

    A layer's step is divided by its inputs' squared length, so that one rate suits any game, and never overshoots.
    """
    hidden = _hidden(weights, inputs, amounts)
    predicted = out[: len(moves)]
    _outputs(weights, hidden, moves, predicted)
    if not of_regrets:
        _softmax(predicted)
    output_rate = OUTPUT_RATE * rate / (1 + dot(hidden, hidden))
    slopes = plus(hidden, -1.0, hidden)  # a vector of zeros, which gathers the gradient at the hidden layer
    sensitivity = 0.0  # how far the outputs move with the hidden layer
    for i in range(len(moves)):
        output = load(weights, moves[i] % OUTPUTS)
        error = targets[i] - predicted[i]
        store(weights, moves[i] % OUTPUTS, plus(output, output_rate * error, hidden))
        output = gated(output, hidden)
        slopes = plus(slopes, error, output)
        sensitivity += dot(output, output)
    squared_length = 1.0
    for amount in amounts:
        squared_length += amount * amount
    input_rate = rate / squared_length / max(1.0, rate * sensitivity)
    store(weights, BIASES, plus(load(weights, BIASES), input_rate, slopes))
    for i in range(len(inputs)):
        index = FIRST_INPUT + inputs[i]
        store(weights, index, plus(load(weights, index), input_rate * amounts[i], slopes))
