"""The horizon, against the variance of simulated totals."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from benchmarks import synthetic
from ratings.common.run import Run
from ratings.methods import Method
from ratings.stats.skill_share import SkillShare


def simulated_share(rng, spread, sides, team, threshold, advantage, winner_only):
    """The correlation of one player's scores in two matches, each with fresh partners and opponents."""
    count = 300_000
    own, scores = rng.normal(0, spread, count), []
    for _ in range(2):
        skills = rng.normal(0, spread, (count, sides, team))
        skills[:, 0, 0] = own
        strength = skills.mean(axis=2)
        if sides == 2:
            scores.append(
                synthetic.outcomes(rng, strength @ [1, -1] + advantage * rng.choice([-1, 1], count), threshold)
            )
        else:
            performance = strength * synthetic.ELO + rng.gumbel(size=strength.shape)
            performance = performance == performance.max(axis=1, keepdims=True) if winner_only else performance
            scores.append(rankdata(performance, axis=1)[:, 0])
    return np.corrcoef(scores)[0, 1]


@pytest.mark.parametrize(
    ("sides", "team", "threshold", "advantage", "winner_only"),
    [
        (2, 1, 0, 0, 0),
        (2, 1, 150, 0, 0),
        (2, 1, 0, 200, 0),
        (2, 2, 0, 0, 0),
        (4, 1, 0, 0, 0),
        (4, 1, 0, 0, 1),
        (3, 2, 0, 0, 0),
    ],
)
def test_skills_share_is_the_correlation_of_two_scores(sides, team, threshold, advantage, winner_only):
    rng = np.random.default_rng(0)
    log = synthetic.group_pool(rng, 24, 4, 250, sides=sides, team=team, winner_only=winner_only)
    log = log._replace(home=np.tile(np.int8([1] + [0] * (sides - 1)), log.matches))
    truth = simulated_share(rng, 250, sides, team, threshold, advantage, winner_only)
    assert SkillShare(log, threshold, advantage)(250) == pytest.approx(truth, abs=0.005)


@given(st.integers(2, 40), st.floats(1, 1000))
def test_skills_share_rises_with_the_spread_and_stays_a_share(sides, spread):
    share = SkillShare(synthetic.group_pool(np.random.default_rng(0), sides, 2, 100, sides=sides), 0, 0)
    assert 0 == share(0) < share(spread) < share(1.2 * spread) < 1


def test_after_the_horizon_half_the_variance_of_totals_is_skill():
    rng = np.random.default_rng(1)
    found = Method("horizon")(synthetic.pool(rng, 3000, 40, 80), Run(1))
    skills, matches = rng.normal(0, 80, 40_000), round(found.value)
    leads = (np.repeat(skills, matches) - rng.normal(0, 80, matches * len(skills)) for _ in range(2))
    totals = [synthetic.outcomes(rng, lead).reshape(-1, matches).sum(axis=1) for lead in leads]
    assert np.corrcoef(totals)[0, 1] == pytest.approx(0.5, abs=0.03)
    assert found.low < found.value < found.high and found.details["matches_needed"] == 9


def test_a_coin_has_only_a_lower_bound_and_a_perfect_order_only_an_upper():
    coin = Method("horizon")(synthetic.pool(np.random.default_rng(3), 200, 50, 0), Run(1))
    assert coin.high is None and coin.low > 100
    ordered = Method("horizon")(synthetic.deterministic_pool(np.random.default_rng(0), 30, 40, 1), Run(1))
    assert ordered.value is None and ordered.high < 3
