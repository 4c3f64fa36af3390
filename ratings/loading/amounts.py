"""Amounts on their way into a pool: filling them in on stored matches, and naming those that are unlike."""

import logging

import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.batches import NOT_MONEY
from ratings.loading.spool import MATCH_ID, Spool

log = logging.getLogger(__name__)

MONEY = "money"
SHOWN = 5


def played_for(con: DuckDBPyConnection, pool: str) -> str | None:
    """Whether a pool is for money, or else for which chips. None if it has no matches. One match speaks for all."""
    found = con.execute("SELECT currency FROM matches WHERE pool = ? LIMIT 1", [pool]).fetchall()
    return None if not found else found[0][0] if found[0][0] in NOT_MONEY else MONEY


def update_amounts(con: DuckDBPyConnection, spool: Spool, pool: str, players: str) -> None:
    """Give stored matches the amounts that come with their duplicates, if every player and place is the same.

    A match's id does not rest on its amounts. Those that it has are changed only by the file that brought it.
    """
    con.register("files", pd.DataFrame(enumerate(tally.origin for tally in spool.tallies), columns=["origin", "path"]))
    with spool.scanned(con, "matches"):
        con.execute(
            f"""CREATE OR REPLACE TEMP TABLE met AS
            WITH new AS (
                SELECT n, origin, {MATCH_ID} AS match_id, stake, rake, currency FROM spooled LEFT JOIN repeats USING (n)
                ANTI JOIN unfit USING (n) ANTI JOIN copies USING (n))
            SELECT n, new.origin, arrival, new.stake, new.rake, new.currency, ingests.origin = path AS own,
                hash(new.stake, new.rake, new.currency) <> hash(old.stake, old.rake, old.currency) AS restated
            FROM new JOIN matches AS old USING (match_id) JOIN files USING (origin) JOIN ingests USING (ingest_id)
            WHERE old.pool = ?""",
            [pool],
        )
    with spool.scanned(con, "players"):
        con.execute(
            f"""CREATE OR REPLACE TEMP TABLE differing AS
            WITH new AS (
                SELECT n, bit_xor(hash(hash(player, place))) AS outcome, bit_xor(hash(hash(player, amount))) AS amounts
                FROM {players} SEMI JOIN met USING (n) GROUP BY n HAVING count(amount) > 0
            ), old AS (
                SELECT arrival, bit_xor(hash(hash(player, place))) AS outcome, count(amount) = 0 AS bare,
                    bit_xor(hash(hash(player, amount))) AS amounts
                FROM participants SEMI JOIN met USING (arrival) GROUP BY arrival
            )
            SELECT met.*, own OR bare AS taken FROM met JOIN new USING (n) JOIN old USING (arrival, outcome)
            WHERE restated OR new.amounts <> old.amounts"""
        )
    counts = con.execute("SELECT origin, count(*) FILTER (taken), count(*) FROM differing GROUP BY origin").fetchall()
    for origin, count, _ in counts:
        spool.tallies[origin].rewritten |= bool(count)
    if taken := sum(count for _, count, _ in counts):
        with spool.scanned(con, "players"):
            con.execute(
                f"""UPDATE participants SET amount = new.amount
                FROM (FROM {players} JOIN differing USING (n) WHERE taken) AS new
                WHERE participants.arrival = new.arrival AND participants.player = new.player"""
            )
        con.execute(
            """UPDATE matches SET stake = new.stake, rake = new.rake, currency = new.currency
            FROM differing AS new WHERE matches.arrival = new.arrival AND taken"""
        )
        log.warning("%s: the amounts of %s of the stored matches were filled in or corrected.", pool, f"{taken:,}")
    if others := sum(count for *_, count in counts) - taken:
        log.warning(
            "%s: %s of the duplicates have other amounts, stakes or currencies than another file gave. Those stay.",
            *(pool, f"{others:,}"),
        )
    con.execute("DROP TABLE met; DROP TABLE differing")


def warn_of_mixed(con: DuckDBPyConnection, pool: str) -> None:
    """Say so if a pool's amounts are of several currencies, stakes or variants, since their sum would mean nothing."""
    for column, plural in {"currency": "currencies", "stake": "stakes", "variant": "variants"}.items():
        query = f"SELECT {column} FROM matches WHERE pool = ? GROUP BY 1 ORDER BY count(*) DESC, 1"
        found = [value for (value,) in con.execute(query, [pool]).fetchall()]
        if len(found) > 1:
            said = ["unknown" if value is None else f"{value:.12g}" if column == "stake" else value for value in found]
            first = next(value for value in found if value is not None)
            literal = f"{first:.12g}" if column == "stake" else "'" + first.replace("'", "''") + "'"
            log.warning(
                '%s mixes %d %s: %s. Each match keeps its own. To measure one alone, give --where "%s = %s".',
                *(
                    pool,
                    len(found),
                    plural,
                    ", ".join(said[:SHOWN]) + " and more" * (len(said) > SHOWN),
                    column,
                    literal,
                ),
            )
