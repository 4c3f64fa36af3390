"""Learning from the bare cells of a view: against plain twins, a solved game, and a game that would reward a peek."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulate.agents import load_agent
from simulate.compiler.jit import entry
from simulate.compiler.vectors import unpacked
from simulate.core.game import NO_CAP, OVER, TURN
from simulate.core.position import Position
from simulate.games import load_game
from simulate.games import no_thanks as thanks
from simulate.learning import td_inputs, td_survey, training, weights
from simulate.learning.methods import Plan
from simulate.learning.td_inputs import HEAD, INPUTS, NUMBER, PACKED, READING, SET
from simulate.learning.td_loop import TD
from simulate.learning.td_survey import layout_of
from simulate.play.series import PlayConditions
from simulate.play.td_trial import duel
from tests.simulate.agents.test_agents import decisions, move_of, values_of
from tests.simulate.agents.test_honesty import changes_with_the_deal, changes_with_the_tape
from tests.simulate.playing import play

THANKS = load_game("no-thanks")
SECRET = str(Path(__file__).with_name("secret.py"))
ONE_THREAD = PlayConditions(1, 1)
SHORT = Plan(1, NO_CAP, NO_CAP, 20_000)


def readings_of(game, seat):
    return layout_of(game)[HEAD:].reshape(game.seats, -1, READING)[seat]


def plain_inputs(game, seat, view):
    """The plain twin of `list_changes`: all the inputs of a view's cells, as a dense array."""
    dense = np.zeros(layout_of(game)[INPUTS])
    for reading, value in zip(readings_of(game, seat)[TURN:].tolist(), view[TURN:].tolist(), strict=False):
        kind, first, usual, low, buckets, width, unit = reading
        if kind == NUMBER:
            dense[first + min(max((value - low) // width, 0), buckets - 1)] = value != usual
            dense[first + buckets] = min(max(16 * (value - usual) / unit, -8), 8)
            continue
        odd = (value ^ usual) % 2**64
        dense[first : first + 64] = [(odd >> place) & 1 for place in range(64)]
        if kind == SET:
            dense[first + 64] = 16 * ((value % 2**64).bit_count() - (usual % 2**64).bit_count()) / unit
        else:
            for place, digit in enumerate(reversed(f"{odd:016x}")):
                dense[first + 65 + 16 * place + int(digit, 16)] = int(digit, 16).bit_count() > 1
    return dense


@entry
def list_changes(readings, old, new, inputs, amounts):
    return td_inputs.list_changes(readings, old, new, 0.0, inputs, amounts)


CELL = st.one_of(st.integers(-40, 400), st.integers(-(2**63), 2**63 - 1))
VIEW = st.lists(CELL, min_size=17, max_size=17).map(np.array)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(VIEW, VIEW)
def test_the_listed_changes_are_the_difference_of_the_inputs_whatever_the_cells_hold(old, new):
    game = load_game("qwinto")
    assert set(readings_of(game, 1)[:, td_inputs.KIND]) == {NUMBER, SET, PACKED}
    inputs, amounts = np.zeros(17 * td_inputs.MOST_PER_CELL, np.int64), np.zeros(17 * td_inputs.MOST_PER_CELL)
    n = list_changes(readings_of(game, 1).ravel(), old, new, inputs, amounts)
    listed = np.bincount(inputs[:n], amounts[:n], layout_of(game)[INPUTS])
    assert listed == pytest.approx(plain_inputs(game, 1, new) - plain_inputs(game, 1, old))


def test_the_survey_tells_sets_from_numbers_and_finds_what_a_move_reveals():
    kinds = readings_of(THANKS, 0)[:, td_inputs.KIND]
    assert kinds[thanks.UNSEEN] == kinds[thanks.HOLDINGS + thanks.CARDS] == SET
    assert kinds[thanks.CARD] == kinds[thanks.POT] == kinds[thanks.HOLDINGS + thanks.CHIPS] == NUMBER
    reveals = {name: layout_of(load_game(name))[td_inputs.REVEALS] for name in ("agram", "leduc-poker")}
    assert reveals == {"agram": 0, "leduc-poker": 1}


def test_a_move_is_worth_what_the_plain_network_makes_of_the_view_after_it():
    game, agent = load_game("agram"), "td:choices=5000"
    networks = unpacked(load_agent(agent).knowledge(game).learned).astype(float).reshape(game.seats, -1, 128)
    for position in decisions("agram", 6):
        seat, plain = position.turn, {}
        for move in position.legal():
            view = position.after(move).state.copy()
            game.conceal(view, seat)
            biases, output, *_ = networks[seat]
            plain[game.move_name(position.state, move)] = (
                np.maximum(biases + plain_inputs(game, seat, view) @ networks[seat][2:], 0) @ output
            )
        told = {name: 2 * value - 1 for name, value in values_of(agent, position).items()}
        assert told == pytest.approx({move: np.clip(value, -1, 1) for move, value in plain.items()}, abs=1e-4)


@pytest.mark.parametrize("agent", ["td:choices=5000", "td:choices=5000,lookahead=true"])
@pytest.mark.parametrize("name", ["agram", "leduc-poker", "ninety-eight"])
def test_its_moves_depend_neither_on_hidden_cards_nor_on_the_tape(agent, name):
    assert not changes_with_the_deal(agent, name) and not changes_with_the_tape(agent, name)


@pytest.mark.slow
def test_it_cannot_peek_at_a_secret_that_the_running_score_gives_away():
    def right_guesses(agent):
        return play(load_game(SECRET), [agent], 2000).payoffs[:, 0].mean()

    assert right_guesses("td:choices=20000") == pytest.approx(1 / 4, abs=0.03)
    assert right_guesses("td:choices=20000,lookahead=true") == pytest.approx(1 / 4, abs=0.03)
    assert right_guesses("td:choices=20000,lookahead=true,moves=4,clairvoyant=true") > 0.9, "a peek would have shown"


def payoffs_at_the_end_only(state, out):
    if state[TURN] != OVER:
        raise ValueError("payoffs was asked before the end")
    out[0], out[1], out[2] = state[thanks.HOLDINGS + thanks.CHIPS], 11, 12


def no_evaluation(state, seat):
    if seat >= 0:
        raise ValueError("evaluate was asked")
    return 0.0


def test_it_asks_for_payoffs_only_at_the_end_and_never_for_an_evaluation():
    game = dataclasses.replace(THANKS, payoffs=payoffs_at_the_end_only, evaluate=no_evaluation)
    *_, stage = TD.rounds(game, SHORT, TD.first(game, SHORT), 1)
    knowledge = load_agent("td", matches=1).knowledge(THANKS)._replace(keys=TD.keys(game), learned=stage.weights)
    thinker = dataclasses.replace(load_agent("td:lookahead=true"), knowledge=lambda _: knowledge)
    assert stage.choices >= SHORT.choices and duel(game, thinker, thinker, 6, ONE_THREAD).matches == 6


def test_weights_depend_on_the_seed_and_neither_on_threads_nor_on_a_stop(tmp_path):
    def trained(plan, jobs, name, progress=lambda share: None):
        return training.train(THANKS, plan, tmp_path / name, jobs, progress)[0].weights.tobytes()

    def stop(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(SHORT, 2, "stopped", stop)
    shares = []
    resumed = trained(SHORT, 2, "stopped", shares.append)
    assert shares[0] > 0.6
    assert resumed == trained(SHORT, 1, "one") == trained(SHORT, 3, "three") != trained(SHORT._replace(seed=2), 1, "2")


def test_the_version_rises_when_the_learner_would_learn_something_else():
    """If this fails, raise `td_survey.VERSION` and the agent's version, so that weights and rows go stale."""
    games = map(load_game, ["leduc-poker", "qwinto"])
    digests = [weights.digest(load_agent("td:choices=5000").knowledge(game).learned) for game in games]
    assert (td_survey.VERSION, *digests) == (2, "db09c74d4244c5d0", "15da8d4f2e547d18")


def test_kept_weights_follow_the_version_and_the_running_score(monkeypatch):
    paths = {
        weights.kept_path(THANKS),
        weights.kept_path(dataclasses.replace(THANKS, running_score=type(THANKS).running_score)),
    }
    monkeypatch.setattr(td_survey, "VERSION", 0)
    assert len(paths | {weights.kept_path(dataclasses.replace(THANKS))}) == 3


@pytest.mark.slow
def test_it_learns_pig_nearly_as_the_exact_solution_plays_it():
    game, perfect = load_game("pig:target=30"), load_agent("perfect")
    learner, search = (
        duel(game, load_agent(agent), perfect, matches, ONE_THREAD)
        for agent, matches in (("td:choices=400000", 20_000), ("mcts:iterations=100", 1000))
    )
    assert search.high < learner.low and 0.47 < learner.score < 0.51


def test_looking_ahead_blocks_a_threat_that_an_untrained_network_cannot_know_of():
    position = Position(load_game("tic-tac-toe")).play(["a1", "b2", "a2"])
    block, habits = {position.named()["a3"]}, [f"td:matches=1,seed={seed}" for seed in range(6)]
    assert {move_of(f"{habit},lookahead=true,moves=9,depth=1", position) for habit in habits} == block
    assert {move_of(habit, position) for habit in habits} != block


def test_a_game_with_features_can_be_learned_without_them():
    game = load_game("ur:pieces=2")
    bare, usual = load_agent("td:choices=30000,features=false"), load_agent("td:choices=30000")
    assert len(bare.knowledge(game).keys) > len(usual.knowledge(game).keys) == 0
    for agent in (bare, load_agent(usual.name, lookahead=True)):
        assert duel(game, agent, load_agent("random"), 200, ONE_THREAD).low > 0.55


def test_a_game_without_choices_ends_its_training():
    assert load_agent("td:choices=500").knowledge.training(load_game("pasa")).stage.matches >= 500
