"""The shipped games of chess: they are what today's engines play, and a database gets them without playing."""

import json
from importlib import resources

import numpy as np
import pandas as pd
import pytest

import ratings
from ratings.benchmark.assumptions import BY_SKILL, TRUE_SKILLS
from ratings.benchmark.chess_players import Ladder
from ratings.benchmark.chess_share import curves
from ratings.benchmark.known_chess import CURVES_FILE, RUNGS_FILE, WIDTHS_FILE, write_known_chess
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.engine import chess_ladder
from ratings.engine.chess_ladder import LADDER, LADDER_MATCHES, ladder_pool, shipped_details, shipped_results
from ratings.store.database import writing
from ratings.store.recipes import PlayRecipe
from ratings.verdicts.reference import Reference
from simulate.experiments import Budget
from simulate.games import load_game
from simulate.play.population import players_for, season, wide_ladder
from simulate.play.series import PlayConditions

RENEW = "renew them with: python -m ratings.studies.ship chess --method half-chess --renew"


def change_recipe(db, **changes):
    details = shipped_details()
    details["recipe"] |= changes
    with writing(db) as con:
        con.execute("UPDATE pools SET details = ? WHERE pool = ?", [json.dumps(details), LADDER])


def test_they_were_played_by_todays_rules_and_engines():
    chess, agents = load_game("chess"), wide_ladder()
    players = players_for(chess, len(agents), LADDER_MATCHES)
    assert shipped_details()["recipe"] == PlayRecipe.of(chess, agents, SEED, Budget(LADDER_MATCHES), players).json(), (
        RENEW
    )


@pytest.mark.slow
def test_the_first_rounds_played_again_have_the_same_players_and_results():
    played = season(load_game("chess"), wide_ladder(), shipped_details()["players"], 96, PlayConditions(SEED, jobs=1))
    shipped = shipped_results().head(2 * 96)
    assert list(shipped["player"]) == list(np.array(played.players)[played.seating.ravel()]), RENEW
    assert list(shipped["score"]) == list(played.outcomes.payoffs.ravel()), RENEW


@pytest.mark.parametrize("effort", [0.01, 1])
def test_a_database_gets_them_all_once_whatever_the_seed(db, monkeypatch, effort):
    monkeypatch.delattr(chess_ladder, "_play")
    pool = ladder_pool(db, Run(7, effort=effort))
    stored = ratings.sql("SELECT seat, player, place, score FROM results ORDER BY match_id::INTEGER, seat")
    assert len(stored) == 2 * LADDER_MATCHES
    assert stored.to_numpy().tolist() == shipped_results().drop(columns="match").to_numpy().tolist()
    assert chess_ladder.is_standard_ladder(pool) and ladder_pool(db, Run(8)) == pool


@pytest.mark.parametrize("change", [{"game_version": 0}, {"agents": {"random": "1"}}, {"matches": 200}])
def test_a_ladder_that_is_old_or_short_is_replaced(db, change):
    old = ladder_pool(db, Run(1))
    change_recipe(db, **change)
    new = ladder_pool(db, Run(1))
    assert new.details == shipped_details() and new.revision > old.revision


def test_a_greater_effort_plays_a_longer_ladder_which_is_kept(db, monkeypatch):
    monkeypatch.setattr(chess_ladder, "_play", lambda db, matches, run: matches)
    assert ladder_pool(db, Run(1, effort=2)) == 2 * LADDER_MATCHES
    ladder_pool(db, Run(1))
    change_recipe(db, matches=2 * LADDER_MATCHES)
    longer = ladder_pool(db, Run(1))
    assert not chess_ladder.is_standard_ladder(longer) and ladder_pool(db, Run(1, effort=2)) == longer


@pytest.mark.slow
def test_the_shipped_rungs_widths_and_curves_are_those_that_would_be_worked_out(db, tmp_path):
    write_known_chess(Reference(db, None, Run(SEED)).fitted_engines(), tmp_path, 1)
    for name in (RUNGS_FILE, WIDTHS_FILE, CURVES_FILE):
        shipped = pd.read_csv(resources.files("ratings_data") / name)
        pd.testing.assert_frame_equal(shipped, pd.read_csv(tmp_path / name), rtol=1e-4, obj=f"{name}: {RENEW}")


def test_what_is_shipped_is_read_as_it_is_worked_out_and_a_curve_serves_no_other_seed(db, monkeypatch):
    chess = Reference(db, None, Run(SEED))
    engines, fitted = chess.engines, chess.fitted_engines()
    assert engines.ladder.heights == pytest.approx(fitted.ladder.heights, rel=1e-4), RENEW
    assert engines.ladder.wins == pytest.approx(fitted.ladder.wins, rel=1e-4), RENEW
    (played,) = curves(fitted, [TRUE_SKILLS], Run(SEED))
    monkeypatch.setattr("ratings.benchmark.chess_share._curve", lambda *arguments: "played")
    (shipped,) = curves(engines, [TRUE_SKILLS], Run(SEED))
    assert np.array(shipped.curve) == pytest.approx(np.array(played.curve), rel=1e-4), RENEW
    assert shipped[1:] == pytest.approx(played[1:], rel=1e-4), RENEW
    assert curves(engines, [TRUE_SKILLS], Run(SEED + 1)) == ["played"]


def test_the_shipped_widths_serve_no_other_seed_or_ladder(db, monkeypatch):
    monkeypatch.setattr(Ladder, "as_wide_as", lambda *arguments: "worked out")
    engines = Reference(db, None, Run(SEED)).engines
    assert engines.as_wide_as(BY_SKILL.anchor, Run(SEED)).width > 0
    assert engines.as_wide_as(BY_SKILL.anchor, Run(SEED + 1)) == "worked out"
    change_recipe(db, matches=2 * LADDER_MATCHES)
    assert Reference(db, None, Run(SEED)).engines.as_wide_as(BY_SKILL.anchor, Run(SEED)) == "worked out"
