"""Batches kept in temporary files until all are read, so that no connection is open while they are made."""

import contextlib
import dataclasses
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from ingest.batches import ATTRIBUTES, PLACES_SHOWN, PLAYER, Fingerprint, Skipped, flags, kind_of
from ingest.platforms.url import is_url
from ingest.web.http import shown
from ratings.errors import DataError
from ratings.loading.identity import match_hashes

KIND_NAMES = {"matches": "matches", "ratings": "a rating list", "histogram": "a rating histogram"}

GATHERED = 20_000  # records; smaller batches are joined, since each costs as much as thousands of records
MOST_WAITING = 500  # batches


class ListTable(NamedTuple):
    """Where rating lists or histograms are stored. Within one date, a row is known by its `key` and gives a `value`."""

    name: str
    condition: str
    columns: str
    key: str
    value: str
    value_in_words: str


_LISTED = "player, rating, games, deviation, name, k, inactive"
LIST_TABLES = {
    "ratings": ListTable("ratings", "system = 'listed'", _LISTED, "player", "rating", "rating"),
    "histogram": ListTable("histograms", "true", "low, high, players", "low", "players", "count"),
}


def short_name(origin: str) -> str:
    """Name an origin in a message: a file without its folder, or an address without its parameters' values."""
    return shown(origin) if is_url(origin) else Path(origin).name


@dataclasses.dataclass
class SpoolCounts:
    """What one origin gave to one pool."""

    origin: str
    unit: str
    file: Fingerprint = Fingerprint()  # noqa: RUF009
    records: int = 0
    added: int = 0
    duplicates: int = 0
    removed: int = 0  # records of its earlier loads that `--replace` took away
    renewed: int = 0  # records that `--replace` stored afresh, and that count as duplicates
    rewritten: bool = False  # whether its records were stored afresh
    may_hold_series: bool = False  # whether equal rows under one number could be the games of a series
    appended: bool = False  # whether this load takes it for a new file, whatever its name
    all_new: bool = False  # whether it was ever appended, so that nothing in it is a duplicate of another file's
    skipped: dict[str, Skipped] = dataclasses.field(default_factory=dict)

    def skip(self, more: Skipped) -> None:
        """Count records that were left out."""
        known = self.skipped.get(more.reason, Skipped(more.reason, 0))
        places = (*known.places, *more.places)[:PLACES_SHOWN]
        self.skipped[more.reason] = Skipped(more.reason, known.records + more.records, places)

    def counts(self) -> tuple[int, int, int, int]:
        """Return how many records were read, added, duplicates and skipped."""
        skipped = sum(item.records for item in self.skipped.values())
        return self.added + self.duplicates + skipped, self.added, self.duplicates, skipped


class Spool:
    """The records bound for one pool. Each has `n`, its number in order of arrival, and `origin`, its tally's index."""

    def __init__(self, folder: Path, files: contextlib.ExitStack) -> None:
        folder.mkdir()
        self.kind: str | None = None
        self.size = 0
        self.has_amounts = False  # known once all is written
        self.tallies: list[SpoolCounts] = []
        self._folder = folder
        self._waiting: list[tuple[np.ndarray, pa.RecordBatch]] = []
        self._written = 0
        self._writers: dict[str, pa.RecordBatchStreamWriter] = {}
        self._files = files.enter_context(contextlib.ExitStack())
        self._thread = files.enter_context(ThreadPoolExecutor(1))  # hashes and writes while the next batch is read
        self._writing: Future[None] | None = None

    @property
    def list_table(self) -> ListTable:
        """Where the spool's lists or histograms go."""
        return LIST_TABLES[self.kind or ""]

    def add(self, batch: pa.RecordBatch) -> None:
        """Keep a batch, which belongs to the origin of the last tally."""
        self.tallies[-1].records += batch.num_rows
        self._add(batch, np.full(batch.num_rows, len(self.tallies) - 1, np.int32))

    def add_one_each(self, batch: pa.RecordBatch, tallies: list[SpoolCounts]) -> None:
        """Keep a batch whose rows each belong to a new origin, with these `tallies`."""
        for tally in tallies:
            tally.records += 1
        self.tallies += tallies
        self._add(batch, np.arange(len(self.tallies) - len(tallies), len(self.tallies), dtype=np.int32))

    def _add(self, batch: pa.RecordBatch, origin_of_row: np.ndarray) -> None:
        kind = kind_of(batch)
        if self.kind not in (None, kind):
            raise DataError(
                f"{short_name(self.tallies[-1].origin)} holds {KIND_NAMES[kind]}, but what came before it holds "
                f"{KIND_NAMES[self.kind]}. Load them into separate pools."
            )
        self.kind = kind
        self.size += batch.num_rows
        self._waiting.append((origin_of_row, batch))
        if self.size - self._written >= GATHERED or len(self._waiting) >= MOST_WAITING:
            self._flush()

    def finish(self) -> None:
        """Write all that is left."""
        while self._waiting or self._writing:
            self._flush()

    def _flush(self) -> None:
        """Wait for the batches that are being written, and hand those that are waiting to the writing thread."""
        if self._writing:
            self._writing.result()
        self._writing = self._thread.submit(self._keep, self._waiting, self._written) if self._waiting else None
        self._waiting = []
        self._written = self.size

    def _keep(self, waiting: list[tuple[np.ndarray, pa.RecordBatch]], first: int) -> None:
        """Write batches, each given with its rows' origins, and number their records from `first`.

        Lists go to the file `listed`. Matches go to `keys`, `matches` and `players`, so that a query reads only one.
        """
        origins, batches = zip(*waiting, strict=True)
        batch = pa.concat_batches(batches) if len(batches) > 1 else batches[0]
        n = np.arange(first, first + batch.num_rows)
        origin = np.concatenate(origins)
        if self.kind != "matches":
            self._write("listed", n=n, origin=origin, **dict(zip(batch.schema.names, batch.columns, strict=True)))
            return
        owner, indices = pd.factorize(origin)
        names = pa.DictionaryArray.from_arrays(
            owner, pa.array([self.tallies[index].origin for index in indices], pa.string())
        )
        content, file, known_by_file = match_hashes(batch, names)
        key = {"n": n, "origin": origin, "id": batch["match_id"], "content": content}
        anonymous = known_by_file & flags(batch["match_id"].is_null())
        self._write("keys", **key, anonymous=anonymous, file=file, number=batch["number"], rest=batch["rest"])
        self._write("matches", **key, **{name: batch[name] for name in ATTRIBUTES.names})
        players = batch["players"].flatten()
        self.has_amounts |= players.field("amount").null_count < len(players)
        match_numbers = np.repeat(n, np.asarray(pc.list_value_length(batch["players"])))
        self._write("players", n=match_numbers, **{field.name: players.field(field.name) for field in PLAYER})

    @contextlib.contextmanager
    def scanned(self, con: DuckDBPyConnection, *names: str) -> Iterator[None]:
        """Let queries read each of some files once, as the relation `spooled_NAME`."""
        with contextlib.ExitStack() as files:
            for name in names:
                file = files.enter_context(pa.OSFile(str(self._folder / name)))
                con.register(f"spooled_{name}", pa.ipc.open_stream(file))
            yield
            for name in names:
                con.unregister(f"spooled_{name}")

    def _write(self, name: str, /, **columns: object) -> None:
        batch = pa.record_batch(columns)
        if name not in self._writers:
            file = self._files.enter_context(pa.OSFile(str(self._folder / name), "wb"))
            options = pa.ipc.IpcWriteOptions(compression="lz4")
            self._writers[name] = self._files.enter_context(pa.ipc.new_stream(file, batch.schema, options=options))
        self._writers[name].write_batch(batch)
