"""A study leaves out what would say nothing, with the reason, and goes on."""

import pytest

import ratings
from ratings.common.run import Run
from ratings.studies import plan
from ratings.studies.columns import current_measures
from ratings.studies.orders import OrderRunner
from ratings.studies.plan import Order
from simulate.experiments import Budget
from simulate.play import series


def play(db, order):
    OrderRunner(db, Run(1, jobs=1)).carry_out(order)
    (row,) = current_measures(db).to_dict("records")
    return row


def test_a_figure_of_too_few_matches_is_blanked_until_a_larger_budget_narrows_it(db):
    row = play(db, Order("pig", ("order",), Budget(4, None, plan.PRECISION)))
    found = row["details"]["left_out"]
    assert row["value"] != row["value"] and "say anything" in row["details"]["reason"]
    assert found["high"] - found["low"] > 0.4 and "--matches 4" in row["details"]["command"]

    row = play(db, Order("pig", ("order",), Budget(200, None, plan.PRECISION)))
    assert 0 < row["high"] - row["low"] < 0.4 and "reason" not in row["details"]


@pytest.mark.parametrize("method", ["order", "selfplay-spread"])
def test_a_game_of_endless_playouts_is_not_played_by_them(db, method):
    row = play(db, Order("gin-rummy", (method,), plan.MAIN))
    assert (row["method"], row["n"]) == (method, 0) and "playouts are so long" in row["details"]["reason"]


def test_a_figure_that_the_user_paid_for_stays(db):
    (own,) = ratings.measure("pig", method="order", matches=6)["value"]
    assert play(db, Order("pig", ("order",), Budget(100, 1000)))["value"] == own


def test_a_match_that_alone_exceeds_the_cap_is_given_up(db, monkeypatch):
    """Played to its end, it would take minutes."""
    monkeypatch.setattr(series, "LEAST_PATIENCE", 0)
    (details,) = ratings.measure("gin-rummy", method="order", work=100_000)["details"]
    assert "one match takes more simulated moves than the cap" in details["reason"]


def test_the_reserve_goes_to_a_figure_that_it_can_save(db):
    saved = play(db, Order("pig", ("order",), Budget(1000, 2_000_000, plan.PRECISION)))
    assert saved["high"] - saved["low"] < 0.36 and saved["details"]["recipe"]["work"] == 8_000_000


@pytest.mark.parametrize(("method", "value"), [("cheater", 0.5), ("seed-effect", 0)])
def test_without_chance_a_measure_of_chance_needs_no_matches(db, method, value):
    row = play(db, Order("go", (method,), plan.WITHOUT_CHANCE[method]))
    assert (row["value"], row["low"], row["high"], row["n"]) == (value, value, value, 0)
