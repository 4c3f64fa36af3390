"""Go tournament tables as the European Go Database takes them, known as h9."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ingest.batches import Item, Layout
from ingest.errors import IngestError
from ingest.formats.crosstable import Entrant, Entry, enter, games
from ingest.io.text import Text
from ingest.options import Options
from ingest.values.dates import Dates

_PLAYER = re.compile(
    r"\s*+(?:\(?(?P<place>\d{1,9})[.)]?\s+)?(?P<name>\S.{0,80}?)\s++"
    r"(?P<grade>\d\d?) ?(?P<class>[kdp])(?:yu|an)?\s(?P<rest>.*)",
    re.IGNORECASE,
)
_UNGRADED = re.compile(r"\s*(?P<place>\d{1,9})\s+(?P<name>\S+\s+\S+)\s(?P<rest>.*)")
# Such as 12+/w3: a win against the twelfth player, with White, giving three stones. A ! marks a win by default.
_GAME = re.compile(r"(?P<opponent>\d{1,4})(?P<result>[-+=?])!?/?(?P<colour>[bw])?(?P<stones>\d)?!?", re.IGNORECASE)
_SCORES = {"+": 1.0, "=": 0.5, "-": 0.0}
_MOST_STONES = 9
_PROFESSIONAL = 7  # the amateur dan that any professional counts as


def recognises(start: str) -> bool:
    """Return whether a text's first lines, apart from comments, have a player with a grade and end in a game."""
    lines = [line for _, line in _rows(start[:8000])][:3]
    players = [line for line in lines if _PLAYER.match(line) and _GAME.fullmatch(line.split()[-1])]
    has_headers = re.search(r";\s*(EV|PC|DT)\[", start)
    return len(players) >= (1 if has_headers else 2)


def read_h9(text: Text, options: Options) -> Iterator[Item]:
    """Read the games that were played. Black has seat 1, or White with a handicap of two stones or more."""
    whole = text.whole()
    headers = {key: value.strip() for key, value in re.findall(r";\s*([A-Z]{2})\[([^]\n]*)\]", whole)}
    players = {}  # by line
    for line_number, line in _rows(whole):
        if player := _PLAYER.match(line) or _UNGRADED.match(line):
            players[line_number] = player
        elif any(map(_GAME.fullmatch, line.split())):
            raise IngestError(
                f"{text.name} line {line_number} does not begin as in an h9 table, with a place, name and grade."
            )
    numbers = _player_numbers([int(player["place"] or 0) for player in players.values()])
    cells = [[_GAME.fullmatch(cell) for cell in player["rest"].split()] for player in players.values()]
    rounds = _count_rounds(list(zip(numbers, cells, strict=True)))
    grades = {number: _grade(player) for number, player in zip(numbers, players.values(), strict=True)}
    reduction = re.fullmatch(r"(?i)h([0-9])", headers.get("HA", ""))
    handicaps = _Handicaps(int(reduction[1]) if reduction else None, grades)
    field: dict[int, Entrant] = {}
    for number, (line_number, player), row in zip(numbers, players.items(), cells, strict=True):
        name = " ".join(player["name"].replace("_", " ").split())
        entries = [_entry(turn, game, number, handicaps) for turn, game in enumerate(row[-rounds:], 1) if game]
        enter(field, number, Entrant(line_number, name, entries), text.name)
    (first_day,) = Dates(text.name, options.dates).leniently([headers.get("DT", "").partition(",")[0].strip()])
    first_name = next((player["name"] for player in players.values()), "")
    yield Layout(text.name, "an h9 tournament table", {"player": ("Name", first_name)})
    yield from games(text, field, headers.get("EV") or None, {0: first_day})


def _player_numbers(places: list[int]) -> list[int]:
    """Return the numbers by which games refer to the players: their places, unless those are missing or shared."""
    shared = len(set(places)) < len(places) and places == sorted(places)
    if shared or 0 in places:
        return list(range(1, len(places) + 1))
    return places


def _rows(text: str) -> Iterator[tuple[int, str]]:
    """Return the lines with their numbers, without comments and without the player's id after the bar."""
    lines = (re.split("[;|]", line, maxsplit=1)[0] for line in text.splitlines())
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _count_rounds(rows: list[tuple[int, list[re.Match[str] | None]]]) -> int:
    """Return how many of the last columns are rounds. A tie-break such as `12=`, for 12½, only looks like a game."""
    colours = {}  # by column from the right, player and opponent
    for number, row in rows:
        for column, game in enumerate(reversed(row), 1):
            if game:
                colours[column, number, int(game["opponent"])] = game["colour"]
    with_colours = [column for (column, _, _), colour in colours.items() if colour]
    mirrored = [column for column, one, other in colours if one != other and (column, other, one) in colours]
    return max(with_colours or mirrored, default=1)


def _grade(player: re.Match[str]) -> int | None:
    """Return a player's grade in stones, with 1 kyu as 0 and 1 dan as 1, or None if the line gives none."""
    if player.re is _UNGRADED:
        return None
    grade = int(player["grade"])
    return {"k": 1 - grade, "d": grade, "p": _PROFESSIONAL}[player["class"].lower()]


class _Handicaps(NamedTuple):
    """A tournament's rule of handicaps: the difference in grades less `reduction`, which is the 2 of `HA[h2]`."""

    reduction: int | None
    grades: dict[int, int | None]  # by player's number

    def between(self, player: int, opponent: int) -> tuple[str, int | None]:
        """Return the player's colour and the stones of a game. The colour is empty if the grades do not tell it."""
        own = self.grades.get(player)
        other = self.grades.get(opponent)
        if self.reduction is None or own is None or other is None:
            return "", 0 if self.reduction == _MOST_STONES else None
        stones = min(abs(own - other), _MOST_STONES) - self.reduction
        if stones <= 0:
            return "", 0
        return "b" if own < other else "w", stones


def _entry(round_number: int, game: re.Match[str], player: int, handicaps: _Handicaps) -> Entry:
    opponent = int(game["opponent"])
    stones: int | None
    if game["colour"] or game["stones"]:
        colour = (game["colour"] or "").lower()
        stones = int(game["stones"] or 0)
    else:
        colour, stones = handicaps.between(player, opponent)
    seat = None
    if colour:
        first_to_move = "w" if stones and stones >= 2 else "b"
        seat = 1 if colour == first_to_move else 2
    if "!" in game[0]:
        return Entry(round_number, opponent, None, "forfeit", seat, stones)
    return Entry(round_number, opponent, _SCORES.get(game["result"]), "no result", seat, stones)
