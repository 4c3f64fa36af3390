"""The small figures are read back as a person would read them: by the labels on their axes."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from reports.figures import one_game
from reports.figures.style import BLUE, SKY


def read_back(svg, colour):
    """Return the points of each path of this colour, on the scales that the ticks and their labels give."""
    figure = ElementTree.fromstring(svg)
    *paths, frame = figure.findall("{*}path")
    across = [float(x) for x in re.findall(r"M([\d.]+),[\d.]+v", frame.get("d"))]
    up = [float(y) for y in re.findall(r",([\d.]+)h", frame.get("d"))]
    labels = [float(text.text.replace("\N{MINUS SIGN}", "-").rstrip("%")) for text in figure.findall("{*}text")[3:]]
    x_of = np.poly1d(np.polyfit(across, labels[: len(across)], 1))
    y_of = np.poly1d(np.polyfit(up, labels[len(across) :], 1))
    return [
        np.array([(x_of(float(x)), y_of(float(y))) for x, y in re.findall(r"([\d.]+),([\d.]+)", path.get("d"))])
        for path in paths
        if colour in (path.get("stroke"), path.get("fill"))
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_line_shows_the_known_values_at_their_places(seed):
    rng = np.random.default_rng(seed)
    moves = rng.uniform(0, 10 ** rng.uniform(0, 3), rng.integers(4, 300)).tolist()
    moves[2] = None
    line = read_back(one_game.branching("title", "Move", moves), BLUE)[0]
    known = np.array([(move, count) for move, count in enumerate(moves, 1) if count is not None])
    assert line / known.max(axis=0) == pytest.approx(known / known.max(axis=0), abs=0.003)


def test_a_ladder_shows_its_known_intervals_whole():
    svg = one_game.ladder("title", [4, 8, 16], [0, -250, 600], [0, -700, None], [0, 100, None])
    intervals, line, dots = read_back(svg, BLUE)
    assert intervals[:, 1] == pytest.approx([0, 0, -700, 100], abs=2)
    assert line[:, 1] == pytest.approx([0, -250, 600], abs=2) and np.array_equal(dots, line)


def test_a_histogram_shows_each_bins_share_and_any_name_is_only_text():
    svg = one_game.distribution("<b> & $a$\x00", [1000, 1200, 1600], [3, 1])
    (outline,) = read_back(svg, SKY)
    assert outline[:, 0] == pytest.approx([1000, 1000, 1200, 1200, 1600, 1600], abs=1)
    assert outline[:, 1] == pytest.approx([0, 75, 75, 25, 25, 0], abs=0.2)
    assert ElementTree.fromstring(svg).find("{*}text").text == "<b> & $a$"
