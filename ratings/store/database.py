"""Short-lived connections to the database.

Any open connection blocks a writer in another process, so callers hold none while they simulate or download.
"""

import contextlib
import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from ingest.io.temp_folders import scratch_folder, sweep
from ratings.errors import DataError, UsageError
from ratings.store import schema

log = logging.getLogger(__name__)

Location = str | os.PathLike[str] | None

MEMORY_LIMIT = "900MB"  # for the queries that go through a whole pool; DuckDB spills the rest to disk

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.2.0",  # so that older DuckDB clients open the file
    "autoinstall_known_extensions": False,
}
# DuckDB has one class of error for most failures to open a file, so these words of its messages tell them apart.
_SIGNS_OF_OTHER_FILE = ("not a valid DuckDB", "in-memory database", "sqlite_scanner")
# Windows says "another process" in the user's language. DuckDB adds its own words if it can name that process.
_SIGNS_OF_LOCK = ("set lock", "another process", "File is already open in")
_SECONDS_BETWEEN_TRIES = 0.1


class ScratchDatabase(os.PathLike[str]):
    """A database in memory. No file is made at its path, but checkpoints go beside that, as for any other."""

    def __init__(self, con: DuckDBPyConnection, folder: Path) -> None:
        self.con = con
        self._folder = folder

    def __fspath__(self) -> str:
        return str(self._folder / "memory")


@contextlib.contextmanager
def in_memory() -> Iterator[ScratchDatabase]:
    """Give an empty database for the length of the block. What outgrows the memory goes to a temporary folder."""
    with scratch_folder() as folder, duckdb.connect(config=_CONFIG | {"temp_directory": str(folder)}) as con:
        yield ScratchDatabase(con, folder)


def locate(db: Location) -> Path:
    """Return the database's path: `db`, else `RATINGS_DB`, else `./ratings.duckdb`."""
    return Path(db or os.environ.get("RATINGS_DB") or "ratings.duckdb").expanduser()


@contextlib.contextmanager
def reading(db: Location) -> Iterator[DuckDBPyConnection]:
    """Open a read-only connection to a database that exists. One of an older version is migrated first."""
    path = locate(db)
    if not (path.exists() or isinstance(db, ScratchDatabase)):
        raise DataError(f"there is no database at {path}. Run 'ratings ingest' to make one, or give --db.")
    with _connect(db, read_only=True) as con:
        if _version(con, path) == schema.current_version():
            yield con
            return
    with writing(db):  # migrates
        pass
    with _connect(db, read_only=True) as con:
        yield con


@contextlib.contextmanager
def writing(db: Location) -> Iterator[DuckDBPyConnection]:
    """Open a connection in a transaction that commits if the block ends well. The file is created or migrated first."""
    path = locate(db)
    with _connect(db, read_only=False) as con:
        version = _version(con, path)
        try:
            if version != schema.current_version():
                con.begin()
                if version is None:
                    schema.create(con)
                else:
                    schema.migrate(con, version)
                con.commit()
            con.begin()
            yield con
            con.commit()
        except (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.TransactionException) as error:
            raise DataError(f"cannot write to {path}: {_first_line(error)}. Nothing was stored.") from error


def _connect(db: Location, read_only: bool) -> DuckDBPyConnection:
    con = db.con.cursor() if isinstance(db, ScratchDatabase) else _open(locate(db), read_only)
    con.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return con


def _open(path: Path, read_only: bool) -> DuckDBPyConnection:
    """Open a database file, waiting for a while if another process has locked it.

    Only DuckDB may open the file: closing any other handle on it would end this process's lock on it.
    """
    if str(path) == ":memory:":
        raise UsageError("the database is a file, not :memory:. In Python, pass a frame in place of a pool instead.")
    if not read_only:
        _ensure_file(path)
    deadline = time.monotonic() + _lock_wait()
    announced = False
    while True:
        try:
            return _checked_for_file(duckdb.connect(path.absolute(), read_only=read_only, config=_CONFIG), path)
        except duckdb.ConnectionException as error:
            raise DataError(f"this program already has {path} open. Close that connection first.") from error
        except duckdb.Error as error:
            if any(sign in str(error) for sign in _SIGNS_OF_OTHER_FILE):
                raise _not_a_database(path) from error
            if not any(sign in str(error) for sign in _SIGNS_OF_LOCK):
                raise DataError(f"cannot open {path}: {_first_line(error)}. Check the path, or give --db.") from error
            if time.monotonic() >= deadline:
                raise DataError(f"{path} is locked by another process. Close it there and try again.") from error
            if not announced:
                log.info("Waiting for another process to release %s", path)
                announced = True
            time.sleep(_SECONDS_BETWEEN_TRIES)


def _ensure_file(path: Path) -> None:
    """Put a database with all its tables at `path`, unless a file is there.

    DuckDB makes an empty file and then fills it. A second run would refuse that file, and after a kill so would all.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists():
            sweep(target.parent)
            return
        with scratch_folder(target.parent) as folder:
            draft = folder / "draft.duckdb"
            with duckdb.connect(draft, config=_CONFIG) as con:
                con.begin()
                schema.create(con)
                con.commit()
                con.execute("CHECKPOINT")
            try:
                target.hardlink_to(draft)
            except OSError:  # it is there by now, or the file system has no links
                if not target.exists():
                    draft.rename(target)
    except (OSError, duckdb.Error) as error:
        reason = getattr(error, "strerror", None) or _first_line(error)
        raise DataError(f"cannot create {path}: {reason}. Check the path, or give --db.") from error


def _lock_wait() -> float:
    """Return how many seconds to wait for another process to release the database."""
    text = os.environ.get("RATINGS_LOCK_WAIT", "10")
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"RATINGS_LOCK_WAIT must be a number of seconds, not '{text}'.") from None


def _checked_for_file(con: DuckDBPyConnection, path: Path) -> DuckDBPyConnection:
    """Return `con` if a database file backs it. DuckDB opens CSV as a throwaway database, which keeps no writes."""
    query = "FROM duckdb_databases() WHERE database_name = current_database() AND type = 'duckdb' AND path NOTNULL"
    if not con.execute(query).fetchall():
        con.close()
        raise _not_a_database(path)
    return con


def _not_a_database(path: Path) -> DataError:
    return DataError(f"{path} is not a DuckDB database. Give --db another path.")


def _version(con: DuckDBPyConnection, path: Path) -> int | None:
    """Return the schema's version, or None for a database without tables."""
    tables = {name for (name,) in con.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
    if not tables:
        return None
    if not {"schema_version", "pools"} <= tables:
        raise DataError(f"{path} is a DuckDB database, but not one of ratings. Give --db another path.")
    version = int(con.execute("SELECT max(version) FROM schema_version").fetchall()[0][0])
    if version > schema.current_version():
        raise DataError(
            f"{path} is from a newer version of ratings (schema {version}; this one reads up to "
            f"{schema.current_version()}). Upgrade ratings to open it."
        )
    return version


def _first_line(error: Exception) -> str:
    return str(error).splitlines()[0].rstrip(".")
