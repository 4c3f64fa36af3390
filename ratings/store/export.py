"""Writing a pool as a table that the readers load back equal."""

import os
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.batches import ATTRIBUTES, PLAYER
from ingest.io.temp_folders import scratch_folder
from ingest.tables.vocabulary import ESCAPED
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.store.database import MEMORY_LIMIT, Location, reading
from ratings.store.pools import Pool, find_pool


class _Rows(NamedTuple):
    """The parts of the query that gives a pool's rows: its columns, what follows FROM, and what follows ORDER BY."""

    columns: list[str]
    source: str
    order: str


_FORMATS = {".csv": "FORMAT csv", ".csv.gz": "FORMAT csv, COMPRESSION gzip", ".parquet": "FORMAT parquet"}
_OF_POOL = "JOIN pools USING (pool) WHERE pool = $pool"
_ROWS_BY_KIND = {
    "matches": _Rows(
        ["stored_id", "game", *PLAYER.names, *ATTRIBUTES.names],
        f"(SELECT *, match_id AS stored_id FROM matches) JOIN participants USING (arrival) {_OF_POOL}",
        "arrival, seat, place, player",
    ),
    "ratings": _Rows(
        ["game", "as_of", "player", "rating", "games", "deviation", "name"],
        f"ratings {_OF_POOL} AND system = 'listed'",
        "as_of, ratings.rating DESC, player",  # by the number, not by its text in CSV
    ),
    "histogram": _Rows(["game", "as_of", "low", "high", "players"], f"histograms {_OF_POOL}", "as_of, low"),
}
_FORMULA = r"^[=+@\t\r-]."  # a cell that a spreadsheet would run
_TEXTS = ("stored_id", "game", *(field.name for field in (*PLAYER, *ATTRIBUTES) if field.type == "string"))


@public
def export(pool: str, path: str | os.PathLike[str], *, db: Location = None) -> pd.DataFrame:
    """Write a pool to a new file, which `ingest_file` loads back equal. Measures and aliases stay behind.

    Args:
        pool: The pool's name.
        path: The file to make. Its name must end in `.csv`, `.csv.gz` or `.parquet`.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        One row: `pool, path, rows`. A pool of matches gives the file a row for each player in each match.

    Example:
        ratings.export("club", "club.csv")
    """
    with reading(db) as con:
        rows = _write_pool(con, find_pool(con, pool), Path(path).expanduser())
    return pd.DataFrame({"pool": [pool], "path": [os.fspath(path)], "rows": [rows]})


def _write_pool(con: DuckDBPyConnection, pool: Pool, path: Path) -> int:
    """Write `pool` to the new file `path`, which appears only when it is whole. Return the number of rows."""
    ending = next((ending for ending in _FORMATS if path.name.lower().endswith(ending)), None)
    if ending is None:
        raise UsageError(f"cannot tell the format of {path}. End its name with {', '.join(_FORMATS)}.")
    if path.exists():
        raise UsageError(f"{path} exists. Delete it, or give another path.")
    con.execute(f"SET memory_limit = '{MEMORY_LIMIT}'")
    rows = _ROWS_BY_KIND[pool.kind]
    columns = {name: f'"{name}"' for name in rows.columns}
    if ending != ".parquet":
        columns |= _csv_expressions(con, pool, rows)
    query = f"SELECT {', '.join(columns.values())} FROM {rows.source} ORDER BY {rows.order}"
    try:
        with scratch_folder(path.absolute().parent) as folder:
            draft = folder / "pool"
            copy = f"COPY ({query}) TO $path ({_FORMATS[ending]})"
            ((count,),) = con.execute(copy, {"pool": pool.name, "path": str(draft)}).fetchall()
            draft.replace(path)
    except (OSError, duckdb.IOException) as error:
        raise DataError(f"cannot write {path}: {getattr(error, 'strerror', error)}. Give another path.") from error
    return int(count)


def _csv_expressions(con: DuckDBPyConnection, pool: Pool, rows: _Rows) -> dict[str, str]:
    """Return the SQL for the columns that CSV cannot hold as they are, by the column's name."""
    texts = [name for name in rows.columns if name in _TEXTS]
    tests = ", ".join(f"bool_or(regexp_matches({name}, '{_FORMULA}'))" for name in texts)
    (has_formulas,) = con.execute(f"SELECT {tests} FROM {rows.source}", {"pool": pool.name}).fetchall()
    expressions = {}
    for name, has_formula in zip(texts, has_formulas, strict=True):
        if has_formula:
            expressions[name] = f"""'''' || {name} AS "{name}{ESCAPED}" """
    if "rating" in rows.columns:  # a fourth decimal shows that the point does not set off thousands
        expressions["rating"] = r"regexp_replace(rating::VARCHAR, '(\.\d{3})$', '\10') AS rating"
    return expressions
