"""An estimate with its interval, and the intervals of means over tapes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations
DRAWS = 20_000

Rows = NDArray[np.float64]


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


class Means:
    """The means of several figures over the same tapes, for intervals on any function of them.

    `tapes` has a row per tape and a column per figure. The means are taken as jointly normal. As in `mean_score`, each
    column gets about two more tapes at each of its `ends`, which are by default its least and greatest value.
    """

    def __init__(self, tapes: Rows, ends: tuple[float, float] | None = None) -> None:
        self.means: Rows = tapes.mean(axis=0)
        low, high = ends or (tapes.min(axis=0), tapes.max(axis=0))
        extra = Z * Z / 2
        n = len(tapes) + 2 * extra
        centre = (tapes.sum(axis=0) + extra * (low + high)) / n
        squares = (tapes - centre).T @ (tapes - centre) + np.diag(extra * ((centre - low) ** 2 + (high - centre) ** 2))
        drawn = np.random.default_rng(0).multivariate_normal(centre, squares / n**2, DRAWS, check_valid="ignore")
        self._drawn = np.clip(drawn, low, high)

    def of(self, function: Callable[[Rows], ArrayLike]) -> tuple[float, float, float]:
        """The value of a function of the means, and its interval. It is handed many rows of means at once."""
        with np.errstate(divide="ignore", invalid="ignore"):
            value, drawn = (np.asarray(function(rows), float) for rows in (self.means[None], self._drawn))
        low, high = np.quantile(np.append(drawn[np.isfinite(drawn)], value), [0.025, 0.975])
        return float(value[0]), float(min(low, value[0])), float(max(high, value[0]))

    def column(self, index: int) -> tuple[float, float, float]:
        """One of the means, and its interval."""
        return self.of(lambda means: means[:, index])


def mean_amount(amounts: ArrayLike) -> tuple[float, float | None, float | None]:
    """The mean of independent amounts, and Student's interval where they differ."""
    from scipy.special import stdtrit

    values = np.asarray(amounts, np.float64)
    mean = float(values.mean())
    if np.ptp(values) == 0:
        return mean, None, None
    reach = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))
    return mean, mean - reach, mean + reach
