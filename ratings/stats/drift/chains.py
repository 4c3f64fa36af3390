"""Each player's skill as a chain of *nodes*, one for each period in which the player played.

A skill is the sum of a lasting part and an Ornstein-Uhlenbeck process. K is the covariance that this gives the nodes.
Given a normal likelihood on each node, with precisions D and shifts y, a Kalman filter along each chain does in linear
time what would otherwise need the inverse of K. Everything is on the logistic scale.

Nodes are numbered in order of time, as matches are, so that a pass over either keeps to a small part of memory. All the
chains are thus filtered side by side, each carrying its state in its player's row of a scratch array.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratings.stats.match_log import Array, MatchLog
from simulate.compiler.jit import entry

# A skill must last to be one. The shortest half-life is the time that these many matches take, or these many days if
# that is longer, but never more than this share of the history.
LEAST_MATCHES = 5
LEAST_DAYS = 7.0
LEAST_SHARE = 1 / 12
# The periods to the shortest half-life, and to a fitted one. Ten make the spread read under 1% low.
SEARCH_PERIODS = 2
PERIODS = 10
TELLING_GAMES = 20  # a career needs about this many to show a change

# The cells of a chain's state in `_evidence`.
_MEAN, _VARIANCE, _ABSORBED, _LASTING_SHIFT, _LASTING_PRECISION, _STATE = range(6)


class Drift(NamedTuple):
    """The variance of skills at one moment, how fast their changing part fades per day, and the share that lasts."""

    variance: float
    rate: float = 0.0
    lasting: float = 0.0

    @property
    def half_life(self) -> float | None:
        """The days after which the fading part's correlation is a half, or None if nothing fades."""
        if self.rate > 0 and self.lasting < 1:
            return math.log(2) / self.rate
        return None

    @property
    def longest_period(self) -> float:
        """The days for which a skill can be taken as constant."""
        if self.half_life is None:
            return math.inf
        return self.half_life / PERIODS / (1 - self.lasting)


class Chains:
    """The nodes of a dated log, by time and then by player. A period is at most `longest` days.

    Attributes:
        period: The length of a period, in days.
        fastest: The highest rate of fading that may be fitted.
        slow: About the rate from which change begins to show in a career.
        node_of_entry: The node of each of the log's entries.
        player: Each node's player.
        day: Each node's day.
        players: The number of players, some of whom may have no node.
    """

    def __init__(self, log: MatchLog, longest: float = math.inf) -> None:
        days = np.repeat(log.day, np.diff(log.first_entry[log.first_side]))
        began = float(days.min())
        history = float(days.max()) - began or 1.0
        games = log.games()
        career = _careers(log, days)
        activity = np.where(career > 0, games, 0) + 1e-9

        days_per_game = career / np.maximum(games - 1, 1)
        usual_gap = float(np.quantile(days_per_game, 0.5, weights=activity, method="inverted_cdf"))
        shortest_half_life = min(max(LEAST_MATCHES * usual_gap, LEAST_DAYS), LEAST_SHARE * history)
        self.fastest = math.log(2) / shortest_half_life
        self.period = min(shortest_half_life / SEARCH_PERIODS, longest)
        exposure = float(np.average(career * np.maximum(games, TELLING_GAMES), weights=activity)) or 1.0
        self.slow = min(self.fastest / 4, TELLING_GAMES / exposure)

        self._periods = round(history / self.period) + 1
        period_of_entry = np.rint((days - began) / self.period).astype(np.int64)
        node, keys = pd.factorize(period_of_entry * log.players + log.player, sort=True)
        self.node_of_entry = node.astype(np.int32)
        self.players = log.players
        self.player = (keys % log.players).astype(np.uint32)  # unsigned indices spare the kernels a test for negatives
        period_of_node = keys // log.players
        self.day = began + self.period * period_of_node
        # The periods since the node before. A chain's first node gets the gap that `_decay_by_gap` turns into 0.
        gaps = pd.Series(period_of_node).groupby(self.player, sort=False).diff()
        self._gap = gaps.fillna(self._periods).to_numpy(np.uint32)

    def last_nodes(self) -> Array:
        """Return the last node of each chain."""
        return np.flatnonzero(~pd.Index(self.player).duplicated(keep="last"))

    def evidence(self, drift: Drift, precision: Array, shift: Array) -> tuple[float, float]:
        """Return y' (K^-1 + D)^-1 y and log det(I + K D). Half their difference is the log marginal likelihood."""
        lasting = drift.variance * drift.lasting
        decays = self._decay_by_gap(drift.rate)
        states = np.zeros((self.players, _STATE))
        return _evidence(self.player, self._gap, decays, drift.variance - lasting, lasting, precision, shift, states)

    def product(self, rate: float, left: Array, right: Array) -> float:
        """Return the mean of a' C b over the rows a and b of two arrays, where C is the correlation at this rate."""
        sums = np.zeros((self.players, 2))
        return _product(self.player, self._gap, self._decay_by_gap(rate), left, right, sums) / len(left)

    def decay(self, rate: float) -> Array:
        """For each node, return the fading part's correlation with the node before it: 0 where a chain starts."""
        decay: Array = self._decay_by_gap(rate)[self._gap]
        return decay

    def _decay_by_gap(self, rate: float) -> Array:
        return np.append(np.exp(-rate * self.period * np.arange(self._periods)), 0.0)


def _careers(log: MatchLog, day_of_entry: Array) -> Array:
    """Return the days from each player's first match to their last."""
    first = np.full(log.players, np.inf)
    last = np.full(log.players, -np.inf)
    np.minimum.at(first, log.player, day_of_entry)
    np.maximum.at(last, log.player, day_of_entry)
    return np.where(last >= first, last - first, 0)


class Smoother:
    """The matrix (K^-1 + D)^-1, which is the covariance of the nodes given their likelihoods.

    The Kalman filter handles the fading part. The lasting part adds a term of rank one to each chain.
    """

    def __init__(self, chains: Chains, drift: Drift, precision: Array) -> None:
        lasting = drift.variance * drift.lasting
        self._player = chains.player
        self._carried = np.zeros(chains.players)
        self._precision = precision
        self._decay = chains.decay(drift.rate)
        self._predicted = np.empty(len(precision))
        self._kept = np.empty(len(precision))
        _predict(
            self._player, self._decay, drift.variance - lasting, precision, self._predicted, self._kept, self._carried
        )

        self._lasts = lasting > 0
        if self._lasts:
            self._response = 1 - self._fading_means(precision)  # of each node, to its chain's lasting part
            lasting_variance = lasting / (1 + lasting * self._sum_per_chain(precision * self._response))
            self._gain = self._response * lasting_variance

    def __call__(self, shift: Array, out: Array | None = None) -> Array:
        """Return the nodes' means, given the shifts of their likelihoods. They are written to `out` if it is given."""
        means = self._fading_means(shift, out)
        if self._lasts:
            means += self._gain * self._sum_per_chain(self._response * shift)
        return means

    def variances(self) -> Array:
        """Return the nodes' variances, which are the diagonal of the matrix."""
        variances = np.empty_like(self._kept)
        _variances(self._player, self._decay, self._predicted, self._kept, self._precision, variances, self._carried)
        if self._lasts:
            variances += self._response * self._gain
        return variances

    def _fading_means(self, shift: Array, out: Array | None = None) -> Array:
        means = np.empty_like(shift) if out is None else out
        _smooth(self._player, self._decay, self._predicted, self._kept, self._precision, shift, means, self._carried)
        return means

    def _sum_per_chain(self, values: Array) -> Array:
        """For each node, sum the values of its chain."""
        sums: Array = np.bincount(self._player, values).take(self._player)
        return sums


@entry
def _predict(
    player: Array, decay: Array, variance: float, precision: Array, predicted: Array, kept: Array, filtered: Array
) -> None:
    """Fill in each node's variance given the earlier nodes, and the share of it that its own likelihood leaves."""
    for node in range(len(decay)):
        predicted[node] = variance + decay[node] * decay[node] * (filtered[player[node]] - variance)
        kept[node] = 1 / (1 + predicted[node] * precision[node])
        filtered[player[node]] = predicted[node] * kept[node]


@entry
def _smooth(
    player: Array,
    decay: Array,
    predicted: Array,
    kept: Array,
    precision: Array,
    shift: Array,
    means: Array,
    carried: Array,
) -> None:
    """Fill in the nodes' means, by the Kalman filter and then the Bryson-Frazier pass back.

    That pass divides by no variance, and so allows a rate of 0.
    """
    for node in range(len(decay)):
        means[node] = decay[node] * carried[player[node]]
        carried[player[node]] = kept[node] * (means[node] + predicted[node] * shift[node])
    for chain in range(len(carried)):
        carried[chain] = 0.0
    for node in range(len(decay) - 1, -1, -1):
        pull = kept[node] * (shift[node] - precision[node] * means[node] + carried[player[node]])
        means[node] += predicted[node] * pull
        carried[player[node]] = decay[node] * pull


@entry
def _variances(
    player: Array, decay: Array, predicted: Array, kept: Array, precision: Array, variances: Array, from_later: Array
) -> None:
    """Fill in the nodes' variances given all the likelihoods, by the Bryson-Frazier pass back."""
    for chain in range(len(from_later)):
        from_later[chain] = 0.0
    for node in range(len(decay) - 1, -1, -1):
        curvature = kept[node] * (precision[node] + kept[node] * from_later[player[node]])
        variances[node] = predicted[node] * (1 - predicted[node] * curvature)
        from_later[player[node]] = decay[node] * decay[node] * curvature


@entry
def _evidence(
    player: Array,
    gap: Array,
    decays: Array,
    fading: float,
    lasting: float,
    precisions: Array,
    shifts: Array,
    states: Array,
) -> tuple[float, float]:
    """Work out `Chains.evidence` in one pass, given the variances of the `fading` and the `lasting` part.

    `absorbed` is what the filter would make of a constant 1: the part of the lasting skill that it takes for fading.
    """
    square = log_determinant = 0.0
    determinant = 1.0
    for node in range(len(player)):
        chain = player[node]
        decay = decays[gap[node]]
        precision = precisions[node]
        shift = shifts[node]

        # Predict the node from the one before.
        predicted = fading * (1 - decay * decay) + decay * decay * states[chain, _VARIANCE]
        mean = decay * states[chain, _MEAN]

        # Take in its likelihood.
        growth = 1 + predicted * precision
        kept = 1 / growth
        variance = predicted * kept
        surprise = kept * (shift - precision * mean)
        square += variance * shift * shift + mean * (kept * shift + surprise)
        states[chain, _MEAN] = kept * mean + variance * shift
        states[chain, _VARIANCE] = variance
        if lasting > 0:
            absorbed = decay * states[chain, _ABSORBED]
            states[chain, _ABSORBED] = kept * absorbed + variance * precision
            states[chain, _LASTING_SHIFT] += surprise * (1 - absorbed)
            states[chain, _LASTING_PRECISION] += kept * precision * (1 - absorbed) * (1 - absorbed)

        determinant *= growth
        if determinant > 1e100:  # before it overflows
            log_determinant += math.log(determinant)
            determinant = 1.0

    for chain in range(len(states)):
        growth = 1 + lasting * states[chain, _LASTING_PRECISION]
        square += lasting * states[chain, _LASTING_SHIFT] * states[chain, _LASTING_SHIFT] / growth
        log_determinant += math.log(growth)
    return square, log_determinant + math.log(determinant)


@entry
def _product(player: Array, gap: Array, decays: Array, left: Array, right: Array, sums: Array) -> float:
    """Sum a' C b over the rows a of `left` and b of `right`, by carrying each one's decayed sum along the chains."""
    total = 0.0
    for row in range(len(left)):
        for node in range(len(gap)):
            chain = player[node]
            decay = decays[gap[node]]
            left_so_far = decay * sums[chain, 0]
            right_so_far = decay * sums[chain, 1] + right[row, node]
            total += left[row, node] * right_so_far + right[row, node] * left_so_far
            sums[chain, 0] = left_so_far + left[row, node]
            sums[chain, 1] = right_so_far
    return total
