"""Reading pandas frames."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ingest.errors import IngestError
from ingest.io.text import encodable
from ingest.options import Options
from ingest.tables.as_text import text_chunks
from ingest.tables.grid import CHUNK_ROWS, Grid
from ingest.tables.judge import choose_reading
from ingest.tables.reshape.nested import records_grid
from ingest.tables.sample import Sample
from ingest.tables.usual import is_header

FRAME = "the frame"

_IDS = ("winner", "loser", "player1", "player2", "player", "team", "match", "id")


def read_frame(frame: pd.DataFrame, options: Options) -> Grid:
    """Return the table in a frame. A named level of its index counts as a column. Rows are counted from 1."""
    columns = [
        frame.index.get_level_values(level).to_series()
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in list(frame.columns)
    ]
    columns += [column for _, column in frame.items()]
    header = [str(column.name).strip() for column in columns]
    if any(_holds_lists(column) for column in columns) and not is_header(header, options.columns):
        records = (dict(zip(header, map(_plain, row), strict=True)) for row in zip(*columns, strict=True))
        table = pd.DataFrame({name: column.to_numpy() for name, column in zip(header, columns, strict=True)})
        return records_grid(enumerate(records, 1), FRAME, "row")._replace(native=lambda con, _: con.from_df(table))
    starts = range(0, len(frame), CHUNK_ROWS)
    chunks = text_chunks([_array(column.iloc[start : start + CHUNK_ROWS]) for column in columns] for start in starts)
    grid = Grid(FRAME, header, chunks, "row", typed=True)
    if not options.query and (rounded := [index for index, column in enumerate(columns) if _rounded(column)]):
        sample = Sample(grid, options)
        grid = sample.grid
        try:
            roles = choose_reading(sample).reading.columns
        except IngestError:
            return grid  # reading it says what is wrong
        rounded_ids = [index for role in _IDS for index in roles.get(role, ()) if index in rounded]
        if rounded_ids:
            raise IngestError(
                f"{FRAME} has ids under '{header[rounded_ids[0]]}' that are too long for floats, so digits may be "
                "lost. Read that column as text, with dtype=str."
            )
    return grid


def _holds_lists(column: "pd.Series[Any]") -> bool:
    return column.dtype == object and any(map(pd.api.types.is_list_like, column.iloc[:100]))


def _plain(value: Any) -> Any:
    """Convert a cell to what JSON would hold: dictionaries, lists and text."""
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    return [_plain(item) for item in value] if pd.api.types.is_list_like(value) else _object_text(value)


def _rounded(column: "pd.Series[Any]") -> bool:
    """Return whether a column of floats has numbers so large that the next whole number is the same float."""
    if pd.api.types.infer_dtype(getattr(column.dtype, "categories", column)) != "floating":
        return False
    values = np.abs(np.asarray(column.dropna()))
    return bool((values + 1 == values).any())


def _array(column: "pd.Series[Any]") -> pa.Array:
    """Convert a column to Arrow, as text if its cells are of mixed types."""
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
    """Convert a cell of any type to text. 7 and 7.0 must be one player, and a time must not be cut to its day."""
    if pd.api.types.is_list_like(value) or pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return text if text.isascii() else encodable(text)
