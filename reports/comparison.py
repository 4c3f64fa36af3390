"""Lining up the orderings that several columns give."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from reports.columns import Column
from reports.errors import ColumnError


@dataclass(frozen=True, eq=False)
class Comparison:
    """`chosen` holds each column's measure rows, by game. `notes` say what was left out or picked, and why."""

    games: list[str]
    chosen: dict[str, pd.DataFrame]
    notes: list[str]

    def ordering(self) -> pd.DataFrame:
        """Per column its value, its rank among the games shown (1 is the most skill), and its interval."""
        table = pd.DataFrame(index=pd.Index(self.games, name="game"))
        for name, rows in self.chosen.items():
            table[name] = rows["value"]
            table[f"{name} rank"] = table[name].rank(ascending=False, method="min").astype("Int64")
            table[f"{name} low"], table[f"{name} high"] = rows["low"], rows["high"]
        return table.reset_index()


def values_of(ordering: pd.DataFrame) -> pd.DataFrame:
    """An ordering's values alone."""
    return ordering.iloc[:, 1::4]


def for_reading(ordering: pd.DataFrame) -> pd.DataFrame:
    """An ordering with one cell per game and column: `#rank value [low, high]`."""
    table = ordering[["game"]].copy()
    for name, values in values_of(ordering).items():
        digits, places = 2 if values.max() >= 10 else 3, len(str(len(ordering)))
        width = len(f"{values.max():.{digits}f}") + bool(values.min() < 0)
        table[name] = [
            ""
            if pd.isna(value)
            else f"#{rank:<{places}} {value:{width}.{digits}f}"
            + ("" if pd.isna(low) else f" [{low:.{digits}f}, {high:.{digits}f}]".replace("nan", "∞"))
            for value, rank, low, high in ordering[[name, f"{name} rank", f"{name} low", f"{name} high"]].itertuples(
                index=False
            )
        ]
    return table


def line_up(
    measures: pd.DataFrame,
    columns: Sequence[Column],
    *,
    games: Collection[str] = (),
    min_players: int = 0,
    largest_pool: bool = False,
) -> Comparison:
    """Compare `games`, or else those that have a value in at least two columns.

    Where several rows fit a game, `largest_pool` takes that of the most matches or players; else it is an error.
    """
    notes: list[str] = []
    if games:
        measures = measures[measures["game"].isin(list(games))]
    chosen = {
        str(column): _one_per_game(_usable(column, measures, min_players, notes), column, largest_pool, notes)
        for column in columns
    }
    values = pd.DataFrame({name: rows["value"] for name, rows in chosen.items()}).sort_index()
    shown = values.count(axis=1) >= (1 if games else min(2, len(chosen)))
    for name in values:
        if alone := list(values.index[~shown & values[name].notna()]):
            notes.append(f"Left out, as only {name} has them: {', '.join(alone)}")
    if lacking := [game for game in games if game not in values.index]:
        notes.append(f"Left out, as no column has them: {', '.join(lacking)}")
    order = values[shown].sort_values(list(chosen), ascending=False, kind="stable")
    return Comparison(list(order.index), chosen, notes)


def _usable(column: Column, measures: pd.DataFrame, min_players: int, notes: list[str]) -> pd.DataFrame:
    rows = column.rows(measures)
    of_players = rows["details"].map(lambda details: details.get("unit") == "players").astype(bool)
    for why, unusable in (
        ("with no value", rows["value"].isna()),
        ("as saturated", rows["details"].map(lambda details: details.get("saturated", False)).astype(bool)),
        (f"with under {min_players:,} players", of_players & (rows["n"] < min_players).fillna(False)),
    ):
        dropped = rows[unusable.reindex(rows.index)]
        if len(dropped):
            notes.append(f"Left out of {column}, {why}: {', '.join(dropped['game'].unique())}")
            rows = rows.drop(dropped.index)
    return rows


def _one_per_game(rows: pd.DataFrame, column: Column, largest_pool: bool, notes: list[str]) -> pd.DataFrame:
    sizes = [details.get("matches", n) for details, n in zip(rows["details"], rows["n"], strict=True)]
    rows = rows.assign(size=sizes, origin=rows["pool"].fillna(rows["source"]))
    rows = rows.sort_values("size", ascending=False, kind="stable")
    for game, several in rows[rows.duplicated("game", keep=False)].groupby("game"):
        origins = list(several["origin"])
        if not largest_pool:
            choices = ", ".join(str(column._replace(source=origin)) for origin in origins)
            raise ColumnError(f"several rows of {game} fit the column {column}. Name one of: {choices}")
        notes.append(f"For {game}, {column} takes the largest pool, {origins[0]}, and not {', '.join(origins[1:])}")
    return rows.drop_duplicates("game").set_index("game")
