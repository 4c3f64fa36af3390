"""The pairs of rated players in a log, and how well their ratings predict their results."""

import math
from typing import NamedTuple

import numpy as np

from ratings.stats.match_log import Array, MatchLog
from simulate.compiler.jit import entry

MOST_STEPS = 30
TOLERANCE = 1e-3  # a change in the leads, on the logistic scale, that is not worth another step
RIDGE = 0.01  # a prior precision on each coefficient, which matters only where the ratings are never wrong


class RatedPairs(NamedTuple):
    """Pairs of rated players who met, in the order of play. A pair has two *seats*, numbered 2p and 2p + 1."""

    player: Array  # per seat
    rating: Array  # per seat
    result: Array  # per pair: 1, 0.5 or 0 for the first seat
    home: Array  # per pair: 1 if the first seat has the advantage, -1 if the second has, and else 0
    match: Array  # per pair: the number of its match in the log

    def only(self, kept: Array) -> "RatedPairs":
        """Keep the pairs that a mask marks."""
        if kept.all():
            return self
        seats = np.repeat(kept, 2)
        return RatedPairs(self.player[seats], self.rating[seats], self.result[kept], self.home[kept], self.match[kept])

    def gaps(self) -> Array:
        """Return the first seat's rating less the second's, for each pair."""
        gaps: Array = self.rating[::2] - self.rating[1::2]
        return gaps


def rated_pairs(log: MatchLog, advantage: bool) -> RatedPairs:
    """Find the pairs of single, rated players. A larger match is split at random into pairs that share no side."""
    first, second = _disjoint_pairs(log)
    result = log.results(first, second).astype(np.float64)
    entries = log.first_entry[np.column_stack([first, second]).ravel()]
    match = log.match_of_side()[first]
    home = (log.home[first] - log.home[second]).astype(np.float64)
    if not advantage:
        home[:] = 0
    pairs = RatedPairs(log.player[entries], log.rating[entries].astype(np.float64), result, home, match)

    kept = np.isfinite(pairs.gaps())
    if not log.duels:
        team_size = np.diff(log.first_entry)
        kept &= (team_size[first] == 1) & (team_size[second] == 1)
        kept &= (result != 0.5) | (np.diff(log.first_side)[match] == 2)  # see `Design` on ties in larger matches
    return pairs.only(kept)


def _disjoint_pairs(log: MatchLog) -> tuple[Array, Array]:
    """Return the first and the second side of each pair. Pairs that share no side have independent results."""
    if len(log.place) == 2 * log.matches:
        return log.pairs()
    match = log.match_of_side()
    shuffled = np.lexsort((np.random.default_rng(0).random(len(match)), match))
    position = np.arange(len(match)) - log.first_side[match]
    second = np.flatnonzero(position % 2 == 1)
    return shuffled[second - 1], shuffled[second]


def per_seat(of_first: Array) -> Array:
    """Turn a figure from the first seat's side, such as a residual, into one for each seat."""
    return np.column_stack([of_first, -of_first]).ravel()


class Prediction(NamedTuple):
    """An ordered logit for the result of a pair, on the logistic scale."""

    slope: float  # the lead that one point of rating is worth
    advantage: float
    threshold: float  # for draws

    def residuals(self, pairs: RatedPairs) -> tuple[Array, Array]:
        """Return each result less its expectation, and how fast that expectation rises with the lead."""
        residual, sensitivity, _ = self._residuals_and_draws(pairs, pairs.gaps())
        return residual, sensitivity

    def fitted(self, pairs: RatedPairs) -> "Prediction":
        """Fit the prediction to some pairs by Newton's method, starting from this one. A threshold of 0 stays 0."""
        gaps = pairs.gaps()
        usual_gap = math.sqrt(float(gaps @ gaps) / len(gaps)) or 1.0
        covariates = np.array([gaps / usual_gap, pairs.home])
        draws = float((pairs.result == 0.5).sum())
        prediction = self
        for _ in range(MOST_STEPS):
            residual, sensitivity, expected_draws = prediction._residuals_and_draws(pairs, gaps)
            coefficients = np.array([prediction.slope * usual_gap, prediction.advantage])
            information = (covariates * sensitivity) @ covariates.T + RIDGE * np.eye(2)
            step = np.linalg.solve(information, covariates @ residual - RIDGE * coefficients)
            threshold = prediction.threshold
            if threshold > 0:
                threshold = max(threshold + (draws - expected_draws) / (2 * sensitivity.sum()), threshold / 2)
            moved = max(np.abs(step).max(), abs(threshold - prediction.threshold))
            slope, advantage = coefficients + np.clip(step, -1, 1)
            prediction = Prediction(float(slope / usual_gap), float(advantage), float(threshold))
            if moved < TOLERANCE:
                break
        return prediction

    def _residuals_and_draws(self, pairs: RatedPairs, gaps: Array) -> tuple[Array, Array, float]:
        residual = np.empty(len(gaps))
        sensitivity = np.empty(len(gaps))
        draws = _residuals(self, gaps, pairs.home, pairs.result, residual, sensitivity)
        return residual, sensitivity, draws


def among_equals(pairs: RatedPairs, half_draws: bool) -> Prediction:
    """Return the prediction that ignores the ratings and the seats. With `half_draws` it has no threshold."""
    if half_draws:
        return Prediction(0.0, 0.0, 0.0)
    draw_rate = min(float((pairs.result == 0.5).mean()), 0.999)
    return Prediction(0.0, 0.0, math.log((1 + draw_rate) / (1 - draw_rate)))


@entry
def _residuals(
    prediction: Prediction, gaps: Array, home: Array, result: Array, residual: Array, sensitivity: Array
) -> float:
    """Fill in what `Prediction.residuals` returns, and return the expected number of draws."""
    margin = math.exp(prediction.threshold)
    draws = 0.0
    for pair in range(len(gaps)):
        lead = prediction.slope * gaps[pair] + prediction.advantage * home[pair]
        odds = math.exp(min(lead, 30.0))
        win = odds / (odds + margin)
        no_loss = odds * margin / (odds * margin + 1)
        residual[pair] = result[pair] - (win + no_loss) / 2
        sensitivity[pair] = (win * (1 - win) + no_loss * (1 - no_loss)) / 2
        draws += no_loss - win
    return draws
