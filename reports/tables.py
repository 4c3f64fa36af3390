"""Writing a frame as text, in each output format.

Whatever a cell holds stays text in the program that reads the format: it never becomes a formula or markup.
"""

import csv
import datetime
import decimal
import io
import itertools
import json
import math
import re
import statistics
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from reports.terminal import NARROWEST, TextColumn, fit_table, padded
from reports.text import WIDTH, one_line

GIST_FIGURES = 6  # the most side figures in the gist of a row's details
DIGITS = 3  # significant ones, in the formats for people
MOST_DECIMALS = 3
TINY = 0.0005  # a smaller number would round to 0, so it gets an exponent
HEADING_WIDTH = 12  # characters; in a table for a paper, a longer heading over short cells takes several lines
CELL_WIDTH = 32  # characters; in a table for a paper, a longer cell takes several lines

_ASIDE = re.compile(r"(?P<heading>.*?)(?: \((?P<aside>[^()]*)\))?")  # as in "Wins (2021)"
_INTERVAL_END = re.compile(r"(^|[ _])(low|high)$")  # in a heading
_LETTER = re.compile(r"[^\W\d]")
_FORMULA_START = re.compile(r"[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-][\d.]*")
_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")  # an underscore within a word is harmless

_LATEX_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        **{sign: "{" + sign + "}" for sign in "[]*"},  # after a row's \\ these would be read as its arguments
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": "{`}",  # after ! or ? it would be a ligature
        "∞": r"$\infty$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "½": "1/2",
        "\N{GREEK SMALL LETTER RHO}": r"$\rho$",
    }
)
# What pdfLaTeX cannot set without further packages: all but ASCII, dashes and most accented Latin letters.
_BEYOND_PDFLATEX = re.compile("[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĆ-ďĚěĞğİıŁ-ńŇňŐ-œŘ-ťŮ-űŹ-ž\u2013\u2014]+")


def render(frame: pd.DataFrame, style: str, width: int = WIDTH, digits: int = DIGITS) -> str:
    """Write a frame in the style `table`, `csv`, `json`, `markdown` or `latex`.

    `csv` and `json` keep every digit, and the others keep about so many `digits`. A `table` keeps within `width`.
    """
    if style == "csv":
        return _csv(frame)
    if style == "json":
        return _json(frame)
    header = [one_line(str(name)) for name in frame.columns]
    rows = [header, *cells(frame, digits)]
    if style == "table":
        return _terminal_table(rows, numeric(frame), width)
    write = {"markdown": _markdown, "latex": _latex}[style]
    return write(rows, numeric(frame))


def for_a_paper(frame: pd.DataFrame, style: str, caption: str, notes: Sequence[str], flush_right: list[bool]) -> str:
    """Write a frame in `markdown` or `latex` as a whole table, with its caption above it and its notes below.

    `flush_right` says for each column whether it holds figures.
    In LaTeX, neighbouring headings that end in the same bracket, as in `Wins (2021)`, get that as a heading over them.
    """
    header = [one_line(str(name)) for name in frame.columns]
    header = [heading[:1].upper() + heading[1:] for heading in header]
    caption = one_line(caption)
    notes = [one_line(note) for note in notes]
    if style == "latex":
        return _latex_float(header, cells(frame), flush_right, caption, notes)
    table = _markdown([header, *cells(frame)], flush_right)
    paragraphs = [f"Table: {_escape_markdown(caption)}", table.rstrip("\n")]
    paragraphs += [f"Note: {_escape_markdown(note)}" for note in notes]
    return "\n\n".join(paragraphs) + "\n"


def plain(value: Any) -> Any:
    """Convert a value to the types of JSON. Missing and infinite values become None."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if pd.isna(value):
        return None
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, str | int):
        return value
    return str(value)


def gist(details: dict[str, Any]) -> str:
    """Sum up a measure's details in a few words: why it has no value, or else its first few side figures."""
    if details.get("reason"):
        return str(details["reason"])
    figures = []
    for name, value in details.items():
        if type(value) is int:  # and not a truth value
            figures.append(f"{name} {value}")
        elif type(value) is float:
            figures.append(f"{name} {rounded(value)}")
    return ", ".join(figures[:GIST_FIGURES])


def cells(frame: pd.DataFrame, digits: int = DIGITS) -> list[list[str]]:
    """Write the rows as a person reads them, with missing values blank. An interval is rounded like its value."""
    columns = []
    places = None
    for name, column in frame.items():
        values = [plain(value) for value in column]
        follows_its_value = places is not None and _INTERVAL_END.search(str(name))
        if not follows_its_value:
            floats = [value for value in values if isinstance(value, float)]
            places = decimals(floats, digits) if floats else None
        columns.append([_cell(value, places, digits) for value in values])
    return [list(row) for row in zip(*columns, strict=True)]


def _cell(value: Any, places: int | None, digits: int) -> str:
    if isinstance(value, float):
        return rounded(value, places, digits)
    return one_line(_text(value))


def decimals(values: Iterable[float], digits: int = DIGITS) -> int:
    """Choose the decimal places of a column, so that its median value has so many significant `digits`.

    Whole numbers get none, and tied ranks such as 2.5 get one.
    """
    sizes = [abs(float(value)) for value in values if value and math.isfinite(value)]
    if all(size.is_integer() for size in sizes):
        return 0
    if all((2 * size).is_integer() for size in sizes) and min(sizes) >= 1:
        return 1
    places = digits - _places_before_point(statistics.median_low(sizes))
    return min(max(places, 0), MOST_DECIMALS)


def rounded(value: float, places: int | None = None, digits: int = DIGITS) -> str:
    """Write a number to so many decimal `places`. One that is far from the rest of its column gets more or fewer."""
    size = abs(value)
    if 0 < size < TINY:
        return f"{value:.1e}"
    if places is None:
        places = decimals([value], digits)
    if 0 < size < 0.1:
        places = max(places, MOST_DECIMALS)
    elif 0 < size < 1:
        places = max(places, 2)
    elif 1 <= size < math.inf:
        most_places = max(digits + 1 - _places_before_point(size), 0)
        places = min(places, most_places)
    return f"{value:.{places}f}"


def _places_before_point(size: float) -> int:
    return math.floor(math.log10(size)) + 1


def numeric(frame: pd.DataFrame) -> list[bool]:
    """Tell for each column whether it holds numbers, which are set flush right."""
    return [pd.api.types.is_numeric_dtype(kind) and not pd.api.types.is_bool_dtype(kind) for kind in frame.dtypes]


def _text(value: Any) -> str:
    """Write one of JSON's values as text, in which None is blank and a string has no quotes."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def _plain_rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    for row in frame.itertuples(index=False, name=None):
        yield [plain(value) for value in row]


def _json(frame: pd.DataFrame) -> str:
    names = [str(name) for name in frame.columns]
    objects = [json.dumps(dict(zip(names, row, strict=True))) for row in _plain_rows(frame)]
    return "[" + ",\n ".join(objects) + "]\n"


def _csv(frame: pd.DataFrame) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_csv_cell, frame.columns))
    writer.writerows(map(_csv_cell, row) for row in _plain_rows(frame))
    return text.getvalue()


def _csv_cell(value: Any) -> str:
    """Write a cell, with an apostrophe before any text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and _FORMULA_START.match(value) and not _SIGNED_NUMBER.fullmatch(value):
        return "'" + value
    return _text(value)


def _terminal_table(rows: list[list[str]], flush_right: list[bool], width: int) -> str:
    columns = []
    for (heading, *texts), right in zip(zip(*rows, strict=True), flush_right, strict=True):
        is_prose = not right and any(_LETTER.search(text) for text in texts)
        columns.append(TextColumn(heading, texts, right, is_prose))
    if not columns:
        return ""
    return fit_table(columns, width)


def _escaped_and_padded(
    rows: list[list[str]], flush_right: list[bool], escape: Callable[[str], str]
) -> list[list[str]]:
    escaped = [[escape(cell) for cell in row] for row in rows]
    widths = [max(NARROWEST, *map(cell_len, column)) for column in zip(*escaped, strict=True)]
    return [list(map(padded, row, widths, flush_right)) for row in escaped]


def _markdown(rows: list[list[str]], flush_right: list[bool]) -> str:
    header, *body = _escaped_and_padded(rows, flush_right, _escape_markdown)
    rule = []
    for heading, right in zip(header, flush_right, strict=True):
        last_sign = ":" if right else "-"
        rule.append(last_sign.rjust(cell_len(heading), "-"))
    return "".join("| " + " | ".join(row) + " |\n" for row in (header, rule, *body))


def _escape_markdown(text: str) -> str:
    without_html = text.replace("&", "&amp;").replace("<", "&lt;")
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", without_html)


def _latex(rows: list[list[str]], flush_right: list[bool]) -> str:
    header, *body = [" & ".join(row) + r" \\" for row in _escaped_and_padded(rows, flush_right, _escape_latex)]
    alignment = "".join("r" if right else "l" for right in flush_right)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _latex_float(
    header: list[str], body: list[list[str]], flush_right: list[bool], caption: str, notes: Sequence[str]
) -> str:
    """Write a `table` that needs no package. Where `graphicx` is loaded, one that is too wide shrinks to fit."""
    alignment = ["r" if right else "l" for right in flush_right]
    groups, headings = _grouped_headings(header)
    stacked_headings = []
    for place, (heading, side) in enumerate(zip(headings, alignment, strict=True)):
        longest_cell = max((len(row[place]) for row in body), default=0)
        width = max(HEADING_WIDTH, min(longest_cell, CELL_WIDTH))
        stacked_headings.append(_stacked(textwrap.wrap(heading, width, break_long_words=False), side, "b"))
    rows = []
    for row in body:
        cell_lines = [textwrap.wrap(cell, CELL_WIDTH, break_on_hyphens=False) for cell in row]
        wrapped = [_stacked(lines, side, "t") for lines, side in zip(cell_lines, alignment, strict=True)]
        rows.append(" & ".join(wrapped) + r" \\")
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_escape_latex(caption)}}}\smallskip",
        rf"\sbox0{{\begin{{tabular}}{{{''.join(alignment)}}}",
        r"\hline",
        *groups,
        " & ".join(stacked_headings) + r" \\",
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}}",
        r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi",
        r"\makebox[\linewidth]{\usebox0}\par\smallskip\raggedright",
        *(rf"{_escape_latex(note)}\par" for note in notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _grouped_headings(header: list[str]) -> tuple[list[str], list[str]]:
    """Return the lines of LaTeX for the headings that span several columns, and what is left of each column's own."""
    matches = [match for match in map(_ASIDE.fullmatch, header) if match]
    spans = []
    rules = []
    headings: list[str] = []
    for aside, group in itertools.groupby(matches, key=lambda match: match["aside"]):
        members = list(group)
        if aside and len(members) > 1:
            spans.append(rf"\multicolumn{{{len(members)}}}{{c}}{{{_escape_latex(aside[0].upper() + aside[1:])}}}")
            rules.append(rf"\cline{{{len(headings) + 1}-{len(headings) + len(members)}}}")
            headings += [member["heading"] for member in members]
        else:
            spans += [""] * len(members)
            headings += [member[0] for member in members]
    if not rules:
        return [], headings
    return [" & ".join(spans) + r" \\", "".join(rules)], headings


def _stacked(lines: Sequence[str], side: str, edge: str) -> str:
    """Set some lines as one cell of LaTeX, flush with a `side`, and level with its row at the top or bottom `edge`."""
    text = r"\\".join(map(_escape_latex, lines))
    if len(lines) < 2:
        return text
    return rf"\begin{{tabular}}[{edge}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _escape_latex(text: str) -> str:
    escaped = text.translate(_LATEX_ESCAPES)
    escaped = re.sub("-(?=-)", "-{}", escaped)  # two hyphens would be set as a dash
    return _BEYOND_PDFLATEX.sub(_letters_or_code_points, escaped)


def _letters_or_code_points(match: re.Match[str]) -> str:
    """Write LaTeX that sets the matched letters in XeLaTeX and LuaLaTeX, and their code points in pdfLaTeX."""
    letters = match[0]
    code_points = "".join(f"(U+{ord(letter):04X})" for letter in letters)
    return rf"\ifdefined\Umathchar{{}}{letters}{{}}\else{{}}{code_points}\fi{{}}"
