"""One sweep of expectation propagation over all the sites of a `Posterior`, whose module explains the terms."""

import math
from typing import NamedTuple

import numpy as np

from ratings.stats.logistic import FEWEST_TABLED, NO_TABLE, table_of_wins, tabled_derivatives
from ratings.stats.match_log import Array
from simulate.compiler.jit import entry, inlined

BLOCK = 256  # rows


class SiteRows(NamedTuple):
    """The design matrix in compressed rows, and what is known of each row besides."""

    offsets: Array
    columns: Array
    values: Array
    results: Array
    sides: Array
    first: Array
    second: Array
    weights: Array  # how much the row counts
    linked: Array  # how many of its rematches count in what is known of its players
    repeated: Array  # how many of them bear on its lead; this differs from `linked` only where skills drift


class Beliefs(NamedTuple):
    """What is believed before a sweep. The last two are empty unless cavities leave out whole matches."""

    means: Array
    prior: Array  # each column's precision before any match
    information: Array  # the precision that its matches add
    pulls: Array  # for each side, the slope of its pairs' log likelihood in its strength
    loads: Array  # for each side, the precision of its pairs


class Sites(NamedTuple):
    """The sites, which a sweep updates in place."""

    shift: Array
    precision: Array
    residual: Array  # the slope of the result's log probability in the cavity's mean
    messages: Array  # for each cell of the matrix, the precision that the site lends that player


class _Cavities(NamedTuple):
    """What one step of a sweep hands to the next, for each row of a block."""

    lead: Array  # the mean of the lead, with the site
    mean: Array  # and without it
    variance: Array  # of the lead without the site
    outside: Array  # the variance of the lead without the site's whole bundle
    bundle: Array  # how many sites like this one the bundle holds
    load: Array  # the precision that the match's other pairs put on the lead, if the cavity leaves them out
    of_cells: Array  # for each cell of the block, its part of `outside`


def sweep(
    rows: SiteRows, beliefs: Beliefs, sites: Sites, threshold: float, damping: float
) -> tuple[Array, float, float]:
    """Update every site in place.

    Returns the precision that the sites lend each column, and the slope and the negative curvature of the log
    likelihood in the draw `threshold`.
    """
    information = np.zeros_like(beliefs.information)
    wins = table_of_wins() if len(rows.results) >= FEWEST_TABLED else NO_TABLE
    lead, mean, variance, outside, bundle, load = np.empty((6, BLOCK))
    cavities = _Cavities(lead, mean, variance, outside, bundle, load, of_cells=np.empty(len(rows.columns)))
    slope, curvature = _sweep(rows, beliefs, sites, threshold, damping, wins, cavities, information)
    return information, slope, curvature


@entry
def _sweep(
    rows: SiteRows,
    beliefs: Beliefs,
    sites: Sites,
    threshold: float,
    damping: float,
    wins: Array,
    cavities: _Cavities,
    information: Array,
) -> tuple[float, float]:
    """Take a block of rows through each step in turn. In such short loops the processor works on many rows at once."""
    threshold_slope = threshold_curvature = 0.0
    for start in range(0, len(rows.results), BLOCK):
        end = min(start + BLOCK, len(rows.results))
        _find_cavities(rows, beliefs, sites, start, end, cavities)
        slope, curvature = _match_moments(rows, beliefs, sites, start, end, cavities, threshold, damping, wins)
        _pass_messages(rows, sites, start, end, cavities, damping, information)
        threshold_slope += slope
        threshold_curvature += curvature
    return threshold_slope, threshold_curvature


@inlined
def _find_cavities(rows: SiteRows, beliefs: Beliefs, sites: Sites, start: int, end: int, cavities: _Cavities) -> None:
    """Work out what the other matches say of each row's lead."""
    first_cell = rows.offsets[start]
    for place in range(end - start):
        row = np.uint64(start + place)
        weight = rows.weights[row]
        precision = sites.precision[row]

        # How many sites like this one are taken out of what is known of each side, and out of the lead.
        whole_match = len(beliefs.pulls) > 0 and rows.sides[row] > 2
        if whole_match:
            own = weight
            bundle = rows.repeated[row] * weight
            rematches = (rows.linked[row] - 1) * weight
            out_of_first = beliefs.loads[rows.first[row]] / max(precision, 1e-12) + rematches
            out_of_second = beliefs.loads[rows.second[row]] / max(precision, 1e-12) + rematches
        else:
            own = 1.0
            bundle = max(1.0, rows.repeated[row] * weight)
            out_of_first = out_of_second = max(1.0, rows.linked[row] * weight)

        lead = outside = match_pull = match_load = 0.0
        for cell in range(rows.offsets[row], rows.offsets[row + np.uint64(1)]):
            column = rows.columns[cell]
            value = rows.values[cell]
            lent = (out_of_first if value > 0 else out_of_second) * sites.messages[cell]
            variance = value * value / (beliefs.prior[column] + max(beliefs.information[column] - lent, 0.0))
            cavities.of_cells[cell - first_cell] = variance
            lead += value * beliefs.means[column]
            outside += variance
            if whole_match and value > 0:
                match_pull += variance * beliefs.pulls[rows.first[row]]
                match_load += variance * beliefs.loads[rows.first[row]]
            elif whole_match:
                match_pull -= variance * beliefs.pulls[rows.second[row]]
                match_load += variance * beliefs.loads[rows.second[row]]

        variance = outside / (1 + outside * (bundle - own) * precision)
        removed_slope = match_pull / outside if whole_match else sites.shift[row] - precision * lead
        cavities.lead[place] = lead
        cavities.mean[place] = lead - variance * removed_slope
        cavities.variance[place] = variance
        cavities.outside[place] = outside
        cavities.bundle[place] = bundle
        cavities.load[place] = match_load


@inlined
def _match_moments(
    rows: SiteRows,
    beliefs: Beliefs,
    sites: Sites,
    start: int,
    end: int,
    cavities: _Cavities,
    threshold: float,
    damping: float,
    wins: Array,
) -> tuple[float, float]:
    """Move each site towards the one whose product with the cavity has the moments of the true likelihood's.

    Returns these rows' slope and negative curvature in the draw threshold.
    """
    threshold_slope = threshold_curvature = 0.0
    for place in range(end - start):
        row = np.uint64(start + place)
        sides = rows.sides[row]
        lead = cavities.lead[place]
        variance = cavities.variance[place]
        can_draw = sides == 2
        slope, curvature, slope_in_threshold, curvature_in_threshold = tabled_derivatives(
            wins, rows.results[row], cavities.mean[place], math.sqrt(variance), threshold if can_draw else 0.0
        )
        curvature = min(max(curvature, 1e-12), 0.999 / variance)
        if len(beliefs.pulls) > 0 and sides > 2:
            inflation = 1 + variance / cavities.outside[place] * cavities.load[place] * sides / (2 * sides - 2)
            precision = curvature * min(inflation, 10.0)
            step_scale = rows.weights[row] * sides / 2
        else:
            precision = curvature / (1 - variance * curvature)
            step_scale = 1.0
        old_slope = sites.shift[row] - sites.precision[row] * lead
        shift = slope + precision * (lead + step_scale * variance * (slope - old_slope))
        sites.shift[row] += damping * (shift - sites.shift[row])
        sites.precision[row] += damping * (precision - sites.precision[row])
        sites.residual[row] = slope
        if can_draw:
            threshold_slope += slope_in_threshold
            threshold_curvature += curvature_in_threshold
    return threshold_slope, threshold_curvature


@inlined
def _pass_messages(
    rows: SiteRows, sites: Sites, start: int, end: int, cavities: _Cavities, damping: float, information: Array
) -> None:
    """Add the precision that each site lends each of its players to `information`, given how uncertain the rest are."""
    first_cell = rows.offsets[start]
    for place in range(end - start):
        row = np.uint64(start + place)
        precision = sites.precision[row]
        of_bundle = cavities.bundle[place] * precision
        outside = cavities.outside[place]
        weight = rows.weights[row]
        for cell in range(rows.offsets[row], rows.offsets[row + np.uint64(1)]):
            others = outside - cavities.of_cells[cell - first_cell]
            message = rows.values[cell] ** 2 * precision / (1 + of_bundle * others)
            sites.messages[cell] += damping * (message - sites.messages[cell])
            information[rows.columns[cell]] += weight * sites.messages[cell]
