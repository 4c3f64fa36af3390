"""A lone player guesses a hidden number from 1 to 4, and then passes. The running score tells if it was right."""

from ratings.kit import BODY, CHANCE, OVER, TURN, Game, below, draw, new_state

SECRET, GUESS, SIZE = range(BODY, BODY + 3)


def legal(state, moves):
    if state[GUESS]:
        moves[0] = 0
        return 1
    for i in range(4):
        moves[i] = i + 1
    return 4


def apply(state, move):
    if state[TURN] == CHANCE:
        state[SECRET], state[TURN] = move, 0
    elif state[GUESS]:
        state[TURN] = OVER
    else:
        state[GUESS] = move


def payoffs(state, out):
    out[0] = 1.0 if state[GUESS] == state[SECRET] else 0.0


def conceal(state, seat):
    state[SECRET] = 0


def resample(state, seat, stream):
    state[SECRET] = 1 + below(draw(stream), 4)


def build():
    rules = {"legal": legal, "apply": apply, "payoffs": payoffs, "conceal": conceal, "resample": resample}
    return Game(
        start=new_state(SIZE, CHANCE), width=4, seats=1, chance=True, amounts=(0, 1), running_score=payoffs, **rules
    )
