"""Tables 1 to 5 and Figure 1 of van Agt et al. (2021), beside what is measured here."""

import pandas as pd

from reports.document import Part, Plot, Section, TableBlock, compare_command, counted, estimates, listing
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.agreement import agreement
from reports.ranking.columns import SELFPLAY, Column
from reports.ranking.comparison import values_of
from reports.ranking.method_info import AGT, ENGINES, SHEPHERD
from reports.ranking.plain_names import plain_name
from reports.ranking.ranks import bounds
from reports.report_data import ReportData
from reports.sections.orderings import in_figures, in_words

LEAST_PLAYERS = 2000
AGAIN = Column("rating-sd", source="bga")
SEARCH = Column("random-vs-search", source=AGT.source)
SCORES = {
    1: (Column("cheater", "alphabeta", AGT.source), "alpha-beta that knows the dice against alpha-beta that does not"),
    2: (Column("cheater", "", AGT.source), "UCT that knows the dice against UCT that does not"),
    3: (SEARCH, "alpha-beta against random play"),
}


def section(data: ReportData) -> Section:
    title = "The study of 2021, measured again"
    if data.rows(AGT).empty:
        return Section("study", title, ["The published tables are not in this database. 'ratings ingest' loads them."])
    parts: list[Part] = [
        "Van Agt et al. played in Ludii, with other engines, budgets and in places other rules, so their figures and "
        "these need not agree. The intervals of their scores are worked out here from their counts. Each game's own "
        "section has the commands.",
        *(_scores(data.measures, number, *about) for number, about in SCORES.items()),
        _table_4(data),
        _table_5(data),
    ]
    return Section("study", title, parts)


def _scores(measures: pd.DataFrame, number: int, column: Column, what: str) -> Section:
    published = column.rows(measures).set_index("game")
    published = published.sort_values("value", ascending=False) if column == SEARCH else published
    here = column._replace(source=SELFPLAY).rows(measures).dropna(subset="value").set_index("game")
    here = here.reindex(published.index)
    (low, high), (least, most), done = bounds(published), bounds(here), here["value"].notna()
    apart = (low > most) | (least > high)
    record = pd.DataFrame(list(published["details"]), published.index)[["wins", "draws", "losses"]]
    frame = record.assign(**estimates("published", published), **estimates("here", here), **{"matches here": here["n"]})
    frame["intervals"] = apart.map({True: "differ", False: "overlap"}).where(done, "not measured")
    frame = frame.assign(**shipped.marks({"here": here}, frame.index))
    text = (
        f"The score of {what}. Measured again: {done.sum()} of {counted(len(frame), 'row')}.{shipped.label(here[done])}"
    )
    if apart.any():
        text += f" The intervals differ for {listing(frame.index[apart])}."
    elif done.any():
        text += " Each overlaps the published interval."
    if not done.all():
        text += " 'ratings study --full' plays the rest."
    command = compare_command([column, column._replace(source=SELFPLAY)]) if done.any() else "ratings ingest"
    table = TableBlock(
        f"study-table-{number}", "Wins, draws and losses are the published ones.", frame.reset_index(), command
    )
    return Section(f"table-{number}", f"Table {number}", [text, table])


def _table_4(data: ReportData) -> Section:
    published = data.rows(AGT).sort_values("value", ascending=False)
    titles = {
        AGT: "Published in 2021",
        AGAIN: "The same lists, loaded here",
        SHEPHERD: "Best-fit Elo, 2026",
        ENGINES: "Engine self-play",
    }
    found = {column: rows[rows.index.isin(published.index)] for column in titles for rows in [data.rows(column)]}
    found = {column: rows for column, rows in found.items() if len(rows)}
    frame = pd.DataFrame({"players": published["n"]})
    for column, rows in found.items():
        frame = frame.assign(**estimates(str(column), rows))
    frame = frame.assign(**shipped.marks({str(column): rows for column, rows in found.items()}, frame.index))
    text = "The spread of Board Game Arena's ratings. Only the order of the games compares between different measures."
    if AGAIN not in found:
        text += " None of that site's lists is loaded here, so none is measured again; 'ratings ingest bga' loads them."
    games = list(published.index[published["n"] >= LEAST_PLAYERS])
    panels = [
        rows[rows.index.isin(games)]
        .reset_index()[["game", "value", "low", "high", "n"]]
        .assign(title=f"{titles[column]}\n{plain_name(column.method)}")
        for column, rows in found.items()
        if rows.index.isin(games).any()
    ]
    caption = f"Figure 1: the games of Table 4 with {LEAST_PLAYERS:,} players or more, beside later measures of them."
    caption += shipped.label(data.rows(ENGINES))
    parts: list[Part] = [
        text,
        TableBlock("study-table-4", "Players are those of 2021.", frame.reset_index(), compare_command(found)),
        Plot("study-figure-1", caption, many_games.side_by_side, (games, *panels)),
    ]
    return Section("table-4", "Table 4 and Figure 1", parts)


def _table_5(data: ReportData) -> Section:
    spreads = data.rows(AGT)
    common = spreads[spreads.index.isin(data.rows(SEARCH).index)]
    games = list(common.index[common["n"] >= LEAST_PLAYERS])
    later = (SEARCH._replace(source=SELFPLAY), ENGINES)
    columns = [AGT, SEARCH, *(column for column in later if data.rows(column).index.isin(games).any())]
    ordering = data.lined_up(columns, games).ordering()
    published, *again = (pair for _, pair in agreement(values_of(ordering))[: len(columns) - 1].iterrows())
    text = f"The study's two orderings of {counted(len(games), 'game')} give {in_figures(published)}."
    if left_out := sorted(set(common.index) - set(games)):
        whole = agreement(values_of(data.lined_up([AGT, SEARCH]).ordering())).iloc[0]
        text += f" With {listing(left_out)}, which it left out, they give {in_figures(whole)}."
    for pair in again:
        text += f" With {pair['right']} in place of its scores, "
        if pd.isna(pair["spearman"]):
            text += "the games are too few or all tied."
        else:
            text += f"the agreement over {counted(pair['n'], 'game')} {in_words(pair)}: {in_figures(pair)}."
    command = compare_command(columns, games=games)
    caption = "The orderings, with = for a rank that games share because their intervals overlap."
    return Section("table-5", "Table 5", [text, TableBlock("study-table-5", caption, ordering, command)])
