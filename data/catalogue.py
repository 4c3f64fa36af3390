"""The catalogue of measures: what each is called, what it means, where it comes from, and whether we recommend it.

The table itself is `measures.csv`. The commands' help reads it, so this module imports only the standard library.
"""

import csv
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Family(StrEnum):
    """What a measure is computed from."""

    RESULTS = "results"  # match results or ratings, by `ratings spread`
    SELFPLAY = "selfplay"  # engines' play, by `ratings measure`


class Ranks(StrEnum):
    """What a higher value of a measure says about a game."""

    SPREAD = "spread"  # more skill, as a spread of people's strengths in Elo points
    SKILL = "skill"  # more skill, on some other scale
    CHANCE = "chance"
    NOTHING = "nothing"  # the measure describes a game, and does not rank it


class MeasureInfo(NamedTuple):
    """One row of the catalogue.

    Attributes:
        name: The name that `--method` takes.
        plain_name: The name in a report, for readers who do not know the commands.
        family: What the measure is computed from.
        ranks: What a higher value says.
        recommended: Whether a claim about a game can rest on the measure.
        meaning: What the value is, as a phrase that follows "The measure is".
        source: Who proposed the measure.
        advice: The question that a recommended measure answers, or else why the measure is not recommended.
        page: The page of the manual that defines the measure, relative to `docs/`.
    """

    name: str
    plain_name: str
    family: Family
    ranks: Ranks
    recommended: bool
    meaning: str
    source: str
    advice: str
    page: str


def _read_catalogue() -> dict[str, MeasureInfo]:
    with Path(__file__).with_name("measures.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {
        row["name"]: MeasureInfo(
            name=row["name"],
            plain_name=row["plain_name"],
            family=Family(row["family"]),
            ranks=Ranks(row["ranks"]),
            recommended={"yes": True, "no": False}[row["recommended"]],
            meaning=row["meaning"],
            source=row["source"],
            advice=row["advice"],
            page=row["page"],
        )
        for row in rows
    }


MEASURES = _read_catalogue()
"""Every measure by its name, in the order in which comparisons and reports show them."""


def measure_names(
    family: Family | None = None, *, ranks: Ranks | None = None, recommended: bool | None = None
) -> list[str]:
    """Return the names of the measures that meet every condition given, in the catalogue's order."""
    measures = list(MEASURES.values())
    if family is not None:
        measures = [measure for measure in measures if measure.family == family]
    if ranks is not None:
        measures = [measure for measure in measures if measure.ranks == ranks]
    if recommended is not None:
        measures = [measure for measure in measures if measure.recommended == recommended]
    return [measure.name for measure in measures]
