"""Finding several names in one cell: `Ann & Bob` may be two partners, and `Marsh & Dale United` one club."""

import collections
import re

from ingest.values.spellings import folded

PARTNERS = "\x1f"  # stands between the members of a side, from the reading of a cell until the match is built
# In the order in which they are tried. The comma comes last, since it also stands in `Lee, Ann / Kim, Bob`.
_JOINS = (r"[&/+;|]|\s(?:and|und|et|y|e|en|och|with)\s", r"\s-\s", r"[,&/+;|]|\sand\s")
JOINED = "|".join(_JOINS)
LISTED = _JOINS[-1]
VERSUS = r"\s(?:vs?\.?|VS|Vs\.?|versus|[-\u2013])\s"
AHEAD = "[>=]"
ENOUGH = 3000  # different cells, after which a table that has shown no teams has none


def parts(cell: str, join: str = LISTED) -> list[str]:
    """Split a cell into names at the pattern `join`. The cell may be written as a list: `['Ann', 'Bob']`."""
    quotes = ""
    if cell.startswith("[") and cell.endswith("]"):
        cell = cell[1:-1]
        quotes = "'\""
    names = [piece.strip().strip(quotes) for piece in re.split(f"{join}|{PARTNERS}", cell)]
    return [name for name in names if name]


class Teams:
    """Learns from the cells of one table whether they join several names, and by which pattern."""

    def __init__(self) -> None:
        self.join: str | None = None
        self.ruled_out = False  # whether enough cells have been seen to say that the table has no teams
        self.doubt = ""  # one of many cells that look like partners, but are taken whole
        self._pairings: dict[str, set[frozenset[str]]] = collections.defaultdict(set)  # the sides of each name
        self._mostly_teams = False

    def learn(self, cells: list[str]) -> None:
        """Take in more distinct cells of the table."""
        if not self.join:
            self._find_join(cells[:ENOUGH])
        if self.join:
            sides = _sides(cells, self.join)
            _add_pairings(self._pairings, sides)
            self._mostly_teams = 2 * sum(len(side) > 1 for side in sides) > len(sides)

    def _find_join(self, cells: list[str]) -> None:
        """Find a pattern that splits cells into names, many of which also occur alone or with other partners."""
        for join in _JOINS:
            sides = _sides(cells, join)
            pairings: dict[str, set[frozenset[str]]] = collections.defaultdict(set)
            _add_pairings(pairings, sides)
            joined = [side for side in sides if len(side) > 1]
            mixing = [side for side in joined if all(len(pairings[name]) > 1 for name in side)]
            if len(mixing) >= max(2, 0.4 * len(joined)) and _are_people(joined, sides, join):
                self.join = join
                self.doubt = ""
                return
        self.ruled_out = len(cells) == ENOUGH
        paired = [cell for cell in cells if len(parts(cell, _JOINS[0])) > 1]
        if 2 * len(paired) > len(cells):
            self.doubt = paired[0]

    def __call__(self, cell: str) -> str:
        """Return a cell with `PARTNERS` between its names. Among lone players, names never seen apart stay whole."""
        if not self.join:
            return cell
        names = parts(cell, self.join)
        if self._mostly_teams or any(len(self._pairings[folded(name)]) > 1 for name in names):
            return PARTNERS.join(names)
        return cell


def _sides(cells: list[str], join: str) -> set[tuple[str, ...]]:
    return {tuple(map(folded, parts(cell, join))) for cell in cells}


def _add_pairings(pairings: dict[str, set[frozenset[str]]], sides: set[tuple[str, ...]]) -> None:
    for side in sides:
        for name in side:
            pairings[name].add(frozenset(side))


def _are_people(joined: list[tuple[str, ...]], sides: set[tuple[str, ...]], join: str) -> bool:
    """Return whether the parts of joined cells are people, and not the parts of one name.

    Surnames and first names recur too, as do the clubs in `Oakford - A`, but each keeps to its position in the cell.
    """
    if join == _JOINS[0]:
        return not all(len(side[-1]) < 3 < len(side[0]) for side in joined)
    first = {side[0] for side in joined}
    elsewhere = {side[-1] for side in sides}
    return len(first & elsewhere) >= 0.3 * len(first)
