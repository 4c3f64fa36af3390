"""Aliases: the other spellings of a pool's players, and merging players who are already stored.

An alias that is given to a load applies before a match gets its id. One that `merge_players` makes is marked `merged`,
and applies afterwards, because the ids of the stored matches rest on the old spelling.
"""

import json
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
from ratings.store.pools import drop_matches, find_pool, pool_family, revise

log = logging.getLogger(__name__)

AliasSource = str | os.PathLike[str] | Mapping[str, str]

NOBODY = ""  # the player of an alias that stands for nobody
HASHED_ID = r"[0-9a-f]{16}(-\d+)?"  # the id of a match whose source gave it none
_IN_FAMILY = "(pool = $1 OR starts_with(pool, $1 || '/'))"  # the pool, or one that its games were split into


@public
def merge_players(pool: str, *, aliases: AliasSource | None = None, db: Location = None) -> pd.DataFrame:
    """Join the spellings of a pool's players under one name each, or suggest which to join.

    The pool remembers the aliases for later loads, and its stored measures become stale. A dated match that two files
    gave under different spellings is then stored once.

    Args:
        pool: The pool. The pools of its games, `POOL/GAME`, are merged too.
        aliases: A mapping from spellings to players, or the path of a CSV file with the columns `alias,player`. An
            empty player means nobody, and that player's matches are removed. Without `aliases` nothing is changed.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        The merges that were made, or without `aliases` the likely pairs: `alias, player`.

    Example:
        ratings.merge_players("club", aliases={"Celo": "Cleo"})
    """
    with reading(db) as con:
        family = pool_family(con, pool) or [find_pool(con, pool).name]
        pairs = _suggestions(con, family) if aliases is None else []
    if aliases is None:
        log.info("Nothing was changed. Save the right pairs as CSV, and give that file as --aliases.")
    else:
        pairs = _merge_family(db, pool, family, aliases)
    return pd.DataFrame(pairs, columns=["alias", "player"], dtype=str)


def alias_pairs(aliases: AliasSource, encoding: str | None = None) -> list[tuple[str, str]]:
    """Return the pairs of alias and player in a mapping or a file."""
    from ingest.aliases import read_aliases  # imports every reader

    return list(aliases.items()) if isinstance(aliases, Mapping) else read_aliases(Path(aliases), encoding)


def stored_aliases(con: DuckDBPyConnection, pool: str, merged: bool | None = None) -> list[tuple[str, str]]:
    """Return the aliases of a pool and of its games' pools: all of them, or only those that are `merged` or not."""
    query = f"""SELECT DISTINCT alias, player FROM aliases
        WHERE {_IN_FAMILY} AND ($2 IS NULL OR coalesce(merged, false) = $2) ORDER BY alias"""
    return [(alias, player) for alias, player in con.execute(query, [pool, merged]).fetchall()]


def check_aliases(con: DuckDBPyConnection, pool: str, aliases: Mapping[str, str]) -> None:
    """Refuse any of a load's aliases that the pool holds as a player, whose matches could then load twice."""
    clashing = [player for player in _stored_players(con, [pool]) if aliases.get(player, player) != player]
    if clashing:
        raise UsageError(
            f"the pool '{pool}' already has the player '{min(clashing)}', which is now an alias. Merge stored players "
            f"with 'ratings pools merge {pool} --aliases FILE'."
        )


def store_aliases(con: DuckDBPyConnection, pool: str, aliases: Mapping[str, str]) -> None:
    """Check a load's aliases, and remember them."""
    check_aliases(con, pool, aliases)
    _remember(con, pool, aliases, merged=False)


def held_spellings(con: DuckDBPyConnection, pool: str, without_loads: list[int]) -> list[str]:
    """Return the spellings on which the ids of a pool's matches rest, oldest first, ignoring some loads."""
    query = f"""WITH merges AS (FROM aliases WHERE {_IN_FAMILY} AND merged)
        SELECT alias AS spelling, 0 AS first FROM merges
        UNION ALL SELECT player, min(arrival) FROM matches JOIN participants USING (arrival)
        WHERE {_IN_FAMILY} AND ingest_id NOT IN (SELECT unnest($2::BIGINT[]))
        GROUP BY player HAVING player NOT IN (SELECT player FROM merges) ORDER BY first, spelling"""
    return con.execute(query, [pool, without_loads]).df()["spelling"].tolist()


def merged_match_ids(con: DuckDBPyConnection, pool: str) -> list[str]:
    """Return the ids of the matches that a merge showed to be duplicates, which no later load may store again."""
    query = "SELECT unnest((details->'merged')::VARCHAR[]) FROM ingests WHERE pool = ?"
    return [match_id for (match_id,) in con.execute(query, [pool]).fetchall()]


def player_names(con: DuckDBPyConnection, pool: str) -> dict[str, str]:
    """Return the latest name of each player who has one beside their id."""
    query = "SELECT player, arg_max(name, arrival) FROM results WHERE pool = ? AND name <> '' GROUP BY player"
    return dict(con.execute(query, [pool]).fetchall())


def _stored_players(con: DuckDBPyConnection, pools: list[str]) -> list[str]:
    """Return the players of some pools, those with the most matches or lists first."""
    query = """SELECT player FROM (
            SELECT player, arrival FROM results WHERE pool IN $1
            UNION ALL SELECT player, 0 FROM ratings WHERE pool IN $1 AND system = 'listed'
        ) GROUP BY player ORDER BY count(*) DESC, min(arrival), player"""
    return con.execute(query, [pools]).df()["player"].tolist()


def _suggestions(con: DuckDBPyConnection, pools: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of like names that can be merged without a player standing twice in one match or list."""
    from ingest.aliases import likely_pairs  # imports every reader

    pairs = list(likely_pairs(_stored_players(con, pools)))
    query = """SELECT player, list(occasion) FROM (
            SELECT player, hash(arrival) AS occasion FROM results WHERE pool IN $1
            UNION ALL SELECT player, hash(pool, as_of) FROM ratings WHERE pool IN $1 AND system = 'listed'
        ) WHERE player IN (SELECT unnest($2::VARCHAR[])) GROUP BY player"""
    names = list({name for pair in pairs for name in pair})
    occasions = {player: set(hashes) for player, hashes in con.execute(query, [pools, names]).fetchall()}
    merges: dict[str, str] = {}

    def final_name(player: str) -> str:
        while player in merges:
            player = merges[player]
        return player

    for alias, likely_player in pairs:
        player = final_name(likely_player)
        if alias not in merges and occasions[alias].isdisjoint(occasions[player]):
            merges[alias] = player
            occasions[player] |= occasions[alias]
    return [(alias, final_name(alias)) for alias in merges]


def _merge_family(db: Location, pool: str, family: list[str], aliases: AliasSource) -> list[tuple[str, str]]:
    """Merge players in each pool of a family, in one transaction. Return the aliases that named a stored player."""
    from ingest.aliases import resolved  # imports every reader

    wanted = resolved(alias_pairs(aliases))
    with writing(db) as con:
        players = _stored_players(con, family)
        merges = _in_stored_spelling(wanted, players)
        for name in family:
            _merge_in_pool(con, name, merges)
    stored = set(players)
    absent = [alias for alias in merges if alias not in stored]
    if absent:
        message = "'%s' has no player for %d of the aliases, first %r. They hold for later loads."
        log.warning(message, pool, len(absent), absent[0])
    return [(alias, player) for alias, player in merges.items() if alias in stored]


def _in_stored_spelling(aliases: Mapping[str, str], players: list[str]) -> dict[str, str]:
    """Return aliases under the stored spellings, from which they may differ in letter case or spaces."""
    stored = set(players)
    by_folded = {folded(player): player for player in reversed(players)}

    def stored_spelling(name: str) -> str:
        return name if name in stored else by_folded.get(folded(name), name)

    merges = {stored_spelling(alias): player for alias, player in aliases.items()}
    for player in aliases.values():  # a player who is stored in another case takes the one that the aliases give
        merges.setdefault(stored_spelling(player), player)
    return {alias: player for alias, player in merges.items() if alias != player}


def _merge_in_pool(con: DuckDBPyConnection, pool: str, aliases: Mapping[str, str]) -> None:
    """Give the players of one pool the names in `aliases`, and remember those for later loads."""
    earlier = dict(con.execute("SELECT alias, player FROM aliases WHERE pool = ? AND merged", [pool]).fetchall())
    stored = set(_stored_players(con, [pool]))
    merges = dict(aliases)
    for alias, player in aliases.items():
        # A name that was merged away leads on to the player who has its matches.
        if player not in stored and player in earlier and earlier[player] != alias:
            merges[alias] = earlier[player]

    _register_aliases(con, merges)
    _refuse_opponents(con, pool)
    _remove_nobody(con, pool)
    _remove_duplicates(con, pool)
    _rename_players(con, pool)
    if stored.intersection(merges):
        revise(con, pool)

    # What is remembered leads from the spellings on which ids rest, so a stored player who stays leads to themselves.
    staying = stored.intersection(merges.values()).difference(earlier.values())
    names_so_far = {name: name for name in (*merges, *staying)} | earlier
    _remember(con, pool, {spelling: merges.get(name, name) for spelling, name in names_so_far.items()}, merged=True)


def _refuse_opponents(con: DuckDBPyConnection, pool: str) -> None:
    """Refuse `new_aliases` if they join two players who stand in the same match or list."""
    opponents = con.execute(
        """SELECT min(results.player), max(results.player)
        FROM results LEFT JOIN new_aliases ON alias = results.player
        WHERE pool = $1 AND new_aliases.player IS DISTINCT FROM $2
        GROUP BY arrival, coalesce(new_aliases.player, results.player) HAVING count(*) > 1
        UNION ALL SELECT min(ratings.player), max(ratings.player)
        FROM ratings LEFT JOIN new_aliases ON alias = ratings.player
        WHERE pool = $1 AND system = 'listed' AND new_aliases.player IS DISTINCT FROM $2
        GROUP BY as_of, coalesce(new_aliases.player, ratings.player) HAVING count(*) > 1 LIMIT 1""",
        [pool, NOBODY],
    ).fetchall()
    if opponents:
        first, second = opponents[0]
        raise UsageError(
            f"'{first}' and '{second}' stand in one match or list of '{pool}', so they cannot be one player. "
            "Leave that alias out, or fix the file and load it again."
        )


def _remove_nobody(con: DuckDBPyConnection, pool: str) -> None:
    """Delete the matches and listed ratings of the players whom `new_aliases` make nobody."""
    of_nobody = "pool = $1 AND player IN (SELECT alias FROM new_aliases WHERE player = $2)"
    arrivals = con.execute(f"SELECT DISTINCT arrival FROM results WHERE {of_nobody}", [pool, NOBODY]).df()["arrival"]
    drop_matches(con, arrivals.tolist())
    con.execute(f"DELETE FROM ratings WHERE {of_nobody}", [pool, NOBODY])
    if len(arrivals):
        log.warning("%s: removed %s of the matches, in which a player is now nobody.", pool, f"{len(arrivals):,}")


def _remove_duplicates(con: DuckDBPyConnection, pool: str) -> None:
    """Delete the dated matches without an id that `new_aliases` make equal to an earlier one from another file.

    People do play twice in a day, so each match of one file answers for only one of another.
    """
    duplicates = con.execute(
        f"""WITH hashed AS (
            SELECT arrival, match_id, ingest_id, origin, bit_xor(hash(participants.player)) AS spelling,
                hash(played_at, event, round, variant, bit_xor(hash(hash(
                    coalesce(new_aliases.player, participants.player), seat, place, score, amount)))) AS content
            FROM matches JOIN participants USING (arrival) JOIN ingests USING (ingest_id)
            LEFT JOIN new_aliases ON alias = participants.player
            WHERE matches.pool = ? AND played_at NOTNULL AND regexp_full_match(match_id, '{HASHED_ID}')
            AND (details->'appended') IS NULL
            GROUP BY arrival, match_id, ingest_id, origin, played_at, event, round, variant
        ), numbered AS (
            SELECT *, row_number() OVER (PARTITION BY content, origin ORDER BY arrival) AS occurrence FROM hashed
        )
        SELECT ingest_id, arrival, match_id FROM numbered
        QUALIFY spelling <> first(spelling) OVER (PARTITION BY content, occurrence ORDER BY arrival)""",
        [pool],
    ).df()
    drop_matches(con, duplicates["arrival"].tolist())
    for ingest_id, match_ids in duplicates.groupby("ingest_id")["match_id"]:
        ((text,),) = con.execute(
            "SELECT coalesce(details, '{}') FROM ingests WHERE ingest_id = ?", [ingest_id]
        ).fetchall()
        details = json.loads(text)
        details["merged"] = [*details.get("merged", []), *match_ids]
        update = (
            "UPDATE ingests SET details = $1, added = added - $2, duplicates = duplicates + $2 WHERE ingest_id = $3"
        )
        con.execute(update, [json.dumps(details), len(match_ids), ingest_id])
    if len(duplicates):
        log.warning(
            "%s: removed %s duplicates, which two files gave under different spellings.", pool, f"{len(duplicates):,}"
        )


def _rename_players(con: DuckDBPyConnection, pool: str) -> None:
    """Apply `new_aliases` to a pool's matches and lists, and delete its replayed ratings, which no longer hold."""
    con.execute("DELETE FROM ratings WHERE pool = ? AND system <> 'listed'", [pool])
    in_pool = {"participants": "arrival IN (SELECT arrival FROM matches WHERE pool = ?)", "ratings": "pool = ?"}
    for table, condition in in_pool.items():
        con.execute(
            f"""UPDATE {table} SET player = new_aliases.player FROM new_aliases
            WHERE alias = {table}.player AND alias <> new_aliases.player AND {condition}""",
            [pool],
        )


def _register_aliases(con: DuckDBPyConnection, aliases: Mapping[str, str]) -> None:
    """Let queries see `aliases` as the relation `new_aliases`."""
    spellings = pa.array(list(aliases), pa.string())
    players = pa.array(list(aliases.values()), pa.string())
    con.register("new_aliases", pa.table({"alias": spellings, "player": players}))


def _remember(con: DuckDBPyConnection, pool: str, aliases: Mapping[str, str], *, merged: bool) -> None:
    """Store `aliases` in place of the pool's aliases of the same kind."""
    _register_aliases(con, aliases)
    con.execute("DELETE FROM aliases WHERE pool = ? AND coalesce(merged, false) = ?", [pool, merged])
    con.execute("INSERT INTO aliases SELECT ?, alias, player, ? FROM new_aliases", [pool, merged])
