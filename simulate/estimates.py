"""An estimate with its interval, and the intervals of means over tapes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations


class Estimate(NamedTuple):
    """A value with its 95% interval. `details["unit"]` names what `n` counts."""

    value: float | None
    low: float | None
    high: float | None
    n: int
    details: dict[str, Any]

    @classmethod
    def undefined(cls, reason: str, n: int, unit: str) -> "Estimate":
        """No value, and why."""
        return cls(None, None, None, n, {"unit": unit, "reason": reason})


def mean_score(scores: ArrayLike, per_tape: int = 1) -> tuple[float, float, float]:
    """The mean of scores between 0 and 1, and its interval. Each run of `per_tape` scores is one observation.

    As in Agresti and Coull (1998), about two wins and two losses are added for the interval. So it has a width even
    when every tape gave the same score.
    """
    values = np.asarray(scores, np.float64)
    tape = np.arange(len(values)) // per_tape
    sizes, totals = np.bincount(tape) / per_tape, np.bincount(tape, values) / per_tape
    extra = Z * Z / 2
    n = sizes.sum() + 2 * extra
    centre = (totals.sum() + extra) / n
    squares = ((totals - centre * sizes) ** 2).sum() + extra * (centre**2 + (1 - centre) ** 2)
    reach, mean = Z * np.sqrt(squares) / n, float(values.mean())
    return mean, max(0.0, min(mean, float(centre - reach))), min(1.0, max(mean, float(centre + reach)))


def mean_amount(amounts: ArrayLike) -> tuple[float, float | None, float | None]:
    """The mean of independent amounts, and Student's interval where they differ."""
    from scipy.special import stdtrit

    values = np.asarray(amounts, np.float64)
    mean = float(values.mean())
    if np.ptp(values) == 0:
        return mean, None, None
    reach = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))
    return mean, mean - reach, mean + reach
