"""Choosing how skills drift, and the marginal likelihood of their spread with the drift at its best.

There are three models: fixed skills, skills that fade wholly, and skills with a lasting and a fading part. Each is
taken over the one before only if it gains DROP in log likelihood, so that luck is seldom read as change.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ratings.stats.drift.chains import Chains, Drift
from ratings.stats.drift.posterior import DriftingPosterior
from ratings.stats.match_log import Array, MatchLog
from ratings.stats.posterior import Posterior
from ratings.stats.profile import DROP, MOST_STEPS, Point, Profile

NEAR = 0.12  # a change in the log of the variance that leaves the best rate about where it was
TRUSTED_MOVE = 1.0  # how far the variance may move along the profile's axis on the strength of one fit
SHORTEST_STRIDE = 0.1  # as a share of a proposed step


class _Proposal(NamedTuple):
    """The best drift by the last fit, whether its model has a lasting part, and its gain in log likelihood."""

    drift: Drift
    lasts: bool
    gain: float


class DriftProfile(Profile):
    """The marginal likelihood of the spread of drifting skills.

    It starts from the `fixed` profile of the same log, whose last fit must have been at its `peak`.

    Attributes:
        drift: The drift of the last fit.
        gain: About how much the log likelihood rises if skills may change, less `DROP` if that takes a lasting part.
    """

    posterior: DriftingPosterior

    def __init__(self, log: MatchLog, fixed: Profile, peak: Point) -> None:
        has_larger_matches = len(log.place) > 2 * log.matches
        if has_larger_matches and not fixed.posterior.whole_matches:  # the error of that fit would pass for change
            half_draws = fixed.posterior.threshold == 0
            fixed = Profile(log, Posterior(log, half_draws, fixed.posterior.design.seated, whole_matches=True))
            peak = fixed.peak(peak.at)
        self.drift = Drift(fixed.variance(peak.at))
        super().__init__(log, DriftingPosterior(log, Chains(log), fixed.posterior, self.drift))
        self._log = log
        # Gains that are not worth another fit. On a large log they are a very small change in the spread.
        self._small_gain = float(np.clip(len(log.player) / 2e6, 0.05, 0.5))
        self._negligible = self._small_gain / 10
        self._likelihood = self.posterior.likelihood()
        self._lasts = False
        self._proposal = self._propose()
        self.gain = self._proposal.gain

    @property
    def changes(self) -> bool:
        """Whether the results show that skills change."""
        return self.gain > DROP

    def best(self) -> Point:
        """Settle on a model, and find its peak. `drift` is then the best one."""
        if not self.changes:
            return self.peak(self.position_of(self.drift.variance))
        self._approach()
        for _ in range(2):
            self.drift = self._proposal.drift
            self._lasts = self._proposal.lasts
            self._shorten_periods()
            peak = self.peak(self.position_of(self.drift.variance))
            self._proposal = self._propose()
            if self._proposal.lasts == self._lasts:
                break
        return peak

    def _approach(self) -> None:
        """Follow two proposals. Each falls short by a like share, so the third is extrapolated to where they lead."""
        self.drift = self._proposal.drift
        self._refit()
        first = self.position_of(self.drift.variance)
        self.drift = self._climb(self.drift, TRUSTED_MOVE, self._proposal.lasts)
        self._refit()
        second = self.position_of(self.drift.variance)
        proposal = self._propose()
        third = self.position_of(proposal.drift.variance)

        shortfall = 0.0
        if second != first:
            shortfall = float(np.clip((third - second) / (second - first), 0, 0.5))
        limit = float(np.clip(second + (third - second) / (1 - shortfall), self.bottom, self.top))
        self._proposal = proposal._replace(drift=proposal.drift._replace(variance=self.variance(limit)))

    def _fit(self, variance: float) -> tuple[float, float]:
        """Fit the skills and the best drift with this variance. Return the skills' size and degrees of freedom."""
        is_far = abs(math.log(variance / self.drift.variance)) > NEAR
        self.drift = self.drift._replace(variance=variance)
        if is_far:
            self.drift = self._best_from_afar()

        stride = 1.0
        last_change = 0.0
        for _ in range(MOST_STEPS):
            self._refit()
            fitted = self.drift
            self.drift = self._climb(fitted, 0.0, self._lasts)
            size, freedom = self._likelihood.slopes(self.drift)
            distance_from_peak = (size - freedom) ** 2 / max(size, freedom, 1e-300)
            small_gain = self._small_gain + max(distance_from_peak / 2 - 4, 0)  # far from the peak, rough will do
            if self._likelihood(self.drift) - self._likelihood(fitted) < small_gain:
                return size, freedom

            change = self.drift.rate - fitted.rate
            if change * last_change < 0:  # the chains overshoot in small groups
                stride /= 2
            last_change = change
            if stride < SHORTEST_STRIDE:
                self.drift = fitted
                return self._likelihood.slopes(fitted)
            self.drift = Drift._make(old + stride * (new - old) for old, new in zip(fitted, self.drift, strict=True))
        self.posterior.converged = False
        return size, freedom

    def _best_from_afar(self) -> Drift:
        """Find the best drift for a variance that is far from the last one fitted."""
        chains = self.posterior.chains
        starts = [self.drift]
        if self.drift.rate < chains.slow:  # a thin pool can have a second peak
            starts.append(self.drift._replace(rate=chains.fastest / 2))
        return max((self._climb(start, 0.0, self._lasts) for start in starts), key=self._likelihood)

    def _guess_fall_rate(self, point: Point) -> float:
        """Guess a lower rate than the chains give, since results tell less once skills are fitted further apart."""
        step = self.position_of(self._climb(self.drift, TRUSTED_MOVE, self._lasts).variance) - point.at
        if step == 0:
            return 1.0
        return float(np.clip(0.7 * point.excess / step, 0.02, 1.0))

    def _shorten_periods(self) -> None:
        """Shorten the periods if skills change much within one."""
        longest = self.drift.longest_period
        if longest < 0.75 * self.posterior.chains.period:
            self.posterior = DriftingPosterior(self._log, Chains(self._log, longest), self.posterior, self.drift)

    def _refit(self) -> None:
        """Fit the skills under `drift`, and approximate the likelihood around it."""
        self.posterior.fit_drift(self.drift, max(self._tolerance, 1.5e-3))
        self._likelihood = self.posterior.likelihood()

    def _propose(self) -> _Proposal:
        """Climb from the last fit with and without a lasting part, and choose between the two."""
        current = self.drift
        chains = self.posterior.chains
        variance = max(current.variance, 0.1 * self._noise)  # at 0, nothing depends on the rate

        overall_rate = current.rate * (1 - current.lasting)
        fading = self._climb(Drift(variance, overall_rate or chains.slow), TRUSTED_MOVE, lasts=False)
        start = current
        if current.lasting == 0:
            lasting_share = 0.5 if current.rate > 0 else 0.9
            start = Drift(variance, max(current.rate, chains.fastest / 4), lasting_share)
        partly_lasting = self._climb(start, TRUSTED_MOVE, lasts=True)

        height = self._likelihood(current)
        gain_if_fading = self._likelihood(fading) - height
        gain_if_lasting = self._likelihood(partly_lasting) - height - DROP
        if gain_if_lasting > gain_if_fading:
            return _Proposal(partly_lasting, True, gain_if_lasting)
        return _Proposal(fading, False, gain_if_fading)

    def _climb(self, start: Drift, move: float, lasts: bool) -> Drift:
        """Find the best drift uphill from `start`.

        The variance may go as far as `move` along the axis. `lasts` says whether there may be a lasting part.
        """
        chains = self.posterior.chains
        at = self.position_of(start.variance)
        height = self._likelihood(start)
        scale = min(1.0, start.variance / self._noise)

        def drift_at(x: Array) -> Drift:
            position, log_rate, lasting = x
            variance = self.variance(position) if move else start.variance
            return Drift(variance, chains.slow * math.expm1(log_rate), float(lasting))

        positions = (at, at)
        if move:
            positions = (max(at - move, self.bottom), min(at + move, self.top))
        log_rates = (0.0, math.log1p(chains.fastest / chains.slow))
        lasting_shares = (0.0, 1.0 if lasts else 0.0)
        optimum = minimize(  # type: ignore[call-overload]  # the stubs lack eps
            lambda x: (height - self._likelihood(drift_at(x))) / scale,
            np.array([at, math.log1p(start.rate / chains.slow), start.lasting]),
            method="L-BFGS-B",
            bounds=[positions, log_rates, lasting_shares],
            options={"eps": 1e-6, "ftol": 1e-4, "gtol": 0.02},
        )
        return drift_at(optimum.x)
