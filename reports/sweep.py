"""Showing the rows of a sweep: as a table for people, and as files.

In those rows, the columns before `game` are the options that were varied.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from reports.errors import OutputError
from reports.ranking.columns import Column
from reports.tables import render

DIFFERENCE = ["difference", "difference_low", "difference_high"]
LARGE_VALUE = 10  # a measure that reaches this gets one decimal, and any other gets three
NEARLY_HALF = 0.005  # an even score this near to a half needs no mention


def make_folder(folder: Path) -> None:
    """Make the folder for a sweep's files, unless it is there."""
    with _writing_in(folder):
        folder.mkdir(parents=True, exist_ok=True)


def write_sweep(folder: Path, game: str, rows: pd.DataFrame, options: Sequence[str]) -> Path:
    """Write `sweep.csv`, `sweep.pdf` and `sweep.png` in the folder, and return the path of the last."""
    from reports.figures.style import png_and_pdf  # imports Matplotlib
    from reports.figures.sweep import sweep_lines

    png, pdf = png_and_pdf(sweep_lines, Path(game).name, rows.assign(measure=_measure_names(rows)), options)
    with _writing_in(folder):
        (folder / "sweep.csv").write_bytes(render(rows, "csv").encode())
        (folder / "sweep.pdf").write_bytes(pdf)
        (folder / "sweep.png").write_bytes(png)
    return folder / "sweep.png"


def sweep_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Put each figure in one cell with its interval. A `*` marks a difference whose interval leaves out 0."""
    measures = _measure_names(rows)
    cells = []
    for _, measure_rows in rows.groupby(measures, sort=False):
        places = 1 if measure_rows["value"].abs().max() >= LARGE_VALUE else 3
        for position, row in enumerate(measure_rows.to_dict("records")):
            value = _with_interval(row["value"], row["low"], row["high"], f".{places}f")
            difference = ""
            if position > 0:  # the first variant is the one that the others differ from
                difference = _difference(row["difference"], row["difference_low"], row["difference_high"], places)
            cells.append({"value": value, "difference": difference, "remarks": _remarks(row["details"])})

    options = rows.iloc[:, : list(rows.columns).index("game")].map(lambda value: str(value).lower())
    table = pd.concat([measures.rename("method"), options, pd.DataFrame(cells)], axis=1)
    if not table["remarks"].any():
        table = table.drop(columns="remarks")
    return table


def _measure_names(rows: pd.DataFrame) -> pd.Series:
    """Name each row's measure as `METHOD[:SETTING]`."""
    names = [str(Column(method, setting)) for method, setting in zip(rows["method"], rows["setting"], strict=True)]
    return pd.Series(names, rows.index)


def _difference(value: float, low: float, high: float, places: int) -> str:
    text = _with_interval(value, low, high, f"+z.{places}f")
    is_exact = low == high
    if (low > 0 or high < 0) and (not is_exact or round(value, places) != 0):
        text += " *"
    return text


def _with_interval(value: float, low: float, high: float, number_format: str) -> str:
    if pd.isna(value):
        return ""
    if pd.isna(low) or low == high:
        return f"{value:{number_format}}"
    return f"{value:{number_format}} [{low:{number_format}}, {high:{number_format}}]"


def _remarks(details: Mapping[str, Any]) -> str:
    """Say in a few words what a designer would want to know beside a row's value."""
    if "reason" in details:
        return str(details["reason"])
    if "nearest" in details:  # a forecast
        return f"near {', '.join(details['nearest'][:2])}"
    if "even" in details:  # a balance
        remarks = ["exact"] if details.get("exact") else []
        if "weak" in details:
            half_width = (details["weak_high"] - details["weak_low"]) / 2
            remarks.append(f"weak {details['weak']:.2f}±{half_width:.2f}")
        remarks += [f"{details['mean_turns']:.1f} turns", f"{details['draws']:.0%} drawn"]
        if abs(details["even"] - 0.5) > NEARLY_HALF:
            remarks.append(f"even is {details['even']:.2f}")
        if "mean_payoffs" in details:
            remarks.append(f"first seat nets {details['mean_payoffs'][0]:+.2f}")
        return ", ".join(remarks)
    return "exact" if details.get("exact") else ""


@contextlib.contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write in {folder}: {error.strerror}. Give another --out.") from error
