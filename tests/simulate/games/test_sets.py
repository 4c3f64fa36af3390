"""Picking a member of a set of bits, against a list of the members."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simulate.games._shared.sets import nth_of_groups, nth_of_pair, nth_of_set, toggle


@given(st.sets(st.integers(0, 127)))
def test_the_nth_member_of_two_words(members):
    words = np.zeros(2, np.int64)
    for member in members:
        toggle(words, 0, member)
    places = range(len(members))
    assert [nth_of_pair(*words, n) for n in places] == [nth_of_set(words, 0, 2, n) for n in places] == sorted(members)


@given(st.lists(st.integers(0, 5), max_size=16))
def test_the_nth_item_of_groups_that_may_be_empty(sizes):
    items = [(group, place) for group, size in enumerate(sizes) for place in range(size)]
    assert [nth_of_groups(np.array(sizes), len(sizes), n) for n in range(len(items))] == items
