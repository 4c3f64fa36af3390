"""Game names: one spelling for each game, whichever a user or a platform chose."""

import csv
import functools
import re
import unicodedata
from importlib import resources
from pathlib import Path

from simulate import specs


def shipped_table(name: str) -> list[dict[str, str]]:
    """The rows of a CSV file that ships with the package."""
    text = resources.files("ratings_data").joinpath(name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def game_name(text: str) -> str:
    """The product's name for a game: `Othello` is `reversi`, and a game it does not know is put in lower case.

    Options after a colon are kept as they are. A game file goes by its name without its folder.
    """
    if file := specs.game_file(text):
        return f"{Path(file[0]).name}:{file[1]}".removesuffix(":")
    name, colon, options = text.strip().partition(":")
    if name.lower().startswith(specs.OPENSPIEL):
        return name.lower() + colon + options
    return _aliases().get(_letters(name), re.sub(r"[\s_]+", "-", name.strip().lower())) + colon + options


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@functools.cache
def _aliases() -> dict[str, str]:
    return {
        _letters(alias): row["game"]
        for row in shipped_table("games.csv")
        for alias in (row["game"], *row["aliases"].split("|"))
        if alias
    }
