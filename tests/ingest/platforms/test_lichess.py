"""Lichess and its forks."""

import datetime
import json

import pytest

from ingest.platforms import lichess
from tests.ingest.platforms.conftest import query, stored
from tests.ingest.platforms.replies import (
    DAY,
    JANUARY,
    distribution_page,
    lichess_export,
    lichess_game,
    lichess_top,
    ndjson,
)
from tests.ingest.platforms.server import Answer, tagged

ANN = "/api/games/user/ann"


@pytest.mark.parametrize(
    ("site", "perf", "bins", "game", "floor"),
    [("lichess", "blitz", 97, "chess", 400), ("playstrategy", "flipello", 89, "reversi", 600)],
)
def test_a_distribution_is_a_histogram(server, pull, site, perf, bins, game, floor):
    server.on(f"/stat/rating/distribution/{perf}", distribution_page(list(range(1, bins + 1))))
    pool = f"{site}/distribution/{perf}"
    assert pull("lichess", "distribution", perf, "--site", site) == {pool: (bins, bins, 0, 0)}
    assert query("SELECT game, source, kind FROM pools") == [(game, site, "histogram")]
    found = query("SELECT low, high, players FROM histograms ORDER BY low")
    assert (found[0], found[-1]) == ((floor, floor + 25, 1), (2800, 2825, bins))


def test_leaderboards_are_dated_snapshots(server, pull, ingest):
    path, pool = "/api/player/top/100/blitz", "lichess/leaderboard/blitz"
    server.on(path, tagged(lichess_top()))
    assert pull("lichess", "leaderboard", "BLITZ") == {pool: (2, 2, 0, 0)}
    assert ingest() == {pool: (0, 0, 0, 0)}
    server.on(path, tagged(lichess_top(ratings=(2910, 2850)), "2"))
    assert ingest() == {pool: (2, 2, 0, 0)}
    assert query("SELECT rating FROM ratings WHERE player = 'P0' ORDER BY as_of") == [(2900,), (2910,)]
    assert query("SELECT details FROM pools") == [({"top": True},)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<html>Down for maintenance</html>", "the reply is a web page"),
        ({"error": "Too busy"}, "Too busy"),
        ({"users": []}, "the list is empty"),
        ({}, "'users' is missing"),
        ("", "the reply is empty"),
        (json.dumps(lichess_top())[:-9], "cut off"),
    ],
)
def test_an_error_inside_200_never_replaces_a_list(server, pull, attempt, body, cause):
    server.on("/api/player/top/100/blitz", lichess_top(), body)
    pull("lichess", "leaderboard", "blitz")
    run = attempt("lichess", "leaderboard", "blitz")
    assert run.code == 1 and cause in run.err and "/api/player/top/100/blitz" in run.err
    assert query("SELECT count(*), count(DISTINCT as_of) FROM ratings") == [(2, 1)]


@pytest.mark.parametrize("page", ["<html>Log in</html>", distribution_page([0] * 97), distribution_page([1, -1])])
def test_a_page_without_a_distribution(server, attempt, page):
    server.on("/stat/rating/distribution/blitz", page)
    assert attempt("lichess", "distribution", "blitz").code == 1
    assert stored("histograms") == stored("sources") == 0


def test_a_forks_leaderboard(server, pull):
    server.on("/player/top/200/frisian", lichess_top("frisian"))
    assert pull("lichess", "leaderboard", "frisian", "--site", "lidraughts", "--pool", "f") == {"f": (2, 2, 0, 0)}
    assert server.requests[0].headers["Accept"] == "application/vnd.lidraughts.v3+json"
    assert query("SELECT game, source FROM pools") == [("frisian-draughts", "lidraughts")]


def test_results_and_what_is_no_result(server, attempt):
    games = [
        lichess_game(1),
        lichess_game(2, winner="black"),
        lichess_game(3, winner=None, status="outoftime"),
        *(lichess_game(4 + i, winner=None, status=s) for i, s in enumerate(["aborted", "started", "unknownFinish"])),
        lichess_game(7, status="noStart"),
        lichess_game(8, players={"white": {"aiLevel": 1}, "black": {"user": {"name": "Ann"}}}),
        lichess_game(9, players={"white": {}, "black": {"user": {"name": "Ann"}}}),
        lichess_game(10, variant="atomic", perf="atomic"),
        lichess_game(11, variant="fromPosition"),
    ]
    server.on(ANN, lichess_export(games))
    run = attempt("lichess", "user", "Ann")
    assert "2 (never played)" in run.err and "1 (against the computer)" in run.err
    assert query("SELECT pool, game, read, added, skipped FROM pools JOIN ingests USING (pool) ORDER BY 1") == [
        ("lichess/games", "chess", 9, 3, 6),
        ("lichess/games/atomic", "atomic", 1, 1, 0),
        ("lichess/games/chess-from-position", "chess-from-position", 1, 1, 0),
    ]
    assert query(
        "SELECT seat, place, score, rating FROM results WHERE pool = 'lichess/games' AND player = 'Ann' "
        "ORDER BY match_id"
    ) == [
        (1, 1, 1, 1600),
        (1, 2, 0, 1600),
        (1, 1, 0.5, 1600),
    ]
    assert query("SELECT played_at, time_control, event FROM matches WHERE match_id = 'g0000001'") == [
        (datetime.datetime(2024, 1, 2), "180+2", "rated blitz game")
    ]


def test_playstrategy_keeps_its_games_apart(server, pull):
    sides = ("p1", "p2")
    games = [lichess_game(1, sides, perf="international"), lichess_game(2, sides, perf="backgammon", winner="p2")]
    server.on(ANN, lichess_export(games, "playstrategy"))
    assert set(pull("lichess", "user", "ann", "--site", "playstrategy")) == {
        "playstrategy/games/international-draughts",
        "playstrategy/games/backgammon",
    }
    assert query("SELECT seat, place FROM results WHERE player = 'Ann' ORDER BY match_id") == [(1, 1), (None, 2)]


def test_a_refresh_gets_new_games_and_those_that_have_ended_since(server, pull, ingest):
    games = [lichess_game(1), lichess_game(2, winner=None, status="started"), lichess_game(3)]
    server.on(ANN, lichess_export(games))
    assert pull("lichess", "user", "ann") == {"lichess/games": (3, 2, 0, 1)}
    games[1:2] = [lichess_game(2), lichess_game(4)]
    assert ingest() == {"lichess/games": (3, 2, 1, 0)}
    assert ingest() == {"lichess/games": (0, 0, 0, 0)}
    assert server.requests[-1].query["since"] == str(JANUARY + 4 * DAY + 1)


@pytest.mark.parametrize("flags", [["--rated"], ["--variant", "atomic"]])
def test_a_long_game_hides_no_short_ones_from_a_filtered_pull(server, pull, monkeypatch, flags):
    monkeypatch.setattr(lichess, "PAGE", 10)
    atomic = {"variant": "atomic", "perf": "atomic"}
    games = [
        lichess_game(0, lastMoveAt=JANUARY + 99 * DAY, **atomic),
        *(lichess_game(i, **atomic) for i in range(1, 16)),
    ]
    server.on(ANN, lichess_export(games))
    assert pull("lichess", "user", "ann", *flags) == {"lichess/games/atomic": (16, 16, 0, 0)}


def test_a_fork_is_never_left_to_filter_and_a_limit_counts_what_passes(server, pull, monkeypatch):
    monkeypatch.setenv("RATINGS_HTTP_TIMEOUT", "2")
    server.on(ANN, lichess_export([lichess_game(i, rated=i < 3) for i in range(603)], "lidraughts"))
    counts = pull("lichess", "user", "ann", "--site", "lidraughts", "--rated", "--limit", 2)
    assert counts == {"lidraughts/games": (602, 2, 0, 600)} and len(server.requests) < 8


def test_a_forks_since_is_exclusive(server, pull, ingest):
    games = [lichess_game(1, winner=None, status="started"), lichess_game(2)]
    server.on(ANN, lichess_export(games, "lidraughts"))
    pull("lichess", "user", "ann", "--site", "lidraughts")
    games[0] = lichess_game(1)
    assert ingest() == {"lidraughts/games": (2, 1, 1, 0)}
    assert ingest() == {"lidraughts/games": (0, 0, 0, 0)}


def test_correspondence_has_no_distribution(server, pull):
    for perf in set(lichess.FORKS["lidraughts"].perfs()) - {"correspondence"}:
        server.on(f"/stat/rating/distribution/{perf}", distribution_page([1] * 89))
    assert len(pull("lichess", "distribution", "--site", "lidraughts")) == 11


def test_bots_are_skipped_unless_asked_for(server, pull):
    games = [lichess_game(1), lichess_game(2)]
    games[0]["players"]["black"]["user"]["title"], games[1]["players"]["black"]["user"]["title"] = "BOT", "GM"
    server.on(ANN, lichess_export(games))
    assert pull("lichess", "user", "ann") == {"lichess/games": (2, 1, 0, 1)}
    assert pull("lichess", "user", "ann", "--bots") == {"lichess/games": (2, 1, 1, 0)}


def test_an_odd_game_blocks_no_others(server, attempt, monkeypatch):
    monkeypatch.setattr(lichess, "PAGE", 4)
    server.on(ANN, lichess_export([lichess_game(i, variant=None if i == 5 else "standard") for i in range(9)]))
    run = attempt("lichess", "user", "ann")
    assert run.code == 0 and "'variant' is missing): ann g0000005" in run.err and stored("matches") == 8


def test_paging_resumes_after_a_failure(server, attempt, ingest, monkeypatch):
    monkeypatch.setattr(lichess, "PAGE", 4)
    export = lichess_export([lichess_game(i, createdAt=JANUARY + i // 2) for i in range(9)])
    server.on(ANN, export, Answer(status=503))
    run = attempt("lichess", "user", "ann")
    assert run.code == 1 and json.loads(run.out)[0]["added"] == 4
    server.on(ANN, export)
    assert ingest() == {"lichess/games": (5, 5, 0, 0)}


def test_a_limit_takes_the_newest_and_a_refresh_all_that_is_newer(server, pull, ingest):
    games = [lichess_game(i) for i in range(30)]
    server.on(ANN, lichess_export(games))
    assert pull("lichess", "user", "ann", "--limit", 2) == {"lichess/games": (2, 2, 0, 0)}
    assert query("SELECT min(match_id) FROM matches") == [("g0000028",)]
    games += [lichess_game(i) for i in range(30, 33)]
    assert ingest() == {"lichess/games": (3, 3, 0, 0)}


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--since", "2024-01-03", "--until", "2024-01-04"], [2, 3]),
        (["--since", "20240104", "--until", "2024-01", "--variant", "standard"], [3]),
        (["--time-control", "bullet"], [2]),
        (["--time-control", "60"], [2]),
        (["--variant", "King of the Hill"], [4]),
        (["--rated", "--variant", "standard"], [1, 2]),
    ],
)
def test_filters_hold_even_if_the_server_ignores_them(server, pull, flags, kept):
    games = [
        lichess_game(4, variant="kingOfTheHill", perf="kingOfTheHill"),
        lichess_game(3, rated=False),
        lichess_game(2, speed="bullet", clock={"initial": 60, "increment": 0}),
        lichess_game(1),
    ]
    server.on(ANN, ndjson(games))
    assert pull("lichess", "user", "ann", "--pool", "p", *flags) == {"p": (4, len(kept), 0, 4 - len(kept))}
    assert query("SELECT match_id[2:]::INT FROM matches ORDER BY 1") == [(number,) for number in kept]


@pytest.mark.parametrize("kind", ["tournament", "swiss"])
def test_a_tournament_is_refreshed_until_it_is_long_over(server, pull, ingest, kind):
    now = int(datetime.datetime.now(datetime.UTC).timestamp() * 1000)
    server.on(f"/api/{kind}/Old/games", ndjson([lichess_game(1, arenaTour={"id": "Old"})] * 2))
    server.on(f"/api/{kind}/New/games", ndjson([lichess_game(2, createdAt=now)]))
    assert pull("lichess", kind, "Old", "New") == {"lichess/games": (3, 2, 1, 0)}
    assert ingest() == {"lichess/games": (1, 0, 1, 0)}
    assert query("SELECT event FROM matches ORDER BY match_id")[0] == ("rated blitz tournament Old",)


def test_a_cut_off_export_stores_nothing(server, attempt):
    server.on("/api/tournament/T/games", ndjson([lichess_game(1), lichess_game(2)])[:-20])
    run = attempt("lichess", "tournament", "T")
    assert run.code == 1 and "line 2" in run.err and stored("matches") == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["leaderbord"], "Did you mean 'leaderboard'"),
        (["distribution", "blits"], "Did you mean 'blitz'"),
        (["leaderboard", "--pool", "p"], "--pool takes one list"),
        (["leaderboard", "--limit", "3"], "--limit applies to games"),
        (["user"], "needs a name"),
        (["user", "ann", "--since", "1/2/2024"], "--since takes a date"),
        (["user", "ann", "--limit", "0"], "at least 1"),
        (["dump", "2024-01", "--since", "2024-02-01"], "leave nothing"),
        (["dump", "2024-13"], "neither a month"),
        (["dump", "2024-01", "--site", "lidraughts"], "not known to publish dumps"),
    ],
)
def test_bad_usage_asks_nothing(server, attempt, arguments, message):
    run = attempt("lichess", *arguments)
    assert (run.code, server.requests) == (2, []) and message in run.err


def test_recorded_replies(server, pull, ingest, samples):
    folder = samples / "lichess"
    server.on("/api/player/top/100/bullet", (folder / "leaderboard_bullet_2025-12.json").read_bytes())
    assert pull("lichess", "leaderboard", "bullet") == {"lichess/leaderboard/bullet": (10, 10, 0, 0)}
    assert query("SELECT player, rating FROM ratings ORDER BY rating DESC")[0] == ("mraquariyaz67", 3491)
    server.on("/api/games/user/thibault", (folder / "user_games_2025-12.ndjson").read_bytes())
    server.on("/api/games/user/lance5500", (folder / "user_game_casual_2026-07.ndjson").read_bytes())
    assert pull("lichess", "user", "thibault", "lance5500") == {"lichess/games": (4, 2, 0, 2)}
    assert query("SELECT player, place, rating FROM results WHERE match_id = 'vJKTGjRh' ORDER BY seat") == [
        ("thibault", 1, 1790),
        ("Scauc", 2, 1810),
    ]
    same_game = ingest("file", folder / "user_game_casual_2026-07.pgn", "--pool", "lichess/games")
    assert same_game == {"lichess/games": (1, 0, 1, 0)}
