"""Forecasts of each match from earlier matches alone, under skills that drift."""

import math

import numpy as np

from ratings.stats.drift.chains import Drift
from ratings.stats.drift.posterior import DriftingPosterior
from ratings.stats.elo_replay import opponent, opponents, pairs_led, result
from ratings.stats.logistic import derivatives, smoothed
from ratings.stats.match_log import Array, MatchLog
from simulate.compiler.jit import entry, inlined, kernel

# A player's record: the means of the lasting and the fading part, their covariances, and the day that these are for.
LASTING, FADING, LASTING_VARIANCE, COVARIANCE, FADING_VARIANCE, DAY, RECORD_SIZE = range(7)
CORRELATION = 0.4  # between two pairs of one match that share a side


def forecasts(past: DriftingPosterior, log: MatchLog, start: int, end: int) -> Array:
    """Return the first side's expected score in each pair of the matches from `start` up to `end`.

    `past` is the fit to the matches before `start`. Each later match is learned from once it has been forecast.
    """
    drift = past.drift
    records = np.zeros((log.players, RECORD_SIZE))
    records[:, LASTING_VARIANCE] = drift.variance * drift.lasting
    records[:, FADING_VARIANCE] = drift.variance * (1 - drift.lasting)
    records[:, DAY] = past.chains.day.min()
    precision, shift = past.messages()
    _learn_from_past(past.chains.player, past.chains.day, precision, shift, drift, records)

    sides = np.diff(log.first_side)
    expected = np.zeros((sides * log.opponents())[start:end].sum() // 2)
    scratch = np.zeros((4, sides.max()))
    advantage = float(past.means[-1])
    _forecast(log, start, end, drift, advantage, float(past.threshold), records, scratch, expected)
    return expected


@entry
def _learn_from_past(player: Array, day: Array, precision: Array, shift: Array, drift: Drift, records: Array) -> None:
    """Take the likelihood of each node of a past fit into its player's record."""
    for node in range(len(player)):
        record = records[player[node]]
        mean, variance = _skill_on(record, day[node], drift)
        kept = 1 / (1 + variance * precision[node])
        _revise(record, kept * (shift[node] - precision[node] * mean), kept * precision[node])


@entry
def _forecast(
    log: MatchLog,
    start: int,
    end: int,
    drift: Drift,
    advantage: float,
    threshold: float,
    records: Array,
    scratch: Array,
    expected: Array,
) -> None:
    """Fill in `expected`, updating the records after each match. `scratch` has four rows with room for every side."""
    strengths = scratch[0]
    variances = scratch[1]
    slopes = scratch[2]
    curvatures = scratch[3]
    pair = 0
    for match in range(start, end):
        first = log.first_side[match]
        sides = log.first_side[match + 1] - first
        margin = threshold if sides == 2 else 0.0
        weight = 1 / (1 + (opponents(sides) - 1) * CORRELATION)

        # Each side's strength on the day.
        for side in range(sides):
            strengths[side] = advantage * log.home[first + side]
            variances[side] = slopes[side] = curvatures[side] = 0.0
            size = log.first_entry[first + side + 1] - log.first_entry[first + side]
            for member in range(log.first_entry[first + side], log.first_entry[first + side + 1]):
                mean, variance = _skill_on(records[log.player[member]], log.day[match], drift)
                strengths[side] += mean / size
                variances[side] += variance / (size * size)

        # Each pair's forecast, and what its result says of the two sides.
        for side in range(sides):
            for step in range(pairs_led(sides, side)):
                other = opponent(match, sides, side, step)
                lead = strengths[side] - strengths[other]
                sd = math.sqrt(variances[side] + variances[other])
                win, _, _ = smoothed(lead - margin, sd)
                no_loss, _, _ = smoothed(lead + margin, sd)
                expected[pair] = (win + no_loss) / 2
                pair += 1
                scored = result(log.place[first + side], log.place[first + other])
                if sides == 2 or scored != 0.5:
                    slope, curvature, _, _ = derivatives(scored, lead, sd, margin)
                    slopes[side] += weight * slope
                    slopes[other] -= weight * slope
                    curvatures[side] += weight * curvature
                    curvatures[other] += weight * curvature

        # The players' new records.
        for side in range(sides):
            size = log.first_entry[first + side + 1] - log.first_entry[first + side]
            curvature = min(max(curvatures[side], 0.0), 0.9 / variances[side])
            for member in range(log.first_entry[first + side], log.first_entry[first + side + 1]):
                _revise(records[log.player[member]], slopes[side] / size, curvature / (size * size))


@kernel
def _skill_on(record: Array, day: float, drift: Drift) -> tuple[float, float]:
    """Bring a player's record up to a day, and return the mean and the variance of the skill then."""
    decay = math.exp(-drift.rate * max(day - record[DAY], 0.0))
    steady_variance = drift.variance * (1 - drift.lasting)
    record[FADING] *= decay
    record[COVARIANCE] *= decay
    record[FADING_VARIANCE] = steady_variance + decay * decay * (record[FADING_VARIANCE] - steady_variance)
    record[DAY] = max(day, record[DAY])
    variance = record[LASTING_VARIANCE] + 2 * record[COVARIANCE] + record[FADING_VARIANCE]
    return record[LASTING] + record[FADING], variance


@inlined
def _revise(record: Array, slope: float, curvature: float) -> None:
    """Take a result into a record, given the slope and negative curvature of its log probability in the mean skill."""
    lasting = record[LASTING_VARIANCE] + record[COVARIANCE]  # each part's covariance with the whole skill
    fading = record[FADING_VARIANCE] + record[COVARIANCE]
    record[LASTING] += lasting * slope
    record[FADING] += fading * slope
    record[LASTING_VARIANCE] -= lasting * lasting * curvature
    record[COVARIANCE] -= lasting * fading * curvature
    record[FADING_VARIANCE] -= fading * fading * curvature
