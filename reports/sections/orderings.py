"""Elo-based against simulation-based orderings, and the agreement of all methods."""

import itertools

import pandas as pd

from reports.document import Notes, Part, Plot, Section, TableBlock, compare_command, counted, listing
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.agreement import FEWEST_GAMES, agreement
from reports.ranking.columns import SELFPLAY, SHIPPED, Column
from reports.ranking.comparison import PARTS, moves_in, pairs_of
from reports.ranking.method_info import (
    CHANCE,
    ENGINES,
    SHEPHERD,
    elo_columns,
    simulated_columns,
    without_variants,
)
from reports.ranking.plain_names import plain_name
from reports.report_data import ReportData

RHO = "\N{GREEK SMALL LETTER RHO}"
MOST_MOVED = 5
STRONG, MODERATE = 0.75, 0.5
ALL, NO_CHANCE, BASELINE = (
    "self-play",
    "self-play, in the games without chance",
    "merely knowing which games have chance",
)


def section(data: ReportData) -> Section:
    measures = without_variants(data.measures)
    elo, simulated = elo_columns(measures), simulated_columns(measures)
    parts: list[Part] = []
    answer = (
        f"Whether self-play orders games as people's ratings do is not known yet: that takes {FEWEST_GAMES} games or "
        "more that were measured in both ways, and that differ. 'ratings study' measures them."
    )
    for right, left in itertools.product(simulated, elo):
        ordering = data.lined_up([left, right]).ordering()
        if len(ordering) and pairs_of(ordering)["spearman"].notna().all():
            answer, parts = _headline(data, ordering, left, right)
            break
    chance = [Column(method, source=SELFPLAY) for method in CHANCE]
    everything = [*elo, *simulated, *(column for column in chance if len(data.rows(column)))]
    parts = [*(parts or [answer]), *_overview(data), *_all_methods(data, everything)]
    return Section("orderings", "People against other measures", parts, [answer])


def in_figures(pair: pd.Series) -> str:
    """A row of agreement, for the middle of a sentence."""
    return f"{RHO} = {pair['spearman']:.2f}, interval {pair['low']:.2f} to {pair['high']:.2f}"


def in_words(pair: pd.Series) -> str:
    """How strong an agreement is. One that could be chance is not called anything more."""
    if pair["p_value"] > 0.05 or pair["low"] <= 0 <= pair["high"]:
        return "cannot be told from none"
    rho = pair["spearman"]
    return (
        "is strong" if rho >= STRONG else "is moderate" if rho >= MODERATE else "is weak" if rho > 0 else "is reversed"
    )


def _headline(data: ReportData, ordering: pd.DataFrame, left: Column, right: Column) -> tuple[str, list[Part]]:
    x, y = str(left), str(right)
    rows = ordering.drop(columns=SHIPPED, errors="ignore").set_axis(
        ["game", *(axis + part for axis in "xy" for part in PARTS)], axis=1
    )
    rows["chance"] = [game in data.traits and data.traits[game].chance for game in rows["game"]]
    moved = moves_in(ordering, x, y)
    rows["moved"] = rows["game"].isin(moved.index[:MOST_MOVED])
    checks, command = _checks(data, rows, x, y), compare_command([x, y])
    names = plain_name(x), plain_name(y)
    label = shipped.label(data.rows(right).reindex(rows["game"]))
    parts: list[Part] = [
        f"Spearman's {RHO} is 1 where two measures order their common games alike, and 0 where "
        "they are unrelated. Its interval takes these games as a sample of all games. "
        "Dice, cards and hidden information count as chance.",
        TableBlock("headline", f"How well the {y} predicts the {x}.{label}", checks.reset_index()),
        Plot(
            "slope",
            f"The games in order of the {x} and of the {y}, with their values.{label}",
            many_games.slope,
            (rows, *names),
            command,
        ),
        Plot(
            "scatter", f"The {y} against the {x}, with intervals.{label}", many_games.scatter, (rows, *names), command
        ),
    ]
    if len(moved):
        frame = moved.set_axis([f"rank by {x}", f"rank by {y}", "places, at least"], axis=1).reset_index()
        caption = "The games that move, wherever their values lie within the intervals."
        parts.append(TableBlock("moves", caption, frame, command))
    return _answer(checks, list(moved.index[:3]), x, y) + label, parts


def _checks(data: ReportData, rows: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """The agreement over all games; and where some have chance, that among the rest, and that of the baseline."""
    known = rows[rows["game"].isin(list(data.traits))]
    plain = known[~known["chance"]]
    samples = {ALL: (rows[["x", "y"]], compare_command([x, y], "--agreement"))}
    if 0 < len(plain) < len(known):
        samples[NO_CHANCE] = (plain[["x", "y"]], compare_command([x, y], "--agreement", games=plain["game"]))
        samples[BASELINE] = (known[["x"]].assign(y=1.0 - known["chance"]), "ratings report")
    found = {name: agreement(values).assign(command=command) for name, (values, command) in samples.items()}
    return pd.concat(found, names=["predictor"]).droplevel(1).drop(columns=["left", "right"])


def _answer(checks: pd.DataFrame, moved: list[str], x: str, y: str) -> str:
    whole, known = checks.iloc[0], checks.dropna(subset="spearman")
    text = (
        f"The agreement of the {y} in self-play with people's {x} {in_words(whole)} over "
        f"{counted(whole['n'], 'game')}: {in_figures(whole)}."
    )
    for name, pair in known.iterrows():
        if name == NO_CHANCE:
            text += f" Among the {pair['n']} without chance it {in_words(pair)}: {in_figures(pair)}."
        elif name == BASELINE:
            text += f" Merely knowing which games have chance gives {pair['spearman']:.2f}"
            if whole["spearman"] <= pair["spearman"]:
                text += ", so self-play does no better than that."
            else:
                text += ", which lies within self-play's interval." if whole["low"] <= pair["spearman"] else "."
    if (x, y) == (str(SHEPHERD), str(ENGINES)):
        text += " The engines were chosen with some of these figures in view, so other games may agree less."
    return text + (f" The two differ most on {listing(moved)}." if moved else "")


def _overview(data: ReportData) -> list[Part]:
    overview = data.overview
    if not overview.games:
        return [Notes(overview.notes)]
    parts: list[Part] = [
        "Each cell has the rank among the games shown, with 1 for the most skill, then the value and its interval. "
        "Games that share a rank, marked =, cannot be told apart: all their intervals overlap. Published "
        "spreads come without intervals, so they are taken as they stand.",
        TableBlock("ordering", "The orderings.", overview.ordering(), compare_command([], games=overview.games)),
        Notes(overview.notes),
    ]
    return [Section("ordering", "The orderings", parts)]


def _all_methods(data: ReportData, columns: list[Column]) -> list[Part]:
    if len(columns) < 2:
        return []
    comparison = data.lined_up(columns)
    pairs = pairs_of(comparison.ordering())
    if pairs["spearman"].isna().all():
        return [f"No two measures have {FEWEST_GAMES} games in common, so there is no agreement to show."]
    caption = (
        f"Spearman's {RHO} of each two measures over their common games: blue where they agree, red "
        "where they disagree, in brackets where p is above 0.05, and blank where there is none."
        + shipped.label(*comparison.chosen.values())
    )
    command = compare_command(columns, "--agreement", games=comparison.games)
    parts: list[Part] = [
        Plot(
            "agreement",
            caption,
            many_games.matrix,
            (pairs[["left", "right"]].map(plain_name).join(pairs[["spearman", "p_value"]]),),
        ),
        TableBlock("agreement", "Each two measures, with the games that move most", pairs, command, folded=True),
        Notes([note for note in comparison.notes if note not in data.overview.notes]),
    ]
    return [Section("agreement", "The agreement of all methods", parts)]
