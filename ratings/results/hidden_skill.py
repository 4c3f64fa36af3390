"""Signs that the way in which a pool came about hides skill. Selection narrows a spread, and never widens it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ratings.stats.match_log import LOGIT, Array, MatchLog
from ratings.store.conditions import PoolConditions

MOSTLY_FIRST = 0.75  # no usual advantage of a seat wins so many of the decided matches
MANY_HANDICAPS = 0.1
ELITE = 2000  # platforms start their players at 1800 at most, and luck alone takes few this far
FEWEST_RATED = 50
OWNER, OTHERS = 0.95, 1 / 3  # the shares of one player's own records that the owner, and most others, are in
CRAWL = "Load the opponents' matches too, as 'ratings ingest lichess|chesscom|ogs --crawl NAME' does"
TELLING_SPREAD = 60  # in Elo points; a spread below it is far from changing a verdict


def ordered_by_result(log: MatchLog) -> str | None:
    """The evidence, if the first seat wins or loses so often that the sides seem listed by their result."""
    first, second = log.pairs()
    seated = (log.home[first].astype(np.int8) - log.home[second]) * np.sign(log.place[second] - log.place[first])
    won, lost = int((seated > 0).sum()), int((seated < 0).sum())
    share = max(won, lost) / max(won + lost, 1)
    if share < MOSTLY_FIRST or (2 * share - 1) * np.sqrt(won + lost) < 3:
        return None
    if share == 1:
        return f"seat 1 never {'loses' if won else 'wins'}"
    return f"seat 1 {'wins' if won > lost else 'loses'} {share:.0%} of the decided matches"


def selection(log: MatchLog, conditions: PoolConditions, widest: float) -> list[str]:
    """A warning for each sign. `widest` is the largest spread that the results themselves allow."""
    found = [_handicaps(conditions), _narrow(conditions) or _paired_outside(conditions, widest)]
    return few_accounts(log, central_accounts(log)) + [warning for warning in found if warning]


def group_sizes(log: MatchLog) -> tuple[Array, Array]:
    """The players and the seats of each group that a chain of matches links."""
    first = log.player[log.first_entry[log.first_side[:-1]]][log.match_of_side()][log.side_of_entry()]
    other = first != log.player
    links = sparse.coo_array((np.ones(other.sum(), bool), (first[other], log.player[other])), (log.players,) * 2)
    group = connected_components(links, directed=False)[1]
    return np.bincount(group), np.bincount(group, log.games())


def is_top(ratings: Array) -> bool:
    """Whether ratings are densest at their very bottom, as the upper tail of a population is."""
    bottom, lower, middle, upper = np.quantile(ratings, [0, 0.25, 0.5, 0.75])
    return bool(lower - bottom < 0.75 * (upper - lower) - 0.25 * (middle - lower) and ratings.mean() > middle)


def central_accounts(log: MatchLog) -> tuple[int, float] | None:
    """How many players the pool is built around, if it is, and the share of the matches that they are in.

    They are in most matches, and the others meet far less often than their activity would have them.
    """
    if len(log.player) > log.matches * max(2, log.players / 10):  # at such tables, any few are in most matches
        return None
    games, starts = log.games(), log.first_entry[log.first_side]
    order = np.argsort(-games, kind="stable")
    busiest = np.minimum.reduceat(np.argsort(order).astype(np.int32)[log.player], starts[:-1])
    few = log.players // 4
    without = 1 - np.cumsum(np.bincount(busiest, minlength=few))[:few] / log.matches
    sizes, counts = np.unique(np.diff(starts), return_counts=True)
    rest = 1 - np.cumsum(games[order])[:few] / len(log.player)
    expected = sum(count * rest**size for size, count in zip(sizes, counts, strict=True)) / log.matches
    telling = (without <= 0.2) & (without <= 0.5 * expected) & (expected >= 0.05) & (expected * log.matches >= 5)
    if not telling.any():
        return None
    last = int(np.argmax(telling & (without <= without[telling].min() + 0.02)))  # the fewest that explain it
    return last + 1, float(1 - without[last])


def own_accounts(log: MatchLog) -> tuple[int, float] | None:
    """Likewise at tables of any size, where one player's own records have nobody else throughout."""
    shares = np.sort(log.games())[::-1] / log.matches
    if shares[0] >= OWNER and (log.players == 1 or (shares[1] < shares[0] and np.median(shares[1:]) < OTHERS)):
        return 1, float(shares[0])
    return central_accounts(log)


def few_accounts(log: MatchLog, central: tuple[int, float] | None, next_step: str = CRAWL) -> list[str]:
    """The warning for those accounts, if there are any."""
    if not central:
        return []
    count, share = central
    accounts = "one account, which is" if count == 1 else f"{count:,} accounts, which are"
    others = f"the other {log.players - count:,} players seldom meet each other"
    if log.players == count:
        others = "it has no other player's results"
    elif count == 1 and share >= OWNER and len(log.player) > 2 * log.matches:
        others = f"the other {log.players - count:,} players are seen only at its tables"
    return [
        f"the pool is built around {accounts} in {share:.0%} of the matches, and {others}. "
        f"That hides skill. {next_step}"
    ]


def own_spread(conditions: PoolConditions) -> str:
    """A sentence on the platform's ratings, which also rest on games outside the pool. Empty if there are none."""
    sd = conditions.rated.groupby("player")["rating"].mean().std()
    return f"The platform's own ratings of these players spread by {sd:.0f}. " if sd > 0 else ""


def _handicaps(conditions: PoolConditions) -> str | None:
    if conditions.handicap_share < MANY_HANDICAPS:
        return None
    return (
        f"{conditions.handicap_share:.0%} of the matches have a handicap, which is there to hide skill. "
        'Measure the others alone, with --where "coalesce(handicap, 0) = 0"'
    )


def _narrow(conditions: PoolConditions) -> str | None:
    """The players come from the top of the platform's ratings, or from a band of them."""
    by_player = conditions.rated.groupby("player")["rating"]
    ratings, by_seat = by_player.mean().to_numpy(), by_player.transform("mean").to_numpy()
    if len(ratings) < 2:
        return None
    low, high = np.quantile(ratings, [0.05, 0.95])
    above_the_start = ratings.min() > 200  # where newcomers start at 0, they crowd the bottom of every sound pool
    kurtosis = np.mean((ratings - ratings.mean()) ** 4) / max(ratings.var() ** 2, 1e-9)
    if low >= ELITE or (len(ratings) >= FEWEST_RATED and above_the_start and is_top(ratings) and is_top(by_seat)):
        part = "only the top"
    elif conditions.rated["rating"].std() < 0.7 * conditions.rating_sd or (
        len(ratings) >= 200 and 1.5 < kurtosis < 2.1
    ):
        part = "a narrow band"
    else:
        return None
    return (
        f"the players seem to be {part} of the platform's ratings (nine in ten are from {low:.0f} to {high:.0f}), "
        "and equals hide each other's skill. Measure players of all strengths"
    )


def _paired_outside(conditions: PoolConditions, widest: float) -> str | None:
    """Opponents have like ratings from other matches, and those ratings tell of more skill than these results can."""
    by_match = conditions.rated.sort_values(["arrival", "place"]).groupby("arrival")
    best, worst = by_match.first(), by_match.last()
    lead = (best["rating"] - worst["rating"])[best["place"] < worst["place"]].to_numpy()
    variance = float(conditions.rated["rating"].to_numpy().var()) if len(lead) >= 20 else 0.0
    if not variance or (square := float(np.mean(lead**2))) > variance:  # a correlation under one half
        return None
    slope = (2 * lead.mean() + 4 * np.sqrt(square / len(lead))) / max(
        square, 1e-9
    )  # the most that a point may be worth
    if min(slope / LOGIT, 1) * np.sqrt(variance) < max(1.25 * widest, TELLING_SPREAD):
        return None
    return (
        "the platform paired opponents of like rating, and these matches alone do not show the gaps between its "
        f"ratings. That hides skill. {own_spread(conditions)}Load more matches of the same players"
    )
