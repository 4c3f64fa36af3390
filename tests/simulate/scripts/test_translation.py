"""The translation of scripts, against the same files run as ordinary Python, and against known values."""

import runpy
from pathlib import Path

import pytest

from ratings.kit import Table
from simulate.core.position import Position
from simulate.errors import GameError

SAMPLES = Path(__file__).with_name("python_samples.py")
EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    "name",
    [
        "numbers",
        "control",
        "words",
        "objects",
        "records",
        "combinations",
        "grids_and_recursion",
        "options_that_change_something",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("lists", "dicts_and_sets", "piles")),
    ],
)
def test_python_means_the_same_when_it_is_compiled(script, name):
    script(SAMPLES, name, steps=600)


@pytest.mark.parametrize("name", ["azul", "cant_stop", "knister", "marrakech", "perudo", "qawale"])
def test_an_example_agrees_with_its_twin(script, name):
    script(EXAMPLES / f"{name}.py", steps=500)


def test_the_comparison_notices_a_difference(script):
    with pytest.raises(GameError, match=r"line 3: the script goes another way.*only one of them offers False True"):
        script("""
            def play(table):
                face = table.roll(6)
                table.choose([[face] == (face,)])
                return [0, 1]
        """)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_runs_as_ordinary_python(path):
    table = Table(seed=1)
    assert sum(table.payoffs(runpy.run_path(path)["play"](table))) == 1


def test_equal_positions_have_equal_cells_however_they_came_about(script):
    game = script("""
        def play(table):
            piles = [[], []]
            for _ in range(3):
                face = table.roll(3)
                piles = [piles[1], sorted([*piles[0], face])]
            return [piles[table.choose([0, 1])][0], 2]
    """).game
    one, other = (Position(game).play(faces).state for faces in ("123", "321"))
    assert (one == other).all() and (one != Position(game).play("132").state).any()


def test_a_moves_number_depends_on_the_option_alone(script):
    game = script("""
        def play(table):
            low = table.roll(3)
            table.choose(["pass", *((low, high) for high in range(4)), *((2, n) for n in range(low, 5))])
            table.choose([list(range(n)) for n in range(low, 9)])
            return [0, 1]
    """).game
    for steps in ([], ["pass"]):
        one, other = (Position(game).play([face, *steps]).named() for face in "12")
        assert len(one.keys() & other.keys()) > 2 and len(set((one | other).values())) == len(one | other)
        assert all(one[name] == other[name] for name in one.keys() & other.keys())


def test_equal_cards_are_one_outcome_with_their_joint_weight(script):
    game = script("""
        def play(table):
            deck = table.pile(["gold"] * 300 + ["snake"] * 7)
            return table.winner(table.choose([0, 1]) if deck.draw() == deck.draw() else None)
    """).game
    position = Position(game).play(["snake"])
    assert {name: game.weight(position.state, move) for name, move in position.named().items()} == {
        "gold": 300,
        "snake": 6,
    }
    assert not game.hidden


@pytest.mark.parametrize(
    ("setup", "results", "payoffs"),
    [
        ("players=3", "[(5, 1), (5, 2), (4, 9)]", [0.5, 1, 0]),
        ("players=6", "[1, 1, 0, 0, 0, 2]", [0.7, 0.7, 0.2, 0.2, 0.2, 1]),
        ("players=4, teams=2", "[3, 7]", [0, 1, 0, 1]),
        ("players=4, teams=2", "table.winner(2)", [1, 0, 1, 0]),
        ("players=1, amounts=(0, 10)", "7", [7]),
        ("amounts=(-5, 5)", "[2.5, -2.5]", [2.5, -2.5]),
    ],
)
def test_results_become_payoffs(script, setup, results, payoffs):
    game = script(f"def play(table):\n table.setup({setup})\n table.choose(['go'])\n return {results}", steps=1).game
    assert Position(game).play(["go"]).payoffs() == pytest.approx(payoffs)


def test_a_list_that_outgrows_its_room_is_an_error_and_more_room_mends_it(script):
    text = """
        def play(table):
            table.setup(room=1)
            chain = []
            while len(chain) < 60 and table.choose(range(20)) == 0:
                chain.append(1)
            return [sum(chain), 1]
    """
    with pytest.raises(GameError, match=r"line 3: .*table\.setup\(room=4\)\.\n    chain = \[\]"):
        Position(script(text).game).play(["0"] * 60)
    assert Position(script(text.replace("room=1", "room=8")).game).play(["0"] * 60).payoffs() == [1, 0]


def test_a_picture_names_the_variables(script):
    game = script("""
        from ratings.kit import Grid

        def play(table):
            board, prices = Grid(3, 2), {"hut": 1}
            for mark in "XO":
                board[table.choose(board.find(None))] = mark
                prices["hut"] += 1
            return [prices["hut"], board.count("X")]
    """).game
    picture = str(Position(game).play(["2-0"]))
    assert "board:\n   0 1 2\n 0 . . X\n 1 . . ." in picture and "prices: {hut: 2}" in picture
