"""The share of players whose true mean result is above 0."""

import math
from typing import NamedTuple

from scipy.stats import pearson3

from simulate.estimates import Z


class Interval(NamedTuple):
    """An estimate and the ends of its interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float) -> "Interval":
        """From a standard error."""
        return cls(value, value - Z * error, value + Z * error)


def winners(mean: Interval, edge: Interval, skew: Interval) -> Interval:
    """True means are taken to follow Pearson's type III: a normal curve, bent to have this skewness."""

    def share(mean: float, edge: float, skew: float) -> float:
        return float(pearson3.sf(-mean / edge, skew)) if edge else float(mean > 0)

    middle = share(mean.value, edge.value, skew.value)
    if not edge.low:
        corners = [share(one, spread, bend) for one in mean for spread in edge for bend in skew]
        return Interval(middle, min(corners), max(corners))
    moves = (
        [share(end, edge.value, skew.value) - middle for end in mean],
        [share(mean.value, end, skew.value) - middle for end in edge],
        [share(mean.value, edge.value, end) - middle for end in skew],
    )
    down, up = (math.hypot(*map(end, moves)) for end in (min, max))
    return Interval(middle, max(middle - down, 0), min(middle + up, 1))
