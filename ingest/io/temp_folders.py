"""Scratch folders that do not pile up, even when their processes are killed."""

import contextlib
import os
import platform
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_PREFIX = f".ratings-{zlib.crc32(platform.node().encode()):08x}-"  # a lock on a folder holds on one machine only


@contextlib.contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Provide a new folder in `parent`, or among the temporary files, and remove it afterwards.

    Any folders that killed processes left there are removed first.
    """
    parent = parent or Path(tempfile.gettempdir())
    sweep(parent)
    with contextlib.ExitStack() as stack:
        while True:
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
            try:
                stack.enter_context(_locked(folder))
            except (BlockingIOError, FileNotFoundError):  # another process took it for a leftover
                continue
            except OSError:  # where nothing can be locked, nothing is taken for a leftover
                pass
            break
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def sweep(parent: Path) -> None:
    """Remove the scratch folders of killed processes from `parent`.

    Each process locks its own folders, and the system lifts the lock however the process ends.
    """
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError), _locked(folder):
            shutil.rmtree(folder)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold an exclusive lock on a folder, or raise OSError if it cannot be had at once."""
    if sys.platform == "win32":
        raise OSError("folders cannot be locked")
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        folder.stat()  # it may have gone before the lock was ours
        yield
    finally:
        os.close(handle)
