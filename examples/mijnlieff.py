"""Mijnlieff, on the plain 4 x 4 board.

Each has two of four tiles, which send the rival's next tile into a straight line from it, a diagonal line, a square
that touches it, or one that does not. The first tile goes on the edge. Who cannot play passes, and the rival may then
play anywhere. The game ends when the player to move has no tile. Each three in a line scores 1, so four score 2, and
the higher score wins.
"""

from ratings.kit import Grid

STRAIGHT, DIAGONAL, PULL, PUSH = range(4)


def sends(tile, dx, dy):
    if tile == STRAIGHT:
        return dx == 0 or dy == 0
    if tile == DIAGONAL:
        return abs(dx) == abs(dy)
    return (max(abs(dx), abs(dy)) == 1) == (tile == PULL)


def play(table):
    board = Grid(4, 4)
    hands = [[2] * 4 for _ in table.seats]  # by tile
    allowed = [(x, y) for x, y in board if x in (0, 3) or y in (0, 3)]
    while any(hands[table.seat]):
        x, y, tile = table.choose((x, y, tile) for x, y in allowed for tile in range(4) if hands[table.seat][tile])
        board[x, y] = table.seat
        hands[table.seat][tile] -= 1
        allowed = [(u, v) for u, v in board.find(None) if sends(tile, u - x, v - y)]
        table.next_seat()
        if not allowed and any(hands[table.seat]):
            allowed = board.find(None)
            table.next_seat()
    return [len(board.lines(3, seat)) for seat in table.seats]
