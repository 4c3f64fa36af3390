"""Gopher (Mark Steere), on a hexagon of 91 hexagons, six to a side.

The first stone goes anywhere. Every later one goes on an empty cell that touches none of the mover's stones and exactly
one of the opponent's. A player who cannot place a stone loses, so there are no draws.

Cells are numbered in reading order, and sets of them take two words. A cell is named by its diagonal and its row: a1 is
the top left corner, f6 the centre and k11 the bottom right corner.
"""

import numpy as np

from simulate.compiler.bits import bit, count, word
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.sets import holds, list_set, pick_from_pair
from simulate.games._shared.text import square_name

WORDS = 2  # in a set of hexagons

# The layout of a position. The first three have a set for each seat.
STONES = BODY  # the seat's stones
TOUCHED = STONES + 2 * WORDS  # the hexagons beside the seat's stones
BARRED = TOUCHED + 2 * WORDS  # the hexagons where the seat can never place a stone
CHOICES = BARRED + 2 * WORDS  # the hexagons where the mover can place a stone
SIZE = CHOICES + WORDS

SIDE = 6
ROWS = 2 * SIDE - 1
PLACES = [(row, diagonal) for row in range(ROWS) for diagonal in range(ROWS) if abs(row - diagonal) < SIDE]
_HEXAGON_AT = {place: hexagon for hexagon, place in enumerate(PLACES)}
_STEPS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1))  # to the six neighbours, in rows and diagonals

THREE_IN_FOUR = 4  # the lead in available hexagons that the evaluation takes to score 75%


def _as_set(places: list[tuple[int, int]]) -> tuple[int, int]:
    """Return the two words of the set of the hexagons at these places. Places off the board are left out."""
    members = sum(1 << _HEXAGON_AT[place] for place in places if place in _HEXAGON_AT)
    return word(members), members >> 64


def _neighbours(row: int, diagonal: int) -> tuple[int, int]:
    return _as_set([(row + down, diagonal + along) for down, along in _STEPS])


NEIGHBOURS = np.array([_neighbours(*place) for place in PLACES])  # by hexagon and word


def build() -> Game:
    start = new_state(SIZE)
    start[CHOICES : CHOICES + WORDS] = _as_set(PLACES)
    return Game(start=start, width=len(PLACES), identity=TOUCHED, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_set(state, CHOICES, WORDS, moves)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_pair(state, CHOICES, number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    for half in range(WORDS):
        ours = WORDS * seat + half
        theirs = WORDS * (1 - seat) + half
        stone = bit(move % 64) if move // 64 == half else 0
        neighbours = NEIGHBOURS[move, half]
        touched_twice = neighbours & state[TOUCHED + ours]
        state[STONES + ours] |= stone
        state[BARRED + ours] |= stone | neighbours
        state[BARRED + theirs] |= stone | touched_twice
        state[TOUCHED + ours] |= neighbours
        state[CHOICES + half] = _available(state, 1 - seat, half)
    opponent_can_move = state[CHOICES] | state[CHOICES + 1]
    state[TURN] = 1 - seat if opponent_can_move else OVER


@inlined
def _available(state: Ints, seat: int, half: int) -> int:
    """Return one of the two words of the set of hexagons where the seat could place a stone."""
    touched_by_opponent = state[TOUCHED + WORDS * (1 - seat) + half]
    return touched_by_opponent & ~state[BARRED + WORDS * seat + half]


def payoffs(state: Ints, out: Floats) -> None:
    first_moved_last = state[MOVES] % 2 == 1
    award(out, 1 if first_moved_last else -1)


def evaluate(state: Ints, seat: int) -> float:
    """Value mobility. The side that waits is credited with one more hexagon, which the next stone should offer it."""
    lead = -1 if state[TURN] == 0 else 1
    for half in range(WORDS):
        lead += count(_available(state, 0, half)) - count(_available(state, 1, half))
    return prospects(lead / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    """Draw the board. Each row begins with the name of its first hexagon."""
    lines = []
    for row in range(ROWS):
        hexagons = [hexagon for hexagon, (its_row, _) in enumerate(PLACES) if its_row == row]
        label = move_name(state, hexagons[0]).rjust(3 + ROWS - len(hexagons))
        marks = " ".join(_mark(state, hexagon) for hexagon in hexagons)
        lines.append(f"{label} {marks}")
    return "\n".join(lines)


def _mark(state: Ints, hexagon: int) -> str:
    if holds(state, STONES, hexagon):
        return "X"
    if holds(state, STONES + WORDS, hexagon):
        return "O"
    return "."


def move_name(state: Ints, move: int) -> str:
    return square_name(*PLACES[move])
