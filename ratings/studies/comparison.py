"""Comparisons and the report, from measures that are made already."""

import re
from collections.abc import Sequence

import pandas as pd

from ratings.common.arguments import as_list
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store.database import Location, in_memory, writing
from ratings.store.measures import save_measures
from ratings.studies.columns import compared
from ratings.studies.frame_measures import given_measures
from reports.ranking.comparison import pairs_of, values_of


@public
def compare(
    columns: str | Sequence[str] = (),
    *,
    games: str | Sequence[str] = (),
    min_players: int = 0,
    measures: pd.DataFrame | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Line up orderings. A column is `METHOD[:SETTING][@SOURCE]`; by default, the spreads and the simulated measures.

    Rows: `game`, and per column `COLUMN`, `COLUMN rank`, `COLUMN low`, `COLUMN high`, and `COLUMN tied rank`, which
    games share where their intervals overlap. `measures` is a frame of measure rows to take in place of the stored
    ones. It needs only `game, method, value`. If any figures are from the shipped table, `shipped` names their columns.
    """
    # A comma parts games, unless what follows is one more option of the same game.
    names = [name for text in as_list(games) for name in re.split(r",(?!\s*\w+=)", text) if name.strip()]
    if measures is None:
        return compared(db, as_list(columns), names, min_players).ordering()
    with in_memory() as scratch:
        with writing(scratch) as con:
            save_measures(con, given_measures(measures))
        return compared(scratch, as_list(columns), names, min_players).ordering()


@public
def agreement(
    columns: str | Sequence[str] = (),
    *,
    games: str | Sequence[str] = (),
    min_players: int = 0,
    measures: pd.DataFrame | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """How well each two columns of `compare` agree.

    Rows: `left, right, n, spearman, kendall, p_value, low, high, moves_most`.
    """
    ordering = compare(columns, games=games, min_players=min_players, measures=measures, db=db)
    if len(values_of(ordering).columns) < 2:
        raise UsageError("agreement is between two columns or more. Name another.")
    return pairs_of(ordering)
