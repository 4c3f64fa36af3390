"""Glicko-2 (Glickman, 2013): a rating, a deviation that says how sure it is, and a volatility.

Ratings change once per period of `period` days, counted from the first match. Where any match is undated, a period is
as many matches as there are players. In a larger match each pair of sides is a game, and a team has its players' mean
rating and mean variance.
"""

import math

import numpy as np

from ratings.stats.elo_replay import opponent, pairs_led, result, side_rating
from ratings.stats.match_log import LOGIT, Array, MatchLog
from ratings.systems import Given, Rated
from simulate.compiler.jit import entry, inlined, kernel

DEVIATION, VOLATILITY = 350.0, 0.06  # of a newcomer
MOST_VARIANCE = (DEVIATION * LOGIT) ** 2

# A player's record, on the logistic scale. SEEN is the last period that the variance allows for.
MEAN, VARIANCE, SIGMA, SEEN, INFORMATION, SURPRISE, RECORD = range(7)


def rate(
    log: MatchLog,
    given: Given,
    trace: bool,
    *,
    start: float = 1500.0,
    advantage: float = 0.0,
    period: float = 30.0,
    tau: float = 0.5,
) -> Rated:
    """Replay Glicko-2 in periods of `period` days. `tau` limits how fast a volatility changes."""
    if np.isnan(log.day[-1]):  # undated matches come last
        periods = np.floor(np.arange(log.matches) / log.players)
    else:
        periods = np.floor((log.day - log.day[0]) / period)
    book = np.zeros((log.players, RECORD))
    book[:, MEAN] = start * LOGIT
    book[:, VARIANCE] = MOST_VARIANCE
    book[:, SIGMA] = VOLATILITY
    book[:, SEEN] = np.nan
    expected = np.zeros(len(log.pairs()[0]) if trace else 0)
    after = np.zeros(len(log.player) if trace else 0)
    _replay(log, periods, *given.in_order(log), float(advantage * LOGIT), float(tau), book, expected, after)
    idle = np.nan_to_num(periods[-1] - book[:, SEEN])  # 0 for a player with no game since a given rating
    variance = np.minimum(book[:, VARIANCE] + idle * book[:, SIGMA] ** 2, MOST_VARIANCE)
    columns = {"deviation": np.sqrt(variance) / LOGIT, "volatility": book[:, SIGMA]}
    return Rated(book[:, MEAN] / LOGIT, expected, after / LOGIT, columns)


@entry
def _replay(
    log: MatchLog,
    periods: Array,
    before: Array,
    given: Given,
    advantage: float,
    tau: float,
    book: Array,
    expected: Array,
    after: Array,
) -> None:
    """Update the `book` of players' records period by period, and fill in `expected` and `after` unless empty."""
    pair = 0
    taken = 0  # the given ratings that have taken effect
    opened = 0  # the first entry of the current period
    for match in range(len(periods)):
        while taken < len(before) and before[taken] == match:
            record = book[given.player[taken]]
            record[MEAN] = given.rating[taken] * LOGIT
            record[SEEN] = np.nan
            record[INFORMATION] = record[SURPRISE] = 0.0  # the given rating has the period's earlier games in it
            if not np.isnan(given.deviation[taken]):
                record[VARIANCE] = (given.deviation[taken] * LOGIT) ** 2
            taken += 1
        first, last = log.first_side[match], log.first_side[match + 1]
        for member in range(log.first_entry[first], log.first_entry[last]):
            _catch_up(book[log.player[member]], periods[match] - 1)
        for a in range(first, last):
            for step in range(pairs_led(last - first, a - first)):
                b = first + opponent(match, last - first, a - first, step)
                lead = side_rating(log, a, book[:, MEAN]) - side_rating(log, b, book[:, MEAN])
                lead += advantage * (log.home[a] - log.home[b])
                variance_a = side_rating(log, a, book[:, VARIANCE])
                variance_b = side_rating(log, b, book[:, VARIANCE])
                scored = result(log.place[a], log.place[b])
                _note(log, a, book, lead, _damping(variance_b), scored)
                _note(log, b, book, -lead, _damping(variance_a), 1 - scored)
                if len(expected):
                    expected[pair] = 1 / (1 + math.exp(-_damping(variance_a + variance_b) * lead))
                    pair += 1
        if match + 1 == len(periods) or periods[match + 1] != periods[match]:
            for member in range(opened, log.first_entry[last]):
                record = book[log.player[member]]
                if record[INFORMATION] > 0:
                    _close(record, tau, periods[match])
                if len(after):
                    after[member] = record[MEAN]
            opened = log.first_entry[last]


@inlined
def _catch_up(record: Array, period: float) -> None:
    """Let the variance grow over the periods without a game."""
    if record[SEEN] < period:
        record[VARIANCE] = min(record[VARIANCE] + (period - record[SEEN]) * record[SIGMA] ** 2, MOST_VARIANCE)
    record[SEEN] = period


@inlined
def _damping(variance: float) -> float:
    """Return Glickman's g, by which a lead counts for less against an uncertain rating."""
    return 1 / math.sqrt(1 + 3 / math.pi**2 * variance)


@inlined
def _note(log: MatchLog, side: int, book: Array, lead: float, damping: float, scored: float) -> None:
    """Add one game to the sums that a side's players keep for the period."""
    chance = 1 / (1 + math.exp(min(max(-damping * lead, -30.0), 30.0)))
    for member in range(log.first_entry[side], log.first_entry[side + 1]):
        book[log.player[member], INFORMATION] += damping**2 * chance * (1 - chance)
        book[log.player[member], SURPRISE] += damping * (scored - chance)


@kernel
def _close(record: Array, tau: float, period: float) -> None:
    """End a player's rating period, by steps 5 to 7 of Glickman's algorithm."""
    noise = 1 / record[INFORMATION]
    record[SIGMA] = _volatility(record[SIGMA], (noise * record[SURPRISE]) ** 2, record[VARIANCE] + noise, tau)
    record[VARIANCE] = 1 / (1 / (record[VARIANCE] + record[SIGMA] ** 2) + record[INFORMATION])
    record[MEAN] += record[VARIANCE] * record[SURPRISE]
    record[SEEN] = period
    record[INFORMATION] = record[SURPRISE] = 0.0


@inlined
def _volatility(sigma: float, change: float, doubt: float, tau: float) -> float:
    """Find the new volatility by the Illinois method. `change` is delta squared, and `doubt` is phi squared plus v."""
    old = 2 * math.log(sigma)
    a = old
    b = math.log(change - doubt) if change > doubt else old - tau
    at_a = _balance(a, old, change, doubt, tau)
    at_b = _balance(b, old, change, doubt, tau)
    while change <= doubt and at_b < 0:
        b -= tau
        at_b = _balance(b, old, change, doubt, tau)
    while abs(b - a) > 1e-6 and abs(at_b) > 1e-9:
        c = a + (a - b) * at_a / (at_b - at_a)
        at_c = _balance(c, old, change, doubt, tau)
        if at_c * at_b <= 0:
            a, at_a = b, at_b
        else:
            at_a /= 2
        b, at_b = c, at_c
    return math.exp(b / 2)


@inlined
def _balance(x: float, old: float, change: float, doubt: float, tau: float) -> float:
    """Return Glickman's f, whose root is the log of the new volatility squared."""
    square = math.exp(x)
    return square * (change - doubt - square) / (2 * (doubt + square) ** 2) - (x - old) / tau**2
