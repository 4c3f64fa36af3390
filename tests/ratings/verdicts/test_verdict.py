"""Verdicts against x%-chess."""

import shutil

import numpy as np
import pandas as pd
import pytest

import ratings
from benchmarks import synthetic
from ratings.benchmark.chess_players import FittedChess, Ladder
from ratings.benchmark.diluted_chess import Activity, Schedule, pairing_correlation
from ratings.common.run import Run
from ratings.methods import Method


@pytest.fixture
def store(tmp_path):
    return lambda pool, log: ratings.ingest_file(synthetic.write_duels(tmp_path / f"{pool}.csv", log), pool=pool)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    path = tmp_path_factory.mktemp("engines") / "engines.duckdb"
    ratings.selfplay("chess", matches=600, db=path)
    return path


@pytest.fixture
def engines(played, db):
    shutil.copy(played, db)


@pytest.mark.parametrize(
    ("method", "reference"),
    [("latent", synthetic.matchmade_pool), ("elo-fit", synthetic.pool), ("rating-sd", synthetic.pool)],
)
@pytest.mark.slow
def test_diluted_games_get_their_share_back_with_fewer_games_than_the_reference(rows, store, method, reference):
    rng = np.random.default_rng(0)
    store("chess", reference(rng, 1000, 100, 250))
    for name, skill in (("low", 0.3), ("high", 0.75)):
        store(name, synthetic.pool(rng, 2000, 25, 250, skill=skill))
    low, high = rows("verdict", "low", "high", "--reference", "chess", "--method", method)
    assert (low["verdict"], high["verdict"]) == ("chance", "skill")
    assert (low["chess_share"], high["chess_share"]) == pytest.approx((0.3, 0.75), abs=0.06)
    assert low["floor"] < low["value"] < low["half_chess"] < high["value"]


def test_the_ends_of_the_scale_and_the_middle(rows, store):
    rng = np.random.default_rng(1)
    for name, spread, skill in (("chess", 200, 1), ("coin", 0, 1), ("half", 200, 0.5), ("deep", 500, 1)):
        store(name, synthetic.pool(rng, 150, 60, spread, skill=skill))
    coin, half, deep = rows("verdict", "coin", "half", "deep", "--reference", "chess")
    assert (coin["verdict"], coin["low"]) == ("chance", 0) and half["verdict"] == "undecided"
    assert (deep["chess_share"], deep["wider_than_chess"]) == (1, True) and deep["low"] < 1
    (row,) = rows("spread", "half", "--method", "chess-share", "--reference", "chess")
    assert (row["value"], row["setting"]) == (half["chess_share"], "reference=chess")


def test_pools_without_a_spread(cli, rows, store):
    rng = np.random.default_rng(2)
    store("chess", synthetic.pool(rng, 100, 60, 200))
    store("ordered", synthetic.deterministic_pool(rng, 30, 40, 1))
    ratings.ingest_file(pd.DataFrame({"winner": ["a"], "loser": ["b"]}), pool="single")
    ordered, single = rows("verdict", "ordered", "single", "--reference", "chess")
    assert (ordered["value"], ordered["verdict"]) == (None, "skill")
    assert (single["chess_share"], single["verdict"]) == (None, "undecided")
    refused = cli("verdict", "chess", "--reference", "single")
    assert refused.code == 1 and "cannot be the reference" in refused.err


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
def test_x_chess_copies_activity_and_pairing(correlation):
    rng = np.random.default_rng(0)
    like = synthetic.pool(rng, 600, 60, 0, uneven=True).among_regulars(1)
    log = Schedule(Activity(like.player, correlation), rng).play(FittedChess(rng.normal(0, 1.4, 5000), 0.5, 0))(1)
    assert log.matches > 0.98 * like.matches and np.corrcoef(log.games(), like.games())[0, 1] > 0.99
    assert pairing_correlation(log) == pytest.approx(correlation, abs=0.12)


def test_a_ladder_recovers_its_rungs_and_their_rates():
    heights, rungs = np.array([300.0, -300, 0]), np.arange(60) % 3
    log = synthetic.pool(np.random.default_rng(0), 60, 400, 0, skills=heights[rungs], threshold=100)
    ladder = Ladder.of(log, rungs)
    assert ladder.heights == pytest.approx([-300, 0, 300], abs=15)
    win, loss = ladder.chances(np.array([2.0]), np.array([1.0]))
    assert (win[0], loss[0]) == pytest.approx((1 / (1 + 10**-0.5), 1 / 11), abs=0.025)


@pytest.mark.slow
def test_all_published_games_are_placed(cli, rows, engines):
    verdicts = {(row["pool"], row["game"]): row for row in rows("verdict")}
    spades = verdicts.pop(("shepherd2026", "spades"))
    assert (spades["chess_share"], spades["verdict"]) == (None, "undecided") and "partners" in spades["cautions"][0]
    placed = [row for (source, _), row in verdicts.items() if source == "shepherd2026"]
    assert len(placed) == 62 and all(row["low"] < row["high"] and row["evidence"] == "published" for row in placed)
    assert verdicts["shepherd2026", "chess"]["chess_share"] > 0.97
    assert "100 games each (50 to 400" in verdicts["shepherd2026", "chess"]["assumed"]
    assert verdicts["shepherd2026", "chess"]["half_chess"] == pytest.approx(0.37 * 248.9, rel=0.15)
    assert [verdicts["shepherd2026", game]["verdict"] for game in ("quarto", "backgammon")] == ["skill", "chance"]
    for game in ("senet", "gopher"):  # one is above the line and one below, but only by how long people played
        assert (
            verdicts["agt2021", game]["chess_share"] is None and "how long" in verdicts["agt2021", game]["cautions"][0]
        )
    assert verdicts["shepherd2026", "chess"]["horizon"] < 6 < 30 < verdicts["shepherd2026", "backgammon"]["horizon"]
    assert "published table" in cli("verdict", "agt2021", "--method", "latent").err


@pytest.mark.slow
def test_a_list_is_judged_by_the_rules_that_made_it(cli, engines):
    log = synthetic.pool(np.random.default_rng(0), 1000, 40, 250, skill=0.75)
    frame = pd.DataFrame({"player1": log.player[::2], "player2": log.player[1::2], "result": log.score[::2]})
    ratings.ingest_file(frame, pool="matches")
    ratings.ingest_file(ratings.rate("matches"), pool="plain")
    ratings.ingest_file(ratings.rate("matches", system="bga")[["player", "rating"]].round(), pool="arena")
    plain, arena = ratings.verdict(["plain", "arena"], method="rating-sd").itertuples()
    assert plain.chess_share == pytest.approx(0.72, abs=0.08) and "Elo with K = 20, as active as" in plain.assumed
    assert "Board Game Arena's rules" in arena.assumed


def test_a_leaderboard_gets_no_verdict(rows, store):
    rng = np.random.default_rng(0)
    store("chess", synthetic.pool(rng, 100, 60, 200))
    best = np.sort(rng.normal(1500, 250, 50_000))[-100:]
    ratings.ingest_file(pd.DataFrame({"player": range(100), "rating": best}), pool="top")
    (row,) = rows("verdict", "top", "--reference", "chess")
    assert (row["chess_share"], row["verdict"]) == (None, "undecided")


def test_a_ladder_too_short_for_human_chess_is_refused(cli):
    ratings.selfplay("chess", agents=["random", "random:blunder=0.5"], players=4, matches=40)
    result = cli("verdict", "shepherd2026")
    assert result.code == 1 and "too few to stand for human chess" in result.err


def test_simulated_chess_reads_the_same_by_drifting_as_by_latent():
    rng = np.random.default_rng(0)
    log = Schedule(Activity.of_games(np.full(400, 30)), rng).play(FittedChess(rng.normal(0, 1.4, 5000), 0.5, 0))(0.5)
    dated = log._replace(day=np.linspace(0, 1000, log.matches))
    drifting, latent = (Method(name)(dated, Run(1, interval=False)).value for name in ("drifting", "latent"))
    assert drifting == pytest.approx(latent, rel=0.01)
