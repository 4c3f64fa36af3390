"""The figures of a report on pools."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from reports.figures.style import BLUE, COLOURS, GREY, RED, literal, wide_figure

OUTCOME_MARKS = {"skill": ("o", BLUE), "undecided": ("D", GREY), "chance": ("s", RED)}


def share_intervals(title: str, rows: pd.DataFrame) -> Figure:
    """Draw a chess share with its interval for each row of `label, value, low, high`, marked by its `verdict`."""
    figure, axes = wide_figure(1.35 + 0.23 * len(rows), literal(title, 70))
    heights = np.arange(len(rows))
    for outcome, (marker, colour) in OUTCOME_MARKS.items():
        chosen = (rows["verdict"] == outcome).to_numpy()
        if chosen.any():
            axes.hlines(heights[chosen], rows["low"][chosen], rows["high"][chosen], colour, linewidth=1.4)
            shares = rows["value"][chosen]
            axes.plot(shares, heights[chosen], marker, color=colour, markersize=5, label=outcome, clip_on=False)
    for height in heights[rows["value"].isna().to_numpy()]:
        axes.text(0.01, height, "no figure", va="center", color=GREY, fontsize=8)
    axes.axvline(0.5, color="black", linestyle="--", linewidth=1, label="50%-chess", zorder=1)
    axes.set_yticks(heights, [literal(label, 44) for label in rows["label"]])
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="Chess share, from a coin flip (0%) to chess (100%)")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def horizons(rows: pd.DataFrame) -> Figure:
    """Draw skill's share of a total as matches add up, for each row of `label, horizon, horizon low, horizon high`."""
    figure, axes = wide_figure(2.9, "How skill adds up over many matches")
    longest_horizon = rows["horizon"].fillna(rows["horizon low"]).max()
    matches = np.geomspace(1, max(100, 20 * longest_horizon), 200)
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(("-", "--", "-.", ":")))
    for (_, row), (colour, dashes) in zip(rows.iterrows(), styles, strict=False):
        ends = row[["horizon", "horizon low", "horizon high"]].astype(float).fillna(np.inf)
        estimated, most, least = (matches / (matches + horizon) for horizon in ends)
        axes.fill_between(matches, least, most, color=colour, alpha=0.15, linewidth=0)
        label = literal(row["label"])
        if np.isinf(ends).any() and row["horizon low"] > 0:  # no skill shows, so draw the most that the results allow
            axes.plot(matches, most, dashes, color=colour, label=f"{label}, at most")
        else:
            axes.plot(matches, estimated, dashes, color=colour, label=label)
    axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
    axes.set(xscale="log", xlim=matches[[0, -1]], ylim=(0, 1), xlabel="Matches played")
    axes.set_ylabel("Skill's share of the variance\nin players' totals")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="best")
    return figure
