"""Verdicts against 50%-chess."""

import functools
from collections.abc import Mapping, Sequence

import pandas as pd

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.arguments import Day, GameSpec, as_list, engine_games, one_of
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.errors import UsageError
from ratings.methods import Method
from ratings.results.frames import FrameOptions, as_pools, load_frame
from ratings.results.pool_measure import pool_measures, takes
from ratings.store.database import Location, ScratchDatabase, locate, writing
from ratings.store.matches import Selection
from ratings.store.pools import all_pools
from ratings.verdicts.from_rules import rules_verdicts
from ratings.verdicts.judge import PoolJudge, published_verdicts, verdict_frame, verdict_method
from ratings.verdicts.reference import Reference
from ratings.verdicts.sensitivity import AS_GIVEN, labelled, other_choices
from reports.ranking.forecasts import RULES
from simulate.errors import unknown


@public
def verdict(
    pools: str | Sequence[str] | pd.DataFrame = (),
    *,
    rules: bool | GameSpec | Sequence[GameSpec] = False,
    method: str | Sequence[str] | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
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
    """Set games against 50%-chess, measured the same way, and store each one's `chess-share`.

    `pools` may name a published source. By default it is both of those and every pool of people's results that the
    method fits. The method defaults to `drifting` for dated wins and losses, and is otherwise as in `spread`, like the
    other options. Chess comes from the pool `reference`, or else from engine self-play. A frame may have a frame as
    its `reference`. With none, the engines play anew unless `db` is given to keep them.

    `rules` names games to judge by their `forecast`, in place of pools. If it is true, the first argument names them.

    `series` judges so many matches as one contest. `sensitivity` adds a row for each other reasonable `choice`.
    Rows: `game, pool, method, value, floor, half_chess, chess_share, low, high, verdict, wider_than_chess, assumed,
    horizon, cautions`.
    """
    methods = [one_of("method", name, Method.spreads()) for name in as_list(method or ())]
    options = {"min_games": min_games, "draws": draws, "advantage": advantage, "system": system, "k": k}
    selection, run = Selection.of(since, until, where), Run(seed, jobs, scheduler=scheduler)
    unfiltered = all(value is None for value in (*options.values(), *selection))
    if rules:
        if isinstance(pools, pd.DataFrame) or bool(pools) != (rules is True):
            raise UsageError("--rules takes one game or more, and no pools, as in 'ratings verdict --rules pig'.")
        if methods or sensitivity or not unfiltered or game or columns or dates:
            raise UsageError("--rules goes by the forecast alone. Of the choices, only --reference and --series apply.")
        games, against = engine_games(pools if rules is True else rules), None
        if reference is not None:
            against = read_reference(db, reference, run, db)
        return verdict_frame(rules_verdicts(db, games, against, series, run)).assign(pool=RULES)
    sources = [source for source, used in MEASURED_AS.items() if unfiltered and used.name in (methods or [used.name])]
    with as_pools(pools, FrameOptions(game, columns, dates), db) as (names, store):
        known = {}
        if isinstance(store, ScratchDatabase) or locate(store).exists():
            with writing(store) as con:
                known = all_pools(con)
        for name in (name for name in names if name not in known and name not in sources):
            if name in MEASURED_AS:
                raise UsageError(
                    f"{name} is a published table of {MEASURED_AS[name].name}. No other method or filter applies."
                )
            raise UsageError(unknown("pool", name, [*known, *MEASURED_AS]))
        chosen = names or [*(name for name in known if known[name].source != "selfplay"), *sources]
        stored = [known[name] for name in dict.fromkeys(chosen) if name in known]
        usual = functools.partial(verdict_method, store)
        fits = None if names else functools.partial(takes, store)
        planned = pool_measures(stored, methods, options, selection, seed, fits=fits, usual=usual)
        chess, rows = read_reference(store, reference, run, db), []
        for name in dict.fromkeys(chosen):
            for job in (PoolJudge(store, spread, chess, series) for _, spread in planned if spread.pool.name == name):
                row = job.run(store, run)
                rows += other_choices(store, job, row, run) if sensitivity else [row]
            for row in [] if name in known else published_verdicts(store, name, chess, run, series):
                rows.append(labelled(row, AS_GIVEN) if sensitivity else row)
    return verdict_frame(rows)


def read_reference(store: Location, reference: str | pd.DataFrame | None, run: Run, db: Location) -> Reference:
    """The chess for the pools in `store`. For a frame, `db` is opened only if it is given or holds the reference."""
    if not isinstance(reference, pd.DataFrame):
        return Reference(store if reference is None and db is None else locate(db), reference, run)
    if not isinstance(store, ScratchDatabase):
        raise UsageError("a pool's verdict is stored, so its reference must be a pool too. Load it with ingest_file.")
    (name,) = load_frame(reference, "reference", FrameOptions("chess"), store)
    return Reference(store, name, run)
