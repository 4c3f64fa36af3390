"""The self-play measures, against exact values and plain calculations."""

import functools
import itertools
import math

import numpy as np
import pytest

from simulate.agents import load_agent
from simulate.core.game import MOVES
from simulate.core.position import Position
from simulate.estimates import Means, mean_score
from simulate.experiments import NO_LIMIT, Budget, experiment_names, load_experiment
from simulate.experiments._pairings import Pairing, meet
from simulate.experiments.skill_trace import _trace
from simulate.games import load_game
from simulate.play.series import PlayConditions


def measures(method, spec, matches, agent=None, seed=1, jobs=1, work=None, precision=None, **options):
    game, experiment = load_game(spec), load_experiment(method, **options)
    agent = load_agent(agent or experiment.agent(game))
    assert experiment.refuses(game, agent) is None
    return experiment.measure(game, agent, Budget(matches, work, precision), PlayConditions(seed, jobs))


def measure(*arguments, **options):
    return next(iter(measures(*arguments, **options).values()))


def holds(row, truth):
    """Whether the truth is in the interval, widened by half so that a test does not fail one time in twenty."""
    return row.value - 1.5 * (row.value - row.low) - 1e-9 <= truth <= row.value + 1.5 * (row.high - row.value) + 1e-9


def test_the_interval_of_one_mean_is_that_of_mean_score():
    scores = np.random.default_rng(0).integers(0, 3, 80) / 2
    assert Means(scores[:, None], (0, 1)).column(0) == pytest.approx(mean_score(scores), abs=0.003)


@pytest.mark.parametrize("tapes", [60, 600])
def test_the_interval_of_a_ratio_covers_when_tapes_are_shared(tapes):
    rng, rates, hits = np.random.default_rng(0), np.array([0.2, 0.5, 0.9]), 0
    for _ in range(300):
        luck = np.where(rng.random((tapes, 3)) < 0.7, rng.random((tapes, 1)), rng.random((tapes, 3)))
        _, low, high = Means(1.0 * (luck < rates), (0, 1)).of(lambda m: (m[:, 1] - m[:, 0]) / (m[:, 2] - m[:, 0]))
        hits += low <= 3 / 7 <= high
    assert 0.92 <= hits / 300 <= 0.995


@pytest.mark.parametrize("tapes", [10, 50])
def test_the_interval_of_a_mean_over_lopsided_pairings_covers(tapes):
    rng, rates = np.random.default_rng(0), np.array([0.7, 0.88, 0.94, 0.97, 0.99])
    samples = (Means(rng.binomial(2, rates, (tapes, 5)) / 2, (0, 1)) for _ in range(200))
    found = np.array([sample.of(lambda means: means.mean(axis=1)) for sample in samples])
    assert np.mean((found[:, 1] <= rates.mean()) & (rates.mean() <= found[:, 2])) >= 0.92
    assert np.mean(found[:, 2] - found[:, 1]) < 2 * (2 * 1.96 * found[:, 0].std())  # and not by being vague


def test_pairings_score_each_agent_on_every_side():
    game, (strong, weak) = load_game("tic-tac-toe"), map(load_agent, ("alphabeta:depth=9", "random"))
    met = meet(
        game, [Pairing(strong, weak), Pairing(weak, weak), Pairing(weak, strong)], Budget(400), PlayConditions(1, 1)
    )
    assert met.scores.shape == (200, 3) and (met.scores[:, 0] >= 0.5).all() and met.scores[:, 0].mean() > 0.9
    assert (met.scores[:, 1] == 0.5).all() and (met.scores[:, 0] + met.scores[:, 2] == 1).all()


@pytest.mark.parametrize("spec", ["pasa", "tic-tac-die", "connect-four"])
def test_cheating_gains_nothing_without_choices_or_without_chance(spec):
    row = measure("cheater", spec, 40, "uct:iterations=30")
    assert row.low < row.value == 0.5 < row.high


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "matches", "least"), [("ur", 150, 0.8), ("agram:players=3", 900, 0.5), ("yahtzee:players=1", 150, 0.6)]
)
def test_cheating_pays_with_chance_and_choices(spec, matches, least):
    assert measure("cheater", spec, matches).low > least


@pytest.mark.parametrize(("method", "agent"), [("dilution", "uct:iterations=100"), ("random-replies", None)])
@pytest.mark.slow
def test_handicaps_give_a_clear_curve_in_connect_four_and_a_flat_one_in_pasa(method, agent):
    row = measure(method, "connect-four", 200, agent)
    first, *_, last = curve = row.details["curve"]
    assert first["score"] > 0.5 and first["high"] < last["low"] and last["score"] > 0.9
    assert row.value == pytest.approx(np.mean([2 * point["score"] - 1 for point in curve]))
    flat = measure(method, "pasa", 200, agent)
    assert flat.low < flat.value == 0 < flat.high and {point["score"] for point in flat.details["curve"]} == {0.5}


@pytest.mark.parametrize(("method", "truth"), [("borm", 5 / 11), ("dreef", 5 / 12)])
def test_minipokers_skill_ratio_is_exact_and_sampling_agrees(method, truth):
    exact = measure(method, "minipoker", 2000)
    assert exact.details["exact"] and exact.value == pytest.approx(truth, abs=1e-3)
    sampled = measure(method, "minipoker", 100_000, "cfr:iterations=3000")
    assert "exact" not in sampled.details and holds(sampled, truth) and sampled.high - sampled.low < 0.06


def test_rock_paper_scissors_has_no_skill_and_only_dreef_sees_its_chance():
    assert measure("dreef", "rock-paper-scissors", 100).value == 0
    assert measure("borm", "rock-paper-scissors", 100).value is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "truth"),
    [
        ("tic-tac-die", 0),
        *((f"tic-tac-toe:skill={skill}", truth) for skill, truth in ((0.25, 0.55), (0.5, 0.61), (0.75, 0.73))),
        ("tic-tac-toe", 1),
    ],
)
def test_borm_in_tic_tac_toe(spec, truth):
    rows = measures("borm", spec, 6000)
    assert list(rows) == ["", "beginner=one-ply"]
    assert rows[""].value == pytest.approx(truth, abs=0.025 if 0 < truth < 1 else 0)


@pytest.mark.slow
def test_borm_on_the_large_board_rises_with_skill():
    little, much = (measure("borm", f"tic-tac-toe:size=9,line=6,skill={skill}", 300) for skill in (0.25, 0.9))
    assert little.value < much.value


@pytest.mark.slow
def test_a_saturated_ratio_is_flagged_and_the_one_ply_beginner_is_not():
    rows = measures("borm", "ur", 400, "alphabeta:nodes=1500")
    usual, one_ply = rows.values()
    assert usual.details["saturated"] == (usual.details["beginner"] < 0.05 < 0.95 < usual.details["fictive"])
    assert usual.value == pytest.approx(0.51, abs=0.05) and one_ply.high < 0.35 and not one_ply.details["saturated"]


@pytest.mark.slow
def test_a_lone_players_ratio_is_of_points():
    row = measure("borm", "yahtzee:players=1", 60, "alphabeta:nodes=300")
    beginner, advanced, fictive = (row.details[name] for name in ("beginner", "advanced", "fictive"))
    assert 30 < beginner < 70 < advanced < fictive
    assert row.value == pytest.approx((advanced - beginner) / (fictive - beginner))


def test_the_skill_trace_formula():
    level = np.arange(8)
    scores = (1 + np.array([0.8 - 0.2 * level, 0.1 + 0.05 * level])) / 2
    assert _trace(scores) == pytest.approx([2 / 8, 0.55 + 0.45 * 0.275])


@pytest.mark.slow
def test_search_keeps_paying_in_connect_four_but_not_in_tic_tac_toe():
    shallow, deep = measure("skill-trace", "tic-tac-toe", 60), measure("skill-trace", "connect-four", 24)
    assert shallow.details["levels"] == 8 and shallow.details["line"] == 0 and shallow.high < deep.value
    cut = measure("skill-trace", "connect-four", 24, work=3_000_000)
    assert cut.details["levels"] < 8 and "levels" in cut.cautions[0].text


@pytest.mark.slow
def test_the_ladders_slope_fits_its_curve():
    row = measure("ladder", "connect-four", 200, "uct:iterations=256")
    curve = row.details["curve"]
    heights = np.cumsum([0] + [400 * math.log10(point["score"] / (1 - point["score"])) for point in curve])
    assert [point["budget"] for point in curve] == [8, 16, 32, 64, 128, 256]
    assert row.value == pytest.approx(np.polyfit(range(7), heights, 1)[0]) and row.low > 50
    widths = [point["elo_high"] - point["elo_low"] for point in curve]
    assert [point["elo"] for point in curve] == pytest.approx(heights[1:]) and widths == sorted(widths)
    lowest = [400 * math.log10(curve[0][end] / (1 - curve[0][end])) for end in ("low", "high")]
    assert [curve[0]["elo_low"], curve[0]["elo_high"]] == pytest.approx(lowest, abs=3)
    assert measure("ladder", "pasa", 20).value == 0
    alone = measure("ladder", "yahtzee:players=1", 60, "uct:iterations=256")
    assert alone.low > 0 and alone.details["curve"][-1]["points"] > alone.details["curve"][0]["points"]


def expectation(position, figure):
    """The exact mean in random play of `figure(last position)`."""
    if position.over:
        return figure(position)
    return np.mean([expectation(position.after(move), figure) for move in position.legal()], axis=0)


def test_the_seed_effect_is_the_share_of_variance_between_deals():
    start = Position(load_game("kuhn-poker"))
    deals = [start.play(cards) for cards in itertools.permutations("JQK", 2)]
    mean, square = np.array([expectation(deal, lambda end: np.power(end.payoffs()[0], [1, 2])) for deal in deals]).T
    row = measure("seed-effect", "kuhn-poker", 40_000, "random")
    assert holds(row, mean.var() / (square.mean() - mean.mean() ** 2)) and row.high - row.low < 0.04
    assert measure("seed-effect", "pasa", 100).value == 1
    assert measure("seed-effect", "tic-tac-toe", 2000, "random").low == 0


def test_the_weak_link_is_order_upside_down():
    row = measure("weak-link", "ninety-eight", 1000)
    assert row.details["baseline"] == 0.25 and row.low > 0.2 and row.details["rate"] == row.details["losses"] / row.n


def test_fairness():
    row = measure("fairness", "tic-tac-toe", 20_000)
    assert holds(row, (1 - (737 / 1260 + 4 / 63)) / 0.5) and row.high - row.low < 0.04
    assert measure("fairness", "rock-paper-scissors", 2000).high == 1


def test_branching_and_convergence():
    lasting = np.array(
        [1, 1, 1, 1, 1, 1 - 2 / 21, 1 - 2 / 21 - 37 / 420, 0.5524, 0.3524]
    )  # to each move, in random play
    row = measure("branching", "tic-tac-toe", 2000)
    assert holds(row, lasting @ np.arange(9, 0, -1) / lasting.sum()) and row.details["by_move"] == [*range(9, 0, -1)]
    assert measure("convergence", "tic-tac-toe", 20).value == pytest.approx(1)
    lead, *followers = measure("branching", "agram", 300).details["by_trick_position"]
    assert lead == 3.5 and len(followers) == 3 and all(1.8 < options < 2.6 for options in followers)


@pytest.mark.slow
def test_the_lead_heuristics_against_exact_estimates():
    """In minipoker, many rollouts make each estimate the chance of taking the pot in random play from there."""
    game = load_game("minipoker")

    @functools.cache
    def estimates(*history):
        seat, own = len(history) - 2, history[len(history) - 2]
        deals = [(own, other)[:: 1 - 2 * seat] for other in "JQK" if other != own]
        spots = [Position(game).play((*deal, *history[2:])) for deal in deals]
        won = functools.partial(expectation, figure=lambda end: end.payoffs()[seat] > 0)
        return {name: np.mean([won(spot.play([name])) for spot in spots]) for name in spots[0].named()}

    gaps, winners = [], []
    for deal in itertools.permutations("JQK", 2):
        for first, second in itertools.product(range(2), repeat=2):  # the ways that ties may fall
            history, made = deal, []
            while not (position := Position(game).play(history)).over:
                values = estimates(*history)
                best = [name for name, value in values.items() if value == max(values.values())]
                made.append((position.turn, max(values.values())))
                gaps.append(np.ptp(list(values.values())))
                history += (best[(first, second)[position.state[MOVES]] % len(best)],)
            winners += [best for seat, best in made if position.payoffs()[seat] > 0]
    agent = "pipmc:rollouts=400"
    assert measure("move-spread", "minipoker", 2000, agent).value == pytest.approx(np.mean(gaps), abs=0.02)
    security = np.mean([1 if best > 0.5 else 0.5 if best == 0.5 else 0 for best in winners])
    assert measure("security", "minipoker", 2000, agent).value == pytest.approx(security, abs=0.04)


def test_drama_is_the_root_of_the_winners_shortfall():
    """With one rollout an estimate in two-player Agram is 0 or 1, so whoever is behind is behind by ½."""
    row = measure("drama", "agram:players=2", 100, "pipmc:rollouts=1")
    assert row.value == pytest.approx(math.sqrt(0.5))
    history = measure("drama", "connect-four", 100).details["lead_history"]
    assert history["winners"][-1] > 0.9 > history["winners"][0] and history["winners"][-2] > history["others"][-2]


def test_a_precision_is_reached_and_not_far_overshot():
    row = measure("order", "kuhn-poker", NO_LIMIT, precision=0.01)
    assert 0.007 < max(row.high - row.value, row.value - row.low) <= 0.01
    capped = measure("order", "kuhn-poker", 500, precision=0.01)
    assert capped.n == 500 and "short of ±0.01" in capped.cautions[0].text


@pytest.mark.parametrize("spec", ["yahtzee:players=1", "tic-tac-toe:skill=0.5", "pasa", "agram:players=3", "whist"])
@pytest.mark.parametrize("method", experiment_names())
def test_every_measure_gives_an_interval_or_a_reason_whatever_the_threads(method, spec):
    game, experiment = load_game(spec), load_experiment(method)
    agent = load_agent(experiment.agent(game))
    if agent.budget and agent.budget != "nodes":
        agent = load_agent(agent.name, **{agent.budget: 4})
    if experiment.refuses(game, agent):
        assert game.sides == 1 or spec == "pasa"
        return
    one, three = (experiment.measure(game, agent, Budget(12, 1_000_000), PlayConditions(1, jobs)) for jobs in (1, 3))
    assert repr(one) == repr(three)
    for row in one.values():
        assert row.details["reason"] if row.value is None else row.low <= row.value <= row.high


@pytest.mark.parametrize(
    ("method", "spec", "agent"),
    [
        ("random-vs-search", "connect-four", "alphabeta"),
        ("random-vs-search", "kuhn-poker", "pimc"),  # it hides cards
        ("random-vs-search", "ludo", "uct:iterations=200"),  # it has no evaluation
        ("random-vs-search", "briscola", "ismcts:iterations=200"),
        ("cheater", "kuhn-poker", "ismcts:iterations=200"),
        ("cheater", "gin-rummy", "pimc:blunder=0.05"),  # random players hardly ever knock
    ],
)
def test_the_usual_search_is_one_that_can_play_the_game_well(method, spec, agent):
    assert load_experiment(method).agent(load_game(spec)) == agent


def test_without_chance_the_skill_ratio_is_exactly_1_once_learning_pays():
    game, experiment = load_game("connect-four"), load_experiment("borm")
    row = experiment.measure(game, load_agent("alphabeta:nodes=50"), Budget(20), PlayConditions(1, 1))[""]
    assert (row.value, row.low, row.high, row.details["random_effect"]) == (1, 1, 1, 0)
