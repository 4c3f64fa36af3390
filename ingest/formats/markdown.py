"""Tables in Markdown."""

import functools
import html
import re
from collections.abc import Iterator

from ingest.io.streams import check_document
from ingest.io.text import Text
from ingest.options import Options
from ingest.tables.grid import Grid, Row, grid_of
from ingest.tables.sheets import of_many

_RULE = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*-)[ \t|:-]+\r?$", re.MULTILINE)


def recognises(start: str) -> bool:
    """Return whether a text has the rule that stands below a table's header."""
    return bool(_RULE.search(start.replace("\r", "\n")))


def read_markdown(text: Text, options: Options) -> Iterator[Grid]:
    """Read the tables of results in a Markdown file. A table runs from the line above its rule to the next table."""
    tables: list[list[Row]] = [[]]
    size = 0
    previous_line = ""
    for number, line in text.lines():
        size += len(line) + 1
        check_document(size, text.name)
        rows = tables[-1]
        if _RULE.match(line):
            if _ends_at(rows, number - 1):
                header_line, header = rows.pop()
                is_wrapped = line.startswith("|") and not previous_line.startswith("|")
                if is_wrapped and _ends_at(rows, number - 2):  # the header runs over two lines
                    header_line, first_half = rows.pop()
                    header = first_half + header
                tables.append([(header_line, header)])
        elif "|" in line:
            cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
            rows.append((number, [_plain(cell.strip()) for cell in cells]))
        previous_line = line
    openers = [functools.partial(grid_of, rows, text.name, options, "line") for rows in tables if rows]
    return of_many([(str(number), opener) for number, opener in enumerate(openers, 1)], text.name, options)


def _ends_at(rows: list[Row], line_number: int) -> bool:
    return bool(rows) and rows[-1][0] == line_number


def _plain(cell: str) -> str:
    """Remove a cell's bold type, link and escapes."""
    if match := re.fullmatch(r"\*\*(.+)\*\*|`(.+)`|\[([^]]+)\]\(.*\)", cell):
        cell = match[1] or match[2] or match[3]
    return re.sub(r"\\([^\w\s]|_)|&#?\w+;", lambda match: match[1] or html.unescape(match[0]), cell)
