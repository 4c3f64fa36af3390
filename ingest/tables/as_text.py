"""Columns that have types, as the text that every table is read from."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from ingest.tables.grid import Chunk, Grid
from ingest.tables.reshape.nested import records_grid
from ingest.tables.usual import is_header


def text_chunks(batches: Iterable[list[pa.Array]]) -> Iterator[Chunk]:
    """Yield a chunk for each batch of columns. Rows are counted from 1."""
    done = 0
    for columns in batches:
        yield Chunk([_as_text(column) for column in columns], np.arange(1, len(columns[0]) + 1) + done)
        done += len(columns[0])


def typed_grid(name: str, batches: Iterator[pa.RecordBatch]) -> Grid:
    """Return the table in some batches, of which the first is empty. Lists and structs are read as in JSON."""
    schema = next(batches).schema

    def native(con: DuckDBPyConnection, _: Path) -> DuckDBPyRelation:
        return con.from_arrow(pa.Table.from_batches(batches, schema))

    if any(pa.types.is_nested(field.type) for field in schema) and not is_header(schema.names, {}):
        batches, again = itertools.tee(batches)
        records = itertools.chain.from_iterable(batch.to_pylist() for batch in again)
        return records_grid(enumerate(records, 1), name, "row")._replace(native=native)
    return Grid(name, schema.names, text_chunks(batch.columns for batch in batches), "row", typed=True, native=native)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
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
