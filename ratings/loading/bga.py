"""Loading from Board Game Arena: saved files always, and the live site only with its permission."""

import dataclasses
import logging
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from ingest.platforms.bga import live
from ingest.platforms.bga.games import STUDY_GAMES, BgaGame, find_game, game_of, warn_if_frozen
from ingest.platforms.bga.saved import Saved
from ingest.web.sources import Source
from ratings.common.arguments import Day, one_of
from ratings.common.game_names import game_name
from ratings.common.periods import period
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.loading.platforms import checked_base, list_sources
from ratings.loading.pull import Pull
from ratings.loading.stage import Counts
from ratings.store.database import Location, locate, reading, writing
from simulate.errors import unknown

log = logging.getLogger(__name__)

TERMS = "Board Game Arena's terms forbid automated access and the gathering of its users' data"

File = str | os.PathLike[str]


@public
def ingest_bga(
    what: str,
    names: File | Sequence[File] = (),
    *,
    game: str | None = None,
    as_of: Day = None,
    limit: int | None = None,
    i_have_permission: bool = False,
    pool: str | None = None,
    base_url: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Load from Board Game Arena. Returns `pool, read, added, duplicates, skipped`.

    `what` is `saved`, with paths of saved replies or exported lists, whose `game` and date `as_of` may be given;
    `ranking`, with games (default: the study's 23), of which `limit` takes only the best; or `games`, the game list.
    The last two ask the live site, whose terms forbid that, so they need `i_have_permission`.
    """
    what = one_of("source", what, ("saved", "ranking", "games"))
    given = [os.fspath(name) for name in ([names] if isinstance(names, str | os.PathLike) else names)]
    unfit: dict[str, dict[str, object]] = {
        "saved": {"--limit": limit, "--base-url": base_url},
        "ranking": {"--game": game, "--as-of": as_of},
        "games": {"--game": game, "--as-of": as_of, "--limit": limit, "--pool": pool, "a name": given},
    }
    if flags := [flag for flag, value in unfit[what].items() if value]:
        raise UsageError(f"'{what}' does not take {flags[0]}. Leave it out.")
    if what != "saved" and not i_have_permission:
        raise UsageError(
            f"{TERMS}. If it has allowed you this, add --i-have-permission. Files that you have load without it: "
            "ratings ingest bga saved PATH"
        )
    if what != "saved":
        log.info("%s. Going on, slowly, since you have its permission.", TERMS)
    run, base_url = Pull(db), checked_base(base_url)
    if what == "saved":
        _saved(run, given, game, as_of, pool)
    elif what == "games":
        _fetch_games(run, base_url)
    else:
        _rankings(run, given, limit, pool, base_url)
    return run.finish()


def _saved(run: Pull, paths: list[str], game: str | None, as_of: Day, pool: str | None) -> None:
    if not paths:
        raise UsageError("'saved' needs a file or folder after it.")
    studied = game and find_game(game_name(game), STUDY_GAMES)
    dated = period("--as-of", as_of)
    saved = Saved(studied.name if studied else game, dated.start if dated else None, _known(run.db))
    for path in paths:
        saved.read(Path(path).expanduser())
    loads = list(saved.loads())
    if pool and len({load.pool for load in loads}) > 1:
        raise UsageError("these files fill several pools. Pick one game with --game, or leave --pool out.")
    for name in dict.fromkeys(load.game for load in loads if not load.pool.startswith("bga/games/")):
        if found := find_game(name, [*saved.games, *_known(run.db), *STUDY_GAMES]):
            warn_if_frozen(found)
    run.store([load._replace(pool=pool or load.pool) for load in loads], Source("bga", "saved"))
    if saved.games:
        _store_games(run, saved.games)


def _rankings(run: Pull, names: list[str], limit: int | None, pool: str | None, base_url: str | None) -> None:
    known = _known(run.db)
    if not all(_find(name, known) for name in names):
        _fetch_games(run, base_url)
        known = _known(run.db)
    games = {}
    for name in names or [game.name for game in STUDY_GAMES]:
        if not (game := _find(name, known)):
            raise UsageError(unknown("game", name, [game.name for game in (*STUDY_GAMES, *known)]))
        games[game_of(game.name, known)] = game
    for source in list_sources("bga", "ranking", list(games), pool, base_url, {}):
        warn_if_frozen(games[source.name])
        options = {"id": games[source.name].id} | ({"limit": limit} if limit else {})
        run.pull(dataclasses.replace(source, options=options))


def _find(name: str, known: list[BgaGame]) -> BgaGame | None:
    """A game by any of its names. A game list that was loaded is newer than the one that ships."""
    studied = find_game(name, STUDY_GAMES) or (
        None if find_game(name, known) else find_game(game_name(name), STUDY_GAMES)
    )
    return find_game(studied.name if studied else name, known) or studied


def _known(db: Location) -> list[BgaGame]:
    if not locate(db).exists():
        return []
    with reading(db) as con:
        return stored_games(con)


def _fetch_games(run: Pull, base_url: str | None) -> None:
    _store_games(run, live.games(run.client("bga", base_url)))


def _store_games(run: Pull, games: list[BgaGame]) -> None:
    with writing(run.db) as con:
        run.counts.append(save_games(con, games))


def stored_games(con: DuckDBPyConnection) -> list[BgaGame]:
    """Every game, the most played first."""
    query = f"SELECT {', '.join(BgaGame._fields)} FROM bga_games ORDER BY games_played DESC, id"
    return [BgaGame(*row) for row in con.execute(query).fetchall()]


def save_games(con: DuckDBPyConnection, games: Sequence[BgaGame]) -> Counts:
    """Add games, and renew the rows of those that are known. The counts stand under the table's name."""
    latest = {game.id: game for game in games}
    added = len(latest.keys() - {game.id for game in stored_games(con)})
    con.register("fresh", pa.Table.from_pylist([game._asdict() for game in latest.values()]))
    con.execute("DELETE FROM bga_games WHERE id IN (SELECT id FROM fresh); INSERT INTO bga_games BY NAME FROM fresh")
    return Counts("bga_games", len(games), added, len(games) - added, 0)
