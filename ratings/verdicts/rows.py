"""Verdicts as measure rows, and as the table that users see."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ratings.store.measures import Key, Measure, measured
from reports.verdict import Verdict
from simulate.estimates import Estimate

CHESS_SHARE = "chess-share"
_FIGURES = ["value", "floor", "half_chess", "chess_share", "low", "high"]
_COLUMNS = [
    *("game", "pool", "method", *_FIGURES, "verdict", "wider_than_chess", "assumed", "horizon", "cautions"),
    *("evidence", "break_even"),
]


def verdict_row(key: Key, verdict: Verdict, recipe: dict[str, Any], command: str) -> Measure:
    """Make the `chess-share` row that stores a verdict."""
    share = Estimate(verdict.share, verdict.low, verdict.high, verdict.n, verdict.details())
    return measured(key, share, recipe, command)


def verdict_of(row: Measure) -> Verdict:
    """Read the verdict out of a `chess-share` row."""
    share = row.estimate
    return Verdict.from_row(share.value, share.low, share.high, share.n, share.details)


def verdict_frame(rows: Sequence[Measure]) -> pd.DataFrame:
    """Lay `chess-share` rows out as the table of `ratings verdict`. A published source stands in for the pool."""
    verdicts = [verdict_of(row) for row in rows]
    records = [
        {
            "game": row.key.game,
            "pool": row.key.pool or row.key.source,
            "method": verdict.method,
            "value": verdict.spread,
            "floor": verdict.floor,
            "half_chess": verdict.half_chess,
            "chess_share": verdict.share,
            "low": verdict.low,
            "high": verdict.high,
            "verdict": verdict.outcome,
            "wider_than_chess": bool(verdict.wider_than_chess),
            "assumed": verdict.assumed,
            "horizon": verdict.horizon,
            "cautions": verdict.sentences,
            "evidence": verdict.evidence,
            "break_even": verdict.break_even,
        }
        for row, verdict in zip(rows, verdicts, strict=True)
    ]
    types = dict.fromkeys([*_FIGURES, "horizon"], "float64") | {"break_even": "Int64"}
    frame = pd.DataFrame(records, columns=_COLUMNS).astype(types)
    if any(verdict.choice for verdict in verdicts):
        frame["choice"] = [verdict.choice for verdict in verdicts]
    return frame
