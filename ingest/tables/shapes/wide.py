"""Tables whose headers do not name the sides: a column per player, all players in one cell, and cross-tables."""

import itertools
import re

import numpy as np

from ingest.tables.headers import is_measure, player_of
from ingest.tables.reading import ACROSS, CROSS_TABLE, PLAYER_ROLES, WIDE, Doubt, Offer, Reading
from ingest.tables.rows.cross_table import PAIRING
from ingest.tables.sample import Sample
from ingest.tables.shapes.headed import with_match_roles
from ingest.tables.shapes.sides import Groups
from ingest.tables.vocabulary import OCCASIONS
from ingest.values.spellings import folded
from ingest.values.teams import AHEAD, LISTED, VERSUS, parts
from ingest.values.wording import leaning


def named_across(sample: Sample) -> Reading | None:
    """Propose a whole match in each row, where the user gave several columns to the player or to a lone score."""
    given = sample.given
    scored = max(given.get("score", []), given.get("place", []), key=len)
    players = given.get("player", [])
    has_only_scores = len(scored) > 1 and not sample.is_given(*PLAYER_ROLES)
    if has_only_scores:  # `score2` goes with `player2`
        names = {sample.parsed(column).side: column for column in sample.free if sample.parsed(column).noun == "name"}
        sides = [sample.parsed(column).side for column in scored]
        if all(side and side in names for side in sides):
            players = [names[side] for side in sides]
    if len(players) > 1:
        reading = _across(sample, players)
    elif has_only_scores:
        reading = Reading(WIDE, {"result": _winner_column(sample, sample.free, scored)})
    else:
        return None
    return with_match_roles(sample, reading)


def _across(sample: Sample, players: list[int]) -> Reading:
    """Return the reading of these columns of players. If nothing says who won, they stand in their finishing order."""
    sides = tuple(sample.parsed(column).side or str(seat) for seat, column in enumerate(players, 1))
    groups = Groups(sample, sample.free)
    family = sample.parsed(players[0]).family or "number"
    by_words = groups.reading(family, {side: [column] for side, column in zip(sides, players, strict=True)})
    if not by_words or by_words.shape != ACROSS:
        by_words = Reading(ACROSS, {"result": groups.result(players)})
    decided = sample.is_given("score", "place", "result") or by_words.has("score", "place", "result")
    return Reading(ACROSS, by_words.columns | {"player": players}, sides, ranked=by_words.ranked or not decided)


def column_per_player(sample: Sample) -> Reading | None:
    """Propose a column per player and a row per game. Dates, games or winners must show that the rows are games."""
    players = sample.player_columns(sample.free)
    rest = sample.others(players)
    names = {folded(player_of(sample.header[column])) for column in players}
    if sample.is_given(*PLAYER_ROLES) or len(names) < max(2, len(players)):
        return None
    if any(_holds_one_player(sample, column) for column in rest):
        return None
    winner = _winner_column(sample, rest, players)
    if not winner and not _are_rows_games(sample, rest):
        return None
    if not sample.of_kind("number", players):
        outcomes = {leaning(cell) for column in players for cell in sample.values(column)}
        if winner or not outcomes >= {0, 1}:  # then the cells only mark who took part
            return None
        return with_match_roles(sample, Reading(WIDE, {"result": players}))
    values = np.column_stack([sample.numbers(column) for column in players])
    values = values[np.count_nonzero(~np.isnan(values), axis=1) > 1]
    if not len(values) or (winner and np.isin(np.nan_to_num(values), (0, 1)).all()):
        return None
    odd = [column for column in sample.of_kind("number", rest) if not is_measure(sample.header[column])]
    if odd := [column for column in odd if column in sample.free]:
        raise Doubt(
            f"{sample.name} has a column per player, and '{sample.names[odd[0]]}' could be one more.",
            sample.offer("it is", score=sorted(players + odd)),
            sample.offer("it is not", unused=odd),
            shape=WIDE,
        )
    present = np.count_nonzero(~np.isnan(values), axis=1)
    like_places = (np.nanmin(values, axis=1) == 1) & (np.nanmax(values, axis=1) <= present)
    if not winner and like_places.mean() > 0.7:
        raise Doubt(
            f"{sample.name} has a column per player, whose numbers could be places or points.",
            Offer("1 is the winner", {"place": "*"}),
            Offer("the highest number in a row wins", {"score": "*"}),
            shape=WIDE,
        )
    return with_match_roles(sample, Reading(WIDE, {"score": players, "result": winner}))


def _winner_column(sample: Sample, columns: list[int], players: list[int]) -> list[int]:
    """Return the one of some columns that names the winner among the players in the header."""
    names = {folded(player_of(sample.header[column])) for column in players}
    headed = [column for column in columns if sample.words(column) & {"winner", "result"}]
    return [column for column in headed if sample.values(column) & names][:1]


def _holds_one_player(sample: Sample, column: int) -> bool:
    """Return whether a column is headed as players' names and has one in each cell, so that the rows are players."""
    if sample.parsed(column).noun != "name" or "winner" in sample.words(column):
        return False
    return sample.kind(column) == "text" and not _holds_lists(sample, column, LISTED)


def _are_rows_games(sample: Sample, columns: list[int]) -> bool:
    """Return whether some columns date or number the rows, and no two of them could be the sides of a match."""
    if not any(sample.kind(column) == "date" or sample.words(column) & OCCASIONS for column in columns):
        return False
    pairs = itertools.combinations(sample.of_kind("text", columns[:20]), 2)
    return all(len(sample.values(first) & sample.values(second)) < 2 for first, second in pairs)


def players_in_one_cell(sample: Sample) -> Reading | None:
    """Propose all the players of a match in one cell: `Ann > Bob > Cy`, or `Ann, Bob` or `Ann vs Bob` with a result."""
    if sample.given.keys() & {"player", "rating"}:
        return None
    texts = sample.of_kind("text", sample.free)
    for column in texts:
        headed = sample.words(column) & {"place", "result", "order", "standings", "player"}
        if headed and _holds_lists(sample, column, ">"):
            return with_match_roles(sample, Reading(ACROSS, {"player": [column]}, ranked=True, join=AHEAD))
    result = Groups(sample, sample.free).result([])
    texts = [column for column in texts if column not in result]
    for column in texts:
        headed = sample.words(column) & {"match", "matchup", "fixture", "pairing", "game", "player", "team"}
        if result and headed and _holds_lists(sample, column, VERSUS):
            return with_match_roles(sample, Reading(ACROSS, {"player": [column], "result": result}, join=VERSUS))
    for column in texts:
        header = sample.parsed(column)
        if header.noun == "name" and not header.side and (reading := _of_listed_players(sample, column, result)):
            return with_match_roles(sample, reading)
    return None


def _of_listed_players(sample: Sample, players: int, result: list[int]) -> Reading | None:
    """Return the reading of cells such as `Lee, Ann`, which is one player unless each has a score or one won."""

    def sizes(column: int) -> list[int]:
        return [len(parts(cell)) for cell in sample.cells(column)]

    if not _holds_lists(sample, players, LISTED):
        return None
    reading = Reading(ACROSS, {"player": [players], "result": result}, join=LISTED)
    for column in sample.free:
        noun = sample.parsed(column).noun
        if noun in ("score", "place") and sizes(column) == sizes(players):
            reading.columns[noun] = [column]
    if reading.has("score", "place"):
        return reading
    if not result:
        return None
    listed = [folded(winner) in map(folded, parts(cell)) for cell, winner in sample.rows([players, result[0]])]
    return reading if np.mean(listed) > 0.5 else None


def _holds_lists(sample: Sample, column: int, join: str) -> bool:
    cells = [cell for cell in sample.cells(column) if cell]
    return 2 * sum(len(parts(cell, join)) > 1 for cell in cells) > len(cells)


def cross_table(sample: Sample) -> Reading | None:
    """Propose a Swiss tournament's table: a line per player, and for each round a cell such as `12w1` or `W12`."""

    def is_round(column: int) -> bool:
        cells = [cell for cell in sample.cells(column) if cell]
        return 2 * sum(bool(PAIRING.fullmatch(cell)) for cell in cells) > len(cells)

    texts = sample.of_kind("text", sample.free)
    rounds = [column for column in texts if re.search(r"\d", sample.header[column]) and is_round(column)]
    names = [column for column in texts if sample.parsed(column).noun == "name"]
    if sample.given.keys() & {"player", "rating"} or not rounds or not names or names[0] > rounds[0]:
        return None
    numbers = [column for column in sample.of_kind("number", sample.free) if column < names[0]]
    ratings = [column for column in sample.free if sample.parsed(column).noun == "rating"]
    return Reading(CROSS_TABLE, {"match": numbers[:1], "player": names[:1], "rating": ratings[:1], "round": rounds})
