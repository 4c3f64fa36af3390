"""Finding the records in a nested document, such as one of JSON or XML."""

import functools
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from ingest.errors import IngestError
from ingest.options import Options
from ingest.tables.grid import Grid, grid_of
from ingest.tables.headers import is_heading, words
from ingest.tables.reshape.nested import MAX_DEPTH, Record, cell, records_grid, too_deep
from ingest.tables.reshape.play_logs import logged_plays
from ingest.tables.sheets import Table, best_of
from ingest.tables.usual import is_header

MAX_TABLES = 50
_LONGEST_IN_A_RECORD = 999  # a longer list is not one of the players of a match
_TOP_LIST = "the list"  # the title of a document that is itself a list
_WHOLE = "the whole"  # the title of a document as a single record
_INHERITED = ("date", "round", "game", "event", "tournament", "key")  # the keys that hold for the lists in an object


def document_grids(document: Any, name: str, options: Options) -> Iterator[Grid]:
    """Yield the table of results in a document: itself, a list of objects anywhere in it, or columns side by side."""
    if (plays := logged_plays(document)) is not None:
        yield records_grid(enumerate(plays, 1), name, "play")._replace(flattened=True)
        return
    rows = document
    if isinstance(document, dict):
        rows = _from_named_numbers(document, name, options) or _from_columns(document, options)
    if isinstance(rows, list) and rows and all(map(_is_row, rows)):
        numbered = ((number, [cell(value) for value in row]) for number, row in enumerate(rows, 1))
        yield grid_of(numbered, name, options, "row")._replace(typed=True, flattened=True)
        return
    best = best_of(_tables(rows, name), name, options)
    # Lists lie within each other. Of those that hold results, the outermost is read.
    paths = [path for path in best if not any(path.startswith(f"{outer}.") for outer in best)]
    paths = [path for path in paths if path != _WHOLE] or paths
    if len(paths) > 1:
        raise IngestError(
            f"{name} holds tables under both '{paths[0]}' and '{paths[1]}'. Choose with --sheet {paths[0]}"
        )
    grid = best[paths[0]]
    yield grid._replace(flattened=grid.flattened or not isinstance(document, list))


def _from_named_numbers(document: Record, name: str, options: Options) -> list[Record]:
    """Return a record for each key of a document such as `{"Ann": 1620, "Bob": 1480}`, and none for any other.

    The numbers are taken for ratings if the name of the file says so.
    """
    if len(document) < 2 or options.query or options.columns.keys() - {"player", "rating"}:
        return []
    if not all(map(_is_number, document.values())) or 2 * sum(map(is_heading, document)) >= len(document):
        return []
    header = "rating" if "rating" in words(PurePath(name).name) else "figure"
    return [{"player": key, header: number} for key, number in document.items()]


def _is_number(value: Any) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", cell(value)))


def _from_columns(document: Record, options: Options) -> Any:
    """Return the rows of a document that holds a list for each column, or a header and rows. Any other is unchanged."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if is_header(list(lists), options.columns) and len(set(map(len, lists.values()))) == 1:
        if not any(isinstance(values[0], dict) for values in lists.values() if values):
            return [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]
    elif {"columns", "data"} <= lists.keys():
        return [lists["columns"], *lists["data"]]
    return document


def _is_row(row: Any) -> bool:
    return isinstance(row, list) and not any(isinstance(value, dict) for value in row)


def _tables(document: Any, name: str) -> list[Table]:
    """Return each list of objects in a document as a table, and the document itself as one too."""
    lists: dict[str, list[Any]] = {}
    _gather(document, "", {}, lists, name, 0)
    games = [game for game in lists.get("games", ()) if isinstance(game, dict) and {"id", "name"} <= game.keys()]
    game_names = {cell(game["id"]): cell(game["name"]) for game in games}
    if isinstance(document, dict):
        while len(document) == 1 and isinstance(inner := next(iter(document.values())), dict) and inner:
            document = inner  # a lone match, as in <matches><match>
        if all(len(records) <= _LONGEST_IN_A_RECORD for records in lists.values()):
            lists[_WHOLE] = [document]
    elif not lists:
        lists[_WHOLE] = document

    def grid(records: list[Any]) -> Grid:
        return records_grid(enumerate((_with_game(record, game_names) for record in records), 1), name, "record")

    return [(path, functools.partial(grid, records)) for path, records in lists.items()]


def _gather(value: Any, path: str, outer: Record, lists: dict[str, list[Any]], name: str, depth: int) -> None:
    """Collect in `lists` the lists of objects, by their path. Each object inherits `outer` from those around it."""
    if depth > MAX_DEPTH:
        raise too_deep(name)
    if isinstance(value, dict) and (_is_keyed(value) or (not outer and _holds_ratings(value, path))):
        value = [_keyed_record(key, item) for key, item in value.items()]
    if isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, dict | list) and len(lists) < MAX_TABLES:
                _gather(inner, f"{path}.{key}".lstrip("."), outer, lists, name, depth + 1)
    elif value and isinstance(value[0], list):
        for item in value:
            if isinstance(item, dict | list):
                _gather(item, path, outer, lists, name, depth + 1)
    elif value and isinstance(value[0], dict):
        path = path or _TOP_LIST
        lists.setdefault(path, []).extend(outer | item if outer and isinstance(item, dict) else item for item in value)
        if any(map(_holds_matches, value[:20])):
            for item in value:
                if isinstance(item, dict):
                    _gather(item, path, outer | _inheritance(item, path), lists, name, depth + 1)


def _keyed_record(key: str, item: Any) -> Record:
    if isinstance(item, dict):
        return {"key": key, **item}
    return {"key": key, "list" if isinstance(item, list) else "rating": item}


def _inheritance(item: Record, path: str) -> Record:
    """Return the values of an object, in the list at `path`, that hold for the objects within it."""
    values = {key: value for key, value in item.items() if key in _INHERITED and not isinstance(value, dict | list)}
    if "name" in item and re.search(r"(?i)(event|tournament)s?$", path):
        values["event"] = item["name"]
    elif "name" in item and re.search(r"(?i)(round|matchday|week)s?$", path):
        values["round"] = item["name"]
    return values


def _holds_matches(item: Any) -> bool:
    """Return whether an object has a list of objects or of lists in it."""
    if not isinstance(item, dict):
        return False
    firsts = [value[0] for value in item.values() if isinstance(value, list) and value]
    has_keyed = any(isinstance(value, dict) and _is_keyed(value) for value in item.values())
    return has_keyed or any(isinstance(first, dict | list) for first in firsts)


def _is_keyed(value: Record) -> bool:
    """Return whether an object is a list under ids or dates: its keys have digits, and its values are alike."""
    if len(value) < 2 or set(map(type, value.values())) not in ({dict}, {list}):
        return False
    are_sides = any(re.fullmatch(r"(?i)(p|player|team|side)\W?_?\d", key) for key in value)
    return not are_sides and all(re.search(r"\d", key) or len(key) > 15 for key in value)


def _holds_ratings(value: Record, path: str) -> bool:
    """Return whether an object has, under each player's name, a rating, or one or more records that have a rating."""

    def is_rated(item: Any) -> bool:
        record = item[0] if isinstance(item, list) and item else item
        if isinstance(record, dict):
            keys = [words(key) for key, inner in record.items() if not isinstance(inner, dict | list)]
            is_named = isinstance(item, list) and any({"name", "player"} & set(key) for key in keys)
            return not is_named and any("rating" in key for key in keys)
        return record is item and "rating" in words(path) and _is_number(item)

    are_sides = {"white", "winner", "home"} & {word for key in list(value)[:5] for word in words(key)}
    return len(value) > 1 and not (are_sides and len(value) == 2) and all(map(is_rated, value.values()))


def _with_game(record: Any, game_names: dict[str, str]) -> Any:
    """Return a record with the game's name in place of a `gameId` that the document's own list of games explains."""
    if not game_names or not isinstance(record, dict):
        return record
    keys = [key for key in record if re.fullmatch(r"(?i)game_?id", key) and cell(record[key]) in game_names]
    if not keys:
        return record
    others = {key: value for key, value in record.items() if key not in keys}
    return others | {"game": game_names[cell(record[keys[0]])]}
