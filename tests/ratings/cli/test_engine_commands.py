"""games, perft, play, measure and selfplay, as a user runs them."""

import shlex
import signal
import subprocess
import sys
import time

import pytest


def test_games_lists_traits(rows):
    listed = {row["game"]: (row["players"], row["chance"], row["hidden"]) for row in rows("games")}
    assert listed["chess"] == (2, False, False) and listed["ur"] == (2, True, False)
    assert listed["agram"] == (4, True, True)


def test_perft_takes_aliases_moves_and_fen(rows):
    assert rows("perft", "Othello", 3) == [{"depth": d, "nodes": n} for d, n in ((1, 4), (2, 12), (3, 56))]
    for moves in (["e2e4,e7e5"], ["e2e4 e7e5"], ["e2e4", "e7e5"]):
        assert rows("perft", "chess", 1, "--moves", *moves)[0]["nodes"] == 29
    fen = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
    assert [row["nodes"] for row in rows("perft", "chess", 2, "--fen", fen)] == [48, 2039]


def test_play_reports_each_agent_in_order(rows):
    first, second = rows("play", "tic-tac-toe", "random", "random", "--matches", 100_000, "--fixed-seats")
    assert first["wins"] == second["losses"] == pytest.approx(100_000 * 737 / 1260, rel=0.01)
    assert first["low"] < first["score"] < first["high"] and first["score"] + second["score"] == pytest.approx(1)
    weak, strong = rows("play", "tic-tac-toe", "random", "alphabeta:depth=9", "--matches", 101)
    assert (weak["agent"], weak["wins"], strong["wins"] + strong["draws"]) == ("random", 0, 101)


def test_a_lone_player_scores_points(rows):
    (row,) = rows("play", "yahtzee:players=1", "random", "--matches", 200)
    assert row["wins"] is None and 30 < row["low"] < row["score"] < row["high"] < 70


def test_show_tells_the_match_that_is_counted(cli):
    out = cli("play", "tic-tac-toe", "alphabeta", "random", "--show").out
    assert "1. seat 1 (alphabeta): " in out and "Result: seat 1 (alphabeta) gets 1, seat 2 (random) gets 0" in out
    assert out.splitlines()[-2].split()[:4] == ["alphabeta", "1", "0", "0"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("play chesss random random", "Did you mean 'chess'?"),
        ("play chess randon random", "Did you mean 'random'?"),
        ("play chess random", "give 2 agents"),
        ("play chess uct:iteration=5 random", "Did you mean 'iterations'?"),
        ("play chess uct:iterations=many random", "whole number"),
        ("play chess random:blunder=2 random", "from 0 to 1"),
        ("play chess random random --matches 0", "at least 1"),
        ("play tic-tac-toe:skill=1.5 random random", "skill must be from 0 to 1"),
        ("play tic-tac-toe:line=4 random random", "line must be from 2 to 3"),
        ("perft chess 1 --moves e2e5", "'e2e5', is not legal"),
        ("perft chess 1 --fen nonsense", "not a position of chess"),
        ("perft ur 1 --fen x", "no notation"),
        ("measure chess --method ordr", "Did you mean 'order'?"),
        ("measure kuhn-poker --method random-vs-search --agent alphabeta", "hides information"),
        ("selfplay yahtzee:players=1", "nobody to play"),
    ],
)
def test_bad_usage_is_one_line(cli, command, message):
    result = cli(*command.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1) and message in result.err


@pytest.mark.slow
def test_order_is_0_without_choices_and_as_known_in_ninety_eight(rows):
    pasa, cards = rows("measure", "pasa", "ninety-eight", "--method", "order", "--matches", 8000)
    assert pasa["value"] == 0 and pasa["low"] < 0 < pasa["high"]
    assert cards["details"]["baseline"] == 0.75
    assert cards["value"] == pytest.approx(0.70, abs=0.04) and cards["details"]["nominal"] == pytest.approx(
        0.9, abs=0.02
    )


def test_a_measure_is_stored_once_per_setting_and_its_command_makes_it_again(rows):
    command = ("measure", "Tic Tac Toe:line=3,skill=0.50", "--method", "random-vs-search", "--matches")
    rows(*command, 20)
    (row,) = rows(*command, 50, "--seed", 7)
    rows(*command, 20, "--agent", "uct:iterations=10")
    stored = rows("sql", "SELECT * EXCLUDE (measured_at) FROM measures ORDER BY setting")
    assert [(each["game"], each["setting"]) for each in stored] == [
        ("tic-tac-toe:skill=0.5", setting) for setting in ("", "uct:iterations=10")
    ]
    assert stored[0] == row == rows(*shlex.split(row["details"]["command"])[1:])[0]


def test_a_game_that_a_measure_does_not_fit_gets_a_reason(rows):
    _, poker = rows(
        "measure", "pasa", "kuhn-poker", "--method", "random-vs-search", "--agent", "alphabeta", "--matches", 4
    )
    assert poker["value"] is None and "hides information" in poker["details"]["reason"]


def test_selfplay_makes_a_pool_that_rates_stronger_engines_higher(rows):
    command = ("selfplay", "connect-four", "--players", 6, "--matches", 400)
    assert rows(*command, "--jobs", 1) == [{"pool": "selfplay/connect-four", "players": 6, "matches": 400}]
    played = rows("sql", "SELECT * EXCLUDE (arrival) FROM results ORDER BY ALL")
    ranked = [row["player"] for row in rows("rate", "selfplay/connect-four", "--system", "bradley-terry")]
    assert ranked[0].endswith(("#5", "#6")) and ranked[-1].endswith(("#1", "#2"))
    rows(*command, "--seed", 2)
    assert rows("sql", "SELECT count(*) AS n FROM matches") == [{"n": 400}]
    rows(*command, "--jobs", 3)
    assert rows("sql", "SELECT * EXCLUDE (arrival) FROM results ORDER BY ALL") == played


def test_selfplay_keeps_partners_together(rows):
    rows("selfplay", "whist", "--agent", "random", "--players", 8, "--matches", 10)
    teams = rows(
        "sql",
        "SELECT list(seat ORDER BY seat) AS seats, max(place) - min(place) AS gap FROM results GROUP BY match_id, team",
    )
    assert {(tuple(team["seats"]), team["gap"]) for team in teams} == {((1, 3), 0), ((2, 4), 0)}


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_measure_goes_on_to_the_same_result(cli, rows, db, stop):
    command = ("measure", "connect-four", "--method", "order", "--matches", 12_000, "--jobs", 1)
    expected, work = rows(*command, "--db", db.with_name("other.duckdb")), db.with_name(db.name + ".work")
    script = "from ratings.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", script, *map(str, command)], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(work.rglob("*.npz")):
            time.sleep(0.01)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert rows("sql", "FROM measures") == []
    resumed = cli(*command)
    assert "Going on from" in resumed.err and not work.exists()
    assert rows("sql", "SELECT * EXCLUDE (measured_at) FROM measures") == expected
