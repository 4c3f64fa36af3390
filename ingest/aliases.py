"""Other spellings of players' names: reading those that a user lists, and suggesting likely ones."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from ingest.errors import IngestError
from ingest.files import opened
from ingest.formats.csv import Delimited
from ingest.io.streams import Stream, unpacked
from ingest.io.text import Text
from ingest.values.players import tidy_names
from ingest.values.variants import letters

_HEADERS = (("alias", "player"), ("alias", "name"), ("former", "current"), ("from", "to"), ("old", "new"))


def read_aliases(path: Path, encoding: str | None = None) -> list[tuple[str, str]]:
    """Read the pairs in a CSV file with the columns `alias` and `player`."""
    with opened(path.expanduser()) as file:
        text = Text(unpacked(Stream(file, str(path))), encoding)
        grid = Delimited(text).under(lambda row: bool(_alias_columns(row)))
        if grid is None:
            raise IngestError(f"{path} needs the header alias,player and then a spelling and its player on each line.")
        pairs = []
        for columns, records, overlong, short in grid.chunks:
            aliases, players = (columns[index].to_pylist() for index in _alias_columns(grid.header))
            for row, (alias, player) in enumerate(zip(aliases, players, strict=True)):
                too_long = overlong is not None and overlong[row]
                # A line that lacks its player must not pass for one whose player is nobody.
                lacks_player = short is not None and short[row] and alias.strip()
                if too_long or lacks_player:
                    raise IngestError(
                        f"{path} line {records[row]} does not fit the header. Give each line a spelling and its "
                        "player, and put names with commas in quotes."
                    )
                pairs.append((alias, player))
    return pairs


def _alias_columns(header: list[str]) -> list[int]:
    """Return the positions of the alias and the player in a header, or an empty list if it lacks them."""
    words = [letters(cell) for cell in header]
    for pair in _HEADERS:
        if set(pair) <= set(words):
            return [words.index(word) for word in pair]
    return []


def resolved(pairs: list[tuple[str, str]]) -> Mapping[str, str]:
    """Map each alias to its final name, through any chain of aliases.

    An alias of itself is kept, since it tells a load to leave that spelling alone.
    """
    names = tidy_names(pa.array([name for pair in pairs for name in pair], pa.string())).to_pylist()
    direct: dict[str, str] = {}
    own_aliases = {}
    for alias, player in zip(names[::2], names[1::2], strict=True):
        if not alias:
            continue
        if alias == player:
            own_aliases[alias] = alias
        elif direct.setdefault(alias, player) != player:
            raise IngestError(f"'{alias}' is an alias of both '{direct[alias]}' and '{player}'. Keep one.")
    final: dict[str, str] = {}
    for alias in direct:
        chain = set()
        name = alias
        while name in direct and name not in final:
            if name in chain:
                raise IngestError(f"the aliases of '{alias}' run in a circle. Let one spelling be the player's name.")
            chain.add(name)
            name = direct[name]
        final |= dict.fromkeys(chain, final.get(name, name))  # so that no chain is followed twice
    return own_aliases | {alias: final[alias] for alias in direct}


def likely_pairs(players: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield pairs of names that may be one player's, the surest first, each as a later and an earlier name.

    The two differ in case, accents, signs or the order of words; or by a typo of one letter; or one is short for the
    other and for no third. Names with different digits are never paired.
    """
    names = [_words(player) for player in players]
    pairs = itertools.chain(
        _pairs_sharing_a_key(names, _order_keys), _pairs_sharing_a_key(names, _typo_keys), _abbreviated_pairs(names)
    )
    for later, earlier in pairs:
        yield players[later], players[earlier]


def _pairs_sharing_a_key(names: list[list[str]], keys: Callable[[list[str]], set[str]]) -> Iterator[tuple[int, int]]:
    """Yield the position of each name with that of an earlier one that has the same digits and one of its keys."""
    first_with_key: dict[object, int] = {}
    for index, name in enumerate(names):
        digits = re.findall(r"\d+", " ".join(name))
        earlier = {first_with_key.setdefault((key, *digits), index) for key in keys(name) if key}
        for other in sorted(earlier - {index}):
            if not _differ_in_an_initial(name, names[other]):
                yield index, other


def _abbreviated_pairs(names: list[list[str]]) -> Iterator[tuple[int, int]]:
    """Yield the later and the earlier position of two names, one of which is short for the other and for no third."""
    full_names_of = collections.defaultdict(set)
    for index, name in enumerate(names):
        for short_form in _short_forms(name):
            full_names_of[short_form].add(index)
    for index, name in enumerate(names):
        candidates = full_names_of[tuple(sorted(name))]
        if len({tuple(sorted(names[other])) for other in candidates}) == 1:
            earlier, later = sorted((index, min(candidates)))
            yield later, earlier


def _words(name: str) -> list[str]:
    """Split a name into words and numbers, in lower case and without accents."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", name[:100]) if not unicodedata.combining(sign))
    return re.findall(r"\d+|[^\W\d_]+", plain.casefold())


def _order_keys(words: list[str]) -> set[str]:
    """Return keys that two names share if they differ only in the order or the spacing of their words."""
    return {"".join(sorted(words)), "".join(words)}


def _typo_keys(words: list[str]) -> set[str]:
    """Return a name, and that name without each one of its letters. Two names one typo apart share one of these."""
    name = " ".join(words)
    if len(name) <= 3:
        return set()
    return {name[:index] + name[index + 1 :] for index in range(len(name) + 1)}


def _differ_in_an_initial(one: list[str], other: list[str]) -> bool:
    """Return whether two names differ only in very short words, as `Reed A` and `Reed B` do."""
    differing = set(one) ^ set(other)
    return bool(differing) and "".join(one) != "".join(other) and max(map(len, differing)) <= 2


def _short_forms(words: list[str]) -> Iterator[tuple[str, ...]]:
    """Yield each word of a full name, alone and with the initial of another word."""
    if len(words) < 2 or re.search(r"\d", "".join(words)):
        return
    for word in words:
        if len(word) > 2:
            yield (word,)
            yield from (tuple(sorted((word, other[0]))) for other in words if other != word and len(other) > 1)
