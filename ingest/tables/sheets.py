"""Choosing among the sheets of a workbook, or the tables of a page or a document."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence

from ingest.errors import IngestError, Unrecognised
from ingest.options import Options
from ingest.tables.columns import BINS, LIST, Doubt, listed
from ingest.tables.grid import Grid
from ingest.tables.roles.guess import find_reading
from ingest.tables.roles.sample import CROSS_TABLE, WIDE, Sample, sampled

log = logging.getLogger(__name__)

Table = tuple[str, Callable[[], Grid]]  # what --sheet calls it, and how to open it

# Only tables of the best kind are loaded, since the others are mostly worked out from them.
_RANKS = {WIDE: 1, CROSS_TABLE: 1, LIST: 2, BINS: 2}


def of_many(tables: Sequence[Table], name: str, options: Options) -> Iterator[Grid]:
    """The tables of results among several, with a word on those that are passed over."""
    chosen = best_of(tables, name, options)
    yield from chosen.values()
    if not options.sheet and (passed := [title for title, _ in tables if title not in chosen]):
        log.warning("%s: passed over its sheets or tables %s. To load one, give --sheet.", name, listed(passed))


def best_of(tables: Sequence[Table], name: str, options: Options) -> dict[str, Grid]:
    """The tables of results among several, or the one that the user chose, by title. There must be one."""
    titles = [title for title, _ in tables]
    if not tables:
        raise Unrecognised(f"{name} holds no table. Check that it is the right file.")
    if options.sheet:
        wanted = options.sheet.casefold()
        found = [at for at, title in enumerate(titles) if title.casefold() == wanted]
        if not (found := found or [at for at in range(len(tables)) if str(at + 1) == wanted]):
            raise Unrecognised(f"{name} has no sheet '{options.sheet}'. It has {listed(titles)}.")
        return {titles[found[0]]: tables[found[0]][1]()._replace(chosen=True)}
    if len(tables) == 1:
        return {titles[0]: tables[0][1]()}
    if options.all_tables:
        grids = {}
        for title, open_table in tables:
            with contextlib.suppress(Unrecognised):  # an empty sheet, or one of notes
                grids[title] = open_table()
        return grids
    if options.query:
        raise IngestError(f"{name} has several sheets or tables: {listed(titles)}. Give --sheet the query's.")
    ranked: list[tuple[float, str, Grid]] = []
    refusals: list[tuple[int, Unrecognised]] = []
    for title, opened in tables:
        rows = 0
        try:
            grid, sample = sampled(opened())
            rows = sample.size
            ranked.append((_rank(sample, options), title, grid))
        except Unrecognised as error:
            refusals.append((rows, error))
    if not ranked:
        raise max(refusals, key=lambda refusal: refusal[0])[1]
    best = min(rank for rank, _, _ in ranked)
    return {title: grid for rank, title, grid in ranked if rank == best}


def _rank(sample: Sample, options: Options) -> int:
    if not sample.size:
        return len(_RANKS)
    try:
        reading = find_reading(sample, options.columns, len(options.players) == 1)
    except Doubt as doubt:  # it is raised again if the table is read
        return _RANKS.get(doubt.shape, 0)
    if reading.keys == () and "date" not in reading.columns:  # money without a day or a match may be a season's
        return 1 if "buy_in" in reading.columns else 2
    return _RANKS.get(reading.shape, 0)
