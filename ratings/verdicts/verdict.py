"""Verdicts against 50%-chess."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ratings.common.arguments import Day, GameSpec, as_list
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.results.frames import FrameOptions
from ratings.store.database import Location
from ratings.store.matches import Selection
from ratings.verdicts.rows import verdict_frame
from ratings.verdicts.stored import Choices, all_stored


@public
def verdict(
    pools: str | Sequence[str] | pd.DataFrame = (),
    *,
    rules: bool | GameSpec | Sequence[GameSpec] = False,
    method: str | Sequence[str] | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
    site_ratings: bool | None = None,
    system: str | None = None,
    k: str | float | None = None,
    reference: str | pd.DataFrame | None = None,
    series: int | None = None,
    sensitivity: bool = False,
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
    """Say whether skill or chance prevails in some games, and store each one's `chess-share`.

    A game is set against 50%-chess that is measured in the same way. A pool's stored verdict is reused while its
    results, the reference, the options and the program are the same.

    Args:
        pools: One pool or several, or a frame, which is read as by `ingest_file`. A published source,
            such as "shepherd2026" or one from `ingest_figures`, will do too. By default, those sources and all pools of
            people's results.
        rules: Games to judge by their `forecast`, in place of pools. If it is true, `pools` names the games.
        method: One spread or several to go by. The default is as in `spread`.
        min_games: Count only players with at least this many games. The default depends on the method.
        draws: For a fitted spread, "ordered" fits a threshold for draws, and "half" counts one as half a win.
        advantage: Whether to fit the first seat's advantage. By default it is fitted where the seats are real.
        site_ratings: For a fitted spread, whether to use the ratings that came with the matches. By default it does.
        system: The rating system that made a list, or for `rating-sd` of matches the one to replay.
        k: The K that a list was made with, or for `rating-sd` of matches the K to replay with.
        reference: The pool of chess to compare with. By default it is the engines'. A frame may have a frame as its
            reference.
        series: The number of matches that count as one contest.
        sensitivity: Whether to add a row for each other reasonable choice of method, window and reference.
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
        A row for each verdict: `game, pool, method, value, floor, half_chess, chess_share, low, high, verdict,
        wider_than_chess, assumed, horizon, cautions, evidence, break_even`. With `sensitivity`, a last column gives
        the `choice`.

    Example:
        ratings.verdict("club", series=5)
    """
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
    methods = list(dict.fromkeys(as_list(method or ())))
    frame = FrameOptions(game, columns, dates)
    may_be_stored = not rules and not sensitivity and frame == FrameOptions()
    if may_be_stored and not isinstance(pools, pd.DataFrame) and not isinstance(reference, pd.DataFrame):
        names: Sequence[str | None] = [*methods] or [None]
        choices = [Choices(name, options, selection, reference, series, seed) for name in names]
        if rows := all_stored(db, as_list(pools), choices, run):
            return verdict_frame(rows)

    from ratings.verdicts import judging  # imports SciPy and numba, which stored verdicts can do without

    asked = judging.Question(methods, options, selection, reference, series, sensitivity, frame)
    if rules:
        return judging.judged_rules(pools, rules, asked, run, db)
    return judging.judged_pools(pools, asked, run, db)
