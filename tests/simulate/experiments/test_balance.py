"""`balance`, against exact values."""

import dataclasses

import pytest
from scipy import stats

import ratings
from reports.sections.balance_words import sentences
from simulate.agents import load_agent
from simulate.experiments import Budget, _strong_play, balance
from simulate.games import load_game
from simulate.play.series import PlayConditions
from tests.simulate.experiments.test_experiments import holds, measure


def test_random_tic_tac_toe_has_its_exact_rates():
    row = measure("balance", "tic-tac-toe", 20_000, "random")
    assert holds(row, 737 / 1260 + 4 / 63) and row.details["seats"] == pytest.approx([row.value, 1 - row.value])
    assert row.details["draws_low"] < 8 / 63 < row.details["draws_high"] and row.details["even"] == 0.5
    assert row.details["turns_low"] < 3203 / 420 < row.details["turns_high"] and row.details["capped_share"] == 0


def test_good_play_draws_tic_tac_toe():
    row = measure("balance", "tic-tac-toe", 60)
    assert row.low < 0.5 < row.high and row.details["draws"] > 0.9 and row.cautions == ()


def test_no_random_opening_spoils_a_won_game():
    row = measure("balance", "tic-tac-toe:size=3,line=2", 50, "perfect")
    assert row.details["seats"] == [1, 0] and row.details["mean_turns"] == 3 and row.cautions == ()


def test_every_seat_has_a_score():
    details = measure("balance", "agram:players=3", 300, "random").details
    assert len(details["seats"]) == 3 and sum(details["seats"]) == pytest.approx(1)
    assert details["even"] == pytest.approx(1 / 3) and details["mean_turns"] == 18


def test_chips_are_given_beside_the_pots():
    """Random play of Kuhn poker is worth 1/8 to the first seat."""
    row = measure("balance", "kuhn-poker", 40_000, "random")
    details = row.details
    first, second = details["mean_payoffs"]
    assert details["payoffs_low"][0] < 1 / 8 < details["payoffs_high"][0] and "small win" in row.cautions[0].text
    assert first == -second == pytest.approx(1 / 8, abs=0.025)


def test_it_warns_of_capped_matches():
    game = dataclasses.replace(load_game("tic-tac-toe"), cap=4)
    row = balance.run(game, load_agent("random"), Budget(50), PlayConditions(1, 1))
    assert row.details["draws"] == row.details["capped_share"] == 1 and "100% of" in row.cautions[0].text


def test_it_warns_of_few_and_of_repeated_matches():
    assert "Raise --work" in measure("balance", "tic-tac-toe", 2000, work=100_000).cautions[0].text
    assert "repeating" in measure("balance", "tic-tac-toe:size=3,line=2", 1000, "alphabeta").cautions[0].text


def strong(game, **options):
    return ratings.measure(game, "balance", jobs=1, **{"matches": 200, **options}).iloc[0]


@pytest.mark.parametrize(
    ("game", "value", "finding"),
    [
        ("hex:size=3,swap=false", 1, "a sure win"),  # by Nash's argument
        ("hex:size=3", 0, "a sure loss"),  # since the second seat takes over any winning stone
        ("tic-tac-toe", 0.5, "even"),
        ("tic-tac-toe:skill=0.5", 0.66400861, "an advantage"),
        ("rock-paper-scissors", 0.5, "even"),
    ],
)
def test_a_game_that_can_be_solved_has_its_exact_value(db, game, value, finding):
    row = strong(game)
    assert row["low"] == row["value"] == row["high"] == pytest.approx(value, abs=1e-5) and row["details"]["exact"]
    assert row["details"]["weak_low"] < row["details"]["weak"] < row["details"]["weak_high"]
    assert f"which is {finding}." in sentences(row)[0] and "--agent" not in row["details"]["command"]


def test_in_a_solved_game_for_chips_it_is_the_chips_that_are_exact(db):
    row = strong("kuhn-poker")
    assert row["details"]["mean_payoffs"] == pytest.approx([-1 / 18, 1 / 18], abs=1e-5) and row["low"] < row["high"]


def test_a_value_is_not_exact_if_the_cap_on_moves_cuts_best_play_short():
    game = dataclasses.replace(load_game("hex:size=3,swap=false"), cap=4)
    row = balance.strong_and_weak(game, load_agent("mcts"), Budget(50), PlayConditions(1, 1))
    assert row.value == 0.5 and "exact" not in row.details


def test_weak_play_is_random_where_a_search_could_afford_few_matches(db):
    row = strong("connect-four", matches=2000, work=1_000_000)
    assert row["details"]["weak_low"] < 0.5575 < row["details"]["weak_high"]  # as OpenSpiel's random players score
    assert row["details"]["weak_high"] - row["details"]["weak_low"] < 0.06 and "random players" in sentences(row)[1]


def test_an_agent_that_is_named_plays_and_has_a_row_of_its_own(db):
    row = strong("hex:size=3,swap=false", agent="mcts", matches=20)
    assert row["setting"] == "mcts" and row["low"] < 1 and "--agent mcts" in row["details"]["command"]


@pytest.mark.slow
def test_small_hex_without_the_swap_is_all_but_won(db):
    row = strong("hex:size=5,swap=false", matches=30, work=200_000_000)
    assert row["value"] >= 0.85 and "skill favours the first seat" in sentences(row)[1]


@pytest.mark.slow
def test_the_interval_of_td_is_students_over_its_trainings():
    game, agent = load_game("no-thanks"), load_agent("td:choices=2000")
    row, again, other = (
        balance.run(game, agent, Budget(4000), PlayConditions(seed, jobs)) for seed, jobs in [(1, 1), (1, 2), (2, 1)]
    )
    means = row.details["by_training"]
    assert (row.low, row.high) == pytest.approx(tuple(stats.ttest_1samp(means, 0).confidence_interval()))
    assert row.high - row.low > 2 * 1.96 * (row.value * (1 - row.value) / 4000) ** 0.5
    assert len(means) == 10 and again == row and set(other.details["by_training"]) != set(means)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "player"), [("no-thanks", "td"), ("briscola:target=1", "mcts")])
def test_td_plays_if_it_has_learned_and_else_a_search_does_and_says_so(monkeypatch, game, player):
    """On so little work, No Thanks is learned well enough and Briscola is not."""
    monkeypatch.setattr(_strong_play, "LEAST_TO_LEARN", 0)
    row = balance.strong_and_weak(load_game(game), load_agent("mcts"), Budget(2000, 20_000_000), PlayConditions(1, 1))
    assert row.details["agent"].startswith(player) and ("by_training" in row.details) == (player == "td")
    assert any("td has failed to learn" in caution.text for caution in row.cautions) == (player == "mcts")
