"""Knister, for two.

25 times, two dice are thrown, and both players write the sum in a free box of their own 5 x 5 sheet, at the same time.
Rows, columns and (doubled) diagonals score: a pair 1, two pairs 3, three alike 3, four 6, five 10, a full house 8, and
a straight 8, or 12 without a 7. The higher total wins.
"""

from ratings.kit import Grid

BY_PAIRS = {0: 0, 1: 1, 2: 3, 3: 3, 4: 8, 6: 6, 10: 10}  # points by the number of equal pairs in a line


def score(sheet):
    total = 0
    for line in sheet.lines(5):
        numbers = [sheet[box] for box in line]
        pairs = sum(numbers.count(number) - 1 for number in numbers) // 2
        points = BY_PAIRS[pairs]
        if pairs == 0 and max(numbers) - min(numbers) == 4:
            points = 8 if 7 in numbers else 12
        (x, y), (next_x, next_y) = line[0], line[1]
        total += 2 * points if x != next_x and y != next_y else points
    return total


def play(table):
    sheets = [Grid(5, 5, 0) for _ in table.seats]
    for _ in range(25):
        throw = table.roll({total: 6 - abs(total - 7) for total in range(2, 13)})
        for seat in table.together():
            sheets[seat][table.choose(sheets[seat].find(0))] = throw
    return [score(sheet) for sheet in sheets]
