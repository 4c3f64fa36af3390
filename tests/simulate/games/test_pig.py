"""Pig."""

import random

import pyspiel
import pytest

from simulate.core.game import CHANCE
from simulate.core.position import Position
from simulate.games import load_game
from tests.simulate.games.race_solver import first_seat_value
from tests.simulate.playing import check_game


@pytest.mark.slow
def test_value_under_best_play():
    assert first_seat_value(load_game("pig"), 2_200_000, 8_200_000) == pytest.approx(0.5305927, abs=5e-8)


def test_a_small_target_conforms():
    check_game("pig:target=10")


def test_holding_banks_and_a_one_loses_the_total():
    position = Position(load_game("pig")).play(["6", "roll", "5", "hold", "4", "roll", "1", "3"])
    assert str(position) == "seat 1: needs 89, has 3 this turn\nseat 2: needs 100"


def test_matches_openspiel():
    """OpenSpiel asks before a turn's first throw, and for a last hold; here neither is a choice."""
    game, peer, rng = load_game("pig:target=30"), pyspiel.load_game("pig(winscore=30)"), random.Random(0)
    for _ in range(200):
        position, state = Position(game), peer.new_initial_state()
        while not position.over:
            move = rng.choice(position.legal())
            if position.turn != CHANCE:
                assert (state.current_player(), state.legal_actions()) == (position.turn, position.legal())
            elif not state.is_chance_node():
                state.apply_action(0)
            state.apply_action(move - (position.turn == CHANCE))
            position = position.after(move)
        assert state.legal_actions() == [1]
        assert state.child(1).returns() == [2 * payoff - 1 for payoff in position.payoffs()]
