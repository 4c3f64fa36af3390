"""Pente.

Place stones in turn. Flanking exactly two rival stones in a line captures them, and moving in between is safe. Five or
more in a line, or five captures, win, and a full board is a draw. Board Game Arena's ranked games need a swap opening:
the first player places white, black and white, the second chooses a colour, and black moves.

Assumed: 19 x 19, and the plain swap. `swap2=true` lets the second player add two stones and hand the choice back.
"""

from ratings.kit import AROUND, Grid, within

WHITE, BLACK = 0, 1


def play(table, size=19, swap2=False):
    within("size", size, 9, 19)
    board = Grid(size, size)
    captures = [0, 0]

    def place(colour):
        """Let the seat place a stone, and return whether it wins."""
        x, y = table.choose(board.find(None))
        board[x, y] = colour
        for dx, dy in AROUND:
            first, second, third = ((x + i * dx, y + i * dy) for i in (1, 2, 3))
            if board.get(first) == 1 - colour and board.get(second) == 1 - colour and board.get(third) == colour:
                board[first] = board[second] = None
                captures[colour] += 1
        return captures[colour] >= 5 or board.longest_line((x, y)) >= 5

    for colour in (WHITE, BLACK, WHITE):
        place(colour)
    table.next_seat()
    side = table.choose(["white", "black", "add two"] if swap2 else ["white", "black"])
    if side == "add two":
        for colour in (BLACK, WHITE):
            place(colour)
        table.next_seat()
        side = table.choose(["white", "black"])
    if side == "white":
        table.next_seat()

    colour = BLACK
    while None in board.cells:
        if place(colour):
            return table.winner(table.seat)
        colour = 1 - colour
        table.next_seat()
    return table.winner(None)
