"""CSV and its kin: any usual separator, a title above the header, or `winner loser` pairs with no header at all."""

import collections
import csv
import io
import itertools
import logging
import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ingest.errors import IngestError, Unrecognised
from ingest.io.streams import MIB
from ingest.io.text import Text
from ingest.options import Options
from ingest.tables.grid import TITLE_ROWS, Chunk, Grid, Row, are_pairs, chunked, header_at, likely_header, peek
from ingest.tables.usual import is_header

log = logging.getLogger(__name__)

_SEPARATORS = ",;\t| "
_SAMPLE_LINES = 2000
_JSON_OBJECT = re.compile(r'\s*\[?\s*\{\s*"[^"]*"\s*:')


def read_delimited(text: Text, options: Options) -> Grid:
    """Find the table of results in a delimited text file."""
    file = Delimited(text)
    return file.under(lambda row: is_header(row, options.columns)) or file.unusual(options)


class Delimited:
    """A text file whose separator and header are still to be found. Its rows can be read once."""

    def __init__(self, text: Text) -> None:
        self._name = text.name
        self._blocks = _without_stubs(text.blocks())
        self._first = next(self._blocks, b"")
        self._lines = [line.decode() for line in self._first.split(b"\n", _SAMPLE_LINES)[:-1]]
        self._tops = {separator: _loose_rows(self._lines[:TITLE_ROWS], separator) for separator in _SEPARATORS}

    def under(self, fits: Callable[[list[str]], bool]) -> Grid | None:
        """Return the table below the first row that `fits` as a header, or None if no row does."""
        header_rows = {mark: index for mark, top in self._tops.items() if (index := header_at(top, fits)) is not None}
        if not header_rows:
            return None
        # Spaces are tried last, since a title such as "Winner and loser list" would pass for a header set off by them.
        separator = min(header_rows, key=lambda separator: (separator == " ", header_rows[separator]))
        rows = self._tops[separator][header_rows[separator] :]
        header_line, header = rows[0]
        self._refuse_json(header_line)
        if separator == " " and not _of_even_width(rows):
            raise IngestError(
                f"{self._name} sets its columns off with spaces, but its rows differ in their number of words. Put "
                "names in quotes, or use commas or tabs."
            )
        return self._grid(separator, header_line, header)

    def unusual(self, options: Options) -> Grid:
        """Return the table in a file without the usual headers. One with no header may be of winners and losers."""
        self._refuse_json(*range(1, min(len(self._lines), TITLE_ROWS) + 1))
        separator = self._likely_separator()
        rows = _loose_rows(self._lines, separator)
        line_numbers = [number for number, _ in rows]
        if not any(options.columns.values()) and not options.query and are_pairs(rows, separator == " "):
            log.info("%s has no header, so each line is read as: winner loser", self._name)
            return self._grid(separator, line_numbers[0] - 1, ["winner", "loser"])
        start, header = likely_header(self._tops[separator], self._name, options)
        if separator == " " and not _of_even_width(rows[max(start - 1, 0) : TITLE_ROWS]):
            raise Unrecognised(f"{self._name} holds no table of results. Check that it is the right file.")
        lines_above = line_numbers[start - 1] if any(header) else line_numbers[start] - 1
        grid = self._grid(separator, lines_above, header)
        try:
            grid, _ = peek(grid)
        except IngestError as error:  # it may well be prose
            raise Unrecognised(str(error)) from error
        return grid

    def _likely_separator(self) -> str:
        """Return the separator that gives most rows of one width, or a space if it splits no more than half of them."""
        separator = max(_SEPARATORS.rstrip(" "), key=lambda separator: _commonest_width(self._tops[separator]))
        rows = self._tops[separator]
        split_rows = sum(len(row) > 1 for _, row in rows)
        return separator if 2 * split_rows > len(rows) else " "

    def _refuse_json(self, *lines: int) -> None:
        """Raise if any of these lines is JSON. An object's keys would pass for a header, and its values for players."""
        for line in lines:
            if _JSON_OBJECT.match(self._lines[line - 1]):
                raise Unrecognised(
                    f"{self._name} line {line} is JSON, but the file does not begin so. Remove the lines above it, or "
                    "begin each with #"
                )

    def _grid(self, separator: str, skip: int, header: list[str]) -> Grid:
        """Return the table that begins after the first `skip` lines."""
        body = itertools.chain([self._first.split(b"\n", skip)[-1]], self._blocks)
        chunks = _Parser(self._name, separator, len(header), skip, body).chunks()
        return Grid(self._name, [cell.strip() for cell in header], chunks)


def _without_stubs(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Join each block of a single line to the block before it.

    A last line without its newline comes as a block of its own, but must be judged with the rows above it.
    """
    held = next(blocks, b"")
    for block in blocks:
        if block.find(b"\n") == len(block) - 1 and len(block) < MIB:
            held += block
        else:
            yield held
            held = block
    yield held


def _commonest_width(rows: list[Row]) -> tuple[int, int]:
    """Return how many rows have the commonest number of cells above 1, and that number."""
    widths = collections.Counter(len(row) for _, row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _of_even_width(rows: list[Row]) -> bool:
    return sum(len(row) == len(rows[0][1]) for _, row in rows) >= 0.9 * len(rows)


def _loose_rows(lines: list[str], separator: str) -> list[Row]:
    """Split each line on its own, to look for the header. Blank lines and comments are left out."""
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("# "):
            line = " ".join(line.split()) if separator == " " else line
            rows.append((number, next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))))
    return rows


class _Parser:
    """Parses the blocks of a table's body. `line` is the number of lines above it, and `width` its number of columns.

    Arrow parses each block that is plain, with a row to a line and all of one width. Python's csv takes the others.
    """

    def __init__(self, name: str, separator: str, width: int, line: int, blocks: Iterator[bytes]) -> None:
        self._name = name
        self._separator = separator
        self._width = width
        self._line = line
        self._blocks = blocks

    def chunks(self) -> Iterator[Chunk]:
        for block in self._blocks:
            table = self._plain(block)
            if table is None:
                yield from chunked(self._rows(block), self._width)
            else:
                columns = [column.combine_chunks() for column in table.columns]
                yield Chunk(columns, np.arange(1, table.num_rows + 1) + self._line)
                self._line += table.num_rows

    def _plain(self, block: bytes) -> pa.Table | None:
        """Parse a block with Arrow. Return None if the block is not plain."""
        quoted = b'"' in block
        if quoted:
            has_space_before_quote = f'{self._separator} "'.encode() in block
            last_line = block[block.rfind(b"\n", 0, -1) + 1 :]
            if has_space_before_quote or last_line.count(b'"') % 2:
                return None
        names = [str(index) for index in range(self._width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter=self._separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        return None if quoted and table.num_rows != block.count(b"\n") else table

    def _rows(self, block: bytes) -> Iterator[Row]:
        """Yield the rows of `block`, and of the blocks after it for as long as a quoted cell runs on."""
        record: list[str] = []  # the lines of the row that is being read

        def lines() -> Iterator[str]:
            for more in itertools.chain([block], self._blocks):
                for line in io.StringIO(more.decode(), newline="\n"):
                    if self._separator == " ":
                        line = re.sub(r"[ \t]+", " ", line.strip()) + "\n"
                    record.append(line)
                    yield line
                if not record:
                    return

        try:
            for cells in csv.reader(lines(), delimiter=self._separator, skipinitialspace=True):
                if any("\n" in cell for cell in cells):  # a stray quote would swallow rows
                    list(csv.reader(record, delimiter=self._separator, skipinitialspace=True, strict=True))
                yield self._line + 1, cells
                self._line += len(record)
                record.clear()
        except csv.Error as error:
            raise IngestError(
                f"{self._name} line {self._line + 1} has a quote that is not closed, or a cell of more than "
                f"{csv.field_size_limit():,} characters. Fix that line."
            ) from error
