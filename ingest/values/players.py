"""Normalising players' names, whatever their source, and leaving out the records that cannot be stored."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import PLAYER, Item, flags, kind_of, player_lists, replaced, sifted
from ingest.values.fide_ids import FideIds

_NOBODY = "a stand-in for a name, such as 'unknown'; if it is a player, give it as its own alias in --aliases"
_PLACEHOLDERS = pa.array(["-", "--", "bye", "missing", "n.n.", "n/a", "nn", "tbd", "unknown", "anonymous"])


def tidy_names(names: pa.Array) -> pa.Array:
    """Remove the spaces around names, and write their accents and non-breaking spaces in one way."""
    if not pc.all(pc.string_is_ascii(names), min_count=0).as_py():
        names = pc.replace_substring(pc.utf8_normalize(names, "NFC"), "\u00a0", " ")
    return pc.utf8_trim_whitespace(names)


class _Names(NamedTuple):
    """A column of names as they are stored, a code that is equal for equal names, and two masks of unusable ones."""

    stored: pa.Array
    codes: np.ndarray
    missing: np.ndarray
    placeholder: np.ndarray


class Screen:
    """Tidies names, merges aliases, and leaves out records without a player or with one player on both sides.

    `respell` is applied to the distinct names in matches, after the aliases.
    """

    def __init__(self, aliases: Mapping[str, str], respell: Callable[[pa.Array], pa.Array] | None = None) -> None:
        self._respell = respell
        self._spellings = pa.array(list(aliases), pa.string())
        self._players = pa.array(list(aliases.values()), pa.string())
        self.fide_ids = FideIds(aliases)

    def __call__(self, batch: pa.RecordBatch, unit: str) -> Iterator[Item]:
        """Yield a count of the unusable rows of `batch`, and then its other rows. `unit` is what a record is called."""
        kind = kind_of(batch)
        if kind == "histogram":
            low, high, players = (batch[name].to_numpy(zero_copy_only=False) for name in ("low", "high", "players"))
            is_bin = (low < high) & np.isfinite(high - low) & (players >= 0)
            yield from sifted(batch, {"not a bin": ~is_bin}, unit)
        elif kind == "ratings":
            names, _, missing, _ = self._names(batch["player"], in_matches=False)
            faults = {"missing player": missing, "no rating": ~flags(pc.is_finite(batch["rating"]))}
            yield from sifted(replaced(batch, player=names), faults, unit)
        else:
            yield from self._matches(batch, unit)

    def _matches(self, batch: pa.RecordBatch, unit: str) -> Iterator[Item]:
        sizes = np.asarray(pc.list_value_length(batch["players"]))
        match_of = np.repeat(np.arange(len(sizes)), sizes)  # for each player
        fields = dict(zip(PLAYER.names, batch["players"].flatten().flatten(), strict=True))
        names, fields["name"] = self.fide_ids(fields["player"], fields["name"])
        fields["player"], codes, missing, placeholder = self._names(names, in_matches=True)

        def mask_of(match_numbers: np.ndarray) -> np.ndarray:
            return np.bincount(match_numbers, minlength=len(sizes)) > 0

        if (sizes == 2).all():
            has_player_twice = codes[::2] == codes[1::2]
        else:
            # Each number stands for a match and a player, so a repeated number is a player twice in one match.
            pairs = np.sort(match_of * len(codes) + codes)
            repeated = pairs[1:][pairs[1:] == pairs[:-1]]
            has_player_twice = mask_of(repeated // len(codes))
        faults = {
            "missing player": mask_of(match_of[missing]),
            # A match with an id comes from a platform or an export, where any name is a real account's.
            _NOBODY: mask_of(match_of[placeholder]) & flags(batch["match_id"].is_null()),
            "fewer than two players": (sizes < 2) & ~mask_of(match_of[flags(fields["amount"].is_valid())]),
            "player against themselves": has_player_twice,
            "no result": mask_of(match_of[flags(fields["place"].is_null())]),
        }
        yield from sifted(replaced(batch, players=player_lists(sizes, fields)), faults, unit)

    def _names(self, raw: pa.Array, in_matches: bool) -> _Names:
        coded = pc.fill_null(raw, "").dictionary_encode()  # so that each spelling is looked at once
        codes = np.asarray(coded.indices)
        names = tidy_names(coded.dictionary)
        if len(self._spellings):
            names = pc.coalesce(self._players.take(pc.index_in(names, self._spellings)), names)
        if in_matches and self._respell:
            names = self._respell(names)
        is_placeholder = flags(pc.is_in(pc.ascii_lower(names), _PLACEHOLDERS)) & ~flags(pc.is_in(names, self._players))
        missing = flags(pc.equal(pc.ascii_trim(names, "?"), ""))[codes]
        if names.equals(coded.dictionary):
            return _Names(raw, codes, missing, is_placeholder[codes])
        merged_codes = np.asarray(names.dictionary_encode().indices)[codes]
        return _Names(names.take(codes), merged_codes, missing, is_placeholder[codes])
