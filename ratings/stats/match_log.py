"""A pool's matches as flat arrays, in replay order: what every rating system and measure works on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

LOGIT = np.log(10) / 400  # one Elo point, on the scale of the logistic function

# All the sides of a match are paired up to this many. Above it each meets a sample, so that cost grows with the rows.
ALL_PAIRS, SAMPLED_OPPONENTS = 32, 16

_NO_RATINGS = np.zeros(0, np.float32)
_NO_SCALES = np.zeros(0, np.int32)


class MatchLog(NamedTuple):
    """A match has two or more *sides*, and a side has one or more *entries*, each a player. Kernels take it whole.

    Players are numbered from 0. Only the order of places within a match counts.
    """

    players: int
    first_side: Array  # per match, and one more to end the last
    first_entry: Array  # per side, and one more to end the last
    player: Array  # per entry
    place: Array  # per side; lower is better
    home: Array  # per side: 1 for the first seat, unless the ground is neutral
    score: Array  # per side, NaN where unknown
    length: Array  # per match: the points played to
    day: Array  # per match: days since 1970, NaN where unknown
    # The ratings that came with the matches. Both arrays are empty if there are none, or they were not read.
    rating: Array = _NO_RATINGS  # per entry, NaN where unknown or provisional
    scale: Array = _NO_SCALES  # per match: a number from 0 for the scale that its ratings are on
    site_width: float = 1.0  # in a crawl, the spread of the whole site's ratings over that of these players'

    @property
    def matches(self) -> int:
        """The number of matches."""
        return len(self.first_side) - 1

    @property
    def duels(self) -> bool:
        """Whether every match is between two single players. Match m then has the sides and entries 2m and 2m + 1."""
        return len(self.player) == 2 * self.matches

    def games(self) -> Array:
        """Count each player's matches."""
        return np.bincount(self.player, minlength=self.players)

    def match_of_side(self) -> Array:
        """Return the number of each side's match."""
        return owners(self.first_side)

    def side_of_entry(self) -> Array:
        """Return the number of each entry's side."""
        return owners(self.first_entry)

    def pairs(self) -> tuple[Array, Array]:
        """Return the first and the second of every two sides that met, in order. A very large match gives a sample."""
        if len(self.place) == 2 * self.matches:
            return self.first_side[:-1], self.first_side[:-1] + 1
        match = self.match_of_side()
        sides = np.arange(len(self.place), dtype=np.int32)
        n = np.diff(self.first_side)[match]  # the sides in each side's match
        position = sides - self.first_side[match]
        later = np.where(n > ALL_PAIRS, SAMPLED_OPPONENTS // 2, n - position - 1)
        first = np.repeat(sides, later)
        second = spans(sides + 1, later)
        if n.max(initial=0) > ALL_PAIRS:
            large = np.flatnonzero(n[first] > ALL_PAIRS)
            side = first[large]
            step = second[large] - side - 1
            second[large] = side - position[side] + sampled_opponent(match[side], n[side], position[side], step)
        return first, second

    def opponents(self) -> Array:
        """For each match, count the opponents that each of its sides has in `pairs`."""
        sides = np.diff(self.first_side)
        return np.where(sides > ALL_PAIRS, SAMPLED_OPPONENTS, sides - 1)

    def results(self, first: Array, second: Array) -> Array:
        """Return the result of the first side of each pair: 1 for a win, 0.5 for a tie and 0 for a loss."""
        result: Array = (np.sign(self.place[second] - self.place[first]) + 1) / 2
        return result

    def draw_rate(self) -> float:
        """Return the share of ties among `pairs`."""
        if len(self.place) == 2 * self.matches:
            return float((self.place[::2] == self.place[1::2]).mean())
        return float((self.results(*self.pairs()) == 0.5).mean())

    def strengths(self, ratings: Array) -> Array:
        """Return each side's strength, which is the mean rating of its players."""
        strengths: Array = ratings.take(self.player)
        if len(self.player) > len(self.place):
            strengths = np.add.reduceat(strengths, self.first_entry[:-1]) / np.diff(self.first_entry)
        return strengths

    def with_places(self, place: ArrayLike) -> "MatchLog":
        """Return a log with this one's schedule and other results. Any ratings belong to the old ones, and go."""
        place = np.ascontiguousarray(place, np.float32).ravel()
        return self._replace(place=place, rating=_NO_RATINGS, scale=_NO_SCALES)

    def only(self, kept: Array) -> "MatchLog":
        """Keep the matches that a mask marks. Players keep their numbers."""
        sides = kept[self.match_of_side()]
        entries = sides[self.side_of_entry()]
        log = MatchLog(
            players=self.players,
            first_side=starts(np.diff(self.first_side)[kept]),
            first_entry=starts(np.diff(self.first_entry)[sides]),
            player=self.player[entries],
            place=self.place[sides],
            home=self.home[sides],
            score=self.score[sides],
            length=self.length[kept],
            day=self.day[kept],
        )
        if len(self.rating) == 0:
            return log
        return log._replace(rating=self.rating[entries], scale=self.scale[kept], site_width=self.site_width)

    def among_regulars(self, min_games: int) -> "MatchLog":
        """Keep the matches in which everyone has `min_games` or more in all, and renumber the players."""
        regular = (self.games() >= min_games)[self.player]
        log = self
        if not regular.all():
            match_starts = self.first_entry[self.first_side[:-1]]
            log = self.only(np.minimum.reduceat(regular, match_starts))
        present = log.games() > 0
        if present.all():
            return log
        return log._replace(players=int(present.sum()), player=(np.cumsum(present, dtype=np.int32) - 1)[log.player])


def sampled_opponent(match: Any, sides: Any, position: Any, step: Any) -> Any:
    """Return the position of a side's `step`-th opponent in a large match. The arguments may be numbers or arrays.

    The sides stand in a ring, and each is paired at even steps along the half that lies ahead. Where the steps start
    changes from match to match, so all pairs are equally likely even if the sides stand in the order of their places.
    """
    start = match * 0.6180339887498949 % 1  # multiples of the golden ratio spread most evenly
    return (position + 1 + (step + start) * (sides - 1) // SAMPLED_OPPONENTS) % sides


def duel_log(players: int, pairings: ArrayLike, results: ArrayLike) -> MatchLog:
    """Make a log of undated matches on neutral ground, from each match's two players and the first one's result."""
    result = np.asarray(results, np.float32)
    matches = len(result)
    score = np.column_stack([result, 1 - result]).ravel()
    return MatchLog(
        players=players,
        first_side=np.arange(0, 2 * matches + 1, 2, dtype=np.int32),
        first_entry=np.arange(2 * matches + 1, dtype=np.int32),
        player=np.ascontiguousarray(pairings, np.int32).ravel(),
        place=1 - score,
        home=np.zeros(2 * matches, np.int8),
        score=score,
        length=np.ones(matches, np.int32),
        day=np.full(matches, np.nan),
    )


def starts(sizes: Array) -> Array:
    """For consecutive runs of these sizes, return where each starts, and where the last ends."""
    return np.concatenate([np.zeros(1, np.int32), np.cumsum(sizes, dtype=np.int32)])


def owners(first: Array) -> Array:
    """For consecutive runs that start at `first`, return the run that each item is in."""
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), np.diff(first))


def spans(first: Array, sizes: Array) -> Array:
    """Return the indices of the runs with these starts and sizes, one run after the other."""
    offsets = starts(sizes)
    indices: Array = np.arange(offsets[-1], dtype=np.int32) + np.repeat(first - offsets[:-1], sizes)
    return indices
