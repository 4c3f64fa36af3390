"""The value network, its training and its weights, against plain twins and the exact solution of a small game."""

import dataclasses
import itertools
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from simulate.agents import load_agent
from simulate.compiler.jit import entry
from simulate.compiler.vectors import unpacked
from simulate.core import network
from simulate.core.agent import Knowledge
from simulate.core.game import CHANCE, MOVES, NO_CAP
from simulate.core.position import Position
from simulate.core.rules import NO_TAPE, rules_of
from simulate.errors import SpecError
from simulate.games import game_names, load_game
from simulate.learning import training, weights
from simulate.learning.methods import Plan
from simulate.learning.td_features import PRIMING, FeatureLearner, has_features, searcher
from simulate.learning.td_loop import TD
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions
from simulate.search.alphabeta import DELAY, ESTIMATE
from tests.simulate.agents.test_agents import decisions
from tests.simulate.playing import random_match

LEARNABLE = [name for name in game_names() if has_features(load_game(name))]
SMALL_UR = load_game("ur:pieces=2")
SHORT = Plan(1, PRIMING + 300, NO_CAP)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path / "weights"))
    return tmp_path / "weights"


def described(position, seat):
    """The features as a dense array."""
    game = position.game
    inputs, amounts, dense = np.zeros(game.inputs + 1, np.int64), np.zeros(game.inputs + 1), np.zeros(game.inputs)
    n = game.features(position.state, seat, inputs, amounts)
    assert len(set(inputs[:n])) == n and inputs[:n].min() >= 0 and amounts[:n].all()
    dense[inputs[:n]] = amounts[:n]
    return dense


def between_turns(game, seed):
    return [position for position in random_match(game, seed) if position.turn == CHANCE and position.state[MOVES]]


def lead(table, dense):
    return np.maximum(table[0] + dense @ table[2:], 0) @ table[1]


def plain_estimate(learned, position, seat):
    """The plain twin of the network: dense, in doubles, and with no memory."""
    x = lead(unpacked(learned).astype(float), described(position, seat))
    return np.sign(x) * (1 - 2 / (1 + (1 + abs(x) / 8) ** 8))


def plain_search(learned, position, turns, seat):
    game = position.game
    if position.over:
        return (2 * position.payoffs()[seat] - 1) * (1 - DELAY * position.state[MOVES])
    if turns == 0:
        return ESTIMATE * plain_estimate(learned, position, seat)
    children = [position.after(move) for move in position.legal()]
    values = [plain_search(learned, child, turns - (child.turn == CHANCE), seat) for child in children]
    if position.turn == CHANCE:
        return np.average(values, weights=[game.weight(position.state, move) for move in position.legal()])
    return (max if position.turn == seat else min)(values)


@pytest.mark.parametrize("name", LEARNABLE)
def test_features_keep_their_contract(name):
    game, seen = load_game(name), {}
    for position in between_turns(game, 0) + between_turns(game, 1):
        before = position.state.copy()
        views = [described(position, seat) for seat in range(game.seats)]
        assert (position.state == before).all() and np.abs(views).max() < 5 and (views[0] != views[1]).any()
        assert seen.setdefault(views[0].tobytes(), str(position)) == str(position), "two positions look alike"


@pytest.mark.parametrize("name", LEARNABLE)
def test_features_are_the_same_when_the_seats_change_places(name):
    """A twin match has the same throws and moves, but the other seat is the first to throw."""
    game, mover = load_game(name), sys.modules[load_game(name).features.__module__].MOVER
    start, twin = Position(game), Position(game)
    start.state[mover], twin.state[mover] = 0, 1
    for position, following in itertools.pairwise(random_match(dataclasses.replace(game, start=start.state), 2)):
        if position.turn == CHANCE:
            assert all((described(position, seat) == described(twin, 1 - seat)).all() for seat in (0, 1))
        twin = twin.after(next(m for m in position.legal() if (position.after(m).state == following.state).all()))


@pytest.mark.parametrize(("name", "turns"), [*((name, 1) for name in LEARNABLE), ("ur", 3), ("senet", 2)])
def test_the_search_gives_each_move_the_value_of_the_plain_one(name, turns):
    game = load_game(name)
    learned = network.untrained(game.inputs, 5)
    agent = dataclasses.replace(searcher(turns), knowledge=lambda _: Knowledge(np.zeros(0, np.int64), learned))
    player = agent.seated(game, agent.compile(), asked=True)
    for position in decisions(name, 6):
        player.choose(rules_of(game), position.state, player.mind, NO_TAPE)
        after = map(position.after, player.mind.moves[: len(position.legal())])
        plain = [plain_search(learned, child, turns - (child.turn == CHANCE), position.turn) for child in after]
        assert 2 * player.mind.values[: len(plain)] - 1 == pytest.approx(plain, abs=1e-5)


@entry
def learn(learned, inputs, amounts, target, rate):
    network.learn(learned, inputs, amounts, len(inputs), target, rate)


def test_an_example_follows_the_numerical_gradient():
    position = between_turns(SMALL_UR, 0)[9]
    dense, learned = described(position, 0), network.untrained(SMALL_UR.inputs, 5)
    before, error = unpacked(learned).astype(float), 0.7 - plain_estimate(learned, position, 0)
    learn(learned, np.flatnonzero(dense), dense[dense != 0], 0.7, 0.5)
    slopes = np.zeros_like(before)
    for cell in np.ndindex(len(before), 8):
        nudged = before.copy()
        nudged[cell] += 1e-6
        slopes[cell] = (lead(nudged, dense) - lead(before, dense)) / 1e-6
    slopes[network.OUTPUT] *= network.OUTPUT_RATE
    assert slopes.any() and (unpacked(learned) - before)[:, :8] == pytest.approx(0.5 * error * slopes[:, :8], abs=1e-6)


@pytest.mark.slow
def test_it_learns_two_piece_ur_nearly_as_the_exact_solution_plays_it():
    stage, _ = training.train(SMALL_UR, Plan(1, 20_000, NO_CAP))
    assert (1 + plain_estimate(stage.weights, Position(SMALL_UR), 0)) / 2 == pytest.approx(0.51857291, abs=0.01)
    learner, one_ply = (
        head_to_head(SMALL_UR, [load_agent(agent), load_agent("perfect")], 40_000, PlayConditions(1)).score(0)
        for agent in ("td", "alphabeta:turns=1")
    )
    assert 0 < 0.5 - learner[1] < (0.5 - one_ply[2]) / 2, "it loses under half as much as the evaluation"


@pytest.mark.slow
def test_backgammon_soon_beats_the_evaluation_that_primed_it():
    game = load_game("backgammon")
    training.train(game, Plan(1, 5000, NO_CAP))
    assert (
        head_to_head(game, [load_agent("td"), load_agent("alphabeta:turns=1")], 1000, PlayConditions(1)).score(0)[1]
        > 0.5
    )


def test_weights_depend_on_the_seed_and_not_on_threads(tmp_path):
    one, three, other = (
        training.train(SMALL_UR, plan, tmp_path / f"{jobs}.npz", jobs)[0].weights.tobytes()
        for plan, jobs in ((SHORT, 1), (SHORT, 3), (SHORT._replace(seed=2), 2))
    )
    assert one == three != other


def test_a_stopped_training_goes_on_to_the_same_weights(tmp_path, folder):
    def stop(share):
        if share > 0.7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train(SMALL_UR, SHORT, progress=stop)
    assert not weights.kept_path(SMALL_UR).exists()
    shares = []
    resumed, path = training.train(SMALL_UR, SHORT, progress=shares.append)
    assert shares[0] > 0.7 and list(folder.iterdir()) == [path]
    assert resumed.weights.tobytes() == training.train(SMALL_UR, SHORT, tmp_path / "whole.npz")[0].weights.tobytes()


def test_training_stops_at_its_cap_on_work():
    stage, _ = training.train(SMALL_UR, Plan(1, 10**6, 100_000))
    assert 100_000 <= stage.work < 120_000 and stage.matches < 1000


UNCOMPILED = """
from simulate.learning import methods, td_features, training
from simulate.games import load_game
td_features.PRIMING = 8
game = load_game("ur:pieces=2")
training.train(game, methods.Plan(1, 24), jobs=1)
print(training.WeightSource(training.TD)(game).digest)
"""


@pytest.mark.slow
def test_uncompiled_training_gives_the_same_weights(tmp_path):
    def digest(flag):
        environment = os.environ | {"NUMBA_DISABLE_JIT": flag, "RATINGS_WEIGHTS": str(tmp_path / flag)}
        return subprocess.check_output([sys.executable, "-c", UNCOMPILED], env=environment, timeout=300)

    assert digest("0") == digest("1")


@pytest.mark.slow
def test_first_use_trains_once_and_refusing_never_does(folder, monkeypatch, caplog):
    monkeypatch.setattr(FeatureLearner, "PLAN", SHORT)
    caplog.set_level("INFO", "simulate")
    agent = load_agent("td")
    assert agent.refuses(SMALL_UR) is None and agent.refuses(load_game("chess")) is None
    assert not folder.exists()
    digest = agent.knowledge(SMALL_UR).digest
    assert digest and "Training td" in caplog.text
    caplog.clear()
    monkeypatch.setattr(training, "_KNOWN", {})
    later = dataclasses.replace(SMALL_UR, start=between_turns(SMALL_UR, 0)[5].state)
    assert agent.knowledge(later).digest == digest and "Training td" not in caplog.text
    training.train(SMALL_UR, SHORT._replace(seed=2))
    assert agent.knowledge(SMALL_UR).digest != digest


def test_other_rules_or_features_have_other_weights():
    def halved(state, seat, inputs, amounts):
        n = SMALL_UR.features(state, seat, inputs, amounts)
        amounts /= 2
        return n

    games = [dataclasses.replace(SMALL_UR, **change) for change in ({}, {"version": 2}, {"features": halved})]
    assert len({weights.kept_path(game) for game in [*games, load_game("ur")]}) == 4


def test_files_that_do_not_fit_are_refused(tmp_path):
    def error_message(game=SMALL_UR):
        with pytest.raises(SpecError) as error:
            weights.read(path, game)
        return str(error.value)

    path, stage = tmp_path / "ur.npz", TD.first(SMALL_UR, SHORT)
    assert "No such file" in error_message()
    weights.write(path, SMALL_UR, SHORT, stage)
    assert "for ur:pieces=2, not for senet" in error_message(load_game("senet"))
    assert "another version" in error_message(dataclasses.replace(SMALL_UR, version=2))
    whole = path.read_bytes()
    for content in (b"", b"text", whole[:-100], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        path.write_bytes(content)
        assert "damaged" in error_message()
    unpacked(stage.weights)[3, 3] = np.nan
    weights.write(path, SMALL_UR, SHORT, stage)
    assert "damaged" in error_message()


def test_a_file_must_name_its_agent(tmp_path):
    path = tmp_path / "ur.npz"
    weights.write(path, SMALL_UR, SHORT, TD.first(SMALL_UR, SHORT))
    with np.load(path) as file:
        arrays = dict(file)
    about = json.loads(str(arrays["about"]))
    del about["agent"]
    np.savez(path, **arrays | {"about": json.dumps(about)})
    with pytest.raises(SpecError, match="Make new ones with: ratings train ur:pieces=2"):
        weights.read(path, SMALL_UR)


def test_the_command_trains_into_a_file_that_td_plays_from(rows, folder, db):
    [row] = rows("train", "ur:pieces=2", "--matches", 2000, "--out", "mine.npz")
    assert row["matches"] == 2000 and 0.65 < row["vs_random_low"] < row["vs_random"] < row["vs_random_high"]
    played = rows("play", "ur:pieces=2", f"td:weights={row['weights']}", "alphabeta:turns=1", "--matches", 2000)
    assert played[0]["score"] == row["vs_one_ply"] and not folder.exists() and not db.exists()


def test_damaged_kept_weights_are_an_error_until_they_are_trained_anew(cli, folder):
    folder.mkdir()
    weights.kept_path(SMALL_UR).write_text("text")
    refused = cli("play", "ur:pieces=2", "td", "random")
    assert refused.code == 2 and "ratings train ur:pieces=2\n" in refused.err
    assert cli("train", "ur:pieces=2", "--matches", 100).code == cli("play", "ur:pieces=2", "td", "random").code == 0


def test_an_unwritable_folder_still_serves_the_process(cli, folder):
    folder.write_text("a file stands where the folder should")
    done = cli("train", "ur:pieces=2", "--matches", 100, "--format", "json")
    assert json.loads(done.out)[0]["weights"] is None and "not kept" in done.err and "Training td" not in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train kuhn-poker --agent deep-cfr --choices 100", "only td"),
        ("train ur --matches 0", "at least 1"),
        ("train ur --out .", "is no file"),
        ("play pig td:samples=8 random", "add lookahead=true"),
        ("play ur td:turns=1,clairvoyant=true random", "meets no dice"),
        ("play ur td:weights=absent.npz random", "cannot read"),
    ],
)
def test_bad_usage_is_one_line(cli, arguments, message):
    refused = cli(*arguments.split())
    assert refused.code == 2 and message in refused.err and refused.err.count("\n") == 1
