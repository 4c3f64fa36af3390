"""Rating the players of a pool."""

import logging
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ingest.files import Source
from ingest.values.spellings import folded
from ratings.common.arguments import Day, as_list
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.results import pool_warnings
from ratings.results.frames import FrameOptions, as_pool
from ratings.results.start_ratings import given_ratings
from ratings.stats import forecast_scores
from ratings.stats.elo_replay import best_fit
from ratings.stats.match_log import MatchLog
from ratings.store.aliases import player_names
from ratings.store.database import Location, reading, writing
from ratings.store.matches import NamedLog, Selection, read_log, save_replay
from ratings.store.measures import setting_of
from ratings.store.pools import find_pool
from ratings.systems import System
from simulate.errors import unknown
from simulate.estimates import Z

log = logging.getLogger(__name__)

COMPARED = ("elo", "elo:k=fit", "fide", "bga", "fibs", "glicko2", "bradley-terry")


@public
def rate(
    pool: str | pd.DataFrame,
    *,
    system: str = "elo",
    k: str | float | None = None,
    k_games: str | int | None = None,
    k_rating: str | float | None = None,
    start: float | None = None,
    initial: Source | None = None,
    advantage: float | None = None,
    period: float | None = None,
    tau: float | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Replay or fit a pool's ratings, and store them. Rows, best first: `player, rating, games`, and the system's own.

    Where players go by ids and the pool has their names, a last column gives the `name`.
    The options from `k` to `tau` are the system's. `initial` is a rating list for players to start from: a pool, a file
    or a frame. `where` is a condition in SQL on the table `matches`. A frame in place of the pool is read as by
    `ingest_file`, with its `game`, `columns` and `dates`, and nothing is stored.
    """
    chosen = System(
        system, k=k, k_games=k_games, k_rating=k_rating, start=start, advantage=advantage, period=period, tau=tau
    )
    selection = Selection.of(since, until, where)
    title, named, names = _read(pool, FrameOptions(game, columns, dates), selection, db)
    rated = chosen(named.log, given_ratings(initial, named, db))
    for warning in pool_warnings.never_met(named.log):
        log.warning("%s: %s", title, warning)
    for option, value in rated.fitted.items():
        log.info("The fitted %s is %.1f", option.upper(), value)
    frame = pd.DataFrame({"player": named.names, "rating": rated.ratings, "games": named.log.games(), **rated.columns})
    started = None if initial is None else Path(initial).name if isinstance(initial, str | os.PathLike) else "frame"
    setting = setting_of(chosen.options | selection._asdict() | {"initial": started}, chosen.usual)
    if isinstance(pool, str):
        with writing(db) as con:
            save_replay(con, pool, f"{chosen.name}:{setting}".rstrip(":"), _times(named.log).max(), frame)
    if names:
        frame["name"] = frame["player"].map(names)
    return frame.sort_values(["rating", "player"], ascending=[False, True], ignore_index=True)


@public
def history(
    pool: str | pd.DataFrame,
    players: str | Sequence[str],
    *,
    system: str = "elo",
    k: str | float | None = None,
    k_games: str | int | None = None,
    k_rating: str | float | None = None,
    start: float | None = None,
    initial: Source | None = None,
    advantage: float | None = None,
    period: float | None = None,
    tau: float | None = None,
    plot: str | os.PathLike[str] | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Players' ratings after each of their matches, drawn in the image file `plot` if one is named.

    Rows: `player, games, played_at, opponents, place, rating`. The system `drifting` adds a standard `error`,
    and `low, high` for a 95% band. Where players go by ids and the pool has their names, either will do, and the rows
    also have `name, opponent_names`. Other arguments are as in `rate`.
    """
    chosen = System(
        system, k=k, k_games=k_games, k_rating=k_rating, start=start, advantage=advantage, period=period, tau=tau
    )
    title, named, names = _read(pool, FrameOptions(game, columns, dates), Selection.of(since, until, where), db)
    if not as_list(players):
        raise UsageError("a history needs a player. Name one.")
    matches, numbers = named.log, {name: number for number, name in enumerate(named.names)}
    players = [_player(name, numbers, names) for name in as_list(players)]
    rated = chosen(matches, given_ratings(initial, named, db), trace="after")
    if (after := rated.after) is None:
        raise UsageError(f"{chosen.name} gives each player one rating for all time. Choose another --system.")
    sides, match_of_side, times, rows = matches.side_of_entry(), matches.match_of_side(), _times(matches), []
    shown = []
    for name in dict.fromkeys(players):
        for games, entry in enumerate(np.flatnonzero(matches.player == numbers[name]), 1):
            match = match_of_side[sides[entry]]
            entries = np.arange(*matches.first_entry[matches.first_side[match : match + 2]])
            others = named.names[matches.player[entries[sides[entries] != sides[entry]]]]
            rows.append((name, games, times[match], "; ".join(others), int(matches.place[sides[entry]]), after[entry]))
            shown.append((names.get(name, name), "; ".join(names.get(other, other) for other in others)))
    frame = pd.DataFrame(rows, columns=["player", "games", "played_at", "opponents", "place", "rating"])
    if rated.errors is not None:
        error = np.concatenate([rated.errors[matches.player == numbers[name]] for name in dict.fromkeys(players)])
        frame = frame.assign(error=error, low=frame["rating"] - Z * error, high=frame["rating"] + Z * error)
    if names:
        frame[["name", "opponent_names"]] = shown
    if plot is not None:
        from reports.figures.history import rating_history
        from reports.figures.style import save  # imports Matplotlib

        drawn = frame.assign(player=frame["name"] + " (" + frame["player"] + ")") if names else frame
        save(rating_history(drawn, f"{title}, by {chosen.name}"), Path(plot).expanduser())
    return frame


@public
def predict(
    pool: str | pd.DataFrame,
    *,
    systems: str | Sequence[str] = (),
    calibration: bool = False,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    game: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Compare systems, such as `elo:k=32`, by how well they predict each match of the pool's second half from the past.

    Rows, best first: `system, log_loss, low, high, brier, calibration, n`. With `calibration` they are instead
    `system, expected, observed, n`, for the favourite. A fitted K is fitted to the first half. Other arguments are as
    in `rate`.
    """
    chosen = {spec: System(spec) for spec in as_list(systems) or COMPARED}
    title, (matches, _, _), _ = _read(pool, FrameOptions(game, columns, dates), Selection.of(since, until, where), db)
    if matches.matches < 2:
        raise DataError(f"'{title}' has one match, so there is none to predict.")
    early = np.arange(matches.matches) < matches.matches // 2
    first, second = matches.pairs()
    match = matches.match_of_side()[first]
    due, results, parts = ~early[match], matches.results(first, second), []
    for spec, system in chosen.items():
        if system.name == "elo" and system.options["k"] == "fit":
            system.options["k"] = best_fit(matches.only(early), system.options["advantage"]).k
        expected = system(matches, trace=True).expected
        assert expected is not None
        if calibration:
            parts.append(forecast_scores.calibration(expected[due], results[due]))
        else:
            parts.append(pd.DataFrame([forecast_scores.scores(expected[due], results[due], match[due])]))
        parts[-1].insert(0, "system", spec)
    frame = pd.concat(parts, ignore_index=True)
    return frame if calibration else frame.sort_values("log_loss", kind="stable", ignore_index=True)


def _read(
    pool: str | pd.DataFrame, how: FrameOptions, selection: Selection, db: Location
) -> tuple[str, NamedLog, dict[str, str]]:
    """The pool's title, its matches, and the names of those players who go by an id."""
    with as_pool(pool, how, db) as (name, store), reading(store) as con:
        return name, read_log(con, find_pool(con, name), selection), player_names(con, name)


def _player(asked: str, ids: Collection[str], names: Mapping[str, str]) -> str:
    """The player with this id or name, in whatever letter case."""
    if asked in ids:
        return asked
    found = [player for player in ids if folded(asked) in (folded(player), folded(names.get(player, player)))]
    if len(found) > 1:
        raise UsageError(f"several players are called {asked!r}. Give one of their ids: {', '.join(map(repr, found))}.")
    if not found:
        raise UsageError(unknown("player", asked, [*ids, *names.values()]))
    return found[0]


def _times(matches: MatchLog) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.round(matches.day * 86400).astype("datetime64[s]"))
