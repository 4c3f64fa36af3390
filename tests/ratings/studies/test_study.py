"""The study, from the plan to the report."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import ratings
from ratings.common.run import Run
from ratings.methods import Method
from ratings.results.pool_measure import PoolMeasure
from ratings.store.database import writing
from ratings.store.matches import Selection
from ratings.store.measures import Measure
from ratings.store.pools import Pool
from ratings.studies import plan as study_plan
from ratings.studies import study_report
from ratings.studies.orders import OrderRunner
from ratings.verdicts import half_chess
from ratings_data.catalogue import Family, measure_names
from simulate.estimates import Estimate
from simulate.experiments import experiment_names
from simulate.forecast.reference import reference_games
from simulate.games import game_names, load_game
from simulate.play.population import wide_ladder
from tests.reports.made_up import HUMAN, load_matches


@pytest.mark.slow
def test_the_study_takes_in_a_loaded_pool_and_reuses_its_measures(cli, rows, db, tmp_path):
    """With a smaller chess pool. `make install-check` runs it whole."""
    rows("selfplay", "chess", "--matches", 400, *(word for agent in wide_ladder() for word in ("--agent", agent.name)))
    result = cli("study", "--out", "out")
    lines = result.out.splitlines()
    assert len(result.err.splitlines()) <= 20 and max(map(len, lines)) <= 100 and lines[-1].endswith("out/index.html")
    assert re.split("  +", lines[0]) == ["game", "chess share", "verdict", "forecast", "evidence"]
    table = {line.split()[0]: line for line in lines[2 : lines.index("")]}
    assert set(HUMAN) <= set(table) and "*" in table["chess"] and "*" not in table["connect-four"]
    assert "connect-four and kuhn-poker agree with the shipped table" in " ".join(lines)
    assert len([path for path in (tmp_path / "out").rglob("*") if path.is_file()]) <= 150

    first = rows("study", "--out", "out")
    by_game = {row["game"]: row for row in first}
    assert by_game["connect-four"]["rating-sd@agt2021"] == 108.4 and by_game["connect-four"]["order@selfplay"] > 0.9
    assert "order@selfplay" in by_game["connect-four"]["shipped"]
    times = rows("sql", "SELECT max(measured_at) AS last FROM measures")
    assert (
        rows("study", "--out", "out") == first and rows("sql", "SELECT max(measured_at) AS last FROM measures") == times
    )

    load_matches(db, "club", "backgammon")
    (club,) = [row for row in rows("study", "--out", "out") if row["pool"] == "club"]
    assert (club["evidence"], club["verdict from"], club["people"]) == ("matches", "pool club", club["spread"])
    assert club["forecast"] == by_game["backgammon"]["forecast"]


@pytest.fixture
def without_playing(monkeypatch):
    """Make the study take everything from the shipped table, and draw nothing."""
    monkeypatch.setattr(study_plan, "orders", lambda *arguments: [])
    monkeypatch.setattr(study_report, "write_page", lambda out, data, progress: [out / "index.html"])


@pytest.mark.slow
@pytest.mark.usefixtures("without_playing")
def test_the_study_has_the_rows_of_the_view_and_each_known_games_fair_forecast(db):
    study = ratings.study().dropna(subset="verdict")
    view = ratings.sql("FROM ranking")
    for column in ("game", "pool", "evidence", "chess_share", "low", "high", "verdict", "forecast", "forecast_share"):
        assert study[column].dropna().to_list() == view[column].dropna().to_list()
    assert study["chess_share"].dropna().is_monotonic_decreasing and list(study["game"][:2]) == ["tumbleweed", "go"]

    published = study[study["evidence"] == "published"].set_index("game")
    fitted_to = published["forecast"].drop("spades")  # its figure is on another scale
    assert fitted_to.to_dict() == {game.game: game.forecast for game in reference_games()}
    assert published["forecast_share"].notna().all()
    with_share = study.dropna(subset="chess_share").set_index("game")
    assert with_share.index.is_unique
    assert list(with_share["verdict"][["chess", "yahtzee"]]) == ["skill", "chance"]
    assert list(with_share["verdict from"][["hearts", "hearts:target=0", "ur"]]) == ["people", "rules", "rules"]
    assert ratings.sql("FROM measures WHERE method = 'chess-share' AND source = 'agt2021'").empty


@pytest.mark.slow
@pytest.mark.usefixtures("without_playing")
def test_a_game_without_a_share_has_an_empty_cell_and_the_reason(cli):
    table, notes = cli("study").out.split("\n\n")
    assert re.search(r"\ntic-tac-toe +undecided +rules\n", table + "\n")
    assert re.search(r"No share for .*tic-tac-toe.*unlike the known ones", " ".join(notes.split()))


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
def test_the_full_study_runs_to_its_end_on_a_small_effort(cli, rows, tmp_path):
    result = cli("study", "--full", "--effort", 0.000001, "--out", "out", "--format", "json")
    assert result.code == 0 and set(game_names()) <= {row["game"] for row in json.loads(result.out)}
    too_long = set(re.search("too small for one match between searches in (.*)", result.err)[1].split(", "))

    played = pd.DataFrame(rows("sql", "SELECT game, method, details FROM measures WHERE source = 'selfplay'"))
    assert set(measure_names(Family.SELFPLAY)) | {"edge", "horizon", "half-chess"} <= set(played["method"])
    assert {order.game for order in study_plan.orders(full=True)} == set(played["game"]) | too_long
    is_marked = played["details"].map(lambda details: "effort" in str(details))
    assert set(played["method"][~is_marked]) == {"half-chess"}  # it rests on the shipped games, at any effort
    assert "small effort" in (tmp_path / "out" / "index.html").read_text()


@pytest.mark.slow
@pytest.mark.usefixtures("without_playing")
def test_a_forecast_by_rules_that_have_changed_leaves_the_ranking(db):
    assert ratings.study().set_index("game")["chess_share"]["ur"] > 0
    with writing(db) as con:
        con.execute("""UPDATE measures SET details = replace(details, '"game_version": ', '"game_version": 9')
            WHERE game = 'ur'""")
    assert "ur" in set(ratings.sql("FROM ranking")["game"])
    assert "ur" not in set(study_report.write_report(Path("out"), db).data.ranking["game"])


def test_a_lists_usual_spread_has_the_default_setting_which_alone_is_ranked():
    pool = Pool("ladder", "go", "file", "ratings", 1, {})
    assert PoolMeasure(pool, Method("latent"), Selection(), 1).key.setting == ""


def test_the_default_study_plays_half_chess_for_another_source_only_to_renew_its_row(db, monkeypatch):
    def simulated(source, reference, run):
        sources.append(source)
        return Measure(half_chess.key_of(source), Estimate(80, 70, 90, 3, {"recipe": {}}))

    monkeypatch.setattr(half_chess, "half_chess", simulated)
    by_default = study_plan.orders(full=False)[-1]
    expected = [["shepherd2026"], ["agt2021", "shepherd2026"], ["agt2021", "shepherd2026"]]
    for order, played in zip([by_default, study_plan.BENCHMARK, by_default], expected, strict=True):
        sources = []
        OrderRunner(db, Run(1)).carry_out(order)
        assert sources == played
