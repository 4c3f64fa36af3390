"""An estimate with its 95% interval, and the intervals of means over tapes.

A tape is one sequence of random numbers for the dice and deals. Matches that share a tape (common random numbers) are
not independent, so each tape counts as one observation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations
EXTRA = Z * Z / 2  # the wins, and the losses, that Agresti and Coull's interval adds to the observed ones
DRAWS = 20_000  # the size of a random sample from which an interval is read

Rows = NDArray[np.float64]


@dataclass(frozen=True)
class Caution:
    """A reason to doubt a figure, with the next step for the user.

    `rules_out` names the verdicts that cannot be given in spite of it. A flaw that narrows a spread rules out "chance",
    one that widens it rules out "skill", and a mere remark rules out neither.
    """

    text: str
    rules_out: tuple[Literal["skill", "chance"], ...] = ()


class Estimate(NamedTuple):
    """A value with its 95% interval, from `n` observations.

    `details` holds the measure's side figures. Two of its keys mean the same for all measures: `unit` says what `n`
    counts, and `reason` says why there is no value.
    """

    value: float | None
    low: float | None
    high: float | None
    n: int
    details: dict[str, Any]
    cautions: tuple[Caution, ...] = ()

    @classmethod
    def undefined(cls, reason: str, n: int, unit: str) -> "Estimate":
        """Make an estimate that has no value, for the given reason."""
        return cls(None, None, None, n, {"unit": unit, "reason": reason})

    @classmethod
    def exactly(cls, value: float) -> "Estimate":
        """Make an estimate of a value that is known without any matches."""
        return cls(value, value, value, 0, {"unit": "matches", "exact": True})

    @property
    def reason(self) -> str | None:
        """The reason why there is no value, or None."""
        return self.details.get("reason")

    def noting(self, **details: Any) -> "Estimate":
        """Return a copy with these details added."""
        return self._replace(details=self.details | details)

    def warned(self, *cautions: Caution) -> "Estimate":
        """Return a copy with these cautions after its own."""
        return self._replace(cautions=(*self.cautions, *cautions))


def mean_score(scores: ArrayLike, per_tape: int = 1) -> tuple[float, float, float]:
    """Return the mean of scores between 0 and 1, and its interval. Each run of `per_tape` scores is one observation.

    As in Agresti and Coull (1998), about two wins and two losses are added for the interval. So it has a width even
    when every tape gave the same score.
    """
    values = np.asarray(scores, np.float64)
    tape = np.arange(len(values)) // per_tape
    sizes = np.bincount(tape) / per_tape
    totals = np.bincount(tape, values) / per_tape

    def squares(centre: float) -> float:
        return float(((totals - centre * sizes) ** 2).sum())

    return score_interval(float(values.mean()), totals.sum(), sizes.sum(), squares)


def score_interval(
    mean: float, total: float, tapes: float, squares: Callable[[float], float]
) -> tuple[float, float, float]:
    """Return a mean score with its Agresti-Coull interval, from sums over the tapes.

    `total` is the sum of the tapes' mean scores, and `squares` gives the sum of their squared distances from a centre.
    """
    n = tapes + 2 * EXTRA
    centre = (total + EXTRA) / n
    half_width = Z * np.sqrt(squares(centre) + EXTRA * (centre**2 + (1 - centre) ** 2)) / n
    low = min(mean, float(centre - half_width))
    high = max(mean, float(centre + half_width))
    return mean, max(0.0, low), min(1.0, high)


class Means:
    """The means of several figures over the same tapes, for intervals on any function of them.

    `tapes` has a row per tape and a column per figure. The means are taken as jointly normal. As in `mean_score`, about
    two more tapes are added at each of the `ends`, which are by default each column's least and greatest value. The
    columns share their pull by how much each bears on the function. Given to each in full, it would add up over the
    columns while their errors cancel, and draw the interval away from the truth.
    """

    def __init__(self, tapes: Rows, ends: tuple[float, float] | None = None) -> None:
        self.means: Rows = tapes.mean(axis=0)
        self._tapes = tapes
        self._ends: tuple[Any, Any] = ends or (tapes.min(axis=0), tapes.max(axis=0))

    @np.errstate(divide="ignore", invalid="ignore")
    def of(self, function: Callable[[Rows], ArrayLike]) -> tuple[float, float, float]:
        """Return the value of a function of the means, and its interval. The function gets many rows at once."""
        value = np.asarray(function(self.means[None]), float)
        drawn = np.asarray(function(self._draws(function)), float)
        low, high = np.quantile(np.append(drawn[np.isfinite(drawn)], value), [0.025, 0.975])
        return float(value[0]), float(min(low, value[0])), float(max(high, value[0]))

    def _draws(self, function: Callable[[Rows], ArrayLike]) -> Rows:
        """Sample the means from their joint normal distribution, one row for each draw."""
        low, high = self._ends
        ones = np.ones_like(self.means)
        inside, _ = self._centre(ones)
        steps = np.diag(1e-4 * (high - low) * ones)
        influence = np.subtract(function(inside + steps), function(inside - steps)) ** 2
        if 0 < influence.sum() < np.inf:
            centre, n = self._centre(influence / influence.sum())
        else:
            centre, n = self._centre(ones)
        squares = (self._tapes - centre).T @ (self._tapes - centre)
        squares += np.diag(EXTRA * ((centre - low) ** 2 + (high - centre) ** 2))
        rng = np.random.default_rng(0)
        return np.clip(
            rng.multivariate_normal(centre, squares / np.outer(n, n), DRAWS, check_valid="ignore"), low, high
        )

    def _centre(self, shares: Rows) -> tuple[Rows, Rows]:
        """Return each column's mean and number of tapes, once the column has its share of the added tapes."""
        n = len(self._tapes) + 2 * EXTRA * shares
        return (self._tapes.sum(axis=0) + EXTRA * shares * sum(self._ends)) / n, n

    def column(self, index: int) -> tuple[float, float, float]:
        """Return the mean of one column, and its interval."""
        return self.of(lambda means: means[:, index])


def mean_amount(amounts: ArrayLike) -> tuple[float, float | None, float | None]:
    """Return the mean of independent amounts with Student's interval, or with none if they are all the same."""
    values = np.asarray(amounts, np.float64)
    mean = float(values.mean())
    if np.ptp(values) == 0:
        return mean, None, None
    return student_interval(mean, values.std(ddof=1), len(values))


def student_interval(mean: float, deviation: float, n: int) -> tuple[float, float, float]:
    """Return the mean of `n` amounts that have this standard deviation, with Student's interval."""
    from scipy.special import stdtrit

    half_width = float(stdtrit(n - 1, 0.975) * deviation / np.sqrt(n))
    return mean, mean - half_width, mean + half_width


def newcombe_difference(
    first: tuple[float, float, float],
    second: tuple[float, float, float],
    correlation: float = 0.0,
    stretch: float = 1.0,
) -> tuple[float, float, float]:
    """Return the first estimate less the second, with Newcombe's (1998) interval, which keeps their skew.

    Args:
        first: a value, and the low and high ends of its interval.
        second: the value to subtract, and the ends of its interval.
        correlation: the correlation of the two errors, 0 for independent estimates.
        stretch: a factor that widens the interval, for a correlation that is itself an estimate.
    """

    def combined(one: float, other: float) -> float:
        return stretch * float(np.sqrt(one * one + other * other - 2 * correlation * one * other))

    first_value, first_low, first_high = first
    second_value, second_low, second_high = second
    gap = first_value - second_value
    below = combined(first_value - first_low, second_high - second_value)
    above = combined(first_high - first_value, second_value - second_low)
    return gap, gap - below, gap + above
