"""The section with Tables 1 to 5 and Figure 1 of van Agt et al. (2021), beside what is measured here."""

import pandas as pd

from reports.document import Part, Plot, Section, TableBlock, compare_command, counted, estimates, listing
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.agreement import rank_correlations
from reports.ranking.columns import SELFPLAY, Column
from reports.ranking.comparison import values_of
from reports.ranking.method_info import AGT, ENGINES, SHEPHERD
from reports.ranking.plain_names import plain_name
from reports.ranking.ranks import bounds
from reports.report_data import ReportData
from reports.sections.orderings import in_figures, in_words

TITLE = "The study of 2021, measured again"
FEWEST_PLAYERS = 2000  # the study leaves games with fewer out of its Figure 1 and Table 5
LOADED_LISTS = Column("rating-sd", source="bga")
SEARCH = Column("random-vs-search", source=AGT.source)
SCORE_TABLES = {  # by their numbers: the column, and who plays whom
    1: (Column("cheater", "alphabeta", AGT.source), "alpha-beta that knows the dice against alpha-beta that does not"),
    2: (Column("cheater", "", AGT.source), "UCT that knows the dice against UCT that does not"),
    3: (SEARCH, "alpha-beta against random play"),
}
SPREAD_TITLES = {
    AGT: "Published in 2021",
    LOADED_LISTS: "The same lists, loaded here",
    SHEPHERD: "Best-fit Elo, 2026",
    ENGINES: "Engine self-play",
}


def section(data: ReportData) -> Section:
    """Make a subsection for each of the study's tables."""
    if data.rows(AGT).empty:
        return Section("study", TITLE, ["The published tables are not in this database. 'ratings ingest' loads them."])
    parts: list[Part] = [
        "Van Agt et al. played in Ludii, with other engines, budgets and in places other rules, so their figures and "
        "these need not agree. The intervals of their scores are worked out here from their counts. Each game's own "
        "section has the commands.",
        *(_score_table(data.measures, number, column, pairing) for number, (column, pairing) in SCORE_TABLES.items()),
        _table_4(data),
        _table_5(data),
    ]
    return Section("study", TITLE, parts)


def _score_table(measures: pd.DataFrame, number: int, column: Column, pairing: str) -> Section:
    """Set the published scores of one of Tables 1 to 3 beside those of self-play."""
    published = column.rows(measures).set_index("game")
    if column == SEARCH:
        published = published.sort_values("value", ascending=False)
    local_column = column._replace(source=SELFPLAY)
    here = local_column.rows(measures).dropna(subset="value").set_index("game").reindex(published.index)
    is_measured = here["value"].notna()
    published_low, published_high = bounds(published)
    low, high = bounds(here)
    differs = (published_low > high) | (low > published_high)

    table = pd.DataFrame(list(published["details"]), published.index)[["wins", "draws", "losses"]]
    table = table.assign(**estimates("published", published), **estimates("here", here))
    table["matches here"] = here["n"]
    table["intervals"] = differs.map({True: "differ", False: "overlap"}).where(is_measured, "not measured")
    table = table.assign(**shipped.marks({"here": here}, table.index))

    text = f"The score of {pairing}. Measured again: {is_measured.sum()} of {counted(len(table), 'row')}."
    text += shipped.remark(here[is_measured])
    if differs.any():
        text += f" The intervals differ for {listing(table.index[differs])}."
    elif is_measured.any():
        text += " Each overlaps the published interval."
    if not is_measured.all():
        text += " 'ratings study --full' plays the rest."
    command = compare_command([column, local_column]) if is_measured.any() else "ratings ingest"
    caption = "Wins, draws and losses are the published ones."
    block = TableBlock(f"study-table-{number}", caption, table.reset_index(), command)
    return Section(f"table-{number}", f"Table {number}", [text, block])


def _table_4(data: ReportData) -> Section:
    """Set the published spreads beside later measures of the same games, in a table and in Figure 1."""
    published = data.rows(AGT).sort_values("value", ascending=False)
    spreads = {}
    for column in SPREAD_TITLES:
        rows = data.rows(column)
        rows = rows[rows.index.isin(published.index)]
        if len(rows):
            spreads[column] = rows

    table = pd.DataFrame({"players": published["n"]})
    for column, rows in spreads.items():
        table = table.assign(**estimates(str(column), rows))
    table = table.assign(**shipped.marks({str(column): rows for column, rows in spreads.items()}, table.index))

    games = list(published.index[published["n"] >= FEWEST_PLAYERS])
    panels = []
    for column, rows in spreads.items():
        bars = rows[rows.index.isin(games)].reset_index()[["game", "value", "low", "high", "n"]]
        if len(bars):
            panels.append(bars.assign(title=f"{SPREAD_TITLES[column]}\n{plain_name(column.method)}"))

    text = "The spread of Board Game Arena's ratings. Only the order of the games compares between different measures."
    if LOADED_LISTS not in spreads:
        text += " None of that site's lists is loaded here, so none is measured again; 'ratings ingest bga' loads them."
    caption = f"Figure 1: the games of Table 4 with {FEWEST_PLAYERS:,} players or more, beside later measures of them."
    caption += shipped.remark(data.rows(ENGINES))
    parts: list[Part] = [
        text,
        TableBlock("study-table-4", "Players are those of 2021.", table.reset_index(), compare_command(spreads)),
        Plot("study-figure-1", caption, many_games.side_by_side, (games, *panels)),
    ]
    return Section("table-4", "Table 4 and Figure 1", parts)


def _table_5(data: ReportData) -> Section:
    """Compare the study's ordering by spread with its ordering by scores, and then with those of self-play."""
    spreads = data.rows(AGT)
    in_both_tables = spreads[spreads.index.isin(data.rows(SEARCH).index)]
    games = list(in_both_tables.index[in_both_tables["n"] >= FEWEST_PLAYERS])
    simulated = [SEARCH._replace(source=SELFPLAY), ENGINES]
    columns = [AGT, SEARCH, *(column for column in simulated if data.rows(column).index.isin(games).any())]
    ordering = data.lined_up(columns, games).ordering()
    pairs = rank_correlations(values_of(ordering))
    published_pair, *simulated_pairs = (pair for _, pair in pairs[pairs["left"] == str(AGT)].iterrows())

    text = f"The study's two orderings of {counted(len(games), 'game')} give {in_figures(published_pair)}."
    left_out = sorted(set(in_both_tables.index) - set(games))
    if left_out:
        over_all_games = rank_correlations(values_of(data.lined_up([AGT, SEARCH]).ordering())).iloc[0]
        text += f" With {listing(left_out)}, which it left out, they give {in_figures(over_all_games)}."
    for pair in simulated_pairs:
        text += f" With {pair['right']} in place of its scores, "
        if pd.isna(pair["spearman"]):
            text += "the games are too few or all tied."
        else:
            text += f"the agreement over {counted(pair['n'], 'game')} {in_words(pair)}: {in_figures(pair)}."
    caption = "The orderings, with = for a rank that games share because their intervals overlap."
    block = TableBlock("study-table-5", caption, ordering, compare_command(columns, games=games))
    return Section("table-5", "Table 5", [text, block])
