"""Tables in documents: Markdown, HTML and xlsx."""

import datetime
import html
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from ingest.errors import IngestError, Unrecognised
from ingest.grids import Grid, Row, grid_of, of_many
from ingest.options import Options
from ingest.streams import check_document, damaged
from ingest.text import Text

MARKDOWN_RULE = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*-)[ \t|:-]+\r?$", re.MULTILINE)
MAX_SPAN = 1000
MAX_DEPTH = 5000


def _attempt(rows: Iterable[Row], name: str, options: Options, unit: str) -> Grid | Unrecognised:
    try:
        return grid_of(rows, name, options, unit)
    except Unrecognised as error:
        return error


def read_markdown(text: Text, options: Options) -> Iterator[Grid]:
    """The tables of results in a Markdown file. A table runs from the line above its rule to the next table."""
    tables: list[list[Row]] = [[]]
    size, above = 0, ""
    for number, line in text.lines():
        check_document(size := size + len(line) + 1, text.name)
        if MARKDOWN_RULE.match(line):
            if tables[-1] and tables[-1][-1][0] == number - 1:
                header = tables[-1].pop()
                wrapped = line.startswith("|") and not above.startswith("|") and tables[-1]
                if wrapped and tables[-1][-1][0] == number - 2:
                    header = (number - 2, tables[-1].pop()[1] + header[1])
                tables.append([header])
        elif "|" in line:
            cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
            tables[-1].append((number, [_plain(cell.strip()) for cell in cells]))
        above = line
    return of_many((_attempt(rows, text.name, options, "line") for rows in tables if rows), text.name)


def _plain(cell: str) -> str:
    """A cell without its bold type, link or escapes."""
    if m := re.fullmatch(r"\*\*(.+)\*\*|`(.+)`|\[([^]]+)\]\(.*\)", cell):
        cell = m[1] or m[2] or m[3]
    return re.sub(r"\\([^\w\s]|_)|&#?\w+;", lambda m: m[1] or html.unescape(m[0]), cell)


def read_html(text: Text, options: Options) -> Iterator[Grid]:
    """The tables of results on a page."""
    declared = re.search(r"<meta[^>]{0,200}charset=[\"']?([\w-]+)", text.start, re.IGNORECASE)
    if (
        declared
        and not text.encoding
        and re.match(r"(?i)windows-125[0134-8]$|iso-8859-[2-9]$|koi8-r$|gbk$", declared[1])
    ):
        text.encoding = declared[1]
    tables = _html_tables(text.whole(), text.name)
    names = (text.name if len(tables) == 1 else f"{text.name} table {index}" for index in itertools.count(1))
    return of_many((_attempt(rows, next(names), options, "row") for rows in tables), text.name)


def _html_tables(page: str, name: str) -> list[list[Row]]:
    import bs4.filter  # slow to import, and seldom needed

    # The end tags of rows and cells may be left out, and Python's parser would then nest them.
    page = re.sub(r"(?i)</t[dhr]\s*>", "", page)
    page = re.sub(r"(?i)<(t[dhr])(\s[^<>]*)?>", r"<\1\2></\1>", page)
    try:
        with warnings.catch_warnings(action="ignore"):
            soup = bs4.BeautifulSoup(page, "html.parser", parse_only=bs4.filter.SoupStrainer("table"))
    except (bs4.ParserRejectedMarkup, ValueError) as error:
        raise damaged(name, "its markup cannot be parsed") from error
    tables: dict[int, list[list[tuple[bs4.Tag, list[str]]]]] = {}
    within = {id(soup): (0, 0)}  # each element's table and depth
    for element in soup.descendants:
        table, depth = within[id(element.parent)]
        rows = tables.setdefault(table, [])
        if isinstance(element, bs4.Tag):
            within[id(element)] = (id(element) if element.name == "table" else table, depth + 1)
            if depth > MAX_DEPTH:
                raise IngestError(f"{name} nests its elements more than {MAX_DEPTH:,} deep. Save the table as CSV.")
            if element.name == "tr":
                rows.append([])
            elif element.name in ("td", "th") and rows:
                rows[-1].append((element, []))
            elif element.name == "br" and rows and rows[-1]:
                rows[-1][-1][1].append(" ")
        elif type(element) is bs4.element.NavigableString and rows and rows[-1] and element.parent.name != "sup":  # type: ignore[union-attr]
            rows[-1][-1][1].append(element)
    return [list(_spanned(rows, name)) for rows in tables.values() if rows]


def _spanned(rows: list[list[tuple[Any, list[str]]]], name: str) -> Iterator[Row]:
    """Rows in which a cell that spans rows stands in each, and one that spans columns in the first."""
    above: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows, 1):
        cells = {column: text for column, (last, text) in above.items() if last >= number}
        column = 0
        for tag, pieces in row:
            while column in cells:
                column += 1
            across, down = (
                int(m[0]) if (m := re.match(r"[1-9][0-9]{0,5}", tag.get(span, ""))) else 1
                for span in ("colspan", "rowspan")
            )
            if column + across > MAX_SPAN:
                raise IngestError(f"{name} has a table of more than {MAX_SPAN} columns. Save the results alone.")
            for text in [" ".join("".join(pieces).split())] + [""] * (across - 1):
                cells[column] = text
                above[column] = (number + down - 1, text)
                column += 1
        yield number, [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]


def read_xlsx(file: IO[bytes], archive: zipfile.ZipFile, name: str, options: Options) -> Iterator[Grid]:
    """The sheets of results in a workbook."""
    import openpyxl  # slow to import, and seldom needed

    check_document(sum(member.file_size for member in archive.infolist()), name)
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    except Exception as error:  # openpyxl has no errors of its own for a damaged workbook
        raise damaged(name, error) from error
    names = [name if len(sheets) == 1 else f"{name} sheet {sheet.title}" for sheet in sheets]
    pairs = zip(sheets, names, strict=True)
    return of_many((_attempt(_sheet_rows(sheet, name), title, options, "row") for sheet, title in pairs), name)


def _sheet_rows(sheet: Any, name: str) -> Iterator[Row]:
    try:
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, [_cell_text(value) for value in values]
    except Exception as error:
        raise damaged(name, error) from error


def _cell_text(value: object) -> str:
    if isinstance(value, float):  # a fourth decimal shows that the point does not set off thousands
        return str(int(value)) if value.is_integer() else re.sub(r"\.\d{3}$", r"\g<0>0", repr(value))
    return "" if value is None else value.isoformat() if isinstance(value, datetime.date) else str(value)
