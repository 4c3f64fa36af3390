"""How a pool was gathered from a platform: the record in its details, that record in words, and a crawl's bias."""

import itertools
import shlex
from collections.abc import Mapping
from typing import Any

from ingest.web.sources import Source
from ratings.common.arguments import as_flags
from ratings.store.pools import Pool

BY_LOT = 0.1  # an opponent's rating rises by less than this with a player's own, where ratings play no part in pairing
FEWEST_TO_TELL = 20  # players
MOST_NAMED = 5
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
    """A pool's details, with the source in its list `gathered`."""
    route = {"site": source.platform, "route": source.what, "name": source.name, "options": dict(source.options)}
    others = [old for old in details.get("gathered", []) if any(old[key] != route[key] for key in route)]
    return {**details, "gathered": [*others, route | dict(facts or {})]}


def described(pool: Pool) -> list[str]:
    """A few sentences for each route. Sources that differ only in their name go together."""
    alike = itertools.groupby(sorted(pool.details.get("gathered", []), key=_in_words), _in_words)
    lines = []
    for (opening, rest), routes in alike:
        names = [name for route in routes for name in route["options"].get("seeds", [route["name"]])]
        more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
        lines.append(opening + f" ({', '.join(names[:MOST_NAMED])}{more})" * any(names) + rest)
    return lines


def _in_words(route: Mapping[str, Any]) -> tuple[str, str]:
    options = {key: value for key, value in route["options"].items() if key not in ("seeds", "sample")}
    flags = as_flags(**options)
    rest = f", with {shlex.join(flags)}." if flags else "."
    if share := route["options"].get("sample"):
        rest += f" It keeps the games among {100 * share:g}% of the players, chosen by a hash of their names."
    if "players" in route:
        seeds = f", {route['more_seeds']} of them as further seeds from an open arena" * bool(route["more_seeds"])
        rest += (
            f" It fetched {route['players']:,} players{seeds}, with {route['each']}. The pool has the games among "
            f"them, and leaves out {route['outside']:,} against others."
        )
    words = _WORDS.get(route["route"], route["route"])
    return f"{words} on {route['site']}", rest


def bias(pool: Pool, own_spread: str = "") -> list[str]:
    """A warning if the pool was crawled, unless the site was seen to pair without regard to ratings.

    `own_spread` is a sentence on the site's ratings of its players.
    """
    for route in pool.details.get("gathered", []):
        slope = route.get("pairing")
        if route["route"] == "crawl" and (slope is None or slope >= BY_LOT or route["players"] < FEWEST_TO_TELL):
            return [
                "the pool is a crawl, whose spread errs low: sites pair players of like rating, and games between "
                "equals hide the gaps among them. The true spread is probably wider, so this understates skill. "
                f"{own_spread}Load more games of each player, or tournaments"
            ]
    return []
