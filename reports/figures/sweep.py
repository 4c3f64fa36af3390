"""The figure of a sweep."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reports.figures.style import COLOURS, GREY, PAGE_WIDTH, literal

MARKERS = "osD^v"
LINES_WIDTH = 0.3  # the share of a step across which the lines' marks are spread, so that their intervals show
WEAK_OFFSET = 0.04  # of a step
MOST_LEVEL_LETTERS = 36  # in all the labels of an axis; more are slanted
UNITS = {
    "forecast": "people's spread, in Elo",
    "choice-share": "share of the result due to choice",
    "balance": "first seat's score",
}


def sweep_lines(game: str, rows: pd.DataFrame, options: Sequence[str]) -> Figure:
    """Draw two panels for each `measure`: its values, and their differences from the first variant.

    The first of the `options` runs across. If there is a second, each of its values has a line.
    """
    settings = rows[list(options)].map(lambda value: literal(str(value).lower(), 16))
    step, ticks = pd.factorize(settings.iloc[:, 0])
    line_settings = settings.iloc[:, -1] if len(options) > 1 else pd.Series("", rows.index)
    line, line_names = pd.factorize(line_settings)
    offset = LINES_WIDTH * (line - (len(line_names) - 1) / 2) / len(line_names)
    measures = rows.assign(line=line, x=step + offset).groupby("measure", sort=False)

    figure = Figure(figsize=(PAGE_WIDTH, 0.8 + 2.1 * len(measures)), layout="constrained")
    figure.suptitle(f"{literal(game, 60)}, with 95% intervals", x=0.01, ha="left", fontsize=11)
    first_variant = ", ".join(f"{literal(str(option))}={value}" for option, value in settings.iloc[0].items())
    rotation = 45 if sum(map(len, ticks)) > MOST_LEVEL_LETTERS else 0
    panels = figure.subplots(len(measures), 2, squeeze=False)
    for (left, right), (measure, measure_rows) in zip(panels, measures, strict=True):
        lines = _draw_values(left, str(measure), measure_rows)
        _draw_lines(right, measure_rows, "difference", "difference_low", "difference_high")
        right.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        right.set_title(f"difference from {first_variant}", loc="left", fontsize=9)
        for axes in (left, right):
            axes.set_xticks(range(len(ticks)), list(ticks), rotation=rotation)
            axes.set(xlabel=literal(options[0]), xlim=(-0.5, len(ticks) - 0.5))
            axes.spines[["top", "right"]].set_visible(False)
    legend: dict[str, Artist] = {}
    if len(options) > 1:
        legend = {f"{literal(options[1])}={name}": drawn for name, drawn in zip(line_names, lines, strict=False)}
    for axes in panels[:, 0]:
        marks, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, marks, strict=True))
    if legend:
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=min(5, len(legend)), frameon=False)
    return figure


def _draw_values(axes: Axes, measure: str, rows: pd.DataFrame) -> list[Line2D]:
    """Draw one measure's values, with a balance's even and weak scores, and return the lines for the legend."""
    method = rows["method"].iloc[0]
    lines = _draw_lines(axes, rows, "value", "low", "high")
    if method == "choice-share":  # it may be exact, with no bars to show that a change is slight, so include 0
        axes.update_datalim([(0, 0)])
        axes.autoscale_view()
    title = f"{measure}: {UNITS[method]}" if method in UNITS else measure
    axes.set_title(literal(title, 52), loc="left", fontsize=9)
    even_scores = np.array([details.get("even") for details in rows["details"]], float)
    if np.isfinite(even_scores).any():
        steps = rows["x"].round()
        axes.hlines(even_scores, steps - 0.5, steps + 0.5, GREY, ":", linewidth=1, label="even", zorder=0)
        _draw_weak_play(axes, rows)
    return lines


def _draw_weak_play(axes: Axes, rows: pd.DataFrame) -> None:
    """Draw the scores under weak play faintly, just beside those under strong play."""
    weak = pd.DataFrame(list(rows["details"]), columns=["weak", "weak_low", "weak_high"], dtype=float)
    if weak["weak"].notna().any():
        x = rows["x"] + WEAK_OFFSET
        colours = [COLOURS[line % len(COLOURS)] for line in rows["line"]]
        axes.vlines(x, weak["weak_low"], weak["weak_high"], colours, linewidth=0.6, alpha=0.6)
        axes.scatter(x, weak["weak"], 14, colours, marker="x", linewidths=0.8, alpha=0.6, label="weak play")


def _draw_lines(axes: Axes, rows: pd.DataFrame, value: str, low: str, high: str) -> list[Line2D]:
    """Draw the column `value` for each `line`, with bars from the column `low` to the column `high`."""
    lines = []
    for index, (_, points) in enumerate(rows.groupby("line")):
        colour = COLOURS[index % len(COLOURS)]
        marker = MARKERS[index % len(MARKERS)]
        axes.vlines(points["x"], points[low], points[high], colour, linewidth=1.4)
        lines += axes.plot(points["x"], points[value], color=colour, marker=marker, markersize=4, linewidth=0.8)
    return lines
