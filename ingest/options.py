"""The options with which a user tells the readers about a file."""

import dataclasses
import datetime
from collections.abc import Mapping


@dataclasses.dataclass(frozen=True)
class Options:
    """How to read a file. Every field is optional: a reader that cannot do without one asks for it by name."""

    game: str = ""  # after aliases; it decides who moves first and how a result is written
    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)  # role to header; "" leaves the role out
    dates: str | None = None  # day-first or month-first
    decimal: str | None = None  # . or ,
    encoding: str | None = None
    as_of: datetime.datetime | None = None  # the date of a rating list
    players: tuple[str, ...] = ()  # by seat, for a format that names none
    query: str | None = None  # SQL that reshapes a table, which it sees as `file`
    sheet: str | None = None  # the name or number of one among a file's sheets or tables
    all_tables: bool = False  # whether to give every sheet or table, and not only those of results
    starts: tuple[int, ...] = ()  # in a text joined from several files, the record at which each begins
    bots: bool = False  # whether to keep the games of players whom the file marks as bots

    @property
    def draughts(self) -> bool:
        """Whether the game is a kind of draughts, in which a win counts 2-0 and a draw 1-1."""
        return any(word in self.game for word in ("draughts", "checkers"))

    @property
    def black_first(self) -> bool:
        """Whether Black moves first in the game."""
        return self.game.partition(":")[0] in ("reversi", "go", "checkers", "gomoku", "renju", "connect6", "shogi")
