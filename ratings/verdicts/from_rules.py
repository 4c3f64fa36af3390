"""Verdicts from the rules alone: a game's `forecast` against 50%-chess, as measured for the table that it predicts."""

import logging
import shlex
from collections.abc import Iterator, Sequence

from ratings.common.arguments import as_flags
from ratings.common.progress import in_steps
from ratings.common.run import Run
from ratings.engine.game_measure import GameMeasure, budget_for
from ratings.errors import UsageError
from ratings.store.database import Location
from ratings.store.measures import Measure, setting_of, store_rows
from ratings.studies import plan as study_plan
from ratings.studies.orders import as_steps, now_stored
from ratings.verdicts.half_chess import at_hand, curves_of, half_chess
from ratings.verdicts.judge import ANY, CHANCE, CHESS_SHARE, NARROW_REFERENCE, Caution, judged, verdict_row
from ratings.verdicts.reference import Reference
from reports.ranking.method_info import CHOICE_SHARE, FORECAST, SHEPHERD
from simulate.core.game import Game
from simulate.estimates import Estimate

log = logging.getLogger(__name__)

SCALE = str(SHEPHERD.source)  # the source whose spreads are forecast

FROM_RULES = Caution(
    "this is a forecast from the rules, and no measurement of people. Where their results can be had, go by those"
)
UNLIKE = Caution("there is no verdict on a game that is unlike the known ones. Load people's results", ANY)
NO_CHOICES = Caution("no choice bears on the result, so chance alone decides it, whoever plays")
NO_CHANCE = Caution(
    "the game has no chance, so it is no game of chance. A low forecast means that there is little to learn in it",
    CHANCE,
)


def rules_verdicts(
    db: Location, games: Sequence[Game], reference: Reference | None, series: int | None, run: Run
) -> list[Measure]:
    """Forecast each game unless that is stored, store its verdict, and give the cautions."""
    orders = study_plan.from_rules(*(game.spec for game in games))
    jobs = [GameMeasure(game, FORECAST.method, None, budget_for(FORECAST.method), run.seed) for game in games]
    for job in (job for job in jobs if job.refusal):
        raise UsageError(f"there is no forecast for {job.key.game}: {job.refusal}.")
    benchmark, rows = half_chess(SCALE, reference, run) if reference else at_hand(SCALE, db), []
    in_steps(as_steps(orders, db, run))
    stored = now_stored(db)
    for job in jobs:
        forecast, choices = stored[job.key], stored.get(job.key._replace(method=CHOICE_SHARE.method))
        rows += store_rows(db, [by_rules(forecast, choices, benchmark, series, reference)])
        for caution in rows[-1].estimate.details["warnings"]:
            log.warning("%s: %s", job.key.game, caution)
    return rows


def by_rules(
    forecast: Measure,
    choices: Measure | None,
    benchmark: Measure,
    series: int | None = None,
    reference: Reference | None = None,
) -> Measure:
    """The `chess-share` of a forecast. It has the forecast's source and recipe, and so goes out of date with it."""
    spread, series = forecast.estimate, None if series == 1 else series
    by_lot = bool(spread.details.get("chance") and choices and choices.estimate.value == 0)
    cautions = [*_cautions(spread, by_lot), *[NARROW_REFERENCE] * bool(reference and reference.is_narrow)]
    share = judged(spread, FORECAST.method, curves_of(benchmark), series, cautions).noting(unit=spread.details["unit"])
    if by_lot:  # which needs no model, and holds for a series of any length
        endless = dict.fromkeys(("horizon", "horizon_low", "horizon_high"))
        share = Estimate(0.0, 0.0, 0.0, share.n, share.details | endless | {"verdict": "chance", "by_lot": True})
    flags = {"reference": reference and reference.name, "series": series}
    key = forecast.key._replace(method=CHESS_SHARE, setting=setting_of({"method": FORECAST.method, **flags}, {}))
    spec = shlex.split(spread.details["command"])[2]
    command = shlex.join(["ratings", "verdict", "--rules", spec, *as_flags(**flags, seed=forecast.recipe["seed"])])
    return verdict_row(key, share, benchmark.estimate.details["assumed"], forecast.recipe, command)


def _cautions(forecast: Estimate, by_lot: bool) -> Iterator[Caution]:
    if by_lot:
        yield NO_CHOICES
    elif forecast.value is not None:
        yield FROM_RULES
        yield from map(Caution, forecast.details.get("warnings", []))
        yield from [UNLIKE] * bool(forecast.details["unlike"])
        yield from [NO_CHANCE] * (not forecast.details["chance"])
