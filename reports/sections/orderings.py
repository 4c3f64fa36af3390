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
from reports.ranking.method_info import ENGINES, SHEPHERD, elo_columns, simulated_columns, without_variants
from reports.ranking.plain_names import plain_name
from reports.report_data import ReportData

RHO = "\N{GREEK SMALL LETTER RHO}"
STRONG = 0.75  # the least rho of a strong agreement
MODERATE = 0.5
MOVERS_DRAWN = 5  # the games that stand out in the slope chart
MOVERS_NAMED = 3  # the games that the answer names

# The predictors of people's ordering.
ALL_GAMES = "self-play"
NO_CHANCE = "self-play, in the games without chance"
BASELINE = "merely knowing which games have chance"

NOT_KNOWN = (
    f"Whether self-play orders games as people's ratings do is not known yet: that takes {FEWEST_GAMES} games or "
    "more that were measured in both ways, and that differ. 'ratings study' measures them."
)


def section(data: ReportData) -> Section:
    """Compare the best ordering from self-play with the best from people, and then every measure with every other."""
    measures = without_variants(data.measures)
    people = elo_columns(measures)
    simulated = simulated_columns(measures)
    answer, headline = _first_headline(data, people, simulated)

    of_chance = [Column(method, source=SELFPLAY) for method in measure_names(Family.SELFPLAY, ranks=Ranks.CHANCE)]
    all_columns = [*people, *simulated, *(column for column in of_chance if len(data.rows(column)))]
    parts = [answer, *headline, *_overview(data), *_agreement_of_all(data, all_columns)]
    return Section("orderings", "People against other measures", parts)


def in_figures(pair: pd.Series) -> str:
    """Write a row of `rank_correlations` as rho with its interval, for the middle of a sentence."""
    return f"{RHO} = {pair['spearman']:.2f}, interval {pair['low']:.2f} to {pair['high']:.2f}"


def in_words(pair: pd.Series) -> str:
    """Say how strong the agreement in a row of `rank_correlations` is. One that could be chance is called no more."""
    if pair["p_value"] > SIGNIFICANCE or pair["low"] <= 0 <= pair["high"]:
        return "cannot be told from none"
    if pair["spearman"] >= STRONG:
        return "is strong"
    if pair["spearman"] >= MODERATE:
        return "is moderate"
    if pair["spearman"] > 0:
        return "is weak"
    return "is reversed"


def _first_headline(data: ReportData, people: Sequence[Column], simulated: Sequence[Column]) -> tuple[str, list[Part]]:
    """Return the answer and its grounds, from the first two columns that have enough games in common."""
    for engine_column, people_column in itertools.product(simulated, people):
        ordering = data.lined_up([people_column, engine_column]).ordering()
        if len(ordering) and rank_correlations(values_of(ordering))["spearman"].notna().all():
            return _headline(data, ordering, people_column, engine_column)
    return NOT_KNOWN, []


def _headline(data: ReportData, ordering: pd.DataFrame, people: Column, engines: Column) -> tuple[str, list[Part]]:
    moves = moves_in(ordering, str(people), str(engines))
    # In the figures, people's measure is `x` and the engines' is `y`.
    headings = ["game", *(axis + suffix for axis in "xy" for suffix in SUFFIXES)]
    points = ordering.drop(columns=SHIPPED, errors="ignore").set_axis(headings, axis=1)
    points["chance"] = [game in data.traits and data.traits[game].chance for game in points["game"]]
    points["moved"] = points["game"].isin(moves.index[:MOVERS_DRAWN])

    predictors = _predictors(data, points, people, engines)
    command = compare_command([people, engines])
    remark = shipped.remark(data.rows(engines).reindex(points["game"]))
    arguments = (points, plain_name(str(people)), plain_name(str(engines)))
    slope_caption = f"The games in order of the {people} and of the {engines}, with their values.{remark}"
    scatter_caption = f"The {engines} against the {people}, with intervals.{remark}"
    parts: list[Part] = [
        f"Spearman's {RHO} is 1 where two measures order their common games alike, and 0 where "
        "they are unrelated. Its interval takes these games as a sample of all games. "
        "Dice, cards and hidden information count as chance.",
        TableBlock("headline", f"How well the {engines} predicts the {people}.{remark}", predictors.reset_index()),
        Plot("slope", slope_caption, many_games.slope, arguments, command),
        Plot("scatter", scatter_caption, many_games.scatter, arguments, command),
    ]
    if len(moves):
        table = moves.set_axis([f"rank by {people}", f"rank by {engines}", "places, at least"], axis=1).reset_index()
        caption = "The games that move, wherever their values lie within the intervals."
        parts.append(TableBlock("moves", caption, table, command))
    return _answer(predictors, list(moves.index[:MOVERS_NAMED]), people, engines) + remark, parts


def _predictors(data: ReportData, points: pd.DataFrame, people: Column, engines: Column) -> pd.DataFrame:
    """Tabulate how well each predictor agrees with people.

    Self-play over all games comes first. Where only some games have chance, self-play among the others follows, and
    then the baseline.
    """

    def correlation(values: pd.DataFrame, command: str) -> pd.DataFrame:
        return rank_correlations(values).drop(columns=["left", "right"]).assign(command=command)

    rows = {ALL_GAMES: correlation(points[["x", "y"]], compare_command([people, engines], "--agreement"))}
    known = points[points["game"].isin(list(data.traits))]
    without_chance = known[~known["chance"]]
    if 0 < len(without_chance) < len(known):
        command = compare_command([people, engines], "--agreement", games=without_chance["game"])
        rows[NO_CHANCE] = correlation(without_chance[["x", "y"]], command)
        lacks_chance = (~known["chance"]).astype(float)
        rows[BASELINE] = correlation(known[["x"]].assign(y=lacks_chance), "ratings report")
    return pd.concat(rows, names=["predictor"]).droplevel(1)


def _answer(predictors: pd.DataFrame, movers: list[str], people: Column, engines: Column) -> str:
    pairs = dict(predictors.dropna(subset="spearman").iterrows())
    overall = pairs[ALL_GAMES]
    text = (
        f"The agreement of the {engines} in self-play with people's {people} {in_words(overall)} over "
        f"{counted(overall['n'], 'game')}: {in_figures(overall)}."
    )
    if NO_CHANCE in pairs:
        pair = pairs[NO_CHANCE]
        text += f" Among the {pair['n']} without chance it {in_words(pair)}: {in_figures(pair)}."
    if BASELINE in pairs:
        baseline = pairs[BASELINE]["spearman"]
        text += f" Merely knowing which games have chance gives {baseline:.2f}"
        if overall["spearman"] <= baseline:
            text += ", so self-play does no better than that."
        elif overall["low"] <= baseline:
            text += ", which lies within self-play's interval."
        else:
            text += "."
    if people == SHEPHERD and engines == ENGINES:
        text += " The engines were chosen with some of these figures in view, so other games may agree less."
    if movers:
        text += f" The two differ most on {listing(movers)}."
    return text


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
