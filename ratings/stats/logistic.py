"""The probability of a result when the lead is uncertain: the logistic function averaged over a normal distribution."""

import math

from simulate.compiler.jit import inlined, kernel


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
