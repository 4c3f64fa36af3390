"""Nested records as a flat table: `white.name` for a key within an object, `players[2].score` for one within a list."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ingest.errors import IngestError, Unrecognised
from ingest.io.text import encodable
from ingest.tables.grid import CHUNK_ROWS, Chunk, Grid, LazyColumns
from ingest.tables.headers import parse

MAX_DEPTH = 100
MAX_KEYS = 20_000

Record = dict[str, Any]
Flat = dict[str, str]


def too_deep(name: str) -> IngestError:
    """Return the error for a document that nests without end."""
    return IngestError(f"{name} is nested more than {MAX_DEPTH} deep. Save the results as a flat table.")


def flat(record: Record, name: str, prefix: str = "", depth: int = 0) -> Flat:
    """Flatten an object into cells. Of its lists, only those are kept that could hold players or their results."""
    if depth > MAX_DEPTH:
        raise too_deep(name)
    cells: Flat = {}
    for key, value in record.items():
        key = prefix + key if key.isascii() else cell(prefix + key)
        if isinstance(value, dict):
            cells |= flat(value, name, f"{key}.", depth + 1)
        elif not isinstance(value, list):
            cells[key] = cell(value)
        elif value and _of_players(key, value[0]):
            cells |= flat({f"[{n}]": item for n, item in enumerate(value, 1)}, name, key, depth + 1)
    return cells


def _of_players(key: str, first: Any) -> bool:
    """Return whether a list could hold players or their results, by its key and its first item."""
    header = parse(key)
    named = isinstance(first, dict) and any(parse(inner).noun == "name" and inner != "id" for inner in first)
    return header.noun != "other" or "set" in header.words or (named and "]" not in key)


def cell(value: Any) -> str:
    """Return a value as the text of a cell."""
    if isinstance(value, str):
        return value if value.isascii() else encodable(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list | None) or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _chunk(batch: list[tuple[int, Flat]], header: list[str]) -> Chunk:
    def column(index: int) -> pa.Array:
        key = header[index]
        return pa.array([record.get(key, "") for _, record in batch], pa.string())

    return Chunk(LazyColumns(len(header), column), np.array([number for number, _ in batch]))


def records_grid(records: Iterable[tuple[int, Any]], name: str, unit: str) -> Grid:
    """Return the table of some objects, each with its number. The first chunk must show all the keys that matter."""

    def flattened() -> Iterator[tuple[int, Flat]]:
        for number, record in records:
            if not isinstance(record, dict):
                raise IngestError(f"{name} {unit} {number} is not an object. Give each result an object of its own.")
            yield number, flat(record, name)

    rows = flattened()
    top = list(itertools.islice(rows, CHUNK_ROWS))
    known = dict.fromkeys(itertools.chain.from_iterable(record for _, record in top))
    if not known:
        raise Unrecognised(f"{name} holds no records. Check that it is the right file.")
    if len(known) > MAX_KEYS:
        raise Unrecognised(f"{name} has more than {MAX_KEYS:,} different keys. Save the results as a flat table.")
    header = list(known)

    def chunks(batch: list[tuple[int, Flat]]) -> Iterator[Chunk]:
        while batch:
            yield _chunk(batch, header)
            batch = list(itertools.islice(rows, CHUNK_ROWS))
            for number, record in batch:
                for key in record.keys() - known.keys():
                    if parse(key).noun != "other" or re.search(r"(?i)date|time|status|draw|round", key):
                        raise IngestError(
                            f"{name} {unit} {number} brings a new key, '{key}'. Add it to the first record."
                        )
                    known[key] = None

    is_nested = any("." in key or "[" in key for key in header)
    return Grid(name, header, chunks(top), unit, typed=True, flattened=is_nested)
