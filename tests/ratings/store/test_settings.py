"""Options that mean the same share a row, and every method that is named is run."""

import numpy as np
import pandas as pd
import pytest

import ratings
from benchmarks import synthetic
from ratings.store.recipes import respelled


@pytest.fixture(autouse=True)
def club(db):
    log = synthetic.pool(np.random.default_rng(0), 20, 30, 200)
    frame = {"player1": log.player[::2], "player2": log.player[1::2], "result": log.score[::2], "date": "2020-06-15"}
    ratings.ingest_file(pd.DataFrame(frame | {"match": range(log.matches)}), pool="club")


def settings():
    return list(ratings.sql("SELECT setting FROM measures ORDER BY 1")["setting"])


@pytest.mark.parametrize(
    ("setting", "spellings"),
    [
        ("k=32", [["--k", "32"], ["--k", "32.0"], ["--system", "elo:k=32"]]),
        ("", [["--k", "20"], ["--system", "ELO"], []]),
        ("since=2020", [["--since", "2020"], ["--since", "2020-01"], ["--since", "20200101"]]),
        ("until=2020-06", [["--until", "2020-06"], ["--until", "2020-06-30"]]),
    ],
)
def test_spellings_of_one_setting_share_a_row(rows, setting, spellings):
    values = {rows("spread", "club", "--method", "rating-sd", *flags)[0]["value"] for flags in spellings}
    assert settings() == [setting] and len(values) == 1


def test_a_setting_may_be_typed_in_any_spelling():
    ratings.spread("club", method="rating-sd", k=32)
    assert len(ratings.compare("rating-sd:system=elo:k=32.0")) == 1


def test_one_verdict_on_a_list_does_not_delete_another():
    players = pd.DataFrame({"player": [f"p{n}" for n in range(40)], "rating": range(1300, 1700, 10), "games": 50})
    ratings.ingest_file(players, pool="list")
    ratings.verdict("list", k=20, reference="club", jobs=1)
    ratings.verdict("list", reference="club", jobs=1)
    stored = ratings.sql("SELECT setting FROM measures WHERE method = 'chess-share' ORDER BY 1")
    assert list(stored["setting"]) == ["k=20,reference=club", "reference=club"]


@pytest.mark.parametrize("setting", ["uct", "uct:iterations=5,blunder=0.1", "skill=0.5,draws=half", "where=x IN (1,2)"])
def test_other_settings_keep_their_spelling(setting):
    assert respelled(setting) == setting


def test_every_method_given_is_run_with_the_options_that_it_takes(rows, cli):
    both = "--method", "persistence", "--method", "rating-sd"
    found = rows("spread", "club", *both, "--k", "32")
    assert [(row["method"], row["setting"]) for row in found] == [("persistence", ""), ("rating-sd", "k=32")]
    assert "--draws does not apply" in cli("spread", "club", *both, "--draws", "half").err
    played = rows("measure", "tic-tac-toe", "--method", "fairness", "--method", "branching", "--matches", 20)
    assert [row["method"] for row in played] == ["fairness", "branching"]


@pytest.mark.parametrize("arguments", [["nosuch"], ["agt2021", "--reference", "nosuch"]])
def test_a_refused_verdict_leaves_no_database(cli, tmp_path, arguments):
    assert cli("verdict", *arguments, "--db", "new.duckdb").code != 0
    assert not list(tmp_path.glob("new.*"))
