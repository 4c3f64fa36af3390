"""Lining up the orderings of games that several columns give.

An *ordering* is the frame that `ratings.compare` returns: a row for each game, and five columns for each column of the
comparison, whose headings end as in `SUFFIXES`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from reports.errors import ColumnError
from reports.ranking import shipped
from reports.ranking.agreement import rank_correlations
from reports.ranking.columns import SHIPPED, Column
from reports.ranking.ranks import moves, standings, tied_ranks
from reports.tables import decimals, rounded

SUFFIXES = ("", " rank", " low", " high", " tied rank")
MOST_MOVERS = 2  # the games that are named as moving most between two columns


class Note(NamedTuple):
    """A remark on what a comparison left out, on which of a game's pools it chose, or on a row's warnings."""

    text: str
    kind: Literal["left out", "pool chosen", "warning"] = "left out"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Some games in order, and each column's measure rows for them."""

    games: list[str]
    chosen: dict[str, pd.DataFrame]
    """The rows that each column took, by game."""
    notes: list[Note]

    def ordering(self) -> pd.DataFrame:
        """Give each column's value, its rank among the games shown (1 is the highest), its interval and its tied rank.

        Where any figures are from the shipped table, a last column names the columns that have them.
        """
        games = pd.Index(self.games, name="game")
        table: dict[str, pd.Series] = {}
        for name, chosen in self.chosen.items():
            rows = chosen.reindex(games)
            table[name] = rows["value"]
            table[f"{name} rank"] = rows["value"].rank(ascending=False, method="min").astype("Int64")
            table[f"{name} low"] = rows["low"]
            table[f"{name} high"] = rows["high"]
            table[f"{name} tied rank"] = tied_ranks(rows)
        return pd.DataFrame(table | shipped.marks(self.chosen, games), games).reset_index()

    def shipped_columns(self) -> list[str]:
        """List the columns in which a game that is shown has a figure from the shipped table."""
        games = pd.Index(self.games)
        return [name for name, rows in self.chosen.items() if shipped.marks({name: rows}, games)]


def line_up(
    measures: pd.DataFrame,
    columns: Sequence[Column],
    *,
    games: Collection[str] = (),
    min_players: int = 0,
    largest_pool: bool = False,
) -> Comparison:
    """Compare the given `games`, or else those that have a value in at least two columns.

    Rows that count fewer players than `min_players` are left out. Where several rows of a game fit a column,
    `largest_pool` takes the one of the most matches or players. Without it, that is an error.
    """
    if games:
        measures = measures[measures["game"].isin(list(games))]
    notes: list[Note] = []
    chosen = {}
    for column in columns:
        usable = _usable_rows(column, measures, min_players, notes)
        chosen[str(column)] = _one_row_per_game(usable, column, largest_pool, notes)

    values = pd.DataFrame({name: rows["value"] for name, rows in chosen.items()}).sort_index()
    fewest_values = 1 if games else min(2, len(chosen))
    is_shown = values.count(axis=1) >= fewest_values
    for name in values:
        only_here = list(values.index[~is_shown & values[name].notna()])
        if only_here:
            notes.append(Note(f"Left out, as only {name} has them: {', '.join(only_here)}"))
    nowhere = [game for game in games if game not in values.index]
    if nowhere:
        notes.append(Note(f"Left out, as no column has them: {', '.join(nowhere)}"))

    in_order = values[is_shown].sort_values(list(chosen), ascending=False, kind="stable")
    return Comparison(list(in_order.index), chosen, notes)


def _usable_rows(column: Column, measures: pd.DataFrame, min_players: int, notes: list[Note]) -> pd.DataFrame:
    """Select the column's rows that can be ranked. Add to `notes` which were left out, and which have warnings."""
    rows = column.rows(measures)
    counts_players = rows["details"].map(lambda details: details.get("unit") == "players").astype(bool)
    unusable = {
        "with no value": rows["value"].isna(),
        "as saturated": rows["details"].map(lambda details: details.get("saturated", False)).astype(bool),
        f"with under {min_players:,} players": counts_players & (rows["n"] < min_players).fillna(False),
    }
    for reason, applies in unusable.items():
        dropped = rows[applies.reindex(rows.index)]
        if len(dropped):
            notes.append(Note(f"Left out of {column}, {reason}: {', '.join(dropped['game'].unique())}"))
            rows = rows.drop(dropped.index)

    has_warnings = rows["details"].map(lambda details: bool(details.get("warnings"))).astype(bool)
    if has_warnings.any():
        warned_games = ", ".join(rows["game"][has_warnings].unique())
        notes.append(Note(f"Kept in {column}, with warnings in their details: {warned_games}", "warning"))
    return rows


def _one_row_per_game(rows: pd.DataFrame, column: Column, largest_pool: bool, notes: list[Note]) -> pd.DataFrame:
    """Index the rows by game. Add to `notes` which pool was taken for a game that has several."""
    rows = largest_first(rows.assign(origin=rows["pool"].fillna(rows["source"])))
    for game, rivals in rows[rows.duplicated("game", keep=False)].groupby("game"):
        if not largest_pool:
            choices = ", ".join(str(column._replace(source=origin)) for origin in rivals["origin"])
            raise ColumnError(f"several rows of {game} fit the column {column}. Name one of: {choices}")
        largest, *others = rivals["origin"]
        text = f"For {game}, {column} takes the largest pool, {largest}, and not {', '.join(others)}"
        notes.append(Note(text, "pool chosen"))
    return rows.drop_duplicates("game").set_index("game")


def largest_first(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort measure rows by the number of their matches, or else of their players."""
    sizes = [details.get("matches", n) for details, n in zip(rows["details"], rows["n"], strict=True)]
    return rows.assign(size=sizes).sort_values("size", ascending=False, kind="stable")


def values_of(ordering: pd.DataFrame) -> pd.DataFrame:
    """Select an ordering's values, without their ranks and intervals."""
    return ordering[[name for name in ordering if f"{name} rank" in ordering]]


def moves_in(ordering: pd.DataFrame, left: str, right: str) -> pd.DataFrame:
    """Find the games that must change rank between two columns of an ordering, as `ranks.moves` does."""
    return moves(_standings_in(ordering, left), _standings_in(ordering, right))


def pairs_of(ordering: pd.DataFrame) -> pd.DataFrame:
    """Give the rank correlation of each two columns of an ordering, and in `moves_most` the games that differ most."""
    values = values_of(ordering)
    pairs = rank_correlations(values)
    by_column = {name: _standings_in(ordering, name) for name in values.columns}
    movers = []
    for left, right in zip(pairs["left"], pairs["right"], strict=True):
        furthest = moves(by_column[left], by_column[right]).head(MOST_MOVERS)
        movers.append(", ".join(f"{game} {before} to {after}" for game, before, after, _ in furthest.itertuples()))
    return pairs.assign(moves_most=movers)


def _standings_in(ordering: pd.DataFrame, name: str) -> pd.DataFrame:
    rows = ordering.set_index("game")[[name, f"{name} low", f"{name} high"]]
    return standings(rows.set_axis(["value", "low", "high"], axis=1))


def for_reading(frame: pd.DataFrame) -> pd.DataFrame:
    """Join each value's columns in one cell, as `#rank: value [low, high]`.

    A rank that games share has `=` in place of `#`. A figure from the shipped table is marked.
    """
    table = frame.drop(columns=SHIPPED, errors="ignore")
    for name in frame.columns:
        if f"{name} low" not in frame:
            continue
        table[name] = _joined_cells(frame, name).reindex(frame.index, fill_value="")
        if SHIPPED in frame:
            is_shipped = [name in names.split(shipped.SEPARATOR) for names in frame[SHIPPED]]
            table.loc[is_shipped, name] += f" {shipped.MARK}"
        table = table.drop(columns=[name + suffix for suffix in SUFFIXES if suffix], errors="ignore")
    return table


def _joined_cells(frame: pd.DataFrame, name: str) -> pd.Series:
    """Write the cells of one column, for the rows that have a value."""
    rows = frame[[name, f"{name} low", f"{name} high"]].dropna(subset=name)
    figures = rows.to_numpy(float)
    if f"{name} tied rank" not in frame:  # each row may be of another measure, so each is rounded by itself
        cells = [_with_interval(value, low, high, decimals([value, low, high])) for value, low, high in figures]
        return pd.Series(cells, rows.index, str)

    places = 0 if (rows[name].abs() >= 100).any() else decimals(figures.ravel())
    ranks = frame[f"{name} tied rank"].dropna()
    value_widths = [len(rounded(value, places)) for value in rows[name]]
    rank_width = len(f"#{len(frame)}: ")
    cells = []
    for rank, is_shared, value_width, (value, low, high) in zip(
        ranks, ranks.duplicated(keep=False), value_widths, figures, strict=True
    ):
        sign = "=" if is_shared else "#"
        prefix = f"{sign}{rank}:".ljust(rank_width + max(value_widths) - value_width)  # so that the values line up
        cells.append(prefix + _with_interval(value, low, high, places))
    return pd.Series(cells, rows.index, str)


def _with_interval(value: float, low: float, high: float, places: int) -> str:
    if pd.isna(low):
        return rounded(value, places)
    upper_end = "∞" if pd.isna(high) else rounded(high, places)
    return f"{rounded(value, places)} [{rounded(low, places)}, {upper_end}]"
