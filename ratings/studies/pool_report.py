"""Gathering the data for a report on some pools.

The report rests on the pools that are named, and on the reference or else the published figures. Nothing else in the
database bears on it. So a report with a reference owes nothing to the table that is under a non-commercial licence.
"""

import functools
import importlib.metadata
import itertools
import json
import math
import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratings.common.arguments import as_flags
from ratings.common.run import Run
from ratings.engine.chess_ladder import is_standard_ladder
from ratings.results.pool_amounts import money_shown
from ratings.results.pool_measure import Data, Matches, pool_measures, usual_spread
from ratings.store.database import Location, ScratchDatabase, in_memory, reading
from ratings.store.matches import RatingList, Selection, chosen_matches
from ratings.store.measures import Measure
from ratings.store.pools import Pool, find_pool
from ratings.store.winnings import Winnings
from ratings.studies.pool_files import pool_files
from ratings.verdicts.from_rules import SCALE
from ratings.verdicts.half_chess import shipped_benchmark
from ratings.verdicts.judge import PoolJudge
from ratings.verdicts.published import judge_published
from ratings.verdicts.reference import Reference
from ratings.verdicts.rows import verdict_of
from ratings.verdicts.sensitivity import by_length_of_series, other_choices
from ratings.verdicts.stored import GROUNDS, stored_verdict
from reports.report_data import MatchKind, PoolData, PoolDifference, PoolReportData
from reports.tables import plain
from reports.verdict import Verdict
from simulate.cluster.job import code_digest
from simulate.estimates import newcombe_difference

SPREADS_OF_SKILLS = ("latent", "drifting")  # unlike spreads of ratings, these compare across pools


def pool_report_data(
    db: Location,
    names: Sequence[str],
    reference: str | None,
    series: int | None,
    selection: Selection,
    run: Run,
    unit: str | None = None,
    note: str | None = None,
) -> PoolReportData:
    """Judge the named pools against one chess, and gather all that the report on them shows."""
    names = list(dict.fromkeys(names))
    run = run.sharing()
    with reading(db) as con:
        pools = [find_pool(con, name) for name in names]
        chess_pools = [] if reference is None else [find_pool(con, reference)]
        files = pool_files(con, list({pool.name: pool for pool in (*pools, *chess_pools)}.values()))
    spreads = pool_measures(pools, (), {}, selection, run.seed, usual=functools.partial(usual_spread, db))
    chess = _standard_engines(db, run) if reference is None else Reference(db, reference, run)
    judges = [PoolJudge(db, spread, chess, series, usual_method=spread.method.name) for _, spread in spreads]
    judged_pools = [_pool_data(db, judge, run) for judge in judges]
    flags = as_flags(reference=reference, series=series, **selection._asdict(), unit=unit, note=note, seed=run.seed)
    return PoolReportData(
        pools=judged_pools,
        differences=[_difference(first, second) for first, second in itertools.combinations(judged_pools, 2)],
        reference=reference,
        files=files,
        unit=unit,
        note=note,
        command=shlex.join(["ratings", "report", *names, *flags, "--out", "report"]),
        version=f"{importlib.metadata.version('chance-skill')} (code {code_digest('ratings')})",
    )


def _standard_engines(db: Location, run: Run) -> Reference:
    """Return the engines' chess as an empty database gets it, even if `db` holds matches of other engines."""
    engines = Reference(db, None, run)
    if is_standard_ladder(engines.pool):
        return engines
    with in_memory() as scratch:
        return Reference(scratch, None, run)


def _pool_data(db: Location, judge: PoolJudge, run: Run) -> PoolData:
    """Gather all that the report says about the pool of one judge."""
    pool = judge.spread.pool
    digest = judge.digest(db)
    data = judge.spread.read(db)
    grounds = _grounds(db, judge, digest, data, run)
    matches, players, period = _extent(data)
    filters = as_flags(**judge.spread.selection._asdict())
    if filters:
        period += f" (chosen by {shlex.join(filters)})"
    return PoolData(
        name=pool.name,
        game=pool.game,
        matches=matches,
        players=players,
        period=period,
        kind=_match_kind(db, pool, judge.spread.selection, data),
        verdict=_unpacked(grounds["verdict"]),
        by_length=[_unpacked(packed) for packed in grounds["by_length"]],
        alternatives=[_unpacked(packed) for packed in grounds["choices"]],
        fit=grounds["fit"],
        published=_published_verdict(pool.game, judge.series) if judge.reference.name is None else None,
        money=money_shown(data) if isinstance(data, Winnings) and not data.unit.refusal else None,
    )


def _grounds(db: Location, judge: PoolJudge, digest: str | None, data: Data, run: Run) -> dict[str, Any]:
    """Work out a pool's verdict, the same by length of series and under other choices, and the details of the fit.

    They are kept in the details of the verdict's row, so they are worked out again only when the verdict is.
    """
    stored = stored_verdict(db, digest)
    if stored and GROUNDS in stored.estimate.details:
        return dict(stored.estimate.details[GROUNDS])

    spread = judge.spread.estimate(data, run)
    verdict = judge.judge(data, spread, run)
    row = judge.row(verdict)
    _, *other_rows = other_choices(db, judge, data, row, run, references=[])
    grounds = {
        "verdict": _packed(row),
        "by_length": [_packed(judge.row(other)) for other in by_length_of_series(judge, data, spread, run)],
        "choices": [_packed(other) for other in other_rows],
        "fit": spread.details,
    }
    as_stored: dict[str, Any] = json.loads(json.dumps(plain(grounds)))
    if not isinstance(judge.reference.db, ScratchDatabase):
        judge.store(db, spread, row._replace(estimate=row.estimate.noting(**{GROUNDS: as_stored})), digest)
    return as_stored


def _packed(row: Measure) -> dict[str, Any]:
    """Flatten a verdict's row, for keeping within the details of another."""
    share = row.estimate
    return {"figures": [share.value, share.low, share.high], "n": share.n, "details": share.details | {"recipe": None}}


def _unpacked(packed: dict[str, Any]) -> Verdict:
    """Read the verdict that `_packed` flattened."""
    value, low, high = packed["figures"]
    return Verdict.from_row(value, low, high, packed["n"], packed["details"])


def _published_verdict(game: str, series: int | None) -> Verdict | None:
    """Judge the game's published spread, if it has one, against the shipped chess that was measured like it."""
    for row in judge_published(shipped_benchmark(SCALE), series):
        if row.key.game == game:
            return verdict_of(row)
    return None


def _match_kind(db: Location, pool: Pool, selection: Selection, data: Data) -> MatchKind:
    """Read what the chosen matches say about themselves: their variants and lengths, and whether they are hands."""
    if isinstance(data, RatingList):
        return MatchKind(False, {}, {})
    log = data.log if isinstance(data, Matches) else data.amounts.log
    chosen, parameters = chosen_matches(pool, selection)
    with reading(db) as con:

        def shares_of(column: str) -> dict[Any, float]:
            query = f"SELECT {column}, count(*) / sum(count(*)) OVER () {chosen} GROUP BY 1 ORDER BY 2 DESC, 1"
            return dict(con.execute(query, parameters).fetchall())

        are_hands = shares_of("rake IS NOT NULL AND variant IS NOT NULL").get(True, 0) > 0.5  # as in hand histories
        return MatchKind(are_hands, shares_of("variant"), shares_of("length"), int(np.diff(log.first_side).max()))


def _extent(data: Data) -> tuple[int | None, int, str]:
    """Return the number of matches (None for a list), the number of players, and their period in words."""
    if isinstance(data, RatingList):
        period = "" if pd.isna(data.as_of) else f", as of {data.as_of:%Y-%m-%d}"
        return None, int(data.players.sum()), period
    log = data.log if isinstance(data, Matches) else data.amounts.log
    days = np.floor(log.day[~np.isnan(log.day)]).astype("int64").astype("datetime64[D]")
    period = f", played from {days.min()} to {days.max()}" if len(days) else ", without dates"
    return log.matches, log.players, period


def _difference(first: PoolData, second: PoolData) -> PoolDifference:
    """Subtract the second pool's figures from the first's, taking the two as independent."""

    def share(verdict: Verdict) -> tuple[float, float, float]:
        return _with_nan(verdict.share, verdict.low, verdict.high)

    def spread(verdict: Verdict) -> tuple[float, float, float]:
        return _with_nan(verdict.spread, verdict.spread_low, verdict.spread_high)

    share_difference = newcombe_difference(share(first.verdict), share(second.verdict))
    spread_difference = None
    if first.verdict.method in SPREADS_OF_SKILLS and second.verdict.method in SPREADS_OF_SKILLS:
        spread_difference = newcombe_difference(spread(first.verdict), spread(second.verdict))
    return PoolDifference(first.name, second.name, share_difference, spread_difference)


def _with_nan(*estimate: float | None) -> tuple[float, float, float]:
    """Put NaN for a missing value or end of an interval, so that whatever is computed from it is missing too."""
    value, low, high = (math.nan if figure is None else figure for figure in estimate)
    return value, low, high
