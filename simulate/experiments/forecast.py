"""`forecast`: the spread of ratings that people would show, from the rules alone, with a prediction interval."""

from collections.abc import Iterator

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.core.rng import key_for
from simulate.estimates import Caution, Estimate
from simulate.experiments import Budget, Experiment, needs_opponent
from simulate.forecast import features, survey
from simulate.forecast.likeness import nearest, ways_unlike
from simulate.forecast.model import interval
from simulate.forecast.reference import shipped_model
from simulate.play.series import PlayConditions

UNLIKE_WIDENS = 2  # the factor on the margin of error for a game unlike all those on which it was measured
OFTEN_CAPPED = 0.25  # of the matches


def build() -> Experiment:
    version = f"{key_for(survey.VERSION, shipped_model()):x}"
    return Experiment(agent=lambda game: features.AGENT, run=run, unfit=_unfit, work=features.WORK, version=version)


def _unfit(game: Game, agent: Agent) -> str | None:
    return survey.refuses(game, agent) or needs_opponent(game, agent)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    measured = features.measure(game, agent, budget.matches, budget.work, conditions)
    values = {name: float(draws[0]) for name, draws in measured.features.items()}
    if measured.always_alike and values["turns"]:
        return Estimate.undefined("every match had the same result, whatever was chosen", measured.matches, "matches")
    model, margin = shipped_model()
    forecasts = model.predict(measured.features)
    value = float(forecasts[0])
    lower, upper = np.quantile(forecasts, [0.025, 0.975]).tolist()
    measured_low = min(lower, value)
    measured_high = max(upper, value)
    unlike = list(ways_unlike(game, values)) if values["turns"] else []
    if unlike:
        margin *= UNLIKE_WIDENS
    low, high = interval(value, margin, (measured_low, measured_high))
    details = {
        "unit": "matches",
        "features": values,
        "chance": bool(values["chance"]),
        "nearest": nearest(game, values),
        "unlike": bool(unlike),
        "measured_low": measured_low,
        "measured_high": measured_high,
        **measured.summary,
        "stopped_at_work_cap": measured.cut_short,
    }
    return Estimate(value, low, high, measured.matches, details).warned(*_cautions(measured, unlike, agent))


def _cautions(measured: features.Measured, unlike: list[str], agent: Agent) -> Iterator[Caution]:
    if agent.name != features.AGENT:
        yield Caution(f"the model was fitted to the play of {features.AGENT}, and may not hold for {agent.name}")
    if unlike:
        yield Caution(f"the game is unlike all the reference games, so the forecast is a guess: {'; '.join(unlike)}")
    if measured.cut_short:
        yield Caution("a cap cut play short, which widens the interval. Raise --work or --matches")
    capped = measured.summary["capped_share"]
    if capped > OFTEN_CAPPED:
        yield Caution(
            f"{capped:.0%} of the matches reached the cap on moves, which may overstate how much there is to choose"
        )
