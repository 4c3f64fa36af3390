"""Tables 1 to 5 and Figure 1 of van Agt et al. (2021), in their order and layout, beside what is measured here.

They are a section of the report on all measures, and the whole of the report of `ratings replicate`.
"""

from typing import Any, NamedTuple

import pandas as pd

from reports.document import Commands, Part, Plot, Section, TableBlock, compare_command, counted, estimates, listing
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.agreement import rank_correlations
from reports.ranking.columns import SELFPLAY, Column
from reports.ranking.comparison import line_up
from reports.ranking.method_info import AGT, ENGINES, SHEPHERD
from reports.ranking.ranks import bounds
from reports.report_data import ReportData
from reports.sections.orderings import in_figures

TITLE = "The study of 2021, measured again"
PREFACE = (
    "Van Agt, Diez Pérez, Knappe and Nijssen (Chance and Skill in Games, Maastricht University, 2021) played in Ludii, "
    "with other engines, budgets and in places other rules, so their figures and these need not agree. Each table has "
    "their rows in their order. The columns marked 2021 are theirs."
)
FEWEST_PLAYERS = 2000  # the study leaves games with fewer out of its Figure 1 and Table 5
LOADED_LISTS = Column("rating-sd", source="bga")
FORECASTS = Column("forecast", source=SELFPLAY)
SEARCH = Column("random-vs-search", source=AGT.source)


class ScoreTable(NamedTuple):
    """One of Tables 1 to 3. `headings` names each of the measured player's counts, in the table's order."""

    number: int
    column: Column
    player: str
    headings: dict[str, str]
    caption: str


_VIRTUAL = {"wins": "virtual wins", "draws": "draws", "losses": "real wins"}
_RANDOM = {"losses": "random wins", "draws": "draws", "wins": "alpha-beta wins"}
_FORESIGHT = "The virtual player, who knows how the dice will fall, against the real player, who does not. Both use"
SCORE_TABLES = (
    ScoreTable(1, Column("cheater", "alphabeta", AGT.source), "virtual", _VIRTUAL, f"{_FORESIGHT} alpha-beta search."),
    ScoreTable(2, Column("cheater", "", AGT.source), "virtual", _VIRTUAL, f"{_FORESIGHT} UCT."),
    ScoreTable(3, SEARCH, "alpha-beta", _RANDOM, "A random player against alpha-beta search."),
)
# The rows of Tables 1 and 2, in order: each game's title, and the percentage of skill that the study ascribes to it.
FORESIGHT_ROWS = {
    "ur": ("Royal Game of Ur", None),
    "pasa": ("Pasa", 0),
    "backgammon": ("Backgammon", None),
    "chess": ("Chess", 100),
    "tic-tac-toe": ("Tic-Tac-Toe 3x3", 100),
    **{f"tic-tac-toe:skill={skill / 100}": ("Tic-Tac-Toe-Random 3x3", skill) for skill in (75, 50, 25)},
    "tic-tac-die": ("Tic-Tac-Die 3x3", 0),
    "tic-tac-toe:size=9,line=6": ("Tic-Tac-Toe 9x9", 100),
    **{f"tic-tac-toe:size=9,line=6,skill={skill / 100}": ("Tic-Tac-Toe-Random 9x9", skill) for skill in (75, 50, 25)},
    "tic-tac-die:size=9,line=6": ("Tic-Tac-Die 9x9", 0),
}
_TITLES = {  # those that capitals alone do not make
    "tic-tac-toe-3d": "3D Tic-Tac-Toe",
    "ultimate-tic-tac-toe": "Ultimate Tic-Tac-Toe",
    "tic-tac-toe-misere": "Tic-Tac-Toe Misère",
    "connect-four": "Connect Four",
    "lines-of-action": "Lines of Action",
    "nine-mens-morris": "Nine Men's Morris",
}
SPREADS = {  # each column that Table 4 may have: its heading, and a note on it
    AGT: ("standard deviation (2021)", ""),
    LOADED_LISTS: ("standard deviation (your lists)", "Your lists are those of the same site that are loaded here."),
    SHEPHERD: ("best-fit Elo (2026)", "Best-fit Elo is what Shepherd (2026) found in the same site's matches."),
    ENGINES: ("spread of engines (here)", "The spread of engines is that of a pool of several strengths."),
    FORECASTS: (
        "forecast (here)",
        "The forecast predicts best-fit Elo from self-play. Its model was fitted to people's figures for these games "
        "among others, so this is no test of it. Its intervals are for people's figure.",
    ),
}
DIFFERS = "†"
CAPPED = "‡"
MARKS = {
    DIFFERS: "The score differs from that of 2021: their 95% intervals do not overlap.",
    CAPPED: "A cap on work ended play early, so there are fewer matches than in 2021.",
}


def section(data: ReportData) -> Section:
    """Make the section of the report on all measures, from whatever is stored or shipped."""
    if data.rows(AGT).empty:
        return Section("study", TITLE, ["The published tables are not in this database. 'ratings ingest' loads them."])
    preface = f"{PREFACE} This page has the stored measures. 'ratings replicate' plays every row anew."
    return Section("study", TITLE, [preface, *_subsections(data.measures, ENGINES, are_stored=True)])


def replication(measures: pd.DataFrame, command: str) -> Section:
    """Make the report of `ratings replicate`, from the published rows and those that `command` has just played."""
    text = "Every figure marked here was played for this report, and this command plays the same matches again."
    reproduce = Section("reproduce", "How to reproduce it", [text, Commands([command])])
    return Section("report", TITLE, [PREFACE, *_subsections(measures, FORECASTS, are_stored=False), reproduce])


def _subsections(measures: pd.DataFrame, simulated: Column, are_stored: bool) -> list[Section]:
    """Make a section for each table.

    Args:
        measures: The published rows, and those to set beside them.
        simulated: The measure from self-play that stands beside the spreads.
        are_stored: Whether the rows are in the database, so that each table can name a command that reads them.
    """
    score_tables = [_score_table(measures, table, are_stored) for table in SCORE_TABLES]
    return [*score_tables, _table_4(measures, simulated, are_stored), _table_5(measures, simulated, are_stored)]


def _title(game: str) -> str:
    return _TITLES.get(game, game.title())


def _scores(measures: pd.DataFrame, column: Column) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a column's published scores and those of self-play, with their counts, in the study's order of games."""

    def with_counts(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.dropna(subset="value").set_index("game")
        counts = pd.DataFrame(list(rows["details"]), rows.index).reindex(columns=["wins", "draws", "losses"])
        return rows.join(counts.astype("Int64"))

    published = with_counts(column.rows(measures))
    if column == SEARCH:
        published = published.sort_values(["wins", "draws"], ascending=False)
    else:
        published = published.loc[list(FORESIGHT_ROWS)]
    return published, with_counts(column._replace(source=SELFPLAY).rows(measures)).reindex(published.index)


def _counts(rows: pd.DataFrame, headings: dict[str, str], origin: str) -> dict[str, pd.Series]:
    """Return a table's columns of wins, draws and losses, unless no row has them."""
    if rows["wins"].isna().all():
        return {}
    return {f"{heading} ({origin})": rows[count] for count, heading in headings.items()}


def _score_table(measures: pd.DataFrame, table: ScoreTable, are_stored: bool) -> Section:
    """Set the published wins, draws and losses of one of Tables 1 to 3 beside those of self-play."""
    published, here = _scores(measures, table.column)
    published_low, published_high = bounds(published)
    low, high = bounds(here)
    marked = {
        DIFFERS: (published_low > high) | (low > published_high),
        CAPPED: (here["n"] < published["n"]).fillna(False) & here["details"].map(_was_capped),
    }

    if table.column == SEARCH:
        frame = pd.DataFrame({"game": published.index.map(_title)}, published.index)
    else:
        frame = pd.DataFrame.from_dict(FORESIGHT_ROWS, "index", columns=["game", "% skill"])
        frame = frame.astype({"% skill": "Int64"})
    frame = frame.assign(**_counts(published, table.headings, "2021"), **_counts(here, table.headings, "here"))
    frame = frame.assign(**estimates("score here", here), **shipped.marks({"score here": here}, frame.index))
    notes = [f"The score is the {table.player} player's share of the points, with a draw as half a win."]
    if table.column != SEARCH:
        notes.append(
            "Here the players also swap sides on the same dice, so they tie exactly where foresight is no use."
        )
    for title, details in zip(frame["game"], published["details"], strict=True):
        if "note" in details:
            notes.append(f"{title} in 2021: {details['note']}")
    used_marks = [mark for mark, is_marked in marked.items() if is_marked.any()]
    if used_marks:
        frame["note"] = ["".join(mark for mark in used_marks if marked[mark][game]) for game in frame.index]
        notes += [f"{mark} {MARKS[mark]}" for mark in used_marks]

    measured = here["value"].notna().sum()
    text = f"Measured again: {measured} of {counted(len(frame), 'row')}."
    if measured:
        text += f" The score agrees with that of 2021, within the intervals, in {measured - marked[DIFFERS].sum()}."
    command = ""
    if are_stored and measured:
        command = compare_command([table.column, table.column._replace(source=SELFPLAY)])
    block = TableBlock(f"study-table-{table.number}", table.caption, frame, command, brief=True, notes=notes)
    return Section(f"table-{table.number}", f"Table {table.number}", [text, block])


def _was_capped(details: Any) -> bool:
    return isinstance(details, dict) and bool(details.get("stopped_at_work_cap"))


def _spreads(measures: pd.DataFrame, column: Column) -> pd.DataFrame:
    """Return a column's row for each game of Table 4 that has one, the widest first."""
    games = list(AGT.rows(measures)["game"])
    return line_up(measures, [column], games=games).chosen[str(column)].sort_values("value", ascending=False)


def _table_4(measures: pd.DataFrame, simulated: Column, are_stored: bool) -> Section:
    """Set the published spreads beside later measures of the same games, in a table and in Figure 1."""
    spreads = {column: _spreads(measures, column) for column in (AGT, LOADED_LISTS, SHEPHERD, simulated)}
    spreads = {column: rows for column, rows in spreads.items() if len(rows)}
    published = spreads[AGT]
    later = {SPREADS[column][0]: rows for column, rows in spreads.items() if column != AGT}

    frame = pd.DataFrame(
        {"game": published.index.map(_title), SPREADS[AGT][0]: published["value"], "players (2021)": published["n"]}
    )
    for heading, rows in later.items():
        if rows["low"].isna().all():
            frame[heading] = rows["value"]
        else:
            frame = frame.assign(**estimates(heading, rows[["value", "low", "high"]].round()))
    frame = frame.assign(**shipped.marks(later, frame.index))
    notes = [SPREADS[column][1] for column in spreads if column != AGT]
    if frame[list(later)].isna().any(axis=None):
        notes.append("An empty cell has no figure.")

    games = list(published.index[published["n"] >= FEWEST_PLAYERS])
    panels = []
    for column, rows in spreads.items():
        bars = rows.loc[rows.index.isin(games), ["value", "low", "high"]]
        if len(bars):
            title = SPREADS[column][0]
            panels.append(
                bars.assign(game=bars.index.map(_title), n=published["n"], title=title[0].upper() + title[1:])
            )

    text = "Only the order of the games compares between different measures."
    if LOADED_LISTS not in spreads:
        text += " The study's own measure needs the site's lists of today. 'ratings ingest bga' loads them."
    caption = "The standard deviation of Elo ratings on Board Game Arena, beside later measures of the same games."
    figure_caption = (
        f"Figure 1: the games of Table 4 with {FEWEST_PLAYERS:,} players or more. Colours go by the players of 2021, "
        f"and black lines are 95% intervals.{shipped.remark(*spreads.values())}"
    )
    parts: list[Part] = [
        text,
        TableBlock("study-table-4", caption, frame, compare_command(spreads) if are_stored else "", notes=notes),
        Plot("study-figure-1", figure_caption, many_games.side_by_side, (list(map(_title, games)), *panels)),
    ]
    return Section("table-4", "Table 4 and Figure 1", parts)


def _table_5(measures: pd.DataFrame, simulated: Column, are_stored: bool) -> Section:
    """Set the study's ordering by play beside its ordering by ratings, and each beside the one that is found here."""
    published, here = _scores(measures, SEARCH)
    spreads = _spreads(measures, AGT)
    in_both = [game for game in published.index if game in spreads.index]
    games = [game for game in in_both if spreads["n"][game] >= FEWEST_PLAYERS]
    here = here.loc[games].dropna(subset="value").sort_values("value", ascending=False, kind="stable")
    simulated_spreads = _spreads(measures, simulated)
    simulated_name = SPREADS[simulated][0].removesuffix(" (here)")

    orderings = [_ordering(published.loc[games], "play, 2021"), _ordering(here, "play, here")]
    for rows, heading, origin in (
        (spreads, "standard deviation", "ratings, 2021"),
        (simulated_spreads, simulated_name, "ratings, here"),
    ):
        orderings.append(_ordering(rows[rows.index.isin(games)], origin, heading))
    frame = pd.concat([ordering for ordering in orderings if len(ordering)], axis="columns")

    def agreement(values: pd.Series, among: list[str]) -> pd.Series:
        return rank_correlations(pd.DataFrame({"ratings": spreads["value"][among], "other": values}).loc[among]).iloc[0]

    text = f"The study's two orderings of {counted(len(games), 'game')} give "
    text += f"{in_figures(agreement(published['value'], games))}."
    left_out = [_title(game) for game in in_both if game not in games]
    if left_out:
        text += f" With {listing(left_out)}, which it left out, they give "
        text += f"{in_figures(agreement(published['value'], in_both))}."
    for name, rows in (("play", here), (simulated_name, simulated_spreads)):
        pair = agreement(rows["value"], games)
        if pd.notna(pair["spearman"]):
            text += f" The {name} here and the ratings of 2021 give {in_figures(pair)}."
    notes = ["Each block is in its own order, the most skill first. Games with equal scores keep the order of 2021."]
    if remark := shipped.remark(here, simulated_spreads[simulated_spreads.index.isin(games)]):
        notes.append(remark.strip())
    caption = (
        "The games in order of alpha-beta's score against random play (left), and of the spread of ratings (right)."
    )
    columns = [AGT, SEARCH]
    if len(here):
        columns.append(SEARCH._replace(source=SELFPLAY))
    if simulated_spreads.index.isin(games).any():
        columns.append(simulated)
    command = compare_command(columns, games=games) if are_stored else ""
    return Section("table-5", "Table 5", [text, TableBlock("study-table-5", caption, frame, command, notes=notes)])


def _ordering(rows: pd.DataFrame, origin: str, value_heading: str | None = None) -> pd.DataFrame:
    """Make one block of Table 5: the games in the order of `rows`, with their values, or else with their counts."""
    block = pd.DataFrame({f"game ({origin})": rows.index.map(_title)}, rows.index)
    if value_heading is None:
        block = block.assign(**_counts(rows, _RANDOM, origin))
    else:
        block[f"{value_heading} ({origin})"] = rows["value"]
    return block.reset_index(drop=True)
