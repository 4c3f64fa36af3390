"""A sample of fixed size from a stream of examples, each a view with a weight and a target for each of its moves.

An example draws a random rank, which is the lower the more it weighs, and takes the place of one with a higher rank.
If its view is already held, it is averaged in instead. The best fit stays the same, but takes far less noise to reach.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulate.compiler.jit import Floats, Ints, kernel
from simulate.core.rng import below, scramble
from simulate.core.rules import copy
from simulate.learning.move_network import OUTPUTS
from simulate.solvers.infosets import view_key

PLACES = 8  # the places that are open to any one view


class Reservoir(NamedTuple):
    """The examples that are held. Each array has an entry per place, and an empty place has no weight."""

    keys: Ints
    views: Ints
    totals: Floats  # the summed weight of the examples averaged there
    ranks: NDArray[Any]
    counts: NDArray[Any]  # the number of moves
    moves: NDArray[Any]  # each move as the number of its output, in ascending order of the moves
    targets: NDArray[Any]

    @classmethod
    def empty(cls, cells: int, moves: int, most_bytes: int, most_examples: int) -> "Reservoir":
        """Return an empty reservoir for views of `cells` cells with up to `moves` moves, within both limits."""
        bytes_per_place = 22 + 8 * cells + 6 * moves  # of the arrays below
        places = PLACES * (1 + min(most_bytes // bytes_per_place, most_examples) // PLACES)
        return cls(
            keys=np.zeros(places, np.int64),
            views=np.zeros((places, cells), np.int64),
            totals=np.zeros(places),
            ranks=np.full(places, np.inf, np.float32),
            counts=np.zeros(places, np.int16),
            moves=np.zeros((places, moves), np.int16),
            targets=np.zeros((places, moves), np.float32),
        )


@kernel
def offer(reservoir: Reservoir, view: Ints, moves: Ints, targets: Floats, weight: float, uniform: float) -> None:
    """Offer an example, whose rank comes from `uniform`, a random number from 0 to 1. Moves may come in any order."""
    rank = uniform / weight
    key = view_key(view)
    for move in moves:
        key ^= scramble(move)
    first = at = PLACES * below(scramble(key), len(reservoir.keys) // PLACES)
    for place in range(first, first + PLACES):
        if reservoir.keys[place] == key:
            at = place
            break
        if reservoir.ranks[place] > reservoir.ranks[at]:
            at = place
    if reservoir.keys[at] != key:
        if rank >= reservoir.ranks[at]:
            return
        reservoir.keys[at] = key
        reservoir.totals[at] = 0.0
        reservoir.counts[at] = len(moves)
        copy(view, reservoir.views[at])
    reservoir.ranks[at] = min(reservoir.ranks[at], rank)
    reservoir.totals[at] += weight
    for i in range(len(moves)):
        index = 0  # the move's place in ascending order
        for other in moves:
            if other < moves[i]:
                index += 1
        reservoir.moves[at, index] = moves[i] % OUTPUTS
        reservoir.targets[at, index] += (targets[i] - reservoir.targets[at, index]) * weight / reservoir.totals[at]
