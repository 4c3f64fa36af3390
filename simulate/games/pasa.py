"""Pasa: the seats take turns to throw a seven-faced die and add it to their score. The first to reach 100 wins at once.

The faces are worth -10, 1, 2, 3, 4, 5 and 10, as in the written rules; Ludii's best face is a 6. Scores may fall below
zero. Nobody decides anything, and each throw counts as a move.
"""

import numpy as np

from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, CHANCE, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in

MOVER = BODY  # who throws
SCORE = MOVER + 1  # by seat
SIZE = SCORE + 2

FACES = np.array([-10, 1, 2, 3, 4, 5, 10])  # an outcome is an index here
TARGET = 100
THREE_IN_FOUR = 30  # the lead that the evaluation takes to score 75%


def build() -> Game:
    return Game(start=new_state(SIZE, CHANCE), width=len(FACES), chance=True, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    for face in range(len(FACES)):
        moves[face] = face
    return len(FACES)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return below(number, len(FACES))


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    state[SCORE + seat] += FACES[move]
    state[MOVER] = 1 - seat
    state[MOVES] += 1
    if state[SCORE + seat] >= TARGET:
        state[TURN] = OVER


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[SCORE] - state[SCORE + 1])


def evaluate(state: Ints, seat: int) -> float:
    return prospects((state[SCORE] - state[SCORE + 1]) / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    return "\n".join(f"seat {seat + 1}: {state[SCORE + seat]}" for seat in range(2))


def move_name(state: Ints, move: int) -> str:
    return f"{FACES[move]:+}"
