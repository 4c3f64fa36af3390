"""FIDE's rating lists: fixed-width text in every layout since 2001, and XML. A player is a FIDE id."""

import datetime
import itertools
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Layout, flags, rating_list, sifted
from ingest.errors import IngestError
from ingest.io.streams import MIB, Stream, damaged
from ingest.io.text import MAX_LINE, Text
from ingest.options import Options
from ingest.values.dates import MONTHS

SHAPE = "a FIDE list"
MAX_DEPTH = 100
_MONTH = re.compile(rf"(?<![a-z])({'|'.join(MONTHS)})[ye]?(\d\d)(?!\d)", re.IGNORECASE)
_HEADER = re.compile(r"\s*(ID[ _]NUMBER|CODE) +NAME  .*(Fed|COUNTRY)", re.IGNORECASE)
_XML = re.compile(r"\s*(?=<).{0,1000}<playerslist", re.DOTALL)
# Before September 2012 the labels do not line up with the data, so a row is known by what it holds.
_OLD_ROW = r"^ *(?P<id>\d+) .*? (?:[a-z]{1,3})?[A-Za-z]{3} +(?P<rating>\d{4}|0) +(?P<games>\d{1,3}\b)?"
_INACTIVE = r" (i|wi|iw)\s*$"  # the flag ends a row in every layout
_NAME = r"^ *\d+ +(?P<name>\S+(?: \S+)*)"
_TEXT_RATINGS = {"standard": "SRtng", "rapid": "RRtng", "blitz": "BRtng"}
_XML_PREFIXES = {"standard": "", "rapid": "rapid_", "blitz": "blitz_"}


def recognises(start: str) -> bool:
    """Return whether a text opens like a FIDE list: in XML, or in columns with or without a header."""
    if _HEADER.match(start) or _XML.match(start):
        return True
    lines = [line for line in start[:4000].splitlines() if line.strip()][:3]
    return bool(lines) and all(re.match(r" *\d+ +\S.{25,50} [A-Z]{3} +\d{4} +\d+ ", line + " ") for line in lines)


def read_fide(text: Text, options: Options) -> Iterator[Item]:
    """Read a list. Of a combined one, take the standard ratings unless the column `rating` names rapid or blitz."""
    return _read_xml(text.stream, options, text.part) if _XML.match(text.start) else _read_columns(text, options)


def _read_columns(text: Text, options: Options) -> Iterator[Item]:
    """Read a list in fixed-width text."""
    header = text.start.lstrip("\r\n ").splitlines()[0] if _HEADER.match(text.start) else ""
    label = "rating"  # of the column of ratings
    if month := _MONTH.search(header):
        label = month[0]
    elif "SRtng" in header:
        label = _TEXT_RATINGS[_speed(options, text.name)]
    as_of = options.as_of or _month(header) or _month(PurePath(text.name).name)
    lines_read = 0
    for block in text.blocks():
        lines = pa.array(block.decode()[:-1].split("\n"))
        records = np.arange(1, len(lines) + 1) + lines_read
        kept = ~flags(pc.match_substring_regex(lines, r"(?i)^\s*($|(ID[ _]NUMBER|CODE) +NAME )"))
        lines = lines.filter(kept)
        if " Sex " in header:  # a layout from September 2012 on
            ids, ratings, games, k = _aligned(lines, header, label)
        else:
            ids, ratings, games = pc.extract_regex(lines, _OLD_ROW).flatten()
            k = pa.nulls(len(lines), pa.string())
        if not lines_read and len(lines):
            shown = {"player": ("id", ids), "rating": (label, ratings), "games": ("games", games)}
            firsts = {role: (name, values[0].as_py() or "") for role, (name, values) in shown.items()}
            yield Layout(text.name, SHAPE, firsts)
        lines_read += len(records)
        names = pc.extract_regex(lines, _NAME).flatten()[0]
        others = {"name": names, "inactive": pc.match_substring_regex(lines, _INACTIVE), "as_of": as_of}
        yield from _batch(ids, ratings, games, k, **others, part=text.part, record=records[kept])


def _aligned(lines: pa.Array, header: str, label: str) -> list[pa.Array]:
    """Cut the id, rating, games and K out of each line, by the position of the rating's `label` in the header."""
    nulls = pa.nulls(len(lines), pa.string())
    if label not in header or "OTit" not in header:
        return [nulls] * 4
    position = header.index(label)
    shifts = _shifts(lines, header)
    ratings = games = k = nulls
    for shift in np.unique(shifts).tolist():
        rows = shifts == shift
        start = position + shift
        ratings = pc.if_else(rows, pc.utf8_slice_codeunits(lines, start - 1, start + 5), ratings)
        games = pc.if_else(rows, pc.utf8_slice_codeunits(lines, start + 6, start + 10), games)
        k = pc.if_else(rows, pc.utf8_slice_codeunits(lines, start + 10, start + 13), k)
    cut_off = pc.less(pc.utf8_length(lines), position + 7)  # a row that ends within its rating
    ratings = pc.if_else(pc.and_(cut_off, pc.match_substring_regex(ratings, r"\d")), None, ratings)
    ids = pc.utf8_slice_codeunits(lines, 0, 15)
    return [pc.utf8_trim_whitespace(column) for column in (ids, ratings, games, k)]


def _shifts(lines: pa.Array, header: str) -> np.ndarray:
    """Return how far long titles have pushed the rest of each line to the right.

    The year of birth, which is second from last, shows it. In a line without one, the line's length does.
    """
    tail = pc.utf8_slice_codeunits(lines, header.find("B-day"))
    gap = pc.extract_regex(tail, r"^(?P<gap>\d? {1,5})\d{4}\b").flatten()[0]
    by_birth_year = np.asarray(pc.fill_null(pc.utf8_length(gap), 0))
    by_length = np.clip(np.asarray(pc.utf8_length(lines)) - len(header), 0, 6)
    return np.asarray(np.where(flags(pc.match_substring_regex(tail, r"\d{4}")), by_birth_year, by_length))


def _read_xml(stream: Stream, options: Options, part: str | None) -> Iterator[Item]:
    """Read a list in XML, as a stream."""
    prefix = _XML_PREFIXES[_speed(options, stream.name)]
    keys = ("fideid", prefix + "rating", prefix + "games", prefix + "k", "name", "flag")
    as_of = options.as_of or _month(PurePath(stream.name).name)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    rows: list[tuple[Any, ...]] = []
    player: dict[str, str] = {}
    pieces: list[str] = []
    depth = last_player_end = 0

    def start(name: str, attributes: object) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            raise IngestError(f"{stream.name} is nested more than {MAX_DEPTH} deep. Check that it is FIDE's list.")
        pieces.clear()

    def end(name: str) -> None:
        nonlocal depth, last_player_end
        depth -= 1
        if name == "player":
            rows.append((parser.CurrentLineNumber, *(player.get(key, "") for key in keys)))
            player.clear()
            last_player_end = parser.CurrentByteIndex
        elif name in keys:
            player[name] = "".join(pieces).strip()

    def entity(*_: object) -> None:
        raise IngestError(f"{stream.name} declares entities, which FIDE's lists do not. Check that it is one.")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = pieces.append
    parser.EntityDeclHandler = entity
    yield Layout(stream.name, SHAPE, {"player": (keys[0], ""), "rating": (keys[1], ""), "games": (keys[2], "")})
    for piece in itertools.chain(iter(lambda: stream.read(4 * MIB), b""), [b""]):
        try:
            parser.Parse(piece, not piece)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise damaged(stream.name, error) from error
        if stream.count - last_player_end > MAX_LINE:
            raise IngestError(f"{stream.name} has no player in {MAX_LINE // MIB} MiB. Check that it is FIDE's list.")
        if rows:
            records, *columns = zip(*rows, strict=True)
            ids, ratings, games, k, names, marks = (pa.array(column, pa.string()) for column in columns)
            others = {"name": names, "inactive": pc.match_substring(marks, "i"), "as_of": as_of}
            yield from _batch(ids, ratings, games, k, **others, part=part, record=records)
            rows.clear()


def _batch(ids: pa.Array, ratings: pa.Array, games: pa.Array, k: pa.Array, **other_columns: object) -> Iterator[Item]:
    """Yield the rated players from columns of text, and a count of the other rows."""

    def digits(column: pa.Array, pattern: str) -> pa.Array:
        return pc.if_else(pc.match_substring_regex(column, f"^{pattern}$"), column, None)

    ids = digits(ids, r"\d+")
    values = digits(ratings, r"\d{3,4}")
    unrated = pc.and_(ids.is_valid(), pc.is_in(ratings, pa.array(["", "0", "0000"])))
    batch = rating_list(ids, values, games=digits(games, r"\d{1,4}"), k=digits(k, r"[1-9]\d?"), **other_columns)
    yield from sifted(batch, {"unrated": unrated, "unreadable row": pc.or_(ids.is_null(), values.is_null())}, "line")


def _speed(options: Options, name: str) -> str:
    speed = options.columns.get("rating", "standard").lower()
    if speed not in _TEXT_RATINGS:
        raise IngestError(f"{name} is a FIDE list, so --column rating= takes standard, rapid or blitz, not '{speed}'.")
    return speed


def _month(text: str) -> datetime.datetime | None:
    """Return the first day of the month that a header or a file's name gives, as in `mar14`."""
    if match := _MONTH.search(text):
        return datetime.datetime(2000 + int(match[2]), MONTHS.index(match[1].lower()) + 1, 1)
    return None
