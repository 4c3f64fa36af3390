"""Go with area scoring, on a board of `size` 9 to 19. Black (X) moves first, and White gets `komi` points.

A chain without liberties is captured. Suicide is not allowed, nor is retaking a ko at once. A player may always pass,
and two passes in a row end the match. Each side then scores its stones and the empty points that reach only its own
colour. No stone is agreed to be dead: it must be captured. Equal scores draw.

Three rules differ from those that people play by:

- Nobody may fill an eye of their own: a point with only their stones beside it, and the opponent's on at most one of
  its diagonals, or on none at the edge. Random play would otherwise kill every group. The ban is a rule for all agents,
  so a random move is uniform over the legal ones, the pass included. `fill_eyes` lifts it.
- Superko binds only captures by a stone that has no empty point beside it, as in a ko. Such a capture may not bring
  back the board that any of the last 64 of them left. Without it, shallow searches take several kos in turn for ever.
- A match that lasts three moves for each point ends there, and is scored as it stands.

Columns are lettered from a, without skipping i.
"""

from simulate.compiler.bits import lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import OVER, TURN, Game, award, prospects
from simulate.core.rng import below, scramble
from simulate.errors import SpecError
from simulate.games import functions_in
from simulate.games._shared.go_board import (
    BLACK,
    EDGE,
    EMPTY,
    FILL_EYES,
    KO,
    LEAD,
    MOVES_LEFT,
    NO_KO,
    PASSES,
    SIDES,
    SIZE,
    STRIDE,
    TWICE_KOMI,
    VACANCIES,
    VACANT,
    WHITE,
    WORDS,
    area_lead,
    black_less_white,
    colour_at,
    empty_board,
    in_atari,
    playable,
    point_at,
    put_stone,
)
from simulate.games._shared.sets import nth_of_set
from simulate.games._shared.text import grid, square_name
from simulate.specs import within

# `go_board.py` explains the cells of a position and the numbers of the points. A seat's colour is BLACK + seat.
PASS = 0  # any other move is a point
MOVES_PER_POINT = 3  # a match lasts at most this many moves for each point of the board
MARKS = {EMPTY: ".", BLACK: "X", WHITE: "O"}

# The evaluation counts in quarters of a point.
SURE_POINT = 4
LIKELY_POINT = 2


def build(size: int = 19, komi: float = 7.5, fill_eyes: bool = False) -> Game:
    within("size", size, 9, 19)
    points = size * size
    within("komi", komi, -points, points)
    if komi % 0.5 != 0:
        raise SpecError(f"komi must be a whole or a half number, such as 7 or 7.5, not {komi}.")
    start = empty_board(size)
    start[TWICE_KOMI] = round(2 * komi)
    start[FILL_EYES] = fill_eyes
    start[MOVES_LEFT] = MOVES_PER_POINT * points
    return Game(start=start, width=points + 1, identity=SIZE, version=2, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    colour = BLACK + state[TURN]
    n = 0
    for i in range(WORDS):
        vacant = state[VACANT + i]
        while vacant:
            point = 64 * i + lowest(vacant)
            vacant = without_lowest(vacant)
            moves[n] = point  # the next point overwrites this one, unless it is counted
            if playable(state, point, colour):
                n += 1
    moves[n] = PASS
    return n + 1


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Draw among the empty points and the pass until the move is legal."""
    while True:
        index = below(number, state[VACANCIES] + 1)
        if index == state[VACANCIES]:
            return PASS
        point = nth_of_set(state, VACANT, WORDS, index)
        if playable(state, point, BLACK + state[TURN]):
            return point
        number = scramble(number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    state[TURN] = 1 - seat
    if move == PASS:
        state[PASSES] += 1
        state[KO] = NO_KO
    else:
        state[PASSES] = 0
        put_stone(state, move, BLACK + seat)
    state[MOVES_LEFT] -= 1
    if state[PASSES] == 2 or state[MOVES_LEFT] == 0:
        state[TURN] = OVER
        state[LEAD] = 2 * area_lead(state) - state[TWICE_KOMI]


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Guess the score from the stones and the empty points beside them. A lead of `size` points scores 75%."""
    size = state[SIZE]
    claims = 0
    for row in range(size):
        first_point = STRIDE * (row + 1) + 1
        for point in range(first_point, first_point + size):
            claims += _ownership(state, point)
    lead = claims / SURE_POINT - state[TWICE_KOMI] / 2
    return prospects(lead / size, seat)


@inlined
def _ownership(state: Ints, point: int) -> int:
    """Return Black's claim to a point, which is negative where White has the claim."""
    colour = colour_at(state, point)
    if colour != EMPTY:
        if not in_atari(state, point):
            owner_claim = SURE_POINT
        elif colour == BLACK + state[TURN]:  # its side is to move, and may save it
            owner_claim = LIKELY_POINT
        else:
            owner_claim = -SURE_POINT
        return owner_claim if colour == BLACK else -owner_claim

    colours_beside = 0
    enclosed = True
    for side in range(4):
        beside = colour_at(state, point + SIDES[side])
        if beside != EDGE:
            colours_beside |= beside
        enclosed &= beside != EMPTY
    claim = SURE_POINT if enclosed else LIKELY_POINT
    return black_less_white(colours_beside) * claim


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        return MARKS[colour_at(state, point_at(row, column))]

    return grid(state[SIZE], state[SIZE], mark)


def move_name(state: Ints, move: int) -> str:
    if move == PASS:
        return "pass"
    row, column = divmod(move - point_at(0, 0), STRIDE)
    return square_name(row, column)
