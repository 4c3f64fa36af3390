"""A game's balance in plain words, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from reports.document import listing

ROUNDING = 1e-4  # an exact score that is this near to another counts as the same


def sentences(row: pd.Series) -> list[str]:
    """Say which seat a row of `balance` favours, under strong and under weak play, and what a match is like."""
    details = row["details"]
    texts = [_on_strong_play(row)]
    if "weak" in details:
        texts.append(_on_weak_play(row))
    texts.append(f"A match lasts {details['mean_turns']:.0f} turns on average, and {details['draws']:.0%} are drawn.")
    return texts


def _on_strong_play(row: pd.Series) -> str:
    details = row["details"]
    if details.get("exact"):
        players, score = "the game is solved: under best play", f"{row['value']:.1%}"
    else:
        players = "under best play" if details.get("exact_payoffs") else "between equal, strong engines"
        score = f"{row['value']:.0%} ({row['low']:.0%} to {row['high']:.0%})"
    return f"As for balance, {players} the first seat scores {score}, which is {_finding(row)}{_on_others(details)}."


def _finding(row: pd.Series) -> str:
    even = row["details"]["even"]
    if row["low"] > 1 - ROUNDING:
        return "a sure win"
    if row["high"] < ROUNDING:
        return "a sure loss"
    if row["low"] > even + ROUNDING:
        return "an advantage"
    if row["high"] < even - ROUNDING:
        return "a handicap"
    return "even" if row["details"].get("exact") else "no clear advantage"


def _on_others(details: Mapping[str, Any]) -> str:
    scores = [f"{score:.0%}" for score in details["seats"][1:]]
    return f"; the others score {listing(scores)}" if len(scores) > 1 else ""


def _on_weak_play(row: pd.Series) -> str:
    details = row["details"]
    low, high = details["weak_low"], details["weak_high"]
    players = "random players" if details["weak_agent"] == "random" else "weak engines"
    text = f"Between {players} it scores {details['weak']:.0%} ({low:.0%} to {high:.0%})"
    if row["low"] > high:
        return f"{text}, so skill favours the first seat."
    if row["high"] < low:
        return f"{text}, so skill works against the first seat."
    return f"{text}."
