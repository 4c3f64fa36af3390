"""A study on a small effort: its figures neither pass for full ones, nor replace better ones."""

import pytest

import ratings
from ratings.common.run import Run
from ratings.engine.selfplay_pools import Field
from ratings.loading.shipped import load_shipped
from ratings.studies import plan
from ratings.studies.columns import current_measures
from ratings.studies.orders import OrderRunner
from ratings.studies.plan import Order
from simulate.experiments import NO_LIMIT, Budget

ORDERS = [
    Order("pasa", ("order",), Budget(200)),
    Order("pasa", ("selfplay-spread",), Budget(200)),
    Order("pasa", ("horizon",), Budget(200), field=Field("equals", ("random",), 8)),
]
EACH_KIND_OF_ORDER = pytest.mark.parametrize("order", ORDERS, ids=lambda order: order.methods[0])


def play(db, order, effort, seed=1):
    """Carry out an order as a study would, and return the one row that has been played here."""
    order = order._replace(budget=plan.scaled(order.budget, effort))
    OrderRunner(db, Run(seed, jobs=1, effort=effort)).carry_out(order)
    (row,) = current_measures(db).query("source == 'selfplay'").to_dict("records")
    return row


def test_a_budget_is_scaled_in_each_of_its_limits():
    assert plan.scaled(Budget(2000, 10**8), 0.1) == Budget(200, 10**7)
    assert plan.scaled(Budget(NO_LIMIT, 10**8, 0.03), 0.25) == Budget(NO_LIMIT, 25_000_000, 0.06)
    assert plan.scaled(Budget(2000, 10), 1e-6) == Budget(plan.FEWEST_MATCHES, 1)


def test_the_plan_is_the_same_on_any_effort_and_every_budget_shrinks():
    for usual, small in zip(plan.orders(full=True), plan.orders(full=True, effort=0.1), strict=True):
        assert (small.game, small.methods, small.agent) == (usual.game, usual.methods, usual.agent)
        assert small.budget.matches in (max(usual.budget.matches / 10, plan.FEWEST_MATCHES), NO_LIMIT)
        assert small.budget.work == (usual.budget.work and pytest.approx(usual.budget.work / 10))
    assert plan.holdem_fields(0.1)[0].field.agents[-1] == "cfr:iterations=100000"


@EACH_KIND_OF_ORDER
def test_a_rough_row_says_so_and_is_played_again_on_the_usual_budget(db, order):
    rough = play(db, order, 0.25)
    assert rough["details"]["effort"] == 0.25 and "small effort" in rough["details"]["warnings"][-1]
    full = play(db, order, 1)
    assert "effort" not in full["details"] and "--matches 200" in full["details"]["command"]


@EACH_KIND_OF_ORDER
@pytest.mark.parametrize("first_effort", [1, 0.5])
def test_a_rough_row_never_replaces_a_better_one(db, order, first_effort):
    better = play(db, order, first_effort)
    assert play(db, order, 0.25, seed=2)["details"] == better["details"]


def test_a_tiny_effort_shortens_the_search_and_keeps_the_usual_setting(db):
    order = Order("tic-tac-toe", ("dilution",), Budget(200))
    rough = play(db, order, 0.001)
    assert rough["setting"] == "" and "--agent uct:iterations=20 " in rough["details"]["command"]
    assert "--agent uct:iterations=200 " in play(db, order, 0.1)["details"]["command"]


@pytest.mark.slow
def test_a_game_too_long_for_the_effort_is_left_out_and_named(db):
    runner = OrderRunner(db, Run(1, jobs=1, effort=0.001))
    for game in ("gin-rummy", "pasa"):
        runner.carry_out(Order(game, ("order",), plan.scaled(plan.OTHER, 0.001)))
    assert runner.too_long == {"gin-rummy"} and list(current_measures(db)["game"]) == ["pasa"]


def test_a_shipped_row_comes_before_a_rough_one(db):
    load_shipped(db)
    play(db, ORDERS[0], 0.25)
    assert ratings.compare("order", games="pasa")["shipped"][0] == "order"
    play(db, ORDERS[0], 1)
    assert "shipped" not in ratings.compare("order", games="pasa")


@pytest.mark.slow
def test_a_network_trains_briefly_and_is_not_kept(db, tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path / "weights"))
    OrderRunner(db, Run(1, jobs=1, effort=0.001)).carry_out(Order("ur", ("borm",), Budget(4)))
    assert set(current_measures(db)["setting"]) == {"td:matches=120", "td:matches=120,beginner=one-ply"}
    assert not list(tmp_path.glob("weights/*"))


@pytest.mark.parametrize("effort", [0, -1, "nan", 1000])
def test_an_effort_out_of_range_is_refused(cli, effort):
    result = cli("study", f"--effort={effort}")
    assert result.code == 2 and "--effort must be" in result.err
