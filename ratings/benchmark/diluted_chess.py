"""x%-chess, played afresh so that it can be measured exactly like the game that it judges."""

import functools
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ratings.common.run import Run, repeats
from ratings.methods import Method
from ratings.stats import elo_replay
from ratings.stats.curves import Curve
from ratings.stats.match_log import Array, MatchLog, duel_log
from ratings.systems import System
from simulate.compiler.jit import entry

SHARES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1])
MOST_SLOTS = 500_000  # a larger pool is stood in for by a sample of its players
FITTED_SHARES, FITTED_SLOTS = np.array([0, 0.25, 0.5, 0.75, 1]), 40_000
ASSUMED_SLOTS = 200_000
PAIRING_K = 32.0
PAIRED = 0.2  # the correlation between opponents' ratings above which pairing follows them
SAMPLE = 1_000_000


class Chess(Protocol):
    """A population of chess players."""

    def strengths(self, quantiles: Array) -> Array:
        """The strengths of players at these places in it."""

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

    @classmethod
    def assumed(cls, games: int) -> "Activity":
        """Many players with as many games each."""
        return cls(np.tile(np.arange(ASSUMED_SLOTS // games, dtype=np.int32), games))

    def sample(self, most: int, rng: np.random.Generator) -> "Activity":
        """A random part of the players, with all their games: about `most` seats, but at least 200 players."""
        players = int(self.slots.max()) + 1
        share = max(most / len(self.slots), 200 / players)
        return self if share >= 1 else self._replace(slots=self.slots[(rng.random(players) < share)[self.slots]])


def pairing_correlation(log: MatchLog) -> float:
    """The correlation of opponents' ratings before they met, or 0 if it is too small to matter."""
    first, second = (sides[:SAMPLE] for sides in log.pairs())
    leaders = log.player[log.first_entry[np.column_stack([first, second])]]
    duels = duel_log(log.players, leaders, log.results(first, second))
    rated = System("elo", k=32, start=0.0)(duels, trace=True)
    assert rated.after is not None and rated.expected is not None
    before = rated.after.reshape(-1, 2) - np.outer(32 * (duels.score[::2] - rated.expected), [1, -1])
    before -= before.mean()
    correlation = float((before[:, 0] * before[:, 1]).mean() / max(before.var(), 1e-9))
    return correlation if correlation > PAIRED + 3 / np.sqrt(len(first)) else 0.0


class ChessCurve(NamedTuple):
    """The spread of x%-chess, the relative standard error of that, and skill's share of one game of plain chess."""

    curve: Curve
    error: float
    skill_share: float

    def with_line_at(self, line: float) -> "ChessCurve":
        """In proportion, so that 50%-chess has this spread."""
        return self._replace(curve=Curve(self.curve.shares, self.curve.spreads * line / self.curve.at(0.5)))


def chess_curve(
    chess: Chess, activity: Activity, method: Method, run: Run, progress: Callable[[float], None] = lambda share: None
) -> ChessCurve | None:
    """The curve of x%-chess for this activity and method, or None where the method gives it no value."""
    shares, most, times = SHARES, MOST_SLOTS, repeats(min(len(activity.slots), MOST_SLOTS) // 2, 400_000, 2, 16)
    if method.traits.fitted:  # a smooth curve, which hardly depends on the size of the pool
        shares, most, times = (
            FITTED_SHARES,
            FITTED_SLOTS,
            repeats(min(len(activity.slots), FITTED_SLOTS), 4 * FITTED_SLOTS, 4, 16),
        )
        method = Method("latent", **method.options)  # these skills are fixed, and for such `drifting` gives its value

    def spreads(rng: np.random.Generator) -> list[float | None]:
        chosen = activity.sample(most, rng)
        if method.traits.fitted and len(chosen.slots) > 2 * most:  # few players, each with games to spare
            chosen = chosen._replace(slots=chosen.slots[rng.random(len(chosen.slots)) < 2 * most / len(chosen.slots)])
        play = Schedule(chosen, rng).play(chess)
        return [method(play(share), run.quick()).value for share in shares]

    found = np.array(run.repeat(spreads, times, purpose=2, progress=progress), float)
    if (np.isnan(found).mean(axis=0) > 0.25).any():
        return None
    mean = np.nanmean(found, axis=0)
    telling = shares >= 0.35
    error = np.sqrt(np.mean(np.nanvar(found, axis=0, ddof=1)[telling] / np.maximum(mean[telling], 1e-9) ** 2) / times)
    return ChessCurve(Curve(shares, mean), float(error), skill_share(chess))


def skill_share(chess: Chess) -> float:
    """Skill's share of the variance of a player's score in one game against a random opponent."""
    win, loss = chess.chances(*np.meshgrid(*[chess.strengths((np.arange(400) + 0.5) / 400)] * 2, indexing="ij"))
    return float(np.var((win - loss).mean(axis=1)) / np.mean(win + loss))


class Schedule:
    """Players, pairings and luck, drawn once so that every share of skill and every population meets the same.

    Matches come in rounds of about one per player. Within a round, pairing is at random or by running Elo rating.
    """

    def __init__(self, activity: Activity, rng: np.random.Generator) -> None:
        slots = activity.slots
        present = np.bincount(slots) > 0
        self._players = int(present.sum())
        self._slots = (np.cumsum(present, dtype=np.int32) - 1)[slots[: len(slots) // 2 * 2]]
        self._round = self._players + self._players % 2
        self._quantiles = (rng.permutation(self._players) + 0.5) / self._players  # evenly, which adds no noise
        self._kept, self._luck = rng.random((2, len(self._slots) // 2))
        self._slots = self._slots[np.argsort(np.arange(len(self._slots)) // self._round + rng.random(len(self._slots)))]
        _separate(self._slots)
        self._fuzz = (
            rng.normal(0, np.sqrt(1 / activity.correlation - 1), len(self._slots)) if activity.correlation else None
        )

    def play(self, chess: Chess) -> Callable[[float], MatchLog]:
        """A function from the share of skill to the matches."""
        strength = chess.strengths(self._quantiles)

        def chances(slots: Array) -> tuple[Array, Array]:
            return chess.chances(strength[slots[::2]], strength[slots[1::2]])

        if self._fuzz is not None:
            return functools.partial(self._paired_by_rating, chances, self._fuzz)
        fixed = chances(self._slots)
        return lambda share: self._log(self._slots, self._results(*fixed, slice(None), share))

    def _paired_by_rating(self, chances: Callable[[Array], tuple[Array, Array]], fuzz: Array, share: float) -> MatchLog:
        slots, results, ratings = self._slots.copy(), np.zeros(len(self._luck)), np.zeros(self._players)
        for start in range(0, len(slots), self._round):
            end = start + self._round
            due, matches = slots[start:end], slice(start // 2, end // 2)
            due[:] = due[np.argsort(ratings[due] + fuzz[start:end] * max(ratings[due].std(), 1e-6))]
            _separate(due)
            results[matches] = self._results(*chances(due), matches, share)
            ratings = elo_replay.replay(duel_log(self._players, due, results[matches]), PAIRING_K, 0, ratings).ratings
        return self._log(slots, results)

    def _results(self, win: Array, loss: Array, matches: slice, share: float) -> Array:
        by_lot = (win + loss).mean() / 2  # a draw at the rate of draws, or else a fair coin
        win, loss = (np.where(self._kept[matches] < share, chance, by_lot) for chance in (win, loss))
        results: Array = 0.5 * (self._luck[matches] < win) + 0.5 * (self._luck[matches] < 1 - loss)
        return results

    def _log(self, slots: Array, results: Array) -> MatchLog:
        real = slots[::2] != slots[1::2]
        return duel_log(self._players, slots.reshape(-1, 2).compress(real, axis=0), results[real])


@entry
def _separate(slots: Array) -> None:
    """Where neighbours who are to meet are one player, bring in the nearest other."""
    for first in range(0, len(slots), 2):
        other = first + 1
        while slots[other] == slots[first] and other < min(len(slots) - 1, first + 1000):
            other += 1
        slots[first + 1], slots[other] = slots[other], slots[first + 1]
