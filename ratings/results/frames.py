"""A frame in place of a pool. It is loaded like any file, into a database that lasts for one call."""

import contextlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from ratings.common.arguments import as_list
from ratings.errors import UsageError
from ratings.store.database import Location, ScratchDatabase, in_memory

log = logging.getLogger(__name__)

POOL = "frame"


class FrameOptions(NamedTuple):
    """How to read a frame: the arguments of `ingest_file` with these names."""

    game: str | None = None
    columns: Mapping[str, str] | None = None
    dates: str | None = None


@contextlib.contextmanager
def as_pools(
    pools: str | Sequence[str] | pd.DataFrame, options: FrameOptions, db: Location
) -> Iterator[tuple[list[str], Location]]:
    """Yield the pools' names, and the database that holds them. A frame gives a scratch pool for each of its games."""
    if isinstance(pools, pd.DataFrame):
        with in_memory() as scratch:
            yield load_frame(pools, POOL, options, scratch), scratch
    elif given := [name for name, value in options._asdict().items() if value is not None]:
        raise UsageError(f"{given[0]}= says how to read a frame, and a pool is read already. Leave it out.")
    else:
        yield as_list(pools), db


@contextlib.contextmanager
def as_pool(pool: str | pd.DataFrame, options: FrameOptions, db: Location) -> Iterator[tuple[str, Location]]:
    """Yield one pool's name, and the database that holds it. A frame must be of one game."""
    with as_pools(pool, options, db) as (names, store):
        if len(names) > 1:
            games = ", ".join(name.removeprefix(f"{POOL}/") for name in names)
            raise UsageError(f"the frame holds several games: {games}. Pick one with game=.")
        yield names[0], store


def load_frame(frame: pd.DataFrame, pool: str, options: FrameOptions, scratch: ScratchDatabase) -> list[str]:
    """Load a frame, and name the pools that it filled. Nobody sees the load's counts, so duplicates get a warning."""
    from ratings.loading.files import ingest_file  # imports the web client, which a stored pool can do without

    counts = ingest_file(frame, pool=pool, db=scratch, **options._asdict())
    if duplicates := counts["duplicates"].sum():
        log.warning("%s: left out %s as duplicates of earlier rows", pool, f"{duplicates:,}")
    return list(counts["pool"][counts["added"] > 0])
