"""The study's headline table: each game's forecast from its rules beside people's spread, and its verdict."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from reports.ranking.columns import SHIPPED, Column, verdicts_in
from reports.ranking.comparison import largest_first
from reports.ranking.method_info import BY_RULES, CHESS_SHARE, CHOICE_SHARE, FORECAST, SHEPHERD_VERDICTS, of_people
from reports.ranking.shipped import FROM_TABLE, MARK, PLAYED_HERE

# What a verdict can go by.
PEOPLE = "people"
RULES = "rules"

ESTIMATE = ["value", "low", "high"]
FORECAST_COLUMNS = ["forecast", "forecast low", "forecast high"]
SHARE_COLUMNS = ["choice-share", "choice-share low", "choice-share high"]
COLUMNS = ["people", *FORECAST_COLUMNS, *SHARE_COLUMNS, "forecast from", "unlike", "verdict", "verdict from"]

NEIGHBOURS = 4  # the games that are shown on each side of one of the user's
NARROW_INTERVAL = 0.05  # the interval of a share is shown only if it is wider
FORECAST_WIDTH = len("100 (100 to 100) ")
KEY = (
    "A wider spread of ratings, in Elo points, means more skill. Each forecast has its 95% prediction interval. "
    f"In rows with {MARK}, it and the share of choice are from the shipped table. The forecast is a guess for a game "
    "that is unlike all the known ones."
)


def with_value(measures: pd.DataFrame, column: Column) -> pd.DataFrame:
    """Select a column's rows that have a value, and index them by game."""
    return column.rows(measures).dropna(subset="value").set_index("game")


def forecast_table(measures: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Tabulate `COLUMNS` and `chance` by game, the highest forecast first.

    `reference` has the games that the forecast was fitted to. Such a game has the forecast that was made without it,
    unless it was played here. The verdict is the stored one on people's published results, or else on the rules.
    """
    shares = _under_rated_names(with_value(measures, CHOICE_SHARE), reference)
    table = (
        _best_forecasts(measures, reference)
        .rename(columns=dict(zip(ESTIMATE, FORECAST_COLUMNS, strict=True)))
        .join(shares[ESTIMATE].set_axis(SHARE_COLUMNS, axis=1))
        .join(reference["people"])
        .join(_outcomes(measures, reference))
        .rename_axis("game")
    )
    return table.sort_values("forecast", ascending=False, kind="stable")[[*COLUMNS, "chance"]]


def _best_forecasts(measures: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Take each game's forecast that was played here, or else the one made without it, or else the shipped one."""
    rows = _under_rated_names(with_value(measures, FORECAST), reference)
    stored = rows[ESTIMATE].copy()
    stored["chance"] = [bool(details["chance"]) for details in rows["details"]]
    stored["unlike"] = [bool(details["unlike"]) for details in rows["details"]]
    stored["forecast from"] = [FROM_TABLE if source == SHIPPED else PLAYED_HERE for source in rows["source"]]

    left_one_out = reference.rename(columns={"forecast": "value"})[[*ESTIMATE, "chance"]]
    left_one_out["unlike"] = False
    left_one_out["forecast from"] = FROM_TABLE

    is_local = stored["forecast from"] == PLAYED_HERE
    best_first = pd.concat([part for part in (stored[is_local], left_one_out, stored[~is_local]) if len(part)])
    return best_first[~best_first.index.duplicated()]


def _under_rated_names(rows: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Let a reference game's name stand for the rules by which people played it, which may not be its usual ones.

    So the row of `hearts:target=75` becomes that of `hearts`, and the row of the engine's own `hearts` is dropped.
    """
    name_of_spec = dict(zip(reference["spec"], reference.index, strict=True))
    is_kept = [game in name_of_spec or game not in reference.index for game in rows.index]
    return rows.loc[is_kept].rename(index=name_of_spec)


def _outcomes(measures: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Tabulate `verdict` and `verdict from` by game. People's results come before the rules."""
    by_rules = _under_rated_names(BY_RULES.rows(measures).set_index("game"), reference)
    by_people = SHEPHERD_VERDICTS.rows(measures).set_index("game")
    outcomes = {}
    for evidence, rows in ((RULES, by_rules), (PEOPLE, by_people)):
        for game, verdict in zip(rows.index, verdicts_in(rows), strict=True):
            outcomes[game] = (verdict.outcome, evidence)
    return pd.DataFrame(list(outcomes.values()), list(outcomes), ["verdict", "verdict from"], dtype="str")


def pool_verdicts(measures: pd.DataFrame) -> list[dict[str, object]]:
    """List `game, people, verdict, verdict from` for each of the user's pools, the largest first."""
    rows = Column(CHESS_SHARE).rows(measures)
    rows = largest_first(rows[of_people(rows)])
    records: list[dict[str, object]] = []
    for game, pool, verdict in zip(rows["game"], rows["pool"], verdicts_in(rows), strict=True):
        spread = None if verdict.method == "edge" else verdict.spread  # an edge is in money, and not in Elo points
        records.append({"game": game, "people": spread, "verdict": verdict.outcome, "verdict from": f"pool {pool}"})
    return records


def in_short(table: pd.DataFrame, pools: Sequence[Mapping[str, object]], near: Collection[str] = ()) -> pd.DataFrame:
    """Shorten the study's rows for people: the games that have a forecast, then the `pools`, under plain headings.

    If any of the games in `near` has a forecast, only those games and their neighbours are kept.
    """
    table = table.dropna(subset="forecast")
    wanted_places = np.flatnonzero(table["game"].isin(list(near)))
    if len(wanted_places):
        distances = np.abs(np.arange(len(table))[:, None] - wanted_places).min(axis=1)
        table = table[distances <= NEIGHBOURS]
    rows = pd.DataFrame([*table.to_dict("records"), *pools], columns=["game", *COLUMNS])
    is_guess = rows["unlike"].eq(True) & rows["verdict"].ne("chance")
    return pd.DataFrame(
        {
            "game": rows["game"],
            "people's spread": rows["people"].astype(float).round().astype("Int64"),
            "forecast": [_forecast_cell(*cells) for cells in rows[[*FORECAST_COLUMNS, "forecast from"]].values],
            "share of choice": [_share_cell(*cells) for cells in rows[SHARE_COLUMNS].values],
            "verdict": rows["verdict"],
            "judged by": rows["verdict from"].mask(is_guess, "a guess"),
        }
    )


def _forecast_cell(value: float, low: float, high: float, origin: str) -> str:
    if pd.isna(value):
        return ""
    cell = f"{value:3.0f} ({low:.0f} to {high:.0f})".ljust(FORECAST_WIDTH)
    if origin == FROM_TABLE:
        cell += MARK
    return cell


def _share_cell(value: float, low: float, high: float) -> str:
    if pd.isna(value):
        return ""
    cell = f"{value:4.0%}"
    if high - low > NARROW_INTERVAL:
        cell += f" ({100 * low:.0f} to {100 * high:.0f})"
    return cell
