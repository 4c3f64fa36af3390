"""Connect Four: discs drop down 7 columns of 6 rows. Four in a row, column or diagonal wins; a full board is a draw.

A set of squares is a word, in which a square is bit 7 * column + row:

     5 12 19 26 33 40 47
     4 11 18 25 32 39 46
     3 10 17 24 31 38 45
     2  9 16 23 30 37 44
     1  8 15 22 29 36 43
     0  7 14 21 28 35 42
     a  b  c  d  e  f  g

The spare seventh bit of each column keeps lines from running on into the next. A move is the square that the disc lands
on, and is named by its column.
"""

from simulate.compiler.bits import count, has
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, BranchFree, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.seats import both_sides, set_both_sides
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import FILES, grid

# The cells of a position.
DISCS = BODY  # for each seat, the set of its discs
LEAD = DISCS + 2  # the result: 1 if the first seat has won, -1 if the second has, and else 0
SIZE = LEAD + 1

ROWS, COLUMNS = 6, 7

# The steps from a square to the next one along a line.
UP = 1
ACROSS = ROWS + 1
FALLING = ACROSS - UP
RISING = ACROSS + UP

# Sets of squares.
BOTTOM = sum(1 << (ACROSS * column) for column in range(COLUMNS))
BOARD = BOTTOM * 0b111111
ODD_ROWS = BOTTOM * 0b010101  # counting from 1
EVEN_ROWS = BOTTOM * 0b101010
MIDDLE_ROWS = BOTTOM * 0b001100
CENTRE = 0b111111 << (3 * ACROSS)  # the column d
NEAR_CENTRE = CENTRE | (CENTRE << ACROSS) | (CENTRE >> ACROSS)

# The evaluation. A threat is an empty square that would complete a four. A disc counts 1 for each of CENTRE,
# NEAR_CENTRE and MIDDLE_ROWS that it is in.
THREAT = 4
OWN_ROW_THREAT = 6  # on top of that, for a threat in a row that will fall to its owner
THREE_IN_FOUR = 20  # the lead that is taken to score 75%
WINS_AT_ONCE = 20.0  # the lead of a mover who can complete a four, as a multiple of that


def build() -> Game:
    return BranchFree(start=new_state(SIZE), width=COLUMNS, identity=LEAD, **functions_in(globals()))


@inlined
def _landings(state: Ints) -> int:
    """Return the lowest empty square of each column. Adding 1 at the bottom of a column carries past its discs."""
    occupied = state[DISCS] | state[DISCS + 1]
    return (occupied + BOTTOM) & BOARD


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_landings(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_landings(state), number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    discs, theirs = both_sides(state, DISCS, seat)
    discs |= 1 << move
    set_both_sides(state, DISCS, seat, discs, theirs)
    state[TURN] = 1 - seat
    if _fours(discs, UP) | _fours(discs, ACROSS) | _fours(discs, FALLING) | _fours(discs, RISING):
        state[TURN] = OVER
        state[LEAD] = 1 if seat == 0 else -1
    elif (state[DISCS] | state[DISCS + 1]) == BOARD:
        state[TURN] = OVER


@inlined
def _fours(discs: int, step: int) -> int:
    """Return the discs at which a line of four begins, in the direction of `step`."""
    pairs = discs & (discs >> step)
    return pairs & (pairs >> (2 * step))


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Value threats and central discs. In the end, odd rows fall to the first seat, and even ones to the second."""
    mover = state[TURN]
    if _threats(state[DISCS + mover]) & _landings(state):
        return prospects(WINS_AT_ONCE if mover == 0 else -WINS_AT_ONCE, seat)
    first, second = state[DISCS], state[DISCS + 1]
    empty = BOARD & ~(first | second)
    lead = _worth(first, empty, ODD_ROWS) - _worth(second, empty, EVEN_ROWS)
    return prospects(lead / THREE_IN_FOUR, seat)


@inlined
def _worth(discs: int, empty: int, own_rows: int) -> int:
    """Add up what one seat's threats and central discs are worth."""
    threats = _threats(discs) & empty
    central = count(discs & CENTRE) + count(discs & NEAR_CENTRE) + count(discs & MIDDLE_ROWS)
    return THREAT * count(threats) + OWN_ROW_THREAT * count(threats & own_rows) + central


@inlined
def _threats(discs: int) -> int:
    """Return the squares that would complete a four, whether they are empty or not, and some bits off the board."""
    on_top_of_three = (discs << UP) & (discs << (2 * UP)) & (discs << (3 * UP))
    return on_top_of_three | _gaps(discs, ACROSS) | _gaps(discs, FALLING) | _gaps(discs, RISING)


@inlined
def _gaps(discs: int, step: int) -> int:
    """Return the squares that would complete a four in the direction of `step`: XXX_, XX_X, X_XX or _XXX."""
    # The squares that have at least so many discs in a row right behind them, or right ahead of them.
    one_behind = discs << step
    two_behind = (discs & one_behind) << step
    three_behind = (discs & two_behind) << step
    one_ahead = discs >> step
    two_ahead = (discs & one_ahead) >> step
    three_ahead = (discs & two_ahead) >> step
    return three_behind | (two_behind & one_ahead) | (one_behind & two_ahead) | three_ahead


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        square = ACROSS * column + row
        if has(state[DISCS], square):
            return "X"
        if has(state[DISCS + 1], square):
            return "O"
        return "."

    return grid(ROWS, COLUMNS, mark)


def move_name(state: Ints, move: int) -> str:
    return FILES[move // ACROSS]
