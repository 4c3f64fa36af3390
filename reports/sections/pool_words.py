"""The words of a report on pools: what a match is called, and how its figures are written."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reports.document import counted, two_digits
from reports.report_data import PoolData
from reports.verdict import Verdict

ROUNDS_TO_ALL = 0.995  # a share that is written as 1.00
_QUALIFIER = re.compile(r" (?=(?:of|to|at|in|on|with|for) )")  # where "hand" ends in "hand of poker"


class MatchWord(NamedTuple):
    """What one match is called, such as `hand`, with its plural."""

    one: str
    many: str

    @classmethod
    def of(cls, pools: Sequence[PoolData], given: str | None) -> "MatchWord":
        """Take the word that the user gave, or else the one that the pools call for."""
        if given:
            one = re.sub(r"^an? ", "", given.strip(), flags=re.IGNORECASE)
        elif all(pool.kind.are_hands for pool in pools):
            one = "hand"
        else:
            one = "match"
        noun, *qualifier = _QUALIFIER.split(one, maxsplit=1)
        return cls(one, " ".join([_plural(noun), *qualifier]))

    def counted(self, number: int) -> str:
        """Write a number of matches, as in `1 hand` or `2,000 hands`."""
        return f"1 {self.one}" if number == 1 else f"{number:,} {self.many}"

    def contest(self, series: int) -> str:
        """Name a contest of so many matches, as in `a single hand`."""
        return f"a single {self.one}" if series == 1 else f"a series of {self.counted(series)}"


def _plural(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}s"


def pool_size(pool: PoolData, word: MatchWord) -> str:
    """Say what a pool holds, as in `1,200 matches among 60 players`."""
    players = counted(pool.players, "player")
    if pool.matches is None:
        return f"the ratings of {players}"
    return f"{word.counted(pool.matches)} among {players}"


def game_in_words(pool: PoolData) -> str:
    """Name a pool's game. Hands of poker go by their variant, if they all have the same."""
    if pool.kind.are_hands and len(pool.kind.variants) == 1:
        return next(iter(pool.kind.variants)) or pool.game
    return pool.game


def what_a_match_is(pool: PoolData) -> str | None:
    """Write a sentence such as `Each is a hand of no-limit hold'em.` Return None if the data do not say."""
    variant, share = next(iter(pool.kind.variants.items()), (None, 1.0))
    length, length_share = next(iter(pool.kind.lengths.items()), (None, 1.0))
    others = ""
    if pool.kind.are_hands:
        text = f"a hand of {variant or pool.game}"
    elif length is not None:
        text = f"a match to {counted(length, 'point')}"
        share = length_share
        lengths = sorted(length for length in pool.kind.lengths if length is not None)
        if len(lengths) > 1:
            others = f"; lengths run from {lengths[0]} to {lengths[-1]}"
    elif variant is not None:
        text = f"played as {variant}"
    else:
        return None
    if share == 1:
        return f"Each is {text}."
    return f"The usual one is {text} ({_percent(share)} of them{others})."


def _percent(share: float) -> str:
    """Write a share that is less than the whole."""
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def share_in_words(verdict: Verdict) -> str:
    """Write a chess share with its interval."""
    if verdict.share is None or verdict.low is None or verdict.high is None:
        return "unknown"
    if verdict.low >= ROUNDS_TO_ALL:
        return "1"
    return f"{_share(verdict.share)} (95% interval {_share(verdict.low)} to {_share(verdict.high)})"


def _share(share: float) -> str:
    """Write a share to two places, or to three where two would put it on the dividing line."""
    return f"{share:.3f}" if f"{share:.2f}" == "0.50" else f"{share:.2f}"


def about(matches: float) -> int:
    """Round a number of matches to two digits, and to one match at least."""
    return max(1, round(two_digits(matches)))


def figure(number: float) -> str:
    """Write a number to three significant digits, without an exponent where it is large."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
