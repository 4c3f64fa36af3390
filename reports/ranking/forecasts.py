"""Each game's forecast from its rules, beside the spread that people show."""

import pandas as pd

from reports.ranking.columns import FITTED, SELFPLAY, SHIPPED, Column
from reports.ranking.method_info import CHOICE_SHARE, FORECAST
from reports.ranking.rated_rules import under_rated_names
from reports.ranking.shipped import FROM_TABLE, PLAYED_HERE

ESTIMATE = ["value", "low", "high"]
FORECAST_COLUMNS = ["forecast", "forecast low", "forecast high"]
SHARE_COLUMNS = ["choice-share", "choice-share low", "choice-share high"]
COLUMNS = ["people", *FORECAST_COLUMNS, *SHARE_COLUMNS, "forecast from", "unlike"]


def with_value(measures: pd.DataFrame, column: Column) -> pd.DataFrame:
    """Select a column's rows that have a value, and index them by game."""
    return column.rows(measures).dropna(subset="value").set_index("game")


def with_fair_forecasts(measures: pd.DataFrame) -> pd.DataFrame:
    """Let a forecast that was made without its game displace one that was played here, to stand beside people's."""
    is_forecast = (measures["method"] == FORECAST.method) & (measures["setting"] == "")
    is_fair = is_forecast & measures["details"].map(lambda details: FITTED in details)
    is_displaced = is_forecast & (measures["source"] == SELFPLAY) & measures["game"].isin(measures["game"][is_fair])
    return measures[~is_displaced]


def forecast_table(measures: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Tabulate `COLUMNS` and `chance` by game, the highest forecast first.

    `reference` has the games that the forecast was fitted to. Such a game has the forecast that was made without it,
    unless it was played here.
    """
    measures = under_rated_names(measures)
    table = (
        _best_forecasts(measures, reference)
        .rename(columns=dict(zip(ESTIMATE, FORECAST_COLUMNS, strict=True)))
        .join(with_value(measures, CHOICE_SHARE)[ESTIMATE].set_axis(SHARE_COLUMNS, axis=1))
        .join(reference["people"])
        .rename_axis("game")
    )
    return table.sort_values("forecast", ascending=False, kind="stable")[[*COLUMNS, "chance"]]


def _best_forecasts(measures: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Take each game's forecast that was played here, or else the one made without it, or else the shipped one."""
    rows = with_value(measures, FORECAST)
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
