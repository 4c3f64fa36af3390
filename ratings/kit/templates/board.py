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

MARKS = ".|-"  # how the picture shows those three values
COLUMNS = "abcdefghijkl"


def build(size: int = 6) -> Game:
    """Return the game. The arguments of this function are the game's options.

    Args:
        size: The number of squares along each side of the board.

    Example:
        ratings play ./my_game.py:size=4 mcts random
    """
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
    """List the moves. A move is the top or left square of a domino.

    Args:
        state: The position.
        moves: The array to write into. It has as many cells as the game's width.

    Returns:
        How many moves were written.
    """
    n = 0
    for square in range(len(state) - BOARD):
        if fits(state, state[TURN], square):
            moves[n] = square
            n += 1
    return n


def apply(state: Ints, square: int) -> None:
    """Lay a domino, and say who acts next: a seat from 0 up, or OVER.

    Args:
        state: The position, which is changed in place.
        square: The move, which is the domino's top or left square.
    """
    seat = state[TURN]
    other_end = square + state[SIDE] if seat == 0 else square + 1
    state[BOARD + square] = 1 + seat
    state[BOARD + other_end] = 1 + seat
    if room(state, 1 - seat) > 0:
        state[TURN] = 1 - seat
    else:
        state[WINNER] = seat
        state[TURN] = OVER


def payoffs(state: Ints, out: Floats) -> None:
    """Write each seat's result of a finished match. `award` does that for two seats, from the first one's lead.

    Args:
        state: The last position.
        out: The array to write into, with a cell for each seat.
    """
    award(out, 1 if state[WINNER] == 0 else -1)


def evaluate(state: Ints, seat: int) -> float:
    """Guess at a seat's prospects, for the engines. This function is optional.

    Args:
        state: The position.
        seat: The seat whose prospects are wanted.

    Returns:
        A number from -1 (lost) to 1 (won). `prospects` makes one from the first seat's lead.
    """
    return prospects((room(state, 0) - room(state, 1)) / 3, seat)


def picture(state: Ints) -> str:
    """Return the position `state` as text. This function is optional, and is not compiled."""
    rows = state[BOARD:].reshape(state[SIDE], -1)
    lines = ["   " + " ".join(COLUMNS[: len(rows)])]
    for number, row in enumerate(rows, 1):
        lines.append(f"{number:2} " + " ".join(MARKS[square] for square in row))
    return "\n".join(lines)


def move_name(state: Ints, square: int) -> str:
    """Name a `square`, as in `b3`, without spaces or commas. This function is optional, and is not compiled."""
    row, column = divmod(square, state[SIDE])
    return f"{COLUMNS[column]}{row + 1}"


def fits(state: Ints, seat: int, square: int) -> bool:
    """Return whether the `seat` can lay a domino with its top or left end on `square`."""
    side = state[SIDE]
    if seat == 0:  # upright
        on_board = square // side < side - 1
        other_end = square + side
    else:  # lying down
        on_board = square % side < side - 1
        other_end = square + 1
    return bool(on_board and state[BOARD + square] == 0 and state[BOARD + other_end] == 0)


def room(state: Ints, seat: int) -> int:
    """Return the number of squares on which the `seat` could begin a domino."""
    total = 0
    for square in range(len(state) - BOARD):
        if fits(state, seat, square):
            total += 1
    return total
