"""The ranking of all games and pools by their chess share: the report's opening, and the section with its table."""

import numpy as np
import pandas as pd

from reports.document import Notes, Part, Plot, Section, TableBlock, counted, listing
from reports.figures.ranking import ranked_shares
from reports.ranking.columns import SHIPPED, verdicts_in
from reports.ranking.headline import CLEARLY_BEYOND_CHESS, has_pool, labels, remarks
from reports.ranking.method_info import CHESS_SHARE, SHEPHERD, SHEPHERD_VERDICTS, of_people
from reports.ranking.rated_rules import RATED_RULES, ranked_name
from reports.report_data import ReportData
from reports.sections.forecast_words import summary

MOST_OWN_GAMES = 8  # with a paragraph in the opening
MOST_DRAWN = 120  # rows in the figure, and in a table that is not folded
MOST_NAMED = 4  # games in a sentence
OUTCOME_WORDS = {"skill": "mostly skill", "chance": "mostly chance", "undecided": "undecided"}
NO_SHARE = "left without a share"
COMMAND = "ratings sql 'FROM ranking'"

WHAT_IT_IS = (
    "The more a game rewards skill, the further its good players pull away from the rest. The chess share puts that "
    "distance on one scale, from 0 for pure chance to 1 for chess. A game at 0.5 is like 50%-chess, which is chess "
    "with half its results decided at random."
)
NOT_JUDGED = "No game has been set against 50%-chess yet. 'ratings study' or 'ratings verdict' does that."
HOW_TO_READ = (
    "The verdict is skill or chance where the whole 95% interval lies on one side of 0.5. It is for one match, and "
    "luck evens out over a series: break-even is the fewest matches whose chess share reaches 0.5. Games that reach 1 "
    "are ordered by their spread as a multiple of chess's. The evidence is people's matches or amounts, a published "
    "figure, a rating list, or else the rules alone. Each row describes a game as those people play it, so two pools "
    "of one game can differ."
)


def opening(data: ReportData) -> list[Part]:
    """Open the report with one paragraph and one figure. A paragraph on each of the user's games comes before them."""
    parts: list[Part] = [summary(data.measures, data.reference, game) for game in data.own_games[:MOST_OWN_GAMES]]
    ranked = data.ranking.dropna(subset="chess_share")
    if ranked.empty:
        return [*parts, f"{WHAT_IT_IS} {NOT_JUDGED}"]
    return [*parts, " ".join([WHAT_IT_IS, *_tallies(data.ranking)]), _plot(data, ranked)]


def section(data: ReportData) -> Section:
    """Tabulate the ranking, and say why any row has no share. Without any verdict, the section is empty."""
    if data.ranking.empty:
        return Section("ranking", "The ranking", [])
    caption = "Every game and pool, the most skill first. The forecast is the chess share that the rules alone predict."
    is_long = len(data.ranking) > MOST_DRAWN
    parts: list[Part] = [
        HOW_TO_READ,
        TableBlock("ranking", caption, _table(data.ranking), COMMAND, folded=is_long, brief=True),
        Notes([*remarks(data.ranking), *_other_notes(data)]),
        Section("grounds", "What each verdict assumes, and its cautions", [Notes(_grounds(data))], folded=True),
    ]
    return Section("ranking", "The ranking", parts, _disagreements(data.ranking))


def _tallies(ranking: pd.DataFrame) -> list[str]:
    """Write a sentence on the verdicts from each kind of evidence."""
    kinds = (
        ("Of {} with published results", "game", ranking["evidence"] == "published"),
        ("Of {} loaded here", "pool", has_pool(ranking)),
        ("Of {} judged by the rules alone", "game", ranking["evidence"] == "rules"),
    )
    findings = ranking["verdict"].map(OUTCOME_WORDS).where(ranking["chess_share"].notna(), NO_SHARE)
    sentences = []
    for beginning, noun, is_of_kind in kinds:
        clauses = []
        for words in (*OUTCOME_WORDS.values(), NO_SHARE):
            count = (findings[is_of_kind] == words).sum()
            if count:
                clauses.append(f"{count:,} {'is' if count == 1 else 'are'} {words}")
        if clauses:
            sentences.append(f"{beginning.format(counted(is_of_kind.sum(), noun))}, {listing(clauses)}.")
    return sentences


def _plot(data: ReportData, ranked: pd.DataFrame) -> Plot:
    is_own = has_pool(ranked) | ranked["game"].isin([ranked_name(game) for game in data.own_games])
    rows = ranked[["chess_share", "low", "high", "verdict", "evidence", "forecast_share"]]
    has_other_rows = ranked["game"].duplicated(keep=False)
    rows = rows.assign(label=labels(ranked).where(has_other_rows, ranked["game"]), is_own=is_own)

    caption = "The chess share with its 95% interval, the most skill first."
    if is_own.any():
        caption += " Your pools and games are in bold."
    if len(rows) > MOST_DRAWN:
        caption += f" The figure has {MOST_DRAWN} of the table's {len(rows):,} shares, from all along the ranking."
        own_rows = _evenly_spaced(rows[is_own], MOST_DRAWN)
        rows = pd.concat([own_rows, _evenly_spaced(rows[~is_own], MOST_DRAWN - len(own_rows))]).sort_index()
    if (ranked["source"] == SHEPHERD.source).any():
        caption += " Published results from Board Game Arena 2026 are by Markus Shepherd (CC BY-NC-SA 4.0)."
    if (data.measures["source"] == SHIPPED).any():
        caption += " Forecasts are from the shipped table unless they were played here."
    if _rests_on_shipped_chess(data.measures):
        caption += " The published games are judged by the shipped 50%-chess."
    return Plot("ranking", caption, ranked_shares, (rows,), narrow=True)


def _evenly_spaced(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    places = np.linspace(0, len(rows) - 1, min(most, len(rows)))
    return rows.iloc[places.round().astype(int)]


def _rests_on_shipped_chess(measures: pd.DataFrame) -> bool:
    verdicts = SHEPHERD_VERDICTS.rows(measures)
    return any("reference_revision" not in details["recipe"] for details in verdicts["details"])


def _table(ranking: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "game": ranking["game"],
            "chess share": ranking["chess_share"],
            "chess share low": ranking["low"],
            "chess share high": ranking["high"],
            "times chess": ranking["times_chess"].where(ranking["times_chess"] >= CLEARLY_BEYOND_CHESS),
            "verdict": ranking["verdict"],
            "break-even": ranking["break_even"],
            "forecast": ranking["forecast_share"],
            "evidence": ranking["evidence"],
            "from": ranking["pool"].where(ranking["evidence"] != "rules"),
        }
    )


def _disagreements(ranking: pd.DataFrame) -> list[str]:
    """Write a finding on each game whose evidence leads to both verdicts, and prefer neither."""
    findings = []
    for game, rows in ranking[ranking["verdict"] != "undecided"].groupby("game"):
        if rows["verdict"].nunique() > 1:
            sides = [
                f"{OUTCOME_WORDS[str(outcome)]} by {listing(side['pool'], MOST_NAMED)}"
                for outcome, side in rows.groupby("verdict")
            ]
            findings.append(f"The evidence on {game} disagrees: it is {', and '.join(sides)}.")
    return findings


def _other_notes(data: ReportData) -> list[str]:
    """List the names that stand for other rules, and the pools that have not been judged."""
    notes = []
    for rules in RATED_RULES:
        if rules.usual in set(data.ranking["game"]):
            notes.append(f"{rules.game} is {rules.rated}, as people played it. The engine's default is {rules.usual}")
    pools = set(data.measures[of_people(data.measures)]["pool"])
    unjudged = sorted(pools - set(data.ranking["pool"]))
    if unjudged:
        notes.append(f"Not ranked, for lack of a verdict by the default settings: {', '.join(unjudged)}")
    return notes


def _grounds(data: ReportData) -> list[str]:
    """List what the benchmark assumes for each pool and published source, and the cautions on its verdicts."""
    rows = data.measures[(data.measures["method"] == CHESS_SHARE) & (data.measures["setting"] == "")]
    origins = rows["pool"].fillna(rows["source"])
    is_ranked = origins.isin(data.ranking["pool"])
    notes = []
    for origin, verdict in zip(origins[is_ranked], verdicts_in(rows[is_ranked]), strict=True):
        notes.append(f"For {origin}, the benchmark is {verdict.assumed}")
        notes += [f"Caution for {origin}: {sentence.removesuffix('.')}" for sentence in verdict.sentences]
    return list(dict.fromkeys(notes))
