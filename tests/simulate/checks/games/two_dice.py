"""A race. On your turn, step 3, or throw two dice and go as far as they differ. Whoever gets to the goal wins."""

from ratings.kit import BODY, CHANCE, OVER, TURN, Game, award, new_state

GOAL = 20
STEP, THROW = 0, 1
AT = BODY  # two cells
MOVER = AT + 2
SIZE = MOVER + 1


def legal(state, moves):
    n = 6 if state[TURN] == CHANCE else 2
    for i in range(n):
        moves[i] = i
    return n


def weight(state, outcome):
    return 6 if outcome == 0 else 12 - 2 * outcome


def apply(state, move):
    seat = state[MOVER]
    if state[TURN] != CHANCE and move == THROW:
        state[TURN] = CHANCE
        return
    state[AT + seat] += move if state[TURN] == CHANCE else 3
    state[MOVER] = 1 - seat
    state[TURN] = OVER if state[AT + seat] >= GOAL else 1 - seat


def payoffs(state, out):
    award(out, state[AT] - state[AT + 1])


def build():
    start = new_state(SIZE)
    return Game(start=start, width=6, chance=True, legal=legal, weight=weight, apply=apply, payoffs=payoffs)
