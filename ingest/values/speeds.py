"""The speeds by which chess sites sort games, each of which has ratings on a scale of its own."""

import re

import pyarrow as pa
import pyarrow.compute as pc

SPEEDS = ("ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence", "daily")

_EVENT_SPEED = rf"^(?:rated |casual )?(?P<speed>{'|'.join(SPEEDS)}) (?:game|tournament|swiss)"
# Both sites expect 40 moves. A game is of the first speed whose bound, in seconds, it stays under.
_LICHESS_BOUNDS = {"ultrabullet": 30, "bullet": 180, "blitz": 480, "rapid": 1500, "classical": float("inf")}
_CHESSCOM_BOUNDS = {"bullet": 180, "blitz": 600, "rapid": float("inf")}


def lichess_speeds(events: pa.Array, clocks: pa.Array) -> pa.Array:
    """Return each game's speed in Lichess's words: the one that its event names, or else the speed of its clock."""
    coded = events.dictionary_encode()
    named = pc.struct_field(pc.extract_regex(pc.utf8_lower(coded.dictionary), _EVENT_SPEED), "speed")
    speeds = pc.replace_substring(named, "daily", "correspondence").take(coded.indices)
    if speeds.null_count:
        speeds = pc.coalesce(speeds, _by_clock(clocks, _LICHESS_BOUNDS, "correspondence"))
    return speeds


def chesscom_speeds(clocks: pa.Array) -> pa.Array:
    """Return each game's speed in Chess.com's words, by its clock."""
    return _by_clock(clocks, _CHESSCOM_BOUNDS, "daily")


def _by_clock(clocks: pa.Array, bounds: dict[str, float], slowest: str) -> pa.Array:
    """Classify clocks such as `180+2`. No clock, `-`, and days for each move, `1/86400`, are `slowest`."""

    def speed(clock: str) -> str | None:
        if parts := re.fullmatch(r"([0-9]{1,9})(?:\+([0-9]{1,9}))?", clock):
            seconds = int(parts[1]) + 40 * int(parts[2] or 0)
            return next(name for name, bound in bounds.items() if seconds < bound)
        return slowest if clock == "-" or clock.startswith("1/") else None

    coded = clocks.dictionary_encode()
    return pa.array(map(speed, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
