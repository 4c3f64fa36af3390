"""What every reader yields: Arrow batches of matches, ratings or histogram bins, and counts of what it left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PLAYER = pa.struct(
    [
        ("player", pa.string()),
        ("seat", pa.int16()),  # 1 moves first or plays at home; null when unknown
        ("team", pa.string()),
        ("place", pa.int16()),  # 1 for the winner, equal for ties
        ("score", pa.float64()),
        ("rating", pa.float64()),  # the source's own, at the time
        ("name", pa.string()),  # where `player` is an id
        ("amount", pa.float64()),  # the net result, in the match's currency
        ("provisional", pa.bool_()),  # whether the source marks `rating` as provisional; null if it has no such mark
    ]
)
ATTRIBUTES = pa.schema(
    [
        ("played_at", pa.timestamp("us")),
        ("neutral", pa.bool_()),
        ("length", pa.int32()),
        ("handicap", pa.int32()),
        ("time_control", pa.string()),
        ("variant", pa.string()),
        ("event", pa.string()),
        ("round", pa.string()),
        ("stake", pa.float64()),  # the big blind or the buy-in
        ("rake", pa.float64()),
        ("currency", pa.string()),
        ("rating_scale", pa.string()),  # such as `lichess blitz`; ratings are comparable only within one scale
    ]
)
# These three are not stored with a record.
_WHERE = [
    ("game", pa.string()),  # only where a source mixes games
    ("part", pa.string()),  # the file within an archive
    ("record", pa.int64()),  # the line, row or game within the file, for messages
]
MATCHES = pa.schema(
    [
        ("players", pa.list_(PLAYER)),
        ("match_id", pa.string()),  # an id that no other match anywhere has
        *ATTRIBUTES,
        # Without an id, these join the players, the result and the time in telling matches apart.
        ("number", pa.string()),  # an id that another file may use again; beside a match_id, a series may share that
        ("label", pa.string()),  # such as the event and the round
        ("moves", pa.int64()),  # a checksum of the moves
        ("rest", pa.string()),  # a row's unused cells, which tell apart the games under one number within a file
        *_WHERE,
    ]
)
RATINGS = pa.schema(
    [
        ("player", pa.string()),
        ("rating", pa.float64()),
        ("games", pa.int64()),
        ("deviation", pa.float64()),
        ("as_of", pa.timestamp("us")),
        ("name", pa.string()),
        ("k", pa.float64()),
        ("inactive", pa.bool_()),
        *_WHERE,
    ]
)
HISTOGRAM = pa.schema(
    [("low", pa.float64()), ("high", pa.float64()), ("players", pa.int64()), ("as_of", pa.timestamp("us")), *_WHERE]
)
KINDS = {"matches": MATCHES, "ratings": RATINGS, "histogram": HISTOGRAM}

# These two stand in place of a currency.
TOURNAMENT_CHIPS = "tournament chips"
PLAY_MONEY = "play money"
NOT_MONEY = (TOURNAMENT_CHIPS, PLAY_MONEY)

PLACES_SHOWN = 3  # how many skipped records a message points to, for each reason
BOT = "against a bot; --bots keeps these"  # why a match is skipped
COMPUTER = "against the computer"


class Skipped(NamedTuple):
    """A count of the records that were left out for one reason, with where the first few stand in their file."""

    reason: str
    records: int
    places: tuple[str, ...] = ()


class Note(NamedTuple):
    """A count of records that are kept, but of which a user should know. `remark` follows the count in a sentence."""

    remark: str
    records: int


class Layout(NamedTuple):
    """How a file was understood. `columns` gives each role's header and its first value."""

    name: str
    shape: str
    columns: Mapping[str, tuple[str, str]]
    unit: str = "line"  # what the column `record` counts from here on
    unused: tuple[str, ...] | None = None  # of a table, the headers of the columns that have no role
    lowest_wins: bool = False  # whether the game is known to be won by the lowest score


class Fingerprint(NamedTuple):
    """The last item of a file: the SHA-256 of its bytes, the encodings of any text in it, and its size in bytes."""

    sha256: str | None = None
    encoding: str | None = None
    size: int | None = None


Item = Any  # a pa.RecordBatch with one of the schemas in KINDS, a Skipped, a Note, a Layout, a Fingerprint or OneEach


class Origin(NamedTuple):
    """One file or address, and the items read from it. `unit` is what the column `record` counts, such as lines."""

    name: str
    items: Iterable[Item]
    unit: str = "line"


class OneEach(NamedTuple):
    """Many files that hold one match each, in the rows of `batch`. It is the only item of the origin for them all.

    An origin for each would cost far more than its match does. The lists have an entry for each file.
    """

    batch: pa.RecordBatch
    names: list[str]
    layouts: list[Layout]
    fingerprints: list[Fingerprint]

    def origins(self) -> Iterator[Origin]:
        """Yield the files one by one."""
        for row, (name, layout, fingerprint) in enumerate(
            zip(self.names, self.layouts, self.fingerprints, strict=True)
        ):
            yield Origin(name, [layout, self.batch.slice(row, 1), fingerprint])


def kind_of(batch: pa.RecordBatch) -> str:
    """Return what a batch holds: `matches`, `ratings` or `histogram`."""
    for kind, schema in KINDS.items():
        if batch.schema.equals(schema):
            return kind
    raise TypeError(f"not a batch of matches, ratings or bins: {batch.schema.names}")


def matches(sizes: Any, players: Mapping[str, Any], **columns: Any) -> pa.RecordBatch:
    """Build a batch of matches among any number of players.

    `sizes` counts each match's players. `players` holds the fields of `PLAYER`, match after match, and `columns` holds
    the fields of `MATCHES`. Each is an array, a list or one value for all rows. A field that is not given is null.
    """
    return _batch(MATCHES, {"players": player_lists(sizes, players), **columns}, len(sizes))


def player_lists(sizes: Any, players: Mapping[str, Any]) -> pa.Array:
    """Build the column `players` from each match's number of players and the fields of `PLAYER`."""
    offsets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    flat = pa.StructArray.from_arrays(_columns(PLAYER, players, int(offsets[-1])), fields=list(PLAYER))
    return pa.ListArray.from_arrays(offsets, flat)


def duels(
    first: Any,
    second: Any,
    outcome: Any,
    *,
    seated: bool = True,
    scores: Any = None,
    ratings: Any = None,
    provisional: Any = None,
    names: Any = None,
    **columns: Any,
) -> pa.RecordBatch:
    """Build a batch of matches between the players in the columns `first` and `second`.

    `outcome` is 1, 0.5 or 0 for `first`, who has seat 1 if `seated`. `scores`, `ratings`, `provisional` and `names` are
    pairs of columns, one for each side. The scores default to the outcome. `columns` holds further fields of `MATCHES`.
    """
    won = np.asarray(outcome, dtype=np.float64)
    count = len(won)
    order = np.arange(2 * count).reshape(2, count).T.ravel()  # 0, count, 1, count + 1, ...
    lost = np.column_stack([won < 0.5, won > 0.5]).ravel()

    def interleaved(pair: Any, kind: pa.DataType) -> pa.Array | None:
        if pair is None:
            return None
        return pa.concat_arrays([_column(side, kind, count) for side in pair]).take(order)

    players = {
        "player": interleaved((first, second), pa.string()),
        "seat": np.tile(np.array([1, 2], np.int16), count) if seated else None,
        "place": np.where(lost, np.int16(2), np.int16(1)),
        "score": interleaved((won, 1 - won) if scores is None else scores, pa.float64()),
        "rating": interleaved(ratings, pa.float64()),
        "provisional": interleaved(provisional, pa.bool_()),
        "name": interleaved(names, pa.string()),
    }
    return matches(np.full(count, 2), players, **columns)


def of_records(records: Sequence[Mapping[str, Any]], unit: str) -> Iterator[Item]:
    """Yield a batch from one dictionary of the fields of `MATCHES` for each match.

    A match with the key `fault` is left out, and counted under that reason.
    """
    faults = [record.get("fault") for record in records]
    masks = {reason: np.array([fault == reason for fault in faults]) for reason in dict.fromkeys(faults) if reason}
    return sifted(pa.RecordBatch.from_pylist(records, MATCHES), masks, unit)


def rating_list(player: Any, rating: Any, **columns: Any) -> pa.RecordBatch:
    """Build a batch of rows of a rating list. Without `as_of`, the list is dated by the time of its load."""
    return _batch(RATINGS, {"player": player, "rating": rating, **columns}, len(player))


def histogram(low: Any, high: Any, players: Any, **columns: Any) -> pa.RecordBatch:
    """Build a batch of histogram bins, in which `players` are rated from `low` up to but not including `high`."""
    return _batch(HISTOGRAM, {"low": low, "high": high, "players": players, **columns}, len(low))


def replaced(batch: pa.RecordBatch, **columns: Any) -> pa.RecordBatch:
    """Return a copy of `batch` with other values in the given columns."""
    return _batch(batch.schema, dict(zip(batch.schema.names, batch.columns, strict=True)) | columns, batch.num_rows)


def unseated(batch: pa.RecordBatch, rows: np.ndarray) -> pa.RecordBatch:
    """Return a batch of matches in which the seats are unknown wherever the mask `rows` is true."""
    sizes = np.asarray(pc.list_value_length(batch["players"]))
    players = dict(zip(PLAYER.names, batch["players"].flatten().flatten(), strict=True))
    players["seat"] = pc.if_else(np.repeat(rows, sizes), None, players["seat"])
    return replaced(batch, players=player_lists(sizes, players))


def flags(mask: Any) -> np.ndarray:
    """Convert an Arrow mask to NumPy, with null as false."""
    return mask if isinstance(mask, np.ndarray) else np.asarray(pc.fill_null(mask, False))


def sifted(batch: pa.RecordBatch, faults: Mapping[str, Any], unit: str) -> Iterator[Item]:
    """Yield a `Skipped` for each reason in `faults` whose mask marks rows, and then a batch of the other rows.

    A row counts under its first reason only. `unit` is what a record is called in messages, such as `line`.
    """
    skipped = np.zeros(batch.num_rows, dtype=bool)
    for reason, mask in faults.items():
        rows = np.flatnonzero(flags(mask) & ~skipped)
        if len(rows):
            skipped[rows] = True
            examples = batch.select(["part", "record"]).take(rows[:PLACES_SHOWN]).to_pylist()
            places = [place_of(unit, **example) for example in examples]
            yield Skipped(reason, len(rows), tuple(place for place in places if place))
    if not skipped.all():
        yield batch.filter(pa.array(~skipped)) if skipped.any() else batch


def place_of(unit: str, part: str | None, record: int | None) -> str:
    """Say where a record stands, as in `week1.csv line 3`. `part` is the file within an archive, if any."""
    if not record:
        return part or ""
    return f"{part} {unit} {record}" if part else f"{unit} {record}"


def _batch(schema: pa.Schema, columns: Mapping[str, Any], count: int) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(_columns(schema, columns, count), schema=schema)


def _columns(fields: Any, columns: Mapping[str, Any], count: int) -> list[pa.Array]:
    if unknown := set(columns) - {field.name for field in fields}:
        raise TypeError(f"unknown columns: {sorted(unknown)}")
    return [_column(columns.get(field.name), field.type, count) for field in fields]


def _column(values: Any, kind: pa.DataType, count: int) -> pa.Array:
    """Convert an array, a list, one value or None to an Arrow array of `count` values of the type `kind`."""
    if values is None:
        return pa.nulls(count, kind)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if isinstance(values, str) or not hasattr(values, "__len__"):
        return pa.repeat(pa.scalar(values, kind), count)
    array = values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)
    return array if array.type == kind else array.cast(kind)
