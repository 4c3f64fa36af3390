"""Reading JSON replies strictly, so that an error page or a changed interface is never taken for an empty list."""

import contextlib
import datetime
import json
import math
from collections.abc import Iterator
from typing import Any, TypeVar

from ingest.errors import IngestError

T = TypeVar("T")
EPOCH = datetime.datetime(1970, 1, 1)


class ShapeError(Exception):
    """A part of a reply is missing or of another type."""


@contextlib.contextmanager
def reading(place: str) -> Iterator[None]:
    """Turn any `ShapeError` in the block into an `IngestError` that names `place`."""
    try:
        yield
    except ShapeError as error:
        raise IngestError(
            f"{place}: {error}. Nothing of this reply was stored. Fetch it again later; if it stays so, the site has "
            "changed."
        ) from None


def parse_json(body: bytes | str) -> dict[str, Any]:
    """Parse a reply, which must be a JSON object that reports no error."""
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        start = body.lstrip()[:1]
        if not start:
            what = "empty"
        elif start in (b"<", "<"):
            what = "a web page"
        else:
            what = "damaged or cut off"
        raise ShapeError(f"JSON was due, but the reply is {what}") from None
    if not isinstance(value, dict):
        raise ShapeError("the reply is not a JSON object")
    for key in ("error", "detail", "message"):
        if value.get(key) and "status" not in value:
            raise ShapeError(f"the site reports an error: {str(value[key])[:200]!r}")
    return value


def optional(record: Any, path: str, kind: type[T]) -> T | None:
    """Return the value at a dotted path, which must be of the type `kind`, or None if it is absent."""
    for key in path.split("."):
        if record is None:
            return None
        if not isinstance(record, dict):
            raise ShapeError(f"'{path}' is not inside an object")
        record = record.get(key)
    if record is None:
        return None
    if kind is not object and type(record) is not kind:
        raise ShapeError(f"'{path}' has the unexpected value {repr(record)[:40]}")
    if isinstance(record, str) and not record.isascii() and record.encode(errors="replace").decode() != record:
        raise ShapeError(f"'{path}' is not valid text")
    checked: T = record
    return checked


def need(record: Any, path: str, kind: type[T]) -> T:
    """Return the value at a dotted path, which must be there and of the type `kind`."""
    value = optional(record, path, kind)
    if value is None:
        raise ShapeError(f"'{path}' is missing")
    return value


def as_number(value: object, what: str) -> float:
    """Convert a value to a finite number. Some sites send numbers as text. `what` names the value in an error."""
    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(value, int | float | str) and not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    raise ShapeError(f"'{what}' is {repr(value)[:40]}, not a number")


def as_count(value: object, what: str, most: int = 2**31 - 1) -> int:
    """Convert a value to a whole number from 0 to `most`. `what` names the value in an error."""
    checked = as_number(value, what)
    if not (checked.is_integer() and 0 <= checked <= most):
        raise ShapeError(f"'{what}' is {repr(value)[:40]}, not a whole number in its range")
    return int(checked)


def number(record: Any, path: str) -> float | None:
    """Return the number at a dotted path, or None if it is absent."""
    value = optional(record, path, object)
    return None if value is None else as_number(value, path)


def count(record: Any, path: str, most: int = 2**31 - 1) -> int:
    """Return the whole number at a dotted path, which must be there."""
    return as_count(need(record, path, object), path, most)


def moment(record: Any, path: str, per_second: int = 1) -> datetime.datetime:
    """Return the time in UTC at a dotted path, which counts `per_second` ticks a second since 1970."""
    ticks = count(record, path, 2**33 * per_second)
    return EPOCH + datetime.timedelta(microseconds=ticks * 10**6 // per_second)
