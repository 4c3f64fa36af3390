"""The ratings that an Elo ladder gives to players of known skill and activity, worked out without playing a match.

This is a mean-field approximation. Players fall into classes by their number of games, and each class is followed at a
grid of skills. The rating of such a player is normal, and its mean and variance move with each game against the
*field*: all the players, weighted by how often they play. Everybody starts at 0 and plays evenly over one period.

Arrays have three axes: the ladders that are worked out side by side, the classes, and the skills.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from ratings.stats.match_log import LOGIT, Array

SKILLS = np.linspace(-4, 4, 17)  # in standard deviations
BLEND = 0.33  # the width, in standard deviations, by which neighbouring skills are blended into a smooth distribution
TIMES = np.linspace(0, 1, 21) ** 2  # the steps are short at first, when ratings move fastest
LOGISTIC_VARIANCE = 8 / np.pi / LOGIT**2  # the variance of the normal curve that is as steep as Elo's
FASTEST_PULL = 0.9  # no game closes more than this share of a rating's distance from where it belongs


def constant_k(k: Array, games: Array) -> Array:
    """Return the K of plain Elo, which is the same in every game."""
    return k


def falling_k(k: Array, games: Array) -> Array:
    """Return a K that is two or three times as large in the first twenty games or so, as on most sites."""
    return k * (1 + 1.5 * np.exp(-((games / 25) ** 2)))


def glicko_k(k: Array, games: Array) -> Array:
    """Return the K that Glicko amounts to: a rating is the performance in all games so far, until K has fallen to k."""
    next_k: Array = np.maximum(k, 4 / LOGIT / (games + 2))
    return next_k


class Ladders(NamedTuple):
    """Several ladders that differ in their numbers. Each array has a row for each ladder.

    Attributes:
        spread: The standard deviation of all players' skills, in Elo points.
        link: The correlation between a player's skill and the logarithm of their games.
        k: The K of an established player.
        noise: The variance of a result, as a share of that of a win or a loss. Draws and more seats lower it.
        inflation: The points that a floor has added to the ratings of the field by the end.
        games: The number of games of a player in each class.
        shares: The share of the players in each class.
        k_after: Gives the K of a player's next game from `k` and their games so far.
        haste: How many times faster than usual K falls.
        pairing: The correlation between the ratings of opponents.
    """

    spread: Array
    link: Array
    k: Array
    noise: Array
    inflation: Array
    games: Array
    shares: Array
    k_after: Callable[[Array, Array], Array]
    haste: Array
    pairing: float


class Ratings(NamedTuple):
    """The mean and the variance of the rating of a player of each class and skill."""

    mean: Array
    variance: Array

    def share_below(self, edges: Array) -> Array:
        """Return the share of each class that is rated below each edge. `edges` has a row for each ladder."""
        rise = np.gradient(self.mean, SKILLS, axis=-1)
        deviation = np.sqrt(self.variance + (BLEND * rise) ** 2)
        below = ndtr((edges[:, None, :, None] - self.mean[:, :, None]) / deviation[:, :, None])
        shares: Array = below @ normal_weights(SKILLS / np.sqrt(1 - BLEND**2))
        return shares


def normal_weights(points: Array) -> Array:
    """Return weights that sum to 1 for evenly spaced points of a standard normal distribution."""
    density: Array = np.exp(-(points**2) / 2)
    return density / float(density.sum())


def final_ratings(ladders: Ladders) -> Ratings:
    """Follow the ratings from the first game to the last."""
    skill = _skills(ladders)
    seats = ladders.shares * ladders.games * normal_weights(SKILLS)
    seats = seats / _total(seats)
    skill = skill - _total(seats * skill)
    skill_variance = _total(seats * skill**2)
    pairing = ladders.pairing

    mean = np.zeros_like(skill)
    variance = np.zeros_like(skill)
    change = np.zeros_like(skill)
    share_in_inflation = np.zeros_like(skill)  # a player gains it only by playing
    for start, end in itertools.pairwise(TIMES):
        lead = mean - _total(seats * mean)
        midway = lead + (change - _total(seats * change)) / 2  # the field moves on during the step
        field_variance = _total(seats * (midway**2 + variance)) + 1
        covariance = _total(seats * midway * skill)

        # Where pairing follows ratings, each point of rating brings opponents who are stronger by `matched`.
        matched = pairing * covariance / field_variance
        unmatched_variance = np.maximum(skill_variance + matched**2 * (variance - field_variance), 0)
        score, score_slope = _expected_score(skill - matched * lead, unmatched_variance)
        opponent_variance = (1 - pairing**2) * field_variance
        expected, expected_slope = _expected_score(
            (1 - pairing) * lead, opponent_variance + (1 - pairing) ** 2 * variance
        )
        foreseen = expected_slope * (
            2 * score_slope * (1 - pairing**2) * covariance - expected_slope * opponent_variance
        )
        surprise_variance = ladders.noise * np.maximum(score * (1 - score) - foreseen, score_slope / LOGIT)

        # Within a step, each game closes the same share of the distance to the rating at which gains and losses cancel.
        k = ladders.k_after(ladders.k, ladders.haste * ladders.games * (start + end) / 2)
        pull = np.clip(k * (matched * score_slope + (1 - pairing) * expected_slope), 1e-9, FASTEST_PULL)
        left = (1 - pull) ** (ladders.games * (end - start))
        change = k * (score - expected) * (1 - left) / pull
        mean = mean + change
        variance = variance * left**2 + k**2 * surprise_variance * (1 - left**2) / (pull * (2 - pull))
        share_in_inflation += (end - share_in_inflation) * (1 - left)
    return Ratings(mean + ladders.inflation * share_in_inflation, variance)


def settled_ratings(spread: Array, k: Array, skew: Array | float) -> Ratings:
    """Return the ratings of players who have played for ever: their skills, plus the noise that K keeps up.

    A positive `skew` stretches the upper tail of the skills, and shortens the lower.
    """
    mean = spread * (SKILLS + skew * (SKILLS**2 - 1)) / np.sqrt(1 + 2 * skew**2)
    return Ratings(mean, np.broadcast_to(k / (2 * LOGIT), mean.shape))


def _skills(ladders: Ladders) -> Array:
    """Return the skill at each point of the grid, for each class."""
    activity = np.log(ladders.games)
    activity = activity - _total(ladders.shares * activity)
    activity_variance = _total(ladders.shares * activity**2)
    linked = ladders.link * activity / np.sqrt(activity_variance + 0.1)  # nearly equal activity explains nothing
    skills: Array = ladders.spread * (linked + np.sqrt(1 - _total(ladders.shares * linked**2)) * SKILLS)
    return skills


def _expected_score(lead: Array, variance: Array) -> tuple[Array, Array]:
    """Return the mean score at a lead that is uncertain by a normal error, and its rise for each point of lead."""
    steepness = LOGIT / np.sqrt(1 + variance / LOGISTIC_VARIANCE)
    score = expit(steepness * lead)
    return score, steepness * score * (1 - score)


def _total(values: Array) -> Array:
    """Sum over the classes and skills of each ladder."""
    total: Array = values.sum(axis=(1, 2), keepdims=True)
    return total
