"""Amounts on their way into a pool: what a pool is played for, and whether its amounts are alike."""

import logging

from duckdb import DuckDBPyConnection

from ingest.batches import NOT_MONEY

log = logging.getLogger(__name__)

MONEY = "money"
SHOWN = 5


def played_for(con: DuckDBPyConnection, pool: str) -> str | None:
    """Whether a pool is for money, or else for which chips. None if it has no matches. One match speaks for all."""
    found = con.execute("SELECT currency FROM matches WHERE pool = ? LIMIT 1", [pool]).fetchall()
    return None if not found else found[0][0] if found[0][0] in NOT_MONEY else MONEY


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
