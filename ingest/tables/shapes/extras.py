"""Completing a proposed reading with the roles that any shape may have: dates, counts, statuses, names and ids."""

import math
import re

from ingest.tables import vocabulary
from ingest.tables.headers import is_header_word
from ingest.tables.reading import (
    ACROSS,
    BINS,
    CROSS_TABLE,
    LIST,
    PLAYER_ROLES,
    PLAYERS,
    RESULT,
    SCORES,
    WIDE,
    WINNERS,
    Columns,
    Doubt,
    Reading,
)
from ingest.tables.sample import Sample
from ingest.tables.shapes.headed import meaning
from ingest.tables.shapes.ledger import settle_money
from ingest.values.spellings import folded
from ingest.values.teams import parts
from ingest.values.wording import LAST, absent, leaning, plain_number, says_draw, unplayed

_ONLY_EXPORTED = ("provisional", "rating_scale")
_DRAWN = {"draw", "drawn", "tie", "tied", "remis", "1/2-1/2", "½-½", "0.5-0.5"}
_TIMESTAMP = r"(19|20)\d{6}|1\d{9}(\d{3})?(\.\d+)?"  # 20240314, or a Unix time


def completed(sample: Sample, reading: Reading) -> Reading:
    """Return a proposed reading with the user's columns, and with the further roles that the table has."""
    reading.columns = {role: columns for role, columns in (reading.columns | sample.given).items() if columns}
    if reading.shape in (ACROSS, WIDE):
        _check_seats(sample, reading)
    _settle_game(sample, reading)
    reading.labels = tuple(role for role in ("event", "round") if reading.has(role))
    if reading.has("id"):  # an export
        reading.columns |= {role: [sample.header.index(role)] for role in _ONLY_EXPORTED if role in sample.header}
    elif reading.shape not in (LIST, BINS, CROSS_TABLE):
        for role, columns in _further_roles(sample, reading).items():
            if columns and role not in sample.given:
                reading.columns[role] = columns
        _prefer_ids(sample, reading)
    _add_names(sample, reading)
    settle_money(sample, reading)
    if reading.shape in (RESULT, SCORES) and not sample.given.keys() & {"result", "score1"}:
        _prefer_named_winner(sample, reading)
    return reading


def _check_seats(sample: Sample, reading: Reading) -> None:
    """Refuse flags that do not give each of the players in a row a column of their own."""
    seats = len(reading.of("player")) or max(len(reading.of(role)) for role in ("score", "place", "result"))
    for role in ("score", "place", "result", "rating", "seat", "team", "amount"):
        count = len(sample.given.get(role, ()))
        names_winner = role == "result" and count == 1
        if count not in (0, seats) and not names_winner:
            raise Doubt(f"{sample.name}: give --column {role}= one column for each of the {seats} players.")


def _settle_game(sample: Sample, reading: Reading) -> None:
    """Settle whether a column headed `game` names the game, or numbers the matches."""
    if not reading.has("game") or "game" in sample.given:
        return
    column = reading.columns["game"][0]
    cells = set(sample.cells(column)) - {sample.header[column]}
    if all(re.fullmatch(r"(?i)(g|game|m|match)?[ _#-]?\d*(\.0)?", cell) for cell in cells):
        del reading.columns["game"]
        if "match" not in sample.given and reading.shape not in (LIST, BINS):
            reading.columns.setdefault("round" if reading.has("match") else "match", [column])


def _further_roles(sample: Sample, reading: Reading) -> Columns:
    """Find the date, time, round, count and status, under whatever header."""
    unused = {column: sample.words(column) for column in sample.others(reading.used())}
    roles: Columns = {"date": _better_date(sample, reading, list(unused))}
    if roles["date"] or reading.has("date"):
        displaced = reading.of("date") if roles["date"] else []
        clocks = sample.of_kind("clock", sorted([*unused, *displaced]))
        roles["time"] = [column for column in clocks if sample.words(column) <= vocabulary.TIME_WORDS][:1]
    if not reading.has("round"):
        rounds = ({"round"}, {"week"}, {"matchweek"})
        roles["round"] = [column for column, words in unused.items() if words - {"number", "name"} in rounds][:1]
    if reading.shape != PLAYERS:
        counts = [column for column, words in unused.items() if len(words) == 1 and words <= vocabulary.COUNTS]
        roles["count"] = [column for column in counts if sample.kind(column) != "text"]
    if reading.shape == WINNERS and not reading.has("result", "draw"):  # some winners may only have drawn
        roles["result"] = [column for column in unused if sample.values(column) & _DRAWN][:1]
    roles["status"] = [column for column in unused if _holds_status(sample, reading, column)]
    if reading.shape == PLAYERS and not reading.has("match", "id"):
        numbers = [
            column for column in unused if meaning(sample, column) in ("*match", "race") or unused[column] == {"id"}
        ]
        roles["match"] = [column for column in numbers if len(sample.values(column)) < len(sample.cells(column))]
    return roles


def _better_date(sample: Sample, reading: Reading, unused: list[int]) -> list[int]:
    """Return a column of dates, or those of a year, month and day, if the reading has no date or only a part of one."""
    for column in reading.of("date")[:1]:
        is_partial = sample.spelling(column) in ("year", "day", "when") or sample.kind(column) == "clock"
        if sample.kind(column) == "date" or not is_partial:
            return []
    for column in unused:
        if _holds_dates(sample, column):
            return [column]
    spellings = [sample.spelling(column) for column in sample.others(())]
    pieces = ("year", "month", "day")
    return [spellings.index(piece) for piece in pieces] if set(pieces) <= set(spellings) else []


def _holds_dates(sample: Sample, column: int) -> bool:
    words = sample.words(column)
    if words & vocabulary.OTHER_DATES:
        return False
    if words & {"date", "timestamp", "at"} and sample.kind(column) == "number":
        return all(re.fullmatch(_TIMESTAMP, cell) for cell in sample.values(column))
    return sample.kind(column) == "date" and not words & {"score", "result", "record", "version", "set"}


def _holds_status(sample: Sample, reading: Reading, column: int) -> bool:
    """Return whether a column says which matches were not played, who did not finish, or that there was no winner."""
    words = sample.words(column)
    if sample.spelling(column) in vocabulary.UNPLAYED_IF_YES | vocabulary.UNPLAYED_IF_NO:
        return sample.holds_flags(column)
    if words and words - {"match", "game"} <= vocabulary.STATUS:
        return sample.kind(column) != "number"
    first_cells = list(dict.fromkeys(sample.cells(column)))[:20]
    if any(unplayed(cell) in ("walkover", "not played") and len(cell) > 3 for cell in first_cells):
        return True
    if reading.shape == RESULT and any(map(says_draw, first_cells)):
        rows = sample.rows([column, reading.columns["result"][0]])
        return any(says_draw(status) and not result for status, result in rows)
    return "status" in words and any(absent(cell) or plain_number(cell) == LAST for cell in sample.values(column))


def _prefer_ids(sample: Sample, reading: Reading) -> None:
    """Take unused columns of ids as the players, where they show that players were renamed or share a name."""
    names = reading.of(*PLAYER_ROLES)
    if sample.is_given(*PLAYER_ROLES) or reading.join or any("id" in sample.words(column) for column in names):
        return
    own_ids: dict[frozenset[str], dict[tuple[str, ...], int]] = {}  # by the header's other words, and then by seat
    for column in sample.others(reading.used()):
        header = sample.parsed(column)
        about = frozenset(header.words) - {"player", header.side, *header.member}
        of_a_thing = any(is_header_word(word) or word in vocabulary.NOT_PEOPLE for word in about - {"id", "number"})
        if "id" in about and not of_a_thing:
            own_ids.setdefault(about, {})[header.side, *header.member] = column
    seats = [(sample.parsed(column).side, *sample.parsed(column).member) for column in names]
    for by_seat in own_ids.values():
        ids = [by_seat[seat] for seat in seats if seat in by_seat]
        if names and len(set(ids)) == len(names) and _identify_better(sample, ids, names):
            id_of = dict(zip(names, ids, strict=True))
            for role in reading.columns.keys() & PLAYER_ROLES:
                reading.columns[role] = [id_of[column] for column in reading.columns[role]]
            return


def _identify_better(sample: Sample, ids: list[int], names: list[int]) -> bool:
    """Return whether ids recur and go with the names one to one, but for a few renamed players or namesakes."""
    entries = [row for pair in zip(ids, names, strict=True) for row in sample.rows(pair) if row[1]]
    pairs = {(player_id, folded(name)) for player_id, name in entries}
    distinct_ids = {player_id for player_id, _ in pairs}
    fewer = min(len(distinct_ids), len({name for _, name in pairs}))
    recurs = "" not in distinct_ids and len(distinct_ids) <= 0.7 * len(entries)
    return recurs and fewer < len(pairs) <= 1.4 * fewer


def _add_names(sample: Sample, reading: Reading) -> None:
    """Add the column of the players' names beside a column of their ids."""
    spellings = [sample.spelling(column) for column in sample.others(())]
    is_export = bool({"storedid", "asof"} & set(spellings)) and {"player", "name"} <= set(spellings)
    for role, name_role in zip(("player", *reading.pair), ("name", "name1", "name2"), strict=True):
        if len(reading.of(role)) != 1 or name_role in sample.given:
            continue
        [player] = reading.of(role)
        own = sample.parsed(player)
        if "id" in own.words or spellings[player] in ("fideid", "key"):
            for column in sample.others(reading.used()):
                header = sample.parsed(column)
                names_a_team = "team" in header.words and "team" not in own.words
                names_player = header.may_name_players and header.words and "id" not in header.words
                if header.side == own.side and names_player and not names_a_team:
                    reading.columns.setdefault(name_role, [column])
        elif role == "player" and is_export:
            reading.columns[name_role] = [spellings.index("name")]


def _prefer_named_winner(sample: Sample, reading: Reading) -> None:
    """Let an unused column that names the winner decide, unless the result in use speaks against it."""
    for column in sample.others(reading.used()):
        header = sample.parsed(column)
        if (
            not (header.side == "winner" and header.may_name_players)
            and sample.spelling(column) not in vocabulary.CHAMPIONS
        ):
            continue
        in_use = (reading.of("result") or [column])[0]
        votes = []  # for each row whose winner is a side: whether it is the first, and what the result in use says
        sides = [reading.columns[role][0] for role in reading.pair]
        for winner, result, *cells in sample.rows([column, in_use, *sides]):
            first, second = ({folded(name) for name in (cell, *parts(cell))} for cell in cells)
            if winner and folded(winner) in first | second:
                votes.append((folded(winner) in first, leaning(result)))
        decided = [(first_won, outcome) for first_won, outcome in votes if outcome in (0, 1)]
        agree = all(first_won == outcome for first_won, outcome in decided)
        if agree and len(decided) == len(votes):
            continue
        winner_stands_first = sum(outcome for _, outcome in decided) >= 0.9 * len(decided)  # as in tennis scores
        if not agree and not winner_stands_first:
            raise Doubt(
                f"{sample.name}: '{sample.names[column]}' and '{sample.names[in_use]}' disagree about who won.",
                *(sample.offer(f"'{sample.names[either]}' is right", result=either) for either in (column, in_use)),
            )
        understood = [outcome for _, outcome in votes if not math.isnan(outcome)]
        if not agree or 2 * len(understood) <= len(votes) or reading.shape == SCORES:
            reading.shape = RESULT
            reading.columns["result"] = [column]
