"""A cheap stand-in for the marginal likelihood of drifting skills, for searching near one fitted drift."""

import functools
import math
from collections.abc import Callable

from ratings.stats.drift.chains import Chains, Drift
from ratings.stats.match_log import Array

DIFFERENCE_STEP = 1e-3  # in the log of the variance


class Likelihood:
    """The log marginal likelihood as a function of the drift, up to a constant. Its slope is right at `near`.

    The chains alone give it as if each player's opponents were known, which overstates what the results pin down. The
    true slope needs the trace of (I + A K)^-1 A dK, which is the mean of z' dK (I + A K)^-1 z over probes z with
    covariance A. The same probes with D in place of A, whose trace the chains give exactly, take out most of the noise.

    Args:
        chains: The nodes.
        near: The drift that was fitted.
        precision: The diagonal D of the information A = X' W X.
        shift: The shift of each node's likelihood.
        probes: One probe z in each row.
        by_chains: (I + D K)^-1 z for each probe.
        in_full: (I + A K)^-1 z for each probe.
    """

    def __init__(
        self,
        chains: Chains,
        near: Drift,
        precision: Array,
        shift: Array,
        probes: Array,
        by_chains: Array,
        in_full: Array,
    ) -> None:
        self._chains = chains
        self._precision = precision
        self._shift = shift
        self._probes = probes
        self._known: dict[Drift, tuple[float, float]] = {}  # each search starts and ends where another has been
        true_trace = self._trace_with(in_full.copy())(near)
        trace_by_chains = self._trace_with(by_chains.copy())(near)
        self._share = true_trace / max(trace_by_chains, 1e-300)
        self._remainder = self._trace_with(in_full - self._share * by_chains)

    def __call__(self, drift: Drift) -> float:
        """Return the log marginal likelihood of a drift."""
        fit, cost = self._fit_and_cost(drift)
        return (fit - cost) / 2

    def slopes(self, drift: Drift) -> tuple[float, float]:
        """Return the size of the skills and their degrees of freedom, which are equal at the best variance."""
        narrower = drift._replace(variance=drift.variance * math.exp(-DIFFERENCE_STEP))
        wider = drift._replace(variance=drift.variance * math.exp(DIFFERENCE_STEP))
        narrower_fit, narrower_cost = self._fit_and_cost(narrower)
        wider_fit, wider_cost = self._fit_and_cost(wider)
        return (wider_fit - narrower_fit) / (2 * DIFFERENCE_STEP), (wider_cost - narrower_cost) / (2 * DIFFERENCE_STEP)

    def _fit_and_cost(self, drift: Drift) -> tuple[float, float]:
        """Return twice what the skills gain in log likelihood, and twice what their freedom costs."""
        if drift not in self._known:
            square, log_determinant = self._chains.evidence(drift, self._precision, self._shift)
            self._known[drift] = square, self._share * log_determinant + self._remainder(drift)
        return self._known[drift]

    def _trace_with(self, solutions: Array) -> Callable[[Drift], float]:
        """Return the mean of z' K s over the probes z and their solutions s, as a function of the drift."""
        chains = self._chains
        probes = self._probes

        @functools.cache
        def product(rate: float) -> float:
            return chains.product(rate, probes, solutions)

        def trace(drift: Drift) -> float:
            return drift.variance * (drift.lasting * product(0.0) + (1 - drift.lasting) * product(drift.rate))

        return trace
