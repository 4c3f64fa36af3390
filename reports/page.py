"""The HTML report: one file that needs nothing else."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd

from reports import figures, tables
from reports.agreement import agreement
from reports.comparison import Comparison, for_reading, values_of
from reports.errors import OutputError

SPREADS = {
    "latent": "Spread of skills",
    "elo-fit": "Spread of best-fit Elo ratings",
    "rating-sd": "Spread of ratings",
}


class Table(NamedTuple):
    """A table as the template takes it."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """A frame, rounded for reading."""
        return cls([str(name) for name in frame.columns], tables.cells(frame), tables.numeric(frame))


class Chart(NamedTuple):
    """A figure as the template takes it."""

    title: str
    image: str
    citation: str | None


def write_page(folder: Path, measures: pd.DataFrame, comparison: Comparison, citations: Mapping[str, str]) -> Path:
    """Write `index.html` in `folder`. `citations` holds the published sources."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("reports", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    own = measures[measures["details"].map(lambda details: "command" in details).astype(bool)]
    ordering = comparison.ordering()
    pairs = agreement(values_of(ordering))
    html = environment.get_template("page.html").render(
        ordering=comparison.games and Table.of(for_reading(ordering)),
        notes=comparison.notes,
        agreement=pairs["spearman"].notna().any() and Table.of(pairs.dropna()),
        charts=_charts(measures, citations),
        verdicts=_verdicts(measures),
        warnings=_warnings(own),
        measures=len(own) and Table.of(_provenance(own)),
        citations=citations,
    )
    path = folder / "index.html"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8")
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}. Give another --out.") from error
    return path


def _charts(measures: pd.DataFrame, citations: Mapping[str, str]) -> list[Chart]:
    """A bar chart for each kind of spread from each source. Different kinds do not share a scale."""
    diluted = measures["setting"].str.fullmatch(r"skill=[\d.e-]+")
    spreads = measures[
        measures["method"].isin(list(SPREADS)) & measures["value"].notna() & (diluted | (measures["setting"] == ""))
    ]
    charts = []
    for (source, method), rows in spreads.groupby(["source", "method"]):
        title = f"{SPREADS[str(method)]} ({method}@{source})"
        labels = [
            name + (f" at {float(setting.partition('=')[2]):.0%} skill" if setting else "")
            for name, setting in zip(rows["pool"].fillna(rows["game"]), rows["setting"], strict=True)
        ]
        lines = _lines(measures, str(source)) if source in citations else {}
        image = figures.png(figures.spread_bars(rows.assign(label=labels), title, lines))
        charts.append(Chart(title, base64.b64encode(image).decode(), citations.get(str(source))))
    return sorted(charts, key=lambda chart: chart.citation is None)


def _shares(measures: pd.DataFrame) -> pd.DataFrame:
    return measures[(measures["method"] == "chess-share") & (measures["setting"] == "") & measures["value"].notna()]


def _lines(measures: pd.DataFrame, source: str) -> dict[str, float]:
    """A published table's games all share one yardstick, if a verdict has been given."""
    for details in _shares(measures[measures["source"] == source])["details"]:
        return {"50%-chess": details["half_chess"], "coin flip": details["floor"]}
    return {}


def _verdicts(measures: pd.DataFrame) -> Table | None:
    shares = _shares(measures)
    shares = shares.assign(origin=shares["pool"].fillna(shares["source"])).sort_values(
        ["source", "value"], ascending=[True, False]
    )
    frame = shares[["game", "origin", "value", "low", "high"]].rename(
        columns={"origin": "from", "value": "chess share"}
    )
    return Table.of(frame.assign(verdict=[details["verdict"] for details in shares["details"]])) if len(frame) else None


def _warnings(measures: pd.DataFrame) -> list[str]:
    found = [
        f"{pool}: {text}"
        for pool, details in zip(measures["pool"].fillna(measures["game"]), measures["details"], strict=True)
        for text in filter(None, [details.get("reason"), *details.get("warnings", [])])
    ]
    return list(dict.fromkeys(found))


def _provenance(measures: pd.DataFrame) -> pd.DataFrame:
    measures = measures.sort_values(["method", "game"], kind="stable")
    return measures[["game", "method", "setting", "value", "low", "high"]].assign(
        n=[f"{n:,} {details['unit']}" for n, details in zip(measures["n"], measures["details"], strict=True)],
        command=[details["command"] for details in measures["details"]],
    )
