"""Marrakech, for two, on 7 x 7.

Each has 30 dirhams, and 12 rugs in each of two colours. The next rug's colour is random, and known a turn ahead. Turn
Assam left, right or not at all, and move him by a die of 1, 2, 2, 3, 3, 4, round the loops at the edges. On the rival's
colour, pay 1 for each square of that connected area; who cannot pay loses. Then lay a rug beside Assam, but not over
both halves of one rival rug. Money plus visible squares wins, and money breaks a tie.
"""

from ratings.kit import STRAIGHT, Grid

NORTH, EAST, SOUTH, WEST = range(4)
CORNERS = {(6, 0, NORTH): WEST, (6, 0, EAST): SOUTH, (0, 6, SOUTH): EAST, (0, 6, WEST): NORTH}
BARE = -1  # other squares have a colour, whose half is its owner


def step(x, y, heading):
    dx, dy = STRAIGHT[heading]
    if 0 <= x + dx < 7 and 0 <= y + dy < 7:
        return x + dx, y + dy, heading
    if (x, y, heading) in CORNERS:
        return x, y, CORNERS[x, y, heading]
    sideways = 1 if (x if dy else y) % 2 == (heading in (EAST, SOUTH)) else -1  # where the loop leads
    return x + sideways * abs(dy), y + sideways * abs(dx), (heading + 2) % 4


def area(colours, start):
    found = [start]
    for square in found:
        found += [near for near in colours.neighbours(square) if colours[near] == colours[start] and near not in found]
    return len(found)


def play(table):
    colours, rugs = Grid(7, 7, BARE), Grid(7, 7, 0)  # each rug has its own number
    stocks = [table.pile([0, 1] * 12), table.pile([2, 3] * 12)]
    next_colours = [stock.draw() for stock in stocks]
    money = [30, 30]
    x, y, heading = 3, 3, SOUTH
    for rug in range(1, 49):
        seat, rival = table.seat, 1 - table.seat
        heading = (heading + table.choose([-1, 0, 1])) % 4
        for _ in range(table.roll([1, 2, 2, 3, 3, 4])):
            x, y, heading = step(x, y, heading)
        if colours[x, y] // 2 == rival:
            due = area(colours, (x, y))
            if due > money[seat]:
                return table.winner(rival)
            money[seat] -= due
            money[rival] += due
        for square in table.choose(
            (a, b)
            for a in rugs.neighbours((x, y))
            for b in rugs.neighbours(a)
            if b != (x, y) and not (rugs[a] == rugs[b] and colours[a] // 2 == rival)
        ):
            colours[square], rugs[square] = next_colours[seat], rug
        if stocks[seat]:
            next_colours[seat] = stocks[seat].draw()
        table.next_seat()
    return [(money[seat] + colours.count(2 * seat) + colours.count(2 * seat + 1), money[seat]) for seat in table.seats]
