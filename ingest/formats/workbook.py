"""Sheets of an xlsx or ods workbook.

Calamine reads ods. It could read xlsx too, but it turns every number into a float, which merges players whose ids have
more than 15 digits, and it turns an error such as #N/A into a blank. So openpyxl reads xlsx.
"""

import datetime
import functools
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from ingest.errors import IngestError
from ingest.io.streams import check_document, damaged
from ingest.options import Options
from ingest.tables.grid import Grid, Row, grid_of
from ingest.tables.sheets import of_many

MAX_ROWS = 1_048_576
MAX_CELLS = 10_000_000  # of an ods file, all of which are held in memory


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Return whether a zip archive is an xlsx or ods workbook."""
    return "xl/workbook.xml" in archive.namelist() or {"mimetype", "content.xml"} <= set(archive.namelist())


def read_workbook(file: IO[bytes], archive: zipfile.ZipFile, name: str, options: Options) -> Iterator[Grid]:
    """Read the sheets of results in a workbook. `archive` is `file` opened as a zip archive."""
    check_document(sum(member.file_size for member in archive.infolist()), name)
    try:
        is_ods = "xl/workbook.xml" not in archive.namelist()
        if is_ods and _cells_spanned(archive.read("content.xml")) > MAX_CELLS:
            raise IngestError(f"{name} spans more than {MAX_CELLS:,} cells. Save the results as CSV.")
        sheets = _ods(file) if is_ods else _xlsx(file)
    except IngestError:
        raise
    except Exception as error:  # the libraries have no one error for a damaged workbook
        raise damaged(name, error) from error

    def opened(title: str) -> Grid:
        shown = name if len(sheets) == 1 else f"{name} sheet {title}"
        return grid_of(_rows(sheets[title], shown), shown, options, "row")

    return of_many([(title, functools.partial(opened, title)) for title in sheets], name, options)


def _xlsx(file: IO[bytes]) -> Mapping[str, Iterable[Iterable[Any]]]:
    import openpyxl  # slow to import, and seldom needed

    def values(sheet: Any) -> Iterator[Iterable[Any]]:
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
        yield from sheet.iter_rows(values_only=True)

    with warnings.catch_warnings(action="ignore"):
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    return {sheet.title: values(sheet) for sheet in sheets}


def _ods(file: IO[bytes]) -> Mapping[str, Iterable[Iterable[Any]]]:
    from python_calamine import CalamineWorkbook

    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    return {title: book.get_sheet_by_name(title).iter_rows() for title in book.sheet_names}


def _cells_spanned(content: bytes) -> int:
    """Count the cells of an ods file's sheets, each up to its last filled row and column.

    The file's size says nothing of this, since a few bytes can repeat a cell a billion times.
    """
    total = row = column = height = width = 0
    for kind, attributes in re.findall(rb"<\w+:(?:covered-)?table(-row|-cell|)\b(?!-)([^<>]*)>", content):
        repeated = re.search(rb"""-repeated\s*=\s*["'](\d{1,18})""", attributes)
        repeats = int(repeated[1]) if repeated else 1
        if kind == b"-cell":
            column += repeats
            if b"value" in attributes or b"formula" in attributes:
                height = row
                width = max(width, column)
        elif kind == b"-row":
            row += repeats
            column = 0
        else:  # another sheet begins
            total += height * width
            row = height = width = 0
    return total + height * width


def _rows(values: Iterable[Iterable[Any]], name: str) -> Iterator[Row]:
    try:
        for number, row in enumerate(values, 1):
            if number > MAX_ROWS:
                break
            if row:
                yield number, [_cell_text(value) for value in row]
        else:
            return
    except Exception as error:
        raise damaged(name, error) from error
    raise IngestError(f"{name} has a row beyond {MAX_ROWS:,}, the last that a sheet can have. Save it again.")


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        return re.sub(r"\.\d{3}$", r"\g<0>0", repr(value))  # a fourth decimal shows that the point is no thousands mark
    return str(value)
