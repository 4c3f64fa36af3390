"""Minipoker."""

import pytest

from simulate.games import load_game
from tests.simulate.games.boards import after
from tests.simulate.games.small_games import assert_uniform_deals, equilibrium_value


@pytest.mark.parametrize(("moves", "chips"), [("J K check", -1), ("J K bet fold", 1), ("K Q bet call", 2)])
def test_payoffs(moves, chips):
    position = after("minipoker", moves)
    assert position.over and position.payoffs() == [chips, -chips]


def test_value():
    assert equilibrium_value(load_game("minipoker")) == pytest.approx(1 / 18)


def test_resampling_is_uniform():
    assert_uniform_deals(load_game("minipoker"))
