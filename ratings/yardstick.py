"""x%-chess, played afresh so that it can be measured exactly like the game that it judges."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ratings import fixed_elo
from ratings.curves import Curve
from ratings.matchlog import Array, MatchLog, duel_log
from ratings.methods import Method, Run, repeats
from simulate.jit import entry

SHARES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1])
MOST_SLOTS = 500_000  # a larger pool is stood in for by a sample of its players
PAIRING_K = 32.0


class Chess(Protocol):
    """A population of chess players."""

    def deal(self, players: int, rng: np.random.Generator) -> Array:
        """Their strengths."""

    def chances(self, first: Array, second: Array) -> tuple[Array, Array]:
        """For players of these strengths, the probabilities that the first wins, and that the first loses."""


class Activity(NamedTuple):
    """Who plays when: a player's number for each seat of each match. `correlation` is that of opponents' ratings."""

    slots: Array
    correlation: float = 0.0

    @classmethod
    def of_games(cls, games: Array) -> "Activity":
        """Players with these numbers of games, each spread evenly over time."""
        slots = np.repeat(np.arange(len(games), dtype=np.int32), games)
        within = np.arange(len(slots)) - np.repeat(np.cumsum(games) - games, games)
        return cls(slots[np.argsort((within + 0.5) / games[slots], kind="stable")])

    def sample(self, rng: np.random.Generator) -> "Activity":
        """A random part of the players, with all their games."""
        players = int(self.slots.max()) + 1
        share = max(MOST_SLOTS / len(self.slots), 200 / players)
        return self if share >= 1 else self._replace(slots=self.slots[(rng.random(players) < share)[self.slots]])


class Yardstick(NamedTuple):
    """The spread of x%-chess, and the relative standard error that simulating it leaves."""

    curve: Curve
    error: float


def yardstick(chess: Chess, activity: Activity, method: Method, run: Run) -> Yardstick | None:
    """The curve of x%-chess for this activity and method, or None where the method gives it no value."""

    def spreads(rng: np.random.Generator) -> list[float | None]:
        play = player_of(chess, activity, rng)
        return [method(play(share), run.quick()).value for share in SHARES]

    times = repeats(min(len(activity.slots), MOST_SLOTS) // 2, 500_000, 2, 24)
    found = np.array(run.repeat(spreads, times, purpose=2), float)
    if (np.isnan(found).mean(axis=0) > 0.25).any():
        return None
    mean = np.nanmean(found, axis=0)
    telling = SHARES >= 0.35
    error = np.sqrt(np.mean(np.nanvar(found, axis=0, ddof=1)[telling] / np.maximum(mean[telling], 1e-9) ** 2) / times)
    return Yardstick(Curve(SHARES, mean), float(error))


def player_of(chess: Chess, activity: Activity, rng: np.random.Generator) -> Callable[[float], MatchLog]:
    """Deal a population. The function plays its matches at a share of skill, with the same luck at every share."""
    slots = np.unique(activity.sample(rng).slots, return_inverse=True)[1].astype(np.int32)
    players, slots = int(slots.max()) + 1, slots[: len(slots) // 2 * 2]
    strength, window = chess.deal(players, rng), players + players % 2
    fuzz, (kept, luck) = rng.normal(size=len(slots)), rng.random((2, len(slots) // 2))
    slots = slots[np.lexsort((fuzz, np.arange(len(slots)) // window))]
    _separate(slots)
    fuzz = rng.normal(size=len(slots)) * np.sqrt(1 / activity.correlation - 1) if activity.correlation else fuzz

    def results(pairs: Array, span: slice, share: float) -> Array:
        win, loss = chess.chances(strength[pairs[:, 0]], strength[pairs[:, 1]])
        by_lot = (win + loss).mean() / 2  # a draw at the rate of draws, or else a fair coin
        win, loss = (np.where(kept[span] < share, chance, by_lot) for chance in (win, loss))
        return np.where(luck[span] < win, 1.0, np.where(luck[span] < 1 - loss, 0.5, 0.0))

    def play(share: float) -> MatchLog:
        order, scored, ratings = slots.copy(), np.zeros(len(luck)), np.zeros(players)
        for start in range(0, len(slots), window) if activity.correlation else ():
            due, span = order[start : start + window], slice(start // 2, (start + window) // 2)
            due[:] = due[np.argsort(ratings[due] + fuzz[start : start + window] * max(ratings[due].std(), 1e-6))]
            _separate(due)
            scored[span] = results(due.reshape(-1, 2), span, share)
            ratings = fixed_elo.replay(duel_log(players, due, scored[span]), PAIRING_K, ratings=ratings).ratings
        pairs = order.reshape(-1, 2)
        scored = scored if activity.correlation else results(pairs, slice(None), share)
        real = pairs[:, 0] != pairs[:, 1]
        return duel_log(players, pairs[real], scored[real])

    return play


@entry
def _separate(slots: Array) -> None:
    """Where neighbours who are to meet are one player, bring in the nearest other."""
    for first in range(0, len(slots), 2):
        other = first + 1
        while slots[other] == slots[first] and other < min(len(slots) - 1, first + 1000):
            other += 1
        slots[first + 1], slots[other] = slots[other], slots[first + 1]
