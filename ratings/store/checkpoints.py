"""Finished matches, kept in files beside the database until their measure or pool is written to it."""

import contextlib
import logging
import os
import shutil
import time
import zipfile
from pathlib import Path

import numpy as np

from ratings.store.database import Location, locate

log = logging.getLogger(__name__)

SAVE_SECONDS = 0.5


class Checkpoints:
    """A journal for the engine. Leaving its block by an error keeps the files; leaving it well deletes them.

    Each series has a folder, in which a file is named after its first match and appears only when it is whole.
    """

    def __init__(self, db: Location) -> None:
        path = locate(db)
        self._root = path.with_name(path.name + ".work")
        self._unsaved: dict[str, list[tuple[int, tuple[np.ndarray, ...]]]] = {}
        self._saved_at = time.monotonic()
        self._writable = True

    def __enter__(self) -> "Checkpoints":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self._save()
            return
        for key in self._unsaved:
            shutil.rmtree(self._root / key, ignore_errors=True)
        with contextlib.suppress(OSError):  # other runs may have theirs there
            self._root.rmdir()

    def read(self, key: str) -> list[tuple[np.ndarray, ...]]:
        """The batches kept so far, in order from the first match. What follows a damaged file is played again."""
        self._save()
        resumed, self._unsaved[key] = key not in self._unsaved, []
        batches, done = [], 0
        with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
            while True:
                with np.load(self._root / key / f"{done}.npz") as file:
                    batches.append(tuple(file.values()))
                done += len(batches[-1][0])
        if done and resumed:
            log.info("Going on from %s finished matches", f"{done:,}")
        return batches

    def write(self, key: str, first: int, batch: tuple[np.ndarray, ...]) -> None:
        """Keep a batch whose first match has the index `first`."""
        self._unsaved[key].append((first, batch))
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self._save()

    def _save(self) -> None:
        for key, batches in self._unsaved.items():
            if batches and self._writable:
                try:
                    _write_whole(self._root / key / f"{batches[0][0]}.npz", [batch for _, batch in batches])
                except OSError as error:
                    self._writable = False
                    log.warning("cannot write to %s (%s), so a stopped run will start over", self._root, error.strerror)
            batches.clear()
        self._saved_at = time.monotonic()


def _write_whole(path: Path, batches: list[tuple[np.ndarray, ...]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    with partial.open("wb") as file:
        np.savez(file, *map(np.concatenate, zip(*batches, strict=True)))
    partial.replace(path)
