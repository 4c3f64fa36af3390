"""What TRF and h9 share: tournament tables in which each player's line lists their games.

Every game stands twice in such a table, once in each player's line.
"""

import collections
import datetime
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ingest.batches import Item, of_records
from ingest.errors import IngestError
from ingest.io.text import Text
from ingest.values.fide_ids import PREFIX


class Entry(NamedTuple):
    """One player's record of a game. `opponent` is 0 for a bye. Where `score` is None, `fault` says why."""

    round: int
    opponent: int
    score: float | None
    fault: str = ""
    seat: int | None = None
    handicap: int | None = None


class Entrant(NamedTuple):
    """A player of a tournament, with the number of their line in the file and their record of each game."""

    line: int
    name: str
    entries: list[Entry]
    rating: float | None = None
    fide_id: int | None = None


def enter(field: dict[int, Entrant], number: int, entrant: Entrant, name: str) -> None:
    """Add a player to `field` under the number by which opponents refer to them. `name` is the file's name."""
    if number in field:
        raise IngestError(
            f"{name} lines {field[number].line} and {entrant.line} both have the player number {number}. Give each "
            "tournament a file of its own."
        )
    field[number] = entrant


def games(
    text: Text, field: Mapping[int, Entrant], event: str | None, days: Mapping[int, datetime.datetime | None]
) -> Iterator[Item]:
    """Yield each game once, round by round. `days` gives each round's date, and under 0 the tournament's date."""
    namesakes = collections.Counter(entrant.name.casefold() for entrant in field.values())
    holders = collections.Counter(entrant.fide_id for entrant in field.values())

    def side(number: int, entry: Entry) -> dict[str, Any]:
        entrant = field[number]
        name = entrant.name
        if name and namesakes[name.casefold()] > 1:
            name = f"{name} ({number})"
        score = entry.score or 0.0
        place = 1 if score else 2
        player = {"player": name, "seat": entry.seat, "place": place, "score": score, "rating": entrant.rating}
        if entrant.fide_id and holders[entrant.fide_id] == 1:  # an id that several share is a stand-in
            player |= {"player": f"{PREFIX}{entrant.fide_id}", "name": name}
        return player

    records = []
    for sides in _paired_entries(field):
        number, entry = sides[0]
        records.append(
            {
                "players": [side(*numbered_entry) for numbered_entry in sides],
                "fault": _fault([entry for _, entry in sides]),
                "played_at": days.get(entry.round) or days.get(0),
                "handicap": entry.handicap,
                "event": event,
                "round": str(entry.round),
                "label": f"{event or ''}\n{entry.round}",
                "part": text.part,
                "record": field[number].line,
            }
        )
    return of_records(records, "line")


def _paired_entries(field: Mapping[int, Entrant]) -> list[list[tuple[int, Entry]]]:
    """Group the entries, each with its player's number, by the game that they record, in the order of the rounds."""
    by_game: dict[tuple[int, ...], list[tuple[int, Entry]]] = {}
    for number, entrant in field.items():
        meetings: collections.Counter[int] = collections.Counter()
        for entry in entrant.entries:
            meetings[entry.opponent] += 1
            game = (*sorted((number, entry.opponent)), meetings[entry.opponent])
            by_game.setdefault(game, []).append((number, entry))
    return sorted(by_game.values(), key=lambda sides: sides[0][1].round)


def _fault(entries: list[Entry]) -> str | None:
    """Return why the game with these entries is skipped, or None if it was played and both sides agree."""
    if not entries[0].opponent:
        return "bye"
    for entry in entries:
        if entry.score is None:
            return entry.fault
    if len(entries) < 2:
        return "not in the opponent's line"
    if sum(entry.score or 0 for entry in entries) != 1:
        return "the two players' lines disagree"
    return None
