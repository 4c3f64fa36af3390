"""Handing a table's rows to the converter for its shape."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from ingest.batches import Item, Note, Skipped, histogram, rating_list
from ingest.tables.grid import Grid
from ingest.tables.reading import ACROSS, BINS, CROSS_TABLE, LIST, PLAYERS, RESULT, WIDE, Doubt, Reading
from ingest.tables.rows import cross_table
from ingest.tables.rows.duels import Duels
from ingest.tables.rows.places import Places
from ingest.tables.rows.players import gathered_matches, matches_of
from ingest.tables.rows.reader import Cells, Reader, blank_as_null
from ingest.tables.rows.spread import repeated, spread_players
from ingest.tables.sample import Sample
from ingest.values.wording import SUMMARIES, among, unrated

_SUMMARY_ROWS = 3  # a list's total or average stands within its last rows


def convert_rows(reader: Reader, grid: Grid) -> Iterator[Item]:
    """Yield the batches in a grid, and counts of the rows that are left out."""
    if reader.reading.shape == CROSS_TABLE:
        games, has_colours = cross_table.games_of(grid, reader.reading)
        columns = {role: [column] for column, role in enumerate(cross_table.HEADER)}
        reading = Reading(RESULT, columns, ("1", "2") if has_colours else (), labels=("round",))
        sample = Sample(games, dataclasses.replace(reader.options, columns={}))
        reader = Reader(sample, reading, reader.part, reader.warn)
        grid = sample.grid
    if reader.reading.shape not in (LIST, BINS):
        yield from _watched(reader, _matches(reader, grid))
        return
    for cells in reader.rows(grid):
        if isinstance(cells, Skipped):
            yield cells
        elif reader.reading.shape == LIST:
            yield from _ratings(reader, cells)
        else:
            yield _bins(reader, cells)


def _matches(reader: Reader, grid: Grid) -> Iterator[Item]:
    if reader.reading.shape == PLAYERS:
        yield from gathered_matches(reader, reader.rows(grid))
        return
    places = Places(reader)
    duels = None
    for cells in repeated(reader, reader.played_rows(grid)):
        if isinstance(cells, Skipped):
            yield cells
        elif reader.reading.shape in (ACROSS, WIDE):
            skipped, players, opens = spread_players(reader, cells)
            yield from skipped
            if len(opens):
                yield from matches_of(reader, places, players, opens)
        else:
            duels = duels or Duels(reader, cells)
            yield from duels(cells)


def _watched(reader: Reader, items: Iterable[Item]) -> Iterator[Item]:
    """Yield `items`, but refuse a table in which most results were not understood: the rest are no fair sample."""
    stored = undated = 0
    unknown: list[Skipped] = []
    for item in items:
        if isinstance(item, pa.RecordBatch):
            stored += item.num_rows
            undated += item["played_at"].null_count
        elif isinstance(item, Skipped) and item.reason == "unknown result":
            unknown.append(item)
        yield item
    count = sum(item.records for item in unknown)
    if count > stored:
        deciding = ("result", "place", "score", "score1", "amount", "buy_in")
        role = next(role for role in deciding if role in reader.columns)
        raise Doubt(
            f"{reader.column_name(role)} has an unknown result in {count:,} of {count + stored:,} matches, first in "
            f"{unknown[0].places[0]}.",
            reader.sample.offer("that column does not decide", **{role: []}),
        )
    if 0 < undated < stored:
        yield Note("have no date, and are replayed after those that have one", undated)
    if reader.teams.doubt:
        yield Note(
            f"have sides such as '{reader.teams.doubt}', whose names are never seen apart and count as one", stored
        )


def _ratings(reader: Reader, cells: Cells) -> Iterator[Item]:
    ratings = reader.numbers(cells, "rating")
    is_summary = np.zeros(len(ratings), dtype=bool)
    for role in cells.text.keys() & {"player", "date"}:
        is_summary[-_SUMMARY_ROWS:] |= among(cells.text[role][-_SUMMARY_ROWS:], SUMMARIES)
    usable = ~np.isnan(ratings) & ~is_summary
    batch = rating_list(
        cells.text["player"],
        ratings,
        name=blank_as_null(cells.text.get("name")),
        games=reader.counts(cells, "games", usable),
        deviation=reader.numbers(cells, "deviation"),
        **_of_snapshot(reader, cells, usable),
    )
    faults = {"a total or an average": is_summary}
    is_export = "date" in reader.columns and reader.header("date") == "as_of"
    if not is_export:
        faults["unrated"] = unrated(ratings)
    return reader.sifted(batch, faults)


def _bins(reader: Reader, cells: Cells) -> pa.RecordBatch:
    low = reader.numbers(cells, "low")
    usable = ~np.isnan(low)
    players = reader.counts(cells, "players", usable)
    return histogram(low, reader.numbers(cells, "high"), players, **_of_snapshot(reader, cells, usable))


def _of_snapshot(reader: Reader, cells: Cells, usable: np.ndarray) -> dict[str, object]:
    """Return the columns of a batch that say which list or histogram each row belongs to, and where it stands."""
    return {
        "as_of": reader.options.as_of or reader.times(cells, usable),
        "game": blank_as_null(cells.text.get("game")),
        "part": reader.part,
        "record": cells.records,
    }
