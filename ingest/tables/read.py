"""Reading a table of any shape into batches."""

import logging
from collections.abc import Iterator

from ingest.batches import Item, Layout
from ingest.errors import IngestError, Unrecognised
from ingest.options import Options
from ingest.tables.advice import advised
from ingest.tables.grid import Grid
from ingest.tables.judge import choose_reading
from ingest.tables.offers import NoShape
from ingest.tables.reading import Doubt
from ingest.tables.reshape.query import queried
from ingest.tables.rows.convert import convert_rows
from ingest.tables.rows.reader import Reader
from ingest.tables.sample import Sample

log = logging.getLogger(__name__)


def read_table(grid: Grid, options: Options, part: str | None = None) -> Iterator[Item]:
    """Yield how a table was understood, and then its batches. `part` is its name within an archive."""
    if options.sheet and not grid.chosen:
        raise IngestError(f"{grid.name} has one table, and no sheets to choose from. Leave out --sheet.")
    sample = Sample(queried(grid, options.query) if options.query else grid, options)
    try:
        yield from _read(sample, part)
    except NoShape as doubt:
        raise Unrecognised(advised(sample, doubt)) from None
    except Doubt as doubt:
        raise IngestError(advised(sample, doubt)) from None


def _read(sample: Sample, part: str | None) -> Iterator[Item]:
    trial = choose_reading(sample, part)
    reading = trial.reading
    if sample.options.starts and (reading.keys is not None or reading.reservations):
        raise IngestError(f"{sample.name}: these files must be judged one by one.")
    reader = Reader(sample, reading, part, _warn)
    yield _layout(reader)
    for doubt in reading.reservations:
        _warn(f"{doubt} It is loaded as you asked." if doubt.about else advised(sample, doubt))
    if trial.is_final:
        for warning in trial.warnings:
            _warn(warning)
        yield from trial.items
    else:
        yield from convert_rows(reader, sample.grid)


def _layout(reader: Reader) -> Layout:
    """Describe a reading: each role's header and first cell, and the columns that are passed over."""
    sample = reader.sample
    roles = {}
    for role, columns in reader.columns.items():
        first_row = next(filter(any, sample.rows(columns)), ())
        roles[role] = (sample.title(columns), " + ".join(first_row))
    unused = sample.others(reader.reading.of(*reader.columns))
    names = tuple(sample.names[column] for column in unused if sample.header[column] or sample.values(column))
    lowest_wins = reader.lowest_wins(reader.options.game)
    return Layout(sample.name, reader.reading.shape, roles, sample.grid.unit, names, lowest_wins=lowest_wins)


def _warn(message: str) -> None:
    log.warning("%s", message)
