"""Board Game Arena's rules as its players report them, on the scale that the site shows.

Everyone starts at 0. K is 60 for ten games, 40 for ten more, and then 20. Among n sides each pair is a duel, and K is
scaled by 2 / n. With `shelter`, nobody loses points below 100 or falls back under it, and a lost first game gives 1.
"""

from ratings.stats.match_log import Array, MatchLog
from ratings.systems import Given, Rated
from ratings.systems._replay import GAMES, RATING, SIDES, Rule, replay

SHELTER = 100.0


def rate(log: MatchLog, given: Given, trace: bool, *, shelter: bool = True) -> Rated:
    """Replay the log under Board Game Arena's rules. Without `shelter` a rating has no floor."""
    return replay(log, given, Rule(_revise), start=0.0, settings=[shelter])


def _revise(settings: Array, record: Array, context: Array, surprise: float) -> None:
    if record[GAMES] < 10:
        k = 60
    elif record[GAMES] < 20:
        k = 40
    else:
        k = 20
    rating = record[RATING] + k * surprise * 2 / context[SIDES]
    is_sheltered = settings[0]
    if is_sheltered:
        rating = max(rating, min(record[RATING], SHELTER), 1.0)
    record[RATING] = rating
