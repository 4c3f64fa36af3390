"""Many small files of one kind are read as one text, since setting up a reader costs far more than a few rows do.

A file takes its share of the matches only if that accounts for every record in it. Any other is read on its own, so
that what is skipped or refused is still named by its file and line.
"""

import hashlib
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import MATCHES, Fingerprint, Item, Layout, Note, OneEach, Origin, Skipped, replaced
from ingest.errors import IngestError
from ingest.formats import ludii, pgn, sgf
from ingest.formats.poker import phh, site_text
from ingest.io.streams import HEAD, Stream
from ingest.io.text import with_bare_newlines
from ingest.tables.reading import PLAYERS

SMALL = HEAD // 4  # bytes
FEWEST_JOINED = 50  # files
MOST_JOINED = 1000
_PHH = "PHH"  # the kind of the files that hold one hand each

# The formats that have no header, each with a pattern that stands once in each of its records.
_RECORDS = [
    (site_text.recognises, f"(?m){site_text.OPENING}"),
    (sgf.recognises, r"\bPB\["),
    (pgn.recognises, r'\[White "'),
    (ludii.recognises, r"(?m)^game="),
]


class PendingFile(NamedTuple):
    """A file that is yet to be read.

    Attributes:
        name: The name of its origin.
        shown: Its name in messages.
        head: All its bytes if it is small, and else more than `SMALL` of them, or none.
        read: Gives its items if it is read alone.
        member: Its stream, if it is in an archive.
    """

    name: str
    shown: str
    head: bytes
    read: Callable[["PendingFile"], Iterator[Item]]
    member: Stream | None = None

    def alone(self) -> Origin:
        """Return the file as an origin that is read on its own."""
        return Origin(self.name, self.read(self))

    def fingerprint(self) -> Fingerprint:
        """Return the fingerprint of a small file in UTF-8."""
        return Fingerprint(hashlib.sha256(self.head).hexdigest(), "utf-8", len(self.head))


class _Piece(NamedTuple):
    """What a file adds to the joined text. Files of one `kind` can be joined, below the `header` of the first."""

    kind: str
    header: str
    body: str
    records: int


class _Joined(NamedTuple):
    """The matches of a run's files. Those of file `i` are the rows from `bounds[i]` up to the next bound.

    A file that is not `complete` has records that are not among them, and must be read alone.
    """

    layout: Layout
    batch: pa.RecordBatch
    bounds: list[int]
    complete: list[bool]


Reader = Callable[[io.BytesIO, str, tuple[int, ...]], Iterable[Item]]  # given the record at which each file starts


def together(files: Iterable[PendingFile], read: Reader) -> Iterator[Origin]:
    """Yield `files` in order. Where many small ones of a kind follow each other, `read` reads them as one text."""
    run: list[PendingFile] = []
    pieces: list[_Piece] = []
    for file in files:
        piece = _piece(file)
        if run and (piece is None or piece.kind != pieces[0].kind or len(run) == MOST_JOINED):
            yield from _origins_of_run(run, pieces, read)
            run, pieces = [], []
        if piece:
            run.append(file)
            pieces.append(piece)
        else:
            yield file.alone()
    yield from _origins_of_run(run, pieces, read)


def _piece(file: PendingFile) -> _Piece | None:
    """Return what a file would add to a joined text, or None if it must be read alone."""
    if not 0 < len(file.head) <= SMALL or b"\0" in file.head:
        return None
    try:
        content = with_bare_newlines(file.head.decode()).rstrip("\n") + "\n"
    except UnicodeDecodeError:
        return None
    if phh.recognises(content):
        return None if phh.TABLE.search(content) else _Piece(_PHH, "", f"[hand]\n{content}", 1)
    for recognises, record in _RECORDS:
        if recognises(content) and (count := len(re.findall(record, content))):
            if recognises is sgf.recognises and file.member:  # an archive's SGF games are batched anyway
                return None
            return _Piece(record, "", content + "\n", count)
    header, _, body = content.partition("\n")
    return _Piece(f"\n{header}", f"{header}\n", body, body.count("\n")) if body else None


def _origins_of_run(run: list[PendingFile], pieces: list[_Piece], read: Reader) -> Iterator[Origin]:
    """Yield the files of a run, each with its items from the joined text where that can be trusted."""
    joined = _joined(run, pieces, read) if len(run) >= FEWEST_JOINED else None
    for index, file in enumerate(run):
        if joined is None or not joined.complete[index]:
            yield file.alone()
            continue
        if index == 1 and pieces[0].kind == _PHH and all(joined.complete):  # the first is apart, to be the example
            yield Origin(file.name, _one_each(run[1:], joined.layout, joined.batch[1:]))
            return
        start, end = joined.bounds[index : index + 2]
        items = [joined.layout._replace(name=file.shown), joined.batch[start:end]]
        if file.member:  # which has no fingerprint of its own
            file.member.note("ascii")
        else:
            items.append(file.fingerprint())
        yield Origin(file.name, iter(items))


def _one_each(files: list[PendingFile], layout: Layout, batch: pa.RecordBatch) -> Iterator[Item]:
    """Yield the items of some files that each gave one row of `batch`."""
    all_but_name = layout[1:]
    layouts = [Layout(file.shown, *all_but_name) for file in files]
    if files[0].member:  # the members of an archive share its origin
        yield from (*layouts, batch)
    else:
        yield OneEach(batch, [file.name for file in files], layouts, [file.fingerprint() for file in files])


def _joined(run: list[PendingFile], pieces: list[_Piece], read: Reader) -> _Joined | None:
    """Read a run as one text. Return None if every file must be read alone."""
    header = pieces[0].header
    first_record = 2 if header else 1
    counts = np.array([piece.records for piece in pieces])
    starts = np.cumsum(counts) - counts + first_record
    text = io.BytesIO((header + "".join(piece.body for piece in pieces)).encode())
    name = f"{run[0].shown}, joined with the next {len(run) - 1} files"
    try:
        items = list(read(text, name, tuple(starts.tolist())))
    except IngestError:
        return None
    layouts = [item for item in items if isinstance(item, Layout)]
    batches = [item for item in items if isinstance(item, pa.RecordBatch)]
    has_notes = any(isinstance(item, Note) for item in items)
    if len(layouts) != 1 or not batches or batches[0].schema != MATCHES or has_notes:
        return None
    batch = pa.concat_batches(batches)
    records = np.asarray(batch["record"])
    if (np.diff(records) <= 0).any() or records[0] < first_record or records[-1] >= first_record + counts.sum():
        return None

    file_of = np.searchsorted(starts, records, side="right") - 1  # for each match
    if layouts[0].shape == PLAYERS:  # a record is then a player's row
        records_read = np.bincount(file_of, np.asarray(pc.list_value_length(batch["players"])), len(run))
    else:
        skipped = sum(item.records for item in items if isinstance(item, Skipped))
        surplus = len(records) + skipped - counts.sum()
        if surplus > 0 or (surplus < 0 and not header):  # a file was miscounted; only a table may have blank lines
            return None
        records_read = np.bincount(file_of, minlength=len(run))
    complete = records_read == counts

    parts = pa.array([file.member and file.member.part(file.shown) for file in run], pa.string())
    batch = replaced(batch, record=records - starts[file_of] + first_record, part=parts.take(file_of))
    layout = layouts[0]._replace(columns={role: (name, "") for role, (name, _) in layouts[0].columns.items()})
    bounds = np.searchsorted(file_of, np.arange(len(run) + 1)).tolist()
    return _Joined(layout, batch, bounds, complete.tolist())
