"""Writing a report: one HTML file that needs nothing else, with its main tables and figures in files beside it."""

import base64
import dataclasses
import functools
import hashlib
import io
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2
import matplotlib
import pandas as pd
from PIL import Image

from reports import tables
from reports.document import DataFile, Glossary, Plot, Section, TableBlock
from reports.figures import style
from reports.html.folder import PAGE, TITLE, Folder, filling
from reports.html.terms import Wording
from reports.ranking.columns import SHIPPED
from reports.ranking.comparison import for_reading
from reports.ranking.plain_names import plain_name, plainly
from reports.ranking.shipped import MARK_MEANS
from reports.report_data import ReportData
from reports.sections import (
    backgammon_xii,
    best_measure,
    forecast,
    games,
    holdem,
    orderings,
    own_games,
    ranking,
    sources,
    spreads,
    study,
)
from reports.text import printable

OPEN_SECTIONS = (ranking, best_measure, forecast, own_games)
FOLDED_SECTIONS = (spreads, orderings, backgammon_xii, holdem, study, games, sources)
PREFACE = "The sections below have the grounds. Open a folded one to read or print it. A heading sorts its table."
NAMING = ("measure", "method", "source", "from", "left", "right")  # the columns whose cells are methods or sources

_EMBEDDED_FIGURE = re.compile(r' data-digest="(\w+)" src(?:set)?="data:image/png;base64,([A-Za-z0-9+/=]+)"')


class HtmlTable(NamedTuple):
    """A table as the template takes it. A cell is its text and, in a column of numbers, the number to sort by."""

    header: list[str]
    numeric: list[bool]
    rows: list[list[tuple[str, str]]]
    note: str


class HtmlImage(NamedTuple):
    """A figure as the template takes it: a PNG in base64, the digest of its input, and its size in pixels."""

    data: str
    digest: str
    width: int
    height: int


def write_page(out: Path, data: ReportData, progress: Callable[[float], None] = lambda share: None) -> list[Path]:
    """Write the report on all stored measures in the folder `out`, and return its files, the page first."""
    sections = [module.section(data) for module in OPEN_SECTIONS]
    sections += [dataclasses.replace(module.section(data), folded=True) for module in FOLDED_SECTIONS]
    filled_sections = [section for section in sections if section.parts]
    report = Section("report", TITLE, [PREFACE, *filled_sections], opening=ranking.opening(data))
    return write_document(out, report, progress)


def write_document(out: Path, report: Section, progress: Callable[[float], None] = lambda share: None) -> list[Path]:
    """Write any report in the folder `out`, and return its files, the page first.

    The page begins with the report's opening and its sections' answers. The report's own paragraphs follow those.
    """
    table_blocks = [part for part in report.walk() if isinstance(part, TableBlock)]
    data_files = [part for part in report.walk() if isinstance(part, DataFile)]
    plots = [part for part in report.walk() if isinstance(part, Plot)]
    plots += [_for_phones(plot) for plot in plots if plot.narrow]

    digests = {PAGE: ""}
    for table in table_blocks:
        digests |= dict.fromkeys(_file_names(table), "")
    for data_file in data_files:
        digests |= dict.fromkeys(_file_names(data_file), "")
    for plot in plots:
        digests |= dict.fromkeys(_file_names(plot), _digest(plot))

    with filling(out, digests) as folder:
        html_tables = {table.name: _write_table(table, folder) for table in table_blocks}
        for data_file in data_files:
            (csv_name,) = _file_names(data_file)
            folder.write(csv_name, tables.render(data_file.frame, "csv").encode())
        earlier_figures = _figures_in(out / PAGE)
        images = {}
        for plot in plots:
            images[plot.name] = _write_figure(plot, folder, earlier_figures)
            progress(len(images) / len(plots))
        folder.write(PAGE, printable(_render_page(report, html_tables, images)).encode())
    return [out / name for name in digests]


def _render_page(report: Section, html_tables: Mapping[str, HtmlTable], images: Mapping[str, HtmlImage]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("reports.html", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    glossaries = [part for part in report.walk() if isinstance(part, Glossary)]
    return environment.get_template("page.html").render(
        title=TITLE,
        report=report,
        grids=html_tables,
        images=images,
        words=Wording([term for glossary in glossaries for term in glossary.terms]),
        files=_file_names,
        base64=lambda text: base64.b64encode(text.encode()).decode(),
        kind=lambda part: type(part).__name__,
        NAMING=NAMING,
    )


def _for_phones(plot: Plot) -> Plot:
    return Plot(f"{plot.name}-narrow", plot.caption, plot.draw, (*plot.arguments, True), has_files=False)


def _file_names(part: TableBlock | DataFile | Plot) -> list[str]:
    if isinstance(part, DataFile):
        return [f"tables/{part.name}.csv"]
    if not part.has_files:
        return []
    if isinstance(part, TableBlock):
        return [f"tables/{part.name}.{suffix}" for suffix in ("csv", "md", "tex")]
    return [f"figures/{part.name}.{suffix}" for suffix in ("png", "pdf")]


def _write_table(table: TableBlock, folder: Folder) -> HtmlTable:
    """Write a table's files if it has any, and return it for the page."""
    frame = table.frame.reset_index(drop=True)
    readable = for_reading(frame, table.brief)
    values = frame[readable.columns]
    numeric = tables.numeric(values)
    notes = _notes(table)
    if table.has_files:
        csv_name, markdown_name, latex_name = _file_names(table)
        folder.write(csv_name, tables.render(frame, "csv").encode())
        in_words = readable.rename(columns=plain_name)
        for name, markup in ((markdown_name, "markdown"), (latex_name, "latex")):
            folder.write(name, tables.for_a_paper(in_words, markup, plainly(table.caption), notes, numeric).encode())

    rows = []
    for row_texts, row_values in zip(tables.cells(readable), values.itertuples(index=False), strict=True):
        sort_keys = map(_sort_key, row_values, numeric)
        rows.append(list(zip(row_texts, sort_keys, strict=True)))
    return HtmlTable(list(readable.columns), numeric, rows, " ".join(notes))


def _notes(table: TableBlock) -> list[str]:
    """List a table's own notes, and then one for each kind of mark that `for_reading` puts in its cells."""
    notes = list(table.notes)
    if any(name.endswith(" low") and table.frame[name].notna().any() for name in table.frame.columns):
        notes.append("Brackets hold 95% intervals.")
    if any(name.endswith(" tied rank") for name in table.frame.columns):
        notes.append("# is a game's rank, and = a rank that games share because their intervals overlap.")
    if SHIPPED in table.frame:
        notes.append(f"{MARK_MEANS}.")
    return notes


def _sort_key(value: float, is_numeric: bool) -> str:
    return f"{value:.8g}" if is_numeric and pd.notna(value) else ""


def _figures_in(page: Path) -> dict[str, str]:
    """Read the figures that an earlier report's page holds, as base64 by their digests."""
    if not page.exists():
        return {}
    return dict(_EMBEDDED_FIGURE.findall(page.read_text(encoding="utf-8", errors="replace")))


def _write_figure(plot: Plot, folder: Folder, earlier_figures: Mapping[str, str]) -> HtmlImage:
    """Draw a figure and write its files, unless an earlier report has done so. Return it for the page."""
    digest = _digest(plot)
    names = _file_names(plot)
    if digest in earlier_figures and all(map(folder.holds, names)):
        png = base64.b64decode(earlier_figures[digest])
    elif names:
        png_name, pdf_name = names
        png, pdf = style.png_and_pdf(plot.draw, *plot.arguments)
        folder.write(png_name, png)
        folder.write(pdf_name, pdf)
    else:
        png = style.png(plot.draw, *plot.arguments)
    width, height = Image.open(io.BytesIO(png)).size
    return HtmlImage(base64.b64encode(png).decode(), digest, width, height)


def _digest(plot: Plot) -> str:
    """Return a digest of all that a figure is made from: its data, and the code that draws it."""
    arguments = [argument.to_csv() if isinstance(argument, pd.DataFrame) else argument for argument in plot.arguments]
    return hashlib.sha256(repr((_drawing_code_digest(), plot.draw.__name__, arguments)).encode()).hexdigest()[:24]


@functools.cache
def _drawing_code_digest() -> str:
    source_files = sorted(Path(__file__).parents[1].rglob("*.py"))
    code = b"".join(file.read_bytes() for file in source_files)
    return matplotlib.__version__ + hashlib.sha256(code).hexdigest()
