"""Telling whether a stored verdict is the very one that judging again would give.

A pool's verdict is stored with a digest of all that it rests on: the choices, the seed, the content of the pool and of
the reference, and the program. It is reused only while that digest is the same. So a change counts however it came
about, even if the database was edited by hand. Nothing here imports the code that fits, which is slow to load.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from ratings.common.program import program_digest
from ratings.common.run import Run
from ratings.engine.chess_ladder import ladder_pool
from ratings.store import recipes
from ratings.store.database import Location, ScratchDatabase, locate, reading
from ratings.store.matches import Selection
from ratings.store.measures import Measure, stored_measures
from ratings.store.pools import Pool, all_pools

# Keys in a verdict's details: its digest, and all else that a report has worked out for it.
DIGEST = "digest"
GROUNDS = "grounds"

_CONTENT = """SELECT
    (SELECT sum(hash(m)) FROM matches m WHERE pool = $pool),
    (SELECT sum(hash(p)) FROM participants p WHERE arrival IN (SELECT arrival FROM matches WHERE pool = $pool)),
    (SELECT sum(hash(r)) FROM ratings r WHERE pool = $pool AND system = 'listed'),
    (SELECT sum(hash(h)) FROM histograms h WHERE pool = $pool)"""


class Choices(NamedTuple):
    """How a verdict is asked for. `method` is None for the pool's usual one, and `options` are those of the method."""

    method: str | None
    options: Mapping[str, Any]
    selection: Selection
    reference: str | None
    series: int | None
    seed: int

    def digest(self, db: Location, pool: Pool, chess: Pool) -> str | None:
        """Sum up all that the verdict on `pool` against `chess` rests on, or return None if that cannot be known.

        A condition in SQL may read the clock, a file or another pool, and a frame's database lasts for one call.
        """
        if self.selection.where or isinstance(db, ScratchDatabase) or not program_digest():
            return None
        options = sorted((name, value) for name, value in self.options.items() if value is not None)
        period = recipes.one_spelling(self.selection._asdict())
        choices = (self.method, options, period, self.reference, self.series or 1, self.seed)
        with reading(db) as con:
            data = [_content(con, pool), _content(con, chess)]
        return hashlib.sha256(repr((choices, data, recipes.VERDICT_VERSION, program_digest())).encode()).hexdigest()[
            :32
        ]


def stored_verdict(db: Location, digest: str | None) -> Measure | None:
    """Return the stored verdict with this digest, if there is one."""
    if digest is None:
        return None
    with reading(db) as con:
        rows = stored_measures(con, digest).values()
    return next((row for row in rows if row.estimate.details.get(DIGEST) == digest), None)


def all_stored(db: Location, names: Sequence[str], asked: Sequence[Choices], run: Run) -> list[Measure] | None:
    """Return the verdict on each named pool under each of the choices, or None unless they are all stored."""
    if not names or not locate(db).exists():
        return None
    with reading(db) as con:
        pools = all_pools(con)
        judged = {key.pool for key, row in stored_measures(con, DIGEST).items() if DIGEST in row.estimate.details}
    rows = []
    for name in dict.fromkeys(names):
        if name not in judged:
            return None
        for choices in asked:
            chess = ladder_pool(db, run) if choices.reference is None else pools.get(choices.reference)
            row = chess and stored_verdict(db, choices.digest(db, pools[name], chess))
            if row is None:
                return None
            rows.append(row)
    return rows


def _content(con: DuckDBPyConnection, pool: Pool) -> tuple[Pool, object]:
    """Return a pool's own row, and checksums of its rows in the other tables."""
    return pool, con.execute(_CONTENT, {"pool": pool.name}).fetchall()
