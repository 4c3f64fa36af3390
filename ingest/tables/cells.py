"""A table's cells by role, in one vocabulary, and converted strictly."""

import copy
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import PLACES_SHOWN, Item, Skipped, flags, sifted
from ingest.errors import IngestError
from ingest.options import Options
from ingest.tables.columns import BINS, ESCAPED, LIST, MONEY, PLAYERS, RESULT, WINNERS
from ingest.tables.grid import Chunk, Grid
from ingest.tables.roles.checks import status_flag
from ingest.tables.roles.sample import ACROSS, PAIRS, WIDE, Reading, Sample
from ingest.values import wording
from ingest.values.dates import Dates, at_clock
from ingest.values.numbers import NumberColumn, Numbers
from ingest.values.outcomes import UNPLAYED
from ingest.values.teams import JOINED, PARTNERS, Teams
from ingest.values.wording import BLANK, NO, YES, among, marked, mentions, reworded

OF_PLAYER = ("player", "score", "place", "result", "rating", "seat", "team", "amount")
ABSENT = "did not start"
_NUMERIC = {
    *("score", "score1", "score2", "rating", "rating1", "rating2", "place", "seat", "length", "handicap"),
    *("games", "deviation", "low", "high", "players", "count"),
}
# An id is taken as unique everywhere if it is long, and not a word, a date or a count such as match_12.
_LONG_ID = r"^[\w:/.#=?-]{8,}$"
_COUNTED = r"^([A-Za-z][a-z]*|[A-Z]+)?([_-][A-Za-z]+)*[_#-]?\d{0,8}$|^[\d./-]{1,10}\D\d{1,4}$"
_WORDED = r"[^\d\s.,:()\[\]-]|^\D+$"  # of scores and sets, only such a cell can say that no match was played
_EMPTY = pa.scalar("")


class Cells(NamedTuple):
    """Some rows: the text under each role, without spaces around it, and the rows' numbers.

    Where a row has several players or sets, `each` has a role's column for each of them.
    """

    text: dict[str, pa.Array]
    records: np.ndarray
    each: dict[str, list[pa.Array]] = {}  # noqa: RUF012

    def take(self, rows: np.ndarray) -> "Cells":
        """Some of the rows."""
        each = {role: [column.take(rows) for column in columns] for role, columns in self.each.items()}
        return Cells({role: column.take(rows) for role, column in self.text.items()}, self.records[rows], each)


class Sheet:
    """One table as it is read. It remembers what earlier rows showed of its dates, numbers and teams."""

    def __init__(self, grid: Grid, sample: Sample, reading: Reading, options: Options, part: str | None) -> None:
        self.grid, self.sample, self.reading, self.options, self.part = grid, sample, reading, options, part
        self.columns = {role: found for role, found in reading.columns.items() if role != "unused"}
        self.exported = "id" in self.columns  # then every cell is as the database had it
        self.teams = Teams()
        days = self.columns.get("date", [])
        self._dates = Dates(grid.name, options.dates, sample.cells(days[0]) if len(days) == 1 else ())
        self._numbers = Numbers(options.decimal or ("." if grid.typed or self.exported else None))
        self._money = copy.copy(self._numbers)  # ids rest on the scores, so money has no say in their decimal mark

    def header(self, role: str) -> str:
        """The header of a role's column, or those of its columns."""
        return "+".join(self.sample.names[at] for at in self.columns[role])

    def column_name(self, role: str) -> str:
        """A role's column, for messages."""
        return f"{self.grid.name}, column '{self.header(role)}',"

    def flag(self, role: str, of: str) -> str:
        """The flag that gives `role` the columns `of` a role."""
        return self.sample.flag(role, *self.columns[of])

    def rows(self) -> Iterator[Cells | Skipped]:
        """The rows, without empty ones and repeats of the header."""
        used = {at for role, found in self.columns.items() for at in found if role != "status"}
        for chunk in self.grid.chunks:
            columns = {at: _trimmed(chunk.columns[at]) for at in self.reading.used()}
            dropped = _all_equal(columns, dict.fromkeys(used, ""))
            dropped |= _all_equal(columns, {at: self.grid.header[at] for at in used})
            if chunk.overlong is not None and chunk.overlong.any():
                yield self.skipped("more cells than the header", chunk.records[chunk.overlong])
                dropped |= chunk.overlong
            if not dropped.all():
                cells = self._cells(chunk, columns)
                yield cells.take(np.flatnonzero(~dropped)) if dropped.any() else cells

    def _cells(self, chunk: Chunk, columns: dict[int, pa.Array]) -> Cells:
        shape = self.reading.shape
        cells = Cells({}, chunk.records, {})
        for at, column in columns.items():
            if self.grid.header[at].endswith(ESCAPED):
                columns[at] = pc.replace_substring_regex(column, "^'", "", max_replacements=1)
        for role, found in self.columns.items():
            texts = [columns[at] for at in found]
            if (shape in (ACROSS, WIDE) and role in OF_PLAYER) or (role in ("score1", "score2") and len(texts) > 1):
                cells.each[role] = texts
            elif role in MONEY:  # a line for each column
                cells.text[role] = pc.binary_join_element_wise(*texts, "\n") if len(texts) > 1 else texts[0]
            elif role != "status":
                cells.text[role] = _joined(texts, PARTNERS if role in PAIRS else "-" if role == "date" else " ")
        if "match" in cells.text and shape != PLAYERS and (rest := self.sample.others(self.reading.used())):
            cells.text["rest"] = pc.binary_join_element_wise(*(chunk.columns[at] for at in rest), "\n")
        if shape in (LIST, BINS) or self.exported:
            return cells
        reasons = self._unplayed(cells, columns)
        if reasons:
            cells.text["status"] = pc.coalesce(*reasons, _EMPTY)
        for role in cells.text.keys() & {"score", "score1", "score2", "place"}:
            cells.text[role] = plain_numbers(cells.text[role])
        return cells

    def _unplayed(self, cells: Cells, columns: dict[int, pa.Array]) -> list[pa.Array]:
        """Columns that give the reason why a row is no match, or null. Teams in a cell are taken apart on the way."""
        reasons = []
        sides = [role for role in (*PAIRS, "player") if role in cells.text]
        for column in (cells.text[role] for role in sides if mentions(cells.text[role], wording.BYES)):
            reasons.append(pc.if_else(pc.match_substring_regex(column, wording.BYE), "bye", None))
        whole = self.teams.ruled_out or "team" in self.options.columns or "team" in self.columns
        whole = whole or any(len(self.columns[role]) > 1 for role in sides)
        if not whole and any(mentions(cells.text[role], JOINED) for role in sides):
            self.teams.learn(pa.chunked_array([cells.text[role] for role in sides]).unique().to_pylist())
            if self.teams.join:
                cells.text.update({role: reworded(cells.text[role], self.teams) for role in sides})
        results = ("result", "score1", "score2", *(("place", "score") if self.reading.shape == PLAYERS else ()))
        for role in ("status", *results):
            for at in self.columns.get(role, ()) if role not in cells.each or len(cells.each[role]) == 1 else ():
                column, answer = columns[at], status_flag(self.grid.header[at]) if role == "status" else ""
                if answer:
                    reasons.append(pc.if_else(among(column, YES if answer == "yes" else NO), "not played", None))
                    continue
                if role != "result" and not mentions(column, "[^0-9.,]"):
                    continue
                texts = column.unique()
                texts = texts.filter(pc.match_substring_regex(texts, _WORDED))
                whys = [self._why(text, role) for text in texts.to_pylist()]
                if any(whys):
                    reasons.append(pa.array(whys, pa.string()).take(pc.index_in(column, texts)))
        return reasons

    def _why(self, text: str, role: str) -> str | None:
        if role == "result" and text.lower() in UNPLAYED and self.reading.shape in (RESULT, WINNERS):
            return None  # it counts as no result
        if self.reading.shape == PLAYERS and (wording.absent(text) or wording.plain_number(text) == wording.LAST):
            return ABSENT if wording.absent(text) else wording.LAST
        return wording.unplayed(text) or None

    def played(self, cells: Cells) -> Iterator[Cells | Skipped]:
        """A count of the rows whose status shows that no match was played, then the others."""
        if "status" not in cells.text:
            yield cells
            return
        for reason in filter(None, cells.text["status"].unique().to_pylist()):
            yield self.skipped(reason, cells.records[flags(pc.equal(cells.text["status"], reason))])
        if len(rows := np.flatnonzero(blank(cells.text["status"]))):
            yield cells.take(rows)

    def skipped(self, reason: str, records: np.ndarray) -> Skipped:
        """The count of some rows that are left out."""
        places = (f"{self.part or ''} {self.grid.unit} {record}".strip() for record in records[:PLACES_SHOWN])
        return Skipped(reason, len(records), tuple(places))

    def numbers(self, cells: Cells, role: str) -> np.ndarray:
        """A role's numbers, with NaN where there is none."""
        if role not in cells.text:
            return np.full(len(cells.records), np.nan)
        columns = {
            name: NumberColumn(self.column_name(name), text, large=name.startswith(("rating", "games")))
            for name, text in cells.text.items()
            if name in _NUMERIC and name in self.columns
        }
        if role not in columns:  # it was worked out, not read
            return np.asarray(cells.text[role].cast(pa.float64()))
        return self._numbers(columns.pop(role), columns.values())

    def money(self, role: str, terms: pa.Array) -> np.ndarray:
        """The `terms` of a role of money as numbers, with NaN where there is none."""
        top = ((name, at) for name in (*MONEY, "score") for at in self.columns.get(name, ()))
        beside = (
            NumberColumn(
                self.column_name(name), plain_numbers(pa.array(self.sample.cells(at), pa.string())), name in MONEY
            )
            for name, at in top
        )
        return self._money(NumberColumn(self.column_name(role), terms, large=True), beside)

    def counts(self, cells: Cells, role: str, usable: np.ndarray, most: int = 2**31 - 1) -> pa.Array | None:
        """A role's whole numbers, with null for a blank."""
        if role not in cells.text:
            return None
        values = self.numbers(cells, role)
        whole = (values == np.floor(values)) & (np.abs(values) <= most)
        self.refuse(cells, role, usable & ~whole & ~among(cells.text[role], BLANK), "a whole number")
        return pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole)

    def truths(self, cells: Cells, role: str, usable: np.ndarray) -> pa.Array | None:
        """A role's yes or no, with null for a blank."""
        if role not in cells.text:
            return None
        yes, no = among(cells.text[role], YES), among(cells.text[role], NO)
        self.refuse(cells, role, usable & ~yes & ~no & ~among(cells.text[role], BLANK), "true or false")
        return pa.array(yes, mask=~(yes | no))

    def times(self, cells: Cells, usable: np.ndarray) -> pa.Array | None:
        """The dates, each at its time of day, with null for a blank."""
        if "date" not in cells.text:
            return None
        times, bad = self._dates(cells.text["date"])
        self.refuse(cells, "date", usable & flags(bad), "a date like the others")
        if "time" in cells.text:
            times, bad = at_clock(times, cells.text["time"])
            self.refuse(cells, "time", usable & flags(bad), "a time of day")
        return times

    def refuse(self, cells: Cells, role: str, bad: np.ndarray, wanted: str) -> None:
        """Stop at the first cell that `bad` marks."""
        if bad.any():
            row = int(bad.argmax())
            raise IngestError(
                f"{self.grid.name} {self.grid.unit} {cells.records[row]}: {cells.text[role][row].as_py()[:40]!r} under "
                f"'{self.header(role)}' is not {wanted}. Mend it, or leave the column out with --column {role}="
            )

    def attributes(self, cells: Cells, usable: np.ndarray) -> dict[str, Any]:
        """The columns of a batch that describe whole matches, from one row for each."""
        roles = ("time_control", "variant", "event", "round", "game")
        text = {role: blank_as_null(cells.text.get(role)) for role in roles}
        match_id, number = blank_as_null(cells.text.get("id")), blank_as_null(cells.text.get("match"))
        if number is not None and match_id is None:
            match_id, number = _ids_and_numbers(number)
        labels = [cells.text[role] for role in self.reading.labels if role in cells.text]
        return text | {
            "match_id": match_id,
            "number": number,
            "label": pc.binary_join_element_wise(*labels, "\n") if labels else None,
            "rest": cells.text.get("rest"),
            "played_at": self.times(cells, usable),
            "neutral": self.truths(cells, "neutral", usable),
            "length": self.counts(cells, "length", usable),
            "handicap": self.counts(cells, "handicap", usable),
            "part": self.part,
            "record": cells.records,
        }

    def sifted(self, batch: pa.RecordBatch, faults: dict[str, Any]) -> Iterator[Item]:
        """A count of the faulty rows, then the others."""
        return sifted(batch, faults, self.grid.unit)


def _ids_and_numbers(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """A short id, such as a row number, may stand for another match in another file, and so is only a number."""
    if not mentions(cells, "[^0-9]") and pc.max(pc.binary_length(cells)).as_py() in range(9):
        return pa.nulls(len(cells), pa.string()), cells
    own = pc.and_(pc.match_substring_regex(cells, _LONG_ID), pc.invert(pc.match_substring_regex(cells, _COUNTED)))
    ids, numbers = pc.if_else(own, cells, None), pc.if_else(own, None, cells)
    if numbers.null_count < len(numbers) and not flags(pc.ascii_is_decimal(numbers)).all():
        numbers = pc.replace_substring_regex(numbers, r"^(\d+)\.0+$", r"\1")
        numbers = pc.if_else(pc.match_substring_regex(numbers, r"\d"), numbers, None)  # "Final" is no id
    if ids.null_count < len(ids) and pc.count_distinct(ids).as_py() < len(ids) - ids.null_count:
        numbers = pc.coalesce(ids, numbers)  # the games of a series may share an id
    return ids, numbers


def _trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(column) if mentions(column, "[^!-~]") else column


def _all_equal(columns: dict[int, pa.Array], texts: dict[int, str]) -> np.ndarray:
    """The rows that have each of the `texts` in its column."""
    found = np.ones(len(next(iter(columns.values()))), dtype=bool)
    for at, text in texts.items():
        if not (found := found & flags(pc.equal(columns[at], pa.scalar(text, pa.string())))).any():
            break
    return found


def _joined(columns: Sequence[pa.Array], between: str) -> pa.Array:
    """Several columns as one, without their blank cells."""

    def join(left: pa.Array, right: pa.Array) -> pa.Array:
        absent = among(right, BLANK - {"?"})
        both = pc.binary_join_element_wise(left, right, between)
        return pc.if_else(absent, left, pc.if_else(blank(left), right, both))

    return functools.reduce(join, columns)


def plain_numbers(column: pa.Array) -> pa.Array:
    """Scores or places without signs of money, and with every non-finisher written one way."""
    return reworded(column, wording.plain_number, only=r"[^\d.,-]")


def blank(column: pa.Array) -> np.ndarray:
    """Which cells are empty."""
    return flags(pc.equal(column, _EMPTY))


def filled(column: pa.Array) -> np.ndarray:
    """Which cells hold more than a sign for nothing, such as a dash."""
    return ~marked(column, lambda text: text.lower() in BLANK)


def blank_as_null(column: pa.Array | None) -> pa.Array | None:
    """A text column with null for the empty text."""
    return None if column is None else pc.if_else(pc.equal(column, _EMPTY), None, column)
