"""One name for one game, by whatever route it came."""

from pathlib import Path

import duckdb
import pandas as pd
import pytest

import ratings
from ratings.common.game_names import game_key, game_name, shipped_table
from simulate.games import game_names
from tests.ingest.loading import query
from tests.system.test_fixtures import upgraded


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Othello", "reversi"),
        ("raceforthegalaxy", "race-for-the-galaxy"),
        ("SevenWondersDuel", "7-wonders-duel"),
        (" Table_Tennis ", "table-tennis"),
        ("Heat: Pedal to the Metal", "heat-pedal-to-the-metal"),
        ("Liar\u2019s Dice!", "liars-dice"),
        ("Tic Tac Toe:size=9,line=6", "tic-tac-toe:size=9,line=6"),
        ("games/My_Game.py:dice=2", "My_Game.py:dice=2"),
        ("openspiel/tic_tac_toe", "openspiel/tic_tac_toe"),
    ],
)
def test_a_name_is_its_own_name(text, name):
    assert game_name(text) == name == game_name(name)


def test_spellings_share_a_key_and_different_games_do_not():
    assert game_key("Sea Salt & Paper") == game_key("seasaltpaper")
    assert game_key("Orléans") == game_key("ORLEANS")
    different = ["chess 1+0", "chess 10", "ハト", "バト", "pig", "pig.py", "pig:target=50", "♠", "♥"]
    assert len(set(map(game_key, different))) == len(different)


def test_the_table_has_every_built_in_game_and_no_alias_twice():
    rows = shipped_table("games.csv")
    assert set(game_names()) <= {row["game"] for row in rows}
    for row in rows:
        assert {game_name(alias) for alias in [row["game"], *row["aliases"].split("|")] if alias} == {row["game"]}


def test_an_unknown_game_has_one_name_by_every_route():
    log = pd.DataFrame({"game": ["Forest Shuffle", "forestshuffle", "Go"], "winner": list("abc"), "loser": "d"})
    ratings.ingest_file(log, pool="night")
    ratings.ingest_file(log, pool="club", game="ForestShuffle")
    Path("list.csv").write_text("Name,ELO\na,500\nb,1\n")
    ratings.ingest_bga("saved", "list.csv", game="Forest Shuffle")
    ratings.ingest_figures(pd.DataFrame({"game": ["FORESTSHUFFLE"], "weight": [2.2]}), source="bgg")
    assert query("SELECT game FROM pools UNION SELECT game FROM measures ORDER BY 1") == [("forest-shuffle",), ("go",)]
    assert query("SELECT pool FROM matches GROUP BY 1 HAVING count(*) = 2 ORDER BY 1") == [
        ("club",),
        ("night/forest-shuffle",),
    ]
    assert list(ratings.compare("weight", games="forestshuffle")["game"]) == ["forest-shuffle"]


def test_a_short_name_of_board_game_arena_gives_way_to_the_title(db):
    ratings.ingest()
    with duckdb.connect(db) as con:
        con.execute("INSERT INTO bga_games VALUES (1, 'heat', 'Heat: Pedal to the Metal', 9, true)")
    Path("list.csv").write_text("Name,ELO\na,500\nb,1\n")
    added = [ratings.ingest_bga("saved", "list.csv", game="heat", as_of="2024")["added"].sum() for _ in range(2)]
    assert added == [2, 0] and query("SELECT game FROM pools") == [("heat-pedal-to-the-metal",)]


def test_stored_names_are_migrated(db):
    old = {"club": "forestshuffle", "ladder": "forest-shuffle", "table": "raceforthegalaxy", "list": "heat"}
    upgraded(
        db,
        *(
            f"UPDATE {table} SET game = '{game}' WHERE pool = '{pool}'"
            for pool, game in old.items()
            for table in ("pools", "measures")
        ),
        "UPDATE pools SET source = 'bga' WHERE pool = 'list'",
        "INSERT INTO bga_games VALUES (99999, 'heat', 'Heat: Pedal to the Metal', 9, true)",
    )
    games = query(f"SELECT game FROM pools WHERE pool IN {tuple(old)} ORDER BY pool")
    assert games == [("forest-shuffle",), ("forest-shuffle",), ("heat-pedal-to-the-metal",), ("race-for-the-galaxy",)]
    assert query("FROM measures JOIN pools USING (pool) WHERE measures.game <> pools.game") == []


def test_a_file_finds_the_pool_that_is_named_after_another_spelling():
    Path("log.csv").write_text("game,winner,loser\nraceforthegalaxy,a,b\ngo,a,b\n")
    ratings.ingest_file("log.csv", pool="night")
    ratings.rename_pool("night/race-for-the-galaxy", "night/raceforthegalaxy")
    assert ratings.ingest_file("log.csv", pool="night")["added"].sum() == 0
