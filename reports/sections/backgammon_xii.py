"""The open question of van Agt et al. (2021): does Backgammon have more skill than XII Scripta?"""

import pandas as pd

from reports.document import Part, Section, TableBlock, compare_command, counted, estimates, listing
from reports.ranking import shipped
from reports.ranking.columns import SELFPLAY, Column
from reports.ranking.comparison import largest_first
from reports.ranking.method_info import ENGINES, simulated_columns
from reports.ranking.plain_names import plain_name
from reports.ranking.ranks import bounds
from reports.report_data import ReportData

GAMES = {"backgammon": "Backgammon", "xii-scripta": "XII Scripta"}
REPEATS = ("weak-link", "dreef")  # in an open game for two, these are order and borm again
AT_CEILING = {"order": 0.9, "random-vs-search": 0.95}  # a score of 95% against random play
NEITHER = "cannot tell"


def section(data: ReportData) -> Section:
    measures = data.measures[data.measures["game"].isin(list(GAMES))]
    frame, label = (
        _measures(measures),
        shipped.label(*(column.rows(measures) for column in simulated_columns(measures))),
    )
    answer = _answer(frame) + label * (not frame.empty)
    parts: list[Part] = [
        "The study of 2021 supposed that Backgammon outlived its ancestor by having more skill, but could not "
        "play XII Scripta. No rules of that game survive, so any answer holds only for the reconstruction played here. "
        "A measure takes a side only where the two intervals do not overlap.",
        answer,
    ]
    if len(frame):
        command = compare_command(frame["measure"] + f"@{SELFPLAY}", games=GAMES)
        parts.append(
            TableBlock("backgammon-xii-scripta", f"Higher means more skill in each measure.{label}", frame, command)
        )
    return Section("question", "Backgammon or XII Scripta?", parts, [answer])


def _measures(measures: pd.DataFrame) -> pd.DataFrame:
    found = []
    for column in simulated_columns(measures):
        rows = largest_first(column.rows(measures).dropna(subset="value")).drop_duplicates("game").set_index("game")
        if len(rows) == len(GAMES) and column.method not in REPEATS:
            cells = {name: part[game] for game in GAMES for name, part in estimates(game, rows).items()}
            found.append(
                {"measure": str(column).removesuffix(f"@{SELFPLAY}"), **cells, "more skill": _side(column, rows)}
            )
    return pd.DataFrame(found)


def _side(column: Column, rows: pd.DataFrame) -> str:
    ceiling = AT_CEILING.get(column.method, float("inf"))
    if any(details.get("saturated") for details in rows["details"]) or rows["value"].min() > ceiling:
        return "not counted: saturated"
    if len({details.get("levels") for details in rows["details"]}) > 1:
        return "not counted: unequal budgets"
    low, high = bounds(rows)
    return str(low.idxmax()) if low.max() > high.min() else NEITHER


def _answer(frame: pd.DataFrame) -> str:
    question = "Whether Backgammon has more skill than XII Scripta"
    if frame.empty:
        return f"{question} is not answered here: no measure has both games yet. 'ratings study --full' plays them."
    says = frame.set_index("measure")["more skill"].rename(plain_name)
    says = says[says.isin([*GAMES, NEITHER])]
    sides = {name: list(says.index[says == game]) for game, name in GAMES.items() if (says == game).any()}
    if says.empty:
        return f"{question} is undecided: every measure of both is saturated, or had unequal budgets."
    if not sides:
        return f"{question} is undecided: the intervals overlap in {listing(says.index)}."
    if len(sides) > 1:
        split = ", and ".join(f"{name} is ahead in {len(found)} ({listing(found)})" for name, found in sides.items())
        return f"{question} is undecided, as the measures disagree: {split}."
    ((ahead, measures),) = sides.items()
    (behind,) = set(GAMES.values()) - {ahead}
    clear = 2 * len(measures) > len(says) and says.get(plain_name(ENGINES.method)) != NEITHER
    claim = (
        f"In self-play, {ahead} has more skill than {behind}"
        if clear
        else f"{question} is not settled, but self-play leans to {ahead}"
    )
    return (
        f"{claim}: it is clearly ahead in {len(measures)} of {counted(len(says), 'measure')} ({listing(measures)}), "
        "and clearly behind in none."
    )
