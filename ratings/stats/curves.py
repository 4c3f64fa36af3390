"""Reading a share of skill off a simulated curve of spreads."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import isotonic_regression

from ratings.stats.match_log import Array


class Curve(NamedTuple):
    """The spread at several shares of skill from 0 to 1. It should rise; noise that makes it dip is averaged out."""

    shares: Array
    spreads: Array

    def at(self, share: float) -> float:
        """Return the spread at a share of skill."""
        return float(self._smooth()(share))

    def share_of(self, spread: float) -> float:
        """Return the share that gives `spread`: 0 at or below the curve, and 1 above it."""
        fine = np.linspace(0, 1, 2001)
        rising = self._smooth()(fine) + 1e-9 * fine  # strictly, so that it can be inverted
        return float(np.interp(spread, rising, fine))

    def _smooth(self) -> PchipInterpolator:
        return PchipInterpolator(self.shares, isotonic_regression(self.spreads).x)
