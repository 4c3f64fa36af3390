"""Trike, on a triangle of hexes.

The first player puts a stone anywhere, with the pawn on it, and the second may swap sides. A turn moves the pawn in a
straight line over empty hexes, and puts one's own stone under it. Once the pawn is trapped, whoever has more stones
under and beside it wins.

Assumed: a side of 13. Board Game Arena's default is unconfirmed.
"""

from ratings.kit import HEXAGONAL, Grid, within


def play(table, size=13):
    within("size", size, 5, 19)
    board = Grid(size, size)
    for x, y in board:
        if x + y >= size:
            board[x, y] = "#"  # off the triangle

    def reachable():
        return [square for way in HEXAGONAL for square in board.run(pawn, way, None)]

    pawn = table.choose(board.find(None))
    board[pawn] = 0
    table.next_seat()
    move = table.choose(["swap", *reachable()])
    while True:
        if move != "swap":
            pawn = move
        board[pawn] = table.seat
        if all(board[square] is not None for square in board.neighbours(pawn, HEXAGONAL)):
            break
        table.next_seat()
        move = table.choose(reachable())
    stones = [board[square] for square in [pawn, *board.neighbours(pawn, HEXAGONAL)]]
    return [stones.count(seat) for seat in table.seats]
