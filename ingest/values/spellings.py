"""Names that differ only in letter case or spaces are one player, under the first spelling."""

import logging
import re
from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Layout

log = logging.getLogger(__name__)

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_ID_HEADER = re.compile(
    r"(?i:(^|[\W_\d]|player|user|team|winner|loser|white|black|home|away)u?id([\W_]*[12ab])?$)|[a-z]I[dD]$"
)


def folded(name: str) -> str:
    """Return a key that is equal for names that differ only in letter case, spaces or invisible characters."""
    if not name.isascii():
        name = _INVISIBLE.sub("", name)
    return " ".join(name.casefold().split())


def has_ids(layout: Layout) -> bool:
    """Return whether a file's players are ids, in which letter case matters.

    A file whose matches have ids comes from a platform or an export, so its players count as ids too.
    """
    headers = (layout.columns[role][0] for role in ("player", "player1", "winner") if role in layout.columns)
    return "id" in layout.columns or any(map(_ID_HEADER.search, headers))


class Spellings:
    """Gives each name in a pool the spelling with which it first came.

    `held` are the pool's stored names, oldest first. They stay as they are, even where two differ only in case, because
    the ids of stored matches rest on them. Any other name takes the spelling of a held name, or else of a `preferred`
    one, or else of one in `aliases`.
    """

    def __init__(self, held: Iterable[str], preferred: Iterable[str], aliases: Mapping[str, str]) -> None:
        self.exact = False  # whether the names now coming are ids, which are never respelled
        kept_apart = [alias for alias, player in aliases.items() if alias == player]
        self._held = dict.fromkeys((*held, *kept_apart))
        self._first: dict[str, str] = {}  # by folded name
        for player in (*self._held, *preferred, *aliases.values()):
            self._first.setdefault(folded(player), player)
        for alias, player in aliases.items():
            self._first.setdefault(folded(alias), player)
        self._respelled: dict[str, str] = {}
        self._previous_names = pa.array([], pa.string())

    def __call__(self, names: pa.Array) -> pa.Array:
        """Return `names`, which are distinct and in order of appearance, each in its first spelling."""
        if self.exact:
            return names
        unseen = names.filter(pc.invert(pc.is_in(names, self._previous_names)))  # keeps the loop below short
        self._previous_names = names
        for name in unseen.to_numpy(zero_copy_only=False).tolist():
            if name not in self._held:
                first = self._first.setdefault(folded(name), name)
                if first != name:
                    self._respelled[name] = first
        if not self._respelled:
            return names
        positions = pc.index_in(names, pa.array(list(self._respelled)))
        return pc.coalesce(pa.array(list(self._respelled.values())).take(positions), names)

    def report(self) -> None:
        """Warn of the spellings that were taken for one player."""
        changes = [f"{name!r} as {first!r}" for name, first in self._respelled.items() if first]
        if not changes:
            return
        examples = ", ".join(changes[:3])
        if len(changes) > 3:
            examples += f" and {len(changes) - 3:,} more"
        log.warning(
            "names that differ only in letter case or spaces are one player: %s. To keep two apart, give each as "
            "an alias of itself in --aliases.",
            examples,
        )
