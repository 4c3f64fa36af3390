"""Many small files of one kind are read as one text, since setting up a reader costs far more than a few rows do.

A file takes its share of the matches only if that accounts for every record in it. Any other is read on its own, so
that what is skipped or refused is still named by its file and line.
"""

import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import MATCHES, Item, Layout, Note, Skipped, replaced
from ingest.errors import IngestError
from ingest.formats import ludii, pgn, sgf
from ingest.formats.poker import phh, site_text
from ingest.io.streams import HEAD, Stream
from ingest.io.text import Text
from ingest.tables.reading import PLAYERS

SMALL = HEAD // 4  # bytes
FEWEST_JOINED = 50  # files
MOST_JOINED = 500

# The formats that have no header, each with a pattern that stands once in each of its records.
_RECORDS = [
    (site_text.recognises, f"(?m){site_text.OPENING}"),
    (sgf.recognises, r"\bPB\["),
    (pgn.recognises, r'\[White "'),
    (ludii.recognises, r"(?m)^game="),
]


class PendingFile(NamedTuple):
    """A file that is yet to be read: its name, its `stream` if it may be small, and its items if read alone."""

    name: str
    stream: Stream | None
    items: Iterator[Item]


class _Piece(NamedTuple):
    """What a file adds to the joined text. Files of one `kind` can be joined, below the `header` of the first."""

    kind: str
    header: str
    body: str
    records: int


Reader = Callable[[io.BytesIO, str, tuple[int, ...]], Iterable[Item]]  # given the record at which each file starts


def together(files: Iterable[PendingFile], read: Reader) -> Iterator[PendingFile]:
    """Yield `files` in order. Where many small ones of a kind follow each other, `read` reads them as one text."""
    run: list[tuple[PendingFile, _Piece]] = []
    run_kind = None
    for file in files:
        piece = _piece(file.stream) if file.stream else None
        if run and (piece is None or piece.kind != run_kind or len(run) == MOST_JOINED):
            yield from _with_joined_items(run, read)
            run = []
        if piece:
            run.append((file, piece))
            run_kind = piece.kind
        else:
            yield file
    yield from _with_joined_items(run, read)


def _piece(stream: Stream) -> _Piece | None:
    """Return what a file would add to a joined text, or None if it must be read alone."""
    if not 0 < len(stream.head) <= SMALL or b"\0" in stream.head:
        return None
    text = Text(stream)
    if not text.plain:
        return None
    content = text.start.rstrip("\n") + "\n"
    if phh.recognises(content):
        return None if phh.TABLE.search(content) else _Piece("PHH", "", f"[hand]\n{content}", 1)
    for recognises, record in _RECORDS:
        if recognises(content) and (count := len(re.findall(record, content))):
            if recognises is sgf.recognises and stream.depth:  # an archive's SGF games are batched anyway
                return None
            return _Piece(record, "", content + "\n", count)
    header, _, body = content.partition("\n")
    return _Piece(f"\n{header}", f"{header}\n", body, body.count("\n")) if body else None


def _with_joined_items(run: list[tuple[PendingFile, _Piece]], read: Reader) -> Iterator[PendingFile]:
    """Yield the files of a run, each with its items from the joined text where that can be trusted."""
    shares = _joined(run, read) if len(run) >= FEWEST_JOINED else []
    for (file, _), items in itertools.zip_longest(run, shares):
        if items and file.stream:
            file.stream.note("ascii")
            if not file.stream.depth:  # a member of an archive has no fingerprint of its own
                items = [*items, file.stream.fingerprint()]
            file = file._replace(items=iter(items))
        yield file


def _joined(run: list[tuple[PendingFile, _Piece]], read: Reader) -> list[list[Item] | None]:
    """Read a run as one text. Return each file's items, or None for a file that must be read alone.

    The list is empty if every file must be read alone.
    """
    streams = [file.stream for file, _ in run if file.stream]
    pieces = [piece for _, piece in run]
    header = pieces[0].header
    first_record = 2 if header else 1
    counts = np.array([piece.records for piece in pieces])
    starts = np.cumsum(counts) - counts + first_record
    text = io.BytesIO((header + "".join(piece.body for piece in pieces)).encode())
    name = f"{streams[0].name}, joined with the next {len(run) - 1} files"
    try:
        items = list(read(text, name, tuple(starts.tolist())))
    except IngestError:
        return []
    layouts = [item for item in items if isinstance(item, Layout)]
    batches = [item for item in items if isinstance(item, pa.RecordBatch)]
    has_notes = any(isinstance(item, Note) for item in items)
    if len(layouts) != 1 or not batches or batches[0].schema != MATCHES or has_notes:
        return []
    batch = pa.concat_batches(batches)
    records = np.asarray(batch["record"])
    if (np.diff(records) <= 0).any() or records[0] < first_record or records[-1] >= first_record + counts.sum():
        return []

    file_of = np.searchsorted(starts, records, side="right") - 1  # for each match
    if layouts[0].shape == PLAYERS:  # a record is then a player's row
        records_read = np.bincount(file_of, np.asarray(pc.list_value_length(batch["players"])), len(run))
    else:
        skipped = sum(item.records for item in items if isinstance(item, Skipped))
        surplus = len(records) + skipped - counts.sum()
        if surplus > 0 or (surplus < 0 and not header):  # a file was miscounted; only a table may have blank lines
            return []
        records_read = np.bincount(file_of, minlength=len(run))
    complete = records_read == counts

    parts = pa.array([stream.part(stream.name) for stream in streams], pa.string())
    batch = replaced(batch, record=records - starts[file_of] + first_record, part=parts.take(file_of))
    layout = layouts[0]._replace(columns={role: (name, "") for role, (name, _) in layouts[0].columns.items()})
    bounds = np.searchsorted(file_of, np.arange(len(run) + 1)).tolist()
    return [
        [layout._replace(name=stream.name), batch[start:end]] if is_complete else None
        for stream, is_complete, (start, end) in zip(streams, complete, itertools.pairwise(bounds), strict=True)
    ]
