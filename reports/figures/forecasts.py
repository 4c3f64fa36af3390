"""The figure of what the rules forecast against what people show."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reports.figures.labels import LONGEST_NAME, label_points
from reports.figures.style import BLUE, GREEN, GREY, PAGE_WIDTH, RED, literal

NEARLY_ALL = 0.995  # a share of choice, such as that of a game in which only the set-up is random
WIDE_SIZE = (PAGE_WIDTH, 6.3)  # inches
NARROW_SIZE = (3.7, 9.6)
OWN_GAME_HEIGHT = 0.34  # inches
DASHED: dict[str, Any] = {"color": GREY, "linestyle": (0, (4, 3)), "linewidth": 0.7, "zorder": 1}


def against_people(games: pd.DataFrame, own: pd.DataFrame, half_chess: float | None, narrow: bool = False) -> Figure:
    """Plot the known games' forecasts against people's spreads, with the user's own games in a strip on top.

    No part of the plane is called chance, as a game without any may have a low spread too.

    Args:
        games: The known games, with `forecast`, `people`, `chance` and the `share` of choice.
        own: The user's games, with the forecast's `value, low, high`, `chance` and `unlike`.
        half_chess: The spread of 50%-chess, if it is known.
        narrow: Whether to draw the form for a phone.
    """
    width, height = NARROW_SIZE if narrow else WIDE_SIZE
    heights = [height]
    if len(own):
        heights.insert(0, OWN_GAME_HEIGHT * len(own))
    figure = Figure(figsize=(width, sum(heights)), layout="constrained")
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    axes = panels[-1]
    top = 1.06 * float(games[["forecast", "people"]].to_numpy().max())
    right = max([top, *(own["high"] + 5)])
    room_for_names = (0.2 if narrow else 0.08) * right

    _mark_known_games(axes, games)
    axes.plot([0, top], [0, top], color="#bbbbbb", linewidth=0.8, label="a perfect forecast", zorder=1)
    if half_chess:
        axes.axhline(half_chess, label=f"50%-chess ({half_chess:.0f})", **DASHED)
        for panel in panels:
            panel.axvline(half_chess, **DASHED)

    axes.set(xlim=(-room_for_names, right), ylim=(-0.03 * top, top))
    axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= right])
    axes.set(xlabel="Forecast from the rules, in Elo points", ylabel="People's spread, in Elo points   (more skill →)")
    axes.spines[["top", "right"]].set_visible(False)
    legend = axes.legend(loc="upper left" if narrow else "lower right", fontsize=8.5, edgecolor="white", framealpha=1)
    if len(own):
        _mark_own_games(panels[0], own)

    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    points = pd.DataFrame({"game": games.index, "x": games["forecast"], "y": games["people"]})
    label_points(axes, points, [legend.get_window_extent()])
    return figure


def _mark_known_games(axes: Axes, games: pd.DataFrame) -> None:
    has_slight_chance = games["chance"] & (games["share"] > NEARLY_ALL)
    for rows, marker, colour, face, label in (
        (games[~games["chance"]], "o", BLUE, BLUE, "no chance"),
        (games[has_slight_chance], "o", BLUE, "white", "almost no chance"),
        (games[games["chance"] & ~has_slight_chance], "s", RED, RED, "chance or secrets"),
    ):
        marks: dict[str, Any] = {"color": colour, "markerfacecolor": face, "markersize": 4.5, "zorder": 3}
        axes.plot(rows["forecast"], rows["people"], marker, label=label, **marks)


def _mark_own_games(axes: Axes, own: pd.DataFrame) -> None:
    """Draw each forecast with its interval. A game that is unlike the known ones has a hollow mark on a dotted line."""
    for place, (game, row) in enumerate(own.iterrows()):
        text = f"{literal(str(game), LONGEST_NAME)}: {row['value']:.0f}"
        if row["unlike"]:
            text += ", unlike the known games"
        axes.hlines(place, row["low"], row["high"], GREEN, ":" if row["unlike"] else "-", linewidth=2)
        face = "white" if row["unlike"] else GREEN
        axes.plot(row["value"], place, "s" if row["chance"] else "o", color=GREEN, markerfacecolor=face, markersize=6)
        left, right = axes.get_xlim()
        across = (row["value"] - left) / (right - left)
        axes.annotate(
            text,
            (across, place),
            xycoords=axes.get_yaxis_transform(),
            xytext=(0, 5),
            textcoords="offset points",
            ha=_alignment(across),
            size=8.5,
            weight="bold",
            in_layout=False,
        )
    axes.set(ylim=(len(own) - 0.7, -0.8), yticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _alignment(across: float) -> str:
    """Align a label at this share of the width so that it stays within the figure."""
    if across < 1 / 3:
        return "left"
    if across < 2 / 3:
        return "center"
    return "right"
