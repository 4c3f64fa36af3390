"""Six tricks with four copies of each of four ranks. With `separate`, equal cards are offered as separate moves."""

from ratings.kit import CHANCE, OVER, TURN, Game, award, deck, new_state

SEPARATE = deck.BODY
LED = SEPARATE + 1  # 1 + the rank to answer, or 0
LEAD = LED + 1  # the first seat's tricks less the second's
SIZE = LEAD + 1
RANKS, CARDS, HAND = 4, 16, 6


def legal(state, moves):
    if state[TURN] == CHANCE:
        return deck.offer(state, deck.STOCK, moves)
    n = offered = 0
    for card in deck.cards(state, state[TURN]):
        if state[SEPARATE] or not offered >> card % RANKS & 1:
            offered |= 1 << card % RANKS
            moves[n] = card
            n += 1
    return n


def apply(state, card):
    seat = state[TURN]
    if seat == CHANCE:
        deck.put(state, card, 0 if deck.size(state, 0) < HAND else 1)
        state[TURN] = CHANCE if deck.size(state, 1) < HAND else 0
        return
    deck.put(state, card, deck.TABLE)
    if state[LED] == 0:
        state[LED] = 1 + card % RANKS
        state[TURN] = 1 - seat
        return
    winner = seat if 1 + card % RANKS > state[LED] else 1 - seat
    state[LEAD] += 1 - 2 * winner
    state[LED] = 0
    state[TURN] = winner if deck.size(state, winner) else OVER


def payoffs(state, out):
    award(out, state[LEAD])


def build(separate=False):
    start = new_state(SIZE, CHANCE)
    start[SEPARATE] = separate
    return deck.card_game(Game(start=start, width=CARDS, chance=True, legal=legal, apply=apply, payoffs=payoffs), CARDS)
