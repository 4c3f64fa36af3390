"""The section on the open question of van Agt et al. (2021): does Backgammon have more skill than XII Scripta?"""

import math

import pandas as pd

from reports.document import Part, Section, TableBlock, compare_command, counted, estimates, listing
from reports.ranking import shipped
from reports.ranking.columns import SELFPLAY, Column
from reports.ranking.evidence import best_first
from reports.ranking.method_info import ENGINES, simulated_columns
from reports.ranking.plain_names import plain_name
from reports.ranking.ranks import bounds
from reports.report_data import ReportData

GAMES = {"backgammon": "Backgammon", "xii-scripta": "XII Scripta"}
REPEATED_MEASURES = ("weak-link", "dreef")  # in an open game for two, these are order and borm again
CEILINGS = {"order": 0.9, "random-vs-search": 0.95}  # each stands for a score of 95% against random play
NEITHER = "cannot tell"
QUESTION = "Whether Backgammon has more skill than XII Scripta"
INTRODUCTION = (
    "The study of 2021 supposed that Backgammon outlived its ancestor by having more skill, but could not "
    "play XII Scripta. No rules of that game survive, so any answer holds only for the reconstruction played here. "
    "A measure takes a side only where the two intervals do not overlap."
)


def section(data: ReportData) -> Section:
    """Set the two games side by side in each measure of skill, and say which is ahead."""
    measures = data.measures[data.measures["game"].isin(list(GAMES))]
    table = _measures_of_both(measures)
    if table.empty:
        answer = f"{QUESTION} is not answered here: no measure has both games yet. 'ratings study --full' plays them."
        parts: list[Part] = [INTRODUCTION, answer]
    else:
        remark = shipped.remark(*(column.rows(measures) for column in simulated_columns(measures)))
        answer = _answer(table) + remark
        caption = f"Higher means more skill in each measure.{remark}"
        command = compare_command(table["measure"] + f"@{SELFPLAY}", games=GAMES)
        parts = [INTRODUCTION, answer, TableBlock("backgammon-xii-scripta", caption, table, command)]
    return Section("question", "Backgammon or XII Scripta?", parts, [answer])


def _measures_of_both(measures: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each `measure` that has both games: their two estimates, and which has `more skill`."""
    records = []
    for column in simulated_columns(measures):
        rows = (
            best_first(column.rows(measures).dropna(subset="value"), measures).drop_duplicates("game").set_index("game")
        )
        if len(rows) < len(GAMES) or column.method in REPEATED_MEASURES:
            continue
        record = {"measure": str(column._replace(source=None))}
        for game in GAMES:
            record |= {heading: figures[game] for heading, figures in estimates(game, rows).items()}
        record["more skill"] = _game_ahead(column, rows)
        records.append(record)
    return pd.DataFrame(records)


def _game_ahead(column: Column, rows: pd.DataFrame) -> str:
    """Name the game whose interval lies above the other's, or say why the measure takes no side."""
    is_saturated = any(details.get("saturated") for details in rows["details"])
    if is_saturated or rows["value"].min() > CEILINGS.get(column.method, math.inf):
        return "not counted: saturated"
    if len({details.get("levels") for details in rows["details"]}) > 1:
        return "not counted: unequal budgets"
    low, high = bounds(rows)
    return str(low.idxmax()) if low.max() > high.min() else NEITHER


def _answer(table: pd.DataFrame) -> str:
    sides = table.set_index("measure")["more skill"].rename(plain_name)
    sides = sides[sides.isin([*GAMES, NEITHER])]
    if sides.empty:
        return f"{QUESTION} is undecided: every measure of both is saturated, or had unequal budgets."

    leads = {title: list(sides.index[sides == game]) for game, title in GAMES.items() if (sides == game).any()}
    if not leads:
        return f"{QUESTION} is undecided: the intervals overlap in {listing(sides.index)}."
    if len(leads) > 1:
        clauses = [f"{title} is ahead in {len(measures)} ({listing(measures)})" for title, measures in leads.items()]
        return f"{QUESTION} is undecided, as the measures disagree: {', and '.join(clauses)}."

    ((leader, measures),) = leads.items()
    (other,) = set(GAMES.values()) - {leader}
    leads_in_most = 2 * len(measures) > len(sides)
    if leads_in_most and sides.get(plain_name(ENGINES.method)) != NEITHER:
        claim = f"In self-play, {leader} has more skill than {other}"
    else:
        claim = f"{QUESTION} is not settled, but self-play leans to {leader}"
    return (
        f"{claim}: it is clearly ahead in {len(measures)} of {counted(len(sides), 'measure')} ({listing(measures)}), "
        "and clearly behind in none."
    )
