"""The hash that identifies a match without an id.

Stored ids depend on it, so it must never change. That is why it is plain 64-bit arithmetic: the fast hashes of DuckDB
and pandas may differ between their versions.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import flags


def match_hashes(batch: pa.RecordBatch, origin: pa.DictionaryArray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each match a hash of its content, and a hash of the file that it is in.

    The order of a match's players does not count. A match with neither a date nor moves cannot be recognised in another
    file, so its file counts as part of its content.
    """
    if not batch["match_id"].null_count and batch["number"].null_count == batch.num_rows:  # nothing will look at them
        return np.zeros(batch.num_rows, np.uint64), np.zeros(batch.num_rows, np.uint64)
    players = batch["players"].flatten()
    entries = _texts(players.field("player"))
    for name in ("seat", "place", "score"):
        entries = _mix(entries + _numbers(players.field(name)))
    content = _sums(entries, np.asarray(pc.list_value_length(batch["players"])))
    for column in (batch["played_at"].cast(pa.int64()), batch["moves"]):
        content = _mix(content + _numbers(column))
    for name in ("number", "label"):
        content = _mix(content + _texts(batch[name]))
    file = _mix(_texts(batch["part"]) + _mix(_texts(origin.dictionary))[np.asarray(origin.indices)])
    known_by_file = flags(pc.and_(batch["played_at"].is_null(), batch["moves"].is_null()))
    return np.where(known_by_file, _mix(content + file), content), file


def _mix(values: np.ndarray) -> np.ndarray:
    """Scramble each value by one step of SplitMix64 (Steele, Lea and Flood, 2014)."""
    mixed: np.ndarray = values + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def _sums(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the sums of consecutive runs of `sizes` values, modulo 2 ** 64."""
    totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(values, dtype=np.uint64)])
    ends = np.cumsum(sizes)
    return np.asarray(totals[ends] - totals[ends - sizes])


def _numbers(column: pa.Array) -> np.ndarray:
    """Return the bits of each value as a double, with one pattern for null and one for both zeros."""
    values = np.asarray(pc.fill_null(column.cast(pa.float64(), safe=False), -np.inf)) + 0.0
    return np.asarray(values).view(np.uint64)


def _texts(column: pa.Array) -> np.ndarray:
    """Hash each text as the sum over its UTF-8 bytes of a mix of the byte and its position. Null is the empty text."""
    if column.null_count == len(column):
        return np.zeros(len(column), np.uint64)
    coded = pc.fill_null(column, "").dictionary_encode()
    sizes = np.asarray(pc.binary_length(coded.dictionary)).astype(np.int64)
    data = np.frombuffer(coded.dictionary.buffers()[2] or b"", np.uint8, sizes.sum())
    position = np.arange(len(data)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    placed_bytes = (position << 8 | data).view(np.uint64)  # position * 256 + byte
    return np.asarray(_sums(_mix(placed_bytes), sizes)[np.asarray(coded.indices)])
