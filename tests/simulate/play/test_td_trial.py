"""Duels against known answers, and what happens when `td` has failed to learn."""

import dataclasses
import json

import pytest

import ratings
from simulate.agents import agent_options, load_agent
from simulate.experiments import Budget, load_experiment
from simulate.games import load_game
from simulate.learning.methods import Plan
from simulate.learning.td_views import ViewLearner
from simulate.play import td_trial
from simulate.play.series import PlayConditions
from simulate.play.td_trial import SEARCH, Duel, dependable, duel, trial_of

THANKS = load_game("no-thanks")
PIG = "pig:target=30"
FAILED, LEARNED = "td:matches=1", "td:choices=100000"
ONE_THREAD = PlayConditions(1, 1)


@pytest.mark.parametrize("name", ["no-thanks", "whist", "leduc-poker", "yahtzee:players=1"])
def test_a_duel_is_even_between_equals_and_goes_to_the_better_player(name):
    game, random = load_game(name), load_agent("random")
    even = duel(game, random, random, 600, ONE_THREAD)
    better = duel(
        game, load_agent("mcts:iterations=30"), random, 300 if game.amounts and game.seats > 1 else 60, ONE_THREAD
    )
    assert even.low < 0.5 < even.high and better.score > even.high and better.cost > 10 * better.rival_cost


def test_the_trial_tells_a_learner_from_a_failure_on_any_number_of_threads(monkeypatch):
    game = load_game(PIG)
    good, bad = trial_of(game, load_agent(LEARNED), 1), trial_of(game, load_agent(FAILED), 1)
    assert good.learned and good.choices >= 100_000 and good.against_search.cost < good.against_search.rival_cost / 20
    assert not bad.learned and SEARCH in bad.failure
    monkeypatch.setattr(td_trial, "_TRIALS", {})
    assert trial_of(game, load_agent(LEARNED, lookahead=True, blunder=0.5), 3) == good


def test_a_learner_that_has_got_worse_has_failed():
    won = Duel(0.7, 0.6, 0.8, 100, 20.0, 0.0, 0.0, 1.0, 1.0)
    lost = dataclasses.replace(won, score=0.3, low=0.2, high=0.4)
    assert td_trial._weakness(won, won, SEARCH) is None
    even = dataclasses.replace(won, score=0.5, low=0.4, high=0.6)
    assert td_trial._weakness(won, even, SEARCH) is None and td_trial._weakness(won, even, "mcts:iterations=4")
    assert "30% against its earlier self" in td_trial._weakness(lost, won, SEARCH)


def test_a_learner_that_gets_nowhere_against_itself_has_failed():
    game, search_duel = load_game(PIG), Duel(0.7, 0.6, 0.8, 100, 20.0, 0.0, 0.0, 1.0, 1.0)
    assert td_trial._rut(game, load_agent(LEARNED), search_duel, 1) is None
    assert "in circles" in td_trial._rut(dataclasses.replace(game, cap=6), load_agent(LEARNED), search_duel, 1)


@pytest.mark.parametrize("method", ["balance", "fairness", "random-vs-search"])
def test_a_measure_takes_the_search_in_place_of_a_failed_learner_and_says_so(method):
    def measured(agent):
        return load_experiment(method).measure(load_game(PIG), load_agent(agent), Budget(40), ONE_THREAD)[""]

    failed, search = measured(FAILED), measured(SEARCH)
    assert failed[:4] == search[:4] and failed.details["fallback"] == SEARCH
    assert "failed to learn" in failed.cautions[-1].text and "fallback" not in measured(LEARNED).details


def test_the_search_is_cut_short_only_where_playouts_are_very_long():
    assert td_trial._affordable_search(THANKS, 130, 1).name == SEARCH
    assert agent_options(td_trial._affordable_search(load_game("gin-rummy"), 200, 1).name)["iterations"] < 50


@pytest.mark.parametrize(
    ("name", "agent"), [(PIG, f"{LEARNED},lookahead=true"), ("ur:pieces=2", "td:matches=2000,turns=2")]
)
def test_cheater_finds_what_foresight_adds_to_the_same_look_ahead(name, agent):
    game, cheater = load_game(name), load_experiment("cheater")
    assert cheater.refuses(game, load_agent(agent)) is None
    assert cheater.run(game, load_agent(agent), Budget(2000), ONE_THREAD).low > 0.5


def test_the_stand_in_blunders_as_the_learner_would_have():
    stand_in, caution = dependable(load_game(PIG), load_agent(FAILED, blunder=0.25))
    assert stand_in.name == f"{SEARCH},blunder=0.25" and caution


def test_commands_say_that_it_has_failed(cli, db):
    assert "failed to learn" in cli("play", PIG, FAILED, "random", "--matches", 10).err
    assert "failed to learn" not in cli("play", PIG, LEARNED, "random", "--matches", 10).err
    pool = cli("selfplay", PIG, "--agent", FAILED, "--agent", "random", "--matches", 40)
    assert pool.code == 0 and "took its place" in pool.err
    ratio = cli("measure", PIG, "--method", "borm", "--opponent", FAILED, "--matches", 4)
    assert ratio.code == 0 and "took its place" in ratio.err


def test_the_trial_of_kept_weights_is_kept_until_they_change(tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path))
    monkeypatch.setattr(ViewLearner, "PLAN", Plan(matches=1))
    game, agent = load_game(PIG), load_agent("td")
    first = trial_of(game, agent)
    [file] = tmp_path.glob("*.trial.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"work": 7}))
    monkeypatch.setattr(td_trial, "_TRIALS", {})
    assert trial_of(game, agent) == dataclasses.replace(first, work=7)
    file.write_text("damaged")
    monkeypatch.setattr(td_trial, "_TRIALS", {})
    assert trial_of(game, agent) == first and not first.learned

    row = ratings.train(PIG, choices=100_000).iloc[0]
    assert row["learned"] and row["vs_search"] == trial_of(game, agent).against_search.score > 0.5
