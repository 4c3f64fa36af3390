"""The agents' choices, against plain searches and known results."""

import dataclasses
import random

import numpy as np
import pytest

from simulate.agents import load_agent
from simulate.agents.alphabeta import DELAY, GUESS
from simulate.contest import contest
from simulate.errors import SpecError
from simulate.games import game_names, load_game
from simulate.match import TRACE, Table
from simulate.position import Position
from simulate.protocol import CHANCE, MOVES, NO_MOVE
from simulate.series import Conditions
from tests.simulate.conformance import play, random_match


def move_of(agent, position, seed=0, tape=0):
    """The agent's move as the match loop gets it."""
    game = dataclasses.replace(position.game, start=position.state, cap=position.game.cap)
    record, table = (
        np.full(1, NO_MOVE),
        Table(game, [load_agent(agent), load_agent("random")], seed, 0, np.zeros(1, int)),
    )
    lineup = [int(seat != position.turn) for seat in range(game.seats)]
    table.play(lineup, np.array([0]), np.array([tape]), record)
    return record[0]


def decisions(spec, count):
    game = load_game(spec)
    found = [at for seed in range(count) for at in random_match(game, seed) if at.turn >= 0 and len(at.legal()) > 1]
    return random.Random(0).sample(found, count)


def expectiminimax(position, depth, seat):
    """The plain twin of the search: no pruning and no table."""
    game = position.game
    if position.over:
        return (2 * position.payoffs()[seat] - 1) * (1 - DELAY * position.state[MOVES])
    if depth == 0:
        return GUESS * game.evaluate(position.state, seat)
    moves = position.legal()
    children = [position.after(move) for move in moves]
    if position.turn == CHANCE:
        values = [expectiminimax(child, depth - (child.turn == CHANCE), seat) for child in children]
        return np.average(values, weights=[game.weight(position.state, move) for move in moves])
    return (max if position.turn == seat else min)(expectiminimax(child, depth - 1, seat) for child in children)


@pytest.mark.parametrize(("spec", "depth"), [("tic-tac-toe:size=4", 3), ("tic-tac-toe:skill=0.5", 3), ("ur", 3)])
def test_alphabeta_finds_a_best_move_of_the_plain_search(spec, depth):
    for position in decisions(spec, 12):
        values = {move: expectiminimax(position.after(move), depth - 1, position.turn) for move in position.legal()}
        assert values[move_of(f"alphabeta:depth={depth}", position)] == pytest.approx(max(values.values()), abs=1e-9)


def test_a_whole_search_plays_tic_tac_toe_with_dice_at_its_exact_value():
    outcomes = play(load_game("tic-tac-toe:skill=0.25"), ["alphabeta:depth=9"], 600)
    assert outcomes.payoffs[:, 0].mean() == pytest.approx(0.65123399, abs=0.06)


@pytest.mark.parametrize("agent", ["alphabeta:depth=9", "uct:iterations=20000"])
def test_strong_agents_draw_tic_tac_toe_in_many_ways(agent):
    outcomes = play(load_game("tic-tac-toe"), [agent], 20)
    assert (outcomes.payoffs == 0.5).all() and len(set(outcomes.facts[:, TRACE])) > 5


@pytest.mark.parametrize("agent", ["alphabeta", "uct", "pipmc:rollouts=100"])
def test_agents_take_a_win_and_block_a_loss(agent):
    start = Position(load_game("tic-tac-toe"))
    for moves, best in (("a1 a2 b1 b2", "c1"), ("a1 b2 b1", "c1")):
        position = start.play(moves.split())
        assert move_of(agent, position) == position.named()[best]


@pytest.mark.parametrize("agent", ["random", "alphabeta", "uct:iterations=200", "pipmc", "pipmc:blunder=0.5"])
def test_an_honest_agent_ignores_the_tape(agent):
    for position in decisions("ur", 8):
        assert len({move_of(agent, position, tape=tape) for tape in range(4)}) == 1


@pytest.mark.parametrize("agent", ["alphabeta:clairvoyant=true", "uct:iterations=200,clairvoyant=true"])
def test_foresight_wins_ur(agent):
    agents = [load_agent(agent), load_agent(agent.replace("true", "false"))]
    assert contest(load_game("ur"), agents, 60, Conditions(1)).score(0)[1] > 0.6


@pytest.mark.parametrize("spec", ["kuhn-poker", "agram"])
def test_an_honest_agent_ignores_what_it_cannot_see(spec):
    differed = 0
    for index, position in enumerate(decisions(spec, 12)):
        other = Position(position.game, position.state)
        position.game.conceal(other.state, position.turn)
        position.game.resample(other.state, position.turn, np.array([index]))
        differed += (other.state != position.state).any()
        assert move_of("pipmc:rollouts=2", position) == move_of("pipmc:rollouts=2", other)
    assert differed


def test_a_certain_blunder_is_random_play():
    first = play(load_game("tic-tac-toe"), ["alphabeta:blunder=1"], 40_000).payoffs[:, 0]
    assert (first == 1).mean() == pytest.approx(737 / 1260, abs=0.01)


@pytest.mark.parametrize("agent", ["alphabeta", "uct"])
def test_searches_refuse_hidden_information(agent):
    with pytest.raises(SpecError, match="hides information"):
        contest(load_game("kuhn-poker"), [load_agent(agent)] * 2, 2, Conditions(1))


NO_EDGE = ("pasa", "tic-tac-die", "rock-paper-scissors")
SMALLER = {"go": "go:size=9", "connect6": "connect6:size=9", "gomoku": "gomoku:size=9", "hex": "hex:size=7"}


@pytest.mark.parametrize("name", [name for name in game_names() if name not in NO_EDGE])
def test_thinking_beats_random_play(name):
    """Matches are added until the interval clears the random rate, so a game costs only what it takes to show that."""
    game, opponent = load_game(SMALLER.get(name, name)), load_agent("random")
    baseline = contest(game, [opponent] * game.seats, 2000, Conditions(1, 1)).scores.mean()
    for agent in map(load_agent, ("pipmc:rollouts=4", "uct:iterations=150", "alphabeta:nodes=300")):
        if not agent.refuses(game):
            agents = [agent, *[opponent] * (game.seats - 1)]
            scores = (
                contest(game, agents, tapes * game.seats, Conditions(tapes, 1)).score(0) for tapes in (8, 40, 1000)
            )
            assert any(low > baseline for _, low, _ in scores), agent.name
