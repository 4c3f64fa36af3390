"""Board Game Arena's games, and the names that they go by."""

import logging
import re
from collections.abc import Iterable
from typing import NamedTuple

from ingest.errors import IngestError
from ingest.values.variants import letters

log = logging.getLogger(__name__)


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
    """The game with this short name, title or number, in that order."""
    games, wanted = list(games), letters(name)
    for field in ("name", "title", "id"):
        if found := [game for game in games if letters(str(getattr(game, field))) == wanted]:
            return found[0]
    return None


def game_of(name: str, games: Iterable[BgaGame]) -> str:
    """What a game's pools are named after: its title if it is of the study, else its short name."""
    if studied := find_game(name, STUDY_GAMES):
        return re.sub(r"\W+", "-", studied.title.lower().replace("'", ""))
    return found.name if (found := find_game(name, games)) else letters(name)


def named_game(game: str | None, name: str) -> str:
    """The game that the user named for the file `name`, which names none itself."""
    if not game:
        raise IngestError(f"{name} does not say which game it ranks. Name it with --game.")
    return game


def warn_if_frozen(game: BgaGame) -> None:
    """Say so if a game's list may be out of date."""
    if not game.ranked:
        log.warning("Board Game Arena has switched ranking off for %s, so its ratings may be frozen.", game.title)
