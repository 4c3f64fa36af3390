"""Reading a pool for analysis: its matches as a log, or its latest rating list."""

import datetime
import logging
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.common.arguments import Day
from ratings.common.periods import period, written
from ratings.errors import UsageError
from ratings.stats.match_log import Array, MatchLog
from ratings.store.pools import Pool

logger = logging.getLogger(__name__)

MEMORY_LIMIT = "1GB"


class Selection(NamedTuple):
    """Which matches count: from `since` up to and including `until`, and where a condition in SQL holds."""

    since: str | None = None
    until: str | None = None
    where: str | None = None

    @classmethod
    def of(cls, since: Day, until: Day, where: str | None) -> "Selection":
        """With any date or time written as the command line takes it, in UTC."""
        return cls(written(since), written(until), where)


class NamedLog(NamedTuple):
    """A log, with its players' names and its matches' numbers in the database."""

    log: MatchLog
    names: Array
    arrivals: Array


class RatingList(NamedTuple):
    """Ratings, each held by `players` players. A histogram gives the middles of its bins, and their `width`."""

    ratings: Array
    players: Array
    games: Array | None
    width: Array | float
    as_of: datetime.datetime | None
    k: Array | None = None  # each player's, NaN where the list has none


def read_log(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> NamedLog:
    """The chosen matches in replay order. Players are numbered as they first appear, so names change no result."""
    columns = "coalesce(neutral, false) AS neutral, greatest(coalesce(length, 1), 1) AS length"
    arrivals, day, neutral, length = matches_in_order(con, pool, selection, columns).values()
    entries, names = _seated_entries(con, arrivals)
    match, team, seat = entries["match"], entries["team"], entries["seat"]
    new_match = np.append(True, match[1:] != match[:-1])
    first_entry = np.flatnonzero(new_match | (team == 0) | np.append(True, team[1:] != team[:-1])).astype(np.int32)
    log = MatchLog(
        players=len(names),
        first_side=np.append(np.flatnonzero(new_match[first_entry]), len(first_entry)).astype(np.int32),
        first_entry=np.append(first_entry, np.int32(len(match))),
        player=entries["player"],
        place=entries["place"][first_entry].astype(np.float32),
        home=(np.maximum.reduceat(seat == 1, first_entry) & ~neutral[match[first_entry]]).astype(np.int8),
        score=entries["score"][first_entry],
        length=length.astype(np.int32),
        day=day,
    )
    if (met := np.diff(log.first_entry[log.first_side]) > 1).all():
        return NamedLog(log, names, arrivals)
    if not met.any():
        raise UsageError(
            f"each match of '{pool.name}' holds one player's amount, so nobody beat anybody. "
            "Measure it with 'ratings verdict', or 'ratings spread --method edge'."
        )
    logger.warning("%s: %s matches hold one player only, and are left out", pool.name, f"{(~met).sum():,}")
    log = log.only(met)
    player, names = numbered(log.player, names)
    return NamedLog(log._replace(players=len(names), player=player), names, arrivals[met])


def matches_in_order(con: DuckDBPyConnection, pool: Pool, selection: Selection, columns: str) -> dict[str, Array]:
    """The chosen matches' `arrival`, `day` and other columns, which hold no nulls, in replay order."""
    if pool.kind != "matches":
        raise UsageError(f"the pool '{pool.name}' holds ratings, not matches. Measure it with 'spread'.")
    con.execute(f"SET memory_limit = '{MEMORY_LIMIT}'")
    chosen, values = chosen_matches(pool, selection)
    try:
        query = f"SELECT arrival, coalesce(epoch(played_at) / 86400, 'nan') AS day, {columns} {chosen}"
        matches = con.execute(query, values).fetchnumpy()
    except duckdb.Error as error:
        raise UsageError(f"--where must be a condition on the table matches. {str(error).splitlines()[0]}") from error
    order = np.lexsort((matches["arrival"], matches["day"]))  # undated matches come last
    if not len(order):
        raise UsageError(f"no match of '{pool.name}' passes the filters. Undated matches pass no --since or --until.")
    return {name: np.asarray(matches.pop(name))[order] for name in list(matches)}


def chosen_matches(pool: Pool, selection: Selection) -> tuple[str, list[Any]]:
    """The FROM and WHERE of a query on the chosen matches, and their parameters."""
    within, bounds = _within("played_at", selection)
    return f"FROM matches WHERE pool = ? AND {within} AND ({selection.where or 'true'})", [pool.name, *bounds]


def read_entries(con: DuckDBPyConnection, arrivals: Array, columns: str) -> tuple[dict[str, Any], Array]:
    """Each entry's `match` as an index of `arrivals` or else -1, its `player` as an index of the names, and more."""
    within = f"FROM participants WHERE arrival BETWEEN {arrivals.min()} AND {arrivals.max()}"
    names = con.sql(f"SELECT DISTINCT player AS name {within}").to_arrow_table().combine_chunks()
    con.register("names", names.append_column("number", [np.arange(len(names), dtype=np.int32)]))
    entries: dict[str, Any] = con.execute(
        f"""SELECT (arrival - {arrivals.min()})::INTEGER AS match, number AS player, {columns}
        FROM (SELECT * {within}) JOIN names ON names.name = player"""
    ).fetchnumpy()
    con.unregister("names")
    position = np.full(np.ptp(arrivals) + 1, -1, np.int32)
    position[arrivals - arrivals.min()] = np.arange(len(arrivals))
    entries["match"] = position[entries["match"]]
    return entries, names["name"].to_numpy()


def numbered(player: Array, names: Array) -> tuple[Array, Array]:
    """The players numbered as they first appear, and their names in that order."""
    numbers, seen = pd.factorize(player)
    return numbers.astype(np.int32), names[seen]


def _seated_entries(con: DuckDBPyConnection, arrivals: Array) -> tuple[dict[str, Any], Array]:
    """The matches' players as columns of numbers, in order of match, team, seat and place; and the players' names."""
    columns = """coalesce(seat, 0)::SMALLINT AS seat, place, coalesce(score, 'nan')::FLOAT AS score,
        (CASE WHEN team IS NULL THEN 0 ELSE hash(team) >> 33 | 1 END)::INTEGER AS team"""
    entries, names = read_entries(con, arrivals, columns)
    keys = entries["match"].astype(np.int64) << 32 | entries["seat"].astype(np.int32) << 16 | entries["place"]
    order = np.argsort(keys, kind="stable")[(entries["match"] < 0).sum() :]
    del keys
    if entries["team"].any():
        order = order[np.lexsort((entries["team"][order], entries["match"][order]))]
    for name in entries:
        entries[name] = entries[name][order]
    entries["player"], names = numbered(entries["player"], names)
    return entries, names


def read_list(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> RatingList:
    """The latest list or histogram of the chosen period."""
    if selection.where and pool.kind == "histogram":
        raise UsageError(f"--where chooses matches or players, and the pool '{pool.name}' holds a histogram.")
    within, bounds = _within("as_of", selection)
    if pool.kind == "histogram":
        rows = "SELECT (low + high) / 2 AS rating, NULL AS games, NULL AS k, high - low AS width, * FROM histograms"
    else:
        rows = f"""SELECT rating, 1 AS players, games, 0 AS width, k, as_of, pool,
            ({selection.where or "true"})::BOOLEAN AS chosen FROM ratings WHERE system = 'listed'"""
    latest = f"FROM ({rows}) WHERE pool = ? AND {within} QUALIFY rank() OVER (ORDER BY as_of DESC) = 1 ORDER BY ALL"
    try:
        frame = con.execute(latest, [pool.name, *bounds]).df()
    except duckdb.Error as error:
        raise UsageError(f"--where must be a condition on the table ratings. {str(error).splitlines()[0]}") from error
    if frame.empty:
        raise UsageError(f"the pool '{pool.name}' has no list from that period.")
    if selection.where and (frame := frame[frame["chosen"].fillna(False).astype(bool)]).empty:
        raise UsageError(f"no player of '{pool.name}' passes --where. A column that the list lacks passes nothing.")
    ratings, players, width = (frame[name].to_numpy(float) for name in ("rating", "players", "width"))
    games = frame["games"].to_numpy(int) if frame["games"].notna().all() else None
    return RatingList(
        ratings, players, games, width, frame["as_of"].iloc[0], frame["k"].to_numpy(float, na_value=np.nan)
    )


def _within(column: str, selection: Selection) -> tuple[str, list[datetime.datetime]]:
    """A condition on a time column, and its parameters."""
    bounds = {}
    if since := period("--since", selection.since):
        bounds[f"{column} >= ?"] = since.start
    if until := period("--until", selection.until):
        bounds[f"{column} < ?"] = until.end
    return " AND ".join(bounds) or "true", list(bounds.values())


def save_replay(con: DuckDBPyConnection, pool: str, system: str, as_of: pd.Timestamp, rated: pd.DataFrame) -> None:
    """Write a replay's `player, rating, games` and any `deviation` or `error`, in place of the same system's last."""
    deviation = next((name for name in ("deviation", "error") if name in rated), "NULL")
    con.execute("DELETE FROM ratings WHERE pool = ? AND system = ?", [pool, system])
    con.register("rated", rated)
    con.execute(
        f"""INSERT INTO ratings (pool, system, as_of, player, rating, games, deviation)
        SELECT ?, ?, ?, player, rating, games, {deviation} FROM rated""",
        [pool, system, None if pd.isna(as_of) else as_of],
    )
