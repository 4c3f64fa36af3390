"""compare, report and study."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import stats

import ratings
from ratings.api import main_job
from ratings.defaults import PLAYERS
from ratings.store.database import writing
from reports.agreement import agreement

TABLE_5 = ("compare", "rating-sd@agt2021", "random-vs-search@agt2021")


@pytest.fixture(autouse=True)
def published(rows):
    rows("ingest")


def load_list(pool, game, values):
    frame = pd.DataFrame({"player": [f"p{index}" for index in range(len(values))], "rating": values})
    ratings.ingest_file(frame, pool=pool, game=game)
    ratings.spread(pool)


def test_table_5_of_the_study(cli, rows):
    ordering = rows(*TABLE_5, "--min-players", 2000)
    assert [row["game"] for row in ordering] == ["chess", "reversi", "kalah", "gomoku", "checkers", "backgammon"]
    assert [row["random-vs-search@agt2021 rank"] for row in ordering] == [1, 2, 3, 5, 4, 6]
    (pair,) = rows(*TABLE_5, "--min-players", 2000, "--agreement")
    assert (pair["n"], pair["spearman"], pair["kendall"]) == pytest.approx((6, 0.942857, 0.866667), abs=1e-6)
    assert pair["p_value"] == pytest.approx(12 / 720) and pair["low"] < pair["spearman"] < pair["high"]
    shown = cli(*TABLE_5, "--min-players", 2000)
    assert "0.943" in shown.out and "under 2,000 players" in shown.err


def test_go_spoils_it(rows):
    (pair,) = rows(*TABLE_5, "--agreement")
    assert (pair["n"], pair["spearman"]) == pytest.approx((7, 0.428571), abs=1e-6)


def test_the_two_published_spreads_agree_only_weakly(rows):
    (pair,) = rows("compare", "--agreement")
    assert pair["n"] == 23 and pair["spearman"] == pytest.approx(0.31, abs=0.005)
    assert pair["p_value"] == pytest.approx(0.15, abs=0.02)


def test_settings_games_and_aliases(rows):
    board = "tic-tac-toe:size=9,line=6"
    ordering = rows("compare", "cheater", "cheater:alphabeta", "--games", f"Royal Game of Ur,{board},chess")
    assert [(row["game"], row["cheater"], row["cheater:alphabeta"]) for row in ordering] == [
        *(("ur", 0.95, 1), ("chess", 0.525, 0.425), (board, 0.5, 0.475)),
    ]


def test_several_rows_for_a_game_are_refused_and_a_pool_settles_it(cli, rows):
    load_list("club", "chess", [1400, 1500, 1600])
    result = cli("compare", "rating-sd", "elo-fit")
    assert result.code == 2 and "rating-sd@agt2021" in result.err and "rating-sd@club" in result.err
    assert rows("compare", "rating-sd@club", "elo-fit")[0]["rating-sd@club"] == 100


def test_a_measure_of_a_pool_that_has_changed_is_left_out(cli):
    load_list("club", "chess", [1400, 1500, 1600])
    ratings.ingest_file(pd.DataFrame({"player": ["a", "b"], "rating": [1, 2]}), pool="club")
    result = cli("compare")
    assert "out of date. Renew it with: ratings spread club" in result.err and "@file" not in result.out


def test_a_measure_of_a_game_that_has_changed_is_left_out(cli, db):
    ratings.measure(["pasa", "tic-tac-die"], "order", matches=10)
    with writing(db) as con:
        con.execute("""UPDATE measures SET details = replace(details, '"game_version": ', '"game_version": 9')
            WHERE game = 'pasa'""")
    result = cli("compare", "order")
    assert "order of pasa, which is out of date" in result.err and "pasa" not in result.out


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["elo-fti"], 2, "Did you mean 'elo-fit'?"),
        (["elo-fit@shepherd"], 2, "Did you mean 'elo-fit@shepherd2026'?"),
        (["elo-fit", "--games", "chesss"], 2, "Did you mean 'chess'?"),
        (["elo-fit@"], 2, "not a column"),
        (["elo-fit", "--agreement"], 2, "two columns"),
        (["order"], 1, "not been measured"),
        (["elo-fit", "rating-sd", "--min-players", 10**6], 1, "no game is left"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(cli, arguments, code, message):
    result = cli("compare", *arguments)
    assert result.code == code and message in result.err


def test_agreement_with_ties_is_scipys_and_never_certain():
    values = pd.DataFrame({"a": [1, 2, 2, 4, 5, 6, np.nan], "b": [2, 1, 3, 3, 6, 5, 1], "c": range(7), "flat": 1})
    pairs = agreement(values).set_index(["left", "right"])
    assert pairs.loc[("a", "b"), "spearman"] == pytest.approx(stats.spearmanr(values["a"][:6], values["b"][:6])[0])
    assert np.isnan(pairs.loc[("a", "flat"), "spearman"])
    (perfect,) = agreement(pd.DataFrame({"a": range(5), "b": range(5)})).itertuples()
    assert perfect.low < 0.5 and perfect.high == pytest.approx(1) and perfect.p_value == pytest.approx(2 / 120)


def test_the_report_stands_alone_and_keeps_names_as_text(rows, tmp_path):
    load_list("<script>$x^$", "<b>$\\bad$", [1400, 1500, 1600, 1650, 1800])
    (row,) = rows("report", "--out", tmp_path / "new" / "folder")
    page = BeautifulSoup((tmp_path / "new" / "folder" / "index.html").read_text(), "html.parser")
    assert row["path"].endswith("index.html") and not page.select("script, td b")
    assert "<script>$x^$" in page.text and "<b>$\\bad$" in page.text
    assert len(page.select("img")) == 3
    assert all((tag.get("src") or tag["href"]).startswith("data:") for tag in page.select("[src], [href]"))


def test_the_study_takes_in_a_loaded_pool_and_reuses_its_measures(cli, rows, monkeypatch, tmp_path):
    """On three games and a smaller chess pool. `make wheel-check` runs it whole."""
    monkeypatch.setattr(main_job, "GAMES", ("tic-tac-toe", "connect-four", "pasa"))
    rows("selfplay", "chess", "--matches", 10 * PLAYERS)
    first = rows("study", "--out", "out")
    by_game = {row["game"]: row for row in first}
    assert by_game["connect-four"]["rating-sd@agt2021"] == 108.4
    assert by_game["connect-four"]["order@selfplay rank"] == 1 and by_game["pasa"]["order@selfplay"] == 0
    assert "Verdicts" in (tmp_path / "out" / "index.html").read_text()
    times = rows("sql", "SELECT max(measured_at) AS last FROM measures")
    assert rows("study") == first and rows("sql", "SELECT max(measured_at) AS last FROM measures") == times

    for pool, size in (("club", 9), ("league", 12)):
        frame = pd.DataFrame({"player": [f"p{index}" for index in range(size)], "rating": range(size)})
        ratings.ingest_file(frame, pool=pool, game="darts")
    again = cli("study", "--format", "csv")
    assert f"{np.std(range(12), ddof=1):.6f}"[:-1] in again.out and "takes the largest pool, league" in again.err
