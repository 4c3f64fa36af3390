"""Telling players apart by their FIDE ids.

Players are still stored under their names, since other files of the same pool may give no ids.
"""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import flags
from ingest.values.spellings import folded

PREFIX = "FIDE "  # a reader gives such a player as this and the id, with the name beside it


class FideIds:
    """Gives each FIDE id its player, which is the first name that the id came with.

    A later player of the same name has the id added to the name. `learned` holds the ids that were not among the pool's
    `aliases`, to be stored as new aliases.
    """

    def __init__(self, aliases: Mapping[str, str]) -> None:
        self.learned: dict[str, str] = {}
        self._aliases = aliases
        self._taken = {folded(name) for alias, name in aliases.items() if alias.startswith(PREFIX)}

    def __call__(self, players: pa.Array, names: pa.Array) -> tuple[pa.Array, pa.Array]:
        """Return the columns `players` and `names`, with each id replaced by its player and its name cleared."""
        if names.null_count == len(names):
            return players, names
        has_id = flags(pc.and_(pc.starts_with(players, PREFIX), names.is_valid()))
        if not has_id.any():
            return players, names
        resolved = map(self._player, players.filter(has_id).to_pylist(), names.filter(has_id).to_pylist())
        return pc.replace_with_mask(players, has_id, pa.array(resolved)), pc.if_else(has_id, None, names)

    def _player(self, key: str, name: str) -> str:
        if key not in self._aliases and key not in self.learned:
            name = self._aliases.get(name.strip(), name.strip())
            if not name.strip("?"):  # nobody, unless another game names them
                return name
            self.learned[key] = f"{name} ({key})" if folded(name) in self._taken else name
            self._taken.add(folded(name))
        return self.learned.get(key, key)
