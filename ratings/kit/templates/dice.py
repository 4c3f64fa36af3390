"""Digits: in turn, each player throws a die and puts it in a free place of their number. The higher number wins.

Change it into your own game, and then try:

    ratings check ./my_game.py
    ratings play ./my_game.py mcts random --show
    ratings study ./my_game.py

The rules are compiled, and are fastest when they keep to numbers and the cells of `state`. They hold no random
generator: a throw is a turn of CHANCE, whose moves are the faces.
"""

from ratings.kit import BODY, CHANCE, OVER, TURN, Floats, Game, Ints, award, new_state, prospects, within

# A position is one array of whole numbers. Cell TURN says who acts, and your own cells begin at BODY.
PLACES = BODY  # the length of each number
PLACED = PLACES + 1  # how many dice are in place
FACE = PLACED + 1  # the die to place, or 0
DIGITS = FACE + 1  # the first seat's number and then the second's, with 0 for a free place


def build(places: int = 4) -> Game:
    """Return the game. The arguments of this function are the game's options.

    Args:
        places: The number of digits in each player's number.

    Example:
        ratings play ./my_game.py:places=3 mcts random
    """
    within("places", places, 1, 9)
    start = new_state(DIGITS + 2 * places, CHANCE)
    start[PLACES] = places
    return Game(
        start=start,
        width=max(6, places),  # the most moves or outcomes in any position
        seats=2,
        chance=True,
        legal=legal,
        apply=apply,
        payoffs=payoffs,
        evaluate=evaluate,
        picture=picture,
    )


def legal(state: Ints, moves: Ints) -> int:
    """List the moves, which are the free places. When CHANCE acts, list the faces of the die.

    Args:
        state: The position.
        moves: The array to write into. It has as many cells as the game's width.

    Returns:
        How many moves were written.
    """
    n = 0
    if state[TURN] == CHANCE:
        for face in range(1, 7):
            moves[n] = face
            n += 1
    else:
        for place in range(state[PLACES]):
            if state[cell(state, state[TURN], place)] == 0:
                moves[n] = place
                n += 1
    return n


def apply(state: Ints, move: int) -> None:
    """Make a move or a throw, and say who acts next: a seat from 0 up, CHANCE or OVER.

    Args:
        state: The position, which is changed in place.
        move: The place for the die, or the face that was thrown.
    """
    if state[TURN] == CHANCE:
        state[FACE] = move
        state[TURN] = state[PLACED] % 2
    else:
        state[cell(state, state[TURN], move)] = state[FACE]
        state[FACE] = 0
        state[PLACED] += 1
        state[TURN] = OVER if state[PLACED] == 2 * state[PLACES] else CHANCE


def payoffs(state: Ints, out: Floats) -> None:
    """Write each seat's result of a finished match. `award` does that for two seats, from the first one's lead.

    Args:
        state: The last position.
        out: The array to write into, with a cell for each seat.
    """
    award(out, int(number(state, 0) - number(state, 1)))


def evaluate(state: Ints, seat: int) -> float:
    """Guess at a seat's prospects, for the engines. This function is optional.

    Args:
        state: The position.
        seat: The seat whose prospects are wanted.

    Returns:
        A number from -1 (lost) to 1 (won). `prospects` makes one from the first seat's lead.
    """
    return prospects((number(state, 0) - number(state, 1)) / 10.0 ** (state[PLACES] - 1), seat)


def picture(state: Ints) -> str:
    """Return the position `state` as text. This function is optional, and is not compiled."""
    numbers = state[DIGITS:].reshape(2, -1)
    return " against ".join("".join(str(digit or "_") for digit in digits) for digits in numbers)


def cell(state: Ints, seat: int, place: int) -> int:
    """Return the cell of `state` that holds the digit at a `place` of the `seat`'s number."""
    return int(DIGITS + seat * state[PLACES] + place)


def number(state: Ints, seat: int) -> float:
    """Return the number that the `seat` has built in `state`. A free place counts as the mean throw."""
    total = 0.0
    for place in range(state[PLACES]):
        digit = state[cell(state, seat, place)]
        total = 10 * total + (digit if digit else 3.5)
    return total
