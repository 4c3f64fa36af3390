"""One player's mean result, with its interval."""

import numpy as np
from scipy.special import stdtrit

from ratings.stats.match_log import Array


def win_rate(amounts: Array) -> tuple[float, float | None, float | None]:
    """Return the mean of some amounts and the ends of its 95% interval, which are None if all amounts are equal.

    The interval is Student's, lengthened on the side of the long tail by Hall's transformation (Journal of the Royal
    Statistical Society B 54, 1992).
    """
    matches = len(amounts)
    mean = float(amounts.mean())
    if np.ptp(amounts) == 0:
        return mean, None, None
    deviation = amounts.std(ddof=1)
    skewness = np.mean(((amounts - mean) / deviation) ** 3)
    bend = skewness / (3 * np.sqrt(matches))
    upper, lower = stdtrit(matches - 1, [0.975, 0.025])
    error = deviation / np.sqrt(matches)
    low = mean - error * max(upper, _skewed_quantile(upper, bend))
    high = mean - error * min(lower, _skewed_quantile(lower, bend))
    return mean, float(low), float(high)


def _skewed_quantile(quantile: float, bend: float) -> float:
    """Apply the inverse of Hall's transformation to a quantile of Student's distribution."""
    shifted = quantile - bend / 2
    root = np.cbrt(1 + 3 * bend * shifted)
    return float(3 * shifted / (root**2 + root + 1))  # equals (root - 1) / bend, and is defined where bend is 0
