"""Spellings of a player, at a load and after it."""

from pathlib import Path

import pytest

import ratings
from ingest.batches import Origin, duels
from ratings.loading.stage import load
from tests.ingest.loading import put, query, stored

CLUB = "date,winner,loser\n2024-03-14,Cleo,Bram\n2024-03-15,Celo,Dov\n2024-03-16,Cleo,Ada\n"


def players():
    return [player for (player,) in query("SELECT DISTINCT player FROM results ORDER BY 1")]


def test_case_and_spaces_make_no_new_player(caplog):
    put("winner,loser\nAnn Reed,Bob\nann reed,Émile\nAnn  Reed,ÉMILE\nAnn\u00a0Reed\u200b,bob\n")
    assert "'ann reed' as 'Ann Reed'" in caplog.text
    put("winner,loser\nBOB,ANN REED\n", "later")
    assert players() == ["Ann Reed", "Bob", "Émile"]


def test_a_match_in_another_case_is_a_duplicate():
    put(CLUB)
    assert put(CLUB.lower(), "copy") == (3, 0, 3, 0)


def test_ids_keep_their_case_and_so_do_their_exports():
    assert stored("winner_id,loser_id\naB3,Ab3\n") == ["aB3:1 Ab3:2"]
    ratings.export("p", "out.csv")
    assert ratings.ingest_file("out.csv", pool="copy")["added"][0] == 1
    load(None, [Origin("site", [duels(["x"], ["X"], [1])])], pool="site", game="go", source="ogs")
    assert players() == ["Ab3", "X", "aB3", "x"]


def test_an_alias_of_itself_keeps_two_apart():
    assert stored("winner,loser\nAl,AL\n", aliases={"Al": "Al", "AL": "AL"}) == ["Al:1 AL:2"]
    assert stored("winner,loser\nAL,Al\n", name="later")[1] == "AL:1 Al:2"


def test_spellings_that_a_pool_holds_apart_load_once_before_and_after_their_merge():
    text = CLUB.replace("Celo", "cleo")
    put(text, columns={"winner": "winner"}, aliases={"cleo": "cleo", "Cleo": "Cleo"})
    assert put(text, "copy")[1] == 0
    ratings.merge_players("p", aliases=dict(ratings.merge_players("p").itertuples(index=False)))
    assert put(text, "copy")[1] == put(text)[1] == 0
    assert players() == ["Ada", "Bram", "Cleo", "Dov"]


def test_likely_pairs():
    same = [
        ("Viswanathan Anand", "Anand, Viswanathan"),
        ("Carlsen,M", "Carlsen, Magnus"),
        ("Jose", "José"),
        ("Celo", "Cleo"),
    ]
    apart = ["player1", "player2", "Reed A", "Reed B", "Jon", "Jan", "Lee", "Ann Lee", "Bo Lee"]
    names = [*(player for _, player in same), *(alias for alias, _ in same), *apart]
    put("winner,loser\nMaria,Mario\n" + "".join(f'"{name}",x\n' for name in names))
    before = players()
    assert sorted(ratings.merge_players("p").itertuples(index=False, name=None)) == sorted(same)
    assert players() == before


def test_a_merge_holds_for_old_and_new_files(rows):
    put(CLUB)
    ratings.rate("p")
    (before,) = query("SELECT revision FROM pools")
    Path("names.csv").write_text("alias,player\ncelo,Cleo\n")
    assert rows("pools", "merge", "p", "--aliases", "names.csv") == [{"alias": "Celo", "player": "Cleo"}]
    assert query("SELECT revision FROM pools")[0] > before and query("FROM ratings") == []
    assert put(CLUB)[1] == put(CLUB, aliases="names.csv")[1] == 0
    assert put("winner,loser\nCELO,Ada\nCelo,Cleo\n", "later") == (2, 1, 0, 1)
    put(CLUB.replace("Celo", "Cleo"), replace=True)
    assert players() == ["Ada", "Bram", "Cleo", "Dov"] and query("SELECT count(*) FROM matches") == [(4,)]


def test_a_merge_removes_the_duplicates_that_it_reveals_and_no_rematch(caplog):
    first = CLUB + "2024-03-16,Cleo,Ada\n2024-03-16,Celo,Ada\n"
    second = CLUB.replace("Cleo", "C. Cole")
    put(first)
    put(second, "second")
    ratings.merge_players("p", aliases={"C. Cole": "Cleo", "Celo": "Cleo"})
    assert "removed 2 duplicates" in caplog.text
    assert put(first)[1] == put(second, "second")[1] == put(second + "\n", "second")[1] == 0
    assert query("SELECT count(*), (SELECT sum(added) FROM ingests) FROM matches") == [(5, 5)]


def test_merges_follow_each_other():
    put(CLUB)
    for aliases in ({"Celo": "Cleo"}, {"Cleo": "Cleo Cole"}, {"Ada": "ADA"}, {"Dov": "Celo"}):
        if "Dov" in aliases:
            with pytest.raises(ratings.UsageError, match="stand in one match"):
                ratings.merge_players("p", aliases=aliases)
        else:
            ratings.merge_players("p", aliases=aliases)
        assert put(CLUB, "copy")[1] == 0
    assert players() == ["ADA", "Bram", "Cleo Cole", "Dov"]


def test_a_player_merged_into_nobody_takes_their_matches_along():
    put(CLUB)
    ratings.merge_players("p", aliases={"Dov": ""})
    assert put(CLUB) == (3, 0, 2, 1)
    assert query("SELECT count(*) FROM participants") == [(4,)]


def test_lists_and_the_pools_of_several_games_are_merged():
    put("game,winner,loser\ngo,Celo,a\nhex,Cleo,a\n")
    put("name,rating\nCelo,1500\nb,1400\n", pool="list", as_of="2024")
    for pool in ("p", "list"):
        ratings.merge_players(pool, aliases={"Celo": "Cleo"})
    assert put("name,rating\nCelo,1500\nb,1400\n", pool="list", as_of="2024") == (2, 0, 2, 0)
    assert players() == ["Cleo", "a"] and query("SELECT player FROM ratings ORDER BY 1") == [("Cleo",), ("b",)]


def test_names_are_shown_beside_ids():
    batch = duels(["1", "3"], ["2", "1"], [1, 0], names=(["Ann", "Bob"], ["Bob", "Ann Reed"]))
    load(None, [Origin("f", [batch])], pool="p", game="go", source="file")
    assert list(ratings.rate("p").iloc[0][["player", "name"]]) == ["1", "Ann Reed"]
    history = ratings.history("p", "ann reed", plot="h.svg")
    assert (list(history["opponents"]), list(history["opponent_names"])) == (["2", "3"], ["Bob", "Bob"])
    with pytest.raises(ratings.UsageError, match="one of their ids: '2', '3'"):
        ratings.history("p", "Bob")
