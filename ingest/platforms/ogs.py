"""Online-Go.com: players' games and ratings. Players are stored under their ids, since they change their names."""

import datetime
from collections.abc import Generator, Iterator
from typing import Any
from urllib.parse import urlsplit

from ingest.batches import BOT
from ingest.errors import IngestError
from ingest.values import utc
from ingest.web import crawl as crawler
from ingest.web import replies
from ingest.web.filters import GameFilter
from ingest.web.http import Client, NotFoundError, Site
from ingest.web.records import Match, duel, event, games_pool, list_origin, match_loads, readable
from ingest.web.replies import ShapeError, count, need, number, optional, parse_json
from ingest.web.sources import Fetched, Source, State, Steps

SITE = Site("ogs", "https://online-go.com/api/v1", pause=1.0, after_429=30.0)
PAGE = 100
PLAYERS = 100  # a crawl's default budget
PAGES = 10  # of each player's games, in a crawl
CAP = 5000  # a list seems to stop at this count

_SIDES = ("black", "white")
_PLAYED_HERE = {"ended__isnull": "false", "source": "play"}  # finished games, without records that were uploaded
_PROVISIONAL_DEVIATION = 160
_TICK = datetime.timedelta(microseconds=1)


def ratings(source: Source, state: State, client: Client) -> Steps:
    """Fetch the named players' overall ratings, as one list."""
    rows = []
    ids = state.setdefault("ids", {})
    for name in source.options["players"]:
        ids[name] = ids.get(name) or _player_id(client, name)
        reply = client.get(client.url(f"/players/{ids[name]}/"))
        with replies.reading(reply.url):
            player = parse_json(reply.body)
            rows.append((str(count(player, "id")), number(player, "ratings.overall.rating"), None))
    yield [Fetched(source.pool or "ogs/ratings", "go", list_origin(client.url("/players/"), rows))]


def user(source: Source, state: State, client: Client) -> Steps:
    """Fetch a player's finished games, oldest first. Those that ended by `state["after"]` are stored already."""
    state["id"] = state.get("id") or _player_id(client, source.name)
    selection = GameFilter(source.options)
    while True:
        after = state.get("after")
        total = yield from _pages(source, state, client, selection)
        if total < CAP or state.get("after") == after:
            return


def crawl(source: Source, state: State, client: Client) -> Steps:
    """Crawl the site's games, from the named players."""
    selection = GameFilter(source.options)
    query = {**_PLAYED_HERE, "ordering": "-ended", "page_size": PAGE, **_bounds(selection, None)}

    def newest(player: str) -> Iterator[list[Match]]:
        for page_number in range(1, PAGES + 1):
            reply = client.get(client.url(f"/players/{player}/games/", **query, page=page_number))
            with replies.reading(reply.url):
                page = parse_json(reply.body)
                yield games(page)
            if not page.get("next"):
                return

    each = f"the newest {PAGE * PAGES:,} games of each"
    calls = crawler.Calls(
        "go", PLAYERS, each, PAGES, PAGES * SITE.pause, newest, lambda name: str(_player_id(client, name))
    )
    return crawler.crawl(source, state, client, calls)


def _bounds(selection: GameFilter, after: str | None) -> dict[str, str | None]:
    """Return the parameters that select the games which ended in the chosen period, or from `after` to its end."""
    if not after and selection.start:
        after = _timestamp(selection.start - _TICK)
    return {"ended__gt": after, "ended__lt": _timestamp(selection.end)}


def _pages(source: Source, state: State, client: Client, selection: GameFilter) -> Generator[list[Fetched], None, int]:
    """Yield a step for each page of a player's list of games. Return the count that the site gives for the list."""
    path = f"/players/{state['id']}/games/"
    start = state.get("after")
    url = client.url(path, **_PLAYED_HERE, ordering="ended", page_size=PAGE, **_bounds(selection, start))
    ends: list[datetime.datetime] = []
    visited = set()
    while True:
        visited.add(url)
        reply = client.get(url)
        with replies.reading(reply.url):
            page = parse_json(reply.body)
            matches = games(page)
            total = count(page, "count")
            following = optional(page, "next", str)
        ends += [match.played_at for match in matches if match.played_at]
        if ends and not following:
            state["after"] = _timestamp(max(ends))
        elif ends:  # A later run may go on from here only if the site kept to the order that was asked for.
            state["after"] = _timestamp(ends[-1] - _TICK) if ends == sorted(ends) else start
        yield match_loads(client.url(path), matches, selection, games_pool(source), "go")
        if not following:
            return total
        url = f"{client.url(path)}?{urlsplit(following).query}"  # `next` names the real host, whatever the base
        if url in visited or not matches:
            raise IngestError(f"{reply.url}: the pages lead nowhere. The games so far are stored; try again later.")


def _timestamp(time: datetime.datetime | None) -> str | None:
    return None if time is None else time.isoformat() + "Z"


def _player_id(client: Client, name: str) -> int:
    if name.isascii() and name.isdecimal():
        return int(name)
    reply = client.get(client.url("/players/", username=name))
    with replies.reading(reply.url):
        for player in need(parse_json(reply.body), "results", list):
            if need(player, "username", str).casefold() == name.casefold():
                return count(player, "id")
    raise NotFoundError(f"Online-Go.com has no player '{name}'. Check the name, or give the number of their profile.")


def games(page: dict[str, Any]) -> list[Match]:
    """Parse the games on one page."""
    return readable(need(page, "results", list), _match, "id")


def _match(game: Any) -> Match:
    match = Match("go", f"ogs/{count(game, 'id', 2**53)}", _time(optional(game, "ended", str)))
    black_lost, white_lost = (need(game, f"{side}_lost", bool) for side in _SIDES)
    if match.played_at is None:
        return match._replace(fault="unfinished")
    if need(game, "annulled", bool):
        return match._replace(fault="annulled")
    if black_lost == white_lost and optional(game, "outcome", str) not in ("0 points", "0.0 points"):
        return match._replace(fault="unknown result")
    if optional(game, "rengo", bool):
        return match._replace(fault="rengo, a game of teams")
    handicap = int(max(-1, min(number(game, "handicap") or 0, 1000)))  # -1 is "automatic"
    seats = _SIDES[::-1] if handicap >= 2 else _SIDES  # Black's stones are placed, and White moves
    outcome = 0.5
    if black_lost != white_lost:
        outcome = 0.0 if game[f"{seats[0]}_lost"] else 1.0
    overall = [f"historical_ratings.{side}.ratings.overall" for side in seats]
    deviations = [number(game, f"{path}.deviation") for path in overall]
    sides = duel(
        [str(count(game, side)) if game.get(side) else None for side in seats],
        [number(game, f"{path}.rating") for path in overall],
        outcome,
        [None if deviation is None else deviation >= _PROVISIONAL_DEVIATION for deviation in deviations],
    )
    bot = any("bot" in (optional(game, f"players.{side}.ui_class", str) or "").split() for side in _SIDES)
    return match._replace(
        fault=BOT if bot else None,
        sides=sides,
        rating_scale="ogs overall",
        handicap=None if handicap < 0 else handicap,
        time_control=optional(game, "time_control", str),
        variant=f"{count(game, 'width')}x{count(game, 'height')}",
        event=event(need(game, "ranked", bool), "game"),
    )


def _time(text: str | None) -> datetime.datetime | None:
    if text is None:
        return None
    try:
        return utc.in_utc(datetime.datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise ShapeError(f"{text[:40]!r} is not a time") from None
