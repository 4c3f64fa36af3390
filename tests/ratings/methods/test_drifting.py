"""`drifting`, and what `latent` shares with it, against pools with a known truth."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratings
from benchmarks import synthetic
from ratings.common.run import Run
from ratings.methods import Method, latent
from ratings.stats import posterior
from ratings.stats.match_log import LOGIT, duel_log
from ratings.stats.posterior import Posterior
from ratings.stats.profile import DROP, Profile

RUN, QUICK = Run(1, 1), Run(1, 1, interval=False)
SCHEDULES = {
    "random": lambda rng: synthetic.pool(rng, 500, 80, 0),
    "uneven": lambda rng: synthetic.pool(rng, 800, 50, 0, uneven=True),
    "four players": lambda rng: synthetic.group_pool(rng, 400, 50, 0),
    "fifty seats": lambda rng: synthetic.group_pool(rng, 200, 30, 0, sides=50),
    "teams": lambda rng: synthetic.group_pool(rng, 600, 100, 0, sides=2, team=2),
    "couples": lambda rng: duel_log(600, np.tile(np.arange(600).reshape(-1, 2), (60, 1)), np.ones(18_000)),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def changing(rng, memory=0.1, schedule="random", **rules):
    return synthetic.drifting_pool(rng, SCHEDULES[schedule](rng), 200, memory, **rules)


@pytest.mark.parametrize(("schedule", "memory"), [*((name, 0.15) for name in SCHEDULES), ("random", 1)])
def test_the_spread_and_the_memory_are_recovered(rng, schedule, memory):
    found = Method("drifting")(changing(rng, memory, schedule), QUICK)
    assert found.value == pytest.approx(200, rel=0.08) and found.details["converged"]
    assert found.details["half_life_days"] == pytest.approx(3650 * memory, rel=0.3)


def test_a_lasting_part_draws_and_the_advantage_are_recovered(rng):
    schedule = synthetic.pool(rng, 500, 120, 0, advantage=1)
    log = synthetic.drifting_pool(rng, schedule, 200, 0.1, lasting=0.5, threshold=120, advantage=70)
    value, low, high, _, details, _cautions = Method("drifting")(log, RUN)
    assert low < 200 < high < 1.1 * value and details["lasting_share"] == pytest.approx(0.5, abs=0.1)
    assert (details["advantage"], details["draw_threshold"]) == pytest.approx((70, 120), abs=8)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_fixed_skills_give_latents_figure_and_no_warning(rng, schedule):
    log = changing(rng, np.inf, schedule)
    fixed, found = Method("latent")(log, RUN), Method("drifting")(log, RUN)
    assert found[:3] == pytest.approx(fixed[:3], rel=0.03) and not fixed.cautions
    assert found.details.keys() == {*fixed.details, "half_life_days", "lasting_share"}


def test_pairing_by_rating_is_not_taken_for_change(rng):
    found = Method("drifting")(synthetic.dated(synthetic.matchmade_pool(rng, 600, 40, 250)), QUICK)
    assert found.details["half_life_days"] is None


def test_a_coin_flip_stays_near_0(rng):
    found = [Method("drifting")(synthetic.dated(synthetic.pool(rng, 300, 60, 0)), RUN) for _ in range(6)]
    assert sum(each.low == 0 for each in found) >= 5 and all(0 < each.high < 60 for each in found)


@pytest.mark.parametrize("kind", ["whole", "thinned", "partly dated"])
def test_latent_points_to_drifting_when_skills_change(rng, monkeypatch, kind):
    log = changing(rng)
    if kind == "thinned":
        monkeypatch.setattr(latent, "TESTED_ENTRIES", 20_000)
    if kind == "partly dated":
        log.day[-100:] = np.nan
    assert "--method drifting" in Method("latent")(log, RUN).cautions[0].text
    assert not Method("latent")(log, QUICK).cautions


def test_undated_matches_are_left_out_and_counted(rng):
    log = synthetic.pool(rng, 100, 30, 200)
    assert "--method latent" in Method("drifting")(log, RUN).details["reason"]
    log = synthetic.dated(log)
    log.day[1000:] = np.nan
    *_, details, cautions = Method("drifting")(log, RUN)
    assert details["matches"] == 1000 and "left out: 500 of 1,500" in cautions[0].text


def test_one_date_leaves_skills_fixed(rng):
    log = synthetic.dated(synthetic.pool(rng, 100, 30, 200), days=0)
    assert Method("drifting")(log, RUN)[:3] == Method("latent")(log, RUN)[:3]


def test_a_perfectly_ordered_pool_has_only_a_lower_bound(rng):
    value, low, high, *_ = Method("drifting")(synthetic.dated(synthetic.deterministic_pool(rng, 50, 40, 1)), RUN)
    assert (value, high) == (None, None) and low > 800


@pytest.mark.parametrize("method", ["latent", "drifting"])
def test_a_fit_that_fails_says_so(rng, monkeypatch, method):
    log = synthetic.dated(synthetic.pool(rng, 50, 30, 200))
    assert Method(method)(log, RUN).details["converged"] is True
    monkeypatch.setattr(posterior, "MOST_SWEEPS", 1)
    *_, details, cautions = Method(method)(log, RUN)
    assert details["converged"] is False and "did not converge" in cautions[0].text


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.integers(1, 3), st.sampled_from([0, 0.5, 1]), st.integers(0, 400)),
        min_size=1,
        max_size=14,
    )
)
def test_tiny_pools_give_a_real_interval_or_a_reason(duels):
    first, gap, result, wait = np.array(duels).T
    log = duel_log(4, np.column_stack([first, (first + gap) % 4]), result)._replace(day=np.cumsum(wait))
    value, low, high, _, details, cautions = Method("drifting")(log, RUN)
    if value is None:
        assert details["reason"]
    else:
        assert low <= value and (cautions if high is None else value <= high)


def test_the_bounds_of_a_thin_pool_lie_where_the_likelihood_has_dropped(rng):
    log = synthetic.pool(rng, 3000, 4, 90, uneven=True).among_regulars(1)
    value, *bounds = Method("latent")(log, RUN)[:3]
    for bound in bounds:
        profile = Profile(log, Posterior(log, False, True))
        axis = np.linspace(*(profile.position_of((spread * LOGIT) ** 2) for spread in (value, bound)), 12)
        assert -np.trapezoid([profile.point(at).slope for at in axis], axis) == pytest.approx(DROP, abs=0.15)


def test_american_football_reads_alike_over_fifty_years_and_in_one_season(shared):
    ratings.ingest_file(shared / "data/matches/nfl-538-elo/nfl_games.csv.gz", pool="nfl")
    for period in ({"since": "1970"}, {"since": "2019-08", "until": "2020-03"}):
        assert 130 < ratings.spread("nfl", method="drifting", **period)["value"][0] < 145
