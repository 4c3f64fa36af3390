"""`compare` and `agreement`: lining up measures that are made already, whether stored or brought in a frame."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ratings.common.arguments import as_list
from ratings.common.game_names import game_name
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.store.database import Location, in_memory, writing
from ratings.store.measures import FIGURES, Key, Measure, save_measures
from ratings.studies.columns import compared
from reports.ranking.comparison import pairs_of, values_of
from reports.tables import plain
from simulate.estimates import Estimate

NEEDED_COLUMNS = ("game", "method", "value")  # in a frame of measures

_BETWEEN_GAMES = re.compile(r",(?!\s*\w+=)")  # a comma, unless one more option of the same game follows it


@public
def compare(
    columns: str | Sequence[str] = (),
    *,
    games: str | Sequence[str] = (),
    min_players: int = 0,
    measures: pd.DataFrame | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Line up the orderings of games that several measures give. Nothing is played or measured.

    Args:
        columns: The measures, each as `METHOD[:SETTING][@SOURCE]`. By default, people's spreads and the recommended
            measures from self-play.
        games: The games to show, as a list or between commas. By default, those that two columns have.
        min_players: The fewest players that a spread must rest on to be shown.
        measures: A frame of measure rows to compare in place of the stored ones. It needs only `game, method, value`.
        db: The database. By default, `RATINGS_DB` or else `./ratings.duckdb`.

    Returns:
        A row for each game, in the order of the first column. It has `game`, and for each column `COLUMN`,
        `COLUMN rank`, `COLUMN low`, `COLUMN high` and `COLUMN tied rank`, which games share where their intervals
        overlap. If any figures are from the shipped table, a last column, `shipped`, names the columns that have them.

    Example:
        ratings.compare(["rating-sd@agt2021", "random-vs-search@agt2021"], min_players=2000)
    """
    game_list = [name for text in as_list(games) for name in _BETWEEN_GAMES.split(text) if name.strip()]
    if measures is None:
        return compared(db, as_list(columns), game_list, min_players).ordering()
    with in_memory() as scratch:
        with writing(scratch) as con:
            save_measures(con, _measures_in(measures))
        return compared(scratch, as_list(columns), game_list, min_players).ordering()


@public
def agreement(
    columns: str | Sequence[str] = (),
    *,
    games: str | Sequence[str] = (),
    min_players: int = 0,
    measures: pd.DataFrame | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Work out how well each two columns of `compare` agree, over the games that both have.

    Args:
        columns: Two measures or more, each as `METHOD[:SETTING][@SOURCE]`. By default, those of `compare`.
        games: The games to count, as a list or between commas. By default, all.
        min_players: The fewest players that a spread must rest on to be counted.
        measures: A frame of measure rows to compare in place of the stored ones. It needs only `game, method, value`.
        db: The database. By default, `RATINGS_DB` or else `./ratings.duckdb`.

    Returns:
        A row for each two columns, `left` and `right`. It has `n` (their common games), the rank correlations
        `spearman` and `kendall`, the two-sided `p_value` of Spearman's, its 95% interval from `low` to `high`, and
        `moves_most` (the games whose ranks differ most). With under three games, the figures are missing.

    Example:
        ratings.agreement(["elo-fit@shepherd2026", "rating-sd@agt2021"])
    """
    ordering = compare(columns, games=games, min_players=min_players, measures=measures, db=db)
    if len(values_of(ordering).columns) < 2:
        raise UsageError("agreement is between two columns or more. Name another.")
    return pairs_of(ordering)


def _measures_in(frame: pd.DataFrame) -> list[Measure]:
    """Read a caller's frame as measure rows."""
    if frame.empty or not frame.columns.is_unique or not set(NEEDED_COLUMNS) <= set(frame.columns):
        raise DataError(f"the measures need a row or more, and one column each of {', '.join(NEEDED_COLUMNS)}.")
    rows: dict[Key, Measure] = {}
    for number, record in enumerate(frame.to_dict("records"), 1):
        cells = plain(record)
        place = f"row {number} of the measures"
        key = _key_in(cells, place)
        estimate = _estimate_in(cells, place)
        if key in rows:
            raise DataError(f"{place} gives {cells['method']} of {cells['game']} again. Keep one of them.")
        rows[key] = Measure(key, estimate)
    return list(rows.values())


def _key_in(cells: dict[str, Any], place: str) -> Key:
    texts = {name: str(cells[name]) for name in Key._fields if cells.get(name) is not None}
    if not texts.get("game") or not texts.get("method"):
        raise DataError(f"{place} lacks its game or its method. Fill it in.")
    return Key(
        game=game_name(texts["game"]),
        pool=texts.get("pool"),
        method=texts["method"].lower(),
        setting=texts.get("setting", ""),
        source=texts.get("source") or "file",
    )


def _estimate_in(cells: dict[str, Any], place: str) -> Estimate:
    """Read a row's figures. Its recipe is dropped, so that the row is taken at its word and never seems out of date."""
    numbers = []
    for name in (*FIGURES, "n"):
        number: Any = cells.get(name)
        if number is not None and (type(number) not in (int, float) or (name == "n" and number != int(number))):
            raise DataError(f"{place} has {number!r} as its {name}. Give a number.")
        numbers.append(number)
    details = cells.get("details") or {}
    if not isinstance(details, dict):
        raise DataError(f"{place} has details that are no dict. Parse them with json.loads.")
    details.pop("recipe", None)
    value, low, high, n = numbers
    return Estimate(value, low, high, n, details)
