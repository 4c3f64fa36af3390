"""Follow: tricks with two suits of eight cards. Follow suit if you can. The highest card of the suit led takes the
trick and leads to the next, and whoever takes most tricks wins.

Change it into your own game, and then try:

    ratings check ./my_game.py
    ratings play ./my_game.py mcts random --show
    ratings study ./my_game.py

`deck` keeps the cards, and hides from each seat what it cannot see. The rules hold no random generator: dealing a card
is a turn of CHANCE, whose moves are the cards of the stock.
"""

from ratings.kit import CHANCE, OVER, TURN, Floats, Game, Ints, award, deck, new_state, prospects, within

RANKS, SUITS = 8, "RB"  # a card is a number: RANKS * suit + rank
CARDS = RANKS * len(SUITS)
NO_CARD = -1

# A position is one array of whole numbers. Cell TURN says who acts, and your own cells begin at deck.BODY.
HAND_SIZE = deck.BODY
LED = HAND_SIZE + 1  # the card to answer, or NO_CARD
TRICKS = LED + 1  # two cells: how many each seat has taken
SIZE = TRICKS + 2


def build(hand: int = 5) -> Game:
    """The arguments are the game's options, as in ./my_game.py:hand=3."""
    within("hand", hand, 1, CARDS // 2)
    start = new_state(SIZE, CHANCE)
    start[HAND_SIZE], start[LED] = hand, NO_CARD
    game = Game(
        start=start,
        width=CARDS,  # the most moves or outcomes in any position
        seats=2,
        chance=True,
        legal=legal,
        apply=apply,
        payoffs=payoffs,
        evaluate=evaluate,
        picture=picture,
        move_name=move_name,
    )
    return deck.card_game(game, CARDS)


def legal(state: Ints, moves: Ints) -> int:
    """Write the moves, or the outcomes of chance, and return how many there are."""
    if state[TURN] == CHANCE:
        return deck.offer(state, deck.STOCK, moves)
    n = 0
    for card in deck.cards(state, state[TURN]):
        if follows(state, card):
            moves[n] = card
            n += 1
    return n if n else deck.offer(state, state[TURN], moves)


def apply(state: Ints, card: int) -> None:
    """Deal or play a card, and say who acts next: a seat from 0 up, CHANCE or OVER."""
    seat = state[TURN]
    if seat == CHANCE:
        deck.put(state, card, 0 if deck.size(state, 0) < state[HAND_SIZE] else 1)
        state[TURN] = CHANCE if deck.size(state, 1) < state[HAND_SIZE] else 0
        return
    deck.put(state, card, deck.TABLE)
    if state[LED] == NO_CARD:
        state[LED], state[TURN] = card, 1 - seat
        return
    if not follows(state, card):  # so the other seat knows that it has none of that suit
        for other in range(CARDS):
            if follows(state, other):
                deck.lacks(state, seat, other)
    winner = seat if follows(state, card) and card > state[LED] else 1 - seat
    state[TRICKS + winner] += 1
    state[LED], state[TURN] = NO_CARD, winner if deck.size(state, winner) else OVER


def follows(state: Ints, card: int) -> bool:
    return bool(state[LED] == NO_CARD or card // RANKS == state[LED] // RANKS)


def payoffs(state: Ints, out: Floats) -> None:
    """Write each seat's result. `award` does it for two seats, from the first one's lead."""
    award(out, state[TRICKS] - state[TRICKS + 1])


def evaluate(state: Ints, seat: int) -> float:
    """Optional: a guess at the seat's prospects, from -1 to 1. `prospects` makes one from the first seat's lead."""
    return prospects(strength(state, 0) - strength(state, 1), seat)


def strength(state: Ints, seat: int) -> float:
    total = float(state[TRICKS + seat])
    for card in deck.cards(state, seat):
        total += card % RANKS / RANKS
    return total


def picture(state: Ints) -> str:
    """Optional, and not compiled: the position, or a seat's view of it, as text."""
    lines = []
    for seat in range(2):
        known = [move_name(state, card) for card in deck.cards(state, seat)]
        cards = " ".join(known + ["??"] * (deck.size(state, seat) - len(known)))
        lines.append(f"seat {seat + 1}, tricks {state[TRICKS + seat]}: {cards}")
    return "\n".join(lines + [f"led: {move_name(state, state[LED])}"] * int(state[LED] != NO_CARD))


def move_name(state: Ints, card: int) -> str:
    """Optional, and not compiled: a name without spaces or commas."""
    return f"{SUITS[card // RANKS]}{card % RANKS + 1}"
