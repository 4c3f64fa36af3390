"""`forecast`: what it must not depend on, its cautions, and the shipped model."""

import dataclasses
import functools
import math
import re
from pathlib import Path

import numpy as np
import pytest

from simulate.agents import load_agent
from simulate.compiler.jit import kernel
from simulate.core.game import Game
from simulate.experiments import Budget, forecast
from simulate.forecast import features, model, refit
from simulate.forecast.reference import MARGIN, SCALE, accuracy, playable, reference_games, shipped_model
from simulate.forecast.survey import survey
from simulate.forecast.turns import BITS, CHANCE_BITS, DICE_BITS, GAMBLES, PLAN_BITS, SURPRISES, TURNS
from simulate.games import backgammon, load_game
from simulate.play.series import PlayConditions
from tests.simulate.forecast import split_turns

HERE = Path(__file__).parent


@functools.cache
def forecast_of(game, seed=1, work=features.WORK):
    game = load_game(game) if isinstance(game, str) else game
    return forecast.run(game, load_agent(features.AGENT), Budget(refit.MATCHES, work), PlayConditions(seed, 1))


_evaluate = kernel(backgammon.evaluate)


def reversed_evaluation(state, seat):
    return -_evaluate(state, seat)


@pytest.mark.parametrize("evaluate", [Game.evaluate, reversed_evaluation])
def test_the_evaluation_does_not_matter(evaluate):
    game = dataclasses.replace(load_game("backgammon"), evaluate=evaluate)
    assert forecast_of(game, work=20_000_000).value == forecast_of("backgammon", work=20_000_000).value > 0


@pytest.mark.slow
@pytest.mark.parametrize(("name", "work"), [("connect-four", features.WORK), ("yahtzee", 10**8), ("schnapsen", 10**8)])
def test_splitting_turns_into_steps_hardly_matters(name, work, tmp_path):
    whole, split = forecast_of(name), forecast_of(split_turns.of(name, tmp_path), work=work)
    assert split.details["mean_length"] > 1.5 * whole.details["mean_length"]
    assert split.value == pytest.approx(whole.value, rel=0.1)


def random_counts(spec, matches=5):
    return survey(load_game(spec), load_agent("random"), matches, None, PlayConditions(1, 1), sampling=0).counts


@pytest.mark.slow
def test_equal_cards_may_be_offered_as_separate_moves():
    merged, separate = (forecast_of(f"{HERE}/equal_cards.py:separate={separate}") for separate in (False, True))
    assert separate.details["features"]["bits"] > 1.4 * merged.details["features"]["bits"]
    assert separate.details["features"][model.PLAN] == merged.details["features"][model.PLAN]
    assert separate.value == pytest.approx(merged.value, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_pile_may_be_shuffled_beforehand_or_drawn_when_needed(shuffled):
    """Each of three rows has choices among 4, 3 and 2 cards, of which the first follows a surprise."""
    counts = random_counts(f"{HERE}/market.py:shuffled={shuffled}")
    assert (counts[:, [TURNS, SURPRISES, GAMBLES]] == [9, 2, 2]).all()
    assert counts[:, PLAN_BITS] == pytest.approx(3 * (2 + math.log2(3 * 2)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["connect-four", "yahtzee", "schnapsen"])
def test_the_seed_hardly_matters(name):
    one, other = forecast_of(name), forecast_of(name, seed=2)
    assert one.value != other.value and other.value == pytest.approx(one.value, rel=0.1)


def test_choices_are_counted_by_whole_turns(tmp_path):
    """Each of the first four discs can go in any of seven columns."""
    for game, cap in ((load_game("connect-four"), 4), (split_turns.of("connect-four", tmp_path), 8)):
        counts = survey(dataclasses.replace(game, cap=cap), load_agent("random"), 20, None, PlayConditions(1, 1)).counts
        assert (counts[:, [TURNS, SURPRISES]] == [4, 0]).all() and counts[:, BITS] == pytest.approx(math.log2(7**4))


@pytest.mark.parametrize("spec", ["backgammon", "kuhn-poker"])
def test_dice_and_hidden_cards_are_surprises(spec):
    counts = random_counts(spec)
    assert (counts[:, SURPRISES] == counts[:, TURNS] - 1).all() and (counts[:, PLAN_BITS] == 2 * counts[:, TURNS]).all()


def test_dice_repeat_their_odds_and_cards_do_not():
    dice, cards = (random_counts(spec).sum(axis=0) for spec in ("backgammon", "kuhn-poker"))
    assert dice[DICE_BITS] > 0.9 * dice[CHANCE_BITS]
    assert cards[DICE_BITS] == 0 and cards[CHANCE_BITS] == pytest.approx(5 * math.log2(3 * 2))


def test_play_stops_once_the_error_of_sampling_is_small_beside_the_models():
    row = forecast_of("yahtzee")
    assert row.details["measured_high"] - row.details["measured_low"] < (row.high - row.low) / 10
    assert row.n < refit.MATCHES / 10


def test_without_choices_or_with_idle_ones_it_is_about_0():
    none, idle = forecast_of("tic-tac-die"), forecast_of("rock-paper-scissors")
    assert none.value == none.low == 0 and none.high < 15 and not none.cautions
    assert idle.value < 5 and idle.low == 0


@pytest.mark.parametrize(
    ("spec", "reason"), [("tic-tac-toe", "less choice"), ("kuhn-poker", "amounts"), ("agram:players=5", "more players")]
)
def test_a_game_unlike_the_reference_games_gets_a_caution(spec, reason):
    row = forecast_of(spec, work=100_000_000)
    assert row.details["unlike"] and reason in row.cautions[0].text
    assert math.sqrt(row.high) - math.sqrt(row.value) >= 2 * shipped_model()[1] - 1e-9


@pytest.mark.slow
def test_a_cap_on_work_widens_the_interval_and_says_so():
    short, whole = forecast_of("yahtzee", work=4_000_000), forecast_of("yahtzee")
    assert short.details["stopped_at_work_cap"] and "Raise --work" in short.cautions[-1].text
    assert not whole.details["stopped_at_work_cap"] and not whole.cautions
    assert math.sqrt(short.high) - math.sqrt(short.value) > math.sqrt(whole.high) - math.sqrt(whole.value) + 0.1


def test_the_nearest_games_are_others_of_its_kind():
    by_name = {game.game: game for game in reference_games()}
    for name in ("yahtzee", "connect-four"):
        nearest = forecast_of(name).details["nearest"]
        assert name not in nearest and [by_name[other].chance for other in nearest] == [by_name[name].chance] * 3


def test_the_shipped_numbers_are_what_the_fit_gives():
    games, numbers = refit.fitted(reference_games())
    shipped, margin = shipped_model()
    assert numbers == pytest.approx({SCALE: shipped.scale, **shipped.powers, MARGIN: margin}, rel=1e-3)
    assert len(shipped.powers) <= 3
    for made, stored in zip(games, reference_games(), strict=True):
        assert (made.forecast, made.low, made.high) == pytest.approx(
            (stored.forecast, stored.low, stored.high), abs=0.11
        )


@pytest.mark.slow
def test_the_shipped_features_are_those_of_todays_games():
    """If this fails, run `make forecast`."""
    people = [(name, float(row["spread"]), refit.weight_of(row)) for name, row in refit.published().items()]
    assert [(game.game, game.people, game.weight) for game in reference_games()] == people
    for game in reference_games():
        assert load_game(playable(game.spec)).version == game.version
        if game.game in ("connect-four", "yahtzee", "schnapsen"):
            assert forecast_of(game.spec).details["features"] == pytest.approx(game.features, rel=1e-3)


def test_a_figure_weighs_the_less_the_more_doubt_it_has():
    weights = {game.game: game.weight for game in reference_games()}
    assert "spades" not in weights
    assert weights["lines-of-action"] == pytest.approx(1 / (1 + 1 / (2 * 20) / 0.25**2), abs=1e-4)  # 20 regulars
    assert weights["trike"] < weights["boop"] < weights["chess"] and weights["yahtzee"] < weights["backgammon"]


def made_up(seed, n=30, noise=0.1, gambles=0):
    """Games whose spread is 40 times the term of their bits to the 0.8th, times the root of their share."""
    rng = np.random.default_rng(seed)
    table = {name: np.exp(rng.uniform(0, 7, n)) for name in model.AMOUNTS}
    table |= {name: rng.uniform(0.1, 1, n) for name in (model.SHARE, "gambles", "dice")}
    table |= {model.CAREFUL_SHARE: model.careful(table[model.SHARE]), "chance": np.ones(n)}
    truth = 40 * np.log2(1 + table["bits"]) ** 0.8 * table[model.SHARE] ** 0.5 * (1 + table["gambles"]) ** gambles
    return model.Known(table, (np.sqrt(truth) + rng.normal(0, noise, n)) ** 2, np.ones(n))


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_finds_a_known_law_and_takes_no_idle_candidate(seed):
    found = model.fit(made_up(seed))
    assert {"scale": found.scale, **found.powers} == pytest.approx(
        {"scale": 40, "bits": 0.8, model.SHARE: 0.5}, rel=0.1
    )


def test_a_candidate_is_taken_only_if_it_helps_in_the_expected_direction():
    assert model.fit(made_up(0, gambles=-1)).powers["gambles"] == pytest.approx(-1, rel=0.1)
    assert "gambles" not in model.fit(made_up(0, gambles=1)).powers
    assert "gambles" not in model.fit(made_up(0, n=300, noise=1, gambles=-0.3)).powers  # real, but too slight


def test_a_figure_of_little_weight_hardly_moves_the_fit():
    known = made_up(0)
    spoilt = known._replace(people=np.r_[10 * known.people[0], known.people[1:]])
    doubted = spoilt._replace(weights=np.r_[1e-6, known.weights[1:]])
    without = model.fit(known.without(0)).powers
    assert model.fit(doubted).powers == pytest.approx(without, rel=1e-3)
    assert model.fit(spoilt).powers != pytest.approx(without, rel=0.1)


def test_a_games_own_figure_has_no_part_in_its_forecast():
    known = made_up(0, n=14)
    changed = known._replace(people=np.r_[3 * known.people[0], known.people[1:]])
    before, after = model.left_out(known), model.left_out(changed)
    assert after[0] == before[0] and not np.allclose(after[1:], before[1:])


def test_the_margin_holds_its_share_of_further_games():
    rng, held = np.random.default_rng(0), 0
    for _ in range(2000):
        people = (10 + rng.standard_t(5, 47)) ** 2
        low, high = model.interval(100, model.margin(np.full(46, 100), people[1:]), (100, 100))
        held += low <= people[0] <= high
    assert 0.94 < held / 2000 < 0.975


def test_the_manual_gives_todays_accuracy():
    found, page = accuracy(), (Path(__file__).parents[3] / "docs" / "guide" / "forecast.md").read_text()
    figures = re.findall(r"[\d.]+", re.search(r"^\| The forecast \|.*", page, re.MULTILINE)[0])
    ranks = found.spearman, found.spearman_with_chance, found.spearman_without_chance
    assert figures == [*(f"{rho:.2f}" for rho in ranks), f"{found.rmse:.0f}", f"{found.rmse_with_chance:.0f}"]
