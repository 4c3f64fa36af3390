"""Dropping and renaming pools, inside the caller's transaction."""

from duckdb import DuckDBPyConnection

from ratings.store.sources import follow_rename, forget_feeders

_TABLES = ("matches", "ratings", "histograms", "aliases", "measures", "ingests", "pools")


def drop_pool(con: DuckDBPyConnection, name: str) -> None:
    """Delete a pool with its matches, ratings, measures and loads. A pool that does not exist is no error."""
    con.execute("DELETE FROM participants WHERE arrival IN (SELECT arrival FROM matches WHERE pool = ?)", [name])
    for table in _TABLES:
        con.execute(f"DELETE FROM {table} WHERE pool = ?", [name])
    forget_feeders(con, name)


def rename_pool(con: DuckDBPyConnection, name: str, new_name: str) -> None:
    """Give a pool a name that no other has."""
    for table in _TABLES:
        con.execute(f"UPDATE {table} SET pool = ? WHERE pool = ?", [new_name, name])
    follow_rename(con, name, new_name)
