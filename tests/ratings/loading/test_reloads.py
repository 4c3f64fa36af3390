"""Files that are loaded again: grown, corrected, cut off, rolled on, copied, or new under an old name."""

import collections
import contextlib
import io
import random
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ratings
from ratings.loading.corrections import could_repeat
from ratings.store.database import writing
from tests.ingest.loading import put, query

DAYS = [
    f"2024-03-{day},{winner},{loser}" for day, (winner, loser) in enumerate(["ab", "cd", "ac", "bd", "ad", "cb"], 14)
]


def dated(*rows):
    return "\n".join(["date,winner,loser", *rows])


def undated(*pairs):
    return "\n".join(["winner,loser", *map(",".join, pairs)])


def pairs(pool="p"):
    """The matches in replay order, each as its winner and loser."""
    rows = f"matches JOIN participants USING (arrival) WHERE pool = '{pool}'"
    each = f"SELECT string_agg(player, '' ORDER BY place) FROM {rows}"
    return [text for (text,) in query(f"{each} GROUP BY played_at, arrival ORDER BY played_at, arrival")]


def revision():
    return query("SELECT revision FROM pools WHERE pool = 'p'")[0][0]


def forget_digests(db):
    with writing(db) as con:
        con.execute("UPDATE ingests SET sha256 = NULL, encoding = NULL, details = '{}'")


def stop(content, name="file", **options):
    """Return the message with which a load stops. It must leave the database as it was."""
    everything = "FROM matches JOIN participants USING (arrival) ORDER BY ALL", "FROM ratings", "FROM ingests"
    before = [ratings.sql(rows).to_csv() for rows in everything]
    with pytest.raises(ratings.DataError, match="--replace") as error:
        put(content, name, **options)
    assert [ratings.sql(rows).to_csv() for rows in everything] == before
    return str(error.value)


def test_a_correction_stops_the_load_and_under_replace_takes_the_place_of_the_old_row():
    put(undated("ab", "cd", "ac"))
    put(undated("xy"), "other")
    message = stop(undated("ab", "dc", "ac", "bd"))
    assert (
        "not now (1):\n    1. c, 2. d\n" in message and "not before (2):\n    1. d, 2. c\n    1. b, 2. d\n" in message
    )
    assert put(undated("ab", "dc", "ac", "bd"), replace=True) == (4, 2, 2, 0)
    assert pairs() == ["ab", "dc", "ac", "xy", "bd"]
    assert query("SELECT count(*) FROM participants") == [(10,)]


def test_a_row_struck_out_makes_measures_stale_and_a_file_saved_again_does_not():
    put(dated(*DAYS))
    before = revision()
    assert put(dated(*DAYS[::-1]) + "\n\n") == put(dated(*DAYS), replace=True) == (6, 0, 6, 0)
    assert revision() == before
    assert put(dated(*DAYS[:2], *DAYS[3:]), replace=True) == (5, 0, 5, 0)
    assert revision() > before and pairs() == ["ab", "cd", "bd", "ad", "cb"]


EDITS = {
    "the first row": ["2024-03-14,b,a", *DAYS[1:]],
    "a date": [*DAYS[:2], "2014-03-16,a,c", *DAYS[3:]],
    "the first date": [*DAYS[1:3], "2024-03-16,a,b", *DAYS[3:]],
    "every date": [row.replace("2024", "2025") for row in DAYS],
    "most rows": [row.replace(",a", ",e").replace(",c", ",f") for row in DAYS],
    "sorted anew": [DAYS[5], DAYS[0], "2024-03-15,d,c", DAYS[4], DAYS[2], DAYS[3]],
    "cut off": DAYS[:4],
}


@pytest.mark.parametrize("later", EDITS.values(), ids=EDITS)
def test_an_edit_needs_replace(later):
    put(dated(*DAYS))
    stop(dated(*later))
    put(dated(*later), replace=True)
    assert pairs() == ["".join(row.split(",")[1:]) for row in sorted(later, key=lambda row: row[:10])]


def test_a_file_that_has_only_grown_is_not_compared_match_by_match(monkeypatch):
    put(dated(*DAYS[:3], ""))
    with monkeypatch.context() as patch:
        patch.delattr("ratings.loading.corrections.plan")
        assert put(dated(*DAYS, "")) == (6, 3, 3, 0)
    stop(dated("2024-03-14,b,x", *DAYS[1:], "2024-04-01,x,y", ""))


def test_a_rematch_at_the_top_of_a_file_is_the_new_match():
    put("winner,loser,handicap\na,b,1\n")
    assert put("winner,loser,handicap\na,b,2\na,b,1\n") == (2, 1, 1, 0)
    assert query("SELECT handicap, match_id[17:] FROM matches ORDER BY 1") == [(1, ""), (2, "-2")]


@pytest.mark.parametrize(
    ("table", "old", "new", "shown"),
    [
        ("match,winner,loser\nx7Kq2mPz9,{}\nb3Rt8wLn4,c,d\n", "a,b", "b,a", "1. b, 2. a"),
        ("winner,loser,handicap\na,b,0\nc,d,{}\n", 0, 3, "handicap 3"),
        ("date,match,player,place,net\n2024-03-01,1,Ann,1,{0}\n2024-03-01,1,Bob,2,-{0}\n", 5, 6, "amount 6"),
        ("date,name,rating\n2024-03-01,a,1500\n2024-03-01,b,{}\n", 1600, 1650, "2024-03-01: b 1650"),
    ],
    ids=["under an id", "an attribute", "an amount", "a list"],
)
def test_any_stored_cell_is_compared(table, old, new, shown):
    put(table.format(old))
    assert shown in stop(table.format(new))
    assert put(table.format(new), replace=True)[1] == 1
    assert put(table.format(new) + "\n")[1] == 0


def test_a_column_that_was_not_stored_is_filled_in_only_by_replace(caplog):
    table = "winner,loser,handicap\na,b,2\n"
    put(table, columns={"handicap": ""})
    assert put(table) == (1, 0, 1, 0) and "To fill them in, give --replace" in caplog.text
    put(table, replace=True)
    assert query("SELECT handicap FROM matches") == [(2,)]


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("known_by", ["dates", "days with two matches", "ids"])
def test_a_rolling_export_needs_no_flag(step, known_by):
    results = [row.split(",", 1)[1] for row in DAYS]
    header, rows = {
        "dates": ("date", DAYS),
        "days with two matches": ("date", [f"2024-03-2{n // 2},{result}" for n, result in enumerate(results)]),
        "ids": ("match", [f"x7Kq2mPz{result[::2]},{result}" for result in results]),
    }[known_by]
    for start in (0, 2) if known_by == "dates" else (0, 1, 2):
        put("\n".join([f"{header},winner,loser", *rows[start : start + 4][::step]]))
    assert sorted(pairs()) == ["ab", "ac", "ad", "bd", "cb", "cd"]


def test_a_correction_is_seen_after_a_shorter_file_and_replace_counts_what_has_rolled_off():
    put(dated(*DAYS[:4]))
    put(dated(*DAYS[4:]))
    assert "removes 1 of" in stop(dated("2024-03-14,b,a", *DAYS[1:]))
    assert "removes 5 of" in stop(dated(DAYS[4], "2024-03-19,b,c"))


def test_rows_that_name_the_pools_game_and_rows_that_name_none_are_one_file():
    table = "game,winner,loser\ngo,a,b\n,c,d\n"
    put(table, game="go")
    assert put(table + "go,e,f\n", game="go") == (3, 1, 2, 0)


def test_replace_does_not_choose_between_two_versions_in_one_load():
    put(dated(*DAYS))
    Path("second").write_text(dated("2024-03-14,b,a", *DAYS[1:]))
    with pytest.raises(ratings.DataError, match="load only one of them"):
        ratings.ingest_file(["file", "second"], pool="p", replace=True)


def test_next_weeks_undated_file_is_appended_and_may_then_grow_and_be_corrected():
    put(undated("ab", "cd", "ac", "bd"))
    week = ["ab", "dc", "ac", "db"]
    assert "--append" in stop(undated(*week))
    assert put(undated(*week), append=True) == (4, 4, 0, 0)
    assert put(undated(*week)) == (4, 0, 4, 0)
    assert put(undated(*week, "cd", "ab") + "\n") == (6, 2, 4, 0)
    stop(undated("bd", "ac"))
    put(undated("bd", "ac"), replace=True)
    assert put(undated("bd", "ac", "cd")) == (3, 1, 2, 0)
    assert pairs() == ["ab", "cd", "ac", "bd", "bd", "ac", "cd"]
    assert query("SELECT count(DISTINCT match_id) FROM matches") == [(7,)]


def test_append_adds_only_the_new_files_of_a_folder_and_what_others_gained():
    Path("f").mkdir()
    Path("f/1.csv").write_text(undated("ab", "cd"))
    ratings.ingest_file("f", pool="p")
    Path("f/2.csv").write_text(undated("ab", "cd"))
    with pytest.raises(ratings.DataError, match=r"2\.csv repeats or nearly repeats .*1\.csv"):
        ratings.ingest_file("f", pool="p")
    Path("f/1.csv").write_text(undated("ab", "cd", "xy"))
    assert [ratings.ingest_file("f", pool="p", append=True)["added"][0] for _ in range(2)] == [3, 0]


def test_a_rematch_in_another_file_of_the_same_day():
    Path("morning").write_text(dated("2024-03-21,a,b", "2024-03-21,c,d"))
    Path("evening").write_text(dated("2024-03-21,a,b", "2024-03-21,d,c"))
    with pytest.raises(ratings.DataError, match="load only one of them"):
        ratings.ingest_file(["morning", "evening"], pool="p")
    ratings.ingest_file(["morning", "evening"], pool="p", append=True)
    assert put(dated("2024-03-21,a,b", "2024-03-21,c,d", "2024-03-21,a,b", "2024-03-21,d,c"), "day") == (4, 0, 4, 0)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (dated(*DAYS[:4]), dated(DAYS[0], "2024-03-15,d,c", *DAYS[2:4]), "ab dc ac bd"),
        (dated(*DAYS[:4]), dated(DAYS[0], "2024-03-15,c,e", *DAYS[2:4]), "ab ce ac bd"),
        (undated("ab", "cd", "ac", "bd"), undated("ab", "cd", "ac", "bd", "da"), "ab cd ac bd da"),
        (undated("ab", "cd", "ac", "bd"), undated("da", "ab", "cd", "ac", "bd"), "da ab cd ac bd"),
        (undated("ab", "cd"), undated("ab", "cd"), "ab cd"),
    ],
    ids=["a result", "a name", "grown", "grown at the top", "a copy"],
)
def test_a_version_under_another_name_stops_and_replaces_only_its_original(first, second, expected):
    put(first)
    put(dated("2024-04-01,x,y"), "other")
    assert "nearly repeats" in stop(second, "second")
    put(second, "second", replace=True)
    assert pairs() == (["xy", *expected.split()] if "date" not in first else [*expected.split(), "xy"])


def test_files_that_only_overlap_need_no_flag():
    put(dated(DAYS[0], DAYS[2], DAYS[4], "2024-04-01,a,e"), "a")
    assert put(dated("2024-03-01,c,e", DAYS[1], DAYS[2], DAYS[5]), "c") == (4, 3, 1, 0)
    put(undated("ab", "cd", "ac", "bd"), "week 1")
    assert put(undated("ab", "dc", "ac", "db"), "week 2") == (4, 4, 0, 0)


@pytest.mark.parametrize(("results", "size"), [(2, 200), (2, 30), (12, 10), (90, 300)])
def test_independent_files_are_seldom_taken_for_repeats_and_corrected_copies_always(results, size):
    draw = random.Random(size)

    def file():
        return pd.DataFrame({"outcome": draw.choices(range(results), [5, *[1] * (results - 1)], k=size)})

    assert sum(could_repeat(file(), file()) for _ in range(100)) <= 1
    original = pd.DataFrame({"outcome": [number % results for number in range(size)]})
    assert could_repeat(original, original.drop(size // 2))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"query": "select date, loser as winner, winner as loser from file"}, {"query": "from file"}),
        ({"dates": "month-first"}, {"dates": "day-first"}),
    ],
    ids=["a query", "the order of dates"],
)
def test_a_file_is_compared_whatever_its_flags(first, second):
    content = dated("02/01/2024,a,b", "03/01/2024,c,d") if "dates" in first else dated(*DAYS[:2])
    put(content, **first)
    stop(content, **second)
    put(content, replace=True, **second)
    assert pairs() == ["ab", "cd"]
    stop(content, **first)


def test_replace_reaches_only_the_pools_that_the_load_writes(caplog):
    put(dated(*DAYS))
    put(dated(*DAYS), pool="p/some", query="from file limit 2")
    put(dated(*DAYS[1:]), replace=True)
    assert pairs("p/some") == ["ab", "cd"]
    table = "game,winner,loser\ngo,a,b\n{},c,d\n"
    put(table.format("hxe"), "games", pool="q")
    put(table.format("hex"), "games", pool="q", replace=True)
    assert pairs("q/hxe") == ["cd"] and "'q/hxe' has results that this file no longer has" in caplog.text


def test_a_best_of_three_won_two_to_nil_is_not_cut_to_one_game():
    content = "match,winner,loser\n1,a,b\n1,a,b\n"
    with pytest.raises(ratings.DataError, match="--append"):
        put(content)
    assert put(content, pool="copies", query="SELECT DISTINCT * FROM file") == (1, 1, 0, 0)
    assert [put(content, append=True), put(content)] == [(2, 2, 0, 0), (2, 0, 2, 0)]


def test_the_flags_contradict_each_other():
    with pytest.raises(ratings.UsageError, match="contradict"):
        put(undated("ab"), replace=True, append=True)


def test_warnings_come_after_the_counts(cli, monkeypatch):
    Path("file").write_bytes(undated("ab", ["Zoë", "b"]).encode("cp1252"))
    with monkeypatch.context() as patch:
        patch.setattr("ratings.cli.ingest.print_rows", lambda *_: print("the counts", file=sys.stderr))
        lines = cli("ingest", "file", "file", "--pool", "p").err.splitlines()
    assert lines[-3:-1] == ["the counts", ""] and lines[-1].startswith("warning: file is not UTF-8")


@settings(max_examples=12, suppress_health_check=list(HealthCheck), deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(["ab", "ba", "cd", "ac"]), min_size=1, max_size=5), min_size=2, max_size=3))
@pytest.mark.slow
def test_after_replace_the_pool_is_the_file(versions):
    for rows in versions:
        put(undated(*rows), replace=True)
        assert pairs() == rows


def test_replace_keeps_other_files_and_drops_those_gone_from_a_folder(rows):
    Path("f").mkdir()
    Path("f/1.csv").write_text(undated("ab"))
    Path("f/2.csv").write_text(undated("cd"))
    put(undated("xy"), "f2")
    ratings.ingest_file("f", pool="p")
    Path("f/2.csv").unlink()
    before = revision()
    rows("ingest", "file", "f", "--pool", "p", "--replace")
    assert pairs() == ["xy", "ab"] and revision() > before


def test_replace_on_standard_input_and_with_a_respelt_name(monkeypatch):
    for text in (undated("ab", "cd"), undated("Ab")):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        ratings.ingest_file("-", pool="p", replace=True)
    put(undated("xy"), pool="q")
    put(undated("Xy"), pool="q", replace=True)
    assert (pairs(), pairs("q")) == (["Ab"], ["Xy"])


def test_another_page_of_a_list_is_appended_and_another_date_needs_no_flag():
    put("name,rating\na,1500\nb,1600\n", as_of="2024")
    stop("name,rating\ne,1400\n", as_of="2024")
    put("name,rating\ne,1400\n", as_of="2024", append=True)
    put("name,rating\na,1510\n", as_of="2025")
    assert query("SELECT year(as_of), count(*) FROM ratings GROUP BY 1 ORDER BY 1") == [(2024, 3), (2025, 1)]


@pytest.mark.parametrize(
    ("content", "as_then"),
    [(dated(*DAYS), {"date": ""}), ("name,rating,old\na,1500,1400\nb,1600,1300\n", {"rating": "old"})],
    ids=["matches", "a list"],
)
def test_a_load_without_a_digest_whose_records_are_not_found_again_needs_the_flag(db, content, as_then):
    (read, *_) = put(content, columns=as_then)
    forget_digests(db)
    with pytest.raises(ratings.DataError, match="give --replace"):
        put(content)
    put(content, replace=True)
    assert query("SELECT (SELECT count(*) FROM matches) + (SELECT count(*) FROM ratings)") == [(read,)]


def test_replace_takes_a_renamed_file_for_the_pools_only_one_and_for_none_of_several(tmp_path):
    def load(name, *rows, **options):
        (tmp_path / name).write_text(undated(*rows))
        ratings.ingest_file(tmp_path / name, pool="p", **options)

    load("first.csv", "ab", "cd")
    load("first (1).csv", "ba", "cd", replace=True)
    assert pairs() == ["ba", "cd"]
    load("second.csv", "ef")
    load("third.csv", "gh", replace=True)
    assert pairs() == ["ba", "cd", "ef", "gh"]


@pytest.mark.parametrize("with_dates", [True, False])
def test_without_a_flag_no_edit_loses_a_stored_match_or_stores_one_twice(with_dates):
    draw = random.Random(with_dates)
    rows = [f"2024-03-{day},p{day},q{day}" for day in range(10, 30)]  # no two have the same result
    held = collections.Counter()
    for _ in range(12):
        start = draw.randrange(3) * draw.randrange(2) + len(held) // 2 * with_dates * draw.randrange(2)
        version = rows[start : max(start + 1, len(held) + draw.randrange(-2, 4))]
        if draw.random() < 0.3:
            draw.shuffle(version)
        with contextlib.suppress(ratings.DataError):
            put(dated(*version) if with_dates else undated(*(row.split(",")[1:] for row in version)))
            held |= collections.Counter("".join(row.split(",")[1:]) for row in version)
        assert collections.Counter(pairs()) == held
