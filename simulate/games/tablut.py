"""Tablut, by Linnaeus's rules, on 9 by 9. The first seat has the sixteen attackers, and the second the king and eight
defenders.

Every piece moves like a rook, but none may enter or cross the throne, e5. A soldier is taken when an enemy, the king
included, moves next to him and another stands directly beyond. The empty throne counts as such an enemy to both sides.
With the king on it, it does so to attackers, and to a defender only if attackers stand on its three other sides.

The king is taken by a move that completes four attackers round him on the throne, three next to it, or elsewhere two on
opposite sides. He wins by reaching any edge square. A player who cannot move loses. Repetition is not a draw, but a
match is capped at 1,000 moves.

Moves are named like d1-d3.
"""

import numpy as np

from simulate.compiler.bits import count, lowest, without_lowest, word
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, scramble
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import holds, nth_of_set, toggle
from simulate.games._shared.text import grid, square_name

# A square is 9 * row + column, and a set of squares takes two words. A move is 16 * origin + option, where the options
# are the sixteen other squares of the origin's row and column.
ATTACKERS = BODY  # a set of squares
DEFENDERS = ATTACKERS + 2  # a set of squares, with the king's among them
KING = DEFENDERS + 2  # a square
LEAD = KING + 1  # the result, for `award`

THRONE = 40
OFF = 81  # off the board: no set holds it
OPTIONS = 16
DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # as steps up and to the right
CAP = 1000
FIRST_ATTACKERS = "d1 e1 f1 e2 d9 e9 f9 e8 a4 a5 a6 b5 i4 i5 i6 h5"
FIRST_DEFENDERS = "c5 d5 f5 g5 e3 e4 e6 e7"

# What the evaluation gives for each of these.
ATTACKER = 10
DEFENDER = 18
HEM = 6  # an attacker next to the king
ESCAPE = 25  # times the square of the number of the king's open ways to the edge
ESCAPED = 500  # the move, with such a way open
THREE_IN_FOUR = 50  # the lead that is taken to score 75%


def _ray(origin: int, up: int, right: int) -> list[int]:
    """List the squares from `origin`, which is left out, to the edge."""
    places = ((origin // 9 + distance * up, origin % 9 + distance * right) for distance in range(1, 9))
    return [9 * row + column for row, column in places if 0 <= row < 9 and 0 <= column < 9]


def _tables() -> tuple[Ints, Ints, Ints, Ints]:
    """Return the tables of moves and of neighbouring squares."""
    targets = np.zeros(OPTIONS * 81, np.int64)  # by move
    paths = np.zeros((OPTIONS * 81, 2), np.int64)  # by move, the set of squares that must be empty
    beyond = np.full((81, 4, 2), OFF)  # by square and direction, the next two squares
    outward = np.zeros((81, 4), np.int64)  # by square and direction, the move to the edge
    for origin in range(81):
        move = OPTIONS * origin
        for direction, (up, right) in enumerate(DIRECTIONS):
            ray = _ray(origin, up, right)
            beyond[origin, direction] = [*ray, OFF, OFF][:2]
            path = 0
            for target in ray:
                path |= 1 << target
                targets[move] = target
                paths[move] = word(path), path >> 64
                outward[origin, direction] = move
                move += 1
    return targets, paths, beyond, outward


TARGETS, PATHS, BEYOND, OUTWARD = _tables()
ON_EDGE = (BEYOND[:, :, 0] == OFF).any(axis=1)
BY_THRONE = (BEYOND[:, :, 0] == THRONE).any(axis=1)


def build() -> Game:
    start = arrange(FIRST_ATTACKERS, FIRST_DEFENDERS, king="e5")
    return Game(start=start, width=16 * OPTIONS + 1, cap=CAP, identity=LEAD, **functions_in(globals()))


def arrange(attackers: str, defenders: str, king: str, turn: int = 0) -> Ints:
    """Return the position with pieces on the named squares, and the seat `turn` to move."""
    squares = {square_name(*divmod(square, 9)): square for square in range(81)}
    state = new_state(LEAD + 1, turn)
    state[KING] = squares[king]
    for side, names in ((ATTACKERS, attackers), (DEFENDERS, f"{defenders} {king}")):
        for name in names.split():
            toggle(state, side, squares[name])
    return state


@inlined
def _obstacles(state: Ints) -> tuple[int, int]:
    """Return the two words of the set of squares that no piece can enter or cross."""
    return state[ATTACKERS] | state[DEFENDERS] | 1 << THRONE, state[ATTACKERS + 1] | state[DEFENDERS + 1]


@inlined
def _is_clear(move: int, obstacles: tuple[int, int]) -> bool:
    """Return whether nothing stands in the way of a move."""
    return ((PATHS[move, 0] & obstacles[0]) | (PATHS[move, 1] & obstacles[1])) == 0


def legal(state: Ints, moves: Ints) -> int:
    obstacles = _obstacles(state)
    n = 0
    for half in range(2):
        pieces = state[ATTACKERS + 2 * state[TURN] + half]
        while pieces:
            first_move = OPTIONS * (64 * half + lowest(pieces))
            for option in range(OPTIONS):
                # Every move is written, and only a legal one is counted, which spares an unpredictable branch.
                moves[n] = first_move + option
                n += 1 if _is_clear(first_move + option, obstacles) else 0
            pieces = without_lowest(pieces)
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Draw a piece and an option until the way is clear."""
    ours = ATTACKERS + 2 * state[TURN]
    obstacles = _obstacles(state)
    pieces = count(state[ours]) + count(state[ours + 1])
    while True:
        origin = nth_of_set(state, ours, 2, below(number, pieces))
        move = OPTIONS * origin + number % OPTIONS
        if _is_clear(move, obstacles):
            return move
        number = scramble(number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    origin, target = move // OPTIONS, TARGETS[move]
    ours, theirs = ATTACKERS + 2 * seat, DEFENDERS - 2 * seat
    toggle(state, ours, origin)
    toggle(state, ours, target)
    won = False
    if origin == state[KING]:
        state[KING] = target
        won = ON_EDGE[target]
    for direction in range(4):
        victim, far_side = BEYOND[target, direction, 0], BEYOND[target, direction, 1]
        hostile = holds(state, ours, far_side) | (far_side == THRONE)
        flanked = holds(state, theirs, victim) & hostile
        if flanked and _falls(state, seat, victim, far_side):
            toggle(state, theirs, victim)
            if victim == state[KING]:
                won = True
    state[TURN] = 1 - seat
    if won or not _can_move(state, theirs):
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)


@inlined
def _falls(state: Ints, seat: int, victim: int, far_side: int) -> bool:
    """Return whether a piece is taken that stands between the mover's piece and a second one or the throne."""
    king = state[KING]
    if victim == king:
        if king == THRONE:
            return _hemmed(state) == 4
        return _hemmed(state) >= (3 if BY_THRONE[king] else 2)
    if seat == 0 and far_side == king:  # a defender who stands against his king's throne
        return _hemmed(state) == 3
    return True


@kernel
def _hemmed(state: Ints) -> int:
    """Return the number of attackers next to the king."""
    total = 0
    for direction in range(4):
        total += holds(state, ATTACKERS, BEYOND[state[KING], direction, 0])
    return total


@inlined
def _can_move(state: Ints, side: int) -> bool:
    """Return whether a side has a move. `side` is ATTACKERS or DEFENDERS."""
    obstacles = _obstacles(state)
    for half in range(2):
        pieces = state[side + half]
        while pieces:
            first_move = OPTIONS * (64 * half + lowest(pieces))
            for option in range(OPTIONS):
                if _is_clear(first_move + option, obstacles):
                    return True
            pieces = without_lowest(pieces)
    return False


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the soldiers, the attackers next to the king, and his open ways to the edge."""
    obstacles = _obstacles(state)
    ways = 0
    for direction in range(4):
        if _is_clear(OUTWARD[state[KING], direction], obstacles):
            ways += 1
    attackers = count(state[ATTACKERS]) + count(state[ATTACKERS + 1])
    defenders = count(state[DEFENDERS]) + count(state[DEFENDERS + 1])
    lead = ATTACKER * attackers + HEM * _hemmed(state) - DEFENDER * defenders - ESCAPE * ways * ways
    if ways and state[TURN] == 1:
        lead -= ESCAPED
    return prospects(lead / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        square = 9 * row + column
        if holds(state, DEFENDERS, square):
            return "K" if square == state[KING] else "O"
        if holds(state, ATTACKERS, square):
            return "X"
        return "+" if square == THRONE else "."

    return grid(9, 9, mark)


def move_name(state: Ints, move: int) -> str:
    origin, target = move // OPTIONS, int(TARGETS[move])
    return f"{square_name(*divmod(origin, 9))}-{square_name(*divmod(target, 9))}"
