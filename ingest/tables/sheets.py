"""Choosing among the sheets of a workbook, or the tables of a page or a document."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence

from ingest.errors import IngestError, Unrecognised
from ingest.options import Options
from ingest.tables.grid import Grid
from ingest.tables.headers import quoted_list
from ingest.tables.judge import choose_reading
from ingest.tables.offers import NoShape
from ingest.tables.reading import BINS, CROSS_TABLE, LIST, WIDE, Doubt
from ingest.tables.sample import Sample

log = logging.getLogger(__name__)

Table = tuple[str, Callable[[], Grid]]  # what --sheet calls it, and how to open it

# Only the tables of the best rank are loaded, since the others are mostly worked out from them.
_MATCHES, _DERIVED, _TOTALS, _DOUBTED_TOTALS, _EMPTY, _UNKNOWN = range(6)
_RANKS = {WIDE: _DERIVED, CROSS_TABLE: _DERIVED, LIST: _TOTALS, BINS: _TOTALS}


def of_many(tables: Sequence[Table], name: str, options: Options) -> Iterator[Grid]:
    """Yield the tables of results among several, and warn of those that are passed over."""
    chosen = best_of(tables, name, options)
    yield from chosen.values()
    passed_over = [title for title, _ in tables if title not in chosen]
    if passed_over and not options.sheet:
        log.warning(
            "%s: passed over its sheets or tables %s. To load one, give --sheet.", name, quoted_list(passed_over)
        )


def best_of(tables: Sequence[Table], name: str, options: Options) -> dict[str, Grid]:
    """Return by title the tables of results among several, or the one that the user chose.

    If none has a known shape, return the longest, so that reading it tells the user why.
    """
    if not tables:
        raise Unrecognised(f"{name} holds no table. Check that it is the right file.")
    if options.sheet:
        title, open_table = _named(tables, name, options.sheet)
        return {title: open_table()._replace(chosen=True)}
    if len(tables) == 1:
        return {title: open_table() for title, open_table in tables}
    if options.all_tables:
        grids = {}
        for title, open_table in tables:
            with contextlib.suppress(Unrecognised):  # an empty sheet, or one of notes
                grids[title] = open_table()
        return grids
    if options.query:
        titles = quoted_list([title for title, _ in tables])
        raise IngestError(f"{name} has several sheets or tables: {titles}. Give --sheet the query's.")
    samples = {}
    errors = []
    for title, open_table in tables:
        try:
            samples[title] = Sample(open_table(), options)
        except Unrecognised as error:
            errors.append(error)
    if not samples:
        raise errors[0]
    ranks = {title: _rank(sample) for title, sample in samples.items()}
    best = [title for title, rank in ranks.items() if rank == min(ranks.values())]
    if ranks[best[0]] == _UNKNOWN:
        best = [max(best, key=lambda title: samples[title].size)]
    return {title: samples[title].grid for title in best}


def _named(tables: Sequence[Table], name: str, wanted: str) -> Table:
    """Return the table that has a title, or else a number."""
    titles = [title for title, _ in tables]
    for keys in ([title.casefold() for title in titles], [str(number + 1) for number in range(len(tables))]):
        if wanted.casefold() in keys:
            return tables[keys.index(wanted.casefold())]
    raise Unrecognised(f"{name} has no sheet '{wanted}'. It has {quoted_list(titles)}.")


def _rank(sample: Sample) -> int:
    if not sample.size:
        return _EMPTY
    try:
        reading = choose_reading(sample).reading
    except NoShape:
        return _UNKNOWN
    except Doubt as doubt:  # this and any other error is raised again if the table is read
        return _DOUBTED_TOTALS if doubt.shape == LIST else _RANKS.get(doubt.shape, _MATCHES)
    except IngestError:
        return _MATCHES
    if reading.keys == () and not reading.has("date"):  # money without a day or a match may be a season's
        return _DERIVED if reading.has("buy_in") else _TOTALS
    return _RANKS.get(reading.shape, _MATCHES)
