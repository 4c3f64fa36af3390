"""Board Game Arena's games, and the names that they go by."""

import logging
import re
from collections.abc import Iterable
from typing import NamedTuple

from ingest.errors import IngestError
from ingest.values.variants import letters

log = logging.getLogger(__name__)

# What a file's name may hold beside its game.
_LIST_WORDS = "leaderboards?|rankings?|ratings?|ladder|elo"
_FILLER_WORDS = r"bga|boardgamearena|full|list|export|players|(?:top|page|part)\d+"
_DATE = r"\d\d[-_.]\d\d[-_.]20\d\d|20\d\d(?:[-_.]?\d\d){0,2}|\(\d+\)"  # or the number of a repeated download


class BgaGame(NamedTuple):
    """A row of the game list. `name` is the one in the site's addresses."""

    id: int
    name: str
    title: str
    games_played: int | None = None
    ranked: bool = True


# The 23 games of Van Agt et al. (2021), as listed in August 2026.
STUDY_GAMES = (
    BgaGame(53, "backgammon", "Backgammon"),
    BgaGame(74, "checkers", "Checkers"),
    BgaGame(81, "chess", "Chess", ranked=False),
    BgaGame(1186, "connectfour", "Connect Four"),
    BgaGame(1220, "connectsix", "Connect6"),
    BgaGame(1081, "classicgo", "Go"),
    BgaGame(28, "gomoku", "Gomoku", ranked=False),
    BgaGame(1403, "gopher", "Gopher"),
    BgaGame(1007, "hex", "Hex"),
    BgaGame(1010, "kalah", "Kalah"),
    BgaGame(1091, "linesofaction", "Lines of Action"),
    BgaGame(1087, "ninemensmorris", "Nine Men's Morris"),
    BgaGame(63, "pylos", "Pylos"),
    BgaGame(1235, "quantik", "Quantik"),
    BgaGame(39, "quarto", "Quarto"),
    BgaGame(43, "quoridor", "Quoridor"),
    BgaGame(35, "reversi", "Reversi"),
    BgaGame(1196, "santorini", "Santorini"),
    BgaGame(54, "senet", "Senet"),
    BgaGame(1306, "squadro", "Squadro"),
    BgaGame(1088, "tablut", "Tablut"),
    BgaGame(1031, "xiangqi", "Xiangqi"),
    BgaGame(49, "yatzy", "Yahtzee"),
)


def find_game(name: str, games: Iterable[BgaGame]) -> BgaGame | None:
    """Return the game that has `name` as its short name, or else as its title, or else as its number."""
    games = list(games)
    for field in ("name", "title", "id"):
        for game in games:
            if letters(str(getattr(game, field))) == letters(name):
                return game
    return None


def game_of(name: str, games: Iterable[BgaGame]) -> str:
    """Return the name for a game's pools: its title if it is one of the study's games, and else its short name."""
    if studied := find_game(name, STUDY_GAMES):
        return re.sub(r"\W+", "-", studied.title.lower().replace("'", ""))
    game = find_game(name, games)
    return game.name if game else letters(name)


def game_in_file_name(file_name: str, games: Iterable[BgaGame]) -> str | None:
    """Return the game that a list's file is named after, as in `ArkNova_full_leaderboard_14_01_2024.csv`.

    A name counts if it is a known game's, or stands beside a word such as `leaderboard`. Otherwise return None.
    """
    stem = re.sub(r"(\.[A-Za-z]\w{1,6})+$", "", file_name)
    words = re.findall(r"[^\W_]+", re.sub(_DATE, " ", stem).lower())
    name = "".join(word for word in words if not re.fullmatch(f"{_LIST_WORDS}|{_FILLER_WORDS}", word))
    games = [*STUDY_GAMES, *games]
    names_a_list = any(re.fullmatch(_LIST_WORDS, word) for word in words)
    if name and not name.isdecimal() and (names_a_list or find_game(name, games)):
        return game_of(name, games)
    return None


def named_game(game: str | None, name: str) -> str:
    """Return the game that the user named for the file `name`, which names none itself, or ask for it."""
    if not game:
        raise IngestError(f"{name} does not say which game it ranks. Name it with --game.")
    return game


def warn_if_frozen(game: BgaGame) -> None:
    """Warn if the site has switched a game's ranking off, so that its list may be out of date."""
    if not game.ranked:
        log.warning("Board Game Arena has switched ranking off for %s, so its ratings may be frozen.", game.title)
