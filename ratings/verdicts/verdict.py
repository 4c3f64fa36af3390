"""Verdicts against 50%-chess."""

import functools
from collections.abc import Mapping, Sequence
from typing import Literal

import pandas as pd

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.arguments import Day, GameSpec, as_list, engine_games, one_of
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.errors import UsageError
from ratings.loading.figures import ELO_FIT
from ratings.methods import Method
from ratings.results.frames import FrameOptions, as_pools
from ratings.results.pool_measure import pool_measures, suits, usual_spread
from ratings.store.database import Location, ScratchDatabase, locate, writing
from ratings.store.matches import Selection
from ratings.store.pools import Pool, all_pools
from ratings.verdicts.from_rules import rules_verdicts
from ratings.verdicts.judge import PoolJudge
from ratings.verdicts.own_spreads import own_spreads, own_verdicts
from ratings.verdicts.published import published_verdicts
from ratings.verdicts.reference import read_reference
from ratings.verdicts.rows import verdict_frame
from ratings.verdicts.sensitivity import AS_GIVEN, labelled, other_choices
from reports.ranking.columns import SELFPLAY
from reports.ranking.evidence import RULES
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

    A game is set against 50%-chess that is measured in the same way.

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
    methods = [one_of("method", name, Method.spreads()) for name in as_list(method or ())]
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
    has_options = any(value is not None for value in (*options.values(), *selection))
    if rules:
        games = _games_named(pools, rules)
        if methods or sensitivity or has_options or game or columns or dates:
            raise UsageError("--rules goes by the forecast alone. Of the choices, only --reference and --series apply.")
        loaded = engine_games(games)
        against = None if reference is None else read_reference(db, reference, run, db)
        return verdict_frame(rules_verdicts(db, loaded, against, series, run)).assign(pool=RULES)

    # A published table was measured once and for all, so it can be judged only by its own method.
    sources = []
    if not has_options:
        sources = [source for source, used in MEASURED_AS.items() if not methods or used.name in methods]
    with as_pools(pools, FrameOptions(game, columns, dates), db) as (names, store):
        known = _stored_pools(store)
        own = own_spreads(store)
        if not has_options and (not methods or ELO_FIT in methods):
            sources += own
        _check_names(names, known, sources, list(own))
        of_people = [name for name, pool in known.items() if pool.source != SELFPLAY]
        chosen = dict.fromkeys(names or [*of_people, *sources])
        planned = pool_measures(
            [known[name] for name in chosen if name in known],
            methods,
            options,
            selection,
            seed,
            fits=None if names else functools.partial(suits, store),
            usual=functools.partial(usual_spread, store),
        )
        chess = functools.cache(lambda: read_reference(store, reference, run, db))  # a user's spreads need none
        rows = []
        for name in chosen:
            if name in known:
                spreads = [spread for _, spread in planned if spread.pool.name == name]
                for spread in spreads:
                    judge = PoolJudge(store, spread, chess(), series)
                    row = judge.run(store, run)
                    rows += other_choices(store, judge, row, run) if sensitivity else [row]
            else:
                if name in own:
                    judged = own_verdicts(store, own[name], series, None if reference is None else (chess(), run))
                else:
                    judged = published_verdicts(store, name, chess(), run, series)
                for row in judged:
                    rows.append(labelled(row, AS_GIVEN) if sensitivity else row)
    return verdict_frame(rows)


def _games_named(
    pools: str | Sequence[str] | pd.DataFrame, rules: Literal[True] | GameSpec | Sequence[GameSpec]
) -> GameSpec | Sequence[GameSpec]:
    """Return the games to judge by their rules, which are named either by `rules` or in place of the pools."""
    if not isinstance(pools, pd.DataFrame):
        if rules is True and pools:
            return pools
        if rules is not True and not pools:
            return rules
    raise UsageError("--rules takes one game or more, and no pools, as in 'ratings verdict --rules pig'.")


def _stored_pools(store: Location) -> dict[str, Pool]:
    """Read the pools by name, without making a database where there is none."""
    if not isinstance(store, ScratchDatabase) and not locate(store).exists():
        return {}
    with writing(store) as con:
        return all_pools(con)


def _check_names(names: Sequence[str], pools: Mapping[str, Pool], sources: Sequence[str], own: Sequence[str]) -> None:
    """Raise a `UsageError` for a name that is neither a pool nor one of the published `sources` that can be judged.

    `own` names all the sources of spreads that the user has loaded.
    """
    methods = {source: method.name for source, method in MEASURED_AS.items()} | dict.fromkeys(own, ELO_FIT)
    for name in names:
        if name in pools or name in sources:
            continue
        if name in methods:
            raise UsageError(f"{name} is a published table of {methods[name]}. No other method or filter applies.")
        raise UsageError(unknown("pool", name, [*pools, *methods]))
