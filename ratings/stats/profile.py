"""The marginal likelihood of the spread of skills: its peak, and the interval around it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from ratings.stats.match_log import LOGIT, Array, MatchLog
from ratings.stats.posterior import Posterior
from simulate.estimates import Z

# The least and the most spread that are searched, and the one where the search starts, in Elo points.
LEAST = 0.1
MOST = 2000.0
USUAL = 100.0
DROP = Z * Z / 2  # how far the log likelihood lies below its peak at the ends of a 95% interval
NARROW = 0.12  # a relative change in the variance over which the slope is as good as straight
LONGEST_STEP = 1.5  # along the axis, in the search for the peak
MOST_STEPS = 40


class Point(NamedTuple):
    """The likelihood at one spread."""

    at: float  # the position on the profile's axis
    excess: float  # the log of how much more the fitted skills vary than this spread expects
    slope: float  # of the log likelihood along the axis
    freedom: float  # the number of skills that the results pin down


class Profile:
    """The marginal likelihood of a log's results, as a function of the spread of skills.

    Its axis is the log of (variance + a typical player's noise), along which the log likelihood is near a parabola.
    The axis runs from `bottom` to `top`.
    """

    def __init__(self, log: MatchLog, posterior: Posterior) -> None:
        self.posterior = posterior
        self._noise = 4 * log.players / len(log.player)
        self._tolerance = float(np.clip(0.05 / math.sqrt(log.players), 5e-4, 3e-3))
        self._fall_rate = 1.0  # how fast the excess falls along the axis
        self._negligible = 0.0  # twice the gain in log likelihood that is not worth another step
        self.bottom = self.position_of((LEAST * LOGIT) ** 2)
        self.top = self.position_of((MOST * LOGIT) ** 2)

    def position_of(self, variance: float) -> float:
        """Return where a variance of skills lies on the axis."""
        return math.log(variance + self._noise)

    def variance(self, at: float) -> float:
        """Return the variance of skills at a position on the axis."""
        return math.exp(at) - self._noise

    def spread(self, at: float) -> float:
        """Return the spread in Elo points at a position on the axis. The bottom stands for 0."""
        if at <= self.bottom:
            return 0.0
        return float(math.sqrt(self.variance(at)) / LOGIT)

    def point(self, at: float) -> Point:
        """Fit the skills at a position on the axis, or at the nearer end if the position lies beyond it."""
        at = min(max(at, self.bottom), self.top)
        variance = self.variance(at)
        size, freedom = self._fit(variance)
        excess = math.log(max(size / max(freedom, 1e-300), 1e-9))
        slope = (size - freedom) * math.exp(at) / (2 * variance)
        return Point(at, excess, slope, freedom)

    def peak(self, start: float | None = None) -> Point:
        """Find the likeliest spread, or the end of the axis towards which the likelihood rises.

        The excess is near a line and is 0 at the peak, so the search takes secant steps within a shrinking bracket.
        """
        if start is None:
            start = self.position_of((USUAL * LOGIT) ** 2)
        point = self.point(start)
        self._fall_rate = self._guess_fall_rate(point)
        low = -np.inf
        high = np.inf
        for _ in range(MOST_STEPS):
            if point.excess > 0:
                low = point.at
            else:
                high = point.at
            step = float(np.clip(point.excess / self._fall_rate, -LONGEST_STEP, LONGEST_STEP))
            at_an_end = low == self.top or high == self.bottom
            is_close = min(abs(step), high - low) < 2 * self._tolerance
            gains_little = 0 <= step * point.slope < self._negligible
            if at_an_end or is_close or gains_little:
                return point
            target = point.at + step
            if not low < target < high:
                target = (low + high) / 2
            last = point
            point = self.point(target)
            self._fall_rate = max((last.excess - point.excess) / (point.at - last.at), 1e-3)
        self.posterior.converged = False
        return point

    def bound(self, peak: Point, direction: int) -> float | None:
        """Find the spread at which the log likelihood has dropped by `DROP`, or return None if it never does.

        `direction` is -1 for the lower bound and 1 for the upper. The drop is found by integrating the slope. On a thin
        pool the slope is far from straight, so the search goes on until one point lies just past the answer and,
        unless the interval is narrow, another before it.
        """
        room = self.top - peak.at if direction > 0 else peak.at - self.bottom
        if room == 0:
            return None
        descent_at = {0.0: -direction * peak.slope}  # by distance from the peak
        curvature = peak.freedom * self._fall_rate * math.exp(peak.at) / (2 * self.variance(peak.at))
        distance = min(0.5, 1.2 * Z / math.sqrt(max(curvature, 1)), room)
        for _ in range(MOST_STEPS):
            descent_at[distance] = -direction * self.point(peak.at + direction * distance).slope
            tried = sorted(descent_at)
            farthest = tried[-1]
            distances: Array = np.linspace(0, farthest, 1000)
            drop = PchipInterpolator(tried, [descent_at[at] for at in tried]).antiderivative()(distances)
            if drop.max() < DROP:
                if farthest == room:
                    return None
                on_parabola = 1.1 * farthest * math.sqrt(DROP / max(drop[-1], DROP / 9))
                distance = min(on_parabola, farthest + 0.5, room)
                continue

            crossing = float(np.interp(DROP, np.maximum.accumulate(drop), distances))
            just_past = min(at for at in tried if at >= crossing)
            is_wide = crossing * math.exp(peak.at) > NARROW * self.variance(peak.at)
            if just_past > 1.4 * crossing:
                distance = max(1.15 * crossing, just_past / 3)
            elif len(tried) == 2 and is_wide:
                distance = crossing / 2
            else:
                return self.spread(peak.at + direction * crossing)
        self.posterior.converged = False
        return None

    def _guess_fall_rate(self, point: Point) -> float:
        """Guess how fast the excess falls along the axis, before a second point shows it."""
        return 1.0

    def _fit(self, variance: float) -> tuple[float, float]:
        """Fit the skills. Return their sum of squares in units of the variance, and their degrees of freedom."""
        self.posterior.fit(variance, self._tolerance)
        skills = self.posterior.means[:-1]
        return float(skills @ skills) / variance, self.posterior.freedom()
