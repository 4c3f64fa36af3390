"""A table's cells by role, written in one way, and their strict conversion to numbers, dates and truth values."""

import copy
import dataclasses
import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import PLACES_SHOWN, Item, Skipped, flags, sifted
from ingest.errors import IngestError
from ingest.tables import vocabulary
from ingest.tables.grid import Chunk, Grid
from ingest.tables.reading import (
    ACROSS,
    BINS,
    LIST,
    MONEY_ROLES,
    PLAYER_ROLES,
    PLAYERS,
    RESULT,
    SIDE_ROLES,
    WIDE,
    WINNERS,
    Reading,
)
from ingest.tables.sample import Sample
from ingest.values import wording
from ingest.values.dates import Dates, at_clock
from ingest.values.numbers import NumberColumn, Numbers
from ingest.values.outcomes import UNPLAYED
from ingest.values.teams import JOINED, PARTNERS, Teams
from ingest.values.wording import BLANK, NO, YES, among, marked, mentions, reworded

ABSENT = "did not start"
_OF_PLAYER = ("player", "score", "place", "result", "rating", "seat", "team", "amount")
_NUMERIC = {
    *("score", "score1", "score2", "rating", "rating1", "rating2", "place", "seat", "length", "handicap"),
    *("games", "deviation", "low", "high", "players", "count"),
}
# An id is taken as unique everywhere if it is long, and not a word, a date or a count such as match_12.
_LONG_ID = r"^[\w:/.#=?-]{8,}$"
_COUNTED = r"^([A-Za-z][a-z]*|[A-Z]+)?([_-][A-Za-z]+)*[_#-]?\d{0,8}$|^[\d./-]{1,10}\D\d{1,4}$"
_WORDED = r"[^\d\s.,:()\[\]-]|^\D+$"  # of scores and sets, only such a cell can say that no match was played
_EMPTY = pa.scalar("")


@dataclasses.dataclass
class Cells:
    """Some rows: the text under each role, without spaces around it, and the rows' numbers.

    Where a row has several players or sets, `each` has a role's column for each of them.
    """

    text: dict[str, pa.Array]
    records: np.ndarray
    each: dict[str, list[pa.Array]] = dataclasses.field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "Cells":
        """Return some of the rows."""
        each = {role: [column.take(rows) for column in columns] for role, columns in self.each.items()}
        return Cells({role: column.take(rows) for role, column in self.text.items()}, self.records[rows], each)

    def replaced(self, **text: pa.Array) -> "Cells":
        """Return the rows with other text under some roles."""
        return Cells(self.text | text, self.records, self.each)


class Reader:
    """Reads the cells of one table by a reading, and remembers what earlier rows showed of dates, numbers and teams.

    `part` is the table's name within an archive. `warn` takes each warning, as a sentence.
    """

    def __init__(self, sample: Sample, reading: Reading, part: str | None, warn: Callable[[str], None]) -> None:
        self.sample = sample
        self.reading = reading
        self.part = part
        self.warn = warn
        self.options = sample.options
        self.columns = {role: columns for role, columns in reading.columns.items() if role != "unused"}
        self.exported = "id" in self.columns  # then every cell is as the database had it
        self.teams = Teams()
        dates = reading.of("date")
        self._dates = Dates(sample.name, self.options.dates, sample.cells(dates[0]) if len(dates) == 1 else (), warn)
        self._numbers = Numbers(self.options.decimal or ("." if sample.grid.typed or self.exported else None))
        self._money = copy.copy(self._numbers)  # ids rest on the scores, so money has no say in their decimal mark

    def header(self, role: str) -> str:
        """Return the header of a role's column, or those of its columns."""
        return self.sample.title(self.columns[role])

    def column_name(self, role: str) -> str:
        """Name a role's column at the start of a message."""
        return f"{self.sample.name}, column '{self.header(role)}',"

    def place(self, record: int) -> str:
        """Name a row for a message, as in `line 3`."""
        return f"{self.sample.grid.unit} {record}"

    def rows(self, grid: Grid) -> Iterator[Cells | Skipped]:
        """Yield the rows of a grid, without empty ones and repeats of the header."""
        used = self.reading.of(*self.columns.keys() - {"status"})
        for chunk in grid.chunks:
            texts = {column: _trimmed(chunk.columns[column]) for column in self.reading.used()}
            dropped = _all_equal(texts, dict.fromkeys(used, ""))
            dropped |= _all_equal(texts, {column: grid.header[column] for column in used})
            if chunk.overlong is not None and chunk.overlong.any():
                yield self.skipped("more cells than the header", chunk.records[chunk.overlong])
                dropped |= chunk.overlong
            if not dropped.all():
                cells = self._cells(chunk, texts)
                yield cells.take(np.flatnonzero(~dropped)) if dropped.any() else cells

    def played_rows(self, grid: Grid) -> Iterator[Cells | Skipped]:
        """Yield the `rows` of a grid, with only a count of those whose status shows that no match was played."""
        for cells in self.rows(grid):
            if isinstance(cells, Skipped) or "status" not in cells.text:
                yield cells
                continue
            status = cells.text["status"]
            for reason in status.unique().to_pylist():
                if reason:
                    yield self.skipped(reason, cells.records[flags(pc.equal(status, reason))])
            if blank(status).any():
                yield cells.take(np.flatnonzero(blank(status)))

    def _cells(self, chunk: Chunk, texts: dict[int, pa.Array]) -> Cells:
        """Return a chunk by role, given the `texts` of its used columns."""
        shape = self.reading.shape
        for column, text in texts.items():
            if self.sample.header[column].endswith(vocabulary.ESCAPED):
                texts[column] = pc.replace_substring_regex(text, "^'", "", max_replacements=1)
        cells = Cells({}, chunk.records)
        for role, columns in self.columns.items():
            own = [texts[column] for column in columns]
            if (shape in (ACROSS, WIDE) and role in _OF_PLAYER) or (role in ("score1", "score2") and len(own) > 1):
                cells.each[role] = own
            elif role != "status":
                cells.text[role] = _joined(own, role)
        unused = self.sample.others(self.reading.used())
        if "match" in cells.text and shape != PLAYERS and unused:
            cells.text["rest"] = pc.binary_join_element_wise(*(chunk.columns[column] for column in unused), "\n")
        if self.exported:
            return cells
        for role in cells.text.keys() & {"rating", "rating1", "rating2"}:
            cells.text[role] = reworded(cells.text[role], wording.plain_rating, only=r"[^\d.,-]")
        if shape in (LIST, BINS):
            return cells
        reasons = self._byes(cells) + self._unplayed(texts)
        if reasons:
            cells.text["status"] = pc.coalesce(*reasons, _EMPTY)
        if shape == RESULT:
            for column in self.reading.of("status"):  # a draw has no winner to name
                drawn = marked(texts[column], wording.says_draw) & blank(cells.text["result"])
                cells.text["result"] = pc.if_else(drawn, "draw", cells.text["result"])
        self._split_teams(cells)
        for role in cells.text.keys() & {"score", "score1", "score2", "place"}:
            cells.text[role] = plain_numbers(cells.text[role])
        return cells

    def _byes(self, cells: Cells) -> list[pa.Array]:
        """Return columns that say `bye` where a side is one, and are null elsewhere."""
        sides = [cells.text[role] for role in PLAYER_ROLES if role in cells.text]
        sides = [side for side in sides if mentions(side, wording.BYES)]
        return [pc.if_else(pc.match_substring_regex(side, wording.BYE), "bye", None) for side in sides]

    def _split_teams(self, cells: Cells) -> None:
        """Put the sign for partners between the names in a cell, if the table shows that its cells hold teams."""
        roles = [role for role in PLAYER_ROLES if role in cells.text]
        has_own_teams = "team" in self.columns or any(len(self.columns[role]) > 1 for role in roles)
        if has_own_teams or self.teams.ruled_out or "team" in self.options.columns:
            return
        if any(mentions(cells.text[role], JOINED) for role in roles):
            self.teams.learn(pa.chunked_array([cells.text[role] for role in roles]).unique().to_pylist())
            if self.teams.join:
                cells.text.update({role: reworded(cells.text[role], self.teams) for role in roles})

    def _unplayed(self, texts: dict[int, pa.Array]) -> list[pa.Array]:
        """Return columns that say why a row is no match, by its status or result, and are null elsewhere."""
        reasons = []
        roles = ["status", "result", "score1", "score2"]
        if self.reading.shape == PLAYERS:
            roles += ["place", "score"]
        for role in roles:
            columns = self.reading.of(role)
            is_one_of_several = role.startswith("score") or self.reading.shape in (ACROSS, WIDE)
            if role != "status" and is_one_of_several and len(columns) > 1:
                continue
            for column in columns:
                reason = self._reasons_in(texts[column], role, self.sample.spelling(column))
                if reason is not None:
                    reasons.append(reason)
        return reasons

    def _reasons_in(self, text: pa.Array, role: str, header: str) -> pa.Array | None:
        if role == "status" and header in vocabulary.UNPLAYED_IF_YES:
            return pc.if_else(among(text, YES), "not played", None)
        if role == "status" and header in vocabulary.UNPLAYED_IF_NO:
            return pc.if_else(among(text, NO), "not played", None)
        if role != "result" and not mentions(text, "[^0-9.,]"):
            return None
        distinct = text.unique()
        worded = distinct.filter(pc.match_substring_regex(distinct, _WORDED))
        reasons = [self._reason(cell, role) for cell in worded.to_pylist()]
        return pa.array(reasons, pa.string()).take(pc.index_in(text, worded)) if any(reasons) else None

    def _reason(self, cell: str, role: str) -> str | None:
        if role == "result" and cell.lower() in UNPLAYED and self.reading.shape in (RESULT, WINNERS):
            return None  # it counts as no result
        if self.reading.shape == PLAYERS and wording.absent(cell):
            return ABSENT
        if self.reading.shape == PLAYERS and wording.plain_number(cell) == wording.LAST:
            return wording.LAST
        return wording.unplayed(cell) or None

    def skipped(self, reason: str, records: np.ndarray) -> Skipped:
        """Return the count of some rows that are left out."""
        places = (f"{self.part or ''} {self.place(record)}".strip() for record in records[:PLACES_SHOWN])
        return Skipped(reason, len(records), tuple(places))

    def sifted(self, batch: pa.RecordBatch, faults: dict[str, Any]) -> Iterator[Item]:
        """Yield a count of the rows of a batch that have each fault, and then the other rows."""
        return sifted(batch, faults, self.sample.grid.unit)

    def numbers(self, cells: Cells, role: str) -> np.ndarray:
        """Return a role's numbers, with NaN where there is none."""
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

    def each_numbers(self, role: str, columns: list[pa.Array], records: np.ndarray) -> np.ndarray:
        """Return the numbers in several columns of one role, with a row for each record."""
        return np.column_stack([self.numbers(Cells({role: column}, records), role) for column in columns])

    def money(self, role: str, terms: pa.Array) -> np.ndarray:
        """Return the `terms` of a role of money as numbers, with NaN where there is none."""

        def other_numbers() -> Iterator[NumberColumn]:
            for name in (*MONEY_ROLES, "score"):
                for column in self.reading.of(name):
                    text = plain_numbers(pa.array(self.sample.cells(column), pa.string()))
                    yield NumberColumn(self.column_name(name), text, large=name in MONEY_ROLES)

        return self._money(NumberColumn(self.column_name(role), terms, large=True), other_numbers())

    def counts(self, cells: Cells, role: str, usable: np.ndarray, most: int = 2**31 - 1) -> pa.Array | None:
        """Return a role's whole numbers, with null for a blank. Only the `usable` rows must have valid cells."""
        if role not in cells.text:
            return None
        values = self.numbers(cells, role)
        whole = (values == np.floor(values)) & (np.abs(values) <= most)
        self.refuse(cells, role, usable & ~whole & ~among(cells.text[role], BLANK), "a whole number")
        return pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole)

    def truths(self, cells: Cells, role: str, usable: np.ndarray) -> pa.Array | None:
        """Return a role's yes or no, with null for a blank. Only the `usable` rows must have valid cells."""
        if role not in cells.text:
            return None
        yes = among(cells.text[role], YES)
        stated = yes | among(cells.text[role], NO)
        self.refuse(cells, role, usable & ~stated & ~among(cells.text[role], BLANK), "true or false")
        return pa.array(yes, mask=~stated)

    def times(self, cells: Cells, usable: np.ndarray) -> pa.Array | None:
        """Return the dates, each at its time of day, with null for a blank. The `usable` rows must have valid cells."""
        if "date" not in cells.text:
            return None
        times, unreadable = self._dates(cells.text["date"])
        self.refuse(cells, "date", usable & flags(unreadable), "a date like the others")
        if "time" in cells.text:
            times, unreadable = at_clock(times, cells.text["time"])
            self.refuse(cells, "time", usable & flags(unreadable), "a time of day")
        return times

    def refuse(self, cells: Cells, role: str, invalid: np.ndarray, wanted: str) -> None:
        """Stop at the first of a role's cells that the mask `invalid` marks, and say what is `wanted` there."""
        if invalid.any():
            row = int(invalid.argmax())
            cell = cells.text[role][row].as_py()[:40]
            raise IngestError(
                f"{self.sample.name} {self.place(cells.records[row])}: {cell!r} under '{self.header(role)}' is not "
                f"{wanted}. Fix it, or leave the column out with --column {role}="
            )

    def attributes(self, cells: Cells, usable: np.ndarray) -> dict[str, Any]:
        """Return the columns of a batch that describe whole matches, from one row for each match."""
        roles = ("time_control", "variant", "event", "round", "game", "rating_scale")
        text = {role: blank_as_null(cells.text.get(role)) for role in roles}
        match_id = blank_as_null(cells.text.get("id"))
        number = blank_as_null(cells.text.get("match"))
        if number is not None and match_id is None:
            match_id, number = _ids_and_numbers(number)
        rest = cells.text.get("rest")
        if number is not None and blank(number).any():  # the id itself must then tell equal rows apart
            with_id = pc.binary_join_element_wise(_EMPTY if rest is None else rest, cells.text["match"], "\n")
            rest = pc.if_else(blank(number), with_id, rest)
        labels = [cells.text[role] for role in self.reading.labels if role in cells.text]
        return text | {
            "match_id": match_id,
            "number": number,
            "label": pc.binary_join_element_wise(*labels, "\n") if labels else None,
            "rest": rest,
            "played_at": self.times(cells, usable),
            "neutral": self.truths(cells, "neutral", usable),
            "length": self.counts(cells, "length", usable),
            "handicap": self.counts(cells, "handicap", usable),
            "part": self.part,
            "record": cells.records,
        }

    def lowest_wins(self, game: str) -> bool:
        """Return whether this table's scores are those of a game that is known to be won by the lowest score."""
        game = re.sub(r"[\W_]+", "", game.partition(":")[0].lower())
        scores = self.reading.of("score", "score1", "score2")
        if game not in vocabulary.LOWEST_WINS or not scores or self.reading.has("amount", "buy_in"):
            return False
        first, second = self.reading.pair
        sides_reversed = self.reading.of(first) > self.reading.of(second)
        scores_reversed = self.reading.of("score1") > self.reading.of("score2")
        if self.sample.is_given("score1") and scores_reversed != sides_reversed:
            return False  # the user has swapped the scores already
        words = set().union(*map(self.sample.words, scores))
        if game.endswith("golf"):  # points and holes won count upwards, and strokes may be counted from par
            return not words & {"points", "stableford", "holes", "wins"}
        numbers = np.concatenate([self.sample.numbers(column) for column in scores])
        return "wins" not in words and (numbers > 0).sum() >= (numbers < 0).sum()  # else the penalties are negative

    def merit(self, cells: Cells, scores: np.ndarray) -> np.ndarray:
        """Return the scores of some rows with such signs that the highest is the best."""
        if "game" in cells.text:
            lowest = marked(cells.text["game"], lambda game: self.lowest_wins(game or self.options.game))
            return np.where(lowest, -scores, scores)
        return -scores if self.lowest_wins(self.options.game) else scores


def _ids_and_numbers(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Split a column of matches into ids that are unique everywhere, and numbers that another file may use again."""
    if not mentions(cells, "[^0-9]") and (pc.max(pc.binary_length(cells)).as_py() or 0) < 9:
        return pa.nulls(len(cells), pa.string()), cells
    is_long = flags(pc.match_substring_regex(cells, _LONG_ID))
    is_id = is_long & ~flags(pc.match_substring_regex(cells, _COUNTED))
    ids = pc.if_else(is_id, cells, None)
    numbers = pc.if_else(is_id, None, cells)
    if numbers.null_count < len(numbers) and not flags(pc.ascii_is_decimal(numbers)).all():
        numbers = pc.replace_substring_regex(numbers, r"^(\d+)\.0+$", r"\1")
        numbers = pc.if_else(pc.match_substring_regex(numbers, r"\d"), numbers, None)  # "Final" is no id
    if 2 * is_id.sum() > len(cells) - cells.null_count:
        # Among random ids, some look like words by chance. Such a match is stored under the hash of its content, which
        # an empty number leaves as it is, while it marks equal rows as duplicates.
        numbers = pc.if_else(is_long & ~is_id, pc.fill_null(numbers, ""), numbers)
    if pc.count_distinct(ids).as_py() < is_id.sum():
        numbers = pc.coalesce(ids, numbers)  # the games of a series may share an id
    return ids, numbers


def _trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(column) if mentions(column, "[^!-~]") else column


def _all_equal(texts: dict[int, pa.Array], wanted: dict[int, str]) -> np.ndarray:
    """Return a mask of the rows that have the `wanted` text in each of its columns."""
    equal = np.ones(len(next(iter(texts.values()))), dtype=bool)
    for column, text in wanted.items():
        equal &= flags(pc.equal(texts[column], pa.scalar(text, pa.string())))
        if not equal.any():
            break
    return equal


def _joined(columns: Sequence[pa.Array], role: str) -> pa.Array:
    """Join the columns of one role. Money gets a line for each column, and other roles lose their blank cells."""
    if role in MONEY_ROLES and len(columns) > 1:
        return pc.binary_join_element_wise(*columns, "\n")
    between = (dict.fromkeys(SIDE_ROLES, PARTNERS) | {"date": "-"}).get(role, " ")

    def join(left: pa.Array, right: pa.Array) -> pa.Array:
        both = pc.binary_join_element_wise(left, right, between)
        return pc.if_else(among(right, BLANK - {"?"}), left, pc.if_else(blank(left), right, both))

    return functools.reduce(join, columns)


def plain_numbers(column: pa.Array) -> pa.Array:
    """Return scores or places without signs of money, and with every non-finisher written in one way."""
    return reworded(column, wording.plain_number, only=r"[^\d.,-]")


def blank(column: pa.Array) -> np.ndarray:
    """Return a mask of the empty cells."""
    return flags(pc.equal(column, _EMPTY))


def filled(column: pa.Array) -> np.ndarray:
    """Return a mask of the cells that hold more than a sign for nothing, such as a dash."""
    return ~marked(column, lambda text: text.lower() in BLANK)


def blank_as_null(column: pa.Array | None) -> pa.Array | None:
    """Return a text column with null for the empty text."""
    return None if column is None else pc.if_else(pc.equal(column, _EMPTY), None, column)
