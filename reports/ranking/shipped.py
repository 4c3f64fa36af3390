"""Saying which figures come from the shipped table, and whether those that were played here bear it out."""

import pandas as pd

from reports.ranking.columns import FITTED, SELFPLAY, SHIPPED

MARK = "*"
MARK_MEANS = f"{MARK} marks a figure from the shipped table, which was not played here"
SEPARATOR = "; "  # between the names in a table's column `shipped`
FROM_TABLE = "shipped table"
PLAYED_HERE = "played here"
ROUNDING = 1e-5  # the relative error of the shipped figures


def marks(columns: dict[str, pd.DataFrame], games: pd.Index) -> dict[str, pd.Series]:
    """Make a table's column `shipped`, which names for each game the columns whose rows are shipped ones.

    The dict is empty if no row is shipped, so that such a table gets no column.
    """
    shipped_games = {name: set(rows.index[rows["source"] == SHIPPED]) for name, rows in columns.items()}
    cells = [SEPARATOR.join(name for name in columns if game in shipped_games[name]) for game in games]
    if not any(cells):
        return {}
    return {SHIPPED: pd.Series(cells, games, "str")}


def remark(*row_sets: pd.DataFrame) -> str:
    """Write a sentence, with a space before it, to follow a caption or a finding that rests on any shipped rows."""
    is_shipped = [source == SHIPPED for rows in row_sets for source in rows["source"]]
    if not any(is_shipped):
        return ""
    if all(is_shipped):
        return " The engines' figures are from the shipped table."
    return " Some of the engines' figures are from the shipped table."


def played_again(measures: pd.DataFrame) -> pd.DataFrame:
    """Set the shipped rows that were also played here beside those, and say whether the `intervals` overlap or differ.

    Only the error of sampling counts, so that a forecast's wide interval for people cannot hide a change.
    """
    sides = [_sampled_figures(measures, SHIPPED, FROM_TABLE), _sampled_figures(measures, SELFPLAY, PLAYED_HERE)]
    both = pd.concat(sides, axis=1, join="inner")
    highest_low = both.filter(like=" low").max(axis=1)
    lowest_high = both.filter(like=" high").min(axis=1)
    are_apart = highest_low - lowest_high > ROUNDING * highest_low.abs()
    return both.assign(intervals=are_apart.map({True: "differ", False: "overlap"})).reset_index()


def _sampled_figures(measures: pd.DataFrame, source: str, heading: str) -> pd.DataFrame:
    """Tabulate one source's values with their intervals of sampling, by game, method and setting."""
    key = ["game", "method", "setting"]
    rows = measures[measures["source"] == source].dropna(subset="value").drop_duplicates(key).set_index(key)
    values = [details.get(FITTED, value) for details, value in zip(rows["details"], rows["value"], strict=True)]
    figures = pd.DataFrame({heading: pd.Series(values, rows.index, float)})
    for end in ("low", "high"):
        ends = [
            details.get(f"measured_{end}", usual) for details, usual in zip(rows["details"], rows[end], strict=True)
        ]
        figures[f"{heading} {end}"] = pd.Series(ends, rows.index, float).fillna(figures[heading])
    return figures
