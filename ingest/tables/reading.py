"""The shapes of tables, the roles of their columns, and the doubts that stop a load."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ingest.errors import IngestError

WINNERS = "winner and loser"
RESULT = "two sides and a result"
SCORES = "two sides and scores"
PLAYERS = "a row per player"
ACROSS = "several players in a row"
WIDE = "a column per player"
CROSS_TABLE = "a cross-table"
LIST = "a rating list"
BINS = "a rating histogram"

SIDE_ROLES = ("player1", "player2", "winner", "loser")
PLAYER_ROLES = (*SIDE_ROLES, "player")
MATCH_ROLES = (
    *("date", "match", "id", "game", "round", "event"),
    *("neutral", "length", "handicap", "time_control", "variant"),
)
MONEY_ROLES = ("amount", "buy_in", "rebuys", "cash_out", "stake", "rake", "currency")
_OF_TWO_SIDES = ("score1", "score2", "rating1", "rating2", "draw", *MATCH_ROLES)

# The shapes that are known by their usual headers: the roles that each needs, where a bar means either, and the roles
# that it can also use.
ROLES_OF_SHAPE = {
    RESULT: (("player1", "player2", "result"), _OF_TWO_SIDES),
    WINNERS: (("winner", "loser"), ("result", *_OF_TWO_SIDES)),
    SCORES: (("player1", "player2", "score1", "score2"), _OF_TWO_SIDES),
    PLAYERS: (("match|id|game", "player", "place|score|result"), ("team", "seat", "rating", *MATCH_ROLES)),
    LIST: (("player", "rating"), ("games", "deviation", "date", "game")),
    BINS: (("low", "high", "players"), ("date", "game")),
}


def roles_of(shape: str) -> list[str]:
    """List all the roles that the usual headers can give in a shape."""
    needed, optional = ROLES_OF_SHAPE[shape]
    return "|".join((*needed, *optional)).split("|")


HEADED_ROLES = {role for shape in ROLES_OF_SHAPE for role in roles_of(shape)}
ROLES = sorted({*HEADED_ROLES, *MONEY_ROLES, "time", "count", "status", "name", "name1", "name2", "unused"})

Columns = dict[str, list[int]]  # for each role, the positions of its columns


@dataclasses.dataclass
class Reading:
    """A table's shape and the columns of each role. Several columns hold partners, sets, or one player each."""

    shape: str
    columns: Columns
    sides: tuple[str, ...] = ()  # the headers' word for each side, or for each of the players in a row
    teams: tuple[str, ...] = ()  # for each of the players in a row, their team
    ranked: bool = False  # whether the players in a row stand in their finishing order
    join: str = ""  # the pattern between the players in one cell
    labels: tuple[str, ...] = ()  # the roles that tell matches apart. Stored ids rest on them.
    keys: tuple[str, ...] | None = None  # in a ledger without a column of matches, the roles that gather its rows
    apart: bool = False  # whether each row of a ledger is a match of its own
    reservations: list["Doubt"] = dataclasses.field(default_factory=list)  # doubts that only earn a warning

    @property
    def pair(self) -> tuple[str, str]:
        """The roles of the two sides, in a shape that has two."""
        return ("winner", "loser") if self.shape == WINNERS else ("player1", "player2")

    def has(self, *roles: str) -> bool:
        """Return whether any of the roles has a column."""
        return any(self.columns.get(role) for role in roles)

    def of(self, *roles: str) -> list[int]:
        """Return the columns of some roles."""
        return [column for role in roles for column in self.columns.get(role, ())]

    def used(self) -> set[int]:
        """Return the columns that have a role."""
        return set(self.of(*self.columns))


class Offer(NamedTuple):
    """Flags that may settle a doubt, and the `condition` on which they are right, such as `the lowest number wins`."""

    condition: str
    columns: Mapping[str, str] = {}  # as --column gives them
    query: str | None = None
    game: str | None = None


class Doubt(IngestError):
    """A table cannot be trusted as it is read. The message gives the cause, and `offers` have yet to be tried.

    If the user has named the columns of any of the roles in `about`, the doubt is only a warning. `shape` is what the
    table seems to be, which matters where a file holds several.
    """

    def __init__(self, cause: str, *offers: Offer, about: Iterable[str] = (), shape: str = "") -> None:
        super().__init__(cause)
        self.offers = offers
        self.about = tuple(about)
        self.shape = shape


class WrongShape(Doubt):
    """The cells show that a table does not have the shape that its headers suggest, so other shapes may be tried."""
