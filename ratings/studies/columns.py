"""Choosing what to compare among the stored measures."""

import dataclasses
import logging
from collections.abc import Collection, Sequence
from itertools import combinations

import pandas as pd

from ratings.common.game_names import game_name
from ratings.errors import DataError, UsageError
from ratings.store.database import Location, reading
from ratings.store.measures import measure_frame, stored_measures
from ratings.store.pools import all_pools
from ratings.store.recipes import respelled, why_stale
from reports.ranking.agreement import FEWEST_GAMES
from reports.ranking.columns import Column, by_engines
from reports.ranking.comparison import Comparison, line_up
from reports.ranking.method_info import FORECAST, HALF_CHESS, SHEPHERD, usual_columns, without_variants
from simulate import specs
from simulate.errors import unknown

log = logging.getLogger(__name__)

MOST_WARNINGS = 5


def current_measures(db: Location) -> pd.DataFrame:
    """The stored measures, without those whose pool, game or agent has changed since."""
    with reading(db) as con:
        rows, pools = stored_measures(con).values(), all_pools(con)
    if not rows:
        raise DataError(
            "the database holds no measures. Run 'ratings ingest' for the published ones, or 'ratings study'."
        )
    stale = {row.key: changed for row in rows if (changed := why_stale(row, pools))}
    told = [row for row in rows if row.key in stale and "tapes_of" not in row.recipe]  # a sweep leaves many
    for key, found in told[:MOST_WARNINGS]:
        what = f"{key.method} of {key.pool or key.game}, which is out of date as {stale[key]} has changed"
        log.warning("left out %s. Renew it with: %s", what, found.details["command"])
    if more := told[MOST_WARNINGS:]:
        games = sorted({key.game for key, _ in more})
        log.warning("left out %s more that are out of date, of %s", len(more), ", ".join(games))
    return measure_frame(row for row in rows if row.key not in stale)


def overview(measures: pd.DataFrame, own_games: Collection[str] = ()) -> Comparison:
    """The usual columns, for every game that was simulated or has a pool; or for all, if there are none such."""
    measures = without_variants(measures, but=own_games)
    own = measures[measures["pool"].notna() | by_engines(measures)]
    columns, notes = usual_columns(measures)
    comparison = line_up(measures, columns, games=sorted(set(own["game"])), largest_pool=True)
    return dataclasses.replace(comparison, notes=notes + comparison.notes)


def compared(db: Location, columns: Sequence[str], games: Collection[str], min_players: int) -> Comparison:
    """The comparison that a user asks for, with an error for each name that matches nothing."""
    measures = current_measures(db)
    named = list(dict.fromkeys(_checked(Column.parse(text), measures) for text in columns))
    chosen, notes = (named, []) if named else usual_columns(without_variants(measures))
    wanted, known = [game_name(game) for game in games], set(measures["game"])
    for game in wanted:
        if game not in known:
            raise UsageError(unknown("game", game, known))
    if not chosen:
        raise UsageError(
            f"name the columns to compare. The database holds: {', '.join(sorted(set(measures['method'])))}"
        )
    comparison = line_up(measures, chosen, games=wanted, min_players=min_players, largest_pool=not columns)
    for note in notes + comparison.notes + comparison.shipped():
        log.info("%s", note)
    if {FORECAST.method, SHEPHERD.method} <= {column.method for column in chosen}:
        log.warning(
            "the forecast was fitted to shepherd2026, so its agreement with that here flatters it. "
            "'ratings study' predicts each game without itself"
        )
    if not comparison.games:
        raise DataError(
            f"no game is left that {' and '.join(map(str, chosen))} have in common. Measure the same games in each way."
        )
    shared = (len(one.index.intersection(other.index)) for one, other in combinations(comparison.chosen.values(), 2))
    if (most := max(shared, default=FEWEST_GAMES)) < FEWEST_GAMES:
        log.warning(
            "agreement takes %s games, and no two columns share more than %s. Measure more games in each way",
            *(FEWEST_GAMES, most),
        )
    filled = {
        name: rows for name, rows in comparison.chosen.items() if named or rows.index.isin(comparison.games).any()
    }
    return dataclasses.replace(comparison, chosen=filled)


def _checked(column: Column, measures: pd.DataFrame) -> Column:
    if len(column.rows(measures)) or len((column := column._replace(setting=respelled(column.setting))).rows(measures)):
        return column
    methods = {*measures["method"], *specs.names_in("ratings.methods"), *specs.names_in("simulate.experiments")}
    if column.method not in methods | {"chess-share", HALF_CHESS}:
        raise UsageError(unknown("method", column.method, methods))
    rows = measures[measures["method"] == column.method]
    if rows.empty:
        raise DataError(
            f"{column.method} has not been measured yet. Run 'ratings measure', 'ratings spread' or 'ratings study'."
        )
    stored = {str(Column(column.method, *pair)) for pair in zip(rows["setting"], rows["source"], strict=True)}
    raise UsageError(unknown("column", str(column), stored))
