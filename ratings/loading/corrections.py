"""Loading a file again: what it is compared with, the `plan` that the comparison gives, and what is done about that.

A stored record goes only under `--replace`. Otherwise a file that lacks one, or that may repeat another file, stops
the load with a `ChangedFileError`. The frames that are compared are those that `Records` describes.

A file is known by its path or address, and standard input or a frame by its whole content. It is compared with what
its earlier loads stored, or with those alone that read the same sheet and query. Then:

- A file that has all that it had adds its new rows. So does a rolling export, whose old rows fall off, if dates or ids
  show that.
- A file that lacks or has changed a stored row stops the load. So does an unchanged one that is read differently.
- A new file's dated matches that another file has are duplicates. If its other rows look like corrections of that
  file's, the load stops. So it does for a new, undated file that has another's results in their order.
"""

import collections
import contextlib
import dataclasses
import datetime
import hashlib
import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.io.streams import MIB
from ingest.tables.shown import first_few
from ingest.web.http import shown
from ratings.errors import DataError
from ratings.loading.identity import FEWEST_TO_TELL, Records
from ratings.loading.spool import SpoolCounts, short_name
from ratings.store.pools import all_pools, drop_loads, revise

log = logging.getLogger(__name__)

_COINCIDENCE = 0.001  # agreement that is less likely than this is not chance
_SHOWN = 3  # differences of each kind


class ReloadPlan(NamedTuple):
    """How a file differs from what its earlier loads stored. A corrected record is in both `add` and `remove`."""

    add: pd.DataFrame  # the file's records that those loads did not store
    remove: pd.DataFrame  # the stored records that the file has changed or struck out
    keep: pd.DataFrame  # the stored records that it still has, or that have rolled off its old end


def plan(earlier: pd.DataFrame, now: pd.DataFrame) -> ReloadPlan:
    """Compare the records that a file's earlier loads stored with those that it has now."""
    add = now[~_found_in(earlier, now)]
    stays = _found_in(now, earlier)
    # The same results in the same order have not moved on, whatever their dates and ids have become.
    if not stays.all() and not _starts_with(now["outcome"], earlier["outcome"]):
        stays |= _rolled_off(earlier, stays, now, add) & ~earlier["key"].isin(add["key"])
    return ReloadPlan(add, earlier[~stays], earlier[stays])


def _starts_with(values: pd.Series, start: pd.Series) -> bool:
    """Return whether the first of `values` are those of `start`, in the same order."""
    return np.array_equal(values.iloc[: len(start)], start)


def could_correct(other: pd.DataFrame, now: pd.DataFrame) -> bool:
    """Return whether a new file, which shares dated matches with another, may hold corrections of the other's rest."""
    missing = other[~_found_in(now, other)]
    unknown = now["fresh"] & ~now["has_id"]
    if now["pairing"][unknown].isin(missing["pairing"]).any():
        return True
    if len(now) < len(other):
        return False
    unmoved = now["content"].to_numpy()[: len(other)] == other["content"].to_numpy()
    in_their_places = unknown.to_numpy()[: len(other)] & ~unmoved
    return bool(in_their_places.any() and unmoved.sum() == len(other) - len(missing) > len(missing))


def could_repeat(other: pd.DataFrame, now: pd.DataFrame) -> bool:
    """Return whether an undated file has another's results in their order, more of them than chance would explain."""
    from scipy.special import bdtrc  # the binomial tail, which most loads can do without

    theirs = other["outcome"].to_numpy()
    ours = now["outcome"].to_numpy()
    size = min(len(theirs), len(ours))
    if size < FEWEST_TO_TELL:
        return False
    # Rows count from the top and from the bottom, so that one which was put in or struck out shifts only some.
    from_top = theirs[:size] == ours[:size]
    from_bottom = theirs[-size:] == ours[-size:]
    agreeing = int(max(from_top.sum(), from_bottom.sum(), from_top.cumprod().sum() + from_bottom[::-1].cumprod().sum()))
    agreeing = min(agreeing, size)
    _, counts = np.unique(theirs, return_counts=True)
    by_chance = (counts * (counts - 1)).sum() / (len(theirs) * (len(theirs) - 1))  # that two rows have one result
    nearer_to_all = agreeing / size > (1 + by_chance) / 2
    return bool(agreeing >= FEWEST_TO_TELL and nearer_to_all and bdtrc(agreeing - 1, size, by_chance) < _COINCIDENCE)


def _found_in(others: pd.DataFrame, records: pd.DataFrame) -> pd.Series:
    """Mark the records that have an equal among `others`. Each of those answers for only one of them."""
    available = records["content"].map(others["content"].value_counts(sort=False))
    return records.groupby("content", sort=False).cumcount() < available


def _rolled_off(earlier: pd.DataFrame, found: pd.Series, now: pd.DataFrame, add: pd.DataFrame) -> pd.Series:
    """Mark the stored records that lie outside what the file covers, as far as dates or ids show."""
    time = earlier["played_at"]
    start = now["played_at"].min()
    fresh = add[add["fresh"]]
    if found.any():
        # A new record among the old ones, with the result of one that is gone, is that one with its date corrected.
        redated = earlier["outcome"].isin(fresh["outcome"][fresh["played_at"] < time.max()])
        outside: pd.Series = (time < start) & ~redated
    else:
        outside = (time < start) | (time > now["played_at"].max())
    if fresh.empty:
        return outside
    before = found.groupby(earlier["load"]).cummax()
    after = found[::-1].groupby(earlier["load"]).cummax().sort_index()
    at_an_end = ~(before & after)
    if (fresh["played_at"] > start).all():  # an export of the last so many matches may begin within a day
        outside |= at_an_end & (time == start)
    if now["has_id"].all():
        outside |= at_an_end & earlier["has_id"]
    return outside


class ChangedFileError(DataError):
    """A load cannot go on without `--replace` or `--append`. `flags` are those that its files were read with."""

    def __init__(self, message: str, flags: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.flags = flags


class Reload(NamedTuple):
    """What the user has said about the files of a load."""

    replace: bool = False
    append: bool = False
    part: Mapping[str, str] = {}  # the `sheet` and the `query`, if any, which choose what is read of a file
    flags: tuple[str, ...] = ()  # all the options that say how to read the files
    prefixes: tuple[str, ...] = ()  # of the other origins that `replace` removes: a folder's files, or nameless input
    every_game: bool = True  # false if the rows of other games are left out


class FileLoad(NamedTuple):
    """An earlier load of a file. That of a frame, or one from before version 3 of the schema, has no digest."""

    ingest_id: int
    origin: str
    ingested_at: datetime.datetime
    read: int
    records: int  # added, and duplicates
    sha256: str | None
    size: int | None
    part: Mapping[str, str]
    flags: tuple[str, ...]
    appended: bool


class _Versions(NamedTuple):
    """Some earlier loads, the records that they stored, and those of the file that is compared with them."""

    loads: list[int]
    earlier: pd.DataFrame
    now: pd.DataFrame


class _Suspect(NamedTuple):
    """Another file, of which a new one may be a version. `test` tells from the records of both."""

    origin: str
    loads: list[int]
    test: Callable[[pd.DataFrame, pd.DataFrame], bool]


class _Stop(NamedTuple):
    """Why a file needs a flag, how it differs from what came before, and what to do if it is a correction."""

    problem: str
    changes: ReloadPlan
    advice: str


@dataclasses.dataclass
class Decision:
    """What is to become of the spooled records, each given by its number `n`, beyond what their ids say."""

    stored: list[np.ndarray] = dataclasses.field(default_factory=list)  # duplicates, whatever their ids
    new: list[np.ndarray] = dataclasses.field(default_factory=list)  # no duplicates, unless the source gave their ids
    new_files: list[int] = dataclasses.field(default_factory=list)  # the files all of whose records are `new`
    slots: list[pd.DataFrame] = dataclasses.field(default_factory=list)  # `n`, and the `arrival` that it takes over
    removed_loads: list[int] = dataclasses.field(default_factory=list)  # whose records are to be deleted first
    superseded: list[int] = dataclasses.field(default_factory=list)  # those of them that read another file or sheet
    stops: dict[int, _Stop] = dataclasses.field(default_factory=dict)  # by the load of the file that needs a flag


class History:
    """The earlier loads of files into one pool."""

    def __init__(self, con: DuckDBPyConnection, pool: str, reload: Reload) -> None:
        self.pool = pool
        self.reload = reload
        self.by_origin: dict[str, list[FileLoad]] = collections.defaultdict(list)
        query = """SELECT ingest_id, origin, ingested_at, read, added + duplicates, sha256, size, details
            FROM ingests WHERE pool = ? ORDER BY ingest_id"""
        for *row, text in con.execute(query, [pool]).fetchall():
            details = json.loads(text or "{}")
            load = FileLoad._make(
                (*row, details.get("part", {}), tuple(details.get("flags", ())), "appended" in details)
            )
            self.by_origin[load.origin].append(load)

    def of(self, origin: str) -> list[FileLoad]:
        """Return the loads that a file is compared with, oldest first.

        They read the same sheet and query, if any did. They go back to the last `--append`, where a new file took over
        the name.
        """
        loads = self.by_origin.get(origin, [])
        loads = [load for load in loads if load.part == self.reload.part] or loads
        start = max((index for index, load in enumerate(loads) if load.appended), default=0)
        return loads[start:]

    def is_unchanged(self, tally: SpoolCounts) -> bool:
        """Return whether a file, and the flags that it is read with, are as at its last load."""
        loads = self.of(tally.origin)
        if not loads:
            return False
        last = loads[-1]
        if last.sha256:
            return last.sha256 == tally.file.sha256 and last.flags == self.reload.flags
        with contextlib.suppress(OSError):  # it may be an address
            if Path(tally.origin).stat().st_mtime < last.ingested_at.replace(tzinfo=datetime.UTC).timestamp():
                return True
        return last.read == tally.counts()[0]

    def has_only_grown(self, tally: SpoolCounts) -> bool:
        """Return whether a file's bytes are those of its last load and perhaps more, which spares comparing records."""
        last = self.of(tally.origin)[-1]
        if last.flags != self.reload.flags or not last.size or tally.duplicates < last.records:
            return False
        if last.sha256 == tally.file.sha256:
            return not tally.added
        digest = hashlib.sha256()
        with contextlib.suppress(OSError):  # it may be an address
            if Path(tally.origin).is_file() and not tally.all_new:
                with Path(tally.origin).open("rb") as file:
                    for start in range(0, last.size, MIB):
                        piece = file.read(min(MIB, last.size - start))
                        digest.update(piece)
                return digest.hexdigest() == last.sha256 and piece.endswith(b"\n")
        return False

    def prepare(self, con: DuckDBPyConnection, tallies: list[SpoolCounts], origins: set[str]) -> None:
        """Note which files hold only new results, and under `--replace` remove what came from files that have gone.

        `origins` are all that the load has read. Among several, `--append` spares those that may just have grown.
        """
        for tally in tallies:
            loads = self.of(tally.origin)
            tally.appended = self.reload.append and (len(origins) == 1 or not loads)
            tally.all_new = tally.appended or bool(loads and loads[0].appended)
            if tally.appended and loads and loads[-1].sha256 and self.is_unchanged(tally):
                log.warning("%s is as at its last load, and --append adds its results again.", short_name(tally.origin))
        absent = self.by_origin.keys() - {tally.origin for tally in tallies}
        gone = sorted(origin for origin in absent if origin.startswith(self.reload.prefixes))
        if gone:
            drop_loads(con, [load.ingest_id for origin in gone for load in self.by_origin.pop(origin)])
            revise(con, self.pool)
            log.warning("--replace removed the earlier load of %s.", first_few(gone, 1))

    def warn_of_lost_games(self, con: DuckDBPyConnection, tallies: list[SpoolCounts], written: list[str]) -> None:
        """Name the pools `POOL/GAME` that the files fed before and no longer do. `--replace` does not reach those."""
        origins = {tally.origin for tally in tallies}
        for name, pool in all_pools(con).items():
            if name == f"{self.pool}/{pool.game}" and name not in written:
                history = History(con, name, self.reload)
                if any(load.part == self.reload.part for origin in origins for load in history.of(origin)):
                    log.warning("'%s' has results that this file no longer has. 'ratings pools drop' removes it.", name)


def refuse_new_reading(tallies: list[SpoolCounts], histories: list[History]) -> None:
    """Stop if no file has changed since its last load into these pools, and yet the load adds records."""
    reload = histories[0].reload
    if reload.replace or reload.append or not any(tally.added for tally in tallies):
        return
    if all(any(history.is_unchanged(tally) for history in histories) for tally in tallies):
        name = short_name(tallies[0].origin)
        raise ChangedFileError(
            f"{name} was loaded before, and reads differently now. To store it so, give --replace.", reload.flags
        )


def decide(con: DuckDBPyConnection, records: Records, history: History) -> Decision:
    """Compare each file of a load with what came before it. Raise a `ChangedFileError` if a flag is needed."""
    own: dict[int, list[int]] = {}  # for a file that the pool knows, its earlier loads
    unknown = []
    for number, tally in records.tallies.items():
        loads = history.of(tally.origin)
        if not loads and not tally.appended:
            unknown.append(number)
        elif loads and not tally.appended and (history.reload.replace or not history.has_only_grown(tally)):
            own[number] = [load.ingest_id for load in loads]
    suspects = _suspects(records, history, unknown)
    compared = [*own.items(), *((number, suspect.loads) for number, suspect in suspects)]
    rows_of = records.describe({load for number, loads in compared for load in (number, *loads)})

    decision = Decision()
    for number, ingest_ids in own.items():
        _decide_known(decision, records, history, number, _Versions(ingest_ids, rows_of(ingest_ids), rows_of([number])))
    for number, suspect in suspects:
        versions = _Versions(suspect.loads, rows_of(suspect.loads), rows_of([number]))
        _decide_new(decision, records, history, number, suspect, versions)
    if decision.stops:
        raise ChangedFileError(_stop_message(records, decision.stops), history.reload.flags)
    decision.new_files += [number for number, tally in records.tallies.items() if tally.appended]
    con.execute("DELETE FROM ingests WHERE ingest_id IN (SELECT unnest(?::BIGINT[]))", [decision.superseded])
    return decision


def _decide_known(decision: Decision, records: Records, history: History, number: int, versions: _Versions) -> None:
    """Decide about a file that was loaded before, which is to be the load `number`."""
    tally = records.tallies[number]
    _, earlier, now = versions
    if np.array_equal(now["whole"], earlier["whole"]):
        decision.stored.append(now["n"].to_numpy())
    elif history.reload.replace and not _starts_with(now["whole"], earlier["whole"]):
        _replace(decision, history, tally, versions)
        if tally.all_new:
            decision.new_files.append(number)
    elif not (records.are_lists and now["played_at"].isna().any()):  # each undated list is a snapshot of its own
        changes = plan(earlier, now)
        # A database may hold several undated files under one name. One that has all that its last load read is whole.
        undated = changes.remove["played_at"].isna().all() and not changes.remove["has_id"].any()
        is_whole = len(now) - len(changes.add) >= history.of(tally.origin)[-1].records > 0
        if changes.remove.empty or (undated and is_whole):
            _add(decision, tally, versions, changes.add)
        elif history.reload.append:
            tally.appended = tally.all_new = True
        else:
            problem = f"has changed since it was loaded into '{history.pool}'"
            decision.stops[number] = _Stop(problem, changes, _replace_advice(versions, changes))


def _decide_new(
    decision: Decision, records: Records, history: History, number: int, suspect: _Suspect, versions: _Versions
) -> None:
    """Decide about a file that the pool does not know, and that may be a version of another."""
    loads, earlier, now = versions
    if earlier.empty or loads[0] in decision.removed_loads or not suspect.test(earlier, now):
        return
    if now["played_at"].isna().all():  # the keys of undated matches rest on their file's name
        versions = _Versions(loads, earlier.assign(content=earlier["outcome"]), now.assign(content=now["outcome"]))
    in_this_load = any(tally.origin == suspect.origin for tally in records.tallies.values())
    if history.reload.replace and not in_this_load:
        _replace(decision, history, records.tallies[number], versions)
        return
    changes = plan(versions.earlier, versions.now)
    advice = _replace_advice(versions, changes)
    if in_this_load:
        advice = "If it is a version of that file, load only one of them."
    decision.stops.setdefault(number, _Stop(f"repeats or nearly repeats {shown(suspect.origin)}", changes, advice))


def _suspects(records: Records, history: History, unknown: list[int]) -> list[tuple[int, _Suspect]]:
    """Pair files that the pool does not know with earlier files, stored or in this load, that they may repeat."""
    if not unknown or len(records.tallies) + len(history.by_origin) < 2:
        return []
    origins = {load.ingest_id: origin for origin, loads in history.by_origin.items() for load in loads}
    origins |= {number: tally.origin for number, tally in records.tallies.items()}

    def suspect(load: int, test: Callable[[pd.DataFrame, pd.DataFrame], bool]) -> _Suspect:
        loads = [load] if load in records.tallies else [earlier.ingest_id for earlier in history.of(origins[load])]
        return _Suspect(origins[load], loads, test)

    if history.reload.replace and len(records.tallies) == len(history.by_origin) == 1:
        only_load = min(origins)
        if Path(origins[only_load]).is_absolute():  # the pool's only file has a new name
            return [(unknown[0], suspect(only_load, lambda *_: True))]

    adding = {number for number in unknown if records.are_lists or records.tallies[number].added}
    stored = [load for loads in history.by_origin.values() for load in loads if load.part == history.reload.part]
    first_with_digest = {load.sha256: load.ingest_id for load in stored}
    read_otherwise = {load.sha256 for load in stored if load.flags != history.reload.flags}
    pairs = []
    for number, tally in records.tallies.items():
        digest = tally.file.sha256
        original = first_with_digest.setdefault(digest, number)
        # Two files of one match each may well have the same bytes.
        if digest and number in adding and (tally.records > 1 or digest in read_otherwise):
            pairs.append((number, suspect(original, _has_other_rows if records.are_lists else lambda *_: True)))
    if adding and not records.are_lists:
        pairs += [(number, suspect(load, could_correct)) for number, load in records.sharing_matches(adding)]
        pairs += [(number, suspect(load, could_repeat)) for number, load in records.sharing_results(adding)]
    return [(number, other) for number, other in pairs if other.origin != origins[number]]


def _has_other_rows(other: pd.DataFrame, now: pd.DataFrame) -> bool:
    return not now["outcome"].isin(other["outcome"]).all()


def _add(decision: Decision, tally: SpoolCounts, versions: _Versions, add: pd.DataFrame) -> None:
    """Note that a file only adds to what it stored."""
    _, earlier, now = versions
    stored = now.drop(add.index)
    decision.stored.append(stored["n"].to_numpy())
    new = add if tally.all_new else add[add["id"].isin(earlier["id"])]  # its id may be that of a stored rematch
    decision.new.append(new["n"].to_numpy())
    if len(earlier) > len(stored):
        gone = f"{len(earlier) - len(stored):,}"
        log.info("%s no longer has %s of its stored records. They stay.", short_name(tally.origin), gone)
    if not stored["whole"].isin(earlier["whole"]).all():
        message = "%s has columns, such as amounts, that its stored records lack. To fill them in, give --replace."
        log.warning(message, short_name(tally.origin))


def _replace(decision: Decision, history: History, tally: SpoolCounts, versions: _Versions) -> None:
    """Note that a file is stored afresh in place of some loads. Its matches are replayed where theirs were."""
    loads, earlier, now = versions
    tally.renewed = len(now) - len(plan(earlier, now).add)
    count = min(len(earlier), len(now))
    decision.removed_loads += loads
    decision.slots.append(pd.DataFrame({"n": now["n"].to_numpy()[:count], "arrival": earlier["n"].to_numpy()[:count]}))
    tally.removed += len(earlier) - tally.renewed
    tally.rewritten = True
    if tally.removed:
        log.info("%s: --replace removed %s of the stored records.", short_name(tally.origin), f"{tally.removed:,}")
    own = {load.ingest_id for load in history.of(tally.origin) if load.part == history.reload.part}
    decision.superseded += [load for load in loads if load not in own]


def _replace_advice(versions: _Versions, changes: ReloadPlan) -> str:
    """Offer `--replace`, with the number of stored records that would go. Those that have rolled off count too."""
    lost = len(versions.earlier) - (len(versions.now) - len(changes.add))
    return f"If it takes the place of the earlier one, give --replace, which removes {lost:,} of the stored records."


def _stop_message(records: Records, stops: Mapping[int, _Stop]) -> str:
    """Show the first differences of the first file that needs a flag."""
    problem, changes, advice = next(iter(stops.values()))
    names = [short_name(records.tallies[other].origin) for other in stops]
    lines = [f"{names[0]} {problem}. Nothing was stored."]
    for heading, rows in (("Before, and not now", changes.remove), ("Now, and not before", changes.add)):
        if len(rows):
            lines.append(f"  {heading} ({len(rows):,}):")
            lines += [f"    {text}" for text in records.in_words(rows.head(_SHOWN))]
    if len(names) > 1:
        lines.append(f"The same goes for {first_few(names[1:], 1)}.")
    lines += [advice, "If every result in it is new, however like the earlier ones, give --append."]
    return "\n".join(lines)
