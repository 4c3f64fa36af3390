"""Boards and squares as text."""

from collections.abc import Callable

from simulate.compiler.bits import has

FILES = "abcdefghijklmnopqrstuvwxyz"


def square_name(row: int, column: int) -> str:
    """Return the name of a square, such as `a1` for row 0 and column 0."""
    return f"{FILES[column]}{row + 1}"


def stone_mark(first: int, second: int, square: int) -> str:
    """Return X if the first seat holds the square, O if the second does, and else a dot.

    `first` and `second` are the seats' bitboards, and `square` is the index of a bit.
    """
    if has(first, square):
        return "X"
    if has(second, square):
        return "O"
    return "."


def grid(rows: int, columns: int, mark: Callable[[int, int], str], first_row_on_top: bool = False) -> str:
    """Draw a board with its coordinates. `mark(row, column)` gives each square's text."""
    marks = [[mark(row, column) for column in range(columns)] for row in range(rows)]
    width = max(len(text) for row in marks for text in row)
    lines = [f"{row + 1:2} " + " ".join(text.rjust(width) for text in marks[row]) for row in range(rows)]
    if not first_row_on_top:
        lines.reverse()
    lines.append("   " + " ".join(letter.rjust(width) for letter in FILES[:columns]))
    return "\n".join(lines)
