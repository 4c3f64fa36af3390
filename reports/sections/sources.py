"""The last section: what the terms and measures mean, where the figures come from, and warnings about loaded pools."""

from collections.abc import Collection, Mapping

import pandas as pd

from ratings_data.catalogue import MEASURES
from reports.document import Glossary, Notes, Part, Section, Term
from reports.ranking.columns import SELFPLAY, SHIPPED
from reports.ranking.method_info import CHESS_SHARE, CHOICE_SHARE, FORECAST, SHEPHERD, of_people
from reports.ranking.plain_names import plain_name
from reports.report_data import ReportData

TERMS = (
    Term(
        "spread",
        "How far apart a game's players are in strength: the standard deviation of their ratings. Where chance alone "
        "decides, nobody is better than anybody else, and it is near 0",
    ),
    Term(
        "Elo point",
        "The unit of ratings. A player who is 100 points ahead can expect 64% of the points, and one 200 ahead 76%",
    ),
    Term(
        "50%-chess",
        "Chess in which half the results are decided at random, so that skill and chance have equal parts. "
        "In x%-chess, that share of the results is kept",
        also=("x%-chess",),
    ),
    Term(
        "verdict",
        "Skill where a game's spread is clearly wider than that of 50%-chess, chance where it is clearly narrower, and "
        "otherwise undecided",
    ),
    Term("break-even", "The fewest matches that, taken as one contest, have a chess share of 0.5 or more"),
    Term("noise floor", "The spread that a method finds in results that are all decided at random"),
    Term(
        "rank correlation",
        "How alike two orderings are: 1 if they are the same, and 0 if they are unrelated. It is Spearman's "
        "\N{GREEK SMALL LETTER RHO}",
        also=("\N{GREEK SMALL LETTER RHO}", "spearman"),
    ),
    Term(
        "predicted without itself",
        "The forecast's model was chosen and fitted on the other games, so the game is a fair test of it",
    ),
    Term("typical error", "The root mean square of the differences between the forecasts and people's spreads"),
    Term(
        "prediction interval",
        "The range that should hold people's spread for 19 games in 20, going by the forecast's errors on known games",
    ),
    Term("engine", "A program that plays the game"),
    Term("pool", "One body of results for one game, such as a club's"),
)
SOURCES = {
    SELFPLAY: "Engines played against each other on this computer, unless the figure is marked as shipped",
    SHIPPED: "Engines played these matches in advance, and the figures come with this program. "
    "A figure that was played here takes their place",
}
ALWAYS_EXPLAINED = {FORECAST.method, CHESS_SHARE, CHOICE_SHARE.method, SHEPHERD.source, SHIPPED}


def section(data: ReportData) -> Section:
    """Explain the terms, and those measures and sources that the report uses."""
    used = {*data.measures["method"], *data.measures["source"], *ALWAYS_EXPLAINED}
    meanings = {measure.name: measure.meaning for measure in MEASURES.values()}
    parts: list[Part] = [
        Section("terms", "Terms", [Glossary(TERMS)]),
        Section("measures", "Measures", [_glossary(meanings, used)]),
        Section("published", "Sources", [_glossary({**data.citations, **SOURCES}, used)]),
        "In commands, a measure is written METHOD:SETTING@SOURCE, with the names in grey above. The file under "
        "'Each game' has the source, settings, seed and command of every measure. The commands work on the database "
        "that this report was written from.",
    ]
    warnings = _pool_warnings(data.measures)
    if warnings:
        parts.append(Section("warnings", "Warnings about loaded pools", [Notes(warnings)]))
    return Section("sources", "Terms, measures and sources", parts)


def _glossary(meanings: Mapping[str, str], used: Collection[object]) -> Glossary:
    terms = [
        Term(plain_name(code), text[0].upper() + text[1:], code) for code, text in meanings.items() if code in used
    ]
    return Glossary(terms)


def _pool_warnings(measures: pd.DataFrame) -> list[str]:
    """List once each warning about a pool of people, and each reason why one of its measures has no value."""
    lines = []
    for pool, details in measures[of_people(measures)][["pool", "details"]].values:
        if details.get("reason"):
            lines.append(f"{pool}: {details['reason']}")
        lines += [f"{pool}: {warning}" for warning in details.get("warnings", [])]
    return list(dict.fromkeys(lines))
