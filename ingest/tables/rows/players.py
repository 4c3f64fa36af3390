"""Tables with a row per player in a match: any number of players, ties and teams."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from ingest.batches import Item, Skipped, flags, matches
from ingest.errors import IngestError
from ingest.tables.grid import CHUNK_ROWS
from ingest.tables.reading import WrongShape
from ingest.tables.reshape.query import scratch_database
from ingest.tables.rows.money import ledger_of
from ingest.tables.rows.places import Places, Runs
from ingest.tables.rows.reader import ABSENT, Cells, Reader, blank, blank_as_null
from ingest.tables.rows.spread import with_teams
from ingest.values.wording import LAST, SUMMARIES, reworded

MAX_PLAYERS = 10_000


def gathered_matches(reader: Reader, rows: Iterable[Cells | Skipped]) -> Iterator[Item]:
    """Yield the matches in a table. A match's rows may lie anywhere in it, so DuckDB sorts them, on disk if need be."""
    roles = list(dict.fromkeys([*reader.columns, "match", "player", "status"]))
    places = Places(reader)
    with scratch_database() as (con, _):
        yield from _insert(con, reader, rows, roles)
        held = None  # the rows of a match that may go on in the next batch
        for batch in con.sql(_gathering(reader, roles)).to_arrow_reader(CHUNK_ROWS):
            held = batch if held is None else pa.concat_batches([held, batch])
            if complete := int(np.searchsorted(np.asarray(held["first"]), held["first"][-1].as_py())):
                yield from _of_sorted_rows(reader, places, held[:complete])
                held = held[complete:]
        if held is not None:
            yield from _of_sorted_rows(reader, places, held)


def _insert(
    con: DuckDBPyConnection, reader: Reader, rows: Iterable[Cells | Skipped], roles: list[str]
) -> Iterator[Skipped]:
    """Fill the table `cells` with the rows of players, and yield counts of the other rows."""
    columns = ", ".join(f'"{role}" VARCHAR' for role in roles)
    con.execute(f"CREATE TABLE cells (record BIGINT, file BIGINT, {columns})")
    defaults = {"match": "" if reader.reading.apart else "-", "player": "".join(reader.options.players), "status": ""}
    is_sparse = False  # whether a match's number is filled in its first row only
    last_match = ""
    for cells in rows:
        if isinstance(cells, Skipped):  # its match would be stored with a player short
            raise IngestError(f"{reader.sample.name} {cells.places[0]} has {cells.reason}. Put names in quotes.")
        if cells.text.keys() & {"amount", "buy_in"} and not reader.exported and (totals := _totals(cells)).any():
            yield reader.skipped("a total or an average", cells.records[totals])
            if totals.all():
                continue
            cells = cells.take(np.flatnonzero(~totals))
        text = {role: pa.repeat(cell, len(cells.records)) for role, cell in defaults.items()} | cells.text
        text["match"] = reworded(text["match"], _ascii_digits, only="[^ -~]")
        is_sparse = is_sparse or 3 * (blank(text["match"]) & ~blank(text["player"])).sum() >= len(cells.records)
        if is_sparse:
            numbers = pc.fill_null(pc.fill_null_forward(blank_as_null(text["match"])), last_match)
            text["match"] = pc.if_else(blank(text["player"]), text["match"], numbers)
        last_match = text["match"][-1].as_py()
        file = np.searchsorted(reader.options.starts, cells.records, side="right")  # no match spans joined files
        table = pa.table({"record": cells.records, "file": file, **{role: text[role] for role in roles}})
        con.from_arrow(table.filter(pc.not_equal(text["status"], ABSENT))).insert_into("cells")


def _totals(cells: Cells) -> np.ndarray:
    """Return a mask of the rows of a ledger that sum up the others."""
    totals = np.zeros(len(cells.records), dtype=bool)
    for role in cells.text.keys() & {"player", "match", "date", "event"}:
        totals |= flags(pc.is_in(pc.ascii_lower(cells.text[role]), pa.array(sorted(SUMMARIES))))
    return totals


def _ascii_digits(text: str) -> str:
    return "".join(str(int(sign)) if sign.isdecimal() else sign for sign in text)


def _gathering(reader: Reader, roles: list[str]) -> str:
    """Return the query that sorts rows into matches, each known by its `first` row and its `copy`.

    Numbers may start again for each day, game, event or round, whose cell may be filled in a match's first row only.
    A match that an export holds twice has every player twice, and is split into its copies.
    """
    key = "id" if "id" in roles else "match"
    if key == "id":
        occasion: tuple[str, ...] = ()
    elif reader.reading.keys is not None:
        occasion = reader.reading.keys
    elif "match" in reader.columns:
        occasion = ("date", "game", *reader.reading.labels)
    else:
        occasion = ("date", "game", "time", "event", "round")
    shared = [f'"{role}"' for role in occasion if role in roles]
    source = "FROM cells"
    if shared:
        filled = [f"coalesce(last_value(nullif({role}, '') IGNORE NULLS) OVER run, '') AS {role}" for role in shared]
        source = f"""SELECT * REPLACE ({", ".join(filled)}) FROM cells
            WINDOW run AS (PARTITION BY file, "match" ORDER BY record)"""
    return f"""
        WITH gathered AS (
            SELECT *, min(record) OVER (
                PARTITION BY file, {", ".join([f'"{key}"', *shared])}, CASE WHEN "{key}" = '' THEN record END
            ) AS first
            FROM ({source})
        ), counted AS (
            SELECT *, count(*) OVER own AS copies, row_number() OVER (own ORDER BY record) AS turn
            FROM gathered WINDOW own AS (PARTITION BY first, player)
        )
        SELECT *, CASE WHEN min(copies) OVER whole = max(copies) OVER whole AND copies < count(*) OVER whole
            THEN turn ELSE 1 END AS copy
        FROM counted WINDOW whole AS (PARTITION BY first) ORDER BY first, copy, record"""


def _of_sorted_rows(reader: Reader, places: Places, batch: pa.RecordBatch) -> Iterator[Item]:
    cells = Cells({role: batch[role] for role in (*reader.columns, "player", "status")}, np.asarray(batch["record"]))
    opens = np.r_[True, (np.diff(batch["first"]) != 0) | (np.diff(batch["copy"]) != 0)]
    return matches_of(reader, places, cells, opens)


def matches_of(reader: Reader, places: Places, cells: Cells, opens: np.ndarray) -> Iterator[Item]:
    """Yield the matches in rows of players that stand match by match. `opens` marks the first row of each."""
    ledger = ledger_of(reader, cells, Runs(opens))
    cells = ledger.cells
    runs = ledger.runs
    if runs.sizes.max() > MAX_PLAYERS:
        where = reader.place(cells.records[runs.starts[runs.sizes.argmax()]])
        raise WrongShape(f"{reader.sample.name} {where} opens a match of more than {MAX_PLAYERS:,} players.")
    teams = blank_as_null(cells.text.get("team"))
    sides = np.arange(len(runs.match))
    if teams is not None:  # who has no team plays alone
        sides = np.where(
            flags(teams.is_null()), -1 - sides, np.asarray(pc.fill_null(teams.dictionary_encode().indices, 0))
        )
    scores = reader.numbers(cells, "score")
    behind, unknown = places(cells, runs, sides, scores)
    place = _ranks(behind, runs, cells)
    side_counts = pd.Series(sides).groupby(runs.match).nunique().to_numpy()
    if "score" not in cells.text:  # two sides get the scores of a duel
        is_level = runs.all(place == 1)[runs.match]
        scores = np.select([side_counts[runs.match] != 2, is_level, place == 1], [np.nan, 0.5, 1], 0)
    alone = (runs.sizes == 1) & ~np.isnan(ledger.amounts[runs.starts])  # a line of a player's own ledger
    place = np.where(alone[runs.match], 1, place)
    unplaced = runs.any(np.isnan(place))
    places_of_side = pd.Series(behind).groupby([runs.match, sides]).transform("nunique").to_numpy()
    faults = {
        **_unplayed(cells, runs),
        **{reason: mask & unplaced for reason, mask in ledger.faults.items()},
        "fewer than two players": (runs.sizes < 2) & ~alone,
        "unknown result": runs.any(unknown & np.isnan(place)),
        "no result": unplaced,
        "only one team": (side_counts < 2) & ~alone,
        "partners in different places": runs.any(places_of_side > 1),
    }
    usable = ~np.logical_or.reduce(list(faults.values()))
    players = {
        "player": cells.text["player"],
        "seat": _seats(reader, cells, runs, usable[runs.match]),
        "team": teams,
        "place": place,
        "score": scores,
        "rating": reader.numbers(cells, "rating"),
        "provisional": reader.truths(cells, "provisional", usable[runs.match]),
        "name": blank_as_null(cells.text.get("name")),
        "amount": ledger.amounts,
    }
    batch = matches(runs.sizes, players, **reader.attributes(cells.take(runs.starts), usable), **ledger.of_match)
    yield from ledger.notes(usable)
    yield from reader.sifted(batch if reader.exported else with_teams(batch), faults)


def _ranks(behind: np.ndarray, runs: Runs, cells: Cells) -> np.ndarray:
    """Return the places to store. A table's own places are kept if they are whole numbers that begin at 1."""
    ranks = pd.Series(behind).groupby(runs.match).rank(method="dense" if "team" in cells.text else "min").to_numpy()
    if "place" not in cells.text:
        return ranks
    are_places = runs.all((behind == np.floor(behind)) & (behind <= MAX_PLAYERS)) & (runs.min(behind) == 1)
    return np.where(are_places[runs.match], behind, ranks)


def _unplayed(cells: Cells, runs: Runs) -> dict[str, np.ndarray]:
    """Return, for each reason, a mask of the matches in which a status leaves fewer than two who played."""
    if "status" not in cells.text:
        return {}
    faults = {}
    for reason in sorted(set(cells.text["status"].unique().to_pylist()) - {"", LAST}):
        absent = runs.sum(flags(pc.equal(cells.text["status"], reason)))
        faults[reason] = (absent > 0) & (runs.sizes - absent < 2)
    return faults


def _seats(reader: Reader, cells: Cells, runs: Runs, usable: np.ndarray) -> np.ndarray | None:
    """Return the seats, counted from 1 also where the table counts from 0."""
    counts = reader.counts(cells, "seat", usable, MAX_PLAYERS)
    if counts is None:
        return None
    seats = counts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    reader.refuse(cells, "seat", usable & (seats < 0), "a seat")
    return np.asarray(np.where(runs.any(seats == 0)[runs.match], seats + 1, seats))
