"""The section that puts all games on a scale from chance to skill.

People's results go by their chess share. The engines' spreads are set against that of engine chess.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ratings_data.catalogue import MEASURES, Ranks, measure_names
from reports.document import Notes, Part, Plot, Section, TableBlock, compare_command, counted, estimates, listing, slug
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.columns import by_engines, verdicts_in
from reports.ranking.method_info import AGT, CHESS_SHARE, ENGINES, SHEPHERD, of_people, without_variants
from reports.ranking.plain_names import plain_name
from reports.ranking.ranks import bounds
from reports.report_data import ReportData

LOADED_POOLS = "loaded pools"
SERIES = (SHEPHERD.source, AGT.source, LOADED_POOLS)  # the kinds of people's results, the best first
HALF_SKILL = "skill=0.5"  # the setting of a pool in which half the results are replaced at random
NO_SKILL = "skill=0"
MOST_NAMED = 5  # games in a sentence of the answer
OUTCOME_WORDS = {"skill": "mostly skill", "chance": "mostly chance", "undecided": "undecided"}
INTRODUCTION = (
    "x%-chess keeps that share of chess results and flips a coin for the rest. A game's chess share is the x at "
    "which x%-chess spreads ratings as far as the game does, so the noise floor of a pure coin flip is 0, and a "
    "game as wide as chess or wider is 1. The verdict is skill or chance where the whole interval lies on one side "
    "of 50%-chess. The spread of engines reflects the choice of engines, so it has its own panel and its own lines."
)


class Chart(NamedTuple):
    """One of the two charts of the scale. `ends` says what the two ends of its axis stand for."""

    name: str
    is_for_games_without_chance: bool
    caption: str
    ends: str


CHARTS = (
    Chart("scale", False, "Games with chance, and any whose rules are not known here.", "← chance      skill →"),
    Chart(
        "scale-without-chance",
        True,
        "Games without chance. However low one stands, it is no game of chance: its players differ little, "
        "or the measure fails to tell them apart.",
        "← players alike      far apart →",
    ),
)


class EngineScale(NamedTuple):
    """The engines' spreads as `game, value, low, high`, their unit, and the lines to judge them by."""

    rows: pd.DataFrame
    unit: str
    lines: dict[str, float]


def section(data: ReportData) -> Section:
    """Draw the scale, and tabulate the verdicts and the spreads behind it."""
    shares = chess_shares(data.measures)
    spreads = data.rows(ENGINES)
    engines = _against_engine_chess(spreads, data.measures)

    parts: list[Part] = [INTRODUCTION, *_charts(data, shares, spreads, engines)]
    if len(shares):
        parts.append(TableBlock("verdicts", "Verdicts on people's results", _verdict_table(shares), folded=True))
    if len(spreads):
        table = _engine_table(spreads, engines)
        command = compare_command([ENGINES])
        parts.append(TableBlock("selfplay-spreads", "Spreads in self-play", table, command, folded=True))
    parts.append(Notes(_notes(data, shares)))
    parts += _spread_charts(data, shares)

    answers = [*_findings_on_people(shares), *_findings_on_engines(spreads, data.measures)]
    if not answers:
        answers = ["No game has been set against 50%-chess yet. 'ratings study' or 'ratings verdict' does that."]
    return Section("scale", "From chance to skill", parts, answers)


def chess_shares(measures: pd.DataFrame) -> pd.DataFrame:
    """Select one verdict on a single match for each pool of people and each published game, the best source first.

    The measure rows gain the columns `verdict`, which holds the `Verdict`; its `outcome` and `spread`; `origin`, which
    is the pool or else the source; and `series`, which is one of `SERIES`.
    """
    rows = measures[(measures["method"] == CHESS_SHARE) & ~by_engines(measures) & measures["value"].notna()]
    verdicts = verdicts_in(rows)
    rows = rows.assign(
        verdict=pd.Series(verdicts, rows.index, object),
        outcome=[verdict.outcome for verdict in verdicts],
        spread=pd.Series([verdict.spread for verdict in verdicts], rows.index, float),
        origin=rows["pool"].fillna(rows["source"]),
        series=rows["source"].where(rows["pool"].isna(), LOADED_POOLS),
    )
    rows = rows.loc[[verdict.series == 1 for verdict in verdicts]]
    rows = rows.sort_values("setting", kind="stable").drop_duplicates(["game", "origin"])  # the default comes first
    rows = rows.sort_values(["value", "spread"], ascending=False)
    return rows.sort_values("series", key=lambda series: series.map(SERIES.index), kind="stable")


def _against_engine_chess(spreads: pd.DataFrame, measures: pd.DataFrame) -> EngineScale:
    """Give the engines' spreads as multiples of that of chess, if chess has one. Its error widens their intervals."""
    rows = spreads[["value", "low", "high"]].assign(game=spreads.index)
    values = rows["value"]
    chess = values.get("chess", 0)
    if not chess > 0:
        return EngineScale(rows, "Spread, in Elo", {})

    low, high = bounds(rows)
    ratios = values / chess
    # A ratio would be lower if chess lay at the top of its interval, and higher if it lay at the bottom.
    fall_from_chess = 1 - chess / high["chess"]
    rise_from_chess = chess / low["chess"] - 1 if low["chess"] > 0 else np.nan
    ratio_low = ratios - np.hypot((values - low) / chess, ratios * fall_from_chess)
    ratio_high = ratios + np.hypot((high - values) / chess, ratios * rise_from_chess)
    is_chess = rows["game"] == "chess"
    rows = rows.assign(
        value=ratios, low=ratio_low.clip(0).mask(is_chess), high=ratio_high.replace(np.inf, np.nan).mask(is_chess)
    )
    lines = {
        "50%-chess": float(_diluted_chess(measures, HALF_SKILL)["value"].max() / chess),
        "noise floor": float(_diluted_chess(measures, NO_SKILL)["value"].max() / chess),
    }
    return EngineScale(rows, "Spread, as a multiple of engine chess's", lines)


def _diluted_chess(measures: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Select the spread of the engines' chess with some of its results replaced at random."""
    rows = ENGINES._replace(setting=setting).rows(measures)
    return rows[rows["game"] == "chess"].dropna(subset="value")


def _charts(data: ReportData, shares: pd.DataFrame, spreads: pd.DataFrame, engines: EngineScale) -> list[Plot]:
    without_chance = [game for game, traits in data.traits.items() if not traits.chance]
    plots = []
    for chart in CHARTS:
        people_rows = shares[shares["game"].isin(without_chance) == chart.is_for_games_without_chance]
        engine_rows = engines.rows[engines.rows["game"].isin(without_chance) == chart.is_for_games_without_chance]
        by_people = people_rows.drop_duplicates("game").sort_values("value", ascending=False, kind="stable")["game"]
        by_selfplay = engine_rows.sort_values("value", ascending=False)["game"]
        games = list(dict.fromkeys([*by_people, *by_selfplay]))
        if games:
            points = people_rows[["game", "value", "low", "high"]].assign(series=people_rows["series"].map(plain_name))
            caption = chart.caption + shipped.remark(spreads.loc[engine_rows.index])
            arguments = (games, points, engine_rows, engines.unit, engines.lines, chart.ends)
            plots.append(Plot(chart.name, caption, many_games.scale, arguments))
    return plots


def _findings_on_people(shares: pd.DataFrame) -> list[str]:
    """Write a finding for each source. Where the sources contradict each other on a game, say so and prefer none."""
    findings = []
    for series, rows in shares.groupby("series", sort=False):
        if series == LOADED_POOLS:
            findings.append(f"Of the {counted(len(rows), 'pool')} loaded and judged here, {_tally(rows, 'origin')}.")
            continue
        finding = f"By people's results ({series}), of {counted(len(rows), 'game')}, {_tally(rows, 'game')}."
        cautions = rows["verdict"].iloc[0].sentences
        if cautions and (rows["outcome"] == "undecided").all():
            first_sentence = cautions[0].partition(". ")[0]
            finding += f" {first_sentence}."
        findings.append(finding)

    for game, rows in shares[shares["outcome"] != "undecided"].groupby("game"):
        if rows["outcome"].nunique() > 1:
            sides = [
                f"{OUTCOME_WORDS[str(outcome)]} by {listing(side['origin'])}"
                for outcome, side in rows.groupby("outcome")
            ]
            findings.append(f"The evidence on {game} disagrees: it is {', and '.join(sides)}.")
    return findings


def _tally(rows: pd.DataFrame, name_column: str) -> str:
    """Count the rows with each outcome, and name a few of them."""
    clauses = []
    for outcome, words in OUTCOME_WORDS.items():
        names = list(rows[rows["outcome"] == outcome][name_column])
        if names:
            verb = "is" if len(names) == 1 else "are"
            clauses.append(f"{len(names)} {verb} {words} ({listing(names, MOST_NAMED)})")
    return "; ".join(clauses)


def _findings_on_engines(spreads: pd.DataFrame, measures: pd.DataFrame) -> list[str]:
    half_chess = _diluted_chess(measures, HALF_SKILL)
    if half_chess.empty or spreads.empty:
        return []
    low, high = bounds(spreads.sort_values("value"))
    line_low, line_high = bounds(half_chess)
    above = list(low.index[low > line_high.max()])
    below = list(high.index[high < line_low.min()])
    finding = (
        f"In self-play, engines spread clearly further than in their own 50%-chess in {len(above)} of "
        f"{counted(len(spreads), 'game')}, and clearly less far in {len(below)}"
    )
    if below:
        finding += f" ({listing(below, MOST_NAMED)})"
    return [f"{finding}.{shipped.remark(spreads, half_chess)}"]


def _verdict_table(shares: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "game": game,
            "from": origin,
            "method": verdict.method,
            "spread": verdict.spread,
            "noise floor": verdict.floor,
            "50%-chess": verdict.half_chess,
            "chess share": verdict.share,
            "chess share low": verdict.low,
            "chess share high": verdict.high,
            "verdict": verdict.outcome,
            "command": details["command"],
        }
        for game, origin, verdict, details in shares[["game", "origin", "verdict", "details"]].values
    )


def _engine_table(spreads: pd.DataFrame, engines: EngineScale) -> pd.DataFrame:
    table = pd.DataFrame({"game": engines.rows["game"], **estimates("spread", spreads), "players": spreads["n"]})
    if engines.lines:
        table = table.assign(**estimates("relative to chess", engines.rows))
    table = table.assign(**shipped.marks({"spread": spreads}, table.index))
    return table.sort_values("spread", ascending=False)


def _notes(data: ReportData, shares: pd.DataFrame) -> list[str]:
    """List what each source's benchmark assumes, its cautions, and what is missing from the scale."""
    first_verdicts = shares.drop_duplicates("origin")[["origin", "verdict"]].values
    notes = [f"For {origin}, the benchmark is {verdict.assumed}" for origin, verdict in first_verdicts]
    for origin, verdict in first_verdicts:
        notes += [f"Caution for {origin}: {sentence.removesuffix('.')}" for sentence in verdict.sentences]

    pools = set(data.measures[of_people(data.measures)]["pool"])
    unjudged = sorted(pools - set(shares["pool"]))
    if unjudged:
        notes.append(f"Not on the scale, for lack of a chess share from 'ratings verdict': {', '.join(unjudged)}")

    spreads = data.measures[data.measures["method"] == ENGINES.method]
    unusual = sorted(set(spreads["game"]) - set(without_variants(ENGINES.rows(spreads))["game"]))
    if unusual:
        notes.append(
            f"Not on the scale, as variants or as played by other engines than the usual: {', '.join(unusual)}"
        )
    return notes + [note.text for note in data.lined_up([ENGINES]).notes]


def _spread_charts(data: ReportData, shares: pd.DataFrame) -> list[Plot]:
    """Make a bar chart for each kind of spread from each source of people's results. Different kinds share no scale."""
    measures = data.measures
    is_spread = measures["method"].isin(measure_names(ranks=Ranks.SPREAD)) & ~by_engines(measures)
    is_default_or_diluted = measures["setting"].str.fullmatch(r"(skill=[\d.e-]+)?")
    spreads = measures[is_spread & is_default_or_diluted].dropna(subset="value")
    plots = []
    for (source, method), rows in spreads.groupby(["source", "method"]):
        labels = list(map(_bar_label, rows["pool"].fillna(rows["game"]), rows["setting"]))
        bars = rows[["value", "low", "high"]].assign(label=labels).set_index("label", drop=False)
        lines = {}
        published_verdicts = shares[shares["series"] == source]["verdict"]
        if len(published_verdicts):  # all the games of a published table are judged by one curve
            verdict = published_verdicts.iloc[0]
            lines = {"50%-chess": verdict.half_chess, "noise floor": verdict.floor}
        column = f"{method}@{source}"
        origin = "published without intervals" if source in data.citations else "measured here"
        caption = f"The {column} is {MEASURES[str(method)].meaning}, {origin}. Compare spreads only within one chart."
        arguments = (bars, plain_name(column), lines)
        plots.append(Plot(slug(f"spreads-{method}-{source}"), caption, many_games.spread_bars, arguments))
    return plots


def _bar_label(name: str, setting: str) -> str:
    if not setting:
        return name
    share_kept = float(setting.removeprefix("skill="))
    return f"{name} at {share_kept:.0%} skill"
