"""The spread of skills, as the part that the ratings explain and a remainder.

A skill is b times the player's rating plus a remainder. The slope b comes from how well the gaps between opponents'
ratings predict their results, so the ratings' scale need not be known, and ratings that are noise get b near 0.

The remainder cannot be fitted like a skill, since later ratings take it in and leave nothing of it in later residuals.
But a later *performance*, which is b times the rating then plus the residual as a lead, measures the skill without bias
whatever the rating has done since. So the remainder's variance is the covariance between a player's residual in one
match and how far their later performances lie above their rating in that match. No rating rule is assumed.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ratings.stats.design_matrix import pair_numbers
from ratings.stats.drift.chains import Drift
from ratings.stats.match_log import LOGIT, Array, MatchLog
from ratings.stats.site_ratings.pairs import RatedPairs, per_seat, rated_pairs
from ratings.stats.site_ratings.timing import FEWEST_CHANGES, SURE, EarlierRatings, from_before
from simulate.compiler.jit import entry
from simulate.estimates import Z

LEAST_RATED = 1 / 3  # the share of the matches that must have usable ratings
FEWEST_PLAYERS = 5
PAIRED = 0.2  # the correlation between opponents' ratings above which pairing follows them
# A normal remainder with variance v in each of two players flattens the logistic curve by sqrt(1 + FLATTENING v).
FLATTENING = 0.8
MOST_FLATTENED = 0.95  # of the variance of a result; towards 1 the spread has no bound

TOO_FEW = "too few matches are between two players with established ratings"
UNKNOWN_TIMING = "the data do not show that the ratings were known before each match"
ONLY_NOISE = "the ratings neither predict the results nor decide who meets whom"


class SiteSpread(NamedTuple):
    """A spread of skills and its interval, with the figures of the fit behind it. All are in Elo points."""

    value: float
    low: float
    high: float
    slope: float  # the skill that one point of rating stands for, on the scale with the most matches
    timing: str  # "before" or "after" the match, on that scale
    advantage: float
    draw_threshold: float
    paired: bool  # whether the pairing follows the ratings


class _ScaleFit(NamedTuple):
    """The fit to the ratings of one scale, on the logistic scale."""

    variance: float  # of skills; an unbiased estimate, which can be negative
    below: float  # how far its interval reaches down
    above: float  # and up
    stretch: float  # by which the remainder has flattened the prediction
    ratings: EarlierRatings
    predicts: bool  # whether the ratings surely predict results
    paired: bool  # whether the pairing follows them


def site_spread(log: MatchLog, half_draws: bool, advantage: bool, drift: Drift) -> SiteSpread | str:
    """Estimate the spread of skills from a log's ratings, or return the reason why they cannot be used.

    Each rating scale is fitted apart, and their variances are averaged by their matches. Of `drift`, only how fast
    skills fade and the share that lasts are used.
    """
    pairs = rated_pairs(log, advantage)
    enough = max(LEAST_RATED * log.matches, FEWEST_CHANGES)
    if len(pairs.result) < enough:
        return TOO_FEW
    scale_of_pair = log.scale[pairs.match]
    pairs_on_scale = np.bincount(scale_of_pair)
    fits = []
    sizes = []
    for scale in np.flatnonzero(pairs_on_scale >= FEWEST_CHANGES):
        ratings = from_before(pairs.only(scale_of_pair == scale), half_draws)
        if ratings is not None and (fit := _fit_scale(ratings, log, drift)):
            fits.append(fit)
            sizes.append(pairs_on_scale[scale])
    if sum(sizes) < enough:
        return UNKNOWN_TIMING
    if not any(fit.predicts or fit.paired for fit in fits):
        return ONLY_NOISE

    shares = np.array(sizes) / sum(sizes)
    variance = float(shares @ [fit.variance for fit in fits])
    below = float(np.linalg.norm(shares * [fit.below for fit in fits]))
    above = float(np.linalg.norm(shares * [fit.above for fit in fits]))
    main = fits[int(np.argmax(shares))]
    prediction = main.ratings.prediction
    return SiteSpread(
        value=_in_elo_points(variance),
        low=_in_elo_points(variance - below),
        high=_in_elo_points(max(variance, 0) + above),
        slope=prediction.slope * main.stretch / LOGIT,
        timing=main.ratings.timing,
        advantage=prediction.advantage * main.stretch / LOGIT,
        draw_threshold=prediction.threshold * main.stretch / LOGIT,
        paired=any(fit.paired for fit in fits),
    )


def _in_elo_points(variance: float) -> float:
    return float(math.sqrt(max(variance, 0)) / LOGIT)


def _fit_scale(ratings: EarlierRatings, log: MatchLog, drift: Drift) -> _ScaleFit | None:
    """Fit the variance of skills on one scale. Return None if too few players have met two different opponents.

    The interval joins three errors, each taken to both of its ends: those of the slope, of the variance of the
    ratings, and of the remainder (the MOVER method of Zou and Donner, 2008).
    """
    pairs = ratings.pairs
    slope = ratings.prediction.slope
    residual, sensitivity = ratings.prediction.residuals(pairs)
    slope_error = _slope_error(pairs, residual, sensitivity, ratings.k_error)
    day = log.day[pairs.match] if drift.half_life else np.zeros(len(pairs.match))
    of_ratings, least_of_ratings, most_of_ratings = _variance_of_ratings(pairs, day, drift, log.site_width)
    remainders = _Remainders(ratings, day, drift, float(sensitivity.mean()))
    if remainders.players < FEWEST_PLAYERS or not math.isfinite(slope_error):
        return None

    def total(slope: float, of_ratings: float, remainder: float) -> float:
        # Ratings rise with wins, so a negative slope is noise, or a result that was undone too far.
        return (max(slope, 0) ** 2 * of_ratings + remainder) * _stretch(remainder) ** 2

    remainder, least_remainder, most_remainder = remainders.estimate(max(slope, 0) ** 2 * of_ratings)
    variance = total(slope, of_ratings, remainder)
    other_slopes = (slope - Z * slope_error, max(slope, 0) + Z * slope_error)
    ends = [
        [total(other, of_ratings, remainders.at_slope(other)) for other in other_slopes],
        [total(slope, other, remainder) for other in (least_of_ratings, most_of_ratings)],
        [total(slope, of_ratings, other) for other in (least_remainder, most_remainder)],
    ]
    below = math.hypot(*(max(variance - min(pair), 0) for pair in ends))
    above = math.hypot(*(max(max(pair) - variance, 0) for pair in ends))
    predicts = slope > SURE * slope_error
    return _ScaleFit(variance, below, above, _stretch(remainder), ratings, predicts, _pairing_follows(pairs))


def _stretch(remainder: float) -> float:
    """Return the factor by which leads are flattened, given the remainder's variance on that flattened scale."""
    return 1 / math.sqrt(1 - min(FLATTENING * remainder, MOST_FLATTENED))


def _pairing_follows(pairs: RatedPairs) -> bool:
    """Test whether opponents' ratings are alike."""
    correlation = 1 - np.mean(pairs.gaps() ** 2) / (2 * pairs.rating.var())
    return bool(correlation > PAIRED + SURE / math.sqrt(len(pairs.result)))


def _slope_error(pairs: RatedPairs, residual: Array, sensitivity: Array, k_error: float) -> float:
    """Return the slope's standard error, allowing for each player's remainder and for any error in the K undone."""
    gaps = pairs.gaps()
    information = float(sensitivity @ gaps**2)
    if information == 0:
        return math.inf
    scores = gaps * residual
    by_player = np.bincount(pairs.player, np.repeat(scores, 2))
    if_independent = float(scores @ scores)
    variance = max(float(by_player @ by_player) - if_independent, if_independent)
    from_undoing = 2 * k_error * float(residual @ residual)
    return math.sqrt(variance + from_undoing**2) / information


def _variance_of_ratings(pairs: RatedPairs, day: Array, drift: Drift, site_width: float) -> tuple[float, float, float]:
    """Return the variance of the rating of a random player at a random one of their matches, and its interval.

    A match counts by the player's matches after it, as it does in the remainder. So the two add up to the variance of
    skills even while the ratings are still spreading. The spread is multiplied by `site_width`.
    """
    games = np.bincount(pairs.player)
    weight = np.empty(len(pairs.player))
    _count_later(pairs.player, day, drift.rate, np.zeros(len(games)), np.zeros(len(games)), weight)
    weight += 0.5
    present = games > 0
    total = np.bincount(pairs.player, weight)[present]
    centre = np.mean(np.bincount(pairs.player, weight * pairs.rating)[present] / total)
    squares = np.bincount(pairs.player, weight * (pairs.rating - centre) ** 2)[present] / total
    freedom = max(len(squares) - 1, 1)
    variance = float(squares.sum()) / freedom
    factor = math.exp(stdtrit(freedom, 0.975) * squares.std() / math.sqrt(freedom) / max(variance, 1e-300))
    variance *= site_width**2
    return variance, variance / factor, variance * factor


class _Remainders:
    """The variance of what the ratings leave unexplained, on the flattened scale of the prediction.

    Two matches against the same opponent share that opponent's remainder too, so they are not compared.
    """

    def __init__(self, ratings: EarlierRatings, day: Array, drift: Drift, mean_sensitivity: float) -> None:
        pairs = ratings.pairs
        self._pairs = pairs
        self._prediction = ratings.prediction
        self._drift = drift
        self._day = day
        first = pairs.player[::2]
        second = pairs.player[1::2]
        opponents = 2 * pair_numbers(first, second, pairs.player.max() + 1)
        self._against = np.column_stack([opponents + (first > second), opponents + (first < second)]).ravel()
        self._products, self._exposures = self._sums(ratings.prediction.slope)
        self._information = np.bincount(pairs.player) * mean_sensitivity
        self._weight = np.ones(len(self._information))
        self.players = int((self._exposures > 1e-6).sum())

    def estimate(self, explained: float) -> tuple[float, float, float]:
        """Return the variance and its interval. Players are weighted for the variance that ratings have `explained`."""
        variance = 0.0
        for _ in range(3):
            self._weight = (1 + (explained + max(variance, 0)) * self._information) ** -2
            exposure = self._weight * self._exposures
            variance = float(self._weight @ self._products / exposure.sum())
        effective_players = max(float(exposure.sum() ** 2 / (exposure @ exposure)), 2)
        error = np.linalg.norm(self._weight * self._products - variance * exposure) / exposure.sum()
        half_width = error * stdtrit(effective_players - 1, 0.975)
        # The estimate is near normal in the log of (the variance + the noise of a player's results).
        noise = float(exposure @ (1 / np.maximum(self._information, 1e-9)) / exposure.sum())
        size = max(variance, 0) + noise
        factor = math.exp(min(half_width / size, 10))
        return variance, variance - size * (1 - 1 / factor), variance + size * (factor - 1)

    def at_slope(self, slope: float) -> float:
        """Return the variance that another slope would give, with the weights of the last `estimate`."""
        products, exposures = self._sums(slope)
        return float(self._weight @ products / (self._weight @ exposures))

    def _sums(self, slope: float) -> tuple[Array, Array]:
        """For each player, sum the products over their pairs of matches, and what these are per unit of variance."""
        pairs = self._pairs
        residual, sensitivity = self._prediction._replace(slope=slope).residuals(pairs)
        seats = (pairs.player, per_seat(residual), slope * pairs.rating)
        sums = np.zeros((2, pairs.player.max() + 1))
        for group, sign in ((pairs.player.astype(np.int64), 1.0), (self._against, -1.0)):
            memory = np.zeros((group.max() + 1, 5))
            _add_products(group, sign, seats, sensitivity, self._day, self._drift, memory, sums)
        return sums[0], sums[1]


@entry
def _count_later(player: Array, day: Array, rate: float, count: Array, counted_on: Array, later: Array) -> None:
    """Fill in the number of the same player's seats after each seat, each faded at this `rate` per day.

    `count` and `counted_on` start as 0 for each player.
    """
    for seat in range(len(player) - 1, -1, -1):
        own = player[seat]
        later[seat] = count[own] * math.exp(-rate * max(counted_on[own] - day[seat // 2], 0.0))
        count[own] = later[seat] + 1
        counted_on[own] = day[seat // 2]


# What `_add_products` remembers of a group's earlier seats: faded sums of the residual, of the residual times the
# rating's worth, and of the sensitivity; the last again, faded twice as fast; and the day that these are for.
RESIDUALS, WEIGHTED_RESIDUALS, SENSITIVITIES, TWICE_FADED, DAY = range(5)


@entry
def _add_products(
    group: Array,
    sign: float,
    seats: tuple[Array, Array, Array],
    sensitivity: Array,
    day: Array,
    drift: Drift,
    memory: Array,
    sums: Array,
) -> None:
    """For every two seats of a group, add `sign` times their product and its exposure to their player's `sums`.

    The product is the earlier residual times how far the later performance lies above the earlier rating. Where skills
    drift, two seats count by how much of a skill's fading part is left between them.
    """
    player, residual, worth = seats
    for seat in range(len(group)):
        pair = seat // 2
        own = group[seat]
        if day[pair] != memory[own, DAY]:
            decay = math.exp(-drift.rate * max(day[pair] - memory[own, DAY], 0.0))
            memory[own, RESIDUALS] *= decay
            memory[own, WEIGHTED_RESIDUALS] *= decay
            memory[own, SENSITIVITIES] *= decay
            memory[own, TWICE_FADED] *= decay * decay
            memory[own, DAY] = day[pair]

        performance = residual[seat] + sensitivity[pair] * worth[seat]
        product = memory[own, RESIDUALS] * performance - sensitivity[pair] * memory[own, WEIGHTED_RESIDUALS]
        earlier = drift.lasting * memory[own, SENSITIVITIES] + (1 - drift.lasting) * memory[own, TWICE_FADED]
        sums[0, player[seat]] += sign * product
        sums[1, player[seat]] += sign * sensitivity[pair] * earlier

        memory[own, RESIDUALS] += residual[seat]
        memory[own, WEIGHTED_RESIDUALS] += residual[seat] * worth[seat]
        memory[own, SENSITIVITIES] += sensitivity[pair]
        memory[own, TWICE_FADED] += sensitivity[pair]
