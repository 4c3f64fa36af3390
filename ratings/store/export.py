"""Writing a pool as a table that the readers load back equal."""

import itertools
import os
from pathlib import Path

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.batches import ATTRIBUTES, PLAYER
from ingest.io.temp_folders import scratch_folder
from ingest.tables.columns import ESCAPED
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.store.database import MEMORY_LIMIT, Location, reading
from ratings.store.pools import Pool, find_pool

_FORMATS = {".csv": "FORMAT csv", ".csv.gz": "FORMAT csv, COMPRESSION gzip", ".parquet": "FORMAT parquet"}
_OF_POOL = "JOIN pools USING (pool) WHERE pool = $pool"
_ROWS = {
    "matches": (
        ["stored_id", "game", *(field.name for field in PLAYER), *ATTRIBUTES.names],
        f"(SELECT *, match_id AS stored_id FROM matches) JOIN participants USING (arrival) {_OF_POOL}",
        "arrival, seat, place, player",
    ),
    "ratings": (
        ["game", "as_of", "player", "rating", "games", "deviation", "name"],
        f"ratings {_OF_POOL} AND system = 'listed'",
        "as_of, ratings.rating DESC, player",  # by the number, not by its text in CSV
    ),
    "histogram": (["game", "as_of", "low", "high", "players"], f"histograms {_OF_POOL}", "as_of, low"),
}
_TEXTS = ("stored_id", "game", "player", "team", "time_control", "variant", "event", "round", "name", "currency")
_FORMULA = r"'^[=+@\t\r-].'"


def write_pool(con: DuckDBPyConnection, pool: Pool, path: Path) -> int:
    """Write `pool` to the new file `path`, and count its rows."""
    ending = next((ending for ending in _FORMATS if path.name.lower().endswith(ending)), None)
    if ending is None:
        raise UsageError(f"cannot tell the format of {path}. End its name with {', '.join(_FORMATS)}.")
    if path.exists():
        raise UsageError(f"{path} exists. Delete it, or give another path.")
    names, source, order = _ROWS[pool.kind]
    columns = {name: f'"{name}"' for name in names}
    con.execute(f"SET memory_limit = '{MEMORY_LIMIT}'")
    if ending != ".parquet":
        texts = [name for name in names if name in _TEXTS]
        tests = ", ".join(f"bool_or(regexp_matches({name}, {_FORMULA}))" for name in texts)
        risky = con.execute(f"SELECT {tests} FROM {source}", {"pool": pool.name}).fetchall()[0]
        for name in itertools.compress(texts, risky):  # a spreadsheet would run a formula
            columns[name] = f"""'''' || {name} AS "{name}{ESCAPED}" """
        if "rating" in columns:  # a fourth decimal shows that the point does not set off thousands
            columns["rating"] = r"regexp_replace(rating::VARCHAR, '(\.\d{3})$', '\10') AS rating"
    query = f"SELECT {', '.join(columns.values())} FROM {source} ORDER BY {order}"
    try:
        with scratch_folder(path.absolute().parent) as folder:
            draft = folder / "pool"
            copy = f"COPY ({query}) TO $path ({_FORMATS[ending]})"
            rows = int(con.execute(copy, {"pool": pool.name, "path": str(draft)}).fetchall()[0][0])
            draft.replace(path)
    except (OSError, duckdb.IOException) as error:
        raise DataError(f"cannot write {path}: {getattr(error, 'strerror', error)}. Give another path.") from error
    return rows


@public
def export(pool: str, path: str | os.PathLike[str], *, db: Location = None) -> pd.DataFrame:
    """Write a pool to a new .csv, .csv.gz or .parquet file that loads back equal. Returns `pool, path, rows`."""
    with reading(db) as con:
        rows = write_pool(con, find_pool(con, pool), Path(path).expanduser())
    return pd.DataFrame({"pool": [pool], "path": [os.fspath(path)], "rows": [rows]})
