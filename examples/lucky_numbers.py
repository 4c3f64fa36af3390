"""Lucky Numbers, for two: one round, with the easy setup.

Each gets four different tiles of 1 to 20, in order on the diagonal of a 4 x 4 garden, and the other 32 lie face down.
Draw one and place it or leave it face up, or take a face-up one and place it. Rows and columns must rise strictly. A
tile that is replaced goes face up. A full garden wins, and after the last face-down tile the fuller one.

Assumed: no tile replaces its twin. Endless swapping is drawn after 3,000 moves.
"""

from ratings.kit import Grid


def fits(garden, tile, x, y):
    return (
        garden[x, y] != tile
        and all(garden[i, y] < tile for i in range(x))
        and all(garden[x, i] < tile for i in range(y))
        and not any(0 < garden[i, y] <= tile for i in range(x + 1, 4))
        and not any(0 < garden[x, i] <= tile for i in range(y + 1, 4))
    )


def places(garden, tile):
    return [(x, y) for x, y in garden if fits(garden, tile, x, y)]


def play(table):
    table.setup(cap=3000)
    down, up = table.pile(), table.pile(face_up=True)
    gardens = [Grid(4, 4, 0) for _ in table.seats]
    for garden in gardens:
        tiles = table.pile(range(1, 21))
        for i, tile in enumerate(sorted([tiles.draw() for _ in range(4)])):
            garden[i, i] = tile
        down.extend(tiles)

    while down and all(garden.count(0) for garden in gardens):
        garden = gardens[table.seat]
        tile = table.choose(["draw"] + [tile for tile in up if any(fits(garden, tile, x, y) for x, y in garden)])
        if tile == "draw":
            tile = down.draw()
            place = table.choose(["discard", *places(garden, tile)])
        else:
            up.remove(tile)
            place = table.choose(places(garden, tile))
        if place != "discard":
            tile, garden[place] = garden[place], tile
        if tile:
            up.append(tile)
        table.next_seat()
    return [-garden.count(0) for garden in gardens]
