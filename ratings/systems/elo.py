"""Elo, with one K, the K that predicts best, or a K that falls with a player's games or rating.

Among n sides a player's change is K times its mean surprise against the other n - 1.
"""

import logging
import math

from ratings.errors import UsageError
from ratings.stats import elo_replay
from ratings.stats.match_log import Array, MatchLog
from ratings.systems import Given, Rated
from ratings.systems._replay import GAMES, RATING, SIDES, Rule, replay

log = logging.getLogger(__name__)


def rate(
    matches: MatchLog,
    given: Given,
    trace: bool,
    *,
    k: str | float = "20",
    k_games: str = "",
    k_rating: str = "",
    start: float = 1500.0,
    advantage: float = 0.0,
) -> Rated:
    """Replay Elo. `k` is a number, "fit", or several numbers with the steps between them in `k_games` or `k_rating`."""
    if k_games and k_rating:
        raise UsageError("give --k-games or --k-rating, not both.")
    fitted = {"k": _fitted_k(matches, advantage)} if k == "fit" else {}
    ks = _numbers("--k", fitted.get("k", k))
    steps = _numbers("--k-games or --k-rating", k_games or k_rating)
    if len(ks) != len(steps) + 1 or min(ks) < 0 or steps != sorted(set(steps)):
        raise UsageError(
            "--k takes a number from 0 up, or fit, or several numbers with the rising steps between them, "
            "as in --k 40,20 --k-games 30 or --k 32,24,16 --k-rating 2100,2400."
        )
    if not (steps or trace or len(given.player)):
        return Rated(start + elo_replay.replay(matches, ks[0], advantage).ratings, fitted=fitted)
    settings = [RATING if k_rating else GAMES, ks[0]]
    for step, next_k in zip(steps, ks[1:], strict=True):
        settings += [step, next_k]
    return replay(matches, given, Rule(_revise), start, settings, advantage)._replace(fitted=fitted)


def _revise(settings: Array, record: Array, context: Array, surprise: float) -> None:
    """The settings are the cell of the record that K depends on, the first K, and then each step with its K."""
    k = settings[1]
    for step in range(2, len(settings), 2):
        if record[int(settings[0])] >= settings[step]:
            k = settings[step + 1]
    record[RATING] += k * surprise / (context[SIDES] - 1)


def _fitted_k(matches: MatchLog, advantage: float) -> float:
    k = elo_replay.best_fit(matches, advantage).k
    for caution in elo_replay.cautions_on_k(k):
        log.warning("%s", caution.text)
    return k


def _numbers(flag: str, text: str | float) -> list[float]:
    """Read an option that holds finite numbers between commas."""
    try:
        numbers = [float(part) for part in str(text).split(",")] if text != "" else []
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise UsageError(f"{flag} takes numbers between commas, not '{text}'.")
    return numbers
