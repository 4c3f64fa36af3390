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
from reports.document import counted, listing
from reports.ranking.agreement import FEWEST_GAMES
from reports.ranking.columns import FITTED, Column, by_engines
from reports.ranking.comparison import MOST_NAMED, Comparison, ComparisonNote, line_up
from reports.ranking.forecasts import with_fair_forecasts
from reports.ranking.method_info import (
    FORECAST,
    HALF_CHESS,
    PEOPLE,
    SHEPHERD,
    beside_people,
    elo_columns,
    recommended_columns,
    simulated_columns,
    without_variants,
)
from simulate.errors import unknown
from simulate.forecast.reference import reference_games

log = logging.getLogger(__name__)

MOST_WARNINGS = 5  # on stale rows, each with its command; the rest are only counted
DEFAULT_COLUMNS = 3  # as many as fit a terminal
FEW_NAMED = 4  # games or measures in a note that is to fit one line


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
    comparison = line_up(measures, columns, games=sorted(set(measured_here["game"])))
    return dataclasses.replace(comparison, notes=[*map(ComparisonNote, left_out), *comparison.notes])


def compared(db: Location, column_names: Sequence[str], games: Collection[str], min_players: int) -> Comparison:
    """Make the comparison that a user asks for, and log what it leaves out. A name that matches nothing is an error."""
    measures = current_measures(db)
    wanted_games = [_stored_game(game, measures) for game in games]
    if column_names:
        columns = list(dict.fromkeys(_stored_column(Column.parse(name), measures) for name in column_names))
        if not all(by_engines(column.rows(measures)).all() for column in columns):
            measures = with_fair_forecasts(measures)
        comparison = line_up(measures, columns, games=wanted_games, min_players=min_players)
        _log_notes(comparison)
    else:
        if len(PEOPLE.rows(measures)):
            measures = with_fair_forecasts(measures)
        comparison = _default_comparison(without_variants(measures, but=wanted_games), wanted_games, min_players)

    if not comparison.games:
        raise DataError(
            f"no game is left that {' and '.join(comparison.chosen)} have in common. "
            "Measure the same games in each way."
        )
    _warn_about_agreement(comparison)
    return comparison


def _log_notes(comparison: Comparison) -> None:
    """Log a comparison's notes. A game without a partner gets a warning, as it may only have another name there."""
    for note in comparison.notes:
        log.log(logging.WARNING if note.kind == "no partner" else logging.INFO, "%s", note.text)
    shipped_columns = comparison.shipped_columns()
    if shipped_columns:
        log.info("Figures that were not played here are from the shipped table in: %s", ", ".join(shipped_columns))


def _default_comparison(measures: pd.DataFrame, games: Sequence[str], min_players: int) -> Comparison:
    """Set people's ordering against the best-filled of the other orderings, and log in two lines what is left out."""
    candidates = _default_columns(measures)
    everything = line_up(measures, candidates, games=games, min_players=min_players)
    first, *others = everything.chosen
    first_games = everything.chosen[first].index
    games_shared = {name: len(first_games.intersection(everything.chosen[name].index)) for name in others}
    well_filled = [name for name in others if 2 * games_shared[name] > max(games_shared.values())]
    names = [first, *(well_filled or others)][:DEFAULT_COLUMNS]

    comparison = line_up(measures, [Column.parse(name) for name in names], games=games, min_players=min_players)
    if not games:
        comparison = dataclasses.replace(comparison, games=[game for game in comparison.games if game in first_games])
    for note in comparison.notes:
        if note.kind == "row chosen":
            log.info("%s.", note.text)
    if games:
        measures = measures[measures["game"].isin(games)]
    left_out = _left_out_by_default(comparison, measures, [name for name in others if name not in names])
    if left_out:
        log.info("Left out: %s.", "; ".join(left_out))
    return comparison


def _default_columns(measures: pd.DataFrame) -> list[Column]:
    """List people's best ordering, and then the recommended measures from self-play, or the others if none is stored.

    People's best ordering is by the chess share, and before any verdict by a spread. Without anything from self-play,
    their spreads are set against each other.
    """
    spreads = elo_columns(measures)
    people = [PEOPLE] if PEOPLE.rows(measures)["value"].notna().any() else spreads[:1]
    simulated = recommended_columns(measures) or simulated_columns(measures)
    columns = [*people, *simulated] if simulated else spreads or people
    if not columns:
        methods = ", ".join(sorted(set(measures["method"])))
        raise UsageError(f"name the columns to compare. The database holds: {methods}")
    return columns


def _left_out_by_default(comparison: Comparison, measures: pd.DataFrame, other_columns: Sequence[str]) -> list[str]:
    """Say briefly which games and columns a default comparison lacks. All the first column's games are named."""
    first, *_ = comparison.chosen
    first_games = set(comparison.chosen[first].index)
    all_games = {game for rows in comparison.chosen.values() for game in rows.index}
    without_partner = sorted(first_games - set(comparison.games))
    unranked = sorted(set(Column.parse(first).rows(measures)["game"]) - first_games)
    without_first = sorted(all_games - first_games - {*unranked, *comparison.games})
    clauses = []
    if without_partner:
        clauses.append(f"{listing(without_partner, MOST_NAMED)}, with only {first}")
    if unranked:
        clauses.append(f"{listing(unranked, MOST_NAMED)}, unranked ('ratings compare {first}' says why)")
    if without_first:
        clauses.append(f"{counted(len(without_first), 'game')} without {first} ({listing(without_first, FEW_NAMED)})")
    if other_columns:
        clauses.append(f"{listing(other_columns, FEW_NAMED)}, for lack of games or of room")
    return clauses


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


def _warn_about_agreement(comparison: Comparison) -> None:
    """Warn where the columns' agreement would mislead, or cannot be worked out."""
    rows = pd.concat([rows[rows.index.isin(comparison.games)] for rows in comparison.chosen.values()])
    forecasts = rows[(rows["method"] == FORECAST.method) & by_engines(rows)]
    rated_games = {game.game for game in reference_games()}
    has_seen_its_game = any(
        game in rated_games and FITTED not in details for game, details in forecasts["details"].items()
    )
    if has_seen_its_game and (rows["source"] == SHEPHERD.source).any():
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
