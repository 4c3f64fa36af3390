"""Measures from results."""

from collections.abc import Sequence

import pandas as pd

from ratings.arguments import at_least, listed, one_of
from ratings.defaults import SEED
from ratings.errors import DataError, UsageError, public
from ratings.judging import CHESS_SHARE, Judge
from ratings.methods import Method, Run
from ratings.store.database import Location, reading
from ratings.store.logs import Selection
from ratings.store.measures import measure_frame
from ratings.store.pools import all_pools, find_pool
from ratings.surveys import Survey, usual_method

ANY_POOL = (None, "rating-sd", CHESS_SHARE)  # the methods that take rating lists too


@public
def spread(
    pools: str | Sequence[str] = (),
    *,
    method: str | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
    system: str | None = None,
    k: str | float | None = None,
    reference: str | None = None,
    since: str | None = None,
    until: str | None = None,
    where: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Measure pools, by default all that the method fits, and store the rows.

    The method defaults to `latent` for matches and `rating-sd` for a list. `draws` and `advantage` are options of
    `latent`, `system` and `k` of `rating-sd`, and `reference` of `chess-share`. `where` is a condition in SQL on the
    table `matches`.
    """
    at_least(1, min_games=min_games, jobs=jobs)
    method = method and one_of("method", method, [*Method.names(), CHESS_SHARE])
    if reference and method != CHESS_SHARE:
        raise UsageError(f"--reference applies only to --method {CHESS_SHARE}.")
    with reading(db) as con:
        fitting = [pool for pool in all_pools(con).values() if pool.kind == "matches" or method in ANY_POOL]
        chosen = [find_pool(con, name) for name in listed(pools)] or fitting
    if not chosen:
        raise DataError(
            "the database has no pool to measure. Load one with 'ratings ingest file' or 'ratings selfplay'."
        )
    options = {"min_games": min_games, "draws": draws, "advantage": advantage, "system": system, "k": k}
    selection, run, basis = (
        Selection(since, until, where),
        Run(seed, jobs, scheduler=scheduler),
        None if method == CHESS_SHARE else method,
    )
    surveys = [Survey(pool, Method(basis or usual_method(pool), **options), selection, run) for pool in chosen]
    if method == CHESS_SHARE:
        judge = Judge(db, reference, run)
        return measure_frame(judge.pool(survey) for survey in surveys)
    return measure_frame(survey.measure(db) for survey in surveys)


@public
def coinflip(
    pool: str,
    skill: float,
    *,
    method: str | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
    system: str | None = None,
    k: str | float | None = None,
    since: str | None = None,
    until: str | None = None,
    where: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """The spread of a pool once a share 1 - `skill` of its results is replaced by chance. See `spread`."""
    at_least(1, min_games=min_games, jobs=jobs)
    if not 0 <= skill <= 1:
        raise UsageError(f"--skill is a share from 0 to 1, not {skill:g}. For 50%-chess give 0.5.")
    with reading(db) as con:
        found = find_pool(con, pool)
    chosen = Method(
        method or usual_method(found), min_games=min_games, draws=draws, advantage=advantage, system=system, k=k
    )
    return measure_frame(
        [
            Survey(
                found, chosen, Selection(since, until, where), Run(seed, jobs, scheduler=scheduler), float(skill)
            ).measure(db)
        ]
    )
