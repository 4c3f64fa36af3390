"""Choosing a table's reading: the first that a shape proposes, and that its cells and a trial do not speak against."""

import contextlib

from ingest.errors import IngestError
from ingest.tables.checks.columns import COLUMN_CHECKS
from ingest.tables.checks.stored import checks_for
from ingest.tables.offers import NoShape, no_shape
from ingest.tables.reading import Doubt, Reading, WrongShape
from ingest.tables.sample import Sample
from ingest.tables.shapes import SHAPES
from ingest.tables.shapes.extras import completed
from ingest.tables.shapes.lists import any_rating_list
from ingest.tables.trial import TrialRun


def choose_reading(sample: Sample, part: str | None = None) -> TrialRun:
    """Return the trial of a table's first sound reading, or raise a `Doubt`. `part` is its name within an archive."""
    wrong_shapes = []
    for shape in SHAPES:
        try:
            if reading := shape(sample):
                return judged(sample, reading, part)
        except WrongShape as doubt:
            wrong_shapes.append(doubt)
        except Doubt:
            # The other columns of a rating table may look like matches of which something is unclear.
            with contextlib.suppress(IngestError):
                if not wrong_shapes and (reading := any_rating_list(sample)):
                    return judged(sample, reading, part)
            raise
    if not wrong_shapes:
        raise no_shape(sample)
    first = wrong_shapes[0]
    if first.shape:  # the check has found what the table is instead
        raise first
    raise NoShape(str(first), *no_shape(sample).offers, about=first.about)


def judged(sample: Sample, proposed: Reading, part: str | None) -> TrialRun:
    """Complete a proposed reading, and return its trial if it passes every check. Otherwise raise the first doubt.

    A doubt about what the user chose, by a flag or a query, is added to the reading's reservations instead.
    """

    def weigh(doubt: Doubt | None) -> None:
        if doubt is None:
            return
        if not (sample.is_given(*doubt.about) or (doubt.about and sample.options.query)):
            raise doubt
        reading.reservations.append(doubt)

    reading = completed(sample, proposed)
    if reading.has("id"):  # an export is what a database held
        return TrialRun(sample, reading, part)
    for column_check in COLUMN_CHECKS:
        weigh(column_check(sample, reading))
    trial = TrialRun(sample, reading, part)
    for stored_check in checks_for(trial):
        weigh(stored_check(trial))
    return trial
