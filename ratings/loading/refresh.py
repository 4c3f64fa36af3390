"""Bringing a database up to date from the sources that it remembers, and listing those."""

import logging
import shlex

import pandas as pd

from ingest.web.sources import Source
from ratings.common.arguments import as_flags
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.loading.bga import TERMS
from ratings.loading.corrections import ChangedFileError
from ratings.loading.files import ingest_file
from ratings.loading.published import load_published
from ratings.loading.pull import PullRun
from ratings.loading.stage import Counts
from ratings.store.database import Location, reading, writing
from ratings.store.sources import StoredSource, all_sources, forget_source

log = logging.getLogger(__name__)


@public
def ingest(*, i_have_permission: bool = False, db: Location = None) -> pd.DataFrame:
    """Load the published tables, and fetch what is new in every source that the database remembers.

    A source that fails does not stop the others. A `SourceError` with their rows is raised at the end.

    What counts as new depends on the source:

    - A user's games: on Lichess, those begun since the newest stored or the oldest unfinished one; on Chess.com, the
      months that were not over; on Online-Go.com, those that ended since. A `limit` holds only for the first pull.
    - A tournament: all its games until it is over, which on Lichess is when its last game is 30 days old.
    - A team or a series: the tournaments that are new, or were not over.
    - A crawl or a club: the players that are still missing, but no new games of the others.
    - A list or an address: all of it, unless the server says that it has not changed. If an address has changed its
      stored rows, nothing is stored from it, and a message gives the command that takes `--replace` or `--append`.
    - A dump or a past month of FIDE: nothing.

    Args:
        i_have_permission: Refresh the lists of Board Game Arena too. Its terms forbid that without its permission.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each published source and each pool that was fed: `pool, read, added, duplicates, skipped`.

    Example:
        ratings.ingest()
    """
    run = PullRun(db, load_published(db))
    with reading(db) as con:
        remembered = all_sources(con)
    if not i_have_permission and any(row.request["platform"] == "bga" for row in remembered):
        log.warning("%s, so its lists are refreshed only with --i-have-permission.", TERMS)
    for row in remembered:
        source = Source(**row.request)
        if source.platform == "file":
            with run.attempt(str(source)):
                run.counts += _refresh_file(source, row, db)
        elif source.platform != "bga" or i_have_permission:
            run.pull(source)
    return run.finish()


def _refresh_file(source: Source, row: StoredSource, db: Location) -> list[Counts]:
    """Load a remembered address again, with the options that it was first loaded with."""
    log.info("Fetching %s", source.name)
    pool = row.pools[source.pool or ""]
    try:
        rows = ingest_file(pool=pool, db=db, **source.options)
    except ChangedFileError as error:
        flags = as_flags(pool=pool, game=source.options.get("game"))
        command = shlex.join(["ratings", "ingest", "file", *source.options["sources"], *flags, *error.flags])
        raise DataError(f"{error}\nAdd the flag to this command: {command}") from error
    if pool != source.pool:  # renamed, and now remembered under the new name
        with writing(db) as con:
            forget_source(con, row.source_id)
    return [Counts(*counts) for counts in rows.itertuples(index=False)]


@public
def sources(*, forget: int | None = None, db: Location = None) -> pd.DataFrame:
    """List the sources that `ingest` refreshes, or take one off the list.

    Args:
        forget: The id of a source to stop refreshing. What it gave stays in the database.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each source that is left: `id, source, options, pools, fetched_at`.

    Example:
        ratings.sources(forget=2)
    """
    if forget is not None:
        _forget(db, forget)
    with reading(db) as con:
        remembered = all_sources(con)
    rows = [
        (row.source_id, str(Source(**row.request)), _options(row), ", ".join(row.pools.values()), row.fetched_at)
        for row in remembered
    ]
    types = {"id": "int64", "source": "str", "options": "str", "pools": "str", "fetched_at": "datetime64[us]"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _forget(db: Location, source_id: int) -> None:
    with reading(db) as con:  # writing would make a database that is not there
        if all(row.source_id != source_id for row in all_sources(con)):
            raise UsageError(f"there is no source {source_id}. See their ids with 'ratings ingest sources'.")
    with writing(db) as con:
        forget_source(con, source_id)


def _options(row: StoredSource) -> str:
    """Spell the options of a source as `name=value, name=value`."""
    options = row.request["options"] | {"base_url": row.request["base_url"]}
    options["seeds"] = " ".join(options.get("seeds", ()))
    return ", ".join(f"{name}={value}" for name, value in options.items() if value and name != "sources")
