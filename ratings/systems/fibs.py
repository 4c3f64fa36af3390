"""The backgammon rating of FIBS, in which a longer match counts for more and favours the better player more.

For a match to N points, a lead of D gives 1 / (1 + 10^(-D sqrt(N) / 2000)), and the change is 4 K sqrt(N) times the
surprise. K is 5 for a newcomer and falls to 1 over 400 points of experience. Clubs often fix it: give `k`.
"""

import math

from ratings.errors import UsageError
from ratings.stats.elo_replay import expectation
from ratings.stats.match_log import Array, MatchLog
from ratings.systems import Given, Rated
from ratings.systems._replay import LENGTH, POINTS, RATING, SIDES, Rule, replay


def rate(log: MatchLog, given: Given, trace: bool, *, k: str | float = "", start: float = 1500.0) -> Rated:
    """Replay the log under the rules of FIBS. A `k` takes the place of the K that falls with experience."""
    try:
        fixed = float(k) if k != "" else 0.0
    except ValueError:
        fixed = math.nan
    if k != "" and not 0 < fixed < math.inf:
        raise UsageError(f"with fibs, --k takes one number above 0, not '{k}'.")
    return replay(log, given, Rule(_revise, _chance), start, [fixed])


def _chance(own: float, other: float, context: Array) -> float:
    return expectation((own - other) * math.sqrt(context[LENGTH]) / 5)


def _revise(settings: Array, record: Array, context: Array, surprise: float) -> None:
    k = settings[0]
    if k == 0:
        k = max(1.0, 5 - record[POINTS] / 100)
    record[RATING] += 4 * k * math.sqrt(context[LENGTH]) * surprise / (context[SIDES] - 1)
