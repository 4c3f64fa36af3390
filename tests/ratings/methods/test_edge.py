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
from ratings.stats.money import changing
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
        {"luck": made_up.normal, "seats": 2, "seating": made_up.fixed_tables, "uneven": 0},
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
    fair = made_up.pool(rng, 120, 500, 0, seating=made_up.fixed_tables)
    assert edge(fair._replace(amount=fair.amount - 0.2 * (fair.log.player < 60))).high < 0.05


def test_those_who_have_yet_to_meet_their_loss_are_not_called_skilled(rng):
    results = rng.choice([-1.0, 1.0], (100, 50))
    results[:10] = 1
    found = edge(alone(results))
    assert found.low == 0 and "(10 of 100)" in found.cautions[0].text


@pytest.mark.parametrize("losses", [0, 1, 2])
@pytest.mark.parametrize(("players", "games", "share"), [(30, 20, 0.5), (30, 8, 0.5), (200, 5, 0.3)])
def test_a_fair_lottery_shows_no_skill_however_often_its_rare_loss_has_come(rng, players, games, share, losses):
    found = [edge(made_up.unmet_losses(rng, players, games, share, losses)) for _ in range(5)]
    assert sum(one.low > 0 for one in found) <= 1 and np.median([one.value for one in found]) < 0.3


def test_nor_does_one_in_which_everyone_always_won_something(rng):
    found = edge(alone(rng.choice([1, 5], (30, 1)) * rng.uniform(1, 2, (30, 20))))
    assert found.low == 0 and "(30 of 30)" in found.cautions[0].text


def test_those_who_paid_the_steady_winners_are_not_called_unskilled(rng):
    fair = made_up.pool(rng, 120, 50, 0, seating=made_up.fixed_tables)
    won = fair.amount.reshape(-1, 6).copy()
    insured = fair.log.player[::6] < 60
    won[insured, 1:] -= won[insured, 1:].mean(axis=1, keepdims=True) + 0.5
    won[insured, 0] = 2.5
    found = edge(fair._replace(amount=won.ravel()))
    assert found.low == 0 and found.value < 0.1


def test_rare_large_losses_do_not_drown_the_edge_of_the_other_players(rng):
    for _ in range(4):
        found = edge(made_up.pool(rng, 300, 60, 0.2, made_up.rare_losses, seats=1, uneven=0.8))
        assert found.value == pytest.approx(0.2, rel=0.2) and 0.1 < found.low < 0.21


def test_nor_do_rare_large_losses_that_everyone_risks(rng):
    found = [edge(made_up.pool(rng, 300, 60, 0.2, made_up.rare_losses_for_all, seats=1)) for _ in range(7)]
    assert sum(one.value == pytest.approx(0.2, rel=0.2) for one in found) >= 5


def test_the_best_players_are_kept_though_they_never_lose(rng):
    skills = stats.zscore(rng.normal(size=600))
    found = edge(made_up.pool(rng, 600, 100, 0.2, made_up.prizes, seats=1, skills=skills))
    assert found.value == pytest.approx(0.2, rel=0.1)


def test_great_skill_is_not_taken_for_a_habit_of_always_winning(rng):
    found = edge(made_up.pool(rng, 300, 20, 2, seats=1))
    assert found.value == pytest.approx(2, rel=0.1) and found.low > 1.6 and not found.cautions


@pytest.mark.parametrize("seats", [1, 6])
@pytest.mark.parametrize("change", [made_up.seasons(20), made_up.drift(10)])
def test_changing_skills_are_measured_at_one_moment(rng, change, seats):
    found = edge(made_up.pool(rng, 180, 100, 0.4, seats=seats, change=change, dated=True))
    assert found.value == pytest.approx(0.4, rel=0.12) and found.low > 0.3 and found.details["skills_change"]
    assert found.details["noise"] == pytest.approx(1 if seats == 1 else (1.2 + 0.16 / 5) ** 0.5, rel=0.03)


def test_without_dates_changing_skills_only_raise_the_upper_end(rng):
    found = edge(made_up.pool(rng, 120, 100, 0.4, change=made_up.drift(5)))
    assert found.value < 0.25 and found.high > 0.37 and "dates" in found.cautions[0].text


def test_luck_that_lasts_a_day_is_no_skill(rng):
    results = rng.normal(size=(60, 40)).repeat(3, axis=1) + rng.normal(size=(60, 120))
    amounts = alone(results)
    found = edge(amounts._replace(log=amounts.log._replace(day=np.arange(40.0).repeat(3 * 60))))
    assert found.value < 0.25 and "skills_change" not in found.details


def test_a_house_edge_that_changes_for_everyone_is_no_skill(rng):
    amounts = made_up.pool(rng, 100, 100, 0, seats=1, dated=True)
    assert edge(amounts._replace(amount=amounts.amount + np.linspace(-0.5, 0.5, 10_000))).low == 0


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 20), st.integers(-3, 3)), min_size=1, max_size=15))
def test_the_lagged_products_are_those_of_all_pairs(rows):
    player, day, value = np.array(rows).T
    player = pd.factorize(player)[0].astype(np.int32)
    amounts = Amounts.of(np.ones(len(rows), int), player, value.astype(float))
    found = changing._lagged_products(amounts, amounts.amount, day.astype(np.int32))
    expected = np.zeros((3, *found.pairs.shape))
    for later in range(len(rows)):
        for earlier in np.flatnonzero(player[:later] == player[later]):
            product = value[earlier] * value[later]
            expected[:, player[later], int(abs(day[later] - day[earlier])).bit_length()] += 1, product, product**2
    assert np.array_equal([found.pairs, found.products, found.squared_products], expected)


@pytest.mark.parametrize(("seats", "blur"), [(6, 1), (6, 0.3), (2, 0.5)])
def test_tables_sorted_by_skill_give_the_edge_of_random_ones(rng, seats, blur):
    skills = stats.zscore(rng.normal(size=120))
    found = edge(made_up.pool(rng, 120, 200, 0.4, seats=seats, skills=skills, seating=made_up.by_skill(blur)))
    assert found.value == pytest.approx(0.4, rel=0.15) and 0.25 < found.low < 0.4 < found.high < 0.55
    assert found.details["sorted_tables"]


def test_levels_that_hardly_meet_leave_room_for_a_large_edge(rng):
    skills = np.repeat([-1.0, 1.0], 30) + rng.normal(0, 0.01, 60)
    found = edge(made_up.pool(rng, 60, 100, 0.4, skills=skills, seating=made_up.by_skill(0.4)))
    assert found.high > 0.4


def test_a_ladder_makes_no_skill_of_luck_and_hides_none(rng):
    fair = [edge(made_up.pool(rng, 60, 100, 0, seating=made_up.by_winnings)) for _ in range(3)]
    assert all(one.low == 0 and one.value < 0.13 for one in fair)
    skills = stats.zscore(rng.normal(size=120))
    found = edge(made_up.pool(rng, 120, 100, 0.4, skills=skills, seating=made_up.by_winnings))
    assert found.value == pytest.approx(0.4, rel=0.2) and found.low > 0.2


@pytest.mark.parametrize("options", [{"seats": 2, "stop": 8}, {"seats": 6}, {"seats": 1, "stop": 8}])
def test_fixed_skills_at_random_tables_get_no_correction(rng, options):
    found = edge(made_up.pool(rng, 300, 60, 0.2, made_up.heavy, uneven=0.8, dated=True, **options))
    assert not {"skills_change", "sorted_tables"} & set(found.details) and not found.cautions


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


@given(
    st.lists(
        st.tuples(st.permutations(range(5)), st.sampled_from([-3, -1, 0, 1, 2, 500]), st.integers(0, 3)),
        min_size=1,
        max_size=30,
    )
)
def test_any_few_dated_duels_give_an_ordered_interval_or_a_reason(rows):
    player = pd.factorize(np.array([order[:2] for order, _, _ in rows]).ravel())[0]
    amount = np.array([(won, -won) for _, won, _ in rows], float).ravel()
    day = np.cumsum([wait for _, _, wait in rows], dtype=float)
    found = edge(Amounts.of(np.full(len(rows), 2), player, amount, day=day))
    if found.value is None:
        assert found.details["reason"]
    else:
        assert 0 <= found.low <= found.value <= (found.high or np.inf)


def test_a_win_rate_has_students_interval_and_a_longer_one_towards_rare_prizes(rng):
    even = np.array([-3.0, -1, 0, 1, 3]) + 2
    assert win_rate(even)[1:] == pytest.approx(stats.ttest_1samp(even, 0).confidence_interval())
    found = np.array([win_rate(made_up.prizes(rng, 1)(np.zeros(300))) for _ in range(500)])
    assert 0.92 < np.mean((found[:, 1] < 0) & (found[:, 2] > 0)) < 0.98
