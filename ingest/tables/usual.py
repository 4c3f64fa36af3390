"""Finding the roles under their usual headers. This needs no cells, so it also tells which row is a header."""

from collections.abc import Iterable, Mapping, Sequence

from ingest.tables import vocabulary
from ingest.tables.headers import columns_named, spelling
from ingest.tables.reading import HEADED_ROLES, PLAYERS, ROLES_OF_SHAPE, WINNERS, Columns, Reading, roles_of
from ingest.tables.vocabulary import ROLE_HEADERS, SIDE_IDS, SIDE_NAMES

_SIDE_PLAYERS = f"{SIDE_IDS} | {SIDE_NAMES}"
_NO_SIDES = ("", "")  # those of a player and an opponent


def is_header(row: Sequence[str], named: Mapping[str, str]) -> bool:
    """Return whether a row has the headers of some shape. `named` maps roles to the headers that the user gave."""
    given = {role: columns_named(text, row) if text else [] for role, text in named.items() if role in HEADED_ROLES}
    if any(named[role] and not columns for role, columns in given.items()):
        return False
    taken = {column for columns in given.values() for column in columns}
    keys = {column: spelling(cell) for column, cell in enumerate(row) if column not in taken}
    return UsualHeaders(row, keys, given).first_reading(ROLES_OF_SHAPE) is not None


class UsualHeaders:
    """Looks up the columns of a table in the vocabulary's usual headers.

    `keys` has what each column that is still free is looked up by, and `given` has the columns that the user named. A
    role in a reading from here has all the columns that fit it equally well.
    """

    def __init__(self, header: Sequence[str], keys: Mapping[int, str], given: Columns) -> None:
        self._header = header
        self._given = {role: columns[:1] for role, columns in given.items() if role in HEADED_ROLES}
        self._named = {role for role, columns in self._given.items() if columns}
        self._columns: dict[str, list[int]] = {}
        for column, key in keys.items():
            self._columns.setdefault(key, []).append(column)

    def first_reading(self, shapes: Iterable[str]) -> Reading | None:
        """Return the reading of the first shape whose roles are all there."""
        for shape in shapes:
            needed, _ = ROLES_OF_SHAPE[shape]
            if reading := self.reading(shape, needed):
                return reading
        return None

    def reading(self, shape: str, needed: Iterable[str]) -> Reading | None:
        """Return the reading in a shape, if it has the `needed` roles and a use for all that the user named."""
        candidates, sides = self.candidates(shape)
        reading = Reading(shape, {role: candidates[role] for role in roles_of(shape) if candidates.get(role)}, sides)
        if all(reading.has(*need.split("|")) for need in needed) and self._named <= reading.columns.keys():
            return reading
        return None

    def candidates(self, shape: str) -> tuple[Columns, tuple[str, str]]:
        """Return the columns that could play each role in a shape, and the headers' words for its two sides."""
        columns = {role: self.headed(headers) for role, headers in ROLE_HEADERS.items()}
        pair = Reading(shape, {}).pair
        sides = self._sides(pair)
        columns |= self._of_sides(shape, pair, sides)
        if shape == WINNERS:
            columns["result"] = self.headed(ROLE_HEADERS["result"].rpartition("|")[0])  # but for the winner's headers
        elif shape != PLAYERS:
            columns["result"] = columns["result"] or self.headed("ft fulltime")
            if not columns["result"] and not columns.get("score2"):  # a lone score between two sides is a scoreline
                columns["result"] = self.headed("score scoreline finalscore")
        if shape != PLAYERS:
            columns["match"] = columns["match"] or self.headed("id")
        if columns["team"] == columns["player"]:
            columns["team"] = []
        if "score" in self._named:
            columns["place"] = []
        if "score" in self._named or ("score1" in self._named and shape != WINNERS):
            columns["result"] = []
        return columns | self._given, sides

    def has_third_player(self) -> bool:
        """Return whether some header names a third side."""
        return bool(self.headed(_SIDE_PLAYERS, "3"))

    def headed(self, headers: str, side: str | None = None) -> list[int]:
        """Return the columns under the most preferred of some `headers`, in which `{}` stands for the `side`."""
        if side == "":
            return []
        for equals in headers.split("|"):
            if equals.strip() == "{}" and len(side or "") < 2:  # a bare `a` or `1` may head anything
                continue
            keys = equals.replace("{}", side or "").split()
            if columns := [column for key in keys for column in self._columns.get(key, ())]:
                return sorted(columns)
        return []

    def _sides(self, pair: tuple[str, str]) -> tuple[str, str]:
        """Return the words for the two sides. If the user named a side, they come from its header."""
        seated = pair[0] == "player1"
        known = vocabulary.SEATED_PAIRS if seated else vocabulary.WINNING_PAIRS
        named = {
            seat: spelling(self._header[self._given[role][0]]) for seat, role in enumerate(pair) if role in self._named
        }
        if named:
            for sides in (*known, *((second, first) for first, second in known)):
                if all(key in _SIDE_PLAYERS.replace("{}", sides[seat]).split() for seat, key in named.items()):
                    return sides
        if len(named) == 2:
            return known[0]
        fitting = [sides for sides in known if all(self.headed(_SIDE_PLAYERS, side) for side in sides)]
        if not fitting:
            return _NO_SIDES
        return fitting[-1] if seated else fitting[0]  # White and Black say more about the seats than 1 and 2 do

    def _of_sides(self, shape: str, pair: tuple[str, str], sides: tuple[str, str]) -> Columns:
        """Return the columns of each side's player, score and rating."""
        if shape != WINNERS and sides == _NO_SIDES:
            return {role: self.headed(headers) for role, headers in vocabulary.OPPONENT_HEADERS.items()}
        # An id on one side cannot meet a name on the other.
        by_id = all(self.headed(SIDE_IDS, side) for side in sides) and self._named.isdisjoint(pair)
        headers = SIDE_IDS if by_id else f"{SIDE_NAMES} | {SIDE_IDS}"
        columns = {role: self.headed(headers, side) for role, side in zip(pair, sides, strict=True)}
        wordings = [sides]
        if shape == WINNERS:
            wordings += vocabulary.WINNING_PAIRS
        elif sides[0] != "white":
            wordings.append(("1", "2"))
        for role, headers in vocabulary.SIDE_HEADERS.items():
            for wording in wordings:
                first = self._given.get(f"{role}1") or self.headed(headers, wording[0])
                second = self._given.get(f"{role}2") or self.headed(headers, wording[1])
                if first and second:
                    columns |= {f"{role}1": first, f"{role}2": second}
                    break
        return columns
