"""The shipped table: it is what today's code plays, one command writes it, and it never passes for rows played here."""

import csv
import json

import numpy as np
import pytest

import ratings
from ratings.common.run import Run
from ratings.loading import shipped
from ratings.store.measures import Measure, measure_frame
from ratings.store.recipes import why_stale
from ratings.studies import plan as study_plan
from ratings.studies import ship
from ratings.studies.columns import current_measures
from ratings.studies.leaving_out import says_nothing
from reports.ranking.shipped import played_again
from simulate.games import game_names
from tests.reports.made_up import row, store

RENEW = "renew it with: python -m ratings.studies.ship"
SAMPLE = [*ship.chosen(["tic-tac-toe"], []), *study_plan.from_rules("kuhn-poker")]
ROWS = {found.key: found for found in shipped.shipped_measures()}


def test_it_has_the_planned_games_by_todays_rules_and_agents():
    assert {key: why for key, found in ROWS.items() if (why := why_stale(found, {}))} == {}, RENEW
    planned = study_plan.to_ship()
    assert {ship.shipped_name(order.game) for order in planned} <= {key.game for key in ROWS}, RENEW
    shares = {ship.shipped_name(order.game) for order in planned if "choice-share" in order.methods}
    assert set(game_names()) <= shares <= {key.game for key in ROWS if key.method == "choice-share"}, RENEW


@pytest.mark.parametrize("order", SAMPLE, ids=lambda order: f"{order.game}-{order.methods[0]}")
@pytest.mark.slow
def test_a_sample_played_again_gives_its_rows(order, db):
    again = shipped.from_table(csv.DictReader(shipped.as_table(ship.played(order, db, Run(1))).splitlines()))
    assert {found.key.method for found in again} == set(order.methods)
    for key, estimate in again:
        found, expected = (np.array(figures[:4], float) for figures in (estimate, ROWS[key].estimate))
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-6, nan_ok=True), f"{RENEW} --renew"
        assert estimate.details.keys() == ROWS[key].estimate.details.keys(), f"{RENEW} --renew"


@pytest.mark.slow
def test_the_command_adds_and_renews_only_what_it_must(tmp_path):
    table = tmp_path / "table.csv"

    def values():
        return {record["method"]: record["value"] for record in csv.DictReader(table.open())}

    ship.ship(["pasa"], ["order", "fairness", "latent"], table=table)  # planned, unplanned, and of the game's pool
    true = values()
    assert set(true) == {"order", "fairness", "latent"} and true["order"] == "0.0"
    spoilt = [
        found._replace(estimate=found.estimate._replace(value=7.0))
        for found in shipped.from_table(csv.DictReader(table.open()))
    ]
    spoilt[0].estimate.details["recipe"]["game_version"] = -1
    table.write_text(shipped.as_table(spoilt))
    ship.ship(["pasa"], ["order", "fairness", "latent"], table=table)
    assert values() == {"fairness": true["fairness"], "latent": "7.0", "order": "7.0"}
    ship.ship(["pasa"], ["order"], renew=True, table=table)
    assert values() == true | {"latent": "7.0"}


def test_loading_replaces_an_older_releases_rows(db):
    old = [row(game, "order", 0.123) for game in ("ur", "gone")]
    store(db, [found._replace(key=found.key._replace(source="shipped")) for found in old] + old)
    shipped.load_shipped(db)
    measures = current_measures(db)
    assert list(measures.query("value == 0.123")["source"]) == ["selfplay"] * 2 and len(measures) == len(ROWS) + 2


def test_rows_played_here_come_first_and_the_others_are_labelled(cli, db):
    ratings.ingest()
    table_5 = ratings.compare(["rating-sd", "random-vs-search"])
    shipped.load_shipped(db)
    store(db, [row("ur", "order", 0.123, 0.01)])
    found = json.loads(cli("compare", "order", "order@selfplay", "order@shipped", "--format", "json").out)
    ur, chess = (next(one for one in found if one["game"] == game) for game in ("ur", "chess"))
    assert ur["order"] == ur["order@selfplay"] == 0.123 != ur["order@shipped"] and ur["shipped"] == "order@shipped"
    assert chess["shipped"] == "order; order@selfplay; order@shipped"
    lines = cli("compare", "order").out.splitlines()
    assert [line.split()[0] for line in lines[2:-1] if not line.endswith("*")] == ["ur"] and "shipped table" in lines[
        -1
    ]
    assert ratings.compare(["rating-sd", "random-vs-search"]).equals(table_5)


def test_a_row_played_again_is_held_to_its_error_of_sampling():
    def both(game, here, reach, **details):
        key, estimate = row(game, "order", 10, reach, **details)
        return [row(game, "order", here, reach), Measure(key._replace(source="shipped"), estimate)]

    rows = [*both("near", 11, 1), *both("far", 13, 1), *both("exact", 10, 0), row("alone", "order", 1)]
    rows += both("narrow", 15, 4, measured_low=9.5, measured_high=10.5)
    found = played_again(measure_frame(rows)).set_index("game")["intervals"].to_dict()
    assert found == {"near": "overlap", "far": "differ", "exact": "overlap", "narrow": "differ"}


def test_weights_of_your_own_leave_the_shipped_rows_current(monkeypatch):
    monkeypatch.setattr("simulate.learning.weights.digests", lambda *arguments: ["another"])
    (by_td,) = [found for key, found in ROWS.items() if key[:4] == ("ur", None, "borm", "")]
    assert why_stale(by_td, {}) is None
    assert why_stale(by_td._replace(key=by_td.key._replace(source="selfplay")), {}) == "the agent td"


def test_no_figure_of_the_full_study_is_shipped_whose_interval_says_nothing():
    orders = {(order.game, method): order for order in study_plan.orders(full=True) for method in order.methods}
    planned = [key for key in ROWS if (key.game, key.method) in orders and not key.setting]
    assert len(planned) > 1000
    assert [key for key in planned if says_nothing(ROWS[key], orders[key.game, key.method])] == []
