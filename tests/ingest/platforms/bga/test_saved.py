"""Replies saved from Board Game Arena, and lists exported from it."""

import json
from pathlib import Path

import pytest

from tests.ingest.platforms.conftest import query, stored
from tests.ingest.platforms.replies import bga_game_page, bga_page, bga_table


def save(name, content, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    return name


def test_pages_make_one_list(ingest):
    save("pages/1.json", bga_page(0, 35), "utf-16")
    save("pages/2.json", [bga_page(10, 35), bga_page(10, 35)])
    save("pages/3.json", f"{json.dumps(bga_page(20, 35))}\n{json.dumps(bga_page(30, 35))}\n")
    assert ingest("bga", "saved", "pages", "--game", "Othello", "--as-of", "2024-01-31") == {
        "bga/reversi": (45, 35, 10, 0)
    }
    assert query("SELECT min(rating), max(rating), max(as_of)::TEXT FROM ratings") == [
        (0.5, 340.5, "2024-01-31 00:00:00")
    ]


@pytest.mark.parametrize("pages", [(0, 10), (0, 20, 30)])
def test_part_of_a_list_is_marked(ingest, pages):
    path = save("pages.json", [bga_page(start, 35) for start in pages])
    assert list(ingest("bga", "saved", path, "--game", "hex")) == ["bga/top/hex"]
    assert query("SELECT details FROM pools") == [({"top": True},)]


@pytest.mark.parametrize("offset", [0, 1300])
def test_an_export_is_stored_as_the_site_shows_it(ingest, offset):
    for part in (0, 1):
        save(f"{part}.csv", "Name;ELO\n" + "".join(f"P{i};{offset + 10 * i}\n" for i in range(6 * part, 6 * part + 6)))
    assert ingest("bga", "saved", "0.csv", "1.csv", "--game", "hex") == {"bga/hex": (12, 12, 0, 0)}
    assert query("SELECT min(rating), max(rating), count(DISTINCT as_of) FROM ratings") == [(0, 110, 1)]


def test_a_folder_of_lists_that_are_named_after_their_games(ingest, cli):
    ranking = "Name,ELO\n" + "".join(f"P{i},{10 * i}\n" for i in range(12))
    for name in ("Yatzy_full_leaderboard", "ArkNova_full_leaderboard_14_01_2024", "2024-01 hex"):
        save(f"lists/{name}.csv", ranking)
    save("lists/README.md", "Saved in January, by hand.\nNothing else is here.\n")
    assert set(ingest("bga", "saved", "lists")) == {"bga/yahtzee", "bga/arknova", "bga/hex"}
    for name in ("export.csv", "leaderboard (2).csv", "mine.csv"):
        assert "--game" in cli("ingest", "bga", "saved", save(name, ranking)).err


def test_an_export_of_several_games_and_days(ingest):
    rows = ["04 23:59:58,Yahtzee,Ann,1800", "05 00:00:01,Yahtzee,Bob,1700", "11 00:00:00,Yahtzee,Ann,1810"]
    lines = "".join(f"2026-08-{row},9\n" for row in [*rows, "04 12:00:00,Ark Nova,Ann,2000"])
    path = save("top.csv", "scraped_at,game_name,player_name,elo,nbr_game\n" + lines)
    assert ingest("bga", "saved", path, "--game", "yatzy") == {"bga/top/yahtzee": (4, 3, 0, 1)}
    assert query("SELECT day(as_of), count(*) FROM ratings GROUP BY as_of ORDER BY 1") == [(4, 2), (11, 1)]
    assert ingest("bga", "saved", path) == {"bga/top/yahtzee": (3, 0, 3, 0), "bga/top/arknova": (1, 1, 0, 0)}


def test_a_row_without_a_game_is_not_given_to_another(ingest):
    path = save("lists.csv", "game,name,elo\nHex,Ann,300\nGo,Bob,200\n,Cy,100\n")
    assert ingest("bga", "saved", path, "--game", "hex") == {"bga/top/hex": (3, 1, 0, 2)}


def test_a_histogram(ingest):
    path = save("bins.csv", "game,snapshot,displayed_elo,players\nYatzy,2024-01,0,7\nYatzy,2024-01,100,3\n")
    assert ingest("bga", "saved", path) == {"bga/histogram/yahtzee": (2, 2, 0, 0)}
    assert query("SELECT low, high, players FROM histograms ORDER BY 1") == [(0, 1, 7), (100, 101, 3)]


def test_finished_tables(ingest):
    tables = [
        bga_table(1),
        bga_table(2, normalend="0"),
        bga_table(3, players="12,11", ranks="1,2", scores="0,0", concede="1"),
    ]
    path = save("games.json", {"status": 1, "data": {"tables": tables, "stats": []}})
    assert ingest("bga", "saved", path) == {"bga/games/yahtzee": (3, 2, 0, 1)}
    assert query("SELECT player, place, score, seat FROM results ORDER BY match_id, place, player") == [
        *[("11", 1, 250, None), ("12", 1, 250, None), ("13", 3, 190, None)],
        *[("12", 1, None, None), ("11", 2, None, None)],
    ]


def test_game_lists(ingest):
    assert ingest("bga", "saved", save("list.html", bga_game_page())) == {"bga_games": (2, 2, 0, 0)}
    path = save(
        "list.csv", "ID;Name;Display Name En;is_ranking_disabled\n49;yatzy;Yahtzee;False\n81;chess;Chess;True\n"
    )
    assert ingest("bga", "saved", path) == {"bga_games": (2, 1, 1, 0)}
    assert query("SELECT id, ranked FROM bga_games ORDER BY 1") == [(49, True), (81, False), (1467, True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"status": "0", "error": "Invalid session", "code": 806}, "error 806"),
        (json.dumps(bga_page(0, 5))[:-9], "cut off"),
        ({"status": 1, "data": {"ranks": [{"id": "1", "name": "A", "arena": "501.1681"}]}}, "Arena"),
        ("winner,loser\nAnn,Bob\n", "no ranking list"),
        ("<html><body>Log in</body></html>", "bad"),
    ],
)
def test_one_bad_file_stores_nothing(cli, content, cause):
    run = cli("ingest", "bga", "saved", save("good", bga_page(0, 5)), save("bad", content), "--game", "hex")
    assert run.code == 1 and cause in run.err and "bad" in run.err and stored("ratings") == 0


def test_pages_need_a_game_and_must_be_of_one_list(cli):
    other = bga_page(0, 5)
    for row in other["data"]["ranks"]:
        row["id"] += "0"
    assert "--game" in cli("ingest", "bga", "saved", save("a.json", bga_page(0, 5))).err
    assert "several lists" in cli("ingest", "bga", "saved", "a.json", save("b.json", other), "--game", "hex").err


def test_recorded_files(ingest, samples):
    def saved(name, *flags):
        return ingest("bga", "saved", *sorted((samples / "boardgamearena").glob(name)), *flags)

    read, added, *_ = saved("ladder_quoridor*", "--game", "quoridor")["bga/quoridor"]
    assert (read, added) == (6050 + 210, 6050)
    assert saved("getRanking_azul*", "--game", "azul") == {"bga/top/azul": (1, 1, 0, 0)}
    assert saved("getGames_*") == {"bga/games/gaiaproject": (10, 9, 0, 1), "bga/games/quoridor": (10, 10, 0, 0)}
    assert saved("game_list*") == {"bga_games": (1334, 1334, 0, 0)}
    assert len(saved("ladder_histograms.csv")) == 13
    assert query("SELECT sum(players) FROM histograms WHERE pool = 'bga/histogram/yahtzee'") == [(50181,)]
    tops = saved("ranking_top10_all*")
    assert len(tops) == 23 and sum(row[0] for row in tops.values()) == 13238
    assert {row[1] for row in tops.values()} == {10}
