"""The forecast from the rules against people's results: the report's opening, and the section behind it."""

from collections.abc import Mapping

import pandas as pd

from reports.document import Notes, Part, Plot, Section, TableBlock
from reports.figures.forecasts import against_people
from reports.ranking.columns import verdicts_in
from reports.ranking.forecasts import forecast_table, with_value
from reports.ranking.method_info import FORECAST, SHEPHERD_VERDICTS
from reports.ranking.shipped import played_again
from reports.report_data import ReportData
from reports.sections.forecast_words import agreement_with_shipped, how_accurate, summary

MOST_OWN_GAMES = 8  # in the opening
HEADINGS = {
    "people": "people's spread",
    "verdict from": "judged by",
    "chance": "has chance",
    "unlike": "unlike the known",
}


def opening(data: ReportData) -> list[Part]:
    """Open the report with one paragraph and one figure. A paragraph on each of the user's games comes before them."""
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
    known = data.reference[["forecast", "people", "chance", "share"]]
    plot = Plot("forecast", caption, against_people, (known, own, half_chess), narrow=True)

    paragraph = _opening_paragraph(known, half_chess, data.accuracy)
    if own_games:
        return [*(summary(data.measures, data.reference, game) for game in own_games), plot, paragraph]
    return [paragraph, plot]


def _half_chess(measures: pd.DataFrame) -> tuple[float | None, bool]:
    """Return the spread of 50%-chess that the published games were judged by, and whether it is the shipped one."""
    rows = SHEPHERD_VERDICTS.rows(measures).head(1)
    if rows.empty:
        return None, False
    (verdict,) = verdicts_in(rows)
    rests_on_local_chess = "reference_revision" in rows["details"].iloc[0]["recipe"]
    return verdict.half_chess, not rests_on_local_chess


def _opening_paragraph(known: pd.DataFrame, half_chess: float | None, accuracy: Mapping[str, float]) -> str:
    people = known["people"]
    text = (
        "The more a game rewards skill, the further its good players pull away from the rest. That distance, the "
        f"spread, runs from {people.min():.0f} Elo points in {people.idxmin()} to {people.max():.0f} in "
        f"{people.idxmax()}. "
    )
    if half_chess:
        with_chance = people[known["chance"]]
        without_chance = people[~known["chance"]]
        below = (with_chance < half_chess).sum()
        above = (without_chance > half_chess).sum()
        text += (
            f"Skill and chance have equal parts at about {half_chess:.0f}, the spread of chess with half its results "
            f"decided at random (50%-chess). Of {len(with_chance)} games with chance or secrets, {below} fall below "
            f"that line; of {len(without_chance)} without, {'all' if above == len(without_chance) else above} lie "
            "above it. "
        )
    return text + (
        "For a game that nobody has played yet, this program can forecast the spread from the rules alone, with a "
        f"typical error of {accuracy['rmse']:.0f} points, against {accuracy['baseline_rmse']:.0f} from knowing only "
        "whether it has chance."
    )


def section(data: ReportData) -> Section:
    """Show how accurate the forecast is, and every game's forecast and verdict."""
    table = forecast_table(data.shown, data.reference)
    for name in ("chance", "unlike"):
        table[name] = table[name].map({True: "yes", False: "no"})
    table = table.rename(columns=HEADINGS).reset_index()
    other_rules = [
        f"People's spread of {game} is for {spec}, and so is its forecast"
        for game, spec in data.reference["spec"].items()
        if spec != game
    ]
    scores = _scores(data.accuracy)
    parts: list[Part] = [
        "Engines play each game from its rules, and a small model turns what they find into a forecast of the spread "
        "that people would show. The model was fitted to the games of the first figure, which are mostly for two "
        f"players and were all played on one site. {how_accurate(data.accuracy)}",
        TableBlock("forecast-accuracy", "The forecast beside its baseline, from the shipped table.", scores),
        "The share of choice is the part of a match's uncertainty that the players' choices settle. A game's verdict "
        "goes by people's results where they are published, and otherwise by its forecast. A game without chance is "
        "never called a game of chance, and one that is unlike all the known games is left undecided.",
        TableBlock("forecasts", "Each game's forecast, with its prediction interval", table, folded=True),
        Notes(other_rules),
    ]
    findings = agreement_with_shipped(data.measures)
    if findings:
        caption = "The shipped figures that were also played here"
        parts += [*findings, TableBlock("played-again", caption, played_again(data.measures), folded=True)]
    return Section("forecast", "The forecast from the rules", parts)


def _scores(accuracy: Mapping[str, float]) -> pd.DataFrame:
    """Tabulate the forecast's scores, beside the baseline's where it has them."""
    rows = [
        ("rank correlation, all games", f"{accuracy['spearman']:.2f}", f"{accuracy['baseline_spearman']:.2f}"),
        ("rank correlation, games with chance", f"{accuracy['spearman_with_chance']:.2f}", ""),
        ("rank correlation, games without chance", f"{accuracy['spearman_without_chance']:.2f}", ""),
        ("typical error, in Elo points", f"{accuracy['rmse']:.0f}", f"{accuracy['baseline_rmse']:.0f}"),
        ("games within their prediction interval", f"{accuracy['coverage']:.0%}", ""),
    ]
    return pd.DataFrame(rows, columns=["score", "forecast", "knowing only which have chance"])
