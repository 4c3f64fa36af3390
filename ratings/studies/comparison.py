"""`compare` and `agreement`: lining up measures that are made already, whether stored or brought in a frame."""

import logging
import re
from collections.abc import Sequence

import pandas as pd

from ratings.common.arguments import as_list
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store.database import Location
from ratings.studies.columns import compared
from ratings.studies.frame_measures import with_measures
from reports.document import listing
from reports.ranking.comparison import MOST_NAMED, pairs_of, values_of

log = logging.getLogger(__name__)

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
        columns: The measures, each as `METHOD[:SETTING][@SOURCE]`. By default, people's chess share and the
            recommended measures from self-play. Of a game's rows in a column, that with the best evidence is taken.
        games: The games to show, as a list or between commas. By default, those that two columns have.
        min_players: The fewest players that a spread must rest on to be shown.
        measures: A frame of measure rows to compare along with the stored ones. It needs only `game, method, value`.
        db: The database. By default, `RATINGS_DB` or else `./ratings.duckdb`.

    Returns:
        A row for each game, in the order of the first column. It has `game`, and for each column `COLUMN`,
        `COLUMN rank`, `COLUMN low`, `COLUMN high` and `COLUMN tied rank`, which games share where their intervals
        overlap. If any figures are from the shipped table, a last column, `shipped`, names the columns that have them.

    Example:
        ratings.compare(["rating-sd@agt2021", "random-vs-search@agt2021"], min_players=2000)
    """
    game_list = [name for text in as_list(games) for name in _BETWEEN_GAMES.split(text) if name.strip()]
    with with_measures(db, measures) as store:
        return compared(store, as_list(columns), game_list, min_players).ordering()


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
        measures: A frame of measure rows to compare along with the stored ones. It needs only `game, method, value`.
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
    for name, values in values_of(ordering).items():
        if values.isna().any():
            log.warning("%s has no figure for %s", name, listing(ordering["game"][values.isna()], MOST_NAMED))
    return pairs_of(ordering)
