"""Tables on a web page."""

import functools
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import bs4.filter

from ingest.errors import IngestError
from ingest.io.streams import damaged
from ingest.io.text import Text
from ingest.options import Options
from ingest.tables.grid import Grid, Row, grid_of
from ingest.tables.sheets import of_many

MAX_SPAN = 1000
MAX_DEPTH = 5000


class _Cell(NamedTuple):
    """A cell's element, and the pieces of text within it."""

    tag: bs4.Tag
    pieces: list[str]

    def span(self, attribute: str) -> int:
        """Return the cell's `colspan` or `rowspan`."""
        number = re.match(r"[1-9][0-9]{0,5}", str(self.tag.get(attribute, "")))
        return int(number[0]) if number else 1


def recognises(start: str) -> bool:
    """Return whether a text begins as a web page, or as a table from one."""
    return start.lstrip().startswith("<") and bool(re.search(r"(?i)<(!doctype html|html|table|body)\b", start))


def read_html(text: Text, options: Options) -> Iterator[Grid]:
    """Read the tables of results on a page."""
    text.use_declared_encoding(r"(?i)<meta[^>]{0,200}charset=[\"']?([\w-]+)")
    tables = _tables(text.whole(), text.name)
    openers = []
    for number, rows in enumerate(tables, 1):
        name = text.name if len(tables) == 1 else f"{text.name} table {number}"
        openers.append((str(number), functools.partial(grid_of, rows, name, options, "row")))
    return of_many([*openers], text.name, options)


def _tables(page: str, name: str) -> list[list[Row]]:
    """Return the rows of each table on a page. A table within a cell is a table of its own."""
    # The end tags of rows and cells may be left out, and Python's parser would then nest them.
    page = re.sub(r"(?i)</t[dhr]\s*>", "", page)
    page = re.sub(r"(?i)<(t[dhr])(\s[^<>]*)?>", r"<\1\2></\1>", page)
    try:
        with warnings.catch_warnings(action="ignore"):
            soup = bs4.BeautifulSoup(page, "html.parser", parse_only=bs4.filter.SoupStrainer("table"))
    except (bs4.ParserRejectedMarkup, ValueError) as error:
        raise damaged(name, "its markup cannot be parsed") from error
    tables: dict[int, list[list[_Cell]]] = {}
    within = {id(soup): (0, 0)}  # each element's table and depth
    for element in soup.descendants:
        table, depth = within[id(element.parent)]
        rows = tables.setdefault(table, [])
        open_cell = rows[-1][-1] if rows and rows[-1] else None
        if isinstance(element, bs4.Tag):
            within[id(element)] = (id(element) if element.name == "table" else table, depth + 1)
            if depth > MAX_DEPTH:
                raise IngestError(f"{name} nests its elements more than {MAX_DEPTH:,} deep. Save the table as CSV.")
            if element.name == "tr":
                rows.append([])
            elif element.name in ("td", "th") and rows:
                rows[-1].append(_Cell(element, []))
            elif element.name == "br" and open_cell:
                open_cell.pieces.append(" ")
        elif type(element) is bs4.element.NavigableString and open_cell:
            is_footnote_mark = element.parent is not None and element.parent.name == "sup"
            if not is_footnote_mark:
                open_cell.pieces.append(element)
    return [list(_spanned(rows, name)) for rows in tables.values() if rows]


def _spanned(rows: list[list[_Cell]], name: str) -> Iterator[Row]:
    """Yield rows of text. A cell that spans rows stands in each of them, and one that spans columns in the first."""
    above: dict[int, tuple[int, str]] = {}  # for each column, the last row that its latest cell spans, and its text
    for number, row in enumerate(rows, 1):
        texts = {column: text for column, (last_row, text) in above.items() if last_row >= number}
        column = 0
        for cell in row:
            while column in texts:
                column += 1
            width = cell.span("colspan")
            last_row = number + cell.span("rowspan") - 1
            if column + width > MAX_SPAN:
                raise IngestError(f"{name} has a table of more than {MAX_SPAN} columns. Save the results alone.")
            for text in [" ".join("".join(cell.pieces).split())] + [""] * (width - 1):
                texts[column] = text
                above[column] = (last_row, text)
                column += 1
        yield number, [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]
