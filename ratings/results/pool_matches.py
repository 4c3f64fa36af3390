"""Reading the matches of a pool that show its players' skills."""

from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from ratings.loading import routes
from ratings.stats.match_log import Array, MatchLog
from ratings.store.conditions import PoolConditions, handicap_arrivals, read_conditions, spread_of_ratings
from ratings.store.matches import Selection, numbered, read_log
from ratings.store.pools import Pool

# Handicap games are left out if the others are at least this share of the matches, or at least this many.
ENOUGH_EVEN_SHARE = 0.5
ENOUGH_EVEN = 500


class TellingMatches(NamedTuple):
    """A log, its players' names, its matches' numbers in the database, and the conditions of play."""

    log: MatchLog
    names: Array
    arrivals: Array
    conditions: PoolConditions


def read_telling_matches(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> TellingMatches:
    """Read the selected matches, without the handicap games if enough others remain.

    The log of a crawl is told how much wider the site's ratings are than those of the players who were fetched.
    """
    log, names, arrivals = read_log(con, pool, selection)
    conditions = read_conditions(con, pool, selection)
    if conditions.handicap_share > 0:
        is_even = ~np.isin(arrivals, handicap_arrivals(con, pool, selection))
        if is_even.mean() >= ENOUGH_EVEN_SHARE or is_even.sum() >= ENOUGH_EVEN:
            log = log.only(is_even)
            player, names = numbered(log.player, names)
            log = log._replace(players=len(names), player=player)
            arrivals = arrivals[is_even]
            conditions = conditions._replace(handicap_share=0.0, handicaps_left_out=int((~is_even).sum()))

    of_site = routes.site_rating_sd(pool)
    if of_site and not selection.where and (of_pool := spread_of_ratings(con, pool)):
        log = log._replace(site_width=of_site / of_pool)
        conditions = conditions._replace(stands_for_site=True)
    return TellingMatches(log, names, arrivals, conditions)
