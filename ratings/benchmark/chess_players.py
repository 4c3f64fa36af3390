"""Where the players of x%-chess come from: a reference pool, or a ladder of engines."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from ratings.benchmark.diluted_chess import Activity, Schedule
from ratings.common.run import Run
from ratings.errors import DataError
from ratings.methods import Method
from ratings.stats.match_log import LOGIT, Array, MatchLog
from ratings.stats.posterior import Posterior
from simulate.estimates import Z

SAMPLED_SKILLS = 20_000  # about this many skills are drawn for the players of a reference pool
PRIOR_MATCHES = 10  # what the fitted model counts for beside the matches between two rungs


def _ordered_logit(lead: Array, threshold: float) -> tuple[Array, Array]:
    """Return the probabilities of a win and of a loss, for a lead in skill and a threshold for draws."""
    return expit(lead - threshold), expit(-lead - threshold)


@dataclass(frozen=True, eq=False)
class FittedChess:
    """Players like those of a reference pool, on the logistic scale. `error` is the relative one of their spread."""

    skills: Array
    threshold: float
    error: float

    @classmethod
    def to(cls, log: MatchLog, name: str, run: Run, fit: Method | None = None) -> "FittedChess":
        """Fit the pool's spread, by default as `latent`, and draw each player's skill from what results say of it."""
        fit = fit or Method("latent")
        spread = fit(log, run)
        if not spread.details.get("converged", True):
            raise DataError(f"the pool '{name}' cannot be the reference: its fit did not converge. Give another one.")
        if not (spread.value and spread.low and spread.high):
            why = spread.reason or "its spread of skills cannot be told from 0, or has no upper bound"
            raise DataError(f"the pool '{name}' cannot be the reference: {why}. Give --reference a larger one.")
        posterior = Posterior(log, half_draws=False, advantage=fit.options["advantage"])
        posterior.fit((spread.value * LOGIT) ** 2, 1e-3)
        draws_each = 1 + SAMPLED_SKILLS // log.players
        noise = np.random.default_rng(run.seed % 2**63).normal(size=(draws_each, log.players + 1))
        skills = (posterior.means + noise * np.sqrt(posterior.variances))[:, :-1].ravel()
        skills = (skills - skills.mean()) / skills.std() * spread.value * LOGIT
        error = np.log(spread.high / spread.low) / (2 * Z)
        return cls(skills, spread.details["draw_threshold"] * LOGIT, error)

    def strengths(self, quantiles: Array) -> Array:
        """Return the skills at these quantiles, stretched to the spread of the whole population."""
        skills: Array = np.quantile(self.skills, quantiles)
        return skills * float(self.skills.std() / skills.std())

    def chances(self, first: Array, second: Array) -> tuple[Array, Array]:
        """Return the probabilities that the first player wins, and that the first player loses."""
        return _ordered_logit(first - second, self.threshold)


@dataclass(frozen=True, eq=False)
class Ladder:
    """Players spread normally along a ladder of engines. Between two rungs, their rates of winning are interpolated."""

    heights: Array  # each rung's strength in Elo points, rising
    wins: Array  # how often the row's rung beats the column's
    width: float = 0.0  # the standard deviation of the players' heights

    @classmethod
    def of(cls, log: MatchLog, rung_of_player: Array) -> "Ladder":
        """Fit a ladder to a self-play pool, given the engine that each player stands for."""
        rungs = int(rung_of_player.max()) + 1
        by_rung = log._replace(players=rungs, player=rung_of_player[log.player].astype(np.int32))
        between_rungs = by_rung.only(by_rung.player[::2] != by_rung.player[1::2])
        posterior = Posterior(between_rungs, half_draws=False, advantage=False)
        posterior.fit((1000 * LOGIT) ** 2, 1e-3)
        heights = posterior.means[:-1]
        won, met = np.zeros((2, rungs, rungs))
        for own, other in ((0, 1), (1, 0)):
            pair = (by_rung.player[own::2], by_rung.player[other::2])
            np.add.at(won, pair, log.place[own::2] < log.place[other::2])
            np.add.at(met, pair, 1)
        modelled, _ = _ordered_logit(heights[:, None] - heights, posterior.threshold)
        order = np.argsort(heights)
        wins = (won + PRIOR_MATCHES * modelled) / (met + PRIOR_MATCHES)
        return cls(heights[order] / LOGIT, wins[np.ix_(order, order)])

    def as_wide_as(self, spread: float, method: Method, activity: Activity, run: Run) -> "Ladder":
        """Return the ladder with the width at which unmodified chess shows `spread`, by this method and activity."""
        here = replace(run, scheduler=None)  # a schedule is quicker to draw than to send
        trials = here.repeat(lambda rng: Schedule(activity, rng), 2, purpose=3)

        def excess(width: float) -> float:
            players = replace(self, width=width)
            logs = [trial.play(players)(1.0) for trial in trials]
            shown = [method(log, run.quick()).value or 0.0 for log in logs]
            return float(np.mean(shown)) - spread

        span = float(np.ptp(self.heights))
        if excess(span / 2) < 0:
            raise DataError(
                f"the engines of selfplay/chess span {span:.0f} Elo points, too few to stand for human chess. "
                "Play it with a wider range of agents, drop it for the built-in ladder, or give --reference."
            )
        return replace(self, width=brentq(excess, 0, span / 2, xtol=1))

    def strengths(self, quantiles: Array) -> Array:
        """Return the places on the ladder, as fractional rungs, of the players at these quantiles."""
        heights = (self.heights[0] + self.heights[-1]) / 2 + self.width * ndtri(quantiles)
        rungs: Array = np.interp(heights, self.heights, np.arange(len(self.heights)))
        return rungs

    def chances(self, first: Array, second: Array) -> tuple[Array, Array]:
        """Return the probabilities that the first player wins, and that the first player loses."""
        win = map_coordinates(self.wins, [first, second], order=1, mode="nearest")
        loss = map_coordinates(self.wins, [second, first], order=1, mode="nearest")
        return win, loss
