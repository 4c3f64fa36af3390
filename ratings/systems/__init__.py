"""The rating systems: one module each, found by its name.

A module's `rate(log, given, trace, *, ...)` takes the system's options as keywords, and returns `Rated`.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from ratings.common.by_name import ByName
from ratings.stats.match_log import Array, MatchLog

Trace = bool | Literal["after"]  # whether to give `Rated.expected` and `after`, or just the latter if that is quicker


class Given(NamedTuple):
    """Ratings that players start from. A rating with a `day` takes effect at the first match on or after that day."""

    player: Array
    rating: Array
    games: Array  # NaN where unknown, like the next two
    deviation: Array
    day: Array

    @classmethod
    def nothing(cls) -> "Given":
        """Make an empty list, so that everyone starts alike."""
        return cls(np.zeros(0, np.int64), *np.zeros((4, 0)))

    def in_order(self, log: MatchLog) -> tuple[Array, "Given"]:
        """Return the match before which each rating takes effect, and the ratings in that order."""
        before = np.where(np.isnan(self.day), 0, np.searchsorted(log.day, self.day))
        order = np.lexsort((np.nan_to_num(self.day, nan=-np.inf), before))
        return before[order], Given._make(column[order] for column in self)


class Rated(NamedTuple):
    """What a rating system gives: the final ratings and, with a trace, what it said along the way."""

    ratings: Array
    expected: Array | None = None  # before each of `log.pairs()`, the first side's expected score
    after: Array | None = None  # each entry's rating after its match
    columns: Mapping[str, Array] = {}  # more about each player
    fitted: Mapping[str, Any] = {}  # the options that were fitted to the log
    errors: Array | None = None  # the standard error of each of `after`


class System(ByName):
    """A rating system with its options set."""

    package, kind, function = __name__, "system", "rate"

    def __call__(self, log: MatchLog, given: Given | None = None, trace: Trace = False) -> Rated:
        """Rate the players of a log, starting from the `given` ratings."""
        rated: Rated = self.module.rate(log, given or Given.nothing(), trace, **self.options)
        return rated
