"""Files saved from Board Game Arena, told apart by their content and gathered into loads."""

import datetime
import json
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Origin
from ingest.errors import IngestError, Unrecognised
from ingest.files import files_in, opened
from ingest.io.streams import Stream, unpacked
from ingest.io.text import Text
from ingest.platforms.bga import exports, replies
from ingest.platforms.bga.games import BgaGame, game_of, named_game
from ingest.platforms.bga.live import PAGE, pool_name
from ingest.platforms.bga.replies import Rank
from ingest.web.filters import GameFilter
from ingest.web.records import Match, list_origin, match_loads
from ingest.web.replies import ShapeError
from ingest.web.sources import TOP, Fetched

log = logging.getLogger(__name__)

_BOTTOM = 2  # a lost first game leaves a player at 1, so every whole list of some size reaches below this


class Saved:
    """Reads saved files, and then gives their `loads` and the `games` of any game list among them.

    `game` is the game that the user named, if any, and `known` is the stored game list.
    """

    def __init__(self, game: str | None, as_of: datetime.datetime | None, known: Sequence[BgaGame]) -> None:
        self.games: list[BgaGame] = []
        self._known = known
        self._as_of = as_of
        self._game = game_of(game, known) if game else None
        self._ranks: list[Rank] = []
        self._matches: list[Match] = []
        self._names: dict[object, list[str]] = {"ranks": [], "tables": []}  # the files behind each load
        self._exports: dict[tuple[str, bool], list[Item]] = {}  # by game, and whether it is a histogram

    def read(self, path: Path) -> None:
        """Read a file, or every file in a folder. In a folder, a file that holds no table is passed over."""
        files = files_in(path) if path.is_dir() else [path]
        passed_over = []
        for file in files:
            try:
                self._read_file(file.resolve())
            except Unrecognised as error:
                passed_over.append(error)
        if len(passed_over) == len(files):
            raise passed_over[0] if files else IngestError(f"{path} holds no files. Check the path.")
        for reason in passed_over:
            log.warning("passed over a file. %s", reason)

    def loads(self) -> Iterator[Fetched]:
        """Yield each game's exports, then all ranking pages as one list, then all finished tables."""
        yield from (self._export(game, binned) for game, binned in self._exports)
        if self._names["ranks"]:
            yield self._ranking()
        if self._names["tables"]:
            yield from self._tables()

    def _read_file(self, path: Path) -> None:
        try:
            with opened(path) as file:
                stream = unpacked(Stream(file, str(path)))
                if stream.head.startswith((b"PK", b"PAR1")) or not self._read_text(Text(stream)):
                    self._read_export(path)
        except ShapeError as error:
            raise IngestError(f"{path}: {error}. Nothing was stored. Save it again, or leave it out.") from None

    def _read_text(self, text: Text) -> bool:
        """Read a text if it holds replies or a game list, and return whether it does."""
        start = text.start.lstrip()
        if not start.startswith("<") and re.search(r'"(error|ranks|tables)"\s*:', start):
            for reply in _replies(text.whole()):
                self._read_reply(replies.data_of(reply), text.name)
        elif start.startswith("<") and "globalUserInfos" in (page := text.whole()):
            self.games += replies.game_list(page.encode())
        elif "displaynameen" in "".join(filter(str.isalnum, start.lower())):
            self.games += exports.read_games(text)
        else:
            return False
        return True

    def _read_reply(self, data: dict[str, Any], name: str) -> None:
        if "tables" in data:
            self._matches += replies.tables(data)
            self._names["tables"].append(name)
        else:
            self._ranks += replies.ranks(data)
            self._names["ranks"].append(name)

    def _origin_name(self, kind: object) -> str:
        first, *others = dict.fromkeys(self._names[kind])
        return f"{first} and {len(others)} more" if others else first

    def _ranking(self) -> Fetched:
        name = self._origin_name("ranks")
        game = named_game(self._game, name)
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
        origin = list_origin(name, replies.list_rows(self._ranks), self._as_of)
        return Fetched(pool_name(game, top), game, origin, TOP if top else None)

    def _tables(self) -> Iterator[Fetched]:
        matches = [match._replace(game=game_of(match.game, self._known)) for match in self._matches]
        if self._game:
            matches = [match if match.game == self._game else match._replace(fault="another game") for match in matches]
        if not matches and not self._game:
            raise IngestError(f"{self._origin_name('tables')} holds no tables. Save the pages before it too.")
        game = self._game or matches[0].game
        for load in match_loads(self._origin_name("tables"), matches, GameFilter({}), "", game):
            yield load._replace(pool=f"bga/games/{load.game}")

    def _read_export(self, path: Path) -> None:
        for (game, binned), items in exports.read_lists(path, self._game, self._known, self._as_of).items():
            self._exports.setdefault((game, binned), []).extend(items)
            self._names.setdefault((game, binned), []).append(str(path))

    def _export(self, game: str, binned: bool) -> Fetched:
        rows, skipped = exports.joined(self._exports[game, binned], binned)
        origin = Origin(self._origin_name((game, binned)), [rows, *skipped])
        if binned:
            return Fetched(f"bga/histogram/{game}", game, origin)
        lists = pa.table(rows).filter(pc.is_valid(rows["rating"])).group_by("as_of").aggregate([("rating", "list")])
        top = any(map(_only_top, lists["rating_list"].to_pylist()))
        return Fetched(pool_name(game, top), game, origin, TOP if top else None)


def _replies(text: str) -> Iterator[dict[str, Any]]:
    """Yield the replies in a file, which may hold one, several in a row, or an array of them."""
    decoder = json.JSONDecoder()
    non_space = re.compile(r"\S")
    end = 0
    while start := non_space.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            line = text.count("\n", 0, start.start()) + 1
            raise ShapeError(f"the JSON from line {line} is damaged or cut off") from None
        yield from value if isinstance(value, list) else [value]


def _only_top(ratings: Sequence[float]) -> bool:
    """Return whether a list has only the best players: it is a single page, or does not reach the lowest ratings."""
    return len(ratings) <= PAGE or min(ratings) >= _BOTTOM
