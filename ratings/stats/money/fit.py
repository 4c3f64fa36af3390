"""The variance of true means in a pool of amounts, at one moment and against the whole pool."""

import math
from typing import NamedTuple

import numpy as np

from ratings.stats.money.amounts import Amounts
from ratings.stats.money.changing import at_one_moment
from ratings.stats.money.interval import Interval
from ratings.stats.money.products import CLOSED, Products
from ratings.stats.money.seating import against_the_whole_pool
from ratings.stats.money.variance import Variance

LEAST_NOISE_LEFT = 0.01  # the share of the noise that changing skills are never taken to explain


class Shortfall(NamedTuple):
    """A variance that the matches are too few to show, and the factor by which they must grow to show it."""

    variance: float
    growth: float


class EdgeFit(NamedTuple):
    """What a pool's amounts say about the players' true means. Variances are in the square of the amounts' unit."""

    variance: Interval
    noise: float  # the variance of one result around its player's mean
    noise_error: float  # relative to `noise`
    mean: Interval
    skew: Interval
    closed: bool  # whether the others at a table lose what one player wins
    shortfall: Shortfall | None  # given where no skill shows
    skills_change: bool = False
    sorted_tables: bool = False
    streaks: bool = False  # whether neighbouring results are alike, for a reason that may or may not be skill


def is_measurable(amounts: Amounts) -> bool:
    """Return whether at least two players have played twice, and the results are not all the same."""
    return has_repeat_players(amounts) and bool(np.ptp(amounts.amount) > 1e-12 * abs(amounts.amount).max())


def has_repeat_players(amounts: Amounts) -> bool:
    """Return whether at least two players have played twice."""
    return bool(np.count_nonzero(amounts.log.games() > 1) >= 2)


def fit_edge(amounts: Amounts) -> EdgeFit:
    """Fit a measurable pool. Skills are taken as fixed and tables as random, unless the results show otherwise."""
    plain, dependence = _fit_fixed_skills(amounts)
    fit = plain
    if plain.closed and (unsorted := against_the_whole_pool(amounts, plain.variance)):
        # At random tables the opponents' skills would add to the noise.
        opponents = max(len(amounts.amount) / amounts.log.matches - 1, 1)
        noise = plain.noise + (unsorted.value - plain.variance.value) / opponents
        fit = plain._replace(variance=unsorted, noise=noise, shortfall=None, sorted_tables=True)

    moment = at_one_moment(amounts, plain.variance.value, plain.closed, dependence)
    if moment is None or moment.variance.value <= plain.variance.value:
        return fit
    high = max(moment.variance.high, fit.variance.high)
    if not moment.is_skill:
        if high == fit.variance.high:
            return fit
        return fit._replace(variance=fit.variance._replace(high=high), shortfall=None, streaks=True)
    passing = moment.variance.value - plain.variance.value
    variance = Interval(fit.variance.value + passing, max(moment.variance.low, fit.variance.low), high)
    if fit.sorted_tables:
        variance = variance._replace(high=fit.variance.high + moment.variance.high - plain.variance.value)
    noise = max(fit.noise - passing, LEAST_NOISE_LEFT * fit.noise)
    return fit._replace(variance=variance, noise=noise, shortfall=None, skills_change=True)


def _fit_fixed_skills(amounts: Amounts) -> tuple[EdgeFit, float]:
    """Fit the true means against the opponents met, over the whole history. Also return `Variance.dependence`."""
    products = Products(amounts)
    variance = Variance(products)
    low = variance.low()
    high = variance.high()
    shortfall = None
    if low == 0 and high:
        hidden = max(variance.best, high / 4)  # the estimate, or the variance of half the greatest possible edge
        while (growth := variance.growth_to_show(hidden)) <= 1:
            hidden /= 4
        shortfall = Shortfall(hidden * products.unit**2, growth)
    fit = EdgeFit(
        variance=Interval(variance.best, low, math.inf if high is None else high).times(products.unit**2),
        noise=products.noise * products.unit**2,
        noise_error=products.noise_error,
        mean=Interval.around(*products.mean(variance.best)),
        skew=Interval.around(*products.skew(variance.best)),
        closed=products.openness <= CLOSED,
        shortfall=shortfall,
    )
    return fit, variance.dependence
