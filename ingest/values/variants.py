"""The names that this project gives to the variants of Lichess and its forks."""

import functools
import unicodedata

CHESS_VARIANTS = {
    **{name: name for name in ("chess960", "crazyhouse", "antichess", "atomic", "horde")},
    **{"kingOfTheHill": "king-of-the-hill", "racingKings": "racing-kings", "threeCheck": "three-check"},
}
DRAUGHTS = {
    **{name: f"{name}-draughts" for name in ("frisian", "breakthrough", "russian", "brazilian")},
    **{name: name for name in ("frysk", "antidraughts")},
}
PLAYSTRATEGY = {
    **CHESS_VARIANTS,
    **DRAUGHTS,
    **{name: f"{name}-draughts" for name in ("international", "portuguese", "pool")},
    **{name: name for name in ("backgammon", "nackgammon", "flipello10", "antiflipello", "octagonflipello", "dameo")},
    **{name: name for name in ("oware", "togyzkumalak", "bestemshe", "shogi", "minishogi", "xiangqi", "minixiangqi")},
    **{name: name for name in ("amazons", "abalone", "grandabalone")},
    **{"english": "checkers", "flipello": "reversi", "hyper": "hypergammon", "monster": "monster-chess"},
    **{"go9x9": "go-9x9", "go13x13": "go-13x13", "go19x19": "go"},
    **{"linesOfAction": "lines-of-action", "scrambledEggs": "scrambled-eggs"},
    **{"breakthroughtroyka": "breakthrough", "minibreakthroughtroyka": "mini-breakthrough"},
    **{"fiveCheck": "five-check", "noCastling": "no-castling-chess"},
}
DICE_START = ("backgammon", "nackgammon", "hypergammon")  # the first side need not move first
# Where PlayStrategy's files call a variant otherwise than its addresses do.
_TITLES = {
    **dict.fromkeys(("standard", "chess"), "chess"),
    "fromposition": "chess-from-position",
    **{"othello": "reversi", "grandothello": "flipello10", "americanenglish": "checkers"},
    **{"antiothello": "antiflipello", "octagonothello": "octagonflipello"},
    **{"breakthrough": "breakthrough", "minibreakthrough": "mini-breakthrough", "brkthru": "breakthrough-draughts"},
}


@functools.lru_cache(maxsize=10_000)
def letters(name: str) -> str:
    """Reduce a name to its lower-case letters and digits, so that `King of the Hill` equals `kingOfTheHill`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).lower()))


def playstrategy_game(title: str) -> str:
    """Return the game that has this title in PlayStrategy's files, or the title itself if it is unknown."""
    games = {letters(key): game for key, game in PLAYSTRATEGY.items()} | _TITLES
    return games.get(letters(title), title)
