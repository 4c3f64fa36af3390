"""The probability of a result when the lead is uncertain: the logistic function averaged over a normal distribution."""

import functools
import math

import numpy as np

from ratings.stats.match_log import Array
from simulate.compiler.jit import entry, inlined, kernel

# The table of wins covers leads whose mean and standard deviation are below these, with so many steps to the unit.
# Interpolation in it then errs by about 1e-5, far less than the quadrature that fills it.
TABLED_MEAN = 8
TABLED_SD = 2
STEPS = 64
FEWEST_TABLED = 1000  # a fit to fewer results takes less time than filling the table
NO_TABLE = np.empty((0, 0, 2), np.float32)


@functools.cache
def table_of_wins() -> Array:
    """Return the slope and the negative curvature of a win's log probability, by the lead's `sd` and then its mean."""
    table = np.empty((TABLED_SD * STEPS + 1, 2 * TABLED_MEAN * STEPS + 1, 2), np.float32)
    _fill_table(table)
    return table


@entry
def _fill_table(table: Array) -> None:
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            slope, curvature = _derivatives_of_win(column / STEPS - TABLED_MEAN, row / STEPS)
            table[row, column, 0] = slope
            table[row, column, 1] = curvature


@inlined
def tabled_derivatives(
    wins: Array, result: float, mean: float, sd: float, threshold: float
) -> tuple[float, float, float, float]:
    """Give the `derivatives` more quickly, from the `table_of_wins` wherever it has them. It may be `NO_TABLE`."""
    sign = 2.0 * result - 1.0
    across = (sign * mean - threshold + TABLED_MEAN) * STEPS
    down = sd * STEPS
    if result == 0.5 or not (0 <= across < wins.shape[1] - 1 and down < wins.shape[0] - 1):
        return derivatives(result, mean, sd, threshold)
    slope = _interpolated(wins, down, across, 0)
    curvature = _interpolated(wins, down, across, 1)
    return sign * slope, curvature, -slope, curvature


@inlined
def _interpolated(table: Array, down: float, across: float, layer: int) -> float:
    """Read one layer of a table at a fractional row and column."""
    row = np.uint32(down)
    column = np.uint32(across)
    right = across - column
    upper = (1 - right) * table[row, column, layer] + right * table[row, column + 1, layer]
    lower = (1 - right) * table[row + 1, column, layer] + right * table[row + 1, column + 1, layer]
    return float(upper + (down - row) * (lower - upper))


@inlined
def derivatives(result: float, mean: float, sd: float, threshold: float) -> tuple[float, float, float, float]:
    """Differentiate the log probability of a result, for a lead that is normal with this `mean` and `sd`.

    Returns the slope and the negative curvature in the mean, and then the same two in the draw `threshold`. With a
    threshold of 0, a draw is half a win and half a loss.
    """
    if result != 0.5:
        sign = 2.0 * result - 1.0
        slope, curvature = _derivatives_of_win(sign * mean - threshold, sd)
        return sign * slope, curvature, -slope, curvature

    if threshold == 0:
        win_slope, win_curvature = _derivatives_of_win(mean, sd)
        loss_slope, loss_curvature = _derivatives_of_win(-mean, sd)
        return (win_slope - loss_slope) / 2, (win_curvature + loss_curvature) / 2, 0.0, 0.0

    # A draw is seen from the weaker side, whose small probabilities lose no digits when they are subtracted.
    no_loss, no_loss_first, no_loss_second = smoothed(threshold - abs(mean), sd)
    win, win_first, win_second = smoothed(-threshold - abs(mean), sd)
    chance = no_loss - win + 1e-300
    slope = (no_loss_first - win_first) / chance
    threshold_slope = (no_loss_first + win_first) / chance
    second = (no_loss_second - win_second) / chance
    if mean >= 0:
        slope = -slope
    return slope, slope**2 - second, threshold_slope, threshold_slope**2 - second


@inlined
def _derivatives_of_win(mean: float, sd: float) -> tuple[float, float]:
    """Return the slope and the negative curvature, in the mean lead, of the log probability of a win."""
    chance, first, second = smoothed(mean, sd)
    inverse = 1.0 / (chance + 1e-300)
    slope = first * inverse
    return slope, slope**2 - second * inverse


@kernel
def smoothed(mean: float, sd: float) -> tuple[float, float, float]:
    """Return the logistic function and its first two derivatives, averaged over a normal distribution.

    The nodes are equally spaced, so the exponentials at them follow from each other by multiplication: from node to
    node the weight is multiplied by `ratio`, and `ratio` by `fade`.
    """
    if sd < 0.5:  # Gauss-Hermite, with weights of 1, 4 and 1
        nodes = 3
        gap = math.sqrt(3.0)
        lowest = -gap
        ratio = 4.0
        fade = 1 / 16
    else:  # the trapezoid rule, reaching as far as an upset pulls the lead
        gap = min(1.25, 1.5 / sd)
        lowest = -5.0
        nodes = 1 + math.ceil((10.0 + min(sd, max(-mean / sd, 0.0))) / gap)
        ratio = math.exp(-lowest * gap - gap * gap / 2)
        fade = math.exp(-gap * gap)
    odds_against = math.exp(min(-mean - sd * lowest, 600.0))
    odds_ratio = math.exp(-sd * gap)
    weight = 1.0
    total = value = first = second = 0.0
    for _ in range(nodes):
        chance = 1.0 / (1.0 + odds_against)
        slope = weight * chance * (chance * odds_against)
        total += weight
        value += weight * chance
        first += slope
        second += slope * (1 - 2 * chance)
        odds_against *= odds_ratio
        weight *= ratio
        ratio *= fade
    return value / total, first / total, second / total
