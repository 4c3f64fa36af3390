"""Follow: tricks with two suits of eight cards. Follow suit if you can. The highest card of the suit led takes the
trick and leads to the next, and whoever takes most tricks wins.

Change it into your own game, and then try:

    ratings check ./my_game.py
    ratings play ./my_game.py human mcts
    ratings study ./my_game.py
"""

from ratings.kit import Table, within

CARDS = [(suit, rank) for suit in ("hearts", "spades") for rank in range(1, 9)]


def play(table: Table, hand: int = 5) -> list[int]:
    """Play one match, and return each seat's result. The further parameters are options: ./my_game.py:hand=3."""
    within("hand", hand, 1, len(CARDS) // 2)
    deck = table.pile(CARDS)  # seen by nobody
    hands = table.hands()  # each seen by its seat alone

    # Optional: a guess at a seat's lead, for the engines. A lead of 1 wins three matches in four.
    table.evaluate(lambda seat: table.scores[seat] - table.scores[1 - seat])

    for cards in hands:
        deck.deal(cards, hand)
    for _ in range(hand):
        leader, follower = table.seat, 1 - table.seat
        suit, rank = table.choose(hands[leader])
        hands[leader].remove((suit, rank))

        reply = table.choose([card for card in hands[follower] if card[0] == suit] or hands[follower], follower)
        hands[follower].remove(reply)
        if reply[0] != suit:
            hands[follower].lacks(card for card in CARDS if card[0] == suit)  # as both players now know
        elif reply[1] > rank:
            table.seat = follower
        table.scores[table.seat] += 1
    return table.scores


if __name__ == "__main__":  # one random match as ordinary Python, for print or a debugger
    print(play(Table()))
