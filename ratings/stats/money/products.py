"""The variance of players' true mean results, from products of a player's results in different matches.

The expectation of such a product is the square of the player's true mean, whatever their variance and skew. Players are
weighted as in the likelihood of normal results and skills, which allows for their stopping according to their results.
The weights depend on the variance that is being tried. At 0 they are all equal, so in a fair game the sum of products
is a martingale: no habit, and no rule for stopping, moves its expectation.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ratings.stats.match_log import Array
from ratings.stats.money.amounts import Amounts

CLOSED = 0.1  # tables whose totals vary less than this, beside independent results, hold all their players
PERIODS = 16  # of equally many matches, each with its own strength of the field
LARGEST_SQUARE = 100  # the most that one result counts for in a player's own noise, as a multiple of the pool's noise
SAMPLED_PLAYERS = 48  # whose correlations with all the others are worked out
BLOCK = 4096  # players whose periods fit in the processor's cache
LEAST_NOISE = 1e-12  # keeps the weights finite where no player's results vary
ROUNDING = 1e-9  # a mean or an error below this many standard deviations is 0


class Terms(NamedTuple):
    """Each player's evidence for or against one trial variance of the true means."""

    excess: Array  # the sum over the players is how far the results put the variance above the one tried
    scales: Array  # a player's excess varies like this multiple of a chi-square with one degree of freedom
    weight: float  # turns the sum of the excesses into the slope of the log likelihood


class Products:
    """Each player's sums of results and of their products. At least two players must have played twice.

    Results are standardised: they are taken around the pool's mean, in units of the pool's standard deviation.

    Attributes:
        centre: The pool's mean amount.
        unit: The standard deviation of the pool's amounts.
        games: Each player's number of matches.
        openness: The variance of the matches' totals, beside that of independent results. It is 0 where the others
            lose what one player wins, and 1 against the house.
        noise: The variance of one standardised result around its player's mean.
        noise_error: The relative standard error of `noise`.
    """

    def __init__(self, amounts: Amounts) -> None:
        log = amounts.log
        self._amounts = amounts
        self.centre = float(amounts.amount.mean())
        self.unit = float(amounts.amount.std())
        self.games = log.games().astype(float)

        results = (amounts.amount - self.centre) / self.unit
        self._results = results
        self._pairs = self.games * (self.games - 1)
        self._sums = amounts.by_player(results)
        self._squares = amounts.by_player(results**2)
        self._products_of_squares = np.maximum(self._squares**2 - amounts.by_player(np.square(results**2)), 0)
        self.openness = min(float((amounts.by_match(results) ** 2).sum() / len(results)), 1.0)
        self._period_bounds = log.first_side[np.arange(PERIODS + 1) * log.matches // PERIODS]

        squared_residuals = (results - (self._sums / self.games)[log.player]) ** 2
        self.noise = max(float(squared_residuals.sum() / (self.games - 1).sum()), LEAST_NOISE)
        self.noise_error = self._noise_error(squared_residuals)
        self._own_noise = self._own_noises(np.minimum(squared_residuals, LARGEST_SQUARE * self.noise))

    def terms(self, variance: float) -> Terms:
        """Compare each player's products with what they would be if the true means had this variance."""
        games = self.games
        trust = self._trust(variance)
        share = trust / (trust @ games)  # of one of a player's results in the weighted mean
        sums = self._sums - self._owed_to_the_field(variance)
        mean = share @ sums
        squared_totals = (sums - games * mean) ** 2
        expected = self._squares - 2 * mean * self._sums + games * mean**2 + self._pairs * variance

        # The mean is fitted to the same results, so it takes up a part of each squared total.
        leverage = self.openness * share * games
        taken_by_mean = 2 * leverage * expected * (1 - 1 / games) - self.openness * self._pairs * (share**2 @ expected)

        total_weight = float(trust**2 @ self._pairs)
        weights = trust**2 / total_weight
        excess = weights * (squared_totals - expected + taken_by_mean)
        from_skill = self._pairs * (games**2 - 3 * games + 3) * variance**2
        scales = weights * (1 - leverage) * np.sqrt(self._variation_from_luck(variance, weights) + from_skill)
        return Terms(excess, scales, total_weight)

    def mean(self, variance: float) -> tuple[float, float]:
        """Return the mean of the players' true means, and its standard error, in the unit of the amounts."""
        trust = self._trust(variance)
        share = trust / (trust @ self.games)
        mean = self.centre + self.unit * float(share @ self._sums)
        if abs(mean) <= ROUNDING * self.unit:
            mean = 0.0
        # The total of closed tables is known exactly, so only the weights' departure from equality adds an error.
        uncertain_share = share - (1 - np.sqrt(self.openness)) / self.games.sum()
        error = float(np.sqrt(uncertain_share**2 @ (self._squares + self._pairs * variance)))
        if error <= ROUNDING:
            error = 0.0
        return mean, self.unit * error

    def skew(self, variance: float) -> tuple[float, float]:
        """Return the skewness of the true means and its standard error, from products of three results.

        The skewness is drawn towards 0 by a standard normal prior, which is all there is where the results say nothing.
        """
        games = self.games
        trust = self._trust(variance)
        triples = trust**3 * self._pairs * (games - 2) * variance**1.5
        if np.count_nonzero(triples) < 3:
            return 0.0, 1.0
        results = self._results - trust @ self._sums / (trust @ games)
        sums = self._amounts.by_player(results)
        squares = self._amounts.by_player(results * results)
        cubes = self._amounts.by_player(results * results * results)
        products_of_three = sums**3 - 3 * sums * squares + 2 * cubes
        terms = trust**3 * (products_of_three - 3 * variance * (games - 1) * (games - 2) * sums)
        skew = terms.sum() / triples.sum()
        observed_scatter = np.sum((terms - skew * triples) ** 2)
        normal_scatter = 6 * triples @ triples
        squared_error = max(observed_scatter, normal_scatter) / triples.sum() ** 2
        return float(skew / (1 + squared_error)), float(np.sqrt(squared_error / (1 + squared_error)))

    def scatter(self, variance: float) -> float:
        """Return how many times more the players' terms vary than they would with normal skills, and at least 1."""
        terms = self.terms(variance)
        return max(float(terms.excess.var() * len(terms.excess) / (2 * terms.scales @ terms.scales)), 1)

    def dependence(self, variance: float) -> float:
        """Return how many times more the sum of the terms varies than it would if the players were independent."""
        repeat_players = np.count_nonzero(self._pairs)
        return float(1 + self._shared_luck(self.terms(variance).scales) + self.openness / (repeat_players - 1))

    def _trust(self, variance: float) -> Array:
        """Return the weight of one result of each player.

        The weight falls with a player's volume as it does in the likelihood. At the usual volume it is the same for
        all, or else the cautious players would stand for the whole pool.
        """
        usual = self.games.mean() * variance
        trust: Array = (self._own_noise + usual) / (self._own_noise + self.games * variance) / (self.noise + usual)
        return trust

    def _variation_from_luck(self, variance: float, weights: Array) -> Array:
        """Return half the variance that luck gives to each player's sum of products.

        It goes by the players' own results, unless the pool's noise gives more. That floor allows for large results
        that are too rare to have come twice to one player.
        """
        games = self.games
        own: Array = self._products_of_squares + 2 * (games - 1) * (games - 2) * self._squares * variance
        pooled: Array = self._pairs * (1 + 2 * (games - 2) * variance)
        return own if weights**2 @ own > weights**2 @ pooled else pooled

    def _noise_error(self, squared_residuals: Array) -> float:
        """Return the noise's relative standard error, clustered by player or by match, whichever gives more."""
        by_player = self._amounts.by_player(squared_residuals) - self.noise * (self.games - 1)
        by_match = self._amounts.by_match(squared_residuals - squared_residuals.mean())
        error_of_sum = max(float(np.linalg.norm(by_player)), float(np.linalg.norm(by_match)))
        return float(error_of_sum / (self.games - 1).sum() / self.noise)

    def _own_noises(self, squared_residuals: Array) -> Array:
        """Return each player's noise, shrunk towards the pool's by as much as the difference may be luck."""
        sums = self._amounts.by_player(squared_residuals)
        usual = sums @ (self.games - 1) / self._pairs.sum()
        between_players = (sums @ sums - squared_residuals @ squared_residuals) / self._pairs.sum() - usual**2
        if between_players <= 0:
            return np.full(len(sums), self.noise)
        prior_games = 1 + squared_residuals.var() / between_players
        own: Array = (sums / squared_residuals.mean() + prior_games) / (self.games + prior_games) * self.noise
        return own

    @functools.cached_property
    def _attendance(self) -> Array:
        """The number of matches of each player (rows) in each period (columns)."""
        log = self._amounts.log
        attendance = np.empty((log.players, PERIODS), np.float32)
        for period, (start, end) in enumerate(itertools.pairwise(self._period_bounds)):
            attendance[:, period] = np.bincount(log.player[start:end], minlength=log.players)
        return attendance

    def _owed_to_the_field(self, variance: float) -> Array | float:
        """Return what each player gained from the periods in which they played.

        Once the losers have left closed tables, the rest win less. The periods' effects are fitted by generalised least
        squares, with the players' true means as random effects.
        """
        if self.openness > CLOSED or not variance:
            return 0.0
        shrinkage = variance / (self._own_noise + self.games * variance)
        normal_matrix = np.diag(np.diff(self._period_bounds).astype(float))
        right_side = np.zeros(PERIODS)
        for start in range(0, len(shrinkage), BLOCK):
            rows = slice(start, start + BLOCK)
            attendance = self._attendance[rows].astype(float)
            weighted = attendance.T * shrinkage[rows]
            normal_matrix -= weighted @ attendance
            right_side -= weighted @ self._sums[rows]
        period_effects = np.linalg.lstsq(normal_matrix, right_side)[0]
        owed: Array = self._attendance @ period_effects.astype(np.float32)
        return owed

    def _shared_luck(self, scales: Array) -> float:
        """Add up a typical player's squared correlations with the others. Two who only play each other give 1.

        The mean is over a systematic sample of players, who are drawn in proportion to their squared `scales`.
        """
        log = self._amounts.log
        cumulative = np.cumsum(scales**2)
        drawn = np.searchsorted(cumulative, (np.arange(SAMPLED_PLAYERS) + 0.5) / SAMPLED_PLAYERS * cumulative[-1])
        sampled, times_drawn = np.unique(drawn, return_counts=True)

        normalised = self._results / np.sqrt(np.maximum(self._squares, 1e-300))[log.player]
        everyone = sparse.csr_array((normalised, log.player.copy(), log.first_side.copy()), (log.matches, log.players))
        sample = everyone[:, sampled].T.tocsr()
        # Without the products of a match with itself, the square of a correlation is unbiased.
        squared_correlations = sparse.coo_array((sample @ everyone).power(2) - sample.power(2) @ everyone.power(2))

        player = sampled[squared_correlations.row]
        other = squared_correlations.col
        likeness = 2 * scales[player] * scales[other] / (scales[player] ** 2 + scales[other] ** 2)
        weights = np.where(player == other, 0, likeness * times_drawn[squared_correlations.row])
        return max(float(weights @ squared_correlations.data) / SAMPLED_PLAYERS, 0)
