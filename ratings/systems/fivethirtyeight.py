"""FiveThirtyEight's Elo for American football, which weighs the margin of victory. It needs dates and scores.

K is 20 times ln(margin + 1) times 2.2 / (2.2 + the winner's lead / 1000); a tie counts as a margin of 1, with 1 for
that divisor. In a new season, which starts on 1 July, a team first moves a third of the way to 1505.
"""

import math

import numpy as np

from ratings.errors import UsageError
from ratings.stats.match_log import Array, MatchLog
from ratings.systems import Given, Rated
from ratings.systems._replay import MARGIN, MONTH, PERIOD, PLAYING, RATING, WINNERS_LEAD, Rule, replay


def rate(log: MatchLog, given: Given, trace: bool, *, start: float = 1300.0, advantage: float = 65.0) -> Rated:
    """Replay the log under FiveThirtyEight's rules. The first seat is the home team, and has the `advantage`."""
    if not log.duels or np.isnan(log.day).any() or np.isnan(log.score).any():
        raise UsageError("fivethirtyeight needs matches between two, each with a date and both scores.")
    return replay(log, given, Rule(_revise, begin=_begin), start, advantage=advantage)


def _begin(settings: Array, record: Array, context: Array) -> None:
    """At a team's first game of a season, move it towards the mean."""
    season = (context[MONTH] - 6) // 12
    if record[PERIOD] < season:
        record[RATING] += (1505 - record[RATING]) / 3
    record[PERIOD] = season
    record[PLAYING] = record[RATING]


def _revise(settings: Array, record: Array, context: Array, surprise: float) -> None:
    divisor = max(2.2 + context[WINNERS_LEAD] / 1000, 0.1) if context[MARGIN] else 1.0
    record[RATING] += 20 * math.log(max(context[MARGIN], 1.0) + 1) * 2.2 / divisor * surprise
