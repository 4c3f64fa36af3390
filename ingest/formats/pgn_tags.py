"""The tags and moves of the games in PGN or PDN text, found with NumPy over large blocks.

A block laid out in the usual way, a tag to a line, is scanned as it is. Any other is first rewritten that way.
"""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError
from ingest.io.streams import MIB
from ingest.io.text import Text

MAX_GAME = 16 * MIB
BLOCK = 4 * MIB  # several are in hand at once, each with many times its size in arrays; larger ones are no quicker
SCANNERS = 2
# Each run of games costs its reader as much as thousands of games do, so those of several blocks are joined.
MOST_JOINED = 6  # blocks
ENOUGH_JOINED = 10_000  # games
CACHED = MIB // 4  # bytes that fit the processor's cache

_ONCE = (b"Event", b"White", b"Black", b"Result")  # a second of these opens another game
_IN_EVERY_GAME = ("White", "Black", "Result")  # in the usual layout
_TAG_LINE = re.compile(rb'^\[[A-Za-z]\w* +"', re.MULTILINE)
_TOKEN = re.compile(
    rb'\[[ \t]*([A-Za-z]\w{0,99})[ \t]*"([^\n]{0,4000}?)(?<!\\)(?:\\\\)*"[ \t]*\]'
    rb'|\[[ \t]*([A-Za-z]\w{0,99})[ \t]*"([^\n]{0,4000})\\"\]'
    rb"|\{[^}]*\}?|;[^\n]*|^%[^\n]*|[^\[{;\n]+|\[",
    re.MULTILINE,
)


class _Scanned(NamedTuple):
    """The games of one block: the values of each wanted tag, and where in `block` each game's moves lie."""

    tags: dict[str, pa.Array]
    block: bytes
    starts: np.ndarray
    ends: np.ndarray


class TaggedGames:
    """A run of `count` games. `tags` has the values of each wanted tag, which are null where it is absent."""

    def __init__(self, blocks: Sequence[_Scanned]) -> None:
        self.tags = {name: pa.concat_arrays([scanned.tags[name] for scanned in blocks]) for name in blocks[0].tags}
        self.count = sum(len(scanned.starts) for scanned in blocks)
        self._blocks = blocks

    @functools.cached_property
    def moves(self) -> list[bytes]:
        """The text of each game's moves."""
        return [
            scanned.block[start:end]
            for scanned in self._blocks
            for start, end in zip(scanned.starts.tolist(), scanned.ends.tolist(), strict=True)
        ]


def read_games(text: Text, wanted: Sequence[str]) -> Iterator[TaggedGames]:
    """Yield the games of a file, some thousands at a time. The `wanted` tags must include White, Black and Result."""
    scanned = _scanned_blocks(text, wanted)
    blocks = list(itertools.islice(scanned, 1))  # in case only a few games are wanted
    while blocks:
        yield TaggedGames(blocks)
        blocks = []
        for block in scanned:
            blocks.append(block)
            if len(blocks) == MOST_JOINED or sum(len(block.starts) for block in blocks) >= ENOUGH_JOINED:
                break


def _scanned_blocks(text: Text, wanted: Sequence[str]) -> Iterator[_Scanned]:
    """Yield the games of each block that has any, while threads scan the next ones."""
    games_read = 0
    with ThreadPoolExecutor(SCANNERS) as scanners:  # NumPy and Arrow release the GIL
        scans = (
            (block, end, scanners.submit(_scan, block, end, wanted, text, check_layout=True))
            for block, end in _whole_games(text)
        )
        under_way = list(itertools.islice(scans, MOST_JOINED))
        while under_way:
            under_way += itertools.islice(scans, 1)
            block, end, scan = under_way.pop(0)
            if not end:
                raise IngestError(
                    f"{text.name}: the game after game {games_read} is longer than {MAX_GAME // MIB} MiB. Look there "
                    "for a comment that is not closed."
                )
            games = scan.result()
            if games is None:
                block = _rewritten(block[:end], text.name, games_read)
                games = _scan(block, len(block), wanted, text, check_layout=False)
            if games and len(games.starts):
                games_read += len(games.starts)
                yield games


def _whole_games(text: Text) -> Iterator[tuple[bytes, int]]:
    """Yield blocks, each with the length of its part that holds whole games. That length is 0 for too long a game."""
    rest = b""
    for more in itertools.chain(text.blocks(validated=False, most=BLOCK), [b""]):
        block = rest + more
        if not more:
            end = len(block)
        elif len(block) > MIB:
            end = _last_game(block)
        else:
            end = 0
        rest = block[end:]
        if end:
            yield block, end
        if len(rest) > MAX_GAME:
            yield b"", 0
            return


def _last_game(block: bytes) -> int:
    """Return where the last game starts that is sure to lie outside a comment, or 0 if there is none."""
    newline = len(block)
    while (newline := block.rfind(b"\n[", 0, newline)) > 0:
        follows_a_tag = block[max(0, newline - 4096) : newline].rstrip().endswith(b"]")
        repeats_first_tag = block.startswith(b"[Event ", newline + 1) and block.startswith(b"[Event ")
        if (follows_a_tag and not repeats_first_tag) or not _TAG_LINE.match(block, newline + 1):
            continue
        open_brace = block.rfind(b"{", block.rfind(b"}", 0, newline) + 1, newline)
        if open_brace < 0:
            return newline + 1
        before_brace = block[block.rfind(b"\n", 0, open_brace) + 1 : open_brace]
        if _TAG_LINE.match(before_brace) or b";" in before_brace or before_brace.startswith(b"%"):
            return newline + 1  # that brace opens no comment
        newline = open_brace
    return 0


def _scan(block: bytes, size: int, wanted: Sequence[str], text: Text, check_layout: bool) -> _Scanned | None:
    """Find the games in `block[:size]`. With `check_layout`, return None if they are not laid out in the usual way."""
    data = np.frombuffer(block, np.uint8, size)
    starts, ends = _filled_lines(data)
    first_byte = data[starts]
    last_byte = data[ends - 1]
    is_tag = (first_byte == ord("[")) & (last_byte == ord("]")) & (data[ends - 2] == ord('"'))
    opens_game = is_tag & ~np.r_[False, is_tag[:-1]]
    closes_tags = is_tag & ~np.r_[is_tag[1:], False]
    move_starts = ends[closes_tags]
    move_ends = np.r_[starts[opens_game][1:], size][: opens_game.sum()]
    if check_layout:
        # The bytes up to % include the space and the tab, with which a tag may be indented.
        odd = (first_byte == ord("[")) | (first_byte <= ord("%")) | (first_byte == ord(";")) | (last_byte == ord("]"))
        if (odd & ~is_tag).any() or not opens_game[:1].all() or _comment_left_open(block, move_starts, move_ends):
            return None
    count = len(move_starts)
    tag_lines = _TagLines(block, size, starts[is_tag], ends[is_tag])
    game_of_line = (np.cumsum(opens_game) - 1)[is_tag]
    tags = {}
    for name in wanted:
        lines = tag_lines.named(name)
        if check_layout and name in _IN_EVERY_GAME and not np.array_equal(game_of_line[lines], np.arange(count)):
            return None
        values = tag_lines.values(name, lines, game_of_line[lines], count)
        raw = bytes(values.buffers()[2] or b"")
        if b'"' in raw or b"\\" in raw:
            if check_layout and pc.any(pc.match_substring_regex(values, r'"\s*\]')).as_py():  # two tags on a line
                return None
            values = pc.replace_substring_regex(values, r'\\(["\\])', r"\1")
        tags[name] = _decoded(values, text)
    return _Scanned(tags, block, move_starts, move_ends)


class _TagLines:
    """The lines of a block that hold one tag each, given by where they start and end."""

    def __init__(self, block: bytes, size: int, starts: np.ndarray, ends: np.ndarray) -> None:
        self._block = block
        self._starts = starts
        self._ends = ends
        # The eight bytes at every position of the block, as one number, so that a name is compared in one step.
        padded = block if len(block) >= size + 32 else block + bytes(32)
        self._words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
        self._heads = self._words[starts + 1]  # what follows each opening bracket
        self._initials = np.bincount(self._heads.astype(np.uint8), minlength=256)

    def named(self, name: str) -> np.ndarray:
        """Return the indices of the lines that hold the tag `name`."""
        if not self._initials[ord(name[0])]:
            return np.zeros(0, np.intp)
        key = name.encode() + b' "'
        lines = np.flatnonzero(_begin_with(self._heads, key[:8]))
        if len(key) > 8:
            lines = lines[_begin_with(self._words[self._starts[lines] + 9], key[8:16])]
        long_enough = self._ends[lines] - self._starts[lines] >= len(f'[{name} ""]')
        return np.asarray(lines[long_enough])

    def values(self, name: str, lines: np.ndarray, games: np.ndarray, count: int) -> pa.Array:
        """Return the bytes of the tag `name` for each of `count` games. `games` says which game each line is of."""
        if not len(lines):
            return pa.nulls(count, pa.binary())
        # An Arrow array over the block itself, whose even elements are the values and whose odd ones lie between them.
        bounds = np.column_stack([self._starts[lines] + len(f'[{name} "'), self._ends[lines] - len('"]')]).ravel()
        buffers = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(self._block)]
        pieces = pa.Array.from_buffers(pa.binary(), len(bounds) - 1, buffers)
        if np.array_equal(games, np.arange(count)):  # each game has the tag once, as is usual
            return pieces.take(2 * games)
        rows = np.full(count, -1)
        rows[games] = 2 * np.arange(len(lines))
        return pieces.take(pa.array(rows, mask=rows < 0))


def _filled_lines(data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each line that is not empty starts and ends."""
    # Piece by piece, the mask of newlines stays in the processor's cache.
    offsets = range(0, len(data) + 1, CACHED)
    ends = np.concatenate([np.flatnonzero(data[at : at + CACHED] == ord("\n")) + at for at in offsets])
    starts = np.r_[0, ends[:-1] + 1][: len(ends)]
    filled = ends > starts
    return starts[filled], ends[filled]


def _begin_with(words: np.ndarray, key: bytes) -> np.ndarray:
    """Mark the eight-byte words that begin with `key`. The first bytes are the lowest, and the mask keeps those."""
    mask = np.uint64(256 ** len(key) - 1)
    return np.asarray(words & mask == np.uint64(int.from_bytes(key, "little")))


def _decoded(values: pa.Array, text: Text) -> pa.Array:
    """Convert a tag's values from bytes to text, one by one if some are not UTF-8."""
    try:
        return values.cast(pa.string())
    except pa.ArrowInvalid:
        return pa.array([value and text.utf8(value) for value in values.to_pylist()], pa.binary()).cast(pa.string())


def _comment_left_open(block: bytes, starts: np.ndarray, ends: np.ndarray) -> bool:
    """Return whether the moves of any game have an opening brace after their last closing one."""
    if b"{" not in block:
        return False
    bounds = starts.tolist(), ends.tolist()
    opened, closed = (np.fromiter(map(block.rfind, itertools.repeat(brace), *bounds), np.int64) for brace in b"{}")
    return bool((opened > closed).any())


def _rewritten(block: bytes, name: str, games_before: int) -> bytes:
    """Rewrite a block in the usual layout, with a tag to a line, one line of moves to a game, and no comments."""
    pieces: list[bytes] = []
    game_number = games_before
    tags_seen: set[bytes] = set()  # in this game
    in_moves = False
    for match in _TOKEN.finditer(block):
        token = match[0]
        if tag := match[1] or match[3]:
            if tag.capitalize() in (*_ONCE, b"Date"):
                tag = tag.capitalize()
            if in_moves or not tags_seen or (tag in _ONCE and tag in tags_seen):
                pieces.append(b" *" if in_moves else b"\n*")  # ends the game before this one
                tags_seen.clear()
                game_number += 1
            tags_seen.add(tag)
            in_moves = False
            quoted_value = token[token.index(b'"') : token.rindex(b'"') + 1]
            pieces.append(b"\n[" + tag + b" " + quoted_value + b"]")
        elif token.startswith(b"{"):
            swallows_a_game = b"{" in token[1:] and _TAG_LINE.search(token)
            if not token.endswith(b"}") or swallows_a_game:
                raise IngestError(
                    f"{name} game {max(game_number, 1)} has a comment that is never closed. Add its '}}'."
                )
        elif token == b"[" and not in_moves and tags_seen:
            raise IngestError(f'{name} game {game_number} has a broken tag. Write each as [Name "value"].')
        elif token.strip() and not token.startswith((b";", b"%")):
            pieces.append((b" " if in_moves else b"\n ") + token)
            in_moves = True
    pieces.append(b" *\n" if in_moves else b"\n")
    return b"".join(pieces)
