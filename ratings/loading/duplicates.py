"""Adding spooled records to a pool, without those that it has. The big tables have no keys, so anti-joins find these.

The steps for matches hand on these temporary tables, in which `n` is a match's number in the spool:

    staged    what identifies each match
    repeats   the `occurrence`, from 2, of each match that would otherwise share an id with an earlier one;
              and the hash that a match with an id is `stored_as`, if it first came without that id
    copies    the matches that the load itself has twice
    unfit     the matches in which a merged player is nobody, or on both sides
    rejected  all that are not to be stored: the copies, the unfit, and those that the pool has
"""

import logging

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.batches import ATTRIBUTES, PLACES_SHOWN, PLAYER, Skipped
from ingest.values import utc
from ratings.errors import DataError
from ratings.loading.corrections import Decision, History, decide
from ratings.loading.identity import MATCH_ID, ListRecords, Records
from ratings.loading.spool import Spool, short_name
from ratings.store.aliases import HASHED_ID, merged_match_ids
from ratings.store.pools import drop_records

log = logging.getLogger(__name__)


def add_matches(con: DuckDBPyConnection, spool: Spool, pool: str, first_load: int, history: History | None) -> None:
    """Add the matches that the pool lacks, and count each origin's duplicates. Only files have a `history`."""
    ((first_arrival,),) = con.execute("SELECT coalesce(max(arrival), 0) + 1 FROM matches").fetchall()
    with spool.scanned(con, "keys"):
        con.execute(
            """CREATE OR REPLACE TEMP TABLE staged AS
            SELECT * EXCLUDE (number, rest), number IS NOT NULL AS numbered,
                CASE WHEN numbered THEN hash(number, rest) END AS cells FROM spooled_keys"""
        )
    _find_copies(con, spool, history)
    _find_stored_without_id(con, pool)
    players = _after_merges(con, pool, "spooled_players")
    _find_unfit(con, spool, players)
    _reject_known(con, spool, pool)
    decision = decide(con, Records(con, spool, pool, first_load, players), history) if history else Decision()
    if decision.stored or decision.removed_loads or decision.new_files:
        _carry_out(con, spool, pool, first_load, decision)

    rejected, with_ids = con.execute("SELECT count(*), count(id) FROM rejected").fetchall()[0]
    arrival = f"n + {first_arrival}"
    joins = "ANTI JOIN rejected USING (n)" if rejected else ""
    if decision.slots:
        con.register("slots", pd.concat(decision.slots).drop_duplicates("n").drop_duplicates("arrival"))
        arrival = f"coalesce(arrival, {arrival})"
        joins += " LEFT JOIN slots USING (n)"
    may_conflict = with_ids or (rejected and spool.has_amounts)
    if not may_conflict:
        con.execute("DROP TABLE staged")  # to free its memory
    if rejected < spool.size:
        with spool.scanned(con, "matches", "players"):
            con.execute(
                f"""INSERT INTO matches BY NAME
                SELECT $pool AS pool, {MATCH_ID} AS match_id, {arrival} AS arrival, origin + $load AS ingest_id,
                    {", ".join(ATTRIBUTES.names)}
                FROM spooled_matches LEFT JOIN repeats USING (n) {joins}""",
                {"pool": pool, "load": first_load},
            )
            fields = ", ".join(PLAYER.names)
            con.execute(
                f"INSERT INTO participants BY NAME SELECT {arrival} AS arrival, {fields} FROM {players} {joins}"
            )
    if may_conflict:
        _warn_of_conflicts(con, spool, pool, players)


def _find_copies(con: DuckDBPyConnection, spool: Spool, history: History | None) -> None:
    """Make `repeats` and `copies`. Equal rows under one number are copies, unless the numbers are those of series."""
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
        _report_equal_rows(con, spool, history)
    con.execute(
        """CREATE OR REPLACE TEMP TABLE repeats AS
            SELECT n, dense_rank() OVER (PARTITION BY origin, file, id, key ORDER BY first) AS occurrence FROM (
                SELECT *, CASE WHEN series OR id IS NULL THEN n END AS first
                FROM alike LEFT JOIN series USING (origin, file) WHERE series OR NOT numbered
                UNION ALL BY NAME SELECT *, min(n) OVER (PARTITION BY origin, file, id, content, cells) AS first
                FROM alike ANTI JOIN series USING (origin, file) WHERE numbered
            ) QUALIFY occurrence > 1;
        CREATE OR REPLACE TEMP TABLE copies AS
            SELECT n FROM alike LEFT JOIN repeats USING (n) QUALIFY n > min(n) OVER (PARTITION BY id, key, occurrence);
        DROP TABLE alike"""
    )


def _find_stored_without_id(con: DuckDBPyConnection, pool: str) -> None:
    """Note in `repeats` the matches that now come with an id, but that the pool has under the hash of their content."""
    con.execute("ALTER TABLE repeats ADD COLUMN stored_as VARCHAR")
    con.execute(
        """INSERT INTO repeats (n, stored_as)
        SELECT n, printf('%016x', content) AS stored_as FROM staged ANTI JOIN repeats USING (n)
        WHERE id IS NOT NULL AND content <> 0 AND NOT anonymous
        AND printf('%016x', content) IN (SELECT match_id FROM matches WHERE pool = ?)""",
        [pool],
    )


def _find_series(con: DuckDBPyConnection, spool: Spool) -> None:
    """List in `series` the files where two rows under one number differ in their result alone, or that are all new."""
    with spool.scanned(con, "matches", "players"):
        con.execute(
            """INSERT INTO series SELECT DISTINCT origin, file, true
            FROM staged JOIN (SELECT n, hash(played_at, event, round) AS time FROM spooled_matches) USING (n)
            JOIN (SELECT n, bit_xor(hash(player)) AS who FROM spooled_players GROUP BY n) USING (n)
            WHERE numbered GROUP BY origin, file, id, cells, time, who
            HAVING min(content) < max(content) OR (id IS NULL AND list_contains(?::INTEGER[], origin))""",
            [[origin for origin, tally in enumerate(spool.tallies) if tally.all_new]],
        )


def _report_equal_rows(con: DuckDBPyConnection, spool: Spool, history: History | None) -> None:
    """Warn of equal rows under one number. If they are the rule in a file, they may as well be series, so stop."""
    files = con.execute(
        """SELECT origin, sum(size - 1), bool_and(id IS NULL) AND 2 * count_if(size > 1) >= count(*) FROM (
            SELECT origin, id, count(*) AS size FROM staged ANTI JOIN series USING (origin, file) WHERE numbered
            GROUP BY origin, file, id, content, cells
        ) GROUP BY origin HAVING max(size) > 1 ORDER BY origin"""
    ).fetchall()
    for origin, count, are_the_rule in files:
        tally = spool.tallies[origin]
        if are_the_rule and tally.may_hold_series and history and not history.is_unchanged(tally):
            raise DataError(
                f"{short_name(tally.origin)}: {count:,} of the rows equal an earlier one under the same match. If they "
                "are games of a series, as in a best of three won 2-0, give --append. If they are copies, give "
                '--query "SELECT DISTINCT * FROM file".'
            )
    if files:
        log.warning(
            "%s: %d of the rows equal an earlier one under the same match, and count as duplicates. If they are games "
            "of a series, number those in a column, or leave the match out with --column match=",
            short_name(spool.tallies[files[0][0]].origin),
            sum(count for _, count, _ in files),
        )


def _after_merges(con: DuckDBPyConnection, pool: str, relation: str) -> str:
    """Return the SQL for a spooled relation under the names that `pools merge` gave, which no id rests on."""
    query = (
        "CREATE OR REPLACE TEMP TABLE merges AS SELECT alias, player AS merged FROM aliases WHERE pool = ? AND merged"
    )
    con.execute(query, [pool])
    if not con.execute("FROM merges LIMIT 1").fetchall():
        return relation
    return f"""(SELECT {relation}.* REPLACE (coalesce(merged, player) AS player)
        FROM {relation} LEFT JOIN merges ON alias = player)"""


def _find_unfit(con: DuckDBPyConnection, spool: Spool, players: str) -> None:
    """Make `unfit`, and count its matches as skipped."""
    con.execute("CREATE OR REPLACE TEMP TABLE unfit (n BIGINT)")
    if players != "spooled_players":
        with spool.scanned(con, "players"):
            con.execute(
                f"""INSERT INTO unfit SELECT n FROM {players} ANTI JOIN copies USING (n)
                GROUP BY n HAVING min(player) = '' OR count(DISTINCT player) < count(*)"""
            )
        query = "SELECT origin, count(*) FROM staged SEMI JOIN unfit USING (n) GROUP BY origin"
        for origin, count in con.execute(query).fetchall():
            spool.tallies[origin].skip(Skipped("a merged player is nobody, or on both sides", count))


def _reject_known(con: DuckDBPyConnection, spool: Spool, pool: str) -> None:
    """Make `rejected` by the matches' ids, and count what each origin would add."""
    con.execute(
        """CREATE OR REPLACE TEMP TABLE rejected AS
        SELECT n, origin, id FROM staged SEMI JOIN (FROM copies UNION ALL FROM unfit) USING (n)"""
    )
    if con.execute("SELECT 1 FROM matches WHERE pool = ? LIMIT 1", [pool]).fetchall():
        con.execute(
            f"""INSERT INTO rejected
            SELECT n, origin, id FROM staged LEFT JOIN repeats USING (n) ANTI JOIN rejected USING (n)
            WHERE {MATCH_ID} IN (SELECT match_id FROM matches WHERE pool = ? UNION ALL SELECT unnest(?::VARCHAR[]))""",
            [pool, merged_match_ids(con, pool)],
        )
    _count(con, spool)


def _count(con: DuckDBPyConnection, spool: Spool) -> None:
    query = "SELECT origin, count(*), count(unfit.n) FROM rejected LEFT JOIN unfit USING (n) GROUP BY origin"
    counts = {origin: (rejected, unfit) for origin, rejected, unfit in con.execute(query).fetchall()}
    for origin, tally in enumerate(spool.tallies):
        rejected, unfit = counts.get(origin, (0, 0))
        tally.added = tally.records - rejected
        tally.duplicates = rejected - unfit


def _carry_out(con: DuckDBPyConnection, spool: Spool, pool: str, first_load: int, decision: Decision) -> None:
    """Delete the replaced matches, and overrule the ids in `rejected`. A new match whose id is taken gets the next."""
    for name, numbers in (("stored", decision.stored), ("declared_new", decision.new)):
        con.register(name, pd.DataFrame({"n": np.concatenate([np.zeros(0, int), *numbers])}))
    if decision.removed_loads:
        drop_records(con, decision.removed_loads)
        _reject_known(con, spool, pool)
    con.execute(
        """CREATE OR REPLACE TEMP TABLE forced AS
        SELECT n, printf('%016x', content) AS stem FROM staged ANTI JOIN stored USING (n) ANTI JOIN unfit USING (n)
        WHERE id IS NULL AND (n IN (FROM declared_new) OR list_contains(?::INTEGER[], origin))""",
        [[load - first_load for load in decision.new_files]],
    )
    con.execute(
        f"""INSERT INTO rejected SELECT n, origin, id FROM staged
        SEMI JOIN stored USING (n) ANTI JOIN rejected USING (n);
        DELETE FROM rejected WHERE n IN (SELECT n FROM forced);
        DELETE FROM repeats WHERE n IN (SELECT n FROM forced);
        INSERT INTO repeats (n, occurrence) WITH taken AS (
            SELECT match_id[:16] AS stem, max(coalesce(try_cast(match_id[18:] AS BIGINT), 1)) AS last FROM (
                SELECT match_id FROM matches WHERE pool = ? UNION ALL SELECT {MATCH_ID}
                FROM staged LEFT JOIN repeats USING (n) ANTI JOIN rejected USING (n) ANTI JOIN forced USING (n)
            ) WHERE stem IN (SELECT stem FROM forced) AND regexp_full_match(match_id, '{HASHED_ID}') GROUP BY stem
        )
        SELECT n, coalesce(last, 0) + row_number() OVER (PARTITION BY stem ORDER BY n) AS occurrence
        FROM forced LEFT JOIN taken USING (stem) QUALIFY occurrence > 1""",
        [pool],
    )
    _count(con, spool)


def _warn_of_conflicts(con: DuckDBPyConnection, spool: Spool, pool: str, players: str) -> None:
    """Warn of duplicates that differ from the stored match. An id that is met with other players may be no id."""
    sums = (
        "sum(hash(place || ' ' || player)) AS outcome, sum(hash(amount || player)) FILTER (amount NOTNULL) AS amounts"
    )
    with spool.scanned(con, "players"):
        ((other_results, example, other_amounts),) = con.execute(
            f"""WITH duplicates AS (
                SELECT n, {MATCH_ID} AS match_id FROM staged SEMI JOIN rejected USING (n) ANTI JOIN unfit USING (n)
                LEFT JOIN repeats USING (n)
            ), again AS (
                SELECT n, match_id, {sums} FROM {players} JOIN duplicates USING (n) GROUP BY n, match_id
            ), kept AS (
                SELECT match_id, {sums} FROM results SEMI JOIN duplicates USING (match_id) WHERE pool = ? GROUP BY 1
            )
            SELECT count_if(again.outcome <> kept.outcome), arg_min(match_id, n) FILTER (again.outcome <> kept.outcome),
                count_if(again.outcome = kept.outcome AND again.amounts <> kept.amounts)
            FROM again JOIN kept USING (match_id)""",
            [pool],
        ).fetchall()
    if other_results:
        message = (
            "%s: %d of the duplicates share an id with a stored match but differ in players or result, first '%s'. "
            "The stored match stays. If a table's column holds no ids, leave it out with --column match="
        )
        log.warning(message, pool, other_results, example)
    if other_amounts:
        log.warning(
            "%s: %d of the duplicates have other amounts than the stored match, which stays.", pool, other_amounts
        )


def add_lists(con: DuckDBPyConnection, spool: Spool, pool: str, first_load: int, history: History | None) -> None:
    """Add rating lists or histograms, each as a dated snapshot in which a player or bin stands once.

    The undated rows of a load form one snapshot, dated now, unless the pool has the same snapshot already.
    """
    table = spool.list_table
    key = table.key
    value = table.value
    rows = _after_merges(con, pool, "spooled_listed") if spool.kind == "ratings" else "spooled_listed"
    with spool.scanned(con, "listed"):
        con.execute(f"CREATE OR REPLACE TEMP TABLE staged AS FROM {rows}")
    if history:
        drop_records(con, decide(con, ListRecords(con, spool, pool, first_load, rows), history).removed_loads)
    stored = f"FROM {table.name} WHERE pool = $pool AND {table.condition}"
    same_snapshot = con.execute(
        f"""WITH fresh AS (SELECT {key}, arg_min({value}, n) AS {value} FROM staged WHERE as_of IS NULL GROUP BY {key}),
        stored AS ({stored})
        SELECT as_of FROM stored LEFT JOIN fresh USING ({key}, {value}) GROUP BY as_of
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
        {"pool": pool, "date": same_snapshot[0][0] if same_snapshot else utc.now()},
    )
    system = "'listed' AS system," if spool.kind == "ratings" else ""
    con.execute(
        f"""INSERT INTO {table.name} BY NAME SELECT $pool AS pool, {system} as_of, {table.columns},
            origin + $load AS ingest_id FROM judged WHERE fate = 'added' ORDER BY n""",
        {"pool": pool, "load": first_load},
    )
    reasons = {"nobody": "missing player", "differs": f"listed before with another {table.value_in_words}"}
    fates = f"SELECT origin, fate, count(*), min(record, {PLACES_SHOWN}) FROM judged GROUP BY origin, fate"
    for origin, fate, count, records in con.execute(fates).fetchall():
        tally = spool.tallies[origin]
        if fate == "added":
            tally.added = count
        elif fate == "duplicate":
            tally.duplicates = count
        else:
            tally.skip(Skipped(reasons[fate], count, tuple(f"{tally.unit} {record}" for record in records or ())))
    con.execute("DROP TABLE staged; DROP TABLE judged")
