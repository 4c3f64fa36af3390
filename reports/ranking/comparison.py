"""Lining up the orderings of games that several columns give.

An *ordering* is the frame that `ratings.compare` returns: a row for each game, and five columns for each column of the
comparison, whose headings end as in `SUFFIXES`.
"""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import pandas as pd

from reports.document import listing
from reports.ranking import shipped
from reports.ranking.agreement import rank_correlations
from reports.ranking.columns import SHIPPED, Column, by_engines
from reports.ranking.evidence import best_first, why_untrusted
from reports.ranking.ranks import moves, standings, tied_ranks
from reports.ranking.rated_rules import NAME_OF_RATED, NAME_OF_USUAL, under_rated_names
from reports.tables import decimals, rounded

SUFFIXES = ("", " rank", " low", " high", " tied rank")
MOST_MOVERS = 2  # the games that are named as moving most between two columns
MOST_NAMED = 100  # the games that a note names


class ComparisonNote(NamedTuple):
    """A remark on what a comparison left out, on which of a game's rows it chose, or on a row's warnings."""

    text: str
    kind: Literal["left out", "no partner", "row chosen", "warning"] = "left out"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Some games in order, and each column's measure rows for them."""

    games: list[str]
    chosen: dict[str, pd.DataFrame]
    """The rows that each column took, by game."""
    notes: list[ComparisonNote]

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
    measures: pd.DataFrame, columns: Sequence[Column], *, games: Collection[str] = (), min_players: int = 0
) -> Comparison:
    """Compare the given `games`, or else those that have a value in at least two columns.

    Rows that count fewer players than `min_players` are left out. Where several rows of a game fit a column, the one
    with the best evidence is taken. Where people meet engines, a name stands for the rules by which people played.
    """
    if _sets_people_against_engines(measures, columns):
        measures = under_rated_names(measures)
        measures = measures[~measures["game"].isin(list(NAME_OF_USUAL.values()))]
        games = list(dict.fromkeys(NAME_OF_RATED.get(game, game) for game in games))
    if games:
        measures = measures[measures["game"].isin(list(games))]
    notes: list[ComparisonNote] = []
    chosen = {}
    for column in columns:
        usable = _usable_rows(column, measures, min_players, notes)
        chosen[str(column)] = _one_row_per_game(best_first(usable, measures), column, notes)

    values = pd.DataFrame({name: rows["value"] for name, rows in chosen.items()}).sort_index()
    fewest_values = 1 if games else min(2, len(chosen))
    is_shown = values.count(axis=1) >= fewest_values
    for name in values:
        only_here = list(values.index[~is_shown & values[name].notna()])
        if only_here:
            notes.append(
                ComparisonNote(f"Left out, as only {name} has them: {listing(only_here, MOST_NAMED)}", "no partner")
            )
    nowhere = [game for game in games if game not in values.index]
    if nowhere:
        notes.append(ComparisonNote(f"Left out, as no column has them: {listing(nowhere, MOST_NAMED)}", "no partner"))

    sort_keys = pd.DataFrame({name: _sort_keys(rows) for name, rows in chosen.items()}).reindex(values.index[is_shown])
    return Comparison(list(sort_keys.sort_values(list(chosen), ascending=False, kind="stable").index), chosen, notes)


def _sets_people_against_engines(measures: pd.DataFrame, columns: Sequence[Column]) -> bool:
    kinds = {is_by_engines for column in columns for is_by_engines in by_engines(column.rows(measures))}
    return len(kinds) > 1


def _sort_keys(rows: pd.DataFrame) -> pd.Series:
    """Return the values, with a chess share that is capped at 1 replaced by its spread as a multiple of chess's."""
    keys = []
    for value, details in zip(rows["value"], rows["details"], strict=True):
        if details.get("wider_than_chess") and details.get("curve"):
            spread = details.get("spread") or details.get("spread_low") or 0
            keys.append(max(value, spread / max(details["curve"].values())))
        else:
            keys.append(value)
    return pd.Series(keys, rows.index, float)


def _usable_rows(column: Column, measures: pd.DataFrame, min_players: int, notes: list[ComparisonNote]) -> pd.DataFrame:
    """Select the column's rows that can be ranked. Add to `notes` which were left out, and why."""
    rows = column.rows(measures)
    cells = zip(rows["value"], rows["n"], rows["details"], strict=True)
    reasons = pd.Series([_why_unusable(*row, min_players) for row in cells], rows.index, object)
    names = rows["game"].mask(rows["pool"].notna() & ~by_engines(rows), rows["pool"])
    for reason, dropped in names.groupby(reasons, sort=False):
        notes.append(ComparisonNote(f"Left out of {column}: {listing(dropped.unique(), MOST_NAMED)} ({reason})"))
    return rows[reasons.isna()]


def _why_unusable(value: float, n: int, details: Mapping[str, Any], min_players: int) -> str | None:
    """Give the reason why a measure row cannot be ranked, if there is one."""
    if pd.isna(value):
        return str(details.get("reason") or "no value").removesuffix(".")
    if details.get("saturated"):
        return "saturated"
    if details.get("unit") == "players" and pd.notna(n) and n < min_players:
        return f"under {min_players:,} players"
    return why_untrusted(details)


def _one_row_per_game(rows: pd.DataFrame, column: Column, notes: list[ComparisonNote]) -> pd.DataFrame:
    """Keep each game's first row, indexed by game. Add to `notes` which were taken, and which have warnings."""
    rows = rows.assign(origin=rows["pool"].fillna(rows["source"]))
    has_rivals = rows.duplicated("game", keep=False)
    is_best = ~rows.duplicated("game")
    choices = [f"{origin} for {game}" for game, origin in rows[has_rivals & is_best][["game", "origin"]].values]
    if choices:
        notes.append(
            ComparisonNote(f"By the best evidence, {column} takes {listing(choices, MOST_NAMED)}", "row chosen")
        )

    rows = rows[is_best].set_index("game")
    warned = [game for game, details in rows["details"].items() if details.get("warnings")]
    if warned:
        text = f"Kept in {column}, with warnings in their details: {listing(warned, MOST_NAMED)}"
        notes.append(ComparisonNote(text, "warning"))
    return rows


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


def agreement_in_words(pair: pd.Series) -> str:
    """Write a row of `pairs_of` as a sentence."""
    return (
        f"{pair['left']} and {pair['right']}: a rank correlation of {pair['spearman']:.2f} "
        f"[{pair['low']:.2f}, {pair['high']:.2f}] over {pair['n']} games."
    )


def _standings_in(ordering: pd.DataFrame, name: str) -> pd.DataFrame:
    rows = ordering.set_index("game")[[name, f"{name} low", f"{name} high"]]
    return standings(rows.set_axis(["value", "low", "high"], axis=1))


def for_reading(frame: pd.DataFrame, brief: bool = False) -> pd.DataFrame:
    """Join each value's columns in one cell, as `#rank: value [low, high]`.

    A rank that games share has `=` in place of `#`. A figure from the shipped table is marked. A `brief` table gives
    shares to two decimals, and ranks by the values alone, whatever their intervals.
    """
    table = frame.drop(columns=SHIPPED, errors="ignore")
    for name in frame.columns:
        if f"{name} low" not in frame:
            if brief and name in table and _holds_shares(frame[name]):
                table[name] = frame[name].map(_two_decimals, na_action="ignore")
            continue
        table[name] = _joined_cells(frame, name, brief).reindex(frame.index, fill_value="")
        if SHIPPED in frame:
            is_shipped = [name in names.split(shipped.SEPARATOR) for names in frame[SHIPPED]]
            table.loc[is_shipped, name] += f" {shipped.MARK}"
        table = table.drop(columns=[name + suffix for suffix in SUFFIXES if suffix], errors="ignore")
    return table


def _joined_cells(frame: pd.DataFrame, name: str, brief: bool) -> pd.Series:
    """Write the cells of one column, for the rows that have a value."""
    rows = frame[[name, f"{name} low", f"{name} high"]].dropna(subset=name)
    figures = rows.to_numpy(float)
    is_brief_share = brief and _holds_shares(rows[name])
    if f"{name} tied rank" not in frame:
        if is_brief_share:
            cells = [_with_interval(value, low, high, _two_decimals) for value, low, high in figures]
            return pd.Series(cells, rows.index, str)
        # Each row may be of another measure, so each is rounded by itself.
        cells = [
            _with_interval(value, low, high, functools.partial(rounded, places=decimals([value, low, high])))
            for value, low, high in figures
        ]
        return pd.Series(cells, rows.index, str)

    write: Callable[[float], str]
    if is_brief_share:
        write = _two_decimals
    elif (rows[name].abs() >= 100).any():
        write = functools.partial(rounded, places=0)
    else:
        write = functools.partial(rounded, places=decimals(figures.ravel()))
    ranks = frame[f"{name} rank" if brief else f"{name} tied rank"].dropna()
    value_widths = [len(write(value)) for value in rows[name]]
    rank_width = len(f"#{len(frame)}: ")
    cells = []
    for rank, is_shared, value_width, (value, low, high) in zip(
        ranks, ranks.duplicated(keep=False), value_widths, figures, strict=True
    ):
        sign = "=" if is_shared else "#"
        prefix = f"{sign}{rank}:".ljust(rank_width + max(value_widths) - value_width)  # so that the values line up
        cells.append(prefix + _with_interval(value, low, high, write))
    return pd.Series(cells, rows.index, str)


def _holds_shares(column: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(column) and bool(column.dropna().between(-1, 1).all())


def _two_decimals(value: float) -> str:
    return f"{value:.2f}"


def _with_interval(value: float, low: float, high: float, write: Callable[[float], str]) -> str:
    if pd.isna(low):
        return write(value)
    upper_end = "∞" if pd.isna(high) else write(high)
    return f"{write(value)} [{write(low)}, {upper_end}]"
