"""A game that shows up a search which plans on what it will not see.

The first seat settles for 0.7, or guesses. Then chance or the second seat hides a coin, and a right guess at it wins 1.
The second seat gets the same whatever happens.
"""

from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, new_state
from simulate.core.rng import below, draw

HIDER, STAGE, COIN, CALL, SIZE = range(BODY, BODY + 5)
CHOOSING, HIDING, CALLING = range(3)


def build(hider):
    start = new_state(SIZE)
    start[HIDER] = hider
    return Game(
        start=start,
        width=2,
        chance=hider == CHANCE,
        legal=legal,
        apply=apply,
        payoffs=payoffs,
        conceal=conceal,
        resample=resample,
        picture=str,
        move_name=lambda state, move: (("heads", "tails") if state[STAGE] else ("settle", "guess"))[move],
        amounts=(0, 1),
    )


def legal(state, moves):
    moves[0], moves[1] = 0, 1
    return 2


def apply(state, move):
    if state[STAGE] == CHOOSING:
        state[TURN] = state[HIDER] if move else OVER
    elif state[STAGE] == HIDING:
        state[COIN], state[TURN] = move, 0
    else:
        state[CALL], state[TURN] = move, OVER
    state[STAGE] += 1


def payoffs(state, out):
    out[0], out[1] = 0.7 if state[STAGE] == HIDING else 1.0 * (state[COIN] == state[CALL]), 0.0


def conceal(state, seat):
    state[COIN] *= seat


def resample(state, seat, stream):
    if seat == 0 and state[STAGE] == CALLING:
        state[COIN] = below(draw(stream), 2)
