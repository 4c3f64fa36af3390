"""The ranking of all games and pools by their chess share, in words and in a table for the terminal.

A *ranking* is a frame with the columns of the database's view `ranking`, the most skill first.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from reports.document import listing
from reports.ranking.rated_rules import ranked_name
from reports.ranking.shipped import FROM_TABLE, MARK

NEIGHBOURS = 4  # the rows that are shown on each side of one of the user's games
MOST_NAMED = 40  # rows in one remark
CLEARLY_BEYOND_CHESS = 1.005  # a smaller multiple of chess's spread rounds to 1
KEY = (
    "The chess share runs from 0, pure chance, to 1, as much skill as chess. Brackets hold its 95% interval, and the "
    "verdict is skill or chance where that lies on one side of 0.5. At 1, a figure such as 1.10x is the spread of "
    "skills as a multiple of chess's. The forecast is the share that the rules alone predict, and "
    f"{MARK} marks one from the shipped table."
)


def has_pool(ranking: pd.DataFrame) -> pd.Series:
    """Tell for each row whether it rests on one of the user's pools, and not on a published figure or a forecast."""
    return ranking["evidence"].isin(["matches", "amounts", "list"])


def labels(ranking: pd.DataFrame) -> pd.Series:
    """Name each row by its game, and in brackets by its pool if that has another name."""
    needs_pool = has_pool(ranking) & (ranking["pool"] != ranking["game"])
    return ranking["game"].mask(needs_pool, ranking["game"] + " (" + ranking["pool"] + ")")


def around(ranking: pd.DataFrame, games: Collection[str]) -> pd.DataFrame:
    """Select the rows of some games, and their neighbours. If the ranking has none of the games, select all."""
    is_wanted = ranking["game"].isin([ranked_name(game) for game in games])
    if not is_wanted.any():
        return ranking
    has_share = ranking["chess_share"].notna()
    is_near = np.zeros(len(ranking), bool)
    for place in np.flatnonzero(is_wanted & has_share):
        is_near[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1] = True
    return ranking[is_wanted | (is_near & has_share)]


def in_short(ranking: pd.DataFrame) -> pd.DataFrame:
    """Shorten the study's rows for people. They are those of a ranking, with the column `forecast from` added."""
    rows: list[Any] = ranking.to_dict("records")
    return pd.DataFrame(
        {
            "game": ranking["game"].to_list(),
            "chess share": [_share_cell(row) for row in rows],
            "verdict": ranking["verdict"].to_list(),
            "forecast": [_forecast_cell(row) for row in rows],
            "evidence": [_evidence_cell(row) for row in rows],
        }
    )


def remarks(ranking: pd.DataFrame) -> list[str]:
    """Say which pools' shares come with cautions, and why any rows have no share. The sentences lack a full stop."""
    has_share = ranking["chess_share"].notna()
    sentences = []
    pools = ranking[has_pool(ranking) & has_share]
    doubtful = [pool for pool, cautions in zip(pools["pool"], pools["cautions"], strict=True) if cautions]
    if doubtful:
        sentences.append(
            f"Cautions apply to {listing(doubtful, MOST_NAMED)}, so the game's own share may lie outside the interval. "
            "The report's section on the ranking lists them"
        )
    rows = ranking[~has_share]
    names_of_rows = labels(rows).mask(rows["evidence"] == "published", rows["game"] + " in " + rows["pool"])
    for reason, names in names_of_rows.groupby(rows["reason"], sort=False):
        sentences.append(f"No share for {listing(names, MOST_NAMED)}: {str(reason).removesuffix('.')}")
    return sentences


def _share_cell(row: dict[str, Any]) -> str:
    if pd.isna(row["chess_share"]):
        return ""
    cell = f"{row['chess_share']:.2f} [{row['low']:.2f}, {row['high']:.2f}]"
    if row["times_chess"] >= CLEARLY_BEYOND_CHESS:
        cell += f" {row['times_chess']:.2f}x"
    return cell


def _forecast_cell(row: dict[str, Any]) -> str:
    if pd.isna(row["forecast_share"]):
        return ""
    cell = f"{row['forecast_share']:.2f}"
    if row["forecast from"] == FROM_TABLE:
        cell += f" {MARK}"
    return cell


def _evidence_cell(row: dict[str, Any]) -> str:
    if row["evidence"] == "rules":
        return "rules"
    return f"{row['evidence']}: {row['pool']}"
