"""The order of play, and the sign with which a seat's gains count in a game for two."""

from simulate.compiler.jit import inlined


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
