"""Files that appear only when they are whole, whoever else writes them and wherever the writer is killed."""

import contextlib
import glob
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a partial file to write, which takes the place of `path` when the block ends without an error.

    Several processes may write the same content at once. The first to finish removes all other partial files, including
    those of killed writers, and its file stands for all of them.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:16]}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        try:
            partial.replace(path)
        except FileNotFoundError:  # another writer finished first, and removed this partial file
            path.stat()  # raises if the file is missing after all
        for other in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 16}.partial"):
            with contextlib.suppress(OSError):
                other.unlink()
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
