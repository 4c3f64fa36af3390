"""Files that are edited and loaded again."""

import io
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ratings
from ratings.store.database import writing
from tests.ingest.loading import put, query, stored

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


def test_a_corrected_row_takes_the_place_of_the_old(caplog):
    put(undated("ab", "cd", "ac"))
    put(undated("xy"), "other")
    assert put(undated("ab", "dc", "ac", "bd")) == (4, 2, 2, 0)
    assert pairs() == ["ab", "dc", "ac", "xy", "bd"]
    assert "removed 1 stored record that it has corrected" in caplog.text
    assert query("SELECT count(*) FROM participants") == [(10,)]


def test_a_row_struck_out_makes_measures_stale_and_a_file_saved_again_does_not():
    put(dated(*DAYS))
    before = revision()
    assert put(dated(*DAYS) + "\n\n") == (6, 0, 6, 0)
    assert revision() == before
    assert put(dated(*DAYS[:2], *DAYS[3:])) == (5, 0, 5, 0)
    assert revision() > before and pairs() == ["ab", "cd", "bd", "ad", "cb"]


@pytest.mark.parametrize(
    "later",
    [
        ["2024-03-14,b,a", *DAYS[1:]],
        [*DAYS[:2], "2014-03-16,a,c", *DAYS[3:]],
        [row.replace(",a", ",e").replace(",c", ",f") for row in DAYS],
        [DAYS[5], DAYS[0], "2024-03-15,d,c", DAYS[4], DAYS[2], DAYS[3]],
    ],
    ids=["the first row", "a date", "most rows", "sorted anew"],
)
def test_edits_and_their_undoing(later):
    for rows in (DAYS, later, DAYS):
        put(dated(*rows))
        assert pairs() == ["".join(row.split(",")[1:]) for row in sorted(rows)]


def test_a_file_that_has_only_grown_is_not_compared_match_by_match(monkeypatch):
    put(dated(*DAYS[:3], ""))
    with monkeypatch.context() as patch:
        patch.delattr("ratings.loading.corrections._describe")
        assert put(dated(*DAYS, "")) == (6, 3, 3, 0)
    put(dated("2024-03-14,b,a", *DAYS[1:], DAYS[0], ""))
    put(dated("2024-03-14,b,x", *DAYS[1:], DAYS[0], ""))
    assert pairs()[:2] == ["bx", "ab"] and len(pairs()) == 7


def test_a_row_that_was_added_later_is_corrected():
    for rows in (DAYS[:3], [*DAYS[:3], "2024-04-01,x,y"], [*DAYS[:3], "2024-04-01,y,x"]):
        put(dated(*rows))
    assert pairs() == ["ab", "cd", "ac", "yx"]


def test_a_correction_under_an_id_or_of_an_attribute():
    table = "match,winner,loser,handicap\nx7Kq2mPz9,{},0\nb3Rt8wLn4,c,d,{}\n"
    put(table.format("a,b", 0))
    assert put(table.format("b,a", 0)) == (2, 1, 1, 0)
    put(table.format("b,a", 3))
    assert pairs() == ["ba", "cd"] and query("SELECT sum(handicap) FROM matches") == [(3,)]


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("timed", [True, False])
def test_a_file_of_the_latest_results_loses_none(step, timed, caplog):
    for start in range(4):
        rows = DAYS[start : start + 3][::step]
        put(dated(*rows) if timed else undated(*(row.split(",")[1:] for row in rows)))
    assert sorted(pairs()) == ["ab", "ac", "ad", "bd", "cb", "cd"]
    assert "They stay; if they were wrong, give --replace" in caplog.text


def test_exports_of_different_players_under_one_name_add_up():
    put(dated(DAYS[0], DAYS[2], DAYS[4], "2024-04-01,a,e"))
    put(dated("2024-03-01,c,e", DAYS[1], DAYS[2], DAYS[5]))
    assert len(pairs()) == 7


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        (dated(DAYS[0]), dated("2024-03-14,b,a"), ["ba"]),
        (undated("ab", "cd", "ac", "bd"), undated("bd", "da", "ab"), ["bd", "da", "ab"]),
    ],
)
def test_what_could_be_new_or_corrected_needs_the_flag(first, later, expected):
    before = stored(first)
    with pytest.raises(ratings.DataError, match="give --replace"):
        put(later)
    assert len(pairs()) == len(before)
    put(later, replace=True)
    assert pairs() == expected


@settings(max_examples=12, suppress_health_check=list(HealthCheck), deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(["ab", "ba", "cd", "ac"]), min_size=1, max_size=5), min_size=2, max_size=3))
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


def test_replace_drops_a_game_that_the_file_no_longer_has(caplog):
    table = "game,winner,loser\ngo,a,b\n{},c,d\n"
    put(table.format("hxe"))
    put(table.format("hex"))
    assert "that it gave to 'p/hxe'" in caplog.text
    put(table.format("hex"), replace=True)
    assert list(ratings.pools()["pool"]) == ["p/go", "p/hex"]


def test_a_list_is_corrected_and_another_page_of_it_is_added():
    put("name,rating\na,1500\nb,1600\nc,1700\n", as_of="2024")
    assert put("name,rating\na,1500\nb,1650\nd,1700\n", as_of="2024") == (3, 2, 1, 0)
    put("name,rating\ne,1400\n", as_of="2024")
    assert query("SELECT player, rating FROM ratings ORDER BY 1") == [
        ("a", 1500),
        ("b", 1650),
        ("d", 1700),
        ("e", 1400),
    ]
    put("name,rating\ne,1400\n", as_of="2024", replace=True)
    assert query("SELECT player FROM ratings") == [("e",)]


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


def test_replace_takes_a_renamed_file_for_the_pools_only_one_and_for_none_of_several(tmp_path, caplog):
    def load(name, *rows, **options):
        (tmp_path / name).write_text(undated(*rows))
        ratings.ingest_file(tmp_path / name, pool="p", **options)

    load("first.csv", "ab", "cd")
    load("first (1).csv", "ba", "cd", replace=True)
    assert pairs() == ["ba", "cd"]
    load("second.csv", "ef")
    load("third.csv", "gh", replace=True)
    assert pairs() == ["ba", "cd", "ef", "gh"] and "found no earlier load" in caplog.text


def test_a_copy_of_an_undated_file_is_not_counted_twice_in_silence(caplog):
    put(undated("ab", "cd"))
    put(undated("ab", "cd"))
    assert "count twice" not in caplog.text
    put(undated("ab", "cd"), "copy")
    assert "count twice" in caplog.text
