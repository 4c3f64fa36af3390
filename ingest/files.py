"""Reading files, folders, archives and streams into batches. A format is known by its content, not by its name."""

import contextlib
import dataclasses
import functools
import hashlib
import io
import itertools
import logging
import os
import re
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Layout, Origin
from ingest.errors import IngestError, Unrecognised
from ingest.formats import csv, fide, h9, html, json, ludii, markdown, pgn, sgf, trf, xml
from ingest.formats.dataframe import read_frame
from ingest.formats.parquet import read_parquet
from ingest.formats.poker import phh, site_text
from ingest.formats.workbook import is_workbook, read_workbook
from ingest.io import streams
from ingest.io.streams import Stream
from ingest.io.text import Text, copy_whole, encodable
from ingest.options import Options
from ingest.small_files import SMALL, PendingFile, together
from ingest.tables.grid import Grid
from ingest.tables.read import read_table
from ingest.tables.reading import ROLES_OF_SHAPE

log = logging.getLogger(__name__)

FileSource = str | os.PathLike[str] | pd.DataFrame

NAMELESS = ("frame ", "standard input ")  # how the origins begin that are named after their content

_PASSED_FILES_SHOWN = 1

# A text goes to the first format that recognises its start, and else is CSV. A reader yields items, or tables as grids.
_FORMATS: list[tuple[Callable[[str], bool], Callable[[Text, Options], Iterable[Item | Grid]]]] = [
    (phh.recognises, phh.read_phh),
    (site_text.recognises, site_text.read_site_text),
    (sgf.recognises, sgf.read_sgf),
    (pgn.recognises, pgn.read_pgn),
    (ludii.recognises, ludii.read_ludii),
    (trf.recognises, trf.read_trf),
    (h9.recognises, h9.read_h9),
    (fide.recognises, fide.read_fide),
    (json.recognises, json.read_json),
    (html.recognises, html.read_html),
    (xml.recognises, xml.read_xml),
    (markdown.recognises, markdown.read_markdown),
]


def read_stream(file: IO[bytes], name: str, options: Options) -> Iterator[Item]:
    """Yield the items in a binary stream of any supported format, packed or not.

    The stream is read lazily, and need not be able to seek.
    """
    yield from _read_with_fingerprint(Stream(file, name), options)


def tables_in(file: IO[bytes], name: str, options: Options, is_header: Callable[[list[str]], bool]) -> Iterator[Grid]:
    """Yield every table in a stream, whatever its cells mean. `is_header` picks out the header of a CSV file."""

    def read_delimited(text: Text, options: Options) -> Grid:
        delimited = csv.Delimited(text)
        return delimited.under(is_header) or delimited.unusual(options)

    stream = streams.unpacked(Stream(file, name))
    for item in _contents(stream, dataclasses.replace(options, all_tables=True), read_delimited):
        if not isinstance(item, Grid):
            raise Unrecognised(f"{name} is no table. Check that it is the right file, and take it out of any archive.")
        yield item


def all_origins(sources: Iterable[FileSource], options: Options) -> Iterator[Origin]:
    """Yield the `origins` of several sources. This is quicker than one by one where many are small files."""

    def is_file(source: FileSource) -> bool:
        return not isinstance(source, pd.DataFrame) and os.fspath(source) != "-" and not _path(source).is_dir()

    heroes = _Heroes()
    for are_files, run in itertools.groupby(sources, is_file):
        if are_files:
            read = _file_origins((str(_path(cast(str, source))) for source in run), options)
        else:
            read = (origin for source in run for origin in origins(source, options))
        for origin in read:
            if not options.players:
                owner = origin.name if are_files else origin.name.rpartition(os.sep)[0]
                origin = origin._replace(items=heroes.checked(origin, owner))
            yield origin


class _Heroes:
    """Refuses poker hands in which `Hero` may stand for several people.

    The hands of one folder, on disk or in an archive, are taken to be one person's, unless one of them comes twice with
    different results for Hero. Two people then sat at one table, and both saved the hand.
    """

    def __init__(self) -> None:
        self._first: tuple[tuple[str, str], str] | None = None  # the folder of the first Hero, and the file
        self._hands: dict[str, tuple[float, str]] = {}  # by a hand's id, Hero's result and the file

    def checked(self, origin: Origin, owner: str) -> Iterator[Item]:
        """Yield an origin's items. `owner` is the origin's folder, or the origin itself if the user named it."""
        is_poker = False
        for item in origin.items:
            if isinstance(item, Layout):
                is_poker = item.shape == site_text.SHAPE
            elif is_poker and isinstance(item, pa.RecordBatch):
                self._check(item, origin.name, owner)
            yield item

    def _check(self, batch: pa.RecordBatch, origin: str, owner: str) -> None:
        players = batch["players"].flatten()
        is_hero = pc.equal(players.field("player"), site_text.HERO)
        if not is_hero.true_count:
            return
        member = batch["part"][0].as_py() or ""
        file = f"{origin} {member}".strip()
        folder = (owner, member.rpartition("/")[0])
        self._first = self._first or (folder, file)
        first_folder, first_file = self._first
        if folder != first_folder:
            raise IngestError(site_text.two_heroes(first_file, file))
        sizes = np.asarray(pc.list_value_length(batch["players"]))
        hand_of = np.repeat(np.arange(batch.num_rows), sizes)
        ids = batch["match_id"].take(hand_of).filter(is_hero).to_pylist()
        for hand, amount in zip(ids, players.field("amount").filter(is_hero).to_pylist(), strict=True):
            known_amount, known_file = self._hands.setdefault(hand, (amount, file))
            if amount != known_amount:
                raise IngestError(site_text.two_heroes(known_file, file))


def origins(source: FileSource, options: Options) -> Iterator[Origin]:
    """Yield one origin for a file, a frame or `-` (standard input), or one for each file in a folder.

    A frame and standard input have no name, so they are named after their content.
    """
    if isinstance(source, pd.DataFrame):
        digest = hashlib.sha256()
        for chunk in read_frame(source, options).chunks:
            digest.update(repr([column.to_pylist() for column in chunk.columns]).encode())
        yield Origin(f"frame {digest.hexdigest()[:16]}", read_table(read_frame(source, options), options))
    elif os.fspath(source) == "-":
        with tempfile.TemporaryFile() as copy:
            stream = Stream(sys.stdin.buffer, "standard input")
            copy_whole(stream, copy)
            name = f"standard input {stream.fingerprint().sha256!s:.16}"
            copy.seek(0)
            yield Origin(name, read_stream(copy, "standard input", options))
    elif (path := _path(source)).is_dir():
        shapes: dict[str, str] = {}
        files = _file_origins(_names_in(path), options)
        yield from (Origin(name, _of_one_shape(items, shapes)) for name, items, _ in _with_results(files, str(path)))
    else:
        yield from _file_origins([str(path)], options)


def opened(path: Path) -> IO[bytes]:
    """Open a file for reading, or raise an error that names it."""
    try:
        return path.open("rb")
    except OSError as error:
        raise IngestError(f"cannot read {path}: {error.strerror}. Check the path.") from error


def files_in(folder: Path) -> list[Path]:
    """List the files in and below a folder, in natural order, without the hidden ones that systems leave behind."""
    return [Path(name) for name in _names_in(folder)]


def _names_in(folder: Path) -> list[str]:
    names = []
    waiting = [os.fspath(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                entries = [entry for entry in listing if not streams.hidden(entry.name)]
        except OSError as error:
            raise IngestError(f"cannot read {error.filename}: {error.strerror}. Check its permissions.") from error
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            elif entry.is_file(follow_symlinks=False) or Path(entry).is_file():  # the latter for a link
                names.append(entry.path)
    return sorted((name.removeprefix(f".{os.sep}") for name in names), key=streams.natural_order)


def _path(source: str | os.PathLike[str]) -> Path:
    return Path(source).expanduser()


def _file_origins(paths: Iterable[str], options: Options) -> Iterator[Origin]:
    """Yield an origin for each file, named by its real path. Paths are text here, which is quicker by the thousand."""

    @functools.cache
    def real_prefix(folder: str) -> str:
        return os.path.join(os.path.realpath(folder), "")  # noqa: PTH118

    def read_small(file: PendingFile) -> Iterator[Item]:
        return read_stream(io.BytesIO(file.head), file.shown, options)

    def pending(path: str) -> PendingFile:
        folder, file_name = os.path.split(path)
        name = real_prefix(folder) + file_name
        with contextlib.suppress(OSError, ValueError):  # reading it alone will tell what is wrong
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                name = os.path.realpath(path)
                status = os.lstat(name)
            if stat.S_ISREG(status.st_mode) and status.st_size <= SMALL:
                with io.FileIO(path) as file:
                    content = file.read(SMALL + 1)  # in one call to the system, where `readall` takes four
                if len(content) == status.st_size:
                    return PendingFile(encodable(name), encodable(path), content, read_small)
        return PendingFile(encodable(name), encodable(path), b"", lambda _: _read_path(Path(path), options))

    return _origins_of(map(pending, paths), options)


def _origins_of(files: Iterable[PendingFile], options: Options) -> Iterator[Origin]:
    """Turn files into origins. Small files are read together, unless an option applies to each file on its own."""

    def read_joined(text: IO[bytes], name: str, starts: tuple[int, ...]) -> Iterator[Item]:
        return read_stream(text, name, dataclasses.replace(options, encoding="utf-8", starts=starts))

    if options.encoding or options.query or options.sheet:
        return (file.alone() for file in files)
    return together(files, read_joined)


def _read_with_fingerprint(stream: Stream, options: Options) -> Iterator[Item]:
    yield from _of_one_shape(sgf.batched(_read(stream, options), stream.name, options), {})
    yield stream.fingerprint()


def _read_path(path: Path, options: Options) -> Iterator[Item]:
    with opened(path) as file:
        yield from read_stream(file, encodable(str(path)), options)


def _with_results(files: Iterable[Origin], name: str) -> Iterator[Origin]:
    """Yield the files of a folder or archive, passing over those that hold no results. Raise if none holds any."""
    passed_over: list[str] = []  # the reason for each
    any_results = False
    for file in files:
        try:
            first = list(itertools.islice(file.items, 1))
        except Unrecognised as error:
            passed_over.append(str(error))
        else:
            any_results = True
            yield Origin(file.name, itertools.chain(first, file.items))
    if not any_results:
        raise Unrecognised(passed_over[0] if passed_over else f"{name} holds no files. Check the path.")
    for reason in passed_over[:_PASSED_FILES_SHOWN]:
        first_sentence = re.split(r"\. (?=[A-Z])", reason)[0]
        log.warning("passed over a file. %s", first_sentence)
    if len(passed_over) > _PASSED_FILES_SHOWN:
        more = len(passed_over) - _PASSED_FILES_SHOWN
        log.warning("passed over %d more files in %s that hold no results.", more, name)


def _of_one_shape(items: Iterable[Item], shapes: dict[str, str]) -> Iterator[Item]:
    """Yield `items`, but refuse tables of different shapes side by side.

    One of them, such as a list of shoot-outs, is seldom meant to be loaded. `shapes` gathers the first file of each
    shape.
    """
    for item in items:
        if isinstance(item, Layout) and item.shape in ROLES_OF_SHAPE:
            shapes.setdefault(item.shape, item.name)
            if len(shapes) > 1:
                contrast = " but ".join(f"{name} has {shape}" for shape, name in shapes.items())
                raise IngestError(f"{contrast}. Name the files to load, each table in a file of its own.")
        yield item


def _read(stream: Stream, options: Options) -> Iterator[Item]:
    for item in _contents(streams.unpacked(stream), options):
        if isinstance(item, Grid):
            yield from read_table(item, options, stream.part(item.name))
        else:
            yield item


def _contents(
    stream: Stream, options: Options, read_delimited: Callable[[Text, Options], Grid] = csv.read_delimited
) -> Iterator[Item | Grid]:
    """Recognise the format of an unpacked stream, and yield its items, or its tables as grids."""
    if stream.head[257:263] in (b"ustar\0", b"ustar "):
        yield from _members(streams.tar_members(stream), stream.name, options)
    elif stream.head.startswith((b"PK\3\4", b"PK\5\6")):
        with stream.seekable_file() as file, streams.open_zip(file, stream.name) as archive:
            if is_workbook(archive):
                yield from read_workbook(file, archive, stream.name, options)
            else:
                yield from _members(streams.zip_members(archive, stream), stream.name, options)
    elif stream.head.startswith(b"PAR1"):
        with stream.seekable_file() as file:
            yield read_parquet(file, stream.name)
    else:
        text = Text(stream, options.encoding)
        for recognises, read in _FORMATS:
            if recognises(text.start):
                yield from read(text, options)
                return
        yield read_delimited(text, options)


def _members(members: Iterable[Stream], name: str, options: Options) -> Iterator[Item]:
    """Yield the items of all the files in the archive `name`."""

    def read(file: PendingFile) -> Iterator[Item]:
        assert file.member
        return _read(file.member, options)

    files = (PendingFile(stream.name, stream.name, stream.head, read, stream) for stream in members)
    for member in _with_results(_origins_of(files, options), name):
        yield from member.items
