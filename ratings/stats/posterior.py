"""The players' skills given their results, for a given spread of skills, by expectation propagation (Minka, 2001).

Everything is on the logistic scale. Each two sides that met are a *site*: their result is replaced by a normal
likelihood on their lead, chosen to match the moments of the true one given what the other matches say (the *cavity*).
A normal likelihood is held as its *precision* and its *shift*, which is the precision times the mean. The skills' means
then solve a linear system exactly. Their variances are passed along from site to site, with all the rematches of two
players as one bundle.

Under Plackett-Luce any two sides of a larger match follow Bradley-Terry, but pairs that share a side are correlated.
So each of them counts 1 / (1 + (n - 2) r), where r is the correlation of their residuals in this log.
That is enough where a skill rests on many matches. Where it may rest on few, as when skills drift or matches are very
large, a pair's cavity leaves out its *whole match*, whose other pairs would otherwise give its result away.
"""

import functools
import math

import numpy as np

from ratings.stats.design_matrix import Design
from ratings.stats.match_log import ALL_PAIRS, Array, MatchLog
from ratings.stats.propagation import Beliefs, SiteRows, Sites, sweep

ADVANTAGE_VARIANCE = 4.0  # a prior of 350 Elo points, which only matters when one seat always wins
MOST_SWEEPS = 300
LEAST_DAMPING = 0.3
EXACT_PLAYERS = 350  # above this, a trace is estimated from random probes and not from an inverse
PROBED_ROWS = 400_000  # a log gets as many probes as make about this many rows in all
MOST_PROBES = 8


class Posterior:
    """The approximate posterior of fixed skills. It keeps its sites, so that each fit starts from the one before.

    Args:
        log: The matches.
        half_draws: Whether a draw counts as half a win. Otherwise a threshold for draws is fitted.
        advantage: Whether to fit an advantage for the first seat.
        whole_matches: Whether a cavity leaves out its whole match wherever there are more than two sides. Otherwise it
            does so only in a log with very large matches.
    """

    def __init__(self, log: MatchLog, half_draws: bool, advantage: bool, whole_matches: bool = False) -> None:
        design = Design(log, advantage)
        rows = len(design.results)
        columns = log.players + 1
        most_sides_for_pairs = 2 if whole_matches else ALL_PAIRS

        self.design = design
        self.whole_matches = bool(np.diff(log.first_side).max() > most_sides_for_pairs)
        self.means = np.zeros(columns)  # the players' skills, and then the advantage
        self.threshold = 0.0 if half_draws else _threshold_among_equals(design)
        self.converged = True

        self._sides = len(log.place)
        self._linked = design.rematches
        self._repeated = design.rematches
        self._correlation = 1 / 3
        self._weights = self._pair_weights()
        self._shift = np.zeros(rows)
        self._precision = np.zeros(rows)
        self._residual = np.zeros(rows)
        self._messages = np.zeros(design.matrix.nnz, np.float32)
        self._information: Array = np.zeros(columns)
        self._prior = np.zeros(columns)

    @property
    def variances(self) -> Array:
        """The posterior variance of each player's skill, and last that of the advantage."""
        return 1 / (self._prior + self._information)

    def fit(self, variance: float, tolerance: float) -> None:
        """Fit the skills, the advantage and the draw threshold, to a relative error of about `tolerance`."""
        self._set_prior(variance)
        self._iterate(variance, tolerance)

    def take_sites(self, other: "Posterior") -> None:
        """Start from the sites of another fit to the same matches."""
        self._shift = other._shift.copy()
        self._precision = other._precision.copy()
        self._messages = other._messages.copy()
        self._weights = other._weights
        self.threshold = other.threshold
        self.converged = other.converged

    def freedom(self) -> float:
        """Return how many of the skills the results pin down: the trace of (prior + information)^-1 information.

        The variances that sites pass along would overstate it, badly so where players stay in small groups.
        """
        design = self.design
        weights = self._weights * self._precision
        if design.players <= EXACT_PLAYERS:
            information = design.dense(weights)
            pinned = np.linalg.solve(information + np.diag(self._prior), information)
            return float(np.trace(pinned[:-1, :-1]))
        for probe, solution in self._probes:
            solution[:], _ = design.solve(self._prior, weights, design.times(weights, probe), solution, 1e-3)
        return float(np.mean([probe @ solution for probe, solution in self._probes]))

    @functools.cached_property
    def _probes(self) -> list[tuple[Array, Array]]:
        """Random vectors for estimating a trace, each with its last solution."""
        count = int(np.clip(PROBED_ROWS // len(self._shift), 1, MOST_PROBES))
        columns = len(self.means)
        probes = np.random.default_rng(0).choice([-1.0, 1.0], (count, columns))
        probes[:, -1] = 0  # the advantage is no skill
        return [(probe, np.zeros(columns)) for probe in probes]

    def _set_prior(self, variance: float) -> None:
        self._prior = np.append(np.full(self.design.players, 1 / variance), 1 / ADVANTAGE_VARIANCE)

    def _iterate(self, variance: float, tolerance: float) -> None:
        """Sweep until the skills settle, with more damping whenever a step is longer than the last."""
        damping = 1.0
        last_step = np.inf
        for done in range(MOST_SWEEPS):
            old_means = self.means
            old_threshold = self.threshold
            self._sweep(damping)
            size = max(float(np.linalg.norm(self.means[:-1])), 1e-9 * variance)
            skills_moved = float(np.linalg.norm((self.means - old_means)[:-1])) / size
            step = max(skills_moved, abs(self.threshold - old_threshold))
            still_to_come = step / (1 - min(step / last_step, 0.95))  # if the steps go on shrinking at this rate
            if done > 0 and still_to_come < tolerance * damping:
                return
            if done > 2 and step > last_step:
                damping = max(LEAST_DAMPING, 0.7 * damping)
            last_step = max(step, 1e-300)
        self.converged = False

    def _sweep(self, damping: float) -> None:
        """Update every site, then the draw threshold and the pairs' weights, and then the means."""
        design = self.design
        rows = SiteRows(
            *design.cells,
            design.results,
            design.sides,
            design.first,
            design.second,
            self._weights,
            self._linked,
            self._repeated,
        )
        beliefs = Beliefs(self.means, self._prior, self._information, *self._pulls_and_loads())
        sites = Sites(self._shift, self._precision, self._residual, self._messages)
        self._information, slope, curvature = sweep(rows, beliefs, sites, self.threshold, damping)
        if self.threshold > 0:
            newton_step = slope / max(curvature, 1e-9)
            self.threshold += damping * float(np.clip(newton_step, -self.threshold / 2, 1))
        if design.sides.max() > 2:
            self._correlation = self._residual_correlation()
            self._weights = self._pair_weights()
        self._update_means()

    def _pulls_and_loads(self) -> tuple[Array, Array]:
        """Return each side's pull on its strength and its pairs' precision, if cavities leave out whole matches."""
        if not self.whole_matches:
            return np.zeros(0), np.zeros(0)
        design = self.design
        pulls = self._weights * (self._shift - self._precision * (design.matrix @ self.means))
        loads = self._weights * self._precision
        return (
            np.bincount(design.first, pulls, self._sides) - np.bincount(design.second, pulls, self._sides),
            np.bincount(design.first, loads, self._sides) + np.bincount(design.second, loads, self._sides),
        )

    def _update_means(self) -> None:
        """Work out the means from the sites."""
        weights = self._weights * self._precision
        self.means, solved = self.design.solve(self._prior, weights, self._total_shifts(), self.means, 1e-2)
        self.converged &= solved

    def _total_shifts(self) -> Array:
        """Sum the sites' shifts for each column."""
        return self.design.by_column(self._weights * self._shift)

    def _pair_weights(self) -> Array:
        """Return how much each row counts, which is less than 1 in a match of more than two sides."""
        weights: Array = 1 / (1 + (self.design.sides - 2) * self._correlation)
        return weights

    def _residual_correlation(self) -> float:
        """Estimate the correlation between the residuals of two pairs that share a side."""
        design = self.design
        residual = self._residual
        by_side = np.bincount(design.first, residual, self._sides) - np.bincount(design.second, residual, self._sides)
        shared = by_side @ by_side - 2 * residual @ residual
        return float(np.clip(shared / max(2 * (design.sides - 2) @ residual**2, 1e-300), 0, 1))


def _threshold_among_equals(design: Design) -> float:
    """Return the threshold at which equal players would draw as often as the log's two-sided matches are drawn."""
    draw_rate = (design.results == 0.5).sum() / max((design.sides == 2).sum(), 1)
    return math.log((1 + draw_rate) / max(1 - draw_rate, 1e-6))
