"""Cautions that the way in which a pool came about hides skill.

Selection narrows a spread, so each of these cautions rules out the verdict "chance". One player's record can point
either way, and rules out both.
"""

import numpy as np

from ratings.stats import selection
from ratings.stats.match_log import LOGIT, MatchLog
from ratings.stats.selection import CentralAccounts
from ratings.store.conditions import PoolConditions
from simulate.estimates import Caution

MOSTLY_FIRST = 0.75  # no usual advantage of a seat wins this share of the decided matches
MOST_SPELLINGS = 3  # so few central accounts may well be one player
FEW_GAMES = 10  # with a median of this many, the opponents of a central account show their own skills
MANY_HANDICAPS = 0.1  # as a share of the matches
ELITE = 2000  # platforms start their players at 1800 at most, and luck alone takes few this far
FEWEST_RATED = 50  # players, for the shape of their ratings to show
FEWEST_DECIDED = 20  # matches with ratings, for the pairing to show
TELLING_SPREAD = 60  # in Elo points; a spread below it is far from changing a verdict
CRAWL = "Load the opponents' matches too, as 'ratings ingest lichess|chesscom|ogs --crawl NAME' does"


def hides_skill(text: str) -> Caution:
    """Make a caution that rules out the verdict "chance"."""
    return Caution(text, rules_out=("chance",))


def ordered_by_result(log: MatchLog) -> str | None:
    """Describe the first seat's record if it is so one-sided that the sides seem listed by their result."""
    won, lost = selection.first_seat_record(log)
    share = max(won, lost) / max(won + lost, 1)
    standard_errors = (2 * share - 1) * np.sqrt(won + lost)
    if share < MOSTLY_FIRST or standard_errors < 3:
        return None
    if share == 1:
        return "seat 1 never loses" if won else "seat 1 never wins"
    return f"seat 1 {'wins' if won > lost else 'loses'} {share:.0%} of the decided matches"


def signs_of_selection(log: MatchLog, conditions: PoolConditions, widest: float) -> list[Caution]:
    """Return a caution for each sign of selection. `widest` is the largest spread that the results themselves allow."""
    cautions = few_accounts(log, selection.central_accounts(log))
    cautions += _handicaps(conditions)
    cautions += _narrow_ratings(conditions) or _paired_by_outside_ratings(conditions, widest)
    return cautions


def few_accounts(log: MatchLog, central: CentralAccounts | None, next_step: str = CRAWL) -> list[Caution]:
    """Return a caution if the pool has central accounts."""
    if central is None:
        return []
    accounts = "one account, which is" if central.accounts == 1 else f"{central.accounts:,} accounts, which are"
    other_players = log.players - central.accounts
    if other_players == 0:
        others = "it has no other player's results"
    elif central.accounts == 1 and central.share >= selection.OWNER_SHARE and len(log.player) > 2 * log.matches:
        others = f"the other {other_players:,} players are seen only at its tables"
    else:
        others = f"the other {other_players:,} players seldom meet each other"
    text = f"the pool is built around {accounts} in {central.share:.0%} of the matches, and {others}."
    if central.accounts <= MOST_SPELLINGS and np.median(log.games()) < FEW_GAMES:
        return [Caution(f"{text} One player's record is no sample of a game. {next_step}", ("skill", "chance"))]
    return [hides_skill(f"{text} That hides skill. {next_step}")]


def _handicaps(conditions: PoolConditions) -> list[Caution]:
    if conditions.handicap_share < MANY_HANDICAPS:
        return []
    return [
        hides_skill(
            f"{conditions.handicap_share:.0%} of the matches have a handicap, which is there to hide skill. "
            "The others are too few to measure alone. Load more even games"
        )
    ]


def _narrow_ratings(conditions: PoolConditions) -> list[Caution]:
    """Return a caution if the players come from the top of the platform's ratings, or from a band of them."""
    by_player = conditions.rated.groupby("player")["rating"]
    ratings = by_player.mean().to_numpy()
    if len(ratings) < 2:
        return []
    weighted_by_games = by_player.transform("mean").to_numpy()
    low, high = np.quantile(ratings, [0.05, 0.95])
    above_the_start = ratings.min() > 200  # where newcomers start at 0, they crowd the bottom of every sound pool
    is_top = (
        len(ratings) >= FEWEST_RATED
        and above_the_start
        and selection.is_top(ratings)
        and selection.is_top(weighted_by_games)
    )
    narrower_than_pool = conditions.rated["rating"].std() < 0.7 * conditions.rating_sd
    if low >= ELITE or is_top:
        part = "only the top"
    elif narrower_than_pool or selection.is_band(ratings):
        part = "a narrow band"
    else:
        return []
    return [
        hides_skill(
            f"the players seem to be {part} of the platform's ratings (nine in ten are from {low:.0f} to {high:.0f}), "
            "and equals hide each other's skill. Measure players of all strengths"
        )
    ]


def _paired_by_outside_ratings(conditions: PoolConditions, widest: float) -> list[Caution]:
    """Return a caution if opponents have like ratings, which tell of more skill than these results can show."""
    by_match = conditions.rated.sort_values(["arrival", "place"]).groupby("arrival")
    winner = by_match.first()
    loser = by_match.last()
    lead = (winner["rating"] - loser["rating"])[winner["place"] < loser["place"]].to_numpy()
    if len(lead) < FEWEST_DECIDED:
        return []
    variance = float(conditions.rated["rating"].to_numpy().var())
    mean_square_lead = float(np.mean(lead**2))
    if variance == 0 or mean_square_lead > variance:  # opponents' ratings have a correlation under one half
        return []
    most_per_point = (2 * lead.mean() + 4 * np.sqrt(mean_square_lead / len(lead))) / max(mean_square_lead, 1e-9)
    implied_spread = min(most_per_point / LOGIT, 1) * np.sqrt(variance)
    if implied_spread < max(1.25 * widest, TELLING_SPREAD):
        return []
    return [
        hides_skill(
            "the platform paired opponents of like rating, and these matches alone do not show the gaps between its "
            "ratings. That hides skill. Load more matches of the same players"
        )
    ]
