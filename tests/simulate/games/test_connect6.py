"""Connect6."""

import re

from simulate.games import load_game
from tests.simulate.games.boards import after, marks
from tests.simulate.playing import random_match


def test_one_stone_and_then_two_a_turn():
    assert [position.turn for position in random_match(load_game("connect6"), 0)[:8]] == [0, 1, 1, 0, 0, 1, 1, 0]


def test_five_do_not_win_but_six_do_in_the_middle_of_a_turn():
    five = after("connect6", "a1 a9 c9 b1 c1 e9 g9 d1 e1 i9 k9")
    assert not five.over and five.play(["f1"]).over and five.play(["f1"]).payoffs() == [1, 0]


def test_seven_win_too():
    position = after("connect6", "a1 s19 r18 c1 e1 q17 o15 g1 i1 n14 m13 k1 m1 p16")
    assert position.over and position.payoffs() == [0, 1]


def has_six(position, size, own):
    board = marks(position)
    text = "|".join(board[start : start + size] for start in range(0, size * size, size))
    return any(re.search(f"({own}.{{{gap}}}){{5}}{own}", text) for gap in (0, size - 1, size, size + 1))


def test_results_agree_with_a_plain_search_for_lines():
    results = set()
    for size, seed in [(19, 0), (19, 1), *((8, seed) for seed in range(40))]:
        *_, before, last = random_match(load_game(f"connect6:size={size}"), seed)
        assert not has_six(before, size, "X") and not has_six(before, size, "O")
        assert last.payoffs()[0] == (1 + has_six(last, size, "X") - has_six(last, size, "O")) / 2
        assert last.payoffs()[0] != 0.5 or "." not in marks(last)
        results.add(last.payoffs()[0])
    assert results == {0, 0.5, 1}
