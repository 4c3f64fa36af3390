"""Measure rows out of a frame that a caller brings."""

import pandas as pd

from ratings.common.game_names import game_name
from ratings.errors import DataError
from ratings.store.measures import FIGURES, Key, Measure
from reports.tables import plain
from simulate.estimates import Estimate

NEEDED = ("game", "method", "value")


def given_measures(frame: pd.DataFrame) -> list[Measure]:
    """The rows, taken at their word: without the recipes by which a stored row is seen to be out of date."""
    if frame.empty or not frame.columns.is_unique or not set(NEEDED) <= set(frame.columns):
        raise DataError(f"the measures need a row or more, and one column each of {', '.join(NEEDED)}.")
    rows: dict[Key, Measure] = {}
    for number, cells in enumerate(frame.to_dict("records"), 1):
        row = plain(cells)
        game, pool, method, setting, source = (
            None if row.get(name) is None else str(row[name]) for name in Key._fields
        )
        if not game or not method:
            raise DataError(f"row {number} of the measures lacks its game or its method. Fill it in.")
        for name in (*FIGURES, "n"):
            if type(row.get(name)) not in (int, float, type(None)) or (name == "n" and (row.get(name) or 0) % 1):
                raise DataError(f"row {number} of the measures has {row[name]!r} as its {name}. Give a number.")
        details = row.get("details") or {}
        if not isinstance(details, dict):
            raise DataError(f"row {number} of the measures has details that are no dict. Parse them with json.loads.")
        key = Key(game_name(game), pool, method.lower(), setting or "", source or "file")
        if key in rows:
            raise DataError(f"row {number} of the measures gives {method} of {game} again. Keep one of them.")
        details.pop("recipe", None)
        rows[key] = Measure(key, Estimate._make([*map(row.get, (*FIGURES, "n")), details, ()]))
    return list(rows.values())
