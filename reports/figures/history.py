"""The figure of players' ratings over time."""

import pandas as pd
from matplotlib.figure import Figure

from reports.figures.style import COLOURS, literal, wide_figure

LINE_STYLES = ("-", "--", ":")  # the next is used when the colours run out
MANY_POINTS = 30  # a line with fewer has a dot at each


def rating_history(rows: pd.DataFrame, title: str) -> Figure:
    """Draw a line for each `player`: `rating` against `played_at`, or against `games` where a match has no date.

    If the rows have `low` and `high`, each line gets a band around it.
    """
    figure, axes = wide_figure(4.5, title)
    is_dated = rows["played_at"].notna().all()
    has_bands = "low" in rows
    along = "played_at" if is_dated else "games"
    lines = []
    names = []
    for index, (player, history) in enumerate(rows.groupby("player", sort=False)):
        colour = COLOURS[index % len(COLOURS)]
        line_style = LINE_STYLES[index // len(COLOURS) % len(LINE_STYLES)]
        if len(history) < MANY_POINTS:
            line_style += "."
        lines += axes.plot(history[along], history["rating"], line_style, color=colour, linewidth=1.2)
        if has_bands:
            axes.fill_between(history[along], history["low"], history["high"], color=colour, alpha=0.18, linewidth=0)
        names.append(literal(str(player)))
    figure.legend(lines, names, loc="outside lower center", ncols=min(4, len(names)), frameon=False)
    axes.set_xlabel("Date" if is_dated else "Games played")
    axes.set_ylabel("Rating, with its 95% band" if has_bands else "Rating")
    axes.grid(axis="y", color="#dddddd")
    return figure
