"""Results between two sides, in the words and scores that people use. What is not understood is never a draw."""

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
    """For each match, the first side's 1, 0.5 or 0 (NaN if there is none), both sides' scores, and what is amiss."""

    won: np.ndarray
    scores: tuple[np.ndarray, np.ndarray]
    faults: dict[str, np.ndarray]


def word(text: str) -> str:
    """A result in one spelling: lower case, plain dashes, decimal points and no needless decimals."""
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", " ".join(text.lower().split())).replace(",", ".").removeprefix("'")
    return re.sub(r"(?<=\d)\.0+$|(?<=\.5)0+$", "", text)


def scoreline(text: str) -> tuple[float, float] | None:
    """The two numbers of `3-1` or `½-½`."""
    if m := _SCORELINE.fullmatch(text):
        first, second = (0.5 if side == "1/2" else float(side.replace("½", ".5")) for side in m.groups())
        return first, second
    return None


def compared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """1, 0.5 or 0 as the first score is higher, equal or lower, and NaN where either is."""
    return np.asarray(np.sign(first - second) / 2 + 0.5)


class Results:
    """Reads one column of results, chunk after chunk.

    `sides` gives the words that name each side, such as white and black. With `points`, a pair of numbers shares out
    the points of one game, as in chess or draughts, and `0-0` is no result. If it is None, the column decides.
    """

    def __init__(self, name: str, sides: dict[str, float], points: bool | None) -> None:
        self._name = name
        self._sides = sides
        self._points = points
        self._seen: set[str] = set()

    def __call__(self, column: pa.Array) -> ResultWords:
        """The outcome of each row."""
        coded = pc.fill_null(column, "").dictionary_encode()
        words = [word(text) for text in coded.dictionary.to_pylist()]
        self._seen.update(set(words) & {"0", "2", "-1", "0.5", "l", "b"})
        if self._seen & {"0", "0.5"} and (other := self._seen & {"2", "-1"}):
            raise IngestError(
                f"{self._name} has the results {min(self._seen)} and {max(other | {'0'})} among others, which could "
                "be points or the winner's number. Write them as 1, 0.5 and 0, or as 1-0, draw and 0-1."
            )
        if self._points is None and (lines := [line for line in map(scoreline, words) if line]):
            self._points = all(sum(line) in (0, 1) for line in lines)
        table = np.array([self._read(text) for text in words]).reshape(-1, 3)
        codes = np.asarray(coded.indices)
        won, first, second = (values[codes] for values in table.T)
        unplayed = np.array([text in UNPLAYED or text == "0-0" for text in words], dtype=bool)[codes]
        return ResultWords(
            won, (first, second), {"no result": np.isnan(won) & unplayed, "unknown result": np.isnan(won)}
        )

    def _read(self, text: str) -> tuple[float, float, float]:
        if line := scoreline(text):
            won = (line[0] > line[1]) + (line[0] == line[1]) / 2
            if not self._points or sum(line) > 2:
                return won, *line
            won = won if sum(line) in (1, 2) else NAN
        else:
            won = self._named(text)
        return won, won, 1 - won

    def _named(self, text: str) -> float:
        side = re.sub(r"^(?:player|team|model|p)[ _]?(?=[12ab]$)|[ _](?:wins?|won)$", "", text)
        if "white" in self._sides and (m := re.fullmatch(r"([bw])(\+.*)?", text)) and (m[2] or "l" not in self._seen):
            return self._sides["white" if m[1] == "w" else "black"]
        if side in self._sides:
            return self._sides[side]
        if text in DRAWS:
            return 0.5
        return 1 if text in WINS or side == "1" else 0 if text in LOSSES or side in ("2", "-1") else NAN
