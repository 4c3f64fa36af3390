"""The section on how many hands of hold'em skill needs to outweigh the cards: among engines, and among people."""

import pandas as pd

from reports.document import Part, Section, TableBlock, estimates, two_digits
from reports.ranking import shipped
from reports.ranking.columns import by_engines, local_first
from reports.report_data import ReportData

BIG_BLIND = 2  # chips
FIELD_PREFIX = "agents="  # begins the setting of a field of engines
TITLE = "How many hands of hold'em?"
PEOPLE = "For people online, Potter van Loon et al. (2015) give about 1,500 hands, by another definition."
STRICTER = "This horizon asks more than the verdict does: by it, chess itself needs about four games."
PUBLISHED = pd.DataFrame(
    [
        (
            "Potter van Loon, van den Assem and van Dolder (2015), PLoS ONE 10(3) e0115479",
            "In online cash games of no-limit hold'em, skill dominates from about 1,500 hands.",
            "Skilled players are then ahead of unskilled ones three times in four. Two groups picked to lie far apart "
            "separate sooner than two players drawn at random.",
            "the abstract, and an author's words in Bluff Europe, 24 March 2015",
        ),
        (
            "Fiedler and Rock (2009), Gaming Law Review and Economics 13(1)",
            "In online no-limit hold'em, skill dominates from about 1,000 hands.",
            "It sets a player's mean result against that player's own luck, at a chosen level of significance.",
            "the authors' slides, and for the figure a press report of 2 April 2009",
        ),
        (
            "Levitt and Miles (2011), NBER working paper 17023",
            "At the 2010 World Series, players picked beforehand as skilled returned over 30%, and the rest lost 15%.",
            "It compares two groups over whole tournaments, and not by hands.",
            "the abstract",
        ),
        (
            "Duersch, Lambrecht and Oechssler (2020), European Economic Review, article 103472",
            "Poker has about as much skill as chess with 75% of its results decided at random.",
            "That figure comes from the spread of Elo ratings, so it is for one match and not a series.",
            "the abstract",
        ),
    ],
    columns=["study", "finding", "how it differs", "checked against"],
)


def section(data: ReportData) -> Section:
    """Give the horizon in each field of engines. Without any field, the section is empty."""
    rows = _field_horizons(data.measures)
    if rows.empty:
        return Section("holdem", TITLE, [])
    answer = f"{_answer(rows.dropna(subset='value'))} {STRICTER} {PEOPLE}"
    parts: list[Part] = [
        "Skill adds up with every hand, while the luck of the cards partly cancels. The horizon is the number of hands "
        "after which the two count equally in players' totals. The better of two players drawn at random is then ahead "
        "about three times in four. The horizon describes a field of players as much as the game: among equals, no "
        "number of hands is enough. These engines play heads-up limit hold'em, with no rake.",
        answer,
        _horizon_table(rows),
        _engine_table(rows),
        "The figures for people are for other forms of poker and by other definitions, so none of them is a horizon. "
        "The papers' full texts were not checked.",
        TableBlock("holdem-published", "What has been published on people.", PUBLISHED),
    ]
    return Section("holdem", TITLE, parts, [answer])


def _field_horizons(measures: pd.DataFrame) -> pd.DataFrame:
    """Select the horizon of each whole pool of engines, the shortest first, and add the name of its `field`."""
    rows = measures[(measures["game"] == "holdem") & (measures["method"] == "horizon") & by_engines(measures)]
    is_unfiltered = [not setting or setting.startswith(FIELD_PREFIX) for setting in rows["setting"]]
    rows = local_first(rows.loc[is_unfiltered])
    rows = rows.loc[["engines" in details for details in rows["details"]]]
    fields = [setting.removeprefix(FIELD_PREFIX) or pool for setting, pool in rows[["setting", "pool"]].values]
    return rows.assign(field=fields).sort_values("value")


def _answer(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "No skill shows among these hold'em engines, so no number of hands is known to be enough."
    shortest = _in_hands(rows.iloc[0])
    if len(rows) == 1:
        return f"Among these hold'em engines, skill outweighs the cards after {shortest}."
    longest = _in_hands(rows.iloc[-1])
    return (
        f"In hold'em, skill outweighs the cards after {shortest} among the most unequal engines, and after {longest} "
        "among the most alike."
    )


def _in_hands(row: pd.Series) -> str:
    """Write a horizon with its interval, to two digits."""
    value, low, high = (f"{two_digits(row[name]):,.0f}" for name in ("value", "low", "high"))
    interval = f"{low} or more" if pd.isna(row["high"]) else f"{low} to {high}"
    return f"about {value} hands ({interval})"


def _horizon_table(rows: pd.DataFrame) -> TableBlock:
    details = pd.DataFrame(list(rows["details"]), rows.index).reindex(columns=["matches", "spread", "noise"])
    table = pd.DataFrame(
        {
            "field": rows["field"],
            "players": rows["n"],
            "hands played": details["matches"],
            "edge": details["spread"] / BIG_BLIND,
            "noise": details["noise"] / BIG_BLIND,
            **estimates("horizon", rows),
        }
    )
    caption = (
        "The horizon, in hands, is the square of noise over edge. Noise is the standard deviation of one hand, and "
        "edge that of the players' true win rates, both in big blinds a hand. The commands are with the game's "
        "measures. A field in which no skill shows has no horizon."
    )
    return TableBlock("holdem-horizons", caption + shipped.remark(rows), table)


def _engine_table(rows: pd.DataFrame) -> TableBlock:
    records = []
    for field, details in zip(rows["field"], rows["details"], strict=True):
        records += [{"field": field, **engine} for engine in details["engines"]]
    engines = pd.DataFrame(records).rename(columns={"agent": "engine", "matches": "hands", "win_rate": "value"})
    win_rates = estimates("win rate", engines[["value", "low", "high"]].astype(float) / BIG_BLIND)
    caption = (
        "Each engine's strength, as the big blinds that it wins a hand in its field. cfr has learned from so many "
        "iterations, and blunder is its share of random moves. cfr does not exploit weak players, so a crude engine "
        "may win more from them."
    )
    return TableBlock("holdem-engines", caption, engines[["field", "engine", "hands"]].assign(**win_rates))
