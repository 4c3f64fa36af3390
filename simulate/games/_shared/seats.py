"""The order of play, and the sign with which a seat's gains count in a game for two."""

from simulate.compiler.bits import either
from simulate.compiler.jit import Ints, inlined


@inlined
def next_seat(seat: int, players: int) -> int:
    """Return the seat that plays after `seat`, going round the table."""
    return seat + 1 if seat + 1 < players else 0


@inlined
def sign_of(seat: int) -> int:
    """Return 1 for the first of two seats and -1 for the second.

    `award` and `prospects` take the first seat's lead, so this is also the lead that says that `seat` has won.
    """
    return 1 if seat == 0 else -1


@inlined
def both_sides(state: Ints, at: int, seat: int) -> tuple[int, int]:
    """Return the seat's cell and then its opponent's, of the two cells from `at`.

    Unlike `state[at + seat]`, this and `set_both_sides` let a playout keep the two cells in registers.
    """
    first, second = state[at], state[at + 1]
    return either(seat, second, first), either(seat, first, second)


@inlined
def set_both_sides(state: Ints, at: int, seat: int, ours: int, theirs: int) -> None:
    """Write the seat's cell and its opponent's, of the two cells from `at`."""
    state[at] = either(seat, theirs, ours)
    state[at + 1] = either(seat, ours, theirs)
