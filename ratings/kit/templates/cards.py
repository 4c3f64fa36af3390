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

# A card is a number: RANKS * suit + rank.
RANKS = 8
SUITS = "RB"
CARDS = RANKS * len(SUITS)
NO_CARD = -1

# A position is one array of whole numbers. Cell TURN says who acts, and your own cells begin at deck.BODY.
HAND_SIZE = deck.BODY
LED = HAND_SIZE + 1  # the card to answer, or NO_CARD
TRICKS = LED + 1  # two cells: how many each seat has taken
SIZE = TRICKS + 2


def build(hand: int = 5) -> Game:
    """Return the game. The arguments of this function are the game's options.

    Args:
        hand: The number of cards that each player is dealt.

    Example:
        ratings play ./my_game.py:hand=3 mcts random
    """
    within("hand", hand, 1, CARDS // 2)
    start = new_state(SIZE, CHANCE)
    start[HAND_SIZE] = hand
    start[LED] = NO_CARD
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
    """List the cards that may be played. When CHANCE acts, list the cards that may be dealt.

    Args:
        state: The position.
        moves: The array to write into. It has as many cells as the game's width.

    Returns:
        How many moves were written.
    """
    if state[TURN] == CHANCE:
        return deck.offer(state, deck.STOCK, moves)
    n = 0
    for card in deck.cards(state, state[TURN]):
        if follows(state, card):
            moves[n] = card
            n += 1
    if n == 0:  # it cannot follow suit, so any card will do
        return deck.offer(state, state[TURN], moves)
    return n


def apply(state: Ints, card: int) -> None:
    """Deal or play a card, and say who acts next: a seat from 0 up, CHANCE or OVER.

    Args:
        state: The position, which is changed in place.
        card: The card that is dealt or played.
    """
    seat = state[TURN]
    if seat == CHANCE:
        deck.put(state, card, 0 if deck.size(state, 0) < state[HAND_SIZE] else 1)
        state[TURN] = CHANCE if deck.size(state, 1) < state[HAND_SIZE] else 0
        return
    deck.put(state, card, deck.TABLE)
    if state[LED] == NO_CARD:
        state[LED] = card
        state[TURN] = 1 - seat
        return
    if not follows(state, card):  # so the other seat knows that it has none of that suit
        for other in range(CARDS):
            if follows(state, other):
                deck.lacks(state, seat, other)
    winner = seat if follows(state, card) and card > state[LED] else 1 - seat
    state[TRICKS + winner] += 1
    state[LED] = NO_CARD
    state[TURN] = winner if deck.size(state, winner) > 0 else OVER


def follows(state: Ints, card: int) -> bool:
    """Return whether `card` has the suit that was led. Before the lead, any card will do."""
    return bool(state[LED] == NO_CARD or card // RANKS == state[LED] // RANKS)


def payoffs(state: Ints, out: Floats) -> None:
    """Write each seat's result of a finished match. `award` does that for two seats, from the first one's lead.

    Args:
        state: The last position.
        out: The array to write into, with a cell for each seat.
    """
    award(out, state[TRICKS] - state[TRICKS + 1])


def evaluate(state: Ints, seat: int) -> float:
    """Guess at a seat's prospects, for the engines. This function is optional.

    Args:
        state: The position.
        seat: The seat whose prospects are wanted.

    Returns:
        A number from -1 (lost) to 1 (won). `prospects` makes one from the first seat's lead.
    """
    return prospects(strength(state, 0) - strength(state, 1), seat)


def strength(state: Ints, seat: int) -> float:
    """Return the tricks that the `seat` has taken, plus a part of a trick for each of its cards, by rank."""
    total = float(state[TRICKS + seat])
    for card in deck.cards(state, seat):
        total += card % RANKS / RANKS
    return total


def picture(state: Ints) -> str:
    """Return the position `state`, or a seat's view of it, as text. This function is optional, and is not compiled."""
    lines = []
    for seat in range(2):
        known = [move_name(state, card) for card in deck.cards(state, seat)]
        cards = " ".join(known + ["??"] * (deck.size(state, seat) - len(known)))
        lines.append(f"seat {seat + 1}, tricks {state[TRICKS + seat]}: {cards}")
    if state[LED] != NO_CARD:
        lines.append(f"led: {move_name(state, state[LED])}")
    return "\n".join(lines)


def move_name(state: Ints, card: int) -> str:
    """Name a `card`, as in `R3`, without spaces or commas. This function is optional, and is not compiled."""
    return f"{SUITS[card // RANKS]}{card % RANKS + 1}"
