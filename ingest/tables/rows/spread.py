"""The steps to a row per player: counted rows are repeated, several players in a row are spread, teams are split."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import PLAYER, Skipped, player_lists, replaced
from ingest.errors import IngestError
from ingest.tables.grid import CHUNK_ROWS
from ingest.tables.headers import parse, player_of
from ingest.tables.reading import WIDE, Doubt, Reading
from ingest.tables.rows.reader import Cells, Reader, filled, plain_numbers
from ingest.values import wording
from ingest.values.outcomes import word
from ingest.values.spellings import folded
from ingest.values.teams import AHEAD, PARTNERS, VERSUS, parts
from ingest.values.wording import BLANK, SUMMARIES, among, leaning, marked, mentions, reworded

MAX_COUNTED = 10_000_000

Each = dict[str, list[pa.Array]]  # for each role, a column for each seat


def repeated(reader: Reader, rows: Iterable[Cells | Skipped]) -> Iterator[Cells | Skipped]:
    """Yield each row as often as its count says."""
    total = 0
    for cells in rows:
        if isinstance(cells, Skipped) or "count" not in cells.text:
            yield cells
            continue
        counts = np.asarray(pc.fill_null(reader.counts(cells, "count", np.ones(len(cells.records), bool)), 1))
        reader.refuse(cells, "count", counts < 0, "a count")
        total += counts.sum()
        if total > MAX_COUNTED:
            raise Doubt(
                f"{reader.column_name('count')} adds up to more than {MAX_COUNTED:,} matches.",
                reader.sample.offer("it does not count them", count=[]),
            )
        if not counts.all():
            yield reader.skipped("a count of 0", cells.records[counts == 0])
        originals = np.repeat(np.arange(len(counts)), counts)
        turns = np.arange(len(originals)) - np.repeat(np.cumsum(counts) - counts, counts)
        for start in range(0, len(originals), CHUNK_ROWS):
            piece = slice(start, start + CHUNK_ROWS)
            # The copies differ in their turn, so that they are not taken for duplicates.
            yield cells.take(originals[piece]).replaced(rest=pa.array(turns[piece]).cast(pa.string()))


def spread_players(reader: Reader, cells: Cells) -> tuple[list[Skipped], Cells, np.ndarray]:
    """Turn rows of several players into a row for each player.

    Return counts of the rows that are no match, the new rows, and a mask of those that open a match.
    """
    reading = reader.reading
    count = len(cells.records)
    each = dict(cells.each)
    winners = each.pop("result")[0] if len(each.get("result", ())) == 1 else None
    if reading.join:
        each = _taken_apart(reader, cells, each)
    present = _present(each, reading)
    if reading.shape == WIDE:
        columns = max((reader.columns[role] for role in each), key=len)
        each["player"] = [pa.repeat(player_of(reader.sample.header[column]), count) for column in columns]
    else:
        each["player"] = [reworded(names, lambda name: name if name.strip("-") else "") for names in each["player"]]
    for role in each.keys() & {"score", "place"}:
        each[role] = [plain_numbers(column) for column in each[role]]
    if reading.teams:
        each["team"] = [pa.repeat(team, count) for team in reading.teams]
    if reading.ranked and "place" not in each:
        order = list(dict.fromkeys(reading.sides))
        each["place"] = [pa.repeat(str(order.index(side) + 1), count) for side in reading.sides]
    if winners is not None:
        each["result"] = _results(winners, each["player"], reading)
    is_summary = _summaries(reader, cells, each) if reading.shape == WIDE else np.zeros(count, dtype=bool)
    too_few = ~is_summary & (present.sum(axis=1) < 2)
    faults = {"a total or an average": is_summary, "fewer than two players": too_few}
    skipped = [reader.skipped(reason, cells.records[rows]) for reason, rows in faults.items() if rows.any()]
    present[is_summary | too_few] = False
    row, seat = np.nonzero(present)
    text = {role: column.take(row) for role, column in cells.text.items()}
    text |= {role: pa.concat_arrays(columns).take(seat * count + row) for role, columns in each.items()}
    return skipped, Cells(text, cells.records[row]), np.diff(row, prepend=-1) > 0


def _present(each: Each, reading: Reading) -> np.ndarray:
    """Return for each row and seat whether somebody played there."""
    results = each.keys() & {"score", "place"}
    if reading.shape == WIDE:
        present = np.column_stack([filled(column) for column in max(each.values(), key=len)])
    else:
        present = np.column_stack([filled(names) | among(names, {"?"}) for names in each["player"]])
        for role in results:  # a seat with a result is taken, by a player called NA or by one whose name is missing
            present |= np.column_stack([~among(column, BLANK | {"0"}) for column in each[role]])
    for role in results:
        present &= ~np.column_stack([marked(column, wording.absent) for column in each[role]])
    return present


def _taken_apart(reader: Reader, cells: Cells, each: Each) -> Each:
    """Return the lists in single cells as a column for each seat."""
    lists = {
        role: [parts(cell, reader.reading.join) for cell in column.to_pylist()] for role, (column,) in each.items()
    }
    for role, rows in lists.items():
        for record, row, players in zip(cells.records, rows, lists["player"], strict=True):
            if row and len(row) != len(players):
                raise IngestError(
                    f"{reader.sample.name} {reader.place(record)} has {len(players)} players but {len(row)} values "
                    f"under '{reader.header(role)}'. Give each player one."
                )
    if reader.reading.ranked:
        lists["place"] = [_places_in(cell) for cell in each["player"][0].to_pylist()]
    seats = range(max(2, *map(len, lists["player"])))
    return {
        role: [pa.array([row[seat] if seat < len(row) else "" for row in rows]) for seat in seats]
        for role, rows in lists.items()
    }


def _places_in(cell: str) -> list[str]:
    """Return the places in a cell such as `Ann > Bob = Cy`, in which each > opens a new place."""
    signs = re.findall(AHEAD, cell)
    return [str(1 + signs[:seat].count(">")) for seat in range(len(signs) + 1)]


def _summaries(reader: Reader, cells: Cells, each: Each) -> np.ndarray:
    """Mark the rows of a table with a column per player that sum up the others, by their label or by their numbers."""
    is_summary = np.zeros(len(cells.records), dtype=bool)
    for column in cells.text.values():
        is_summary |= marked(column, lambda text: SUMMARIES & {word(text), word(text).partition(" ")[0]})
    if "score" in each:
        scores = np.nan_to_num(reader.each_numbers("score", each["score"], cells.records))
        if len(scores) > 3:  # a row that is the sum of the others is half the sum of all
            is_summary |= np.isclose(2 * scores, scores[~is_summary].sum(axis=0)).all(axis=1) & scores.any(axis=1)
    return is_summary


def _results(winners: pa.Array, players: list[pa.Array], reading: Reading) -> list[pa.Array]:
    """Return each seat's W or L, from a cell that names the winners or their side."""
    rows = zip(winners.to_pylist(), *(column.to_pylist() for column in players), strict=True)
    results = [_results_of_row(cell, names, reading) for cell, *names in rows]
    return [pa.array(column, pa.string()) for column in zip(*results, strict=True)]


def _results_of_row(cell: str, names: list[str], reading: Reading) -> list[str]:
    named = {folded(name) for name in (cell, wording.winner_in(cell), *parts(cell))} - {""}
    won = [folded(name) in named for name in names]
    if not any(won) and reading.sides and parse(cell).may_name_players:
        won = [side == parse(cell).side for side in reading.sides]
    is_duel = len(names) - names.count("") == 2
    if not any(won) and is_duel and (reading.join == VERSUS or "-" in wording.plain_result(cell)):
        won = [leaning(cell) == 1, leaning(cell) == 0, *won[2:]]
    if any(won):
        return ["W" if has_won else "L" for has_won in won]
    if leaning(cell) == 0.5:
        return ["draw"] * len(won)
    return [f"{cell}?" if cell else ""] * len(won)  # the question mark makes sure that it counts as unknown


def with_teams(batch: pa.RecordBatch, teams: bool = True) -> pa.RecordBatch:
    """Return matches in which each side of several partners has become its players. Without `teams`, each is alone."""
    sides = batch["players"].flatten()
    if not mentions(sides.field("player"), PARTNERS):
        return batch
    members = pc.split_pattern(sides.field("player"), PARTNERS)
    sizes = np.asarray(pc.list_value_length(members))
    side_counts = np.asarray(pc.list_value_length(batch["players"]))
    match = np.repeat(np.arange(batch.num_rows), side_counts)  # for each side
    fields = {field.name: sides.field(field.name) for field in PLAYER}
    fields |= {role: pc.if_else(sizes > 1, None, fields[role]) for role in ("rating", "name")}
    fields["amount"] = pc.divide(fields["amount"], pa.array(sizes, pa.float64()))  # partners share it
    if teams:
        numbers = np.arange(len(match)) - (np.cumsum(side_counts) - side_counts)[match] + 1
        has_partners = (np.bincount(match, sizes > 1) > 0)[match]
        fields["team"] = pc.coalesce(fields["team"], pa.array(numbers, mask=~has_partners).cast(pa.string()))
    fields = {role: column.take(np.repeat(np.arange(len(sizes)), sizes)) for role, column in fields.items()}
    players = player_lists(np.bincount(match, sizes, batch.num_rows), fields | {"player": members.flatten()})
    return replaced(batch, players=players)
