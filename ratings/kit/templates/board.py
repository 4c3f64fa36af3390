"""Dominoes on a board: in turn, the first player covers two free squares upright and the second two lying down.
Whoever has no room left loses. The game is known as Domineering.

Change it into your own game, and then try:

    ratings check ./my_game.py
    ratings play ./my_game.py mcts random --show
    ratings study ./my_game.py

The rules are compiled, and are fastest when they keep to numbers and the cells of `state`.
"""

from ratings.kit import BODY, OVER, TURN, Floats, Game, Ints, award, new_state, prospects, within

# A position is one array of whole numbers. Cell TURN says who acts, and your own cells begin at BODY.
SIDE = BODY  # the length of the board
WINNER = SIDE + 1
BOARD = WINNER + 1  # the squares, row by row: 0 if free, else 1 + the seat that covered it


def build(size: int = 6) -> Game:
    """The arguments are the game's options, as in ./my_game.py:size=4."""
    within("size", size, 2, 12)
    start = new_state(BOARD + size * size)
    start[SIDE] = size
    return Game(
        start=start,
        width=size * size,  # the most moves in any position
        seats=2,
        legal=legal,
        apply=apply,
        payoffs=payoffs,
        evaluate=evaluate,
        picture=picture,
        move_name=move_name,
    )


def legal(state: Ints, moves: Ints) -> int:
    """Write the moves, and return how many there are. Here a move is the top or left square of a domino."""
    n = 0
    for square in range(len(state) - BOARD):
        if fits(state, state[TURN], square):
            moves[n] = square
            n += 1
    return n


def apply(state: Ints, square: int) -> None:
    """Make a move, and say who acts next: a seat from 0 up, or OVER."""
    seat = state[TURN]
    state[BOARD + square] = state[BOARD + square + (state[SIDE] if seat == 0 else 1)] = 1 + seat
    if room(state, 1 - seat):
        state[TURN] = 1 - seat
    else:
        state[WINNER], state[TURN] = seat, OVER


def payoffs(state: Ints, out: Floats) -> None:
    """Write each seat's result. `award` does it for two seats, from the first one's lead."""
    award(out, 1 if state[WINNER] == 0 else -1)


def evaluate(state: Ints, seat: int) -> float:
    """Optional: a guess at the seat's prospects, from -1 to 1. `prospects` makes one from the first seat's lead."""
    return prospects((room(state, 0) - room(state, 1)) / 3, seat)


def picture(state: Ints) -> str:
    """Optional, and not compiled: the position as text."""
    rows = state[BOARD:].reshape(state[SIDE], -1)
    lines = [f"{number:2} " + " ".join(".|-"[square] for square in row) for number, row in enumerate(rows, 1)]
    return "\n".join(["   " + " ".join("abcdefghijkl"[: len(rows)]), *lines])


def move_name(state: Ints, square: int) -> str:
    """Optional, and not compiled: a name without spaces or commas."""
    row, column = divmod(square, state[SIDE])
    return f"{chr(ord('a') + column)}{row + 1}"


def fits(state: Ints, seat: int, square: int) -> bool:
    side = state[SIDE]
    along, step = (square // side, side) if seat == 0 else (square % side, 1)
    return bool(along < side - 1 and state[BOARD + square] == 0 and state[BOARD + square + step] == 0)


def room(state: Ints, seat: int) -> int:
    total = 0
    for square in range(len(state) - BOARD):
        total += fits(state, seat, square)
    return total
