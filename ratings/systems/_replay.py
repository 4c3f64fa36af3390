"""The replay that Elo and its relatives share. They differ in three small functions, which make up a `Rule`.

Each side's *surprise* is its results less its expectations, summed over the other sides, or in a very large match
scaled up from a sample of them. A team is as strong as the mean of its players, and each of them is revised by the
team's surprise.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ratings.stats import uncompiled
from ratings.stats.elo_replay import expectation, opponent, opponents, pairs_led, result, side_rating
from ratings.stats.match_log import Array, MatchLog
from ratings.systems import Given, Rated
from simulate.compiler.jit import FLOAT, FLOATS, VOID, entry, inlined
from simulate.compiler.pointers import pointer

# The cells of a player's record.
RATING = 0
PLAYING = 1  # the rating that expectations go by, which some rules hold still through a period
GAMES = 2
POINTS = 3  # the sum of the lengths of the player's matches
PERIOD = 4  # the rating period of the player's last match; NaN for a fresh start
PEAK = 5  # the highest rating so far
OWN = 6  # the first of three cells that a rule may use as it likes
RECORD = OWN + 3

# The cells of a match's context. The margin and the winner's lead in rating compare its first two sides.
SIDES, LENGTH, MONTH, MARGIN, WINNERS_LEAD, CONTEXT = range(6)


def _current(settings: Array, record: Array, context: Array) -> None:
    record[PLAYING] = record[RATING]


def _logistic(own: float, other: float, context: Array) -> float:
    return expectation(own - other)


class Rule(NamedTuple):
    """The three functions by which a rating system differs from the others. Each is compiled."""

    revise: Callable[[Array, Array, Array, float], None]  # (settings, record, context, surprise)
    chance: Callable[[float, float, Array], float] = _logistic  # (own rating, other rating, context)
    begin: Callable[[Array, Array, Array], None] = _current  # (settings, record, context), before each match


_SIGNATURES = (VOID(FLOATS, FLOATS, FLOATS, FLOAT), FLOAT(FLOAT, FLOAT, FLOATS), VOID(FLOATS, FLOATS, FLOATS))


def replay(
    log: MatchLog, given: Given, rule: Rule, start: float, settings: Sequence[float] = (), advantage: float = 0.0
) -> Rated:
    """Replay the log under a rule, whose functions get the `settings`. New players have the rating `start`."""
    book = np.zeros((log.players, RECORD))
    book[:, RATING] = start
    book[:, PERIOD] = np.nan
    book[:, PEAK] = -np.inf
    dated = ~np.isnan(log.day)
    months = -1e6 - np.arange(log.matches, dtype=float)  # an undated match is a period of its own
    months[dated] = np.floor(log.day[dated]).astype("datetime64[D]").astype("datetime64[M]").astype(float)
    sizes = np.diff(log.first_side)
    expected = np.zeros((sizes * log.opponents()).sum() // 2)
    after = np.zeros(len(log.player))
    scratch = (np.zeros(CONTEXT), np.zeros(sizes.max()), np.zeros(sizes.max()))
    if uncompiled.is_quicker(len(log.player) + 2 * len(expected)):
        kernel = uncompiled.plain(_replay)
    else:
        kernel = _replay
        rule = Rule._make(map(pointer, rule, _SIGNATURES))
    numbers = np.array(settings, float)
    kernel(log, months, *given.in_order(log), rule, numbers, float(advantage), book, scratch, expected, after)
    return Rated(book[:, RATING].copy(), expected, after)


@entry
def _replay(
    log: MatchLog,
    months: Array,
    before: Array,
    given: Given,
    rule: Rule,
    settings: Array,
    advantage: float,
    book: Array,
    scratch: tuple[Array, Array, Array],
    expected: Array,
    after: Array,
) -> None:
    """Update the `book` of players' records match by match, and fill in `expected` and `after` as in `Rated`."""
    context, strength, surprise = scratch
    pair = taken = 0
    for match in range(len(months)):
        while taken < len(before) and before[taken] == match:
            _restart(book[given.player[taken]], given.rating[taken], given.games[taken])
            taken += 1
        first = log.first_side[match]
        n = log.first_side[match + 1] - first
        context[SIDES] = n
        context[LENGTH] = log.length[match]
        context[MONTH] = months[match]
        for member in range(log.first_entry[first], log.first_entry[first + n]):
            rule.begin(settings, book[log.player[member]], context)
        for i in range(n):
            strength[i] = side_rating(log, first + i, book[:, PLAYING]) + advantage * log.home[first + i]
            surprise[i] = 0.0
        for i in range(n):
            for step in range(pairs_led(n, i)):
                j = opponent(match, n, i, step)
                scored = result(log.place[first + i], log.place[first + j])
                expected[pair] = rule.chance(strength[i], strength[j], context)
                surprise[i] += scored - expected[pair]
                surprise[j] += 1 - scored - rule.chance(strength[j], strength[i], context)
                pair += 1
        context[MARGIN] = abs(log.score[first] - log.score[first + 1])
        context[WINNERS_LEAD] = (strength[0] - strength[1]) * (2 * result(log.place[first], log.place[first + 1]) - 1)
        for i in range(n):
            for member in range(log.first_entry[first + i], log.first_entry[first + i + 1]):
                record = book[log.player[member]]
                rule.revise(settings, record, context, surprise[i] * ((n - 1) / opponents(n)))
                record[GAMES] += 1
                record[POINTS] += context[LENGTH]
                after[member] = record[RATING]


@inlined
def _restart(record: Array, rating: float, games: float) -> None:
    """Give a player a starting rating, and their number of games if that is known."""
    record[RATING] = rating
    record[PERIOD] = np.nan
    if not np.isnan(games):
        record[GAMES] = record[POINTS] = games
