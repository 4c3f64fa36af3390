"""Matches and rating lists read from replies, on their way to batches and pools."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ingest import batches
from ingest.batches import BOT, Item, Note, Origin, Skipped
from ingest.web.filters import GameFilter
from ingest.web.replies import ShapeError
from ingest.web.sources import Fetched, Source

HANDICAP = "have a handicap. Measures leave such games out where enough others remain"


class Side(NamedTuple):
    """A player in a match."""

    player: str | None
    place: int
    seat: int | None = None
    score: float | None = None
    rating: float | None = None
    provisional: bool | None = None


class Match(NamedTuple):
    """A match as a platform reports it. `fault` says why it has no usable result."""

    game: str
    match_id: str
    played_at: datetime.datetime | None
    sides: Sequence[Side] = ()
    fault: str | None = None
    time_control: str | None = None
    variant: str | None = None
    event: str | None = None
    handicap: int | None = None
    rating_scale: str | None = None


def duel(
    players: Sequence[str | None],
    ratings: Sequence[float | None],
    outcome: float,
    provisional: Sequence[bool | None] = (None, None),
) -> list[Side]:
    """Return the two sides of a match, from pairs in the order of the seats. `outcome` is the first side's score."""
    return [
        Side(players[index], 1 if score >= 0.5 else 2, index + 1, score, ratings[index], provisional[index])
        for index, score in enumerate((outcome, 1 - outcome))
    ]


def event(rated: bool, *words: str | None) -> str:
    """Name an event as Lichess does in PGN, such as `rated blitz game`. The filters read the first two words."""
    return " ".join(["rated" if rated else "casual", *(word for word in words if word)])


def readable(records: Sequence[Any], read: Callable[[Any], Match], id_key: str) -> list[Match]:
    """Read each record of a reply as a match. `id_key` is the key that names a record in messages.

    An odd record among sound ones is skipped, or it would block all that follows it. If none is sound, this raises.
    """
    matches = []
    errors = []
    for record in records:
        try:
            matches.append(read(record))
        except ShapeError as error:
            errors.append(error)
            name = ascii(record.get(id_key) if isinstance(record, dict) else record)[:80].strip("'")
            matches.append(Match("", name, None, fault=f"unreadable: {error}"))
    if errors and len(errors) == len(matches):
        raise errors[0]
    return matches


def match_items(matches: Sequence[Match], bots: bool) -> Iterator[Item]:
    """Yield a count of the matches with a fault, and a batch of the others, whose `record` is their position from 1.

    With `bots`, a game against a bot is no fault.
    """
    matches = [match._replace(fault=None) if bots and match.fault == BOT else match for match in matches]
    yield from (Skipped(match.fault, 1, (match.match_id,)) for match in matches if match.fault)
    if usable := [(number, match) for number, match in enumerate(matches, 1) if not match.fault]:
        sides = [side for _, match in usable for side in match.sides]
        names = [name for name in Match._fields if name not in ("sides", "fault")]
        yield batches.matches(
            [len(match.sides) for _, match in usable],
            {name: [getattr(side, name) for side in sides] for name in Side._fields},
            record=[number for number, _ in usable],
            **{name: [getattr(match, name) for _, match in usable] for name in names},
        )


def games_pool(source: Source, kind: str = "games") -> str:
    """Return the pool of a source's matches. The default names the time control, so that two are never mixed."""
    if source.pool:
        return source.pool
    if source.what in ("team", "series"):
        kind = f"{source.what}/{source.name}"
    pool = f"{source.platform}/{kind}"
    time_control = source.options.get("time_control")
    return f"{pool}/{time_control}" if time_control else pool


def match_loads(url: str, matches: Sequence[Match], selection: GameFilter, pool: str, main_game: str) -> list[Fetched]:
    """Filter matches, and return a load for each game: `main_game` goes to `pool`, and any other to `POOL/GAME`."""
    by_game: dict[str, list[Item]] = {}
    skipped: list[Item] = []
    for item in selection(match_items(matches, selection.bots)):
        if isinstance(item, Skipped):
            skipped.append(item)
            continue
        if handicaps := pc.sum(pc.greater(item["handicap"], 0)).as_py():
            skipped.append(Note(HANDICAP, handicaps))
        for game in item["game"].unique().to_pylist():
            by_game[game] = [batches.replaced(item.filter(pc.equal(item["game"], game)), game=None)]
    # The counts go with the main game, unless only other games have matches.
    counted_with = main_game if main_game in by_game else next(iter(by_game), main_game)
    by_game.setdefault(counted_with, []).extend(skipped)
    return [
        Fetched(pool if game == main_game else f"{pool}/{game}", game, Origin(url, items, "game"))
        for game, items in by_game.items()
    ]


def list_origin(
    url: str, rows: Iterable[tuple[str, float | None, int | None]], as_of: datetime.datetime | None = None
) -> Origin:
    """Return the origin of a rating list, from rows of player, rating and games. An empty list is an error."""
    if not (columns := list(zip(*rows, strict=True))):
        raise ShapeError("the list is empty")
    player, rating, games = columns
    record = pa.array(range(1, len(player) + 1))
    return Origin(url, [batches.rating_list(player, rating, games=games, as_of=as_of, record=record)], "row")
