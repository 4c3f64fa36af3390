"""The section that sets people's orderings of games against those from self-play, and shows how all measures agree."""

import itertools
from collections.abc import Sequence

import pandas as pd

from ratings_data.catalogue import Family, Ranks, measure_names
from reports.confidence import SIGNIFICANCE
from reports.document import Notes, Part, Plot, Section, TableBlock, compare_command, counted, listing
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.agreement import FEWEST_GAMES, rank_correlations
from reports.ranking.columns import SELFPLAY, SHIPPED, Column
from reports.ranking.comparison import SUFFIXES, moves_in, pairs_of, values_of
from reports.ranking.method_info import elo_columns, simulated_columns, without_variants
from reports.ranking.plain_names import plain_name
from reports.report_data import ReportData

RHO = "\N{GREEK SMALL LETTER RHO}"
STRONG = 0.75  # the least rho of a strong agreement
MODERATE = 0.5
MOVERS_DRAWN = 5  # the games that stand out in the slope chart
MOVERS_NAMED = 3  # the games that the answer names


def section(data: ReportData) -> Section:
    """Draw the engines' ordering against people's, and then compare every measure with every other."""
    measures = without_variants(data.measures)
    people = elo_columns(measures)
    simulated = simulated_columns(measures)
    of_chance = [Column(method, source=SELFPLAY) for method in measure_names(Family.SELFPLAY, ranks=Ranks.CHANCE)]
    all_columns = [*people, *simulated, *(column for column in of_chance if len(data.rows(column)))]
    parts = [*_first_headline(data, people, simulated), *_overview(data), *_agreement_of_all(data, all_columns)]
    return Section("orderings", "People against other measures", parts)


def in_figures(pair: pd.Series) -> str:
    """Write a row of `rank_correlations` as rho with its interval, for the middle of a sentence."""
    return f"{RHO} = {pair['spearman']:.2f}, interval {pair['low']:.2f} to {pair['high']:.2f}"


def is_told_from_none(pair: pd.Series) -> bool:
    """Tell whether the agreement or disagreement in a row of `rank_correlations` is more than luck would give."""
    return bool(pair["p_value"] <= SIGNIFICANCE and not pair["low"] <= 0 <= pair["high"])


def in_words(pair: pd.Series) -> str:
    """Say how strong the agreement in a row of `rank_correlations` is. One that could be chance is called no more."""
    if not is_told_from_none(pair):
        return "cannot be told from none"
    if pair["spearman"] >= STRONG:
        return "is strong"
    if pair["spearman"] >= MODERATE:
        return "is moderate"
    if pair["spearman"] > 0:
        return "is weak"
    return "is reversed"


def _first_headline(data: ReportData, people: Sequence[Column], simulated: Sequence[Column]) -> list[Part]:
    """Compare the first two columns that have enough games in common, game by game."""
    for engine_column, people_column in itertools.product(simulated, people):
        ordering = data.lined_up([people_column, engine_column]).ordering()
        if len(ordering) and rank_correlations(values_of(ordering))["spearman"].notna().all():
            return _headline(data, ordering, people_column, engine_column)
    return []


def _headline(data: ReportData, ordering: pd.DataFrame, people: Column, engines: Column) -> list[Part]:
    moves = moves_in(ordering, str(people), str(engines))
    # In the figures, people's measure is `x` and the engines' is `y`.
    headings = ["game", *(axis + suffix for axis in "xy" for suffix in SUFFIXES)]
    points = ordering.drop(columns=SHIPPED, errors="ignore").set_axis(headings, axis=1)
    points["chance"] = [game in data.traits and data.traits[game].chance for game in points["game"]]
    points["moved"] = points["game"].isin(moves.index[:MOVERS_DRAWN])

    pair = rank_correlations(points[["x", "y"]]).iloc[0]
    text = (
        f"The agreement of the {engines} in self-play with people's {people} {in_words(pair)} over "
        f"{counted(pair['n'], 'game')}: {in_figures(pair)}."
    )
    if len(moves):
        text += f" The two differ most on {listing(moves.index[:MOVERS_NAMED])}."
    command = compare_command([people, engines])
    remark = shipped.remark(data.rows(engines).reindex(points["game"]))
    arguments = (points, plain_name(str(people)), plain_name(str(engines)))
    slope_caption = f"The games in order of the {people} and of the {engines}, with their values.{remark}"
    scatter_caption = f"The {engines} against the {people}, with intervals.{remark}"
    parts: list[Part] = [
        text + remark,
        Plot("slope", slope_caption, many_games.slope, arguments, command),
        Plot("scatter", scatter_caption, many_games.scatter, arguments, command),
    ]
    if len(moves):
        table = moves.set_axis([f"rank by {people}", f"rank by {engines}", "places, at least"], axis=1).reset_index()
        caption = "The games that move, wherever their values lie within the intervals."
        parts.append(TableBlock("moves", caption, table, command))
    return parts


def _overview(data: ReportData) -> list[Part]:
    overview = data.overview
    notes = Notes([note.text for note in overview.notes])
    if not overview.games:
        return [notes]
    command = compare_command(overview.chosen, games=overview.games)
    parts: list[Part] = [
        "Each cell has the rank among the games shown, with 1 for the most skill, then the value and its interval. "
        "Games that share a rank, marked =, cannot be told apart: all their intervals overlap. Published "
        "spreads come without intervals, so they are taken as they stand.",
        TableBlock("ordering", "The orderings.", overview.ordering(), command),
        notes,
    ]
    return [Section("ordering", "The orderings", parts)]


def _agreement_of_all(data: ReportData, columns: list[Column]) -> list[Part]:
    if len(columns) < 2:
        return []
    comparison = data.lined_up(columns)
    pairs = pairs_of(comparison.ordering())
    if pairs["spearman"].isna().all():
        return [f"No two measures have {FEWEST_GAMES} games in common, so there is no agreement to show."]
    caption = (
        f"Spearman's {RHO} of each two measures over their common games: blue where they agree, red "
        f"where they disagree, in brackets where p is above {SIGNIFICANCE}, and blank where there is none."
        + shipped.remark(*comparison.chosen.values())
    )
    cells = pairs[["left", "right"]].map(plain_name).join(pairs[["spearman", "p_value"]])
    command = compare_command(columns, "--agreement", games=comparison.games)
    parts: list[Part] = [
        Plot("agreement", caption, many_games.matrix, (cells,)),
        TableBlock("agreement", "Each two measures, with the games that move most", pairs, command, folded=True),
        Notes([note.text for note in comparison.notes if note not in data.overview.notes]),
    ]
    return [Section("agreement", "The agreement of all methods", parts)]
