"""What only long runs use: loops compiled with a game's rules, and tallies. Each is held against the usual way."""

import dataclasses
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratings
from simulate.agents import load_agent
from simulate.compiler.jit import entry
from simulate.core.game import BranchFree
from simulate.core.rules import (
    NO_TAPE,
    NOT_PLAYED,
    next_number,
    pick,
    playout,
    rules_of,
    running,
    step,
    with_own_playout,
)
from simulate.errors import GameError
from simulate.estimates import mean_amount, mean_score
from simulate.games import load_game
from simulate.play import match
from simulate.play.head_to_head import HeadToHead, head_to_head, schedule
from simulate.play.lanes import LANES
from simulate.play.match import FACTS, Outcomes
from simulate.play.own_search import own_search
from simulate.play.random_matches import RandomTable
from simulate.play.series import MANY, PlayConditions
from simulate.play.tally import Tally, tallied

RANDOM = load_agent("random")
STOP = np.zeros(1, np.int64)


@entry
def compiled_playout(rules, state, moves, stream, tape):
    return playout(rules, state, moves, stream, tape)


def assert_same(one, other):
    assert (one.facts == other.facts).all() and (one.payoffs == other.payoffs).all()


@pytest.mark.parametrize(
    ("spec", "cap"), [("tic-tac-toe:skill=0.5", None), ("pig", 60), ("kalah", None), ("hearts", None), ("pasa", None)]
)
def test_many_random_matches_are_those_of_the_usual_loop(spec, cap):
    game = load_game(spec)
    game = dataclasses.replace(game, cap=cap or game.cap)
    for opening, coupled in ((0, False), (3, True)):
        few = schedule(game, [RANDOM] * game.seats, 300, PlayConditions(5), False, opening)
        few = dataclasses.replace(few, coupled=coupled)
        many = dataclasses.replace(few, matches=MANY)
        assert isinstance(many.table(5, STOP), RandomTable) and not isinstance(few.table(5, STOP), RandomTable)
        assert_same(*(series.play(series.table(5, STOP), 7, 300) for series in (few, many)))


@pytest.mark.parametrize(("spec", "cap"), [("connect-four", None), ("kalah", None), ("kalah", 40), ("reversi", None)])
def test_matches_in_lanes_are_those_of_the_usual_loop_in_batches_of_any_size(spec, cap):
    game = load_game(spec)
    assert isinstance(game, BranchFree) and not game.chance and not game.hidden
    game = dataclasses.replace(game, cap=cap or game.cap)
    few = schedule(game, [RANDOM] * 2, 1000, PlayConditions(5), False, 0)
    many = dataclasses.replace(few, matches=MANY)
    for size in (1, LANES - 1, LANES, LANES + 1, 900):
        assert_same(*(series.play(series.table(5, STOP), 7, 7 + size) for series in (few, many)))


def test_matches_in_lanes_can_be_stopped():
    series = schedule(load_game("connect-four"), [RANDOM] * 2, MANY, PlayConditions(5), False, 0)
    assert not series.play(series.table(5, np.ones(1, np.int64)), 0, 100).facts.any()


@pytest.mark.parametrize("spec", ["connect-four", "pig", "kuhn-poker"])
@pytest.mark.parametrize("tape", [NO_TAPE, 12345])
def test_a_playout_takes_the_numbers_of_one_step_after_another(spec, tape):
    game = load_game(spec)
    plain, moves = rules_of(game, plain=True), np.zeros(game.width, np.int64)
    expected, expected_stream, expected_steps = game.start.copy(), np.array([77]), 0
    while running(expected):
        step(plain, expected, pick(plain, expected, moves, next_number(expected, expected_stream, tape)))
        expected_steps += 1
    for rules in (rules_of(game), with_own_playout(rules_of(game))):
        state, stream = game.start.copy(), np.array([77])
        assert compiled_playout(rules, state, moves, stream, tape) == expected_steps
        assert (state == expected).all() and stream == expected_stream


@pytest.mark.parametrize("other", [load_agent("random:blunder=0.5"), dataclasses.replace(RANDOM, foresight=1)])
def test_other_agents_keep_the_usual_loop(other):
    series = schedule(load_game("pig"), [RANDOM, other], MANY, PlayConditions(1), False, 0)
    assert not isinstance(series.table(1, STOP), RandomTable)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "agent"),
    [
        ("ur", "uct:iterations=30"),
        ("ur", "uct:iterations=30,clairvoyant=true"),
        ("leduc-poker", "ismcts:iterations=30"),
    ],
)
def test_a_search_plays_the_same_with_the_games_own_playout(spec, agent, monkeypatch):
    game, outcomes = load_game(spec), []
    for long_run in (np.inf, 0):
        monkeypatch.setattr(match, "LONG_RUN", long_run)
        outcomes.append(head_to_head(game, [load_agent(agent)] * 2, 6, PlayConditions(1, 1)).outcomes)
    assert_same(*outcomes)
    assert rules_of(game).rollout(game.start.copy(), 0) == NOT_PLAYED
    assert with_own_playout(rules_of(game)).rollout(game.start.copy(), 0) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "agents"), [("pig", ["uct", "uct:clairvoyant=true"]), ("leduc-poker", ["ismcts", "pipmc"])]
)
def test_a_search_plays_the_same_when_compiled_with_the_game(spec, agents, monkeypatch):
    game, roster, outcomes = load_game(spec), [load_agent(agent) for agent in agents], []
    for very_long_run in (np.inf, 0):
        monkeypatch.setattr(match, "VERY_LONG_RUN", very_long_run)
        outcomes.append(head_to_head(game, roster, 6, PlayConditions(1, 1)).outcomes)
    assert_same(*outcomes)
    assert [own_search(agent, game) is agent.compile() for agent in roster] == [False, True]
    assert own_search(roster[0], load_game("go")) is roster[0].compile()


@pytest.mark.slow
def test_loops_that_other_processes_compiled_are_not_mixed_up():
    def lengths(*games):
        script = "import ratings, sys\nfor game in sys.argv[2:]:\n"
        script += "    print(ratings.play(game, ['random'] * 2, matches=int(sys.argv[1])).mean_length[0])"
        return subprocess.check_output([sys.executable, "-c", script, str(MANY), *games], text=True).split()

    first, second = lengths("tic-tac-toe") + lengths("kalah")
    assert lengths("tic-tac-toe", "kalah", "tic-tac-toe") == [first, second, first]
    assert float(first) == pytest.approx(7.626, abs=0.05)  # by enumeration


@pytest.mark.slow
def test_a_rare_mistake_in_a_users_game_is_told_with_its_line(tmp_path):
    (path := tmp_path / "rare.py").write_text(
        """from ratings.kit import BODY, OVER, TURN, Game, award, new_state


def legal(state, moves):
    moves[0], moves[1] = 0, 1
    return 2


def apply(state, move):
    state[BODY] += move
    state[BODY + 1 + state[BODY] // 22] += 1
    state[TURN] = OVER if state[BODY + 1] == 22 else 1 - state[TURN]


def payoffs(state, out):
    award(out, state[BODY] - 6)


def build():
    return Game(start=new_state(BODY + 2), width=2, legal=legal, apply=apply, payoffs=payoffs)
"""
    )
    game = load_game(str(path))
    with pytest.raises(GameError, match=r"rare\.py, line 11: IndexError"):
        tallied(schedule(game, [RANDOM] * 2, 10**8, PlayConditions(1), True, 0), PlayConditions(1, 1))


@given(st.sampled_from(["pig", "hearts", "whist", "yahtzee"]), st.booleans(), st.integers(1, 40), st.integers(0, 999))
def test_a_tally_has_the_figures_of_all_matches_at_once_whatever_the_batches(spec, fixed_seats, matches, seed):
    game, rng = load_game(spec), np.random.default_rng(seed)
    series = schedule(game, [RANDOM] * game.seats, matches, PlayConditions(1), fixed_seats, 0)
    payoffs = np.tile(1e4 + 0.5 * rng.integers(1 + seed % 4, size=(matches, game.sides)), game.seats // game.sides)
    outcomes = Outcomes(payoffs, rng.integers(50, size=(matches, FACTS)), np.zeros(0))
    whole, at_once, in_parts = HeadToHead(series, outcomes), Tally(series), Tally(series)
    at_once.add(outcomes)
    for rows in np.array_split(np.arange(matches), 1 + seed % 7):
        in_parts.add(Outcomes(payoffs[rows], outcomes.facts[rows], outcomes.notes))
    assert in_parts.summary() == series.summary(outcomes)
    tape = np.arange(matches) // series.per_tape
    for agent in range(game.seats):
        assert (in_parts.score(agent), in_parts.amount(agent)) == (at_once.score(agent), at_once.amount(agent))
        # The plain formulas, on the arrays of all matches:
        scores, amounts = whole.scores[:, agent], whole.payoffs[:, agent]
        draws, losses = whole.drawn.sum(), (scores == 0).sum()
        assert in_parts.record(agent) == {"wins": matches - draws - losses, "draws": draws, "losses": losses}
        assert in_parts.score(agent) == pytest.approx(mean_score(scores, series.per_tape), rel=1e-12)
        by_tape = amounts.mean() + np.bincount(tape, amounts - amounts.mean()) * (tape[-1] + 1) / matches
        expected = np.array(mean_amount(by_tape), float)
        np.testing.assert_allclose(np.array(in_parts.amount(agent), float), expected, rtol=1e-12)


def test_play_keeps_no_match_and_gives_one_answer_on_any_threads():
    def play(matches, jobs):
        return ratings.play("rock-paper-scissors", ["random"] * 2, matches=matches, jobs=jobs)

    assert play(100_001, 1).equals(play(100_001, 3))
    tracemalloc.start()
    play(3_000_000, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000 * 8  # less than one number a match
