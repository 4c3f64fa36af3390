"""Many players at once from Lichess and its forks: a crawl, a club's members, and series of tournaments."""

import functools
import logging
import os
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from ingest.platforms.lichess import FORKS, NDJSON, export, games, lines, loads_of, milliseconds
from ingest.values.variants import letters
from ingest.web import crawl as crawler
from ingest.web import replies
from ingest.web.failures import Failures
from ingest.web.filters import GameFilter
from ingest.web.http import Client
from ingest.web.records import Match
from ingest.web.replies import count, need, number, optional, parse_json
from ingest.web.sources import Source, State, Steps

log = logging.getLogger(__name__)

MOST_MEMBERS = 5000  # that the site lists of a team
PLAYERS = 100  # a crawl's default budget
# How long each player's games are streamed. A crawl finds busy players, whose newest few hundred games hardly overlap.
SECONDS = 50
MOST_LISTED = 10_000  # tournaments of a team; the server's default is 100
_CLOSED = ("hasMaxRating", "maxRating", "minRating", "onlyTitled", "teamMember", "private")
# An arena's status is a number, and a Swiss's a word.
_COMING = (10, "created")
_OVER = (30, "finished")


def crawl(source: Source, state: State, client: Client) -> Steps:
    """Crawl a site's games, from the named players and from those of an open arena."""
    return crawler.crawl(source, state, client, _calls(source, client))


def club(source: Source, state: State, client: Client) -> Steps:
    """Fetch the games among a team's members."""
    reply = client.get(client.url(f"/api/team/{quote(source.name, safe='')}/users"), NDJSON)
    with replies.reading(reply.url):
        members = [need(member, "id", str).lower() for member in lines(reply)]
    if len(members) >= MOST_MEMBERS:
        log.warning("%s: the site lists only the %s members who joined last.", source, f"{len(members):,}")
    yield from crawler.club(source, state, client, _calls(source, client), members)


def _calls(source: Source, client: Client) -> crawler.Calls:
    fork = FORKS[source.platform]
    selection = GameFilter(source.options)
    most = selection.left or SECONDS * fork.pace
    pace = fork.pace
    if os.environ.get(fork.site.token):
        pace += 10

    def newest(player: str) -> Iterator[list[Match]]:
        yield export(client, player, milliseconds(selection.start), milliseconds(selection.end), most)

    game = fork.game_of(selection.variant or "standard")
    each = f"the newest {most:,} games of each"
    seeds = functools.partial(_seeds, client, selection)
    return crawler.Calls(game, PLAYERS, each, 1, most / pace + fork.site.pause, newest, seeds=seeds)


def _seeds(client: Client, selection: GameFilter, wanted: int) -> list[str]:
    """Return `wanted` players at even steps through the ratings of an open arena that has just ended, if any has."""
    arena_id = _largest_open_arena(client, selection)
    if not arena_id:
        return []
    reply = client.get(client.url(f"/api/tournament/{quote(arena_id, safe='')}/results"), NDJSON)
    with replies.reading(reply.url):
        people = [row for row in lines(reply) if row.get("title") != "BOT"]
        ranked = sorted((count(row, "rating"), need(row, "username", str).lower()) for row in people)
    names = [name for _, name in ranked]
    if not names:
        return []
    middles = [(2 * band + 1) * len(names) // (2 * wanted) for band in range(wanted)]  # of equal bands
    return list(dict.fromkeys(names[middle] for middle in middles))


def _largest_open_arena(client: Client, selection: GameFilter) -> str | None:
    """Return the id of the largest finished arena of the chosen variant, preferring those of the chosen speed."""
    reply = client.get(client.url("/api/tournament"))
    candidates = []
    with replies.reading(reply.url):
        for arena in need(parse_json(reply.body), "finished", list):
            arena_id = need(arena, "id", str)
            variant = optional(arena, "variant.key", str) or "standard"
            if variant == (selection.variant or "standard") and not any(map(arena.get, _CLOSED)):
                has_chosen_speed = letters(optional(arena, "perf.key", str) or "") == selection.time_control
                candidates.append((has_chosen_speed, count(arena, "nbPlayers"), arena_id))
    if not candidates:
        return None
    _, _, arena_id = max(candidates)
    return arena_id


def team(source: Source, state: State, client: Client) -> Steps:
    """Fetch the games of all a team's arenas and Swisses."""
    failures = Failures(state)
    tournaments: dict[str, Any] = {}
    for kind, path in (("arena", "tournament"), ("swiss", "swiss")):
        with failures.attempt(f"its list of {kind} tournaments"):
            url = client.url(f"/api/team/{quote(source.name, safe='')}/{kind}", max=MOST_LISTED)
            with replies.reading(url):
                tournaments |= {
                    f"{path}/{quote(need(row, 'id', str), safe='')}": row for row in lines(client.get(url, NDJSON))
                }
    yield from _tournaments(source, state, client, failures, tournaments)


def series(source: Source, state: State, client: Client) -> Steps:
    """Fetch the games of the site's recent arenas whose title holds the source's name.

    The pool grows with each refresh.
    """
    reply = client.get(client.url("/api/tournament"))
    with replies.reading(reply.url):
        arenas = parse_json(reply.body)
        tournaments = {
            f"tournament/{quote(need(arena, 'id', str), safe='')}": arena | {"status": status}
            for status in ("started", "finished")
            for arena in need(arenas, status, list)
            if letters(source.name) in letters(need(arena, "fullName", str))
        }
    yield []  # so that it is remembered, even if none has been played lately
    # One that was under way, and has left the list since, is over.
    earlier = {path: {"status": "finished"} for path in state.get("open", ())}
    yield from _tournaments(source, state, client, Failures(state), earlier | tournaments)


def _tournaments(
    source: Source, state: State, client: Client, failures: Failures, tournaments: Mapping[str, Any]
) -> Steps:
    """Yield a step for each tournament that has begun.

    `tournaments` maps each one's path to its entry in the site's list.

    One that was over when it was fetched is not fetched again.
    """
    done = state.setdefault("done", [])
    start = milliseconds(GameFilter(source.options).start)
    with replies.reading(str(source)):
        state["open"] = [
            path
            for path, row in tournaments.items()
            if path not in (*done, *failures.gone)
            and row.get("status") not in _COMING
            and (number(row, "finishesAt") or start) >= start
        ]
    for path in list(state["open"]):
        url = client.url(f"/api/{path}/games")
        loads = []
        with failures.attempt(path):
            matches = games(client.get(url + "?moves=false", NDJSON), FORKS[source.platform])
            loads = loads_of(source, url, matches, GameFilter(source.options))
            if tournaments[path].get("status") in _OVER:
                done.append(path)
        yield loads
        if failures.too_many:
            break
    failures.check()
