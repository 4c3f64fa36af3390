"""Squadro: each player has five pieces that go out along their lanes and back, across the lanes of the other.

A lane has a start, five crossings and a far end, where the piece stops and turns round. Lanes are numbered 1 to 5 from
the corner between the two starting edges, and a move is named by its lane. Outward speeds are 3, 1, 2, 1, 3 for the
first seat and 1, 3, 2, 3, 1 for the second, and the homeward speed is 4 less that. A piece that meets enemy pieces
leaps them and stops, and they go back to the start of their present leg. The first with four pieces home wins. The
rules have no draw, but nor do they limit how often pieces go back, so a match is drawn at 1,000 moves.

A piece's *progress* runs from 0 through 6, the far end, to 12, when it leaves the game. A seat's pieces are one word,
with bit 5 * progress + lane, so those that stand in any one enemy lane are two runs of five bits. A move is such a bit.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word

# The first seat sets out rightwards, and the second downwards:
#
#         1 2 3 4 5
#       . v v v v v .
#     1 > + + + + + .
#     2 > + + + + + .
#     3 > + + + + + .
#     4 > + + + + + .
#     5 > + + + + + .
#       . . . . . . .
PIECES = BODY  # a word for each seat
CELLS = PIECES + 2

LANES = 5
FAR_END, HOME = 6, 12  # as progress
ALL_LANES = (1 << LANES) - 1
OUTWARD_SPEEDS = ((3, 1, 2, 1, 3), (1, 3, 2, 3, 1))  # by seat and lane
THREE_IN_FOUR = 5  # the lead in turns that the evaluation takes to score 75%

LANDING, LEAPT = range(2)  # the two results of `_advance`


def _advance(seat: int, piece: int, enemies: int) -> tuple[int, int]:
    """Return a piece's bit after its move, or 0 if it gets home, and the crossings that it leaps.

    `enemies` has a bit for each of the five crossings of its lane on which an enemy stands.
    """
    progress, lane = divmod(piece, LANES)
    speed = OUTWARD_SPEEDS[seat][lane]
    goal = min(progress + speed, FAR_END) if progress < FAR_END else min(progress + 4 - speed, HOME)
    leapt = 0
    while progress < goal:
        progress += 1
        along = min(progress, HOME - progress)  # the distance from the start
        if along > 0 and has(enemies, along - 1):
            leapt |= 1 << (along - 1)
            goal = progress + 1
    landing = 1 << (LANES * progress + lane) if progress < HOME else 0
    return landing, leapt


def _turns_left(seat: int, piece: int) -> int:
    """Return the moves that a piece needs to get home if nothing is in its way."""
    landing = _advance(seat, piece, 0)[LANDING]
    return 1 + _turns_left(seat, lowest(landing)) if landing else 1


_PIECES = range(LANES * HOME)
_ADVANCES = np.array(  # by seat, piece and enemies
    [[[_advance(seat, piece, enemies) for enemies in range(ALL_LANES + 1)] for piece in _PIECES] for seat in range(2)]
)
_TURNS_LEFT = np.array([[_turns_left(seat, piece) for piece in _PIECES] for seat in range(2)])
# By piece, where in the other seat's word the five bits begin of the enemies that cross its lane on their way out.
_CROSSING = np.array([LANES * (piece % LANES + 1) for piece in _PIECES])


def build() -> Game:
    start = new_state(CELLS)
    start[PIECES:] = ALL_LANES
    return Game(start=start, width=LANES, cap=1000, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_word(state[PIECES + state[TURN]], 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(state[PIECES + state[TURN]], number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    theirs = state[PIECES + 1 - seat]
    outward_shift = _CROSSING[move]
    homeward_shift = LANES * HOME - outward_shift
    outward = (theirs >> outward_shift) & ALL_LANES  # the enemies in this lane
    homeward = (theirs >> homeward_shift) & ALL_LANES
    landing = _ADVANCES[seat, move, outward | homeward, LANDING]
    leapt = _ADVANCES[seat, move, outward | homeward, LEAPT]

    # The enemies that were leapt leave the lane, for their start or their far end.
    outward &= leapt
    homeward &= leapt
    theirs ^= outward << outward_shift | homeward << homeward_shift
    state[PIECES + 1 - seat] = theirs | outward | homeward << LANES * FAR_END
    state[PIECES + seat] ^= 1 << move | landing
    state[TURN] = 1 - seat if count(state[PIECES + seat]) > 1 else OVER


def payoffs(state: Ints, out: Floats) -> None:
    award(out, 1 if state[MOVES] & 1 else -1)  # whoever moved last has won


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the race as if nothing were in the way. The move is worth half a turn."""
    lead = _race_length(state, 1) - _race_length(state, 0) + 0.5 * sign_of(state[TURN])
    return prospects(lead / THREE_IN_FOUR, seat)


@inlined
def _race_length(state: Ints, seat: int) -> int:
    """Return the turns that the seat needs to bring home all but its slowest piece."""
    pieces = state[PIECES + seat]
    total = slowest = 0
    while pieces:
        turns = _TURNS_LEFT[seat, lowest(pieces)]
        total += turns
        slowest = max(slowest, turns)
        pieces = without_lowest(pieces)
    return total - slowest


def picture(state: Ints) -> str:
    """Draw the board, with each piece pointing the way that it is going."""
    marks = np.full((7, 7), ".")
    marks[1:FAR_END, 1:FAR_END] = "+"
    for seat, progress, lane in np.ndindex(2, HOME, LANES):
        if has(state[PIECES + seat], LANES * progress + lane):
            along = min(progress, HOME - progress)
            outward = progress < FAR_END
            if seat == 0:
                marks[lane + 1, along] = ">" if outward else "<"
            else:
                marks[along, lane + 1] = "v" if outward else "^"
    labels = " 12345 "
    lines = [" ".join([label, *row]) for label, row in zip(labels, marks, strict=True)]
    return "\n".join(["  " + " ".join(labels).rstrip(), *lines])


def move_name(state: Ints, move: int) -> str:
    return str(move % LANES + 1)
