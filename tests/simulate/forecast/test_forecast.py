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
from simulate.forecast.reference import MARGIN, SCALE, accuracy, reference_games, rows_of, shipped_model
from simulate.forecast.survey import survey
from simulate.forecast.turns import BITS, SURPRISES, TURNS
from simulate.games import backgammon, load_game
from simulate.play.series import PlayConditions
from tests.simulate.forecast import split_turns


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


def test_dice_and_hidden_cards_are_surprises():
    for spec in ("backgammon", "battleship"):
        counts = survey(load_game(spec), load_agent("random"), 5, None, PlayConditions(1, 1), weighed=False).counts
        assert (counts[:, SURPRISES] == counts[:, TURNS] - 1).all()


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
    people = [(row["game"], float(row["spread"])) for row in rows_of("shepherd2026.csv")]
    assert [(game.game, game.people) for game in reference_games()] == people
    for game in reference_games():
        assert load_game(game.spec).version == game.version
        if game.game in ("connect-four", "yahtzee", "schnapsen"):
            assert forecast_of(game.spec).details["features"] == pytest.approx(game.features, rel=1e-3)


def made_up(seed, n=30):
    rng = np.random.default_rng(seed)
    table = {name: np.exp(rng.uniform(0, 7, n)) for name in (*model.AMOUNTS, *model.LUCK)}
    table[model.SHARE] = rng.uniform(0.1, 1, n)
    return table, 40 * np.log2(1 + table["bits"]) ** 0.8 * table[model.SHARE] ** 0.5, rng


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_finds_a_known_law(seed):
    table, truth, rng = made_up(seed)
    found = model.fit(table, (np.sqrt(truth) + rng.normal(0, 0.1, len(truth))) ** 2)
    assert [found.scale, found.powers["bits"], found.powers[model.SHARE]] == pytest.approx([40, 0.8, 0.5], rel=0.1)


def test_a_games_own_figure_has_no_part_in_its_forecast():
    table, people, _ = made_up(0, n=14)
    before, after = model.left_out(table, people), model.left_out(table, np.r_[3 * people[0], people[1:]])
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
    assert figures == [*(f"{rho:.2f}" for rho in ranks), f"{found.rmse:.0f}"]
