"""Verdicts from the rules alone: a game's `forecast` against 50%-chess, as measured for the table that it predicts."""

import functools
import logging
import shlex
from collections.abc import Sequence
from dataclasses import replace

from ratings.common.arguments import as_flags
from ratings.common.progress import in_steps, only_from
from ratings.common.run import Run
from ratings.engine.game_measure import GameMeasure, budget_for
from ratings.errors import UsageError
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import Measure, setting_of, store_rows, stored_measures
from ratings.verdicts.decide import decide
from ratings.verdicts.half_chess import at_hand, curves_of, half_chess
from ratings.verdicts.no_chance import NO_CHANCE
from ratings.verdicts.reference import Reference
from ratings.verdicts.rows import CHESS_SHARE, verdict_row
from ratings_data.catalogue import MEASURES
from simulate import specs
from simulate.core.game import Game
from simulate.estimates import Caution

SCALE = "shepherd2026"  # the source whose spreads are forecast
FORECAST = "forecast"
CHOICE_SHARE = "choice-share"

FROM_RULES = Caution(
    "this is a forecast from the rules, and no measurement of people. Where their results can be had, go by those"
)
UNLIKE = Caution(
    "there is no verdict on a game that is unlike the known ones. Load people's results", rules_out=("skill", "chance")
)
NO_CHOICES = Caution("no choice bears on the result, so chance alone decides it, whoever plays")


def rules_verdicts(
    db: Location, games: Sequence[Game], reference: Reference | None, series: int | None, run: Run
) -> list[Measure]:
    """Forecast each game unless that is stored already, and store the verdicts."""
    forecasts = [GameMeasure(game, FORECAST, None, budget_for(FORECAST), run.seed) for game in games]
    choice_shares = [GameMeasure(game, CHOICE_SHARE, None, budget_for(CHOICE_SHARE), run.seed) for game in games]
    for forecast in forecasts:
        if forecast.refusal:
            raise UsageError(f"there is no forecast for {forecast.key.game}: {forecast.refusal}.")
    benchmark = half_chess(SCALE, reference, run) if reference else at_hand(SCALE, db)

    steps = []
    for pair in zip(forecasts, choice_shares, strict=True):
        for measure in pair:
            label = f"Playing {measure.key.game}: {MEASURES[measure.key.method].plain_name}"
            steps.append((label, functools.partial(_play_unless_stored, measure, db, run)))
    in_steps(steps)

    with writing(db) as con:
        stored = stored_measures(con)
    rows = []
    for forecast, choice_share in zip(forecasts, choice_shares, strict=True):
        rows.append(by_rules(stored[forecast.key], stored.get(choice_share.key), benchmark, series, reference))
    return store_rows(db, rows)


def _play_unless_stored(measure: GameMeasure, db: Location, run: Run) -> None:
    """Store a measure that is missing or out of date. Its warnings are not logged, as the verdict will give them."""
    with writing(db) as con:
        stored = stored_measures(con).get(measure.key)
    if not measure.refusal and not measure.answered_by(stored):
        with only_from(logging.ERROR), Checkpoints(db) as checkpoints:
            measure.run(db, run, checkpoints)


def by_rules(
    forecast: Measure,
    choice_share: Measure | None,
    benchmark: Measure,
    series: int | None = None,
    reference: Reference | None = None,
) -> Measure:
    """Judge a game by its forecast. The row has the forecast's source and recipe, and so goes out of date with it.

    Args:
        forecast: The game's row of `forecast`.
        choice_share: The game's row of `choice-share`, which shows whether its choices matter at all.
        benchmark: The row of 50%-chess on the forecast's scale.
        series: The number of matches that count as one contest.
        reference: The pool of chess behind the benchmark, if the user named one.
    """
    spread = forecast.estimate
    if series == 1:
        series = None
    no_choices = bool(spread.details.get("chance")) and choice_share is not None and choice_share.estimate.value == 0
    cautions = [NO_CHOICES] if no_choices else _cautions_on(forecast)
    if reference:
        cautions += reference.cautions
    assumed = benchmark.estimate.details["assumed"]
    verdict = decide(
        forecast.key.game, "rules", spread, FORECAST, curves_of(benchmark), cautions, assumed, series=series
    )
    verdict = replace(verdict, unit=spread.details["unit"])
    if no_choices:  # this needs no model, and holds for a series of any length
        verdict = replace(verdict, outcome="chance", share=0.0, low=0.0, high=0.0, no_choices=True)
        verdict = replace(verdict, break_even=None, horizon=None, horizon_low=None, horizon_high=None)

    flags = {"reference": reference.name if reference else None, "series": series}
    key = forecast.key._replace(method=CHESS_SHARE, setting=setting_of({"method": FORECAST, **flags}, {}))
    words = ["ratings", "verdict", "--rules", _spec_of(forecast), *as_flags(**flags, seed=forecast.recipe["seed"])]
    return verdict_row(key, verdict, forecast.recipe, shlex.join(words))


def _cautions_on(forecast: Measure) -> list[Caution]:
    if forecast.estimate.value is None:
        return []
    cautions = [FROM_RULES, *map(Caution, forecast.warnings)]
    if forecast.estimate.details["unlike"]:
        cautions.append(UNLIKE)
    if not forecast.estimate.details["chance"]:
        cautions.append(NO_CHANCE)
    return cautions


def _spec_of(row: Measure) -> str:
    """Name a row's game as a command does. A game file is stored under its bare name, so it gets its path back."""
    path = row.recipe.get("guest", {}).get("file")
    file = specs.game_file(row.key.game)
    if path is None or file is None:
        return row.key.game
    _, options = file
    return f"{path}:{options}" if options else str(path)
