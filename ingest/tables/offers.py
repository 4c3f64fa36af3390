"""Guessing at the flags or the query that would read a table. `advice` tries each guess before it is shown."""

import re

import numpy as np

from ingest.tables import vocabulary
from ingest.tables.headers import is_measure, player_of, quoted_list, seat_order
from ingest.tables.reading import Doubt, Offer
from ingest.tables.reshape.query import sql_name
from ingest.tables.sample import Sample
from ingest.tables.shapes.sides import Groups, players_of
from ingest.values.numbers import currency_in
from ingest.values.outcomes import DRAWS
from ingest.values.spellings import folded

_GAME_HEADER = r"(?i)(game|g|round|rd?|race|week|night|match|session)[ _.#]*\d+|\d+[-./]\d+([-./]\d+)?.*"


class NoShape(Doubt):
    """No shape fits a table. Within a folder or an archive, such a table is passed over."""


def no_shape(sample: Sample) -> NoShape:
    """Say what a table without a known shape seems to be, with offers of ways to read it."""
    cause = f"{sample.name}: cannot tell the players and the result from the columns {quoted_list(sample.names)}."
    if not any(sample.header):
        cause = f"{sample.name} has no header, so its columns are called column0 to {sample.names[-1]}."
    if offers := _several_matches(sample) or _winner_among_columns(sample):
        return NoShape(cause, *offers)
    families = [players_of(sides) for _, sides in Groups(sample, sample.free).families()]
    sides = sorted(families[0]) if families else sample.opposed_columns(sample.free) or _numbered_players(sample)
    if sides:
        offers = _players_in_headers(sample, sides) + _of_sides(sample, sides)
        if not offers:
            cause += " It names the sides, but no column is known to hold a result."
        return NoShape(cause, *offers)
    names = sample.of_kind("text", sample.free)
    names += [column for column in sample.free if sample.parsed(column).words == ("player",)]
    if not names or len(sample.values(names[0])) < 0.75 * sum(map(bool, sample.cells(names[0]))):
        return NoShape(cause)
    return _of_line_per_player(sample, names[0], cause)


def _numbered_players(sample: Sample) -> list[int]:
    """Return columns such as `red1` and `blue3`, if their numbers recur among them, but never within a row."""
    numbers = sample.of_kind("number", sample.free)
    columns = [column for column in numbers if sample.parsed(column).member and sample.parsed(column).may_name_players]
    rows = sample.rows(columns)
    are_distinct = all(len(set(row)) == len(row) and all(map(str.isdecimal, row)) for row in rows)
    values = [sample.values(column) for column in columns]
    return columns if are_distinct and len(set().union(*values)) < 0.7 * sum(map(len, values)) else []


def _players_in_headers(sample: Sample, sides: list[int]) -> list[Offer]:
    """Offer the query for headers such as `AnnDeck` and `AnnScore`, where the seeming `sides` are decks or factions."""
    scores: dict[str, int] = {}
    for column in sample.of_kind("number", sample.free):
        header = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]+$)", " ", sample.header[column])
        name = player_of(header)
        if name != header and not is_measure(name):
            scores[name] = column
    if len(scores) < 2 or all(sample.parsed(column).side for column in scores.values()):
        return []
    if not all(sample.header[column].startswith(tuple(scores)) for column in sides):
        return []
    names = ", ".join(f"{sql_name(sample.names[column])} AS {sql_name(name)}" for name, column in scores.items())
    dates = sample.of_kind("date", sample.free)
    occasion = f"{sql_name(sample.names[dates[0]])} AS date" if dates else "rowid + 1 AS match"
    return [Offer(f"the players are {quoted_list(list(scores))}", query=f"SELECT {occasion}, {names} FROM file")]


def _of_line_per_player(sample: Sample, player: int, cause: str) -> NoShape:
    """Say whether a table with a line for each player is a cross-table, games on their side, standings or a list."""
    name = sql_name(sample.names[player])
    opponents = [column for column in sample.free if folded(sample.header[column]) in sample.values(player)]
    if len(opponents) > 1:
        query = f"SELECT {name} AS player1, player2, result FROM {_unpivot(sample, opponents, 'player2', 'result')}"
        offer = Offer("each game stands in it twice, as its row's result", query=f"{query} WHERE {name} < player2")
        return NoShape(f"{sample.name} is a cross-table.", offer)
    if offers := column_per_game(sample, player):
        return NoShape(f"{sample.name} has a line for each player and a column for each game or date.", *offers)
    numbers = [column for column in sample.of_kind("number", sample.free) if column != player]
    if _share_a_fixed_total(sample, numbers):
        columns = ", ".join(sql_name(sample.names[column]) for column in numbers)
        offers = []
        for end, order in (("first", "rowid"), ("last", "rowid DESC")):
            row = f"SELECT {columns} FROM file ORDER BY {order} LIMIT 1"
            query = f"UNPIVOT ({row}) ON {columns} INTO NAME player VALUE rating"
            offers.append(Offer(f"the {end} row is the latest", query=query))
        return NoShape(f"{sample.name} seems to have a column of ratings for each player, and no dates.", *offers)
    is_ranked = any(sample.parsed(column).noun in ("place", "score") for column in numbers)
    if sample.tallies() or (is_ranked and sample.parsed(player).noun == "name"):
        cause = (
            f"{sample.name} holds standings: totals for each player, which do not say who played whom. Load the "
            "matches that they were counted from."
        )
    return NoShape(cause, *as_ratings(sample, numbers))


def _share_a_fixed_total(sample: Sample, columns: list[int]) -> bool:
    """Return whether some columns are ratings over time in which one player gains what the others lose."""
    if len(columns) < 2:
        return False
    values = np.column_stack([sample.numbers(column) for column in columns])
    return are_ratings_over_time(values) and bool(values.mean(axis=1).std() < 0.1 * values.std(axis=0).min())


def as_ratings(sample: Sample, columns: list[int]) -> list[Offer]:
    """Offer as ratings each of some columns whose numbers are large or fractional, and are no counts or ranks."""
    offers = []
    for column in columns:
        numbers = sample.numbers(column)[~np.isnan(sample.numbers(column))]
        is_other = sample.words(column) & (vocabulary.NOT_A_RATING | vocabulary.MEASURES | vocabulary.TALLIES)
        if len(numbers) and not is_other and (np.median(numbers) >= 100 or (numbers % 0.5).any()):
            offers.append(sample.offer(f"'{sample.names[column]}' holds ratings", rating=column))
    return offers[:2]


def column_per_game(sample: Sample, player: int) -> list[Offer]:
    """Offer the queries for a table with a line for each player and a column for each game, night or list."""
    numbers = sample.of_kind("number", sample.free)
    games = [column for column in numbers if re.fullmatch(_GAME_HEADER, sample.header[column])]
    if len(games) < 2:
        return []

    def offer(condition: str, key: str, value: str) -> Offer:
        unpivoted = _unpivot(sample, games, key, value)
        return Offer(
            condition, query=f"SELECT {key}, {sql_name(sample.names[player])} AS player, {value} FROM {unpivoted}"
        )

    values = np.array([sample.numbers(column) for column in games])
    if are_ratings_over_time(values):
        return [offer("they are ratings", "date", "rating")]
    has_currency = any(currency_in(cell) for column in numbers for cell in sample.cells(column)[:50])
    if (values < 0).any() and (has_currency or np.allclose(np.nansum(values, axis=1), 0)):
        return [offer("each number is the amount that a player won that night", "match", "amount")]
    return [
        offer("all in a column played each other and the highest number wins", "match", "score"),
        offer("the lowest number wins", "match", "place"),
    ]


def steps(values: np.ndarray) -> np.ndarray:
    """Return every change of a player's number from one game to their next, given a row per game."""
    return np.concatenate([np.diff(own[~np.isnan(own)]) for own in values.T])


def are_ratings_over_time(values: np.ndarray) -> bool:
    """Return whether numbers with a row per game and a column per player are ratings.

    Ratings are large, and they change but little, or stay as they were for those who did not play, or keep their sum.
    """
    changes = np.abs(steps(values))
    if len(changes) < 4 or np.median(values[~np.isnan(values)]) <= 500 or np.nanmin(values) <= 0:
        return False
    mean = np.nanmean(values)
    are_steady = np.nanmin(values) > 500 and changes.max() < 0.08 * mean
    stay_close = np.median(changes) < 0.15 * mean
    keep_sum = np.ptp(values.mean(axis=1)) < 0.001 * mean
    return bool(are_steady or (stay_close and (keep_sum or np.mean(changes == 0) >= 0.1)))


def _unpivot(sample: Sample, columns: list[int], key: str, value: str) -> str:
    texts = ", ".join(f"{sql_name(sample.names[column])}::VARCHAR" for column in columns)
    return f"(UNPIVOT file ON {texts} INTO NAME {key} VALUE {value})"


def selection(sample: Sample, **roles: int | str) -> str:
    """Return a query that gives each role a column or an expression, beside the table's date if it has one."""
    if dates := sample.of_kind("date", sample.free):
        roles = {"date": dates[0], **roles}
    values = {role: sql_name(sample.names[own]) if isinstance(own, int) else own for role, own in roles.items()}
    return f"SELECT {', '.join(f'{value} AS {sql_name(role)}' for role, value in values.items())} FROM file"


def _several_matches(sample: Sample) -> list[Offer]:
    """Offer the query for a row that repeats the columns of a match, as `early_home_score` and `late_home_score` do."""
    groups: dict[tuple[str, ...], dict[str, int]] = {}
    for column in sample.free:
        header = sample.parsed(column)
        if header.family in ("venue", "colour", "outcome") and seat_order(header.side) < 2:
            own = tuple(
                word for word in header.words if word not in (header.side, *vocabulary.NAMING, *vocabulary.SCORING)
            )
            role = "player" if set(vocabulary.SCORING).isdisjoint(header.words) else "score"
            groups.setdefault(own, {})[f"{role}{seat_order(header.side) + 1}"] = column
    queries = [selection(sample, **dict(sorted(group.items()))) for group in groups.values() if len(group) == 4]
    return [Offer(f"each row holds {len(queries)} matches", query=" UNION ALL ".join(queries))] if queries[1:] else []


def _winner_among_columns(sample: Sample) -> list[Offer]:
    """Offer the ways to read columns of text beside a winner who is one of their cells, or one of their headers."""
    winners = [column for column in sample.free if sample.parsed(column).words == ("winner",)]
    columns = sample.of_kind("text", sample.named_like_players(sample.free))
    if not winners or len(columns) < 2:
        return []
    rows = [row for row in sample.rows([winners[0], *columns]) if row[0]]
    names = [sample.names[column] for column in columns]
    in_cells = 2 * sum(winner in cells for winner, *cells in rows) > len(rows)
    if not in_cells and 2 * sum(winner in names for winner, *_ in rows) <= len(rows):
        return []
    has_won = {}
    for name in names:
        own = sql_name(name) if in_cells else "'" + name.replace("'", "''") + "'"
        has_won[name] = f"if({sql_name(name)} NOTNULL, {own} = {sql_name(sample.names[winners[0]])}, NULL)"
    if not sample.of_kind("date", sample.free):
        has_won["match"] = "row_number() OVER ()"
    per_player = Offer("it has a column per player", query=selection(sample, **has_won))
    if not in_cells:
        return [per_player]
    of_cells = sample.offer("the cells are the players", player=columns)
    return [of_cells] if all(map(all, rows)) else [per_player, of_cells]


def score_pairs(sample: Sample, columns: list[int]) -> list[list[int]]:
    """Return the pairs among some columns that are headed as the two sides' scores of one kind."""
    groups: dict[frozenset[str], list[int]] = {}  # by the words of the header, but for its side
    for column in sample.of_kind("number", columns):
        header = sample.parsed(column)
        if header.noun == "score" and header.side and not header.part:
            words = re.findall(r"[a-z]+", sample.header[column].lower())
            kind = set(header.words) - {header.side} | vocabulary.UNITS_WON.intersection(words)
            groups.setdefault(frozenset(kind), []).append(column)
    return [group for group in groups.values() if len(group) == 2]


def with_tiebreak(sample: Sample, sides: list[int], deciding: list[int], tiebreak: list[int]) -> Offer:
    """Offer the query for two pairs of scores, of which the second counts where the first is level."""
    one, two, spare_one, spare_two = (sql_name(sample.names[column]) for column in deciding + tiebreak)
    scores = {"score1": f"if({one} = {two}, {spare_one}, {one})", "score2": f"if({one} = {two}, {spare_two}, {two})"}
    condition = f"'{sample.title(tiebreak)}' decide where '{sample.title(deciding)}' are level"
    return Offer(condition, query=selection(sample, player1=sides[0], player2=sides[1], **scores))


def _of_sides(sample: Sample, sides: list[int]) -> list[Offer]:
    """Offer flags for the columns that look like players, with each likely column of results or pair of scores."""
    others = [column for column in sample.free if column not in sides]
    names = DRAWS.union(*map(sample.values, sides))
    stated = [column for column in others if sample.kind(column) != "blank"]
    results = [column for column in stated if sample.kind(column) == "scoreline" or sample.values(column) <= names]
    results += [
        column for column in stated if sample.parsed(column).side == "winner" and sample.values(column) <= {"1", "2"}
    ]
    numbers = [
        column for column in sample.of_kind("number", others) if not sample.words(column) & vocabulary.NOT_A_SCORE
    ]
    scores = [column for column in numbers if sample.parsed(column).noun == "score"]
    if len(scores) < 2:
        scores = numbers if len(numbers) == 2 else [column for column in numbers if column > sides[0]]
    if len(scores) < 2:  # a lone column of a few values, or of margins, may well say who won
        margins = [column for column in numbers if len(sample.values(column)) < 4 or (sample.numbers(column) < 0).any()]
        results += [column for column in stated if sample.holds_flags(column) or column in margins]
    if len(sides) > 2 and len(scores) == len(sides):
        return [sample.offer("each plays for themselves", player=sides, score=scores)]
    first = sides[: len(sides) // 2]
    second = sides[len(sides) // 2 :]
    words = [{sample.parsed(column).side for column in half} for half in (first, second)]
    are_headed_as_two = len(words[0]) == len(words[1]) == 1 and words[0] != words[1]
    could_be_two = len(sides) in (2, 4) or are_headed_as_two
    if not could_be_two and results:
        return [sample.offer("each plays for themselves", player=sides, result=results[0])]
    if not could_be_two:
        return [sample.offer("they stand in their finishing order", player=sides)]
    offers = [
        sample.offer(
            f"these are the two sides and '{sample.names[result]}' is the result",
            player1=first,
            player2=second,
            result=result,
        )
        for result in results[:2]
    ]
    pairs = score_pairs(sample, scores)
    if len(pairs) > 1 and len(sides) == 2:
        offers.append(
            with_tiebreak(sample, sides, *sorted(pairs[:2], key=lambda pair: np.nansum(sample.numbers(pair[0]))))
        )
    elif len(scores) > 1:
        score1, score2 = pairs[0] if pairs else scores[:2]
        offer = sample.offer(
            "these are the two sides and their scores", player1=first, player2=second, score1=score1, score2=score2
        )
        offers.insert(0 if len(scores) == 2 else len(offers), offer)
    awaits_results = any(
        sample.parsed(column).noun == "result" or (sample.parsed(column).noun == "score" and column not in numbers)
        for column in others
    )
    if not offers and not awaits_results and sample.parsed(sides[0]).family not in ("venue", "colour"):
        offers.append(sample.offer("the first side always won", winner=first, loser=second))
    return offers
