"""The posterior of skills that drift: that of fixed skills, with the nodes of the chains in place of the players."""

import numpy as np

from ratings.stats.design_matrix import MOST_STEPS
from ratings.stats.drift.chains import Chains, Drift, Smoother
from ratings.stats.drift.likelihood import Likelihood
from ratings.stats.match_log import Array, MatchLog
from ratings.stats.posterior import ADVANTAGE_VARIANCE, MOST_PROBES, Posterior

PROBED_ROWS = 60_000  # a log gets as many probes as make about this many rows in all
FEW_REMATCHES = 0.1  # in other periods, for each match


class DriftingPosterior(Posterior):
    """The approximate posterior of drifting skills. `means` and `variances` are those of the nodes.

    It starts from the sites of another fit to the same log, `start`.

    With A = X' W X and D its diagonal, every system (K^-1 + A) x = b is held as the shifts y for which
    x = (K^-1 + D)^-1 y. They are what the opponents say of each node, and so hardly change with K.
    """

    def __init__(self, log: MatchLog, chains: Chains, start: Posterior, drift: Drift) -> None:
        log_of_nodes = log._replace(players=len(chains.player), player=chains.node_of_entry)
        super().__init__(log_of_nodes, half_draws=False, advantage=start.design.seated, whole_matches=True)
        self.take_sites(start)
        self.chains = chains
        self.drift = drift

        matrix = self.design.matrix
        lent_by_cell = np.repeat(self._weights, np.diff(matrix.indptr)) * self._messages
        self._lent: Array = np.bincount(matrix.indices, lent_by_cell, len(self.means))  # by a node's own sites
        self._rematches_ever: Array = start.design.rematches
        if isinstance(start, DriftingPosterior):
            self._rematches_ever = start._rematches_ever
        self._rebuild_smoother()
        self._shifts = self._solve(self._total_shifts(), self.means, 1e-4)

        rows = len(self.design.results)
        probes = int(np.clip(PROBED_ROWS // rows, 1, MOST_PROBES))
        self._probe_signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (probes, rows))
        self._from_opponents = np.zeros((probes, len(self.means)))  # what opponents add to each probe's shifts

    def fit_drift(self, drift: Drift, tolerance: float) -> None:
        """Fit the skills, the advantage and the draw threshold, to a relative error of about `tolerance`."""
        self.drift = drift
        self._set_prior(drift.variance)
        self._information = self._lent
        self._update_means()
        self._bundle_rematches()
        self._iterate(drift.variance, tolerance)

    def likelihood(self) -> Likelihood:
        """Return the marginal likelihood as a function of the drift, for use near the one that was fitted."""
        row_sd = np.sqrt(self._row_precision)
        probes = np.array([self.design.by_column(row_sd * signs) for signs in self._probe_signs])
        for probe, from_opponents in zip(probes, self._from_opponents, strict=True):
            from_opponents[:] = self._solve(probe, probe + from_opponents, 3e-3) - probe
        by_chains = self._unexplained(probes)
        in_full = by_chains + self._unexplained(self._from_opponents)
        return Likelihood(
            self.chains, self.drift, self._diagonal[:-1], self._shifts[:-1], probes[:, :-1].copy(), by_chains, in_full
        )

    def messages(self) -> tuple[Array, Array]:
        """Return the precision and the shift of the likelihood that each node's matches give it."""
        precision = self._lent[:-1]
        return precision, self._shifts[:-1] + (precision - self._diagonal[:-1]) * self.means[:-1]

    def _update_means(self) -> None:
        """Work out the means, and what is known of each node from its own sites and from the rest of its chain."""
        self._lent = self._information
        self._information = np.append(self._known_along_chains(self._lent[:-1]), self._lent[-1])
        self._rebuild_smoother()
        self._shifts = self._solve(self._total_shifts(), self._shifts, 3e-2)
        self.means = self._smooth(self._shifts)

    def _known_along_chains(self, precision: Array) -> Array:
        """Return the precision that each node gains over its prior, if the nodes' likelihoods have this precision."""
        return 1 / Smoother(self.chains, self.drift, precision).variances() - 1 / self.drift.variance

    def _bundle_rematches(self) -> None:
        """Let rematches of other periods join a bundle as far as the chains of both players carry those periods.

        A lead has twice the variance of a skill, so on it a chain forgets as if the matches were twice as telling.
        """
        same_period = self.design.rematches
        other_periods = self._rematches_ever - same_period
        if other_periods.mean() > FEW_REMATCHES:
            self._linked = same_period + other_periods * self._share_carried(self._lent[:-1])
            self._repeated = same_period + other_periods * self._share_carried(2 * self._diagonal[:-1])

    def _share_carried(self, precision: Array) -> Array:
        """For each row, return the share of the precision at its players' other nodes that reaches its own."""
        player = self.chains.player
        elsewhere = np.maximum(np.bincount(player, precision)[player] - precision, 1e-9)
        share = np.clip((self._known_along_chains(precision) - precision) / elsewhere, 0, 1).astype(np.float32)
        matrix = self.design.matrix
        first_cell = matrix.indptr[:-1]
        return np.asarray(np.minimum(share[matrix.indices[first_cell]], share[matrix.indices[first_cell + 1]]))

    def _rebuild_smoother(self) -> None:
        """Bring W, D and the smoother up to date with the sites."""
        self._row_precision = self._weights * self._precision
        self._diagonal = self.design.diagonal(self._row_precision)
        self._smoother = Smoother(self.chains, self.drift, self._diagonal[:-1])

    def _smooth(self, shifts: Array) -> Array:
        """Return (K^-1 + D)^-1 y for the shifts y of the nodes and of the advantage."""
        means = np.empty_like(shifts)
        self._smoother(shifts[:-1], out=means[:-1])
        means[-1] = shifts[-1] / (1 / ADVANTAGE_VARIANCE + self._diagonal[-1])
        return means

    def _unexplained(self, rows_of_shifts: Array) -> Array:
        """Return (I + D K)^-1 y for each row y, without the advantage."""
        return np.array([shifts - self._diagonal * self._smooth(shifts) for shifts in rows_of_shifts])[:, :-1]

    def _off_diagonal_times(self, x: Array) -> Array:
        """Return (A - D) x."""
        product = self.design.times(self._row_precision, x)
        product -= self._diagonal * x
        return product

    def _solve(self, b: Array, guess: Array, tolerance: float) -> Array:
        """Return the shifts that solve (K^-1 + A) x = b, starting from the shifts `guess`.

        This is conjugate gradients with the smoother as preconditioner. It works on the shifts, and so needs no K^-1.
        """
        shifts = guess.copy()
        residual = b - shifts - self._off_diagonal_times(self._smooth(shifts))
        step = residual.copy()  # the search direction, as shifts
        direction = self._smooth(residual)  # and as means
        error = float(residual @ direction)
        small_enough = max(tolerance**2 * error, 1e-20)
        for _ in range(MOST_STEPS):
            if error <= small_enough:
                return shifts
            change = step + self._off_diagonal_times(direction)
            length = error / float(direction @ change)
            shifts += length * step
            residual -= length * change
            smoothed = self._smooth(residual)
            last_error = error
            error = float(residual @ smoothed)
            step *= error / last_error  # in place, as these arrays may be long
            step += residual
            direction *= error / last_error
            direction += smoothed
        self.converged = False
        return shifts
