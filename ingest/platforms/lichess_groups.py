"""Many players at once from Lichess and its forks: a crawl, a club's members, and series of tournaments."""

import functools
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

PLAYERS = 100
SECONDS = 50  # of games, for each player; a crawl finds busy players, whose newest few hundred hardly overlap
MOST_LISTED = 10_000  # tournaments of a team; the server's default is 100
_CLOSED = ("hasMaxRating", "maxRating", "minRating", "onlyTitled", "teamMember", "private")
_COMING, _OVER = (10, "created"), (30, "finished")  # the status of an arena, and of a Swiss


def crawl(source: Source, state: State, client: Client) -> Steps:
    """A population, from named players and those of an open arena."""
    return crawler.crawl(source, state, client, _calls(source, client))


def club(source: Source, state: State, client: Client) -> Steps:
    """The games among a team's members."""
    reply = client.get(client.url(f"/api/team/{quote(source.name, safe='')}/users"), NDJSON)
    with replies.reading(reply.url):
        members = [need(member, "id", str).lower() for member in lines(reply)]
    yield from crawler.club(source, state, client, _calls(source, client), members)


def _calls(source: Source, client: Client) -> crawler.Calls:
    fork, selection = FORKS[source.platform], GameFilter(source.options)
    most, pace = selection.left or SECONDS * fork.pace, fork.pace + 10 * bool(os.environ.get(fork.site.token))

    def newest(player: str) -> Iterator[list[Match]]:
        yield export(client, player, milliseconds(selection.start), milliseconds(selection.end), most)

    game, each = fork.game_of(selection.variant or "standard"), f"the newest {most:,} games of each"
    seeds = functools.partial(_seeds, client, selection)
    return crawler.Calls(game, PLAYERS, each, 1, most / pace + fork.site.pause, newest, seeds=seeds)


def _seeds(client: Client, selection: GameFilter, wanted: int) -> list[str]:
    """Players at even steps through the ratings of the largest open arena that has just ended, if there is one."""
    reply = client.get(client.url("/api/tournament"))
    with replies.reading(reply.url):
        arenas = [
            (letters(optional(arena, "perf.key", str) or "") == selection.time_control, count(arena, "nbPlayers"), key)
            for arena in need(parse_json(reply.body), "finished", list)
            if (key := need(arena, "id", str))
            and not any(map(arena.get, _CLOSED))
            and (selection.variant or "standard") == (optional(arena, "variant.key", str) or "standard")
        ]
    if not arenas:
        return []
    reply = client.get(client.url(f"/api/tournament/{quote(max(arenas)[2], safe='')}/results"), NDJSON)
    with replies.reading(reply.url):
        people = [row for row in lines(reply) if row.get("title") != "BOT"]
        ranked = sorted((count(row, "rating"), need(row, "username", str).lower()) for row in people)
    return list(dict.fromkeys(ranked[(2 * at + 1) * len(ranked) // (2 * wanted)][1] for at in range(wanted) if ranked))


def team(source: Source, state: State, client: Client) -> Steps:
    """The games of all a team's arenas and Swisses."""
    failures = Failures(state)
    listed: dict[str, Any] = {}
    for kind, path in (("arena", "tournament"), ("swiss", "swiss")):
        with failures.attempt(f"its list of {kind} tournaments"):
            url = client.url(f"/api/team/{quote(source.name, safe='')}/{kind}", max=MOST_LISTED)
            with replies.reading(url):
                listed |= {
                    f"{path}/{quote(need(row, 'id', str), safe='')}": row for row in lines(client.get(url, NDJSON))
                }
    yield from _tournaments(source, state, client, failures, listed)


def series(source: Source, state: State, client: Client) -> Steps:
    """The games of the site's recent arenas whose title holds the name. The pool grows with each refresh."""
    reply = client.get(client.url("/api/tournament"))
    with replies.reading(reply.url):
        arenas = parse_json(reply.body)
        listed = {
            f"tournament/{quote(need(arena, 'id', str), safe='')}": arena | {"status": status}
            for status in ("started", "finished")
            for arena in need(arenas, status, list)
            if letters(source.name) in letters(need(arena, "fullName", str))
        }
    yield []  # so that it is remembered, even if none has been played lately
    # One that was under way, and has left the list since, is over.
    earlier = {path: {"status": "finished"} for path in state.get("open", ())}
    yield from _tournaments(source, state, client, Failures(state), earlier | listed)


def _tournaments(source: Source, state: State, client: Client, failures: Failures, listed: Mapping[str, Any]) -> Steps:
    """A step for each tournament that has begun. One that was over when it was fetched is not fetched again."""
    done, start = state.setdefault("done", []), milliseconds(GameFilter(source.options).start)
    with replies.reading(str(source)):
        state["open"] = [
            path
            for path, row in listed.items()
            if path not in (*done, *failures.gone)
            and row.get("status") not in _COMING
            and (number(row, "finishesAt") or start) >= start
        ]
    for path in list(state["open"]):
        url, loads = client.url(f"/api/{path}/games"), []
        with failures.attempt(path):
            matches = games(client.get(url + "?moves=false", NDJSON), FORKS[source.platform])
            loads = loads_of(source, url, matches, GameFilter(source.options))
            if listed[path].get("status") in _OVER:
                done.append(path)
        yield loads
        if failures.too_many:
            break
    failures.check()
