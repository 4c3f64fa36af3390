"""Listing the options of a stop as the numbers of moves, and picking among them.

The machine code's function `menu(state, moves, weights, wanted)` goes to the script's stop and calls `offer`.
`wanted` is -1, or a move to spell out, or a random number, for which a die offers only the face that it shows.
"""

from typing import Any

from simulate.core.game import CHANCE, TURN
from simulate.scripts.library.functions import hashed, tokens
from simulate.scripts.library.primitives import argument, as_float, head, native, need, peek, poke, scratch, size
from simulate.scripts.library.streams import scaled
from simulate.scripts.plain.table import NO_OPTIONS

MOST_TOKENS = 1000  # in the description of one option


def offer(options: Any, by_chance: bool) -> int:
    """Write the moves of a stop, with equal ones as one, and return how many there are.

    Each option is a move, its weight, and its rank in a second order: that of squares which come row by row. Options
    mostly rise in one of the two orders, which saves the search for an equal one.
    """
    moves, weights = argument(1), argument(2)
    count, highest_move, highest_rank = 0, -1, -1
    for move, weight, rank in options:
        if weight > 0:
            place = count
            if move <= highest_move and rank <= highest_rank:
                for earlier in range(count):
                    place = min(place, earlier if peek(moves, earlier) == move else count)
            highest_move, highest_rank = max(move, highest_move), max(rank, highest_rank)
            if place == count:
                count += 1
                need(count, "width")
                poke(moves, place, move)
                if by_chance:
                    poke(weights, place, head(weight * 1.0))
            elif by_chance:
                poke(weights, place, head(as_float(peek(weights, place)) + weight))
    if count == 0:
        raise ValueError(NO_OPTIONS)
    return count


def thrown(faces: Any) -> Any:
    """Return the face of a die that the random number of `sample` stands for."""
    index = scaled(argument(3), len(faces))
    return faces.start + index * faces.step if isinstance(faces, range) else faces[index]


def hashed_move(option: Any) -> Any:
    """Return the number of an option that is too large to pack. Spell it out, if `menu` was asked for that number."""
    move = hashed(option, 0) >> 1
    if move == argument(3):
        count = 0
        for token in tokens(option):
            count = min(count + 1, MOST_TOKENS)
            poke(argument(1), 2 * size("width") + count, token)
        poke(argument(1), 2 * size("width"), count)
    return move


def option_of(options: Any, move: int) -> Any:
    """Return the option that has a hashed number."""
    for option in options:
        if hashed(option, 0) >> 1 == move:
            return option
    raise ValueError("the move is not among the options.")


def legal(state: int, moves: int) -> Any:
    return native("menu", state, moves, scratch(size("width")), -1)


def weight(state: int, outcome: int) -> Any:
    """Return the weight of an outcome, as the bits of a float."""
    moves, weights = scratch(size("width")), scratch(size("width"))
    for place in range(native("menu", state, moves, weights, -1)):
        if peek(moves, place) == outcome:
            return peek(weights, place)
    return 0


def sample(state: int, moves: int, number: int) -> Any:
    weights = scratch(size("width"))
    count = native("menu", state, moves, weights, number)
    if count == 1 or peek(state, TURN) != CHANCE:
        return peek(moves, scaled(number, count))
    left = (number >> 10) * 2.0**-53 * sum(as_float(peek(weights, place)) for place in range(count))
    chosen = 0
    for place in range(count - 1):
        left -= as_float(peek(weights, place))
        chosen += left >= 0
    return peek(moves, chosen)
