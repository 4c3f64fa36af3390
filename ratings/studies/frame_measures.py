"""A caller's frame of measure rows, added to the stored ones for the length of one call."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ratings.common.game_names import GameNames
from ratings.errors import DataError
from ratings.store.database import Location, in_memory, locate, reading, writing
from ratings.store.games import stored_game_names
from ratings.store.measures import FIGURES, Key, Measure, save_measures
from reports.tables import plain
from simulate.estimates import Estimate

NEEDED_COLUMNS = ("game", "method", "value")


@contextlib.contextmanager
def with_measures(db: Location, frame: pd.DataFrame | None) -> Iterator[Location]:
    """Yield a database with the measures of `db`, if it exists, and those of `frame`. `db` itself is not changed.

    A row of the frame takes the place of a stored one with the same game, pool, method, setting and source.
    """
    if frame is None:
        yield db
        return
    stored = {}
    if locate(db).exists():
        with reading(db) as con:
            stored = {table: con.table(table).to_arrow_table() for table in ("pools", "measures")}
    with in_memory() as scratch:
        with writing(scratch) as con:
            for table, rows in stored.items():
                con.from_arrow(rows).insert_into(table)
            save_measures(con, _measures_in(frame, stored_game_names(con)))
        yield scratch


def _measures_in(frame: pd.DataFrame, games: GameNames) -> list[Measure]:
    """Read a caller's frame as measure rows."""
    if frame.empty or not frame.columns.is_unique or not set(NEEDED_COLUMNS) <= set(frame.columns):
        raise DataError(f"the measures need a row or more, and one column each of {', '.join(NEEDED_COLUMNS)}.")
    rows: dict[Key, Measure] = {}
    for number, record in enumerate(frame.to_dict("records"), 1):
        cells = plain(record)
        place = f"row {number} of the measures"
        key = _key_in(cells, place, games)
        estimate = _estimate_in(cells, place)
        if key in rows:
            raise DataError(f"{place} gives {cells['method']} of {cells['game']} again. Keep one of them.")
        rows[key] = Measure(key, estimate)
    return list(rows.values())


def _key_in(cells: dict[str, Any], place: str, games: GameNames) -> Key:
    texts = {name: str(cells[name]) for name in Key._fields if cells.get(name) is not None}
    if not texts.get("game") or not texts.get("method"):
        raise DataError(f"{place} lacks its game or its method. Fill it in.")
    return Key(
        game=games.name_of(texts["game"]),
        pool=texts.get("pool"),
        method=texts["method"].lower(),
        setting=texts.get("setting", ""),
        source=texts.get("source") or "file",
    )


def _estimate_in(cells: dict[str, Any], place: str) -> Estimate:
    """Read a row's figures. Its recipe is dropped, so that the row is taken at its word and never seems out of date."""
    numbers = []
    for name in (*FIGURES, "n"):
        number: Any = cells.get(name)
        if number is not None and (type(number) not in (int, float) or (name == "n" and number != int(number))):
            raise DataError(f"{place} has {number!r} as its {name}. Give a number.")
        numbers.append(number)
    details = cells.get("details") or {}
    if not isinstance(details, dict):
        raise DataError(f"{place} has details that are no dict. Parse them with json.loads.")
    details.pop("recipe", None)
    value, low, high, n = numbers
    return Estimate(value, low, high, n, details)
