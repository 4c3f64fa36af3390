"""The pairs of sides that stand for a match, above all a very large one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import synthetic
from ratings.common.run import Run
from ratings.methods import Method
from ratings.systems import System


def table(seats, matches, spread=200, players=None):
    players = players or seats
    return synthetic.group_pool(np.random.default_rng(0), players, matches * seats // players, spread, sides=seats)


@given(st.integers(2, 300))
def test_each_side_meets_all_or_sixteen_others_of_its_match(seats):
    log = table(seats, 3)
    first, second = log.pairs()
    assert (first != second).all() and (first // seats == second // seats).all()
    assert set(np.bincount(np.append(first, second))) == set(log.opponents()) == {seats - 1 if seats <= 32 else 16}


@pytest.mark.parametrize("seats", [40, 41])
def test_all_pairs_are_sampled_alike(seats):
    first, second = (sides % seats for sides in table(seats, 500).pairs())
    met = np.bincount(np.minimum(first, second) * seats + np.maximum(first, second))
    assert met[met > 0] == pytest.approx([500 * 16 / (seats - 1)] * (seats * (seats - 1) // 2), rel=0.03)


@pytest.mark.parametrize("system", ["elo", "glicko2"])
def test_a_replay_walks_the_same_pairs(system):
    log = synthetic.dated(table(50, 40, spread=600))
    first, second = log.pairs()
    expected = System(system, **({"k": 100} if system == "elo" else {}))(log, trace=True).expected
    late = first >= len(log.place) // 2
    assert ((expected > 0.5) == log.results(first, second))[late].mean() > 0.8


def test_sampled_elo_is_near_elo_over_all_pairs():
    log, ratings = table(100, 60), np.zeros(100)
    for players, place in zip(log.player.reshape(-1, 100), log.place.reshape(-1, 100), strict=True):
        own = ratings[players]
        surprise = (np.sign(place - place[:, None]) + 1) / 2 - 1 / (1 + 10 ** ((own - own[:, None]) / 400))
        ratings[players] += 20 * surprise.sum(axis=1) / 99
    for trace in (False, True):
        assert (System("elo", start=0.0)(log, trace=trace).ratings - ratings).std() < 0.1 * ratings.std()


@pytest.mark.parametrize("by_place", [False, True])
def test_latent_recovers_the_spread_from_a_few_very_large_matches(by_place):
    log = table(1000, 8, players=2000)
    if by_place:
        order = np.lexsort((log.place, log.match_of_side()))
        log = log._replace(player=log.player[order], place=log.place[order])
    assert Method("latent")(log, Run(1, 1, interval=False)).value == pytest.approx(200, rel=0.06)


def test_bradley_terry_finds_the_unbeaten_among_large_teams(caplog):
    log = synthetic.group_pool(np.random.default_rng(0), 2000, 1, 0, sides=2, team=1000)
    System("bradley-terry")(log)
    assert "no finite rating against the rest: 1999" in caplog.text
