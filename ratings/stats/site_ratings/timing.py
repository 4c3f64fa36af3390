"""Whether ratings date from before or after their match, and taking the match's own result out of those from after.

A rating that holds the result of its match would predict it even in a coin flip. The change between a player's
successive ratings gives it away: ratings from before move with the earlier result, and those from after with the later.
"""

from typing import Literal, NamedTuple

import numpy as np

from ratings.stats.match_log import Array
from ratings.stats.site_ratings.pairs import Prediction, RatedPairs, among_equals, per_seat
from simulate.compiler.jit import entry

FEWEST_CHANGES = 30
SURE = 3.0  # standard errors, for the timing to count as known
SUSPECT = 2.5  # standard errors, from which a change with the later result is undone
MOSTLY_CHANGING = 0.8  # ratings that are renewed after every match differ after at least this share of the decided
SHORT_GAP = 0.1  # as a share of a player's mean gap; matches closer than this seldom have another between them
ROUNDS = 3  # of undoing and fitting again


class EarlierRatings(NamedTuple):
    """Pairs with ratings that do not hold their own result, and the prediction fitted to them."""

    pairs: RatedPairs
    prediction: Prediction
    timing: Literal["before", "after"]  # of the ratings as they came
    k_error: float  # the standard error of the K that was undone, or 0 if none was


class _Response(NamedTuple):
    """The points by which a rating changes for each unit of the earlier and the later residual, with their errors."""

    to_earlier: float
    to_later: float
    covariance: Array

    def error(self, earlier: float, later: float) -> float:
        """Return the standard error of a weighted sum of the two responses."""
        weights = np.array([earlier, later])
        return float(np.sqrt(max(weights @ self.covariance @ weights, 0)))

    @property
    def is_before(self) -> bool:
        """Whether ratings surely follow the earlier result more than the later."""
        return self.to_earlier - self.to_later > SURE * self.error(1, -1)

    @property
    def is_after(self) -> bool:
        """Whether ratings surely hold the later result."""
        return self.to_later - self.to_earlier > SURE * self.error(1, -1) or self.to_later > SURE * self.error(0, 1)

    def own_change(self) -> tuple[float, float]:
        """Return the K by which a rating holds its own match's result, and its standard error."""
        if not self.is_after and self.to_later <= SUSPECT * self.error(0, 1):
            return 0.0, 0.0
        # Unseen matches in between, and rows out of order, lower both responses alike. The earlier is otherwise 0.
        if self.to_earlier < 0:
            return self.to_later - self.to_earlier, self.error(1, -1)
        return self.to_later, self.error(0, 1)


def from_before(pairs: RatedPairs, half_draws: bool) -> EarlierRatings | None:
    """Return the pairs with their ratings from before each match, or None if the data do not show how to get those."""
    changes = _Changes(pairs)
    if np.count_nonzero(changes.points) < FEWEST_CHANGES or changes.both_seen_before.sum() < FEWEST_CHANGES:
        return None

    prediction = among_equals(pairs, half_draws)
    undone = usable = pairs
    for round_number in range(ROUNDS):
        residual_of_first, sensitivity = prediction.residuals(undone)
        residual = per_seat(residual_of_first)
        response = changes.response(residual)
        k, k_error = response.own_change()
        if k > 0:
            excess = changes.unexplained(response, residual)
            own_change = k * residual + changes.fitted_by_level(excess, residual)
            if round_number > 0:  # the site's rule may expect more or less of a gap in ratings than the prediction
                own_change += changes.fitted_by_level(excess, per_seat(sensitivity * undone.gaps()))
            undone = pairs._replace(rating=pairs.rating - own_change)
            usable = undone.only(changes.both_seen_before)
        elif round_number > 0 and undone is pairs:
            break
        else:
            undone = usable = pairs
        prediction = prediction.fitted(usable)

    if not response.is_before and not response.is_after:
        return None
    if k > 0 and not changes.follow_each_match:
        return None  # a rating from the end of a month or an event holds other matches' results as well
    return EarlierRatings(usable, prediction, "after" if k > response.to_earlier / 2 else "before", k_error)


class _Changes:
    """The changes of rating from each seat of a player to that player's next.

    Attributes:
        points: The size of each change.
        follow_each_match: Whether the ratings are renewed after nearly every match.
        both_seen_before: For each pair, whether both players have an earlier seat. Only then can its result be undone,
            since a newcomer's first rating holds far more of the result than others do, with no change to show it.
    """

    def __init__(self, pairs: RatedPairs) -> None:
        previous = np.empty(len(pairs.player), np.int64)
        games_before = np.zeros(len(pairs.player), np.int32)
        _trace_players(pairs.player, np.full(pairs.player.max() + 1, -1), previous, games_before)
        later = np.flatnonzero(previous >= 0)
        earlier = previous[later]
        self._later = later
        self._earlier = earlier
        self.points = pairs.rating[later] - pairs.rating[earlier]
        was_decided = pairs.result[later // 2] != 0.5
        self.follow_each_match = np.count_nonzero(self.points[was_decided]) >= MOSTLY_CHANGING * was_decided.sum()
        self.both_seen_before = (previous[::2] >= 0) & (previous[1::2] >= 0)

        # The shorter the gap, the fewer of the player's matches outside the pool blur the change.
        relative_gap = (later - earlier) * np.bincount(pairs.player)[pairs.player[later]] / len(pairs.player)
        self._weight = 1 / (SHORT_GAP + relative_gap)
        self._weight_if_undone = self._weight * self.both_seen_before[later // 2]
        _, self._level = np.frexp(games_before // 2)  # of experience: 1, 2 to 3, 4 to 7... earlier games

    def response(self, residual: Array) -> _Response:
        """Regress the changes on the residuals of both seats, with errors that allow for uneven noise."""
        covariates = np.array([residual[self._earlier], residual[self._later]])
        weighted = covariates * self._weight
        inverse = np.linalg.pinv(weighted @ covariates.T)
        coefficients = inverse @ (weighted @ self.points)
        weighted *= self.points - coefficients @ covariates
        return _Response(float(coefficients[0]), float(coefficients[1]), inverse @ (weighted @ weighted.T) @ inverse)

    def unexplained(self, response: _Response, residual: Array) -> Array:
        """Return what a response leaves of each change."""
        explained = response.to_earlier * residual[self._earlier] + response.to_later * residual[self._later]
        excess: Array = self.points - explained
        return excess

    def fitted_by_level(self, excess: Array, covariate: Array) -> Array:
        """Regress a part of the changes on a covariate of the later seat, and return the fitted value of every seat.

        Each level of experience has its own slope, since many rules give newcomers a larger K.
        """
        level = self._level[self._later]
        values = covariate[self._later]
        weighted = self._weight_if_undone * values
        precision = np.bincount(level, weighted * values, self._level.max() + 1)
        slopes = np.bincount(level, weighted * excess, len(precision)) / np.maximum(precision, 1e-300)
        fitted: Array = slopes[self._level] * covariate
        return fitted


@entry
def _trace_players(player: Array, latest: Array, previous: Array, games_before: Array) -> None:
    """For each seat, fill in the same player's seat before it, or -1, and their number of earlier seats.

    `latest` starts as -1 for each player.
    """
    for seat in range(len(player)):
        previous[seat] = latest[player[seat]]
        latest[player[seat]] = seat
        if previous[seat] >= 0:
            games_before[seat] = games_before[previous[seat]] + 1
