"""Working out the verdicts that a call of `verdict` asks for: on pools, on published tables, or on games' rules."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.arguments import GameSpec, engine_games, one_of
from ratings.common.run import Run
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


class Question(NamedTuple):
    """The arguments of `verdict` that say how to judge. `options` are those of the methods, None where not given."""

    methods: Sequence[str]
    options: Mapping[str, Any]
    selection: Selection
    reference: str | pd.DataFrame | None
    series: int | None
    sensitivity: bool
    frame: FrameOptions

    @property
    def has_options(self) -> bool:
        """Whether any option of a method, or any filter, is given."""
        return any(value is not None for value in (*self.options.values(), *self.selection))


def judged_rules(
    pools: str | Sequence[str] | pd.DataFrame,
    rules: Literal[True] | GameSpec | Sequence[GameSpec],
    asked: Question,
    run: Run,
    db: Location,
) -> pd.DataFrame:
    """Judge some games by the forecast from their rules, and return the table of `verdict`."""
    games = _games_named(pools, rules)
    if asked.methods or asked.sensitivity or asked.has_options or any(asked.frame):
        raise UsageError("--rules goes by the forecast alone. Of the choices, only --reference and --series apply.")
    loaded = engine_games(games)
    against = None if asked.reference is None else read_reference(db, asked.reference, run, db)
    return verdict_frame(rules_verdicts(db, loaded, against, asked.series, run)).assign(pool=RULES)


def judged_pools(pools: str | Sequence[str] | pd.DataFrame, asked: Question, run: Run, db: Location) -> pd.DataFrame:
    """Judge some pools and published sources, or a frame, and return the table of `verdict`."""
    methods = [one_of("method", name, Method.spreads()) for name in asked.methods]
    # A published table was measured once and for all, so it can be judged only by its own method.
    sources = []
    if not asked.has_options:
        sources = [source for source, used in MEASURED_AS.items() if not methods or used.name in methods]
    with as_pools(pools, asked.frame, db) as (names, store):
        known = _stored_pools(store)
        own = own_spreads(store)
        if not asked.has_options and (not methods or ELO_FIT in methods):
            sources += own
        _check_names(names, known, sources, list(own))
        of_people = [name for name, pool in known.items() if pool.source != SELFPLAY]
        chosen = dict.fromkeys(names or [*of_people, *sources])
        planned = pool_measures(
            [known[name] for name in chosen if name in known],
            methods,
            asked.options,
            asked.selection,
            run.seed,
            fits=None if names else functools.partial(suits, store),
            usual=functools.partial(usual_spread, store),
        )
        chess = functools.cache(lambda: read_reference(store, asked.reference, run, db))  # a user's spreads need none
        rows = []
        for name in chosen:
            if name in known:
                spreads = [spread for _, spread in planned if spread.pool.name == name]
                for spread in spreads:
                    judge = PoolJudge(store, spread, chess(), asked.series)
                    row = judge.run(store, run)
                    rows += other_choices(store, judge, spread.read(store), row, run) if asked.sensitivity else [row]
            else:
                if name in own:
                    judged = own_verdicts(
                        store, own[name], asked.series, None if asked.reference is None else (chess(), run)
                    )
                else:
                    judged = published_verdicts(store, name, chess(), run, asked.series)
                for row in judged:
                    rows.append(labelled(row, AS_GIVEN) if asked.sensitivity else row)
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
