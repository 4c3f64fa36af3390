"""Bobail, on 5 x 5.

Each has five pieces on the home row, and the neutral bobail starts in the middle. A turn moves the bobail one step in
any of eight directions (not on the very first turn), and then slides one's own piece as far as it goes. The bobail on a
home row wins for that row's owner, whoever moved it, and who cannot move the bobail loses.

Assumed: a player with no slide skips it. Endless play is drawn after 200 turns.
"""

from ratings.kit import AROUND, Grid

EMPTY, BOBAIL = -1, 2  # other squares hold a seat


def open_ways(board, x, y):
    return [(dx, dy) for dx, dy in AROUND if board.get((x + dx, y + dy)) == EMPTY]


def play(table):
    table.setup(cap=400)
    board = Grid(5, 5, EMPTY)
    for x in range(5):
        board[x, 0], board[x, 4] = 0, 1
    bobail = 2, 2
    board[bobail] = BOBAIL
    while True:
        slides = [(square, way) for square in board.find(table.seat) for way in open_ways(board, *square)]
        slide = table.choose(slides or ["skip"])
        if slide != "skip":
            square, way = slide
            board[board.run(square, way, EMPTY)[-1]] = table.seat
            board[square] = EMPTY
        if not open_ways(board, *bobail):
            return table.winner(table.seat)

        table.next_seat()
        dx, dy = table.choose(open_ways(board, *bobail))
        board[bobail] = EMPTY
        bobail = bobail[0] + dx, bobail[1] + dy
        board[bobail] = BOBAIL
        if bobail[1] in (0, 4):
            return table.winner(bobail[1] // 4)
