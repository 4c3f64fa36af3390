"""What all figures share: their colours, their size, and how they are saved. The colours are Okabe and Ito's."""

import contextlib
import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from reports.errors import OutputError
from reports.text import one_line

log = logging.getLogger(__name__)

BLUE = "#0072B2"
RED = "#D55E00"
GREEN = "#009E73"
PINK = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
BLACK = "#000000"
COLOURS = (BLUE, RED, GREEN, PINK, ORANGE, SKY, BLACK)
GREY = "#555555"
LIGHT_GREY = "#aaaaaa"
FAINT = "#eeeeee"

PAGE_WIDTH = 7.5  # inches
DPI = 160
FORMATS = (".png", ".pdf", ".svg")
LONGEST_LABEL = 36  # characters
LONGEST_TITLE = 90
NEARLY_WHITE = 250  # a level of red, green or blue, out of 255


def png(draw: Callable[..., Figure], *arguments: Any) -> bytes:
    """Draw a figure by `draw(*arguments)`, and return it as a PNG."""
    with _our_style():
        return _small_png(draw(*arguments))


def png_and_pdf(draw: Callable[..., Figure], *arguments: Any) -> tuple[bytes, bytes]:
    """Draw a figure by `draw(*arguments)`, and return it as a PNG and as a PDF."""
    pdf = io.BytesIO()
    with _our_style():
        figure = draw(*arguments)
        image = _small_png(figure)
        figure.set_layout_engine("none")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return image, pdf.getvalue()


@contextlib.contextmanager
def _our_style() -> Iterator[None]:
    """Ignore the user's own settings of Matplotlib, so that the same figure always gives the same bytes."""
    with style.context(["default", {"font.size": 9, "figure.dpi": DPI}]), _one_warning_for_missing_letters():
        yield


def _small_png(figure: Figure) -> bytes:
    """Encode a figure with a palette, which takes a third of the bytes."""
    canvas = FigureCanvasAgg(figure)  # `savefig` would draw it twice
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels)
    with_palette = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    levels = with_palette.getpalette() or []
    with_palette.putpalette([255 if level > NEARLY_WHITE else level for level in levels])  # quantizing tinges white
    encoded = io.BytesIO()
    with_palette.save(encoded, "png", dpi=(DPI, DPI))
    return encoded.getvalue()


def save(figure: Figure, path: Path) -> None:
    """Write a figure in the format that the file's name says."""
    if path.suffix.lower() not in FORMATS:
        raise OutputError(f"cannot draw in {path}. Give a name that ends in {', '.join(FORMATS)}.")
    try:
        with _one_warning_for_missing_letters():
            figure.savefig(path, dpi=DPI)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}.") from error


@contextlib.contextmanager
def _one_warning_for_missing_letters() -> Iterator[None]:
    """Log one warning for a figure whose font lacks letters, in place of Matplotlib's warning for each letter."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        yield
    letters = []
    for warning in caught:
        missing_glyph = re.match(r"Glyph (\d+) .* missing", str(warning.message))  # Matplotlib gives it no class
        if missing_glyph:
            letters.append(chr(int(missing_glyph[1])))
        else:
            warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)
    if letters:
        distinct = "".join(dict.fromkeys(letters))
        log.warning("a figure has boxes for %s, which its font lacks. The tables have the names", distinct)


def wide_figure(height: float, title: str) -> tuple[Figure, Axes]:
    """Make a figure that is as wide as the page and `height` inches high, with one pair of axes."""
    figure = Figure(figsize=(PAGE_WIDTH, height), layout="constrained")
    axes = figure.add_subplot()
    axes.set_title(literal(title, LONGEST_TITLE), loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def literal(name: str, longest: int = LONGEST_LABEL) -> str:
    """Turn a name into a label of one short line, which Matplotlib does not read as mathematics."""
    return shortened(name, longest).replace("$", r"\$")


def shortened(name: str, longest: int) -> str:
    """Turn a name into one line of at most `longest` characters."""
    label = " ".join(one_line(name).split())
    if len(label) > longest:
        label = label[: longest - 1] + "…"
    return label
