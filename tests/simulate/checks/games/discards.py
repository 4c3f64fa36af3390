"""Each seat gets three cards, swaps one for the open card or not, discards one face down, and shows the others.

The higher total wins, and a secret bonus, which a coin gives to each seat, is added to it.
"""

from ratings.kit import CHANCE, OVER, TURN, Game, award, below, deck, draw, new_state

CARDS = 12
KEEP = CARDS  # the move of a seat that leaves the open card
STEP = deck.BODY  # seven cards are dealt, two coins thrown, and then each seat may take a card and must discard one
BONUS = STEP + 1  # two cells
SIZE = BONUS + 2
COINS, CHOICES, END = 7, 9, 13


def legal(state, moves):
    if state[STEP] < COINS:
        return deck.offer(state, deck.STOCK, moves)
    if state[STEP] < CHOICES:
        moves[0], moves[1] = 1, 2
        return 2
    if (state[STEP] - CHOICES) % 2 == 1:
        return deck.offer(state, state[TURN], moves)
    n = deck.offer(state, deck.TABLE, moves)
    moves[n] = KEEP
    return n + 1


def apply(state, move):
    step, seat = state[STEP], state[TURN]
    if step < COINS:
        deck.put(state, move, step % 2 if step < COINS - 1 else deck.TABLE)
    elif step < CHOICES:
        state[BONUS + step - COINS] = move
    elif (step - CHOICES) % 2 == 1:
        deck.put(state, move, deck.DOWN + seat)
    elif move != KEEP:
        deck.put(state, move, seat)
    state[STEP] += 1
    if state[STEP] == END:
        state[TURN] = OVER
    elif state[STEP] >= CHOICES:
        state[TURN] = (state[STEP] - CHOICES) // 2


def payoffs(state, out):
    lead = deck.cards(state, 0).sum() - deck.cards(state, 1).sum()
    award(out, lead + state[BONUS] - state[BONUS + 1])


def conceal(state, seat):
    state[BONUS + 1 - seat] = 0


def resample(state, seat, stream):
    state[BONUS + 1 - seat] = 1 + below(draw(stream), 2)


def build():
    rules = {"legal": legal, "apply": apply, "payoffs": payoffs, "conceal": conceal, "resample": resample}
    return deck.card_game(Game(start=new_state(SIZE, CHANCE), width=CARDS + 1, chance=True, **rules), CARDS)
