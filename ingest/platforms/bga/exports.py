"""Tables exported from Board Game Arena: ranking lists, their histograms, and the game list."""

import datetime
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Skipped, histogram, kind_of, replaced, sifted
from ingest.errors import IngestError, Unrecognised
from ingest.files import origins
from ingest.formats.csv import Delimited
from ingest.io.text import Text
from ingest.options import Options
from ingest.platforms.bga.games import STUDY_GAMES, BgaGame, find_game, game_in_file_name, game_of, named_game
from ingest.platforms.bga.replies import OFFSET, parse_game
from ingest.values.numbers import NumberColumn, Numbers
from ingest.values.players import tidy_names
from ingest.values.variants import letters
from ingest.web.replies import ShapeError

log = logging.getLogger(__name__)

MAX_GAMES = 50  # of an export with more, only the study's games are loaded
_SITTING = np.timedelta64(6, "h")  # pages fetched with shorter breaks than this are one list
# Known exports, then any list. The first is a histogram, which is read as a list of its bins.
_EXPORTS: tuple[dict[str, str], ...] = (
    {"player": "displayed_elo", "rating": "displayed_elo", "games": "players", "date": "snapshot"},
    {"player": "player_name", "rating": "elo", "games": "nbr_game", "date": "scraped_at"},
    {"player": "name", "rating": "ranking", "games": "nbr_game"},
    {},
)


def read_lists(
    path: Path, game: str | None, known: Sequence[BgaGame], as_of: datetime.datetime | None
) -> dict[tuple[str, bool], list[Item]]:
    """Read an exported table. Return the items of each game, or of `game` alone.

    They are keyed by the game and by whether they are a histogram's bins. `known` is the site's game list.
    """
    items, binned = _read_list(path, as_of)
    skipped = [item for item in items if isinstance(item, Skipped)]
    batches = [item for item in items if isinstance(item, pa.RecordBatch)]
    if not batches or any(kind_of(batch) != "ratings" for batch in batches):
        raise IngestError(f"{path} holds no ranking list. Load other tables with 'ratings ingest file'.")
    rows = pa.concat_batches(batches)
    titles = pc.fill_null(rows["game"], "").dictionary_encode()
    names = [game_of(title, known) for title in titles.dictionary.to_pylist()]
    if not any(names):
        names = [named_game(game or game_in_file_name(path.name, known), str(path))] * len(names)
    wanted = [game] if game else list(dict.fromkeys(name for name in names if name))
    if len(wanted) > MAX_GAMES:
        log.warning("%s lists %d games, so only the study's are loaded. Pick another with --game.", path, len(wanted))
        wanted = [name for name in wanted if find_game(name, STUDY_GAMES)]
    if not set(wanted) & set(names):
        raise IngestError(f"{path} has no rows of the game asked for. Give --game one such as '{names[0]}'.")
    games = np.array(names)[np.asarray(titles.indices)]
    faults = {"no game named": games == "", "another game": ~np.isin(games, wanted)}
    skipped += [item for item in sifted(rows, faults, "line") if isinstance(item, Skipped)]
    lists: dict[tuple[str, bool], list[Item]] = {}
    for name in wanted:
        own_rows = replaced(rows.filter(pa.array(games == name)), game=None)
        lists[name, binned] = [_as_shown(own_rows)]
    lists[wanted[0], binned] += skipped
    return lists


def joined(items: Sequence[Item], binned: bool) -> tuple[pa.RecordBatch, list[Skipped]]:
    """Join one game's items from any number of files. Return its rows or bins, and the counts of what was left out."""
    rows = _dated(pa.concat_batches([item for item in items if not isinstance(item, Skipped)]))
    return _bins(rows) if binned else rows, [item for item in items if isinstance(item, Skipped)]


def read_games(text: Text) -> list[BgaGame]:
    """Read the game list from its rows as CSV."""
    grid = Delimited(text).under(lambda row: {"id", "displaynameen"} <= set(map(letters, row)))
    if grid is None:
        raise Unrecognised(f"{text.name} has no columns id and display_name_en. Check that it is the game list.")
    keys = {letters(key): key for key in ("id", "name", "display_name_en", "games_played", "is_ranking_disabled")}
    numbers = Numbers()
    games = []
    for chunk in grid.chunks:
        cells = zip(map(letters, grid.header), chunk.columns, strict=True)
        columns = {keys[header]: tidy_names(column) for header, column in cells if header in keys}
        for key in columns.keys() & {"id", "games_played"}:
            columns[key] = pa.array(numbers(NumberColumn(text.name, columns[key], large=True)), from_pandas=True)
        for record, row in zip(chunk.records, pa.table(columns).to_pylist(), strict=True):
            try:
                if any(row.values()):
                    games.append(parse_game(row))
            except ShapeError as error:
                raise ShapeError(f"in line {record}, {error}") from None
    if not games:
        raise ShapeError("the game list is empty")
    return games


def _read_list(path: Path, as_of: datetime.datetime | None) -> tuple[list[Item], bool]:
    """Read a table as the first known export that fits. Return its items, and whether it is a histogram."""
    for columns in _EXPORTS:
        try:
            items = [item for origin in origins(path, Options(columns=columns, as_of=as_of)) for item in origin.items]
        except IngestError as error:
            if isinstance(error, Unrecognised) and columns:
                continue
            raise type(error)(f"{error} For more options, load it with 'ratings ingest file'.") from error
        break
    return items, columns is _EXPORTS[0]


def _as_shown(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Put one game's ratings on the scale that the site shows, if they are raw."""
    if (pc.approximate_median(batch["rating"]).as_py() or 0) >= OFFSET:
        return replaced(batch, rating=pc.round(pc.subtract(batch["rating"], OFFSET), 6))
    return batch


def _dated(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Date each list by the time of its first page, where the rows have the times of their own pages."""
    if batch["as_of"].null_count:
        return batch
    times = np.asarray(batch["as_of"])
    distinct = np.unique(times)
    starts = distinct[np.r_[True, np.diff(distinct) >= _SITTING]]
    return replaced(batch, as_of=starts[np.searchsorted(starts, times, side="right") - 1])


def _bins(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Convert a histogram that was read as a list into bins of one rating point."""
    low = batch["rating"]
    return histogram(low, pc.add(low, 1), batch["games"], as_of=batch["as_of"], record=batch["record"])
