"""Lichess and its forks PlayStrategy and Lidraughts: distributions, leaderboards, users' and tournaments' games."""

import datetime
import json
import logging
import math
import re
from typing import Any, NamedTuple
from urllib.parse import quote

from ingest.batches import BOT, COMPUTER, Origin, histogram
from ingest.errors import IngestError
from ingest.values import utc
from ingest.values.speeds import SPEEDS
from ingest.values.variants import CHESS_VARIANTS, DICE_START, DRAUGHTS, PLAYSTRATEGY
from ingest.web import replies
from ingest.web.filters import GameFilter
from ingest.web.http import Client, Reply, Site
from ingest.web.records import Match, duel, event, games_pool, list_origin, match_loads, readable
from ingest.web.replies import EPOCH, ShapeError, as_count, count, moment, need, number, optional, parse_json
from ingest.web.sources import TOP, Fetched, Source, State, Steps, if_changed

log = logging.getLogger(__name__)

PAGE = 1000  # games
LAST_BIN = 2800  # the rating at which a distribution's last bin starts
BIN = 25  # rating points
_EARLIEST = 1356998400070  # the least `since` that the server takes
_SETTLED = datetime.timedelta(days=30)  # rounds of a Swiss can be weeks apart
NDJSON = {"Accept": "application/x-ndjson"}
_UNFINISHED = "unfinished"
_LIVE = ("created", "started")
_DRAWN = ("draw", "stalemate", "outoftime", "timeout", "insufficientMaterialClaim", "variantEnd")

_SPEEDS = ("ultraBullet", "bullet", "blitz", "rapid", "classical")


class LichessSite(NamedTuple):
    """How Lichess or one of its forks differs from the others.

    `game` is the game of its ratings by speed, and `variants` maps its other ratings to their games. `top` is the path
    of its leaderboards, and `sides` are its names for the two players.
    """

    site: Site
    game: str
    variants: dict[str, str]
    top: str
    sides: tuple[str, str] = ("white", "black")
    pace: int = 20  # games that it streams in a second; a token adds 10

    def perfs(self) -> list[str]:
        """Return the site's names for its ratings."""
        perfs = [*_SPEEDS, *self.variants]
        if self.is_fork:
            perfs.append("correspondence")
        return perfs

    @property
    def is_fork(self) -> bool:
        """Whether the site is a fork, and not Lichess itself."""
        return self.site.name != "lichess"

    def game_of(self, key: str) -> str:
        """Return the game of one of the site's ratings or variants."""
        if key.lower() in (*SPEEDS, "standard"):
            return self.game
        return self.variants.get(key) or f"{self.game}-" + re.sub(r"(?<=[a-z])(?=[A-Z])", "-", key).lower()


def _site(name: str) -> Site:
    return Site(name, f"https://{name}.org", pause=1.0, after_429=60.0, token=f"{name.upper()}_TOKEN")


FORKS = {
    "lichess": LichessSite(_site("lichess"), "chess", CHESS_VARIANTS, "/api/player/top/100"),
    "playstrategy": LichessSite(_site("playstrategy"), "chess", PLAYSTRATEGY, "/player/top/200", ("p1", "p2")),
    "lidraughts": LichessSite(_site("lidraughts"), "international-draughts", DRAUGHTS, "/player/top/200", pace=10),
}


def distribution(source: Source, state: State, client: Client) -> Steps:
    """Fetch the histogram of one rating, from the page that draws it."""
    if reply := if_changed(client, client.url(f"/stat/rating/distribution/{source.name}"), state):
        with replies.reading(reply.url):
            players = frequencies(reply.body)
        lows = range(LAST_BIN - BIN * (len(players) - 1), LAST_BIN + 1, BIN)
        if lows[0] not in (400, 600, 800):
            log.warning("%s has an unusual %d bins. The spread holds, but all may be shifted.", reply.url, len(lows))
        bins = histogram(list(lows), [low + BIN for low in lows], players)
        yield [_list_load(source, Origin(reply.url, [bins], "bin"))]


def frequencies(page: bytes) -> list[int]:
    """Return the count of players in each bin, from the script of a distribution's page."""
    if not (match := re.search(rb'\bfreq"?\s*:\s*(\[[^\[\]]{0,10000}\])', page)):
        raise ShapeError("the page holds no rating distribution")
    try:
        players = [as_count(value, "freq") for value in json.loads(match[1])]
    except (ValueError, RecursionError):
        raise ShapeError("the rating distribution is damaged") from None
    if not any(players):
        raise ShapeError("the rating distribution is empty")
    return players


def leaderboard(source: Source, state: State, client: Client) -> Steps:
    """Fetch the best players by one rating."""
    url = client.url(f"{FORKS[source.platform].top}/{source.name}")
    if reply := if_changed(client, url, state, {"Accept": f"application/vnd.{source.platform}.v3+json"}):
        with replies.reading(reply.url):
            users = need(parse_json(reply.body), "users", list)
            rows = [(need(user, "username", str), count(user, f"perfs.{source.name}.rating"), None) for user in users]
            origin = list_origin(reply.url, rows)
        yield [_list_load(source, origin, TOP)]


def _list_load(source: Source, origin: Origin, details: dict[str, Any] | None = None) -> Fetched:
    pool = source.pool or f"{source.platform}/{source.what}/{source.name}"
    return Fetched(pool, FORKS[source.platform].game_of(source.name), origin, details)


def user(source: Source, state: State, client: Client) -> Steps:
    """Fetch a user's games, a page at a time from the newest back.

    `state["since"]` is the time before which all is stored. It never passes a game that is still being played, as the
    server selects games by their start. `state["pass"]` holds a walk back to that time which is under way:

        until   where the next page ends                 last   the ids of games that may come again on that page
        left    how many more games --limit allows       live   the start of the oldest unfinished game, in a list
        newest  the start of the newest game
    """
    selection = GameFilter(source.options)
    walk = state.setdefault("pass", {"left": None if "since" in state else selection.left, "last": []})
    selection.left = walk["left"]
    since = state.get("since") or milliseconds(selection.start)
    page_size = 10
    while True:
        until = walk.get("until") or milliseconds(selection.end)
        # Pages grow, so that a small --limit with a narrow filter does not take many requests.
        page_size = min(PAGE, max((selection.left or PAGE) + len(walk["last"]), 2 * page_size))
        matches = [
            match
            for match in export(client, source.name, since, until, page_size, ongoing="true")
            if match.match_id not in walk["last"] and milliseconds(match.played_at) < walk.get("until", math.inf)
        ]
        loads = loads_of(source, _address(client, source.name), matches, selection) if matches else []
        moved = _walk_past(walk, matches)
        walk["left"] = selection.left
        if not moved or selection.left == 0:
            break
        yield loads
    if "newest" in walk:
        state["since"] = min([walk["newest"] + 1, *walk["live"]])
    del state["pass"]
    yield loads


def _walk_past(walk: State, matches: list[Match]) -> bool:
    """Move a walk through a user's games past one page. Return False if the page has no game with a time."""
    walk["last"] += [match.match_id for match in matches if not match.played_at]
    timed = [(milliseconds(match.played_at), match) for match in matches if match.played_at]
    if not timed:
        return False
    times = [time for time, _ in timed]
    walk["newest"] = max(walk.get("newest", 0), *times)
    unfinished = [time for time, match in timed if match.fault == _UNFINISHED]
    walk["live"] = sorted([*walk.get("live", []), *unfinished])[:1]
    # The next page takes in the oldest moment again, in case another game shares it.
    oldest = min(times)
    if walk.get("until") != oldest + 1:
        walk["last"] = []
    walk["last"] += [match.match_id for time, match in timed if time == oldest]
    walk["until"] = oldest + 1
    return True


def _address(client: Client, name: str, **query: object) -> str:
    return client.url(f"/api/games/user/{quote(name, safe='')}", **query)


def export(client: Client, name: str, since: int, until: int, most: int, **more: str) -> list[Match]:
    """Fetch a user's `most` newest games that began from `since` on and before `until`, in milliseconds. 0 is no bound.

    No filter is sent. Lichess would then go by a search index that has gaps and another order, and the forks would fall
    silent while they pass over games.
    """
    fork = FORKS[client.site.name]
    overlap = 1 if fork.is_fork else 0  # a fork's `since` leaves out the moment itself
    bounds = {"since": max(since - overlap, _EARLIEST) if since else None, "until": until or None}
    return games(client.get(_address(client, name, **bounds, max=most, **more, moves="false"), NDJSON), fork)


def tournament(source: Source, state: State, client: Client) -> Steps:
    """Fetch the games of an arena or a Swiss. One that has long been quiet is not asked for again."""
    if state.get("settled"):
        return
    url = client.url(f"/api/{source.what}/{quote(source.name, safe='')}/games")
    matches = games(client.get(url + "?moves=false", NDJSON), FORKS[source.platform])
    newest = max((match.played_at for match in matches if match.played_at), default=utc.now())
    state["settled"] = utc.now() - newest > _SETTLED
    yield loads_of(source, url, matches, GameFilter(source.options))


def loads_of(source: Source, url: str, matches: list[Match], selection: GameFilter) -> list[Fetched]:
    """Return loads of the matches that pass the filters, with each game in a pool of its own."""
    fork = FORKS[source.platform]
    main = fork.game_of(selection.variant) if source.pool and selection.variant else fork.game
    return match_loads(url, matches, selection, games_pool(source), main)


def milliseconds(time: datetime.datetime | None) -> int:
    """Convert a time to milliseconds since 1970, as the server counts it. None becomes 0."""
    return ((time or EPOCH) - EPOCH) // datetime.timedelta(milliseconds=1)


def games(reply: Reply, fork: LichessSite) -> list[Match]:
    """Parse the games of an export in NDJSON."""
    if reply.body.lstrip().startswith(b"[Event"):
        raise IngestError(f"{reply.url} sent PGN where NDJSON was asked for. Load it with 'ratings ingest file'.")
    records = lines(reply)
    with replies.reading(reply.url):
        return readable(records, lambda game: _match(game, fork), "id")


def lines(reply: Reply) -> list[dict[str, Any]]:
    """Parse the records of NDJSON, without the blank lines and empty objects that keep a quiet connection open."""
    records = []
    for line, text in enumerate(reply.body.splitlines(), 1):
        with replies.reading(f"{reply.url} line {line}"):
            records.append(parse_json(text.strip() or "{}"))
    return [record for record in records if record]


def _match(game: dict[str, Any], fork: LichessSite) -> Match:
    perf = need(game, "perf", str)
    variant = need(game, "variant", str)
    if perf in fork.variants:
        variant = perf
    status = need(game, "status", str)
    winner = optional(game, "winner", str)
    match = Match(fork.game_of(variant), need(game, "id", str), moment(game, "createdAt", 1000))
    players = [need(game, f"players.{side}", dict) for side in fork.sides]
    if status in _LIVE:
        return match._replace(fault=_UNFINISHED)
    if status in ("aborted", "noStart"):
        return match._replace(fault="never played")
    if any("aiLevel" in player for player in players):
        return match._replace(fault=COMPUTER)
    if winner in fork.sides:
        outcome = 1.0 if winner == fork.sides[0] else 0.0
    elif not winner and status in _DRAWN:
        outcome = 0.5
    else:
        return match._replace(fault="unknown result")
    sides = duel(
        [optional(player, "user.name", str) for player in players],
        [number(player, "rating") for player in players],
        outcome,
        [bool(optional(player, "provisional", bool)) for player in players],
    )
    scale = perf.lower() if perf.lower() in SPEEDS else fork.game_of(perf)
    clock = f"{count(game, 'clock.initial')}+{number(game, 'clock.increment') or 0:g}" if game.get("clock") else "-"
    contest = _contest(game)
    return match._replace(
        fault=BOT if any(optional(player, "user.title", str) == "BOT" for player in players) else None,
        sides=[side._replace(seat=None) for side in sides] if match.game in DICE_START else sides,
        time_control=clock,
        variant=variant,
        rating_scale=f"{fork.site.name} {scale}",
        event=event(need(game, "rated", bool), optional(game, "speed", str), contest or "game"),
    )


def _contest(game: dict[str, Any]) -> str | None:
    """Return the tournament that a game is part of, such as `swiss abcdefgh`, or None."""
    for key in ("arenaTour", "swissTour", "tournament", "swiss"):
        if value := game.get(key):
            name = need(game, f"{key}.id" if isinstance(value, dict) else key, str)
            return f"{'swiss' if 'swiss' in key else 'tournament'} {name}"
    return None
