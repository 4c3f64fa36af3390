"""Reading a board back from its picture, so that a check does not depend on how the game stores it."""


def squares(position):
    """The text of each square, by row and column."""
    rows = [line.split() for line in str(position).splitlines() if line[:2].strip().isdigit()]
    return {(int(row) - 1, column): mark for row, *marks in rows for column, mark in enumerate(marks)}


def marks(position):
    """All the squares in reading order."""
    return "".join(squares(position).values())
