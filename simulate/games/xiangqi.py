"""Xiangqi (Chinese chess). Red is the first seat.

The generals may not face each other on an open file. A player with no legal move loses, in check or not. Sixty moves
each without a capture are a draw, so there is no cap. The third occurrence of a position is a draw too, unless just one
side has given check with every move since the first: that side loses. Perpetual chasing is not judged, and so draws.

Moves are named like h3e3, with files a to i and ranks 1 to 10 from Red's side.
"""

import numpy as np

from simulate.compiler.bits import count, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, scramble
from simulate.games import functions_in
from simulate.games._shared.repetition import third_occurrence
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import nth_of_groups
from simulate.games._shared.text import grid, square_name
from simulate.games._shared.xiangqi_board import (
    ARMIES,
    CANNON,
    CHARIOT,
    CHECKS,
    CLOCK,
    COLUMN,
    COLUMNS,
    GENERALS,
    HISTORY,
    HORSE,
    KEY,
    LEAD,
    POINTS,
    ROW,
    SIXTY_MOVES,
    SIZE,
    SOLDIER,
    TARGETS,
    can_move,
    in_check,
    is_safe,
    is_slider,
    options,
    piece_at,
    slides,
    steps,
    toggle_piece,
)

LETTERS = ".SAEHGCR.saehgcr"  # by piece: soldier, advisor, elephant, horse, general, cannon and chariot
START = """
    rheagaehr
    .........
    .c.....c.
    s.s.s.s.s
    .........
    .........
    S.S.S.S.S
    .C.....C.
    .........
    RHEAGAEHR
"""
WIDTH = 120  # the sum of the most moves that each piece can have is 119
ORIGINS = WIDTH // 2  # `sample` keeps each piece's number of options in its scratch space, and from here its point

VALUES = np.array([0, 100, 200, 200, 400, 0, 450, 900])  # by kind, in hundredths of a soldier
CROSSED = 100  # for a soldier beyond the river
APPROACH = 4  # for each step that an attacking piece is nearer to the middle of the enemy palace
THREE_IN_FOUR = 400  # the lead that is taken to score 75%


def _worths() -> Ints:
    """Return what each piece on each point adds to Red's lead."""
    red = np.repeat(VALUES[:, None], POINTS, axis=1)
    red[SOLDIER, ROW >= 5] += CROSSED
    steps_to_palace = abs(ROW - 8) + abs(COLUMN - 4)  # 12 at most
    red[[SOLDIER, HORSE, CANNON, CHARIOT]] += APPROACH * (12 - steps_to_palace)
    black = -red[:, ::-1]
    return np.concatenate([red, black])


WORTHS = _worths()


def build() -> Game:
    return Game(start=arrange(START), width=WIDTH, identity=COLUMNS, **functions_in(globals()))


def arrange(rows: str) -> Ints:
    """Return the position with these rows of letters, from Black's side down, and Red to move."""
    state = new_state(SIZE)
    for point, letter in enumerate("".join(reversed(rows.split()))):
        if letter != ".":
            toggle_piece(state, LETTERS.index(letter), point)
    _hand_over(state, 0)
    return state


@inlined
def _move(origin: int, target: int) -> int:
    """Return the number of a move, which is origin + 128 * target."""
    return origin | target << 7


@inlined
def _points_of(move: int) -> tuple[int, int]:
    """Return a move's origin and target."""
    return move & 127, move >> 7


def legal(state: Ints, moves: Ints) -> int:
    """List the moves with the captures first, which helps a search to prune."""
    n = captures = 0
    for half in range(2):
        points = state[ARMIES + 2 * state[TURN] + half]
        while points:
            origin = 64 * half + lowest(points)
            points = without_lowest(points)
            piece = piece_at(state, origin)
            untried = options(state, piece, origin)
            while untried:
                target = TARGETS[piece, origin, lowest(untried)]
                untried = without_lowest(untried)
                if is_safe(state, piece, origin, target):
                    moves[n] = _move(origin, target)
                    if piece_at(state, target):
                        moves[n], moves[captures] = moves[captures], moves[n]
                        captures += 1
                    n += 1
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Count each piece's options, and draw among them until the move is safe."""
    seat = state[TURN]
    pieces = total = sliders = 0
    for half in range(2):
        points = state[ARMIES + 2 * seat + half]
        while points:
            origin = 64 * half + lowest(points)
            points = without_lowest(points)
            piece = piece_at(state, origin)
            moves[ORIGINS + pieces] = origin
            moves[pieces] = count(steps(state, seat, piece, origin))
            total += moves[pieces]
            sliders |= int(is_slider(piece)) << pieces  # left for later, as a branch here would often be mispredicted
            pieces += 1
    while sliders:
        slider = lowest(sliders)
        sliders = without_lowest(sliders)
        origin = moves[ORIGINS + slider]
        moves[slider] = count(slides(state, piece_at(state, origin), origin))
        total += moves[slider]

    while True:
        chosen, index = nth_of_groups(moves, pieces, below(number, total))
        origin = moves[ORIGINS + chosen]
        piece = piece_at(state, origin)
        target = TARGETS[piece, origin, nth(options(state, piece, origin), index)]
        if is_safe(state, piece, origin, target):
            return _move(origin, target)
        number = scramble(number)


def apply(state: Ints, move: int) -> None:
    origin, target = _points_of(move)
    piece = piece_at(state, origin)
    victim = piece_at(state, target)
    state[CLOCK] += 1
    if victim:
        toggle_piece(state, victim, target)
        state[CLOCK] = 0
    toggle_piece(state, piece, origin)
    toggle_piece(state, piece, target)
    _hand_over(state, 1 - state[TURN])


@inlined
def _hand_over(state: Ints, seat: int) -> None:
    """Give the seat the move, or end the match."""
    other = 1 - seat
    state[TURN] = seat
    checked = in_check(state, seat, state[GENERALS + seat])
    state[CHECKS + other] = state[CHECKS + other] + 1 if checked else 0
    if not can_move(state, seat):
        state[TURN] = OVER
        state[LEAD] = sign_of(other)
    elif state[CLOCK] >= SIXTY_MOVES:
        state[TURN] = OVER
    else:
        plies = third_occurrence(state, HISTORY, state[CLOCK], state[KEY])
        if plies:
            state[TURN] = OVER
            red_always_checked = 2 * state[CHECKS] >= plies
            black_always_checked = 2 * state[CHECKS + 1] >= plies
            if red_always_checked != black_always_checked:
                state[LEAD] = -1 if red_always_checked else 1


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by material, and by how near the attacking pieces are to the enemy palace."""
    lead = 0
    for half in range(2):
        points = state[ARMIES + half] | state[ARMIES + 2 + half]
        while points:
            point = 64 * half + lowest(points)
            lead += WORTHS[piece_at(state, point), point]
            points = without_lowest(points)
    return prospects(lead / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    return grid(10, 9, lambda row, column: LETTERS[piece_at(state, 9 * row + column)])


def move_name(state: Ints, move: int) -> str:
    origin, target = _points_of(move)
    return square_name(*divmod(origin, 9)) + square_name(*divmod(target, 9))
