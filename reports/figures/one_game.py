"""Small figures of one game. There are hundreds, so their layout is fixed, which makes them quick to draw."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reports.figures.style import BLUE, GREY, RED, SKY, literal

Values = Sequence[float | None]

MANY_POINTS = 30  # a line with fewer has a dot at each
LEAST_ELO_SHOWN = 200  # on the axis of a ladder, so that mere noise looks flat


def distribution(title: str, edges: list[float], counts: list[float]) -> Figure:
    """Draw a histogram of ratings, from the number of players between each two edges."""
    figure, axes = _panel(title, "Rating", "Share of players")
    axes.stairs(np.divide(counts, sum(counts)), edges, fill=True, color=SKY)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return figure


def chess_curve(title: str, curve: Mapping[str, float], spread: float, share: Values, unit: str = "Elo") -> Figure:
    """Draw the spread of x%-chess for each x, and mark a game's own `spread` on that curve.

    `share` is the game's chess share, followed by the two ends of its interval.
    """
    value, low, high = np.array(share, float)
    figure, axes = _panel(title, "x, the share of results kept", f"Spread, in {literal(unit)}")
    axes.plot([float(x) for x in curve], list(curve.values()), color=BLUE, label="x%-chess")
    axes.axvline(0.5, color=GREY, linestyle="--", linewidth=0.9)
    axes.plot([low, high], [spread, spread], color=RED)
    axes.plot([value], [spread], "o", color=RED, label="this game")
    axes.set(xticks=[0, 0.5, 1], xticklabels=["0%", "50%", "100%"], ylim=(0, None))
    axes.legend(frameon=False, loc="upper left", fontsize=8, handlelength=1.2)
    return figure


def ladder(title: str, budgets: list[int], elo: list[float], lows: Values, highs: Values) -> Figure:
    """Draw an engine's strength against its search budget, on a scale of doublings, with any known intervals."""
    figure, axes = _panel(title, "Search budget", "Elo above the least")
    axes.vlines(np.log2(budgets), np.array(lows, float), np.array(highs, float), BLUE, linewidth=1)
    axes.plot(np.log2(budgets), elo, "o-", color=BLUE, markersize=4)
    axes.set_xticks(np.log2(budgets[::2]), map(str, budgets[::2]))
    axes.update_datalim([(np.log2(budgets[0]), LEAST_ELO_SHOWN)])
    axes.autoscale_view()
    return figure


def branching(title: str, along: str, moves: Values) -> Figure:
    """Draw the mean number of legal moves at each move or place, from the first. `along` labels that axis."""
    figure, axes = _panel(title, along, "Legal moves")
    _line(axes, np.arange(len(moves)) + 1, moves, "o-" if len(moves) < MANY_POINTS else "-", BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    most_moves = max((count for count in moves if count), default=1)
    axes.set_ylim(0, 1.1 * most_moves)
    return figure


def lead(title: str, winners: Values, others: Values) -> Figure:
    """Draw how the eventual winners, and the others, rated their own prospects at each stage of a match."""
    figure, axes = _panel(title, "Share of the match played", "Own estimate")
    stages = (np.arange(len(winners)) + 0.5) / len(winners)
    _line(axes, stages, winners, ".-", BLUE, "winners")
    _line(axes, stages, others, ".--", RED, "others")
    axes.set(xlim=(0, 1), ylim=(-0.03, 1.03), xticks=[0, 0.5, 1], xticklabels=["0%", "50%", "100%"], yticks=[0, 0.5, 1])
    axes.legend(frameon=False, loc="lower left", fontsize=8)
    return figure


def by_players(title: str, players: list[int], rates: Values, lows: Values, highs: Values, baselines: Values) -> Figure:
    """Draw how often one thinking player finishes first, and how often a random one does, by number of players."""
    figure, axes = _panel(title, "Players", "Finishes first")
    axes.vlines(players, np.array(lows, float), np.array(highs, float), BLUE)
    _line(axes, np.array(players), rates, "o-", BLUE, "one thinking player")
    _line(axes, np.array(players), baselines, "s--", RED, "random play")
    axes.set(xticks=players, ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, fontsize=8)
    return figure


def _line(axes: Axes, along: np.ndarray, values: Values, style: str, colour: str, label: str = "") -> None:
    """Draw a line through the values that are known."""
    heights = np.array(values, float)
    known = np.isfinite(heights)
    axes.plot(along[known], heights[known], style, color=colour, markersize=4, linewidth=1.3, label=label)


def _panel(title: str, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    """Make a small figure whose axes and labels are at fixed places."""
    figure = Figure(figsize=(3.4, 2.3))
    axes = figure.add_axes((0.2, 0.2, 0.74, 0.67))
    figure.text(0.02, 0.93, literal(title, 44))
    figure.text(0.57, 0.025, x_label, ha="center")
    figure.text(0.02, 0.535, y_label, va="center", rotation=90)
    # Unless their places are set, Matplotlib spends a third of its time placing the axes' own empty labels and title.
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_label_coords(0, 0)
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.set_title("", y=1)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
