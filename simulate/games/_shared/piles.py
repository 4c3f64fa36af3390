"""One side's checkers in a tables game, piled on numbered points.

The height of a pile takes four bits, so it is at most 15, and a cell holds 16 points. In each function `at` is the
side's first cell: it has the points 0 to 15, and the next cell has the points 16 to 31.
"""

from simulate.compiler.bits import add, shl, shr
from simulate.compiler.jit import Ints, inlined

_HEIGHT_BITS = 0b1111


@inlined
def _location(at: int, point: int) -> tuple[int, int]:
    """Return the cell that holds a point's height, and the bit at which the height begins."""
    return at + (point >> 4), 4 * (point & 15)  # point // 16 and point % 16


@inlined
def height(state: Ints, at: int, point: int) -> int:
    """Return the number of checkers on a point."""
    cell, shift = _location(at, point)
    return shr(state[cell], shift) & _HEIGHT_BITS


@inlined
def pile(state: Ints, at: int, point: int, change: int) -> int:
    """Add `change` checkers to a point, or take some off if it is negative. Returns the pile's new height."""
    cell, shift = _location(at, point)
    heights = add(state[cell], shl(change, shift))
    state[cell] = heights
    return shr(heights, shift) & _HEIGHT_BITS


def read_sides(text: str, places: dict[str, int], pieces: int) -> list[dict[int, int]]:
    """Read a position such as `6:5 8 bar:2 / 24:2`, and return each side's heights by point.

    `places` gives the point that each name stands for, and `pieces` is the most that a side may have.
    """
    sides = [_read_side(part, places, pieces) for part in text.split("/")]
    if len(sides) != 2:
        raise ValueError("give two sides, with a slash between them")
    return sides


def _read_side(text: str, places: dict[str, int], pieces: int) -> dict[int, int]:
    heights: dict[int, int] = {}
    for item in text.split():
        name, colon, number = item.partition(":")
        if not colon:
            number = "1"
        is_new_point = name in places and places[name] not in heights
        if not is_new_point or not number.isdecimal() or int(number) == 0:
            raise ValueError(f"'{item}' must name a new point, with or without a number of pieces, as in 6:2")
        heights[places[name]] = int(number)
    if not 1 <= sum(heights.values()) <= pieces:
        raise ValueError(f"each side needs 1 to {pieces} pieces")
    return heights
