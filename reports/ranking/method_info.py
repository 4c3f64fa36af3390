"""The columns that comparisons and reports single out, and which of the stored measures they show by default."""

from collections.abc import Collection, Iterable

import pandas as pd

from ratings_data.catalogue import MEASURES, Family, Ranks, measure_names
from reports.ranking.columns import SELFPLAY, Column, by_engines
from reports.ranking.evidence import trusted
from reports.ranking.rated_rules import NAME_OF_RATED

HALF_CHESS = "half-chess"  # the method of the row that holds a published source's benchmark
CHESS_SHARE = "chess-share"
ONE_PLY = "beginner=one-ply"  # the setting of the second row of `borm` and `dreef`

FORECAST = Column("forecast", source=SELFPLAY)
CHOICE_SHARE = Column("choice-share", source=SELFPLAY)
BALANCE = Column("balance", source=SELFPLAY)
BY_RULES = Column(CHESS_SHARE, "method=forecast", SELFPLAY)  # the verdict on a forecast
ENGINES = Column("selfplay-spread", source=SELFPLAY)
PEOPLE = Column(CHESS_SHARE)  # the verdicts on people's results, from any pool or published source
SHEPHERD = Column("elo-fit", source="shepherd2026")
SHEPHERD_VERDICTS = Column(CHESS_SHARE, source=SHEPHERD.source)
AGT = Column("rating-sd", source="agt2021")

USUAL_COLUMNS = 5
FEWEST_SIMULATED_COLUMNS = 2
WELL_FILLED = 0.9  # the share of the fullest column's games that a column needs in order to come first


def without_variants(measures: pd.DataFrame, but: Collection[str] = ()) -> pd.DataFrame:
    """Leave out the games with other options than the usual ones, unless people played them or `but` names them."""
    is_variant = measures["game"].str.contains(":")
    return measures[~is_variant | of_people(measures) | measures["game"].isin([*but, *NAME_OF_RATED])]


def of_people(measures: pd.DataFrame) -> pd.Series:
    """Tell for each row whether it measures a pool of people's results."""
    return measures["pool"].notna() & (measures["source"] != SELFPLAY)


def elo_columns(measures: pd.DataFrame) -> list[Column]:
    """List the columns of the published spreads, and then those that hold the best spread of each pool of people."""
    columns = [column for column in (SHEPHERD, AGT) if len(column.rows(measures))]
    remaining = trusted(measures[of_people(measures) & (measures["setting"] == "")])
    for method in measure_names(ranks=Ranks.SPREAD):
        rows = remaining[remaining["method"] == method]
        columns += [Column(method, source=source) for source in sorted(set(rows["source"]))]
        remaining = remaining[~remaining["pool"].isin(rows["pool"])]
    return columns


def simulated_columns(measures: pd.DataFrame) -> list[Column]:
    """List the stored columns from self-play that rank skill, but for the two that a report shows with the forecast."""
    methods = measure_names(Family.SELFPLAY, ranks=Ranks.SKILL)
    return _stored_columns(measures, [name for name in methods if name not in (FORECAST.method, CHOICE_SHARE.method)])


def recommended_columns(measures: pd.DataFrame) -> list[Column]:
    """List the stored columns from self-play that rank skill and that the catalogue recommends."""
    return _stored_columns(measures, measure_names(Family.SELFPLAY, ranks=Ranks.SKILL, recommended=True))


def _stored_columns(measures: pd.DataFrame, methods: Iterable[str]) -> list[Column]:
    """List the methods' columns that have values, in order. One with clearly fewer games than another goes last.

    The engines' spread keeps its place however few games it has, since a report leads with it.
    """
    columns = [Column(method, setting, SELFPLAY) for method in methods for setting in ("", ONE_PLY)]
    games = {column: int(column.rows(measures)["value"].count()) for column in columns}
    few_games = WELL_FILLED * max(games.values())
    stored = [column for column in columns if games[column]]
    return sorted(stored, key=lambda column: column != ENGINES and games[column] < few_games)


def beside_people(measures: pd.DataFrame, simulated: list[Column]) -> tuple[list[Column], list[str]]:
    """Choose the columns of a table: people's spreads, and as many of the `simulated` ones as leave it narrow.

    Returns the columns, and notes that name every other measure from self-play with the reason why it is left out.
    """
    people = elo_columns(measures)
    room = max(FEWEST_SIMULATED_COLUMNS, USUAL_COLUMNS - len(people))
    left_out = {"to keep the table narrow": [str(column) for column in simulated[room:]]}

    considered = {HALF_CHESS, CHESS_SHARE, *measure_names(ranks=Ranks.SPREAD), *(column.method for column in simulated)}
    rows = measures[by_engines(measures) & measures["value"].notna()]
    for method in sorted(set(rows["method"]) - considered):
        left_out.setdefault(_why_left_out(method), []).append(method)

    notes = [f"Left out, {reason}: {', '.join(names)}" for reason, names in left_out.items() if names]
    return people + simulated[:room], notes


def _why_left_out(method: str) -> str:
    measure = MEASURES.get(method)
    if measure is None or measure.family != Family.SELFPLAY or measure.ranks != Ranks.SKILL:
        return "as they do not rank skill"
    if method in (FORECAST.method, CHOICE_SHARE.method):
        return "as the study has a table of their own"
    if measure.recommended:
        return "as they have only other settings than the default"
    return "as they are not recommended"
