"""Board Game Arena, live. Its terms forbid automated access, so this is only for those who have its permission.

It goes slowly, keeps to robots.txt and never logs in.
"""

import datetime
import logging
import re
from typing import Any
from urllib.parse import urlsplit

from protego import Protego

from ingest.errors import IngestError
from ingest.platforms.bga.games import BgaGame
from ingest.platforms.bga.replies import Rank, SiteError, data_of, game_list, list_rows, ranks
from ingest.values import utc
from ingest.web import replies
from ingest.web.http import AGENT, Client, NotFoundError, Reply, Site, TransientError
from ingest.web.records import list_origin
from ingest.web.sources import TOP, Fetched, Source, State, Steps

log = logging.getLogger(__name__)

SITE = Site("bga", "https://en.boardgamearena.com", pause=3.0, after_429=60.0)
PAGE = 10

_GAME_LIST = "/gamelist?allGames="
# The site's own codes for errors.
_TOKEN_WANTED = "806"
_DATABASE_SLOW = ("504", "505")
_PAGES_PER_STEP = 10
_STALE = datetime.timedelta(days=7)  # a list begun longer ago than this is begun anew


def obey_robots(client: Client) -> None:
    """Read robots.txt, once, and hold the client to it."""
    if client.check:
        return
    scheme, host = urlsplit(client.base)[:2]
    try:
        text = client.get(f"{scheme}://{host}/robots.txt").body.decode("utf-8-sig", "replace")
    except NotFoundError:
        text = ""
    if text.lstrip().startswith("<"):
        raise IngestError(f"{client.base} sent a web page for robots.txt, so its rules are unknown. Try again later.")
    rules = Protego.parse(text)

    def check(url: str) -> None:
        if urlsplit(url).netloc != host:
            raise IngestError(f"{client.base} redirects to {urlsplit(url).hostname}. Give that site as --base-url.")
        if urlsplit(url).path.startswith("/account"):
            raise IngestError(f"{client.base} asks for a login, which ratings never does. Load saved replies instead.")
        if not rules.can_fetch(url, AGENT):
            raise IngestError(f"robots.txt forbids {url}, so it was not fetched. Load saved replies instead.")

    client.check = check
    client.pause = max(client.pause, rules.crawl_delay(AGENT) or 0)


def games(client: Client) -> list[BgaGame]:
    """Fetch the site's game list."""
    obey_robots(client)
    reply = client.get(client.base + _GAME_LIST)
    with replies.reading(reply.url):
        return game_list(reply.body)


def ranking(source: Source, state: State, client: Client) -> Steps:
    """Fetch one game's ranking list. Pages gather in `state`, since half a list would give a wrong spread."""
    obey_robots(client)
    if utc.now() - datetime.datetime.fromisoformat(state.get("began", "1970-01-01")) > _STALE:
        state.update(began=utc.now().isoformat(), rows=[])
    rows = state["rows"]
    limit = source.options.get("limit")
    headers: dict[str, str] = {}
    whole = False
    while not (whole or (limit and len(rows) >= limit)):
        try:
            page = _page(client, source.options["id"], len(rows), headers)
        except IngestError:
            if rows:
                log.info("%s: %d players are kept for the next run, which goes on from there.", source, len(rows))
                yield []
            raise
        rows += page
        whole = len(page) < PAGE
        if not whole and len(rows) % (PAGE * _PAGES_PER_STEP) == 0:
            log.info("%s: %d players so far", source, len(rows))
            yield []
    top = not whole or bool(limit and len(rows) > limit)
    url = _address(client, source.options["id"], None)
    with replies.reading(url):
        origin = list_origin(url, list_rows([Rank(*row) for row in rows[:limit]]))
    state.clear()
    yield [Fetched(source.pool or pool_name(source.name, top), source.name, origin, TOP if top else None)]


def pool_name(game: str, top: bool) -> str:
    """Return the default pool of a game's ranking list. `top` says that the list has only the best players."""
    return f"bga/top/{game}" if top else f"bga/{game}"


def _address(client: Client, game: int, start: int | None) -> str:
    return client.url("/gamepanel/gamepanel/getRanking.html", game=game, start=start, mode="elo")


def _page(client: Client, game: int, start: int, headers: dict[str, str]) -> list[Rank]:
    """Fetch the page of a ranking that begins after `start` players.

    If the site wants a visitor's token, as it has at times, one is read from the game list's page and kept in
    `headers`.
    """
    url = _address(client, game, start)
    with replies.reading(url):
        try:
            page = ranks(client.get(url, headers, _parse_data))
        except SiteError as error:
            if error.code != _TOKEN_WANTED:
                raise
            if not (token := re.search(rb"requestToken:\s*'(\w+)'", client.get(client.base + _GAME_LIST).body)):
                raise
            headers["X-Request-Token"] = token[1].decode()
            page = ranks(client.get(url, headers, _parse_data))
        if page and abs(page[0].position - start - 1) >= PAGE:
            raise replies.ShapeError(f"the page starts at rank {page[0].position}, not {start + 1}")
    return page


def _parse_data(reply: Reply) -> dict[str, Any]:
    try:
        return data_of(replies.parse_json(reply.body))
    except SiteError as error:
        if error.code in _DATABASE_SLOW:
            raise TransientError(str(error)) from None
        raise
