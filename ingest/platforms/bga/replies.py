"""What Board Game Arena's pages receive: ranking pages, finished tables and the game list."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from bs4 import BeautifulSoup

from ingest.platforms.bga.games import BgaGame
from ingest.web.records import Match, Side, event
from ingest.web.replies import ShapeError, as_count, as_number, count, moment, need, optional

OFFSET = 1300  # the site shows a rating less this


class Rank(NamedTuple):
    """A row of a ranking list, with the rating as the site shows it but unrounded."""

    id: str
    name: str
    rating: float
    games: int
    position: int


class SiteError(ShapeError):
    """An error that the site reports inside a reply, which may come with HTTP 200."""

    def __init__(self, code: object, text: object) -> None:
        super().__init__(f"the site reports error {str(code)[:20]}: {str(text)[:200]!r}")
        self.code = str(code)


def data_of(reply: dict[str, Any]) -> dict[str, Any]:
    """Return the data of a successful reply, or raise `SiteError`. A failure's status is the text "0"."""
    if count(reply, "status") != 1:
        raise SiteError(reply.get("code"), reply.get("error"))
    return need(reply, "data", dict)


def ranks(data: dict[str, Any]) -> list[Rank]:
    """Parse the rows of one page of a ranking."""
    rows = need(data, "ranks", list)
    if any(isinstance(row, dict) and "arena" in row and "ranking" not in row for row in rows):
        raise ShapeError("this is an Arena season's list, whose points are not ratings; use the list with mode=elo")
    return [
        Rank(
            str(count(row, "id", 2**53)),
            need(row, "name", str),
            round(as_number(need(row, "ranking", object), "ranking") - OFFSET, 6),
            count(row, "nbr_game"),
            count(row, "rank_no"),
        )
        for row in rows
    ]


def list_rows(rows: Sequence[Rank]) -> list[tuple[str, float, int]]:
    """Return each row's player, rating and games.

    A player who is met twice, as the list moves under the pages, keeps the figures of the first row.
    """
    first = {row.id: row for row in reversed(rows)}
    return [(first[row.id].name, first[row.id].rating, first[row.id].games) for row in rows]


def tables(data: dict[str, Any]) -> list[Match]:
    """Parse a page of a player's finished tables. Each match's `game` is the site's short name."""
    return [_match(table) for table in need(data, "tables", list)]


def _match(table: Any) -> Match:
    match = Match(need(table, "game_name", str), f"bga/{count(table, 'table_id', 2**53)}", moment(table, "end"))
    if not count(table, "normalend"):
        return match._replace(fault="abandoned")
    players, places, scores = ((optional(table, key, str) or "").split(",") for key in ("players", "ranks", "scores"))
    if len(places) != len(players) or not all(places):
        return match._replace(fault="no result")
    ranked = [as_count(place, "ranks", 1000) for place in places]
    if not all(ranked):
        return match._replace(fault="no result")
    scored = len(scores) == len(players) and all(scores) and not count(table, "concede")
    sides = []
    for index, (player, rank) in enumerate(zip(players, ranked, strict=True)):
        place = 1 + sum(other < rank for other in ranked)
        sides.append(Side(player, place, score=as_number(scores[index], "scores") if scored else None))
    return match._replace(sides=sides, event=event(not count(table, "unranked"), "game"))


def game_list(page: bytes) -> list[BgaGame]:
    """Parse the games in the script of the page /gamelist."""
    if b"globalUserInfos" in page:
        for script in BeautifulSoup(page, "html.parser").find_all("script"):
            text = script.get_text()
            if assignment := re.search(r"globalUserInfos\s*=\s*(?=\{)", text):
                try:
                    infos, _ = json.JSONDecoder().raw_decode(text, assignment.end())
                except (ValueError, RecursionError):
                    raise ShapeError("the game list is damaged or cut off") from None
                if games := [parse_game(row) for row in need(infos, "game_list", list)]:
                    return games
    raise ShapeError("the page holds no game list")


def parse_game(row: Any) -> BgaGame:
    """Parse one row of the game list, from JSON or as text from a table."""
    name = need(row, "name", str)
    played = row.get("games_played")
    return BgaGame(
        count(row, "id"),
        name,
        optional(row, "display_name_en", str) or name,
        None if played in (None, "") else as_count(played, "games_played", 2**53),
        str(row.get("is_ranking_disabled")).lower() not in ("true", "1"),
    )
