"""The files behind some pools, and the commands that load them again in a folder that holds nothing else."""

import csv
import io
import json
import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.batches import NOT_MONEY
from ingest.files import NAMELESS
from ingest.io.streams import natural_order
from ingest.values.fide_ids import PREFIX
from ratings.common.game_names import game_name
from ratings.loading.routes import described
from ratings.store.aliases import stored_aliases
from ratings.store.pools import Pool
from reports.document import slug
from reports.report_data import PoolFiles

MOST_NAMED_FILES = 12  # a command with more names their folder


class Load(NamedTuple):
    """One reading of one file into a pool. `stored` counts the pool's records that rest on it."""

    origin: str
    sha256: str | None
    loaded_at: Any
    read: int
    skipped: int
    stored: int
    details: dict[str, Any]

    @property
    def is_address(self) -> bool:
        """Whether the file was fetched from the web."""
        return "://" in self.origin

    @property
    def flags(self) -> tuple[str, ...]:
        """The options that the file was loaded with."""
        flags = tuple(self.details.get("flags", ()))
        return (*flags, "--append") if self.details.get("appended") else flags


def pool_files(con: DuckDBPyConnection, pools: Sequence[Pool]) -> dict[str, PoolFiles]:
    """List each pool's files with the commands that load them. No two different files get the same name."""
    contents: dict[str, object] = {}
    return {pool.name: _files_of(con, pool, contents) for pool in pools}


def _files_of(con: DuckDBPyConnection, pool: Pool, contents: dict[str, object]) -> PoolFiles:
    """List one pool's files. `contents` says what each name in the folder holds so far, and gains the new names."""
    loads = _needed_loads(con, pool)
    target, target_flags = _target(con, pool)
    alias_commands, alias_flags = _alias_file(con, target, merged=False)
    commands = list(alias_commands)
    rows = []
    for group in _by_command(loads):
        names, arguments = _placed(group, contents)
        for name, load in zip(names, group, strict=True):
            repeats = max(load.read - load.skipped - load.stored, 0)
            rows.append((name, load.sha256, load.read, load.stored, repeats, load.skipped))
        words = ["ratings", "ingest", "file", *arguments, *target_flags, *group[0].flags, *alias_flags]
        commands.append(shlex.join(words))

    merge_commands, merge_flags = _alias_file(con, target, merged=True)
    if merge_commands:
        commands += [*merge_commands, shlex.join(["ratings", "pools", "merge", target, *merge_flags])]

    has_files = pool.source == "file" and not any(load.origin.startswith(NAMELESS) for load in loads)
    return PoolFiles(
        files=pd.DataFrame(rows, columns=["file", "sha256", "read", "stored", "repeats", "skipped"]),
        skipped=_skipped(loads),
        routes=described(pool),
        commands=commands if has_files else [],
    )


def _needed_loads(con: DuckDBPyConnection, pool: Pool) -> list[Load]:
    """Read the loads that the pool rests on, oldest first. A file's later version stands for those that it holds."""
    query = """SELECT origin, sha256, ingested_at, read, skipped, added, coalesce(kept, 0), coalesce(details, '{}')
        FROM ingests LEFT JOIN (SELECT ingest_id, count(*) AS kept FROM matches WHERE pool = $1 GROUP BY ALL)
        USING (ingest_id) WHERE pool = $1 AND origin != 'published' ORDER BY ingest_id"""
    loads: list[Load] = []
    latest: dict[tuple[str, str], int] = {}  # by the file and its sheet or query: the place in `loads`
    for origin, sha256, loaded_at, read, skipped, added, kept, text in con.execute(query, [pool.name]).fetchall():
        load = Load(origin, sha256, loaded_at, read, skipped, kept, json.loads(text))
        if pool.kind != "matches":
            load = load._replace(stored=added)
        part = (origin, str(load.details.get("part")))
        if part in latest and not load.details.get("appended"):
            earlier = loads[latest[part]]
            stored = earlier.stored + load.stored
            is_same_file = load.sha256 == earlier.sha256
            if is_same_file or stored <= read - skipped:
                stored = min(stored, read - skipped)
                loads[latest[part]] = load._replace(loaded_at=earlier.loaded_at, stored=stored)
                continue
        latest[part] = len(loads)
        loads.append(load)
    return [load for load in loads if load.stored]


def _by_command(loads: Sequence[Load]) -> Iterator[list[Load]]:
    """Group the loads that were made by one command, in their order."""
    groups: dict[tuple[Any, ...], list[Load]] = {}
    for load in loads:
        groups.setdefault((load.loaded_at, load.flags, load.is_address), []).append(load)
    yield from groups.values()


def _placed(group: Sequence[Load], contents: dict[str, object]) -> tuple[list[str], list[str]]:
    """Name one command's files within the folder. Return their names, and the arguments by which to load them."""
    origins = [load.origin for load in group]
    if group[0].is_address or not all(map(os.path.isabs, origins)):
        return origins, origins

    paths = [PurePath(origin) for origin in origins]
    parent = PurePath(os.path.commonpath([path.parent for path in paths]))
    is_whole_folder = len(group) > MOST_NAMED_FILES and origins == sorted(origins, key=natural_order) and parent.name
    if is_whole_folder:
        names = [path.relative_to(parent.parent).as_posix() for path in paths]
        held: dict[str, object] = {parent.name: [load.sha256 for load in group]}
    else:
        names = [path.name for path in paths]
        if len(set(names)) < len(names):
            names = [path.relative_to(parent).as_posix() for path in paths]
        held = {name: load.sha256 for name, load in zip(names, group, strict=True)}

    prefix = ""
    number = 1
    while any(contents.get(prefix + name, content) != content for name, content in held.items()):
        number += 1
        prefix = f"files-{number}/"
    contents |= {prefix + name: content for name, content in held.items()}
    arguments = [prefix + name for name in held]
    return [prefix + name for name in names], [f"./{word}" if word.startswith("-") else word for word in arguments]


def _target(con: DuckDBPyConnection, pool: Pool) -> tuple[str, list[str]]:
    """Return the pool to load into, and the flags that say so.

    A load splits its files by game, and money from chips, into pools such as `POOL/GAME`. Only the same load into
    `POOL` makes such a pool again.
    """
    query = """SELECT DISTINCT pool, game FROM ingests JOIN pools USING (pool)
        WHERE (origin, sha256, (ingests.details->>'flags')) IN (
            SELECT origin, sha256, (details->>'flags') FROM ingests WHERE pool = ?)"""
    fed_alike = dict(con.execute(query, [pool.name]).fetchall())
    chips = [game_name(kind) for kind in NOT_MONEY]
    steps = pool.name.split("/")
    for depth in range(1, len(steps) + 1):
        root = "/".join(steps[:depth])
        family = {}
        for name, game in fed_alike.items():
            for_money = (root, f"{root}/{game}")
            if name in for_money or name in [f"{parent}/{kind}" for parent in for_money for kind in chips]:
                family[name] = game
        games = list(family.values()) if pool.name in family else []
        if len(set(games)) > 1:
            return root, ["--pool", root]
        if len(games) > 1:
            return root, ["--pool", root, "--game", pool.game]
    return pool.name, ["--pool", pool.name, "--game", pool.game]


def _alias_file(con: DuckDBPyConnection, pool: str, merged: bool) -> tuple[list[str], list[str]]:
    """Return the command that writes the aliases given to a pool's loads or merges, and the flags that name the file.

    The ids that a load learns from the files are left out, as the next load learns them again.
    """
    aliases = stored_aliases(con, pool, merged)
    pairs = [(alias, player) for alias, player in aliases if alias != player and not alias.startswith(PREFIX)]
    if not pairs:
        return [], []
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("alias", "player"), *pairs])
    file = f"{'merges' if merged else 'aliases'}-{slug(pool)}.csv"
    return [f"printf '%s\\n' {shlex.join(text.getvalue().splitlines())} > {file}"], ["--aliases", file]


def _skipped(loads: Sequence[Load]) -> list[str]:
    """Write a line for each reason why records were skipped."""
    skips = [skip for load in loads for skip in load.details.get("skipped", [])]
    counts = pd.DataFrame(skips, columns=["reason", "records"]).groupby("reason")["records"].sum()
    return [f"Skipped, {count:,}: {reason}" for reason, count in counts.items()]
