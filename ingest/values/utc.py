"""Times as the database keeps them: in UTC, without a zone."""

import datetime


def in_utc(time: datetime.datetime) -> datetime.datetime:
    """Convert a time to UTC and drop its zone. A time without a zone is taken to be in UTC already."""
    return time.astimezone(datetime.UTC).replace(tzinfo=None) if time.tzinfo else time


def now() -> datetime.datetime:
    """Return the present time in UTC, without a zone."""
    return in_utc(datetime.datetime.now(datetime.UTC))
