"""The measure row: what every method yields, whether from people's results or from engine play."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.values import utc
from ratings.store.database import Location, writing
from reports.tables import plain
from simulate.estimates import Caution, Estimate

FIGURES = ("value", "low", "high")
ESTIMATE_COLUMNS = (*FIGURES, "n", "details")


class Key(NamedTuple):
    """What a measure is of. The store keeps the latest row for each key."""

    game: str
    pool: str | None
    method: str
    setting: str
    source: str


class Measure(NamedTuple):
    """A row of the table `measures`. The details of its estimate are plain JSON, and hold the cautions too."""

    key: Key
    estimate: Estimate

    @property
    def recipe(self) -> dict[str, Any]:
        """The settings, seed and input that made the row. A published figure has none."""
        return dict(self.estimate.details.get("recipe", {}))

    @property
    def command(self) -> str:
        """The command that makes the row again."""
        return str(self.estimate.details["command"])

    @property
    def warnings(self) -> list[str]:
        """The texts of the cautions that came with the estimate."""
        return list(self.estimate.details.get("warnings", []))


def measured(key: Key, estimate: Estimate, recipe: dict[str, Any], command: str) -> Measure:
    """Turn an estimate into a row that can be stored, and that remembers how it was made."""
    details = {**estimate.details, **_caution_details(estimate.cautions), "recipe": recipe, "command": command}
    details.setdefault("warnings", [])
    return Measure(key, estimate._replace(details=plain(details), cautions=()))


def _caution_details(cautions: tuple[Caution, ...]) -> dict[str, list[str]]:
    """List the cautions' texts under `warnings`, and again under a further key if they rule out a verdict."""
    lists = {
        "warnings": [caution.text for caution in cautions],
        "hides_skill": [caution.text for caution in cautions if "chance" in caution.rules_out],
        "feigns_skill": [caution.text for caution in cautions if "skill" in caution.rules_out],
    }
    return {name: texts for name, texts in lists.items() if texts}


def setting_of(options: Mapping[str, Any], usual: Mapping[str, Any]) -> str:
    """Write the options that differ from the usual ones as a row's setting, `key=value,key=value`."""
    parts = []
    for name, value in options.items():
        if value is not None and _written(value) != _written(usual.get(name)):
            parts.append(f"{name.replace('_', '-')}={_written(value)}")
    return ",".join(parts)


def _written(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def save_measures(con: DuckDBPyConnection, rows: Iterable[Measure], replaced: Iterable[Key] = ()) -> None:
    """Write rows in place of any with the same keys, and delete the rows whose keys are in `replaced`."""
    for key in replaced:
        con.execute(f"DELETE FROM measures WHERE ({', '.join(Key._fields)}) IS NOT DISTINCT FROM (?, ?, ?, ?, ?)", key)
    latest = {row.key: row for row in rows}
    if not latest:
        return
    fresh = measure_frame(latest.values())
    con.register("fresh", fresh.assign(details=fresh["details"].map(json.dumps), measured_at=utc.now()))
    same_key = " AND ".join(f"measures.{name} IS NOT DISTINCT FROM fresh.{name}::VARCHAR" for name in Key._fields)
    con.execute(f"DELETE FROM measures USING fresh WHERE {same_key}")
    con.execute("INSERT INTO measures BY NAME FROM fresh")
    con.unregister("fresh")


def store_rows(db: Location, rows: list[Measure]) -> list[Measure]:
    """Save measures in a transaction of their own, and return them."""
    with writing(db) as con:
        save_measures(con, rows)
    return rows


def stored_measures(con: DuckDBPyConnection, holding: str = "") -> dict[Key, Measure]:
    """Read every stored row, by its key, or only those whose details are `holding` some text."""
    columns = ", ".join(Key._fields + ESTIMATE_COLUMNS)
    query = f"SELECT {columns} FROM measures WHERE contains(details::VARCHAR, ?) ORDER BY ALL"
    rows = {}
    for *names, value, low, high, n, details in con.execute(query, [holding]).fetchall():
        key = Key(*names)
        rows[key] = Measure(key, Estimate(value, low, high, n, json.loads(details)))
    return rows


def measure_frame(rows: Iterable[Measure]) -> pd.DataFrame:
    """Put rows in a frame with the columns that users see."""
    records = [
        (*key, estimate.value, estimate.low, estimate.high, estimate.n, estimate.details) for key, estimate in rows
    ]
    frame = pd.DataFrame(records, columns=[*Key._fields, *ESTIMATE_COLUMNS])
    return frame.astype(dict.fromkeys(Key._fields, "str") | dict.fromkeys(FIGURES, "float64") | {"n": "Int64"})
