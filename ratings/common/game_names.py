"""Game names: one spelling for each game, whichever a user or a platform chose."""

import csv
import functools
import re
import unicodedata
from importlib import resources
from pathlib import Path

from simulate import specs


def shipped_table(name: str) -> list[dict[str, str]]:
    """Read the rows of a CSV file that ships with the package."""
    text = resources.files("ratings_data").joinpath(name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def game_name(text: str) -> str:
    """Return the product's name for a game: `Othello` is `reversi`, and an unknown `Table Tennis` is `table-tennis`.

    Options after a colon are kept as they are. A game file goes by its name without its folder.
    """
    file = specs.game_file(text)
    if file is not None:
        path, options = file
        return f"{Path(path).name}:{options}".removesuffix(":")
    name, colon, options = text.strip().partition(":")
    if name.lower().startswith(specs.OPENSPIEL):
        name = name.lower()
    else:
        hyphenated = re.sub(r"[\s_]+", "-", name.strip().lower())
        name = _games_by_alias().get(_lookup_key(name), hyphenated)
    return name + colon + options


def _lookup_key(name: str) -> str:
    """Reduce a name to its letters and digits, without case or accents, so that all its spellings compare equal."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@functools.cache
def _games_by_alias() -> dict[str, str]:
    """Map the lookup key of every known name and alias to the product's name for the game."""
    games = {}
    for row in shipped_table("games.csv"):
        for alias in (row["game"], *row["aliases"].split("|")):
            if alias:
                games[_lookup_key(alias)] = row["game"]
    return games
