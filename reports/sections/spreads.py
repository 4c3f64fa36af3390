"""The section on spreads of skill in Elo points: among engines, and by each measure of people's results."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ratings_data.catalogue import MEASURES, Ranks, measure_names
from reports.document import Notes, Part, Plot, Section, TableBlock, compare_command, counted, estimates, listing, slug
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.columns import Column, by_engines, verdicts_in
from reports.ranking.evidence import trusted
from reports.ranking.method_info import CHESS_SHARE, ENGINES, without_variants
from reports.ranking.plain_names import plain_name
from reports.ranking.ranks import bounds
from reports.report_data import ReportData

HALF_SKILL = "skill=0.5"  # the setting of a pool in which half the results are replaced at random
NO_SKILL = "skill=0"
MOST_NAMED = 5  # games in a sentence
MOST_BARS = 60  # a source with more spreads gets no chart
INTRODUCTION = (
    "A chess share comes from a spread, in Elo points. Each way of measuring a spread has its own scale, so compare "
    "spreads only within one chart. That among engines also reflects the choice of engines."
)


class EngineScale(NamedTuple):
    """The engines' spreads as `game, value, low, high`, their unit, and the lines to judge them by."""

    rows: pd.DataFrame
    unit: str
    lines: dict[str, float]


def section(data: ReportData) -> Section:
    """Draw and tabulate the engines' spreads, and draw each kind of spread among people."""
    parts: list[Part] = [INTRODUCTION]
    spreads = data.rows(ENGINES)
    if len(spreads):
        engines = _against_engine_chess(spreads, data.measures)
        table = _engine_table(spreads, engines)
        parts += [
            *_findings_on_engines(spreads, data.measures),
            _engine_chart(spreads, engines),
            TableBlock("selfplay-spreads", "Spreads in self-play", table, compare_command([ENGINES]), folded=True),
        ]
    parts += [Notes(_notes(data)), *_spread_charts(data)]
    return Section("spreads", "The spreads behind the shares", parts)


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


def _engine_chart(spreads: pd.DataFrame, engines: EngineScale) -> Plot:
    caption = "The spread among engines. A game without chance is no game of chance, however low it stands."
    rows = engines.rows.sort_values("value", ascending=False)
    arguments = (rows, engines.unit, engines.lines)
    return Plot("selfplay-spreads", caption + shipped.remark(spreads), many_games.engine_spreads, arguments)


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


def _engine_table(spreads: pd.DataFrame, engines: EngineScale) -> pd.DataFrame:
    table = pd.DataFrame({"game": engines.rows["game"], **estimates("spread", spreads), "players": spreads["n"]})
    if engines.lines:
        table = table.assign(**estimates("relative to chess", engines.rows))
    table = table.assign(**shipped.marks({"spread": spreads}, table.index))
    return table.sort_values("spread", ascending=False)


def _notes(data: ReportData) -> list[str]:
    """List the engines' spreads that are not shown."""
    notes = [note.text for note in data.lined_up([ENGINES]).notes]
    spreads = data.measures[data.measures["method"] == ENGINES.method]
    unusual = sorted(set(spreads["game"]) - set(without_variants(ENGINES.rows(spreads))["game"]))
    if unusual:
        notes.append(f"Not shown, as variants or as played by other engines than the usual: {', '.join(unusual)}")
    return notes


def _spread_charts(data: ReportData) -> list[Plot]:
    """Make a bar chart for each kind of spread from each source of people's results. Different kinds share no scale."""
    measures = data.measures
    is_spread = measures["method"].isin(measure_names(ranks=Ranks.SPREAD)) & ~by_engines(measures)
    is_default_or_diluted = measures["setting"].str.fullmatch(r"(skill=[\d.e-]+)?")
    plots = []
    for (source, method), rows in trusted(measures[is_spread & is_default_or_diluted]).groupby(["source", "method"]):
        if len(rows) > MOST_BARS:
            continue
        labels = list(map(_bar_label, rows["pool"].fillna(rows["game"]), rows["setting"]))
        bars = rows[["value", "low", "high"]].assign(label=labels).set_index("label", drop=False)
        column = f"{method}@{source}"
        origin = "published without intervals" if source in data.citations else "measured here"
        caption = f"The {column} is {MEASURES[str(method)].meaning}, {origin}."
        arguments = (bars, plain_name(column), _published_lines(measures, str(source)))
        name = slug(f"spreads-{method}-{source}")
        plots.append(Plot(name, caption, many_games.spread_bars, arguments, has_files=False))
    return plots


def _published_lines(measures: pd.DataFrame, source: str) -> dict[str, float | None]:
    """Return the spreads that all the games of a published table were judged by, if they have been."""
    rows = Column(CHESS_SHARE, source=source).rows(measures).dropna(subset="value")
    verdicts = verdicts_in(rows[rows["pool"].isna()].head(1))
    if not verdicts:
        return {}
    return {"50%-chess": verdicts[0].half_chess, "noise floor": verdicts[0].floor}


def _bar_label(name: str, setting: str) -> str:
    if not setting:
        return name
    share_kept = float(setting.removeprefix("skill="))
    return f"{name} at {share_kept:.0%} skill"
