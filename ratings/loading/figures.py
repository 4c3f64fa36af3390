"""Reading and storing a user's table of figures, which has a row for each game and a column for each measure."""

import contextlib
import logging
import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, NamedTuple, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ingest.files import FileSource, opened, tables_in
from ingest.formats.dataframe import read_frame
from ingest.options import Options
from ingest.platforms import url
from ingest.tables.grid import Grid
from ingest.values.numbers import NumberColumn, Numbers
from ingest.values.variants import letters
from ingest.web.download import Download
from ingest.web.http import Client, shown
from ratings.common.game_names import game_key
from ratings.errors import DataError, UsageError
from ratings.loading.published import citations
from ratings.loading.stage import Counts
from ratings.store.games import stored_game_names
from ratings.store.measures import Key, Measure, save_measures, stored_measures
from ratings.store.pools import all_pools
from reports.ranking.columns import SELFPLAY, SHIPPED
from reports.ranking.evidence import RULES
from reports.ranking.method_info import CHESS_SHARE, FORECAST, HALF_CHESS
from simulate.errors import unknown
from simulate.estimates import Estimate

log = logging.getLogger(__name__)

ELO_FIT = "elo-fit"  # the measure of a column of spreads

# The headers that show each role, as `letters` writes them, the surest first.
USUAL_HEADERS = {
    "game": ("game", "gamename", "boardgame", "name", "title", "objectname", "games", "spiel", "jeu", "juego"),
    "spread": ("elofit", "spread", "sd", "elosd", "std", "stdev", "stddev", "standarddeviation", "sigma", "\u03c3"),
    "players": ("regulars", "n", "players"),
}

# A number in any notation, with full-width signs too, and perhaps with a currency or a percent sign.
_NUMBER = r"[-+\u2212\uff0d]?[.,]?\d[\d.,\uff0c\uff0e'\u2019\s]*(?:[eE][-+]?\d+)?½?"
_FIGURE = re.compile(rf"[$€£]?\s*(?P<number>{_NUMBER})\s*(?:(?P<percent>%)|[$€£])?")
_NO_FIGURE = {"", "na", "nan", "null", "none"}  # as `letters` writes them, so that a dash and #N/A count too
_SUMMARY_ROWS = {"total", "totals", "grandtotal", "sum", "mean", "average", "median"}
_WORKED_OUT_HERE = (CHESS_SHARE, HALF_CHESS, FORECAST.method)  # other code relies on the details of such rows
_MOST_SEATS = 20  # a column of players with no larger number counts the seats at a table, and no sample
_MOST_PLACES = 3  # that a warning names


class _Table(NamedTuple):
    """A table as text. `places` names each row, such as "line 7", and `columns` holds the cells under each header."""

    name: str
    header: list[str]
    places: list[str]
    columns: list[list[str]]
    typed: bool


def is_own_source(source: str) -> bool:
    """Return whether rows from a source, if they have no pool, are figures that a user has loaded."""
    return source not in (*citations(), SELFPLAY, SHIPPED, RULES)


def read_figures(
    file: FileSource, source: str, headers: Mapping[str, str], spreads: bool, options: Options
) -> tuple[list[Measure], int]:
    """Read a table's figures as measure rows. Return them, and the number of figures that had to be skipped.

    Args:
        file: A path, a web address, a frame, or `-` for standard input.
        source: The source of the rows.
        headers: The header of each role that the user has named. An empty header leaves the role out.
        spreads: Whether one of the columns holds spreads, which become the measure `elo-fit`.
        options: The sheet, the encoding and the decimal mark.
    """
    table = _only_table(file, options)
    game_column = _game_column(table, headers)
    figures = _figure_columns(table, game_column, options.decimal)
    methods = _methods(table, figures)
    spread_column = players_column = None
    if spreads or ELO_FIT in methods.values():
        players_column = _players_column(table, headers, figures)
        spread_column = _spread_column(table, headers, [index for index in figures if index != players_column])
        methods[spread_column] = ELO_FIT
    _check_distinct(table, methods)

    rows = []
    first_rows: dict[tuple[str, str], int] = {}  # by game and measure
    skipped: dict[str, list[str]] = {}  # the places, by the reason
    for row, game in enumerate(table.columns[game_column]):
        for column, values in figures.items():
            cell = table.columns[column][row]
            if letters(cell) in _NO_FIGURE:
                continue
            place = f"{table.places[row]} ('{cell}' under '{table.header[column]}')"
            if reason := _why_skipped(game, values[row]):
                skipped.setdefault(reason, []).append(place)
                continue
            first = first_rows.setdefault((game_key(game), methods[column]), row)
            if values[first] != values[row]:
                raise DataError(
                    f"{table.name} {place} is of '{game}', and {table.places[first]} gives the same game another "
                    "figure. Keep one of the rows, or give the games different names."
                )
            players = None
            if column == spread_column:
                if values[row] < 0:
                    raise DataError(f"{table.name} {place} is negative, so it is no spread. Check the column.")
                if players_column is not None and figures[players_column][row] >= 1:
                    players = int(figures[players_column][row])
            estimate = Estimate(float(values[row]), None, None, cast(int, players), {"unit": "players"})
            rows.append(Measure(Key(game, None, methods[column], "", source), estimate))

    _warn_of_skipped(table, skipped)
    if not rows:
        raise DataError(
            f"{table.name} has no row with both a game and a figure. Name the games with --column game=HEADER."
        )
    log.info("%s: games under '%s'; measures: %s.", table.name, table.header[game_column], ", ".join(methods.values()))
    return rows, sum(map(len, skipped.values()))


def store_figures(con: DuckDBPyConnection, source: str, rows: list[Measure], skipped: int, replace: bool) -> Counts:
    """Store the figures that are new. A changed one stops the load, unless `replace` first empties the source."""
    if source in all_pools(con):
        raise UsageError(f"'{source}' is the name of a pool. Give --source another.")
    names = stored_game_names(con)
    figures = {row.key._replace(game=names.name_of(row.key.game)): row.estimate for row in rows}
    stored = {key: row.estimate for key, row in stored_measures(con).items() if key.source == source and not key.pool}
    fresh = [key for key, estimate in figures.items() if stored.get(key) != estimate]
    if replace:
        con.execute("DELETE FROM measures WHERE source = ? AND pool ISNULL", [source])
    else:
        for key in fresh:
            if key in stored and stored[key].value != figures[key].value:
                raise DataError(
                    f"{source} holds {stored[key].value} as the {key.method} of {key.game}, and this table has "
                    f"{figures[key].value}. Nothing was stored. Give --replace to keep this table alone under that "
                    "name, or give --source another."
                )
    save_measures(con, [Measure(key, figures[key]) for key in (figures if replace else fresh)])
    return Counts(source, len(rows) + skipped, len(fresh), len(rows) - len(fresh), skipped)


def _only_table(file: FileSource, options: Options) -> _Table:
    """Read the one table of a file that has a column of figures."""
    tables = [_as_table(grid) for grid in _grids(file, options)]
    with_figures = [table for table in tables if any(map(_holds_figures, table.columns))]
    if len(with_figures) > 1:
        names = ", ".join(table.name for table in with_figures)
        raise DataError(f"several tables have figures: {names}. Pick one with --sheet.")
    if not with_figures:
        name = tables[0].name if tables else shown(str(file))
        raise DataError(f"{name} has no column of numbers. It needs a header, and a row for each game.")
    (table,) = with_figures
    if not any(table.header):
        raise DataError(f"{table.name} has no header. Add a row with a name for each column, such as: game,weight")
    return table


def _grids(file: FileSource, options: Options) -> Iterator[Grid]:
    """Yield the tables of a file, an address or a frame. Each must be read before the next is asked for."""

    def is_header(row: list[str]) -> bool:
        known = {*USUAL_HEADERS["game"], letters(options.columns.get("game", "game"))}
        return any(letters(cell) in known for cell in row)

    if isinstance(file, pd.DataFrame):
        yield read_frame(file, options)
    elif file == "-":
        yield from tables_in(sys.stdin.buffer, "standard input", options, is_header)
    elif url.is_url(file):
        with contextlib.closing(Client(url.SITE)) as client:
            client.check = url.check_address
            with Download(client, str(file)) as download:
                yield from tables_in(cast(IO[bytes], download), shown(str(file)), options, is_header)
    else:
        with opened(Path(file).expanduser()) as stream:
            yield from tables_in(stream, str(file), options, is_header)


def _as_table(grid: Grid) -> _Table:
    """Read a grid to its end, without the rows that repeat its header."""
    places = []
    columns: list[list[str]] = [[] for _ in grid.header]
    for chunk in grid.chunks:
        if chunk.overlong is not None and chunk.overlong.any():
            raise DataError(
                f"{grid.name} {grid.unit} {chunk.records[chunk.overlong][0]} has more cells than the header. "
                "Put quotes around a name or a number that holds the separator."
            )
        for number, *texts in zip(chunk.records, *(column.to_pylist() for column in chunk.columns), strict=True):
            cells = [(text or "").strip() for text in texts]
            if cells != grid.header:
                places.append(f"{grid.unit} {number}")
                for column, cell in zip(columns, cells, strict=True):
                    column.append(cell)
    return _Table(grid.name, grid.header, places, columns, grid.typed)


def _holds_figures(cells: list[str]) -> bool:
    """Return whether at least half of a column's filled cells look like numbers."""
    filled = [cell for cell in cells if letters(cell) not in _NO_FIGURE]
    return bool(filled) and 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in filled) >= len(filled)


def _column_of(role: str, table: _Table, headers: Mapping[str, str], candidates: Iterable[int]) -> int | None:
    """Find a role's column: the one that the user named, or else the candidate that has one of the usual headers."""
    spelt = [letters(header) for header in table.header]
    if headers.get(role):
        if letters(headers[role]) not in spelt:
            raise UsageError(unknown("header", headers[role], table.header))
        return spelt.index(letters(headers[role]))
    by_header = {spelt[index]: index for index in candidates}
    for header in USUAL_HEADERS[role]:
        if header in by_header and role not in headers:
            return by_header[header]
    return None


def _game_column(table: _Table, headers: Mapping[str, str]) -> int:
    """Find the column of games. Without a usual header, it must be the only column of text."""
    of_text = [index for index, cells in enumerate(table.columns) if any(cells) and not _holds_figures(cells)]
    index = _column_of("game", table, headers, of_text)
    if index is None and len(of_text) == 1:
        return of_text[0]
    if index is None:
        index = _column_of("game", table, headers, range(len(table.header)))  # games such as 1830 look like numbers
        if index is None or of_text:
            raise DataError(
                f"{table.name} does not show which column has the games. Name it with --column game=HEADER. "
                f"The headers are: {', '.join(table.header)}"
            )
    return index


def _figure_columns(table: _Table, game_column: int, decimal: str | None) -> dict[int, np.ndarray]:
    """Parse each column of numbers, by its index. A cell that is no number is NaN, and 45% is 0.45."""
    matches = {
        index: [_FIGURE.fullmatch(cell) for cell in cells]
        for index, cells in enumerate(table.columns)
        if index != game_column and table.header[index] and _holds_figures(cells)
    }
    texts = {
        index: NumberColumn(
            f"{table.name} column '{table.header[index]}'",
            pa.array([match["number"] if match else "" for match in column]),
        )
        for index, column in matches.items()
    }
    parse = Numbers("." if table.typed else decimal)
    figures = {}
    for index, column in matches.items():
        values = parse(texts[index], texts.values())
        if not np.isnan(values).all():  # dates such as 1.2.2024 only look like numbers
            figures[index] = values / [100 if match and match["percent"] else 1 for match in column]
    if not figures:
        raise DataError(f"{table.name} has no column of numbers with a header, apart from the games.")

    passed_over = [
        f"'{header}'" if header else f"column {index + 1}, which has no header"
        for index, header in enumerate(table.header)
        if index != game_column and index not in figures and any(table.columns[index])
    ]
    if passed_over:
        log.warning("%s: passed over what is no named column of numbers: %s.", table.name, ", ".join(passed_over))
    return figures


def _methods(table: _Table, columns: Iterable[int]) -> dict[int, str]:
    """Name the measure of each column. A comparison gives `:` and `@` a meaning, so a name cannot hold them."""
    methods = {}
    for index in columns:
        method = " ".join(re.sub("[:@]", " ", table.header[index]).lower().split())
        if method in _WORKED_OUT_HERE:
            log.warning("%s is worked out here, so your column of that name is the measure own-%s.", method, method)
            method = f"own-{method}"
        methods[index] = method
    return methods


def _players_column(table: _Table, headers: Mapping[str, str], figures: Mapping[int, np.ndarray]) -> int | None:
    """Find the column that says how many players each spread is of, if there is one."""
    candidates = [index for index, values in figures.items() if np.nanmax(values) > _MOST_SEATS]
    index = _column_of("players", table, headers, candidates)
    if index is not None and index not in figures:
        raise DataError(f"{table.name} has no numbers under '{table.header[index]}'. Name another column of players.")
    return index


def _spread_column(table: _Table, headers: Mapping[str, str], candidates: list[int]) -> int:
    """Find the column of spreads. Without a usual header, it must be the only candidate."""
    index = _column_of("spread", table, headers, candidates)
    if index is None and len(candidates) == 1:
        return candidates[0]
    if index is None or index not in candidates:
        raise DataError(
            f"{table.name} does not show which column has the spreads. Name it with --column spread=HEADER. "
            f"The columns of numbers are: {', '.join(table.header[index] for index in candidates)}"
        )
    return index


def _check_distinct(table: _Table, methods: Mapping[int, str]) -> None:
    names = list(methods.values())
    for name in names:
        if names.count(name) > 1:
            raise DataError(f"{table.name} has two columns for the measure '{name}'. Give one another header.")


def _why_skipped(game: str, value: float) -> str | None:
    """Say what is wrong with a filled cell, as a phrase that follows "cells", or return None if it can be stored."""
    if not game:
        return "in a row without a game"
    if letters(game) in _SUMMARY_ROWS:
        return "in a row of totals or averages"
    if math.isnan(value):
        return "without a number"
    return None


def _warn_of_skipped(table: _Table, places_by_reason: Mapping[str, list[str]]) -> None:
    for reason, places in places_by_reason.items():
        named = ", ".join(places[:_MOST_PLACES])
        if len(places) > _MOST_PLACES:
            named += f" and {len(places) - _MOST_PLACES:,} more"
        log.warning("%s: skipped cells %s: %s.", table.name, reason, named)
