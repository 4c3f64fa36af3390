"""OpenSpiel's games, against the engine's own twins of them and against known answers."""

import dataclasses
import os
import random
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pyspiel
import pytest

from simulate.agents import load_agent
from simulate.checks import conformance
from simulate.core.position import Position
from simulate.errors import EngineError, SpecError
from simulate.games import load_game
from simulate.openspiel import steps
from simulate.play import series
from simulate.play.head_to_head import head_to_head
from simulate.play.match import LENGTH, TRACE, WORK, Table
from simulate.play.series import PlayConditions
from simulate.tools.perft import perft
from tests.simulate.agents.test_agents import move_of

FOUR, KUHN, LEDUC, PIG = (
    f"openspiel/{name}" for name in ("connect_four", "kuhn_poker", "leduc_poker", "pig:winscore=15")
)
NOUGHTS = "openspiel/tic_tac_toe"


def overlap(one, other):
    return one["low"] <= other["high"] and other["low"] <= one["high"]


def facts(spec, agent, matches=12, jobs=1):
    game = load_game(spec)
    return head_to_head(game, [load_agent(agent)] * game.seats, matches, PlayConditions(1, jobs)).outcomes.facts


@pytest.mark.parametrize(
    "method, agent, matches", [("order", "pipmc:rollouts=2", 200), ("dilution", "uct:iterations=16", 40)]
)
@pytest.mark.slow
def test_connect_four_measures_the_same_through_both_engines(rows, method, agent, matches):
    theirs, ours = (
        rows("measure", game, "--method", method, "--agent", agent, "--matches", count)[0]
        for game, count in ((FOUR, matches), ("connect-four", 10 * matches))
    )
    assert theirs["game"] == FOUR and theirs["low"] > 0.1 and overlap(theirs, ours)


@pytest.mark.slow
def test_trees_and_values_are_the_known_ones(rows):
    assert perft(Position(load_game(NOUGHTS)), 6) == [9, 72, 504, 3024, 15120, 54720]
    assert rows("solve", KUHN)[0]["value"] == pytest.approx(-1 / 18, abs=1e-3)
    assert [row["value"] for row in rows("solve", "openspiel/nim:pile_sizes=1;2;3,is_misere=false")] == [0, 1]
    best, *_ = rows("analyse", NOUGHTS, "--moves", "x(0_0) o(1_1) x(0_1)", "--agent", "uct")
    assert best["move"] == "o(0_2)"
    theirs, ours = (rows("measure", game, "--method", "borm", "--matches", 20)[0] for game in (KUHN, "kuhn-poker"))
    assert theirs["value"] == pytest.approx(ours["value"], abs=0.02)


def test_outcomes_keep_their_weights_in_steps_and_in_rollouts():
    game = load_game("openspiel/2048")  # one new tile in ten is a 4
    weights = sorted(160 * game.weight(game.start, tile) for tile in Position(game).legal())
    assert weights == pytest.approx([1] * 16 + [9] * 16)
    conformance.check_sampling(Position(game), random.Random(0))
    game, payoffs, wins = load_game(NOUGHTS), np.zeros(2), []
    for position in range(4000):
        game.rollout(state := game.start.copy(), position)
        game.payoffs(state, payoffs)
        wins.append(payoffs[0])
    assert np.bincount((2 * np.array(wins)).astype(int)) / 4000 == pytest.approx(
        [363 / 1260, 8 / 63, 737 / 1260], abs=0.025
    )


@pytest.mark.parametrize("spec", [PIG, LEDUC])
def test_it_conforms(spec, monkeypatch):
    monkeypatch.setattr(conformance, "STEPS", 3000)
    assert conformance.check(load_game(spec)).chance


@pytest.mark.slow
def test_the_other_measures_run_and_the_spread_names_its_scale(rows, cli):
    (ladder,) = rows("measure", PIG, "--method", "ladder", "--agent", "uct:iterations=4", "--matches", 10)
    assert len(ladder["details"]["curve"]) == 2
    (trace,) = rows("measure", KUHN, "--method", "skill-trace", "--work", 4_000_000)
    assert trace["details"]["stopped_at_work_cap"] and 0 <= trace["value"] <= 1
    (blind,) = rows("measure", NOUGHTS, "--method", "random-vs-search", "--agent", "alphabeta:depth=1", "--matches", 4)
    assert "has no evaluation" in blind["details"]["warnings"][0]
    assert rows("selfplay", NOUGHTS, "--matches", 60)[0]["pool"] == f"selfplay/{NOUGHTS}"
    (spread,) = rows("measure", NOUGHTS, "--method", "selfplay-spread", "--matches", 60)
    assert spread["setting"] == "" and any("another scale" in warning for warning in spread["details"]["warnings"])
    assert "seat 1 (random): x(" in cli("play", NOUGHTS, "random", "random", "--matches", 1, "--show").out


def test_a_match_beyond_the_cap_on_work_is_given_up(rows, cli, monkeypatch):
    monkeypatch.setattr(series, "LEAST_PATIENCE", 0)
    (row,) = rows("measure", FOUR, "--method", "fairness", "--agent", "uct", "--work", 1000)
    assert row["value"] is None and "one match takes more" in row["details"]["reason"]
    refusal = cli("selfplay", FOUR, "--work", 1000)
    assert refusal.code == 2 and "Raise --work" in refusal.err


@pytest.mark.parametrize("agent", ["ismcts:iterations=20", "pipmc:rollouts=2", "pimc:deals=2,nodes=30"])
def test_honest_agents_do_not_see_the_other_card(agent):
    def moves(spec, seed):
        raised = (Position(load_game(LEDUC)).after(other).after(2).after(2) for other in (0, 3, 5))
        return {move_of(spec, position, seed) for position in raised}

    assert all(len(moves(agent, seed)) == 1 for seed in range(8))
    assert any(len(moves(load_agent(agent, clairvoyant=True).name, seed)) > 1 for seed in range(40))


@pytest.mark.parametrize("spec, hidden", [(LEDUC, 1), ("openspiel/blackjack", 2)])
def test_a_view_is_the_same_whatever_is_hidden_and_deals_from_it_are_even(spec, hidden):
    game, views, cards = load_game(spec), set(), {LEDUC: [2, 0], "openspiel/blackjack": [2, 16, 0, 20]}[spec]
    for card in (0, 3, 5):
        position = Position(game)
        for move in [*cards[:hidden], card, *cards[hidden + 1 :]]:
            position = position.after(move)
        game.conceal(position.state, 0)
        views.add(position.state.tobytes())
    assert len(views) == 1
    stream, unseen, dealt = np.zeros(1, np.int64), game.width - len(cards) + 1, []
    for _ in range(40 * unseen):
        game.resample(deal := position.state.copy(), 0, stream)
        dealt.append(deal[steps.HISTORY :].view(np.int32)[hidden])
    counts = np.unique(dealt, return_counts=True)[1]
    assert len(counts) == unseen and counts.min() > 15 and counts.max() < 70


@pytest.mark.parametrize("spec, agent", [(LEDUC, "ismcts:iterations=20"), (PIG, "uct:iterations=10")])
def test_matches_depend_neither_on_threads_nor_on_what_is_kept(spec, agent, monkeypatch):
    usual = facts(spec, agent)
    assert len(set(usual[:, TRACE])) > 6 and (usual[:, WORK] % load_game(spec).cost == 0).all()
    monkeypatch.setattr(steps, "KEPT", 3)
    assert (facts(spec, agent, jobs=3) == usual).all()
    game = load_game(spec)
    alone = Table(game, [load_agent(agent)], 1, 0, np.zeros(1, np.int64)).play([0, 0], np.array([9]), np.array([4]))
    assert (alone.facts == usual[9]).all()


def test_another_process_plays_the_same_matches_uncompiled():
    script = (
        "from tests.simulate.openspiel.test_openspiel import *; print(facts(LEDUC, 'ismcts:iterations=9', 4).tolist())"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == str(facts(LEDUC, "ismcts:iterations=9", 4).tolist())


def test_errors_pass_through_the_kernels(monkeypatch, cli):
    def fails(state, seed):
        raise pyspiel.SpielError("out of order")

    monkeypatch.setattr(steps, "play_out", fails)
    with pytest.raises(EngineError, match=f"{FOUR} failed in OpenSpiel: out of order"):
        facts(FOUR, "uct", jobs=2)
    monkeypatch.setattr(steps, "play_out", lambda state, seed: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        facts(FOUR, "pipmc")


def test_ctrl_c_ends_a_search_that_would_take_hours(monkeypatch):
    play_out, sent, ignored = steps.play_out, threading.Event(), threading.Event()
    watchdog = threading.Timer(120, ignored.set)

    def interrupting(state, seed):
        assert not ignored.is_set()  # ends the search, so that the test fails and does not hang
        if not sent.is_set():
            sent.set()
            watchdog.start()
            time.sleep(0.1)  # until the main thread waits for this one
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        play_out(state, seed)

    monkeypatch.setattr(steps, "play_out", interrupting)
    with pytest.raises(KeyboardInterrupt):
        facts(FOUR, "pipmc:rollouts=1000000", jobs=2)
    watchdog.cancel()
    assert not ignored.is_set()


def test_a_game_has_one_spelling():
    game = load_game("OpenSpiel/Hex: swap=no, num_rows=11,board_size=5")
    assert game.name == game.spec == "openspiel/hex:board_size=5,num_rows=11"  # 11 is listed as the default, but is not
    assert len(Position(game).legal()) == 55 and (load_game(game.spec).start == game.start).all()
    assert 0 < game.version < 2**48


@pytest.mark.parametrize(
    "spec, reason",
    [
        ("goofspiel", "at the same time"),
        ("mfg_garnet", "mean-field"),
        ("tarok", "samples its chance events"),
        ("efg_game", "needs a file or another game"),
        ("bargaining:instances_file=x", "names a file"),
        ("liars_dice", "cannot resample"),
        ("oh_hell:num_tricks_fixed=2", "gives away"),
        ("hearts:pass_cards=false", "outcomes that are not legal"),
        ("hearts", "deals that do not fit"),
        ("kuhn_poker:players=7", "7 seats"),
        ("go:board_size=99", "up to 19"),
        ("go:board_size=big", "a whole number"),
        ("universal_poker:numPlayers=3", "crashed"),
        ("conect_four", "Did you mean 'openspiel/connect_four'"),
    ],
)
def test_a_game_that_does_not_fit_is_refused_with_the_reason(spec, reason):
    with pytest.raises(SpecError, match=reason):
        load_game(f"openspiel/{spec}")


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    refusal = cli("play", FOUR, "random", "random")
    assert refusal.code == 2 and "pip install 'chance-skill[openspiel]'" in refusal.err


def test_without_the_shortcut_both_engines_play_the_very_same_matches():
    def played(spec):
        game = dataclasses.replace(load_game(spec), name="same streams", cap=99)  # a cap rules the shortcut out
        outcomes = head_to_head(
            game, [load_agent("uct:iterations=30"), load_agent("pipmc:rollouts=1")], 10, PlayConditions(1, 1)
        ).outcomes
        return outcomes.payoffs.tolist(), outcomes.facts[:, LENGTH].tolist()

    assert played(FOUR) == played("connect-four")
