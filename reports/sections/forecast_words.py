"""The forecast in plain words, for the terminal and the report alike."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from reports.document import listing
from reports.ranking.columns import local_first, verdicts_in
from reports.ranking.forecasts import with_value
from reports.ranking.method_info import BALANCE, BY_RULES, FORECAST, HALF_CHESS
from reports.ranking.plain_names import plain_name
from reports.ranking.shipped import played_again
from reports.sections import balance_words
from reports.verdict import Verdict

_RAISE_THE_BUDGET = re.compile(r"Raise --(?:work|matches)[^.]*")


def how_accurate(accuracy: Mapping[str, float]) -> str:
    """Say in one sentence how well the forecast agrees with people, with the baseline beside it."""
    return (
        f"Over {accuracy['n']:.0f} games, each predicted without itself, forecasts and people agree with a rank "
        f"correlation of {accuracy['spearman']:.2f} and a typical error of {accuracy['rmse']:.0f} points, against "
        f"{accuracy['baseline_spearman']:.2f} and {accuracy['baseline_rmse']:.0f} from knowing only which have chance."
    )


def agreement_with_shipped(measures: pd.DataFrame) -> list[str]:
    """Say whether what was played here bears out the shipped table: in one sentence, or in none if nothing was."""
    rows = played_again(measures)
    if rows.empty:
        return []
    games = rows["game"].mask(rows["method"] == HALF_CHESS, plain_name(HALF_CHESS))
    differs = (rows["intervals"] == "differ").groupby(games).any()
    agreeing = differs.index[~differs]
    differing = differs.index[differs]
    clauses = []
    if len(agreeing):
        verb = "agrees" if len(agreeing) == 1 else "agree"
        clauses.append(f"{listing(agreeing)} {verb} with the shipped table")
    if len(differing):
        verb = "differs" if len(differing) == 1 else "differ"
        clauses.append(f"{listing(differing)} {verb} from the shipped figures by more than their intervals")
    return [f"Played here, {'; '.join(clauses)}."]


def summary(measures: pd.DataFrame, reference: pd.DataFrame, game: str) -> str:
    """Write a paragraph on one game: its forecast and verdict, the nearest known games, and its balance."""
    return f"{on_skill(measures, reference, game)} {on_balance(measures, game)}".rstrip()


def on_skill(measures: pd.DataFrame, reference: pd.DataFrame, game: str) -> str:
    """Write the sentences on a game's forecast and verdict, and the nearest known games."""
    return " ".join(_on_the_forecast(local_first(measures[measures["game"] == game]), reference["people"], game))


def on_balance(measures: pd.DataFrame, game: str) -> str:
    """Write the sentences on a game's balance, or nothing if it has none."""
    sentences = []
    for _, row in with_value(local_first(measures[measures["game"] == game]), BALANCE).iterrows():
        sentences += [*balance_words.sentences(row), *_on_the_warnings(row["details"])]
    return " ".join(sentences)


def _on_the_warnings(details: Mapping[str, Any]) -> list[str]:
    return [f"Mind that {_for_the_study(text).removesuffix('.')}." for text in details.get("warnings", [])]


def _for_the_study(text: str) -> str:
    """Reword a measure's advice to raise its budget, since a study has `--effort` in place of the measure's flags."""
    return _RAISE_THE_BUDGET.sub("Study it with a larger --effort", text)


def _on_the_forecast(rows: pd.DataFrame, people: pd.Series, game: str) -> list[str]:
    """Write the sentences on a game's forecast. `people` has the spread that people show in each known game."""
    forecasts = FORECAST.rows(rows)
    if forecasts.empty:
        return [f"There is no forecast for {game}: none has been made."]
    value, low, high, details = forecasts.iloc[0][["value", "low", "high", "details"]]
    if pd.isna(value):
        return [f"There is no forecast for {game}: {_for_the_study(details['reason'])}."]

    sentences = [
        f"The forecast for {game} is that its players' ratings would spread by {value:.0f} Elo points, with a 95% "
        f"prediction interval of {low:.0f} to {high:.0f}. Wider means more skill: chess has {people['chess']:.0f}, "
        f"and backgammon {people['backgammon']:.0f}.",
        *_on_the_warnings(details),
    ]
    for verdict in verdicts_in(BY_RULES.rows(rows)):
        if verdict.share is not None and not verdict.no_choices:
            sentences.append(
                f"That is a chess share of {verdict.share:.2f} ({verdict.low:.2f} to {verdict.high:.2f}), where 0 is "
                "pure chance and 1 is chess."
            )
        sentences.append(_on_the_verdict(verdict, has_chance=details["chance"], is_unlike=details["unlike"]))
    nearest = [f"{name} ({people[name]:.0f})" for name in details["nearest"]]
    if nearest:
        sentences.append(f"Of the known games it is nearest to {listing(nearest)}.")
    return sentences


def _on_the_verdict(verdict: Verdict, *, has_chance: bool, is_unlike: bool) -> str:
    if verdict.no_choices:
        return "No choice bears on the result, so it is a game of chance."
    if verdict.outcome == "undecided" and not has_chance:
        return "It has no chance, so it is no game of chance, but how much there is to learn in it is undecided."
    if is_unlike or verdict.share is None:
        return "On so unusual a game there is no chess share, and no verdict."
    line = f"50%-chess ({verdict.half_chess:.0f}), which is chess with half its results decided at random"
    if verdict.outcome == "undecided":
        return f"It could lie on either side of {line}, so whether skill or chance prevails is undecided."
    side = "above" if verdict.outcome == "skill" else "below"
    return f"It lies clearly {side} {line}, so it should be mostly a game of {verdict.outcome}."
