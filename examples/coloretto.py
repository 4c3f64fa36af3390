"""Coloretto, by the printed rules for two, in one deal.

There are five colours of 9 cards, 3 jokers and ten +2 cards. Each starts with two colours of their own, and three rows
hold 1, 2 and 3 cards. Draw a card and add it to a row, or take a row and sit out the round. The third row is discarded,
and the last to take starts the next round. The round that reaches the bottom 15 cards is the last. Sets score 1, 3, 6,
10, 15, 21: three for you and the rest against, with the jokers placed best.
"""

from itertools import combinations_with_replacement

JOKER, PLUS = 5, 6  # the colours are 0 to 4
POINTS = (0, 1, 3, 6, 10, 15, 21)


def score(cards):
    def with_jokers(colours):
        sets = sorted(POINTS[min(cards.count(colour) + colours.count(colour), 6)] for colour in range(5))
        return sum(sets) - 2 * (sets[0] + sets[1])

    placings = combinations_with_replacement(range(5), cards.count(JOKER))
    return max(with_jokers(colours) for colours in placings) + 2 * cards.count(PLUS)


def play(table):
    deck = table.pile([0, 1, 2, 3] * 8 + [4] * 9 + [JOKER] * 3 + [PLUS] * 10)
    collections = [table.pile([0, 1], face_up=True), table.pile([2, 3], face_up=True)]
    rows = [[], [], []]

    def open_rows():
        return [row for row in range(3) if row != taken and len(rows[row]) <= row]

    while len(deck) >= 15:
        taken = None
        while True:
            move = table.choose([row for row in range(3) if rows[row]] + (["draw"] if open_rows() else []))
            if move == "draw":
                card = deck.draw()
                rows[table.choose(open_rows())].append(card)
                if taken is None:
                    table.next_seat()
                continue
            collections[table.seat].extend(rows[move])
            rows[move].clear()
            if taken is not None:
                break
            taken = move
            table.next_seat()
        for row in rows:
            row.clear()
    return [score(cards) for cards in collections]
