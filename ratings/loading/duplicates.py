"""Adding spooled records to a pool: staging and anti-joins, since the big tables have no keys."""

import logging
from pathlib import Path

from duckdb import DuckDBPyConnection

from ingest.batches import ATTRIBUTES, PLACES_SHOWN, PLAYER, Skipped
from ingest.values import utc
from ratings.loading.corrections import Reloading, correct_lists, correct_matches
from ratings.loading.spool import MATCH_ID, Spool

log = logging.getLogger(__name__)


def merge_matches(con: DuckDBPyConnection, spool: Spool, pool: str, first_ingest: int, reloading: Reloading) -> None:
    """Add the matches that the pool lacks, in place of any that they correct, and count each origin's duplicates."""
    base = con.execute("SELECT coalesce(max(arrival), 0) + 1 FROM matches").fetchall()[0][0]
    with spool.scanned(con, "keys"):
        con.execute(
            """CREATE OR REPLACE TEMP TABLE staged AS
            SELECT * EXCLUDE (number, rest), number IS NOT NULL AS numbered,
                CASE WHEN numbered THEN hash(number, rest) END AS cells FROM spooled"""
        )
    _find_copies(con, spool)
    con.execute("CREATE OR REPLACE TEMP TABLE rejected AS FROM copies")
    players = _merged_players(con, spool, pool)
    held = _reject_stored(con, spool, pool)
    if held and correct_matches(con, spool, players, reloading):
        con.execute("DELETE FROM rejected WHERE n NOT IN (SELECT n FROM copies UNION ALL FROM unfit)")
        _reject_stored(con, spool, pool)
        arrival, slots = f"coalesce(arrival, n + {base})", "LEFT JOIN slots USING (n)"
        renewed = (
            "SELECT origin, count(*) FROM staged SEMI JOIN renewed USING (n) ANTI JOIN rejected USING (n) GROUP BY 1"
        )
        for index, count in con.execute(renewed).fetchall():
            spool.tallies[index].added -= count
            spool.tallies[index].duplicates += count
    else:
        arrival, slots = f"n + {base}", ""
    con.execute("DROP TABLE staged")
    rejected, with_ids = con.execute("SELECT count(*), count(id) FROM rejected").fetchall()[0]
    if rejected < spool.size:
        new = f"{slots} ANTI JOIN rejected USING (n)" if rejected else slots
        with spool.scanned(con, "matches"):
            con.execute(
                f"""INSERT INTO matches BY NAME
                SELECT $pool AS pool, {MATCH_ID} AS match_id, {arrival} AS arrival, origin + $ingest AS ingest_id,
                    {", ".join(ATTRIBUTES.names)}
                FROM spooled LEFT JOIN repeats USING (n) {new}""",
                {"pool": pool, "ingest": first_ingest},
            )
        with spool.scanned(con, "players"):
            fields = ", ".join(PLAYER.names)
            con.execute(f"INSERT INTO participants BY NAME SELECT {arrival} AS arrival, {fields} FROM {players} {new}")
    if with_ids:
        _warn_of_conflicts(con, spool, pool, players)


def _find_copies(con: DuckDBPyConnection, spool: Spool) -> None:
    """Make `repeats`, which numbers from 2 the matches of a file that are alike, and `copies`, the load's duplicates.

    Equal rows under one number are copies, unless the file shows that its numbers are those of series.
    """
    con.execute(
        """CREATE OR REPLACE TEMP TABLE alike AS
            SELECT *, content AS key FROM staged WHERE id IS NULL
            AND content IN (SELECT content FROM staged WHERE id IS NULL GROUP BY content HAVING count(*) > 1)
            UNION ALL SELECT *, NULL FROM staged
            WHERE id IN (SELECT id FROM staged WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1);
        CREATE OR REPLACE TEMP TABLE series (origin INTEGER, file UBIGINT, series BOOLEAN)"""
    )
    if con.execute("SELECT 1 FROM alike WHERE numbered LIMIT 1").fetchall():
        _find_series(con, spool)
    con.execute(
        """CREATE OR REPLACE TEMP TABLE repeats AS
            SELECT n, dense_rank() OVER (PARTITION BY origin, file, id, key ORDER BY first) AS occurrence FROM (
                SELECT *, CASE WHEN series OR id IS NULL THEN n END AS first
                FROM alike LEFT JOIN series USING (origin, file) WHERE series OR NOT numbered
                UNION ALL BY NAME SELECT *, min(n) OVER (PARTITION BY origin, file, id, content, cells) AS first
                FROM alike ANTI JOIN series USING (origin, file) WHERE numbered
            ) QUALIFY occurrence > 1;
        CREATE OR REPLACE TEMP TABLE copies AS
            SELECT n, origin, id FROM alike LEFT JOIN repeats USING (n)
            QUALIFY n > min(n) OVER (PARTITION BY id, key, occurrence)"""
    )
    count, origin = con.execute(
        """SELECT count(*), min(origin) FROM (
            SELECT origin FROM alike ANTI JOIN series USING (origin, file) WHERE numbered
            QUALIFY n > min(n) OVER (PARTITION BY origin, file, id, content, cells))"""
    ).fetchall()[0]
    if count:
        log.warning(
            "%s: %d of the rows equal an earlier one under the same match, and count as duplicates. If they are games "
            "of a series, number those in a column, or leave the match out with --column match=",
            *(Path(spool.tallies[origin].origin).name, count),
        )
    con.execute("DROP TABLE alike")


def _find_series(con: DuckDBPyConnection, spool: Spool) -> None:
    """List in `series` the files in which two rows under one number differ in their result alone."""
    with spool.scanned(con, "matches"):
        con.execute(
            "CREATE OR REPLACE TEMP TABLE times AS SELECT n, hash(played_at, event, round) AS time FROM spooled"
        )
    with spool.scanned(con, "players"):
        con.execute(
            """INSERT INTO series SELECT DISTINCT origin, file, true
            FROM staged JOIN times USING (n)
            JOIN (SELECT n, bit_xor(hash(player)) AS who FROM spooled GROUP BY n) USING (n)
            WHERE numbered GROUP BY origin, file, id, cells, time, who HAVING min(content) < max(content)"""
        )
    con.execute("DROP TABLE times")


def _merged_players(con: DuckDBPyConnection, spool: Spool, pool: str) -> str:
    """The spooled players after the pool's merges, as a relation. Rejects the matches that these make `unfit`."""
    con.execute("CREATE OR REPLACE TEMP TABLE unfit (n BIGINT)")
    if (players := _after_merges(con, pool)) != "spooled":
        with spool.scanned(con, "players"):
            con.execute(
                f"""INSERT INTO unfit SELECT n FROM {players} ANTI JOIN copies USING (n)
                GROUP BY n HAVING min(player) = '' OR count(DISTINCT player) < count(*)"""
            )
        con.execute("INSERT INTO rejected SELECT n, origin, NULL FROM staged SEMI JOIN unfit USING (n)")
        for index, count in con.execute(
            "SELECT origin, count(*) FROM staged SEMI JOIN unfit USING (n) GROUP BY 1"
        ).fetchall():
            spool.tallies[index].skip(Skipped("a merged player is nobody, or on both sides", count))
    return players


def _after_merges(con: DuckDBPyConnection, pool: str) -> str:
    """`spooled`, with the names that `pools merge` gave. They come last, since stored ids rest on the old ones."""
    con.execute(
        "CREATE OR REPLACE TEMP TABLE merges AS SELECT alias, player AS merged FROM aliases WHERE pool = ? AND merged",
        [pool],
    )
    if not con.execute("FROM merges LIMIT 1").fetchall():
        return "spooled"
    return """(SELECT spooled.* REPLACE (coalesce(merged, player) AS player)
        FROM spooled LEFT JOIN merges ON alias = player)"""


def _reject_stored(con: DuckDBPyConnection, spool: Spool, pool: str) -> bool:
    """Reject the matches that the pool has, and count what each origin adds. Says whether the pool has any."""
    if held := bool(con.execute("SELECT 1 FROM matches WHERE pool = ? LIMIT 1", [pool]).fetchall()):
        con.execute(
            f"""INSERT INTO rejected
            SELECT n, origin, id FROM staged LEFT JOIN repeats USING (n) ANTI JOIN rejected USING (n)
            WHERE {MATCH_ID} IN (SELECT match_id FROM matches WHERE pool = ?)""",
            [pool],
        )
    counted = "SELECT origin, count(*), count(unfit.n) FROM rejected LEFT JOIN unfit USING (n) GROUP BY origin"
    counts = {origin: (rejected, unfit) for origin, rejected, unfit in con.execute(counted).fetchall()}
    for index, tally in enumerate(spool.tallies):
        rejected, unfit = counts.get(index, (0, 0))
        tally.added, tally.duplicates = tally.records - rejected, rejected - unfit
    return held


def _warn_of_conflicts(con: DuckDBPyConnection, spool: Spool, pool: str, players: str) -> None:
    """An id met again with other players or another result may not be an id at all."""
    with spool.scanned(con, "players"):
        count, example = con.execute(
            f"""WITH again AS (
                SELECT n, id || coalesce('-' || occurrence, '') AS id, sum(hash(place || ' ' || player)) AS outcome
                FROM {players} JOIN rejected USING (n) LEFT JOIN repeats USING (n)
                WHERE rejected.id IS NOT NULL GROUP BY ALL
            ), kept AS (
                SELECT match_id AS id, sum(hash(place || ' ' || player)) AS outcome
                FROM results WHERE pool = ? AND match_id IN (SELECT id FROM rejected) GROUP BY match_id
            )
            SELECT count(*), arg_min(id, n) FROM again JOIN kept USING (id) WHERE again.outcome <> kept.outcome""",
            [pool],
        ).fetchall()[0]
    if count:
        log.warning(
            "%s: %d of the duplicates share an id with a stored match but differ in players or result, first '%s'. "
            "The stored match stays. If a table's column holds no ids, leave it out with --column match=",
            *(pool, count, example),
        )


def merge_snapshots(con: DuckDBPyConnection, spool: Spool, pool: str, first_ingest: int, reloading: Reloading) -> None:
    """Add rating lists or histograms, each as a dated snapshot in which a player or bin stands once.

    The undated rows of a load form one snapshot, dated now, unless the pool has the same snapshot already.
    """
    if spool.kind == "ratings":
        table, key, value, what = "ratings", "player", "rating", "rating"
        columns = "player, rating, games, deviation, name, k, inactive"
        stored, constants = "FROM ratings WHERE pool = $pool AND system = 'listed'", "$pool AS pool, 'listed' AS system"
    else:
        table, key, value, columns, what = "histograms", "low", "players", "low, high, players", "count"
        stored, constants = "FROM histograms WHERE pool = $pool", "$pool AS pool"
    rows = _after_merges(con, pool) if spool.kind == "ratings" else "spooled"
    with spool.scanned(con, "listed"):
        con.execute(f"CREATE TEMP TABLE staged AS FROM {rows}")
    correct_lists(con, spool, pool, (table, key, value), reloading)
    same = con.execute(
        f"""WITH fresh AS (SELECT {key}, arg_min({value}, n) AS {value} FROM staged WHERE as_of IS NULL GROUP BY {key}),
        stored AS ({stored})
        SELECT as_of FROM stored LEFT JOIN fresh USING ({key}, {value})
        GROUP BY as_of
        HAVING count(fresh.{key}) = (SELECT count(*) FROM fresh) AND count(fresh.{key}) = count(*)
        ORDER BY as_of DESC LIMIT 1""",
        {"pool": pool},
    ).fetchall()
    con.execute(
        f"""CREATE TEMP TABLE judged AS
        WITH dated AS (SELECT * REPLACE (coalesce(as_of, $date) AS as_of) FROM staged), stored AS ({stored})
        SELECT dated.*, CASE
            WHEN dated.{key}::VARCHAR = '' THEN 'nobody'
            WHEN stored.{key} IS NULL AND n = min(n) OVER alike THEN 'added'
            WHEN dated.{value} = coalesce(stored.{value}, arg_min(dated.{value}, n) OVER alike) THEN 'duplicate'
            ELSE 'differs' END AS fate
        FROM dated LEFT JOIN stored USING (as_of, {key}) WINDOW alike AS (PARTITION BY dated.as_of, dated.{key})""",
        {"pool": pool, "date": same[0][0] if same else utc.now()},
    )
    con.execute(
        f"""INSERT INTO {table} BY NAME SELECT {constants}, as_of, {columns}, origin + {first_ingest} AS ingest_id
        FROM judged WHERE fate = 'added' ORDER BY n""",
        {"pool": pool},
    )
    fates = f"SELECT origin, fate, count(*), min(record, {PLACES_SHOWN}) FROM judged GROUP BY origin, fate"
    for origin, fate, count, records in con.execute(fates).fetchall():
        tally = spool.tallies[origin]
        if fate == "added":
            tally.added = count
        elif fate == "duplicate":
            tally.duplicates = count
        else:
            places = tuple(f"{tally.unit} {record}" for record in records or ())
            tally.skip(
                Skipped("missing player" if fate == "nobody" else f"listed before with another {what}", count, places)
            )
    con.execute("DROP TABLE staged; DROP TABLE judged")
