"""The compiled functions of a `Game`, the same for all of OpenSpiel's games. They hand each step on to `steps`."""

import numpy as np

from simulate.compiler.jit import Floats, Ints
from simulate.core.rng import draw, scramble
from simulate.openspiel import steps


def legal(state: Ints, moves: Ints) -> int:
    """Write the legal moves or outcomes, and return how many there are."""
    return int(steps.legal(state, moves))


def apply(state: Ints, move: int) -> None:
    """Make a move or a chance outcome."""
    steps.apply(state, move)


def payoffs(state: Ints, out: Floats) -> None:
    """Copy out the payoffs, which were stored in the position as floats when the match ended."""
    returns = state.view(np.float64)
    for seat in range(state[steps.SEATS]):
        out[seat] = returns[steps.PAYOFFS + seat]


def weight(state: Ints, outcome: int) -> float:
    """Return the probability of a chance outcome."""
    return steps.weight(state, outcome)


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Return the uniform move, or the weighted outcome, that a random number stands for."""
    return int(steps.sample(state, number))


def rollout(state: Ints, position: int) -> int:
    """Play at random to the end inside OpenSpiel, and return the number of steps that this counts as."""
    return int(steps.rollout(state, scramble(position)))


def conceal(state: Ints, seat: int) -> None:
    """Turn the position into the seat's view."""
    steps.conceal(state, seat)


def resample(state: Ints, seat: int, stream: Ints) -> None:
    """Turn the seat's view into a fresh deal."""
    steps.resample(state, seat, draw(stream))
