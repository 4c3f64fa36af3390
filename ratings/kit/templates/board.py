"""Dominoes on a board: in turn, the first player covers two free squares upright and the second two lying down.
Whoever has no room left loses. The game is known as Domineering.

Change it into your own game, and then try:

    ratings check ./my_game.py
    ratings play ./my_game.py human mcts
    ratings study ./my_game.py
"""

from ratings.kit import Grid, Table, within

FREE, COVERED = ".", "#"
WAYS = [(0, 1), (1, 0)]  # by seat: where a domino's second square lies


def places(board: Grid, seat: int) -> list[tuple[int, int]]:
    """Return the squares on which a seat's domino can begin."""
    dx, dy = WAYS[seat]
    return [(x, y) for x, y in board.find(FREE) if board.get((x + dx, y + dy)) == FREE]


def play(table: Table, size: int = 6) -> list[int]:
    """Play one match, and return each seat's result. The further parameters are options: ./my_game.py:size=4."""
    within("size", size, 2, 12)
    board = Grid(size, size, FREE)

    # Optional: a guess at a seat's lead, for the engines. A lead of 1 wins three matches in four.
    table.evaluate(lambda seat: (len(places(board, seat)) - len(places(board, 1 - seat))) / 3)

    while places(board, table.seat):
        x, y = table.choose(places(board, table.seat))
        dx, dy = WAYS[table.seat]
        board[x, y] = board[x + dx, y + dy] = COVERED
        table.next_seat()
    return table.winner(1 - table.seat)


if __name__ == "__main__":  # one random match as ordinary Python, for print or a debugger
    print(play(Table()))
