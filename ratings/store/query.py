"""Read-only SQL."""

import itertools
import json
import re

import duckdb
import pandas as pd
import pyarrow as pa

from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store.database import Location, reading

_ONLY_READS = "'ratings sql' only reads. Save its rows with --format csv, or change the database with a DuckDB client."
_MAY_READ = {
    "SELECT",
    "MULTI",
    "EXPLAIN",
    "PRAGMA",
    "CALL",
    "SET",
    "CREATE",
    "PREPARE",
    "EXECUTE",
    "TRANSACTION",
    "LOAD",
}
# What writes all the same. A COPY may stand inside an EXPLAIN or a WITH, and logs and profiles can go to files.
_WRITES = re.compile(
    r"\bcopy .* to '|\bcopy (\(|\S+ to )|\b(export|import) database\b|\benable_(logging|profil\w+)\b|^(force )?install "
    r"|^(explain .*)?create (?!(or replace )?temp(orary)? )|^(set|pragma) (?!variable )(\w+ )?\w*(output|path|log)"
)


@public
def sql(query: str, *, db: Location = None) -> pd.DataFrame:
    """Run a read-only query. JSON columns, such as a measure's `details`, come back as Python objects."""
    with reading(db) as con:
        try:
            if any(map(_writes, con.extract_statements(query))):
                raise UsageError(_ONLY_READS)
            result = con.sql(query) if query.strip("; \n") else None
            if result is None:
                raise UsageError('the query gives no rows. Try: ratings sql "SHOW TABLES"')
            kinds, table = [str(kind) for kind in result.types], result.to_arrow_table()
        except duckdb.Error as error:
            if "read-only mode" in str(error):
                raise UsageError(_ONLY_READS) from error
            raise UsageError(f"the query failed. {str(error).strip()}") from error
    columns = {}
    for name, kind, column in zip(table.column_names, kinds, table.columns, strict=True):
        while name in columns:
            name += "_"
        columns[name] = _series(column, kind)
    return pd.DataFrame(columns)


def _writes(statement: duckdb.Statement) -> bool:
    """A read-only connection guards the database, but no other file."""
    text = statement.query.encode()
    starts = [start for start, _ in duckdb.tokenize(statement.query)]
    tokens = (text[start:end].decode(errors="replace") for start, end in itertools.pairwise([*starts, len(text)]))
    words = " ".join(word for token in tokens for word in re.findall(r"\w+|\S", token.lower())[:1])
    return statement.type.name not in _MAY_READ or bool(_WRITES.search(words))


def _series(column: pa.ChunkedArray, kind: str) -> pd.Series:
    """A column of DuckDB's type `kind`. Left to itself, pandas would turn whole numbers beside a null into floats."""
    if kind == "JSON":
        return pd.Series([text and json.loads(text) for text in column.to_pylist()], dtype=object)
    if kind == "INTERVAL":
        spans = [span and f"P{span.months}M{span.days}DT{span.nanoseconds / 1e9:g}S" for span in column.to_pylist()]
        return pd.Series(spans, dtype="str")
    if pa.types.is_nested(column.type):
        return pd.Series(column.to_pylist(maps_as_pydicts="strict"), dtype=object)
    if kind.endswith("HUGEINT"):  # as sum() gives
        return pd.Series(
            [None if value is None else int(value) for value in column.to_pylist()], dtype=object
        ).convert_dtypes()
    column = column.cast(pa.float64()) if pa.types.is_decimal(column.type) else column
    nullable = pd.Int64Dtype() if pa.types.is_integer(column.type) else pd.BooleanDtype() if kind == "BOOLEAN" else None
    series: pd.Series = column.to_pandas(types_mapper=lambda _: nullable if column.null_count else None)
    return series.astype("str") if kind == "VARCHAR" else series
