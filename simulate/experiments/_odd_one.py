"""One agent among others: how often it finishes first or last, set against the same rate in all-random play."""

import math
from collections.abc import Callable

from simulate.agents import load_agent
from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.estimates import Estimate, Z, mean_score
from simulate.experiments import Budget
from simulate.play.head_to_head import HeadToHead, head_to_head
from simulate.play.series import PlayConditions

BASELINE_MATCHES = 20_000
EXTERNAL_MATCHES = 2000  # the baseline of an external game, whose matches are slow

Rate = Callable[[HeadToHead], Floats]  # by match and agent


def excess(game: Game, one: Agent, others: Agent, rate: Rate, budget: Budget, conditions: PlayConditions) -> Estimate:
    """Estimate (w - b) / (1 - b): w is the `rate` of `one` among `others`, and b that of all seats in random play."""
    agents = [one] + [others] * (game.seats - 1)
    played = head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work)
    observed, low, high = mean_score(rate(played)[:, 0], played.series.per_tape)
    baseline, baseline_half_width = _baseline(game, rate, conditions)
    value = (observed - baseline) / (1 - baseline)
    baseline_error = baseline_half_width * (1 - value)
    below = math.hypot(observed - low, baseline_error) / (1 - baseline)
    above = math.hypot(high - observed, baseline_error) / (1 - baseline)
    even = 1 / game.sides
    details = {
        "unit": "matches",
        "rate": observed,
        "baseline": baseline,
        "nominal": (observed - even) / (1 - even),
        **played.record(0),
        **played.summary(),
    }
    return Estimate(value, value - below, min(1.0, value + above), played.matches, details)


def _baseline(game: Game, rate: Rate, conditions: PlayConditions) -> tuple[float, float]:
    """Return the rate in random play, and the half-width of its interval."""
    if game.sides == 2:  # their rates add up to 1
        return 0.5, 0.0
    agents = [load_agent("random")] * game.seats
    matches = EXTERNAL_MATCHES if isinstance(game, ExternalGame) else BASELINE_MATCHES
    played = head_to_head(game, agents, matches, conditions.aside(), fixed_seats=True)
    rates = rate(played).mean(axis=1)
    return float(rates.mean()), Z * float(rates.std()) / math.sqrt(len(rates))
