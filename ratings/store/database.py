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


class ScratchDatabase(os.PathLike[str]):
    """A database in memory. No file is made at its path, but checkpoints go beside that, as for any other."""

    def __init__(self, con: DuckDBPyConnection, folder: Path) -> None:
        self.con, self._folder = con, folder

    def __fspath__(self) -> str:
        return str(self._folder / "memory")


@contextlib.contextmanager
def in_memory() -> Iterator[ScratchDatabase]:
    """An empty database for the length of the block. What outgrows the memory goes to a temporary folder."""
    with scratch_folder() as folder, duckdb.connect(config=_CONFIG | {"temp_directory": str(folder)}) as con:
        yield ScratchDatabase(con, folder)


def locate(db: Location) -> Path:
    """The database's path: `db`, else `RATINGS_DB`, else `./ratings.duckdb`."""
    return Path(db or os.environ.get("RATINGS_DB") or "ratings.duckdb").expanduser()


@contextlib.contextmanager
def reading(db: Location) -> Iterator[DuckDBPyConnection]:
    """A read-only connection to a database that exists."""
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
    """A connection inside one transaction, which commits only if the block ends well. Creates or migrates the file."""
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
    """Only DuckDB may open the file: closing any other handle on it would end this process's lock on it."""
    if str(path) == ":memory:":
        raise UsageError("the database is a file, not :memory:. In Python, pass a frame in place of a pool instead.")
    if not read_only:
        _ensure_file(path)
    deadline = time.monotonic() + _lock_wait()
    announced = False
    while True:
        try:
            return _attached(duckdb.connect(path.absolute(), read_only=read_only, config=_CONFIG), path)
        except duckdb.ConnectionException as error:
            raise DataError(f"this program already has {path} open. Close that connection first.") from error
        except duckdb.Error as error:
            if any(sign in str(error) for sign in ("not a valid DuckDB", "in-memory database", "sqlite_scanner")):
                raise _other_kind(path) from error
            if not any(sign in str(error) for sign in ("set lock", "another process")):
                raise DataError(f"cannot open {path}: {_first_line(error)}. Check the path, or give --db.") from error
            if time.monotonic() >= deadline:
                raise DataError(f"{path} is locked by another process. Close it there and try again.") from error
            if not announced:
                log.info("Waiting for another process to release %s", path)
                announced = True
            time.sleep(0.1)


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
    text = os.environ.get("RATINGS_LOCK_WAIT", "10")
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"RATINGS_LOCK_WAIT must be a number of seconds, not '{text}'.") from None


def _attached(con: DuckDBPyConnection, path: Path) -> DuckDBPyConnection:
    """Refuse other kinds of file. DuckDB opens a CSV file as a throwaway database, and would lose what is written."""
    own = "FROM duckdb_databases() WHERE database_name = current_database() AND type = 'duckdb' AND path NOTNULL"
    if not con.execute(own).fetchall():
        con.close()
        raise _other_kind(path)
    return con


def _other_kind(path: Path) -> DataError:
    return DataError(f"{path} is not a DuckDB database. Give --db another path.")


def _version(con: DuckDBPyConnection, path: Path) -> int | None:
    """The schema's version, or None for a database without tables."""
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
