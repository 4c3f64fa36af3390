"""What a study leaves out: matches that are too long for its budget, and figures whose intervals say nothing."""

import functools
import math

from ratings.defaults import SEED
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD
from ratings.store.measures import Measure
from ratings.studies.plan import FEWEST_MATCHES, FROM_RULES, RESERVE, Order
from reports.ranking.method_info import HALF_CHESS
from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, load_experiment
from simulate.games import load_game
from simulate.play.series import PlayConditions

TOO_LONG = "its random playouts are so long that the study's cap on work would pay for only a few matches"
SAMPLED_MATCHES = 8  # the random matches from which the cost of a search is estimated

# On a small effort, a game is left out if one match would cost more than both this many times the cap on work, and this
# many simulated moves.
MOST_OVERRUN = 100
ALWAYS_AFFORDABLE = 1_500_000

MOST_PRECISIONS = 4  # an interval says nothing if its half-width is more than this many times the one aimed at
WIDEST_SPREAD = 200  # in Elo points. The engines' spreads of all games lie within about 250


def playouts_are_too_long(game: Game, agent: Agent, budget: Budget) -> bool:
    """Tell whether an agent searches by random playouts, and these leave the budget with hardly any matches."""
    if budget.work is None or not agent.plays_out:
        return False
    return FEWEST_MATCHES * _cost_of_searching(game.spec) > budget.work


def is_too_long_for_a_rough_figure(game: Game, order: Order) -> bool:
    """Tell whether one match between searches would cost far more than the order's cap on work."""
    if order.budget.work is None or order.methods[0] in (*FROM_RULES, HALF_CHESS):
        return False
    return _cost_of_searching(game.spec) > max(MOST_OVERRUN * order.budget.work, ALWAYS_AFFORDABLE)


@functools.cache
def _cost_of_searching(spec: str) -> float:
    """Estimate the simulated moves in one match, if every legal move at every turn gets one random playout."""
    game = load_game(spec)
    branching = load_experiment("branching")
    agent = load_agent(branching.agent(game))
    if branching.refuses(game, agent):
        return 0.0
    legal_moves = branching.measure(game, agent, Budget(SAMPLED_MATCHES), PlayConditions(SEED, jobs=1))[""]
    length: float = legal_moves.details["work"] / SAMPLED_MATCHES
    return length * (legal_moves.value or 0) * length


def says_nothing(row: Measure, order: Order) -> bool:
    """Tell whether a row that was played for this order has a figure, with an interval too wide to place the game."""
    value, low, high, *_ = row.estimate
    return value is not None and _width(low, high) > _widest(row, order)


def reserve_would_do(row: Measure, order: Order) -> bool:
    """Tell whether a row's figure was left out, and RESERVE times the work is likely to narrow it enough."""
    found = row.estimate.details.get("left_out")
    if found is None:
        return False
    return _width(found["low"], found["high"]) / math.sqrt(RESERVE) <= _widest(row, order)


def _width(low: float | None, high: float | None) -> float:
    return math.inf if low is None or high is None else high - low


def _widest(row: Measure, order: Order) -> float:
    """Return the width of the widest interval that still says something."""
    if row.key.method == SELFPLAY_SPREAD:
        return WIDEST_SPREAD
    if precision := order.budget.precision or order.precision:
        return 2 * MOST_PRECISIONS * precision
    return math.inf


def without_figure(row: Measure) -> Measure:
    """Return a row with no value. Its details say why, how it was made, and in `left_out` what was found."""
    value, low, high, n, details, _ = row.estimate
    estimate = Estimate.undefined(
        "the study's cap on work left too few matches for its interval to say anything", n, details["unit"]
    )
    found = {"value": value, "low": low, "high": high}
    return row._replace(estimate=estimate.noting(left_out=found, recipe=details["recipe"], command=details["command"]))
