"""Signs that a pool cannot carry the answer that is asked of it."""

import numpy as np

from ratings.benchmark.diluted_chess import SAMPLE, pairing_correlation
from ratings.results.hidden_skill import group_sizes, is_top
from ratings.stats.match_log import Array, MatchLog
from ratings.store.matches import RatingList

FEW_GAMES = {
    "latent": 3,
    "drifting": 3,
    "horizon": 3,
    "luck": 10,
}  # the median at which a method gets shaky; for the others it is 25
FEW_PLAYERS = 20
RANKED_AMOUNTS = (
    "this ranks the amounts, and a habit of small wins and rare large losses ranks high even in a lottery. "
    "Use --method edge"
)
PILE = 0.03
BY_ORDER = ("elo-fit", "rating-sd", "persistence", "deterministic-share")


def about_log(log: MatchLog, method: str) -> list[str]:
    """What to bear in mind about this method on this log."""
    found, games = [], log.games()
    typical = float(np.median(games[log.player[:: 1 + len(log.player) // SAMPLE]]))
    if typical < FEW_GAMES.get(method, 25):
        effect = "rests on little. Load more matches" if method in FEW_GAMES else "reads low. Use --method latent"
        found.append(f"too few games: a typical match is between players with {typical:g} in all, so {method} {effect}")
    found += few_players(log.players)
    found += never_met(log)
    if method == "luck":
        found.append(
            "this is not the percentage of luck in the game, but only the share of matches that are a toss even "
            "between very unequal players. For skill against chance, use 'ratings verdict'"
        )
    if method in BY_ORDER and _sorted_by_winner(log):
        found.append(f"the matches seem sorted by winner and not by time, which distorts {method}. Use --method latent")
    if method in ("persistence", "deterministic-share") and pairing_correlation(log) > 0:
        effect = "hides skill from persistence" if method == "persistence" else f"makes {method} read high"
        found.append(f"opponents were paired by rating, which {effect}")
    return found


def never_met(log: MatchLog, largest: float = 0.95) -> list[str]:
    """A warning if the players fall into groups with no match between them, unless one holds nearly all."""
    players, seats = group_sizes(log)
    if max(players.max() / log.players, seats.max() / len(log.player)) >= largest:
        return []
    return [
        f"the players form {len(players):,} groups that never met (the largest has {players.max():,} of "
        f"{log.players:,}), and results say nothing about the gaps between them. Load matches that link them"
    ]


def few_players(players: int) -> list[str]:
    """A warning if there are few, but enough for a spread."""
    text = f"there are only {players} players, who say little about the game at large. Set other pools beside this one"
    return [text] * (1 < players < FEW_PLAYERS)


def about_list(listed: RatingList, top: bool) -> list[str]:
    """What to bear in mind about the spread of a rating list. `top` is whether its source calls it a leaderboard."""
    found, ratings, n = [], listed.ratings, int(listed.players.sum())
    if piles := _piles(listed):
        share = listed.players[np.isin(ratings, piles)].sum() / n
        where = " and ".join(f"{rating:g}" for rating in piles)
        found.append(
            f"{share:.0%} of the ratings are piled at a floor ({where}), so this is not a spread in Elo points. "
            "Go by the matches, if you have them"
        )
    if only_the_top(listed, top):
        found.append(f"these {n:,} seem to be only the top of a population, which is spread much wider. Load all")
    return found + few_players(n)


def only_the_top(listed: RatingList, top: bool) -> bool:
    """Whether a list is a leaderboard: by its source's word, `top`, or by its shape."""
    return top or (
        not np.any(listed.width)
        and len(listed.ratings) >= FEW_PLAYERS
        and is_top(listed.ratings)
        and not _piles(listed)
    )


def follows_bga(listed: RatingList) -> bool:
    """Whether a list has the piles at 1 and 100 that Board Game Arena's rules make."""
    return listed.ratings.min() >= 0 and bool({1, 100} & set(_piles(listed)))


def _sorted_by_winner(log: MatchLog) -> bool:
    first = log.first_side[:-1]
    winners = log.player[log.first_entry[first + (log.place[first + 1] < log.place[first])]]
    by_chance = float(((np.bincount(winners) / len(winners)) ** 2).sum())
    return len(winners) >= 30 and float((winners[1:] == winners[:-1]).mean()) > max(0.5, by_chance + 0.3)


def _piles(listed: RatingList) -> list[float]:
    """The ratings that far more players hold than hold the next ones, at or near the bottom of the list."""
    values, index = np.unique(listed.ratings, return_inverse=True)
    counts: Array = np.bincount(index, listed.players)
    above = np.convolve(counts, np.ones(5) / 5)[5 : len(counts) + 4]
    piled = (counts[:-1] >= max(10, PILE * counts.sum())) & (counts[:-1] > 3 * above)
    return [float(value) for value in values[:-1][piled] if value <= max(values[0], 100)]
