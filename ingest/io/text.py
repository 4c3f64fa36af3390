"""Reading text in whatever encoding, as large blocks of whole lines in UTF-8."""

import codecs
import contextlib
import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO

from bs4.dammit import UnicodeDammit

from ingest.errors import IngestError, Unrecognised
from ingest.io.streams import HEAD, MIB, Stream, check_document

log = logging.getLogger(__name__)

BLOCK = 16 * MIB
MAX_LINE = 16 * MIB


class Text:
    """A stream read as text. `start` is its beginning, good enough to tell the format by.

    `encoding` is that of the whole stream, if a byte-order mark or the user names one. Otherwise each line has its own,
    since files that were joined mix them.
    """

    def __init__(self, stream: Stream, encoding: str | None = None) -> None:
        self.stream = stream
        self.name = stream.name
        self.part = stream.part(stream.name)
        marked, fitting = _encodings(stream.head)
        self.encoding = None if marked == "utf-8" else marked or encoding
        start = stream.head.decode(self.encoding or fitting, "replace")
        self.start = with_bare_newlines(start)
        self._warned = False
        if "\0" in self.start:
            raise Unrecognised(
                f"{self.name} is not text, unless it is UTF-16 without a byte-order mark, which needs --encoding "
                "utf-16-le or utf-16-be. Otherwise save it as CSV or xlsx."
            )

    def use_declared_encoding(self, declaration: str) -> None:
        """Adopt the encoding that the text declares, which is the first group of the pattern `declaration`."""
        declared = re.search(declaration, self.start)
        if self.encoding or not declared:
            return
        with contextlib.suppress(LookupError, ValueError):
            name = codecs.lookup(declared[1]).name
            b"a".decode(name)  # fails for a codec that is not for text
            if not re.match("utf|ascii|iso8859-1$|cp1252", name):  # these are recognised line by line anyway
                self.encoding = name.replace("gb2312", "gb18030")

    def blocks(self, validated: bool = True, most: int = BLOCK) -> Iterator[bytes]:
        """Yield blocks of whole lines, of up to about `most` bytes. Every line ends in a bare newline.

        Unless the blocks are `validated`, whatever is taken from them must go through `utf8`.
        """
        open_line = b""
        for piece in self._pieces(most):
            end = max(piece.rfind(b"\n"), piece.rfind(b"\r", 0, -1)) + 1  # a last \r may be half of \r\n
            first_break = re.search(b"[\r\n]", piece) if end else None
            if len(open_line) + (first_break.start() if first_break else len(piece)) > MAX_LINE:
                raise _long_line(self.name)
            if end:
                yield self._clean(b"".join((open_line, memoryview(piece)[:end])), validated)
                open_line = piece[end:]
            else:
                open_line += piece
        open_line = open_line.rstrip(b"\x1a")  # DOS's end-of-file mark
        if open_line:
            yield self._clean(open_line + b"\n", validated)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Return an iterator over the lines, each with its number from 1."""
        return enumerate(itertools.chain.from_iterable(block.decode()[:-1].split("\n") for block in self.blocks()), 1)

    def whole(self) -> str:
        """Read the whole text, within the limit on a document's size."""
        data = bytearray()
        for piece in self._pieces():
            data += piece
            check_document(len(data), self.name)
        return self.utf8(bytes(data)).decode()

    def utf8(self, data: bytes) -> bytes:
        """Convert some lines of this text to UTF-8."""
        if data.isascii():
            return data
        if _decoded(data).original_encoding == "utf-8":
            self.stream.note(self.encoding or "utf-8")
            return data
        lines = data.splitlines(keepends=True)
        return b"".join(line if line.isascii() else self._line_as_utf8(line) for line in lines)

    def _line_as_utf8(self, line: bytes) -> bytes:
        """Convert one line to UTF-8. The first line in another encoding gets a warning, with a name to check."""
        decoded = _decoded(line)
        text = decoded.unicode_markup or ""
        encoding = decoded.original_encoding or ""
        self.stream.note(encoding)
        if encoding != "utf-8" and not self._warned:
            self._warned = True
            cells = re.split(r'[,;|"<>\[\]\t\r\n]', text)
            most_accented = max(cells, key=lambda cell: sum(character > "~" for character in cell))
            message = "%s is not UTF-8, and is read as %s. If a name such as %r looks wrong, give --encoding."
            log.warning(message, self.name, encoding.title(), most_accented.strip()[:40])
        return text.encode()

    def _clean(self, block: bytes, validated: bool) -> bytes:
        """Give a block bare newlines, and remove its byte-order marks."""
        if b"\r" in block:
            block = block.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\xef" in block:  # files that were joined keep their byte-order marks
            block = block.replace(b"\n" + codecs.BOM_UTF8, b"\n").removeprefix(codecs.BOM_UTF8)
        return self.utf8(block) if validated else block

    def _pieces(self, most: int = BLOCK) -> Iterator[bytes]:
        """Yield the stream in pieces that may end anywhere, converted to UTF-8 if its encoding is known."""
        pieces = self._read_ahead(most)
        if self.encoding:
            pieces = self._recoded(pieces, self.encoding)
        self.stream.note(self.encoding or "ascii")
        yield next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        yield from pieces

    def _recoded(self, pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
        try:
            for text in codecs.iterdecode(pieces, encoding):
                yield text.encode()
        except UnicodeError as error:
            raise IngestError(f"{self.name} is not valid {encoding} ({error}). Give the right --encoding.") from error

    def _read_ahead(self, most: int) -> Iterator[bytes]:
        """Yield pieces of the stream, while a thread unpacks the next one.

        The pieces start small, in case only a few rows are wanted.
        """
        if len(self.stream.head) < HEAD:
            yield from iter(lambda: self.stream.read(BLOCK), b"")
            return
        with ThreadPoolExecutor(1) as reader:
            sizes = (min(size, most) for size in itertools.count(MIB, MIB // 2))
            coming = reader.submit(self.stream.read, next(sizes))
            while piece := coming.result():
                coming = reader.submit(self.stream.read, next(sizes))
                yield piece


def copy_whole(stream: Stream, copy: IO[bytes]) -> None:
    """Copy a stream that may never end, within the limit on a line. A document, such as JSON, may be all one line."""
    document = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[\[{<(/#]|.{257}ustar|PK|PAR1", stream.head, re.DOTALL)
    line = 0  # bytes since the last line break
    while piece := stream.read(MIB):
        end = max(piece.rfind(b"\n"), piece.rfind(b"\r"))
        if end < 0:
            line += len(piece)
        else:
            line = len(piece) - end - 1
        if line > MAX_LINE and not document:
            raise _long_line(stream.name)
        check_document(line, stream.name)
        copy.write(piece)


def _long_line(name: str) -> IngestError:
    return IngestError(f"{name} has a line longer than {MAX_LINE // MIB} MiB. Check that it is the right file.")


def with_bare_newlines(text: str) -> str:
    """Return a text without its byte-order mark, and with a bare newline at the end of each line."""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encodable(text: str) -> str:
    """Escape each lone surrogate in a text, since UTF-8 cannot hold one."""
    return text.encode(errors="backslashreplace").decode()


def _encodings(head: bytes) -> tuple[str | None, str]:
    """Return the encoding that a byte-order mark names, if any, and the encoding that fits the bytes."""
    if head.isascii():  # asking the library costs more than reading a small file does
        return None, "utf-8"
    decoded = _decoded(head + b"\n" * 4)  # it logs a complaint about a mark with no text
    return decoded.detector.sniffed_encoding, decoded.original_encoding or ""


def _decoded(data: bytes) -> UnicodeDammit:
    """Decode bytes by the first usual encoding that fits. Left to guess, the library misreads Western names."""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
