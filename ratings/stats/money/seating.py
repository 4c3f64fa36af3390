"""The variance of skills where tables are sorted by strength, so that mean results hide most of it.

At a closed table a player can expect their own skill less the mean skill of their opponents. Among equals that is near
0 for all, but the few matches between the levels still show the gaps. Skills are fitted to the totals by least squares.
What luck adds to their variance is found by fitting them again with each match's results given a random sign, and is
taken out, much as in Kline, Saggio and Sølvsten, "Leave-out estimation of variance components" (Econometrica 88, 2020).
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Legendre
from scipy.integrate import cumulative_trapezoid
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import stdtrit

from ratings.stats.match_log import Array
from ratings.stats.money.amounts import Amounts
from ratings.stats.money.interval import Interval
from simulate.estimates import Z

FIRST_DRAWS = 2  # of random signs; they are enough to see that most pools hide nothing
DRAWS = 24
LARGE_POOL = 1_000_000  # results, above which fewer draws must do
DRAWS_IF_LARGE = 8
TREND_DEGREE = 4  # of the polynomial in time that the strength of the field follows
TOLERANCE = 1e-4  # of the conjugate gradients, relative to the totals
MOST_ITERATIONS = 500
NEGLIGIBLE = 0.1  # a hidden variance below this share of the apparent one is ignored
CLEARLY_HIDDEN = 2.5  # standard errors
FAR_BEYOND = 3  # a variance that may be hidden counts if it is this many times the apparent one's half-width
FOLLOWS_RESULTS = 2.33  # standard errors
LEAST_EFFECT = 0.003  # of luck on the seating: a fair ladder gives about 0.04, and losers who quit 0.001
QUITTING = 2.0  # standard errors
LIKELIHOOD_POINTS = 8  # trial variances, between which the likelihood is interpolated
LIKELIHOOD_DROP = 2.5  # at the lower end; it is above the usual 1.92, as the draws add an error


class _Fitted(NamedTuple):
    """Each player's total, and the skills that explain the totals."""

    totals: Array
    skills: Array
    field: Array  # the mean skill of all who played while this player did


class _Tables:
    """The linear model of closed tables, whose matrix turns the players' skills into their expected totals."""

    def __init__(self, amounts: Amounts) -> None:
        seats = amounts.seats()
        self.amounts = amounts
        self.games = amounts.log.games()
        self.results = amounts.amount - np.repeat(amounts.by_match(amounts.amount) / seats, seats)
        self.converged = True
        self.draws = DRAWS if len(self.results) <= LARGE_POOL else DRAWS_IF_LARGE
        self._results = amounts.by_match_and_player(self.results)
        self._present = amounts.by_match_and_player(np.ones(len(self.results)))
        self._per_opponent = 1 / (seats - 1)
        self._diagonal = self._present.T @ (seats * self._per_opponent)
        self._trends = self._exposure_to_trends()

    def expected_totals(self, skills: Array) -> Array:
        """Return what each player can expect to win in all their matches."""
        totals: Array = self._diagonal * skills - self._present.T @ (self._per_opponent * (self._present @ skills))
        return totals

    def fit(self, ridge: float = 0.0) -> _Fitted:
        """Fit skills to the results. A `ridge` of noise / variance gives their means under a normal prior."""
        return self._solve(self.amounts.by_player(self.results), ridge)

    def fits_to_luck(self, ridge: float = 0.0) -> Iterator[_Fitted]:
        """Yield fits to the results with a random sign for each match. The signs are the same in every call."""
        rng = np.random.default_rng(0)
        for _ in range(self.draws):
            signs = rng.choice([-1.0, 1.0], self.amounts.log.matches)
            yield self._solve(self._results.T @ signs, ridge)

    def gain(self, first: _Fitted, second: _Fitted) -> float:
        """Return the covariance of two fits' skills less that of their mean results, with players weighted by games.

        Skills are taken beside the field of their time. Where losers quit, least squares take the luck of those who
        stay for a trend in the field, and `Products` has already allowed for the true trend.
        """
        of_skills = self.games @ ((first.skills - first.field) * (second.skills - second.field))
        of_means = first.totals @ (second.totals / self.games)
        return float((of_skills - of_means) / self.games.sum())

    def _exposure_to_trends(self) -> Array:
        """Add up Legendre's polynomials in time (rows) over each player's matches (columns).

        They are orthonormal over the entries, so each one's part in a trend is a plain sum. A log without dates may
        list one level of tables after another, so it is given no trend unless staying depends on results.
        """
        log = self.amounts.log
        if np.isnan(log.day).all() and not self._staying_depends_on_results():
            return np.zeros((0, log.players))
        time = (2.0 * log.first_side[:-1] + self.amounts.seats()) / len(self.results) - 1
        curves = (Legendre.basis(degree)(time) * math.sqrt(2 * degree + 1) for degree in range(1, TREND_DEGREE + 1))
        return np.array([self._present.T @ curve for curve in curves])

    def _staying_depends_on_results(self) -> bool:
        """Return whether the players' numbers of matches are correlated with their standardised totals."""
        volume = np.log(self.games)
        terms = (volume - volume.mean()) * self.amounts.by_player(self.results) / np.sqrt(self.games)
        return bool(abs(terms.sum()) > QUITTING * np.linalg.norm(terms))

    def _solve(self, totals: Array, ridge: float) -> _Fitted:
        shape = (len(totals), len(totals))
        matrix = LinearOperator(shape, lambda skills: self.expected_totals(skills) + ridge * skills, dtype=float)
        preconditioner = LinearOperator(shape, lambda values: values / (self.games + ridge), dtype=float)
        # Totals that cancel leave only rounding errors, which no skills explain.
        rounding = 1e-9 * float(np.linalg.norm(self.results))
        skills, failure = cg(matrix, totals, rtol=TOLERANCE, atol=rounding, maxiter=MOST_ITERATIONS, M=preconditioner)
        if failure:
            self.converged = False
        field = (self._trends @ skills) @ self._trends / len(self.results) / self.games
        return _Fitted(totals, skills, field)


def against_the_whole_pool(amounts: Amounts, apparent: Interval) -> Interval | None:
    """Measure the variance that true means would have at random tables, or return None if the seating hides nothing.

    Args:
        amounts: The results of closed tables, in the order of play.
        apparent: The variance of the true means against the opponents that the players met.
    """
    seats = amounts.seats()
    if seats.max() < 2 or math.isinf(apparent.high):
        return None
    if seats.min() < 2:
        amounts = amounts.only(np.repeat(seats > 1, seats))
    tables = _Tables(amounts)
    fitted = tables.fit()
    hidden = _hidden_variance(tables, fitted, apparent)
    if hidden is None:
        return None
    variance = _added(apparent, hidden, tables.games)
    if _seating_follows_results(tables, fitted.skills):
        variance = _by_likelihood(tables, apparent, variance.high)
    if not tables.converged:
        return Interval(variance.value, apparent.low, math.inf)
    return variance


def _hidden_variance(tables: _Tables, fitted: _Fitted, apparent: Interval) -> Interval | None:
    """Measure how much more the skills vary than the true mean results, or return None if that cannot matter."""
    half_width = apparent.high - apparent.value
    negligible = max(NEGLIGIBLE * apparent.value, half_width / 2)
    gain = tables.gain(fitted, fitted)
    draws = ((tables.gain(luck, luck), 2 * tables.gain(fitted, luck)) for luck in tables.fits_to_luck())
    first_draws = list(itertools.islice(draws, FIRST_DRAWS))
    if np.ptp([gain, *(of_luck for of_luck, _ in first_draws)]) < negligible:
        return None
    of_luck, of_skill_and_luck = np.array([*first_draws, *draws]).T

    # The fitted skills hold luck too, which the products of skill and luck count twice.
    null_error = of_luck.std(ddof=1) * math.sqrt(1 + 1 / tables.draws)
    error = math.sqrt(max(np.mean(of_skill_and_luck**2) - null_error**2, null_error**2))
    hidden = Interval.of_variance(float(gain - of_luck.mean()), float(stdtrit(tables.draws - 1, 0.975) * error))
    is_shown = hidden.value > max(CLEARLY_HIDDEN * null_error, negligible)
    may_be_large = hidden.high > max(FAR_BEYOND * half_width, negligible)
    return hidden if is_shown or may_be_large else None


def _added(apparent: Interval, hidden: Interval, games: Array) -> Interval:
    """Add the hidden variance to the apparent one. Who happened to play is a further error in the hidden part."""
    effective_players = 1 / np.sum((games / games.sum()) ** 2)
    sampled = Interval.of_variance(hidden.value, Z * hidden.value * math.sqrt(2 / (effective_players - 1)))
    value = apparent.value + hidden.value
    down = math.hypot(apparent.value - apparent.low + sampled.value - sampled.low, hidden.value - hidden.low)
    up = math.hypot(apparent.high - apparent.value + sampled.high - sampled.value, hidden.high - hidden.value)
    low = max(value - down, apparent.low) if hidden.low else apparent.low
    return Interval(value, low, value + up)


def _seating_follows_results(tables: _Tables, skills: Array) -> bool:
    """Return whether players meet stronger opponents after good luck than before it, as on a ladder.

    Least squares would then take the luck that moved a player up for skill, even in a fair game.
    """
    amounts = tables.amounts
    player = amounts.log.player
    opponents = amounts.of_opponents(skills)
    luck = amounts.careers(tables.results - skills[player] + opponents)
    opponents -= (amounts.by_player(opponents) / tables.games)[player]
    # Luck that was carried over from earlier players is a constant for this one, which the centred opponents cancel.
    luck_so_far = np.cumsum(luck.data) - luck.data / 2
    by_player = np.add.reduceat(luck_so_far * amounts.careers(opponents).data, luck.indptr[:-1])
    is_shown = by_player.sum() > FOLLOWS_RESULTS * by_player.std(ddof=1) * math.sqrt(len(by_player))
    effect = np.sum(by_player / tables.games) / (tables.games @ skills**2)
    return bool(is_shown and effect > LEAST_EFFECT)


def _by_likelihood(tables: _Tables, apparent: Interval, high: float) -> Interval:
    """Estimate the variance by the marginal likelihood of normal skills, which no seating by past results can bias.

    The seating may also rest on what is known of the players from elsewhere, and then this reads low. So the upper end
    stays at `high`, which is that of least squares.
    """
    least = (apparent.high - apparent.value) / 8
    trials = np.geomspace(least, high, LIKELIHOOD_POINTS)
    estimates, information = np.array([_scoring_step(tables, variance) for variance in trials]).T
    variances = np.append(0, np.geomspace(least / 10, high, 2000))
    place = np.log(np.maximum(variances, least))
    excess = np.interp(place, np.log(trials), estimates) - variances
    slope = excess * np.exp(np.interp(place, np.log(trials), np.log(information)))
    log_likelihood = cumulative_trapezoid(slope, variances, initial=0)
    value = variances[np.argmax(log_likelihood)]
    low = variances[log_likelihood >= log_likelihood.max() - LIKELIHOOD_DROP][0]
    return Interval(max(float(value), apparent.value), max(float(low), apparent.low), high)


def _scoring_step(tables: _Tables, variance: float) -> tuple[float, float]:
    """Return the variance that one step of Fisher scoring leads to from this one, and the Fisher information here."""
    noise = float(np.mean(tables.results**2))
    ridge = noise / variance
    skills = tables.fit(ridge).skills
    from_luck = 0.0
    squared_reliabilities = 0.0
    for luck in tables.fits_to_luck(ridge):
        from_luck += luck.skills @ luck.skills / tables.draws
        squared_reliabilities += luck.skills @ tables.expected_totals(luck.skills) / noise / tables.draws
    return float((skills @ skills - from_luck) / squared_reliabilities), squared_reliabilities / (2 * variance**2)
