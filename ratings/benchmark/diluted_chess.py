"""x%-chess, played afresh so that it can be measured exactly like the game that it judges."""

import functools
from collections.abc import Callable, Hashable
from typing import NamedTuple, Protocol

import numpy as np

from ratings.common.run import Run, repeats
from ratings.methods import Method
from ratings.stats import elo_replay
from ratings.stats.curves import Curve
from ratings.stats.match_log import Array, MatchLog, duel_log
from simulate.compiler.jit import entry

# A slot is one player's seat in one match. A pool with more than the limit is stood in for by a sample of its players.
SHARES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1])
MOST_SLOTS = 500_000
# A fitted spread has a smooth curve, which hardly depends on the size of the pool.
FITTED_SHARES = np.array([0, 0.25, 0.5, 0.75, 1])
FITTED_SLOTS = 40_000
ASSUMED_SLOTS = 200_000  # the size of a pool that is made up for a list
FEWEST_SAMPLED = 200  # players

PAIRING_K = 32.0  # the K of the running ratings that players are paired by
PAIRED = 0.2  # the correlation between opponents' ratings above which pairing follows them
SAMPLE = 1_000_000  # matches, for a figure that need not use them all


class Chess(Hashable, Protocol):
    """A population of chess players, which never changes."""

    def strengths(self, quantiles: Array) -> Array:
        """Return the strengths of the players at these quantiles of the population."""

    def chances(self, first: Array, second: Array) -> tuple[Array, Array]:
        """For players of these strengths, return the probabilities that the first wins and that the first loses."""


class Activity(NamedTuple):
    """Who plays when: a player's number for each seat of each match. `correlation` is that of opponents' ratings."""

    slots: Array
    correlation: float = 0.0

    @classmethod
    def of_games(cls, games: Array) -> "Activity":
        """Make the activity of players with these numbers of games, each spread evenly over time."""
        slots = np.repeat(np.arange(len(games), dtype=np.int32), games)
        within = np.arange(len(slots)) - np.repeat(np.cumsum(games) - games, games)
        return cls(slots[np.argsort((within + 0.5) / games[slots], kind="stable")])

    @classmethod
    def assumed(cls, games: int) -> "Activity":
        """Make the activity of many players who all have this number of games."""
        return cls(np.tile(np.arange(ASSUMED_SLOTS // games, dtype=np.int32), games))

    def sample(self, most: int, rng: np.random.Generator) -> "Activity":
        """Keep a random part of the players with all their games: about `most` slots, but `FEWEST_SAMPLED` players."""
        players = int(self.slots.max()) + 1
        share = max(most / len(self.slots), FEWEST_SAMPLED / players)
        if share >= 1:
            return self
        kept = rng.random(players) < share
        return self._replace(slots=self.slots[kept[self.slots]])


def pairing_correlation(log: MatchLog) -> float:
    """Return the correlation of opponents' ratings before they met, or 0 if it is too small to matter."""
    first, second = (sides[:SAMPLE] for sides in log.pairs())
    leaders = log.player[log.first_entry[np.column_stack([first, second])]]
    duels = duel_log(log.players, leaders, log.results(first, second))
    before = elo_replay.ratings_before(duels, PAIRING_K)
    before -= before.mean()
    correlation = float((before[:, 0] * before[:, 1]).mean() / max(before.var(), 1e-9))
    return correlation if correlation > PAIRED + 3 / np.sqrt(len(first)) else 0.0


class ChessCurve(NamedTuple):
    """The spread of x%-chess, the relative standard error of that, and skill's share of one game of plain chess."""

    curve: Curve
    error: float
    skill_share: float

    def with_line_at(self, line: float) -> "ChessCurve":
        """Scale the curve so that 50%-chess has the spread `line`."""
        return self._replace(curve=Curve(self.curve.shares, self.curve.spreads * line / self.curve.at(0.5)))


def chess_curve(
    chess: Chess, activity: Activity, method: Method, run: Run, progress: Callable[[float], None] = lambda share: None
) -> ChessCurve | None:
    """Play x%-chess with this activity, and measure it at several x. Return None if the method gives no value."""
    if method.traits.fitted:
        method = Method("latent", **method.options)  # these skills are fixed, and for such `drifting` gives its value
    return run.once(_chess_curve, chess, activity, method, progress=progress)


def _chess_curve(
    chess: Chess, activity: Activity, method: Method, run: Run, progress: Callable[[float], None]
) -> ChessCurve | None:
    if method.traits.fitted:
        shares, most_slots = FITTED_SHARES, FITTED_SLOTS
        times = repeats(min(len(activity.slots), most_slots), 4 * FITTED_SLOTS, 4, 16)
    else:
        shares, most_slots = SHARES, MOST_SLOTS
        times = repeats(min(len(activity.slots), most_slots) // 2, 400_000, 2, 16)

    def simulate_spreads(rng: np.random.Generator) -> list[float | None]:
        sample = activity.sample(most_slots, rng)
        if method.traits.fitted and len(sample.slots) > 2 * most_slots:  # few players, each with games to spare
            kept = rng.random(len(sample.slots)) < 2 * most_slots / len(sample.slots)
            sample = sample._replace(slots=sample.slots[kept])
        play = Schedule(sample, rng).play(chess)
        return [method(play(share), run.quick()).value for share in shares]

    spreads = np.array(run.repeat(simulate_spreads, times, purpose=2, progress=progress), float)
    if (np.isnan(spreads).mean(axis=0) > 0.25).any():
        return None
    mean = np.nanmean(spreads, axis=0)
    relative_variance = np.nanvar(spreads, axis=0, ddof=1) / np.maximum(mean, 1e-9) ** 2
    error = np.sqrt(np.mean(relative_variance[shares >= 0.35]) / times)  # near 0, a relative error means little
    return ChessCurve(Curve(shares, mean), float(error), skill_share(chess))


@functools.lru_cache(maxsize=32)
def skill_share(chess: Chess) -> float:
    """Return skill's share of the variance of a player's score in one game against a random opponent."""
    strengths = chess.strengths((np.arange(400) + 0.5) / 400)
    own, opponent = np.meshgrid(strengths, strengths, indexing="ij")
    win, loss = chess.chances(own, opponent)
    return float(np.var((win - loss).mean(axis=1)) / np.mean(win + loss))


class Schedule:
    """Players, pairings and luck, drawn once so that every share of skill and every population meets the same.

    Matches come in rounds of about one per player. Within a round, pairing is at random or by running Elo rating.
    """

    def __init__(self, activity: Activity, rng: np.random.Generator) -> None:
        present = np.bincount(activity.slots) > 0
        self._players = int(present.sum())
        number_of = np.cumsum(present, dtype=np.int32) - 1
        matches = len(activity.slots) // 2
        slots = number_of[activity.slots[: 2 * matches]]
        self._round = self._players + self._players % 2  # slots in a round
        self._quantiles = (rng.permutation(self._players) + 0.5) / self._players  # evenly, which adds no noise
        self._coin, self._luck = rng.random((2, matches))  # whether chess decides a match, and how it goes
        shuffled_in_rounds = np.argsort(np.arange(len(slots)) // self._round + rng.random(len(slots)))
        self._slots = slots[shuffled_in_rounds]
        _separate(self._slots)
        self._pairing_noise = None
        if activity.correlation:
            self._pairing_noise = rng.normal(0, np.sqrt(1 / activity.correlation - 1), len(slots))

    def play(self, chess: Chess) -> Callable[[float], MatchLog]:
        """Seat a population, and return a function that plays x%-chess for any share x."""
        strength = chess.strengths(self._quantiles)

        def chances(slots: Array) -> tuple[Array, Array]:
            return chess.chances(strength[slots[::2]], strength[slots[1::2]])

        if self._pairing_noise is not None:
            return functools.partial(self._paired_by_rating, chances, self._pairing_noise)
        win, loss = chances(self._slots)
        return lambda share: self._log(self._slots, self._results(win, loss, slice(None), share))

    def _paired_by_rating(
        self, chances: Callable[[Array], tuple[Array, Array]], noise: Array, share: float
    ) -> MatchLog:
        """Play round by round, pairing the players of each by their running ratings plus some noise."""
        slots = self._slots.copy()
        results = np.zeros(len(self._luck))
        ratings = np.zeros(self._players)
        for start in range(0, len(slots), self._round):
            end = start + self._round
            players = slots[start:end]
            matches = slice(start // 2, end // 2)
            blurred = ratings[players] + noise[start:end] * max(ratings[players].std(), 1e-6)
            players[:] = players[np.argsort(blurred)]
            _separate(players)
            results[matches] = self._results(*chances(players), matches, share)
            round_log = duel_log(self._players, players, results[matches])
            ratings = elo_replay.replay(round_log, PAIRING_K, 0, ratings).ratings
        return self._log(slots, results)

    def _results(self, win: Array, loss: Array, matches: slice, share: float) -> Array:
        """Return the first player's score in some matches, given their chances of a win and of a loss at chess."""
        at_random = (win + loss).mean() / 2  # a draw at the rate of draws, or else a fair coin
        by_chess = self._coin[matches] < share
        luck = self._luck[matches]
        wins = (by_chess & (luck < win)) | (~by_chess & (luck < at_random))  # far quicker than `np.where`
        escapes = (by_chess & (luck < 1 - loss)) | (~by_chess & (luck < 1 - at_random))
        score: Array = (wins.astype(np.float32) + (wins | escapes)) / 2
        return score

    def _log(self, slots: Array, results: Array) -> MatchLog:
        """Make a log of the matches, without any in which a player could only be paired with themselves."""
        real = slots[::2] != slots[1::2]
        if real.all():
            return duel_log(self._players, slots, results)
        return duel_log(self._players, slots.reshape(-1, 2).compress(real, axis=0), results[real])


@entry
def _separate(slots: Array) -> None:
    """Where a player is paired with themselves, swap in the nearest later slot of another player."""
    for first in range(0, len(slots), 2):
        other = first + 1
        while slots[other] == slots[first] and other < min(len(slots) - 1, first + 1000):
            other += 1
        slots[first + 1], slots[other] = slots[other], slots[first + 1]
