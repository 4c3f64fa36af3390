"""Leduc poker."""

import pytest

from simulate.games import load_game
from tests.simulate.games.boards import after
from tests.simulate.games.small_games import assert_same_tree, assert_uniform_deals, equilibrium_value


def test_a_pair_beats_a_higher_card():
    assert after("leduc-poker", "JH KS bet raise call JS check bet raise call").payoffs() == [13, -13]


def test_value():
    assert equilibrium_value(load_game("leduc-poker")) == pytest.approx(-0.085606424, abs=1e-9)


def test_tree_and_information_sets_match_openspiel():
    assert assert_same_tree(load_game("leduc-poker"), "leduc_poker") == 936


def test_resampling_is_uniform():
    assert_uniform_deals(load_game("leduc-poker"), every=7)
