"""Keeping only the matches that were asked for."""

import datetime
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, flags, sifted
from ingest.values.speeds import SPEEDS, lichess_speeds
from ingest.values.variants import letters


class GameFilter:
    """Applies the filters among a source's options, such as --since and --rated.

    `left` counts down from the option `limit`. `end` is the day after the option `until`.
    """

    def __init__(self, options: Mapping[str, Any]) -> None:
        since, until = (options.get(key) for key in ("since", "until"))
        self.start = datetime.datetime.fromisoformat(since) if since else None
        self.end = datetime.datetime.fromisoformat(until) + datetime.timedelta(days=1) if until else None
        self.time_control: str | None = options.get("time_control")
        self.variant: str | None = options.get("variant")
        self.rated = bool(options.get("rated"))
        self.bots = bool(options.get("bots"))
        self.sample: float | None = options.get("sample")
        self.left: int | None = options.get("limit")

    def __call__(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the matches that pass, and a count of the others. Read no further once the limit is reached."""
        for item in items:
            if not isinstance(item, pa.RecordBatch):
                yield item
                continue
            faults = self._faults(item)
            if self.left is not None:
                passes = np.ones(item.num_rows, bool)
                for mask in faults.values():
                    passes &= ~mask
                kept = np.flatnonzero(passes)[: self.left]
                self.left -= len(kept)
                if not self.left:
                    size = int(kept[-1]) + 1
                    yield from sifted(item.slice(0, size), {why: mask[:size] for why, mask in faults.items()}, "game")
                    return
            yield from sifted(item, faults, "game")

    def _faults(self, batch: pa.RecordBatch) -> dict[str, np.ndarray]:
        """Return a mask of the matches that each filter leaves out, by the reason that is shown for them."""
        passes = {}
        if self.start:
            passes["before --since"] = pc.greater_equal(batch["played_at"], self.start)
        if self.end:
            passes["after --until"] = pc.less(batch["played_at"], self.end)
        if self.time_control in SPEEDS:
            speed = self.time_control.replace("daily", "correspondence")
            passes["another time control"] = pc.equal(lichess_speeds(batch["event"], batch["time_control"]), speed)
        elif self.time_control:
            clocks = pc.replace_substring_regex(batch["time_control"], r"\+0$", "")
            passes["another time control"] = pc.equal(clocks, self.time_control.removesuffix("+0"))
        if self.variant:
            variants = pc.replace_substring_regex(pc.utf8_lower(batch["variant"]), "[^a-z0-9]", "")
            passes["another variant"] = pc.equal(pc.fill_null(variants, "standard"), letters(self.variant))
        if self.rated:
            passes["not rated"] = pc.invert(
                pc.starts_with(pc.fill_null(batch["event"], ""), "casual", ignore_case=True)
            )
        if self.sample:
            passes["a player outside --sample"] = _sampled(batch, self.sample)
        return {why: ~flags(mask) for why, mask in passes.items()}


def _sampled(batch: pa.RecordBatch, share: float) -> np.ndarray:
    """Mark the matches in which every player's name, in lower case, hashes into `share`. The hash must never change."""
    names = pc.utf8_lower(pc.fill_null(batch["players"].flatten().field("player"), "")).cast(pa.binary())
    hashes = np.fromiter(map(zlib.crc32, names.to_numpy(zero_copy_only=False)), np.uint32, len(names))
    outside = hashes * np.uint32(0x9E3779B1) >= share * 2**32  # the product spreads out the checksums of like names
    matches = np.asarray(pc.list_parent_indices(batch["players"]))
    return np.asarray(np.bincount(matches[outside], minlength=batch.num_rows) == 0)
