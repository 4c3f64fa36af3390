"""Routes: the records in a pool's details of how its matches were gathered from a platform, and the bias of a crawl."""

import itertools
import shlex
import statistics
from collections.abc import Mapping
from typing import Any

from ingest.tables.shown import first_few
from ingest.web.sources import Source
from ratings.common.arguments import as_flags
from ratings.store.pools import Pool

# Where ratings play no part in pairing, an opponent's rating rises by less than this for each point of a player's own.
_RANDOM_PAIRING_SLOPE = 0.1
_FEWEST_PLAYERS = 20  # from which that slope can be told
_MOST_NAMED = 5  # accounts or tournaments in a sentence
_WORDS = {
    "user": "The games of named accounts",
    "tournament": "The games of named tournaments",
    "swiss": "The games of named tournaments",
    "team": "The games of the tournaments of a club",
    "series": "The games of a series of tournaments",
    "dump": "A monthly dump",
    "crawl": "A crawl from named players to their opponents",
    "saved": "Saved pages",
    "club": "The games among the members of a club",
}


def with_route(details: Mapping[str, Any], source: Source, facts: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return a pool's details with the source, and any `facts` about its run, in the list `gathered`."""
    route = {"site": source.platform, "route": source.what, "name": source.name, "options": dict(source.options)}
    others = [old for old in details.get("gathered", []) if any(old[key] != route[key] for key in route)]
    return {**details, "gathered": [*others, route | dict(facts or {})]}


def described(pool: Pool) -> list[str]:
    """Describe in words how a pool was gathered. Sources that differ only in their name share a paragraph."""
    routes = sorted(pool.details.get("gathered", []), key=_in_words)
    paragraphs = []
    for (opening, rest), alike in itertools.groupby(routes, _in_words):
        names = [name for route in alike for name in route["options"].get("seeds", [route["name"]])]
        paragraphs.append(f"{opening} ({first_few(names, _MOST_NAMED)}){rest}" if any(names) else opening + rest)
    return paragraphs


def _in_words(route: Mapping[str, Any]) -> tuple[str, str]:
    """Return the text about a route that comes before its names, and the text that comes after them."""
    options = {key: value for key, value in route["options"].items() if key not in ("seeds", "sample")}
    flags = as_flags(**options)
    rest = f", with {shlex.join(flags)}." if flags else "."
    if share := route["options"].get("sample"):
        rest += f" It keeps the games among {100 * share:g}% of the players, chosen by a hash of their names."
    if "players" in route:
        seeds = f", {route['more_seeds']} of them as further seeds from an open arena" if route["more_seeds"] else ""
        rest += (
            f" It fetched {route['players']:,} players{seeds}, with {route['each']}. The pool has the games among "
            f"them, and leaves out {route['outside']:,} against others."
        )
    words = _WORDS.get(route["route"], route["route"])
    return f"{words} on {route['site']}", rest


def site_rating_sd(pool: Pool) -> float | None:
    """Return the standard deviation of the whole site's ratings, if the pool was only crawled and its crawls saw it."""
    estimates = []
    for route in pool.details.get("gathered", []):
        if route["route"] != "crawl" or route.get("players", 0) < _FEWEST_PLAYERS or not route.get("site_rating_sd"):
            return None
        estimates.append(route["site_rating_sd"])
    return statistics.fmean(estimates) if estimates else None


def bias(pool: Pool) -> list[str]:
    """Return a warning if the pool was crawled, unless the site was seen to pair without regard to ratings."""
    for route in pool.details.get("gathered", []):
        slope = route.get("pairing")
        paired_at_random = slope is not None and slope < _RANDOM_PAIRING_SLOPE and route["players"] >= _FEWEST_PLAYERS
        if route["route"] == "crawl" and not paired_at_random:
            return [
                "the pool is a crawl, whose spread errs low: sites pair players of like rating, and games between "
                "equals hide the gaps among them. The true spread is probably wider, so this understates skill. "
                "Load more games of each player, or tournaments"
            ]
    return []
