"""Parsing results between two sides, in the words and scores that people use. An unknown word is never a draw."""

import math
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError

NAN = math.nan
DRAWS = {"d", "draw", "drawn", "drew", "t", "tie", "tied", "x", "=", "½", "1/2", "0.5", ".5", "remis", "jigo"}
UNPLAYED = {"", "*", "?", "-", "void", "unknown", "cancelled", "canceled", "postponed", "abandoned", "aborted"}
WINS = {"w", "win", "won", "wins", "winner", "victory", "1", "true", "yes"}
LOSSES = {"l", "loss", "lose", "lost", "loser", "defeat", "0", "false", "no"}

_POINTS = r"(1/2|\d{0,9}½|\d{1,9}(?:\.\d+)?)"
_SCORELINE = re.compile(rf"{_POINTS} ?[-:] ?{_POINTS}")


class ResultWords(NamedTuple):
    """A parsed column of results.

    `won` is 1, 0.5 or 0 for the first side, and NaN without a result. `scores` has both sides' scores. `faults` maps
    each reason for skipping a row to a mask of those rows.
    """

    won: np.ndarray
    scores: tuple[np.ndarray, np.ndarray]
    faults: dict[str, np.ndarray]


def word(text: str) -> str:
    """Normalise a result's spelling: lower case, plain dashes, decimal points and no needless decimals."""
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", " ".join(text.lower().split())).replace(",", ".").removeprefix("'")
    return re.sub(r"(?<=\d)\.0*$|(?<=\.5)0+$", "", text)


def scoreline(text: str) -> tuple[float, float] | None:
    """Return the two numbers of a score such as `3-1` or `½-½`, or None for any other text."""
    if match := _SCORELINE.fullmatch(text):
        first, second = (0.5 if side == "1/2" else float(side.replace("½", ".5")) for side in match.groups())
        return first, second
    return None


def compared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return 1, 0.5 or 0 where the first score is higher, equal or lower, and NaN where either is NaN."""
    return np.asarray(np.sign(first - second) / 2 + 0.5)


class Results:
    """A parser for one column of results, which is called with chunk after chunk of it.

    `sides` maps the words that name a side, such as white and black, to the first side's outcome when that side wins.
    With `points`, a pair of numbers shares out the points of one game, as in chess or draughts, and `0-0` is no result.
    If `points` is None, the column decides.
    """

    def __init__(self, name: str, sides: dict[str, float], points: bool | None) -> None:
        self._name = name
        self._sides = sides
        self._points = points
        self._seen: set[str] = set()

    def __call__(self, column: pa.Array) -> ResultWords:
        """Return the outcome of each row."""
        coded = pc.fill_null(column, "").dictionary_encode()
        words = [word(text) for text in coded.dictionary.to_pylist()]
        self._seen.update(set(words) & {"0", "2", "-1", "0.5", "l", "b"})
        side_numbers = self._seen & {"2", "-1"}
        if side_numbers and self._seen & {"0", "0.5"}:
            raise IngestError(
                f"{self._name} has the results {min(self._seen)} and {max(side_numbers | {'0'})} among others, which "
                "could be points or the winner's number. Write them as 1, 0.5 and 0, or as 1-0, draw and 0-1."
            )
        if self._points is None and (scores := [score for score in map(scoreline, words) if score]):
            self._points = all(sum(score) in (0, 1) for score in scores)
        table = np.array([self._read(text) for text in words]).reshape(-1, 3)
        codes = np.asarray(coded.indices)
        won, first, second = (values[codes] for values in table.T)
        unplayed = np.array([text in UNPLAYED or text == "0-0" for text in words], dtype=bool)[codes]
        faults = {"no result": np.isnan(won) & unplayed, "unknown result": np.isnan(won)}
        return ResultWords(won, (first, second), faults)

    def _read(self, text: str) -> tuple[float, float, float]:
        """Return the first side's outcome, and then both sides' scores."""
        if score := scoreline(text):
            won = float(compared(*np.array(score)))
            if not self._points or sum(score) > 2:
                return won, *score
            if sum(score) not in (1, 2):
                won = NAN
        else:
            won = self._read_word(text)
        return won, won, 1 - won

    def _read_word(self, text: str) -> float:
        """Return the first side's outcome by a word, which may name the winning side."""
        if "white" in self._sides and (colour := re.fullmatch(r"([bw])(\+.*)?", text)):
            letter, margin = colour.groups()
            if margin or "l" not in self._seen:  # in a column that has L, a bare W is a win and not White
                return self._sides["white" if letter == "w" else "black"]
        side = re.sub(r"^(?:player|team|model|p)[ _]?(?=[12ab]$)|[ _](?:wins?|won)$", "", text)
        if side in self._sides:
            return self._sides[side]
        if text in DRAWS:
            return 0.5
        if text in WINS or side == "1":
            return 1
        if text in LOSSES or side in ("2", "-1"):
            return 0
        return NAN
