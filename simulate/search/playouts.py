"""Random playouts that can be paired: two with one key meet the same dice, and choose by the same random numbers."""

from simulate.compiler.jit import Floats, Ints, kernel
from simulate.core.rng import number_at
from simulate.core.rules import NO_TAPE, Rules, playout, settle


@kernel
def play_out(rules: Rules, state: Ints, key: int, moves: Ints, stream: Ints, payoffs: Floats) -> int:
    """Play to the end, write the payoffs and return the number of steps. `moves` and `stream` are scratch space."""
    stream[0] = number_at(key, 0)
    is_external = rules.cost > 1  # the quick playout of an external game takes no tape
    tape = NO_TAPE if is_external else number_at(key, 1)
    steps = playout(rules, state, moves, stream, tape)
    settle(rules, state, payoffs)
    return steps
