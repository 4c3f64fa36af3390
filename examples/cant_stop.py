"""Can't Stop, for two.

Columns 2 to 12 have 3, 5, ... 13, ... 3 steps. Throw four dice, pair them, and advance three runners at most, on both
sums if you can. Then stop and keep the progress, or throw again. A throw that moves no runner loses the turn's
progress. A column topped and kept is closed to both players, and three of them win. A runner at the top cannot move, so
its column saves no throw. No jumping, and no forced moves.
"""

TOP = [13 - 2 * abs(column - 7) for column in range(13)]


def play(table):
    table.setup(cap=5000)
    camps = [[0] * 13 for _ in table.seats]
    runners = {}  # the steps gained in this turn, by column

    def room(column):
        if camps[1 - table.seat][column] == TOP[column] or (len(runners) == 3 and column not in runners):
            return 0
        return TOP[column] - camps[table.seat][column] - runners.get(column, 0)

    def advances(dice):
        for partner in dice[1:]:
            first = dice[0] + partner
            a, b = min(first, sum(dice) - first), max(first, sum(dice) - first)
            if a == b:
                both = room(a) >= 2
            else:
                both = room(a) and room(b) and len(runners) + (a not in runners) + (b not in runners) <= 3
            if both:
                yield a, b
            else:
                yield from ((column,) for column in (a, b) if room(column))

    while True:
        camp = camps[table.seat]
        while options := list(advances(table.dice(4))):
            for column in table.choose(options):
                runners[column] = runners.get(column, 0) + 1
            if table.choose(["stop", "again"]) == "stop":
                for column, steps in runners.items():
                    camp[column] += steps
                break
        if sum(camp[column] == TOP[column] for column in range(2, 13)) >= 3:
            return table.winner(table.seat)
        runners.clear()
        table.next_seat()
