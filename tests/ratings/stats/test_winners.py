"""The share of the players whose true win rate is above 0."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearson3

from ratings.stats.money.winners import _share_above_zero


@given(st.floats(-5, 5), st.floats(0.01, 5), st.floats(-4, 4))
def test_it_is_scipys_share_of_a_pearson_distribution(mean, edge, skew):
    assert _share_above_zero(mean, edge, skew) == pytest.approx(pearson3.sf(0, skew, mean, edge), abs=1e-3)
