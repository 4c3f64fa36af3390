"""The headline figure: every game and pool in the order of its chess share."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reports.figures.style import BLUE, FAINT, GREY, PAGE_WIDTH, RED, literal

OUTCOME_MARKS = {"skill": ("o", BLUE), "undecided": ("D", GREY), "chance": ("s", RED)}
ROW_HEIGHT = 0.15  # inches
NARROW_WIDTH = 3.7
MOST_IN_ONE_PANEL = 20  # rows
LONGEST_LABEL = 30  # characters


def ranked_shares(rows: pd.DataFrame, narrow: bool = False) -> Figure:
    """Draw each row's chess share with its interval, from the top down. A long ranking goes on in a second panel.

    Args:
        rows: The ranking, as `label, chess_share, low, high, verdict, evidence, forecast_share`, and `is_own` for the
            user's pools and games, whose names are set in bold.
        narrow: Whether to draw the form for a phone, which has one panel.
    """
    panels = 1 if narrow or len(rows) <= MOST_IN_ONE_PANEL else 2
    rows_per_panel = math.ceil(len(rows) / panels)
    margins = 1.3 if narrow else 0.9
    size = (NARROW_WIDTH if narrow else PAGE_WIDTH, margins + ROW_HEIGHT * rows_per_panel)
    figure = Figure(figsize=size, layout="constrained")
    for index, axes in enumerate(figure.subplots(1, panels, squeeze=False)[0]):
        start = index * rows_per_panel
        _draw_panel(axes, rows.iloc[start : start + rows_per_panel], rows_per_panel)
    figure.legend(handles=_legend(), loc="outside upper center", ncols=2 if narrow else 5, frameon=False, fontsize=8)
    return figure


def _draw_panel(axes: Axes, rows: pd.DataFrame, room: int) -> None:
    """Draw some rows of the ranking, in a panel that has `room` for so many."""
    rows = rows.assign(height=np.arange(len(rows)))
    for height in range(0, len(rows), 2):
        axes.axhspan(height - 0.5, height + 0.5, color=FAINT, linewidth=0, zorder=0, in_layout=False)
    axes.axvline(0.5, color="black", linestyle="--", linewidth=0.8, zorder=1)

    by_people = rows["evidence"] != "rules"
    for outcome, (marker, colour) in OUTCOME_MARKS.items():
        has_outcome = rows["verdict"] == outcome
        for members, face in ((rows[has_outcome & by_people], colour), (rows[has_outcome & ~by_people], "white")):
            axes.hlines(members["height"], members["low"], members["high"], colour, linewidth=1.1)
            axes.plot(members["chess_share"], members["height"], marker, color=colour, mfc=face, markersize=4)
    axes.plot(rows["forecast_share"][by_people], rows["height"][by_people], "|", color="black", markersize=6)

    axes.set_yticks(rows["height"], [literal(label, LONGEST_LABEL) for label in rows["label"]], fontsize=8)
    for label, is_own in zip(axes.get_yticklabels(), rows["is_own"], strict=True):
        if is_own:
            label.set_fontweight("bold")
    axes.set_xticks([0, 0.5, 1], ["0\nchance", "0.5", "1\nchess"], fontsize=8)
    axes.set(xlim=(-0.04, 1.04), ylim=(room - 0.5, -0.5))
    axes.set_xlabel("Chess share", labelpad=-8)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _legend() -> list[Line2D]:
    handles = [
        Line2D([], [], marker=marker, color=colour, markersize=4, linewidth=1.1, label=outcome)
        for outcome, (marker, colour) in OUTCOME_MARKS.items()
    ]
    handles.append(Line2D([], [], marker="o", color=GREY, mfc="white", markersize=4, ls="", label="by the rules alone"))
    handles.append(Line2D([], [], marker="|", color="black", markersize=6, ls="", label="forecast from the rules"))
    return handles
