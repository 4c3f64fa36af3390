"""Each seat has three cards. In turn, a seat gets a card that all have seen, and discards one face down.

After three turns each, the higher hand wins.
"""

from ratings.kit import CHANCE, OVER, TURN, Game, award, deck, new_state

CARDS = 16
DEALT = deck.BODY
OWN_PILES = DEALT + 1  # 0 if both seats discard to the first seat's pile


def legal(state, moves):
    if state[TURN] == CHANCE:
        return deck.offer(state, deck.STOCK, moves)
    for slot in range(4):
        moves[slot] = slot
    return 4


def apply(state, move):
    seat = state[TURN]
    if seat != CHANCE:
        deck.put(state, deck.cards(state, seat)[move], deck.DOWN + seat * state[OWN_PILES])
        state[TURN] = OVER if state[DEALT] == 12 else CHANCE
        return
    seat = state[DEALT] % 2
    state[DEALT] += 1
    if state[DEALT] > 6:
        deck.put(state, move, deck.TABLE)
        state[TURN] = seat
    deck.put(state, move, seat)


def payoffs(state, out):
    award(out, deck.cards(state, 0).sum() - deck.cards(state, 1).sum())


def build():
    start = new_state(OWN_PILES + 1, CHANCE)
    start[OWN_PILES] = 1
    game = Game(start=start, width=CARDS, chance=True, legal=legal, apply=apply, payoffs=payoffs)
    return deck.card_game(game, CARDS)
