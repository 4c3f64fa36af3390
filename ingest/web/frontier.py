"""Whom a crawl fetches next: the opponent with most games against those it has, drawn towards thin bands of ratings.

Sites pair players of like rating, so going by games alone would keep a crawl in its seed's band.
"""

import math
import statistics
from collections.abc import Collection

import numpy as np

BANDS = 10
MOST_SLOPE = 0.97  # nearer to 1, the line says too little about the site's spread
MOST_TELLING_SLOPE = 0.99  # the same, once a crawl has all its games


class Frontier:
    """The players of a crawl.

    `fetched` has the mean rating of each fetched player. `met` has each of their other opponents' number of games
    against them, and that opponent's rating.
    """

    def __init__(self) -> None:
        self.fetched: dict[str, float | None] = {}
        self.met: dict[str, tuple[int, float | None]] = {}
        # Over all games, with x a player's rating and y the opponent's: the sums of 1, x, y, x * x, x * y and y * y.
        self._sums = [0.0] * 6

    def add(self, player: str, games: Collection[tuple[float | None, str, float | None]]) -> None:
        """Note a fetched player's games, each as their own rating, the opponent, and the opponent's rating."""
        own = [rating for rating, _, _ in games if rating is not None]
        self.fetched[player] = statistics.fmean(own) if own else None
        self.met.pop(player, None)
        for x, opponent, y in games:
            if opponent not in self.fetched:
                earlier_games, _ = self.met.get(opponent, (0, None))
                self.met[opponent] = (earlier_games + 1, y)
            if x is not None and y is not None:
                terms = (1, x, y, x * x, x * y, y * y)
                self._sums = [total + term for total, term in zip(self._sums, terms, strict=True)]

    def best(self, passed: Collection[str]) -> str | None:
        """Return the player to fetch next, other than those `passed` over, or None if there is nobody."""
        if not (names := [name for name in self.met if name not in passed]):
            return None
        games, ratings = np.array([self.met[name] for name in names], float).T
        edges = self._edges()
        fetched_by_band = np.bincount(np.searchsorted(edges, self.ratings()), minlength=BANDS)
        crowd = np.where(np.isnan(ratings), fetched_by_band.max(), fetched_by_band[np.searchsorted(edges, ratings)])
        return names[int(np.argmax(games / np.sqrt(1 + crowd)))]

    def ratings(self) -> list[float]:
        """Return the ratings of the fetched players who have one."""
        return [rating for rating in self.fetched.values() if rating is not None]

    def pairing(self) -> float | None:
        """Return the slope of an opponent's rating on a player's own: 0 for random pairing, and near 1 by rating.

        Return None while the players' ratings hardly vary.
        """
        n, x, y, xx, xy, _ = self._sums
        return (n * xy - x * y) / (n * xx - x * x) if n * xx - x * x > n * n else None

    def site_rating_sd(self) -> float | None:
        """Return the standard deviation of the whole site's ratings, or None if the games seen do not show it."""
        slope = self.pairing()
        if slope is None or slope > MOST_TELLING_SLOPE:
            return None
        return self._site(max(slope, 0)).stdev

    def _edges(self) -> list[float]:
        """Return the ratings that would cut the site's players into equal bands."""
        if (slope := self.pairing()) is None:
            return []
        return self._site(min(max(slope, 0), MOST_SLOPE)).quantiles(BANDS)

    def _site(self, slope: float) -> statistics.NormalDist:
        """Return the distribution of the site's ratings, given the slope of an opponent's rating on a player's own.

        An opponent's rating regresses towards the site's mean, whichever players were fetched. The line of that
        regression, and the scatter around it, give the distribution in which a walk from opponent to opponent settles.
        """
        _, x, y, xx, xy, yy = (value / self._sums[0] for value in self._sums)
        intercept = y - slope * x
        residual_variance = max(yy - 2 * slope * xy + slope**2 * xx - intercept**2, 1)
        return statistics.NormalDist(intercept / (1 - slope), math.sqrt(residual_variance / (1 - slope**2)))
