"""Elo with one K for everyone, as fast as it can be replayed, and the K that fits a log best."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from ratings.stats import uncompiled
from ratings.stats.match_log import ALL_PAIRS, LOGIT, SAMPLED_OPPONENTS, Array, MatchLog, sampled_opponent
from simulate.compiler.jit import entry, inlined
from simulate.estimates import Caution

MOST_K = 1024.0
_COARSE = (0.0, *(MOST_K / 2**halvings for halvings in range(10, -1, -1)))
_STRIDE = 1.2
_sampled_opponent = inlined(sampled_opponent)


class Replayed(NamedTuple):
    """A replay: its K, the final ratings, and the mean squared difference between results and expectations."""

    k: float
    ratings: Array
    error: float


def replay(log: MatchLog, k: float, advantage: float = 0.0, ratings: Array | None = None) -> Replayed:
    """Replay Elo with one K for everyone, starting from `ratings`, or else from 0.

    Among several sides the payoffs are n - 1 down to 0, shared over ties and scaled by the largest. Under
    Plackett-Luce, the expectation of that is the mean of the usual expectations against each other side.
    """
    ratings = np.zeros(log.players) if ratings is None else ratings.copy()
    if log.duels:
        kernel = uncompiled.plain(_duels) if uncompiled.is_quicker(log.matches) else _duels
        error = kernel(*_by_match(log), float(k), float(advantage), ratings, np.zeros((0, 2))) / log.matches
    else:
        scratch = np.zeros((2, np.diff(log.first_side).max()))
        error = _contests(log, float(k), float(advantage), ratings, *scratch) / len(log.place)
    return Replayed(k, ratings, float(error))


def ratings_before(duels: MatchLog, k: float) -> Array:
    """Replay a log of two-player matches from ratings of 0, and return a row of the two ratings before each match."""
    before = np.zeros((duels.matches, 2))
    _duels(*_by_match(duels), float(k), 0.0, np.zeros(duels.players), before)
    return before


def _by_match(duels: MatchLog) -> tuple[Array, Array, Array]:
    """Return the players, places and seats of two-player matches, with a row for each match."""
    players = np.asarray(duels.player, np.int32).view(np.uint32)  # which spares the kernel a test for negative ones
    return players.reshape(-1, 2), duels.place.reshape(-1, 2), duels.home.reshape(-1, 2)


def best_fit(log: MatchLog, advantage: float = 0.0) -> Replayed:
    """Return the replay at the K from 0 to MOST_K with the least error."""
    best_so_far = Replayed(0.0, np.zeros(0), math.inf)

    def error(k: float) -> float:
        nonlocal best_so_far
        tried = replay(log, k, advantage)
        if tried.error < best_so_far.error:
            best_so_far = tried
        return tried.error

    best = int(np.argmin([error(k) for k in _COARSE]))
    bounds = (_COARSE[max(best - 1, 0)], _COARSE[min(best + 1, len(_COARSE) - 1)])
    minimize_scalar(error, bounds=bounds, method="bounded", options={"xatol": 0.005})
    return best_so_far


def best_fit_near(log: MatchLog, guess: float) -> Replayed:
    """Find `best_fit` to about 1% of K in a few replays: walk downhill from a guess, then fit a parabola."""
    ks = [guess / _STRIDE, guess, guess * _STRIDE]
    errors = [replay(log, k).error for k in ks]
    while 0.5 < ks[1] < MOST_K / _STRIDE:
        if errors[0] < errors[1]:
            ks = [ks[0] / _STRIDE, ks[0], ks[1]]
            errors = [replay(log, ks[0]).error, errors[0], errors[1]]
        elif errors[2] < errors[1]:
            ks = [ks[1], ks[2], ks[2] * _STRIDE]
            errors = [errors[1], errors[2], replay(log, ks[2]).error]
        else:
            bend = errors[0] - 2 * errors[1] + errors[2]
            strides = (errors[0] - errors[2]) / (2 * bend) if bend else 0
            return replay(log, ks[1] * _STRIDE**strides)
    return best_fit(log)


def cautions_on_k(k: float) -> tuple[Caution, ...]:
    """Warn of a fitted K that lies at an end of its range."""
    if k < 0.05:
        return (Caution("the best K is 0, at the edge of its range: past results predict nothing"),)
    if k > 0.999 * MOST_K:
        text = f"the best K is {MOST_K:g}, at the edge of its range: the results are almost perfectly ordered"
        return (Caution(text),)
    return ()


@inlined
def expectation(lead: float) -> float:
    """Return the expected score of whoever is `lead` points ahead."""
    return 1.0 / (1.0 + math.exp(min(-LOGIT * lead, 700.0)))


@inlined
def result(place: float, other: float) -> float:
    """Return 1 if `place` is the better one, 0.5 for a tie, and else 0.

    It has no `if`, since the processor cannot guess who won, and each wrong guess costs as much as a whole match.
    """
    return 0.5 * (place < other) + 0.5 * (place <= other)


@inlined
def opponents(sides: int) -> int:
    """Count the opponents that each side of a match has in `MatchLog.pairs`."""
    return SAMPLED_OPPONENTS if sides > ALL_PAIRS else sides - 1


@inlined
def pairs_led(sides: int, position: int) -> int:
    """Count the pairs of `MatchLog.pairs` in which the side at this position of a match comes first."""
    return SAMPLED_OPPONENTS // 2 if sides > ALL_PAIRS else sides - position - 1


@inlined
def opponent(match: int, sides: int, position: int, step: int) -> int:
    """Return the position of the second side in the `step`-th pair that the side at `position` leads."""
    if sides > ALL_PAIRS:
        return int(_sampled_opponent(match, sides, position, step))
    return position + step + 1


@entry
def _duels(
    player: Array, place: Array, home: Array, k: float, advantage: float, ratings: Array, before: Array
) -> float:
    """Replay two-player matches, changing `ratings` in place. Return the sum of the squared surprises.

    Unless `before` is empty, it gets the two ratings before each match.
    """
    error = 0.0
    for match in range(len(player)):
        a, b = player[match, 0], player[match, 1]
        if len(before):
            before[match, 0], before[match, 1] = ratings[a], ratings[b]
        lead = ratings[a] - ratings[b] + advantage * (home[match, 0] - home[match, 1])
        surprise = result(place[match, 0], place[match, 1]) - expectation(lead)
        ratings[a] += k * surprise
        ratings[b] -= k * surprise
        error += surprise * surprise
    return error


@entry
def _contests(log: MatchLog, k: float, advantage: float, ratings: Array, strength: Array, surprise: Array) -> float:
    """Replay matches of any sides and teams, changing `ratings` in place. Return the sum of the squared surprises."""
    error = 0.0
    for match in range(len(log.first_side) - 1):
        first = log.first_side[match]
        n = log.first_side[match + 1] - first
        for i in range(n):
            strength[i] = side_rating(log, first + i, ratings) + advantage * log.home[first + i]
            surprise[i] = 0.0
        for i in range(n):
            for step in range(pairs_led(n, i)):
                j = opponent(match, n, i, step)
                gain = result(log.place[first + i], log.place[first + j]) - expectation(strength[i] - strength[j])
                surprise[i] += gain / opponents(n)
                surprise[j] -= gain / opponents(n)
        for i in range(n):
            error += surprise[i] * surprise[i]
            for member in range(log.first_entry[first + i], log.first_entry[first + i + 1]):
                ratings[log.player[member]] += k * surprise[i]
    return error


@inlined
def side_rating(log: MatchLog, side: int, ratings: Array) -> float:
    """Return the mean rating of a side's players."""
    total = 0.0
    for member in range(log.first_entry[side], log.first_entry[side + 1]):
        total += ratings[log.player[member]]
    return total / float(log.first_entry[side + 1] - log.first_entry[side])
