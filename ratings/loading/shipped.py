"""The shipped table: measures from self-play that come with the package, so that a study need not play them."""

import csv
import io
import json
from collections.abc import Iterable
from typing import Any

from ratings.common.game_names import shipped_table
from ratings.store.database import Location, writing
from ratings.store.measures import ESTIMATE_COLUMNS, FIGURES, Key, Measure, save_measures, stored_measures
from reports.ranking.columns import FITTED, SHIPPED
from reports.ranking.method_info import BY_RULES, FORECAST
from simulate.estimates import Estimate
from simulate.forecast.reference import reference_games

FILE = "shipped_measures.csv"
DIGITS = 6  # significant ones, to which the table's numbers are rounded


def shipped_measures() -> list[Measure]:
    """Read the precomputed measures that come with the package."""
    return from_table(shipped_table(FILE))


def load_shipped(db: Location) -> None:
    """Make the database's shipped rows those of the table, whichever release stored them.

    The verdict on a shipped forecast is not in the table, and stays for as long as the forecast does.
    """
    rows = _with_fair_forecasts(shipped_measures())
    with writing(db) as con:
        stored = {key: row for key, row in stored_measures(con).items() if key.source == SHIPPED}
        dropped = stored.keys() - {row.key for row in rows}
        unchanged_forecasts = {
            row.key.game for row in rows if row.key.method == FORECAST.method and stored.get(row.key) == row
        }
        dropped -= {Key(game, None, BY_RULES.method, BY_RULES.setting, SHIPPED) for game in unchanged_forecasts}
        save_measures(con, [row for row in rows if stored.get(row.key) != row], dropped)


def _with_fair_forecasts(rows: list[Measure]) -> list[Measure]:
    """Give each game that the forecast was fitted to the forecast that was made without it."""
    known_games = {Key(game.shipped_as, None, FORECAST.method, "", SHIPPED): game for game in reference_games()}
    fair_rows = []
    for key, estimate in rows:
        if key in known_games:
            game = known_games[key]
            fair = estimate._replace(value=game.forecast, low=game.low, high=game.high)
            fair_rows.append(Measure(key, fair.noting(**{FITTED: estimate.value})))
        else:
            fair_rows.append(Measure(key, estimate))
    return fair_rows


def from_table(records: Iterable[dict[str, str]]) -> list[Measure]:
    """Build measures from the records of a shipped table."""
    rows = []
    for record in records:
        value, low, high = (float(record[name]) if record[name] else None for name in FIGURES)
        key = Key(record["game"], None, record["method"], record["setting"], SHIPPED)
        rows.append(Measure(key, Estimate(value, low, high, int(record["n"]), json.loads(record["details"]))))
    return rows


def as_table(rows: Iterable[Measure]) -> str:
    """Write measures as the CSV text of a shipped table."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["game", "method", "setting", *ESTIMATE_COLUMNS])
    for key, (*figures, details, _) in sorted(rows, key=lambda row: row.key):
        about = json.dumps(_rounded(details), separators=(",", ":"))
        table.writerow([key.game, key.method, key.setting, *_rounded(figures), about])
    return text.getvalue()


def _rounded(value: Any) -> Any:
    """Round every float in a value of JSON."""
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.{DIGITS}g}") if isinstance(value, float) else value
