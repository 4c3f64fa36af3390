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
EXTERNAL_MATCHES = 2000  # in their place, where matches are slow

Rate = Callable[[HeadToHead], Floats]  # by match and agent


def excess(game: Game, one: Agent, others: Agent, rate: Rate, budget: Budget, conditions: PlayConditions) -> Estimate:
    """(w - b) / (1 - b), for the `rate` w of `one` among `others`, and the rate b over all seats of random play."""
    played = head_to_head(game, [one, *[others] * (game.seats - 1)], budget.matches, conditions, work_cap=budget.work)
    found, low, high = mean_score(rate(played)[:, 0], played.series.per_tape)
    baseline, doubt = _baseline(game, rate, conditions)
    value, even = (found - baseline) / (1 - baseline), 1 / game.sides
    from_baseline = doubt * (1 - value)
    details = {"rate": found, "baseline": baseline, "nominal": (found - even) / (1 - even)}
    return Estimate(
        value,
        value - math.hypot(found - low, from_baseline) / (1 - baseline),
        min(1.0, value + math.hypot(high - found, from_baseline) / (1 - baseline)),
        played.matches,
        {"unit": "matches", **details, **played.record(0), **played.summary()},
    )


def _baseline(game: Game, rate: Rate, conditions: PlayConditions) -> tuple[float, float]:
    """The rate in random play, and the half-width of its interval."""
    if game.sides == 2:  # their rates add up to 1
        return 0.5, 0.0
    agents = [load_agent("random")] * game.seats
    matches = EXTERNAL_MATCHES if isinstance(game, ExternalGame) else BASELINE_MATCHES
    played = head_to_head(game, agents, matches, conditions.aside(), fixed_seats=True)
    rates = rate(played).mean(axis=1)
    return float(rates.mean()), Z * float(rates.std()) / math.sqrt(len(rates))
