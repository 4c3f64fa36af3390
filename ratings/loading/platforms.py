"""Pulling from Lichess, Chess.com, FIDE and Online-Go.com.

The functions here check their arguments and turn them into sources, which the database remembers for `ingest`. If a
source fails the others still run, and a `SourceError` with their rows is raised at the end.
"""

import dataclasses
import datetime
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pandas as pd

from ingest.platforms import chesscom, fide, lichess, lichess_dumps
from ingest.values.speeds import SPEEDS
from ingest.values.variants import letters
from ingest.web.sources import Source
from ratings.common.arguments import Day, as_list, one_of
from ratings.common.periods import period
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.loading.pull import PullRun, pull_all
from ratings.store.database import Location
from simulate.errors import unknown

_MONTH = r"2[0-9]{3}-(0[1-9]|1[0-2])"
_LICHESS_LISTS = ("distribution", "leaderboard")
_LICHESS_KINDS = (*_LICHESS_LISTS, "user", "tournament", "swiss", "team", "club", "series", "dump")


@public
def ingest_lichess(
    what: str | None = None,
    names: str | Sequence[str] = (),
    *,
    crawl: str | Sequence[str] = (),
    players: int | None = None,
    sample: float | None = None,
    site: str = "lichess",
    since: Day = None,
    until: Day = None,
    time_control: str | None = None,
    variant: str | None = None,
    rated: bool = False,
    bots: bool = False,
    limit: int | None = None,
    pool: str | None = None,
    base_url: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Pull ratings or games from Lichess, PlayStrategy or Lidraughts, and remember the source for `ingest`.

    Args:
        what: `distribution` or `leaderboard` for ratings. For games: `user`, `tournament`, `swiss`, `team` (its
            tournaments), `club` (the games among its members), `series` or `dump`.
        names: What to pull of that kind: ratings such as `blitz` (default: all), names or ids, or for `dump` months
            such as `2013-01` or the paths of saved dumps.
        crawl: In place of `what`, the players from whom to follow opponents.
        players: How many players a crawl or a club may take in.
        sample: The share of a dump's players whose games with each other are kept.
        site: `lichess`, `playstrategy` or `lidraughts`.
        since: Leave out the games before this year, month or day.
        until: Leave out the games after this year, month or day.
        time_control: Keep only the games of one speed, such as `blitz`, or of one clock, such as `180+2`.
        variant: Keep only the games of one variant, such as `standard`.
        rated: Keep only rated games.
        bots: Keep the games against bots too.
        limit: The most games to take from each source.
        pool: The pool to feed. Default: one named after the site and what is pulled.
        base_url: Another address for the site, such as that of a mirror.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each pool that was fed: `pool, read, added, duplicates, skipped`.

    Example:
        ratings.ingest_lichess("user", "DrNykterstein", time_control="blitz", limit=500)
    """
    what, names = _kind_and_names(what, names, crawl, players, _LICHESS_KINDS)
    if sample and what != "dump":
        raise UsageError(f"--sample applies to a dump, not to '{what}'. Leave it out.")
    site = one_of("site", site, lichess.FORKS)
    fork = lichess.FORKS[site]
    if variant:
        variant = _site_spelling("variant", variant, ["standard", *fork.variants], fork.variants)
    options = _filters(since, until, time_control, variant, rated, limit)
    options |= {"bots": bots, "sample": sample}
    if what in _LICHESS_LISTS:
        return pull_all(list_sources(site, what, _lichess_ratings(site, what, names), pool, base_url, options), db)

    names = _required_names(what, names)
    if site == "lidraughts" and what == "team":
        raise UsageError(
            "lidraughts is not known to list a team's tournaments. Name them after 'tournament' or 'swiss'."
        )
    if what == "dump":
        _check_dumps(site, names, options["since"], options["until"])
        return _pull_dumps(_sources(site, what, names, pool, base_url, options), db)
    if what not in ("tournament", "swiss"):  # only in the ids of these does letter case matter
        names = [name.lower() for name in names]
    return pull_all(_sources(site, what, names, pool, base_url, options), db, players)


def _lichess_ratings(site: str, what: str, names: list[str]) -> list[str]:
    """Return the site's names for the ratings that were asked for, or for all that have such a list."""
    fork = lichess.FORKS[site]
    available = list(fork.perfs())
    if what == "distribution":  # correspondence has no page of that
        available = [name for name in available if name != "correspondence"]
    return [_site_spelling("rating", name, available, fork.variants) for name in names] or available


def _check_dumps(site: str, names: list[str], since: str | None, until: str | None) -> None:
    """Refuse a name that is neither a file nor a month within the chosen days."""
    if site != "lichess":
        raise UsageError(f"{site} is not known to publish dumps. Load its PGN or PDN files with 'ratings ingest file'.")
    for name in names:
        if not re.fullmatch(_MONTH, name):
            if not Path(name).expanduser().is_file():
                raise UsageError(f"'{name}' is neither a month such as 2013-01 nor a file. Check it.")
        elif (since and name < since[: len(name)]) or (until and name > until[: len(name)]):
            raise UsageError(f"--since and --until leave nothing of {name}. Name another month, or other days.")


def _pull_dumps(sources: list[Source], db: Location) -> pd.DataFrame:
    """Download the dumps that are named by their month, and read the others from their files."""
    run = PullRun(db)
    for source in sources:
        if re.fullmatch(_MONTH, source.name):
            run.pull(source)
        else:
            with run.attempt(str(source)):
                run.store([lichess_dumps.saved_dump(source)], dataclasses.replace(source, name=Path(source.name).name))
    return run.finish()


@public
def ingest_chesscom(
    what: str | None = None,
    names: str | Sequence[str] = (),
    *,
    crawl: str | Sequence[str] = (),
    players: int | None = None,
    since: Day = None,
    until: Day = None,
    time_control: str | None = None,
    variant: str | None = None,
    rated: bool = False,
    pool: str | None = None,
    base_url: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Pull leaderboards or games from Chess.com, and remember the source for `ingest`.

    Args:
        what: `leaderboard` for ratings, or `user`, `club` or `tournament` for games.
        names: What to pull of that kind: leaderboards such as `blitz` (default: all), or names.
        crawl: In place of `what`, the players from whom to follow opponents.
        players: How many players a crawl or a club may take in.
        since: Leave out the games before this year, month or day.
        until: Leave out the games after this year, month or day.
        time_control: Keep only the games of one speed, such as `blitz`, or of one clock, such as `180+2`.
        variant: Keep only the games of one variant, such as `standard`.
        rated: Keep only rated games.
        pool: The pool to feed. Default: one named after the site and what is pulled.
        base_url: Another address for the site, such as that of a mirror.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each pool that was fed: `pool, read, added, duplicates, skipped`.

    Example:
        ratings.ingest_chesscom("user", "hikaru", since="2024-01", time_control="blitz")
    """
    what, names = _kind_and_names(what, names, crawl, players, ("leaderboard", "user", "club", "tournament"))
    if variant:
        variants = {"standard": "chess"} | {name: game for name, game in chesscom.RULES.items() if name != "chess"}
        variant = _site_spelling("variant", variant, variants, variants)
    options = _filters(since, until, time_control, variant, rated)
    if what != "leaderboard":
        names = [name.lower() for name in _required_names(what, names)]
        return pull_all(_sources("chesscom", what, names, pool, base_url, options), db, players)

    short_names = {name: name.removeprefix("live_") for name in chesscom.LEADERBOARDS}
    boards = [_site_spelling("leaderboard", name, short_names, short_names) for name in names]
    sources = list_sources("chesscom", what, boards or list(short_names), pool, base_url, options)
    if not boards:  # one request gives them all
        sources = _sources("chesscom", what, [""], None, base_url, {})
    return pull_all(sources, db)


@public
def ingest_fide(
    lists: str | Sequence[str] = (),
    *,
    months: str | Sequence[str] = (),
    xml: bool = False,
    pool: str | None = None,
    base_url: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Pull FIDE's rating lists, and remember the source for `ingest`.

    Args:
        lists: Any of `standard` (the default), `rapid` and `blitz`.
        months: The months of the lists, such as `2024-03`. Default: the current list.
        xml: Fetch the lists as XML, and not as text.
        pool: The pool to feed, if there is one list. Default: `fide/standard` and the like.
        base_url: Another address for the site, such as that of a mirror.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each pool that was fed: `pool, read, added, duplicates, skipped`.

    Example:
        ratings.ingest_fide("rapid", months=["2024-01", "2024-07"])
    """
    speeds = [one_of("list", name, fide.LISTS) for name in as_list(lists)] or ["standard"]
    _check_one_list(speeds, pool)
    sources = []
    for month in as_list(months) or [""]:
        if month and not re.fullmatch(_MONTH, month):
            raise UsageError(f"--month takes a month such as 2024-03, not '{month}'.")
        if month and month < f"{fide.SPLIT:%Y-%m}" and speeds != ["standard"]:
            raise UsageError(f"FIDE's rapid and blitz lists begin in {fide.SPLIT:%Y-%m}. Give a later --month.")
        sources += _sources("fide", "list", speeds, pool, base_url, {"month": month, "xml": xml})
    return pull_all(sources, db)


@public
def ingest_ogs(
    what: str | None = None,
    names: str | Sequence[str] = (),
    *,
    crawl: str | Sequence[str] = (),
    players: int | None = None,
    since: Day = None,
    until: Day = None,
    variant: str | None = None,
    rated: bool = False,
    bots: bool = False,
    pool: str | None = None,
    base_url: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Pull games or ratings from Online-Go.com, and remember the source for `ingest`.

    Args:
        what: `user` for the players' games, or `ratings` for a list of their ratings.
        names: The players, by name or id.
        crawl: In place of `what`, the players from whom to follow opponents.
        players: How many players a crawl may take in.
        since: Leave out the games before this year, month or day.
        until: Leave out the games after this year, month or day.
        variant: Keep only the games on one size of board, such as `19x19`.
        rated: Keep only rated games.
        bots: Keep the games against bots too.
        pool: The pool to feed. Default: one named after the site and what is pulled.
        base_url: Another address for the site, such as that of a mirror.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each pool that was fed: `pool, read, added, duplicates, skipped`.

    Example:
        ratings.ingest_ogs("user", "anoek", variant="19x19", rated=True)
    """
    what, names = _kind_and_names(what, names, crawl, players, ("user", "ratings"))
    if variant and not re.fullmatch(r"[0-9]+x[0-9]+", variant):
        raise UsageError(f"--variant takes a board size such as 19x19, not '{variant}'.")
    options = _filters(since, until, None, variant, rated) | {"bots": bots}
    names = _required_names(what, names)
    if what != "ratings":
        return pull_all(_sources("ogs", what, names, pool, base_url, options), db, players)
    _refuse_filters(what, options)
    return pull_all(_sources("ogs", what, [""], pool, base_url, {"players": sorted(set(names))}), db)


def list_sources(
    platform: str, what: str, names: list[str], pool: str | None, base_url: str | None, filters: dict[str, Any]
) -> list[Source]:
    """Return a source for each of some rating lists, to which no filter may apply."""
    _refuse_filters(what, filters)
    _check_one_list(names, pool)
    return _sources(platform, what, names, pool, base_url, {})


def _check_one_list(names: list[str], pool: str | None) -> None:
    if pool and len(set(names)) > 1:
        raise UsageError("--pool takes one list, since each has a scale of its own. Name one, or leave --pool out.")


def checked_base(base_url: str | None) -> str | None:
    """Return a site's address without its last slash. Refuse one that is unfit to remember."""
    if base_url is None:
        return None
    try:
        sound = re.fullmatch(r"https?://[^\s@?#]+", base_url) and urlsplit(base_url).port != 0
    except ValueError:
        sound = False
    if not sound:
        raise UsageError("--base-url takes an address such as http://127.0.0.1:8000, with no password or query.")
    return base_url.rstrip("/")


def _kind_and_names(
    what: str | None, names: str | Sequence[str], crawl: str | Sequence[str], players: int | None, kinds: Sequence[str]
) -> tuple[str, list[str]]:
    """Return the kind of source that was asked for, and its names. For a crawl these are the players to start from."""
    seeds = [str(name).strip() for name in as_list(crawl)]
    if seeds:
        if what or names:
            raise UsageError(f"--crawl is a source of its own, so leave out '{what}'. Repeat --crawl for more seeds.")
        if not all(name.strip(".") for name in seeds):
            raise UsageError("--crawl needs a player's name.")
        fewest = max(len(set(seeds)), 2)
        if players and players < fewest:
            raise UsageError(f"--players must be at least {fewest}, to hold the seeds and a game.")
        return "crawl", seeds
    if what is None:
        raise UsageError(f"say what to pull: {', '.join(kinds)}, or --crawl NAME.")
    what = one_of("source", what, kinds)
    if players and what != "club":
        raise UsageError(f"--players applies to --crawl and to a club, not to '{what}'. Leave it out.")
    return what, as_list(names)


def _sources(
    platform: str, what: str, names: list[str], pool: str | None, base_url: str | None, options: dict[str, Any]
) -> list[Source]:
    """Return a source for each name, with the options that are set."""
    if pool is not None and not pool.strip():
        raise UsageError("the pool needs a name. Give --pool one, or leave it out.")
    options = {key: value for key, value in options.items() if value}
    names = list(dict.fromkeys(names))
    if what == "crawl":  # one source, whatever the number of seeds
        options["seeds"] = names
        names = names[:1]
    return [Source(platform, what, name, pool, checked_base(base_url), options) for name in names]


def _filters(
    since: Day, until: Day, time_control: str | None, variant: str | None, rated: bool, limit: int | None = None
) -> dict[str, Any]:
    """Check the filters on games, and return them as a source's options."""
    first_day, _ = _days("--since", since)
    _, last_day = _days("--until", until)
    if first_day and last_day and first_day > last_day:
        raise UsageError(f"--since {first_day} is after --until {last_day}. Swap them.")
    if time_control and not re.fullmatch(r"[0-9]+([+/][0-9]+)?", time_control):
        time_control = one_of("time control", time_control, SPEEDS)
    return {
        "since": first_day,
        "until": last_day,
        "time_control": time_control,
        "variant": variant,
        "rated": rated,
        "limit": limit,
    }


def _days(flag: str, value: Day) -> tuple[str | None, str | None]:
    """Return the first and last day of a period, since a source is remembered and filtered by whole days."""
    span = period(flag, value)
    if span is None:
        return None, None
    if not 1900 < span.start.year < 9999:
        raise UsageError(f"{flag} takes a date from 1901 to 9998, not '{value}'.")
    last_moment = max(span.start, span.end - datetime.timedelta.resolution)
    return span.start.date().isoformat(), last_moment.date().isoformat()


def _refuse_filters(what: str, filters: dict[str, Any]) -> None:
    for name, value in filters.items():
        if value:
            raise UsageError(f"--{name.replace('_', '-')} applies to games, not to '{what}'. Leave it out.")


def _required_names(what: str, names: list[str]) -> list[str]:
    """Return the names without spaces around them. There must be one, and none may be empty or only dots."""
    stripped = [str(name).strip() for name in names]
    if not stripped or not all(name.strip(".") for name in stripped):
        needed = "a month such as 2013-01" if what == "dump" else "a name or id"
        raise UsageError(f"'{what}' needs {needed} after it.")
    return stripped


def _site_spelling(kind: str, name: str, known: Collection[str], other_names: dict[str, str]) -> str:
    """Return the site's spelling of `name`: one of `known`, or the key under which `other_names` has it."""
    for key in known:
        if letters(key) == letters(name):
            return key
    for key, other_name in other_names.items():
        if letters(other_name) == letters(name):
            return key
    raise UsageError(unknown(kind, name, known))
