"""How many hands of hold'em it takes for skill to outweigh the cards: among engines, and as published for people."""

import pandas as pd

from reports.document import Part, Section, TableBlock, estimates
from reports.ranking import shipped
from reports.ranking.columns import by_engines, local_first
from reports.report_data import ReportData

BIG_BLIND = 2  # chips
FIELD = "agents="  # begins the setting of a field of engines
PEOPLE = "For people online, Potter van Loon et al. (2015) give about 1,500 hands, by another definition."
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
            "Poker has about as much skill as chess with 75% of its results drawn by lot.",
            "That figure comes from the spread of Elo ratings, so it is for one match and not a series.",
            "the abstract",
        ),
    ],
    columns=["study", "finding", "how it differs", "checked against"],
)


def section(data: ReportData) -> Section:
    title, rows = "How many hands of hold'em?", _fields(data.measures)
    if rows.empty:
        return Section("holdem", title, [])
    answer = f"{_answer(rows.dropna(subset='value'))} {PEOPLE}"
    parts: list[Part] = [
        "Skill adds up with every hand, while the luck of the cards partly cancels. The horizon is the number of hands "
        "after which the two count equally in players' totals. The better of two players drawn at random is then ahead "
        "about three times in four. The horizon describes a field of players as much as the game: among equals, no "
        "number of hands is enough. These engines play heads-up limit hold'em, with no rake.",
        answer,
        _horizons(rows),
        _engines(rows),
        "The figures for people are for other forms of poker and by other definitions, so none of them is a horizon. "
        "The papers' full texts were not checked.",
        TableBlock("holdem-published", "What has been published on people.", PUBLISHED),
    ]
    return Section("holdem", title, parts, [answer])


def _fields(measures: pd.DataFrame) -> pd.DataFrame:
    """The horizon of each whole pool of engines, shortest first, with the name of its `field`."""
    rows = measures[(measures["game"] == "holdem") & (measures["method"] == "horizon") & by_engines(measures)]
    whole = [setting.startswith(FIELD) or not setting for setting in rows["setting"]]
    rows = local_first(rows.loc[whole])
    rows = rows.loc[["engines" in details for details in rows["details"]]]
    names = [setting.removeprefix(FIELD) or pool for setting, pool in zip(rows["setting"], rows["pool"], strict=True)]
    return rows.assign(field=names).sort_values("value")


def _answer(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "No skill shows among these hold'em engines, so no number of hands is known to be enough."
    first, last = (_in_hands(rows.iloc[index]) for index in (0, -1))
    if len(rows) == 1:
        return f"Among these hold'em engines, skill outweighs the cards after {first}."
    return (
        f"In hold'em, skill outweighs the cards after {first} among the most unequal engines, and after {last} among "
        "the most alike."
    )


def _in_hands(row: pd.Series) -> str:
    value, low, high = (f"{float(f'{row[end]:.2g}'):,.0f}" for end in ("value", "low", "high"))
    return f"about {value} hands ({f'{low} or more' if pd.isna(row['high']) else f'{low} to {high}'})"


def _horizons(rows: pd.DataFrame) -> TableBlock:
    details = pd.DataFrame(list(rows["details"]), rows.index).reindex(columns=["matches", "spread", "noise"])
    frame = pd.DataFrame({"field": rows["field"], "players": rows["n"], "hands played": details["matches"]}).assign(
        edge=details["spread"] / BIG_BLIND, noise=details["noise"] / BIG_BLIND, **estimates("horizon", rows)
    )
    caption = (
        "The horizon, in hands, is the square of noise over edge. Noise is the standard deviation of one hand, and "
        "edge that of the players' true win rates, both in big blinds a hand. The commands are with the game's "
        "measures. A field in which no skill shows has no horizon."
    )
    return TableBlock("holdem-horizons", caption + shipped.label(rows), frame)


def _engines(rows: pd.DataFrame) -> TableBlock:
    engines = pd.DataFrame(
        {"field": field, **engine}
        for field, details in zip(rows["field"], rows["details"], strict=True)
        for engine in details["engines"]
    ).rename(columns={"agent": "engine", "matches": "hands", "win_rate": "value"})
    rates = estimates("win rate", engines[["value", "low", "high"]].astype(float) / BIG_BLIND)
    caption = (
        "Each engine's strength, as the big blinds that it wins a hand in its field. cfr has learned from so many "
        "iterations, and blunder is its share of random moves. cfr does not exploit weak players, so a crude engine "
        "may win more from them."
    )
    return TableBlock("holdem-engines", caption, engines[["field", "engine", "hands"]].assign(**rates))
