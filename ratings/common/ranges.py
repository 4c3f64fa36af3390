"""The range of every number that a caller can give, by the name of the option."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ratings.errors import UsageError

Range = tuple[float, float]  # the least and the greatest value allowed

LARGEST = 10**18  # fits the 64 bits of compiled code
MOST_POINTS = 1_000_000  # on the Elo scale
ANY_NUMBER: Range = (-LARGEST, LARGEST)  # for an option that has no range of its own

# These options size arrays or threads. Their upper ends already take gigabytes.
SIZES: dict[str, Range] = {
    "depth": (1, 10_000),
    "jobs": (1, 4096),
    "matches": (1, 100_000_000),
    "players": (1, 10_000_000),
}
RANGES: dict[str, Range] = {
    **SIZES,
    "advantage": (-MOST_POINTS, MOST_POINTS),
    "choices": (1, LARGEST),
    "k": (0, MOST_POINTS),
    "limit": (1, LARGEST),
    "min_games": (1, LARGEST),
    "min_players": (0, LARGEST),
    "opening": (0, LARGEST),
    "period": (1e-6, LARGEST),
    "precision": (1e-6, LARGEST),
    "sample": (1e-6, 1),
    "seed": (-(10**100), 10**100),
    "series": (1, LARGEST),
    "start": (-MOST_POINTS, MOST_POINTS),
    "tau": (1e-6, 1000),
    "work": (1, LARGEST),
}
_NUMBERS_AS_TEXT = ("k", "k_games", "k_rating")  # these options also take several numbers between commas


def check_ranges(options: Mapping[str, Any], overrides: Mapping[str, Range] | None = None) -> None:
    """Raise a `UsageError` for the first number among `options` that is out of its range.

    `overrides` holds ranges to use in place of those in `RANGES`. Options that are not numbers are passed over.
    """
    ranges = {**RANGES, **(overrides or {})}
    for name, value in options.items():
        low, high = ranges.get(name, ANY_NUMBER)
        for number in _numbers_in(name, value):
            if not low <= number <= high:
                raise UsageError(f"--{name.replace('_', '-')} must be {_requirement(number, low, high)}, not {value}.")


@contextlib.contextmanager
def within_memory(options: Mapping[str, Any]) -> Iterator[None]:
    """Turn a `MemoryError` into a `UsageError` that names the sizes among `options`, if there are any.

    A size that is in its range may still be too large for this machine.
    """
    try:
        yield
    except MemoryError as error:
        sizes = [f"--{name} {options[name]}" for name in SIZES if type(options.get(name)) is int]
        if not sizes:
            raise
        raise UsageError(f"there is not enough memory for {' '.join(sizes)}. Ask for less.") from error


def _numbers_in(name: str, value: Any) -> list[float]:
    """Return the numbers that an option's value holds: none, one, or several between commas."""
    if isinstance(value, str) and name in _NUMBERS_AS_TEXT:
        try:
            return [float(part) for part in value.split(",")]
        except ValueError:  # a word such as "fit" is for the rating system to judge
            return []
    if isinstance(value, int | float) and not isinstance(value, bool):
        return [value]
    return []


def _requirement(number: float, low: float, high: float) -> str:
    """Say which requirement a number outside the range breaks, as in "at least 1"."""
    if isinstance(number, float) and not math.isfinite(number):
        return "a finite number"
    if number < low:
        return f"at least {_format_limit(low)}"
    return f"at most {_format_limit(high)}"


def _format_limit(limit: float) -> str:
    return f"{limit:,}" if abs(limit) < LARGEST else f"{limit:g}"
