"""Measures from results."""

import functools
from collections.abc import Mapping, Sequence

import pandas as pd

from ratings.common.arguments import Day, as_list, one_of
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.errors import DataError, UsageError
from ratings.methods import Method
from ratings.results.frames import FrameOptions, as_pools
from ratings.results.pool_measure import pool_measures, takes, usual_spread
from ratings.store.database import Location, ScratchDatabase, reading
from ratings.store.matches import Selection
from ratings.store.measures import Measure, measure_frame
from ratings.store.pools import all_pools, find_pool
from ratings.verdicts.judge import CHESS_SHARE, PoolJudge, verdict_method
from ratings.verdicts.verdict import read_reference


@public
def spread(
    pools: str | Sequence[str] | pd.DataFrame = (),
    *,
    method: str | Sequence[str] | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
    system: str | None = None,
    k: str | float | None = None,
    reference: str | pd.DataFrame | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Measure pools, by default all that the method fits, and store the rows.

    `method` is one or several: by default `latent` for matches, `edge` for amounts and `rating-sd` for a list.
    `draws` and `advantage` are options of the fits, `system` and `k` of `rating-sd`, and `reference` of `chess-share`.
    `where` is a condition in SQL on the table `matches`. A frame in place of the pools is read as by `ingest_file`,
    with its `game`, `columns` and `dates`, and nothing is stored.
    Rows: `game, pool, method, setting, source, value, low, high, n, details`.
    """
    methods = [one_of("method", name, [*Method.names(), CHESS_SHARE]) for name in as_list(method or ())]
    if reference is not None and CHESS_SHARE not in methods:
        raise UsageError(f"--reference applies only to --method {CHESS_SHARE}.")
    options = {"min_games": min_games, "draws": draws, "advantage": advantage, "system": system, "k": k}
    selection, run = Selection.of(since, until, where), Run(seed, jobs, scheduler=scheduler)
    with as_pools(pools, FrameOptions(game, columns, dates), db) as (names, store):
        with reading(store) as con:
            chosen = [find_pool(con, name) for name in names] or list(all_pools(con).values())
        usual = functools.partial(verdict_method if CHESS_SHARE in methods else usual_spread, store)
        bases = [None if name == CHESS_SHARE else name for name in methods]
        fits = None if names else functools.partial(takes, store)
        planned = pool_measures(chosen, bases, options, selection, seed, fits=fits, usual=usual)
        if not planned:
            raise DataError(
                "the database has no pool to measure. Load one with 'ratings ingest file' or 'ratings selfplay'."
            )
        chess = read_reference(store, reference, run, db) if CHESS_SHARE in methods else None
        rows = [
            (PoolJudge(store, job, chess) if chess and not basis else job).run(store, run) for basis, job in planned
        ]
        return _frame(rows, store)


@public
def coinflip(
    pool: str | pd.DataFrame,
    skill: float,
    *,
    method: str | Sequence[str] | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
    system: str | None = None,
    k: str | float | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """The spread of a pool once a share 1 - `skill` of its results is replaced by chance. See `spread`."""
    if not 0 <= skill <= 1:
        raise UsageError(f"--skill is a share from 0 to 1, not {skill:g}. For 50%-chess give 0.5.")
    methods = [one_of("method", name, Method.names()) for name in as_list(method or ())]
    options = {"min_games": min_games, "draws": draws, "advantage": advantage, "system": system, "k": k}
    selection, run = Selection.of(since, until, where), Run(seed, jobs, scheduler=scheduler)
    with as_pools(pool, FrameOptions(game, columns, dates), db) as (names, store):
        with reading(store) as con:
            chosen = [find_pool(con, name) for name in names]
        planned = pool_measures(chosen, methods, options, selection, seed, skill=float(skill))
        return _frame([job.run(store, run) for _, job in planned], store)


def _frame(rows: list[Measure], store: Location) -> pd.DataFrame:
    """No command can measure a frame again, so its rows name none."""
    for row in rows if isinstance(store, ScratchDatabase) else ():
        del row.estimate.details["command"]
    return measure_frame(rows)
