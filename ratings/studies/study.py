"""The study: published tables, forecasts, self-play, the coin-flip benchmark, the comparison and the report."""

import dataclasses
import functools
import logging
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import pandas as pd

from ratings.common.arguments import GameSpec, engine_games
from ratings.common.progress import in_steps, only_from
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.loading.published import load_published
from ratings.loading.shipped import load_shipped
from ratings.methods import Method
from ratings.results.pool_measure import PoolMeasure, usual_spread
from ratings.store.database import Location, reading, writing
from ratings.store.matches import Selection
from ratings.store.measures import Measure, save_measures, stored_measures
from ratings.store.pools import Pool, all_pools
from ratings.store.recipes import why_stale
from ratings.studies import plan
from ratings.studies.answers import answer, by_forecast
from ratings.studies.orders import OrderRunner
from ratings.studies.study_report import WrittenReport, write_report
from ratings.verdicts.from_rules import SCALE
from ratings.verdicts.half_chess import at_hand
from ratings.verdicts.judge import PoolJudge
from ratings.verdicts.own_spreads import own_spreads, own_verdicts
from ratings.verdicts.published import judge_published
from ratings.verdicts.reference import Reference
from reports.ranking.columns import SELFPLAY, SHIPPED, UNLISTED, Column
from reports.ranking.comparison import line_up
from reports.ranking.forecasts import COLUMNS, forecast_table
from reports.ranking.headline import has_pool
from reports.ranking.method_info import AGT, CHESS_SHARE, FORECAST, without_variants
from reports.ranking.rated_rules import ranked_name
from reports.report_data import ReportData
from reports.sections.forecast_words import agreement_with_shipped, how_accurate, summary
from simulate.forecast.reference import reference_games

log = logging.getLogger(__name__)


@public(ranges={"effort": (1e-6, 100)})
def study(
    games: GameSpec | Sequence[GameSpec] = (),
    *,
    full: bool = False,
    effort: float = 1.0,
    out: str | os.PathLike[str] = "study",
    show: Callable[[str], object] | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Rank every game and each of your pools by its chess share, and write the report.

    By default the study plays 50%-chess and two games, and takes the rest from the shipped table. Stored measures are
    reused, so a study that was stopped goes on where it was.

    Args:
        games: The games to play and to place among the rest, such as `./my_game.py`. Only these are then played,
            for their forecast, verdict and balance.
        full: Whether to play by every method. For all the games, that takes hours.
        effort: The factor on every budget. Below 1 the figures are rough: they are marked as such, replace none of a
            larger budget, and give way to those of the shipped table.
        out: The folder for the report, whose page is `index.html`.
        show: A function, such as `print`, that is handed each finding on one of `games` as soon as it is known.
        seed: The seed of all random numbers.
        jobs: The number of threads. By default, all cores.
        scheduler: The address of a Dask cluster to play on, in place of threads.
        db: The database. By default, `RATINGS_DB` or else `./ratings.duckdb`.

    Returns:
        The rows of the view `ranking`, the most skill first: `game, pool, evidence, spread, chess_share, low, high,
        verdict, break_even, forecast` and its further columns. Then come `people` (the spread among them), `verdict
        from`, the game's `forecast low`, `forecast high`, `choice-share` with its interval, `forecast from` and
        `unlike`, and its columns of `compare`. A game without a verdict has a row at the end. The frame's `attrs`
        hold `summaries` (a paragraph on each of `games`) and `findings` (sentences).

    Example:
        rows = ratings.study("./my_game.py")
        print(rows.attrs["summaries"]["my_game.py"])
    """
    run = Run(seed, jobs, scheduler=scheduler, effort=effort)
    own_games = engine_games(games)
    own_names = [game.name for game in own_games]
    load_published(db)
    load_shipped(db)
    first_runner = OrderRunner(db, run)
    answer(own_games, first_runner, effort, db, show)
    runner = OrderRunner(db, run)  # a new one, which knows of the rows that have just been stored
    reports: list[WrittenReport] = []

    def judge_games_and_report() -> None:
        _judge_games(db, own_names)
        reports.append(write_report(Path(out), db, own_names))

    in_steps(
        [
            *runner.steps(plan.orders(full, own_games, effort)),
            *_steps_to_judge_pools(db, run, runner),
            ("Writing the report", judge_games_and_report),
        ]
    )
    if too_long := first_runner.too_long | runner.too_long:
        log.warning("this effort is too small for one match between searches in %s", ", ".join(sorted(too_long)))
    (report,) = reports
    rows = _study_rows(report.data, own_names)
    rows.attrs["summaries"] = {name: summary(report.data.measures, report.data.reference, name) for name in own_names}
    rows.attrs["findings"] = _findings(report, effort)
    return rows


def _steps_to_judge_pools(db: Location, run: Run, runner: OrderRunner) -> list[tuple[str, Callable[[], None]]]:
    """Make a step for each pool of people, which stores its verdict, its usual spread, and for matches `elo-fit`."""
    with reading(db) as con:
        pools = [pool for pool in all_pools(con).values() if pool.source != SELFPLAY]

    @functools.cache
    def engine_chess() -> Reference:
        """The chess to judge by. It is read when the first pool needs it."""
        return Reference(db, None, run)

    def judge(pool: Pool) -> None:
        spread = PoolMeasure(pool, Method(usual_spread(db, pool)), Selection(), run.seed)
        PoolJudge(db, spread, engine_chess(), usual_method=spread.method.name).run(db, run)
        if spread.method.traits.amounts:
            return
        other_methods = ("latent", "elo-fit") if pool.kind == "matches" else ("rating-sd",)
        for method in other_methods:
            other_spread = PoolMeasure(pool, Method(method), Selection(), run.seed)
            if method != spread.method.name and not runner.is_stored(other_spread.key, other_spread.recipe):
                with only_from(logging.ERROR):  # the warnings are kept in the row, and the report shows them
                    other_spread.run(db, run)

    return [(f"Judging {pool.name}", functools.partial(judge, pool)) for pool in pools]


def _judge_games(db: Location, own_games: Collection[str]) -> None:
    """Store the verdicts on the published games and on the forecasts, against the benchmark at hand."""
    benchmark = at_hand(SCALE, db)
    with reading(db) as con:
        stored = stored_measures(con)
        pools = all_pools(con)

    def rests_on_local_chess(row: Measure | None) -> bool:
        return row is not None and "reference_revision" in row.recipe and not why_stale(row, pools)

    published = judge_published(benchmark)
    verdicts = []
    for verdict in published:
        # The shipped benchmark does not displace a verdict that rests on chess played here.
        if benchmark.key.source != SHIPPED or not rests_on_local_chess(stored.get(verdict.key)):
            verdicts.append(verdict)

    with_share = {verdict.key.game for verdict in published if verdict.estimate.value is not None}
    rated_specs = {game.shipped_as for game in reference_games()}
    for key, forecast in stored.items():
        if key.method != FORECAST.method or key.setting or why_stale(forecast, pools):
            continue
        is_own = key.game in own_games
        verdict = by_forecast(forecast, stored, benchmark)
        earlier = stored.get(verdict.key)
        was_listed = earlier is not None and _is_listed(earlier)
        if is_own or was_listed:
            verdicts.append(verdict)
        elif ranked_name(key.game) in with_share:  # people's row in the ranking shows this forecast
            verdicts.append(verdict._replace(estimate=verdict.estimate.noting(**{UNLISTED: True})))
        elif key.game in rated_specs or ":" not in key.game:  # a sweep leaves many variants behind
            verdicts.append(verdict)

    # No verdict can rest on the lists of 2021. Those that an older release stored have shares all the same.
    unfounded = [
        key
        for key, row in stored.items()
        if (key.method, key.source) == (CHESS_SHARE, AGT.source) and "evidence" not in row.estimate.details
    ]
    with writing(db) as con:
        save_measures(con, [verdict for verdict in verdicts if verdict != stored.get(verdict.key)], unfounded)
    for spreads in own_spreads(db).values():
        own_verdicts(db, spreads)


def _is_listed(verdict: Measure) -> bool:
    """Tell whether a stored verdict on a forecast has its own row in the ranking, as one that a user asked for does."""
    return "evidence" in verdict.estimate.details and UNLISTED not in verdict.estimate.details


def _study_rows(data: ReportData, own_games: Sequence[str]) -> pd.DataFrame:
    """Join the ranking with each game's forecast and its columns of the report's comparison."""
    forecasts = forecast_table(data.shown, data.reference)[COLUMNS]
    ranking = data.ranking
    is_of_pool = has_pool(ranking)
    judged_by = ranking["evidence"].map({"published": "people", "rules": "rules"})
    ranking = ranking.assign(
        people=ranking["spread"].where(~ranking["evidence"].isin(["amounts", "rules"])),
        **{"verdict from": judged_by.mask(is_of_pool, "pool " + ranking["pool"])},
    )
    all_games = dict.fromkeys([*forecasts.index, *data.overview.games, *map(ranked_name, own_games)])
    unjudged = [game for game in all_games if game not in set(ranking["game"])]
    rows = ranking.astype({"position": "Int64"}).reindex(range(len(ranking) + len(unjudged)))
    rows.loc[len(ranking) :, "game"] = unjudged
    rows["forecast"] = rows["forecast"].fillna(rows["game"].map(forecasts["forecast"]))
    rows = rows.join(forecasts.drop(columns=["people", "forecast"]), on="game")

    games = list(rows["game"].unique())
    columns = [Column.parse(name) for name in data.overview.chosen]
    comparison = line_up(without_variants(data.measures, but=data.own_games), columns, games=games)
    return rows.join(dataclasses.replace(comparison, games=games).ordering().set_index("game"), on="game")


def _findings(report: WrittenReport, effort: float) -> list[str]:
    findings = [*agreement_with_shipped(report.data.measures), how_accurate(report.data.accuracy)]
    if effort < 1:
        findings.append(
            f"The effort was {effort:g}, so the figures that this study played are rough. Where the shipped table has "
            "the same measure, its figure is shown."
        )
    findings.append(f"The report is {report.paths[0]}")
    return findings
