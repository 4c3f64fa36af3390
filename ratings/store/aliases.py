"""The spellings that a pool remembers, so that every load spells its players alike, and merging stored players."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ingest.values.spellings import folded
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.store.database import Location, reading, writing
from ratings.store.pools import all_pools, find_pool, revise

_FAMILY = "(pool = $1 OR starts_with(pool, $1 || '/'))"


def stored_aliases(con: DuckDBPyConnection, pool: str, merged: bool | None = None) -> list[tuple[str, str]]:
    """The aliases of a pool, and of the pools that its games were split into: all, or those `merged` or not."""
    query = f"""SELECT DISTINCT alias, player FROM aliases
        WHERE {_FAMILY} AND coalesce(coalesce(merged, false) = $2, true) ORDER BY 1"""
    return [(alias, player) for alias, player in con.execute(query, [pool, merged]).fetchall()]


def held_spellings(con: DuckDBPyConnection, pool: str, without: list[int]) -> list[str]:
    """The spellings on which the ids of a pool's matches rest, oldest first, `without` those of some loads."""
    query = f"""WITH merges AS (FROM aliases WHERE {_FAMILY} AND merged)
        SELECT alias AS spelling, 0 AS first FROM merges
        UNION ALL SELECT player, min(arrival) FROM matches JOIN participants USING (arrival)
        WHERE {_FAMILY} AND ingest_id NOT IN (SELECT unnest($2::BIGINT[]))
        GROUP BY player HAVING player NOT IN (SELECT player FROM merges) ORDER BY first, spelling"""
    return con.execute(query, [pool, without]).df()["spelling"].tolist()


def held_players(con: DuckDBPyConnection, pools: list[str]) -> list[str]:
    """The pools' players, those with the most matches or lists first."""
    query = """SELECT player FROM (
            SELECT player, arrival FROM results WHERE pool IN $1
            UNION ALL SELECT player, 0 FROM ratings WHERE pool IN $1 AND system = 'listed'
        ) GROUP BY player ORDER BY count(*) DESC, min(arrival), player"""
    return con.execute(query, [pools]).df()["player"].tolist()


def never_met(con: DuckDBPyConnection, pools: list[str], pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Those `pairs` of alias and player that can be merged without a player standing twice in a match or list."""
    query = """SELECT player, list(occasion) FROM (
            SELECT player, hash(arrival) AS occasion FROM results WHERE pool IN $1
            UNION ALL SELECT player, hash(pool, as_of) FROM ratings WHERE pool IN $1 AND system = 'listed'
        ) WHERE player IN (SELECT unnest($2::VARCHAR[])) GROUP BY player"""
    named = list({name for pair in pairs for name in pair})
    occasions = {player: set(found) for player, found in con.execute(query, [pools, named]).fetchall()}
    merges: dict[str, str] = {}

    def final(player: str) -> str:
        while player in merges:
            player = merges[player]
        return player

    for alias, player in pairs:
        if alias not in merges and occasions[alias].isdisjoint(occasions[player := final(player)]):
            merges[alias] = player
            occasions[player] |= occasions[alias]
    return [(alias, final(alias)) for alias in merges]


def player_names(con: DuckDBPyConnection, pool: str) -> dict[str, str]:
    """The latest name of each player who has one beside their id."""
    query = "SELECT player, arg_max(name, arrival) FROM results WHERE pool = ? AND name <> '' GROUP BY player"
    return dict(con.execute(query, [pool]).fetchall())


def store_aliases(con: DuckDBPyConnection, pool: str, aliases: Mapping[str, str]) -> None:
    """Remember `aliases`. Refuses any that the pool holds as a player, whose matches could then be loaded twice."""
    if held := [name for name in held_players(con, [pool]) if aliases.get(name, name) != name]:
        raise UsageError(
            f"the pool '{pool}' already has the player '{min(held)}', which is now an alias. Merge stored players with "
            f"'ratings pools merge {pool} --aliases FILE'."
        )
    _remember(con, pool, aliases, False)


def _merge_in_pool(con: DuckDBPyConnection, pool: str, aliases: Mapping[str, str]) -> int:
    """Give stored players the names in `aliases`, and remember them. Counts the matches lost to an alias of nobody."""
    earlier = dict(con.execute("SELECT alias, player FROM aliases WHERE pool = ? AND merged", [pool]).fetchall())
    held, renamed = set(held_players(con, [pool])), set(earlier.values())
    # A name that was merged away leads on to the player who has its matches now.
    aliases = {
        alias: name if name in held or earlier.get(name, alias) == alias else earlier[name]
        for alias, name in aliases.items()
    }
    # What is remembered leads from the spellings on which ids rest, so a stored player who stays leads to themselves.
    spellings = {name: name for name in (*aliases, *(held - renamed).intersection(aliases.values()))} | earlier
    _give(con, aliases)
    met = con.execute(
        """SELECT min(results.player), max(results.player)
        FROM results LEFT JOIN given ON alias = results.player WHERE pool = $1 AND given.player IS DISTINCT FROM ''
        GROUP BY arrival, coalesce(given.player, results.player) HAVING count(*) > 1
        UNION ALL SELECT min(ratings.player), max(ratings.player)
        FROM ratings LEFT JOIN given ON alias = ratings.player
        WHERE pool = $1 AND system = 'listed' AND given.player IS DISTINCT FROM ''
        GROUP BY as_of, coalesce(given.player, ratings.player) HAVING count(*) > 1 LIMIT 1""",
        [pool],
    ).fetchall()
    if met:
        raise UsageError(
            f"'{met[0][0]}' and '{met[0][1]}' stand in one match or list of '{pool}', so they cannot be one player. "
            "Leave that alias out, or mend the file and load it again."
        )
    ours = "arrival IN (SELECT arrival FROM matches WHERE pool = $1)"
    nobody = "(SELECT alias FROM given WHERE player = '')"
    lost = con.execute(
        f"DELETE FROM matches WHERE arrival IN (SELECT arrival FROM results WHERE pool = $1 AND player IN {nobody}) "
        "RETURNING arrival",
        [pool],
    ).fetchnumpy()["arrival"]
    con.execute("DELETE FROM participants WHERE arrival IN (SELECT unnest(?::BIGINT[]))", [lost.tolist()])
    con.execute(f"DELETE FROM ratings WHERE pool = $1 AND (system <> 'listed' OR player IN {nobody})", [pool])
    for table, condition in (("participants", ours), ("ratings", "pool = $1")):
        changed = f"alias = {table}.player AND alias <> given.player AND {condition}"
        con.execute(f"UPDATE {table} SET player = given.player FROM given WHERE {changed}", [pool])
    if held.intersection(aliases):
        revise(con, pool)
    _remember(con, pool, {spelling: aliases.get(name, name) for spelling, name in spellings.items()}, True)
    return len(lost)


def _give(con: DuckDBPyConnection, aliases: Mapping[str, str]) -> None:
    sides = [pa.array(list(side), pa.string()) for side in (aliases, aliases.values())]
    con.register("given", pa.table(sides, ["alias", "player"]))


def _remember(con: DuckDBPyConnection, pool: str, aliases: Mapping[str, str], merged: bool) -> None:
    _give(con, aliases)
    con.execute("DELETE FROM aliases WHERE pool = ? AND coalesce(merged, false) = ?", [pool, merged])
    con.execute("INSERT INTO aliases SELECT ?, alias, player, ? FROM given", [pool, merged])


log = logging.getLogger(__name__)


@public
def merge_players(
    pool: str, *, aliases: str | os.PathLike[str] | Mapping[str, str] | None = None, db: Location = None
) -> pd.DataFrame:
    """Join stored players under one name each, in `pool` and the pools of its games. Later loads do the same.

    `aliases` is a file or a mapping of spellings to players. Returns the merges made, as `alias, player`. Without
    `aliases` it returns likely pairs, and changes nothing.
    """
    from ingest.aliases import likely_pairs, read_aliases, resolved  # imports every reader

    with reading(db) as con:
        family = [name for name in all_pools(con) if f"{name}/".startswith(f"{pool}/")] or [find_pool(con, pool).name]
        players = held_players(con, family)
        if aliases is None:
            pairs = never_met(con, family, list(likely_pairs(players)))
            log.info("Nothing was changed. Save the right pairs as CSV, and give that file as --aliases.")
            return pd.DataFrame(pairs, columns=["alias", "player"], dtype=str)
    given = resolved(list(aliases.items()) if isinstance(aliases, Mapping) else read_aliases(Path(aliases)))
    # A pool holds each name in its first spelling, which the aliases need not have.
    held, first = set(players), {folded(player): player for player in reversed(players)}
    spelt = {alias if alias in held else first.get(folded(alias), alias): player for alias, player in given.items()}
    spelt |= {
        first[folded(player)]: player
        for player in given.values()
        if player not in held and folded(player) in first and first[folded(player)] not in spelt
    }
    merges = {alias: player for alias, player in spelt.items() if alias != player}
    with writing(db) as con:
        lost = sum(_merge_in_pool(con, name, merges) for name in family)
    if lost:
        log.warning("removed %s of the matches, in which a player is now nobody.", f"{lost:,}")
    if absent := [alias for alias in merges if alias not in held]:
        log.warning(
            "'%s' has no player for %d of the aliases, first %r. They hold for later loads.",
            pool,
            len(absent),
            absent[0],
        )
    return pd.DataFrame([pair for pair in merges.items() if pair[0] in held], columns=["alias", "player"], dtype=str)
