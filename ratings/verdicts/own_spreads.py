"""Verdicts on the published spreads that a user has loaded with `ingest figures`."""

import shlex
from collections.abc import Sequence

from ratings.benchmark.chess_share import ASSUMED_PLAYERS
from ratings.common.arguments import as_flags
from ratings.common.run import Run
from ratings.loading.figures import ELO_FIT, is_own_source
from ratings.store.database import Location, ScratchDatabase, locate, reading
from ratings.store.measures import Measure, setting_of, store_rows, stored_measures
from ratings.verdicts.decide import decide
from ratings.verdicts.from_rules import SCALE
from ratings.verdicts.half_chess import at_hand, curves_of, half_chess
from ratings.verdicts.reference import Reference
from ratings.verdicts.rows import CHESS_SHARE, verdict_row
from simulate.estimates import Caution

UNKNOWN_PLAYERS = Caution(
    f"the table does not say how many players the spread is of, so the interval assumes {ASSUMED_PLAYERS}. "
    "Load it with a column of players"
)


def own_spreads(db: Location) -> dict[str, list[Measure]]:
    """Read the spreads that the user has loaded, by their source."""
    if not isinstance(db, ScratchDatabase) and not locate(db).exists():
        return {}
    with reading(db) as con:
        stored = stored_measures(con)
    by_source: dict[str, list[Measure]] = {}
    for key, row in stored.items():
        if key.method == ELO_FIT and key.pool is None:
            by_source.setdefault(key.source, []).append(row)
    return {source: rows for source, rows in by_source.items() if is_own_source(source)}


def own_verdicts(
    db: Location, spreads: Sequence[Measure], series: int | None = None, against: tuple[Reference, Run] | None = None
) -> list[Measure]:
    """Judge and store some spreads, which are taken to be measured like those of shepherd2026.

    Args:
        db: The database.
        spreads: Rows of `elo-fit`.
        series: The number of matches that count as one contest.
        against: A pool of chess to simulate 50%-chess from, and the run to do it in. Without it, nothing is played.
    """
    benchmark = half_chess(SCALE, *against) if against else at_hand(SCALE, db)
    curves = curves_of(benchmark)
    assumed = benchmark.estimate.details["assumed"]
    recipe = benchmark.recipe
    if series == 1:
        series = None
    reference = against[0] if against else None
    flags = {"reference": reference.name if reference else None, "series": series}

    rows = []
    for key, spread in spreads:
        cautions = list(reference.cautions) if reference else []
        if spread.n is None:
            cautions.append(UNKNOWN_PLAYERS)
        verdict = decide(key.game, "published", spread, ELO_FIT, curves, cautions, assumed, series=series)
        command = shlex.join(["ratings", "verdict", key.source, *as_flags(**flags, seed=recipe["seed"])])
        share_key = key._replace(method=CHESS_SHARE, setting=setting_of(flags, {}))
        rows.append(verdict_row(share_key, verdict, recipe, command))
    return store_rows(db, rows)
