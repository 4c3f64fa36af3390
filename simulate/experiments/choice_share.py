"""`choice-share`: how much of the movement in a match's expected result comes from choices, from 0 to 1."""

import math

import numpy as np

from simulate import specs
from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment, warned
from simulate.forecast.exact import exact_variances
from simulate.forecast.survey import PILOT, VERSION, refuses, survey
from simulate.play.series import PlayConditions

AGENT = "softmax:blunder=0.05"  # one that never erred would leave nothing to choice in a simple game
WORK = 400_000_000
WIDE, USELESS = 0.4, 0.9  # intervals that say little, and nothing
TOO_LONG = "the matches are long for the cap on work. Raise --work"
NO_VARIANCE = 1e-15


def build() -> Experiment:
    return Experiment(agent=lambda game: AGENT, run=run, unfit=refuses, work=WORK, version=str(VERSION))


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    if not (game.chance or game.hidden):
        return _exactly(float(survey(game, load_agent("random"), PILOT, None, conditions.aside()).has_choices))
    temperature = _temperature(agent)
    if temperature and (variances := exact_variances(game, temperature, agent.blunder)):
        by_choice, by_chance = variances
        if by_choice + by_chance < NO_VARIANCE:
            return Estimate.undefined("neither choice nor chance moves the result", 0, "matches")
        return _exactly(by_choice / (by_choice + by_chance), by_choice=by_choice, by_chance=by_chance)
    played = survey(game, agent, budget.matches, budget.work, conditions)
    if played.has_choices and not np.ptp(played.payoffs, axis=0).any() and not played.variances.any():
        return Estimate.undefined("every match had the same result", len(played.counts), "matches")
    shares, (by_choice, by_chance) = played.shares(), played.variances.mean(axis=0).tolist()
    low, high = np.quantile(shares, [0.025, 0.975]).tolist()
    if high - low > USELESS:
        return Estimate.undefined(f"the sample says nothing, as {TOO_LONG}", len(played.counts), "matches")
    details = {"unit": "matches", "exact": False, "by_choice": by_choice, "by_chance": by_chance, **played.summary}
    value = float(shares[0])
    row = Estimate(value, min(low, value), max(high, value), len(played.counts), details)
    if high - low > WIDE:
        return warned(row, f"the sample says little, as {TOO_LONG}")
    return row


def _exactly(share: float, **variances: float) -> Estimate:
    return Estimate(share, share, share, 0, {"unit": "matches", "exact": True, **variances})


def _temperature(agent: Agent) -> float | None:
    """That of an agent whose play can be worked out exactly."""
    if specs.split(agent.name)[0] == "softmax":
        return float(agent_options(agent.name)["temperature"])
    return math.inf if agent.name == "random" else None
