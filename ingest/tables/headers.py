"""What a header says: whose column it is, and what it holds.

`red_attack`, `Team 1 Player 2`, `HomeGoals` and `players[3].score` are all taken apart in one way.
"""

import collections
import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ingest.tables import vocabulary
from ingest.tables.vocabulary import FAMILIES, NAMING, POSITIONS, SCORING

_WORD_OF = {synonym: word for word, synonyms in vocabulary.SYNONYMS.items() for synonym in (word, *synonyms.split())}
_FAMILY_OF = {word: family for family, members in FAMILIES.items() for word in members}
_KNOWN = {*_WORD_OF, *vocabulary.NUMBERS, *_FAMILY_OF, *POSITIONS, "final"}
_LONGEST = 200  # characters of a header that are looked at


class Header(NamedTuple):
    """A header taken apart. In `Team 2 Player 1 Score` the `side` is 2, the `member` 1 and the `noun` score."""

    words: tuple[str, ...]
    family: str  # of the side's word: `number`, or one of FAMILIES. Empty if there is no side.
    side: str
    member: tuple[str, ...]
    noun: str  # name, score, place, rating, result, won or seat. Empty if the header has no noun, and `other` if odd.
    part: str  # the number of a set

    @property
    def may_name_players(self) -> bool:
        """Whether the header says nothing but whose column it is, or that it holds names."""
        return self.noun in ("", "name")


def spelling(header: str) -> str:
    """Return a header without case, spaces or signs."""
    return "".join(filter(str.isalnum, header[:_LONGEST].removesuffix(vocabulary.ESCAPED).casefold()))


@functools.lru_cache(4096)
def words(header: str) -> tuple[str, ...]:
    """Split a header into words and numbers, each in its one spelling."""
    text = "".join(sign for sign in unicodedata.normalize("NFKD", header[:_LONGEST]) if not unicodedata.combining(sign))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text).casefold()
    text = re.sub(r"(?<!\d)([1-9]|10)(st|nd|rd|th)(?![a-z])", lambda m: f" {vocabulary.ORDINALS[int(m[1]) - 1]} ", text)
    text = text.replace("_", " ")
    for phrase, word in vocabulary.PHRASES.items():
        text = re.sub(phrase, word, text)
    pieces = [piece for run in re.findall(r"[^\W\d]+|\d+", text) for piece in _pieces(run)]
    return tuple(_WORD_OF.get(piece) or vocabulary.NUMBERS.get(piece) or piece.lstrip("0") or "0" for piece in pieces)


def _pieces(run: str) -> list[str]:
    """Split a run of letters such as `hometeam` or `playerascore` into the known words that it is made of."""
    if run in _KNOWN or run in vocabulary.ABBREVIATIONS or len(run) > 30:
        return vocabulary.ABBREVIATIONS.get(run, run).split()
    for cut in range(len(run) - 1, 2, -1):
        head, rest = run[:cut], run[cut:]
        if head not in _KNOWN:
            continue
        if head in ("team", "player", "score") and rest[0] in "ab" and rest[1:] in (*_KNOWN, ""):
            return f"{head} {rest[0]} {rest[1:]}".split()
        if len(rest) > 1 and set(tail := _pieces(rest)) <= _KNOWN:
            return [head, *tail]
    return [run]


@functools.lru_cache(4096)
def parse(header: str, over_flags: bool = False, colour_initials: bool = False) -> Header:
    """Take a header apart.

    Over a column of yes and no (`over_flags`), `winner` asks whether somebody won, and names no side. A leading `w` or
    `l` is the winner or loser, unless the table has `colour_initials`: then `w` and `b` are White and Black.
    """
    tokens = list(words(header))
    path, bracket, key = header.rpartition("]")
    if bracket and key:  # the name of a list says nothing of what its objects hold
        tokens = [word for word in words(path) if _family(word) or word in ("team", "set")] + list(words(key))
    if len(tokens) > 1:
        initials = {"w": "white", "b": "black"} if colour_initials else {"w": "winner", "l": "loser"}
        tokens[0] = initials.get(tokens[0], tokens[0])
    part, tokens = _without_set(tokens)
    marks = [index for index, word in enumerate(tokens) if _family(word) and not (over_flags and word == "winner")]
    rest = {word for index, word in enumerate(tokens) if index not in marks} - vocabulary.FILLERS
    positions = sorted(rest & POSITIONS)
    if not marks:
        return Header(tuple(tokens), "", "", tuple(positions), _noun(rest), part)
    worded = [index for index in marks if _family(tokens[index]) not in ("number", "letter", "ordinal")]
    after_team = [index for index in marks if index and tokens[index - 1] == "team"]
    side = (worded or after_team or marks)[0]
    member = [tokens[index] for index in marks if index != side] + positions
    return Header(tuple(tokens), _family(tokens[side]), tokens[side], tuple(member), _noun(rest), part)


def _without_set(tokens: list[str]) -> tuple[str, list[str]]:
    """Return the number of the set that a header names, or `last` for a tie-break, and the header's other words."""
    for index, word in enumerate(tokens[:-1]):
        if word in ("set", "game", "s", "g") and tokens[index + 1].isdigit():
            return tokens[index + 1], tokens[:index] + tokens[index + 2 :]
    if vocabulary.DECIDERS.isdisjoint(tokens):
        return "", tokens
    return "last", [word for word in tokens if word not in {*vocabulary.DECIDERS, "super", "set"}]


def _family(word: str) -> str:
    return "number" if word.isdecimal() and len(word) < 4 else _FAMILY_OF.get(word, "")


def _noun(rest: set[str]) -> str:
    """Return what a column holds, from the words of its header that name no side."""
    about = rest - NAMING
    if not about:
        return "name" if rest else ""
    if about <= set(SCORING):
        return "score"
    if about in ({"seat"}, {"start", "place"}, {"seat", "order"}, {"turn", "order"}):
        return "seat"
    if about == {"winner"}:
        return "won"
    if about in ({"place"}, {"rating"}, {"result"}):
        return about.pop()
    return "other"


def seat_order(side: str) -> int:
    """Return where a side stands among those of its family."""
    return int(side) if side.isdecimal() else FAMILIES[_FAMILY_OF[side]].index(side)


def is_header_word(word: str) -> bool:
    """Return whether a word says what a column holds. Colours and the like do not, since they are surnames too."""
    if word in _FAMILY_OF:
        return word in ("winner", "loser", "home", "away")
    return word in vocabulary.SYNONYMS


def is_heading(cell: str) -> bool:
    """Return whether a cell reads like a header, and not like the data below one."""
    return len(words(cell)) < 5 and any(map(is_header_word, words(cell)))


def is_measure(header: str) -> bool:
    """Return whether a header says what its column holds, and so is no player's name."""
    tokens = [word for word in words(header) if not word.isdecimal()]
    if not 0 < len(tokens) < 5 or re.search(r"[%#/\[]", header):
        return True
    if spelling(header) in vocabulary.ALSO_NAMES:
        return False
    return spelling(header) in vocabulary.USUAL or any(
        word in vocabulary.MEASURES or is_header_word(word) for word in tokens
    )


def player_of(header: str) -> str:
    """Return the player whose column this is: Ann in `Ann`, `Ann score` and `scores.Ann`."""
    pieces = re.split(r"([\s_.:()]+)", header)  # words, and the separators between them
    while len(pieces) > 1 and set(words(pieces[-1])) <= {*SCORING, "place", "result"}:
        pieces = pieces[:-2]
    while len(pieces) > 1 and set(words(pieces[0])) <= {*SCORING, "place", "result", "player"}:
        pieces = pieces[2:]
    return "".join(pieces).removesuffix("'s")


def unique_names(header: Sequence[str]) -> list[str]:
    """Give each column a name of its own, as DuckDB would: `column0` for a blank header, `Score_1` for a repeat."""
    names: dict[str, str] = {}
    repeats: collections.Counter[str] = collections.Counter()
    for column, cell in enumerate(header):
        name = base = cell or f"column{column}"
        while name.lower() in names:
            repeats[base] += 1
            name = f"{base}_{repeats[base]}"
        names[name.lower()] = name
    return list(names.values())


def columns_named(wanted: str, names: Sequence[str]) -> list[int]:
    """Return the column that a user names, or the columns in `A+B`. Return none unless all of them exist."""
    if wanted in names:
        return [names.index(wanted)]
    if "+" in wanted.strip("+"):
        pieces = [columns_named(piece.strip(), names) for piece in wanted.split("+")]
        return [column for piece in pieces for column in piece] if all(pieces) else []
    if "+" in wanted or not spelling(wanted):
        return []
    return [column for column, name in enumerate(names) if spelling(name) == spelling(wanted)][:1]


def quoted_list(header: Sequence[str], most: int = 12) -> str:
    """List the first headers for a message."""
    text = ", ".join(repr(cell[:30]) for cell in header[:most])
    return f"{text}, ..." if len(header) > most else text
