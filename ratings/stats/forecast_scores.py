"""How well expectations foretold results."""

import numpy as np
import pandas as pd

from ratings.stats.match_log import Array
from simulate.estimates import Z

BINS = 10
SUREST = 1e-6  # no forecast counts as nearer than this to 0 or 1


def scores(expected: Array, results: Array, match: Array) -> dict[str, float]:
    """Score forecasts of pairs by log loss, the Brier score and calibration. `match` is each pair's match."""
    chance = np.clip(expected, SUREST, 1 - SUREST)
    losses = -(results * np.log(chance) + (1 - results) * np.log(1 - chance))
    loss = float(losses.mean())
    bins = calibration(expected, results)
    deviation_of_match = np.bincount(match, losses - loss)  # the pairs of one match are not independent
    half_width = Z * float(np.linalg.norm(deviation_of_match)) / len(losses)
    return {
        "log_loss": loss,
        "low": max(loss - half_width, 0.0) if half_width else np.nan,
        "high": loss + half_width if half_width else np.nan,
        "brier": float(((results - expected) ** 2).mean()),
        "calibration": float(np.average(abs(bins["expected"] - bins["observed"]), weights=bins["n"])),
        "n": len(losses),
    }


def calibration(expected: Array, results: Array) -> pd.DataFrame:
    """Set the favourite's expectation beside its result, in steps of 5%.

    Going by the favourite keeps a table that lists winners first from looking miscalibrated.
    """
    results = np.select([expected > 0.5, expected < 0.5], [results, 1 - results], 0.5)
    expected = np.maximum(expected, 1 - expected)
    bins = np.minimum(((expected - 0.5) * 2 * BINS).astype(int), BINS - 1)
    grouped = pd.DataFrame({"expected": expected, "observed": results}).groupby(bins)
    return grouped.mean().assign(n=grouped.size()).reset_index(drop=True)
