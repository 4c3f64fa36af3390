"""Read-only SQL."""

import json

import duckdb
import pandas as pd

from ratings.errors import UsageError, public
from ratings.store.database import Location, reading


@public
def sql(query: str, *, db: Location = None) -> pd.DataFrame:
    """Run a read-only query. JSON columns, such as a measure's `details`, come back as Python objects."""
    with reading(db) as con:
        try:
            result = con.execute(query)
            if result is None or not result.description:
                raise UsageError('the query is empty. Try: ratings sql "SHOW TABLES"')
            kinds = [str(column[1]) for column in result.description]
            table = result.to_arrow_table()
        except duckdb.Error as error:
            if "read-only mode" in str(error):
                raise UsageError("'ratings sql' only reads. Change the database with a DuckDB client.") from error
            raise UsageError(f"the query failed. {str(error).strip()}") from error
    columns = {}
    for name, kind, column in zip(table.column_names, kinds, table.columns, strict=True):
        while name in columns:
            name += "_"
        values = column.to_pylist(maps_as_pydicts="strict") if kind == "JSON" or kind.startswith("MAP") else None
        if kind == "JSON":
            values = [None if text is None else json.loads(text) for text in values or []]
        if values is not None:
            columns[name] = pd.Series(values, dtype=object)
        elif kind.endswith(("INT", "INTEGER")):  # pandas would turn whole numbers beside a null into floats
            columns[name] = pd.Series(pd.array([None if x is None else int(x) for x in column.to_pylist()]))
        else:
            columns[name] = column.to_pandas()
    return pd.DataFrame(columns)
