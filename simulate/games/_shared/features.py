"""Helpers for a game's `features`, which describe a position to a neural network as a sparse list of inputs.

Each `list_` function appends to the arrays `inputs` and `amounts`, of which `n` entries are in use, and returns the new
number of entries.

A race game has four blocks of inputs, of which any position uses two. A piece in danger means something else to the
side that is about to throw than to the side that is not:

                              own pieces   the opponent's pieces
    the opponent is to throw    block 0          block 1
    the seat is to throw        block 2          block 3
"""

from simulate.compiler.bits import lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.games._shared.piles import height

BLOCKS = 4
TALL = 3  # piles of this height and more share an input
PER_PILE = TALL + 1  # the inputs of one point: a pile of 1, of 2, of 3 or more, and the pieces beyond 3
EXTRA_PIECE = 0.25  # the amount for each piece beyond 3


@inlined
def block(side: int, seat: int, mover: int) -> int:
    """Return the block of inputs for the pieces of `side`, as `seat` sees them when `mover` is to throw."""
    own_block = 2 if mover == seat else 0
    return own_block if side == seat else own_block + 1


@inlined
def list_amount(index: int, amount: float, inputs: Ints, amounts: Floats, n: int) -> int:
    """Append the input `index` with its amount, unless the amount is 0."""
    inputs[n] = index
    amounts[n] = amount
    return n + 1 if amount != 0 else n


@inlined
def list_squares(squares: int, first: int, inputs: Ints, amounts: Floats, n: int) -> int:
    """Append an input for each member of a set of squares, where square 0 has the input `first`."""
    while squares:
        n = list_amount(first + lowest(squares), 1.0, inputs, amounts, n)
        squares = without_lowest(squares)
    return n


@inlined
def list_piles(
    state: Ints, at: int, held: int, first: int, inputs: Ints, amounts: Floats, n: int
) -> tuple[int, int, int]:
    """Append the inputs for one side's piles, which start at cell `at` and stand on the set of points `held`.

    The inputs of point 0 begin at `first`. Returns the new number of entries, the number of pieces, and the sum of the
    points that the pieces stand on.
    """
    pieces = 0
    point_sum = 0
    while held:
        point = lowest(held)
        held = without_lowest(held)
        pile = height(state, at, point)
        first_of_point = first + PER_PILE * point
        n = list_amount(first_of_point + min(pile, TALL) - 1, 1.0, inputs, amounts, n)
        n = list_amount(first_of_point + TALL, max(pile - TALL, 0) * EXTRA_PIECE, inputs, amounts, n)
        pieces += pile
        point_sum += point * pile
    return n, pieces, point_sum
