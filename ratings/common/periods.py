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
    """From `start` up to, but without, `end`. Both are in UTC."""

    start: datetime.datetime
    end: datetime.datetime


def written(day: Day) -> str | None:
    """A date or time as the command line takes it."""
    day = in_utc(day) if isinstance(day, datetime.datetime) else day
    return None if day is None else day.isoformat() if isinstance(day, datetime.date) else str(day)


def period(flag: str, day: Day) -> Period | None:
    """The period that the option `flag` names, if it was given."""
    if (text := written(day)) is None:
        return None
    with contextlib.suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):  # of a zone
        text = _extended(text)
        moment, start = np.datetime64(text), np.datetime64(text, "us")
        if isinstance(moment.astype("datetime64[Y]").item(), datetime.date):  # else it is no year from 1 to 9999
            first: datetime.datetime = start.item()
            ends = np.array([moment, moment + 1]).astype(start.dtype)
            length: datetime.timedelta = (ends[1] - ends[0]).item()
            return Period(first, first + min(length, datetime.datetime.max - first))
    raise UsageError(f"{flag} takes a date such as 2024, 2024-06 or 2024-06-30, not '{day}'.")


def _extended(text: str) -> str:
    """The forms of ISO 8601 that NumPy lacks, such as 20240630 and 2024-W26-7, in the one that it has."""
    if re.match(r"\d{9}", text):  # Python would take the Unix time 1707091200 for a day in 1707
        raise ValueError(text)
    with contextlib.suppress(ValueError):
        return datetime.date.fromisoformat(text).isoformat()
    if not re.match(r"\d{5}", text):
        with contextlib.suppress(ValueError):
            np.datetime64(text)
            return text
    return in_utc(datetime.datetime.fromisoformat(text)).isoformat()
