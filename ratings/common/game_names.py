"""Game names: one spelling for each game, whichever a user or a platform chose.

`games.csv` fixes the names of the games that the product knows. Any other game keeps the spelling under which a
database first stored it, and later spellings are matched to that one by their `game_key`.
"""

import csv
import functools
import re
import unicodedata
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from simulate import specs

_CACHED_NAMES = 100_000  # every load goes through all the stored names
_DROPPED_MARKS = re.compile("['\"\u2018\u2019\u201c\u201d!?™®]")
_WORD_BREAKS = re.compile(r"(?:[\s_:\u2013\u2014-]|,(?!\d))+")
_SUBTITLE = re.compile(r"\s[^=]*")  # what follows the colon of a title, as opposed to options
_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\W_]+(?=\d)")


class GameNames:
    """Gives all spellings of a game one name: the one in `games.csv`, or else the first that it has met."""

    def __init__(self, spellings: Iterable[str] = ()) -> None:
        self._by_key: dict[str, str] = {}
        for spelling in spellings:
            self.name_of(spelling)

    def name_of(self, spelling: str) -> str:
        """Return the name for a spelling. If the game is new, this spelling settles its name."""
        return self._by_key.setdefault(game_key(spelling), game_name(spelling))


def shipped_table(name: str) -> list[dict[str, str]]:
    """Read the rows of a CSV file that ships with the package."""
    text = resources.files("ratings_data").joinpath(name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


@functools.lru_cache(maxsize=_CACHED_NAMES)
def game_name(text: str) -> str:
    """Return the product's name for a game: `Othello` is `reversi`, and an unknown `Table Tennis` is `table-tennis`.

    Options after a colon are kept as they are, but a subtitle, as in `Heat: Pedal to the Metal`, is part of the name.
    A game file goes by its name without its folder.
    """
    file = specs.game_file(text)
    if file is not None:
        path, options = file
        return f"{Path(path).name}:{options}".removesuffix(":")
    name, colon, options = text.strip().partition(":")
    if name.lower().startswith(specs.OPENSPIEL):
        return name.lower() + colon + options
    if _SUBTITLE.fullmatch(options):
        return _name_of_title(text)
    return _name_of_title(name) + colon + options


@functools.lru_cache(maxsize=_CACHED_NAMES)
def game_key(text: str) -> str:
    """Return a text that is equal for all spellings of one game, such as `Sea Salt & Paper` and `seasaltpaper`."""
    full_name = game_name(text)
    if specs.game_file(full_name) or full_name.startswith(specs.OPENSPIEL):
        return full_name
    name, colon, options = full_name.partition(":")
    return _letters_and_digits(name) + colon + options


def is_known(title: str) -> bool:
    """Return whether `games.csv` lists a game under this name or alias."""
    return _letters_and_digits(title) in _games_by_alias()


def _name_of_title(title: str) -> str:
    """Look a title up among the known games. Write an unknown one in lower case, with hyphens between its words."""
    lower_case = unicodedata.normalize("NFC", title).strip().lower()
    hyphenated = _WORD_BREAKS.sub("-", _DROPPED_MARKS.sub("", lower_case)).strip("-") or lower_case
    return _games_by_alias().get(_letters_and_digits(hyphenated), hyphenated)


def _letters_and_digits(name: str) -> str:
    """Remove a name's case, accents, spaces and punctuation. Numbers stay apart, so `chess 1+0` is not `chess 10`."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    pieces = [
        "".join(character for character in piece if unicodedata.category(character)[0] in "LMN")
        for piece in _BETWEEN_DIGITS.split(bare)
    ]
    return "-".join(pieces) or name


@functools.cache
def _games_by_alias() -> dict[str, str]:
    """Map the letters and digits of every known name and alias to the product's name for the game."""
    games = {}
    for row in shipped_table("games.csv"):
        for alias in (row["game"], *row["aliases"].split("|")):
            if alias:
                games[_letters_and_digits(alias)] = row["game"]
    return games
