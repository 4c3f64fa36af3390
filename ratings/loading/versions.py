"""Telling a corrected file from one that has moved on, by comparing its matches with those of its earlier loads."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Change(NamedTuple):
    """Which earlier matches the file has corrected or struck out. `doubtful` if it could as well hold new results."""

    removed: np.ndarray
    doubtful: bool = False


def compare(old: pd.DataFrame, new: pd.DataFrame) -> Change:
    """What became of the `old` matches, in order of arrival, in the file whose matches are `new`, in its order.

    Both have `played_at`, `pairing` (a hash of the players and the round) and `outcome` (of the players and places).
    `old` has `ingest_id`, and `row`, its position in `new` or -1. `new` has `fresh`, for a match that is not stored.
    """
    row, loads = old["row"].to_numpy(), old["ingest_id"].to_numpy()
    kept, fresh = row >= 0, new[new["fresh"]]
    # Loads before the first that shares a match with the file were of other results under the same name.
    current = loads >= (loads[kept].min() if kept.any() else loads.max())
    gone = current & ~kept
    dated = bool(old["played_at"][current].notna().mean() > 0.5)
    if kept.any():
        within = gone & old["played_at"].between(new["played_at"].min(), new["played_at"].max()).to_numpy()
        gone &= ~_rolled_off(old, new, gone)
        in_order = dated or bool((old[kept].groupby("ingest_id")["row"].diff().dropna() > 0).all())
        in_place = np.array_equal(row[kept], np.flatnonzero(kept[current])) and len(new) >= current.sum()
        if not gone.any() or (in_order and ((gone | within).sum() <= kept.sum() or (dated and in_place))):
            return Change(gone)
    doubtful = _all_among(old[gone], fresh, ["played_at", "pairing"]) if dated else kept.any()
    return Change(np.zeros(len(old), bool), bool(doubtful and len(fresh)))


def _rolled_off(old: pd.DataFrame, new: pd.DataFrame, gone: np.ndarray) -> np.ndarray:
    """The matches that a file of the latest results has dropped at its old end, with nothing in their place."""
    row, at = old["row"].to_numpy(), np.arange(len(old))
    oldest = (old["ingest_id"] == old["ingest_id"][row >= 0].min()).to_numpy()
    first, last = at[row >= 0][0], at[(row >= 0) & oldest][-1]
    above, below = gone & (at < first), gone & oldest & (at > last)
    early = gone & (old["played_at"] < new["played_at"].min()).to_numpy()
    rolled: np.ndarray = above & (above.sum() > row[first])
    rolled |= below & (below.sum() > len(new) - 1 - row[last]) & (row[first] > above.sum())  # the newest come first
    if above.sum() == row[first]:  # each has another in its place
        early &= ~above
    if not _all_among(old[early], new[new["fresh"]], ["outcome"]):  # else their dates were mended
        rolled |= early
    return rolled


def _all_among(some: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> bool:
    return bool(pd.MultiIndex.from_frame(some[columns]).isin(pd.MultiIndex.from_frame(others[columns])).all())
