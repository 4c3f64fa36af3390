"""Small figures of one game, each as the text of an SVG."""

import numpy as np

from reports.figures.panel import Axis, Panel, axis_around
from reports.figures.style import BLUE, RED, SKY

Values = list[float | None]

MANY_POINTS = 30  # a line with fewer has a dot at each
LEAST_ELO_SHOWN = 200  # on the axis of a ladder, so that mere noise looks flat
DOT = 2.5  # its radius, in typographic points
SMALL_DOT = 1.5


def distribution(title: str, edges: list[float], counts: list[float]) -> str:
    """Draw a histogram of ratings, from the number of players between each two edges."""
    shares = np.divide(counts, sum(counts))
    panel = Panel(title, axis_around("Rating", edges), Axis("Share of players", 0, 1.05 * shares.max(), write=_percent))
    panel.area(np.repeat(edges, 2), [0, *np.repeat(shares, 2), 0], SKY)
    return panel.finished()


def ladder(title: str, budgets: list[int], elo: list[float], lows: Values, highs: Values) -> str:
    """Draw an engine's strength against its search budget, on a scale of doublings, with any known intervals."""
    doublings = np.log2(budgets).tolist()
    across = axis_around("Search budget", doublings)._replace(ticks=doublings[::2], write=lambda at: f"{2**at:.0f}")
    interval = np.array([lows, highs], float)
    panel = Panel(title, across, axis_around("Elo above the least", elo, interval, LEAST_ELO_SHOWN))
    panel.intervals(doublings, interval[0], interval[1], BLUE)
    panel.line(doublings, elo, BLUE, DOT)
    return panel.finished()


def branching(title: str, along: str, moves: Values) -> str:
    """Draw the mean number of legal moves at each move or place, from the first. `along` labels that axis."""
    across = axis_around(along, 1, len(moves))
    most_moves = max((count for count in moves if count), default=1)
    up = Axis("Legal moves", 0, 1.1 * most_moves)
    panel = Panel(title, across._replace(ticks=across.round_ticks(5, whole=True)), up)
    panel.line(np.arange(len(moves)) + 1, np.array(moves), BLUE, DOT if len(moves) < MANY_POINTS else 0)
    return panel.finished()


def lead(title: str, winners: Values, others: Values) -> str:
    """Draw how the eventual winners, and the others, rated their own prospects at each stage of a match."""
    across = Axis("Share of the match played", 0, 1, [0, 0.5, 1], _percent)
    panel = Panel(title, across, Axis("Own estimate", -0.03, 1.03, [0, 0.5, 1], "{:.1f}".format))
    stages = (np.arange(len(winners)) + 0.5) / len(winners)
    panel.line(stages, np.array(winners), BLUE, SMALL_DOT, label="winners")
    panel.line(stages, np.array(others), RED, SMALL_DOT, dashed=True, label="others")
    return panel.finished()


def by_players(title: str, players: list[int], rates: Values, lows: Values, highs: Values, baselines: Values) -> str:
    """Draw how often one thinking player finishes first, and how often a random one does, by number of players."""
    across = axis_around("Players", players)._replace(ticks=players)
    panel = Panel(title, across, Axis("Finishes first", 0, 1.03, write=_percent))
    panel.intervals(players, np.array(lows), np.array(highs), BLUE)
    panel.line(players, np.array(rates), BLUE, DOT, label="one thinking player")
    panel.line(players, np.array(baselines), RED, DOT, dashed=True, label="random play")
    return panel.finished()


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
