"""Dates given as options."""

import datetime

import pandas as pd
import pytest

import ratings
from ratings.common.periods import period


@pytest.mark.parametrize(
    ("given", "start", "end"),
    [
        (2024, "2024-01-01", "2025-01-01"),
        ("2024-02", "2024-02-01", "2024-03-01"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("20240229", "2024-02-29", "2024-03-01"),
        ("2024-W09-4", "2024-02-29", "2024-03-01"),
        (datetime.date(2024, 2, 29), "2024-02-29", "2024-03-01"),
        ("2024-02-29 10:30", "2024-02-29 10:30", "2024-02-29 10:31"),
        ("2024-02-29T10+05:30", "2024-02-29 04:30", "2024-02-29 05:30"),
        ("20240229T103000Z", "2024-02-29 10:30", "2024-02-29 10:30:01"),
        (pd.Timestamp("2024-03-01 08:00", tz="Asia/Tokyo"), "2024-02-29 23:00", "2024-02-29 23:00:01"),
        ("9999-12-31", "9999-12-31", "9999-12-31 23:59:59.999999"),
    ],
)
def test_a_date_names_a_period(given, start, end):
    assert period("--since", given) == tuple(map(datetime.datetime.fromisoformat, (start, end)))


@pytest.mark.parametrize("given", ["", "1/2/2024", "2023-02-29", "202402", "1707091200", "0000", "NaT", pd.NaT])
def test_what_is_no_date_is_refused(given):
    with pytest.raises(ratings.UsageError, match="--since takes a date"):
        period("--since", given)


def test_a_list_may_be_dated_by_its_month():
    ratings.ingest_file(pd.DataFrame({"player": ["a"], "rating": [1500]}), pool="p", as_of="2024-02")
    assert ratings.pools()["last"].tolist() == [pd.Timestamp("2024-02-01")]
