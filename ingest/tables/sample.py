"""The top of a table, on which every decision about it is made."""

import collections
import functools
import itertools
import math
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from ingest.errors import Unrecognised
from ingest.options import Options
from ingest.tables import headers, vocabulary
from ingest.tables.grid import Chunk, Grid, LazyColumns, peek
from ingest.tables.reading import Columns, Offer
from ingest.values.outcomes import DRAWS, LOSSES, WINS, word
from ingest.values.spellings import folded
from ingest.values.wording import BLANK, NO, YES, cell_kind, plain_number, plain_result

SAMPLE_ROWS = 1000  # whose cells show what a column holds
TRIAL_ROWS = 5000  # on which a reading is tried
_LAST_ROWS = 1000  # of those, how many come from the end of the first chunk, since a table may be sorted by its result
_THOUSANDS = re.compile(r"(?<=\d)(?:[\s'\u2019](?=\d{3})|[.,](?=\d{3}[.,]))")
_FLAGS = YES | NO | WINS | LOSSES | DRAWS | BLANK


class Sample:
    """The header and the first rows of a `grid`, with the `options` that the user gave. Columns go by their positions.

    `given` has the columns that the user gave each role, which are none for a role that is to be left out. `free` are
    the other columns. `is_whole` says whether the rows of a trial are all that the table has.
    """

    def __init__(self, grid: Grid, options: Options) -> None:
        self.grid, first = peek(grid)
        self._chunk = first[0] if first else Chunk([pa.array([], pa.string())] * len(grid.header), np.zeros(0, int))
        self.size = len(self._chunk.records)
        self.is_whole = False
        self._trial_rows = np.arange(self.size)
        if self.size > TRIAL_ROWS:
            self._trial_rows = np.r_[: TRIAL_ROWS - _LAST_ROWS, self.size - _LAST_ROWS : self.size]
        else:
            self.grid, first = peek(self.grid, 2)
            self.is_whole = len(first) < 2
        self.options = options
        self.name = grid.name
        self.header = grid.header
        self.names = headers.unique_names(grid.header)
        initials = {tokens[0] for tokens in map(headers.words, grid.header) if len(tokens) > 1}
        self._colour_initials = initials & {"w", "b", "l"} == {"w", "b"}
        self.cells = functools.cache(self._cells)
        self.values = functools.cache(self._values)
        self.kind = functools.cache(self._kind)
        self.numbers = functools.cache(self._numbers)
        self.given = self._given()
        self.free = self.others(column for columns in self.given.values() for column in columns)

    def _given(self) -> Columns:
        given: Columns = {}
        for role, text in self.options.columns.items():
            given[role] = [] if text in ("", "*") else headers.columns_named(text, self.names)
            if text not in ("", "*") and not given[role]:
                columns = headers.quoted_list(self.names)
                raise Unrecognised(f"{self.name} has no column '{text}'. Its columns are {columns}.")
        free = self.others(column for columns in given.values() for column in columns)
        given |= {role: self.player_columns(free) for role, text in self.options.columns.items() if text == "*"}
        if len(given.get("amount", ())) > 1:
            given.setdefault("score", given["amount"])
        return given

    def is_given(self, *roles: str) -> bool:
        """Return whether the user named a column for any of the roles."""
        return any(self.given.get(role) for role in roles)

    def trial_column(self, column: int) -> pa.Array:
        """Return a column's cells in the rows on which a reading is tried."""
        return self._chunk.columns[column].take(self._trial_rows)

    def trial_grid(self) -> Grid:
        """Return the rows on which a reading is tried, as a table of their own."""
        chunk = self._chunk
        if self.size > TRIAL_ROWS:
            columns = LazyColumns(len(self.header), self.trial_column)
            overlong = None if chunk.overlong is None else chunk.overlong[self._trial_rows]
            chunk = Chunk(columns, chunk.records[self._trial_rows], overlong)
        return self.grid._replace(chunks=iter([chunk]), native=None)

    def _cells(self, column: int) -> list[str]:
        return [cell.strip() for cell in self._chunk.columns[column][:SAMPLE_ROWS].to_pylist()]

    def _values(self, column: int) -> set[str]:
        """Return the distinct cells of a column, folded, without those that stand for nothing."""
        return {folded(cell) for cell in set(self.cells(column))} - BLANK

    def _kind(self, column: int) -> str:
        """Return what most cells of a column hold: a number, date, clock, scoreline or text. Or blank, if all are."""
        kinds: collections.Counter[str] = collections.Counter()
        for cell, count in list(collections.Counter(self.cells(column)).items())[:60]:
            if cell != self.header[column] and cell_kind(cell) != "blank":
                kinds[cell_kind(cell)] += count
        return kinds.most_common(1)[0][0] if kinds else "blank"

    def _numbers(self, column: int) -> np.ndarray:
        """Return a column's numbers, read roughly, with NaN for its other cells."""
        numbers = {}
        for cell in set(self.cells(column)):
            text = _THOUSANDS.sub("", plain_number(cell)).replace(",", ".").replace("\u2212", "-")
            numbers[cell] = float(text) if re.fullmatch(r"[-+]?[0-9]{1,30}(\.[0-9]+)?", text) else math.nan
        return np.array([numbers[cell] for cell in self.cells(column)])

    def holds_flags(self, column: int) -> bool:
        """Return whether a column says yes or no, or won or lost, and nothing else."""
        values = self.values(column)
        return len(values) < 9 and all(word(plain_result(cell)) in _FLAGS for cell in values)

    def spelling(self, column: int) -> str:
        """Return a column's header without case, spaces or signs."""
        return headers.spelling(self.header[column])

    def words(self, column: int) -> set[str]:
        """Return the words of a column's header."""
        return set(headers.words(self.header[column]))

    def parsed(self, column: int) -> headers.Header:
        """Return a column's header, taken apart."""
        header = headers.parse(self.header[column], False, self._colour_initials)
        if "winner" in header.words and {"id", "name"}.isdisjoint(header.words) and self.holds_flags(column):
            return headers.parse(self.header[column], True, self._colour_initials)
        return header

    def of_kind(self, kind: str, columns: Iterable[int]) -> list[int]:
        """Return those of some columns that hold one kind of cell."""
        return [column for column in columns if self.kind(column) == kind]

    def rows(self, columns: Iterable[int]) -> list[tuple[str, ...]]:
        """Return the rows of some columns."""
        return list(zip(*map(self.cells, columns), strict=True))

    def others(self, used: Iterable[int]) -> list[int]:
        """Return the columns that are not `used`."""
        return sorted(set(range(len(self.header))) - set(used))

    def title(self, columns: Iterable[int]) -> str:
        """Return the names of some columns, joined as --column takes them."""
        return "+".join(self.names[column] for column in columns)

    def offer(self, condition: str, **roles: int | Sequence[int]) -> Offer:
        """Return an offer of flags that give each role its column or columns, or leave it out."""
        columns = {role: [chosen] if isinstance(chosen, int) else list(chosen) for role, chosen in roles.items()}
        if "unused" in columns:
            columns["unused"] = self.given.get("unused", []) + columns["unused"]
        return Offer(condition, {role: self.title(chosen) for role, chosen in columns.items()})

    def named_like_players(self, columns: Iterable[int]) -> list[int]:
        """Return those of some columns whose headers could be players' names."""
        names = {column: headers.player_of(self.header[column]) for column in columns}
        return [column for column, name in names.items() if not headers.is_measure(name) and not re.search(r"\d", name)]

    def player_columns(self, columns: Iterable[int]) -> list[int]:
        """Return the columns of numbers, or else of wins and losses, whose headers could be players' names."""

        def has_numbers(column: int) -> bool:
            values = self.values(column)
            return 4 * sum(cell_kind(cell) == "number" for cell in values) >= max(1, len(values))

        named = self.named_like_players(columns)
        players = [column for column in named if has_numbers(column)]
        players = players or [column for column in named if self.values(column) and self.holds_flags(column)]
        if players and self.size > SAMPLE_ROWS:  # a player may join further down
            players += self.of_kind("blank", named)
        return sorted(set(players))

    def opposed_columns(self, columns: Iterable[int]) -> list[int]:
        """Return the columns of text that share their names with each other, but seldom in the same row."""

        def opposes(column: int, others: Sequence[int]) -> bool:
            own = self.values(column)
            theirs = set().union(*map(self.values, others))
            if len(own & theirs) < max(1, 0.3 * min(len(own), len(theirs))):
                return False
            if any(map(self.holds_flags, [column, *others])):
                return False
            rows = self.rows([column, *others])
            return 5 * sum(cell != "" and cell in rest for cell, *rest in rows) <= len(rows)

        texts = self.of_kind("text", columns)[:20]
        opposed: set[int] = set()
        for first, second in itertools.combinations(texts, 2):
            if (not opposed or opposed & {first, second}) and opposes(first, [second]):
                opposed |= {first, second}
        if opposed:  # among many names, a column may share few with any one of the others
            opposed |= {column for column in texts if opposes(column, sorted(opposed))}
        return sorted(opposed)

    def are_counts(self, players: list[int]) -> bool:
        """Return whether supposed players are small numbers, in a table that has its names elsewhere."""
        for column in players:
            if self.kind(column) != "number" or "id" in self.words(column) or (self.numbers(column) > 200).any():
                return False
        if any(self.spelling(column) in vocabulary.TALLIES for column in players):
            return True
        texts = self.of_kind("text", self.others(players))
        return any(self.parsed(column).noun == "name" for column in texts) or bool(self.opposed_columns(texts))

    def tallies(self) -> list[int]:
        """Return the columns that count a player's games, wins or losses, as those of standings do."""
        headed = [column for column in self.others(()) if self.spelling(column) in vocabulary.TALLIES]
        return [column for column in self.of_kind("number", headed) if not self.holds_flags(column)]
