"""Board Game Arena's live pull, against a stand-in."""

import csv

import pytest

from ingest.platforms.bga.games import STUDY_GAMES
from ratings.common.game_names import shipped_table
from tests.ingest.platforms.conftest import query, stored
from tests.ingest.platforms.replies import bga_game_page, bga_page
from tests.ingest.platforms.server import Answer

RANKING = "/gamepanel/gamepanel/getRanking.html"
ALLOWED = "--i-have-permission"
NO_TOKEN = {"status": "0", "error": "Invalid session", "code": 806}


def ladder(total):
    return lambda request: bga_page(int(request.query["start"]), total)


def starts(server):
    return [int(request.query["start"]) for request in server.asked(RANKING)]


@pytest.mark.parametrize("what", ["ranking", "games"])
def test_nothing_is_asked_without_permission(server, attempt, what):
    run = attempt("bga", what)
    assert (run.code, server.requests) == (2, []) and "terms forbid" in run.err and ALLOWED in run.err


@pytest.mark.parametrize(("total", "pages"), [(25, [0, 10, 20]), (20, [0, 10, 20])])
def test_a_whole_list(server, pull, waits, total, pages):
    server.on("/robots.txt", "User-agent: *\nCrawl-delay: 500\n")
    server.on(RANKING, ladder(total))
    assert pull("bga", "ranking", "Othello", ALLOWED) == {"bga/reversi": (total, total, 0, 0)}
    assert starts(server) == pages and server.requests[-1].query["game"] == "35"
    assert waits == pytest.approx([500] * 3, rel=0.1)
    assert query("SELECT min(rating), max(games), any_value(details) FROM ratings, pools") == [(0.5, total, None)]


def test_the_default_is_every_game_of_the_study(server, pull):
    server.on(RANKING, ladder(3))
    studied = {f"bga/{row['game']}" for row in shipped_table("agt2021_spreads.csv")}
    assert set(pull("bga", "ranking", ALLOWED)) == studied and len(studied) == 23
    assert len({request.query["game"] for request in server.asked(RANKING)}) == 23
    assert query("SELECT count(*) FROM pools WHERE pool = 'bga/' || game") == [(23,)]


def test_permission_is_not_remembered(server, pull, cli, ingest):
    server.on(RANKING, ladder(3))
    pull("bga", "ranking", "hex", ALLOWED)
    server.requests.clear()
    run = cli("ingest")
    assert (run.code, server.requests) == (0, []) and ALLOWED in run.err
    assert ingest(ALLOWED) == {"bga/hex": (3, 0, 3, 0)}


def test_the_top_is_kept_apart_from_whole_lists(server, pull, attempt):
    server.on(RANKING, ladder(25))
    assert pull("bga", "ranking", "hex", "--limit", 12, ALLOWED) == {"bga/top/hex": (12, 12, 0, 0)}
    assert query("SELECT details FROM pools") == [({"top": True},)] and starts(server) == [0, 10]
    run = attempt("bga", "ranking", "hex", "--pool", "bga/top/hex", ALLOWED)
    assert run.code == 2 and "would mix" in run.err


def test_half_a_list_is_kept_out_of_sight_and_resumed(server, attempt, pull):
    server.on(RANKING, ladder(35), ladder(35), Answer(status=500))
    assert attempt("bga", "ranking", "hex", ALLOWED).code == 1 and stored("ratings") == 0
    server.requests.clear()
    server.on(RANKING, ladder(35))
    assert pull("bga", "ranking", "hex", ALLOWED) == {"bga/hex": (35, 35, 0, 0)}
    assert starts(server) == [20, 30]


def test_a_player_met_twice_counts_once(server, pull):
    second = bga_page(10, 12)
    second["data"]["ranks"][0] |= {"id": "1009", "name": "Renamed"}
    server.on(RANKING, bga_page(0, 12), second)
    assert pull("bga", "ranking", "hex", ALLOWED) == {"bga/hex": (12, 11, 1, 0)}


def test_a_visitors_token_is_read_when_the_site_wants_one(server, pull, db):
    server.on("/gamelist", Answer(bga_game_page().encode(), headers={"Set-Cookie": "PHPSESSID=v1"}))
    wanted = ("abc123", "PHPSESSID=v1")
    server.on(
        RANKING, lambda r: ladder(15)(r) if (r.headers["X-Request-Token"], r.headers["Cookie"]) == wanted else NO_TOKEN
    )
    assert pull("bga", "ranking", "hex", ALLOWED) == {"bga/hex": (15, 15, 0, 0)}
    assert starts(server) == [0, 0, 10] and b"abc123" not in db.read_bytes()


@pytest.mark.parametrize(
    ("answer", "cause", "asked"),
    [
        (NO_TOKEN, "error 806", 2),
        ({"status": "0", "error": "Slow", "code": 504}, "after 4 attempts", 4),
        ({"status": "0", "error": "Closed", "code": 800, "data": {"ranks": []}}, "error 800", 1),
        (bga_page(0, 0), "the list is empty", 1),
        (bga_page(0, 50), "starts at rank 1, not 11", 2),
        ("<html>Sorry</html>", "a web page", 1),
        (Answer(status=302, headers={"Location": "/account?warn"}), "asks for a login", 1),
    ],
)
def test_errors_inside_a_reply(server, attempt, answer, cause, asked):
    server.on("/gamelist", bga_game_page())
    server.on(RANKING, answer)
    run = attempt("bga", "ranking", "hex", ALLOWED)
    assert run.code == 1 and cause in run.err and stored("ratings") == 0
    assert len(starts(server)) == asked and not server.asked("/account")


@pytest.mark.parametrize(
    "robots",
    [
        "User-agent: *\nAllow: /\nDisallow: /gamepanel\n",
        "User-agent: chance-skill\nDisallow: /*Ranking*\n",
        Answer(status=503),
        Answer(status=403),
        "<html>Are you human?</html>",
    ],
)
def test_robots_txt_is_honoured(server, attempt, robots):
    server.on("/robots.txt", robots)
    run = attempt("bga", "ranking", "hex", ALLOWED)
    assert run.code == 1 and "robots.txt" in run.err and {r.path for r in server.requests} == {"/robots.txt"}


def test_other_games_are_found_in_the_game_list(server, pull, attempt):
    server.on("/gamelist", bga_game_page())
    server.on(RANKING, ladder(3))
    assert pull("bga", "ranking", "Azul", ALLOWED) == {"bga_games": (2, 2, 0, 0), "bga/azul": (3, 3, 0, 0)}
    assert pull("bga", "games", ALLOWED) == {"bga_games": (2, 0, 2, 0)}
    assert "Did you mean 'azul'" in attempt("bga", "ranking", "asul", ALLOWED).err
    assert "may be frozen" in attempt("bga", "ranking", "yahtzee", ALLOWED).err


def test_recorded_replies(server, pull, samples):
    folder = samples / "boardgamearena"
    server.on("/robots.txt", (folder / "robots_2026-08.txt").read_bytes())
    server.on("/gamelist", bga_game_page())
    names = ("error_806_2026-08.json", "getRanking_yahtzee_one_row_2026-10.json")
    server.on(RANKING, *((folder / name).read_bytes() for name in names))
    assert pull("bga", "ranking", "yatzy", ALLOWED) == {"bga/yahtzee": (1, 1, 0, 0)}
    assert query("SELECT player, rating, games FROM ratings") == [("creed23", 529.66, 2193)]
    with (folder / "game_list_2026-08-04.csv").open(encoding="utf-8") as file:
        listed = {(int(r["id"]), r["name"], r["is_ranking_disabled"] == "False") for r in csv.DictReader(file)}
    assert {(game.id, game.name, game.ranked) for game in STUDY_GAMES} <= listed
