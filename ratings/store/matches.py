"""Reading a pool for analysis, as a log of matches or as its latest rating list, and storing the ratings of a replay.

An *entry* is one player's part in one match. A *side* is a team, or a player who has none.
"""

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

_MEMORY_LIMIT = "1GB"
_NO_TEAM = 0


class Selection(NamedTuple):
    """Which matches count: from `since` up to and including `until`, and `where` a condition in SQL holds."""

    since: str | None = None
    until: str | None = None
    where: str | None = None

    @classmethod
    def of(cls, since: Day, until: Day, where: str | None) -> "Selection":
        """Build a selection, with any date or time written as the command line takes it, in UTC."""
        return cls(written(since), written(until), where)


class NamedLog(NamedTuple):
    """A log of matches, with its players' names and its matches' numbers in the database."""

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
    k: Array | None = None  # each player's K factor, NaN where the list has none


def read_log(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> NamedLog:
    """Read the chosen matches in replay order. Players are numbered as they first appear, so names change no result."""
    columns = """coalesce(neutral, false) AS neutral, greatest(coalesce(length, 1), 1) AS length,
        hash(rating_scale) AS scale"""
    matches = matches_in_order(con, pool, selection, columns)
    arrivals = matches["arrival"]
    entries, names = _seated_entries(con, arrivals)
    log = _as_log(matches, entries, len(names))

    has_opponents = np.diff(log.first_entry[log.first_side]) > 1
    if has_opponents.all():
        return NamedLog(log, names, arrivals)
    if not has_opponents.any():
        raise UsageError(
            f"each match of '{pool.name}' holds one player's amount, so nobody beat anybody. "
            "Measure it with 'ratings verdict', or 'ratings spread --method edge'."
        )
    logger.warning("%s: %s matches hold one player only, and are left out", pool.name, f"{(~has_opponents).sum():,}")
    log = log.only(has_opponents)
    player, names = numbered(log.player, names)
    return NamedLog(log._replace(players=len(names), player=player), names, arrivals[has_opponents])


def _as_log(matches: dict[str, Array], entries: dict[str, Any], players: int) -> MatchLog:
    """Group entries, which are in order of match and team, into sides and matches."""
    match = entries["match"]
    team = entries["team"]
    starts_match = np.append(True, match[1:] != match[:-1])
    starts_team = np.append(True, team[1:] != team[:-1])
    first_entry = np.flatnonzero(starts_match | starts_team | (team == _NO_TEAM)).astype(np.int32)
    has_first_seat = np.maximum.reduceat(entries["seat"] == 1, first_entry)
    on_neutral_ground = matches["neutral"][match[first_entry]]
    log = MatchLog(
        players=players,
        first_side=np.append(np.flatnonzero(starts_match[first_entry]), len(first_entry)).astype(np.int32),
        first_entry=np.append(first_entry, np.int32(len(match))),
        player=entries["player"],
        place=entries["place"][first_entry].astype(np.float32),
        home=(has_first_seat & ~on_neutral_ground).astype(np.int8),
        score=entries["score"][first_entry],
        length=matches["length"].astype(np.int32),
        day=matches["day"],
    )
    if np.isnan(entries["rating"]).all():
        return log
    return log._replace(rating=entries["rating"], scale=pd.factorize(matches["scale"])[0].astype(np.int32))


def matches_in_order(con: DuckDBPyConnection, pool: Pool, selection: Selection, columns: str) -> dict[str, Array]:
    """Read the chosen matches in replay order: their `arrival`, their `day`, and `columns`, which may hold no nulls."""
    if pool.kind != "matches":
        raise UsageError(f"the pool '{pool.name}' holds ratings, not matches. Measure it with 'spread'.")
    con.execute(f"SET memory_limit = '{_MEMORY_LIMIT}'")
    chosen, parameters = chosen_matches(pool, selection)
    try:
        query = f"SELECT arrival, coalesce(epoch(played_at) / 86400, 'nan') AS day, {columns} {chosen}"
        matches = con.execute(query, parameters).fetchnumpy()
    except duckdb.Error as error:
        raise UsageError(f"--where must be a condition on the table matches. {str(error).splitlines()[0]}") from error
    order = np.lexsort((matches["arrival"], matches["day"]))  # undated matches come last
    if not len(order):
        raise UsageError(f"no match of '{pool.name}' passes the filters. Undated matches pass no --since or --until.")
    # Each column is let go as soon as it is sorted, which halves the memory that a large pool needs.
    return {name: np.asarray(matches.pop(name))[order] for name in list(matches)}


def chosen_matches(pool: Pool, selection: Selection) -> tuple[str, list[Any]]:
    """Return the FROM and WHERE clauses of a query on the chosen matches, and their parameters."""
    in_period, bounds = _period_condition("played_at", selection)
    return f"FROM matches WHERE pool = ? AND {in_period} AND ({selection.where or 'true'})", [pool.name, *bounds]


def read_entries(con: DuckDBPyConnection, arrivals: Array, columns: str) -> tuple[dict[str, Any], Array]:
    """Read the entries of some matches, in no order, and their players' names.

    Beside `columns`, each entry has `player`, an index of the names, and `match`, an index of `arrivals`. The entries
    of other matches that arrived in between come too, with -1 for `match`.
    """
    first = arrivals.min()
    in_range = f"FROM participants WHERE arrival BETWEEN {first} AND {arrivals.max()}"
    names = con.sql(f"SELECT DISTINCT player AS name {in_range}").to_arrow_table().combine_chunks()
    con.register("names", names.append_column("number", [np.arange(len(names), dtype=np.int32)]))
    entries: dict[str, Any] = con.execute(
        f"""SELECT (arrival - {first})::INTEGER AS match, number AS player, {columns}
        FROM (SELECT * {in_range}) JOIN names ON names.name = player"""
    ).fetchnumpy()
    con.unregister("names")
    position = np.full(np.ptp(arrivals) + 1, -1, np.int32)
    position[arrivals - first] = np.arange(len(arrivals))
    entries["match"] = position[entries["match"]]
    return entries, names["name"].to_numpy()


def numbered(player: Array, names: Array) -> tuple[Array, Array]:
    """Number players anew, as they first appear. Return the new numbers, and the names in that order."""
    numbers, old_numbers = pd.factorize(player)
    return numbers.astype(np.int32), names[old_numbers]


def _seated_entries(con: DuckDBPyConnection, arrivals: Array) -> tuple[dict[str, Any], Array]:
    """Read the entries of some matches in order of match, team, seat and place, and their players' names."""
    # A team's number is 31 bits of its name's hash, made odd so that it is never that of no team.
    columns = f"""coalesce(seat, 0)::SMALLINT AS seat, place, coalesce(score, 'nan')::FLOAT AS score,
        coalesce(CASE WHEN provisional IS NOT TRUE THEN try_cast(rating AS FLOAT) END, 'nan')::FLOAT AS rating,
        (CASE WHEN team IS NULL THEN {_NO_TEAM} ELSE hash(team) >> 33 | 1 END)::INTEGER AS team"""
    entries, names = read_entries(con, arrivals, columns)
    # Match, seat and place are packed into one number, since one sort of that is quicker than a sort by three keys.
    keys = entries["match"].astype(np.int64) << 32 | entries["seat"].astype(np.int32) << 16 | entries["place"]
    of_other_matches = (entries["match"] < 0).sum()
    order = np.argsort(keys, kind="stable")[of_other_matches:]
    del keys
    if entries["team"].any():
        order = order[np.lexsort((entries["team"][order], entries["match"][order]))]
    for name in entries:
        entries[name] = entries[name][order]
    entries["player"], names = numbered(entries["player"], names)
    return entries, names


def read_list(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> RatingList:
    """Read the latest list or histogram of the chosen period."""
    if selection.where and pool.kind == "histogram":
        raise UsageError(f"--where chooses matches or players, and the pool '{pool.name}' holds a histogram.")
    if pool.kind == "histogram":
        rows = "SELECT (low + high) / 2 AS rating, NULL AS games, NULL AS k, high - low AS width, * FROM histograms"
    else:
        rows = f"""SELECT rating, 1 AS players, games, 0 AS width, k, as_of, pool,
            ({selection.where or "true"})::BOOLEAN AS chosen FROM ratings WHERE system = 'listed'"""
    in_period, bounds = _period_condition("as_of", selection)
    latest = f"FROM ({rows}) WHERE pool = ? AND {in_period} QUALIFY rank() OVER (ORDER BY as_of DESC) = 1 ORDER BY ALL"
    try:
        frame = con.execute(latest, [pool.name, *bounds]).df()
    except duckdb.Error as error:
        raise UsageError(f"--where must be a condition on the table ratings. {str(error).splitlines()[0]}") from error
    if frame.empty:
        raise UsageError(f"the pool '{pool.name}' has no list from that period.")
    if selection.where:
        frame = frame[frame["chosen"].fillna(False).astype(bool)]
        if frame.empty:
            raise UsageError(f"no player of '{pool.name}' passes --where. A column that the list lacks passes nothing.")
    return RatingList(
        ratings=frame["rating"].to_numpy(float),
        players=frame["players"].to_numpy(float),
        games=frame["games"].to_numpy(int) if frame["games"].notna().all() else None,
        width=frame["width"].to_numpy(float),
        as_of=frame["as_of"].iloc[0],
        k=frame["k"].to_numpy(float, na_value=np.nan),
    )


def _period_condition(column: str, selection: Selection) -> tuple[str, list[datetime.datetime]]:
    """Return the condition in SQL that a column of times lies in the chosen period, and its parameters."""
    bounds = {}
    if since := period("--since", selection.since):
        bounds[f"{column} >= ?"] = since.start
    if until := period("--until", selection.until):
        bounds[f"{column} < ?"] = until.end
    return " AND ".join(bounds) or "true", list(bounds.values())


def save_replay(con: DuckDBPyConnection, pool: str, system: str, as_of: pd.Timestamp, rated: pd.DataFrame) -> None:
    """Store the ratings of a replay, in place of those that the same system gave before.

    `rated` has the columns `player, rating, games`, and may have a standard error as `deviation` or `error`.
    """
    deviation = next((name for name in ("deviation", "error") if name in rated), "NULL")
    con.execute("DELETE FROM ratings WHERE pool = ? AND system = ?", [pool, system])
    con.register("rated", rated)
    con.execute(
        f"""INSERT INTO ratings (pool, system, as_of, player, rating, games, deviation)
        SELECT ?, ?, ?, player, rating, games, {deviation} FROM rated""",
        [pool, system, None if pd.isna(as_of) else as_of],
    )
