"""The way out for any other shape: SQL over a table, which the query sees as `file`."""

import contextlib
import functools
import re
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ingest.errors import IngestError
from ingest.io.temp_folders import scratch_folder
from ingest.tables.as_text import typed_grid
from ingest.tables.grid import CHUNK_ROWS, Grid
from ingest.tables.headers import quoted_list, unique_names

MAX_ROWS = 2_000_000  # of a query's result, unless the table is so big that MAX_GROWTH allows more
MAX_GROWTH = 100  # rows of the result for each row of the table

# A column takes the first type whose pattern fits all its cells. So 007 stays apart from 7, and no date is guessed.
_TYPES = {
    "BIGINT": r"0|-?[1-9]\d{0,17}",
    "DOUBLE": r"[-+]?(0|[1-9]\d{0,14})(\.\d+)?",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?",
    "BOOLEAN": r"(?i)true|false",
}
_CLEAR_DECIMAL = r"^[-+]?0\.|\.(\d\d?|\d{4,})$"  # in 1.200 the point may set off thousands, but not in these


@contextlib.contextmanager
def scratch_database() -> Iterator[tuple[DuckDBPyConnection, Path]]:
    """Open a database in memory, and the folder that it spills to."""
    with (
        scratch_folder() as folder,
        duckdb.connect(config={"memory_limit": "700MB", "temp_directory": str(folder)}) as con,
    ):
        con.execute("SET enable_progress_bar = false")
        yield con, folder


def queried(grid: Grid, query: str) -> Grid:
    """Return the result of a query, which can read nothing but the table, and write nothing."""
    return typed_grid(grid.name, _results(grid, query))._replace(unit="result row", typed=grid.typed)


def _results(grid: Grid, query: str) -> Iterator[pa.RecordBatch]:
    """Yield an empty batch that shows the columns of a query's result, and then its rows."""
    with scratch_database() as (con, folder):
        try:
            con.execute("SET TimeZone = 'UTC'")
            if grid.native:
                grid.native(con, folder).create("file")
            else:
                _create_table(con, grid)
            con.execute("SET enable_external_access = false; SET lock_configuration = true")
            if [statement.type for statement in con.extract_statements(query)][-1:] != [duckdb.StatementType.SELECT]:
                raise IngestError(f"--query takes a SELECT, such as: SELECT * FROM file. Fix that for {grid.name}.")
            most = max(MAX_ROWS, MAX_GROWTH * len(con.table("file")))
            result = con.sql(query)
            result.limit(most + 1).create("query_result")
            if len(con.table("query_result")) > most:
                raise IngestError(f"{grid.name}: the query makes more than {most:,} rows, the limit. Check its joins.")
            reader = con.table("query_result").to_arrow_reader(CHUNK_ROWS)
            yield pa.RecordBatch.from_pylist([], schema=reader.schema).rename_columns(result.columns)
            yield from (batch.rename_columns(result.columns) for batch in reader)
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".!")
            message = f"{grid.name}: the query failed. {cause}."
            with contextlib.suppress(duckdb.Error):
                message += f" The table 'file' has the columns {quoted_list(con.table('file').columns)}."
            raise IngestError(message) from error


def _create_table(con: DuckDBPyConnection, grid: Grid) -> None:
    """Create the table `file`, with null for a blank cell and with types where they are beyond doubt."""
    names = [sql_name(name) for name in unique_names(grid.header)]
    con.execute(f"CREATE TABLE cells ({', '.join(f'{name} VARCHAR' for name in names)})")
    for chunk in grid.chunks:
        if chunk.overlong is not None and chunk.overlong.any():
            record = chunk.records[chunk.overlong.argmax()]
            raise IngestError(f"{grid.name} {grid.unit} {record} has more cells than the header. Put names in quotes.")
        columns = pa.table({f"c{column}": chunk.columns[column] for column in range(len(names))})
        con.from_arrow(columns).project("nullif(trim(COLUMNS(*)), '')").insert_into("cells")
    typed = [f"{name}::{_type_of(con, name, grid.typed)} AS {name}" for name in names]
    con.execute(f"CREATE TABLE file AS SELECT {', '.join(typed)} FROM cells; DROP TABLE cells")


def _type_of(con: DuckDBPyConnection, column: str, has_decimal_point: bool) -> str:
    """Return the type that fits all the cells in a column of the table `cells`."""
    tests = {
        kind: f"bool_and(regexp_full_match({column}, '{pattern}') AND try_cast({column} AS {kind}) NOTNULL)"
        for kind, pattern in _TYPES.items()
    }
    if not has_decimal_point:
        tests["DOUBLE"] += f" AND bool_or(regexp_matches({column}, '{_CLEAR_DECIMAL}'))"
    [fits] = con.execute(f"SELECT {', '.join(tests.values())} FROM cells WHERE {column} NOTNULL").fetchall()
    return next((kind for kind, does_fit in zip(tests, fits, strict=True) if does_fit), "VARCHAR")


def sql_name(name: str) -> str:
    """Return a column's name as a query must write it."""
    if re.fullmatch(r"[A-Za-z]\w*", name) and name.lower() not in _keywords():
        return name
    return '"' + name.replace('"', '""') + '"'


@functools.cache
def _keywords() -> set[str]:
    with duckdb.connect() as con:
        rows = con.sql("SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'").fetchall()
    return {keyword for (keyword,) in rows}
