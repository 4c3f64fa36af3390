"""FIDE's rules (Rating Regulations, section 8), with calendar months as rating periods.

Expectations come from FIDE's table, and a gap counts as 400 at most for players under 2650. K is 40 for the first 30
games, then 20, and 10 for good from 2400; K times a period's games is at most 700. Changes are rounded per period.
Left out: the juniors' K, the floor, and the way a first rating is earned. Everyone starts at `start`.
"""

import math

import numpy as np

from ratings.stats.match_log import Array, MatchLog
from ratings.systems import Given, Rated
from ratings.systems._replay import GAMES, MONTH, OWN, PEAK, PERIOD, PLAYING, RATING, SIDES, Rule, replay

K, PERIOD_GAMES, PERIOD_SURPRISE = range(OWN, OWN + 3)

# Table 8.1.2: the stronger player's expectation rises by 0.01 past each of these gaps.
_STEPS = """3 10 17 25 32 39 46 53 61 68 76 83 91 98 106 113 121 129 137 145 153 162 170 179 188 197 206 215 225 235 245
256 267 278 290 302 315 328 344 357 374 391 411 432 456 484 517 559 619 735"""
EDGE = np.searchsorted(np.array(_STEPS.split(), int), np.arange(737)) / 100


def rate(log: MatchLog, given: Given, trace: bool, *, start: float = 1500.0) -> Rated:
    """Replay the log under FIDE's rules, with every new player at `start`."""
    return replay(log, given, Rule(_revise, _chance, _begin), start)


def _begin(settings: Array, record: Array, context: Array) -> None:
    """At a player's first game of a month, fix their rating and their K for that month."""
    if record[PERIOD] != context[MONTH]:
        record[PERIOD] = context[MONTH]
        record[PLAYING] = record[RATING]
        record[PEAK] = max(record[PEAK], record[RATING])
        if record[PEAK] >= 2400:
            record[K] = 10
        elif record[GAMES] < 30:
            record[K] = 40
        else:
            record[K] = 20
        record[PERIOD_GAMES] = record[PERIOD_SURPRISE] = 0


def _chance(own: float, other: float, context: Array) -> float:
    gap = min(int(abs(own - other) + 0.5), 400 if own < 2650 else len(EDGE) - 1)
    return 0.5 + math.copysign(EDGE[gap], own - other)


def _revise(settings: Array, record: Array, context: Array, surprise: float) -> None:
    record[PERIOD_GAMES] += 1
    record[PERIOD_SURPRISE] += surprise / (context[SIDES] - 1)
    change = min(record[K], 700 // record[PERIOD_GAMES]) * record[PERIOD_SURPRISE]
    rounded = math.copysign(math.floor(abs(change) + 0.5 + 1e-9), change)  # a half goes away from zero
    record[RATING] = record[PLAYING] + rounded
