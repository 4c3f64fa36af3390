"""Draws by repetition, for games of alternate moves whose clock restarts at each move that cannot be undone."""

from simulate.compiler.jit import Ints, inlined


@inlined
def third_occurrence(state: Ints, history: int, clock: int, key: int) -> int:
    """Record a position, and return the plies since it first occurred if this is its third occurrence, or else 0.

    The position's hash `key` is stored in cell `history + clock`. The hash need not tell who is to move, as only every
    second cell is compared.
    """
    state[history + clock] = key
    occurrences = 1
    earlier = clock - 4  # a position cannot recur sooner, as each side must move and move back
    while earlier >= 0:
        if state[history + earlier] == key:
            occurrences += 1
            if occurrences == 3:
                return clock - earlier
        earlier -= 2
    return 0
