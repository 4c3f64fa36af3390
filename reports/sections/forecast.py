"""The forecast from the rules against people: the report's opening, and the section behind it."""

from collections.abc import Mapping

import pandas as pd

from reports.document import Notes, Part, Plot, Section, TableBlock
from reports.figures import forecasts as figures
from reports.ranking import forecasts
from reports.ranking.columns import Column
from reports.ranking.method_info import FORECAST, SHEPHERD
from reports.ranking.shipped import played_again
from reports.report_data import ReportData
from reports.sections.forecast_words import agreement_with_shipped, how_accurate, summary

MOST_DRAWN = 8  # of the user's games, in the first figure
HEADINGS = {
    "people": "people's spread",
    "verdict from": "judged by",
    "chance": "has chance",
    "unlike": "unlike the known",
}


def opening(data: ReportData) -> list[Part]:
    """One paragraph and one figure. Where there are games of the user's, theirs are the paragraphs that come first."""
    known, (line, line_is_shipped) = data.reference, _half_chess(data.measures)
    here = forecasts.with_value(data.measures, FORECAST)
    own = here.loc[[game for game in data.own_games if game in here.index][:MOST_DRAWN]]
    traits = {name: [details[name] for details in own["details"]] for name in ("chance", "unlike")}
    caption = (
        "Forecast against people: the nearer the diagonal, the better the forecast. People's spreads are from Board "
        "Game Arena 2026, by Markus Shepherd (CC BY-NC-SA 4.0). The known games' forecasts are from the shipped "
        f"table, each predicted without itself{', and so is the line of 50%-chess' * line_is_shipped}."
        + " Your games were played here, and have their prediction intervals." * (len(own) > 0)
        + " 'ratings study' adds the line of 50%-chess." * (not line)
    )
    shown = (known[["forecast", "people", "chance", "share"]], own[["value", "low", "high"]].assign(**traits), line)
    plot = Plot("forecast", caption, figures.against_people, shown, narrow=True)
    summaries = [summary(data.measures, known, game) for game in own.index]
    text = _answer(known, line, data.accuracy)
    return [*summaries, plot, text] if summaries else [text, plot]


def _answer(known: pd.DataFrame, line: float | None, accuracy: Mapping[str, float]) -> str:
    people, lucky, plain = known["people"], known["people"][known["chance"]], known["people"][~known["chance"]]
    text = (
        "The more a game rewards skill, the further its good players pull away from the rest. That distance, the "
        f"spread, runs from {people.min():.0f} Elo points in {people.idxmin()} to {people.max():.0f} in "
        f"{people.idxmax()}. "
    )
    if line:
        above = (plain > line).sum()
        text += (
            f"Skill and chance have equal parts at about {line:.0f}, the spread of chess with half its results drawn "
            f"by lot (50%-chess). Of {len(lucky)} games with chance or secrets, {(lucky < line).sum()} fall below "
            f"that line; of {len(plain)} without, {'all' if above == len(plain) else above} lie above it. "
        )
    return text + (
        "For a game that nobody has played yet, this program can forecast the spread from the rules alone, with a "
        f"typical error of {accuracy['rmse']:.0f} points, against {accuracy['baseline_rmse']:.0f} from knowing only "
        "whether it has chance."
    )


def section(data: ReportData) -> Section:
    table = forecasts.forecast_table(data.shown, data.reference)
    table = table.assign(**{name: table[name].map({True: "yes", False: "no"}) for name in ("chance", "unlike")})
    table = table.rename(columns=HEADINGS).reset_index()
    parts: list[Part] = [
        "Engines play each game from its rules, and a small model turns what they find into a forecast of the spread "
        "that people would show. The model was fitted to the games of the first figure, which are mostly for two "
        f"players and were all played on one site. {how_accurate(data.accuracy)}",
        TableBlock(
            "forecast-accuracy", "The forecast beside its baseline, from the shipped table.", _scores(data.accuracy)
        ),
        "The share of choice is the part of a match's uncertainty that the players' choices settle. A game's verdict "
        "goes by people's results where they are published, and otherwise by its forecast. A game without chance is "
        "never called a game of chance, and one that is unlike all the known games is left undecided.",
        TableBlock("forecasts", "Each game's forecast, with its prediction interval", table, folded=True),
        Notes(data.played_as()),
    ]
    if said := agreement_with_shipped(data.measures):
        caption = "The shipped figures that were also played here"
        parts += [*said, TableBlock("played-again", caption, played_again(data.measures), folded=True)]
    return Section("forecast", "The forecast from the rules", parts)


def _half_chess(measures: pd.DataFrame) -> tuple[float | None, bool]:
    """The line that the published games were judged by, and whether it is the shipped one."""
    for about in Column("chess-share", source=SHEPHERD.source).rows(measures)["details"]:
        return about["half_chess"], "reference_revision" not in about["recipe"]
    return None, False


def _scores(accuracy: Mapping[str, float]) -> pd.DataFrame:
    rows = [
        ("rank correlation, all games", accuracy["spearman"], accuracy["baseline_spearman"], ".2f"),
        ("rank correlation, games with chance", accuracy["spearman_with_chance"], None, ".2f"),
        ("rank correlation, games without chance", accuracy["spearman_without_chance"], None, ".2f"),
        ("typical error, in Elo points", accuracy["rmse"], accuracy["baseline_rmse"], ".0f"),
        ("games within their prediction interval", accuracy["coverage"], None, ".0%"),
    ]
    cells = [(name, *("" if one is None else format(one, form) for one in both)) for name, *both, form in rows]
    return pd.DataFrame(cells, columns=["score", "forecast", "knowing only which have chance"])
