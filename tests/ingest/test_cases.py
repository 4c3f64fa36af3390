"""Files in the shapes that clubs, leagues and game groups keep. All names and results are invented.

`cases/cases.json` gives each `file`, its `flags`, the file that `then` takes its place, and what the pool must hold at
the end: `matches` as players and places (with their `dates` and `amounts`, or as `teams`), `ratings`, or nothing, the
file being `refused` with one of some words. A file that `stops` the load with a word is loaded as the message advises.
"""

import datetime
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.ingest.loading import advice, query

FOLDER = Path(__file__).with_name("cases")
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))


def ordered(match):
    """Only the order of places counts."""
    places = sorted({place for _, place in match})
    return sorted((player, places.index(place)) for player, place in match)


@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_case(case, cli, db):
    expect = case["expect"]
    name = Path(case["file"]).name
    files = [case["file"], case["then"]] if "then" in case else [case["file"]]
    for file in files:
        shutil.copyfile(FOLDER / file, name)
        run = cli("ingest", "file", name, "--pool=p", *case.get("flags", []))
        if "stops" in case:
            assert run.code and case["stops"] in run.err and not db.exists()
            run = cli("ingest", "file", name, "--pool=p", *advice(run.err))
        assert bool(run.code) == ("refused" in expect), run.err
    if "refused" in expect:
        assert any(word in re.sub("'[^']*'", "", run.err.replace(name, "")).lower() for word in expect["refused"])
        assert not db.exists()
    elif "ratings" in expect:
        assert dict(query("SELECT player, rating FROM ratings")) == expect["ratings"]
    else:
        rows = query(
            """SELECT list(player), list(place), any_value(played_at)::VARCHAR, count(DISTINCT team)
            FROM matches JOIN participants USING (arrival) GROUP BY arrival"""
        )
        dates = [str(datetime.datetime.fromisoformat(date)) for date in expect.get("dates", [])]
        stored = [ordered(list(zip(names, places, strict=True))) for names, places, _, _ in rows]
        wanted = [ordered(match) for match in expect["matches"]]
        assert sorted(stored) == sorted(wanted)
        if dates:
            stored_dates = [date for _, _, date, _ in rows]
            assert sorted(zip(stored, stored_dates, strict=True)) == sorted(zip(wanted, dates, strict=True))
        if "amounts" in expect:
            assert sorted(amount for (amount,) in query("SELECT amount FROM results")) == sorted(expect["amounts"])
        assert {teams for *_, teams in rows} == {2 if expect.get("teams") else 0}
