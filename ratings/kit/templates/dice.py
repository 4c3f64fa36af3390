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
    """The arguments are the game's options, as in ./my_game.py:places=3."""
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
    """Write the moves, or the outcomes of chance, and return how many there are."""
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
    """Make a move or an outcome, and say who acts next: a seat from 0 up, CHANCE or OVER."""
    if state[TURN] == CHANCE:
        state[FACE] = move
        state[TURN] = state[PLACED] % 2
    else:
        state[cell(state, state[TURN], move)] = state[FACE]
        state[FACE] = 0
        state[PLACED] += 1
        state[TURN] = OVER if state[PLACED] == 2 * state[PLACES] else CHANCE


def payoffs(state: Ints, out: Floats) -> None:
    """Write each seat's result. `award` does it for two seats, from the first one's lead."""
    award(out, int(number(state, 0) - number(state, 1)))


def evaluate(state: Ints, seat: int) -> float:
    """Optional: a guess at the seat's prospects, from -1 to 1. `prospects` makes one from the first seat's lead."""
    return prospects((number(state, 0) - number(state, 1)) / 10.0 ** (state[PLACES] - 1), seat)


def picture(state: Ints) -> str:
    """Optional, and not compiled: the position as text."""
    numbers = state[DIGITS:].reshape(2, -1)
    return " against ".join("".join(str(digit or "_") for digit in digits) for digits in numbers)


def cell(state: Ints, seat: int, place: int) -> int:
    return int(DIGITS + seat * state[PLACES] + place)


def number(state: Ints, seat: int) -> float:
    """A free place counts as the mean throw."""
    total = 0.0
    for place in range(state[PLACES]):
        digit = state[cell(state, seat, place)]
        total = 10 * total + (digit if digit else 3.5)
    return total
