"""Tables whose columns have types: Parquet, JSON, JSON Lines and pandas frames."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ingest.errors import IngestError, Unrecognised
from ingest.grids import CHUNK_ROWS, Chunk, Grid, chunked, grid_of
from ingest.options import Options
from ingest.roles import find_roles, is_header
from ingest.streams import damaged
from ingest.text import Text

MAX_DEPTH = 100
FRAME = "the frame"

_IDS = ("winner", "loser", "player1", "player2", "player", "team", "match", "id")

# Numbers stay as they are written, so that the player 7.0 or a long id is not changed.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def read_parquet(file: IO[bytes], name: str) -> Grid:
    """The table in a Parquet file."""

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            parquet = pyarrow.parquet.ParquetFile(file)
            yield pa.RecordBatch.from_pylist([], schema=parquet.schema_arrow)
            for batch in parquet.iter_batches(CHUNK_ROWS, use_threads=False):
                batch.validate(full=True)
                yield batch
        except (pa.ArrowException, OSError, ValueError) as error:
            raise damaged(name, error) from error

    source = batches()
    return Grid(name, next(source).schema.names, _chunks(batch.columns for batch in source), "row", typed=True)


def read_frame(frame: pd.DataFrame, options: Options) -> Grid:
    """The table in a frame. A named level of its index counts as a column. Rows are counted from 1."""
    headers = list(frame.columns)
    named = [at for at, name in enumerate(frame.index.names) if name is not None and name not in headers]
    columns = [frame.index.get_level_values(at).to_series() for at in named] + [column for _, column in frame.items()]
    header = [str(column.name).strip() for column in columns]
    for role, at in find_roles(header, options.columns, FRAME).columns.items():
        if role in _IDS and _rounded(columns[at]):
            raise IngestError(
                f"{FRAME} has ids under '{header[at]}' that are too long for floats, so digits may be lost. Read that "
                "column as text, with dtype=str."
            )
    starts = range(0, len(frame), CHUNK_ROWS)
    chunks = _chunks([_array(column.iloc[start : start + CHUNK_ROWS]) for column in columns] for start in starts)
    return Grid(FRAME, header, chunks, "row", typed=True)


def _rounded(column: "pd.Series[Any]") -> bool:
    """Whether a column of floats has numbers so large that the next whole number is the same float."""
    if pd.api.types.infer_dtype(getattr(column.dtype, "categories", column)) != "floating":
        return False
    values = np.abs(np.asarray(column.dropna()))
    return bool((values + 1 == values).any())


def _array(column: "pd.Series[Any]") -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _array(column.cat.categories.to_series()).take(
            pa.array(column.cat.codes.to_numpy(), mask=column.isna().to_numpy())
        )
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        with contextlib.suppress(pa.ArrowException, TypeError, ValueError):
            values = pa.array(column, from_pandas=True)
            return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    return pa.array(map(_object_text, column), pa.string())


def _object_text(value: Any) -> str:
    """A cell among others of any type. 7 and 7.0 must be one player, and a time must not be cut to its day."""
    if pd.api.types.is_list_like(value) or pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return _cell(value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value))


def _chunks(batches: Iterable[list[pa.Array]]) -> Iterator[Chunk]:
    done = 0
    for columns in batches:
        yield Chunk([_as_text(column) for column in columns], np.arange(1, len(columns[0]) + 1) + done)
        done += len(columns[0])


def _as_text(column: pa.Array) -> pa.Array:
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    elif pa.types.is_floating(column.type):  # ids beside a blank become floats, and must not turn into 1e+10
        column = column.cast(pa.float64())
        column = pc.if_else(pc.is_nan(column), None, column)
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
        column = pc.coalesce(digits, column.cast(pa.string()))
    try:
        return pc.fill_null(column.cast(pa.string()), "")
    except pa.ArrowException:  # lists and the like play no role
        return pa.repeat("", len(column))


def read_json(text: Text, options: Options) -> Grid:
    """The table in JSON Lines, or in JSON: an array of objects or of rows, alone or in an object."""
    if re.match(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", text.start):
        lines = ((number, _parsed(line, text.name, number)) for number, line in text.lines() if line.strip())
        return _from_objects(lines, text.name, options, "line")
    document = _parsed(text.whole(), text.name, 1)
    if isinstance(document, dict):
        document = _array_in(document, text.name, options)
    if document and all(isinstance(row, list) for row in document):
        rows = ((number, [_cell(value) for value in row]) for number, row in enumerate(document, 1))
        return grid_of(rows, text.name, options, "row")._replace(typed=True)
    return _from_objects(enumerate(document, 1), text.name, options, "record")


def _parsed(text: str, name: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise IngestError(f"{name} line {line + error.lineno - 1} is not valid JSON: {error.msg}. Mend it.") from error
    except RecursionError as error:
        raise _too_deep(name) from error


def _too_deep(name: str) -> IngestError:
    return IngestError(f"{name} is nested more than {MAX_DEPTH} deep. Save the results as a flat table.")


def _array_in(document: dict[str, Any], name: str, options: Options) -> list[Any]:
    """The records that an object holds: one array under a key, columns side by side, or itself."""
    arrays = {key: value for key, value in document.items() if isinstance(value, list)}
    if is_header(list(arrays), options.columns) and len({len(values) for values in arrays.values()}) == 1:
        return [dict(zip(arrays, values, strict=True)) for values in zip(*arrays.values(), strict=True)]
    if {"columns", "data"} <= arrays.keys():
        return [arrays["columns"], *arrays["data"]]
    tables = {key: rows for key, rows in arrays.items() if rows and isinstance(rows[0], dict)}
    fitting = [key for key, rows in tables.items() if is_header(list(_flat(rows[0], name)), options.columns)]
    if len(fitting) > 1:
        raise IngestError(f"{name} holds tables under both '{fitting[0]}' and '{fitting[1]}'. Save each on its own.")
    if fitting or (tables and not is_header(list(document), options.columns)):
        return tables[(fitting or list(tables))[0]]
    return [document]


def _from_objects(records: Iterable[tuple[int, Any]], name: str, options: Options, unit: str) -> Grid:
    def flattened() -> Iterator[tuple[int, dict[str, str]]]:
        for number, record in records:
            if not isinstance(record, dict):
                raise IngestError(f"{name} {unit} {number} is not an object. Give each result an object of its own.")
            yield number, _flat(record, name)

    rows = flattened()
    top = list(itertools.islice(rows, CHUNK_ROWS))
    header = list(dict.fromkeys(key for _, record in top for key in record))
    if not header:
        raise Unrecognised(f"{name} holds no records. Check that it is the right file.")
    roles = find_roles(header, options.columns, name).columns
    used, known = [header[index] for index in sorted(set(roles.values()))], set(header)

    def cells(number: int, record: dict[str, str]) -> tuple[int, list[str]]:
        if not known.issuperset(record):
            header.extend(key for key in record if key not in known)
            known.update(record)
            if find_roles(header, options.columns, name).columns != roles:
                raise IngestError(
                    f"{name} {unit} {number} brings a new key, '{header[-1]}'. Add it to the first record."
                )
        return number, [record.get(key, "") for key in used]

    return Grid(name, used, chunked(itertools.starmap(cells, itertools.chain(top, rows)), len(used)), unit, typed=True)


def _flat(record: dict[str, Any], name: str, prefix: str = "", depth: int = 0) -> dict[str, str]:
    """An object's values, with those of the objects in it under keys such as `white.name`."""
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    flat: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, name, f"{prefix}{key}.", depth + 1)
        elif not isinstance(value, list):
            flat[_cell(prefix + key)] = _cell(value)
    return flat


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    return str(value).lower() if isinstance(value, bool) else ""
