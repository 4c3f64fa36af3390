"""The sources that a database remembers, and how far each has been read."""

import dataclasses
import datetime
import json
import logging
from typing import TYPE_CHECKING, Any, NamedTuple

from duckdb import DuckDBPyConnection

from ingest.values import utc
from ratings.store.database import Location, locate, reading

if TYPE_CHECKING:
    from ingest.web.sources import Source

log = logging.getLogger(__name__)


class StoredSource(NamedTuple):
    """A row of the table `sources`. A source that has not been stored yet has no `source_id`."""

    source_id: int | None
    request: dict[str, Any]  # the fields of its `Source`
    state: dict[str, Any]  # how far it has been read
    pools: dict[str, str]  # the present name of each pool that it feeds, by the name that it asks for
    fetched_at: datetime.datetime | None = None


def all_sources(con: DuckDBPyConnection) -> list[StoredSource]:
    """Return every source, oldest first, without the log of a crawl."""
    rows = con.execute("SELECT source_id, request, state, pools, fetched_at FROM sources ORDER BY source_id").fetchall()
    return [
        StoredSource(source_id, json.loads(request), json.loads(state), json.loads(pools), fetched_at)
        for source_id, request, state, pools, fetched_at in rows
    ]


def recall(db: Location, source: "Source") -> StoredSource:
    """Return what the database knows of a source, with the log of a crawl in its state, or else a blank row."""
    blank = StoredSource(None, dataclasses.asdict(source), {}, {})
    if not locate(db).exists():
        return blank
    with reading(db) as con:
        stored = next((row for row in all_sources(con) if row.request == blank.request), blank)
        query = "SELECT entry FROM journals WHERE source_id = ? ORDER BY step"
        entries = con.execute(query, [stored.source_id]).fetchall()
    if entries:
        stored.state["journal"] = [json.loads(entry) for (entry,) in entries]
    return stored


def save_source(con: DuckDBPyConnection, source: StoredSource, title: str) -> None:
    """Store a source's progress. A request that is known keeps its id, and a crawl's log only gains its new entries."""
    request = json.dumps(source.request, sort_keys=True)
    state = dict(source.state)
    entries = state.pop("journal", [])
    deleted = con.execute("DELETE FROM sources WHERE request::VARCHAR = ? RETURNING source_id", [request]).fetchall()
    known_id = deleted[0][0] if deleted else None
    ((source_id,),) = con.execute(
        """INSERT INTO sources (source_id, source, request, state, pools, fetched_at)
        SELECT coalesce(?, max(source_id) + 1, 1), ?, ?, ?, ?, ? FROM sources RETURNING source_id""",
        [known_id, title, request, json.dumps(state), json.dumps(source.pools), utc.now()],
    ).fetchall()
    ((stored_count,),) = con.execute("SELECT count(*) FROM journals WHERE source_id = ?", [source_id]).fetchall()
    for step, entry in enumerate(entries[stored_count:], stored_count + 1):
        con.execute("INSERT INTO journals VALUES (?, ?, ?)", [source_id, step, json.dumps(entry)])


def forget_source(con: DuckDBPyConnection, source_id: int | None) -> str | None:
    """Stop refreshing a source. Return its title, or None if no source has that id."""
    con.execute("DELETE FROM journals WHERE source_id = ?", [source_id])
    titles = con.execute("DELETE FROM sources WHERE source_id = ? RETURNING source", [source_id]).fetchall()
    return titles[0][0] if titles else None


def forget_feeders(con: DuckDBPyConnection, pool: str) -> None:
    """Forget the sources that feed a pool which is dropped. They would otherwise take its records for stored."""
    for source in all_sources(con):
        if pool in source.pools.values():
            title = forget_source(con, source.source_id)
            log.info("'%s' fed this pool, and is no longer refreshed.", title)


def follow_rename(con: DuckDBPyConnection, pool: str, new_name: str) -> None:
    """Have the sources of a pool feed it under its new name."""
    for source in all_sources(con):
        pools = {asked: new_name if name == pool else name for asked, name in source.pools.items()}
        if pools != source.pools:
            con.execute("UPDATE sources SET pools = ? WHERE source_id = ?", [json.dumps(pools), source.source_id])
