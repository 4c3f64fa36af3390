"""The figures of a pool whose results are amounts."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from reports.confidence import Z
from reports.figures.style import BLUE, COLOURS, FAINT, GREY, LIGHT_GREY, RED, SKY, literal, wide_figure

EDGES_SHOWN = 2.6  # how many edges the axis of true means runs to each side of their average


def winnings(
    title: str, rows: pd.DataFrame, matches_word: str | None, unit: str, luck: tuple[float, float] | None
) -> Figure:
    """Draw each `player`'s running `total`, and name the first few players.

    The totals run along the column `matches`, which `matches_word` names, or without that word along `date`.
    `luck` is the mean and the noise of one match. With it, a band shows where luck alone would leave most players.
    """
    figure, axes = wide_figure(3.9, title)
    along = "date" if matches_word is None else "matches"
    handles: list[Artist] = []
    names = []
    for index, (player, totals) in enumerate(rows.groupby("player", sort=False)):
        if index < len(COLOURS):
            layer = 4 - index / 10  # the first player's line lies on top
            handles += axes.plot(totals[along], totals["total"], color=COLOURS[index], linewidth=1.1, zorder=layer)
            names.append(literal(str(player), 20))
        else:
            axes.plot(totals[along], totals["total"], color=LIGHT_GREY, linewidth=0.6, zorder=2)
    if luck:
        mean, noise = luck
        matches = np.linspace(0, rows["matches"].max() ** 0.5, 100) ** 2  # closest where the band bends most
        expected = mean * matches
        half_width = Z * noise * np.sqrt(matches)
        band = axes.fill_between(
            matches, expected - half_width, expected + half_width, color=FAINT, linewidth=0, zorder=0
        )
        handles.append(band)
        names.append("luck alone, 95%")
    axes.axhline(0, color=GREY, linewidth=0.7, zorder=1)
    axes.margins(x=0)
    axes.set_ylabel(f"Total won, in {literal(unit)}")
    if matches_word is None:
        axes.set_xlabel("Date")
        axes.tick_params(axis="x", labelrotation=20)
    else:
        axes.set_xlabel(f"Number of {literal(matches_word)} played")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.legend(handles, names, loc="outside lower center", ncols=min(4, len(names)), frameon=False)
    return figure


def winners(title: str, unit: str, mean: float, skew: float, edges: list[tuple[str, float]], ahead: float) -> Figure:
    """Draw the share of players whose true mean result is above each amount.

    Args:
        title: The figure's title.
        unit: The unit of the mean results, such as `big blinds per hand`.
        mean: The average player's result in one match.
        skew: The skewness of the players' true means.
        edges: Up to three standard deviations of the true means, with their labels. Each gets a line.
        ahead: The share of players who are ahead so far.
    """
    from scipy.stats import pearson3  # slow to import, and only reports on amounts need it

    figure, axes = wide_figure(3.1, title)
    half_width = EDGES_SHOWN * max(edge for _, edge in edges)
    margin = 0.2 * half_width  # breaking even is always in view, with this much beyond it
    amounts = np.linspace(min(mean - half_width, -margin), max(mean + half_width, margin), 1001)
    styles = ((BLUE, "-", 3), (SKY, "--", 2), (SKY, ":", 2))
    for (label, edge), (colour, dashes, layer) in zip(edges, styles, strict=False):
        # Without any edge, every player's true mean is the average.
        shares = pearson3.sf((amounts - mean) / edge, skew) if edge else np.where(amounts < mean, 1, 0)
        axes.plot(amounts, 100 * shares, dashes, color=colour, label=label, zorder=layer)
    axes.axvline(0, color=GREY, linewidth=0.9, label="breaking even", zorder=1)
    axes.plot(0, 100 * ahead, "D", color=RED, markersize=5, label=f"ahead so far: {ahead:.0%}", zorder=4)
    axes.set(xlim=amounts[[0, -1]], ylim=(-2, 102), xlabel=f"True mean result after rake, in {literal(unit, 50)}")
    axes.set_ylabel("Players who can expect\nmore than this")
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:.0f}%"))
    figure.legend(loc="outside right center", frameon=False)
    return figure
