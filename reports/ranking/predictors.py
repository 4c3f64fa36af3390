"""How well each measure from self-play orders games as people's ratings do, overall and within each kind of game."""

from collections.abc import Mapping

import pandas as pd

from ratings_data.catalogue import MEASURES, Family, Ranks, measure_names
from reports.ranking.agreement import rank_correlations
from reports.ranking.columns import SELFPLAY, Column
from reports.ranking.comparison import line_up
from reports.ranking.forecasts import with_fair_forecasts
from reports.ranking.method_info import ONE_PLY, without_variants

BASELINE = "has chance or not"
ALL, WITH_CHANCE, WITHOUT_CHANCE = KINDS = ("all games", "with chance", "without chance")
FEWEST_OF_A_KIND = 8  # games; with fewer, the interval of a rank correlation spans nearly its whole range


def ranking_columns(measures: pd.DataFrame) -> list[Column]:
    """List the stored columns from self-play that rank games, whether by skill or by chance."""
    methods = [name for name in measure_names(Family.SELFPLAY) if MEASURES[name].ranks != Ranks.NOTHING]
    columns = [Column(method, setting, SELFPLAY) for method in methods for setting in ("", ONE_PLY)]
    return [column for column in columns if column.rows(measures)["value"].notna().any()]


def figures_by_game(measures: pd.DataFrame, people: Column, has_chance: Mapping[str, bool]) -> pd.DataFrame:
    """Tabulate people's figure, and then each measure from self-play, for the games of `has_chance` that people played.

    A higher figure always means more skill, so a measure of chance has its sign turned. A game that the forecast was
    fitted to has the forecast that was made without it. The last column, BASELINE, is 1 without chance and else 0.
    """
    measures = with_fair_forecasts(without_variants(measures))
    columns = ranking_columns(measures)
    chosen = line_up(measures, [people, *columns]).chosen
    games = [game for game in chosen[str(people)].index if game in has_chance]
    table = pd.DataFrame({str(people): chosen[str(people)]["value"]}).loc[games]
    for column in columns:
        sign = -1 if MEASURES[column.method].ranks == Ranks.CHANCE else 1
        table[str(column._replace(source=None))] = sign * chosen[str(column)]["value"]
    table[BASELINE] = [0.0 if has_chance[game] else 1.0 for game in games]
    return table


def agreement_by_kind(figures: pd.DataFrame) -> pd.DataFrame:
    """Correlate each measure in a table of `figures_by_game` with people's figure, in each of the KINDS of games.

    The rows are those of `rank_correlations`, indexed by the kind and the measure. A kind has no row for a measure
    that has too few of its games.
    """
    people, *measures = figures.columns
    games_of_kind = {
        ALL: figures,
        WITH_CHANCE: figures[figures[BASELINE] == 0],
        WITHOUT_CHANCE: figures[figures[BASELINE] == 1],
    }
    rows = {
        (kind, measure): rank_correlations(games[[people, measure]])
        for kind, games in games_of_kind.items()
        for measure in measures
        if kind == ALL or games[measure].count() >= FEWEST_OF_A_KIND
    }
    return pd.concat(rows, names=["kind", "measure"]).droplevel(2).drop(columns=["left", "right"])
