"""Read-only SQL.

A read-only connection guards the database, but no other file. So DuckDB's parser is first asked what each statement is,
and what any statement within it is.
"""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import duckdb
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store.database import Location, reading

_ONLY_READS = "'ratings sql' only reads. Save its rows with --format csv, or change the database with a DuckDB client."

# The types of statement that write nothing themselves. MULTI is a PIVOT.
_READING_TYPES = {"SELECT", "MULTI", "CALL", "PRAGMA", "EXECUTE", "TRANSACTION"}
# The functions and pragmas that can write files all the same, and the words in the name of a setting that can.
_WRITING_CALLS = {"enable_logging", "enable_profile", "enable_profiling", "import_database"}
_WRITING_SETTINGS = {"output", "log", "logging", "profile", "profiling"}


class _Token(NamedTuple):
    """A word or sign of a statement, in lower case, and the offset of its first byte."""

    word: str
    start: int


@public
def sql(query: str, *, db: Location = None) -> pd.DataFrame:
    """Run a query on the database. A statement that would write, to the database or to a file, is refused.

    Args:
        query: One or more statements in DuckDB's SQL, of which the last gives the rows.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        The rows, with the query's columns. JSON, such as a measure's `details`, comes back as Python objects.

    Example:
        ratings.sql("SELECT game, value FROM measures WHERE method = 'elo-fit'")
    """
    with reading(db) as con:
        types, table = _run_query(con, query)
    return _as_frame(types, table)


def _run_query(con: DuckDBPyConnection, query: str) -> tuple[list[str], pa.Table]:
    """Run a query that only reads. Return DuckDB's type of each column, and the rows."""
    try:
        if _any_writes(con, con.extract_statements(query)):
            raise UsageError(_ONLY_READS)
        result = con.sql(query) if query.strip("; \n") else None
        if result is None:
            raise UsageError('the query gives no rows. Try: ratings sql "SHOW TABLES"')
        return [str(sql_type) for sql_type in result.types], result.to_arrow_table()
    except duckdb.Error as error:
        if "read-only mode" in str(error):
            raise UsageError(_ONLY_READS) from error
        raise UsageError(f"the query failed. {str(error).strip()}") from error


def _any_writes(con: DuckDBPyConnection, statements: list[duckdb.Statement]) -> bool:
    return any(_writes(con, statement) for statement in statements)


def _writes(con: DuckDBPyConnection, statement: duckdb.Statement) -> bool:
    """Return whether a statement, or one within it, could write to the database or to a file."""
    text = statement.query.encode()
    tokens = _tokens(text)
    words = [token.word for token in tokens]
    if _calls_a_writer(words) or any(_any_writes(con, _parsed(con, inner)) for inner in _copy_clauses(text, tokens)):
        return True
    match statement.type.name:
        case "EXPLAIN" | "PREPARE":  # the statement that is wrapped is the longest tail that parses
            tails = (_parsed(con, text[token.start :]) for token in tokens[1:])
            return _any_writes(con, next((tail for tail in tails if tail), []))
        case "CREATE":
            scope = words[3] if words[1:3] == ["or", "replace"] else words[1]
            return scope not in ("temp", "temporary")
        case "SET":
            name = " ".join(itertools.takewhile(lambda word: word not in ("=", "to"), words))
            return words[1] != "variable" and not _WRITING_SETTINGS.isdisjoint(re.split("[ _]", name))
        case "LOAD":  # INSTALL has this type too
            return words[0] != "load"
        case other:
            return other not in _READING_TYPES or words[:1] == ["import"]


def _tokens(text: bytes) -> list[_Token]:
    """Split a statement with DuckDB's tokenizer, which leaves out comments. A string is just its opening quote."""
    starts = [start for start, _ in duckdb.tokenize(text.decode())]
    tokens = []
    for start, end in itertools.pairwise([*starts, len(text)]):
        if word := re.search(r'\w+|[^\s"]', text[start:end].decode(errors="replace")):
            tokens.append(_Token(word[0].lower(), start))
    return tokens


def _calls_a_writer(words: list[str]) -> bool:
    """Return whether a statement's words call a function or pragma that can write files."""
    return any(
        (word in _WRITING_CALLS and following == "(") or (word == "pragma" and following in _WRITING_CALLS)
        for word, following in itertools.pairwise(words)
    )


def _copy_clauses(text: bytes, tokens: list[_Token]) -> Iterator[bytes]:
    """Yield what stands in each pair of brackets that opens with the word COPY. WITH can hold a statement there."""
    openings = []
    for token, following in itertools.zip_longest(tokens, tokens[1:]):
        if token.word == "(":
            openings.append(following)
        elif token.word == ")":
            first = openings.pop()
            if first.word == "copy":
                yield text[first.start : token.start]


def _parsed(con: DuckDBPyConnection, text: bytes) -> list[duckdb.Statement]:
    """Return the statements in a piece of a query, or none if it does not parse on its own."""
    with contextlib.suppress(duckdb.ParserException):
        return con.extract_statements(text.decode())
    return []


def _as_frame(types: list[str], table: pa.Table) -> pd.DataFrame:
    """Turn a query's rows into a frame. A column whose name is taken gets an underscore after it."""
    columns = {}
    for name, sql_type, column in zip(table.column_names, types, table.columns, strict=True):
        while name in columns:
            name += "_"
        columns[name] = _as_series(column, sql_type)
    return pd.DataFrame(columns)


def _as_series(column: pa.ChunkedArray, sql_type: str) -> pd.Series:
    """Convert a column without loss. Left to itself, pandas would turn whole numbers beside a null into floats."""
    if sql_type == "JSON":
        return pd.Series([None if text is None else json.loads(text) for text in column.to_pylist()], dtype=object)
    if sql_type == "INTERVAL":
        return pd.Series([None if span is None else _iso_duration(span) for span in column.to_pylist()], dtype="str")
    if sql_type.endswith("HUGEINT"):  # which sum() gives
        numbers = [None if value is None else int(value) for value in column.to_pylist()]
        return pd.Series(numbers, dtype=object).convert_dtypes()
    if pa.types.is_nested(column.type):
        return pd.Series(column.to_pylist(maps_as_pydicts="strict"), dtype=object)
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.float64())
    nullable: pd.api.extensions.ExtensionDtype | None = None
    if column.null_count and pa.types.is_integer(column.type):
        nullable = pd.Int64Dtype()
    elif column.null_count and sql_type == "BOOLEAN":
        nullable = pd.BooleanDtype()
    series: pd.Series = column.to_pandas(types_mapper=lambda _: nullable)
    return series.astype("str") if sql_type == "VARCHAR" else series


def _iso_duration(span: pa.MonthDayNano) -> str:
    return f"P{span.months}M{span.days}DT{span.nanoseconds / 1e9:g}S"
