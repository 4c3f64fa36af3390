"""Trying a reading on the sample, to see what it would store."""

import copy
import dataclasses
import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Skipped
from ingest.errors import IngestError
from ingest.tables.reading import Doubt, Reading
from ingest.tables.rows.convert import convert_rows
from ingest.tables.rows.places import Runs
from ingest.tables.rows.reader import Reader
from ingest.tables.sample import TRIAL_ROWS, Sample
from ingest.values.dates import ORDERS

_MOST_RECORDS = 20 * TRIAL_ROWS  # a row with a count may stand for millions


class TrialRun:
    """The `items` that a reading makes of the sample, and the `warnings` that came with them.

    `is_final` says whether they are just what the whole table gives, so that it need not be converted again.
    """

    def __init__(self, sample: Sample, reading: Reading, part: str | None = None) -> None:
        self.sample = sample
        self.reading = reading
        self.part = part
        self.items: list[Item] = []
        self.warnings: list[str] = []
        self.is_final = sample.is_whole
        try:
            self._convert(sample)
        except Doubt:
            raise
        except IngestError:
            # The order of the dates and the decimal mark do not bear on the reading, and later rows may show them.
            self.is_final = False
            if not any(self._converts_with(order) for order in ORDERS):
                raise
        batches = [item for item in self.items if isinstance(item, pa.RecordBatch)]
        self.batch: pa.RecordBatch = pa.concat_batches(batches) if batches else None
        self.size: int = sum(batch.num_rows for batch in batches)

    def _convert(self, sample: Sample) -> None:
        self.items = []
        records = 0
        for item in convert_rows(Reader(sample, self.reading, self.part, self.warnings.append), sample.trial_grid()):
            self.items.append(item)
            if isinstance(item, pa.RecordBatch):
                records += item.num_rows
            if records >= _MOST_RECORDS:
                self.is_final = False
                break

    def _converts_with(self, order: str) -> bool:
        sample = copy.copy(self.sample)
        options = sample.options
        sample.options = dataclasses.replace(options, dates=options.dates or order, decimal=options.decimal or ".")
        try:
            self._convert(sample)
        except Doubt:
            raise
        except IngestError:
            return False
        return True

    def skipped(self, reason: str) -> int:
        """Return how many records were left out for a reason."""
        return sum(item.records for item in self.items if isinstance(item, Skipped) and item.reason == reason)

    @functools.cached_property
    def runs(self) -> Runs:
        """The matches that the stored players belong to."""
        return Runs(np.diff(pc.list_parent_indices(self.batch["players"]), prepend=-1) > 0)

    def field(self, name: str) -> np.ndarray:
        """Return one field, such as `place`, of all the stored players. A missing number is NaN."""
        return np.asarray(self.batch["players"].flatten().field(name).to_numpy(zero_copy_only=False))

    def winners(self) -> dict[int, set[str]]:
        """Return those who came first in each stored match, by the number of its row."""
        records = np.asarray(self.batch["record"])[self.runs.match]
        first = self.runs.is_least(self.field("place"))
        winners: dict[int, set[str]] = {}
        for record, player in zip(records[first].tolist(), self.field("player")[first], strict=True):
            winners.setdefault(record, set()).add(player)
        return winners
