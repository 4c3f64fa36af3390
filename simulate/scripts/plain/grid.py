"""A rectangular board. The translator reads this class as it reads a script's own, so it has no second version."""

from collections.abc import Iterator
from typing import Any

Square = tuple[int, int]

STRAIGHT = ((0, -1), (1, 0), (0, 1), (-1, 0))  # up, right, down and left
DIAGONAL = ((1, -1), (1, 1), (-1, 1), (-1, -1))
AROUND = STRAIGHT + DIAGONAL
HEXAGONAL = (*STRAIGHT, (1, -1), (-1, 1))  # on a grid that is slanted into hexagons

_ONE_WAY = ((1, 0), (0, 1), (1, 1), (-1, 1))  # along each kind of line
_ANY = "any value"


class SquareGrid:
    """A board whose squares are pairs (x, y), counted from (0, 0) at the top left.

    Args:
        width: The number of columns.
        height: The number of rows.
        fill: What each square holds at first.

    Example:
        board = Grid(3, 3)
        board[1, 1] = table.seat
    """

    def __init__(self, width: int, height: int, fill: Any = None) -> None:
        self.width = width
        self.height = height
        self.cells = [fill] * (width * height)

    def __contains__(self, square: Square) -> bool:
        x, y = square
        return (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)  # `and`, without a branch

    def __getitem__(self, square: Square) -> Any:
        return self.cells[self._index(square)]

    def __setitem__(self, square: Square, value: Any) -> None:
        self.cells[self._index(square)] = value

    def __iter__(self) -> Iterator[Square]:
        for y in range(self.height):
            for x in range(self.width):
                yield x, y

    def __repr__(self) -> str:
        texts = ["." if cell is None else str(cell) for cell in self.cells]
        size = max(len(text) for text in [*texts, str(self.width - 1)])
        lines = ["   " + " ".join(f"{x:>{size}}" for x in range(self.width))]
        for y in range(self.height):
            row = texts[y * self.width : (y + 1) * self.width]
            lines.append(f"{y:>2} " + " ".join(f"{text:>{size}}" for text in row))
        return "\n".join(lines)

    def _index(self, square: Square) -> int:
        if square not in self:
            raise IndexError("the square is off the grid. Test it with 'in', or use get.")
        return square[1] * self.width + square[0]

    def copy(self) -> "SquareGrid":
        """Return a new grid whose squares hold the same."""
        grid = SquareGrid(self.width, self.height, self.cells[0])
        for index, cell in enumerate(self.cells):
            grid.cells[index] = cell
        return grid

    def get(self, square: Square, default: Any = None) -> Any:
        """Return what a square holds, or `default` if it is off the grid."""
        return self[square] if square in self else default  # noqa: SIM401

    def find(self, value: Any) -> list[Square]:
        """Return the squares that hold a value."""
        return [(x, y) for x, y in self if self.cells[y * self.width + x] == value]

    def count(self, value: Any) -> int:
        """Return how many squares hold a value."""
        return self.cells.count(value)

    def neighbours(self, square: Square, directions: tuple[Square, ...] = STRAIGHT) -> list[Square]:
        """Return the squares of the grid that are one step away, in each of the directions."""
        x, y = square
        return [(x + dx, y + dy) for dx, dy in directions if (x + dx, y + dy) in self]

    def ray(self, square: Square, direction: Square) -> list[Square]:
        """Return the squares in a direction, from the next one to the edge of the grid."""
        return [reached for reached in self._walk(square, direction)]  # noqa: C416

    def run(self, square: Square, direction: Square, value: Any) -> list[Square]:
        """Return the first squares of a ray, as far as they all hold a value."""
        return [reached for reached in self._walk_over(square, direction, value)]  # noqa: C416

    def lines(self, length: int, value: Any = _ANY) -> list[tuple[Square, ...]]:
        """Return the straight and diagonal lines of so many squares: all, or those whose squares all hold a value."""
        lines = _lines(self.width, self.height, length)
        if value is _ANY:
            return lines
        indices = _indices(self.width, lines)
        return [lines[i] for i in range(len(lines)) if all(self.cells[index] == value for index in indices[i])]

    def longest_line(self, square: Square) -> int:
        """Return how many squares that hold the same lie in a line through a square, straight or diagonal, at most."""
        value, longest = self[square], 0
        for dx, dy in _ONE_WAY:
            ways = (dx, dy), (-dx, -dy)
            longest = max(longest, 1 + sum(1 for way in ways for _ in self._walk_over(square, way, value)))
        return longest

    def _walk(self, square: Square, direction: Square) -> Iterator[Square]:
        x, y = square
        dx, dy = direction
        if dx == 0 and dy == 0:
            raise ValueError("(0, 0) is no direction.")
        while (x + dx, y + dy) in self:
            x, y = x + dx, y + dy
            yield x, y

    def _walk_over(self, square: Square, direction: Square, value: Any) -> Iterator[Square]:
        for reached in self._walk(square, direction):
            if self[reached] != value:
                return
            yield reached


def _indices(width: int, lines: list[tuple[Square, ...]]) -> list[list[int]]:
    return [[y * width + x for x, y in line] for line in lines]


def _lines(width: int, height: int, length: int) -> list[tuple[Square, ...]]:
    return [
        tuple((x + i * dx, y + i * dy) for i in range(length))
        for y in range(height)
        for x in range(width)
        for dx, dy in _ONE_WAY
        if 0 <= x + (length - 1) * dx < width and y + (length - 1) * dy < height
    ]
