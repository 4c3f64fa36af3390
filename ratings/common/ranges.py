"""The range of every number that a caller can give, by the option's name. It is the same in all functions."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ratings.errors import UsageError

LARGEST = 10**18  # for an option that is not listed: it fits the 64 bits of compiled code
POINTS = 1_000_000  # on the Elo scale

# These size arrays or threads. Their upper ends already take gigabytes.
SIZES = {"depth": (1, 10_000), "jobs": (1, 4096), "matches": (1, 100_000_000), "players": (1, 10_000_000)}
RANGES: dict[str, tuple[float, float]] = {
    **SIZES,
    **dict.fromkeys(("limit", "min_games", "series", "work"), (1, LARGEST)),
    **dict.fromkeys(("min_players", "opening"), (0, LARGEST)),
    **dict.fromkeys(("period", "precision"), (1e-6, LARGEST)),
    **dict.fromkeys(("advantage", "start"), (-POINTS, POINTS)),
    "k": (0, POINTS),
    "sample": (1e-6, 1),
    "seed": (-(10**100), 10**100),
    "tau": (1e-6, 1000),
}
_AS_TEXT = ("k", "k_games", "k_rating")  # which also take several numbers between commas


def check_ranges(options: Mapping[str, Any], function: str = "") -> None:
    """Refuse any number among a function's options that is out of its range."""
    # Beside another limit, a measure's matches may stand for "no end". A pool's are all drawn up beforehand.
    as_it_goes = function in ("measure", "sweep") and "selfplay-spread" not in str(options.get("method")).lower()
    open_ended = as_it_goes and (options.get("work") or options.get("precision"))
    ranges = RANGES | {"matches": (1, LARGEST)} if open_ended else RANGES
    for name, value in options.items():
        low, high = ranges.get(name, (-LARGEST, LARGEST))
        for number in _numbers(name, value):
            if not low <= number <= high:
                end = f"at least {_shown(low)}" if number < low else f"at most {_shown(high)}"
                wanted = end if abs(number) < math.inf else "a finite number"
                raise UsageError(f"--{name.replace('_', '-')} must be {wanted}, not {value}.")


@contextlib.contextmanager
def within_memory(options: Mapping[str, Any]) -> Iterator[None]:
    """A size that is in its range may still be too large for this machine."""
    try:
        yield
    except MemoryError as error:
        if sizes := [f"--{name} {options[name]}" for name in SIZES if type(options.get(name)) is int]:
            raise UsageError(f"there is not enough memory for {' '.join(sizes)}. Ask for less.") from error
        raise


def _numbers(name: str, value: Any) -> list[float]:
    if isinstance(value, str) and name in _AS_TEXT:
        with contextlib.suppress(ValueError):  # a word such as "fit" is for the rating system to judge
            return [float(part) for part in value.split(",")]
    return [value] if isinstance(value, int | float) and not isinstance(value, bool) else []


def _shown(end: float) -> str:
    return f"{end:,}" if abs(end) < LARGEST else f"{end:g}"
