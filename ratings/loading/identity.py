"""Telling records apart: the hash that is a match's id, and the hashes by which a file is compared with earlier loads.

Stored ids depend on `match_hashes`, so it must never change. That is why it is plain 64-bit arithmetic: the fast hashes
of DuckDB and pandas may differ between their versions. `Records` uses those, since nothing stores what it gives.
"""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from ingest.batches import ATTRIBUTES, PLAYER, flags
from ratings.store.aliases import HASHED_ID

if TYPE_CHECKING:
    from ratings.loading.spool import Spool

# A spooled match's id, given `repeats`, which numbers the matches of one file that would otherwise share an id.
MATCH_ID = "coalesce(stored_as, id, printf('%016x', content)) || coalesce('-' || occurrence, '')"
FEWEST_TO_TELL = 3  # results that must agree before one undated file is taken for a repeat of another
# DuckDB's hash of several values is nearly linear, so it is hashed again before those of a match are summed.
_OUTCOME = "bit_xor(hash(hash(player, place))) AS outcome"


def match_hashes(batch: pa.RecordBatch, origin: pa.DictionaryArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return for each match a hash of its content, a hash of the file that it is in, and whether it is known by that.

    The order of a match's players does not count. A match with neither a date nor moves cannot be recognised in another
    file, so its file counts as part of its content.
    """
    known_by_file = flags(pc.and_(batch["played_at"].is_null(), batch["moves"].is_null()))
    has_ids_alone = batch["number"].null_count == batch["moves"].null_count == batch.num_rows
    if has_ids_alone and not batch["match_id"].null_count:  # nothing will look at the hashes
        return np.zeros(batch.num_rows, np.uint64), np.zeros(batch.num_rows, np.uint64), known_by_file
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
    return np.where(known_by_file, _mix(content + file), content), file, known_by_file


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


class Records:
    """Describes the stored matches of a pool and the spooled ones of a load, from the tables of `duplicates.py`.

    A description is a frame with a row for each record, in the order of its file:

        load       the load that stored the record, or that is about to
        n          its number in the spool, or for a stored one its `arrival` or `rowid`
        id         a hash of its id, and `has_id`, whether the source gave that
        key        a hash of its id, without the number that tells rematches apart
        content    a hash of the key and of the columns that earlier loads stored; `whole` is of all columns
        outcome    a hash of the players and their places, or of a listed player and their rating
        pairing    a hash of the players, the time and the round
        played_at  the time of the match or the list
        fresh      whether the pool lacks it
    """

    are_lists = False

    def __init__(self, con: DuckDBPyConnection, spool: "Spool", pool: str, first_load: int, spooled: str) -> None:
        """`spooled` is the SQL for the spool's players, or for its listed rows, after the pool's merges."""
        self.tallies = dict(enumerate(spool.tallies, first_load))
        self._con = con
        self._spool = spool
        self._pool = pool
        self._first_load = first_load
        self._spooled = spooled

    def describe(self, loads: Collection[int]) -> Callable[[list[int]], pd.DataFrame]:
        """Read the records of some loads. Return a function that gives the frame of any of them, in order."""
        if not loads:
            return lambda _: pd.DataFrame()
        frame = self._hashes(pd.DataFrame({"load": list(loads)}))
        positions = frame.groupby("load").indices

        def rows_of(some: list[int]) -> pd.DataFrame:
            chosen = np.concatenate([np.zeros(0, int), *(positions[load] for load in some if load in positions)])
            return frame.iloc[np.sort(chosen)].reset_index(drop=True)

        return rows_of

    def in_words(self, rows: pd.DataFrame) -> list[str]:
        """Spell out some described records, as in `2024-03-01: 1. Ann, 2. Bob; handicap 3`."""
        extras = "'score ' || if(score NOT IN (0, 0.5, 1), score, NULL), 'amount ' || amount, 'rating ' || rating"
        player = f"concat(place, '. ', player, ' (' || nullif(concat_ws(', ', name, {extras}), '') || ')')"
        attributes = ", ".join(f"'{name} ' || {name}" for name in ATTRIBUTES.names if name != "played_at")
        words = f"concat(replace(played_at::VARCHAR, ' 00:00:00', '') || ': ', concat_ws('; ', sides, {attributes}))"
        frame = self._select(
            rows[["load", "n"]], f"string_agg({player}, ', ' ORDER BY place, player) AS sides", f"{words} AS words"
        )
        return frame["words"].tolist()

    def sharing_matches(self, loads: Collection[int]) -> list[tuple[int, int]]:
        """Pair each of some spooled files with the load that has most of its duplicates that have no id."""
        if not any(self.tallies[load].duplicates for load in loads):
            return []
        query = f"""WITH repeated AS (
                SELECT origin + $first AS load, content, {MATCH_ID} AS match_id
                FROM staged SEMI JOIN rejected USING (n) LEFT JOIN repeats USING (n) WHERE id IS NULL
            ), firsts AS (
                SELECT content, min(origin) + $first AS first_load FROM staged SEMI JOIN repeated USING (content)
                GROUP BY content
            )
            SELECT load, mode(coalesce(ingest_id, first_load)) FROM repeated JOIN firsts USING (content)
            LEFT JOIN (FROM matches WHERE pool = $pool) USING (match_id) GROUP BY load ORDER BY load"""
        pairs = self._con.execute(query, {"first": self._first_load, "pool": self._pool}).fetchall()
        return [(load, other) for load, other in pairs if load in loads]

    def sharing_results(self, loads: Collection[int]) -> list[tuple[int, int]]:
        """Pair spooled files that have neither dates nor ids with earlier ones that begin or end with their results."""
        run = FEWEST_TO_TELL
        query = f"""CREATE OR REPLACE TEMP TABLE undated AS
            SELECT origin + ? AS load, min(n) AS first, max(n) AS last FROM staged WHERE anonymous
            GROUP BY load HAVING count(*) >= {run}"""
        self._con.execute(query, [self._first_load])
        undated = {load for (load,) in self._con.execute("SELECT load FROM undated").fetchall() if load in loads}
        if not undated:
            return []
        ends = f"unnest(list_distinct(range(first, least(first + {2 * run}, last)) || range(last, last - {run}, -1)))"
        query = f"""WITH stored AS (
                SELECT ingest_id, min(arrival) AS first, max(arrival) AS last FROM matches WHERE pool = ?
                GROUP BY ingest_id HAVING count(*) >= {run}
            ), players AS (
                SELECT ingest_id AS load, arrival AS n, player, place
                FROM (SELECT ingest_id, {ends} AS arrival FROM stored) SEMI JOIN matches USING (ingest_id, arrival)
                JOIN participants USING (arrival)
                UNION ALL SELECT load, n, player, place FROM (SELECT load, {ends} AS n FROM undated)
                ANTI JOIN (FROM copies UNION ALL FROM unfit) USING (n) JOIN {self._spooled} USING (n)
            )
            SELECT load, list(outcome ORDER BY n) FROM (SELECT load, n, {_OUTCOME} FROM players GROUP BY load, n)
            GROUP BY load ORDER BY load"""
        with self._spool.scanned(self._con, "players"):
            files = self._con.execute(query, [self._pool]).fetchall()
        pairs = []
        latest: dict[tuple[int, ...], int] = {}  # by a run of results
        for load, outcomes in files:
            results = tuple(outcomes)
            runs = [probe for probe in (results[:run], results[run : 2 * run], results[-run:]) if len(probe) == run]
            if load in undated:
                pairs += [(load, other) for other in sorted({latest[probe] for probe in runs if probe in latest})]
            latest.update(dict.fromkeys(runs, load))
        return pairs

    def _hashes(self, wanted: pd.DataFrame) -> pd.DataFrame:
        """Describe matches. `content` leaves out the columns that no stored match among them has, and `whole` none."""
        self._con.register("wanted", wanted)
        counts = ", ".join(f'count("{name}") AS "{name}"' for name in (*PLAYER.names, *ATTRIBUTES.names))
        query = f"SELECT {counts} FROM matches JOIN participants USING (arrival) SEMI JOIN wanted ON ingest_id = load"
        filled = self._con.execute(query).df().iloc[0]
        of_player, of_match = (
            ", ".join(name for name in names if filled[name] or not filled.any() or name in ("player", "played_at"))
            for names in (PLAYER.names, ATTRIBUTES.names)
        )
        sums = f"""bit_xor(hash(player)) AS players, {_OUTCOME},
            bit_xor(hash(hash({of_player}))) AS sides, bit_xor(hash(hash({", ".join(PLAYER.names)}))) AS all_sides"""
        columns = f"""NOT regexp_full_match(match_id, '{HASHED_ID}') AS has_id, hash(match_id) AS id,
            hash(if(has_id, match_id, match_id[:16])) AS key, hash(key, sides, {of_match}) AS content,
            hash(key, all_sides, {", ".join(ATTRIBUTES.names)}) AS whole,
            outcome, hash(players, played_at, round) AS pairing, played_at, fresh"""
        return self._select(wanted, sums, columns).drop_duplicates(["load", "id"])

    def _select(self, wanted: pd.DataFrame, sums: str, columns: str) -> pd.DataFrame:
        """Select `columns` of some matches, given `sums` over their players. `wanted` has `load`, and may have `n`."""
        attributes = ", ".join(ATTRIBUTES.names)
        players = ", ".join(PLAYER.names)
        chosen = f"SEMI JOIN wanted USING ({', '.join(wanted.columns)})"
        self._con.register("wanted", wanted)
        with self._spool.scanned(self._con, "matches", "players"):
            return self._con.execute(
                f"""WITH chosen AS MATERIALIZED (
                    SELECT load, n, false AS spooled, match_id, false AS fresh, {attributes}
                    FROM (SELECT *, ingest_id AS load, arrival AS n FROM matches WHERE pool = $pool) {chosen}
                    UNION ALL SELECT load, n, true, {MATCH_ID}, n NOT IN (SELECT n FROM rejected), {attributes}
                    FROM (SELECT *, origin + $first AS load FROM spooled_matches) {chosen}
                    LEFT JOIN repeats USING (n) ANTI JOIN unfit USING (n)
                ), summed AS (
                    SELECT n, spooled, {sums} FROM (
                        SELECT arrival AS n, false AS spooled, {players} FROM participants
                        UNION ALL SELECT n, true, {players} FROM {self._spooled}
                    ) SEMI JOIN chosen USING (n, spooled) GROUP BY n, spooled
                )
                SELECT load, n, {columns} FROM chosen JOIN summed USING (n, spooled) ORDER BY n""",
                {"pool": self._pool, "first": self._first_load},
            ).df()


class ListRecords(Records):
    """Describes the rows of a pool's rating lists or histograms, and those of the table `staged`."""

    are_lists = True

    def in_words(self, rows: pd.DataFrame) -> list[str]:
        """Spell out some described rows, as in `2024-03-01: Ann 1500`."""
        table = self._spool.list_table
        words = f"concat(as_of::DATE || ': ', {table.key}, ' ', {table.value}) AS words"
        return self._rows(rows[["load", "n"]], words)["words"].tolist()

    def _hashes(self, wanted: pd.DataFrame) -> pd.DataFrame:
        table = self._spool.list_table
        columns = f"""false AS has_id, true AS fresh, as_of AS played_at, hash(as_of, {table.key}) AS key, key AS id,
            hash(key, {table.value}) AS content, content AS pairing, hash(key, {table.columns}) AS whole,
            hash({table.key}, {table.value}) AS outcome"""
        return self._rows(wanted, columns).drop_duplicates(["load", "id"])

    def _rows(self, wanted: pd.DataFrame, columns: str) -> pd.DataFrame:
        table = self._spool.list_table
        self._con.register("wanted", wanted)
        return self._con.execute(
            f"""SELECT load, n, {columns} FROM (
                SELECT ingest_id AS load, rowid AS n, as_of, {table.columns} FROM {table.name} WHERE pool = $pool
                UNION ALL SELECT origin + $first, n, as_of, {table.columns} FROM staged
            ) SEMI JOIN wanted USING ({", ".join(wanted.columns)}) ORDER BY n""",
            {"pool": self._pool, "first": self._first_load},
        ).df()
