"""Laying out a table as lines of text that fit a terminal. Nothing in it is cut short."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

GAP = "  "  # between two columns
MOST_REPEATED = 3  # the most columns that each block of a split table begins with
NARROWEST = 3  # the least width of a column
NARROWEST_PROSE = 24  # the least width to which a column's cells are wrapped

_HEADING_BREAKS = re.compile(r"(?<=[ _])|(?=@)")
_PROSE_BREAKS = re.compile("(?<= )")


class TextColumn(NamedTuple):
    """A column of text. Numbers are set flush `right`, and only the cells of `prose` may be wrapped."""

    heading: str
    cells: Sequence[str]
    right: bool
    prose: bool


def fit_table(columns: Sequence[TextColumn], width: int) -> str:
    """Lay out a table within `width`, unless a single word is wider.

    A table that is too wide loses its empty columns, and has its headings and then its prose wrapped. If that is not
    enough, it goes on below in further blocks, each of which repeats the first columns that tell the rows apart.
    """
    if _total_width([_full_width(column) for column in columns]) > width:
        columns = [column for column in columns if any(column.cells)] or columns
    if _fits(columns, width) or len(columns) < 3:
        return _block(columns, width)

    repeated = _columns_to_repeat(columns, width)
    blocks = [list(columns[: repeated + 1])]
    for column in columns[repeated + 1 :]:
        if not _fits([*blocks[-1], column], width):
            blocks.append(list(columns[:repeated]))
        blocks[-1].append(column)
    return "\n".join(_block(block, width) for block in blocks)


def padded(cell: str, width: int, right: bool) -> str:
    """Fill a cell up to a width with spaces on one side. A letter may take two places on the screen."""
    spaces = " " * (width - cell_len(cell))
    return spaces + cell if right else cell + spaces


def _columns_to_repeat(columns: Sequence[TextColumn], width: int) -> int:
    """Count the fewest first columns that tell the rows apart and leave room for any other column, or else give 1."""
    for count in range(1, MOST_REPEATED + 1):
        first = columns[:count]
        if _tell_rows_apart(first) and all(_fits([*first, other], width) for other in columns[count:]):
            return min(count, len(columns) - 1)
    return 1


def _tell_rows_apart(columns: Sequence[TextColumn]) -> bool:
    rows = list(zip(*(column.cells for column in columns), strict=True))
    return len(set(rows)) == len(rows)


def _fits(columns: Sequence[TextColumn], width: int) -> bool:
    return _total_width([_least_width(column) for column in columns]) <= width


def _block(columns: Sequence[TextColumn], width: int) -> str:
    """Write the columns side by side: their headings, a rule and the rows."""
    widths = _column_widths(columns, width)
    flush_right = [column.right for column in columns]

    headings = [_wrapped(column.heading, size, _HEADING_BREAKS) for column, size in zip(columns, widths, strict=True)]
    height = max(map(len, headings))
    # Each row is a list of cells, and each cell a list of lines. Headings stand on the rule, so they are filled above.
    rows = [[[""] * (height - len(heading)) + heading for heading in headings], [["-" * size] for size in widths]]
    for cells in zip(*(column.cells for column in columns), strict=True):
        rows.append(list(map(_wrapped, cells, widths)))

    lines = []
    for row in rows:
        for parts in itertools.zip_longest(*row, fillvalue=""):
            lines.append(GAP.join(map(padded, parts, widths, flush_right)).rstrip() + "\n")
    return "".join(lines)


def _column_widths(columns: Sequence[TextColumn], width: int) -> list[int]:
    """Narrow the columns until they fit: first by wrapping headings, and then by wrapping prose too."""
    widths = [_full_width(column) for column in columns]
    if len(columns) == 1:
        return widths
    for narrowest in (_width_with_wrapped_heading, _least_width):
        if _total_width(widths) <= width:
            break
        floors = [narrowest(column) for column in columns]
        while _total_width(widths) > width and widths != floors:
            slack = [size - floor for size, floor in zip(widths, floors, strict=True)]
            widths[slack.index(max(slack))] -= 1
    return widths


def _total_width(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def _widest(texts: Sequence[str]) -> int:
    return max([NARROWEST, *map(cell_len, texts)])


def _full_width(column: TextColumn) -> int:
    return _widest([column.heading, *column.cells])


def _width_with_wrapped_heading(column: TextColumn) -> int:
    heading_words = [word.rstrip() for word in _HEADING_BREAKS.split(column.heading)]
    return _widest([*heading_words, *column.cells])


def _least_width(column: TextColumn) -> int:
    """Return the width of a column with its heading wrapped, and its cells too if they are long prose."""
    width = _width_with_wrapped_heading(column)
    if not column.prose or width <= NARROWEST_PROSE:
        return width
    words = [word for cell in column.cells for word in cell.split(" ")]
    return max(NARROWEST_PROSE, _width_with_wrapped_heading(column._replace(cells=words)))


def _wrapped(text: str, width: int, breaks: re.Pattern[str] = _PROSE_BREAKS) -> list[str]:
    """Split a text into lines within a width, at the places that `breaks` matches."""
    if cell_len(text) <= width:
        return [text]
    lines = [""]
    for word in breaks.split(text):
        if lines[-1].strip() and cell_len(lines[-1] + word.rstrip(" ")) > width:
            lines.append("")
        lines[-1] += word
    return [line.strip(" ") for line in lines]
