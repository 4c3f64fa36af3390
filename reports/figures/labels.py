"""Naming every point of a crowded scatter plot.

Each name can go in one of many spots around its point, and each spot has a cost. All positions here are in pixels, and
a box is four numbers: left, bottom, right and top.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from reports.figures.style import literal

Array = NDArray[np.float64]

LONGEST_NAME = 24  # characters
ROUNDS = 8

# Lengths, in typographic points.
DISTANCES = (4.5, 11, 18, 26, 36, 48, 62, 80)  # from a mark to its name; all but the nearest get a leader line
MARK_RADIUS = 2.8
BESIDE = 6  # a name this near to a mark seems to belong to it
CROWD_RADIUS = 30

# Costs, on a scale where a typographic point of distance costs 1.
COVERING = 1000  # a name covers something, or leaves the axes
CROSSING = 120  # a leader line runs through a name
CROSSING_A_MARK = 30
AMBIGUOUS = 25  # a name without a leader line stands beside two marks
VERTICAL = 3  # a name stands above or below its mark, and not to one side

_ANGLES = np.radians(np.arange(0, 360, 22.5))
_SPOT_DISTANCES = np.repeat(DISTANCES, len(_ANGLES))
_SPOT_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(DISTANCES), 1))


class _Spots(NamedTuple):
    """The places where the names can go. Each array is indexed by name and then by spot."""

    centres: Array
    boxes: Array
    line_ends: Array
    lines: Array
    """Each leader line as a row of boxes without size."""


def label_points(axes: Axes, rows: pd.DataFrame, keep_clear: Sequence[Bbox] = ()) -> None:
    """Write each `game` near its `x` and `y`, where it covers least. The figure's layout must be final."""
    points = axes.transData.transform(rows[["x", "y"]].to_numpy(float))
    pixels_per_point = axes.figure.dpi / 72
    labels = [axes.text(0, 0, literal(game, LONGEST_NAME), ha="center", va="center", size=8) for game in rows["game"]]
    spots = _possible_spots(points, labels, pixels_per_point)
    costs = _fixed_costs(axes, points, spots, keep_clear, pixels_per_point)

    neighbours = (np.linalg.norm(points[:, None] - points, axis=2) < CROWD_RADIUS * pixels_per_point).sum(axis=1)
    most_crowded_first = np.argsort(-neighbours, kind="stable")
    to_data = axes.transData.inverted()
    for name, spot in _choose_spots(spots, costs, most_crowded_first).items():
        centre, start, end = to_data.transform([spots.centres[name, spot], points[name], spots.line_ends[name, spot]])
        labels[name].set_position(centre)
        labels[name].set_bbox({"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0})
        if _SPOT_DISTANCES[spot] > DISTANCES[0]:
            axes.add_artist(Line2D([start[0], end[0]], [start[1], end[1]], color="black", linewidth=0.4))


def _possible_spots(points: Array, labels: Sequence[Text], pixels_per_point: float) -> _Spots:
    line_starts = points[:, None] + _SPOT_DIRECTIONS * DISTANCES[0] * pixels_per_point
    line_ends = points[:, None] + _SPOT_DIRECTIONS * _SPOT_DISTANCES[:, None] * pixels_per_point
    along_lines = np.linspace(line_starts, line_ends, 16, axis=2)

    margins = [pixels_per_point, 0.2 * pixels_per_point]
    half_sizes = np.array([label.get_window_extent().size for label in labels])[:, None] / 2 + margins
    centres = line_ends + half_sizes * np.clip(2.5 * _SPOT_DIRECTIONS, -1, 1)  # so a line ends at its name's edge
    return _Spots(
        centres=centres,
        boxes=np.concatenate([centres - half_sizes, centres + half_sizes], axis=2),
        line_ends=line_ends,
        lines=np.concatenate([along_lines, along_lines], axis=3),
    )


def _fixed_costs(
    axes: Axes, points: Array, spots: _Spots, keep_clear: Sequence[Bbox], pixels_per_point: float
) -> Array:
    """Work out the part of each spot's cost that does not depend on where the other names go."""
    marks = _boxes_around(points, MARK_RADIUS * pixels_per_point)
    obstacles = np.vstack([marks, *(box.extents for box in keep_clear)])
    is_outside = ((spots.boxes[..., :2] < axes.bbox.min) | (spots.boxes[..., 2:] > axes.bbox.max)).any(axis=2)
    marks_beside = _overlaps(spots.boxes, _boxes_around(points, BESIDE * pixels_per_point)).sum(axis=2)
    has_no_line = DISTANCES[0] == _SPOT_DISTANCES

    costs = _SPOT_DISTANCES + VERTICAL * np.abs(_SPOT_DIRECTIONS[:, 1])
    costs = costs + COVERING * (is_outside + _overlaps(spots.boxes, obstacles).sum(axis=2))
    costs += CROSSING_A_MARK * _overlaps(spots.lines, marks).any(axis=2).sum(axis=2)
    costs += np.where(has_no_line & (marks_beside > 1), AMBIGUOUS, 0)
    return np.asarray(costs)


def _choose_spots(spots: _Spots, fixed_costs: Array, order: NDArray[np.intp]) -> dict[int, int]:
    """Let each name in turn take the cheapest spot that the others leave, for a few rounds."""
    chosen: dict[int, int] = {}
    for _ in range(ROUNDS):
        before = chosen.copy()
        for name in order:
            chosen.pop(name, None)
            taken = np.array(list(chosen), int), np.array(list(chosen.values()), int)
            reach = np.hstack([spots.boxes[name, :, :2].min(axis=0), spots.boxes[name, :, 2:].max(axis=0)])
            near_boxes = spots.boxes[taken][_overlaps(reach, spots.boxes[taken])]
            near_lines = spots.lines[taken][_overlaps(spots.lines[taken], reach[None]).any(axis=(1, 2))]
            costs = fixed_costs[name].copy()
            costs += COVERING * _overlaps(spots.boxes[name], near_boxes).sum(axis=1)
            costs += CROSSING * _overlaps(spots.lines[name], near_boxes).any(axis=1).sum(axis=1)
            costs += CROSSING * _overlaps(near_lines, spots.boxes[name]).any(axis=1).sum(axis=0)
            chosen[name] = int(np.argmin(costs))
        if chosen == before:
            break
    return chosen


def _boxes_around(points: Array, radius: float) -> Array:
    return np.hstack([points - radius, points + radius])


def _overlaps(boxes: Array, others: Array) -> NDArray[np.bool_]:
    """Tell whether each of `boxes` meets each of `others`, along a new last axis."""
    left, bottom, right, top = np.moveaxis(boxes, -1, 0)[..., None]
    meets = (left < others[:, 2]) & (right > others[:, 0]) & (bottom < others[:, 3]) & (top > others[:, 1])
    return np.asarray(meets)
