"""Dates given as options. Each names a period: a year, a month, a day, or the hour, minute or second of a time."""

import contextlib
import datetime
import re
import warnings
from typing import NamedTuple

import numpy as np

from ingest.values.utc import in_utc
from ratings.common.arguments import Day
from ratings.errors import UsageError


class Period(NamedTuple):
    """The time from `start` up to, but not including, `end`. Both are in UTC."""

    start: datetime.datetime
    end: datetime.datetime


def written(day: Day) -> str | None:
    """Spell a date or time as the command line takes it. A time with a zone is converted to UTC."""
    if day is None:
        return None
    if isinstance(day, datetime.datetime):
        day = in_utc(day)
    if isinstance(day, datetime.date):
        return day.isoformat()
    return str(day)


def period(flag: str, day: Day) -> Period | None:
    """Return the period that `day` names, or None for None. `flag` is the option to blame if `day` is no date."""
    text = written(day)
    if text is None:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy warns when it converts a time zone
            return _parse(text)
    except (ValueError, OverflowError):
        raise UsageError(f"{flag} takes a date such as 2024, 2024-06 or 2024-06-30, not '{day}'.") from None


def _parse(text: str) -> Period:
    """Read a period from ISO 8601, or raise a `ValueError`."""
    text = _in_numpys_form(text)
    moment = np.datetime64(text)  # its unit is the last one written, so `moment + 1` is the next year, month, day...
    if not isinstance(moment.astype("datetime64[Y]").item(), datetime.date):
        raise ValueError(f"{text} is not in the years 1 to 9999")
    start: datetime.datetime = np.datetime64(text, "us").item()
    first, following = np.array([moment, moment + 1]).astype("datetime64[us]")
    length: datetime.timedelta = (following - first).item()
    return Period(start, start + min(length, datetime.datetime.max - start))


def _in_numpys_form(text: str) -> str:
    """Rewrite the forms of ISO 8601 that NumPy lacks, such as 20240630 and 2024-W26-7, in the one that it reads."""
    if re.match(r"\d{9}", text):  # Python would take the Unix time 1707091200 for a day in 1707
        raise ValueError(text)
    with contextlib.suppress(ValueError):
        return datetime.date.fromisoformat(text).isoformat()
    if not re.match(r"\d{5}", text):  # NumPy would take 202402 for a year
        with contextlib.suppress(ValueError):
            np.datetime64(text)
            return text
    return in_utc(datetime.datetime.fromisoformat(text)).isoformat()
