"""The table that a sweep returns: each variant's measure rows, set against those of the first variant."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ratings.engine.variants import Variant
from ratings.store.measures import ESTIMATE_COLUMNS, Key, Measure, measure_frame
from reports.sweep import DIFFERENCE
from simulate.estimates import Estimate
from simulate.sweeps import Difference, difference

_JACKKNIFE_DETAILS = ("replicates", "rows")  # stored for later sweeps, and not shown


def sweep_table(variants: Sequence[Variant], measures: Sequence[Sequence[Measure]]) -> pd.DataFrame:
    """Tabulate one method's rows, with the varied options before each and its difference from the first variant after.

    Args:
        variants: The variants of the sweep.
        measures: For each variant, the method's rows. Their settings come in the same order for every variant.
    """
    options = []
    rows = []
    differences = []
    for position in range(max(map(len, measures))):  # all the variants at one setting, and then at the next
        first = measures[0][position].estimate if position < len(measures[0]) else None
        for variant, variant_rows in zip(variants, measures, strict=True):
            if position < len(variant_rows):
                row = variant_rows[position]
                options.append({column_for(option): _typed(text) for option, text in variant.values.items()})
                rows.append(_without_jackknife(row))
                differences.append(_difference_from(first, row.estimate))
    parts = [pd.DataFrame(options), measure_frame(rows), pd.DataFrame(differences, columns=DIFFERENCE, dtype=float)]
    return pd.concat(parts, axis=1)


def column_for(option: str) -> str:
    """Name the column of a varied option: the option's own name, with a prefix if another column has that."""
    if option in (*Key._fields, *ESTIMATE_COLUMNS, *DIFFERENCE):
        return f"option_{option}"
    return option


def _difference_from(first: Estimate | None, estimate: Estimate) -> Difference:
    """Return `estimate` less the first variant's. It is empty if either is missing, and exactly 0 for the first."""
    if first is None or estimate.value is None:
        return Difference()
    if estimate is first:
        return Difference(0, 0, 0)
    return difference(estimate, first)


def _typed(text: str) -> Any:
    """Read an option's value as a number or a truth value if it is one, and otherwise keep the text."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def _without_jackknife(row: Measure) -> Measure:
    details = {name: value for name, value in row.estimate.details.items() if name not in _JACKKNIFE_DETAILS}
    return row._replace(estimate=row.estimate._replace(details=details))
