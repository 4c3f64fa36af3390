"""Loading from Board Game Arena: saved files always, and the live site only with its permission."""

import dataclasses
import logging
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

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
from ratings.loading.pull import PullRun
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
    """Load ranking lists, finished games or the list of games from Board Game Arena.

    Args:
        what: `saved` for files that you have. `ranking` for games' ranking lists and `games` for the list of games,
            both from the live site.
        names: For `saved`, files or folders of saved replies or exported lists. For `ranking`, the games (default:
            the study's 23).
        game: For `saved`, the game of files that do not name one, or the only game to load.
        as_of: For `saved`, the date of a list that has none.
        limit: For `ranking`, take only so many of the best players.
        i_have_permission: Say that the site has allowed you automated access, which its terms otherwise forbid.
        pool: The pool to feed, if there is only one. Default: one named after the game.
        base_url: Another address for the site, such as that of a mirror.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each pool that was fed: `pool, read, added, duplicates, skipped`.

    Example:
        ratings.ingest_bga("saved", "leaderboards/")
    """
    what = one_of("source", what, ("saved", "ranking", "games"))
    words = [os.fspath(name) for name in ([names] if isinstance(names, str | os.PathLike) else names)]
    inapplicable: dict[str, dict[str, object]] = {
        "saved": {"--limit": limit, "--base-url": base_url},
        "ranking": {"--game": game, "--as-of": as_of},
        "games": {"--game": game, "--as-of": as_of, "--limit": limit, "--pool": pool, "a name": words},
    }
    for flag, value in inapplicable[what].items():
        if value:
            raise UsageError(f"'{what}' does not take {flag}. Leave it out.")
    run = PullRun(db)
    if what == "saved":
        _load_saved(run, words, game, as_of, pool)
        return run.finish()

    if not i_have_permission:
        raise UsageError(
            f"{TERMS}. If it has allowed you this, add --i-have-permission. Files that you have load without it: "
            "ratings ingest bga saved PATH"
        )
    log.info("%s. Going on, slowly, since you have its permission.", TERMS)
    base_url = checked_base(base_url)
    if what == "games":
        _fetch_games(run, base_url)
    else:
        _pull_rankings(run, words, limit, pool, base_url)
    return run.finish()


def _load_saved(run: PullRun, paths: list[str], game: str | None, as_of: Day, pool: str | None) -> None:
    """Read saved files and folders, and store all that they hold in one transaction."""
    if not paths:
        raise UsageError("'saved' needs a file or folder after it.")
    if game and (studied := find_game(game_name(game), STUDY_GAMES)):
        game = studied.name
    date = period("--as-of", as_of)
    stored_games = _stored_games(run.db)
    saved = Saved(game, date.start if date else None, stored_games)
    for path in paths:
        saved.read(Path(path).expanduser())
    loads = list(saved.loads())
    if pool and len({load.pool for load in loads}) > 1:
        raise UsageError("these files fill several pools. Pick one game with --game, or leave --pool out.")
    for name in dict.fromkeys(load.game for load in loads if not load.pool.startswith("bga/games/")):
        if ranked_game := find_game(name, [*saved.games, *stored_games, *STUDY_GAMES]):
            warn_if_frozen(ranked_game)
    run.store([load._replace(pool=pool or load.pool) for load in loads], Source("bga", "saved"))
    if saved.games:
        _store_games(run, saved.games)


def _pull_rankings(run: PullRun, names: list[str], limit: int | None, pool: str | None, base_url: str | None) -> None:
    """Pull the ranking list of each game. The site's list of games is fetched first if a name is not known."""
    stored_games = _stored_games(run.db)
    if not all(_game_called(name, stored_games) for name in names):
        _fetch_games(run, base_url)
        stored_games = _stored_games(run.db)
    games = {}
    for name in names or [game.name for game in STUDY_GAMES]:
        game = _game_called(name, stored_games)
        if game is None:
            raise UsageError(unknown("game", name, [known.name for known in (*STUDY_GAMES, *stored_games)]))
        games[game_of(game.name, stored_games)] = game
    for source in list_sources("bga", "ranking", list(games), pool, base_url, {}):
        warn_if_frozen(games[source.name])
        options = {"id": games[source.name].id}
        if limit:
            options["limit"] = limit
        run.pull(dataclasses.replace(source, options=options))


def _game_called(name: str, stored_games: list[BgaGame]) -> BgaGame | None:
    """Find a game by any of its names. A list of games that was loaded is newer than the study's, so its row wins."""
    studied = find_game(name, STUDY_GAMES)
    if studied is None and find_game(name, stored_games) is None:
        studied = find_game(game_name(name), STUDY_GAMES)
    return find_game(studied.name if studied else name, stored_games) or studied


def _stored_games(db: Location) -> list[BgaGame]:
    """Return the site's games that the database knows, the most played first."""
    if not locate(db).exists():
        return []
    with reading(db) as con:
        query = f"SELECT {', '.join(BgaGame._fields)} FROM bga_games ORDER BY games_played DESC, id"
        return [BgaGame(*row) for row in con.execute(query).fetchall()]


def _fetch_games(run: PullRun, base_url: str | None) -> None:
    _store_games(run, live.games(run.client("bga", base_url)))


def _store_games(run: PullRun, games: Sequence[BgaGame]) -> None:
    """Add games to the table `bga_games`, and renew those that it has. The counts stand under the table's name."""
    latest = {game.id: game for game in games}
    with writing(run.db) as con:
        con.register("fresh", pa.Table.from_pylist([game._asdict() for game in latest.values()]))
        ((renewed,),) = con.execute("DELETE FROM bga_games WHERE id IN (SELECT id FROM fresh)").fetchall()
        con.execute("INSERT INTO bga_games BY NAME FROM fresh")
    added = len(latest) - renewed
    run.counts.append(Counts("bga_games", len(games), added, len(games) - added, 0))
