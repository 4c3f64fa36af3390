"""The command `sweep`: variants of a game on shared dice, their differences, and the reuse of stored rows."""

import shlex
from types import SimpleNamespace

import pandas as pd
import pytest

import ratings
from ratings.studies.study_report import write_report
from simulate import specs
from simulate.experiments import _strong_play
from simulate.play import series, td_trial

QUICK = ("--method", "balance", "--agent", "random", "--matches", 400)
GAME = """
from ratings.kit import BODY, CHANCE, OVER, TURN, Game, award, new_state

def legal(state, moves):
    for face in range(6):
        moves[face] = face + 1
    return 6

def apply(state, move):
    state[BODY] += move
    state[TURN] = OVER

def payoffs(state, out):
    award(out, 2 * state[BODY] - 7)

def build(n=0):
    start = new_state(BODY + 1, CHANCE)
    start[BODY] = n
    return Game(start=start, width=6, chance=True, legal=legal, apply=apply, payoffs=payoffs)
"""


@pytest.fixture
def played(monkeypatch):
    """The games of the batches that are played."""
    games, play = [], series.Series.play
    monkeypatch.setattr(series.Series, "play", lambda one, *rest: games.append(one.game.name) or play(one, *rest))
    return games


def test_two_options_in_the_order_given(rows, tmp_path):
    found = rows("sweep", "Tic-Tac-Toe:line=3", "--vary", "size=4,3", "--vary", "skill=1,0.5", *QUICK, "--out", "a/b")
    assert [(row["size"], row["skill"]) for row in found] == [(4, 1), (4, 0.5), (3, 1), (3, 0.5)]
    assert [row["difference"] for row in found] == pytest.approx([row["value"] - found[0]["value"] for row in found])
    (usual,) = rows("measure", "tic-tac-toe", *QUICK, "--db", "other.duckdb")
    assert (found[2]["game"], found[2]["value"]) == ("tic-tac-toe", usual["value"])
    assert list(pd.read_csv(tmp_path / "a/b/sweep.csv")) == list(found[0])
    assert (tmp_path / "a/b/sweep.png").read_bytes().startswith(b"\x89PNG")
    (again,) = rows(*shlex.split(found[1]["details"]["command"])[1:], "--db", "other.duckdb")
    assert again["value"] == found[1]["value"]


@pytest.mark.slow
def test_a_file_whose_answers_are_known(cli, db, tmp_path):
    """A bonus of n wins 3 + n throws of 6, so on shared dice each throw that won still does."""
    (tmp_path / "bonus.py").write_text(GAME)
    found = ratings.sweep("./bonus.py", {"n": range(2)}, method="balance", agent="random", matches=2000)
    second = found.iloc[1]
    assert list(found["option_n"]) == [0, 1] and list(found["n"]) == [2000, 2000]
    assert second["difference_low"] < 1 / 6 < second["difference_high"] < second["difference_low"] + 0.042
    assert write_report(tmp_path / "report", db).data.own_games == ["bonus.py"]
    (tmp_path / "bonus.py").write_text(GAME.replace("- 7", "- 9"))
    assert cli("compare", "balance").err.count("out of date") == 1


def test_a_value_may_hold_a_slash():
    assert specs.game_file("./games/dice.py:odds=1/2") == ("./games/dice.py", "odds=1/2")


def test_stored_variants_are_not_played_again(rows, played):
    first = rows("sweep", "pig", "--vary", "target=10,11", *QUICK)
    played.clear()
    more = rows("sweep", "pig", "--vary", "target=10,11,12", *QUICK)
    assert more[:2] == first and set(played) == {"pig:target=12"}
    assert rows("sweep", "pig", "--vary", "target=10,11", *QUICK, "--seed", 2)[0]["value"] != first[0]["value"]


def test_a_stopped_sweep_goes_on_to_the_same_rows(cli, rows, monkeypatch):
    command, play = ("sweep", "pig", "--vary", "target=10,11", *QUICK, "--jobs", 1), series.Series.play

    def stopping(one, table, start, end):
        if one.game.name == "pig:target=11" and start > 20:
            raise KeyboardInterrupt
        return play(one, table, start, end)

    with monkeypatch.context() as patch:
        patch.setattr(series.Series, "play", stopping)
        patch.setattr(series, "next_size", lambda *_: 50)
        assert cli(*command).code == 130
    resumed = cli(*command, "--format", "json")
    assert "Going on from" in resumed.err and "target=10" not in resumed.err
    assert resumed.out == cli(*command, "--format", "json", "--db", "other.duckdb").out


def test_the_table_marks_clear_differences_and_gives_lengths_in_turns(cli):
    lines = cli("sweep", "pig", "--vary", "target=60,61,2", *QUICK).out.splitlines()
    assert ["*" in line for line in lines[2:5]] == [False, False, True] and "turns" in lines[2]


@pytest.mark.slow
def test_the_usual_measures(cli):
    text = cli("sweep", "pig", "--vary", "target=8,10", "--matches", 20, "--format", "markdown").out
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()[2:]]
    assert [line[0] for line in lines[::2]] == ["forecast", "choice-share", "balance"]
    assert "[" in lines[1][3] and "[" not in lines[3][3] and lines[3][4] == "exact"


@pytest.mark.slow
def test_all_variants_keep_to_the_player_of_the_first(rows, monkeypatch):
    """The search is made to seem so cheap with five players that `td` would not be tried there."""
    monkeypatch.setattr(_strong_play, "LEAST_TO_LEARN", 1000)
    monkeypatch.setattr(_strong_play, "_cost_of_iteration", lambda game, *_: 1000 if game.seats == 3 else 1e-5)
    monkeypatch.setattr(td_trial, "trial_of", lambda *_: SimpleNamespace(failure=None))

    def players(values):
        found = rows("sweep", "no-thanks", "--vary", f"players={values}", "--method", "balance", "--work", 500_000)
        return [row["details"]["agent"].partition(":")[0] for row in found]

    assert players("5") == ["mcts"] and players("3,5") == ["td", "td"]


def test_a_variant_that_a_method_does_not_fit_has_a_reason(rows):
    alone, two = rows("sweep", "yahtzee", "--vary", "players=1,2", *QUICK)
    assert alone["value"] is None and "opponent" in alone["details"]["reason"]
    assert two["value"] > 0 and two["difference"] is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("pig --vary targt=1,2", "Did you mean 'target'"),
        ("pig --vary target", "lacks a value"),
        ("pig --vary target=1,,2", "lacks a value"),
        ("pig --vary target=10,010", "pig:target=10 twice"),
        ("pig --vary target=10,0", "target must be from 1"),
        ("pig --vary target=1 --vary target=2", "names an option twice"),
        ("pig:target=5 --vary target=1,2", "give 'target' once"),
        ("go --vary size=5 --vary komi=1 --vary fill_eyes=true", "one option or two"),
        pytest.param(f"pig --vary target={','.join(map(str, range(1, 10_001)))}", "the limit is 400", id="too many"),
        ("chess --vary size=1,2", "takes no options"),
        ("pig --vary target=1,2 --method selfplay-spread", "cannot share its dice"),
    ],
)
def test_mistakes_are_told_before_any_play(cli, played, tmp_path, words, message):
    result = cli("sweep", *words.split(), *QUICK)
    assert result.code == 2 and message in result.err and not played and not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_made_fails_before_any_play(cli, played, tmp_path):
    (tmp_path / "sweep").touch()
    result = cli("sweep", "pig", "--vary", "target=1,2", *QUICK)
    assert result.code == 1 and "Give another --out" in result.err and not played
