"""`choice-share`: exact values against a plain twin and known answers, and samples against exact values."""

import dataclasses
import functools
import math

import numpy as np
import pytest

from simulate.agents import load_agent
from simulate.core.game import CHANCE, TURN
from simulate.core.position import Position
from simulate.experiments import Budget, choice_share
from simulate.forecast.exact import exact_variances
from simulate.forecast.survey import survey
from simulate.games import load_game
from simulate.play.series import PlayConditions
from tests.simulate.experiments.test_experiments import holds, measure


def sampled(spec, agent, matches, seed=1, jobs=1):
    return survey(load_game(spec), load_agent(agent), matches, None, PlayConditions(seed, jobs))


@pytest.mark.parametrize(
    ("spec", "share"), [("connect-four", 1), ("tic-tac-die", 0), ("rock-paper-scissors", 0), ("tic-tac-toe", 1)]
)
def test_the_ends_of_the_scale(spec, share):
    row = measure("choice-share", spec, 100)
    assert (row.value, row.low, row.high) == pytest.approx([share] * 3, abs=1e-9) and row.details["exact"]


@pytest.mark.parametrize("skill", [0.25, 0.5, 0.9])
def test_random_choices_have_their_share_of_the_moves(skill):
    """A square chosen at random is like one drawn by lot, so the variance divides as the moves do."""
    assert measure("choice-share", f"tic-tac-toe:skill={skill}", 100, "random").value == pytest.approx(skill)


def test_competent_choices_count_for_less_but_rise_with_skill():
    shares = [measure("choice-share", f"tic-tac-toe:skill={skill}", 100).value for skill in (0.25, 0.5, 0.9)]
    assert 0 < shares[0] < shares[1] < shares[2] < 0.9 and shares[1] < 0.5


def test_the_squares_add_up_to_the_variance_of_the_result():
    """Of random tic-tac-toe, the first seat wins 737 in 1,260 and draws 160."""
    mean = (737 + 80) / 1260
    variances = exact_variances(load_game("tic-tac-toe:skill=0.5"), math.inf, 0)
    assert sum(variances) == pytest.approx((737 + 40) / 1260 - mean**2)


def test_kuhn_poker_against_a_plain_twin():
    """A choice counts by its mean over the opponent's cards."""
    game = load_game("kuhn-poker")
    by_view, results = {}, []

    @functools.cache
    def at(*moves):
        return at(*moves[:-1]).after(moves[-1]) if moves else Position(game)

    def walk(moves, odds):
        position = at(*moves)
        if position.over:
            results.append((odds, position.payoffs()[0] / 4))
            return results[-1][1]
        values = np.array([walk((*moves, move), odds / len(position.legal())) for move in position.legal()])
        if (seat := position.state[TURN]) != CHANCE:
            view = position.state.copy()
            game.conceal(view, seat)
            by_view.setdefault(view.tobytes(), []).append((odds, values))
        return values.mean()

    mean = walk((), 1)
    whole = sum(odds * (result - mean) ** 2 for odds, result in results)
    chosen = sum(
        sum(odds for odds, _ in one) * np.mean([each for _, each in one], axis=0).var() for one in by_view.values()
    )
    assert measure("choice-share", "kuhn-poker", 100, "random").value == pytest.approx(chosen / whole)


@pytest.mark.parametrize("spec", ["tic-tac-toe:skill=0.5", "ur:pieces=1", "leduc-poker", "rock-paper-scissors"])
def test_samples_agree_with_exact_values(spec):
    exact, played = exact_variances(load_game(spec), math.inf, 0), sampled(spec, "random", 300)
    shares = played.shares()
    assert abs(shares[0] - exact[0] / sum(exact)) <= 3 * shares.std() + 0.003 and shares.std() < 0.04
    assert played.variances.mean(axis=0).sum() == pytest.approx(sum(exact), rel=0.15)


@pytest.mark.parametrize(("spec", "matches"), [("kuhn-poker", 800), ("tic-tac-toe:skill=0.5", 150)])
def test_the_competent_agent_agrees_with_its_exact_twin(spec, matches):
    exact = measure("choice-share", spec, 100).value
    assert sampled(spec, choice_share.AGENT, matches).shares()[0] == pytest.approx(exact, abs=0.025)


@pytest.mark.slow
def test_the_intervals_cover():
    ends = [
        np.quantile(sampled("tic-tac-toe:skill=0.5", "random", 30, seed).shares(), [0.025, 0.975]) for seed in range(60)
    ]
    assert sum(low < 0.5 < high for low, high in ends) >= 52 and np.mean(np.ptp(ends, axis=1)) < 0.3


def test_the_squares_add_up_with_four_seats():
    """One of four wins, so each seat's standing is 1 or, tied with two others, 1/3."""
    played = sampled("agram:players=4", "random", 200)
    assert played.variances.mean(axis=0).sum() == pytest.approx(1 / 4 * 3 / 4 * (2 / 3) ** 2, rel=0.1)


def test_a_lone_player_has_a_share():
    played = sampled("yahtzee:players=1", "random", 40)
    assert 0 < played.shares()[0] < 1 and played.shares().std() < 0.1


@pytest.mark.slow
def test_competent_play_rates_yahtzee_lower_than_random_play_does():
    at_random = measure("choice-share", "yahtzee", 40, "random")
    assert holds(at_random, 0.70) and measure("choice-share", "yahtzee", 30).high < at_random.low


def test_threads_change_nothing():
    one, two = (sampled("ur:pieces=2", "softmax:playouts=40", 12, jobs=jobs) for jobs in (1, 2))
    assert (one.variances == two.variances).all() and (one.counts == two.counts).all()


def test_a_poor_sample_says_so():
    assert "says nothing" in measure("choice-share", "backgammon", 2000, "random", work=1_000_000).details["reason"]
    assert "says little" in measure("choice-share", "backgammon", 4, "random").cautions[0].text


def test_a_game_that_is_always_drawn_has_no_share():
    game = dataclasses.replace(load_game("backgammon"), cap=4)
    assert choice_share.run(game, load_agent("random"), Budget(20), PlayConditions(1, 1)).value is None
