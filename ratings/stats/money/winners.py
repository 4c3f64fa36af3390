"""The share of players whose true mean result is above 0."""

import itertools
import math

from scipy.special import gammainc, gammaincc, ndtr

from ratings.stats.money.interval import Interval

NO_SKEW = 1e-5


def winners(mean: Interval, edge: Interval, skew: Interval) -> Interval:
    """Estimate the share of true means above 0, from their mean, their standard deviation (`edge`) and their skewness.

    The errors of the three are added in quadrature. If the edge may be 0, the share is far from linear in them, and the
    interval spans all combinations of their ends instead.
    """
    share = _share_above_zero(mean.value, edge.value, skew.value)
    if edge.low == 0:
        corners = [_share_above_zero(*corner) for corner in itertools.product(mean, edge, skew)]
        return Interval(share, min(corners), max(corners))
    changes_by_cause = (
        [_share_above_zero(end, edge.value, skew.value) - share for end in mean],
        [_share_above_zero(mean.value, end, skew.value) - share for end in edge],
        [_share_above_zero(mean.value, edge.value, end) - share for end in skew],
    )
    down = math.hypot(*(min(changes) for changes in changes_by_cause))
    up = math.hypot(*(max(changes) for changes in changes_by_cause))
    return Interval(share, max(share - down, 0), min(share + up, 1))


def _share_above_zero(mean: float, edge: float, skew: float) -> float:
    """Return the share above 0 of Pearson's type III distribution, which is a normal curve bent to a skewness.

    It is a shifted gamma distribution. `scipy.stats` has it too, but takes longer to import than a small pool to fit.
    """
    if edge == 0:
        return 1.0 if mean > 0 else 0.0
    if abs(skew) < NO_SKEW:
        return float(ndtr(mean / edge))
    shape = 4 / skew**2
    zero = max(shape - 2 * mean / (edge * skew), 0)  # on the gamma distribution's axis, which a negative skew reverses
    return float(gammaincc(shape, zero) if skew > 0 else gammainc(shape, zero))
