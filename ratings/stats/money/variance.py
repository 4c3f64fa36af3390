"""The variance of true means that a pool's products point to, and the interval of those that they do not reject."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import brentq
from scipy.special import chdtri

from ratings.stats.match_log import Array
from ratings.stats.money.products import Products

TAIL = 0.025  # the chance beyond each end of the interval
POWER = 0.8  # how surely more matches are to show an edge
GRID_POINTS = 30  # trial variances above 0, between which the roots are sought
GREATEST_TRIAL = 1e4  # as a multiple of the variance of one result
MANY_PLAYERS = 10_000  # so many rule out a variance far above that of one result
LOG_GROWTH_LIMIT = 40  # the search for a number of matches spans this many powers of e each way


class ChiSquares(NamedTuple):
    """A weighted sum of chi-squares with one degree of freedom each, described by the power sums of the weights."""

    weights: float
    squares: float
    cubes: float

    @classmethod
    def of(cls, scales: Array) -> "ChiSquares":
        """Describe the sum in which the chi-squares have these weights."""
        return cls(float(scales.sum()), float(scales @ scales), float(scales**2 @ scales))

    def exceeded(self, chance: float, inflation: float) -> float:
        """Return the distance from its mean that the sum exceeds with this chance.

        A single chi-square stands in for the sum. It has the same skewness for the upper tail, and the same least value
        for the lower. `inflation` multiplies the variance.
        """
        if chance < 0.5:
            freedom = self.squares**3 / self.cubes**2 / inflation
        else:
            freedom = self.weights**2 / self.squares / inflation
        return float((chdtri(freedom, chance) - freedom) * np.sqrt(self.squares * inflation / freedom))


class VarianceTrial(NamedTuple):
    """The players' `Terms` for one trial variance, added up. `luck` is the distribution of the excess."""

    excess: float
    weight: float
    luck: ChiSquares


class Variance:
    """The estimate of the variance of true means, and tests of other values, in the standardised unit of `Products`."""

    def __init__(self, products: Products) -> None:
        self._products = products
        self._trial = functools.cache(self._run_trial)
        too_small_to_show = 0.1 / products.games.max() / np.sqrt(len(products.games))
        self._grid = np.append(0, np.geomspace(too_small_to_show, GREATEST_TRIAL, GRID_POINTS))
        if np.count_nonzero(products.games > 1) > MANY_PLAYERS:
            self._drop_hopeless_trials()

    @functools.cached_property
    def best(self) -> float:
        """The estimate: the variance at which the terms add up to 0, or the likeliest of several such."""
        trials = [self._trial(variance) for variance in self._grid]
        excess = np.array([trial.excess for trial in trials])
        weight = np.array([trial.weight for trial in trials])
        log_likelihood = cumulative_trapezoid(excess * weight, self._grid, initial=0)
        peaks = np.flatnonzero((excess[:-1] > 0) & (excess[1:] <= 0))
        if not len(peaks):
            return 0.0
        highest = peaks[np.argmax(log_likelihood[peaks])]
        if excess[0] <= 0 and log_likelihood[highest] < 0:
            return 0.0
        return self._root(lambda variance: self._trial(variance).excess, highest)

    @functools.cached_property
    def dependence(self) -> float:
        """The factor by which the luck that players share multiplies the variance of the estimate."""
        return self._products.dependence(self.best)

    def rejects(self, variance: float = 0.0) -> bool:
        """Return whether the results call for a greater variance than this."""
        return self._excess_beyond_luck(variance, TAIL) > 0

    def plainly_above(self, variance: float) -> bool:
        """Return whether the results call for a greater variance than this, by a test that needs no estimate.

        It is quicker than `rejects`, as it takes the inflation at this variance instead of at the best one.
        """
        trial = self._trial(variance)
        inflation = self._products.scatter(variance) * self._products.dependence(variance)
        return trial.excess > trial.luck.exceeded(TAIL, inflation)

    def low(self) -> float:
        """Return the least variance that the results do not reject."""
        if self.best == 0 or not self.rejects():
            return 0.0
        step = 1
        while self._grid[step] <= self.best and self.rejects(self._grid[step]):
            step += 1
        return float(brentq(self._excess_beyond_luck, self._grid[step - 1], min(self._grid[step], self.best), (TAIL,)))

    def high(self) -> float | None:
        """Return the greatest variance that the results do not reject, or None if they set no limit.

        Results that are more even than luck would make them count as if they were exactly as even as that.
        """
        deficit = max(-self._trial(self.best).excess, 0)

        def margin(variance: float) -> float:
            return self._excess_beyond_luck(variance, 1 - TAIL) + deficit

        last_allowed = 0
        for step in range(1, len(self._grid)):
            if margin(self._grid[step]) >= 0:
                last_allowed = step
        if last_allowed == len(self._grid) - 1:
            return None
        return max(self._root(margin, last_allowed), self.best)

    def growth_to_show(self, variance: float) -> float:
        """Return the factor by which these players' matches must grow for this variance to be told from 0."""
        games = self._products.games
        pairs = games * (games - 1)
        scales = self._products.terms(0).scales
        critical_excess = ChiSquares.of(scales).exceeded(TAIL, self._inflation)

        def margin(log_growth: float) -> float:
            # More matches shrink the luck, which comes to the same as a greater variance beside today's luck.
            signal = np.exp(log_growth) * variance
            luck = ChiSquares.of(scales + signal * pairs / pairs.sum())
            return float(signal + luck.exceeded(POWER, self._inflation) - critical_excess)

        return float(np.exp(brentq(margin, -LOG_GROWTH_LIMIT, LOG_GROWTH_LIMIT)))

    @functools.cached_property
    def _inflation(self) -> float:
        return self._products.scatter(self.best) * self.dependence

    def _drop_hopeless_trials(self) -> None:
        """End the grid at its first point above the variance of one result, if the results put the truth far below."""
        last = np.searchsorted(self._grid, 1)
        if self._trial(self._grid[last]).excess < -self._grid[last] / 2:
            self._grid = self._grid[: last + 1]

    def _run_trial(self, variance: float) -> VarianceTrial:
        terms = self._products.terms(variance)
        return VarianceTrial(float(terms.excess.sum()), terms.weight, ChiSquares.of(terms.scales))

    def _excess_beyond_luck(self, variance: float, chance: float) -> float:
        """Return the excess at a trial variance, less the excess that luck exceeds with this chance."""
        trial = self._trial(variance)
        return trial.excess - trial.luck.exceeded(chance, self._inflation)

    def _root(self, function: Callable[[float], float], step: int) -> float:
        """Find the root of a function between the grid's point number `step` and the next."""
        start = float(self._grid[step])
        end = float(self._grid[step + 1])
        return float(brentq(function, start, end, xtol=1e-7 * end))
