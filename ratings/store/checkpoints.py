"""Finished matches, kept in files beside the database until their measure or pool is written to it."""

import contextlib
import hashlib
import io
import logging
import re
import shutil
import time
import zipfile
from pathlib import Path

import numpy as np

from ratings.store.database import Location, locate
from simulate.atomic_files import atomic_write

log = logging.getLogger(__name__)

SAVE_SECONDS = 0.5  # between writes to the disk

Batch = tuple[np.ndarray, ...]  # columns, with a row for each match


class Checkpoints:
    """Saves the engine's finished matches, so that a run that is stopped can go on.

    Use it as a context manager. Leaving the block by an error keeps the files, and leaving it well deletes them.

    Each series has a folder, in which a file is named after its range of matches and appears only when it is whole.
    Runs of one series write the same matches, so any files that join up will do. With a `job`, leaving well also
    deletes what earlier runs of that job left: one may have been killed just after it stored its result.
    """

    def __init__(self, db: Location, job: str = "") -> None:
        path = locate(db)
        self._root = path.with_name(path.name + ".work")
        self._prefix = f"{hashlib.sha256(job.encode()).hexdigest()[:16]}-" if job else ""
        self._unsaved: dict[str, list[tuple[int, Batch]]] = {}  # by series: each batch, after its first match's index
        self._saved_at = time.monotonic()
        self._writable = True

    def __enter__(self) -> "Checkpoints":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self._save()
            return
        folders = [self._folder(key) for key in self._unsaved]
        if self._prefix:
            folders = list(self._root.glob(f"{self._prefix}*"))
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        with contextlib.suppress(OSError):  # other runs may have theirs there
            self._root.rmdir()

    def read(self, key: str) -> list[Batch]:
        """Return the saved batches of a series, in order from its first match, up to any damaged file."""
        self._save()
        is_first_read = key not in self._unsaved
        self._unsaved[key] = []
        batches = []
        with contextlib.suppress(Exception):  # for a damaged file, zipfile and NumPy raise many kinds
            for path in _longest_run(self._folder(key)):
                batches.append(_read_batch(path))
        finished = sum(len(batch[0]) for batch in batches)
        if finished and is_first_read:
            log.info("Going on from %s finished matches", f"{finished:,}")
        return batches

    def write(self, key: str, first: int, batch: Batch) -> None:
        """Keep a batch of a series. `first` is the index of its first match."""
        self._unsaved[key].append((first, batch))
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self._save()

    def _folder(self, key: str) -> Path:
        return self._root / f"{self._prefix}{key}"

    def _save(self) -> None:
        """Write the waiting batches of each series to one file."""
        for key, batches in self._unsaved.items():
            if batches and self._writable:
                first, _ = batches[0]
                try:
                    _write_batches(self._folder(key), first, [batch for _, batch in batches])
                except FileNotFoundError:  # another run has just finished, and cleared up
                    continue
                except OSError as error:
                    self._writable = False
                    log.warning("cannot write to %s (%s), so a stopped run will start over", self._root, error.strerror)
            batches.clear()
        self._saved_at = time.monotonic()


def _write_batches(folder: Path, first: int, batches: list[Batch]) -> None:
    columns = [np.concatenate(parts) for parts in zip(*batches, strict=True)]
    with atomic_write(folder / f"{first}-{first + len(columns[0])}.npz") as file:
        np.savez(file, *columns)


def _read_batch(path: Path) -> Batch:
    """Read a file's columns. A damaged file is deleted, or it would cut off every later run at the same place."""
    try:
        with zipfile.ZipFile(path) as file:  # reading a member to its end checks its CRC
            return tuple(np.load(io.BytesIO(file.read(name))) for name in file.namelist())
    except Exception:
        path.unlink()
        raise


def _longest_run(folder: Path) -> list[Path]:
    """Return the files that lead furthest from match 0 without a gap. Two runs may have cut the series differently."""
    ranges = []
    for path in folder.iterdir():
        if name := re.fullmatch(r"(\d+)-(\d+)\.npz", path.name):
            ranges.append((int(name[1]), int(name[2]), path))
    reached: dict[int, tuple[int, Path]] = {}  # by where it ends: the start and the path of a file in such a run
    for first, end, path in sorted(ranges):
        if first < end and (first == 0 or first in reached):
            reached[end] = (first, path)
    paths = []
    end = max(reached, default=0)
    while end:
        end, path = reached[end]
        paths.append(path)
    return paths[::-1]
