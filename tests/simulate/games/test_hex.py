"""Hex."""

import heapq

import pytest

from simulate.games import load_game
from simulate.games.hex import stones_needed
from tests.simulate.games.boards import after, marks
from tests.simulate.peers import assert_random_play, walk_beside_openspiel
from tests.simulate.playing import check_game, random_match


def test_random_play():
    assert_random_play("hex:swap=false", 0.524, 0, 107.4, peer_matches=20_000)


def test_cells_touch_along_the_short_diagonal_only():
    assert after("hex:size=3", "c1 a1 b2 b1 a3").payoffs() == [1, 0]
    assert not after("hex:size=3", "a1 c1 b2 b1 c3").over
    position = after("hex:size=3", "a1 a3 b1 b2 c3 c1")
    assert position.over and position.payoffs() == [0, 1]


def test_a_swap_mirrors_the_first_stone_and_is_offered_once():
    swapped = after("hex:size=3", "c1 swap")
    assert marks(swapped) == "......O.." and swapped.turn == 0
    assert "c1" in swapped.named() and "a3" not in swapped.named()
    for position in (after("hex"), swapped, after("hex", "a1 a2 a3"), after("hex:swap=false", "a1")):
        assert "swap" not in position.named()
    assert swapped.play(["a1", "b3", "b1", "c3"]).payoffs() == [0, 1]


def shortest_path(board, size, own):
    """Dijkstra's algorithm, down the rows for X and along them for O."""
    cost = {divmod(i, size)[:: 1 if own == "X" else -1]: int(m == ".") for i, m in enumerate(board) if m in (own, ".")}
    waiting = sorted((cost.pop((0, file)), 0, file) for file in range(size) if (0, file) in cost)
    while waiting:
        length, rank, file = heapq.heappop(waiting)
        if rank == size - 1:
            return length
        for i, j in [(0, 1), (0, -1), (1, 0), (1, -1), (-1, 0), (-1, 1)]:
            if (rank + i, file + j) in cost:
                heapq.heappush(waiting, (length + cost.pop((rank + i, file + j)), rank + i, file + j))
    return None


@pytest.mark.parametrize("size", [2, 5, 8, 11, 12, 19])
def test_distances_and_the_winner_agree_with_a_plain_search(size):
    for seed in range(3):
        *running, last = random_match(load_game(f"hex:size={size}"), seed)
        for position in running[:: -size - 1]:
            lengths = [shortest_path(marks(position), size, own) for own in "XO"]
            assert all(lengths) and [stones_needed(position.state, seat) for seat in range(2)] == lengths
        assert [shortest_path(marks(last), size, own) == 0 for own in "XO"] == last.payoffs()


@pytest.mark.parametrize("spec", ["hex:size=2", "hex:size=13,swap=false"])
def test_other_options_conform(spec):
    check_game(spec)


@pytest.mark.parametrize(("size", "swap", "matches"), [(3, True, 100), (6, True, 10), (11, False, 1)])
def test_matches_openspiel(size, swap, matches):
    spec, peer = f"hex:size={size},swap={swap}", f"hex(board_size={size},swap={swap})"
    walk_beside_openspiel(spec, peer, marks, lambda state: marks(state, "xo."), matches)
