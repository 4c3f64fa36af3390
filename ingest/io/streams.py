"""Binary streams: looking ahead, unpacking, and walking archives, all within limits.

Nothing is written to disk under a name that an archive chose.
"""

import bz2
import codecs
import contextlib
import gzip
import hashlib
import io
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, cast

import pyarrow as pa

from ingest.batches import Fingerprint
from ingest.errors import IngestError

MIB = 1 << 20
HEAD = 1 << 16  # bytes that are read ahead, to tell a format by
MAX_NESTING = 5
MAX_RATIO = 250  # unpacked bytes for each packed one
RATIO_FROM = 64 * MIB  # unpacked bytes that are allowed whatever the ratio
MAX_FILES = 1_000_000  # in an archive, with those within it
FILES_FROM = 10_000  # files that are allowed however small the archive
FILE_BYTES = 10  # of the archive, at the least, for each file beyond those
MAX_DOCUMENT = 256 * MIB  # for formats that are parsed whole

_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, pa.ArrowException)
_PACKINGS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.BZ2File,
    rb"\xfd7zXZ\x00": lzma.LZMAFile,
    # Arrow reads skippable frames and many frames, and unlike the zstandard package it reports a cut-off stream.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}


class Stream(io.RawIOBase):
    """A binary stream with a name, whose first bytes can be seen in `head` before it is read.

    `outer` is the archive or compressed stream that holds this one. The outermost stream is the `root`, which keeps the
    checksum and the counts for the limits. `count` is the number of bytes taken from the file so far.
    """

    def __init__(self, file: Any, name: str, outer: "Stream | None" = None) -> None:
        self.name = name
        self.count = 0
        self.root: Stream = outer.root if outer else self
        self.depth: int = outer.depth + 1 if outer else 0
        self._bytes_by_depth = [0] * (MAX_NESTING + 1)
        self._file = file
        self._member_count = 0
        self._sha256 = hashlib.sha256()
        self._encodings: set[str] = set()
        if self.depth > MAX_NESTING:
            raise IngestError(f"{name} is packed more than {MAX_NESTING} levels deep. Unpack it first.")
        self.head = b""
        while len(self.head) < HEAD and (more := self._pull(HEAD - len(self.head))):
            self.head += more
        self._unread_head = self.head
        if len(self.head) < HEAD:  # that is all of it, so it can be read even after its file is closed
            self._file = io.BytesIO(self.head)
            self._file.seek(0, io.SEEK_END)

    def readable(self) -> bool:
        return True

    def read(self, size: int, /) -> bytes:  # type: ignore[override]
        """Read up to `size` bytes. There is no reading all at once, as a stream may be endless."""
        data = self._unread_head[:size]
        self._unread_head = self._unread_head[size:]
        if len(data) < size:
            data += self._pull(size - len(data))
        return data

    def readinto(self, buffer: Any, /) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def member(self, file: Any, name: str) -> "Stream":
        """Wrap a file of this archive as a stream, within the limit on the number of files."""
        root = self.root
        root._member_count += 1
        most = min(max(FILES_FROM, root.count // FILE_BYTES), MAX_FILES)
        if root._member_count > most:
            raise IngestError(
                f"{root.name} holds more than {most:,} files, the limit for its size. If it is sound, unpack it first."
            )
        return Stream(file, f"{self.name}/{name}", self)

    def part(self, name: str) -> str | None:
        """Return the name of a member, sheet or table without the name of the outermost file, or None for that file."""
        return name.removeprefix(self.root.name).removeprefix("/").strip() or None

    def note(self, encoding: str) -> None:
        """Record that some of the file was read in `encoding`."""
        self.root._encodings.add(codecs.lookup(encoding).name)

    def fingerprint(self) -> Fingerprint:
        """Read an outermost file to its end, and return its checksum, encodings and size."""
        while self.read(MIB):
            pass
        encodings = self._encodings - {"ascii"}
        if self._encodings and not encodings:
            encodings = {"utf-8"}  # plain ASCII counts as UTF-8
        return Fingerprint(self._sha256.hexdigest(), ", ".join(sorted(encodings)) or None, self.count)

    @contextlib.contextmanager
    def seekable_file(self) -> Iterator[IO[bytes]]:
        """Provide the whole stream as a file that can seek: the file itself if it can, or else a temporary copy."""
        if self.root is self and isinstance(self._file, io.BufferedReader | io.BytesIO) and self._file.seekable():
            self.fingerprint()
            self._file.seek(0)
            yield self._file
            self._file.seek(0, io.SEEK_END)
        else:
            with tempfile.TemporaryFile() as copy:
                copy.writelines(iter(lambda: self.read(MIB), b""))
                copy.seek(0)
                yield copy

    def _pull(self, size: int) -> bytes:
        """Read from the underlying file, within the limit on how much an archive may unpack to."""
        try:
            data: bytes = self._file.read(size)
        except _DAMAGE as error:
            raise damaged(self.name, error) from error
        self.count += len(data)
        if self.root is self:
            self._sha256.update(data)
        totals = self.root._bytes_by_depth
        totals[self.depth] += len(data)
        if totals[self.depth] > max(RATIO_FROM, MAX_RATIO * totals[0]):
            raise IngestError(
                f"{self.name} unpacks to more than {MAX_RATIO} times its size. If it is sound, unpack it first."
            )
        return data


def damaged(name: str, cause: object) -> IngestError:
    """Return the error for a file that breaks its own format."""
    first_line = str(cause).strip().partition("\n")[0]
    return IngestError(f"{name} is cut off or damaged ({first_line}). Fetch or save it again.")


def check_document(size: int, name: str) -> None:
    """Refuse a document that is too big to parse whole."""
    if size > MAX_DOCUMENT:
        raise IngestError(
            f"{name} is larger than {MAX_DOCUMENT // MIB} MiB, the limit for its format. Save it as CSV or Parquet."
        )


def unpacked(stream: Stream) -> Stream:
    """Return `stream` without its layers of gzip, bzip2, xz or Zstandard, which are known by their first bytes."""
    for signature, opener in _PACKINGS.items():
        if re.match(signature, stream.head):
            return unpacked(Stream(opener(stream), stream.name, stream))
    return stream


def hidden(path: str) -> bool:
    """Return whether a file in a folder or an archive is one that systems leave behind, such as `.DS_Store`."""
    return bool(re.search(r"(^|/)(\.[^./]|__MACOSX(/|$)|~\$)", path))


def tar_members(stream: Stream) -> Iterator[Stream]:
    """Yield the files of a tar archive, in their stored order."""
    # tarfile's own buffer would hide what follows the last file.
    buffered = io.BufferedReader(cast(io.RawIOBase, stream), HEAD)
    try:
        with tarfile.open(fileobj=buffered, mode="r|", bufsize=tarfile.BLOCKSIZE, errors="replace") as archive:
            while member := archive.next():
                if member.isfile() and not hidden(member.name):
                    yield stream.member(archive.extractfile(member), member.name)
            # tarfile takes a missing or broken header for the end.
            while rest := buffered.read(MIB):
                if rest.strip(b"\0"):
                    raise damaged(stream.name, "a broken header")
            if stream.count < archive.offset + tarfile.BLOCKSIZE:
                raise damaged(stream.name, "no end mark")
    except tarfile.TarError as error:
        raise damaged(stream.name, error) from error


def open_zip(file: IO[bytes], name: str) -> zipfile.ZipFile:
    """Open a zip archive, or raise an error that says that it is damaged."""
    try:
        return zipfile.ZipFile(file)
    except (*_DAMAGE, ValueError, NotImplementedError) as error:
        raise damaged(name, error) from error


def zip_members(archive: zipfile.ZipFile, stream: Stream) -> Iterator[Stream]:
    """Yield the files of a zip archive, in the natural order of their names."""
    for member in sorted(archive.infolist(), key=lambda member: natural_order(member.filename)):
        if member.filename.endswith("/") or hidden(member.filename):
            continue
        name = f"{stream.name}/{member.filename}"
        try:
            file = archive.open(member)
        except RuntimeError as error:
            raise IngestError(f"{name} is encrypted or packed in an unknown way. Unpack it first.") from error
        except (*_DAMAGE, ValueError) as error:
            raise damaged(name, error) from error
        with file:
            yield stream.member(file, member.filename)


def natural_order(name: str) -> str:
    """Return a sort key that puts week2 before week10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name)
