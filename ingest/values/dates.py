"""Parsing dates as people write them. Where a column fits two readings, the user is asked and nothing is guessed."""

import datetime
import logging
import re
import warnings
from collections.abc import Callable, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError

log = logging.getLogger(__name__)

DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
ORDERS = (DAY_FIRST, MONTH_FIRST)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
STAMP = pa.timestamp("us")

_UNIX_EPOCH = datetime.datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime.datetime(1899, 12, 30)
_LEAST_MILLISECONDS = 1e11  # a smaller Unix time counts seconds

_BLANK = re.compile(r"[-?./0 ]*|\?{4}.*|na|n/a|#n/a|nan|nat|null|none|unknown", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-./ ] ?([\d?]{1,2})(?:[-./ ] ?([\d?]{1,2}))?)?\.?((?:[ T_]|, ).+)?", re.ASCII)
_YEAR_LAST = re.compile(r"([\d?]{1,2})[-./] ?([\d?]{1,2})[-./] ?(\d{4}|\d{2})((?:[ T]|, ).+)?", re.ASCII)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)([ T]?\d{4,6}Z?|[ T].+)?", re.ASCII)
_CLOCK = re.compile(
    r"(?P<hour>\d{1,2})[:.]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d(?:[.,]\d+)?))?\s*(?:(?P<half>[ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?",
    re.ASCII | re.IGNORECASE,
)


class Dates:
    """A parser for one column of dates, which is called with chunk after chunk of it.

    Unless `order` is given, the first chunk with dates such as 03/04/2024 must show whether the day or the month comes
    first. `others` are further cells of the column that may show it. `name` names the column in messages,
    and `warn` takes the warnings.
    """

    def __init__(
        self, name: str, order: str | None = None, others: Sequence[str] = (), warn: Callable[[str], None] = log.warning
    ) -> None:
        self._warn = warn
        self._others = others
        self._name = name
        self._order = order
        self._warnings_given: set[str] = set()

    def __call__(self, column: pa.Array) -> tuple[pa.Array, pa.Array]:
        """Return the times in UTC, null where a cell is blank or unreadable, and a mask of the unreadable cells."""
        for iso_type in (STAMP, pa.timestamp("us", "UTC")):
            try:
                column[:1].cast(iso_type)  # fails quickly on a column that is not in ISO form
                iso_times = column.cast(iso_type).cast(STAMP)
                pc.min_max(iso_times).as_py()  # fails on the year 0, which Arrow can hold and Python cannot
                return iso_times, pa.repeat(False, len(column))
            except (pa.ArrowInvalid, OverflowError):
                continue
        coded = pc.fill_null(column, "").dictionary_encode()
        texts = [" ".join(text.split()).removeprefix("'") for text in coded.dictionary.to_pylist()]
        if self._order is None:
            self._order = self._find_order(texts, self._others)
        times = [None if _BLANK.fullmatch(text) else self._parse(text) for text in texts]
        unreadable = [time is None and not _BLANK.fullmatch(text) for text, time in zip(texts, times, strict=True)]
        return pa.array(times, STAMP).take(coded.indices), pa.array(unreadable, pa.bool_()).take(coded.indices)

    def leniently(self, texts: Sequence[str]) -> list[datetime.datetime | None]:
        """Parse the dates of records that are kept without one. An unreadable date becomes None, with a warning."""
        column = pa.array(texts, pa.string())
        times, unreadable = self(column)
        if examples := column.filter(unreadable).to_pylist():
            self._warn_once("has dates such as '%s' that cannot be read. Their games are stored undated.", examples[0])
        return list(times.to_pylist())

    def _find_order(self, texts: Sequence[str], others: Sequence[str] = ()) -> str | None:
        """Return the order of day and month that the texts show, or None if it matters to none of them."""
        day_first = month_first = ambiguous = None
        for text in texts:
            if match := _YEAR_LAST.fullmatch(text):
                first, second = _number_or_zero(match[1]), _number_or_zero(match[2])
                if second <= 12 < first:
                    day_first = day_first or text
                elif first <= 12 < second:
                    month_first = month_first or text
                elif first != second and first <= 12:
                    ambiguous = ambiguous or text
        if day_first and month_first:
            raise IngestError(
                f"{self._name} has dates that are day-first ('{day_first}') and month-first ('{month_first}'). "
                "Write them all one way."
            )
        if day_first:
            return DAY_FIRST
        if month_first:
            return MONTH_FIRST
        if not ambiguous:
            return None
        if others:
            return self._find_order([*texts, *others])
        raise IngestError(
            f"{self._name} has dates such as '{ambiguous}' that fit both day-first and month-first. "
            "Give --dates day-first or --dates month-first."
        )

    def _parse(self, text: str) -> datetime.datetime | None:
        try:
            time = self._from_number(text) or self._from_calendar(text)
        except (ValueError, OverflowError):
            return None
        return time if time and 1000 <= time.year <= 2999 else None

    def _from_number(self, text: str) -> datetime.datetime | None:
        """Read a Unix time, in seconds or milliseconds, or a spreadsheet's day number."""
        if re.fullmatch(r"[0-9]{9,10}(\.[0-9]+)?|[0-9]{12,13}", text):
            if len(text) == 12 and text.startswith(("19", "20")):  # a compact date, such as 202401311830
                return None
            seconds = float(text)
            if seconds >= _LEAST_MILLISECONDS:
                seconds /= 1000
            return _UNIX_EPOCH + datetime.timedelta(seconds=seconds)
        if re.fullmatch(r"[2-6][0-9]{4}([.,][0-9]+)?", text):
            self._warn_once("has dates such as '%s', which are read as a spreadsheet's day numbers.", text)
            days = float(text.replace(",", "."))
            return _SPREADSHEET_EPOCH + datetime.timedelta(seconds=round(days * 86400))
        return None

    def _from_calendar(self, text: str) -> datetime.datetime | None:
        """Read a year, month and day, with any time of day. An unknown month or day is taken as the first."""
        if re.search(r"[A-Za-z]{3}", re.sub("UTC|GMT", "", text)):
            return _with_month_name(text)
        if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            year, month, day, clock = match.groups()
        elif match := _YEAR_LAST.fullmatch(text):
            day, month, year, clock = match.groups()
            if self._order == MONTH_FIRST:
                day, month = month, day
            if len(year) == 2:
                message = "has two-digit years, as in '%s'. They are read as 1969 to 2068, and as coming last."
                self._warn_once(message, text)
                year = ("19" if year >= "69" else "20") + year
        else:
            return None
        if not _number_or_zero(month):
            month = day = "1"
        return datetime.datetime(int(year), int(month), _number_or_zero(day) or 1) + _since_midnight(clock)

    def _warn_once(self, message: str, example: str) -> None:
        if message not in self._warnings_given:
            self._warnings_given.add(message)
            self._warn(f"{self._name} {message % example}")


def is_date(text: str) -> bool:
    """Return whether a text gives a day in full. A bare number does not, since it could be anything."""
    if match := _YEAR_FIRST.fullmatch(text):
        _, month, day, _ = match.groups()
        return bool(day) and _number_or_zero(month) <= 12 and _number_or_zero(day) <= 31
    if match := _YEAR_LAST.fullmatch(text):
        smaller, larger = sorted(map(_number_or_zero, match.group(1, 2)))
        return 0 < smaller <= 12 and larger <= 31
    try:
        return len(re.findall(r"\d+", text)) > 1 and _with_month_name(text) is not None
    except (ValueError, OverflowError):
        return False


def at_clock(days: pa.Array, clocks: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Add a column of times of day to a column of days.

    Return the sums, and a mask of the unreadable times of day. A date that has a time of its own keeps it.
    """
    coded = clocks.dictionary_encode()
    spans = [_time_of_day(text) for text in coded.dictionary.to_pylist()]
    span = pa.array(spans, pa.duration("us")).take(coded.indices)
    midnight = pc.equal(pc.floor_temporal(days, unit="day"), days)
    return pc.if_else(pc.and_(midnight, span.is_valid()), pc.add(days, span), days), span.is_null()


def _time_of_day(text: str) -> datetime.timedelta | None:
    """Return the time since midnight in a cell: 0 if the cell is blank, and None if it is unreadable."""
    text = re.sub(r"(?<=\d)h(?=\d)", ":", text)  # 18h30
    text = re.sub(r"(?i)^(\d\d?) ?(?=[ap]m$)", r"\1:00", text)  # 6 pm
    if _BLANK.fullmatch(text) or text.upper() in ("TBD", "TBA", "TBC"):
        return datetime.timedelta()
    try:
        return _since_midnight(text)
    except ValueError:
        return None


def _number_or_zero(text: str | None) -> int:
    return int(text) if text and text.isdigit() else 0


def _since_midnight(text: str | None) -> datetime.timedelta:
    """Return the time from midnight in UTC to a time on the clock, or raise ValueError."""
    if not text:
        return datetime.timedelta()
    clock = _CLOCK.fullmatch(text.lstrip(" T_,"))
    if not clock or int(clock["hour"]) > 24 or int(clock["minute"]) > 59:
        raise ValueError(text)
    hours = int(clock["hour"])
    if clock["half"]:
        hours %= 12
        if clock["half"].lower() == "p":
            hours += 12
    zone_minutes = 60 * _number_or_zero(clock["zone_hours"]) + _number_or_zero(clock["zone_minutes"])
    if clock["sign"] == "-":
        zone_minutes = -zone_minutes
    seconds = float((clock["second"] or "0").replace(",", "."))
    return datetime.timedelta(hours=hours, minutes=int(clock["minute"]) - zone_minutes, seconds=seconds)


def _with_month_name(text: str) -> datetime.datetime | None:
    """Read a date with a year and the English name of a month, such as `3 Feb 2024`."""
    has_month = re.search("|".join(MONTHS), text, re.IGNORECASE)
    if len(text) > 60 or not has_month or not re.search(r"\d{4}|^\d{1,2}[- ][A-Za-z]+[- ]\d\d\b", text):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # pandas only warns of a time zone that it does not know
        try:
            time = pd.Timestamp(text)
        except Warning:
            return None
    return (time.tz_convert(None) if time.tzinfo else time).to_pydatetime(warn=False)
