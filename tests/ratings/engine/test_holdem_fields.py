"""The answer on hold'em: fields of engines, their horizons, and the report's section."""

import shlex
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import ratings
from ratings.common.run import Run
from ratings.engine.selfplay_pools import Field
from ratings.loading import shipped
from ratings.studies import plan as study_plan
from ratings.studies import ship
from ratings.studies.columns import current_measures
from reports.sections import holdem
from simulate.experiments import Budget

UNTRAINED = Field("untrained", ("random", "always-raise"), 20)
ORDER = study_plan.Order("holdem", ("horizon",), Budget(4000), field=UNTRAINED)


def section(db):
    return holdem.section(SimpleNamespace(measures=current_measures(db)))


def test_a_fields_row_has_its_engines_and_a_command_that_gives_it_again(db, rows):
    ((key, found),) = ship.played(ORDER, db, Run(1, 1))
    query = """SELECT split_part(player, '#', 1) AS agent, count(*) AS matches, avg(amount) AS win_rate
        FROM results GROUP BY ALL ORDER BY win_rate DESC"""
    engines = pd.DataFrame(found.details["engines"])[["agent", "matches", "win_rate"]]
    pd.testing.assert_frame_equal(engines, pd.DataFrame(rows("sql", query)))
    assert key.setting == "agents=untrained" and found.low < found.value < found.high
    _, (again,) = (rows(*shlex.split(step)[1:]) for step in found.details["command"].split(" && "))
    assert again["value"] == pytest.approx(found.value)
    horizons = next(part for part in section(db).parts if not isinstance(part, str)).frame
    assert set(horizons["field"]) == {"untrained", "selfplay/holdem"}


def test_each_shipped_edge_is_the_spread_of_its_engines_win_rates():
    edges = {key.setting: found for key, found in shipped.shipped_measures() if key[:3] == ("holdem", None, "edge")}
    assert set(edges) == {order.field.setting for order in study_plan.holdem_fields()}
    for found in edges.values():
        assert found.value == pytest.approx(np.std([one["win_rate"] for one in found.details["engines"]]), rel=0.1)


def test_the_report_answers_from_the_shipped_table_in_big_blinds(db):
    ratings.ingest()
    assert not section(db).parts
    shipped.load_shipped(db)
    found = section(db)
    horizons, engines, _ = (part.frame for part in found.parts if not isinstance(part, str))
    stored = current_measures(db).query("method == 'edge' and setting == 'agents=mixed'").iloc[0]
    assert list(horizons["horizon"]) == pytest.approx(list((horizons["noise"] / horizons["edge"]) ** 2), rel=1e-4)
    assert horizons["edge"].iloc[0] == stored["value"] / 2
    assert engines["win rate"].iloc[0] == stored["details"]["engines"][0]["win_rate"] / 2
    assert f"about {round(horizons['horizon'].min(), -1):.0f} hands" in found.answers[0]


def test_equal_engines_get_no_number_of_hands(db):
    ship.played(ORDER._replace(field=UNTRAINED._replace(agents=("always-call",))), db, Run(2, 1))
    (answer,) = section(db).answers
    assert answer.startswith("No skill shows") or "or more" in answer
