"""The figures of a report on pools."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter, StrMethodFormatter

from reports.figures.style import BLUE, COLOURS, GREY, LIGHT_GREY, RED, literal, wide_figure

OUTCOME_MARKS = {"skill": ("o", BLUE), "undecided": ("D", GREY), "chance": ("s", RED)}
FEW_MATCHES = 500  # an axis that ends here has room for ticks between the powers of ten


def share_intervals(title: str, rows: pd.DataFrame) -> Figure:
    """Draw a chess share with its interval for each row of `label, value, low, high`, marked by its `verdict`."""
    figure, axes = wide_figure(1.35 + 0.23 * len(rows), title)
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
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="Chess share, from a coin flip (0) to chess (1)")
    axes.tick_params(axis="y", length=0, pad=7)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def share_by_length(title: str, matches_word: str, rows: pd.DataFrame, break_even: int | None) -> Figure:
    """Draw the chess share of a series for each row of `length, value, low, high`, marked by its `verdict`."""
    figure, axes = wide_figure(2.7, title)
    axes.plot(rows["length"], rows["value"], color=LIGHT_GREY, linewidth=1, zorder=1)
    for outcome, (marker, colour) in OUTCOME_MARKS.items():
        chosen = rows[rows["verdict"] == outcome]
        if len(chosen):
            axes.vlines(chosen["length"], chosen["low"], chosen["high"], colour, linewidth=1.4)
            axes.plot(chosen["length"], chosen["value"], marker, color=colour, label=outcome, clip_on=False)
    axes.axhline(0.5, color="black", linestyle="--", linewidth=1, label="50%-chess", zorder=1)
    if break_even is not None:
        axes.axvline(break_even, color=GREY, linestyle=":", linewidth=1, label=f"break-even: {break_even:,}", zorder=1)
    axes.set(xscale="log", ylim=(0, 1), xlabel=f"Number of {literal(matches_word)} in the series", ylabel="Chess share")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if rows["length"].max() <= FEW_MATCHES else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.minorticks_off()
    figure.legend(loc="outside right center", frameon=False)
    return figure


def chess_curve(name: str, curve: Mapping[str, float], spread: float, share: Sequence[float]) -> Figure:
    """Draw the spread of x%-chess, and mark a pool's `spread` on it. `share` is its chess share, low and high."""
    figure, axes = wide_figure(2.5, f"{name} on the curve of x%-chess")
    value, low, high = share
    shares = [float(kept) for kept in curve]
    axes.plot(shares, list(curve.values()), ".-", color=BLUE, label="x%-chess", clip_on=False)
    axes.axvline(0.5, color="black", linestyle="--", linewidth=1, label="50%-chess")
    axes.plot([low, high], [spread, spread], color=RED)
    axes.plot([value], [spread], "o", color=RED, label=literal(name, 20), clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, None), xlabel="Share of the results that chess decides", ylabel="Spread, in Elo")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def horizons(rows: pd.DataFrame, matches_word: str, of_chess: float) -> Figure:
    """Draw skill's share of a total as matches add up, for each row of `label, horizon, horizon low, horizon high`.

    Chess, whose horizon is `of_chess`, is drawn beside them.
    """
    figure, axes = wide_figure(2.9, f"How skill adds up over many {matches_word}")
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
    axes.plot(matches, matches / (matches + of_chess), color=GREY, linewidth=1, label="chess")
    axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
    axes.set(xscale="log", xlim=matches[[0, -1]], ylim=(0, 1), xlabel=f"Number of {literal(matches_word)} played")
    axes.set_ylabel("Skill's share of the variance\nin players' totals")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="best")
    return figure
