"""Checks that a reading has the right columns, and leaves none out that it needs."""

import collections
import re

import numpy as np

from ingest.tables import vocabulary
from ingest.tables.offers import as_ratings, column_per_game, selection
from ingest.tables.reading import (
    ACROSS,
    BINS,
    CROSS_TABLE,
    LIST,
    PLAYER_ROLES,
    PLAYERS,
    SCORES,
    WIDE,
    WINNERS,
    Doubt,
    Offer,
    Reading,
    WrongShape,
)
from ingest.tables.reshape.query import sql_name
from ingest.tables.sample import Sample
from ingest.tables.shapes.headed import meaning
from ingest.values.outcomes import DRAWS, LOSSES, WINS
from ingest.values.spellings import folded
from ingest.values.wording import WAYS_TO_DRAW, WAYS_TO_LOSE

_RESULT_WORDS = {
    word for word in WINS | LOSSES | DRAWS | WAYS_TO_DRAW | WAYS_TO_LOSE if word.isalpha() and len(word) > 2
}
_MOST_IN_A_MATCH = 10
_CROSS_TABLE_CELL = r"^[01½=+x*wld-]$|^[01][.,][05]$|\d ?[-:wb] ?[\d½]|^[-+=]\d+$"


def players_are_names(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt players who are results or ratings."""
    for column in reading.of(*PLAYER_ROLES):
        if column in reading.of("rating"):  # a histogram is read as a list of its bins
            continue
        cells = [cell.lower() for cell in sample.cells(column) if cell]
        if 2 * sum(cell in _RESULT_WORDS for cell in cells) > len(cells) > 1:
            holds = f"results such as '{cells[0]}'"
        elif sample.kind(column) == "number" and (
            "rating" in sample.words(column) or (sample.numbers(column) % 1 > 0).any()
        ):
            holds = f"numbers such as {cells[0]}"
        else:
            continue
        return WrongShape(
            f"{sample.name}: '{sample.names[column]}' holds {holds}, and not players.", about=PLAYER_ROLES
        )
    return None


def scores_are_scores(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt deciding scores that are the players' ratings and so do not say who won."""
    if reading.has("result", "place", "winner") or reading.shape == LIST:
        return None
    scores = reading.of("score", "score1", "score2")
    if any("rating" in sample.words(column) for column in scores):
        cause = f"{sample.name}: '{sample.title(scores[:2])}' holds ratings, which do not say who won."
        return WrongShape(cause, about=["score"] if reading.has("score") else ["score1", "score2"])
    return None


def row_is_no_list(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt a lone match of rated players who are many, or have totals, or stand in the order of their ratings.

    A document that wraps a rating list looks like that when it is taken as a single record.
    """
    if reading.shape != ACROSS or sample.size != 1:
        return None
    own = [column for column in sample.of_kind("number", sample.free) if sample.parsed(column).side]
    rated = [column for column in own if re.search(vocabulary.RATING_PATTERN, " ".join(sample.words(column)))]
    ratings = [sample.numbers(column)[0] for column in rated]
    has_totals = any(sample.words(column) & {"wins", "losses", "played"} for column in own)
    is_ranked = len(ratings) > 2 and ratings == sorted(ratings, reverse=True)
    if not ratings or not (has_totals or is_ranked or len(reading.of("player")) > _MOST_IN_A_MATCH):
        return None
    return WrongShape(f"{sample.name} lists players with their ratings, and holds no match.", about=["player"])


def no_more_players(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt a reading that leaves columns of players unused."""
    if reading.shape in (WIDE, LIST, BINS, CROSS_TABLE):
        return None
    players = reading.of(*PLAYER_ROLES)
    texts = sample.of_kind("text", sample.others(reading.used()))
    more = [column for column in texts if _holds_more_players(sample, column, players)]
    suspects = []
    for column in more:
        side = sample.parsed(column).side
        is_bystander = sample.words(column) & vocabulary.BYSTANDERS or side == "winner"
        if not is_bystander and not (reading.shape == PLAYERS and side == "opponent"):
            suspects.append(column)
    if not suspects:
        return None
    offers = [sample.offer("they did not play", unused=more)]
    if reading.shape == ACROSS or (reading.shape != PLAYERS and len(more) != 2):
        offers.insert(0, sample.offer("each plays for themselves", player=sorted(players + more)))
    elif reading.shape != PLAYERS:
        teams = {role: [*reading.columns[role], partner] for role, partner in zip(reading.pair, more, strict=True)}
        offers.insert(0, sample.offer("they are partners", **teams))
    cause = f"{sample.name}: the column '{sample.names[suspects[0]]}' holds more players, who would be left out."
    return Doubt(cause, *offers)


def _holds_more_players(sample: Sample, column: int, players: list[int]) -> bool:
    """Return whether a column has players' names, or is headed so, and seldom repeats a player of its own row."""
    header = sample.parsed(column)
    headed = header.noun == "name" and ("partner" in header.words or header.words in (("player", "3"), ("player", "4")))
    names = set().union(*map(sample.values, players))
    if not headed and 2 * len(sample.values(column) & names) < len(sample.values(column)):
        return False
    rows = [row for row in sample.rows([column, *players]) if row[0]]
    return sum(folded(cell) not in map(folded, row) for cell, *row in rows) > 0.8 * len(rows)


def no_unused_count(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt a reading that passes over a column which could count how often a row's result happened."""
    if reading.shape in (PLAYERS, LIST, BINS, CROSS_TABLE) or "count" in sample.given:
        return None
    for column in sample.others(reading.used()):
        if sample.spelling(column) not in vocabulary.POSSIBLE_COUNTS:
            continue
        numbers = sample.numbers(column)[~np.isnan(sample.numbers(column))]
        numbers_the_rows = len(numbers) > 2 and (np.diff(numbers) > 0).all()
        if (numbers > 1).any() and not (numbers % 1).any() and not numbers_the_rows:
            return Doubt(
                f"{sample.name}: the column '{sample.names[column]}' could count how often a row's result happened.",
                sample.offer("it does", count=column),
                sample.offer("it does not", count=[]),
            )
    return None


def rows_are_single_matches(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt each side's wins beside a number of draws, which may be the sum of many matches."""
    if reading.shape != SCORES or "score1" in sample.given or "wins" not in sample.words(reading.of("score1")[0]):
        return None
    numbers = sample.of_kind("number", sample.others(reading.used()))
    draws = [column for column in numbers if sample.spelling(column) in ("draws", "ties")][:1]
    if not draws:
        return None
    first, second, *wins = (reading.of(role)[0] for role in ("player1", "player2", "score1", "score2"))
    counts = ", ".join(sql_name(sample.names[column]) for column in wins + draws)
    query = selection(
        sample, player1=first, player2=second, result="unnest(['W', 'L', 'draw'])", count=f"unnest([{counts}])"
    )
    return Doubt(
        f"{sample.name} counts wins and draws.",
        Offer("each is a match", query=query),
        sample.offer("a row is one match", unused=draws),
    )


def rows_are_not_pairs_of_teams(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt matches between teams that have a row, with the same result, for each pair of opposing members."""
    sides = reading.of(*reading.pair)
    if len(sides) != 2 or not reading.has("match"):
        return None
    shared = reading.of("match", "date", "result", "score1", "score2")
    pairs_of_match = collections.defaultdict(list)
    for first, second, *match in sample.rows(sides + shared):
        if match[0]:
            pairs_of_match[tuple(match)].append((first, second))
    team_rows = sum(len(pairs) for pairs in pairs_of_match.values() if _are_all_pairs_of_teams(pairs))
    if 2 * team_rows <= len(sample.cells(sides[0])):
        return None

    def of_each_side(columns: list[int]) -> str:
        return f"unnest([{', '.join(sql_name(sample.names[column]) for column in columns)}])"

    roles = {"player": of_each_side(sides), "team": "unnest([1, 2])"}
    if reading.shape == WINNERS:
        roles["place"] = roles["team"]
    elif len(reading.of("score1", "score2")) == 2:
        roles["score"] = of_each_side(reading.of("score1", "score2"))
    members = selection(sample, match=shared[0], row="rowid", **roles)
    query = f'SELECT * EXCLUDE ("row") FROM ({members}) GROUP BY ALL ORDER BY min("row"), team'
    return Doubt(
        f"{sample.name} repeats each '{sample.names[shared[0]]}' for every pair of opponents, so one match between "
        "teams would count many times.",
        Offer("the sides are teams", query=query),
        about=["match"],
    )


def _are_all_pairs_of_teams(pairs: list[tuple[str, str]]) -> bool:
    """Return whether each of several players stands exactly once against each of several others."""
    firsts = {first for first, _ in pairs}
    seconds = {second for _, second in pairs}
    are_teams = len(firsts) > 1 and len(seconds) > 1 and firsts.isdisjoint(seconds)
    return are_teams and len(pairs) == len(set(pairs)) == len(firsts) * len(seconds)


def rows_form_matches(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt rows of players that nothing gathers into matches: an id, or an occasion on which nobody stands twice."""
    if reading.shape != PLAYERS or reading.has("match"):
        return None
    if reading.keys is not None:
        return _doubt_of_totals(sample, reading)
    occasion = reading.of("date", "time", "game", "event", "round")
    rows = [row for row in sample.rows([*reading.of("player"), *occasion]) if row[0] and any(row[1:])]
    has_occasions = reading.has("date", "round") or len({row[1:] for row in rows}) > 1
    if has_occasions and len(set(rows)) == len(rows):
        return None
    cause = f"{sample.name} has a row per player, but no column says which match a row belongs to"
    if len(set(rows)) < len(rows):
        cause += f", and a player stands twice under one '{sample.names[occasion[0]]}'"
    offers = []
    for place in reading.of("place"):
        is_first = f"{sql_name(sample.names[place])}::VARCHAR IN ('1', '1st')"
        query = f"SELECT *, count(*) FILTER ({is_first}) OVER (ROWS UNBOUNDED PRECEDING) AS match_no FROM file"
        offers.append(Offer("each match opens with its one winner", query=query))
    for column in sample.others(reading.used()):
        rows = sample.rows([column, *reading.of("player"), *occasion])
        if len(set(rows)) == len(rows) >= 2 * len(sample.values(column)) and sample.parsed(column).noun == "other":
            offers.append(sample.offer(f"'{sample.names[column]}' tells the matches apart", match=column))
    return Doubt(f"{cause}.", *offers, shape=LIST)  # beside a table of matches, it is likelier to be standings


def _doubt_of_totals(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt an undated ledger that counts each player's nights, or has a column for each night."""
    if reading.has("date", "event", "round"):
        return None
    offers = column_per_game(sample, reading.of("player")[0]) if reading.has("player") else []
    if not offers and not any(
        re.fullmatch(vocabulary.SESSION_COUNT, sample.spelling(column)) for column in sample.free
    ):
        return None
    return Doubt(f"{sample.name} holds totals for each player, and not the amounts of one night.", *offers, shape=LIST)


def list_holds_no_games(sample: Sample, reading: Reading) -> Doubt | None:
    """Doubt a rating list that holds games, since a table of games may have a column of players and one of ratings."""
    if reading.shape != LIST:
        return None
    unused = sample.others(reading.used())
    rows = [row for row in sample.rows(reading.of("player", "date", "game")) if row[0]]
    rounds = [column for column in unused if _holds_a_round(sample, column)]
    of_matches = [column for column in unused if _describes_matches(sample, column)]
    if len(rows) > 5 and 2 * len(set(rows)) <= len(rows):
        [((name, *_), _)] = collections.Counter(rows).most_common(1)
        sign = f"'{name}' stands in it many times"
        kinds = [column for column in sample.of_kind("text", unused) if len(sample.values(column)) < 20]
        offers = [sample.offer(f"it has a list for each '{sample.names[column]}'", game=column) for column in kinds]
        offers += [
            sample.offer(f"'{sample.names[column]}' dates the lists", date=column)
            for column in unused
            if sample.words(column) & vocabulary.PERIODS
        ]
    elif (len(rounds) > 1 or of_matches) and not sample.is_given("rating"):
        sign = f"'{sample.names[(of_matches or rounds)[0]]}' belongs to games"
        offers = as_ratings(sample, reading.of("rating")) or [sample.offer("it is a list", rating=reading.of("rating"))]
    else:
        return None
    cause = f"{sample.name} could be a rating list, but {sign}, which suggests matches or a cross-table."
    return Doubt(cause, *offers, about=["rating"], shape=LIST)


def _describes_matches(sample: Sample, column: int) -> bool:
    """Return whether a column holds opponents or results, or numbers that gather several rows into a match."""
    header = sample.parsed(column)
    if header.side == "opponent" and header.may_name_players:
        return sample.kind(column) == "text"
    if header.noun == "result":
        return sample.kind(column) == "scoreline" or (sample.kind(column) != "blank" and sample.holds_flags(column))
    numbers_matches = meaning(sample, column) in ("*match", "match", "matchid", "gameid", "matchno", "gameno", "race")
    return numbers_matches and 2 < 2 * len(sample.values(column)) <= len(sample.cells(column))


def _holds_a_round(sample: Sample, column: int) -> bool:
    """Return whether a column is one of a cross-table: headed by an opponent or a round, and over results."""
    words = sample.parsed(column).words
    is_numbered = 0 < len(words) < 3 and words[-1].isdecimal() and len(words[-1]) < 3
    names_opponent = any(folded(sample.header[column]) in sample.values(other) for other in range(min(column, 4)))
    if not (is_numbered or names_opponent) or not sample.values(column):
        return False
    return all(re.search(_CROSS_TABLE_CELL, cell) for cell in sample.values(column))


COLUMN_CHECKS = (
    players_are_names,
    scores_are_scores,
    row_is_no_list,
    list_holds_no_games,
    rows_form_matches,
    no_more_players,
    no_unused_count,
    rows_are_single_matches,
    rows_are_not_pairs_of_teams,
)
