"""`choice-share`: how much of the movement in a match's expected result comes from choices, from 0 to 1."""

import math

import numpy as np

from simulate import specs
from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate
from simulate.experiments import Budget, Experiment
from simulate.forecast.exact import exact_variances
from simulate.forecast.survey import PILOT, VERSION, Survey, refuses, survey
from simulate.play.series import PlayConditions

AGENT = "softmax:blunder=0.05"  # one that never erred would leave nothing to choice in a simple game
WORK = 400_000_000
WIDE, USELESS = 0.4, 0.9  # the widths of an interval that says little, and of one that says nothing
TOO_LONG = "the matches are long for the cap on work. Raise --work"
NO_VARIANCE = 1e-15


def build() -> Experiment:
    return Experiment(agent=lambda game: AGENT, run=run, unfit=refuses, work=WORK, version=str(VERSION))


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    """Work the share out exactly where the game and the agent allow it, and else sample it."""
    if not (game.chance or game.hidden):
        pilot = survey(game, load_agent("random"), PILOT, None, conditions.aside())
        return _exactly(1.0 if pilot.has_choices else 0.0)
    temperature = _temperature(agent)
    variances = exact_variances(game, temperature, agent.blunder) if temperature else None
    if variances is None:
        return _sampled(survey(game, agent, budget.matches, budget.work, conditions))
    by_choice, by_chance = variances
    if by_choice + by_chance < NO_VARIANCE:
        return Estimate.undefined("neither choice nor chance moves the result", 0, "matches")
    return _exactly(by_choice / (by_choice + by_chance), by_choice=by_choice, by_chance=by_chance)


def _sampled(played: Survey) -> Estimate:
    """Estimate the share from a survey of matches."""
    matches = len(played.counts)
    if played.has_choices and not np.ptp(played.payoffs, axis=0).any() and not played.variances.any():
        return Estimate.undefined("every match had the same result", matches, "matches")
    shares = played.shares()
    low, high = np.quantile(shares, [0.025, 0.975]).tolist()
    if high - low > USELESS:
        return Estimate.undefined(f"the sample says nothing, as {TOO_LONG}", matches, "matches")
    by_choice, by_chance = played.variances.mean(axis=0).tolist()
    details = {"unit": "matches", "exact": False, "by_choice": by_choice, "by_chance": by_chance, **played.summary}
    value = float(shares[0])
    row = Estimate(value, min(low, value), max(high, value), matches, details)
    if high - low > WIDE:
        return row.warned(Caution(f"the sample says little, as {TOO_LONG}"))
    return row


def _exactly(share: float, **variances: float) -> Estimate:
    return Estimate(share, share, share, 0, {"unit": "matches", "exact": True, **variances})


def _temperature(agent: Agent) -> float | None:
    """Return the softmax temperature of an agent whose play can be worked out exactly, or None for any other."""
    if specs.split(agent.name)[0] == "softmax":
        return float(agent_options(agent.name)["temperature"])
    return math.inf if agent.name == "random" else None
