"""A table as text cells under a header, whatever format it came in, and finding that header."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from ingest.errors import Unrecognised
from ingest.options import Options
from ingest.tables.headers import is_heading, spelling
from ingest.tables.usual import is_header
from ingest.tables.vocabulary import USUAL
from ingest.values.wording import cell_kind

TITLE_ROWS = 50  # a header stands within these
CHUNK_ROWS = 100_000
_CHUNK_CELLS = 2_000_000

Row = tuple[int, list[str]]  # its number in the file, and its cells


class LazyColumns(Sequence[pa.Array]):
    """Columns of which each is made, by its position, only when it is first wanted."""

    def __init__(self, count: int, make: Callable[[int], pa.Array]) -> None:
        self._positions = range(count)
        self._make = functools.cache(make)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, column: Any) -> pa.Array:
        return self._make(self._positions[column])


class Chunk(NamedTuple):
    """Some rows of a grid: a text array per column, the rows' numbers, and masks of the rows of the wrong width."""

    columns: Sequence[pa.Array]
    records: np.ndarray
    overlong: np.ndarray | None = None
    short: np.ndarray | None = None


class Grid(NamedTuple):
    """A whole table, whose chunks can be read once."""

    name: str
    header: list[str]
    chunks: Iterator[Chunk]
    unit: str = "line"  # what a row is called in messages
    typed: bool = False  # whether the source had real numbers, so that the decimal mark is the point
    chosen: bool = False  # whether this is the sheet that the user asked for
    flattened: bool = False  # whether the columns were made from nested values, which a query would see otherwise
    # Gives a query the source's own types and nesting. It may write to the folder.
    native: Callable[[DuckDBPyConnection, Path], DuckDBPyRelation] | None = None


def peek(grid: Grid, count: int = 1) -> tuple[Grid, list[Chunk]]:
    """Return a grid, still whole, and the first `count` of its chunks that have rows."""
    first = list(itertools.islice((chunk for chunk in grid.chunks if len(chunk.records)), count))
    return grid._replace(chunks=itertools.chain(first, grid.chunks)), first


def chunked(rows: Iterable[Row], width: int) -> Iterator[Chunk]:
    """Gather rows into chunks. A short row is filled with blanks, and blanks beyond the header do not count."""
    rows = iter(rows)
    while batch := list(itertools.islice(rows, min(CHUNK_ROWS, 1 + _CHUNK_CELLS // width))):
        even = (cells if len(cells) == width else (cells + [""] * width)[:width] for _, cells in batch)
        sizes = np.array([len(cells) for _, cells in batch])
        overlong = sizes > width
        for index in np.flatnonzero(overlong):
            _, cells = batch[index]
            overlong[index] = any(map(str.strip, cells[width:]))
        columns = [pa.array(column, pa.string()) for column in zip(*even, strict=True)]
        yield Chunk(columns, np.array([number for number, _ in batch]), overlong, sizes < width)


def grid_of(rows: Iterable[Row], name: str, options: Options, unit: str) -> Grid:
    """Return the table in `rows`, below any title."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    top = list(itertools.islice(rows, TITLE_ROWS))
    index = header_at(top, lambda row: is_header(row, options.columns))
    if index is None:
        start, header = likely_header(top, name, options)
    else:
        start = index + 1
        header = _stripped(top)[index]
    return Grid(name, header, chunked(itertools.chain(top[start:], rows), len(header)), unit)


def header_at(top: Sequence[Row], fits: Callable[[list[str]], bool]) -> int | None:
    """Return the index of the first row that `fits` as a header."""
    for index, row in enumerate(_stripped(top[:TITLE_ROWS])):
        if len(row) > 1 and fits(row):
            return index
    return None


def likely_header(top: Sequence[Row], name: str, options: Options) -> tuple[int, list[str]]:
    """For a table without the usual headers, return the index of its first row of data, and a header or blanks."""
    rows = _stripped(top[:TITLE_ROWS])
    sizes = [len(row) - row.count("") for row in rows]
    if not any(sizes):
        raise Unrecognised(f"{name} is empty. Check that it is the right file.")
    if max(sizes) < 2:
        raise Unrecognised(f"{name} holds no table of results. Check that it is the right file.")
    named = {spelling(piece) for text in options.columns.values() for piece in (text, *text.split("+"))} - {""}

    def headings(index: int) -> int:
        return sum(spelling(cell) in named or is_heading(cell) for cell in rows[index] if cell)

    wide_sizes = sorted(size for size in sizes if size > 1)
    usual_size = wide_sizes[len(wide_sizes) // 2]
    index = next(index for index, size in enumerate(sizes) if size > 1 and size >= 0.7 * usual_size)
    # This first full row may be a title, or the first of the data under a header with gaps.
    near = [other for other in range(max(0, index - 1), min(index + 3, len(rows))) if sizes[other] > 1]
    best = max(near, key=headings)
    if headings(best) > max(1, headings(index)):
        index = best
    if index and _lacks_first_header(rows[index - 1], rows[index]) and headings(index - 1) > headings(index):
        index -= 1
    if _is_data(rows[index], rows[index + 1 :], headings(index)):
        return index, [""] * max(map(len, rows))
    return index + 1, rows[index]


def _lacks_first_header(row: list[str], below: list[str]) -> bool:
    """Return whether a row has a cell over each of those below it but the first, as a saved frame's header has."""
    return len(row) == len(below) and not row[0] and all(row[1:])


def _is_data(row: list[str], below: list[list[str]], headings: int) -> bool:
    """Return whether a row is like those below it, with too few `headings` to be a header all the same."""
    numbers = [cell for cell in row if cell.isdigit()]
    if numbers[:3] == ["1", "2", "3"] or not row[0]:  # the top of a cross-table
        return False
    alike = 0
    for cell, column in zip(row, itertools.zip_longest(*below, fillvalue=""), strict=False):
        if cell and (cell in column or cell_kind(cell) == cell_kind(column[0]) != "text"):
            alike += 1
    return headings < min(alike, 2)


def are_pairs(top: Sequence[Row], spaced: bool) -> bool:
    """Return whether rows without a header read as `winner loser`. Rows that are `spaced` need no name to recur."""
    rows = [row for row in _stripped(top) if any(row)]
    pairs = [row for row in rows if len(row) == 2]
    if not rows or len(rows[0]) != 2 or len(pairs) < 0.9 * len(rows):
        return False
    if any(spelling(cell) in USUAL for cell in rows[0]):
        return False
    first_numeric, second_numeric = (
        all(cell.replace(".", "").lstrip("-").isdigit() for cell in column)
        for column in zip(*(pairs[1:] or pairs), strict=True)
    )
    if first_numeric != second_numeric or (first_numeric and not all(map(str.isdigit, rows[0]))):
        return False
    return spaced or any(cell in rows[0] for row in pairs[1:] for cell in row)


def _stripped(rows: Sequence[Row]) -> list[list[str]]:
    return [[cell.strip() for cell in cells] for _, cells in rows]
