"""Reading a share of skill off a simulated curve of spreads."""

import functools
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import isotonic_regression

from ratings.stats.match_log import Array

_FINE_SHARES = np.linspace(0, 1, 2001)


class Curve(NamedTuple):
    """The spread at several shares of skill from 0 to 1. It should rise; noise that makes it dip is averaged out."""

    shares: Array
    spreads: Array

    def at(self, share: float) -> float:
        """Return the spread at a share of skill."""
        smooth, _ = self._interpolated()
        return float(smooth(share))

    def share_of(self, spread: float) -> float:
        """Return the share that gives `spread`: 0 at or below the curve, and 1 above it."""
        _, rising = self._interpolated()
        return float(np.interp(spread, rising, _FINE_SHARES))

    def _interpolated(self) -> tuple[PchipInterpolator, Array]:
        return _interpolate(tuple(self.shares), tuple(self.spreads))


@functools.lru_cache(maxsize=64)
def _interpolate(shares: tuple[float, ...], spreads: tuple[float, ...]) -> tuple[PchipInterpolator, Array]:
    """Return a smooth curve through some points, and its values at `_FINE_SHARES`. Many verdicts read one curve."""
    smooth = PchipInterpolator(shares, isotonic_regression(spreads).x)
    return smooth, smooth(_FINE_SHARES) + 1e-9 * _FINE_SHARES  # rising strictly, so that it can be inverted
