"""The section on the forecast from the rules, and how well it agrees with people's results."""

from collections.abc import Mapping

import pandas as pd

from reports.document import Part, Plot, Section, TableBlock, listing
from reports.figures.forecasts import against_people
from reports.ranking.columns import verdicts_in
from reports.ranking.evidence import trusted
from reports.ranking.forecasts import forecast_table, with_value
from reports.ranking.method_info import FORECAST, SHEPHERD, SHEPHERD_VERDICTS
from reports.ranking.shipped import played_again
from reports.report_data import ReportData
from reports.sections.forecast_words import agreement_with_shipped, how_accurate

MOST_OWN_GAMES = 8  # in the figure
HEADINGS = {"people": "people's spread", "chance": "has chance", "unlike": "unlike the known"}
INTRODUCTION = (
    "Engines play each game from its rules, and a small model turns what they find into a forecast of the spread that "
    "people would show, in Elo points. That spread gives the chess share. The model was fitted to the games of this "
    "figure, which are mostly for two players and were all played on one site. It tells mostly skill from mostly "
    "chance, but cannot settle a close case. A game that is unlike all the known ones gets no share."
)


def section(data: ReportData) -> Section:
    """Show how accurate the forecast is, and every game's forecast in Elo points."""
    table = forecast_table(data.shown, data.reference)
    for name in ("chance", "unlike"):
        table[name] = table[name].map({True: "yes", False: "no"})
    table = table.rename(columns=HEADINGS).reset_index()
    scores = _scores(data.accuracy)
    parts: list[Part] = [
        INTRODUCTION,
        _plot(data),
        TableBlock("forecast-accuracy", "The forecast beside its baseline, from the shipped table.", scores),
    ]
    details: list[Part] = [TableBlock("forecasts", "Each game's forecast, with its prediction interval.", table)]
    findings = agreement_with_shipped(data.measures)
    if findings:
        parts += findings
        caption = "The shipped figures that were also played here."
        details.append(TableBlock("played-again", caption, played_again(data.measures)))
    parts.append(Section("forecasts", "Each game's forecast and share of choice", details, folded=True))
    answer = f"The rules alone can forecast how far apart a game's players will be. {how_accurate(data.accuracy)}"
    return Section("forecast", "The forecast from the rules", parts, [answer])


def _plot(data: ReportData) -> Plot:
    forecasts = with_value(data.measures, FORECAST)
    own_games = [game for game in data.own_games if game in forecasts.index][:MOST_OWN_GAMES]
    own_rows = forecasts.loc[own_games]
    own = own_rows[["value", "low", "high"]].assign(
        chance=[details["chance"] for details in own_rows["details"]],
        unlike=[details["unlike"] for details in own_rows["details"]],
    )
    half_chess, line_is_shipped = _half_chess(data.measures)

    caption = (
        "Forecast against people: the nearer the diagonal, the better the forecast. People's spreads are from Board "
        "Game Arena 2026, by Markus Shepherd (CC BY-NC-SA 4.0). The known games' forecasts are from the shipped "
        "table, each predicted without itself"
    )
    caption += ", and so is the line of 50%-chess." if line_is_shipped else "."
    if own_games:
        caption += " Your games were played here, and have their prediction intervals."
    if not half_chess:
        caption += " 'ratings study' adds the line of 50%-chess."
    published = SHEPHERD.rows(data.measures)
    untrusted = sorted(set(published["game"]) - set(trusted(published)["game"]))
    if untrusted:
        caption += f" It leaves out {listing(untrusted)}, whose published figure does not compare with the others."
    known = data.reference[["forecast", "people", "chance", "share"]].drop(untrusted, errors="ignore")
    return Plot("forecast", caption, against_people, (known, own, half_chess), narrow=True)


def _half_chess(measures: pd.DataFrame) -> tuple[float | None, bool]:
    """Return the spread of 50%-chess that the published games were judged by, and whether it is the shipped one."""
    rows = SHEPHERD_VERDICTS.rows(measures).dropna(subset="value").head(1)
    if rows.empty:
        return None, False
    (verdict,) = verdicts_in(rows)
    rests_on_local_chess = "reference_revision" in rows["details"].iloc[0]["recipe"]
    return verdict.half_chess, not rests_on_local_chess


def _scores(accuracy: Mapping[str, float]) -> pd.DataFrame:
    """Tabulate the forecast's scores, beside the baseline's where it has them."""
    rows = [
        ("rank correlation, all games", f"{accuracy['spearman']:.2f}", f"{accuracy['baseline_spearman']:.2f}"),
        ("rank correlation, games with chance", f"{accuracy['spearman_with_chance']:.2f}", ""),
        ("rank correlation, games without chance", f"{accuracy['spearman_without_chance']:.2f}", ""),
        ("typical error, in Elo points", f"{accuracy['rmse']:.0f}", f"{accuracy['baseline_rmse']:.0f}"),
        ("typical error, games with chance", f"{accuracy['rmse_with_chance']:.0f}", ""),
        ("games within their prediction interval", f"{accuracy['coverage']:.0%}", ""),
    ]
    return pd.DataFrame(rows, columns=["score", "forecast", "knowing only which have chance"])
