"""What the readers of hand histories share: cutting a text into hands, and turning hands into matches."""

import datetime
import itertools
import re
import zoneinfo
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ingest.batches import PLACES_SHOWN, Item, Layout, Note, Skipped, matches, place_of
from ingest.formats.poker.ledger import ONE, USUAL_RAKE, Fault
from ingest.io.streams import MIB
from ingest.io.text import Text
from ingest.values.utc import in_utc

BATCH_HANDS = 5000
MAX_HAND = MIB  # characters
_DOUBTFUL_RAKE = (
    f"pay out over {USUAL_RAKE:.0%} less than was bet. That is stored as rake, but an amount may be wrong or missing"
)

# Sites write CET all the year round, and mean the time on the clock.
_ZONES = {
    "America/New_York": "ET EST EDT",
    "America/Chicago": "CT CDT",
    "America/Denver": "MT MST MDT",
    "America/Los_Angeles": "PT PST PDT",
    "Europe/London": "WET WEST BST",
    "Europe/Paris": "CET CEST MEZ MESZ",
    "Europe/Helsinki": "EET EEST",
    "Europe/Moscow": "MSK MSD",
}
_ZONE_OF = {short: zone for zone, shorts in _ZONES.items() for short in shorts.split()}


class Hand(NamedTuple):
    """A finished hand. Amounts are in the ledger's millionths, and the other fields are those of a match."""

    nets: Mapping[str, int]
    stake: int
    currency: str | None
    played_at: datetime.datetime | None
    variant: str | None
    event: str | None
    match_id: str | None = None
    round: str | None = None
    moves: int | None = None
    doubtful_rake: bool = False
    unnamed_net: int = 0  # the sum of the results of the players who have no name, and so are not in `nets`


def in_zone(time: datetime.datetime, zone: str | None) -> datetime.datetime:
    """Convert a local time to UTC. `zone` is a name or an abbreviation; without a known one, the time is unchanged."""
    name = _ZONE_OF.get(zone or "", zone or "")
    return in_utc(time.replace(tzinfo=zoneinfo.ZoneInfo(name))) if "/" in name else time


def split(text: Text, opening: re.Pattern[str], tidy: Callable[[str], str] = str) -> Iterator[str]:
    """Cut a text wherever the pattern `opening` matches, after `tidy` is applied to its lines.

    The first piece is whatever stands before the first match.
    """
    rest = ""
    for block in text.blocks(most=MIB):
        rest += tidy(block.decode())
        starts = [0, *(match.start() for match in opening.finditer(rest) if match.start())]
        yield from (rest[start:end] for start, end in itertools.pairwise(starts))
        rest = rest[starts[-1] :]
        if len(rest) > MAX_HAND:
            yield rest
            rest = ""
    yield rest


def read_hands(text: Text, shape: str, pieces: Iterator[str], read: Callable[[str], Hand]) -> Iterator[Item]:
    """Yield the matches that `read` makes of the `pieces` of a text, and a count of those for which it raises `Fault`.

    `shape` names the format in the load's description.
    """
    shown = {"id": "hand", "player": "name", "amount": "winnings less bets", "stake": "big blind"}
    yield Layout(text.name, shape, {role: (source, "") for role, source in shown.items()}, "hand")
    numbered = enumerate(pieces, 1)
    while True:
        hands: dict[int, Hand] = {}
        faults: dict[str, list[int]] = {}
        for record, piece in itertools.islice(numbered, BATCH_HANDS):
            try:
                hands[record] = read(piece)
            except Fault as fault:
                faults.setdefault(str(fault), []).append(record)
        for reason, records in faults.items():
            places = (place_of("hand", text.part, record) for record in records[:PLACES_SHOWN])
            yield Skipped(reason, len(records), tuple(places))
        if doubtful := sum(hand.doubtful_rake for hand in hands.values()):
            yield Note(_DOUBTFUL_RAKE, doubtful)
        if hands:
            yield _batch(hands, text.part)
        elif not faults:
            return


def _batch(hands: dict[int, Hand], part: str | None) -> Item:
    """Build a batch of matches from hands, which are keyed by their number in the file."""
    columns: dict[str, Any] = dict(zip(Hand._fields, zip(*hands.values(), strict=True), strict=True))
    nets = columns.pop("nets")
    stakes = columns.pop("stake")
    unnamed_nets = np.array(columns.pop("unnamed_net"), float)
    del columns["doubtful_rake"]
    sizes = [len(hand) for hand in nets]
    hand_of = np.repeat(np.arange(len(sizes)), sizes)
    amounts = np.fromiter(itertools.chain.from_iterable(hand.values() for hand in nets), float, len(hand_of))
    players = {
        "player": list(itertools.chain.from_iterable(nets)),
        "place": pd.Series(amounts).groupby(hand_of).rank(method="min", ascending=False).to_numpy(),
        "score": amounts / ONE,
        "amount": amounts / ONE,
    }
    return matches(
        sizes,
        players,
        stake=[stake / ONE or None for stake in stakes],
        rake=(0 - np.bincount(hand_of, amounts) - unnamed_nets) / ONE,  # a bare minus would turn no rake into -0.0
        number=columns["round"],
        part=part,
        record=list(hands),
        **columns,
    )
