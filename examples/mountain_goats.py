"""Mountain Goats, for two, without the expansion.

Mountains 5 to 10 have 4, 4, 3, 3, 2, 2 steps and 10, 9, 8, 7, 6, 5 tokens, worth their number. Throw four dice, turn
all but one of your ones to any face, and group them. Each sum of 5 to 10 is a step. Reaching a top, or stepping while
there, takes a token, and sends a rival on that top to the foot. Each set of all six takes a bonus: 15, 12, 9, 6. The
round that empties three mountains or the bonuses is the last. Ties go to more goats on tops, then to the highest top.
"""

from itertools import combinations_with_replacement, product

HEIGHT = (4, 4, 3, 3, 2, 2)


def groupings(dice):
    """Return all the ways to add up the dice in groups. The top of the file is ordinary Python."""
    if not dice:
        return [[]]
    die, rest = dice[0], groupings(dice[1:])
    joined = [[*sums[:i], sums[i] + die, *sums[i + 1 :]] for sums in rest for i in range(len(sums))]
    return joined + [[*sums, die] for sums in rest]


def climbs(dice):
    faces = [range(1, 7) if i and die == 1 else [die] for i, die in enumerate(dice)]
    ways = (sums for turned in product(*faces) for sums in groupings(turned))
    return sorted({tuple(sorted(total for total in sums if 5 <= total <= 10)) for sums in ways})


CLIMBS = {dice: climbs(dice) for dice in combinations_with_replacement(range(1, 7), 4)}


def play(table):
    table.setup(cap=2000)
    tokens, bonuses = [10, 9, 8, 7, 6, 5], [6, 9, 12, 15]
    goats = [[0] * 6 for _ in table.seats]
    unmatched = [[0] * 6 for _ in table.seats]  # the tokens that are in no set yet
    while tokens.count(0) < 3 and bonuses:
        for seat in table.seats:
            a, b, c, d = table.dice(4)
            for number in table.choose(CLIMBS[a, b, c, d], seat):
                mountain, top = number - 5, HEIGHT[number - 5]
                goats[seat][mountain] = min(goats[seat][mountain] + 1, top)
                if goats[seat][mountain] == top and goats[1 - seat][mountain] == top:
                    goats[1 - seat][mountain] = 0
                if goats[seat][mountain] == top and tokens[mountain]:
                    tokens[mountain] -= 1
                    unmatched[seat][mountain] += 1
                    table.scores[seat] += number
            while bonuses and all(unmatched[seat]):
                table.scores[seat] += bonuses.pop()
                for mountain in range(6):
                    unmatched[seat][mountain] -= 1
    tops = [[mountain for mountain in range(6) if own[mountain] == HEIGHT[mountain]] for own in goats]
    return [(table.scores[seat], len(tops[seat]), max(tops[seat], default=0)) for seat in table.seats]
