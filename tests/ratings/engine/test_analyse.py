"""`ratings analyse`, against values that are known exactly."""

import functools
import json
import os
import shlex
import subprocess
import sys

import numpy as np
import pytest

import ratings
from simulate.core.position import Position
from simulate.games import load_game


def values(command, rows):
    found = rows("analyse", *shlex.split(command))
    assert all(list(row) == ["move", "value"] for row in found)
    valued = [row["value"] for row in found if row["value"] is not None]
    assert [row["value"] for row in found[: len(valued)]] == sorted(valued, reverse=True)
    return {row["move"]: row["value"] for row in found}


def test_rollouts_give_the_value_of_random_play(rows):
    game = load_game("tic-tac-toe")

    @functools.cache
    def exact(state):
        position = Position(game, np.array(state))
        after = [exact(tuple(position.after(move).state)) for move in position.legal()]
        return np.mean(after) if after else position.payoffs()[0]

    found, start = values("tic-tac-toe --agent random", rows), Position(game)
    assert found == pytest.approx({name: exact(tuple(start.play([name]).state)) for name in found}, abs=0.006)
    assert np.mean(list(found.values())) == pytest.approx(737 / 1260 + 8 / 63 / 2, abs=0.004)


@pytest.mark.parametrize(
    ("command", "expected", "tolerance"),
    [
        ("tic-tac-toe --moves b2 b1", dict.fromkeys(["a1", "c1", "a2", "c2", "a3", "c3"], 1) | {"b3": 0.5}, 1e-6),
        ("tic-tac-toe --moves a1,b2,c3,b1,b3,a3,c1 --agent uct", {"c2": 0.5, "a2": 0}, 1e-9),
        # Chips. Against a random player the queen's bet wins the ante half the time, and else breaks even.
        ("kuhn-poker --moves Q K --agent random", {"bet": 0.5, "check": -0.25}, 0.02),
        ("kuhn-poker --moves Q K bet", {"call": 2, "fold": -1}, 1e-9),
        ("kuhn-poker --moves J Q bet --agent pimc:deals=10000", {"call": 0, "fold": -1}, 0.08),
        ("kuhn-poker --moves K Q bet --agent alphabeta:clairvoyant=true", {"fold": -1, "call": -2}, 1e-5),
        # Places, not chips.
        ("kuhn-poker --moves J Q bet --agent pipmc:rollouts=10000", {"call": 0.5, "fold": 0}, 0.02),
    ],
)
def test_known_values(rows, command, expected, tolerance):
    assert values(command, rows) == pytest.approx(expected, abs=tolerance)


def test_a_small_game_gets_exact_values(rows):
    """Half the time the first seat picks its square, and else the die does."""
    found = list(values("tic-tac-toe:skill=0.5 --moves free", rows).values())
    assert (max(found) + np.mean(found)) / 2 == pytest.approx(0.66400861, abs=1e-6)


@pytest.mark.parametrize("agent", ["alphabeta", "uct", "ismcts", "pimc", "pipmc"])
def test_mate_in_one(agent):
    found = ratings.analyse("chess", fen="6k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1", agent=agent)
    assert found["move"][0] == "a1a8" and found["value"][0] == pytest.approx(1, abs=1e-6)


def test_a_lone_players_values_are_points(rows):
    """With one box left and no throw, the score is certain, also for `pipmc`."""
    position, names = Position(load_game("yahtzee:players=1")), []
    while not position.over:
        names.append(next(iter(position.named())))
        position = position.play(names[-1:])
    for agent in ("pipmc", "uct", "random"):
        found = values(f"yahtzee:players=1 --agent {agent} --moves {','.join(names[:-1])}", rows)
        assert found[names[-1]] == pytest.approx(position.payoffs()[0])


@pytest.mark.parametrize("agent", ["ismcts", "pimc", "pipmc", "random"])
def test_values_ignore_the_cards_of_others(rows, agent):
    one, other = (values(f"leduc-poker --moves QH {card} --agent {agent}", rows) for card in ("JS", "KS"))
    assert one == other != values(f"leduc-poker --moves QH JS --agent {agent} --seed 7", rows)


def test_uncompiled_searches_give_the_same_values():
    agents = ["ismcts:iterations=300", "pimc:deals=3,nodes=60", "uct:iterations=9,per_move=true,clairvoyant=true"]
    found = f"[ratings.analyse('leduc-poker', moves='QH JS', agent=agent).to_dict('list') for agent in {agents}]"
    command = [sys.executable, "-c", f"import json, ratings; print(json.dumps({found}))"]
    plain = subprocess.check_output(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, timeout=120)
    here = [ratings.analyse("leduc-poker", moves="QH JS", agent=agent).to_dict("list") for agent in agents]
    assert json.loads(plain) == here


@pytest.mark.parametrize("name", ["uct", "ismcts"])
def test_untried_moves_come_last_without_a_value(rows, name):
    found = values(f"tic-tac-toe --agent {name}:iterations=4", rows)
    assert [value is None for value in found.values()] == [False] * 4 + [True] * 5


def test_blunders_do_not_change_what_a_search_thinks(rows):
    assert values("connect-four --agent uct:blunder=1", rows) == values("connect-four --agent uct", rows)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ur", "Choose from: 0 1 2 3 4"),
        ("tic-tac-toe --moves a1 a2 b1 b2 c1", "is over"),
        ("tic-tac-toe --moves a1 a1", "move 2, 'a1', is not legal"),
        ("tic-tac-toe --fen x", "no notation"),
        ("kuhn-poker --moves K J --agent uct", "hides information"),
        ("tic-tac-toe --agent utc", "unknown agent"),
        ("kuhn-poker --moves K J --agent pimc:deals=0", "deals must be from 1"),
        (f"chess --agent uci:command={shlex.quote(sys.executable)}", "gives only its move"),
    ],
)
def test_bad_input_gets_one_line(cli, command, message):
    run = cli("analyse", *shlex.split(command))
    assert (run.code, run.out) == (2, "") and message in run.err and run.err.count("\n") == 1
