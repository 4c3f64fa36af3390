"""Replies saved from Board Game Arena, and lists exported from it."""

import datetime
import json
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Origin, Skipped, histogram, kind_of, replaced, sifted
from ingest.delimited import read_delimited
from ingest.errors import IngestError, Unrecognised
from ingest.files import origins
from ingest.numbers import Numbers
from ingest.options import Options
from ingest.platforms import bga_replies
from ingest.platforms.bga import PAGE, pool_name
from ingest.platforms.bga_replies import OFFSET, STUDY_GAMES, Game, Rank, find_game, game_of
from ingest.platforms.records import Match, listed, match_loads
from ingest.platforms.replies import ShapeError
from ingest.platforms.selection import Selection, letters
from ingest.platforms.sources import TOP, Load
from ingest.players import tidy_names
from ingest.streams import Stream, hidden, natural_order, unpacked
from ingest.text import Text

log = logging.getLogger(__name__)

MAX_GAMES = 50  # of an export with more, only the study's games are loaded
_BOTTOM = 2  # a lost first game leaves a player at 1, so every whole list of some size reaches below this
_SITTING = np.timedelta64(6, "h")  # pages fetched with shorter breaks than this are one list
# Known exports, then any list. The first is a histogram, which is read as a list of its bins.
_EXPORTS: tuple[dict[str, str], ...] = (
    {"player": "displayed_elo", "rating": "displayed_elo", "games": "players", "date": "snapshot"},
    {"player": "player_name", "rating": "elo", "games": "nbr_game", "date": "scraped_at"},
    {"player": "name", "rating": "ranking", "games": "nbr_game"},
    {},
)


class Saved:
    """Reads files, then gives their `loads` and the `games` of any game list. `game` is the one that a user named."""

    def __init__(self, game: str | None, as_of: datetime.datetime | None, known: Sequence[Game]) -> None:
        self.games: list[Game] = []
        self._known, self._as_of = known, as_of
        self._game = game and game_of(game, known)
        self._ranks: list[Rank] = []
        self._matches: list[Match] = []
        self._names: dict[object, list[str]] = {"ranks": [], "tables": []}
        self._exports: dict[tuple[str, bool], list[Item]] = {}  # by game, and whether it is a histogram

    def read(self, path: Path) -> None:
        """Read a file, or every file in a folder."""
        if not path.is_dir():
            return self._read_file(path.resolve())
        files = [file for file in path.rglob("*") if file.is_file() and not hidden(file.relative_to(path).as_posix())]
        if not files:
            raise IngestError(f"{path} holds no files. Check the path.")
        for file in sorted(files, key=lambda file: natural_order(str(file))):
            self._read_file(file.resolve())

    def loads(self) -> Iterator[Load]:
        """Each game's exports, then all ranking pages as one list, then all finished tables."""
        yield from (self._export(game, binned) for game, binned in self._exports)
        if self._names["ranks"]:
            yield self._ranking()
        if self._names["tables"]:
            yield from self._tables()

    def _read_file(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                stream = unpacked(Stream(file, str(path)))
                if stream.head.startswith((b"PK", b"PAR1")) or not self._read_text(Text(stream)):
                    self._read_export(path)
        except OSError as error:
            raise IngestError(f"cannot read {path}: {error.strerror}. Check the path.") from error
        except ShapeError as error:
            raise IngestError(f"{path}: {error}. Nothing was stored. Save it again, or leave it out.") from None

    def _read_text(self, text: Text) -> bool:
        """Read replies or a game list. False for anything else."""
        start = text.start.lstrip()
        if not start.startswith("<") and re.search(r'"(error|ranks|tables)"\s*:', start):
            for reply in _replies(text.whole()):
                self._read_reply(bga_replies.data_of(reply), text.name)
        elif start.startswith("<") and "globalUserInfos" in (page := text.whole()):
            self.games += bga_replies.game_list(page.encode())
        elif "displaynameen" in "".join(filter(str.isalnum, start.lower())):
            self.games += _exported_games(text)
        else:
            return False
        return True

    def _read_reply(self, data: dict[str, Any], name: str) -> None:
        if "tables" in data:
            self._matches += bga_replies.tables(data)
        else:
            self._ranks += bga_replies.ranks(data)
        self._names["tables" if "tables" in data else "ranks"].append(name)

    def _origin_name(self, kind: object) -> str:
        first, *others = dict.fromkeys(self._names[kind])
        return f"{first} and {len(others)} more" if others else first

    def _named_game(self, name: str) -> str:
        if not self._game:
            raise IngestError(f"{name} does not say which game it ranks. Name it with --game.")
        return self._game

    def _ranking(self) -> Load:
        name = self._origin_name("ranks")
        game = self._named_game(name)
        if not self._ranks:
            raise IngestError(f"{name} lists no players, so nothing was stored. Save the pages before it too.")
        positions = {row.position for row in self._ranks}
        if len({(row.position, row.id) for row in self._ranks}) > 1.5 * len(positions):
            raise IngestError(
                f"{name} hold several lists, of other games or days. Load each list's pages on their own."
            )
        if missing := max(positions) - len(positions):
            log.warning("%s: %d ranks above the last are missing, so this is only part of the list.", name, missing)
        top = missing > 0 or _only_top([row.rating for row in self._ranks])
        origin = listed(name, bga_replies.list_rows(self._ranks), self._as_of)
        return Load(pool_name(game, top), game, origin, TOP if top else None)

    def _tables(self) -> Iterator[Load]:
        matches = [match._replace(game=game_of(match.game, self._known)) for match in self._matches]
        if self._game:
            matches = [match if match.game == self._game else match._replace(fault="another game") for match in matches]
        if not (game := self._game or (matches and matches[0].game)):
            raise IngestError(f"{self._origin_name('tables')} holds no tables. Save the pages before it too.")
        for load in match_loads(self._origin_name("tables"), matches, Selection({}), "", game):
            yield load._replace(pool=f"bga/games/{load.game}")

    def _read_export(self, path: Path) -> None:
        items, binned = _read_list(path, self._as_of)
        skipped = [item for item in items if isinstance(item, Skipped)]
        batches = [item for item in items if isinstance(item, pa.RecordBatch)]
        if not batches or any(kind_of(batch) != "ratings" for batch in batches):
            raise IngestError(f"{path} holds no ranking list. Load other tables with 'ratings ingest file'.")
        rows = pa.concat_batches(batches)
        titles = pc.fill_null(rows["game"], "").dictionary_encode()
        names = [game_of(title, self._known) for title in titles.dictionary.to_pylist()]
        if not any(names):
            names = [self._named_game(str(path))] * len(names)
        wanted = [self._game] if self._game else list(dict.fromkeys(filter(None, names)))
        if len(wanted) > MAX_GAMES:
            log.warning(
                "%s lists %d games, so only the study's are loaded. Pick another with --game.", path, len(wanted)
            )
            wanted = [name for name in wanted if find_game(name, STUDY_GAMES)]
        if not set(wanted) & set(names):
            raise IngestError(f"{path} has no rows of the game asked for. Give --game one such as '{names[0]}'.")
        games = np.array(names)[np.asarray(titles.indices)]
        faults = {"no game named": games == "", "another game": ~np.isin(games, wanted)}
        skipped += [item for item in sifted(rows, faults, "line") if isinstance(item, Skipped)]
        for game in wanted:
            batch = _as_shown(replaced(rows.filter(pa.array(games == game)), game=None))
            self._exports.setdefault((game, binned), []).extend([batch, *skipped])
            self._names.setdefault((game, binned), []).append(str(path))
            skipped = []

    def _export(self, game: str, binned: bool) -> Load:
        items = self._exports[game, binned]
        rows = _dated(pa.concat_batches([item for item in items if not isinstance(item, Skipped)]))
        skipped = [item for item in items if isinstance(item, Skipped)]
        origin = Origin(self._origin_name((game, binned)), [_bins(rows) if binned else rows, *skipped])
        if binned:
            return Load(f"bga/histogram/{game}", game, origin)
        lists = pa.table(rows).filter(pc.is_valid(rows["rating"])).group_by("as_of").aggregate([("rating", "list")])
        top = any(map(_only_top, lists["rating_list"].to_pylist()))
        return Load(pool_name(game, top), game, origin, TOP if top else None)


def _replies(text: str) -> Iterator[dict[str, Any]]:
    """The replies in a file: one, several in a row, or an array of them."""
    decoder, space, at = json.JSONDecoder(), re.compile(r"\s*"), 0
    while (at := space.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            raise ShapeError(f"the JSON from line {text.count(chr(10), 0, at) + 1} is damaged or cut off") from None
        yield from value if isinstance(value, list) else [value]


def _exported_games(text: Text) -> list[Game]:
    grid = read_delimited(text, Options(columns={"player": "display_name_en", "rating": "id"}))  # to find the header
    keys = {letters(key): key for key in ("id", "name", "display_name_en", "games_played", "is_ranking_disabled")}
    numbers, games = Numbers(text.name, large=True), []
    for chunk in grid.chunks:
        cells = zip(map(letters, grid.header), chunk.columns, strict=True)
        columns = {keys[header]: tidy_names(column) for header, column in cells if header in keys}
        for key in columns.keys() & {"id", "games_played"}:
            columns[key] = pa.array(numbers(columns[key]), from_pandas=True)
        for record, row in zip(chunk.records, pa.table(columns).to_pylist(), strict=True):
            try:
                games += [bga_replies.listed_game(row)] if any(row.values()) else []
            except ShapeError as error:
                raise ShapeError(f"in line {record}, {error}") from None
    if not games:
        raise ShapeError("the game list is empty")
    return games


def _read_list(path: Path, as_of: datetime.datetime | None) -> tuple[list[Item], bool]:
    """A table under the first reading that fits, and whether it is a histogram."""
    for columns in _EXPORTS:
        try:
            items = [item for found in origins(path, Options(columns=columns, as_of=as_of)) for item in found.items]
        except IngestError as error:
            if isinstance(error, Unrecognised) and columns:
                continue
            flagged = " Those options are of 'ratings ingest file', which reads this file too." * ("--" in str(error))
            raise IngestError(f"{error}{flagged}") from error
        break
    return items, columns is _EXPORTS[0]


def _as_shown(batch: pa.RecordBatch) -> pa.RecordBatch:
    """One game's rows on the scale that the site shows."""
    if (pc.approximate_median(batch["rating"]).as_py() or 0) >= OFFSET:
        return replaced(batch, rating=pc.round(pc.subtract(batch["rating"], OFFSET), 6))
    return batch


def _dated(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Each list under the time of its first page."""
    if batch["as_of"].null_count:
        return batch
    times = np.asarray(batch["as_of"])
    distinct = np.unique(times)
    starts = distinct[np.r_[True, np.diff(distinct) >= _SITTING]]
    return replaced(batch, as_of=starts[np.searchsorted(starts, times, side="right") - 1])


def _bins(batch: pa.RecordBatch) -> pa.RecordBatch:
    low = batch["rating"]
    return histogram(low, pc.add(low, 1), batch["games"], as_of=batch["as_of"], record=batch["record"])


def _only_top(ratings: Sequence[float]) -> bool:
    return len(ratings) <= PAGE or min(ratings) >= _BOTTOM
