"""Pulling from Lichess, Chess.com, FIDE and Online-Go.com.

Each function returns `pool, read, added, duplicates, skipped`, and the database remembers the source for `ingest`. If a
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
from ingest.values.variants import letters
from ingest.web.filters import SPEEDS
from ingest.web.sources import Source
from ratings.common.arguments import Day, as_list, one_of
from ratings.common.periods import period
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.loading.pull import Pull, pull_all
from ratings.store.database import Location
from simulate.errors import unknown

_MONTH = r"2[0-9]{3}-(0[1-9]|1[0-2])"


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
    """Pull from Lichess, or from the `site` playstrategy or lidraughts.

    `what` is `distribution` or `leaderboard`, with names of ratings (default: all); `user`, `tournament`, `swiss`,
    `team` (its tournaments), `club` (its members) or `series`, with their names or ids; or `dump`, with months such as
    2013-01 or paths of dumps, of which `sample` keeps that share of the players. In place of those, `crawl` names
    players from whom to follow opponents until there are `players`. The filters apply to games.
    """
    kinds = ("distribution", "leaderboard", "user", "tournament", "swiss", "team", "club", "series", "dump")
    what, names = _route(what, names, crawl, players, kinds)
    if sample and what != "dump":
        raise UsageError(f"--sample applies to a dump, not to '{what}'. Leave it out.")
    fork = lichess.FORKS[site := one_of("site", site, lichess.FORKS)]
    if variant:
        variant = _spelt("variant", variant, ["standard", *fork.variants], fork.variants)
    options: dict[str, Any] = _filters(since, until, time_control, variant, rated, limit)
    options |= {"bots": bots, "sample": sample}
    if what in ("distribution", "leaderboard"):
        perfs = [perf for perf in fork.perfs() if (what, perf) != ("distribution", "correspondence")]  # it has no page
        chosen = [_spelt("rating", name, perfs, fork.variants) for name in as_list(names)] or perfs
        return pull_all(list_sources(site, what, chosen, pool, base_url, options), db)
    chosen = _named(what, names)
    if (site, what) == ("lidraughts", "team"):
        raise UsageError(
            "lidraughts is not known to list a team's tournaments. Name them after 'tournament' or 'swiss'."
        )
    if what != "dump":
        chosen = chosen if what in ("tournament", "swiss") else [name.lower() for name in chosen]
        return pull_all(_sources(site, what, chosen, pool, base_url, options), db, players)
    if site != "lichess":
        raise UsageError(f"{site} is not known to publish dumps. Load its PGN or PDN files with 'ratings ingest file'.")
    for name in chosen:
        if not re.fullmatch(_MONTH, name) and not Path(name).expanduser().is_file():
            raise UsageError(f"'{name}' is neither a month such as 2013-01 nor a file. Check it.")
        if re.fullmatch(_MONTH, name) and not (options["since"] or name)[:7] <= name <= (options["until"] or name)[:7]:
            raise UsageError(f"--since and --until leave nothing of {name}. Name another month, or other days.")
    sources = _sources(site, what, chosen, pool, base_url, options)
    run = Pull(db)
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
    """Pull from Chess.com.

    `what` is `leaderboard`, with names of lists (default: all), or `user`, `club` or `tournament`, with their names.
    `crawl` and `players` are as in `ingest_lichess`.
    """
    what, names = _route(what, names, crawl, players, ("leaderboard", "user", "club", "tournament"))
    variants = {"standard": "chess"} | {name: game for name, game in chesscom.RULES.items() if name != "chess"}
    options = _filters(since, until, time_control, variant and _spelt("variant", variant, variants, variants), rated)
    if what != "leaderboard":
        chosen = [name.lower() for name in _named(what, names)]
        return pull_all(_sources("chesscom", what, chosen, pool, base_url, options), db, players)
    short = {name: name.removeprefix("live_") for name in chesscom.LEADERBOARDS}
    boards = [_spelt("leaderboard", name, short, short) for name in as_list(names)]
    sources = list_sources("chesscom", what, boards or list(short), pool, base_url, options)
    return pull_all(sources if boards else _sources("chesscom", what, [""], None, base_url, {}), db)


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
    """Pull FIDE's `standard` (the default), `rapid` or `blitz` list: the current one, or those of `months`."""
    speeds = [one_of("list", name, fide.LISTS) for name in as_list(lists)] or ["standard"]
    list_sources("fide", "list", speeds, pool, base_url, {})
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
    """Pull players' games (`user`) or `ratings` from Online-Go.com, by name or id. `variant` is a size, as 19x19.

    `crawl` and `players` are as in `ingest_lichess`.
    """
    what, names = _route(what, names, crawl, players, ("user", "ratings"))
    if variant and not re.fullmatch(r"[0-9]+x[0-9]+", variant):
        raise UsageError(f"--variant takes a board size such as 19x19, not '{variant}'.")
    options, chosen = _filters(since, until, None, variant, rated) | {"bots": bots}, _named(what, names)
    if what != "ratings":
        return pull_all(_sources("ogs", what, chosen, pool, base_url, options), db, players)
    _no_filters(what, options)
    return pull_all(_sources("ogs", what, [""], pool, base_url, {"players": sorted(set(chosen))}), db)


def list_sources(
    platform: str, what: str, names: list[str], pool: str | None, base_url: str | None, filters: dict[str, Any]
) -> list[Source]:
    """Sources of rating lists, each of which needs a pool of its own."""
    _no_filters(what, filters)
    if pool and len(set(names)) > 1:
        raise UsageError("--pool takes one list, since each has a scale of its own. Name one, or leave --pool out.")
    return _sources(platform, what, names, pool, base_url, {})


def checked_base(base_url: str | None) -> str | None:
    """A base address that is fit to remember."""
    if base_url is None:
        return None
    try:
        sound = re.fullmatch(r"https?://[^\s@?#]+", base_url) and urlsplit(base_url).port != 0
    except ValueError:
        sound = False
    if not sound:
        raise UsageError("--base-url takes an address such as http://127.0.0.1:8000, with no password or query.")
    return base_url.rstrip("/")


def _route(
    what: str | None, names: str | Sequence[str], crawl: str | Sequence[str], players: int | None, kinds: Sequence[str]
) -> tuple[str, list[str]]:
    """The kind of source and its names, which for a crawl are its seeds."""
    if seeds := [str(name).strip() for name in as_list(crawl)]:
        if what or names:
            raise UsageError(f"--crawl is a source of its own, so leave out '{what}'. Repeat --crawl for more seeds.")
        if not all(name.strip(".") for name in seeds):
            raise UsageError("--crawl needs a player's name.")
        if players and players < max(len(set(seeds)), 2):
            raise UsageError(f"--players must be at least {max(len(set(seeds)), 2)}, to hold the seeds and a game.")
        return "crawl", seeds
    if what is None:
        raise UsageError(f"say what to pull: {', '.join(kinds)}, or --crawl NAME.")
    if (what := one_of("source", what, kinds)) != "club" and players:
        raise UsageError(f"--players applies to --crawl and to a club, not to '{what}'. Leave it out.")
    return what, as_list(names)


def _sources(
    platform: str, what: str, names: list[str], pool: str | None, base_url: str | None, options: dict[str, Any]
) -> list[Source]:
    if pool is not None and not pool.strip():
        raise UsageError("the pool needs a name. Give --pool one, or leave it out.")
    given = {key: value for key, value in options.items() if value}
    if what == "crawl":  # one source, whatever the number of seeds
        names, given = names[:1], given | {"seeds": list(dict.fromkeys(names))}
    return [Source(platform, what, name, pool, checked_base(base_url), given) for name in dict.fromkeys(names)]


def _filters(
    since: Day, until: Day, time_control: str | None, variant: str | None, rated: bool, limit: int | None = None
) -> dict[str, Any]:
    first, last = _days("--since", since)[0], _days("--until", until)[1]
    if first and last and first > last:
        raise UsageError(f"--since {first} is after --until {last}. Swap them.")
    if time_control and not re.fullmatch(r"[0-9]+([+/][0-9]+)?", time_control):
        time_control = one_of("time control", time_control, SPEEDS)
    keys = ("since", "until", "time_control", "variant", "rated", "limit")
    return dict(zip(keys, (first, last, time_control, variant, rated, limit), strict=True))


def _days(flag: str, value: Day) -> tuple[str | None, str | None]:
    """The first and last day of a period, since a source is remembered and filtered by whole days."""
    if not (given := period(flag, value)):
        return None, None
    if not 1900 < given.start.year < 9999:
        raise UsageError(f"{flag} takes a date from 1901 to 9998, not '{value}'.")
    last = max(given.start, given.end - datetime.timedelta.resolution)
    return given.start.date().isoformat(), last.date().isoformat()


def _no_filters(what: str, filters: dict[str, Any]) -> None:
    if given := [key for key, value in filters.items() if value]:
        raise UsageError(f"--{given[0].replace('_', '-')} applies to games, not to '{what}'. Leave it out.")


def _named(what: str, names: str | Sequence[str]) -> list[str]:
    chosen = [str(name).strip() for name in as_list(names)]
    if not chosen or not all(name.strip(".") for name in chosen):
        raise UsageError(f"'{what}' needs {'a month such as 2013-01' if what == 'dump' else 'a name or id'} after it.")
    return chosen


def _spelt(kind: str, name: str, known: Collection[str], other_names: dict[str, str]) -> str:
    """The site's spelling of `name`, which may also be given as in `other_names`."""
    for spellings in ({key: key for key in known}, other_names):
        for key, spelling in spellings.items():
            if letters(spelling) == letters(name):
                return key
    raise UsageError(unknown(kind, name, known))
