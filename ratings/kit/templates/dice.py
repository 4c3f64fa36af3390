"""Digits: in turn, each player throws a die and puts it in a free place of their number. The higher number wins.

Change it into your own game, and then try:

    ratings check ./my_game.py
    ratings play ./my_game.py human mcts
    ratings study ./my_game.py
"""

from ratings.kit import Table, within


def value(digits: list[int]) -> float:
    """Return the number that some digits make. A free place holds 0, and counts as the mean throw."""
    total = 0.0
    for digit in digits:
        total = 10 * total + (digit or 3.5)
    return total


def play(table: Table, places: int = 4) -> list[float]:
    """Play one match, and return each seat's result. The further parameters are options: ./my_game.py:places=3."""
    within("places", places, 1, 9)
    numbers = [[0] * places for _ in table.seats]

    # Optional: a guess at a seat's lead, for the engines. A lead of 1 wins three matches in four.
    table.evaluate(lambda seat: (value(numbers[seat]) - value(numbers[1 - seat])) / 10 ** (places - 1))

    for _ in range(places):
        for seat in table.seats:
            face = table.roll(6)
            place = table.choose([place for place in range(places) if numbers[seat][place] == 0], seat)
            numbers[seat][place] = face
    return [value(number) for number in numbers]


if __name__ == "__main__":  # one random match as ordinary Python, for print or a debugger
    print(play(Table()))
