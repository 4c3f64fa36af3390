"""CSV and its kin: any usual separator, a title above the header, or `winner loser` pairs with no header at all."""

import csv
import io
import itertools
import logging
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ingest.errors import IngestError
from ingest.grids import TITLE_ROWS, Chunk, Grid, Row, are_pairs, chunked, header_at, no_header
from ingest.options import Options
from ingest.text import Text

log = logging.getLogger(__name__)

_SEPARATORS = ",;\t| "
_SAMPLE_LINES = 2000


def read_delimited(text: Text, options: Options) -> Grid:
    """The table in a text file."""
    blocks = text.blocks()
    first = next(blocks, b"")
    lines = [line.decode() for line in first.split(b"\n", _SAMPLE_LINES)[:-1]]
    tops = {separator: _loose_rows(lines[:TITLE_ROWS], separator) for separator in _SEPARATORS}
    found = {separator: index for separator, top in tops.items() if (index := header_at(top, options)) is not None}
    if found:
        # A title such as "Winner and loser list" would pass for a header set off by spaces.
        separator = min(found, key=lambda separator: (separator == " ", found[separator]))
        skip, header = tops[separator][found[separator]]
        if separator == " " and not _even(tops[" "][found[" "] :]):
            raise IngestError(
                f"{text.name} sets its columns off with spaces, but its rows differ in their number of words. Put "
                "names in quotes, or use commas or tabs."
            )
    else:
        separator = max(_SEPARATORS[:-1], key=lambda separator: sum(len(row) > 1 for _, row in tops[separator]))
        if 2 * sum(len(row) > 1 for _, row in tops[separator]) <= len(tops[separator]):
            separator = " "
        rows = _loose_rows(lines, separator)
        if any(options.columns.values()) or not are_pairs(rows, separator == " "):
            raise no_header(tops[separator], text.name, options)
        log.info("%s has no header, so each line is read as: winner loser", text.name)
        skip, header = rows[0][0] - 1, ["winner", "loser"]
    body = itertools.chain([first.split(b"\n", skip)[-1]], blocks)
    chunks = _Parser(text.name, separator, len(header), skip, body).chunks()
    return Grid(text.name, [cell.strip() for cell in header], chunks)


def _even(rows: list[Row]) -> bool:
    return sum(len(row) == len(rows[0][1]) for _, row in rows) >= 0.9 * len(rows)


def _loose_rows(lines: list[str], separator: str) -> list[Row]:
    """Each line split on its own, to look for the header."""
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("# "):
            line = " ".join(line.split()) if separator == " " else line
            rows.append((number, next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))))
    return rows


class _Parser:
    """Arrow parses each block that is plain: a row to a line, all of one width. Python's csv takes the others."""

    def __init__(self, name: str, separator: str, width: int, line: int, blocks: Iterator[bytes]) -> None:
        self._name, self._separator, self._width, self._line, self._blocks = name, separator, width, line, blocks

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
        quoted = b'"' in block
        if quoted and (
            f'{self._separator} "'.encode() in block or block[block.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2
        ):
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
        """The rows of `block`, and of the blocks after it for as long as a quoted cell runs on."""
        record: list[str] = []

        def lines() -> Iterator[str]:
            for more in itertools.chain([block], self._blocks):
                for line in io.StringIO(more.decode(), newline="\n"):
                    record.append(re.sub(r"[ \t]+", " ", line.strip()) + "\n" if self._separator == " " else line)
                    yield record[-1]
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
                f"{csv.field_size_limit():,} characters. Mend that line."
            ) from error
