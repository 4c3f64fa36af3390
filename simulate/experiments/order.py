"""`order`: how far one thinking player rises above random ones, after CardStock's heuristic of that name.

It is (w - b) / (1 - b), where w is the agent's rate of finishing first, and b the same rate under all-random play.
"""

import math

from simulate.agent import Agent
from simulate.agents import load_agent
from simulate.contest import contest
from simulate.estimates import Estimate, Z
from simulate.experiments import Budget, Experiment, random_vs_search
from simulate.protocol import Game
from simulate.series import Conditions

BASELINE_MATCHES = 20_000


def build() -> Experiment:
    return Experiment(agent="pipmc", run=run)


def run(game: Game, agent: Agent, budget: Budget, conditions: Conditions) -> Estimate:
    rate, low, high, n, details = random_vs_search.run(game, agent, budget, conditions)
    assert rate is not None and low is not None and high is not None
    baseline, doubt = _baseline(game, conditions)
    value, even = (rate - baseline) / (1 - baseline), 1 / game.sides
    from_baseline = doubt * (1 - value)
    return Estimate(
        value,
        value - math.hypot(rate - low, from_baseline) / (1 - baseline),
        min(1.0, value + math.hypot(high - rate, from_baseline) / (1 - baseline)),
        n,
        details | {"first_rate": rate, "baseline": baseline, "nominal": (rate - even) / (1 - even)},
    )


def _baseline(game: Game, conditions: Conditions) -> tuple[float, float]:
    """The rate of finishing first over all seats of random play, and the half-width of its interval."""
    if game.sides == 2:  # their scores add up to 1
        return 0.5, 0.0
    agents = [load_agent("random")] * game.seats
    played = contest(game, agents, BASELINE_MATCHES, Conditions(conditions.seed, conditions.jobs), fixed_seats=True)
    rates = played.scores.mean(axis=1)
    return float(rates.mean()), Z * float(rates.std()) / math.sqrt(len(rates))
