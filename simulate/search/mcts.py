"""What the tree searches share: their options, and how an iteration ends."""

from simulate.compiler.hints import no_vectors
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.agent import Mind
from simulate.core.game import MAX_SEATS
from simulate.core.rules import Rules, playout, settle, worth
from simulate.specs import within

ITERATIONS, EXPLORATION, PER_MOVE = range(3)  # settings
RESULTS = 2 * MAX_SEATS  # the floats that `finish` takes


def settings(iterations: int, exploration: float, per_move: bool) -> tuple[float, ...]:
    """Check the options of a tree search, and return them as `Agent.settings`."""
    within("iterations", iterations, 1, 1_000_000_000)
    within("exploration", exploration, 0, 100)
    return iterations, exploration, per_move


@inlined
def iterations_for(mind: Mind, options: int) -> int:
    """Return the number of iterations for a search among `options` legal moves."""
    iterations = int(mind.settings[ITERATIONS])
    return iterations * options if mind.settings[PER_MOVE] else iterations


@inlined
def finish(rules: Rules, trial: Ints, moves: Ints, mind: Mind, tape: int, payoffs: Floats, worths: Floats) -> None:
    """Play out at random, and write what the end is worth to each seat."""
    mind.work[0] += playout(rules, trial, moves, mind.stream, tape)
    settle(rules, trial, payoffs)
    for seat in range(rules.seats):
        no_vectors()
        worths[seat] = worth(rules, payoffs, seat)
