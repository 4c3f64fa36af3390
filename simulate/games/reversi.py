"""Reversi by the rules of Othello: 8 by 8, from the crossed start, and Black (X) moves first.

A disc must enclose a line of the opponent's discs, and turns over all that it encloses. A player who has no such move
passes, which counts as a move; nobody may pass otherwise. The match ends as soon as neither can place a disc. Most
discs wins, and equal numbers draw.

A square is bit 8 * row + column, with a1 at the top left.
"""

import numpy as np

from simulate.compiler.bits import bit, count, highest, shl, shr, sub, word
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, BranchFree, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.seats import both_sides, set_both_sides, sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name, stone_mark

DISCS = BODY  # by seat, the set of its squares
CHOICES = DISCS + 2  # the set of squares on which the mover can place a disc
CELLS = CHOICES + 1

PASS = 64  # any other move is a square
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
CORNERS = word(0x8100000000000081)
RIM = word(0xFF818181818181FF)

# What the evaluation gives for each of these.
MOBILITY = 3  # a legal move
CORNER = 25
BESIDE_CORNER = -4  # a disc next to an empty corner, which may give it away
DIAGONAL_TO_CORNER = -6  # on top of that, if the disc is on the diagonal
LATE_DISC = 2  # any disc, once fewer than ENDGAME squares are empty
ENDGAME = 10
THREE_IN_FOUR = 40  # the lead that is taken to score 75%

# As steps down and to the right: four directions towards higher bits, and then their opposites.
_DIRECTIONS = ((0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1))


def _ray(square: int, down: int, right: int) -> int:
    """Return the set of squares from `square`, which is left out, to the edge."""
    path = ((square // 8 + down * steps, square % 8 + right * steps) for steps in range(1, 8))
    return word(sum(1 << (8 * row + column) for row, column in path if 0 <= row < 8 and 0 <= column < 8))


_RAYS = np.array([[_ray(square, down, right) for down, right in _DIRECTIONS] for square in range(64)])


def build() -> Game:
    black = bit(28) | bit(35)  # e4 and d5
    white = bit(27) | bit(36)  # d4 and e5
    start = new_state(CELLS)
    start[DISCS : DISCS + 2] = black, white
    start[CHOICES] = _choices(black, white)
    return BranchFree(start=start, width=60, identity=CHOICES, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    if not state[CHOICES]:
        moves[0] = PASS
        return 1
    return list_word(state[CHOICES], 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(state[CHOICES], number) if state[CHOICES] else PASS


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    ours, theirs = both_sides(state, DISCS, seat)
    if move != PASS:
        turned = _enclosed(ours, theirs, move)
        ours |= turned | bit(move)
        theirs ^= turned
    set_both_sides(state, DISCS, seat, ours, theirs)
    state[CHOICES] = _choices(theirs, ours)
    state[TURN] = 1 - seat if state[CHOICES] or _choices(ours, theirs) else OVER


@inlined
def _enclosed(ours: int, theirs: int, square: int) -> int:
    """Return the opponent's discs that a disc on `square` turns over.

    A ray's *anchor* is its first square that is not the opponent's, if that square is ours, and else 0. The discs
    before the anchor are turned. Masks take the place of eight branches here, which would be unpredictable.
    """
    turned = 0
    for direction in range(4):
        ray = _RAYS[square, direction]  # towards higher bits
        stops = ray & ~theirs
        anchor = stops & sub(0, stops) & ours  # x & -x is the lowest bit of x
        turned |= ray & sub(anchor, int(anchor != 0))  # the bits below the anchor, or none without one

        ray = _RAYS[square, 4 + direction]  # towards lower bits
        anchor = bit(highest((ray & ~theirs) | 1)) & ray & ours
        turned |= ray & theirs & sub(0, anchor)  # the bits from the anchor up, or none without one
    return turned


@inlined
def _choices(ours: int, theirs: int) -> int:
    """Return the squares on which the owner of the discs `ours` may place one."""
    inner = theirs & INNER_COLUMNS  # no line then wraps round the side
    ends = _beyond(ours, inner, 1) | _beyond(ours, inner, 7) | _beyond(ours, theirs, 8) | _beyond(ours, inner, 9)
    return ends & ~(ours | theirs)


@inlined
def _beyond(ours: int, theirs: int, step: int) -> int:
    """Return the squares one step past a run of up to six of their discs that begins beside one of ours, both ways."""
    # The runs grow by one disc twice, and then by two discs twice.
    up = theirs & shl(ours, step)
    down = theirs & shr(ours, step)
    up |= theirs & shl(up, step)
    down |= theirs & shr(down, step)
    pairs = theirs & shl(theirs, step)
    for _ in range(2):
        up |= pairs & shl(up, 2 * step)
        down |= shr(pairs, step) & shr(down, 2 * step)
    return shl(up, step) | shr(down, step)


def payoffs(state: Ints, out: Floats) -> None:
    award(out, count(state[DISCS]) - count(state[DISCS + 1]))


def evaluate(state: Ints, seat: int) -> float:
    """Judge by mobility and corners. Discs count only near the end."""
    mover = state[TURN]
    ours, theirs = state[DISCS + mover], state[DISCS + 1 - mover]
    empty = ~(ours | theirs)
    more_moves = count(state[CHOICES]) - count(_choices(theirs, ours))
    risky = _around(empty & CORNERS)
    lead = MOBILITY * more_moves + _holdings(ours, risky) - _holdings(theirs, risky)
    if count(empty) < ENDGAME:
        lead += LATE_DISC * (count(ours) - count(theirs))
    return prospects(sign_of(mover) * lead / THREE_IN_FOUR, seat)


@inlined
def _around(corners: int) -> int:
    """Return these corners with the squares that touch them."""
    wide = corners | ((shl(corners, 1) | shr(corners, 1)) & INNER_COLUMNS)
    return wide | shl(wide, 8) | shr(wide, 8)


@inlined
def _holdings(discs: int, risky: int) -> int:
    """Return what a side's squares are worth. `risky` has those next to an empty corner. Any on the rim counts 1."""
    worth = CORNER * count(discs & CORNERS) + count(discs & RIM)
    return worth + BESIDE_CORNER * count(discs & risky) + DIAGONAL_TO_CORNER * count(discs & risky & ~RIM)


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        return stone_mark(state[DISCS], state[DISCS + 1], 8 * row + column)

    return grid(8, 8, mark, first_row_on_top=True)


def move_name(state: Ints, move: int) -> str:
    return "pass" if move == PASS else square_name(*divmod(move, 8))
