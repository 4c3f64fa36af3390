"""Chess.com: leaderboards, players' monthly archives, clubs and tournaments."""

import datetime
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from ingest.batches import COMPUTER
from ingest.errors import IngestError
from ingest.formats.pgn import COACH_EVENT
from ingest.values import utc
from ingest.web import crawl as crawler
from ingest.web import replies
from ingest.web.failures import Failures
from ingest.web.filters import GameFilter
from ingest.web.http import Client, Site
from ingest.web.records import Match, duel, event, games_pool, list_origin, match_loads, readable
from ingest.web.replies import ShapeError, as_count, count, moment, need, number, optional, parse_json
from ingest.web.sources import TOP, Fetched, Source, State, Steps, if_changed

SITE = Site("chesscom", "https://api.chess.com/pub", pause=0.25, after_429=10.0)

PLAYERS = 200  # a crawl's default budget
MONTHS = 3  # of each player's games, in a crawl
REPLY = 0.5  # a guess at the seconds that the site takes to answer

RULES = {
    **{name: name for name in ("chess", "chess960", "bughouse", "crazyhouse")},
    **{"kingofthehill": "king-of-the-hill", "threecheck": "three-check", "oddschess": "odds-chess"},
}
# The site's three other lists are of puzzles.
LEADERBOARDS = {
    **dict.fromkeys(("daily", "live_rapid", "live_blitz", "live_bullet"), "chess"),
    **dict.fromkeys(("daily960", "live_blitz960"), "chess960"),
    **{f"live_{rules}": RULES[rules] for rules in ("bughouse", "threecheck", "crazyhouse", "kingofthehill")},
}
_SCORES = {
    "win": 1.0,
    **dict.fromkeys(("agreed", "repetition", "stalemate", "insufficient", "50move", "timevsinsufficient"), 0.5),
    **dict.fromkeys(("checkmated", "resigned", "timeout", "abandoned", "lose"), 0.0),
    **dict.fromkeys(("kingofthehill", "threecheck", "bughousepartnerlose"), 0.0),
}
_TICK = datetime.timedelta.resolution
_SETTLED = datetime.timedelta(days=31 + 3)  # from a month's first day: the site's data lags by up to a day


def leaderboard(source: Source, state: State, client: Client) -> Steps:
    """Fetch the leaderboard that the source names, or all of them if it names none."""
    if not (reply := if_changed(client, client.url("/leaderboards"), state)):
        return
    loads = []
    with replies.reading(reply.url):
        boards = parse_json(reply.body)
        for name in [source.name] if source.name else LEADERBOARDS:
            rows = [
                (need(row, "username", str), count(row, "score"), _games_played(row))
                for row in need(boards, name, list)
            ]
            pool = source.pool or f"chesscom/leaderboard/{name}"
            loads.append(Fetched(pool, LEADERBOARDS[name], list_origin(reply.url, rows), TOP))
    yield loads


def _games_played(row: dict[str, Any]) -> int | None:
    keys = ("win_count", "loss_count", "draw_count")
    return sum(count(row, key) for key in keys) if all(key in row for key in keys) else None


def user(source: Source, state: State, client: Client) -> Steps:
    """Fetch a player's games, a month at a time. A month that was over when it was fetched is not fetched again."""
    path = _games_path(source.name)
    failures = Failures(state)
    for month in _months(client, source.name, GameFilter(source.options)):
        key = f"{month:%Y-%m}"
        seen = dict(state.get(key, {}))
        if key in failures.gone or seen.get("settled"):
            continue
        loads = []
        with failures.attempt(key):
            if reply := if_changed(client, client.url(f"{path}/{month:%Y/%m}"), seen):
                with replies.reading(reply.url):
                    loads = _loads(source, reply.url, games(reply.body))
            state[key] = {"settled": True} if utc.now() - month > _SETTLED else seen
        yield loads
        if failures.too_many:
            break
    failures.check()


def crawl(source: Source, state: State, client: Client) -> Steps:
    """Crawl the games of one period, which without --since ends with the first seed's last month."""
    return crawler.crawl(source, state, client, _calls(source, client, state))


def club(source: Source, state: State, client: Client) -> Steps:
    """Fetch the games among a club's members, the lately active first."""
    reply = client.get(client.url(f"/club/{quote(source.name, safe='')}/members"))
    with replies.reading(reply.url):
        lists = [need(parse_json(reply.body), key, list) for key in ("weekly", "monthly", "all_time")]
        members = [need(member, "username", str).lower() for members in lists for member in members]
    yield from crawler.club(source, state, client, _calls(source, client, None), members)


def _calls(source: Source, client: Client, common: State | None) -> crawler.Calls:
    """Return the calls of a crawl or a club.

    `common` is a state in which to keep one last month for all players. Without it, each player has their own.
    """
    selection = GameFilter(source.options)
    month_count = MONTHS
    if selection.start:
        last_moment = min(selection.end or utc.now(), utc.now()) - _TICK
        month_count = max(_month_number(last_moment) - _month_number(selection.start) + 1, 1)

    def archives(player: str) -> Iterator[list[Match]]:
        months = _months(client, player, selection)
        if months and not selection.start:
            last = _month_number(months[-1])
            if common is not None:
                last = common.setdefault("month", last)
            months = [month for month in months if last - MONTHS < _month_number(month) <= last]
        failures = Failures({})
        for month in months:
            with failures.attempt(f"{month:%Y-%m}"):
                reply = client.get(client.url(f"{_games_path(player)}/{month:%Y/%m}"))
                with replies.reading(reply.url):
                    yield games(reply.body)
            if failures.too_many:
                break
        if failures.errors:
            first_error = next(iter(failures.errors.values()))
            raise IngestError(str(first_error))  # never a NotFoundError: a missing month is not a missing player

    game = RULES.get(selection.variant or "", "chess")
    each = "1 month of games of each" if month_count == 1 else f"{month_count} months of games of each"
    requests = month_count + 1
    seconds = requests * (SITE.pause + REPLY)
    return crawler.Calls(game, PLAYERS, each, requests, seconds, archives, whole=common is not None)


def _month_number(month: datetime.datetime) -> int:
    return 12 * month.year + month.month


def tournament(source: Source, state: State, client: Client) -> Steps:
    """Fetch the games of every round and group. Once the tournament is over, what is stored is not asked for again."""
    if state.get("settled"):
        return
    path = f"/tournament/{quote(source.name, safe='')}"
    failures = Failures(state)
    done = state.setdefault("done", [])
    reply = client.get(client.url(path))
    with replies.reading(reply.url):
        about = parse_json(reply.body)
        last_round = max(_numbers(about, "rounds"), default=0)  # a live tournament may list only its last round
    is_over = about.get("status") == "finished"
    parts = [str(number) for number in range(1, last_round + 1)]  # a round is `2`, and one of its groups `2/1`
    while parts and not failures.too_many:
        part = parts.pop(0)
        if part in done or part in failures.gone:
            continue
        loads = []
        with failures.attempt(part):
            reply = client.get(client.url(f"{path}/{part}"))
            with replies.reading(reply.url):
                content = parse_json(reply.body)
                if "/" in part or ("games" in content and not content.get("groups")):  # as in an arena's round
                    loads = _loads(source, reply.url, games(reply.body))
                    if is_over:
                        done.append(part)
                else:
                    parts[:0] = [f"{part}/{group}" for group in _numbers(content, "groups")]
        yield loads
    state["settled"] = is_over and not failures.errors
    yield []
    failures.check()


def _numbers(reply: dict[str, Any], key: str) -> list[int]:
    """Return the numbers that end the addresses which a reply lists under `key`."""
    return [as_count(str(url).rpartition("/")[2], key, 10_000) for url in need(reply, key, list)]


def _loads(source: Source, url: str, matches: list[Match]) -> list[Fetched]:
    main = RULES.get(source.options.get("variant", ""), "chess") if source.pool else "chess"
    return match_loads(url, matches, GameFilter(source.options), games_pool(source), main)


def _games_path(name: str) -> str:
    return f"/player/{quote(name.lower(), safe='')}/games"


def _months(client: Client, name: str, selection: GameFilter) -> list[datetime.datetime]:
    """Fetch the months of the chosen period in which a player has games, oldest first."""
    index = client.get(client.url(f"{_games_path(name)}/archives"))
    with replies.reading(index.url):
        months = sorted(map(_month, need(parse_json(index.body), "archives", list)))
    first = (selection.start or datetime.datetime.min).replace(day=1)
    return [month for month in months if first <= month < (selection.end or datetime.datetime.max)]


def _month(url: object) -> datetime.datetime:
    """Return the month of an archive's address. Nothing else is taken from it, so requests stay under the base."""
    if not (match := re.search(r"/(2[0-9]{3})/(0[1-9]|1[0-2])/?$", str(url))):
        raise ShapeError(f"the archive {str(url)[:100]!r} names no month")
    return datetime.datetime(int(match[1]), int(match[2]), 1)


def games(body: bytes) -> list[Match]:
    """Parse the games of a month's archive or of a tournament's group."""
    return readable(need(parse_json(body), "games", list), _match, "url")


def _match(game: Any) -> Match:
    rules = need(game, "rules", str)
    address = need(game, "url", str).rpartition("chess.com/")[2]  # as the PGN reader has it
    if isinstance(game.get("white"), str):  # a tournament's game that goes on has only its players' addresses
        return Match(RULES.get(rules, rules), address, None, fault="unfinished")
    match = Match(RULES.get(rules, rules), address, moment(game, "end_time"))
    if f'[Event "{COACH_EVENT}"]' in (optional(game, "pgn", str) or ""):
        return match._replace(fault=COMPUTER)
    speed = optional(game, "time_class", str)
    site = "chesscom" if rules == "chess" else f"chesscom {match.game}"
    outcome = _outcome(need(game, "white.result", str), need(game, "black.result", str))
    if outcome is None:
        return match._replace(fault="unknown result")
    return match._replace(
        sides=duel(
            [optional(game, f"{side}.username", str) for side in ("white", "black")],
            [number(game, f"{side}.rating") for side in ("white", "black")],
            outcome,
        ),
        time_control=optional(game, "time_control", str),
        variant="standard" if rules == "chess" else rules,
        event=event(need(game, "rated", bool), speed, "game"),
        rating_scale=f"{site} {speed}" if speed else None,
    )


def _outcome(white_result: str, black_result: str) -> float | None:
    """Return White's score from both sides' result codes, or None if they disagree or say nothing."""
    white = _SCORES.get(white_result)
    black = _SCORES.get(black_result)
    if white is None:
        return 0.0 if black == 1 else None  # a new way to lose is still a loss
    if black is None:
        return 1.0 if white == 1 else None
    return white if white + black == 1 else None
