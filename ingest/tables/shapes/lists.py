"""Rating lists: a column of names and a column of ratings, whatever stands beside them."""

import collections
import re

import numpy as np

from ingest.tables import vocabulary
from ingest.tables.headers import is_measure
from ingest.tables.reading import HEADED_ROLES, LIST, Reading, roles_of
from ingest.tables.sample import Sample
from ingest.tables.shapes.headed import meaning, settled, usual_headers
from ingest.values.wording import cell_kind, plain_rating

_DISTINCT = 0.8  # the share of its rows that a column must tell apart to be taken for the players
_RECURRING = 0.3  # the share of rows whose player stands under another date too, from which a table is a series
_PERIOD = r"(19|20)\d\d([-./]?(0[1-9]|1[0-2])([0-3]\d)?)?|1\d{9}(\d{3})?"  # a year, month or day, or a Unix time


def usual_rating_list(sample: Sample) -> Reading | None:
    """Propose a rating list whose names and ratings both stand under their usual headers."""
    return any_rating_list(sample) if usual_headers(sample, sample.free).first_reading([LIST]) else None


def any_rating_list(sample: Sample) -> Reading | None:
    """Propose a rating list, or a series of lists if the players recur under several dates."""
    if sample.is_given(*HEADED_ROLES.difference(roles_of(LIST))):
        return None
    usual, _ = usual_headers(sample, sample.free).candidates(LIST)
    ratings = sample.given.get("rating") or [column for column in usual["rating"] if _holds_ratings(sample, column)]
    ratings = ratings or _likeliest_ratings(sample) or usual["rating"]
    if not ratings or sample.given.get("rating") == []:
        return None
    dates = _date_columns(sample, usual["date"])
    is_usual = bool(usual["player"] and usual["rating"])
    players = sample.given.get("player") or _players(sample, usual["player"], is_usual, dates[:1] + usual["game"][:1])
    if not players or (not is_usual and not sample.is_given("rating") and _is_a_side(sample, players[0])):
        return None
    reading = settled(sample, Reading(LIST, {"rating": ratings}))
    reading.columns = {
        "player": players,
        "rating": ratings,
        "games": [column for column in usual["games"] if _holds_counts(sample, column)][:1],
        "deviation": usual["deviation"][:1],
        "date": _date_of_lists(sample, players[0], dates, usual["date"] if is_usual else dates[:1]),
        "game": usual["game"][:1],
    }
    return reading


def _is_a_side(sample: Sample, column: int) -> bool:
    """Return whether the names in a column recur, and stand in another column too, as the sides of matches do."""
    return 2 * len(sample.values(column)) <= len(sample.cells(column)) and column in sample.opposed_columns(sample.free)


def _holds_ratings(sample: Sample, column: int) -> bool:
    kinds = collections.Counter(cell_kind(plain_rating(cell)) for cell in sample.cells(column)[:200])
    return kinds["number"] > kinds["text"] + kinds["date"] + kinds["scoreline"]


def _holds_counts(sample: Sample, column: int) -> bool:
    cells = sample.values(column) - {sample.header[column].lower()}
    return all(re.fullmatch(r"\d+([.,]0+)?|\d{1,3}([.,' ]\d{3})+", cell) for cell in cells)


def _likeliest_ratings(sample: Sample) -> list[int]:
    """Return the columns whose headers have a word for a rating. Of several, the standard one is preferred."""
    ranks = {}
    for column in sample.free:
        words = sample.words(column)
        own = {word for word in words if word in vocabulary.RATING_WORDS or re.search(vocabulary.RATING_PATTERN, word)}
        of_a_side = sample.parsed(column).family in ("colour", "venue", "outcome")
        of_an_item = "[" in sample.header[column]
        if not own or of_a_side or of_an_item or words & vocabulary.NOT_A_RATING or not _holds_ratings(sample, column):
            continue
        rest = words - own
        is_vague = own <= vocabulary.VAGUE_RATING
        numbers = sample.numbers(column)
        if is_vague and not ((numbers >= 100).any() or (numbers % 0.5 > 0).any()):  # such as a count of blitz games
            continue
        ranks[column] = (bool(words & vocabulary.LESSER_RATING), is_vague, not rest <= vocabulary.STANDARD_RATING)
    return [column for column, rank in ranks.items() if rank == min(ranks.values())]


def _players(sample: Sample, usual: list[int], is_usual: bool, keys: list[int]) -> list[int]:
    """Choose the column that tells the players apart, or a given name's and a surname's.

    `usual` are the columns under a usual header, and a player may recur under different cells of the columns `keys`.
    A team or an id there gives way to a column of names, unless the whole list `is_usual`.
    """

    def distinct_share(column: int) -> float:
        rows = [row for row in sample.rows([column, *keys]) if row[0]]
        return len(set(rows)) / max(1, len(rows))

    free = [column for column in sample.free if column not in keys]
    given_names = [column for column in free if sample.spelling(column) in vocabulary.GIVEN_NAMES]
    surnames = [column for column in free if sample.spelling(column) in vocabulary.SURNAMES]
    record_keys = [column for column in free if sample.spelling(column) == "key"]  # of records in a keyed object
    ids = [column for column in free if "id" in sample.words(column)] + record_keys
    texts = [column for column in sample.of_kind("text", free) if not sample.holds_flags(column)]
    headed = [column for column in texts if sample.words(column) & {"name", "player"}]
    headed += [column for column in texts if meaning(sample, column) in ("*name", "*team")]
    unheaded = [column for column in texts if not sample.words(column) or not is_measure(sample.header[column])]
    if usual and sample.spelling(usual[0]) not in ("team", "id"):
        best = max(usual, key=distinct_share)
    elif given_names and surnames and not (is_usual and distinct_share(usual[0]) > _DISTINCT):
        return [given_names[0], surnames[0]]
    else:
        preferred = usual + headed if is_usual else headed + usual
        numbered = [column for column in free if sample.parsed(column).noun == "name"]
        candidates = preferred + record_keys + unheaded + ids
        if not any(sample.parsed(column).side for column in numbered):
            candidates += sample.of_kind("number", numbered)
        distinct = [column for column in candidates if distinct_share(column) > _DISTINCT]
        if not distinct and not preferred:
            return []
        best = (distinct or preferred)[0]
    if _DISTINCT < distinct_share(best) < 1:  # namesakes
        return [column for column in ids if distinct_share(column) == 1][:1] or [best]
    return [best]


def _date_columns(sample: Sample, usual: list[int]) -> list[int]:
    """Return the columns that could date a list, beginning with those under a `usual` header."""

    def holds_periods(column: int) -> bool:
        return bool(sample.values(column)) and all(re.fullmatch(_PERIOD, cell) for cell in sample.values(column))

    others = [column for column in sample.free if not sample.words(column) & vocabulary.OTHER_DATES]
    periods = [column for column in others if sample.words(column) & vocabulary.PERIODS and holds_periods(column)]
    return [column for column in usual if sample.kind(column) != "text"] + sample.of_kind("date", others) + periods


def _date_of_lists(sample: Sample, player: int, dates: list[int], usual: list[int]) -> list[int]:
    """Choose among `dates` the column that dates the lists. One that differs from player to player does not.

    A column with a single date counts only if it is among the `usual` ones.
    """
    names = sample.trial_column(player).to_pylist()
    for column in dates:
        days = sample.trial_column(column).to_pylist()
        rows = {(name, day) for name, day in zip(names, days, strict=True) if name and day}
        sizes = collections.Counter(day for _, day in rows)
        if column in usual and (len(sizes) < 2 or sample.spelling(column) == "asof"):
            return [column]
        if len(sizes) < 2:
            continue
        listings = collections.Counter(name for name, _ in rows)
        [(commonest, _)] = sizes.most_common(1)
        if np.mean([listings[name] > 1 for name, day in rows if day != commonest]) > _RECURRING:
            return [column]
    return []
