"""The variance of true means at one moment, where skills change.

The mean product of two of a player's results is the covariance of their true means at the two times. With fixed skills
it is the same at every lag. If it falls with the lag, skills change, and the variance at one moment is its limit at a
lag of 0. Lags are grouped in bins that double in width: 0, 1, 2 to 3, 4 to 7, and so on.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ratings.stats.match_log import Array
from ratings.stats.money.amounts import Amounts
from ratings.stats.money.interval import Interval
from simulate.compiler.jit import entry

DATED = 0.9  # the share of matches that must have a date for time to be counted in days
MOST_STEPS = 4096  # without dates, time is the place in the log, in at most this many steps
CLEAR_FALL = 3.0  # standard errors by which the products must fall with the lag
CURVATURE = 0.05  # the relative error of a straight line in place of the true fall
MEMORIES = 24  # the number of time constants that are tried for the fall


class Moment(NamedTuple):
    """The variance of true means at one moment, from results that are close in time.

    It `is_skill` if results on different days show it. Results of one day, or neighbours in a log without dates, may
    instead be alike because they share their luck or were sorted.
    """

    variance: Interval
    is_skill: bool


class _LaggedProducts(NamedTuple):
    """Sums over the pairs of a player's results, with a row for each player and a column for each bin of lags."""

    pairs: Array
    products: Array
    squared_products: Array
    lags: Array  # the mean lag in each bin, over all players

    def in_bins(self, bins: Array) -> "_LaggedProducts":
        """Keep the bins with these numbers."""
        return _LaggedProducts(
            self.pairs[:, bins], self.products[:, bins], self.squared_products[:, bins], self.lags[bins]
        )


def at_one_moment(amounts: Amounts, lasting: float, closed: bool, dependence: float) -> Moment | None:
    """Measure the variance of true means at one moment, or return None if nothing shows that they change.

    Args:
        amounts: The results, in the order of play.
        lasting: The variance of the true means over the whole history.
        closed: Whether the others at a table lose what one player wins.
        dependence: The factor by which luck that players share multiplies the variance of a sum over the players.
    """
    games = amounts.log.games()
    times, is_dated = _times(amounts.log.day, games)
    unit = float(amounts.amount.std())
    results = _around_the_period(amounts) / unit
    of_residuals = _lagged_products(amounts, _residuals(amounts, results, closed), times)
    occupied = np.flatnonzero(of_residuals.pairs.any(axis=0))
    attempts = [(occupied, False)]
    if is_dated:
        attempts.insert(0, (occupied[occupied > 0], True))

    for bins, is_skill in attempts:
        memory = _memory(of_residuals.in_bins(bins), games, dependence)
        if memory is None:
            continue
        del of_residuals
        weights = 1 / (1 + games * lasting / unit**2)  # a busy player's products mostly repeat each other
        variance = _at_lag_zero(_lagged_products(amounts, results, times).in_bins(bins), weights, memory, dependence)
        return Moment(variance.times(unit**2), is_skill)
    return None


def _times(day: Array, games: Array) -> tuple[Array, bool]:
    """Return each match's time as a whole number from 0, and whether it counts days.

    A match without a date takes that of its neighbours in the log. A log without dates is cut into steps in which a
    busy player has about one match.
    """
    dated = np.flatnonzero(~np.isnan(day))
    if len(dated) >= DATED * len(day):
        days = np.floor(np.interp(np.arange(len(day)), dated, day[dated]))
        if np.ptp(days) > 0:
            return (days - days.min()).astype(np.int32), True
    steps = min(np.average(games, weights=games), MOST_STEPS, len(day))
    return (np.arange(len(day)) * (steps / len(day))).astype(np.int32), False


def _around_the_period(amounts: Amounts) -> Array:
    """Take each amount around the mean of its period, since a house edge that changes for everyone is no skill.

    The periods are few enough that fitting their means takes next to nothing from the products.
    """
    log = amounts.log
    periods = min(max(int(np.sqrt(len(amounts.amount)) / 8), 1), log.matches)
    bounds = log.first_side[np.arange(periods + 1) * log.matches // periods]
    sizes = np.diff(bounds)
    centred: Array = amounts.amount - np.repeat(np.add.reduceat(amounts.amount, bounds[:-1]) / sizes, sizes)
    return centred


def _residuals(amounts: Amounts, results: Array, closed: bool) -> Array:
    """Take out of the results what fixed skills would explain: the player's own mean, and that of their opponents."""
    games = amounts.log.games()
    if closed:
        results = results + amounts.of_opponents(amounts.by_player(results) / games)
    residuals: Array = results - (amounts.by_player(results) / games)[amounts.log.player]
    return residuals


def _lagged_products(amounts: Amounts, values: Array, times: Array) -> _LaggedProducts:
    """Add up the products of each player's values by their lag. `values` is per entry, and `times` per match."""
    careers = amounts.careers(values)
    if (np.diff(times) < 0).any():
        order = np.argsort(times, kind="stable")
        careers = careers[order].sorted_indices()
        times = times[order]
    bins = int(times[-1]).bit_length() + 1
    pairs, products, squared_products = np.zeros((3, amounts.log.players, bins), np.float32)
    total_lags = np.zeros(bins)
    _add_pairs(
        careers.indptr.astype(np.int64),
        times[careers.indices],
        careers.data,
        np.zeros((np.diff(careers.indptr).max() + 1, 3)),
        pairs,
        products,
        squared_products,
        total_lags,
    )
    mean_lags = total_lags / np.maximum(pairs.sum(axis=0, dtype=float), 1)
    return _LaggedProducts(pairs, products, squared_products, mean_lags)


@entry
def _add_pairs(
    first_entry: Array,
    times: Array,
    values: Array,
    running: Array,
    pairs: Array,
    products: Array,
    squared_products: Array,
    total_lags: Array,
) -> None:
    """Fill the last four arrays from entries that are sorted by player and then by time.

    `running` is room for one player's cumulative values, squares and times. The partners of an entry in one bin of lags
    are a run of earlier entries, so their sums are differences of those.
    """
    for player in range(len(first_entry) - 1):
        own_times = times[first_entry[player] : first_entry[player + 1]]
        own_values = values[first_entry[player] : first_entry[player + 1]]
        for later in range(len(own_times)):
            running[later + 1, 0] = running[later, 0] + own_values[later]
            running[later + 1, 1] = running[later, 1] + own_values[later] ** 2
            running[later + 1, 2] = running[later, 2] + own_times[later]

        for lag_bin in range(len(total_lags)):
            too_long = 1 << lag_bin  # 2 to the power of the bin's number
            shortest = too_long // 2
            start = 0
            end = 0
            count = 0
            product = 0.0
            squared_product = 0.0
            total_lag = 0.0
            for later in range(1, len(own_times)):
                while own_times[later] - own_times[start] >= too_long:
                    start += 1
                while end < later and own_times[later] - own_times[end] >= shortest:
                    end += 1
                count += end - start
                product += own_values[later] * (running[end, 0] - running[start, 0])
                squared_product += own_values[later] ** 2 * (running[end, 1] - running[start, 1])
                total_lag += float(own_times[later]) * (end - start) - (running[end, 2] - running[start, 2])
            pairs[player, lag_bin] = count
            products[player, lag_bin] = product
            squared_products[player, lag_bin] = squared_product
            total_lags[lag_bin] += total_lag


def _memory(lagged: _LaggedProducts, games: Array, dependence: float) -> float | None:
    """Return the time constant of the exponential that best fits the products' fall, or None if they do not fall.

    Each player is compared with themselves, so it does not matter who has short careers and who has long ones. The
    variance of the test is that of independent results, or that seen between the players if it is greater.
    """
    if len(lagged.lags) < 2:
        return None
    share_of_pairs = lagged.pairs / np.maximum(lagged.pairs.sum(axis=1, keepdims=True), 1)
    excess = lagged.products - share_of_pairs * lagged.products.sum(axis=1, keepdims=True)
    total_excess = excess.sum(axis=0, dtype=float)
    excess -= np.outer((games / games.sum()).astype(np.float32), total_excess.astype(np.float32))
    observed = excess.T @ excess
    del excess

    squares = lagged.squared_products
    mixed = squares.T @ share_of_pairs
    of_own_mean = (share_of_pairs * squares.sum(axis=1, keepdims=True)).T @ share_of_pairs
    independent = np.diag(squares.sum(axis=0, dtype=float)) - mixed - mixed.T + of_own_mean

    memories = np.geomspace(lagged.lags[1] / 2, 2 * lagged.lags[-1], MEMORIES)
    curves = np.exp(-lagged.lags / memories[:, None])
    if_independent = np.sum(curves @ independent * curves, axis=1)
    as_observed = np.sum(curves @ observed * curves, axis=1)
    rounding = 1e-5 * float(squares.sum()) + 1e-12  # the sums have single precision
    falls = curves @ total_excess
    best = np.argmax(falls / np.sqrt(np.maximum(if_independent, rounding)))
    error = np.sqrt(dependence * max(if_independent[best], as_observed[best], rounding))
    return float(memories[best]) if falls[best] > CLEAR_FALL * error else None


def _at_lag_zero(lagged: _LaggedProducts, weights: Array, memory: float, dependence: float) -> Interval:
    """Extend the mean products to a lag of 0, by a straight line through those at lags up to `memory`.

    So near to 0 a line fits any way of changing, be it a steady drift or a fresh start in every season. `weights` are
    the players', and the error is clustered by player.
    """
    near = lagged.in_bins(np.arange(max(int(np.sum(lagged.lags <= memory)), 2)))
    pairs = weights @ near.pairs
    mean_products = weights @ near.products / pairs
    mean_lag = np.average(near.lags, weights=pairs)
    offsets = near.lags - mean_lag
    per_product = 1 / pairs.sum() - mean_lag * offsets / (pairs @ offsets**2)  # its weight in the line's intercept
    intercept = float(per_product @ (pairs * mean_products))

    influence = weights * (near.products @ per_product - near.pairs @ (per_product * mean_products))
    players = max(int(near.pairs.any(axis=1).sum()), 2)
    observed = influence @ influence * players / (players - 1)
    if_independent = weights**2 @ near.squared_products @ per_product**2
    error = np.sqrt(dependence * max(observed, if_independent) + (CURVATURE * intercept) ** 2)
    return Interval.of_variance(intercept, float(stdtrit(players - 1, 0.975) * error))
