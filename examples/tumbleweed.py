"""Tumbleweed, on a hexagon with a neutral stack of 2 in the middle.

The host places a red and a white stack of 1, the guest chooses a side, and red starts. Pass, or settle a hex with a
stack as high as the number of your stacks that see it, if that is higher than what is there. Two passes in a row end
the game. Your stacks count, and empty hexes that you see more often.

Assumed: the standard side of 8. Left out: Board Game Arena's automatic end after five idle turns.
"""

from ratings.kit import HEXAGONAL, Grid, within

RED, WHITE, NEUTRAL, EMPTY, OFF = range(5)


def play(table, size=8):
    within("size", size, 3, 11)
    width, middle = 2 * size - 1, size - 1
    owners, heights = Grid(width, width, EMPTY), Grid(width, width, 0)
    sights = [Grid(width, width, 0), Grid(width, width, 0)]  # by colour: how many of its stacks see each hex
    for x, y in owners:
        if abs(x + y - 2 * middle) > middle:
            owners[x, y] = OFF
    owners[middle, middle], heights[middle, middle] = NEUTRAL, 2

    def settle(spot, colour, height):
        """The new stack takes over each line of sight that left from the hex, or passed through it."""
        for dx, dy in HEXAGONAL:
            x, y = spot
            while owners.get((x, y), OFF) == EMPTY:
                x, y = x - dx, y - dy
            before = owners.get((x, y), OFF)
            x, y = spot
            while owners.get((x + dx, y + dy), OFF) != OFF:
                x, y = x + dx, y + dy
                sights[colour][x, y] += 1
                if before < NEUTRAL:
                    sights[before][x, y] -= 1
                if owners[x, y] != EMPTY:
                    break
        owners[spot], heights[spot] = colour, height

    def territory(colour):
        seen = sum(sights[colour][spot] > sights[1 - colour][spot] for spot in owners.find(EMPTY))
        return owners.count(colour) + seen

    for colour in (RED, WHITE):
        settle(table.choose(owners.find(EMPTY)), colour, 1)
    table.seat = red_seat = table.choose(table.seats, seat=1)
    passes = 0
    while passes < 2:
        colour = RED if table.seat == red_seat else WHITE
        sight = sights[colour]
        move = table.choose(["pass"] + [spot for spot in owners if sight[spot] > heights[spot]])
        passes = passes + 1 if move == "pass" else 0
        if move != "pass":
            settle(move, colour, sight[move])
        table.next_seat()
    return [territory(RED if seat == red_seat else WHITE) for seat in table.seats]
