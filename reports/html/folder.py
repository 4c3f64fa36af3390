"""The folder that a report is written in.

The report keeps a list of its own files there. So a later report can keep the files that have not changed, and never
touches a file that is someone else's.
"""

import contextlib
import json
import os
import re
import sys
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

from reports.errors import OutputError

if sys.platform != "win32":
    import fcntl

PAGE = "index.html"
LIST = "report-files.json"
TITLE = "Skill and chance in games"
OUR_FILE_NAMES = re.compile(r"tables/[a-z0-9-]+\.(csv|md|tex)|figures/[a-z0-9-]+\.(png|pdf)")


class Folder:
    """A folder that is to hold a report's files.

    `wanted` maps each file's name to a digest of what it is made from. A file with an empty digest is always written.
    """

    def __init__(self, path: Path, wanted: Mapping[str, str]) -> None:
        self.path = path
        self._wanted = wanted
        self._known = self._read_list()
        for name in wanted:
            if (path / name).exists() and name not in self._known and not self._is_our_page(name):
                raise OutputError(f"{path / name} is not from an earlier report. Move it, or give another --out.")
        # A report that is stopped halfway must still know its files, and which of them to make again.
        digests = {name: self._known[name] if self.holds(name) else "" for name in (*self._known, *wanted)}
        self._write_list(digests)

    def holds(self, name: str) -> bool:
        """Tell whether a wanted file is there already, and was made from the same input."""
        digest = self._wanted.get(name)
        return bool(digest) and self._known.get(name) == digest and (self.path / name).is_file()

    def write(self, name: str, content: bytes) -> None:
        """Write one of the files."""
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)

    def finish(self) -> None:
        """Remove the files of an earlier report that this one lacks, and list this one's."""
        for name in self._known.keys() - self._wanted.keys():
            (self.path / name).unlink(missing_ok=True)
        self._write_list(self._wanted)

    def _read_list(self) -> dict[str, str]:
        """Read the digests of an earlier report's files. A name that no report would write is ignored."""
        try:
            digests = json.loads((self.path / LIST).read_bytes())["files"]
            return {name: digest for name, digest in digests.items() if OUR_FILE_NAMES.fullmatch(name)}
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise OutputError(f"{self.path / LIST} is damaged. Remove the report, or give another --out.") from None

    def _is_our_page(self, name: str) -> bool:
        """Tell whether a file is an earlier report's page. An empty one was left by a report that was stopped."""
        if name != PAGE:
            return False
        page = (self.path / name).read_bytes()
        return not page or f"<title>{TITLE}</title>".encode() in page

    def _write_list(self, files: Mapping[str, str]) -> None:
        partial = f"{LIST}.{uuid.uuid4().hex[:16]}.new"  # unique, as not every folder can be locked
        try:
            self.write(partial, json.dumps({"files": files}, indent=0).encode())
            (self.path / partial).replace(self.path / LIST)
        finally:
            (self.path / partial).unlink(missing_ok=True)


@contextlib.contextmanager
def filling(path: Path, wanted: Mapping[str, str]) -> Iterator[Folder]:
    """Hold the folder while a report's files are written, and then clear out the earlier report's."""
    try:
        with _locked(path):
            folder = Folder(path, wanted)
            yield folder
            folder.finish()
    except OSError as error:
        raise OutputError(f"cannot write {error.filename or path}: {error.strerror}. Give another --out.") from error


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Make the folder and lock it. Otherwise one report's figure might be listed under another report's digest."""
    path.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):  # some file systems lock no folders
                handle = os.open(path, os.O_RDONLY)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
        yield
