"""A rating list or a histogram, and its players counted by their games and their ratings."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ratings.stats.match_log import Array

EDGE_PLAYERS = 20  # an end of a list is judged by this many players, and by three times as many next to them
FEWEST_GAMES = 4  # after fewer games a rating can have only a few values, which no smooth curve describes
GAMES_RATIO = 1.8  # of the most games in a class to the fewest
SAME_START = 15.0  # players whose ratings are within this many points may all hold the starting one
CELLS = 48
FLOOR_MARGIN = 40.0  # a floor disturbs the ratings that are within this many points of it
BIN_QUANTILES = np.concatenate([[0.002, 0.008, 0.025], np.linspace(0.06, 0.94, 15), [0.975, 0.992, 0.998]])


class Listed(NamedTuple):
    """The ratings of a list, and what is known of how they came about.

    Attributes:
        ratings: The ratings, or the middles of a histogram's bins.
        players: How many players hold each rating.
        width: The width of each bin, which is 0 in a list.
        games: The games of each player, or None if the list does not say.
        k: Each player's K, or None if the list does not say.
        from_bga: Whether the list was loaded from Board Game Arena.
        is_top: Whether its source says that it holds only the best players.
    """

    ratings: Array
    players: Array
    width: Array
    games: Array | None = None
    k: Array | None = None
    from_bga: bool = False
    is_top: bool = False

    @property
    def size(self) -> int:
        """The number of players."""
        return int(self.players.sum())

    def only(self, kept: Array) -> "Listed":
        """Keep the rows that a mask chooses."""
        return self._replace(
            ratings=self.ratings[kept],
            players=self.players[kept],
            width=self.width[kept],
            games=None if self.games is None else self.games[kept],
            k=None if self.k is None else self.k[kept],
        )

    def regulars(self, min_games: int) -> "Listed":
        """Keep the players who have at least this many games. A minimum of 1 keeps everyone."""
        if min_games <= 1 or self.games is None:
            return self
        return self.only(self.games >= min_games)

    def quantiles(self, shares: Array) -> Array:
        """Return the ratings below which these shares of the players lie. A bin's players are spread evenly over it."""
        order = np.argsort(self.ratings, kind="stable")
        order = order[self.players[order] > 0]
        players = self.players[order]
        up_to = np.cumsum(players)
        rank = np.asarray(shares) * up_to[-1]
        row = np.minimum(np.searchsorted(up_to, rank), len(order) - 1)
        within = 0.5 - (up_to[row] - rank) / players[row]
        ratings: Array = self.ratings[order][row] + within * self.width[order][row]
        return ratings


class RatingCounts(NamedTuple):
    """The players of a list, counted in classes of like activity and bins of like rating.

    After few games, ratings are bunched at steps of about K, which sharp bins would take for a shape. So players are
    first counted in narrow *cells*, and each cell is shared out among the bins near it. A model must do the same.

    Attributes:
        counts: The players in each class and bin. A class with too few games to say anything has zeros.
        edges: The ends of the cells, from the lowest rating to the highest.
        blend: For each class, the share of each cell that goes to each bin.
        mean: The mean of the ratings.
        deviation: Their standard deviation.
        games: The mean number of games in each class, or None if the list does not say. Then there is one class.
        shares: The share of the players in each class.
        floor: Whether players are piled up at the lowest rating, or may be for all that a histogram shows.
        sharp_bottom: Whether the list ends abruptly at the bottom without a pile, or may do so, as at a cut-off.
        sharp_top: Whether it ends abruptly at the top.
    """

    counts: Array
    edges: Array
    blend: Array
    mean: float
    deviation: float
    games: Array | None
    shares: Array
    floor: bool
    sharp_bottom: bool
    sharp_top: bool


def with_careers(listed: Listed) -> Listed:
    """Leave out the players who have not played, and forget games that cannot be those of a whole career.

    Players without a game all hold the starting rating. If they do not, the column counts the games of one period only,
    as in FIDE's lists.
    """
    if listed.games is None:
        return listed
    idle = listed.ratings[listed.games <= 0]
    if len(idle) >= 5 and np.ptp(np.quantile(idle, [0.25, 0.75])) > SAME_START:
        return listed._replace(games=None)
    return listed.only(listed.games > 0)


def without_unplayed(listed: Listed) -> Listed:
    """In a list without games, leave out a crowd at one rating in its middle: those who still hold their first."""
    if listed.games is not None or listed.width.any():
        return listed
    values, counts = np.unique(listed.ratings, return_counts=True)
    commonest = int(np.argmax(counts))
    if not 0 < commonest < len(values) - 1:
        return listed
    neighbours = np.delete(counts, commonest)[max(commonest - 10, 0) : commonest + 10]
    if counts[commonest] < max(10, 3 * neighbours.max()):
        return listed
    return listed.only(listed.ratings != values[commonest])


def tabulate(listed: Listed) -> RatingCounts:
    """Count a list's players by their games and their ratings."""
    in_class = np.zeros(len(listed.ratings), int)
    games = None
    telling = listed
    if listed.games is not None:
        steps = np.floor(np.log(listed.games / FEWEST_GAMES) / np.log(GAMES_RATIO))
        _, in_class = np.unique(steps, return_inverse=True)
        games = np.bincount(in_class, listed.games) / np.bincount(in_class)
        telling = listed._replace(players=np.where(listed.games >= FEWEST_GAMES, listed.players, 0))
    shares = np.bincount(in_class, listed.players) / listed.size

    outermost = min(EDGE_PLAYERS / telling.size, 1 / 8) * np.array([0, 1, 4])
    sharp_bottom = _is_sharp(telling.quantiles(outermost))
    sharp_top = _is_sharp(-telling.quantiles(1 - outermost))
    floor = _has_pile_at_bottom(listed)
    if listed.width.any():
        floor = floor or sharp_bottom
    elif floor:
        sharp_bottom = False
    edges = _cell_edges(telling, floor)
    cells = np.zeros((len(shares), len(edges) - 1))
    np.add.at(cells, (in_class, np.searchsorted(edges[1:-1], listed.ratings)), telling.players)
    middles = (edges[1:] + edges[:-1]) / 2
    blend = _blend(cells, middles, telling, games)
    counts = np.einsum("gc,gcb->gb", cells, blend)
    mean = float(np.average(listed.ratings, weights=telling.players))
    deviation = float(np.sqrt(np.average((listed.ratings - mean) ** 2, weights=telling.players)))
    return RatingCounts(counts, edges, blend, mean, deviation, games, shares, floor, sharp_bottom, sharp_top)


def _blend(cells: Array, middles: Array, listed: Listed, games: Array | None) -> Array:
    """Share out each cell among about twenty bins, by a normal curve that is wide enough to hide the steps of K."""
    players = np.maximum(cells.sum(axis=1), 1)
    means = cells @ middles / players
    deviations = np.sqrt((cells * (middles - means[:, None]) ** 2).sum(axis=1) / players)
    # A random walk of n steps of K / 2 has a deviation of K √n / 2. Without games, few are allowed for.
    steps = 2 * deviations / np.sqrt(FEWEST_GAMES**2 if games is None else games)
    widths = np.maximum(0.6 * steps, 5.0)

    enough_beyond = np.minimum(BIN_QUANTILES, 1 - BIN_QUANTILES) * listed.size >= 3
    inner_ends = np.unique(listed.quantiles(BIN_QUANTILES[enough_beyond]))
    ends = np.concatenate([[-np.inf], inner_ends, [np.inf]])
    blend: Array = np.diff(ndtr((ends - middles[:, None]) / widths[:, None, None]))
    return blend


def _is_sharp(outermost: Array) -> bool:
    """Test whether the players at one end of a list are crowded. In a natural tail they thin out."""
    end, near, further = outermost
    return bool(near - end <= further - near)


def _has_pile_at_bottom(listed: Listed) -> bool:
    """Test whether far more players hold the lowest rating than hold each of the next few."""
    _, of_value = np.unique(listed.ratings, return_inverse=True)
    counts = np.bincount(of_value, listed.players)
    usual = counts[1:6].mean()
    return bool(counts[0] > 2 * usual + 2 * np.sqrt(usual))


def _cell_edges(listed: Listed, floor: bool) -> Array:
    """Choose the ends of the cells, about evenly. No end divides a rating, a histogram's bin or a floor's margin."""
    lowest, first, last, highest = listed.quantiles(np.array([0, 0.001, 0.999, 1]))
    values = np.unique(listed.ratings)
    possible = (values[1:] + values[:-1]) / 2
    if listed.width.any():
        possible = np.unique(listed.ratings - listed.width / 2)
    wanted = np.linspace(first, last, CELLS)
    inner = np.unique(possible[np.minimum(np.searchsorted(possible, wanted), len(possible) - 1)])
    least = lowest + FLOOR_MARGIN if floor else lowest
    return np.concatenate([[lowest], inner[(inner > least) & (inner < highest)], [highest]])
