"""All games on a scale from chance to skill: people's results by chess share, and self-play against engine chess."""

import numpy as np
import pandas as pd

from reports.document import Notes, Part, Plot, Section, TableBlock, compare_command, counted, estimates, listing, slug
from reports.figures import many_games
from reports.ranking import shipped
from reports.ranking.columns import by_engines
from reports.ranking.method_info import AGT, ENGINES, SHEPHERD, SPREADS, of_people, without_variants
from reports.ranking.plain_names import plain_name
from reports.ranking.ranks import bounds
from reports.report_data import ReportData

OWN = "loaded pools"
SERIES = (SHEPHERD.source, AGT.source, OWN)
LINES = {"50%-chess": "skill=0.5", "noise floor": "skill=0"}
PANELS = {  # by whether the games are known to have no chance
    False: ("scale", "Games with chance, and any whose rules are not known here.", "← chance      skill →"),
    True: (
        "scale-without-chance",
        "Games without chance. However low one stands, it is no game of chance: its players differ little, "
        "or the measure fails to tell them apart.",
        "← players alike      far apart →",
    ),
}
VERDICTS = {"skill": "mostly skill", "chance": "mostly chance", "undecided": "undecided"}


def section(data: ReportData) -> Section:
    people, spreads = chess_shares(data.measures), data.rows(ENGINES)
    engines, unit, lines = _against_chess(spreads, data.measures)
    parts: list[Part] = [
        "x%-chess keeps that share of chess results and flips a coin for the rest. A game's chess share is the x at "
        "which x%-chess spreads ratings as far as the game does, so the noise floor of a pure coin flip is 0, and a "
        "game as wide as chess or wider is 1. The verdict is skill or chance where the whole interval lies on one side "
        "of 50%-chess. The spread of engines reflects the choice of engines, so it has its own panel and its own lines."
    ]
    plain = [game for game, traits in data.traits.items() if not traits.chance]
    for without, (name, caption, ends) in PANELS.items():
        shares, rows = (frame[frame["game"].isin(plain) == without] for frame in (people, engines))
        by_people = shares.drop_duplicates("game").sort_values("value", ascending=False, kind="stable")["game"]
        if games := list(dict.fromkeys([*by_people, *rows.sort_values("value", ascending=False)["game"]])):
            shares = shares[["game", "value", "low", "high"]].assign(series=shares["series"].map(plain_name))
            caption += shipped.label(spreads.loc[rows.index])
            parts.append(Plot(name, caption, many_games.scale, (games, shares, rows, unit, lines, ends)))
    if len(people):
        parts.append(TableBlock("verdicts", "Verdicts on people's results", _verdicts(people), folded=True))
    if len(engines):
        frame = pd.DataFrame({"game": engines["game"], **estimates("spread", spreads), "players": spreads["n"]})
        frame = frame.assign(**estimates("relative to chess", engines)) if lines else frame
        frame = frame.assign(**shipped.marks({"spread": spreads}, frame.index)).sort_values("spread", ascending=False)
        parts.append(
            TableBlock("selfplay-spreads", "Spreads in self-play", frame, compare_command([ENGINES]), folded=True)
        )
    parts += [Notes(_notes(data, people)), *_spreads(data)]
    answers = [*_people_say(people), *_engines_say(spreads, data.measures)]
    nothing = "No game has been set against 50%-chess yet. 'ratings study' or 'ratings verdict' does that."
    return Section("scale", "From chance to skill", parts, answers or [nothing])


def chess_shares(measures: pd.DataFrame) -> pd.DataFrame:
    """One `chess-share` of each pool of people and each published game, the best source first."""
    rows = measures[(measures["method"] == "chess-share") & ~by_engines(measures) & measures["value"].notna()]
    rows = rows.assign(
        origin=rows["pool"].fillna(rows["source"]),
        series=rows["source"].where(rows["pool"].isna(), OWN),
        **{name: [details.get(name) for details in rows["details"]] for name in ("verdict", "spread")},
    )
    rows = rows[[details.get("series", 1) == 1 for details in rows["details"]]] if len(rows) else rows
    rows = rows.sort_values("setting", kind="stable").drop_duplicates(["game", "origin"])
    rows = rows.sort_values(["value", "spread"], ascending=False)
    return rows.sort_values("series", key=lambda series: series.map(SERIES.index), kind="stable")


def _against_chess(spreads: pd.DataFrame, measures: pd.DataFrame) -> tuple[pd.DataFrame, str, dict[str, float]]:
    """The engines' spreads as multiples of chess's, allowing for its error too; their unit; and chess's lines."""
    rows = spreads[["value", "low", "high"]].assign(game=spreads.index)
    if not rows["value"].get("chess", 0) > 0:
        return rows, "Spread, in Elo", {}
    (low, high), value, chess = bounds(rows), rows["value"], rows["value"]["chess"]
    ratio, itself = value / chess, rows["game"] == "chess"
    down = np.hypot((value - low) / chess, ratio * (1 - chess / high["chess"]))
    up = np.hypot((high - value) / chess, ratio * (chess / low["chess"] - 1 if low["chess"] > 0 else np.nan))
    low, high = (ratio - down).clip(0).mask(itself), (ratio + up).replace(np.inf, np.nan).mask(itself)
    lines = {name: float(_diluted(measures, setting)["value"].max() / chess) for name, setting in LINES.items()}
    return rows.assign(value=ratio, low=low, high=high), "Spread, as a multiple of engine chess's", lines


def _diluted(measures: pd.DataFrame, setting: str) -> pd.DataFrame:
    rows = ENGINES._replace(setting=setting).rows(measures)
    return rows[rows["game"] == "chess"].dropna(subset="value")


def _people_say(people: pd.DataFrame) -> list[str]:
    """Every source has its say, and where they contradict each other on a game, none is preferred."""
    said = []
    for series, rows in people.groupby("series", sort=False):
        if series == OWN:
            said.append(f"Of the {counted(len(rows), 'pool')} loaded and judged here, {_tally(rows, 'origin')}.")
        else:
            said.append(f"By people's results ({series}), of {counted(len(rows), 'game')}, {_tally(rows, 'game')}.")
            if set(rows["verdict"]) == {"undecided"} and (cautions := rows["details"].iloc[0].get("cautions")):
                said[-1] += f" {cautions[0].partition('. ')[0]}."
    for game, rows in people[people["verdict"] != "undecided"].groupby("game"):
        if rows["verdict"].nunique() > 1:
            sides = (
                f"{VERDICTS[str(verdict)]} by {listing(own['origin'])}" for verdict, own in rows.groupby("verdict")
            )
            said.append(f"The evidence on {game} disagrees: it is {', and '.join(sides)}.")
    return said


def _tally(rows: pd.DataFrame, names: str) -> str:
    groups = {words: list(rows[rows["verdict"] == verdict][names]) for verdict, words in VERDICTS.items()}
    return "; ".join(
        f"{len(found)} {'is' if len(found) == 1 else 'are'} {words} ({listing(found, 5)})"
        for words, found in groups.items()
        if found
    )


def _engines_say(spreads: pd.DataFrame, measures: pd.DataFrame) -> list[str]:
    half = _diluted(measures, LINES["50%-chess"])
    if half.empty or spreads.empty:
        return []
    (low, high), (least, most) = bounds(spreads.sort_values("value")), bounds(half)
    above, below = int((low > most.max()).sum()), list(high.index[high < least.min()])
    return [
        f"In self-play, engines spread clearly further than in their own 50%-chess in {above} of "
        f"{counted(len(spreads), 'game')}, and clearly less far in {len(below)}"
        + (f" ({listing(below, 5)})." if below else ".")
        + shipped.label(spreads, half)
    ]


def _verdicts(people: pd.DataFrame) -> pd.DataFrame:
    about = pd.DataFrame(list(people["details"]), people.index)
    columns = {"game": people["game"], "from": people["origin"], "method": about["method"], "spread": about["spread"]}
    columns |= {"noise floor": about["floor"], "50%-chess": about["half_chess"], **estimates("chess share", people)}
    return pd.DataFrame(columns | {"verdict": people["verdict"], "command": about["command"]})


def _notes(data: ReportData, people: pd.DataFrame) -> list[str]:
    firsts = people.drop_duplicates("origin")
    notes = [
        f"For {origin}, the benchmark is {about['assumed']}" for origin, about in firsts[["origin", "details"]].values
    ]
    for origin, about in firsts[["origin", "details"]].values:
        older = ["An older release gave this verdict, without looking for what hides skill. Give it again."]
        notes += [f"Caution for {origin}: {caution.removesuffix('.')}" for caution in about.get("cautions", older)]
    pools = data.measures[of_people(data.measures)]["pool"]
    if unjudged := sorted(set(pools) - set(people["pool"])):
        notes.append(f"Not on the scale, for lack of a chess share from 'ratings verdict': {', '.join(unjudged)}")
    engines = data.measures[data.measures["method"] == ENGINES.method]
    if others := sorted(set(engines["game"]) - set(without_variants(ENGINES.rows(engines))["game"])):
        notes.append(f"Not on the scale, as variants or as played by other engines than the usual: {', '.join(others)}")
    return notes + data.lined_up([ENGINES]).notes


def _spreads(data: ReportData) -> list[Plot]:
    """A bar chart for each kind of spread from each source of people's results. Different kinds share no scale."""
    measures, plots = data.measures, []
    usual = measures["setting"].str.fullmatch(r"(skill=[\d.e-]+)?") & ~by_engines(measures)
    spreads, shares = measures[usual & measures["method"].isin(list(SPREADS))], chess_shares(measures)
    for (source, method), rows in spreads.dropna(subset="value").groupby(["source", "method"]):
        labels = [
            name + (f" at {float(setting.partition('=')[2]):.0%} skill" if setting else "")
            for name, setting in zip(rows["pool"].fillna(rows["game"]), rows["setting"], strict=True)
        ]
        lines = {}
        for about in shares[shares["series"] == source]["details"][:1]:  # a published table has one curve
            lines = {"50%-chess": about["half_chess"], "noise floor": about["floor"]}
        origin = "published without intervals" if source in data.citations else "measured here"
        shown = (
            rows[["value", "low", "high"]].assign(label=labels).set_index("label", drop=False),
            plain_name(f"{method}@{source}"),
            lines,
        )
        caption = f"The {method}@{source} is {SPREADS[str(method)]}, {origin}. Compare spreads only within one chart."
        plots.append(Plot(slug(f"spreads-{method}-{source}"), caption, many_games.spread_bars, shown))
    return plots
