"""The report: one HTML file that needs nothing else, with each table and figure also in files beside it."""

import base64
import functools
import hashlib
import struct
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import jinja2
import matplotlib
import pandas as pd

from reports import tables
from reports.document import Glossary, Plot, Section, TableBlock
from reports.figures import style
from reports.html.folder import PAGE, TITLE, Folder, filling
from reports.html.terms import Wording
from reports.ranking.columns import SHIPPED
from reports.ranking.comparison import for_reading
from reports.ranking.shipped import MARK_MEANS
from reports.report_data import ReportData
from reports.sections import backgammon_xii, forecast, games, holdem, orderings, own_games, scale, sources, study

SECTIONS = (forecast, own_games, scale, orderings, backgammon_xii, holdem, study, games, sources)
PREFACE = "The sections below have the grounds. Intervals are 95% intervals. A column's heading sorts its table."
TABLE_FORMATS = {"csv": "csv", "md": "markdown", "tex": "latex"}
FIGURE_FORMATS = ("png", "pdf")
NAMING = ("measure", "method", "source", "from", "left", "right")  # the columns whose cells are methods or sources


class HtmlTable(NamedTuple):
    """A table as the template takes it. A cell is its text and, in a column of numbers, the number to sort by."""

    header: list[str]
    numeric: list[bool]
    rows: list[list[tuple[str, str]]]
    note: str


class Image(NamedTuple):
    """A figure as the template takes it."""

    data: str
    width: int
    height: int


def write_page(out: Path, data: ReportData, progress: Callable[[float], None] = lambda share: None) -> list[Path]:
    """Write the report in the folder `out`, and return its files, the page first."""
    sections = [section for module in SECTIONS if (section := module.section(data)).parts]
    return write_document(out, Section("report", TITLE, [PREFACE, *sections], opening=forecast.opening(data)), progress)


def write_document(out: Path, report: Section, progress: Callable[[float], None] = lambda share: None) -> list[Path]:
    """Likewise for any sections. The paragraphs before the first of them follow the answer."""
    plots = [part for part in report.walk() if isinstance(part, Plot)]
    plots += [_for_phones(plot) for plot in plots if plot.narrow]
    listed = [part for part in report.walk() if isinstance(part, TableBlock)]
    wanted = {PAGE: ""} | {name: "" for table in listed for name in _files(table)}
    wanted |= {name: digest for plot in plots for digest in [_digest(plot)] for name in _files(plot)}
    with filling(out, wanted) as folder:
        grids, images = {table.name: _export(table, folder) for table in listed}, {}
        for plot in plots:
            images[plot.name] = _draw(plot, folder)
            progress(len(images) / len(plots))
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("reports.html", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
        )
        words = Wording([term for part in report.walk() if isinstance(part, Glossary) for term in part.terms])
        helpers = {"files": _files, "kind": lambda part: type(part).__name__, "words": words, "NAMING": NAMING}
        html = environment.get_template("page.html").render(
            title=TITLE, report=report, grids=grids, images=images, **helpers
        )
        folder.write(PAGE, html.encode())
    return [out / name for name in wanted]


def _for_phones(plot: Plot) -> Plot:
    return Plot(f"{plot.name}-narrow", plot.caption, plot.draw, (*plot.arguments, True))


def _files(part: TableBlock | Plot) -> list[str]:
    if isinstance(part, TableBlock):
        return [f"tables/{part.name}.{suffix}" for suffix in TABLE_FORMATS]
    return [f"figures/{part.name}.{suffix}" for suffix in FIGURE_FORMATS]


def _export(table: TableBlock, folder: Folder) -> HtmlTable:
    frame = table.frame.reset_index(drop=True)
    shown = for_reading(frame)
    for name, kind in zip(_files(table), TABLE_FORMATS.values(), strict=True):
        folder.write(name, tables.render(frame if kind == "csv" else shown, kind).encode())
    behind = frame[shown.columns]
    numeric = tables.numeric(behind)
    rows = [
        [
            (text, f"{value:.8g}" if number and pd.notna(value) else "")
            for text, value, number in zip(texts, values, numeric, strict=True)
        ]
        for texts, values in zip(tables.cells(shown), behind.itertuples(index=False), strict=True)
    ]
    return HtmlTable(list(shown.columns), numeric, rows, f"{MARK_MEANS}." * (SHIPPED in frame))


def _draw(plot: Plot, folder: Folder) -> Image:
    names = _files(plot)
    if not all(map(folder.holds, names)):
        for name, content in zip(names, style.png_and_pdf(plot.draw, *plot.arguments), strict=True):
            folder.write(name, content)
    png = (folder.path / names[0]).read_bytes()
    return Image(base64.b64encode(png).decode(), *struct.unpack(">II", png[16:24]))


def _digest(plot: Plot) -> str:
    given = [part.to_csv() if isinstance(part, pd.DataFrame) else part for part in plot.arguments]
    return hashlib.sha256(repr((_drawing_code(), plot.draw.__name__, given)).encode()).hexdigest()[:24]


@functools.cache
def _drawing_code() -> str:
    """A digest that changes whenever the same figure might be drawn differently."""
    code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return matplotlib.__version__ + hashlib.sha256(code).hexdigest()
