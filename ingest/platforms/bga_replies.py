"""What Board Game Arena's pages receive: ranking pages, finished tables and the game list."""

import json
import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from bs4 import BeautifulSoup

from ingest.errors import IngestError
from ingest.platforms.records import Match, Side, event
from ingest.platforms.replies import ShapeError, as_count, as_number, count, moment, need, optional
from ingest.platforms.selection import letters

log = logging.getLogger(__name__)

OFFSET = 1300  # the site shows a rating less this


class Game(NamedTuple):
    """A row of the game list. `name` is the one in the site's addresses."""

    id: int
    name: str
    title: str
    games_played: int | None = None
    ranked: bool = True


# The 23 games of Van Agt et al. (2021), as listed in August 2026.
STUDY_GAMES = (
    Game(53, "backgammon", "Backgammon"),
    Game(74, "checkers", "Checkers"),
    Game(81, "chess", "Chess", ranked=False),
    Game(1186, "connectfour", "Connect Four"),
    Game(1220, "connectsix", "Connect6"),
    Game(1081, "classicgo", "Go"),
    Game(28, "gomoku", "Gomoku", ranked=False),
    Game(1403, "gopher", "Gopher"),
    Game(1007, "hex", "Hex"),
    Game(1010, "kalah", "Kalah"),
    Game(1091, "linesofaction", "Lines of Action"),
    Game(1087, "ninemensmorris", "Nine Men's Morris"),
    Game(63, "pylos", "Pylos"),
    Game(1235, "quantik", "Quantik"),
    Game(39, "quarto", "Quarto"),
    Game(43, "quoridor", "Quoridor"),
    Game(35, "reversi", "Reversi"),
    Game(1196, "santorini", "Santorini"),
    Game(54, "senet", "Senet"),
    Game(1306, "squadro", "Squadro"),
    Game(1088, "tablut", "Tablut"),
    Game(1031, "xiangqi", "Xiangqi"),
    Game(49, "yatzy", "Yahtzee"),
)


class Rank(NamedTuple):
    """A row of a ranking list, with the rating as the site shows it but unrounded."""

    id: str
    name: str
    rating: float
    games: int
    position: int


class RefusalError(ShapeError):
    """An error inside a reply, which may come with HTTP 200."""

    def __init__(self, code: object, text: object) -> None:
        super().__init__(f"the site reports error {str(code)[:20]}: {str(text)[:200]!r}")
        self.code = str(code)


def find_game(name: str, games: Iterable[Game]) -> Game | None:
    """The game with this short name, title or number, in that order."""
    games, wanted = list(games), letters(name)
    for field in ("name", "title", "id"):
        if found := [game for game in games if letters(str(getattr(game, field))) == wanted]:
            return found[0]
    return None


def game_of(name: str, games: Iterable[Game]) -> str:
    """What a game's pools are named after: its title if it is of the study, else its short name."""
    if studied := find_game(name, STUDY_GAMES):
        return re.sub(r"\W+", "-", studied.title.lower().replace("'", ""))
    return found.name if (found := find_game(name, games)) else letters(name)


def named_game(game: str | None, name: str) -> str:
    """The game that the user named for the file `name`, which names none itself."""
    if not game:
        raise IngestError(f"{name} does not say which game it ranks. Name it with --game.")
    return game


def warn_if_frozen(game: Game) -> None:
    """Say so if a game's list may be out of date."""
    if not game.ranked:
        log.warning("Board Game Arena has switched ranking off for %s, so its ratings may be frozen.", game.title)


def data_of(reply: dict[str, Any]) -> dict[str, Any]:
    """What a successful reply holds. A failure's status is the text "0"."""
    if count(reply, "status") != 1:
        raise RefusalError(reply.get("code"), reply.get("error"))
    return need(reply, "data", dict)


def ranks(data: dict[str, Any]) -> list[Rank]:
    """The rows of one page of a ranking."""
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
    """Player, rating and games. Players met twice, as the list moves under the pages, keep their first row."""
    first = {row.id: row for row in reversed(rows)}
    return [(first[row.id].name, first[row.id].rating, first[row.id].games) for row in rows]


def tables(data: dict[str, Any]) -> list[Match]:
    """A page of a player's finished tables. `game` is the site's short name."""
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
    sides = [
        Side(
            player, 1 + sum(other < place for other in ranked), score=as_number(scores[i], "scores") if scored else None
        )
        for i, (player, place) in enumerate(zip(players, ranked, strict=True))
    ]
    return match._replace(sides=sides, event=event(not count(table, "unranked"), "game"))


def game_list(page: bytes) -> list[Game]:
    """The games in the script of the page /gamelist."""
    if b"globalUserInfos" in page:
        for script in BeautifulSoup(page, "html.parser").find_all("script"):
            if found := re.search(r"globalUserInfos\s*=\s*(?=\{)", text := script.get_text()):
                try:
                    infos, _ = json.JSONDecoder().raw_decode(text, found.end())
                except (ValueError, RecursionError):
                    raise ShapeError("the game list is damaged or cut off") from None
                if games := [listed_game(row) for row in need(infos, "game_list", list)]:
                    return games
    raise ShapeError("the page holds no game list")


def listed_game(row: Any) -> Game:
    """One row of the game list, from JSON or as text from a table."""
    name = need(row, "name", str)
    played = row.get("games_played")
    return Game(
        count(row, "id"),
        name,
        optional(row, "display_name_en", str) or name,
        None if played in (None, "") else as_count(played, "games_played", 2**53),
        str(row.get("is_ranking_disabled")).lower() not in ("true", "1"),
    )
