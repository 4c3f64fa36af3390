"""Tic-tac-toe in a cube."""

import itertools

import pytest

from simulate.games.tic_tac_toe_3d import LINE_COUNT
from tests.simulate.games.boards import after, value, walk_beside_twin
from tests.simulate.playing import check_game


def plain_lines(size, diagonals):
    cells = set(itertools.product(range(size), repeat=3))
    steps = [step for step in itertools.product((-1, 0, 1), repeat=3) if step > (0, 0, 0)]
    steps = [step for step in steps if diagonals or step[0] == 0 or step == (1, 0, 0)]
    lines = [{(z + i * dz, y + i * dy, x + i * dx) for i in range(size)} for z, y, x in cells for dz, dy, dx in steps]
    return [{f"{'abcd'[x]}{y + 1}.{z + 1}" for z, y, x in line} for line in lines if line <= cells]


@pytest.mark.parametrize(("size", "diagonals", "known"), [(3, True, 49), (3, False, 33), (4, True, 76), (4, False, 56)])
def test_agrees_with_plain_rules(size, diagonals, known):
    spec, lines = f"tic-tac-toe-3d:size={size},diagonals={diagonals}", plain_lines(size, diagonals)
    assert after(spec).state[LINE_COUNT] == len(lines) == known

    def twin():
        empty, held = set().union(*lines), [set(), set()]
        for number in range(size**3):
            seat = number % 2
            cell = yield seat, empty
            empty.remove(cell)
            held[seat].add(cell)
            if any(line <= held[seat] for line in lines):
                return 1 - seat
        return 0.5

    assert walk_beside_twin(spec, twin, 40) >= {0, 1}


def test_a_line_through_the_layers_needs_diagonals():
    moves = "a1.1 b1.1 b2.2 c1.1 c3.3"
    assert after("tic-tac-toe-3d", moves).payoffs() == [1, 0]
    assert not after("tic-tac-toe-3d:diagonals=false", moves).over


def test_evaluation_prefers_the_centre():
    start = after("tic-tac-toe-3d")
    assert max(start.named(), key=lambda name: value(start.play([name]))) == "b2.2"


def test_qubic_conforms():
    check_game("tic-tac-toe-3d:size=4")
