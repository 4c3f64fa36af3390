"""The study: published tables, forecasts, self-play, the coin-flip benchmark, the comparison and the report."""

import dataclasses
import functools
import logging
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.arguments import GameSpec, engine_games
from ratings.common.progress import in_steps
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.loading.published import load_published
from ratings.loading.shipped import load_shipped
from ratings.methods import Method
from ratings.results.pool_measure import SOURCE, PoolMeasure
from ratings.store.database import Location, reading
from ratings.store.matches import Selection
from ratings.store.measures import store_rows, stored_measures
from ratings.store.pools import Pool, all_pools
from ratings.store.recipes import why_stale
from ratings.studies import plan as study_plan
from ratings.studies.orders import Stored, as_steps, renewed
from ratings.studies.study_report import write_report
from ratings.verdicts.from_rules import SCALE, by_rules
from ratings.verdicts.half_chess import at_hand
from ratings.verdicts.judge import PoolJudge, verdict_method
from ratings.verdicts.published import judge_published
from ratings.verdicts.reference import Reference
from reports.ranking.columns import SHIPPED, Column
from reports.ranking.comparison import LARGEST_POOL, line_up
from reports.ranking.forecasts import COLUMNS, forecast_table, pool_verdicts
from reports.ranking.method_info import CHOICE_SHARE, FORECAST, without_variants
from reports.report_data import ReportData
from reports.sections.forecast_words import agreement_with_shipped, how_accurate, summary
from simulate.forecast.reference import reference_games

log = logging.getLogger(__name__)


@public
def study(
    games: GameSpec | Sequence[GameSpec] = (),
    *,
    full: bool = False,
    out: str | os.PathLike[str] = "study",
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Set forecasts from the rules beside people's results, and write `index.html` in `out`. Rows: one for each game.

    It plays the benchmark and two games, and takes the rest from the shipped table. With `games`, such as
    `./my_game.py`, it plays only those. `full` plays every game by every method. Stored measures are reused, and all
    the pools are judged.

    The rows have the columns of `compare`, and then `people, forecast, choice-share, forecast from, unlike, verdict,
    verdict from`, with a `low` and `high` for the forecast and the share. Their `attrs` hold a paragraph on each of
    `games` as `summaries`, the verdicts on `pools`, and the `findings` in sentences.
    """
    run, own = Run(seed, jobs, scheduler=scheduler), engine_games(games)
    load_published(db)
    load_shipped(db)
    with reading(db) as con:
        stored, pools = stored_measures(con), [pool for pool in all_pools(con).values() if pool.source != SOURCE]
    names, reference, written = [game.name for game in own], functools.cache(lambda: Reference(db, None, run)), []

    def judge(pool: Pool) -> None:
        _judge(pool, reference(), stored, run, db)

    def report() -> None:
        _judge_games(db)
        written.append(write_report(Path(out), db, names))

    in_steps(
        [
            *as_steps(study_plan.orders(full, own), db, run),
            *((f"Judging {pool.name}", functools.partial(judge, pool)) for pool in pools),
            ("Writing the report", report),
        ]
    )
    ((paths, data),) = written
    for note in (note for note in data.overview.notes if LARGEST_POOL in note):
        log.info("%s", note)
    rows = _rows(data, names)
    rows.attrs["summaries"] = {name: summary(data.measures, data.reference, name) for name in names}
    rows.attrs["pools"] = pool_verdicts(data.measures)
    rows.attrs["findings"] = [
        *agreement_with_shipped(data.measures),
        how_accurate(data.accuracy),
        f"The report is {paths[0]}",
    ]
    return rows


def _rows(data: ReportData, own: Sequence[str]) -> pd.DataFrame:
    table = forecast_table(data.shown, data.reference)[COLUMNS]
    games = list(dict.fromkeys([*table.index, *data.overview.games, *own]))
    columns = [Column.parse(name) for name in data.overview.chosen]
    compared = line_up(without_variants(data.measures, but=data.own_games), columns, games=games, largest_pool=True)
    return dataclasses.replace(compared, games=games).ordering().join(table, on="game")


def _judge_games(db: Location) -> None:
    """The published games and the forecasts, against the benchmark at hand.

    A shipped benchmark does not displace published games' verdicts that rest on chess played here.
    """
    with reading(db) as con:
        stored, pools = stored_measures(con), all_pools(con)
    local = {key for key, row in stored.items() if "reference_revision" in row.recipe and not why_stale(row, pools)}
    benchmarks, rated = {source: at_hand(source, db) for source in MEASURED_AS}, {one.spec for one in reference_games()}
    rows = [
        row
        for benchmark in benchmarks.values()
        for row in judge_published(benchmark)
        if benchmark.key.source != SHIPPED or row.key not in local
    ]
    for key, row in stored.items():
        by_people = key.source == SHIPPED and key.game in rated
        if (key.method, key.setting) == FORECAST[:2] and not by_people and not why_stale(row, pools):
            rows.append(by_rules(row, stored.get(key._replace(method=CHOICE_SHARE.method)), benchmarks[SCALE]))
    store_rows(db, [row for row in rows if row != stored.get(row.key)])


def _judge(pool: Pool, reference: Reference, stored: Stored, run: Run, db: Location) -> None:
    """A user's pool: the verdict on it, its usual spread, and for matches `elo-fit` too."""
    job = PoolJudge(db, PoolMeasure(pool, Method(verdict_method(db, pool)), Selection(), run.seed), reference)
    if job.key not in stored or stored[job.key].recipe != job.recipe.json():
        job.run(db, run)
    for name in ("latent", "elo-fit") if pool.kind == "matches" and not job.spread.method.traits.amounts else ():
        if name != job.spread.method.name:
            renewed(PoolMeasure(pool, Method(name), Selection(), run.seed), stored, db, run)
