"""Cautions that a pool cannot carry the answer that is asked of it."""

import numpy as np

from ratings.benchmark.diluted_chess import SAMPLE, pairing_correlation
from ratings.results.hidden_skill import hides_skill
from ratings.stats import selection
from ratings.stats.lists.listed import Listed
from ratings.stats.match_log import MatchLog
from simulate.estimates import Caution

# The typical number of games below which a fitted method gets shaky, and below which any other reads low.
FEW_GAMES_FOR_FIT = {"latent": 3, "drifting": 3, "horizon": 3, "luck": 10}
FEW_GAMES = 25
FEW_PLAYERS = 20
DEPEND_ON_ORDER = ("elo-fit", "rating-sd", "persistence", "deterministic-share")
# If the largest linked group holds less of a pool than the first share, that is worth a remark. Below the second it
# hides skill.
NEARLY_ALL_LINKED, MOST_LINKED = 0.95, 2 / 3
LEAGUE_SHARE = 0.05  # of the games; a smaller group is a stray part of a thin sample

RANKED_AMOUNTS = Caution(
    "this ranks the amounts, and a habit of small wins and rare large losses ranks high even in a lottery. "
    "Use --method edge",
    rules_out=("skill",),
)
NOT_THE_SHARE_OF_LUCK = Caution(
    "this is not the percentage of luck in the game, but only the share of matches that are a toss even "
    "between very unequal players. For skill against chance, use 'ratings verdict'"
)


def about_log(log: MatchLog, method: str, by_site_ratings: bool = False) -> list[Caution]:
    """Return what to bear in mind about a method's figure for these matches.

    A figure `by_site_ratings` rests on games outside the pool too, so it needs neither many games nor links within it.
    """
    if by_site_ratings:
        if _has_separate_leagues(log):
            return few_players(log.players) + never_met(log)
        return few_players(log.players)
    cautions = _few_games(log, method) + few_players(log.players) + never_met(log)
    if method == "luck":
        cautions.append(NOT_THE_SHARE_OF_LUCK)
    if method in DEPEND_ON_ORDER and selection.is_sorted_by_winner(log):
        text = f"the matches seem sorted by winner and not by time, which distorts {method}. Use --method latent"
        cautions.append(Caution(text))
    if method in ("persistence", "deterministic-share") and pairing_correlation(log) > 0:
        effect = "hides skill from persistence" if method == "persistence" else f"makes {method} read high"
        cautions.append(Caution(f"opponents were paired by rating, which {effect}"))
    return cautions


def _few_games(log: MatchLog, method: str) -> list[Caution]:
    sampled_entries = log.player[:: 1 + len(log.player) // SAMPLE]
    typical = float(np.median(log.games()[sampled_entries]))
    if typical >= FEW_GAMES_FOR_FIT.get(method, FEW_GAMES):
        return []
    effect = "rests on little. Load more matches" if method in FEW_GAMES_FOR_FIT else "reads low. Use --method latent"
    return [Caution(f"too few games: a typical match is between players with {typical:g} in all, so {method} {effect}")]


def never_met(log: MatchLog) -> list[Caution]:
    """Return a caution if the players fall into groups with no match between them, unless one holds nearly all."""
    players, entries = selection.group_sizes(log)
    largest = max(players.max() / log.players, entries.max() / len(log.player))
    if largest >= NEARLY_ALL_LINKED:
        return []
    text = (
        f"the players form {len(players):,} groups that never met (the largest has {players.max():,} of "
        f"{log.players:,}), and results say nothing about the gaps between them. Load matches that link them"
    )
    return [hides_skill(text) if largest < MOST_LINKED else Caution(text)]


def _has_separate_leagues(log: MatchLog) -> bool:
    """Test whether two large groups never met. Their ratings may then have been kept apart as well."""
    _, entries = selection.group_sizes(log)
    return bool((entries >= LEAGUE_SHARE * len(log.player)).sum() > 1)


def few_players(players: int) -> list[Caution]:
    """Return a caution if there are enough players for a spread, but few."""
    if not 1 < players < FEW_PLAYERS:
        return []
    text = f"there are only {players} players, who say little about the game at large. Set other pools beside this one"
    return [Caution(text)]


def about_plain_spread(listed: Listed) -> list[Caution]:
    """Return what to bear in mind about the plain standard deviation of a list. `latent` allows for it all."""
    cautions = []
    piles = selection.piles(listed.ratings, listed.players)
    if piles:
        share = listed.players[np.isin(listed.ratings, piles)].sum() / listed.size
        floors = " and ".join(f"{rating:g}" for rating in piles)
        text = f"{share:.0%} of the ratings are piled at a floor ({floors}), so this is not a spread in Elo points"
        cautions.append(Caution(f"{text}. Use --method latent"))
    has_shape = not (piles or listed.width.any()) and listed.size >= FEW_PLAYERS
    if listed.is_top or (has_shape and selection.is_top(listed.ratings)):
        text = f"these {listed.size:,} seem to be only the top of a population, and say nothing of its spread. Load all"
        cautions.append(Caution(text, rules_out=("skill", "chance")))
    return cautions + few_players(listed.size)
