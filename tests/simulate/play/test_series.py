"""Series of matches: seeds, tapes, threads, the work cap and intervals."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulate.agents import load_agent
from simulate.estimates import mean_score
from simulate.games import load_game
from simulate.play.head_to_head import head_to_head
from simulate.play.match import LENGTH, TRACE, WORK
from simulate.play.series import PlayConditions


def played(game, agents, matches, seed=1, jobs=None, **options):
    return head_to_head(load_game(game), [*map(load_agent, agents)], matches, PlayConditions(seed, jobs), **options)


@pytest.mark.parametrize(
    ("game", "agents"),
    [
        ("ur", ["uct:iterations=20", "alphabeta:nodes=50,blunder=0.1"]),
        ("connect-four", ["alphabeta:nodes=200", "alphabeta:depth=2"]),
        ("kuhn-poker", ["pipmc", "random"]),
    ],
)
def test_results_depend_on_the_seed_alone(game, agents):
    one, three, other = (played(game, agents, 101, seed, jobs).outcomes for seed, jobs in ((1, 1), (1, 3), (2, 1)))
    assert (one.facts == three.facts).all() and (one.payoffs == three.payoffs).all()
    assert (one.facts != other.facts).any()
    assert (played(game, agents, 40).outcomes.facts == one.facts[:40]).all()


def test_seats_rotate_on_one_tape():
    rotated = played("pasa", ["random", "random"], 200)
    assert (rotated.outcomes.facts[::2] == rotated.outcomes.facts[1::2]).all()
    score, low, high = rotated.score(0)
    assert score == 0.5 and low < 0.5 < high
    assert len(set(played("pasa", ["random", "random"], 200, fixed_seats=True).outcomes.facts[:, TRACE])) == 200


@pytest.mark.parametrize("jobs", [1, 4])
def test_the_work_cap_ends_play_with_a_whole_tape(jobs):
    full = played("connect-four", ["pipmc", "random"], 200)
    cap = int(full.outcomes.facts[:50, WORK].sum()) + 1
    capped = played("connect-four", ["pipmc", "random"], 200, jobs=jobs, work_cap=cap)
    assert capped.matches == 52 and capped.summary()["stopped_at_work_cap"]
    assert not full.summary()["stopped_at_work_cap"]


def test_a_capped_match_is_a_draw():
    short = dataclasses.replace(load_game("connect-four"), cap=6)
    result = head_to_head(short, [load_agent("random")] * 2, 10, PlayConditions(1))
    assert result.record(0) == {"wins": 0, "draws": 10, "losses": 0} and result.summary()["capped_share"] == 1


def test_pairings_that_would_repeat_one_match_open_at_random():
    agents = ["alphabeta:depth=4", "alphabeta:depth=3"]
    repeated, varied = played("reversi", agents, 40, opening=0), played("reversi", agents, 40)
    assert len(set(repeated.outcomes.facts[:, TRACE])) < 25 < len(set(varied.outcomes.facts[:, TRACE]))
    assert varied.series.opening > 0
    assert played("tic-tac-toe", ["alphabeta:depth=9"] * 2, 40).record(0)["draws"] == 40


@given(st.lists(st.sampled_from([0, 0.5, 1]), min_size=1, max_size=60), st.integers(1, 6))
def test_an_interval_holds_its_mean_and_has_a_width(scores, per_tape):
    mean, low, high = mean_score(scores, per_tape)
    assert 0 <= low <= mean <= high <= 1 and high > low and mean == pytest.approx(np.mean(scores))


def test_the_interval_of_wins_and_losses_is_agresti_and_coulls():
    assert mean_score([1] * 15 + [0] * 5)[1:] == pytest.approx((0.5275, 0.8919), abs=1e-4)


@pytest.mark.parametrize("together", [0.0, 1.0])
def test_intervals_cover_whether_or_not_a_tape_decides_both_matches(together):
    rng, hits = np.random.default_rng(0), 0
    for _ in range(1000):
        wins = rng.random((100, 2)) < 0.7
        wins[:, 1] = np.where(rng.random(100) < together, wins[:, 0], wins[:, 1])
        _, low, high = mean_score(wins.ravel(), 2)
        hits += low <= 0.7 <= high
    assert 930 <= hits <= 975


@pytest.mark.parametrize(
    ("spec", "turns"),
    [("yahtzee", 26), ("whist", 52), ("tic-tac-toe:skill=0.5", "mean_length"), ("pasa", "mean_length")],
)
def test_a_length_in_turns(spec, turns):
    game = load_game(spec)
    summary = head_to_head(game, [load_agent("random")] * game.seats, 20, PlayConditions(1, 1)).summary()
    assert summary["mean_turns"] == summary.get(turns, turns)


def test_variants_can_share_their_dice():
    """Random play of Pig to 31 and to 30 is the same match, unless somebody lands on 30."""

    def lengths(target, tapes_of):
        game, conditions = load_game(f"pig:target={target}"), PlayConditions(1, 1, tapes_of=tapes_of)
        return head_to_head(game, [load_agent("random")] * 2, 200, conditions).outcomes.facts[:, LENGTH]

    assert (
        (lengths(30, "pig") == lengths(31, "pig")).mean() > 0.7 > 0.2 > (lengths(30, None) == lengths(31, None)).mean()
    )
    assert (lengths(100, "pig") == lengths(100, None)).all()
