"""Twelve cards are turned up four at a time, and the seats take one each in turn. The higher sum wins.

With `shuffled`, chance orders the whole pile at the start, and it lies face down. Else it draws each card when needed.
"""

from ratings.kit import BODY, CHANCE, OVER, TURN, Game, award, new_state, shuffle

SHUFFLED = BODY
ORDERED = SHUFFLED + 1  # the cards of the pile that chance has chosen
TAKEN = ORDERED + 1  # how many
GONE = TAKEN + 1  # with a bit for each card that was taken
LEAD = GONE + 1
PILE = LEAD + 1
CARDS, ROW = 12, 4
SIZE = PILE + CARDS


def turned_up(state):
    return min(CARDS, state[TAKEN] // ROW * ROW + ROW)


def not_among(state, first, out):
    """Write the cards that are not among the first so many of the pile, and return how many."""
    n = 0
    for card in range(1, CARDS + 1):
        found = False
        for place in range(first):
            found = found or state[PILE + place] == card
        if not found:
            out[n] = card
            n += 1
    return n


def legal(state, moves):
    if state[TURN] == CHANCE:
        return not_among(state, state[ORDERED], moves)
    n = 0
    for place in range(turned_up(state)):
        if not state[GONE] >> state[PILE + place] & 1:
            moves[n] = state[PILE + place]
            n += 1
    return n


def apply(state, card):
    if state[TURN] == CHANCE:
        state[PILE + state[ORDERED]] = card
        state[ORDERED] += 1
    else:
        state[GONE] |= 1 << card
        state[TAKEN] += 1
        state[LEAD] += card if state[TURN] == 0 else -card
    if state[TAKEN] == CARDS:
        state[TURN] = OVER
    elif state[ORDERED] < (CARDS if state[SHUFFLED] else turned_up(state)):
        state[TURN] = CHANCE
    else:
        state[TURN] = state[TAKEN] % 2


def conceal(state, seat):
    for place in range(turned_up(state), CARDS):
        state[PILE + place] = 0


def resample(state, seat, stream):
    first = turned_up(state)
    if state[ORDERED] > first:
        rest = state[PILE + first : SIZE]
        shuffle(rest, not_among(state, first, rest), stream)
        rest[state[ORDERED] - first :] = 0


def payoffs(state, out):
    award(out, state[LEAD])


def build(shuffled=False):
    start = new_state(SIZE, CHANCE)
    start[SHUFFLED] = shuffled
    secrets = {"conceal": conceal, "resample": resample} if shuffled else {}
    return Game(start=start, width=CARDS, chance=True, legal=legal, apply=apply, payoffs=payoffs, **secrets)
