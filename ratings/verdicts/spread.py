"""Measures from results."""

import functools
import logging
from collections.abc import Mapping, Sequence

import pandas as pd

from ratings.common.arguments import Day, as_list, one_of
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.errors import DataError, UsageError
from ratings.methods import Method
from ratings.results.frames import FrameOptions, as_pools
from ratings.results.pool_measure import pool_measures, suits, usual_spread
from ratings.store.database import Location, ScratchDatabase, reading
from ratings.store.matches import Selection
from ratings.store.measures import Measure, measure_frame
from ratings.store.pools import all_pools, find_pool
from ratings.verdicts.judge import PoolJudge
from ratings.verdicts.reference import read_reference
from ratings.verdicts.rows import CHESS_SHARE

log = logging.getLogger(__name__)


@public
def spread(
    pools: str | Sequence[str] | pd.DataFrame = (),
    *,
    method: str | Sequence[str] | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
    site_ratings: bool | None = None,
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
    """Measure how widely skill is spread in some pools, and store the rows. Nothing is stored for a frame.

    Args:
        pools: One pool or several, or a frame, which is read as by `ingest_file`. By default, all that suit.
        method: One measure or several. The default is `edge` for amounts, `drifting` for dated matches, and `latent`
            for other matches and for a rating list.
        min_games: Count only players with at least this many games. The default depends on the method.
        draws: For a fitted spread, "ordered" fits a threshold for draws, and "half" counts one as half a win.
        advantage: Whether to fit the first seat's advantage. By default it is fitted where the seats are real.
        site_ratings: For a fitted spread, whether to use the ratings that came with the matches. By default it does.
        system: The rating system that made a list, or for `rating-sd` of matches the one to replay.
        k: The K that a list was made with, or for `rating-sd` of matches the K to replay with.
        reference: For `chess-share`, the pool of chess to compare with. By default it is the engines'.
        since: Use only matches from this year, month or day on.
        until: Use only matches up to the end of this year, month or day.
        where: Use only matches that meet this condition, in SQL on the table `matches`.
        seed: The seed of the random work.
        jobs: The number of threads. By default there is one for each core.
        scheduler: The address of a Dask scheduler whose workers do the simulations.
        game: For a frame, its game, or the one to pick out of several.
        columns: For a frame, the column of each role, such as `{"winner": "champion"}`.
        dates: For a frame, how its dates are written, as in `ingest_file`.
        db: The database. By default it is `RATINGS_DB`, or else `./ratings.duckdb`.

    Returns:
        A row for each pool and method: `game, pool, method, setting, source, value, low, high, n, details`.

    Example:
        ratings.spread("club", method=["latent", "elo-fit"])
    """
    methods = [one_of("method", name, [*Method.names(), CHESS_SHARE]) for name in as_list(method or ())]
    if reference is not None and CHESS_SHARE not in methods:
        raise UsageError(f"--reference applies only to --method {CHESS_SHARE}.")
    options = {
        "min_games": min_games,
        "draws": draws,
        "advantage": advantage,
        "site_ratings": site_ratings,
        "system": system,
        "k": k,
    }
    selection = Selection.of(since, until, where)
    run = Run(seed, jobs, scheduler=scheduler).sharing()
    with as_pools(pools, FrameOptions(game, columns, dates), db) as (names, store):
        with reading(store) as con:
            chosen = [find_pool(con, name) for name in names] or list(all_pools(con).values())
        # A chess share is worked out from the pool's usual spread, which `pool_measures` plans for None.
        spreads = [None if name == CHESS_SHARE else name for name in methods]
        usual = functools.partial(usual_spread, store)
        fits = None if names else functools.partial(suits, store)
        planned = pool_measures(chosen, spreads, options, selection, seed, fits=fits, usual=usual)
        if not planned:
            raise DataError(
                "the database has no pool to measure. Load one with 'ratings ingest file' or 'ratings selfplay'."
            )
        chess = read_reference(store, reference, run, db) if CHESS_SHARE in methods else None
        rows = []
        for asked, measure in planned:
            if chess is not None and asked is None:
                row = PoolJudge(store, measure, chess).run(store, run)
                for warning in row.warnings:
                    log.warning("%s: %s", measure.pool.name, warning)
                rows.append(row)
            else:
                rows.append(measure.run(store, run))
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
    """Measure a pool once some of its results are replaced by coin flips, and store the rows.

    Args:
        pool: The pool's name, or a frame of matches, which is read as by `ingest_file`.
        skill: The share of the results that are kept, from 0 to 1. For 50%-chess it is 0.5.
        method: One measure or several. The default is `latent`.
        min_games: Count only players with at least this many games. The default depends on the method.
        draws: For a fitted spread, "ordered" fits a threshold for draws, and "half" counts one as half a win.
        advantage: Whether to fit the first seat's advantage. By default it is fitted where the seats are real.
        system: For `rating-sd`, the rating system to replay.
        k: For `rating-sd`, the K to replay with, or the K that a list was made with.
        since: Use only matches from this year, month or day on.
        until: Use only matches up to the end of this year, month or day.
        where: Use only matches that meet this condition, in SQL on the table `matches`.
        seed: The seed of the random work.
        jobs: The number of threads. By default there is one for each core.
        scheduler: The address of a Dask scheduler whose workers do the simulations.
        game: For a frame, its game, or the one to pick out of several.
        columns: For a frame, the column of each role, such as `{"winner": "champion"}`.
        dates: For a frame, how its dates are written, as in `ingest_file`.
        db: The database. By default it is `RATINGS_DB`, or else `./ratings.duckdb`.

    Returns:
        A row for each method: `game, pool, method, setting, source, value, low, high, n, details`.

    Example:
        ratings.coinflip("club", 0.5)
    """
    if not 0 <= skill <= 1:
        raise UsageError(f"--skill is a share from 0 to 1, not {skill:g}. For 50%-chess give 0.5.")
    methods = [one_of("method", name, Method.names()) for name in as_list(method or ())]
    options = {"min_games": min_games, "draws": draws, "advantage": advantage, "system": system, "k": k}
    selection = Selection.of(since, until, where)
    run = Run(seed, jobs, scheduler=scheduler)
    with as_pools(pool, FrameOptions(game, columns, dates), db) as (names, store):
        with reading(store) as con:
            chosen = [find_pool(con, name) for name in names]
        planned = pool_measures(chosen, methods, options, selection, seed, skill=float(skill))
        return _frame([measure.run(store, run) for _, measure in planned], store)


def _frame(rows: list[Measure], store: Location) -> pd.DataFrame:
    """Put the rows in a frame. No command can measure a caller's frame again, so its rows name none."""
    if isinstance(store, ScratchDatabase):
        for row in rows:
            del row.estimate.details["command"]
    return measure_frame(rows)
