"""Figures that show how a pool came about: who is in it, how they were paired, and how its matches were listed."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ratings.stats.match_log import Array, MatchLog

OWNER_SHARE = 0.95  # in one player's own records, the owner is in at least this share of the matches
OTHERS_SHARE = 1 / 3  # and most other players are in less than this share
FEW_LINKS = 8  # entries for each player, in a sample that links most players
PILE_SHARE = 0.03  # the least share of a list's players who make a pile at one rating


class CentralAccounts(NamedTuple):
    """The few players around whom a pool is built: how many they are, and the share of the matches that they are in."""

    accounts: int
    share: float


def first_seat_record(log: MatchLog) -> tuple[int, int]:
    """Count the wins and the losses of the first seat against the other sides."""
    first, second = log.pairs()
    seat = log.home[first].astype(np.int8) - log.home[second]
    result_of_seat = seat * np.sign(log.place[second] - log.place[first])
    return int((result_of_seat > 0).sum()), int((result_of_seat < 0).sum())


def group_sizes(log: MatchLog) -> tuple[Array, Array]:
    """Count the players, and their entries, in each group that a chain of matches links."""
    first_player_of_match = log.player[log.first_entry[log.first_side[:-1]]]
    linked_to = first_player_of_match[log.match_of_side()][log.side_of_entry()]
    # A few links for each player join most of them. Of all the links, only those between such groups then count.
    stride = 1 + len(log.player) // (FEW_LINKS * log.players)
    group = _groups(log.players, linked_to[1::stride], log.player[1::stride])
    group = _groups(int(group.max()) + 1, group.take(linked_to), group.take(log.player))[group]
    return np.bincount(group), np.bincount(group, log.games())


def _groups(nodes: int, one: Array, other: Array) -> Array:
    """Return the number of each node's group, given the two ends of each link."""
    is_link = one != other
    links = sparse.coo_array((np.ones(is_link.sum(), bool), (one[is_link], other[is_link])), (nodes, nodes))
    group: Array = connected_components(links, directed=False)[1]
    return group


def central_accounts(log: MatchLog) -> CentralAccounts | None:
    """Find the players around whom the pool is built, or return None if there are none.

    Such players are in most matches, and the others meet far less often than their activity would have them.
    """
    if len(log.player) > log.matches * max(2, log.players / 10):  # at such large tables, any few are in most matches
        return None
    games = log.games()
    match_starts = log.first_entry[log.first_side]
    busiest_first = np.argsort(-games, kind="stable")
    rank = np.argsort(busiest_first).astype(np.int32)
    best_rank_in_match = np.minimum.reduceat(rank[log.player], match_starts[:-1])

    # For the busiest 1, 2, 3... players: the share of the matches without them, and that share under random pairing.
    candidates = log.players // 4
    without = 1 - np.cumsum(np.bincount(best_rank_in_match, minlength=candidates))[:candidates] / log.matches
    entries_of_others = 1 - np.cumsum(games[busiest_first])[:candidates] / len(log.player)
    sizes, counts = np.unique(np.diff(match_starts), return_counts=True)
    expected = sum(count * entries_of_others**size for size, count in zip(sizes, counts, strict=True)) / log.matches

    is_central = (without <= 0.2) & (without <= 0.5 * expected) & (expected >= 0.05) & (expected * log.matches >= 5)
    if not is_central.any():
        return None
    fewest = int(np.argmax(is_central & (without <= without[is_central].min() + 0.02)))
    return CentralAccounts(fewest + 1, float(1 - without[fewest]))


def own_accounts(log: MatchLog) -> CentralAccounts | None:
    """Find the central accounts of a pool with tables of any size, such as one poker player's own hand histories."""
    shares = np.sort(log.games())[::-1] / log.matches
    stands_alone = log.players == 1 or (shares[1] < shares[0] and np.median(shares[1:]) < OTHERS_SHARE)
    if shares[0] >= OWNER_SHARE and stands_alone:
        return CentralAccounts(1, float(shares[0]))
    return central_accounts(log)


def is_sorted_by_winner(log: MatchLog) -> bool:
    """Test whether successive matches have the same winner far more often than chance would have it."""
    first = log.first_side[:-1]
    winning_side = np.where(log.place[first + 1] < log.place[first], first + 1, first)
    winners = log.player[log.first_entry[winning_side]]
    if len(winners) < 30:
        return False
    by_chance = float(((np.bincount(winners) / len(winners)) ** 2).sum())
    return float((winners[1:] == winners[:-1]).mean()) > max(0.5, by_chance + 0.3)


def is_top(ratings: Array) -> bool:
    """Test whether ratings are densest at their very bottom, as the upper tail of a population is."""
    bottom, lower, middle, upper = np.quantile(ratings, [0, 0.25, 0.5, 0.75])
    crowded_at_bottom = lower - bottom < 0.75 * (upper - lower) - 0.25 * (middle - lower)
    return bool(crowded_at_bottom and ratings.mean() > middle)


def is_band(ratings: Array) -> bool:
    """Test whether many ratings are spread about evenly between two ends, as a slice out of a population is."""
    kurtosis = np.mean((ratings - ratings.mean()) ** 4) / max(ratings.var() ** 2, 1e-9)  # 1.8 if uniform, 3 if normal
    return bool(len(ratings) >= 200 and 1.5 < kurtosis < 2.1)


def piles(ratings: Array, players: Array) -> list[float]:
    """Find the ratings, at or near the bottom of a list, that far more players hold than hold the next five."""
    values, index = np.unique(ratings, return_inverse=True)
    counts: Array = np.bincount(index, players)
    mean_above = np.convolve(counts, np.ones(5) / 5)[5 : len(counts) + 4]
    is_pile = (counts[:-1] >= max(10, PILE_SHARE * counts.sum())) & (counts[:-1] > 3 * mean_above)
    return [float(value) for value in values[:-1][is_pile] if value <= max(values[0], 100)]
