"""Kalah."""

import re

from simulate.games.kalah import SIDES
from tests.simulate.games.boards import after
from tests.simulate.peers import assert_random_play, walk_beside_openspiel


def sow(first, second, pit):
    """The position after the first seat's move, and its sides. A side is six pits and the store."""
    position = after("kalah")
    position.state[SIDES:] = [int.from_bytes(bytes(side), "little") for side in (first, second)]
    position = position.play([str(pit)])
    return position, [list(int(side).to_bytes(7, "little")) for side in position.state[SIDES:]]


def test_random_play():
    assert_random_play("kalah", 0.487, 0.061, 43.9, peer_matches=20_000)


def test_ending_in_the_store_gives_another_move():
    assert [after("kalah", pit).turn for pit in "123456"] == [1, 1, 0, 1, 1, 1]


def test_ending_in_an_empty_pit_captures_only_if_there_are_stones_opposite():
    _, sides = sow([1, 0, 0, 0, 0, 2, 0], [1, 0, 0, 0, 5, 0, 0], 1)
    assert sides == [[0, 0, 0, 0, 0, 2, 6], [1, 0, 0, 0, 0, 0, 0]]
    _, sides = sow([1, 0, 0, 0, 0, 2, 0], [1, 0, 0, 5, 0, 0, 0], 1)
    assert sides == [[0, 1, 0, 0, 0, 2, 0], [1, 0, 0, 5, 0, 0, 0]]


def test_a_full_lap_skips_the_other_store_and_captures_from_its_own_pit():
    _, sides = sow([13, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 3, 9], 1)
    assert sides == [[0, 1, 1, 1, 1, 1, 6], [1, 1, 1, 1, 1, 0, 9]]


def test_each_keeps_its_own_side_at_the_end():
    for stored, result in [(22, [0, 1]), (23, [0.5, 0.5]), (24, [1, 0])]:
        position, _ = sow([0, 0, 0, 0, 0, 1, stored], [3, 0, 0, 0, 0, 7, 37 - stored], 6)
        assert position.over and position.payoffs() == result


def test_matches_openspiel():
    def stones(board):
        return tuple(re.findall(r"\d+", str(board))[:14])

    def ours(position):
        return stones(position), None if position.over else position.turn

    def theirs(state):
        return stones(state), None if state.is_terminal() else state.current_player()

    walk_beside_openspiel("kalah", "mancala", ours, theirs, matches=100)
