"""Training for games with hidden information: `cfr` in hold'em, and `deep-cfr` in any game for two."""

import dataclasses
import itertools
from collections import defaultdict

import numpy as np
import pyspiel
import pytest

from simulate.agents import load_agent
from simulate.cluster.portable import PortableAgent
from simulate.compiler.jit import entry
from simulate.compiler.vectors import unpacked
from simulate.core.game import CHANCE, NO_CAP
from simulate.core.position import Position
from simulate.core.rules import rules_of
from simulate.experiments._effects import strongest
from simulate.games import load_game
from simulate.games._shared.cards import card_named
from simulate.learning import deep_cfr, deep_cfr_steps, holdem_cfr, move_network, training, weights
from simulate.learning.deep_cfr import DEEP_CFR, exploitability
from simulate.learning.holdem_cfr import HOLDEM_CFR, bucket
from simulate.learning.methods import Plan
from simulate.learning.reservoir import Reservoir, offer
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions
from simulate.tools.move_values import analyse
from tests.simulate.agents.test_honesty import changes_with_the_deal
from tests.simulate.games.boards import after
from tests.simulate.games.small_games import view_of
from tests.simulate.games.test_holdem import BITS

HOLDEM, KUHN, LEDUC = map(load_game, ("holdem", "kuhn-poker", "leduc-poker"))
CFR = "cfr:iterations=300000"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path / "weights"))
    monkeypatch.setattr(deep_cfr, "RESERVOIR", 2_000_000)
    return tmp_path / "weights"


def duel(game, agent, rival, matches):
    return head_to_head(game, [load_agent(agent), load_agent(rival)], matches, PlayConditions(1, 1))


def test_there_are_169_starting_hands_of_4_6_or_12_pairs_of_cards():
    sizes = np.bincount([bucket(int(one | other), 0, 0) for one, other in itertools.combinations(BITS, 2)])
    assert np.bincount(sizes).tolist() == [0, 0, 0, 0, 78, 0, 13, 0, 0, 0, 0, 0, 78]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rival", "hands"), [("always-call", 4000), ("always-raise", 20_000), ("ismcts:iterations=100", 3000)]
)
def test_a_short_training_beats_the_yardsticks_in_holdem(rival, hands):
    assert duel(HOLDEM, CFR, rival, hands).amount(0)[1] > 0


@pytest.mark.slow
def test_cfr_does_not_see_the_other_hole_cards():
    assert not changes_with_the_deal(CFR, "holdem")


@pytest.mark.slow
def test_cfr_values_a_fold_at_the_chips_put_in_and_aces_above_rags():
    aces, rags = (analyse(after("holdem", f"{hole} KD KC"), load_agent(CFR), 1).values for hole in ("AS AH", "3S 2H"))
    assert aces["fold"] == rags["fold"] == pytest.approx(-1, abs=1e-4) and aces["raise"] > 3 > 0 > rags["raise"]


def test_the_trainers_chips_are_the_games_own():
    betting, rng = holdem_cfr._betting(), np.random.default_rng(0)
    deck = [card_named(name) for name in ["AS", "AH", "KD", "QC", "2C", "7D", "9H", "3S", "JC"]]
    for _ in range(300):
        position, line, cards = Position(HOLDEM), 1, iter(deck)
        while not position.over:
            if position.turn == CHANCE:
                position = position.after(next(cards))
                continue
            assert betting.seat[line] == position.turn
            assert np.flatnonzero(betting.after[line] != holdem_cfr.ILLEGAL).tolist() == position.legal()
            seat, move = position.turn, rng.choice(position.legal())
            position, line, stake = position.after(move), betting.after[line, move], betting.stake[line, move]
        assert line == holdem_cfr.END and position.payoffs()[seat] == (-stake if move == 0 or seat else stake)


def test_paired_deals_cancel_the_cards():
    alike = duel(HOLDEM, "always-raise", "always-raise", 400)
    assert set(np.abs(alike.payoffs).ravel()) == {0, 48} and alike.amount(0) == (0, None, None)
    played = duel(HOLDEM, "always-call", "random", 401)
    mean, low, high = played.amount(0)
    pairs = played.payoffs[:400, 0].reshape(-1, 2).mean(axis=1)
    assert mean == pytest.approx(played.payoffs[:, 0].mean())
    assert high - low == pytest.approx(2 * 1.972 * pairs.std(ddof=1) / 200**0.5, rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "method", "matches"), [(HOLDEM, HOLDEM_CFR, 2500), (LEDUC, DEEP_CFR, 60)])
def test_a_stopped_training_goes_on_to_the_same_weights(game, method, matches, tmp_path, folder, monkeypatch):
    def stop(share):
        if share > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(holdem_cfr, "PIECE", 30 * holdem_cfr.MEETINGS)
    plan, shares = Plan(1, matches, NO_CAP), []
    with pytest.raises(KeyboardInterrupt):
        training.train(game, plan, progress=stop, method=method)
    resumed, path = training.train(game, plan, progress=shares.append, method=method)
    assert shares[0] > 0.5 and list(folder.iterdir()) == [path] and resumed.matches == matches
    whole = load_agent(f"{method.agent}:{'iterations' if game is HOLDEM else 'matches'}={matches}").knowledge(game)
    other = training.train(game, plan._replace(seed=2), tmp_path / "other.npz", method=method)[0]
    assert resumed.weights.tobytes() == whole.learned.tobytes() != other.weights.tobytes()


def test_first_use_trains_once_and_measures_do_not_ask_for_it(folder, monkeypatch, caplog):
    assert strongest(HOLDEM).startswith("ismcts") and not load_agent("cfr").refuses(HOLDEM) and not folder.exists()
    caplog.set_level("INFO", "simulate")
    method = HOLDEM_CFR._replace(plan=Plan(1, 300, NO_CAP))
    digest = training.WeightSource(method, "")(HOLDEM).digest
    assert "Training cfr for holdem" in caplog.text
    assert weights.digests("holdem", "cfr", "") == [digest] and not weights.digests("holdem", "deep-cfr", "")
    caplog.clear()
    monkeypatch.setattr(training, "_KNOWN", {})
    assert load_agent("cfr").knowledge(HOLDEM).digest == digest and "Training" not in caplog.text


@entry
def learn(learned, of_regrets, inputs, amounts, moves, targets, rate, out):
    move_network.learn(learned, of_regrets, inputs, amounts, moves, targets, rate, out)


def test_an_example_follows_the_numerical_gradient():
    inputs, amounts, moves, targets = np.array([3, 70]), np.array([1, 0.5]), np.array([0, 2]), np.array([0.7, -0.4])
    learned, rows = move_network.untrained(HOLDEM, 5), [*moves, move_network.BIASES, *move_network.FIRST_INPUT + inputs]
    before = unpacked(learned)[rows].astype(float)

    def loss(table):
        return ((table[:2] @ np.maximum(table[2] + amounts @ table[3:], 0) - targets) ** 2).sum() / 2

    learn(learned, True, inputs, amounts, moves, targets, 0.1, np.zeros(2))
    nudges = 1e-6 * np.eye(before.size).reshape(-1, *before.shape)
    slopes = np.reshape([(loss(before) - loss(before + nudge)) / 1e-6 for nudge in nudges], before.shape)
    for layer in (slice(2), slice(2, None)):
        change, slope = (unpacked(learned)[rows] - before)[layer].ravel(), slopes[layer].ravel()
        assert change / np.linalg.norm(change) == pytest.approx(slope / np.linalg.norm(slope), abs=1e-4)


def shares_of(learned, position, of_regrets=False):
    """The plain run of the network."""
    room, moves = move_network.most_inputs(position.game), np.array(position.legal())
    inputs, amounts, out = np.zeros(room, np.int64), np.zeros(room), np.zeros(len(moves))
    m = move_network.describe(
        rules_of(position.game, plain=True), np.array(view_of(position)), learned, inputs, amounts
    )
    move_network.write_shares(learned, of_regrets, inputs[:m], amounts[:m], moves, out)
    return out


def test_a_full_reservoir_keeps_examples_by_their_weight_and_averages_those_of_one_view():
    kept, rng, common = Reservoir.empty(1, 2, 10**6, 400), np.random.default_rng(0), np.array([-1])
    for index in range(8000):
        offer(kept, np.array([index]), np.array([0]), np.zeros(1), 1.0 + 2 * (index % 2), rng.random())
        if index % 10 == 0:
            order = rng.permutation(2)
            offer(kept, common, np.array([5, 7])[order], np.array([index, 1.0])[order], 2.0, rng.random())
    views = kept.views[:, 0]
    assert (views % 2).mean() == pytest.approx(0.75, abs=0.07) and (views < 4000).mean() == pytest.approx(0.5, abs=0.07)
    assert kept.moves[views == -1].tolist() == [[5, 7]]
    assert kept.targets[views == -1].ravel() == pytest.approx([3995, 1], rel=1e-4)


def test_sampled_regrets_are_the_exact_ones_on_average():
    """With this seed both untrained networks mix their moves, and the first seat's second decision is reached."""
    stage, exact, reaches = DEEP_CFR.first(KUHN, Plan(3, 100)), defaultdict(float), defaultdict(float)
    regrets, kept = stage.memory["networks"], Reservoir.empty(len(KUHN.start), 2, 10**6, 1000)

    def value(position, reach):
        if position.over:
            return (position.payoffs()[0] + 2) / 4
        n = len(position.legal())
        odds = np.full(n, 1 / n) if position.turn == CHANCE else shares_of(regrets[position.turn], position, True)
        passed = reach * (np.ones(n) if position.turn == 0 else odds)
        values = np.array(
            [value(position.after(move), each) for move, each in zip(position.legal(), passed, strict=True)]
        )
        if position.turn == 0:
            exact[view_of(position)] += reach * (values - odds @ values)
            reaches[view_of(position)] += reach
        return odds @ values

    value(Position(KUHN), 1.0)
    lesson = deep_cfr_steps.Lesson(0, 1.0, kept, Reservoir.empty(len(KUHN.start), 2, 10**6, 1000))
    deep_cfr_steps.sample(rules_of(KUHN), KUHN.start, regrets, lesson, deep_cfr._scratch(KUHN, 2), False, 8000, NO_CAP)
    found = {tuple(kept.views[at]): kept.targets[at] * kept.totals[at] / 8000 for at in np.flatnonzero(kept.totals)}
    assert len(found) == sum(reach > 0 for reach in reaches.values()) > 3
    assert all(found[view] == pytest.approx(exact[view], abs=0.006) for view in found)
    assert max(np.abs(regret).max() for regret in exact.values()) > 0.05


def test_deep_cfr_nears_an_equilibrium_by_openspiels_best_response():
    learned = load_agent("deep-cfr:matches=20000").knowledge(KUHN).learned
    peer, table = pyspiel.load_game("kuhn_poker"), {}

    def visit(position, state):
        if position.turn >= 0:
            table[state.information_state_string()] = list(enumerate(shares_of(learned, position)))
        for move, action in zip(position.legal(), state.legal_actions(), strict=True):
            visit(position.after(move), state.child(action))

    visit(Position(KUHN), peer.new_initial_state())
    assert exploitability(KUHN, learned) == pytest.approx(pyspiel.exploitability(peer, table), abs=1e-6)
    assert exploitability(KUHN, learned) < 0.05, "random play's is 0.458"


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "long", "matches"), [("holdem", False, 400), ("ninety-eight:players=2", True, 3000)])
def test_deep_cfr_beats_random_play_in_games_too_large_to_solve(spec, long, matches):
    game = load_game(spec)
    played = duel(game, f"deep-cfr:matches={matches}", "random", 4000)
    assert deep_cfr._pilot(game)[0] == long
    assert played.amount(0)[1] > 0 if game.amounts else played.score(0)[1] > 0.5


def test_what_deep_cfr_learned_travels_with_it():
    agent = load_agent("deep-cfr:matches=60")
    sent = dataclasses.replace(agent, knowledge=lambda game: agent.knowledge(game)._replace(digest="sent"))
    assert PortableAgent.of(sent, LEDUC).load().knowledge(LEDUC).digest == "sent"


def test_the_command_trains_the_agent_that_suits_the_game(cli, rows, folder, monkeypatch):
    monkeypatch.setattr("ratings.engine.training.HANDS", 600)
    [row] = rows("train", "leduc-poker", "--matches", 4000, "--out", "mine.npz", "--jobs", 1)
    assert row["agent"] == "deep-cfr" and 0 < row["exploitability"] < 2 and row["vs_random_low"] > 0
    played, _ = rows("play", "leduc-poker", "deep-cfr:weights=mine.npz", "always-call", "--matches", 600)
    assert (played["payoff_low"], played["payoff_high"]) == (row["vs_always_call_low"], row["vs_always_call_high"])
    assert not folder.exists()
    training.train(HOLDEM, Plan(1, 30, NO_CAP), folder / "cfr.npz", method=HOLDEM_CFR)
    assert "for cfr, not for deep-cfr" in cli("play", "holdem", f"deep-cfr:weights={folder}/cfr.npz", "random").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train holdem --agent deepcfr", "deep-cfr"),
        ("train leduc-poker --agent cfr", "only for holdem"),
        ("train hearts --agent deep-cfr", "two players"),
        ("play chess deep-cfr random", "hides nothing"),
        ("play agram:players=2 always-raise random", "only holdem and leduc-poker"),
        ("play holdem cfr:iterations=5,weights=a.npz random", "already trained"),
        ("play holdem cfr:weights=absent.npz random", "--agent cfr --out"),
    ],
)
def test_bad_usage_is_one_line(cli, arguments, message):
    refused = cli(*arguments.split())
    assert refused.code == 2 and message in refused.err and refused.err.count("\n") == 1
