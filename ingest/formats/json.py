"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from ingest.errors import IngestError
from ingest.io.text import Text
from ingest.options import Options
from ingest.tables.grid import Grid
from ingest.tables.reshape.documents import document_grids
from ingest.tables.reshape.nested import records_grid, too_deep

_COMMENTS = re.compile(r"(?:\s*+(?:#|//)[^\r\n]*+)*+")

# Numbers stay as they are written, so that the player 7.0 or a long id is not changed.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def recognises(start: str) -> bool:
    """Return whether a text begins as JSON. Below a comment, which may be a Markdown heading, it must have a key."""
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[\[{\]])', start) or re.match(r'\s*(\[\s*)?\{\s*"', _uncommented(start)))


def _uncommented(text: str) -> str:
    """Replace the comments that open a text with empty lines, so that line numbers stay right."""
    return _COMMENTS.sub(lambda comments: "\n" * comments[0].count("\n"), text, count=1)


def read_json(text: Text, options: Options) -> Iterable[Grid]:
    """Read the table in JSON Lines, or the tables in a JSON document."""
    if re.match(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*[{#/]", _uncommented(text.start)):
        lines = ((number, line) for number, line in text.lines() if line[:1] == "{" or _uncommented(line).strip())
        if options.query:
            return [for_query(text.name, (line for _, line in lines))]
        return [records_grid(((number, _parsed(line, text.name, number)) for number, line in lines), text.name, "line")]
    whole = _uncommented(text.whole())
    document = _parsed(whole, text.name, 1)
    if options.query and not options.sheet:
        return [for_query(text.name, [whole])]
    return document_grids(document, text.name, options)


def for_query(name: str, lines: Iterable[str]) -> Grid:
    """Return a grid that DuckDB reads as JSON for --query, with its lists and objects whole.

    Only dates in ISO form are taken as dates.
    """

    def native(con: DuckDBPyConnection, folder: Path) -> DuckDBPyRelation:
        path = folder / "file.json"
        with path.open("w", encoding="utf-8") as copy:
            copy.writelines(f"{line}\n" for line in lines)
        formats = {"date_format": "%Y-%m-%d", "timestamp_format": "%Y-%m-%d %H:%M:%S"}
        return con.read_json(str(path), sample_size=-1, maximum_object_size=path.stat().st_size + 1, **formats)  # type: ignore[arg-type]

    return Grid(name, [], iter(()), typed=True, native=native)


def _parsed(text: str, name: str, line: int) -> Any:
    """Parse JSON that begins at the given line of the file `name`."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise IngestError(f"{name} line {line + error.lineno - 1} is not valid JSON: {error.msg}. Fix it.") from error
    except RecursionError as error:
        raise too_deep(name) from error
