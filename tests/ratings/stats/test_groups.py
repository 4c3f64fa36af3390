"""The groups of players that chains of matches link."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ratings.stats.match_log import duel_log
from ratings.stats.selection import group_sizes


@given(st.integers(0, 2**32), st.integers(1, 400), st.integers(0, 3))
def test_they_are_those_of_a_plain_search_however_rare_the_links(seed, matches, bridges):
    rng = np.random.default_rng(seed)
    within_leagues = [3 * rng.integers(4) + rng.choice(3, 2, replace=False) for _ in range(matches)]
    pairs = rng.permutation(within_leagues + [rng.choice(12, 2, replace=False) for _ in range(bridges)])
    groups = [{player} for player in range(12)]
    for pair in map(set, pairs.tolist()):
        joined = set().union(*(group for group in groups if group & pair))
        groups = [joined, *(group for group in groups if not group & pair)]
    expected = [(len(group), np.isin(pairs, list(group)).sum()) for group in groups]
    players, entries = group_sizes(duel_log(12, pairs, np.ones(len(pairs))))
    assert sorted(zip(players, entries, strict=True)) == sorted(expected)
