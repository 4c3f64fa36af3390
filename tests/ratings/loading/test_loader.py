"""The loader, given batches from anywhere."""

import datetime

import duckdb
import pytest

import ratings
from ingest.batches import Origin, duels, histogram, matches, rating_list
from ingest.errors import IngestError
from ratings.loading.stage import load
from tests.ingest.loading import query

DAY = datetime.datetime(2024, 3, 1)


def put(*batches, origin="one", pool="p", **options):
    (counts,) = load(None, [Origin(origin, batches)], pool=pool, game="chess", source="file", **options)
    return counts[1:]


def test_own_ids_keep_their_order_and_load_once():
    batch = duels(["a", "b", "c"], ["b", "c", "a"], [1, 0.5, 0], match_id=["9", "2", "5"])
    assert put(batch, details={"seed": 1}) == (3, 3, 0, 0)
    assert put(batch, origin="two") == (3, 0, 3, 0)
    assert query("SELECT match_id, player, place, score FROM results WHERE seat = 1 ORDER BY arrival") == [
        ("9", "a", 1, 1),
        ("2", "b", 1, 0.5),
        ("5", "c", 2, 0),
    ]
    assert query("SELECT revision, details FROM pools") == [(1, {"seed": 1})]
    assert query("SELECT ingest_id, origin, added FROM ingests ORDER BY 1") == [(1, "one", 3), (2, "two", 0)]


def test_people_play_twice_in_a_day():
    once = duels(["a"], ["b"], [1], played_at=DAY)
    assert put(once, once) == (2, 2, 0, 0)
    assert put(once, once, once, origin="two") == (3, 1, 2, 0)


def test_undated_matches_are_duplicates_only_within_their_origin():
    batch = duels(["a"], ["b"], [1])
    assert [put(batch, origin=name)[1] for name in ("week1", "week2", "week1")] == [1, 1, 0]


def test_the_order_of_a_matchs_players_does_not_count():
    assert put(matches([3], {"player": ["a", "b", "c"], "place": [1, 2, 2]}, played_at=DAY)) == (1, 1, 0, 0)
    assert put(matches([3], {"player": ["c", "a", "b"], "place": [2, 1, 2]}, played_at=DAY)) == (1, 0, 1, 0)
    assert put(matches([3], {"player": ["c", "a", "b"], "place": [1, 2, 2]}, played_at=DAY)) == (1, 1, 0, 0)


def test_an_id_met_again_with_another_result_is_reported(caplog):
    assert put(duels(["a", "a"], ["b", "b"], [1, 0], match_id=["x", "x"])) == (2, 1, 1, 0)
    assert "differ in players or result, first 'x'" in caplog.text


def test_unusable_matches_are_counted_by_reason():
    assert put(duels(["a", "?", "a ", None], ["b", "b", "a", "b"], [1] * 4, record=[1, 2, 3, 4])) == (4, 1, 0, 3)
    assert query("SELECT details FROM ingests")[0][0]["skipped"] == [
        {"reason": "missing player", "records": 2, "places": ["line 2", "line 4"]},
        {"reason": "player against themselves", "records": 1, "places": ["line 3"]},
    ]


def test_replacing_a_pool_gives_it_a_new_revision():
    put(duels(["a"], ["b"], [1]))
    put(duels(["c"], ["d"], [1]), replace=True)
    assert query("SELECT player FROM participants ORDER BY 1") == [("c",), ("d",)]
    assert query("SELECT revision FROM pools") == [(2,)]


def test_no_connection_is_open_while_batches_are_made_and_a_failure_stores_nothing(db):
    put(duels(["a"], ["b"], [1]))

    def download():
        yield duels(["c"], ["d"], [1])
        duckdb.connect(db, read_only=True).close()  # refused if this process were writing
        raise IngestError("cut off")

    with pytest.raises(IngestError):
        load(None, [Origin("web", download())], pool="p", game="chess", source="file")
    assert query("SELECT count(*) FROM matches") == [(1,)]


def test_lists_are_snapshots():
    first = rating_list(["a", "b", "a", "b"], [1500, 1600, 1500, 1601])
    assert put(first) == (4, 2, 1, 1)
    assert put(first) == (4, 0, 3, 1)
    assert put(rating_list(["a", "b"], [1500, 1610])) == (2, 2, 0, 0)
    assert put(rating_list(["a"], [1400], as_of=DAY)) == (1, 1, 0, 0)
    assert query("SELECT sum(rating) FROM ratings GROUP BY as_of ORDER BY as_of") == [(1400,), (3100,), (3110,)]


def test_histograms_load_once_and_keep_to_their_own_pool():
    bins = histogram([800, 825], [825, 850], [10, 0])
    assert [put(bins), put(bins)] == [(2, 2, 0, 0), (2, 0, 2, 0)]
    with pytest.raises(ratings.UsageError, match="holds a rating histogram"):
        put(duels(["a"], ["b"], [1]))


def test_rounds_and_names_are_kept_and_do_not_tell_matches_apart():
    assert put(duels(["1"], ["2"], [1], played_at=DAY, round="QF", names=(["Ann"], ["Bob"]))) == (1, 1, 0, 0)
    assert put(duels(["1"], ["2"], [1], played_at=DAY), origin="two") == (1, 0, 1, 0)
    assert query("SELECT round, player, name FROM matches JOIN results USING (arrival) ORDER BY player") == [
        ("QF", "1", "Ann"),
        ("QF", "2", "Bob"),
    ]
    put(rating_list(["1"], [1500], name=["Ann"]), pool="list")
    assert query("SELECT player, name FROM ratings") == [("1", "Ann")]


def test_the_ids_in_existing_databases_stay_valid():
    put(duels(["José"] * 2, ["b"] * 2, [1, 1], played_at=DAY))
    assert query("SELECT match_id FROM matches ORDER BY arrival") == [("2c15d88d721ef40c",), ("2c15d88d721ef40c-2",)]


def test_games_of_a_series_under_one_number_all_count():
    assert put(duels(list("abacc"), list("babdd"), [1] * 5, number=list("11122"))) == (5, 5, 0, 0)
    assert put(duels(list("abacc"), list("babdd"), [1] * 5, number=list("11122"))) == (5, 0, 5, 0)


def test_rows_under_one_number_are_duplicates_only_if_no_cell_differs(caplog):
    assert put(duels(list("aaaa"), list("bbbb"), [1, 0, 1, 1], number="1", rest=list("1233"))) == (4, 3, 1, 0)
    assert "1 of the rows equal an earlier one" in caplog.text


def test_a_long_label_may_be_that_of_a_series(caplog):
    batch = duels(list("aa"), list("bb"), [1, 0], match_id="day_a_b", number="")
    assert [put(batch), put(batch, origin="two")] == [(2, 2, 0, 0), (2, 0, 2, 0)]
    assert query("SELECT match_id FROM matches ORDER BY arrival") == [("day_a_b",), ("day_a_b-2",)]
    assert not caplog.text


def test_later_files_show_only_the_headers_that_differ(cli, tmp_path):
    tables = {"a": "winner,loser\nAnn,Bob\n", "b": "Winner,Loser,x\nCy,Bob\n", "c": "winner name,loser\nDi,Ann\n"}
    for name, text in tables.items():
        (tmp_path / f"{name}.csv").write_text(text)
    run = cli("ingest", "file", *(str(tmp_path / f"{name}.csv") for name in tables), "--pool", "club")
    assert run.err.count("is read as") == 1 and "b.csv" not in run.err
    assert "c.csv has winner = winner name." in run.err
