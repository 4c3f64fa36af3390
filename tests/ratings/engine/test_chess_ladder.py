"""The shipped games of chess: they are what today's engines play, and a database gets them without playing."""

import json

import numpy as np
import pytest

import ratings
from ratings.benchmark.assumptions import BY_SKILL
from ratings.benchmark.chess_players import Ladder
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.engine import chess_ladder
from ratings.engine.chess_ladder import LADDER, LADDER_MATCHES, ladder_pool, shipped_details, shipped_results
from ratings.store.database import writing
from ratings.store.recipes import PlayRecipe
from ratings.verdicts.reference import Reference, ladder_widths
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
def test_the_shipped_widths_are_those_that_would_be_worked_out(db):
    worked_out = {(anchor, SEED): width for anchor, width in ladder_widths(1).to_numpy()}
    assert Reference(db, None, Run(SEED)).engines.widths == pytest.approx(worked_out, rel=1e-4), RENEW


def test_the_shipped_widths_serve_no_other_seed_or_ladder(db, monkeypatch):
    monkeypatch.setattr(Ladder, "as_wide_as", lambda *arguments: "worked out")
    engines = Reference(db, None, Run(SEED)).engines
    assert engines.as_wide_as(BY_SKILL.anchor, Run(SEED)).width > 0
    assert engines.as_wide_as(BY_SKILL.anchor, Run(SEED + 1)) == "worked out"
    change_recipe(db, matches=2 * LADDER_MATCHES)
    assert Reference(db, None, Run(SEED)).engines.as_wide_as(BY_SKILL.anchor, Run(SEED)) == "worked out"
