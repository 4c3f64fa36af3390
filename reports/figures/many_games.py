"""Figures that show many games at once. Shapes and dashes say all that colours do, so that they print in grey."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reports.confidence import SIGNIFICANCE
from reports.figures.labels import LONGEST_NAME, label_points
from reports.figures.style import BLUE, FAINT, GREEN, GREY, LIGHT_GREY, PAGE_WIDTH, RED, SKY, literal, wide_figure

ROW_HEIGHT = 0.21  # inches
MANY_PLAYERS = 10_000
DARK_CELL = 0.65  # a correlation whose cell is too dark for black text


def engine_spreads(rows: pd.DataFrame, unit: str, lines: dict[str, float]) -> Figure:
    """Draw the engines' spreads with their intervals, with a row for each game from the top down.

    Args:
        rows: The spreads, as `game, value, low, high`.
        unit: The unit of the spreads.
        lines: The engines' own 50%-chess and noise floor, by their labels.
    """
    figure, (axes,) = _panels_by_game(list(rows["game"]), 1, extra_height=0.2)
    heights = np.arange(len(rows))
    right_edge = rows[["value", "high"]].max(axis=None)  # where an interval without an upper end stops
    axes.hlines(heights, rows["low"], rows["high"].fillna(right_edge), GREY, linewidth=1)
    axes.plot(rows["value"], heights, "D", color=GREY, markersize=3.8)
    known_lines = {name: value for name, value in lines.items() if np.isfinite(value)}
    for (name, value), dashes, colour in zip(known_lines.items(), ("--", ":"), (RED, "black"), strict=False):
        axes.axvline(value, color=colour, linestyle=dashes, linewidth=1.2, zorder=1, label=name)
    axes.set_xlabel(unit)
    if known_lines:
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def side_by_side(games: list[str], *panels: pd.DataFrame) -> Figure:
    """Draw a panel of bars for each frame of `game, value, low, high, n, title`. A bar of many players is hatched."""
    figure, all_axes = _panels_by_game(games, len(panels), extra_height=0.6)
    for axes, rows in zip(all_axes, panels, strict=True):
        heights = rows["game"].map(games.index)
        has_many = rows["n"].fillna(0) > MANY_PLAYERS
        for chosen, colour, hatch, bound in ((has_many, GREEN, "///", "over"), (~has_many, SKY, "", "up to")):
            label = f"{bound} {MANY_PLAYERS:,} players" if axes is all_axes[0] else ""
            values = rows["value"][chosen]
            axes.barh(heights[chosen], values, 0.7, color=colour, hatch=hatch, edgecolor="white", label=label)
        axes.hlines(heights, rows["low"], rows["high"], "black", linewidth=1.2)
        axes.set_title(rows["title"].iloc[0], loc="left", fontsize=9)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.supxlabel("Standard deviation in Elo points, each panel on its own scale", fontsize=9)
    return figure


def spread_bars(rows: pd.DataFrame, title: str, lines: dict[str, float]) -> Figure:
    """Draw a bar for each row of `label, value, low, high`, the widest first. `lines` mark the spreads to judge by."""
    rows = rows.sort_values("value")
    figure, axes = wide_figure(1.5 + 0.26 * len(rows), title)
    heights = np.arange(len(rows))
    axes.barh(heights, rows["value"], color=SKY, height=0.7)
    axes.hlines(heights, rows["low"], rows["high"], color="black", linewidth=1.2)
    ends = rows[["value", "high"]].max(axis=1)
    for height, end, value in zip(heights, ends, rows["value"], strict=True):
        axes.annotate(f"{value:.0f}", (end, height), xytext=(4, 0), textcoords="offset points", va="center", fontsize=8)
    for (label, value), dashes, colour in zip(lines.items(), ("--", ":"), (RED, GREY), strict=False):
        axes.axvline(value, color=colour, linestyle=dashes, linewidth=1.2, label=f"{label} ({value:.0f})")
    if lines:
        figure.legend(loc="outside lower center", ncols=len(lines), frameon=False, fontsize=9)
    axes.set_yticks(heights, [literal(label) for label in rows["label"]])
    axes.set(xlabel="Standard deviation, in Elo points", ylim=(-0.6, len(rows) - 0.4))
    axes.set_xlim(0, 1.1 * max(1, ends.max(), *lines.values()))
    axes.tick_params(axis="y", length=0)
    return figure


def slope(rows: pd.DataFrame, left: str, right: str) -> Figure:
    """Draw a line for each `game` from its place by `x` to its place by `y`. The games that `moved` stand out.

    `left` and `right` are the names of the two measures.
    """
    figure, axes = wide_figure(1.1 + ROW_HEIGHT * 1.1 * len(rows), "")
    places = rows[["x", "y"]].rank(ascending=False, method="first")
    for (_, row), (start, end) in zip(rows.iterrows(), places.to_numpy(), strict=True):
        if row["moved"]:
            axes.plot([0, 1], [start, end], "o-", color=RED, linewidth=2.0, markersize=3.5)
        else:
            axes.plot([0, 1], [start, end], "o--", color=GREY, linewidth=0.9, markersize=3.5)
        name = literal(row["game"], LONGEST_NAME)
        weight = "bold" if row["moved"] else "normal"
        axes.text(-0.03, start, f"{name}  {_short(row['x'])}", ha="right", va="center", weight=weight)
        axes.text(1.03, end, f"{_short(row['y'])}  {name}", va="center", weight=weight)
    axes.text(0, -0.3, literal(left), ha="right", va="center", fontsize=10)
    axes.text(1, -0.3, literal(right), va="center", fontsize=10)
    axes.set(xlim=(-0.85, 1.85), ylim=(len(rows) + 0.6, -1))
    axes.set_axis_off()
    if rows["moved"].any():
        sample = Line2D([], [], color=RED, linewidth=2)
        figure.legend([sample], ["moves most, beyond its intervals"], loc="outside lower center", frameon=False)
    return figure


def scatter(rows: pd.DataFrame, left: str, right: str) -> Figure:
    """Mark each `game` at `x` and `y` with their intervals, and by whether it has `chance`.

    `left` names people's measure, which runs across, and `right` the measure from self-play.
    """
    figure, axes = wide_figure(6.4, "")
    axes.hlines(rows["y"], rows["x low"], rows["x high"], LIGHT_GREY, linewidth=0.9)
    axes.vlines(rows["x"], rows["y low"], rows["y high"], LIGHT_GREY, linewidth=0.9)
    for chance, marker, colour, label in ((False, "o", BLUE, "others"), (True, "s", RED, "with chance")):
        members = rows[rows["chance"] == chance]
        axes.plot(members["x"], members["y"], marker, color=colour, markersize=5, label=label)
    axes.set(xlabel=f"People: {literal(left)}", ylabel=f"Self-play: {literal(right)}")
    axes.margins(0.12, 0.07)
    if rows["chance"].any():
        figure.legend(loc="outside upper center", ncols=2, frameon=False, reverse=True)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    label_points(axes, rows)
    return figure


def matrix(pairs: pd.DataFrame) -> Figure:
    """Draw a triangle of correlations from rows of `left, right, spearman, p_value`.

    A correlation that could be chance is in brackets. A measure without any correlation is left out.
    """
    known = pairs.dropna()
    correlated = {*known["left"], *known["right"]}
    names = [name for name in dict.fromkeys([*pairs["left"], *pairs["right"]]) if name in correlated]
    size = len(names) - 1
    figure, axes = wide_figure(min(PAGE_WIDTH, 2.4 + 0.45 * size), "")
    font_size = min(9, 115 / size)
    grid = np.full((size, size), np.nan)
    for left, right, rho, p_value in known.itertuples(index=False):
        row = names.index(right) - 1
        column = names.index(left)
        grid[row, column] = rho
        text = f"{rho:.2f}".replace("0.", ".").replace("1.00", "1")
        if p_value > SIGNIFICANCE:
            text = f"({text})"
        colour = "white" if abs(rho) > DARK_CELL else "black"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=font_size, in_layout=False)
    edges = np.arange(size + 1) - 0.5
    axes.pcolormesh(edges, edges, grid, cmap="RdBu", vmin=-1, vmax=1, edgecolor="white")
    labels = [literal(name, 44) for name in names]
    axes.set_xticks(range(size), labels[:-1], rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(size), labels[1:])
    axes.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def _panels_by_game(games: list[str], panels: int, extra_height: float) -> tuple[Figure, list[Axes]]:
    """Make panels side by side, with a row for each game from the top down. Every other row is shaded."""
    figure = Figure(figsize=(PAGE_WIDTH, 1 + extra_height + ROW_HEIGHT * len(games)), layout="constrained")
    all_axes = list(figure.subplots(1, panels, squeeze=False)[0])
    for axes in all_axes:
        for row in range(0, len(games), 2):
            axes.axhspan(row - 0.5, row + 0.5, color=FAINT, linewidth=0, zorder=0, in_layout=False)
        axes.set(ylim=(len(games) - 0.5, -0.5), yticks=[])
        axes.spines[["top", "right", "left"]].set_visible(False)
    all_axes[0].set_yticks(range(len(games)), [literal(game, LONGEST_NAME) for game in games])
    all_axes[0].tick_params(axis="y", length=0)
    return figure, all_axes


def _short(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 10 else f"{value:.2f}"
