"""Screening the records of a load for usable players.

Small batches are screened together, since each batch costs as much as hundreds of rows.
"""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from ingest.batches import MATCHES, Item, Layout, OneEach, Origin
from ingest.values.players import Screen
from ingest.values.spellings import Spellings, has_ids

MAX_WAITING_ROWS = 5000
MAX_WAITING_ITEMS = 2000


class _Waiting(NamedTuple):
    """An item that waits to be screened, with the number of its origin and what its records are called.

    The first item of each origin is the `Origin` itself.
    """

    origin: int
    unit: str
    item: Item


def screened(origins: Iterable[Origin], screen: Screen, spellings: Spellings | None) -> Iterator[Origin | OneEach]:
    """Yield each origin with only its usable records and a count of the others. Read each before taking the next.

    Files of one match each stay together if all their matches are usable.
    """
    for are_origins, run in itertools.groupby(map(_unwrapped, origins), lambda item: isinstance(item, Origin)):
        if are_origins:
            yield from _screened_origins(run, screen, spellings)
            continue
        for files in run:
            items = list(screen(files.batch, ""))
            if len(items) == 1 and isinstance(items[0], pa.RecordBatch):
                yield files._replace(batch=items[0])
            else:
                yield from _screened_origins(files.origins(), screen, spellings)


def _unwrapped(origin: Origin) -> Item:
    """Return the `OneEach` that an origin stands for, or else the origin."""
    items = iter(origin.items)
    first = list(itertools.islice(items, 1))
    if first and isinstance(first[0], OneEach):
        return first[0]
    return origin._replace(items=itertools.chain(first, items))


def _screened_origins(origins: Iterable[Origin], screen: Screen, spellings: Spellings | None) -> Iterator[Origin]:
    for _, group in itertools.groupby(_screened_items(origins, screen, spellings), lambda entry: entry.origin):
        items = (entry.item for entry in group)
        origin = next(items)
        yield origin._replace(items=items)


def _screened_items(origins: Iterable[Origin], screen: Screen, spellings: Spellings | None) -> Iterator[_Waiting]:
    waiting: list[_Waiting] = []
    rows = 0
    for number, origin in enumerate(origins):
        unit = origin.unit
        for item in itertools.chain([origin], origin.items):
            size = item.num_rows if isinstance(item, pa.RecordBatch) else 0
            # Files of names and files of ids are screened apart, since only names are respelled.
            changes_kind = False
            if isinstance(item, Layout):
                unit = item.unit
                changes_kind = spellings is not None and has_ids(item) != spellings.exact
            if changes_kind or rows + size > MAX_WAITING_ROWS or len(waiting) == MAX_WAITING_ITEMS:
                yield from _screen_together(waiting, screen)
                waiting = []
                rows = 0
            if spellings and changes_kind:
                spellings.exact = not spellings.exact
            waiting.append(_Waiting(number, unit, item))
            rows += size
    yield from _screen_together(waiting, screen)


def _screen_together(waiting: list[_Waiting], screen: Screen) -> Iterator[_Waiting]:
    """Screen the waiting batches as one. If any record is unusable, screen each alone, so that its place is known."""
    batches = [entry.item for entry in waiting if isinstance(entry.item, pa.RecordBatch)]
    if len(batches) > 1 and all(batch.schema.equals(MATCHES) for batch in batches):
        items = list(screen(pa.concat_batches(batches), ""))
        if len(items) == 1 and isinstance(items[0], pa.RecordBatch):
            yield from _split_by_origin(waiting, items[0])
            return
    for entry in waiting:
        if isinstance(entry.item, pa.RecordBatch):
            yield from (entry._replace(item=item) for item in screen(entry.item, entry.unit))
        else:
            yield entry


def _split_by_origin(waiting: list[_Waiting], whole: pa.RecordBatch) -> Iterator[_Waiting]:
    """Yield the waiting items, with each origin's batches replaced by its slice of the batch `whole`."""
    start = 0
    for origin, group in itertools.groupby(waiting, lambda entry: entry.origin):
        size = 0
        for entry in group:
            if isinstance(entry.item, pa.RecordBatch):
                size += entry.item.num_rows
            else:
                yield entry
        if size:
            yield _Waiting(origin, "", whole.slice(start, size))
            start += size
