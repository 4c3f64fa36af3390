"""Loading files, folders, archives, frames and web addresses."""

import codecs
import contextlib
import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from ingest.aliases import resolved
from ingest.batches import Item, Layout, Origin, sifted
from ingest.files import NAMELESS, FileSource, all_origins
from ingest.formats.poker import site_text
from ingest.options import Options
from ingest.platforms import url
from ingest.tables.reading import ROLES
from ingest.tables.shown import Shown
from ingest.values.dates import ORDERS
from ingest.values.spellings import Spellings, folded
from ingest.web.http import Client, without_secrets
from ingest.web.sources import Source
from ratings.common.arguments import Day, as_flags
from ratings.common.game_names import game_key, game_name
from ratings.common.periods import period, written
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.loading.corrections import History, Reload
from ratings.loading.spool import short_name
from ratings.loading.stage import Counts, Staged, report_skipped, skipped_lines, stage
from ratings.store.aliases import AliasSource, alias_pairs, check_aliases, held_spellings, store_aliases, stored_aliases
from ratings.store.database import Location, locate, reading, writing
from ratings.store.pools import all_pools, next_ingest_id, pool_family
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
    aliases: AliasSource | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    as_of: Day = None,
    players: str | Sequence[str] = (),
    query: str | None = None,
    sheet: str | int | None = None,
    replace: bool = False,
    append: bool = False,
    bots: bool = False,
    dry_run: bool = False,
    db: Location = None,
) -> pd.DataFrame:
    """Load match results or rating lists into a pool. Either everything is stored, or nothing.

    Args:
        sources: Files, folders, archives, web addresses or frames, or `-` for standard input.
        pool: The pool to make or add to.
        game: The game. Rows that name another are left out. Default: the pool's game, else its name.
        columns: The header of each role's column, where it is not found by itself, such as `{"winner": "Champion"}`.
        aliases: A mapping from spellings to players, or the path of a CSV file with the columns `alias,player`.
        dates: `day-first` or `month-first`, for dates such as 03/04/2024.
        decimal: The decimal mark, `.` or `,`.
        encoding: The encoding of the text, such as `cp1251`.
        as_of: The date of a rating list.
        players: The players by seat, for a file that names none.
        query: SQL that reshapes a table, which it sees as `file`.
        sheet: The name or number of the sheet or table to load, in a file that has several.
        replace: Let the files take the place of what their earlier loads stored. A corrected file needs this.
        append: Take every result as new, whatever the file's name and however like the stored ones they are.
        bots: Keep the games in PGN of players titled BOT.
        dry_run: Read everything and store nothing.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each pool that was fed: `pool, read, added, duplicates, skipped`. A dry run returns how each file was
        understood instead: `file, shape, role, header, example`.

    Example:
        ratings.ingest_file("results.csv", pool="club", game="backgammon")
    """
    files = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
    choices = _Choices(dict(columns or {}), dates, decimal, encoding, as_of, _seated(players), query, sheet, bots)
    _check(files, pool, choices)
    if replace and append:
        raise UsageError("--replace and --append contradict each other. Give one of them.")
    prefixes = _replaced_prefixes(files) if replace else ()
    reload = Reload(replace, append, choices.part(), choices.flags(), prefixes, every_game=not game)
    addresses = _Addresses(files, pool, choices._asdict() | choices.part() | {"game": game}, db)
    names = _known_names(db, pool, aliases, encoding, reload, {*_real_paths(files), *addresses.names.values()})
    pool_game = game_name(game) if game else names.game
    if not (dry_run or replace or append) and aliases is None and addresses.unchanged():
        return pd.DataFrame([Counts(pool, 0, 0, 0, 0)])

    origins = _as_loaded(addresses.origins(choices.options(pool_game)), pool_game if game else None)
    with stage(origins, names.aliases, names.spellings, pool_game) as staged:
        _check_tables_only(staged, choices)
        if dry_run:
            return _understanding(staged)
        _check_not_empty(staged)
        with writing(db) as con:
            if names.aliases and not replace:
                check_aliases(con, pool, names.aliases)  # a clearer reason than that the file seems to have changed
            first_load = next_ingest_id(con)
            counts = staged.write(con, pool=pool, game=pool_game, source="file", reload=reload)
            if not choices.players and any(layout.shape == site_text.SHAPE for layout in staged.layouts):
                _check_one_hero(con, [row.pool for row in counts], first_load, _folder_prefixes(files))
            if names.aliases or staged.fide_ids:
                for row in counts:
                    store_aliases(con, row.pool, resolved([*names.aliases.items(), *staged.fide_ids.items()]))
            addresses.remember(con, counts)
    return pd.DataFrame(counts, columns=list(Counts._fields))


class _Choices(NamedTuple):
    """The arguments of `ingest_file` that say how the files are to be read."""

    columns: dict[str, str]
    dates: str | None
    decimal: str | None
    encoding: str | None
    as_of: Day
    players: list[str]
    query: str | None
    sheet: str | int | None
    bots: bool

    def part(self) -> dict[str, str]:
        """Return the query and the sheet, where they are given. They choose which part of a file is read."""
        chosen = {"query": self.query, "sheet": self.sheet}
        return {name: str(value) for name, value in chosen.items() if value not in (None, "")}

    def flags(self) -> tuple[str, ...]:
        """Spell the choices as the flags of a command."""
        words = []
        for role, header in self.columns.items():
            words += as_flags(column=f"{role}={header}")
        words += as_flags(dates=self.dates, decimal=self.decimal, encoding=self.encoding, as_of=written(self.as_of))
        words += as_flags(**self.part(), players=",".join(self.players) or None, bots=self.bots or None)
        return tuple(words)

    def options(self, game: str) -> Options:
        """Return the choices as the readers take them."""
        date = period("--as-of", self.as_of)
        return Options(
            game=game,
            columns=self.columns,
            dates=self.dates,
            decimal=self.decimal,
            encoding=self.encoding,
            as_of=date.start if date else None,
            players=tuple(self.players),
            query=self.part().get("query"),
            sheet=self.part().get("sheet"),
            bots=self.bots,
        )


class _Names(NamedTuple):
    """What a load must know of its pool before it reads: the game, the aliases, and how the players are spelt."""

    game: str
    aliases: Mapping[str, str]
    spellings: Spellings


class _Addresses:
    """Reads the `files` of a load, fetching those that are web addresses.

    The addresses are remembered as one source, since they may be pages of one list. With them go the `arguments` of
    `ingest_file` that a refresh must repeat.
    """

    def __init__(self, files: Sequence[FileSource], pool: str, arguments: Mapping[str, Any], db: Location) -> None:
        self._files = files
        self._pool = pool
        self._urls = [str(file) for file in files if url.is_url(file)]
        options = {name: value for name, value in arguments.items() if value} | {"sources": self._urls}
        self._source = Source("file", "", " ".join(self._urls), pool, None, options)
        self._stored = recall(db, self._source) if self._urls and not self._why_not_remembered() else None
        stored_names = []
        if self._urls and locate(db).exists():
            with reading(db) as con:
                query = "SELECT origin FROM ingests WHERE list_contains(?, pool) ORDER BY ingest_id DESC"
                stored_names = [origin for (origin,) in con.execute(query, [pool_family(con, pool)]).fetchall()]
        self.names = {address: url.origin_name(address, stored_names) for address in self._urls}

    def unchanged(self) -> bool:
        """Return whether the pool already holds all that the addresses give, by the servers' word."""
        if not self._stored or self._stored.pools.get(self._pool) != self._pool:
            return False
        with contextlib.closing(Client(url.SITE)) as client:
            return all(url.is_unchanged(client, address, self._stored.state.get(address)) for address in self._urls)

    def origins(self, options: Options) -> Iterator[Origin]:
        """Yield what each file or address holds."""
        validators = self._stored.state if self._stored else {}
        with contextlib.closing(Client(url.SITE)) as client:
            for on_web, files in itertools.groupby(self._files, url.is_url):
                if on_web:
                    for address in map(str, files):
                        yield Origin(self.names[address], url.read_url(client, address, options, validators))
                else:
                    yield from all_origins(files, options)

    def remember(self, con: DuckDBPyConnection, counts: Sequence[Counts]) -> None:
        """Note the addresses as a source, in the transaction that stores what they held."""
        if self._stored:
            pools = {name: name for name in (self._pool, *(row.pool for row in counts))}
            save_source(con, self._stored._replace(pools=pools), str(self._source))
        elif self._urls:
            log.info("'ratings ingest' will not refresh this load, as %s.", self._why_not_remembered())

    def _why_not_remembered(self) -> str | None:
        if any(without_secrets(address) != address for address in self._urls):
            return "an address seems to hold a secret"
        if len(self._urls) < len(self._files):
            return "part of it is not on the web"
        if "as_of" in self._source.options:
            return "it is the list of one date"
        return None


def _seated(players: str | Sequence[str]) -> list[str]:
    """Return the names in a list, or in a text with commas between them."""
    names = players.split(",") if isinstance(players, str) else players
    return [name.strip() for name in names if name.strip()]


def _check(files: list[FileSource], pool: str, choices: _Choices) -> None:
    """Refuse arguments that are wrong whatever the files hold."""
    if not files:
        raise UsageError("there is nothing to load. Name a file.")
    if not pool.strip():
        raise UsageError("the pool needs a name. Give --pool one.")
    for role in choices.columns:
        if role not in ROLES:
            raise UsageError(unknown("role", role, ROLES))
    if choices.dates not in (None, *ORDERS):
        raise UsageError(f"--dates takes day-first or month-first, not '{choices.dates}'.")
    check_text_options(choices.decimal, choices.encoding)


def check_text_options(decimal: str | None, encoding: str | None) -> None:
    """Refuse a decimal mark or an encoding that does not exist."""
    if decimal not in (None, ".", ","):
        raise UsageError(f"--decimal takes . or , and not '{decimal}'.")
    try:
        "a".encode(codecs.lookup(encoding or "utf-8").name)
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding '{encoding}'. Try one such as utf-8, cp1251 or shift-jis.") from None


def _known_names(
    db: Location, pool: str, aliases: AliasSource | None, encoding: str | None, reload: Reload, origins: set[str]
) -> _Names:
    """Look up the pool's game, aliases and spellings, and add `aliases`.

    Under `--replace`, the spellings that came from the load's own `origins` do not count.
    """
    game = game_name(pool)
    pairs, merges, spellings = [], [], []
    if locate(db).exists():
        with reading(db) as con:
            if stored := all_pools(con).get(pool):
                game = stored.game
            pairs = stored_aliases(con, pool, merged=False)
            merges = stored_aliases(con, pool, merged=True)
            replaced = []
            if reload.replace:
                for history in (History(con, name, reload) for name in pool_family(con, pool)):
                    for origin in history.by_origin:
                        if origin in origins or origin.startswith(reload.prefixes):
                            replaced += [load.ingest_id for load in history.of(origin)]
            spellings = held_spellings(con, pool, replaced)
    if aliases is not None:
        merged_away = {folded(alias) for alias, player in merges if alias != player}
        pairs += [
            (alias, player) for alias, player in alias_pairs(aliases, encoding) if folded(alias) not in merged_away
        ]
    final = resolved(pairs)
    return _Names(game, final, Spellings(spellings, [player for _, player in merges], final))


def _real_paths(files: list[FileSource]) -> set[str]:
    """Return the names under which the files and folders of a load are on record."""
    names = {os.fspath(file) for file in files if not isinstance(file, pd.DataFrame)} - {"-"}
    return {str(Path(name).expanduser().resolve()) for name in names if not url.is_url(name)}


def _folder_prefixes(files: list[FileSource]) -> tuple[str, ...]:
    """Return how the names of the files in a load's folders begin."""
    return tuple(name + os.sep for name in _real_paths(files) if Path(name).is_dir())


def _replaced_prefixes(files: list[FileSource]) -> tuple[str, ...]:
    """Return how the names of the other origins begin that --replace reaches: a folder's files, and nameless input."""
    frame_prefix, standard_input_prefix = NAMELESS
    prefixes = list(_folder_prefixes(files))
    for file in files:
        if isinstance(file, pd.DataFrame):
            prefixes.append(frame_prefix)
        elif os.fspath(file) == "-":
            prefixes.append(standard_input_prefix)
    return tuple(prefixes)


def _as_loaded(origins: Iterable[Origin], only_game: str | None) -> Iterator[Origin]:
    """Pass the origins on, saying how each is read, and without the rows of other games than `only_game`."""
    show = Shown()
    for origin in origins:
        items = _of_game(origin.items, only_game) if only_game else origin.items
        yield Origin(origin.name, show(items))


def _of_game(items: Iterable[Item], game: str) -> Iterator[Item]:
    """Leave out the rows that name another game."""
    unit = "line"
    for item in items:
        if isinstance(item, Layout):
            unit = item.unit
        if isinstance(item, pa.RecordBatch) and item["game"].null_count < item.num_rows:
            others = [
                name for name in item["game"].drop_null().unique().to_pylist() if game_key(name) != game_key(game)
            ]
            yield from sifted(item, {"another game": pc.is_in(item["game"], pa.array(others, pa.string()))}, unit)
        else:
            yield item


def _check_tables_only(staged: Staged, choices: _Choices) -> None:
    """Refuse --query and --sheet if a file that was read is not a table."""
    for flag in choices.part():
        for layout in staged.layouts:
            if layout.unused is None:
                raise UsageError(f"--{flag} is for tables, and {layout.name} is {layout.shape}. Leave it out.")


def _check_one_hero(con: DuckDBPyConnection, pools: list[str], first_load: int, folders: tuple[str, ...]) -> None:
    """Refuse new hands of an unnamed Hero if the pools have a Hero from elsewhere than this load's files or folders."""
    query = """SELECT origin, max(ingest_id) >= $first, origin IN (SELECT origin FROM ingests WHERE ingest_id >= $first)
        FROM matches JOIN participants USING (arrival) JOIN ingests USING (pool, ingest_id)
        WHERE list_contains($pools, pool) AND player = $hero GROUP BY origin ORDER BY origin"""
    heroes = con.execute(query, {"first": first_load, "pools": pools, "hero": site_text.HERO}).fetchall()
    adding = [origin for origin, adds, _ in heroes if adds]
    others = [origin for origin, _, is_read in heroes if not is_read and not origin.startswith(folders)]
    if adding and others:
        raise DataError(site_text.two_heroes(short_name(adding[0]), f"the stored {short_name(others[0])}"))


def _check_not_empty(staged: Staged) -> None:
    if not any(tally.records for tally in staged.tallies()):
        reasons = "; ".join(skipped_lines(staged.tallies())) or "there are no rows"
        where = staged.layouts[0].name if staged.layouts else "the input"
        raise DataError(f"{where} holds nothing to load: {reasons}. See how it is read with --dry-run.")


def _understanding(staged: Staged) -> pd.DataFrame:
    """Return the rows of a dry run: the header and an example of each role in each file."""
    report_skipped(staged.tallies())
    log.info("%s usable records. Nothing was stored.", f"{sum(tally.records for tally in staged.tallies()):,}")
    rows = [
        (layout.name, layout.shape, role, header, example)
        for layout in staged.layouts
        for role, (header, example) in layout.columns.items()
    ]
    frame = pd.DataFrame(rows, columns=["file", "shape", "role", "header", "example"])
    return frame.drop_duplicates(["file", "shape", "role", "header"], ignore_index=True)
