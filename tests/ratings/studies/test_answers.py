"""The study of a game that the user names: its answers come first, and nothing else is played for them."""

import re

import pytest

import ratings
from ratings.studies import plan, study_report
from reports.sections.forecast_words import on_balance
from simulate.experiments import experiment_names
from simulate.games import load_game
from simulate.play import series

GAME = "pig:target=6"


@pytest.fixture(autouse=True)
def without_drawing(monkeypatch):
    monkeypatch.setattr(study_report, "write_page", lambda out, data, progress: [out / "index.html"])


def methods_played():
    return set(ratings.sql("SELECT method FROM measures WHERE source = 'selfplay' AND method != 'chess-share'").method)


@pytest.mark.slow
def test_each_answer_is_told_before_the_next_is_played_and_none_is_played_twice(db, monkeypatch):
    told = []
    rows = ratings.study(GAME, effort=0.1, jobs=1, show=lambda text: told.append((text, methods_played())))
    (skill, played_first), (balance, played_next) = told
    assert played_first == {"forecast"} and played_next == methods_played() == {"forecast", "balance"}
    assert f"{skill} {balance}" == rows.attrs["summaries"][GAME] and "the game is solved" in balance

    monkeypatch.setattr(series.Series, "play", None)
    assert ratings.study(GAME, effort=0.1).attrs["summaries"] == rows.attrs["summaries"]


@pytest.mark.slow
def test_the_rows_of_a_sweep_are_reused(db, monkeypatch):
    ratings.sweep("pig", {"target": [6]}, method=["forecast", "balance"], jobs=1)
    monkeypatch.setattr(series.Series, "play", None)
    assert "first seat scores" in ratings.study(GAME).attrs["summaries"][GAME]


@pytest.mark.slow
def test_a_game_without_choices_is_still_told_to_be_one(cli):
    result = cli("study", "pasa", "--jobs", 1)
    assert "No choice bears on the result" in " ".join(result.out.split()) and result.err.startswith("Loading pasa\n")


def test_the_full_study_of_a_game_plays_the_other_methods_and_no_other_game():
    orders = plan.orders(full=True, own_games=[load_game(GAME)])
    assert {order.game for order in orders} == {GAME}
    assert {"balance"}.union(*(order.methods for order in orders)) == {*experiment_names(), "selfplay-spread"}


def test_the_advice_names_only_flags_of_the_study(db):
    rows = ratings.measure("connect-four", "balance", work=100_000)
    assert "--work" in rows["details"][0]["warnings"][0]
    assert re.findall(r"--\w+", on_balance(rows, "connect-four")) == ["--effort"]
