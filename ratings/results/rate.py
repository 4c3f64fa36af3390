"""Rating the players of a pool."""

import logging
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ingest.files import FileSource
from ingest.values.spellings import folded
from ratings.common.arguments import Day, as_list
from ratings.common.public import public
from ratings.errors import DataError, UsageError
from ratings.results.cautions import never_met
from ratings.results.frames import FrameOptions, as_pool
from ratings.results.start_ratings import given_ratings
from ratings.stats import forecast_scores
from ratings.stats.elo_replay import best_fit
from ratings.stats.match_log import Array, MatchLog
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
    initial: FileSource | None = None,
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
    """Replay or fit a pool's ratings, and store them. Nothing is stored for a frame.

    Args:
        pool: The pool's name, or a frame of matches, which is read as by `ingest_file`.
        system: The rating system, such as "elo", "glicko2" or "drifting". Options may follow, as in "elo:k=32".
        k: Elo's K. Give "fit" for the K that predicts best, or several values, as in "40,20,10".
        k_games: With several values of K, the numbers of games at which a player moves on to the next.
        k_rating: With several values of K, the rating from which a player has the last.
        start: The rating of a new player.
        initial: A rating list for players to start from: a pool, a file or a frame.
        advantage: The first seat's advantage, in Elo points.
        period: Glicko-2's rating period, in days.
        tau: Glicko-2's limit on how fast a volatility changes.
        since: Use only matches from this year, month or day on.
        until: Use only matches up to the end of this year, month or day.
        where: Use only matches that meet this condition, in SQL on the table `matches`.
        game: For a frame, its game, or the one to pick out of several.
        columns: For a frame, the column of each role, such as `{"winner": "champion"}`.
        dates: For a frame, how its dates are written, as in `ingest_file`.
        db: The database. By default it is `RATINGS_DB`, or else `./ratings.duckdb`.

    Returns:
        A row for each player, the best first: `player, rating, games`, and the system's own columns. Where players go
        by ids and the pool has their names, a last column gives the `name`.

    Example:
        ratings.rate("club", k=32)
    """
    rule = System(
        system, k=k, k_games=k_games, k_rating=k_rating, start=start, advantage=advantage, period=period, tau=tau
    )
    selection = Selection.of(since, until, where)
    title, named, names = _read(pool, FrameOptions(game, columns, dates), selection, db)
    rated = rule(named.log, given_ratings(initial, named, db))
    for caution in never_met(named.log):
        log.warning("%s: %s", title, caution.text)
    for option, value in rated.fitted.items():
        log.info("The fitted %s is %.1f", option.upper(), value)
    frame = pd.DataFrame({"player": named.names, "rating": rated.ratings, "games": named.log.games(), **rated.columns})
    if isinstance(pool, str):
        with writing(db) as con:
            save_replay(con, pool, _replay_name(rule, selection, initial), _times(named.log).max(), frame)
    if names:
        frame["name"] = frame["player"].map(names)
    return frame.sort_values(["rating", "player"], ascending=[False, True], ignore_index=True)


def _replay_name(rule: System, selection: Selection, initial: FileSource | None) -> str:
    """Name a stored replay by its system and its unusual options, such as `elo:k=32,initial=fide/standard`."""
    options = rule.options | selection._asdict()
    if isinstance(initial, str | os.PathLike):
        options["initial"] = os.fspath(initial)
    elif initial is not None:
        options["initial"] = "frame"
    setting = setting_of(options, rule.usual)
    return f"{rule.name}:{setting}" if setting else rule.name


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
    initial: FileSource | None = None,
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
    """Give some players' ratings after each of their matches.

    Args:
        pool: The pool's name, or a frame of matches, which is read as by `ingest_file`.
        players: One player or several, by id or by name.
        system: The rating system, such as "elo", "glicko2" or "drifting". Options may follow, as in "elo:k=32".
        k: Elo's K. Give "fit" for the K that predicts best, or several values, as in "40,20,10".
        k_games: With several values of K, the numbers of games at which a player moves on to the next.
        k_rating: With several values of K, the rating from which a player has the last.
        start: The rating of a new player.
        initial: A rating list for players to start from: a pool, a file or a frame.
        advantage: The first seat's advantage, in Elo points.
        period: Glicko-2's rating period, in days.
        tau: Glicko-2's limit on how fast a volatility changes.
        plot: An image file to draw the ratings in.
        since: Use only matches from this year, month or day on.
        until: Use only matches up to the end of this year, month or day.
        where: Use only matches that meet this condition, in SQL on the table `matches`.
        game: For a frame, its game, or the one to pick out of several.
        columns: For a frame, the column of each role, such as `{"winner": "champion"}`.
        dates: For a frame, how its dates are written, as in `ingest_file`.
        db: The database. By default it is `RATINGS_DB`, or else `./ratings.duckdb`.

    Returns:
        A row for each match of each player: `player, games, played_at, opponents, place, rating`. The system
        `drifting` adds a standard `error`, and `low, high` for a 95% band. Where players go by ids and the pool has
        their names, the rows also have `name, opponent_names`.

    Example:
        ratings.history("club", ["Ann", "Bob"], plot="history.png")
    """
    rule = System(
        system, k=k, k_games=k_games, k_rating=k_rating, start=start, advantage=advantage, period=period, tau=tau
    )
    title, named, names = _read(pool, FrameOptions(game, columns, dates), Selection.of(since, until, where), db)
    if not as_list(players):
        raise UsageError("a history needs a player. Name one.")
    number_of = {player: number for number, player in enumerate(named.names)}
    chosen = dict.fromkeys(_find_player(asked, number_of, names) for asked in as_list(players))
    rated = rule(named.log, given_ratings(initial, named, db), trace="after")
    if rated.after is None:
        raise UsageError(f"{rule.name} gives each player one rating for all time. Choose another --system.")

    entries = np.concatenate([np.flatnonzero(named.log.player == number_of[player]) for player in chosen])
    frame = _matches_of(entries, named)
    frame["rating"] = rated.after[entries]
    if rated.errors is not None:
        error = rated.errors[entries]
        frame = frame.assign(error=error, low=frame["rating"] - Z * error, high=frame["rating"] + Z * error)
    if names:
        frame["name"] = [names.get(player, player) for player in frame["player"]]
        frame["opponent_names"] = ["; ".join(names.get(other, other) for other in row) for row in frame["opponents"]]
    frame["opponents"] = frame["opponents"].map("; ".join)
    if plot is not None:
        from reports.figures.history import rating_history
        from reports.figures.style import save  # imports Matplotlib

        drawn = frame.assign(player=frame["name"] + " (" + frame["player"] + ")") if names else frame
        save(rating_history(drawn, f"{title}, by {rule.name}"), Path(plot).expanduser())
    return frame


def _matches_of(entries: Array, named: NamedLog) -> pd.DataFrame:
    """Describe some entries of a log: `player, games, played_at, opponents, place`, with the opponents as lists."""
    matches = named.log
    side_of_entry = matches.side_of_entry()
    sides = side_of_entry[entries]
    match_numbers = matches.match_of_side()[sides]
    match_starts = matches.first_entry[matches.first_side]
    opponents = []
    for side, match in zip(sides, match_numbers, strict=True):
        at_table = np.arange(match_starts[match], match_starts[match + 1])
        others = at_table[side_of_entry[at_table] != side]
        opponents.append(list(named.names[matches.player[others]]))
    frame = pd.DataFrame({"player": named.names[matches.player[entries]]})
    return frame.assign(
        games=frame.groupby("player").cumcount() + 1,
        played_at=_times(matches)[match_numbers],
        opponents=pd.Series(opponents),
        place=matches.place[sides].astype(int),
    )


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
    """Compare rating systems by how well they predict each match of a pool's second half from the matches before it.

    Args:
        pool: The pool's name, or a frame of matches, which is read as by `ingest_file`.
        systems: The systems to compare, such as "elo:k=32". A fitted K is fitted to the first half.
        calibration: Whether to set the favourites' expected scores beside their results, in place of the ranking.
        since: Use only matches from this year, month or day on.
        until: Use only matches up to the end of this year, month or day.
        where: Use only matches that meet this condition, in SQL on the table `matches`.
        game: For a frame, its game, or the one to pick out of several.
        columns: For a frame, the column of each role, such as `{"winner": "champion"}`.
        dates: For a frame, how its dates are written, as in `ingest_file`.
        db: The database. By default it is `RATINGS_DB`, or else `./ratings.duckdb`.

    Returns:
        A row for each system, the best first: `system, log_loss, low, high, brier, calibration, n`. With
        `calibration`, a row for each system and step of expectation: `system, expected, observed, n`.

    Example:
        ratings.predict("club", systems=["elo:k=32", "glicko2"])
    """
    rules = {spec: System(spec) for spec in as_list(systems) or COMPARED}
    title, named, _ = _read(pool, FrameOptions(game, columns, dates), Selection.of(since, until, where), db)
    matches = named.log
    if matches.matches < 2:
        raise DataError(f"'{title}' has one match, so there is none to predict.")
    in_first_half = np.arange(matches.matches) < matches.matches // 2
    first, second = matches.pairs()
    match_of_pair = matches.match_of_side()[first]
    tested = ~in_first_half[match_of_pair]
    results = matches.results(first, second)[tested]
    tables = []
    for spec, rule in rules.items():
        if rule.name == "elo" and rule.options["k"] == "fit":
            rule.options["k"] = best_fit(matches.only(in_first_half), rule.options["advantage"]).k
        expected = rule(matches, trace=True).expected
        assert expected is not None
        if calibration:
            table = forecast_scores.calibration(expected[tested], results)
        else:
            table = pd.DataFrame([forecast_scores.scores(expected[tested], results, match_of_pair[tested])])
        table.insert(0, "system", spec)
        tables.append(table)
    frame = pd.concat(tables, ignore_index=True)
    if calibration:
        return frame
    return frame.sort_values("log_loss", kind="stable", ignore_index=True)


def _read(
    pool: str | pd.DataFrame, options: FrameOptions, selection: Selection, db: Location
) -> tuple[str, NamedLog, dict[str, str]]:
    """Return a pool's name, its chosen matches, and the names of those players who go by an id."""
    with as_pool(pool, options, db) as (name, store), reading(store) as con:
        return name, read_log(con, find_pool(con, name), selection), player_names(con, name)


def _find_player(asked: str, ids: Collection[str], names: Mapping[str, str]) -> str:
    """Return the id of the player who has this id or name, in whatever letter case."""
    if asked in ids:
        return asked
    fitting = [player for player in ids if folded(asked) in (folded(player), folded(names.get(player, player)))]
    if len(fitting) > 1:
        choices = ", ".join(map(repr, fitting))
        raise UsageError(f"several players are called {asked!r}. Give one of their ids: {choices}.")
    if not fitting:
        raise UsageError(unknown("player", asked, [*ids, *names.values()]))
    return fitting[0]


def _times(matches: MatchLog) -> pd.DatetimeIndex:
    """Return the time of each match, to the second."""
    return pd.DatetimeIndex(np.round(matches.day * 86400).astype("datetime64[s]"))
