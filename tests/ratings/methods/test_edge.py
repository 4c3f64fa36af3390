"""`edge` and `horizon` on amounts whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import money_pools as made_up
from ratings.common.run import Run
from ratings.methods import Method
from ratings.stats.money.amounts import Amounts
from ratings.stats.money.win_rate import win_rate


def edge(amounts, **options):
    return Method("edge", **options)(amounts, Run(0))


def alone(results):
    """A row of results for each player, against the house."""
    players, games = results.shape
    return Amounts.of(np.ones(results.size, int), np.tile(np.arange(players), games), results.T.ravel())


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_balanced_normal_results_give_the_analysis_of_variance(rng):
    results = rng.normal(0.3, 0.5, (15, 1)) + rng.normal(0, 2, (15, 400))
    between, within = results.mean(axis=1).var(ddof=1), results.var(axis=1, ddof=1).mean()
    expected = np.sqrt(between * 14 / np.array([14, *stats.chi2.ppf([0.975, 0.025], 14)]) - within / 400)
    found = edge(alone(results))
    assert found.value == pytest.approx(expected[0], rel=0.005) and found[1:3] == pytest.approx(expected[1:], rel=0.1)
    assert (found.details["noise"], found.details["mean"]) == pytest.approx((within**0.5, results.mean()))


@pytest.mark.parametrize(("luck", "seats"), [(made_up.heavy, 6), (made_up.habits, 2), (made_up.heavy, 1)])
def test_the_edge_comes_back_despite_tails_volumes_rake_and_quitting(rng, luck, seats):
    found = edge(made_up.pool(rng, 3000, 100, 0.2, luck, seats=seats, uneven=0.8, rake=0.03, stop=12))
    assert found.value == pytest.approx(0.2, rel=0.1) and found.low < found.value < found.high < 1.25 * found.low


@pytest.mark.parametrize(
    "options",
    [
        {"luck": made_up.habits, "seats": 1, "stop": 5},
        {"luck": made_up.rare_losses, "seats": 1},
        {"luck": made_up.prizes, "seats": 1, "stop": 3},
        {"luck": made_up.normal, "seats": 2, "fixed": True, "uneven": 0},
    ],
)
def test_a_lottery_reaches_zero_whatever_the_habits(rng, options):
    found = [edge(made_up.pool(rng, 100, 40, 0, **{"uneven": 0.7, "rake": 0.02} | options)) for _ in range(40)]
    assert sum(one.low > 0 for one in found) <= 3 and all(one.high > 0 for one in found)


def test_players_who_bet_on_the_same_spins_are_not_many_witnesses(rng):
    colours = np.resize([1.0, -1.0], 30)
    tables = ((np.outer(rng.choice([-1, 1], 100), colours)).ravel() for _ in range(40))
    found = [edge(Amounts.of(np.full(100, 30), np.tile(np.arange(30), 100), amount)) for amount in tables]
    assert sum(one.low > 0 for one in found) <= 3


def test_a_rake_in_proportion_to_the_bets_is_no_skill(rng):
    bets = rng.choice([1, 10], (300, 1))
    found = edge(alone(bets * np.where(rng.random((300, 500)) < 0.45, 1.0, -1.0)))
    assert found.value == pytest.approx(0.45, rel=0.15) and found.low == 0 and "rake" in found.cautions[0].text


def lottery_that_pays_half(rng):
    chance, bets = rng.choice([0.02, 0.2, 0.45], (300, 1)), rng.choice([1, 2, 10, 50], (300, 1))
    return bets * ((rng.random((300, 200)) < chance) * 0.5 / chance - 1)


def test_nor_is_it_where_the_house_keeps_half_and_players_choose_their_odds(rng):
    assert sum(edge(alone(lottery_that_pays_half(rng))).low > 0 for _ in range(15)) <= 1


def test_a_little_skill_is_not_credited_with_the_spread_that_the_rake_makes(rng):
    skills = rng.normal(0, 0.2, (300, 1))
    won = np.where(rng.random((300, 500)) < 0.4, 1.0, -1.0) * rng.choice([1, 10], (300, 1))
    found = edge(alone(won + (won > 0) * skills / 0.4))
    assert 0 < found.low < 0.22 and found.value > 0.8 and "most of it" in found.cautions[0].text


def test_tables_with_unlike_rakes_are_no_skill(rng):
    fair = made_up.pool(rng, 120, 500, 0, fixed=True)
    assert edge(fair._replace(amount=fair.amount - 0.2 * (fair.log.player < 60))).high < 0.05


def test_those_who_have_yet_to_meet_their_loss_are_not_called_skilled(rng):
    results = rng.choice([-1.0, 1.0], (100, 50))
    results[:10] = 1
    found = edge(alone(results))
    assert found.low == 0 and "(10 of 100)" in found.cautions[0].text


def test_least_games_makes_no_skill_of_the_luck_that_kept_players_going(rng):
    found = edge(made_up.pool(rng, 4000, 40, 0, seats=1, uneven=1, stop=2), min_games=30)
    assert found.low == 0 and found.n < 1000


def test_the_matches_that_it_asks_for_do_show_the_edge(rng):
    asked = edge(made_up.pool(rng, 30, 50, 0, seats=1)).details
    games = (asked["matches"] + asked["more_matches"]) // 30
    shown = [edge(alone(rng.normal(0, asked["to_show"], (30, 1)) + rng.normal(size=(30, games)))) for _ in range(100)]
    assert 68 <= sum(one.low > 0 for one in shown) <= 92


def test_the_horizon_and_the_winners_are_those_of_the_true_means(rng):
    skills = rng.normal(size=2000)
    amounts = made_up.pool(rng, 2000, 200, 0.1, seats=1, rake=0.1, skills=skills)
    found = Method("horizon")(amounts, Run(0))
    assert found.low < 100 / skills.var() < found.high < 1.3 * found.low
    assert found.details["winners_low"] < stats.norm.sf(1) < found.details["winners_high"] < 0.2
    lead = stats.norm.cdf(np.sqrt(found.details["matches_needed"] / found.value))
    assert lead == pytest.approx(0.75, abs=0.005)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_few_heavy_losers_feed_many_winners_and_the_other_way_round(rng, side):
    skills = side * (rng.gamma(2, size=3000) - 2) / 2**0.5
    found = edge(made_up.pool(rng, 3000, 200, 0.2, made_up.heavy, seats=1, uneven=0.5, skills=skills)).details
    assert found["winners"] == pytest.approx(np.mean(skills > 0), abs=0.03) and abs(found["winners"] - 0.5) > 0.06


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(-3, 3)), min_size=1, max_size=24), st.sampled_from([0.01, 1e6])
)
def test_any_few_results_give_an_ordered_interval_in_their_unit_or_a_reason(rows, unit):
    player, amount = np.array(rows).T
    amounts = Amounts.of(np.ones(len(rows), int), pd.factorize(player)[0], amount.astype(float))
    found, scaled = edge(amounts), edge(amounts._replace(amount=amount * unit))
    if found.value is None:
        assert found.details["reason"] == scaled.details["reason"]
    else:
        assert 0 <= found.low <= found.value <= (found.high or np.inf)
        assert scaled.value / unit == pytest.approx(found.value, abs=1e-3)


def test_a_win_rate_has_students_interval_and_a_longer_one_towards_rare_prizes(rng):
    even = np.array([-3.0, -1, 0, 1, 3]) + 2
    assert win_rate(even)[1:] == pytest.approx(stats.ttest_1samp(even, 0).confidence_interval())
    found = np.array([win_rate(made_up.prizes(rng, 1)(np.zeros(300))) for _ in range(500)])
    assert 0.92 < np.mean((found[:, 1] < 0) & (found[:, 2] > 0)) < 0.98
