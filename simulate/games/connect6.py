"""Connect6: the first seat places one stone, and after that each turn is two stones. Six or more in a row win.

The board is 19 by 19 unless `size` says otherwise, and a full one is a draw. Each stone counts as a move.
"""

import dataclasses

from simulate.compiler.jit import Ints
from simulate.core.game import MOVES, OVER, TURN, Game, prospects
from simulate.games._shared.in_a_row import LEAD, SIZE, in_a_row, open_lines, place
from simulate.specs import within

LINE = 6


def build(size: int = 19) -> Game:
    within("size", size, LINE, 25)
    return dataclasses.replace(in_a_row(size, LINE), apply=apply, evaluate=evaluate)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    made_a_line = place(state, seat, move)
    if made_a_line:
        state[TURN] = OVER
        state[LEAD] = 1 if seat == 0 else -1
    elif state[MOVES] == state[SIZE] * state[SIZE]:
        state[TURN] = OVER
    else:
        finished_turns = (state[MOVES] + 1) // 2  # the first turn has one stone, and every later turn has two
        state[TURN] = finished_turns % 2


def evaluate(state: Ints, seat: int) -> float:
    """Value the lines that each seat can still complete."""
    return prospects(open_lines(state, state[TURN]), seat)
