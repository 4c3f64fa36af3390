"""Ratings for players to start from, out of a rating list's pool, file or frame."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ingest.batches import RATINGS, Item, Layout, Origin, Skipped, kind_of
from ingest.files import FileSource, origins
from ingest.options import Options
from ingest.values.players import Screen
from ratings.errors import DataError, UsageError
from ratings.store.database import Location, reading
from ratings.store.matches import NamedLog
from ratings.store.pools import all_pools
from ratings.systems import Given

log = logging.getLogger(__name__)


def given_ratings(source: FileSource | None, named: NamedLog, db: Location) -> Given:
    """Read the starting ratings of a log's players. A pool gives its latest list; a file may date each rating."""
    if source is None:
        return Given.nothing()
    if isinstance(source, str) and not Path(source).expanduser().exists():
        rows = _of_pool(source, db)
    else:
        rows = _of_file(source)
    player = pd.Index(named.names).get_indexer(pd.Index(rows["player"]))
    rating, games, deviation = (
        rows[column].to_numpy(float, na_value=np.nan) for column in ("rating", "games", "deviation")
    )
    since_1970 = pd.to_datetime(rows["as_of"]) - pd.Timestamp(0)
    day = (since_1970 / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    too_late = day > named.log.day[-1]
    used = (player >= 0) & ~too_late
    if not used.any():
        raise DataError("none of the starting ratings is for a player of these matches, from before the last of them.")
    if not used.all():
        log.warning(
            "%s of the starting ratings are for other players, or from after the last match", f"{(~used).sum():,}"
        )
    return Given(player[used].astype(np.int64), rating[used], games[used], deviation[used], day[used])


def _of_pool(source: str, db: Location) -> pd.DataFrame:
    with reading(db) as con:
        pool = all_pools(con).get(source)
        if pool is None or pool.kind != "ratings":
            raise UsageError(f"--initial takes a file or a pool that holds a rating list, and '{source}' is neither.")
        return con.execute(
            """SELECT player, rating, games, deviation, NULL::TIMESTAMP AS as_of FROM ratings
            WHERE pool = ? AND system = 'listed' QUALIFY rank() OVER (ORDER BY ratings.as_of DESC) = 1""",
            [source],
        ).df()


def _of_file(source: FileSource) -> pd.DataFrame:
    batches = []
    for origin in origins(source, Options()):
        for item in _screened(origin):
            if isinstance(item, Skipped):
                raise DataError(f"{origin.name} {', '.join(item.places)}: {item.reason}. Fix the starting ratings.")
            if isinstance(item, pa.RecordBatch):
                if kind_of(item) != "ratings":
                    raise UsageError(f"--initial takes a rating list, and {origin.name} is none.")
                batches.append(item)
    rows: pd.DataFrame = pa.Table.from_batches(batches, RATINGS).to_pandas()
    return rows


def _screened(origin: Origin) -> Iterator[Item]:
    """Yield a file's items, checked as in a load, since one missing rating would spread to every opponent."""
    screen = Screen({})
    unit = origin.unit
    for item in origin.items:
        if isinstance(item, Layout):
            unit = item.unit
        if isinstance(item, pa.RecordBatch):
            yield from screen(item, unit)
        else:
            yield item
