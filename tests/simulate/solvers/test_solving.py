"""Exact values against published ones and plain twins, the folds, and the `perfect` agent."""

import dataclasses
import functools
import random

import numpy as np
import pytest

from simulate.agents import load_agent
from simulate.compiler import jit
from simulate.core.game import BODY, CHANCE, MOVES, OVER, TURN, Game, new_state
from simulate.core.position import Position
from simulate.core.rules import NO_TAPE, rules_of
from simulate.errors import SpecError
from simulate.games import game_names, load_game
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions
from simulate.solvers.values import LIMIT, by_seat, obstacle, solution, solvable
from tests.simulate.games.race_solver import first_seat_value

compiled_only = pytest.mark.skipif(not jit.ENABLED, reason="too slow uncompiled")

AT, TRAIL, MAP = BODY, BODY + 1, BODY + 2
WHO, FIRST_GETS, SECOND_GETS, WAYS, WAY = range(5)
NODE = WAY + 3
WIN, DRAW, LOSS = (OVER, 4, 0), (OVER, 2, 2), (OVER, 0, 4)


def maze(*nodes, legal=None, **traits):
    """A game that walks a graph from node 0. A node is who acts and where to, or OVER and the two payoffs."""
    start = new_state(MAP + NODE * len(nodes), nodes[0][0])
    for index, (who, *rest) in enumerate(nodes):
        cells = [who, *rest] if who == OVER else [who, 0, 0, len(rest), *rest]
        start[MAP + NODE * index :][: len(cells)] = cells
    functions = {"legal": legal or _ways, "apply": _walk, "payoffs": _gets, "picture": str, "move_name": str}
    return Game(start=start, width=3, identity=TRAIL, **functions, **traits)


def _ways(state, moves):
    for way in range(state[MAP + NODE * state[AT] + WAYS]):
        moves[way] = way
    return state[MAP + NODE * state[AT] + WAYS]


def _fewer_ways_after_node_1(state, moves):
    moves[0], moves[1] = 0, 1
    return 1 if state[TRAIL] == 1 else state[MAP + NODE * state[AT] + WAYS]


def _walk(state, move):
    state[TRAIL], state[AT] = state[AT], state[MAP + NODE * state[AT] + WAY + move]
    state[TURN] = state[MAP + NODE * state[AT] + WHO]


def _gets(state, out):
    for seat in range(len(out)):
        out[seat] = state[MAP + NODE * state[AT] + FIRST_GETS + seat % 2]


def played(game, *agents, matches, fixed_seats=True):
    roster = [load_agent(agent) for agent in agents]
    return head_to_head(game, roster, matches, PlayConditions(1, 1), fixed_seats=fixed_seats, opening=0)


def opinions(position):
    """What `perfect` tells of each move."""
    agent, game = load_agent("perfect"), position.game
    player = agent.seated(game, agent.compile(), asked=True)
    player.choose(rules_of(game), position.state, player.mind, NO_TAPE)
    assert player.mind.work[0] > 0
    n = len(position.legal())
    return dict(zip(player.mind.moves[:n].tolist(), player.mind.values[:n].tolist(), strict=True))


def random_line(game, seed):
    """The unfinished positions of a random match."""
    position, generator = Position(game), random.Random(seed)
    while not position.over:
        yield position
        position = position.after(generator.choice(position.legal()))


@pytest.mark.parametrize(
    ("game", "value", "digits"),
    [
        ("tic-tac-toe", 0.5, 12),
        ("tic-tac-toe:skill=0.25", 0.65123399, 8),
        ("tic-tac-toe:skill=0.5", 0.66400861, 8),
        ("tic-tac-toe:skill=0.75", 0.65133012, 8),
        ("tic-tac-die", 737 / 1260 + 4 / 63, 12),
        pytest.param("pasa", 0.509163, 6, marks=[compiled_only, pytest.mark.slow]),
        pytest.param("pig", 0.5305927, 7, marks=[compiled_only, pytest.mark.slow]),
        pytest.param("ur:pieces=2", 0.51857291, 8, marks=compiled_only),
    ],
)
def test_known_values(rows, game, value, digits):
    first, second = rows("solve", game)
    assert (first["seat"], second["seat"], first["exploitability"]) == (1, 2, 0)
    assert [first["value"], second["value"]] == pytest.approx([value, 1 - value], abs=0.5 * 10**-digits)
    assert first["error"] < 1e-9


@pytest.mark.slow
@compiled_only
@pytest.mark.parametrize(("forced", "points"), [("false", 254.589609), ("true", 254.587729)])
def test_solitaire_yahtzee(rows, forced, points):
    (row,) = rows("solve", f"yahtzee:players=1,forced_joker={forced}")
    assert row["value"] == pytest.approx(points, abs=5e-7)


def test_a_hidden_game_gets_its_equilibrium(rows):
    first, second = rows("solve", "kuhn-poker")
    assert 0 < first["exploitability"] < 1e-4
    assert [first["value"], second["value"]] == pytest.approx([-1 / 18, 1 / 18], abs=2 * first["exploitability"])


@pytest.mark.parametrize("name", ["pig:target=6", "ur:pieces=1"])
def test_value_iteration_agrees_with_its_plain_twin(name):
    game = load_game(name)
    assert solution(game).worth == pytest.approx(first_seat_value(game, 10_000, 50_000), abs=1e-8)


@pytest.mark.parametrize(
    ("game", "value"),
    [
        (maze((0, 1, 2), (1, 0, 3), LOSS, WIN), 0.5),  # whoever leaves the circle loses
        (maze((0, 0, 1), LOSS), 0.5),
        (maze((0, 0, 1), WIN), 1),
        (maze((0, 1, 2), (1, 0), (CHANCE, 3, 4, 4), WIN, LOSS), 0.5),  # circling beats a bad gamble
        (maze((0, 1, 2), (1, 0), (CHANCE, 3, 3, 4), WIN, LOSS), 2 / 3),
        (maze((CHANCE, 0, 1, 2), WIN, DRAW), 0.75),
        (maze((0, 1), (1, 2), WIN, cap=1), 1),
        (maze((0, 1, 2), (2, 3, 4), (3, 3, 4), WIN, LOSS, seats=4, teams=2), 1),
        (maze((0, 1, 2), (OVER, 1, 3), (CHANCE, 3, 3, 4), WIN, LOSS, amounts=(0, 4)), 8 / 3),
        (maze((0, 1, 2), (OVER, 3, 0), (CHANCE, 3, 3, 4), WIN, LOSS, amounts=(-1, 9), seats=1), 3),
    ],
)
def test_small_graphs(game, value):
    assert by_seat(game, solution(game))[0] == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_cycles_without_chance_agree_with_a_deep_search_and_are_won_in_time(seed):
    generator = random.Random(seed)
    nodes = [(generator.randrange(2), *generator.sample(range(14), 2)) for _ in range(12)] + [WIN, LOSS]

    @functools.cache
    def value(at, depth):
        who, *rest = nodes[at]
        if who == OVER or depth == 0:
            return rest[0] / 4 if who == OVER else 0.5
        return (min if who else max)(value(child, depth - 1) for child in rest)

    game = maze(*nodes, cap=40)
    assert solution(game).worth == value(0, 40)
    assert played(game, "perfect", "perfect", matches=20).score(0)[0] == value(0, 40)


def test_perfect_takes_the_shortest_way_out_of_a_won_cycle():
    ladder = [(0, 0, rung + 1) for rung in range(12)]  # every move keeps the win, but half of them start afresh
    assert played(maze(*ladder, WIN, cap=13), "perfect", "random", matches=20).record(0)["wins"] == 20


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (load_game("kuhn-poker"), "hides information"),
        (load_game("yahtzee:players=3"), "three sides"),
        (load_game("yahtzee:players=1"), "limit of 1,000 positions"),
        (maze((0, 1, 2), (OVER, 1, 1), WIN, amounts=(0, 4)), "gain is not the other's loss"),
        (maze((0, 1, 2), (0, 2), (1, 3, 4), WIN, LOSS, legal=_fewer_ways_after_node_1), "how a position was reached"),
        (maze((0, 0, 1), (CHANCE, 0, 2), LOSS), "round for ever"),
    ],
)
def test_what_has_no_sure_value_is_refused(game, reason):
    assert reason in obstacle(game, 1000)
    assert not solvable(game, 1000)


def test_the_limit_counts_positions_whatever_was_solved_before():
    game = load_game("tic-tac-toe-misere")
    assert [solvable(game, limit) for limit in (626, 627, 626)] == [False, True, False]


@compiled_only
@pytest.mark.parametrize("game", ["chess", "backgammon", "connect-four"])
def test_a_large_game_is_refused_with_the_limit(cli, game):
    result = cli("solve", game, "--limit", 100_000)
    assert (result.code, result.out) == (2, "")
    assert "limit of 100,000 positions. Raise --limit" in result.err


@pytest.mark.parametrize("arguments", [("pig", "--limit", 0), ("pig", "--limit", 10**12), ("kuhn-poker", "--limit", 9)])
def test_a_limit_that_does_not_fit_is_refused(cli, arguments):
    result = cli("solve", *arguments)
    assert result.code == 2
    assert "--limit" in result.err


def test_the_default_limit_is_the_one_in_the_help(cli):
    assert f"{LIMIT:,}" in cli("solve", "--help").out


def test_tic_tac_toe_has_the_published_numbers_of_positions():
    game = load_game("tic-tac-toe")
    assert solution(dataclasses.replace(game, fold=None)).positions == 5478 - 958
    assert solution(game).positions == 765 - 138


@pytest.mark.parametrize("name", ["tic-tac-toe:skill=0.5", "tic-tac-toe-misere", "tic-tac-die:size=4,line=2"])
def test_folding_changes_no_value_and_shrinks_the_count(name):
    game = load_game(name)
    unfolded = dataclasses.replace(game, fold=None)
    assert solution(game).worth == pytest.approx(solution(unfolded).worth, abs=1e-12)
    assert solution(game).positions < solution(unfolded).positions / 6
    for position in (position for seed in range(20) for position in random_line(game, seed) if position.turn >= 0):
        assert opinions(position) == pytest.approx(opinions(Position(unfolded, position.state)), abs=1e-12)


_SMALLER = ["tic-tac-toe:size=7,line=4,skill=0.5", "gomoku:size=6", "connect6:size=7"]


@pytest.mark.parametrize("name", [name for name in game_names() + _SMALLER if load_game(name).fold])
def test_a_folded_position_has_the_same_futures(name):
    game = load_game(name)

    def fold(position):
        state = position.state.copy()
        game.fold(state)
        return Position(game, state)

    def futures(position):
        for move in position.legal():
            child, weight = position.after(move), game.weight(position.state, move) if position.turn == CHANCE else 0
            yield weight, child.over, child.payoffs() if child.over else fold(child).state.tolist()

    for position in list(random_line(game, 1))[:: 1 + game.width // 10]:
        image = fold(position)
        assert (image.turn, image.state[MOVES]) == (position.turn, position.state[MOVES])
        assert np.array_equal(fold(image).state, image.state)
        assert sorted(futures(image)) == sorted(futures(position))


def test_perfect_tells_the_values_of_a_plain_expectiminimax():
    def value(position):
        if position.over:
            return position.payoffs()[0]
        values = [value(position.after(move)) for move in position.legal()]
        if position.turn == CHANCE:
            return np.average(values, weights=[position.game.weight(position.state, m) for m in position.legal()])
        return min(values) if position.turn else max(values)

    game = load_game("tic-tac-toe:skill=0.5")
    late = [p for seed in range(12) for p in random_line(game, seed) if p.turn >= 0 and p.state[MOVES] >= 4]
    assert {position.turn for position in late} == {0, 1}
    for position in late:
        exact = {move: abs(position.turn - value(position.after(move))) for move in position.legal()}
        assert opinions(position) == pytest.approx(exact, abs=1e-12)


@pytest.mark.slow
@compiled_only
@pytest.mark.parametrize("name", ["tic-tac-toe:skill=0.5", "pig:target=20", "ur:pieces=2", "yahtzee:players=1"])
def test_the_sampled_score_is_the_exact_one(name):
    game = load_game(name)
    payoffs = played(game, *["perfect"] * game.seats, matches=3000 if game.amounts else 30_000).payoffs[:, 0]
    assert abs(payoffs.mean() - by_seat(game, solution(game))[0]) < 3.5 * payoffs.std() / len(payoffs) ** 0.5


@pytest.mark.slow
@compiled_only
def test_yahtzees_opinions_are_the_means_of_those_after_the_roll():
    game = load_game("yahtzee:players=1")

    def value(position):
        if position.over:
            return position.payoffs()[0] / game.amounts[1]
        throws = position.legal()
        values = [max(opinions(position.after(throw)).values()) for throw in throws]
        return np.average(values, weights=[game.weight(position.state, throw) for throw in throws])

    assert value(Position(game)) == pytest.approx(solution(game).worth, abs=1e-12)
    for position in [position for position in random_line(game, 1) if position.turn == 0][::-6]:
        for move, told in sorted(opinions(position).items())[::8]:
            assert told == pytest.approx(value(position.after(move)), abs=1e-12)


@pytest.mark.parametrize("name", ["tic-tac-toe", pytest.param("tic-tac-chess", marks=compiled_only)])
def test_perfect_never_loses_a_drawn_game(name):
    record = played(
        load_game(name), "perfect", "alphabeta:nodes=50,blunder=0.3", matches=200, fixed_seats=False
    ).record(0)
    assert record["losses"] == 0 < record["wins"]


def test_perfect_breaks_ties_evenly():
    game = maze((0, 1, 2, 3), (OVER, 3, 0), (OVER, 1, 0), (CHANCE, 4, 5), (OVER, 2, 0), WIN, amounts=(0, 4), seats=1)
    points = played(game, "perfect", matches=2000).payoffs[:, 0]
    assert 1 not in points
    assert (points == 3).mean() == pytest.approx(0.5, abs=0.04)


def test_perfect_refuses_what_cannot_be_solved():
    with pytest.raises(SpecError, match="perfect cannot play kuhn-poker: it hides information"):
        played(load_game("kuhn-poker"), "perfect", "random", matches=2)
