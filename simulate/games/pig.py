"""Pig: a race to `target` points with one die.

A turn starts with a throw. A 1 ends it and loses its total. Any other face adds to the total, and the player chooses to
roll again or to hold, which banks the total and ends the turn. A total that would bank the target wins at once.
"""

from simulate.compiler.bits import either
from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word
from simulate.specs import within

MOVER = BODY  # who throws or chooses
TOTAL = MOVER + 1  # the points thrown in this turn
NEEDED = TOTAL + 1  # by seat, the points that it has yet to bank
SIZE = NEEDED + 2

ROLL, HOLD = 0, 1
CHOICES = 1 << ROLL | 1 << HOLD
FACES = 0b1111110  # the set of 1 to 6
BUST = 1  # the face that loses the turn's total

# For the evaluation.
MEAN_TURN = 8  # the points that a turn banks under good play
MEAN_GAIN = 4  # the mean of the faces 2 to 6
WORTH_HOLDING = 20  # the total below which a further throw pays


def build(target: int = 100) -> Game:
    within("target", target, 1, 10_000)
    start = new_state(SIZE, CHANCE)
    start[NEEDED : NEEDED + 2] = target
    return Game(start=start, width=6, chance=True, cap=200 * target, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_word(FACES if state[TURN] == CHANCE else CHOICES, 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    face = 1 + below(number, 6)
    choice = below(number, 2)
    return face if state[TURN] == CHANCE else choice


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        if move == BUST:
            state[TOTAL] = 0
            state[MOVER] = 1 - seat
        else:
            state[TOTAL] += move
            state[TURN] = OVER if state[TOTAL] >= state[NEEDED + seat] else seat
    else:  # the choice is a matter of chance in a playout, so it is made without a branch
        banked = either(move == HOLD, state[TOTAL], 0)
        state[NEEDED + seat] -= banked
        state[TOTAL] -= banked
        state[MOVER] = either(move == HOLD, 1 - seat, seat)
        state[TURN] = CHANCE


def payoffs(state: Ints, out: Floats) -> None:
    award(out, sign_of(state[MOVER]))  # whoever threw last has won


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the points needed, and by what this turn is likely to bank. A lead counts for more near the end."""
    total = state[TOTAL]
    after_one_throw = 5 / 6 * (total + MEAN_GAIN)
    from_later_throws = max(0.0, WORTH_HOLDING - total) ** 2 / 85  # scaled so that a fresh turn is worth MEAN_TURN
    to_bank = after_one_throw + from_later_throws
    if state[TURN] != CHANCE:  # the mover may hold
        to_bank = max(to_bank, float(total))
    lead = state[NEEDED + 1] - state[NEEDED] + sign_of(state[MOVER]) * (to_bank - MEAN_TURN / 2)
    three_in_four = 10 + 0.1 * (state[NEEDED] + state[NEEDED + 1])  # the lead that is taken to score 75%
    return prospects(lead / three_in_four, seat)


def picture(state: Ints) -> str:
    lines = [f"seat {seat + 1}: needs {state[NEEDED + seat]}" for seat in range(2)]
    lines[state[MOVER]] += f", has {state[TOTAL]} this turn"
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return str(move)
    return "hold" if move == HOLD else "roll"
