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

PRIOR_MATCHES = 10  # what the fitted model counts for beside the matches between two rungs


def _ordered_logit(lead: Array, threshold: float) -> tuple[Array, Array]:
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
        spread, low, high, _, details, _ = fit(log, run)
        if not (spread and low and high):
            why = details.get("reason", "its spread of skills cannot be told from 0, or has no upper bound")
            raise DataError(f"the pool '{name}' cannot be the reference: {why}. Give --reference a larger one.")
        posterior = Posterior(log, half_draws=False, advantage=fit.options["advantage"])
        posterior.fit((spread * LOGIT) ** 2, 1e-3)
        noise = np.random.default_rng(run.seed % 2**63).normal(size=(1 + 20_000 // log.players, log.players + 1))
        skills = (posterior.means + noise * np.sqrt(posterior.variances))[:, :-1].ravel()
        skills = (skills - skills.mean()) / skills.std() * spread * LOGIT
        return cls(skills, details["draw_threshold"] * LOGIT, np.log(high / low) / (2 * Z))

    def strengths(self, quantiles: Array) -> Array:
        skills: Array = np.quantile(self.skills, quantiles)
        return skills * float(self.skills.std() / skills.std())

    def chances(self, first: Array, second: Array) -> tuple[Array, Array]:
        return _ordered_logit(first - second, self.threshold)


@dataclass(frozen=True, eq=False)
class Ladder:
    """Players spread normally along a ladder of engines. Between two rungs, their rates of winning are interpolated."""

    heights: Array  # each rung's strength in Elo points, rising
    wins: Array  # how often the row's rung beats the column's
    width: float = 0.0

    @classmethod
    def of(cls, log: MatchLog, rung_of_player: Array) -> "Ladder":
        """The ladder that a self-play pool shows."""
        rungs = int(rung_of_player.max()) + 1
        by_rung = log._replace(players=rungs, player=rung_of_player[log.player].astype(np.int32))
        posterior = Posterior(by_rung.only(by_rung.player[::2] != by_rung.player[1::2]), False, advantage=False)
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
        """The population in which unmodified chess shows `spread`."""
        here = replace(run, scheduler=None)  # a schedule is quicker to draw than to send
        trials = here.repeat(lambda rng: Schedule(activity, rng), 2, purpose=3)

        def excess(width: float) -> float:
            shown = [method(trial.play(replace(self, width=width))(1.0), run.quick()).value or 0.0 for trial in trials]
            return float(np.mean(shown)) - spread

        span = float(np.ptp(self.heights))
        if excess(span / 2) < 0:
            raise DataError(
                f"the engines of selfplay/chess span {span:.0f} Elo points, too few to stand for human chess. "
                "Play it with a wider range of agents, drop it for the built-in ladder, or give --reference."
            )
        return replace(self, width=brentq(excess, 0, span / 2, xtol=1))

    def strengths(self, quantiles: Array) -> Array:
        heights = (self.heights[0] + self.heights[-1]) / 2 + self.width * ndtri(quantiles)
        rungs: Array = np.interp(heights, self.heights, np.arange(len(self.heights)))
        return rungs

    def chances(self, first: Array, second: Array) -> tuple[Array, Array]:
        win, loss = (
            map_coordinates(self.wins, pair, order=1, mode="nearest") for pair in ([first, second], [second, first])
        )
        return win, loss
