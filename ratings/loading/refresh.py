"""Bringing a database up to date."""

import logging

import pandas as pd

from ingest.web.sources import Source
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.loading.bga import TERMS
from ratings.loading.files import ingest_file
from ratings.loading.published import load_published
from ratings.loading.pull import Pull
from ratings.loading.stage import Counts
from ratings.store.database import Location, reading, writing
from ratings.store.sources import Remembered, all_sources, forget_source

log = logging.getLogger(__name__)


@public
def ingest(*, i_have_permission: bool = False, db: Location = None) -> pd.DataFrame:
    """Load the published tables, and fetch what is new in every source that the database remembers.

    Returns `pool, read, added, duplicates, skipped`. A source that fails does not stop the others: a `SourceError` with
    their rows is raised at the end. Board Game Arena is left out unless `i_have_permission`.
    """
    run = Pull(db, load_published(db))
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


def _refresh_file(source: Source, row: Remembered, db: Location) -> list[Counts]:
    log.info("Fetching %s", source.name)
    pool = row.pools[source.pool or ""]
    rows = ingest_file(pool=pool, db=db, **source.options)
    if pool != source.pool:  # renamed, and now remembered under the new name
        with writing(db) as con:
            forget_source(con, row.source_id)
    return [Counts(*counts) for counts in rows.itertuples(index=False)]


@public
def sources(*, forget: int | None = None, db: Location = None) -> pd.DataFrame:
    """The sources that `ingest` refreshes: `id, source, options, pools, fetched_at`.

    `forget` first takes the source of that id off the list. What it gave stays.
    """
    with reading(db) as con:
        if forget is not None and forget not in [row.source_id for row in all_sources(con)]:
            raise UsageError(f"there is no source {forget}. See their ids with 'ratings ingest sources'.")
    if forget is not None:
        with writing(db) as con:
            forget_source(con, forget)
    with reading(db) as con:
        times = dict(con.execute("SELECT source_id, fetched_at FROM sources").fetchall())
        rows = [
            (
                row.source_id,
                str(Source(**row.request)),
                _options(row),
                ", ".join(row.pools.values()),
                times[row.source_id],
            )
            for row in all_sources(con)
        ]
    kinds = {"id": "int64", "source": "str", "options": "str", "pools": "str", "fetched_at": "datetime64[us]"}
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def _options(row: Remembered) -> str:
    given = row.request["options"] | {"base_url": row.request["base_url"]}
    given |= {"seeds": " ".join(given.get("seeds", ()))}
    return ", ".join(f"{name}={value}" for name, value in given.items() if value and name != "sources")
