"""A small figure with one pair of axes, written as SVG.

A report has hundreds of these, and Matplotlib would take longer over them than over all the rest. Lengths are in
typographic points, from the top left.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from reports.figures.style import shortened

WIDTH, HEIGHT = 244.8, 165.6
LEFT, RIGHT, TOP, BOTTOM = 49, 230, 21.5, 132.5  # of the axes
MARGIN = 0.05  # the share of the data's range that is left free at each end of an axis
TICK = 3.5
LEGEND_LEFT, LEGEND_TOP, LEGEND_ROW = 57, 114.0, 11.5


class Axis(NamedTuple):
    """An axis from `low` to `high`. Unless its `ticks` are given, it has a few round ones. `write` labels a tick."""

    label: str
    low: float
    high: float
    ticks: Sequence[float] = ()
    write: Callable[[float], str] = "{:.10g}".format

    def round_ticks(self, most: int = 4, whole: bool = False) -> list[float]:
        """Choose round ticks, with at `most` so many steps between them. `whole` allows whole numbers only."""
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
        return [tick for tick in locator.tick_values(self.low, self.high) if self.low <= tick <= self.high]


def axis_around(label: str, *values: ArrayLike) -> Axis:
    """Make an axis that takes in all the known values, with a margin."""
    numbers = np.concatenate([np.array(part, float).ravel() for part in values])
    known = numbers[np.isfinite(numbers)]
    margin = MARGIN * np.ptp(known) or 0.5
    return Axis(label, known.min() - margin, known.max() + margin)


class Panel:
    """A title and two axes, to draw in."""

    def __init__(self, title: str, across: Axis, up: Axis) -> None:
        self._across = across
        self._up = up
        self._legend_y = LEGEND_TOP
        font = {"font-family": "'DejaVu Sans',Verdana,sans-serif", "font-size": "9"}
        size = {"viewBox": f"0 0 {WIDTH} {HEIGHT}", "width": "544", "height": "368"}
        self._svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size, **font})
        self._add("rect", width=WIDTH, height=HEIGHT, fill="white")
        self._text(shortened(title, 44), x=5, y=11.6)
        self._text(across.label, x=(LEFT + RIGHT) / 2, y=161.5, text_anchor="middle")
        self._text(up.label, transform=f"translate(12,{(TOP + BOTTOM) / 2})rotate(-90)", text_anchor="middle")
        self._frame = f"M{LEFT},{TOP}V{BOTTOM}H{RIGHT}"
        for tick in across.ticks or across.round_ticks():
            ((x, _),) = self._places([tick], [up.low])
            self._frame += f"M{x},{BOTTOM}v{TICK}"
            self._text(across.write(tick).replace("-", "\N{MINUS SIGN}"), x=x, y=BOTTOM + 14, text_anchor="middle")
        for tick in up.ticks or up.round_ticks():
            ((_, y),) = self._places([across.low], [tick])
            self._frame += f"M{LEFT},{y}h-{TICK}"
            self._text(up.write(tick).replace("-", "\N{MINUS SIGN}"), x=LEFT - 7, y=y + 3.3, text_anchor="end")

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str, dot: float = 0, dashed: bool = False, label: str = ""
    ) -> None:
        """Draw a line through the known points, with a dot of the radius `dot` at each. A `label` joins the legend."""
        points = self._places(x, y)
        steps = _path(points)
        if label:
            steps += f"M{LEGEND_LEFT},{self._legend_y}h16"
            points.append((LEGEND_LEFT + 8, self._legend_y))
            self._text(label, x=LEGEND_LEFT + 22.4, y=self._legend_y + 2.8, font_size=8)
            self._legend_y += LEGEND_ROW
        dashes = "4.8 2.1" if dashed else "none"
        self._stroke(steps, colour, 1.3, stroke_dasharray=dashes, stroke_linejoin="round")
        if dot:
            self._stroke("".join(f"M{x},{y}h0" for x, y in points), colour, 2 * dot, stroke_linecap="round")

    def intervals(self, x: ArrayLike, lows: ArrayLike, highs: ArrayLike, colour: str) -> None:
        """Draw an upright line at each `x` where both ends are known."""
        ends = zip(np.array(x), np.array(lows), np.array(highs), strict=True)
        self._stroke("".join(_path(self._places([at, at], [low, high])) for at, low, high in ends), colour, 1)

    def area(self, x: ArrayLike, y: ArrayLike, colour: str) -> None:
        """Fill the shape that has these corners."""
        self._add("path", d=_path(self._places(x, y)), fill=colour)

    def finished(self) -> str:
        """Draw the axes on top, and return the SVG."""
        self._stroke(self._frame, "black", 0.8)
        return tostring(self._svg, "unicode")

    def _places(self, x: ArrayLike, y: ArrayLike) -> list[tuple[float, float]]:
        """Return the places in the figure of the points that are known."""
        across = np.interp(np.array(x, float), (self._across.low, self._across.high), (LEFT, RIGHT))
        up = np.interp(np.array(y, float), (self._up.low, self._up.high), (BOTTOM, TOP))
        is_known = np.isfinite(across + up)
        return list(zip(across[is_known].round(1).tolist(), up[is_known].round(1).tolist(), strict=True))

    def _stroke(self, steps: str, colour: str, width: float, **attributes: object) -> None:
        self._add("path", d=steps, fill="none", stroke=colour, stroke_width=width, **attributes)

    def _text(self, text: str, **attributes: object) -> None:
        self._add("text", **attributes).text = text

    def _add(self, tag: str, **attributes: object) -> Element:
        return SubElement(self._svg, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})


def _path(points: Sequence[tuple[float, float]]) -> str:
    """Write the steps of a line through some points."""
    return "".join(f"{'L' if index else 'M'}{x},{y}" for index, (x, y) in enumerate(points))
