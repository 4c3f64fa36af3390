"""Santorini without god powers, on 5 by 5. The first seat places two workers, a move each, and then the second.

A move then steps a worker to one of its eight neighbours that has no worker or dome and is at most one level higher,
and adds a level to a neighbour of its new square that has no worker or dome. The fourth level is the dome. Stepping
onto level 3 wins at once, with no building. A player who cannot move loses. Every move builds, so there is no draw or
cap.

Moves are named like c3 for placing, c3-d4+d5 for a step and a building, and c3-d4 for a winning step.
"""

import numpy as np

from simulate.compiler.bits import count, has, highest, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import scramble
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name, stone_mark

# A board has bit 5 * row + column for each square. A move is 1024 * origin + 32 * target + the square built on, and
# placing a worker is just its square.
WORKERS = BODY  # a board for each seat
LEVELS = WORKERS + 2  # four boards: the squares with at least one, two, three and four levels
SUMMITS, DOMES = LEVELS + 2, LEVELS + 3  # the last two of those
STEPS = DOMES + 1  # the mover's targets: its lower worker's in the low half, the other's in the high. 0 while placing
LEAD = STEPS + 1  # the result, for `award`

BOARD = (1 << 25) - 1
NOTHING = 31  # what a winning step builds on

# What the evaluation gives for each of these.
HEIGHTS = np.array([0, 40, 110, 0])  # a worker, by its level
STEP = 3  # a square that it can step to
CLIMB = 12  # on top of that, a higher one
WINNING_STEP = 1000  # a step that wins, for the side to move
THREE_IN_FOUR = 100  # the lead that is taken to score 75%


def _neighbours(square: int) -> int:
    """Return the board of the squares that touch a square."""
    row, column = divmod(square, 5)
    return sum(1 << other for other in range(25) if max(abs(other // 5 - row), abs(other % 5 - column)) == 1)


AROUND = np.array([_neighbours(square) for square in range(25)])


def build() -> Game:
    return Game(start=new_state(LEAD + 1), width=2 * 8 * 8, identity=STEPS, **functions_in(globals()))


@inlined
def _free(state: Ints) -> int:
    """Return the squares that have no worker or dome."""
    return BOARD & ~(state[WORKERS] | state[WORKERS + 1] | state[DOMES])


@inlined
def _height(state: Ints, square: int) -> int:
    """Return the number of levels on a square that has no dome."""
    return has(state[LEVELS], square) + has(state[LEVELS + 1], square) + has(state[LEVELS + 2], square)


@inlined
def _targets(state: Ints, origin: int) -> int:
    """Return the squares to which a worker can step. None stands on level 3 while the match goes on."""
    too_high = state[LEVELS + 1 + _height(state, origin)]
    return AROUND[origin] & _free(state) & ~too_high


@inlined
def _step(state: Ints, index: int) -> tuple[int, int]:
    """Return the move for a bit of STEPS, without its building, and the squares that it can build on."""
    origin = nth(state[WORKERS + state[TURN]], index >> 5)
    target = index & 31
    sites = 1 << NOTHING if has(state[SUMMITS], target) else AROUND[target] & (_free(state) | 1 << origin)
    return origin << 10 | target << 5, sites


@inlined
def _parts_of(move: int) -> tuple[int, int, int]:
    """Return a move's origin, its target and the square built on."""
    return move >> 10, (move >> 5) & 31, move & 31


def legal(state: Ints, moves: Ints) -> int:
    """List the moves with the steps to higher levels first, which helps a search to prune."""
    if not state[STEPS]:
        return list_word(_free(state), 0, moves, 0)
    n = 0
    unlisted = state[STEPS]
    for height in range(3, -1, -1):
        high_enough = state[LEVELS + height - 1] if height else BOARD
        steps = unlisted & (high_enough | high_enough << 32)
        unlisted ^= steps
        while steps:
            move, sites = _step(state, lowest(steps))
            n = list_word(sites, move, moves, n)
            steps = without_lowest(steps)
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Draw a step and one of eight buildings, until the step has that many."""
    if not state[STEPS]:
        return pick_from_word(_free(state), number)
    while True:
        move, sites = _step(state, pick_from_word(state[STEPS], number))
        building = number & 7
        if building < count(sites):
            return move | nth(sites, building)
        number = scramble(number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    if not state[STEPS]:
        state[WORKERS + seat] |= 1 << move
        placed = count(state[WORKERS] | state[WORKERS + 1])
        if placed < 4:
            state[TURN] = 0 if placed < 2 else 1
            return
    else:
        origin, target, site = _parts_of(move)
        state[WORKERS + seat] ^= 1 << origin | 1 << target
        if site == NOTHING:
            state[TURN] = OVER
            state[LEAD] = sign_of(seat)
            return
        state[LEVELS + _height(state, site)] |= 1 << site
    workers = state[WORKERS + 1 - seat]
    state[STEPS] = _targets(state, lowest(workers)) | _targets(state, highest(workers)) << 32
    if state[STEPS]:
        state[TURN] = 1 - seat
    else:
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by how high the workers stand, and where they can step."""
    lead = 0
    for side in range(2):
        workers = state[WORKERS + side]
        while workers:
            square = lowest(workers)
            height = _height(state, square)
            targets = _targets(state, square)
            worth = HEIGHTS[height] + STEP * count(targets) + CLIMB * count(targets & state[LEVELS + height])
            if side == state[TURN] and targets & state[SUMMITS]:
                worth += WINNING_STEP
            lead += sign_of(side) * worth
            workers = without_lowest(workers)
    return prospects(lead / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        square = 5 * row + column
        if has(state[DOMES], square):
            return "#"
        height = str(_height(state, square))
        if has(_free(state), square):
            return height
        return stone_mark(state[WORKERS], state[WORKERS + 1], square) + height

    return grid(5, 5, mark)


def move_name(state: Ints, move: int) -> str:
    def name(square: int) -> str:
        return square_name(*divmod(square, 5))

    if not state[STEPS]:
        return name(move)
    origin, target, site = _parts_of(move)
    step = f"{name(origin)}-{name(target)}"
    return step if site == NOTHING else f"{step}+{name(site)}"
