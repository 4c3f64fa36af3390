"""Loading files."""

import codecs
import contextlib
import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from ingest.aliases import read_aliases, resolved
from ingest.batches import Item, Layout, Origin, sifted
from ingest.files import NAMELESS, FileSource, all_origins
from ingest.options import Options
from ingest.platforms import url
from ingest.platforms.url import is_url
from ingest.tables.columns import ROLES
from ingest.tables.shown import Shown
from ingest.values.dates import ORDERS
from ingest.values.spellings import Spellings, folded
from ingest.web import sources as web
from ingest.web.http import Client, shown
from ratings.common.arguments import Day, as_flags
from ratings.common.game_names import game_name
from ratings.common.periods import period, written
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.loading.corrections import Reload, earlier_loads
from ratings.loading.stage import Counts, Staged, skipped_lines, stage, warn_of_skipped
from ratings.store.aliases import held_spellings, store_aliases, stored_aliases
from ratings.store.database import Location, locate, reading, writing
from ratings.store.pools import Pool, all_pools
from ratings.store.sources import recall, save_source
from simulate.errors import unknown

log = logging.getLogger(__name__)


@public
def ingest_file(
    sources: FileSource | Sequence[FileSource],
    *,
    pool: str,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    aliases: str | os.PathLike[str] | Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    as_of: Day = None,
    players: str | Sequence[str] = (),
    query: str | None = None,
    sheet: str | int | None = None,
    replace: bool = False,
    bots: bool = False,
    dry_run: bool = False,
    db: Location = None,
) -> pd.DataFrame:
    """Load files, folders, archives, URLs, frames or `-` for standard input into `pool`, all or nothing.

    `game` defaults to the pool's, else to its name. `columns` maps roles to headers, and `aliases` spellings to
    players. `dates` is day-first or month-first, `decimal` the decimal mark, and `as_of` the date of a rating list.
    `sheet` chooses one of a file's sheets or tables, and `query` is SQL that reshapes a table, seen as `file`.
    `players` names by seat those of a file that does not. With `replace`, nothing stays of a file's earlier loads.
    `bots` keeps the games in PGN of players titled BOT.
    Returns `pool, read, added, duplicates, skipped`. A `dry_run` stores nothing, and returns how each file was
    understood: `file, shape, role, header, example`.
    """
    listed = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
    _check(listed, pool, columns or {}, dates, decimal, encoding)
    paths, within = _replaced(listed if replace else [])
    part = {key: str(value) for key, value in {"query": query, "sheet": sheet}.items() if value not in (None, "")}
    reload = Reload(replace, part, within, every_game=not game)
    known, given, spellings = _names(db, pool, aliases, encoding, reload, paths)
    name = game_name(game) if game else known.game if known else game_name(pool)
    seated = tuple(filter(None, map(str.strip, players.split(",") if isinstance(players, str) else players)))
    dated = period("--as-of", as_of)
    flags = [word for role, header in (columns or {}).items() for word in as_flags(column=f"{role}={header}")]
    flags += as_flags(dates=dates, decimal=decimal, encoding=encoding, as_of=written(as_of), **part)
    reload = reload._replace(flags=(*flags, *as_flags(players=",".join(seated) or None), *["--bots"] * bots))
    options = Options(
        name,
        columns or {},
        dates,
        decimal,
        encoding,
        dated.start if dated else None,
        seated,
        part.get("query"),
        part.get("sheet"),
        bots=bots,
    )
    reading_as = {"game": game, "columns": dict(columns or {}), "dates": dates, "decimal": decimal, "as_of": as_of}
    addresses = Addresses(
        listed,
        pool,
        reading_as | part | {"encoding": encoding, "players": list(seated), "replace": replace, "bots": bots},
        db,
    )
    if not dry_run and aliases is None and not replace and addresses.unchanged():
        return pd.DataFrame([Counts(pool, 0, 0, 0, 0)])
    found = addresses.origins(options)
    if game:
        found = (Origin(origin.name, _of_game(origin.items, name)) for origin in found)
    shown = Shown()
    found = (Origin(origin.name, shown(origin.items)) for origin in found)
    with stage(found, given, spellings) as staged:
        if part and (other := next((layout for layout in staged.layouts if layout.unused is None), None)):
            raise UsageError(f"--{next(iter(part))} is for tables, and {other.name} is {other.shape}. Leave it out.")
        if dry_run:
            return _understanding(staged)
        if not any(tally.records for tally in staged.tallies()):
            why = "; ".join(skipped_lines(staged.tallies())) or "there are no rows"
            where = staged.layouts[0].name if staged.layouts else "the input"
            raise DataError(f"{where} holds nothing to load: {why}. See how it is read with --dry-run.")
        with writing(db) as con:
            counts = staged.write(con, pool=pool, game=name, source="file", reload=reload)
            for row in counts if given or staged.fide_ids else ():
                store_aliases(con, row.pool, resolved([*given.items(), *staged.fide_ids.items()]))
            addresses.remember(con, counts)
    return pd.DataFrame(counts, columns=list(Counts._fields))


def _names(
    db: Location,
    pool: str,
    aliases: str | os.PathLike[str] | Mapping[str, str] | None,
    encoding: str | None,
    reload: Reload,
    replaced: set[str],
) -> tuple[Pool | None, Mapping[str, str], Spellings]:
    """The pool if there is one, its aliases with those given, and its spellings but for those of `replaced` files."""
    known, pairs, merged, held = None, [], [], []
    if locate(db).exists():
        with reading(db) as con:
            known, pairs, merged = (
                all_pools(con).get(pool),
                stored_aliases(con, pool, False),
                stored_aliases(con, pool, True),
            )
            loads = earlier_loads(con, pool, reload) if reload.replace else []
            going = [
                load.ingest_id for load in loads if load.origin in replaced or load.origin.startswith(reload.within)
            ]
            held = held_spellings(con, pool, going)
    if aliases is not None:
        given = list(aliases.items()) if isinstance(aliases, Mapping) else read_aliases(Path(aliases), encoding)
        done = {folded(alias) for alias, player in merged if alias != player}
        pairs += [pair for pair in given if folded(pair[0]) not in done]
    final = resolved(pairs)
    return known, final, Spellings(held, [player for _, player in merged], final)


def _replaced(sources: list[FileSource]) -> tuple[set[str], tuple[str, ...]]:
    """The origins of files and addresses, and how those of the other sources begin."""
    frame, piped = NAMELESS
    named = {os.fspath(source) for source in sources if not isinstance(source, pd.DataFrame)}
    paths = {name if is_url(name) else str(Path(name).expanduser().resolve()) for name in named - {"-"}}
    nameless = [frame] * any(isinstance(source, pd.DataFrame) for source in sources) + [piped] * ("-" in named)
    return paths, (*nameless, *(path + os.sep for path in paths if not is_url(path) and Path(path).is_dir()))


def _check(
    sources: list[FileSource],
    pool: str,
    columns: Mapping[str, str],
    dates: str | None,
    mark: str | None,
    code: str | None,
) -> None:
    if not sources:
        raise UsageError("there is nothing to load. Name a file.")
    if not pool.strip():
        raise UsageError("the pool needs a name. Give --pool one.")
    for role in columns:
        if role not in ROLES:
            raise UsageError(unknown("role", role, ROLES))
    if dates not in (None, *ORDERS):
        raise UsageError(f"--dates takes day-first or month-first, not '{dates}'.")
    if mark not in (None, ".", ","):
        raise UsageError(f"--decimal takes . or , and not '{mark}'.")
    try:
        "a".encode(codecs.lookup(code or "utf-8").name)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding '{code}'. Try one such as utf-8, cp1251 or shift-jis.") from None


def _of_game(items: Iterable[Item], game: str) -> Iterator[Item]:
    """Leave out the rows that name another game."""
    unit = "line"
    for item in items:
        unit = item.unit if isinstance(item, Layout) else unit
        if isinstance(item, pa.RecordBatch) and item["game"].null_count < item.num_rows:
            others = [name for name in item["game"].drop_null().unique().to_pylist() if game_name(name) != game]
            yield from sifted(item, {"another game": pc.is_in(item["game"], pa.array(others, pa.string()))}, unit)
        else:
            yield item


def _understanding(staged: Staged) -> pd.DataFrame:
    warn_of_skipped(staged.tallies())
    log.info("%s usable records. Nothing was stored.", f"{sum(tally.records for tally in staged.tallies()):,}")
    rows = [(item.name, item.shape, role, *shown) for item in staged.layouts for role, shown in item.columns.items()]
    frame = pd.DataFrame(rows, columns=["file", "shape", "role", "header", "example"])
    return frame.drop_duplicates(["file", "shape", "role", "header"], ignore_index=True)


class Addresses:
    """Reads the `files` of a load, fetching those that are addresses.

    They are remembered as one source, since they may be pages of one list, with the `arguments` of `ingest_file` that a
    refresh must repeat.
    """

    def __init__(self, files: Sequence[FileSource], pool: str, arguments: Mapping[str, Any], db: Location) -> None:
        self._files, self._pool = files, pool
        self._urls = [str(file) for file in files if url.is_url(file)]
        given = {name: value for name, value in arguments.items() if value} | {"sources": self._urls}
        self._source = web.Source("file", "", " ".join(self._urls), pool, None, given)
        self._obstacle = _obstacle(self._urls, len(files), arguments)
        self._known = recall(db, self._source) if self._urls and not self._obstacle else None

    def unchanged(self) -> bool:
        """Whether the pool holds all of it already, by the servers' word."""
        if not self._known or self._known.pools.get(self._pool) != self._pool:
            return False
        with contextlib.closing(Client(url.SITE)) as client:
            return all(url.is_unchanged(client, address, self._known.state.get(address)) for address in self._urls)

    def origins(self, options: Options) -> Iterator[Origin]:
        """What each file or address holds."""
        seen = self._known.state if self._known else {}
        with contextlib.closing(Client(url.SITE)) as client:
            for on_web, files in itertools.groupby(self._files, url.is_url):
                if on_web:
                    yield from (
                        Origin(shown(name), url.read_url(client, name, options, seen)) for name in map(str, files)
                    )
                else:
                    yield from all_origins(files, options)

    def remember(self, con: DuckDBPyConnection, counts: Sequence[Counts]) -> None:
        """Note the addresses, in the transaction that stores what they held."""
        if self._known:
            pools = {name: name for name in (self._pool, *(row.pool for row in counts))}
            save_source(con, self._known._replace(pools=pools), str(self._source))
        elif self._urls:
            log.info("'ratings ingest' will not refresh this load, as %s.", self._obstacle)


def _obstacle(urls: list[str], files: int, arguments: Mapping[str, Any]) -> str | None:
    """Why a load cannot be remembered."""
    if any(shown(address) != address for address in urls):
        return "an address seems to hold a secret"
    if len(urls) < files:
        return "part of it is not on the web"
    return "it is the list of one date" if arguments.get("as_of") else None
