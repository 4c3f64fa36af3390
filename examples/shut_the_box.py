"""Shut the Box, for two, after Board Game Arena's help page.

Each has the tiles 1 to 9. In turn, throw two dice (or one, by choice, once 7, 8 and 9 are down) and drop one or two
tiles that add up to the throw. If you cannot, your round is over. Open tiles add up to penalty points. Once a round
leaves someone with `limit` or more, fewer points win. `limit=0` is the quick game of one round.

Assumed: nine tiles, a limit of 45, and that the players take turns to start.
"""

from ratings.kit import within


def drops(tiles, throw):
    """Return the pairs of open tiles that add up to the throw. The tile 0 stands for none, and is always open."""
    return [
        (low, throw - low) for low in range((throw + 1) // 2) if throw - low < 10 and tiles[low] and tiles[throw - low]
    ]


def take_turn(table, tiles):
    """Play a turn, and return whether the seat's round goes on."""
    count = 2 if tiles[7] or tiles[8] or tiles[9] else table.choose([1, 2])
    throw = sum(table.roll(6) for _ in range(count))
    if not drops(tiles, throw):
        return False
    for tile in table.choose(drops(tiles, throw)):
        tiles[tile] = tile == 0
    return tiles.count(True) > 1


def play(table, limit=45):
    within("limit", limit, 0, 200)
    penalties = [0, 0]
    starter = 0
    while True:
        boxes = [[True] * 10 for _ in table.seats]
        playing = [True, True]
        table.seat = starter
        while any(playing):
            if playing[table.seat]:
                playing[table.seat] = take_turn(table, boxes[table.seat])
            table.next_seat()
        for seat in table.seats:
            penalties[seat] += sum(tile for tile in range(10) if boxes[seat][tile])
        if max(penalties) >= limit:
            return [-penalty for penalty in penalties]
        starter = 1 - starter
