"""Comparisons and the report, from stored measures."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ratings.arguments import at_least, listed
from ratings.comparing import compared, current_measures, overview
from ratings.errors import UsageError, public
from ratings.published import citations
from ratings.store.database import Location
from reports import agreement as agreeing
from reports.comparison import values_of


@public
def compare(
    columns: str | Sequence[str] = (), *, games: str | Sequence[str] = (), min_players: int = 0, db: Location = None
) -> pd.DataFrame:
    """Line up orderings. A column is `METHOD[:SETTING][@SOURCE]`; by default, the spreads and the simulated measures.

    Rows: `game`, and per column `COLUMN`, `COLUMN rank`, `COLUMN low` and `COLUMN high`.
    """
    at_least(0, min_players=min_players)
    # A comma parts games, unless what follows is one more option of the same game.
    names = [name for text in listed(games) for name in re.split(r",(?!\s*\w+=)", text) if name.strip()]
    return compared(db, listed(columns), names, min_players).ordering()


@public
def agreement(
    columns: str | Sequence[str] = (), *, games: str | Sequence[str] = (), min_players: int = 0, db: Location = None
) -> pd.DataFrame:
    """How well each two columns of `compare` agree. Rows: `left, right, n, spearman, kendall, p_value, low, high`."""
    values = values_of(compare(columns, games=games, min_players=min_players, db=db))
    if len(values.columns) < 2:
        raise UsageError("agreement is between two columns or more. Name another.")
    return agreeing.agreement(values)


@public
def report(out: str | os.PathLike[str], *, db: Location = None) -> pd.DataFrame:
    """Write `index.html` in the folder `out`, from the stored measures. Rows: `path`."""
    from reports.page import write_page  # imports Matplotlib

    measures = current_measures(db)
    return pd.DataFrame({"path": [str(write_page(Path(out), measures, overview(measures), citations()))]})
