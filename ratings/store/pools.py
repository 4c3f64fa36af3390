"""Looking up pools."""

import json
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from ratings.errors import UsageError
from simulate.errors import unknown


class Pool(NamedTuple):
    """A row of the table `pools`."""

    name: str
    game: str
    source: str
    kind: str
    revision: int
    details: dict[str, Any]


def all_pools(con: DuckDBPyConnection) -> dict[str, Pool]:
    """Every pool, by name."""
    rows = con.execute("SELECT pool, game, source, kind, revision, details FROM pools ORDER BY pool").fetchall()
    return {row[0]: Pool._make((*row[:-1], json.loads(row[-1] or "{}"))) for row in rows}


def find_pool(con: DuckDBPyConnection, name: str) -> Pool:
    """The pool called `name`, or an error that suggests one."""
    pools = all_pools(con)
    if not pools:
        raise UsageError(f"unknown pool '{name}'. The database has none yet: load one with 'ratings ingest file'.")
    if name not in pools:
        raise UsageError(unknown("pool", name, pools))
    return pools[name]
