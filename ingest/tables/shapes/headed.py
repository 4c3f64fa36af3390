"""The shapes that are known by a header for each role, and the means of looking such headers up in a sample."""

from collections.abc import Callable, Iterable

from ingest.tables import vocabulary
from ingest.tables.reading import (
    ACROSS,
    BINS,
    MATCH_ROLES,
    PLAYERS,
    RESULT,
    SCORES,
    SIDE_ROLES,
    WIDE,
    WINNERS,
    Doubt,
    Reading,
)
from ingest.tables.sample import Sample
from ingest.tables.usual import UsualHeaders

TWO_SIDED = (RESULT, WINNERS, SCORES)


def usual_headers(sample: Sample, columns: Iterable[int], key: Callable[[int], str] | None = None) -> UsualHeaders:
    """Prepare to look up some columns by their spelling, or by another `key`."""
    return UsualHeaders(sample.header, {column: (key or sample.spelling)(column) for column in columns}, sample.given)


def settled(sample: Sample, reading: Reading) -> Reading:
    """Return a reading by headers, unless two columns fit one of its roles equally well."""
    for role, columns in reading.columns.items():
        if len(columns) > 1:
            first, second = (sample.names[column] for column in columns[:2])
            offers = [sample.offer(f"it is '{sample.names[column]}'", **{role: column}) for column in columns]
            cause = f"{sample.name}: both '{first}' and '{second}' could be the {role}."
            raise Doubt(cause, *offers, shape=reading.shape)
    return reading


def usual_sides(sample: Sample, columns: list[int]) -> Reading | None:
    """Return the unsettled reading of two sides under their usual headers, among some columns."""
    reading = usual_headers(sample, columns).first_reading(TWO_SIDED)
    if not reading:
        return None
    players = [column for column in reading.of(*SIDE_ROLES) if column in columns]
    misread = players if players and sample.are_counts(players) else []  # such as Won and Lost in standings
    results = [column for column in columns if sample.spelling(column) in ("result1", "result2")]
    is_first_only = reading.shape == RESULT and len(results) == 2 and set(reading.of("result")) < set(results)
    if is_first_only and not all(map(sample.holds_flags, results)):  # each side has its own result, or its score
        misread = misread + results
    if misread:
        return usual_sides(sample, [column for column in columns if column not in misread])
    return reading


def row_per_player(sample: Sample) -> Reading | None:
    """Propose a row for each player of a match, under the usual headers."""
    reading = usual_headers(sample, sample.free).first_reading([PLAYERS])
    return settled(sample, reading) if reading else None


def rating_histogram(sample: Sample) -> Reading | None:
    """Propose a row for each bin of a histogram of ratings."""
    reading = usual_headers(sample, sample.free).first_reading([BINS])
    return settled(sample, reading) if reading else None


def row_per_player_by_words(sample: Sample) -> Reading | None:
    """Propose a row for each player, by what the headers mean. A date or round may be all that makes a match."""
    headers = usual_headers(sample, sample.free, lambda column: meaning(sample, column))
    match = "match|id|game" if sample.given.keys() & {"match", "id"} else "match|game|date|round"
    reading = headers.reading(PLAYERS, (match, "player", "place|score|result"))
    if not reading or len(sample.tallies()) > 1:
        return None
    return settled(sample, reading)


def meaning(sample: Sample, column: int) -> str:
    """Return the key of a column in the vocabulary's usual headers: its spelling, or what it means, as `*score`."""
    header = sample.parsed(column)
    kind = sample.kind(column)
    words = set(header.words)
    if kind == "date" and not words & vocabulary.OTHER_DATES:
        return "" if sample.of_kind("date", range(column)) else "*date"
    if sample.spelling(column) in vocabulary.USUAL - {"id"}:
        return sample.spelling(column)
    if not words or words == {"unnamed", "0"}:
        return "*name" if kind == "text" and column < 2 else ""
    if words - {"id", "number"} <= vocabulary.MATCH_WORDS and (kind != "text" or "id" in words):
        return "*match"
    if len(words) == 1 and words <= {"date", "game", "round", "match", "team"}:
        return f"*{words.pop()}"
    if header.side or header.part or (header.noun == "name" and kind == "number" and "id" not in words):
        return ""
    return f"*{header.noun}"


def with_match_roles(sample: Sample, reading: Reading) -> Reading:
    """Add to a reading the date, event and other roles of a whole match that stand under their usual headers."""
    keys = {column: sample.spelling(column) for column in sample.free if column not in reading.used()}
    candidates, _ = UsualHeaders(sample.header, keys, {}).candidates(RESULT)
    roles = MATCH_ROLES if reading.shape in (ACROSS, WIDE) else (*MATCH_ROLES, "draw")
    columns = {role: candidates[role] for role in roles if candidates[role] and role not in sample.given}
    reading.columns |= settled(sample, Reading(RESULT, columns)).columns
    return reading
