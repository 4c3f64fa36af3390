"""The interval of a difference between variants, against exact values and the plain paired interval."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simulate.agents import load_agent
from simulate.estimates import Estimate, mean_amount, newcombe_difference
from simulate.experiments import Budget, Experiment, load_experiment
from simulate.games import load_game
from simulate.play import series
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions
from simulate.sweeps import GROUPS, difference, replicated

RANDOM = load_agent("random")


def measured(target, matches, seed=1, method="balance", agent=RANDOM):
    game, conditions = load_game(f"pig:target={target}"), PlayConditions(seed, 1, tapes_of="pig")
    return replicated(load_experiment(method)).measure(game, agent, Budget(matches), conditions)[""]


def first_seats_chance(target):
    """In Pig, where both toss a coin to hold. `wins` is by the thrower's need, the other's, and the turn's total."""
    wins = np.zeros((target + 1, target + 1, target + 7))
    for _ in range(100):
        for own, other, total in np.ndindex(target + 1, target + 1, target):
            if other and total < own:
                chances = [
                    1 if after >= own else (wins[own, other, after] + 1 - wins[other, own - after, 0]) / 2
                    for after in range(total + 2, total + 7)
                ]
                wins[own, other, total] = (sum(chances) + 1 - wins[other, own, 0]) / 6
    return wins[target, target, 0]


@pytest.mark.slow
def test_it_holds_the_exact_difference_and_is_no_wider_than_it_need_be():
    truth = first_seats_chance(7) - first_seats_chance(6)
    gaps, lows, highs = np.transpose([difference(measured(7, 400, seed), measured(6, 400, seed)) for seed in range(60)])
    assert np.mean((lows < truth) & (truth < highs)) >= 0.9
    assert np.mean(highs - lows) == pytest.approx(2 * 1.96 * np.sqrt(np.mean((gaps - truth) ** 2)), rel=0.25)


def test_for_a_mean_it_is_the_paired_interval():
    games, conditions = [load_game(f"pig:target={target}") for target in (21, 20)], PlayConditions(1, 1, tapes_of="pig")
    one, other = (head_to_head(game, [RANDOM] * 2, 4000, conditions, fixed_seats=True).scores[:, 0] for game in games)
    (mean, low, high), found = mean_amount(one - other), difference(measured(21, 4000), measured(20, 4000))
    assert found.value == pytest.approx(mean) and found.high - found.low == pytest.approx(high - low, rel=0.3)
    assert high - low < 0.6 * 2 * 1.96 * np.sqrt(0.5 / 4000)


def test_variants_that_have_not_differed_yet_still_may():
    """Nothing in 200 tapes leaves a rate of up to about 3 in 200."""
    assert difference(measured(10, 200), measured(10, 200)) == pytest.approx((0, -0.015, 0.015), abs=0.003)


@pytest.mark.parametrize("method", ["order", "branching", "seed-effect"])
def test_replicates_change_no_value_and_take_no_play(method, monkeypatch):
    played, play = [], series._play
    monkeypatch.setattr(series, "_play", lambda *arguments: played.append(1) or play(*arguments))
    game, conditions = load_game("pig:target=10"), PlayConditions(1, 1, tapes_of="pig")
    plain, usual = load_experiment(method).measure(game, RANDOM, Budget(400), conditions)[""], len(played)
    row = measured(10, 400, method=method)
    assert row[:4] == plain[:4] and len(played) == 2 * usual
    assert np.mean(row.details["replicates"]) == pytest.approx(row.value, abs=0.01)


def test_a_measure_that_decides_when_to_stop_is_replicated_on_the_matches_that_it_stopped_at():
    def until_400(game, agent, budget, conditions):
        for matches in (100, 200, 400, 800):
            played = head_to_head(game, [agent] * 2, matches, conditions, fixed_seats=True)
            if played.matches >= 400:
                break
        return Estimate(played.matches, None, None, played.matches, {})

    experiment = replicated(Experiment(agent=str, run=until_400))
    row = experiment.measure(load_game("pig:target=2"), RANDOM, Budget(1), PlayConditions(1, 1))[""]
    assert sum(row.value - value for value in row.details["replicates"]) == row.value


def test_a_forecasts_difference_takes_the_interval_from_sampling():
    rows = [Estimate(value, 10, 300, 99, {"measured_low": value - 3, "measured_high": value + 4}) for value in (90, 80)]
    assert difference(*rows) == pytest.approx((10, 5, 15))


@given(st.integers(0, 1000), st.integers(1, 500))
def test_it_turns_round_with_its_rows(seed, tapes):
    rng = np.random.default_rng(seed)
    one, other = (Estimate(*np.sort(rng.random(3))[[1, 0, 2]], tapes, {"replicates": rng.random(GROUPS)}) for _ in "ab")
    gap, low, high = difference(one, other)
    assert low < gap < high and difference(other, one) == pytest.approx((-gap, -high, -low))


def test_newcombes_worked_example():
    """56/70 less 48/80, from their Wilson intervals, by method 10 of Newcombe (1998)."""
    found = newcombe_difference((0.8, 0.69183, 0.87695), (0.6, 0.49045, 0.70038))
    assert found == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_rows_of_several_trainings_are_compared_pair_by_pair():
    one, other = np.random.default_rng(0).random((2, 10))
    rows = [Estimate(means.mean(), 0, 1, 100, {"by_training": list(means)}) for means in (one, other)]
    assert difference(*rows)[1:] == pytest.approx(tuple(stats.ttest_rel(one, other).confidence_interval()))
