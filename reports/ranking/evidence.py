"""How good the evidence behind a measure row is: whether to trust it at all, and which of a game's rows is the best."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from reports.ranking.columns import by_engines

RULES = "rules"  # the evidence of a forecast, which in the ranking also stands for its pool
BEST_FIRST = {"matches": 0, "amounts": 0, "published": 1, "list": 2, RULES: 3}
ON_ANOTHER_SCALE = (  # said of a published spread in a game of partnerships
    "the source rates partners as rivals who tie, which shrinks a spread to about a third, so this figure is on "
    "another scale. Load matches with their teams"
)


def why_untrusted(details: Mapping[str, Any]) -> str | None:
    """Give the reason if a row's cautions rule out both verdicts, so that its value must not be ranked or drawn."""
    if details.get("partnerships"):
        return ON_ANOTHER_SCALE
    inflating = details.get("feigns_skill", [])
    narrowing = details.get("hides_skill", [])
    if not inflating or not narrowing:
        return None
    return str(next((text for text in inflating if text in narrowing), inflating[0]))


def trusted(rows: pd.DataFrame) -> pd.DataFrame:
    """Select the measure rows that have a value, and on which at least one verdict is possible."""
    is_trusted = pd.Series([why_untrusted(details) is None for details in rows["details"]], rows.index, bool)
    return rows[is_trusted & rows["value"].notna()]


def best_first(rows: pd.DataFrame, measures: pd.DataFrame) -> pd.DataFrame:
    """Sort measure rows by their evidence: matches or amounts, then published figures, lists and engines' play.

    Among equals, the row of the most matches, or else of the most players, comes first. A verdict does not count its
    pool's matches, so they are looked up in the pool's other `measures`.
    """
    kinds = map(_evidence, rows["pool"], rows["details"], by_engines(rows))
    of_pools = measures[measures["pool"].notna() & (measures["setting"] == "")]
    matches = {
        pool: details["matches"] for pool, details in of_pools[["pool", "details"]].values if "matches" in details
    }
    sizes = [details.get("matches", matches.get(pool, n)) for pool, n, details in rows[["pool", "n", "details"]].values]
    keys = pd.DataFrame({"kind": [BEST_FIRST[kind] for kind in kinds], "size": pd.Series(sizes, dtype="Float64")})
    return rows.iloc[keys.sort_values(["kind", "size"], ascending=[True, False], kind="stable").index]


def _evidence(pool: Any, details: Mapping[str, Any], is_by_engines: bool) -> str:
    """Name the kind of data behind a row. A verdict states it, and other rows show it by their pool and counts."""
    if is_by_engines:
        return RULES
    if details.get("evidence"):
        return str(details["evidence"])
    if pd.isna(pool):
        return "published"
    if "matches" in details or details.get("unit") == "matches":
        return "matches"
    return "list"
