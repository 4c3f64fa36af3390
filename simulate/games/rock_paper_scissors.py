"""Rock-paper-scissors, one throw: paper beats rock, scissors beat paper, rock beats scissors, and like signs draw.

The seats choose one after the other, but the second cannot see the first's sign, which makes the choice simultaneous.
"""

from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state
from simulate.core.rng import below, draw
from simulate.games import functions_in

SIGN = BODY  # each seat's sign, or UNKNOWN
SIZE = SIGN + 2

UNKNOWN = -1
SIGNS = ("rock", "paper", "scissors")  # each beats the one before it, going round


def build() -> Game:
    start = new_state(SIZE)
    start[SIGN:] = UNKNOWN
    return Game(start=start, width=len(SIGNS), **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    for sign in range(3):
        moves[sign] = sign
    return 3


def sample(state: Ints, moves: Ints, number: int) -> int:
    return below(number, 3)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    state[SIGN + seat] = move
    state[TURN] = 1 if seat == 0 else OVER


def payoffs(state: Ints, out: Floats) -> None:
    steps_ahead = (state[SIGN] - state[SIGN + 1] + 3) % 3  # 0 draws, 1 wins and 2 loses
    award(out, -1 if steps_ahead == 2 else steps_ahead)


def conceal(state: Ints, seat: int) -> None:
    state[SIGN + 1 - seat] = UNKNOWN


def resample(state: Ints, seat: int, stream: Ints) -> None:
    other = 1 - seat
    other_has_chosen = state[TURN] == OVER or state[TURN] > other
    if other_has_chosen:
        state[SIGN + other] = below(draw(stream), 3)


def picture(state: Ints) -> str:
    names = ["?" if sign == UNKNOWN else SIGNS[sign] for sign in state[SIGN:]]
    return "\n".join(f"seat {seat + 1}: {name}" for seat, name in enumerate(names))


def move_name(state: Ints, move: int) -> str:
    return SIGNS[move]
