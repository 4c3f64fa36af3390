"""The study, from the plan to the report."""

import re

import numpy as np
import pandas as pd
import pytest

import ratings
from ratings.studies import plan as study_plan
from ratings_data.catalogue import Family, measure_names
from simulate.experiments import experiment_names
from simulate.games import game_names, load_game
from simulate.play.population import wide_ladder
from tests.reports.made_up import HUMAN


@pytest.mark.slow
def test_the_study_takes_in_a_loaded_pool_and_reuses_its_measures(cli, rows, tmp_path):
    """With a smaller chess pool. `make wheel-check` runs it whole."""
    rows("selfplay", "chess", "--matches", 400, *(word for agent in wide_ladder() for word in ("--agent", agent.name)))
    result = cli("study", "--out", "out")
    lines = result.out.splitlines()
    assert len(result.err.splitlines()) <= 20 and max(map(len, lines)) <= 100 and lines[-1].endswith("out/index.html")
    assert re.split("  +", lines[0])[:5] == ["game", "people's spread", "forecast", "share of choice", "verdict"]
    table = {line.split()[0]: line for line in lines[2 : lines.index("")]}
    assert set(HUMAN) <= set(table) and [game for game in table if "*" not in table[game]] == list(
        study_plan.ON_THE_SPOT
    )
    assert "connect-four and kuhn-poker agree with the shipped table" in " ".join(lines)
    assert "Verdicts" in (tmp_path / "out" / "index.html").read_text()

    first = rows("study", "--out", "out")
    by_game = {row["game"]: row for row in first}
    assert by_game["connect-four"]["rating-sd@agt2021"] == 108.4 and by_game["connect-four"]["order@selfplay"] > 0.9
    assert "order@selfplay" in by_game["connect-four"]["shipped"]
    assert [by_game[game]["verdict"] for game in ("chess", "yahtzee")] == ["skill", "chance"]
    assert by_game["ur"]["verdict from"] == "rules" and table["tic-tac-toe"].endswith("undecided  a guess")
    times = rows("sql", "SELECT max(measured_at) AS last FROM measures")
    assert (
        rows("study", "--out", "out") == first and rows("sql", "SELECT max(measured_at) AS last FROM measures") == times
    )

    for pool, size in (("club", 9), ("league", 12)):
        frame = pd.DataFrame({"player": [f"p{index}" for index in range(size)], "rating": range(size)})
        ratings.ingest_file(frame, pool=pool, game="darts")
    again = cli("study", "--out", "out", "--format", "csv")
    assert f"{np.std(range(12), ddof=1):.6f}"[:-1] in again.out and "takes the largest pool, league" in again.err


def test_the_full_study_plans_every_method_for_every_game_and_the_published_rows():
    planned = [
        (order.game, method, order.agent or order.field)
        for order in study_plan.orders(full=True)
        for method in order.methods
    ]
    assert len(planned) == len(set(planned))
    assert {
        (game, method, None) for game in game_names() for method in [*experiment_names(), "selfplay-spread"]
    } <= set(planned)
    assert {("tic-tac-die:size=9,line=6", "cheater", "alphabeta"), ("agram:players=2", "order", None)} <= set(planned)


def test_every_game_of_the_full_study_loads():
    games = {order.game for order in study_plan.orders(full=True)}
    assert all(load_game(game).spec == game for game in games)
    assert {"briscola:players=4", "ludo:players=3"} <= games
    assert not {"briscola:players=3", "ludo:players=5", "no-thanks:players=2"} & games


@pytest.mark.slow
def test_the_full_study_runs_to_its_end_on_a_small_effort(rows, tmp_path):
    shown = {row["game"] for row in rows("study", "--full", "--effort", 0.0001, "--out", "out")}
    assert set(game_names()) <= shown

    played = pd.DataFrame(rows("sql", "SELECT game, method, details FROM measures WHERE source = 'selfplay'"))
    assert set(measure_names(Family.SELFPLAY)) | {"edge", "horizon", "half-chess"} <= set(played["method"])
    assert {order.game for order in study_plan.orders(full=True)} == set(played["game"])
    assert all("effort" in str(details) for details in played["details"])
    assert "small effort" in (tmp_path / "out" / "index.html").read_text()
