"""The agents' choices, against plain searches and known results."""

import dataclasses
import random

import numpy as np
import pytest

from simulate.agents import load_agent
from simulate.core.game import CHANCE, MOVES, NO_MOVE
from simulate.core.position import Position
from simulate.core.rules import NO_TAPE, rules_of
from simulate.errors import SpecError
from simulate.games import game_names, load_game
from simulate.play.head_to_head import head_to_head
from simulate.play.match import TRACE, Table
from simulate.play.series import PlayConditions
from simulate.search.alphabeta import DELAY, GUESS
from simulate.tools.move_values import analyse
from tests.simulate import guessing
from tests.simulate.playing import play, random_match


def move_of(spec, position, seed=0, tape=0):
    """The agent's move as the match loop gets it."""
    agent, whole = load_agent(spec), position.game
    scratch, knowledge = agent.scratch(whole), agent.knowledge(whole)  # not those of the game that starts here
    agent = dataclasses.replace(agent, scratch=lambda _: scratch, knowledge=lambda _: knowledge)
    game, record = dataclasses.replace(whole, start=position.state), np.full(1, NO_MOVE)
    table = Table(game, [agent, load_agent("random")], seed, 0, np.zeros(1, int))
    table.play([int(seat != position.turn) for seat in range(game.seats)], np.array([0]), np.array([tape]), record)
    return record[0]


def values_of(spec, position, seed=0):
    return analyse(position, load_agent(spec), seed).values


def decisions(spec, count):
    game = load_game(spec)
    found = [at for seed in range(count) for at in random_match(game, seed) if at.turn >= 0 and len(at.legal()) > 1]
    return random.Random(0).sample(found, count)


def expectiminimax(position, depth, seat, by_turns=False):
    """The plain twin of the search: no pruning and no table."""
    game = position.game
    if position.over:
        return (2 * position.payoffs()[seat] - 1) * (1 - DELAY * position.state[MOVES])
    if depth == 0:
        return GUESS * game.evaluate(position.state, seat)
    if position.turn == CHANCE:
        moves = position.legal()
        children = [position.after(move) for move in moves]
        values = [expectiminimax(child, depth - (child.turn == CHANCE), seat, by_turns) for child in children]
        return np.average(values, weights=[game.weight(position.state, move) for move in moves])
    return (max if position.turn == seat else min)(plain_values(position, depth, seat, by_turns).values())


def plain_values(position, depth, seat, by_turns=False):
    """Each move's value to the seat, from -1 to 1, by name."""
    children = {name: position.after(move) for name, move in position.named().items()}
    return {
        name: expectiminimax(child, depth - (not by_turns or child.turn != position.turn), seat, by_turns)
        for name, child in children.items()
    }


def as_scores(values):
    return {name: (value + 1) / 2 for name, value in values.items()}


@pytest.mark.parametrize(("spec", "depth"), [("tic-tac-toe:size=4", 3), ("tic-tac-toe:skill=0.5", 3), ("ur", 3)])
def test_alphabeta_finds_a_best_move_of_the_plain_search(spec, depth):
    for position in decisions(spec, 12):
        values = {move: expectiminimax(position.after(move), depth - 1, position.turn) for move in position.legal()}
        assert values[move_of(f"alphabeta:depth={depth}", position)] == pytest.approx(max(values.values()), abs=1e-9)


@pytest.mark.parametrize(
    ("spec", "option", "depth"),
    [
        ("tic-tac-toe:size=4", "depth", 3),
        ("tic-tac-toe:skill=0.5", "depth", 2),
        ("ur", "depth", 3),
        ("kalah", "depth", 3),
        ("kalah", "turns", 1),
        ("kalah", "turns", 2),
        ("quarto", "turns", 1),
        ("ur", "turns", 2),
    ],
)
def test_alphabeta_tells_the_values_of_the_plain_search(spec, option, depth):
    for position in decisions(spec, 8):
        plain = as_scores(plain_values(position, depth, position.turn, by_turns=option == "turns"))
        assert values_of(f"alphabeta:{option}={depth}", position) == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize("share", [0.3, 1])
def test_random_replies_mix_the_best_reply_with_a_uniform_one(share):
    position, seeds = Position(load_game("kalah")), 300
    told = [values_of(f"alphabeta:depth=2,random_replies={share}", position, seed) for seed in range(seeds)]
    for name, move in position.named().items():
        child, found = position.after(move), np.array([values[name] for values in told])
        replies = np.array(list(as_scores(plain_values(child, 1, position.turn)).values()))
        own = child.turn == position.turn  # it moves again, and then never at random
        expected = replies.max() if own else share * replies.mean() + (1 - share) * replies.min()
        assert np.abs(found[:, None] - replies).min(axis=1).max() < 1e-9
        assert found.mean() == pytest.approx(expected, abs=1e-9 + 4 * found.std() / seeds**0.5)


@pytest.mark.parametrize(("skill", "known"), [(0.25, 0.65123399), (0.5, 0.66400861), (0.75, 0.65133012)])
def test_a_whole_search_finds_the_exact_value_of_tic_tac_toe_with_dice(skill, known):
    """The first seat picks its square with probability `skill`, and else the die does."""
    position = Position(load_game(f"tic-tac-toe:skill={skill}")).play(["free"])
    values = list(values_of("alphabeta:depth=9", position).values())
    assert skill * max(values) + (1 - skill) * np.mean(values) == pytest.approx(known, abs=1e-6)


@pytest.mark.parametrize("agent", ["alphabeta:depth=9", "uct:iterations=20000", "ismcts:iterations=10000"])
def test_strong_agents_draw_tic_tac_toe_in_many_ways(agent):
    outcomes = play(load_game("tic-tac-toe"), [agent], 20)
    assert (outcomes.payoffs == 0.5).all() and len(set(outcomes.facts[:, TRACE])) > 5


@pytest.mark.parametrize("agent", ["alphabeta", "uct", "ismcts", "pimc", "pipmc:rollouts=100"])
def test_agents_take_a_win_and_block_a_loss(agent):
    start = Position(load_game("tic-tac-toe"))
    for moves, best in (("a1 a2 b1 b2", "c1"), ("a1 b2 b1", "c1")):
        position = start.play(moves.split())
        assert move_of(agent, position) == position.named()[best]


@pytest.mark.parametrize("name", ["uct", "ismcts"])
def test_a_budget_per_move_is_one_times_the_legal_moves(name):
    for position in decisions("connect-four", 4):
        whole = values_of(f"{name}:iterations={30 * len(position.legal())}", position)
        assert values_of(f"{name}:iterations=30,per_move=true", position) == whole


@pytest.mark.parametrize("name", ["uct", "ismcts"])
def test_a_tree_search_has_bounded_room(name):
    assert 8 * sum(load_agent(f"{name}:iterations=512,per_move=true").scratch(load_game("go"))) < 310e6


def test_ismcts_goes_on_when_its_table_is_full(monkeypatch):
    monkeypatch.setattr("simulate.agents.ismcts.MOST_SLOTS", 16)
    position, agent = Position(load_game("tic-tac-toe")).play(["a1", "a2", "b1", "b2"]), load_agent("ismcts")
    mind = agent.seated(position.game, agent.choose).mind
    assert agent.choose(rules_of(position.game, plain=True), position.state, mind, NO_TAPE) == position.named()["c1"]


@pytest.mark.parametrize("agent", ["uct", "ismcts", "pimc", "pipmc", "alphabeta"])
def test_a_forced_move_gets_its_value(agent):
    position = Position(load_game("tic-tac-toe")).play(["a1", "b1", "c1", "a2", "b2", "c2", "b3", "a3"])
    assert values_of(agent, position) == pytest.approx({"c3": 1}, abs=1e-6)


def test_ismcts_neither_sees_nor_shows_a_concealed_move():
    """An opponent who answered the sign would make each one lose, and a seat that saw it would always win."""
    start = Position(load_game("rock-paper-scissors"))
    for position in (start, start.play(["rock"])):
        assert values_of("ismcts:iterations=20000", position) == pytest.approx(
            dict.fromkeys(start.named(), 0.5), abs=0.04
        )


@pytest.mark.parametrize("hider", [CHANCE, 1])
def test_ismcts_does_not_plan_on_what_it_will_not_see(hider):
    """Guessing wins half the time. `pimc` shows the fault: in each of its searches it will know the answer."""
    position, search = Position(guessing.build(hider)), "ismcts:iterations=20000,exploration=5"
    assert values_of(search, position) == pytest.approx({"settle": 0.7, "guess": 0.5}, abs=0.04)
    assert values_of("pimc", position) == pytest.approx({"settle": 0.7, "guess": 1}, abs=1e-6)


def test_pimc_averages_the_open_games():
    """With the queen, a bet wins 1 from the jack, who folds, and loses 2 to the king. A check wins or loses 1."""
    position = Position(load_game("kuhn-poker")).play(["Q", "K"])
    assert values_of("pimc:deals=4000", position) == pytest.approx({"check": 0, "bet": -0.5}, abs=0.08)


@pytest.mark.parametrize("options", ["depth=3", "turns=2"])
def test_pimc_is_alphabeta_in_an_open_game(options):
    for position in decisions("kalah", 4):
        plain = values_of(f"alphabeta:{options}", position)
        assert values_of(f"pimc:{options}", position) == pytest.approx(plain, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "agent", ["alphabeta:clairvoyant=true", *(f"{name}:iterations=200,clairvoyant=true" for name in ("uct", "ismcts"))]
)
def test_foresight_wins_ur(agent):
    agents = [load_agent(agent), load_agent(agent.replace("true", "false"))]
    assert head_to_head(load_game("ur"), agents, 60, PlayConditions(1)).score(0)[1] > 0.6


def test_a_certain_blunder_is_random_play():
    first = play(load_game("tic-tac-toe"), ["alphabeta:blunder=1"], 40_000).payoffs[:, 0]
    assert (first == 1).mean() == pytest.approx(737 / 1260, abs=0.01)


@pytest.mark.parametrize("agent", ["alphabeta", "uct"])
def test_searches_refuse_hidden_information(agent):
    with pytest.raises(SpecError, match="hides information"):
        head_to_head(load_game("kuhn-poker"), [load_agent(agent)] * 2, 2, PlayConditions(1))


NO_EDGE = ("pasa", "tic-tac-die", "rock-paper-scissors")
SMALLER = {"go": "go:size=9", "connect6": "connect6:size=9", "gomoku": "gomoku:size=9", "hex": "hex:size=7"}
SMALLER |= {"gin-rummy": "gin-rummy:deals=1", "lost-cities": "lost-cities:rounds=1"}
SMALLER |= {name: f"{name}:target=1" for name in ("briscola", "dominoes", "schnapsen")}


@pytest.mark.parametrize("name", [name for name in game_names() if name not in NO_EDGE])
def test_thinking_beats_random_play(name):
    """Matches are added until the interval clears the random rate, so a game costs only what it takes to show that."""
    game, opponent = load_game(SMALLER.get(name, name)), load_agent("random")
    baseline = head_to_head(game, [opponent] * game.seats, 2000, PlayConditions(1, 1)).scores.mean()
    for agent in map(load_agent, ("pipmc:rollouts=4", "uct:iterations=150", "alphabeta:nodes=300")):
        if not agent.refuses(game):
            agents = [agent, *[opponent] * (game.seats - 1)]
            scores = (
                head_to_head(game, agents, tapes * game.seats, PlayConditions(tapes, 1)).score(0)
                for tapes in (8, 40, 1000)
            )
            assert any(low > baseline for _, low, _ in scores), agent.name


@pytest.mark.parametrize(("spec", "search"), [("ur:pieces=2", "uct"), ("agram", "ismcts")])
def test_mcts_plays_the_matches_of_the_search_that_suits_the_game(spec, search):
    either, suited = (play(load_game(spec), [f"{name}:iterations=30"], 5) for name in ("mcts", search))
    assert (either.facts == suited.facts).all()
