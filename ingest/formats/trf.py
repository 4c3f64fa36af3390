"""FIDE's tournament report file (TRF16), which pairing programs and Lichess write."""

import datetime
import re
from collections.abc import Iterator

from ingest.batches import Item, Layout
from ingest.errors import IngestError
from ingest.formats.crosstable import Entrant, Entry, enter, games
from ingest.io.text import Text
from ingest.options import Options
from ingest.values.dates import Dates

_PLAYER = re.compile(r"^001 +(\d{1,4}) .{60,}", re.MULTILINE)
_NAME = slice(14, 47)
_RATING = slice(47, 53)
_FIDE_ID = slice(57, 68)
_ROUNDS = 89  # where the rounds' columns start
_WIDTH = 10  # of a round's column
# The codes that begin the lines of the header.
_EVENT = "012"
_START_DATE = "042"
_ROUND_DATES = "132"
_GAME = re.compile(r"(?<!\S)(\d{1,4}) ([wb -])(?: (\S)(?!\S)|(?!\S))", re.IGNORECASE)
_SCORES = {"1": 1.0, "=": 0.5, "½": 0.5, "0": 0.0}
# W, D and L stand for a game that lasted less than one move.
_FAULTS = {**dict.fromkeys("+-", "forfeit"), **dict.fromkeys("WDL", "never played"), "": "no result"}


def recognises(start: str) -> bool:
    """Return whether a text has a player's line, and the lines below it could be a report's too."""
    player = _PLAYER.search(start)
    if not player:
        return False
    return all(re.match(r"\w{3}\s|#|\s*$", line) for line in start[player.start() :].splitlines()[:3])


def read_trf(text: Text, options: Options) -> Iterator[Item]:
    """Read the games that were played. A player is known by their FIDE id where they have one, and else by name."""
    field: dict[int, Entrant] = {}
    headers = dict.fromkeys((_EVENT, _START_DATE, _ROUND_DATES), "")
    for line_number, line in enumerate(text.whole().splitlines(), 1):
        if player := _PLAYER.match(line):
            rating = re.search(r"[1-9]\d{2,3}", line[_RATING])
            name = re.sub(r" +\d{1,4}$", "", line[_NAME]).strip()
            entrant = Entrant(line_number, name, list(_entries(line)), float(rating[0]) if rating else None)
            if fide_id := re.fullmatch(r" *0*([1-9][0-9]{5,}) *", line[_FIDE_ID]):  # a shorter number is a club's own
                entrant = entrant._replace(fide_id=int(fide_id[1]))
            enter(field, int(player[1]), entrant, text.name)
        elif line.lstrip().startswith("001"):
            raise IngestError(
                f"{text.name} line {line_number} does not keep to the columns of a TRF report. Export it again."
            )
        elif line[:3] in headers:
            headers[line[:3]] = line
    (start,) = Dates(text.name, options.dates).leniently([headers[_START_DATE][4:].strip()])
    days = {0: start}
    for day in re.finditer(r"(?<!\S)(?:\d\d)?(\d\d/\d\d/\d\d)", headers[_ROUND_DATES]):
        days[_round(day.end())] = _day(day[1], start)
    first_name = next((entrant.name for entrant in field.values()), "")
    yield Layout(text.name, "a TRF tournament report", {"player": ("001", first_name)})
    yield from games(text, field, headers[_EVENT][4:].strip() or None, days)


def _entries(line: str) -> Iterator[Entry]:
    for game in _GAME.finditer(line, _ROUNDS):
        opponent, colour, code = game.groups("")
        seat = {"w": 1, "b": 2}.get(colour.lower())
        fault = _FAULTS.get(code.upper(), "unknown result")
        yield Entry(_round(game.end(1) + len(" w 1")), int(opponent), _SCORES.get(code), fault, seat)


def _round(end: int) -> int:
    """Return the round whose column ends at about the position `end`."""
    return max(1, round((end - _ROUNDS) / _WIDTH))


def _day(text: str, start: datetime.datetime | None) -> datetime.datetime | None:
    """Parse a round's date. Some programs write it day first, which shows in a date far from the tournament's start."""
    for layout in ("%y/%m/%d", "%d/%m/%y"):
        try:
            day = datetime.datetime.strptime(text, layout)
        except ValueError:
            continue
        if start is None or 0 <= (day - start).days < 366:
            return day
    return None
