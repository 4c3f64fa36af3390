"""An estimate with its interval."""

import math
from typing import NamedTuple

from simulate.estimates import Z


class Interval(NamedTuple):
    """An estimate and the ends of its 95% interval. `high` is infinite where there is no upper end."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float) -> "Interval":
        """Make the normal interval of an estimate with this standard error."""
        return cls(value, value - Z * error, value + Z * error)

    @classmethod
    def of_variance(cls, value: float, half_width: float) -> "Interval":
        """Make the interval of an estimated variance, given the half-width that a normal interval would have.

        The error of a variance grows with the variance, so the interval is symmetric about the square root instead.
        """
        value = max(value, 0.0)
        if half_width == 0:
            return cls(value, value, value)
        shift = half_width**2 / (4 * max(value, half_width / 2))
        low = value - half_width + shift if value > half_width / 2 else 0.0
        return cls(value, low, value + half_width + shift)

    def times(self, factor: float) -> "Interval":
        """Multiply the estimate and both ends by a positive factor."""
        return Interval(self.value * factor, self.low * factor, self.high * factor)

    def root(self) -> "Interval":
        """Take the square root of the estimate and of both ends, which turns a variance into a standard deviation."""
        return Interval(math.sqrt(self.value), math.sqrt(self.low), math.sqrt(self.high))
