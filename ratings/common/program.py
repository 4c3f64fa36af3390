"""Telling this very program from any other version of it, released or not."""

import functools
import hashlib
import time
from importlib import resources
from pathlib import Path

from simulate import IMPORTED_AT

_PACKAGES = ("ratings", "ratings_data", "reports", "simulate")


@functools.cache
def program_digest() -> str | None:
    """Return a digest of the code and the shipped tables, or None if they were edited after this process began."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        files = Path(str(resources.files(package))).rglob("[!.]*")
        for path in sorted(file for file in files if file.suffix in (".py", ".csv", ".json")):
            digest.update(path.read_bytes())
            if IMPORTED_AT < path.stat().st_mtime <= time.time():  # an archive may date its files ahead
                return None
    return digest.hexdigest()
