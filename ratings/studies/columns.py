"""Choosing what to compare among the stored measures."""

import dataclasses
import logging
from collections.abc import Collection, Sequence
from itertools import combinations

import pandas as pd

from ratings.common.game_names import GameNames
from ratings.errors import DataError, UsageError
from ratings.store.database import Location, reading
from ratings.store.measures import measure_frame, stored_measures
from ratings.store.pools import all_pools
from ratings.store.recipes import respelled, why_stale
from ratings_data.catalogue import MEASURES, Family
from reports.ranking.agreement import FEWEST_GAMES
from reports.ranking.columns import Column, by_engines
from reports.ranking.comparison import Comparison, Note, line_up
from reports.ranking.method_info import (
    FORECAST,
    HALF_CHESS,
    SHEPHERD,
    beside_people,
    recommended_columns,
    simulated_columns,
    without_variants,
)
from simulate.errors import unknown

log = logging.getLogger(__name__)

MOST_WARNINGS = 5  # on stale rows, each with its command; the rest are only counted


def current_measures(db: Location) -> pd.DataFrame:
    """Read the stored measures. Those whose pool, game or agent has changed since are left out, with a warning."""
    with reading(db) as con:
        rows = stored_measures(con).values()
        pools = all_pools(con)
    if not rows:
        raise DataError(
            "the database holds no measures. Run 'ratings ingest' for the published ones, or 'ratings study'."
        )
    current = []
    stale = []
    for row in rows:
        change = why_stale(row, pools)
        if not change:
            current.append(row)
        elif "tapes_of" not in row.recipe:  # a sweep leaves many variants behind, which nobody will miss
            stale.append((row, change))

    for row, change in stale[:MOST_WARNINGS]:
        log.warning(
            "left out %s of %s, which is out of date as %s has changed. Renew it with: %s",
            row.key.method,
            row.key.pool or row.key.game,
            change,
            row.command,
        )
    other_games = [row.key.game for row, _ in stale[MOST_WARNINGS:]]
    if other_games:
        log.warning("left out %s more that are out of date, of %s", len(other_games), ", ".join(sorted({*other_games})))
    return measure_frame(current)


def overview(measures: pd.DataFrame, own_games: Collection[str] = ()) -> Comparison:
    """Make the report's comparison of people's spreads with the measures of skill from self-play.

    It shows every game that was simulated or has a pool. If there is none, it shows the published games.
    """
    measures = without_variants(measures, but=own_games)
    measured_here = measures[measures["pool"].notna() | by_engines(measures)]
    columns, left_out = beside_people(measures, simulated_columns(measures))
    comparison = line_up(measures, columns, games=sorted(set(measured_here["game"])), largest_pool=True)
    return dataclasses.replace(comparison, notes=[*map(Note, left_out), *comparison.notes])


def compared(db: Location, column_names: Sequence[str], games: Collection[str], min_players: int) -> Comparison:
    """Make the comparison that a user asks for, and log what it leaves out. A name that matches nothing is an error."""
    measures = current_measures(db)
    if column_names:
        columns = list(dict.fromkeys(_stored_column(Column.parse(name), measures) for name in column_names))
        left_out: list[str] = []
    else:
        columns, left_out = _default_columns(measures)
    wanted_games = [_stored_game(game, measures) for game in games]

    comparison = line_up(measures, columns, games=wanted_games, min_players=min_players, largest_pool=not column_names)
    for text in [*left_out, *(note.text for note in comparison.notes)]:
        log.info("%s", text)
    shipped_columns = comparison.shipped_columns()
    if shipped_columns:
        log.info("Figures that were not played here are from the shipped table in: %s", ", ".join(shipped_columns))
    if not comparison.games:
        raise DataError(
            f"no game is left that {' and '.join(map(str, columns))} have in common. "
            "Measure the same games in each way."
        )
    _warn_about_agreement(columns, comparison)

    if column_names:
        return comparison
    filled = {name: rows for name, rows in comparison.chosen.items() if rows.index.isin(comparison.games).any()}
    return dataclasses.replace(comparison, chosen=filled)


def _default_columns(measures: pd.DataFrame) -> tuple[list[Column], list[str]]:
    """Choose people's spreads and the recommended measures from self-play, or the others if none of those is stored.

    Returns the columns, and notes on the measures that are left out.
    """
    usual_games = without_variants(measures)
    simulated = recommended_columns(usual_games) or simulated_columns(usual_games)
    columns, left_out = beside_people(usual_games, simulated)
    if not columns:
        methods = ", ".join(sorted(set(measures["method"])))
        raise UsageError(f"name the columns to compare. The database holds: {methods}")
    return columns, left_out


def _stored_game(name: str, measures: pd.DataFrame) -> str:
    """Return the name under which a game's measures are stored."""
    stored_games = set(measures["game"])
    game = GameNames(sorted(stored_games)).name_of(name)
    if game not in stored_games:
        raise UsageError(unknown("game", game, stored_games))
    return game


def _stored_column(column: Column, measures: pd.DataFrame) -> Column:
    """Return a column as its rows are stored, which may be another spelling of its setting."""
    if len(column.rows(measures)):
        return column
    column = column._replace(setting=respelled(column.setting))
    if len(column.rows(measures)):
        return column

    rows = measures[measures["method"] == column.method]
    if len(rows):
        stored = {str(Column(column.method, setting, source)) for setting, source in rows[["setting", "source"]].values}
        raise UsageError(unknown("column", str(column), stored))
    if column.method == HALF_CHESS:
        command = "ratings study"
    elif column.method not in MEASURES:
        raise UsageError(unknown("method", column.method, {*MEASURES, *measures["method"]}))
    elif MEASURES[column.method].family == Family.SELFPLAY:
        command = f"ratings measure GAME --method {column.method}"
    else:
        command = f"ratings spread POOL --method {column.method}"
    raise DataError(f"{column.method} has not been measured yet. Run '{command}'.")


def _warn_about_agreement(columns: Sequence[Column], comparison: Comparison) -> None:
    """Warn where the columns' agreement would mislead, or cannot be worked out."""
    methods = {column.method for column in columns}
    if FORECAST.method in methods and SHEPHERD.method in methods:
        log.warning(
            "the forecast was fitted to shepherd2026, so its agreement with that here flatters it. "
            "'ratings study' predicts each game without itself"
        )
    games_shared = [
        len(one.index.intersection(other.index)) for one, other in combinations(comparison.chosen.values(), 2)
    ]
    if games_shared and max(games_shared) < FEWEST_GAMES:
        log.warning(
            "agreement takes %s games, and no two columns share more than %s. Measure more games in each way",
            FEWEST_GAMES,
            max(games_shared),
        )
