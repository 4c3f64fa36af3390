"""Pylos: each player has 15 balls, and whoever puts one on the top of a pyramid with a base of 4 by 4 wins.

A ball goes on an empty place of the base or on four other balls. It comes from the reserve, or is a free ball of the
mover's, one that carries none, lifted from a lower level. Completing a 2 by 2 square of one's own colour takes one or
two of one's free balls back into the reserve; lines earn nothing. A player with no ball to place or lift loses. Each
ball taken back counts as a move, and so does stopping after one. Play can cycle, and is drawn at 1,000 moves.

A place is bit 16 * level + 4 * row + column, and rests on the places one level down in the same and the next row and
column. It is named like `b2.1`, with the level last. A move is 64 * origin + target, and either can be RESERVE.
"""

import numpy as np

from simulate.compiler.bits import count, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name, stone_mark

BALLS = BODY  # by seat, the set of its places
TAKES = BALLS + 2  # how many balls the mover may yet take back
LEAD = TAKES + 1  # the result, for `award`
CELLS = LEAD + 1

BALLS_EACH = 15
LEVEL = 16  # the bits of one level
BASE = 0xFFFF  # the set of places on the base
APEX = 3 * LEVEL  # the place on top
UPPER = 0x777 << LEVEL | 0x33 << 2 * LEVEL | 1 << APEX  # the set of places above the base
RESERVE = 60
STOP = 64 * RESERVE + RESERVE  # the move that takes no second ball back
MOST_MOVES = 16 + 9 * BALLS_EACH  # no more than 9 upper places can be usable at once


@inlined
def _on_squares(balls: int) -> int:
    """Return the places that lie above four of these balls."""
    pairs = balls & (balls >> 1)
    squares = pairs & (pairs >> 4)
    return (squares << LEVEL) & UPPER


@inlined
def _beneath(balls: int) -> int:
    """Return the places that these balls rest on."""
    corners = balls >> LEVEL
    pairs = corners | corners << 1
    return pairs | pairs << 4


def _lift_origins(target: int) -> int:
    """Return the places from which a ball may be lifted to `target`: those on lower levels that do not carry it."""
    lower_levels = (1 << LEVEL * (target // LEVEL)) - 1
    return lower_levels & ~_beneath(1 << target)


_ORIGINS = np.array([_lift_origins(target) for target in range(APEX + 1)])


def build() -> Game:
    return Game(start=new_state(CELLS), width=MOST_MOVES, cap=1000, identity=LEAD, **functions_in(globals()))


@inlined
def _free(state: Ints, seat: int) -> int:
    """Return the seat's balls that carry no other."""
    return state[BALLS + seat] & ~_beneath(state[BALLS] | state[BALLS + 1])


@inlined
def _usable(state: Ints) -> int:
    """Return the empty places that can hold a ball."""
    balls = state[BALLS] | state[BALLS + 1]
    return (BASE | _on_squares(balls)) & ~balls


@inlined
def _takes(state: Ints) -> int:
    """Return the origins of the moves that take a ball back. After the first there is also RESERVE, to stop."""
    free = _free(state, state[TURN])
    return free | 1 << RESERVE if state[TAKES] == 1 else free


@inlined
def _drops(state: Ints) -> int:
    """Return the places on which the mover can put a ball from the reserve."""
    return _usable(state) if count(state[BALLS + state[TURN]]) < BALLS_EACH else 0


@inlined
def _lift_count(state: Ints) -> int:
    """Return the number of moves that lift one of the mover's balls."""
    free = _free(state, state[TURN])
    targets = _usable(state) & UPPER
    n = 0
    while targets:
        n += count(free & _ORIGINS[lowest(targets)])
        targets = without_lowest(targets)
    return n


@inlined
def _list_origins(origins: int, target: int, moves: Ints, n: int) -> int:
    """Append the move from each of `origins` to `target` to the `n` moves so far, and return the new count."""
    while origins:
        moves[n] = 64 * lowest(origins) + target
        n += 1
        origins = without_lowest(origins)
    return n


def legal(state: Ints, moves: Ints) -> int:
    if state[TAKES]:
        return _list_origins(_takes(state), RESERVE, moves, 0)
    free = _free(state, state[TURN])
    targets = _usable(state) & UPPER
    n = 0
    while targets:
        target = lowest(targets)
        n = _list_origins(free & _ORIGINS[target], target, moves, n)
        targets = without_lowest(targets)
    return list_word(_drops(state), 64 * RESERVE, moves, n)


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Draw an index among the drops and the lifts, and count through them to find its move."""
    if state[TAKES]:
        return 64 * pick_from_word(_takes(state), number) + RESERVE
    drops = _drops(state)
    index = below(number, count(drops) + _lift_count(state))
    if index < count(drops):
        return 64 * RESERVE + nth(drops, index)
    index -= count(drops)
    free = _free(state, state[TURN])
    targets = _usable(state) & UPPER
    while True:
        target = lowest(targets)
        origins = free & _ORIGINS[target]
        if index < count(origins):
            return 64 * nth(origins, index) + target
        index -= count(origins)
        targets = without_lowest(targets)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    origin, target = move >> 6, move & 63
    unmoved = state[BALLS + seat] & ~(1 << origin)
    state[BALLS + seat] = (unmoved | 1 << target) & ~(1 << RESERVE)
    if target == APEX:
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)
        return
    if target == RESERVE:
        may_take_another = state[TAKES] == 2 and _free(state, seat) != 0
        state[TAKES] = 1 if may_take_another else 0
    elif _on_squares(state[BALLS + seat]) != _on_squares(unmoved):  # the ball completes a square
        state[TAKES] = 2
    if state[TAKES] == 0:
        state[TURN] = 1 - seat
        if count(state[BALLS + 1 - seat]) == BALLS_EACH and _lift_count(state) == 0:
            state[TURN] = OVER
            state[LEAD] = sign_of(seat)


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the balls in reserve, with those about to come back. With equal reserves the mover runs out first."""
    mover = state[TURN]
    saved = count(state[BALLS + 1 - mover]) - count(state[BALLS + mover])
    saved_soon = state[TAKES] + 0.5 if state[TAKES] else -0.5
    return prospects(sign_of(mover) * (saved + saved_soon) / 2, seat)


def picture(state: Ints) -> str:
    """Draw the levels from the top down, and then the reserves."""

    def level_picture(level: int) -> str:
        def mark(row: int, column: int) -> str:
            return stone_mark(state[BALLS], state[BALLS + 1], LEVEL * level + 4 * row + column)

        return f"level {level + 1}\n{grid(4 - level, 4 - level, mark)}"

    parts = [level_picture(level) for level in (3, 2, 1, 0)]
    parts.append(f"reserves: {BALLS_EACH - count(state[BALLS])} and {BALLS_EACH - count(state[BALLS + 1])}")
    return "\n".join(parts)


def _place_name(place: int) -> str:
    level, square = divmod(place, LEVEL)
    return f"{square_name(*divmod(square, 4))}.{level + 1}"


def move_name(state: Ints, move: int) -> str:
    """Name a drop by its place, a lift like `a1.1-c3.2`, and taking back like `xa1.1`, or `stop`."""
    origin, target = divmod(move, 64)
    if move == STOP:
        return "stop"
    if target == RESERVE:
        return f"x{_place_name(origin)}"
    if origin == RESERVE:
        return _place_name(target)
    return f"{_place_name(origin)}-{_place_name(target)}"
