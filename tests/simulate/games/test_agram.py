"""Agram."""

import dataclasses
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from simulate.core.rules import rules_of
from simulate.games import load_game
from simulate.games._shared.hands import HAND, LACKS, SEATS, STOCK, STRIDE, conceal
from tests.simulate.games.boards import after
from tests.simulate.games.cards import assert_pipmc_rate, dealt
from tests.simulate.games.small_games import view_of
from tests.simulate.playing import check_game

HANDS = ("AC TC 9C 8C 7C 3D", "3C 4D 5D AH TS 9S")


def conceal_voids_too(state, seat):
    conceal(state, seat)
    for other in range(state[SEATS]):
        state[LACKS + STRIDE * other] = 0


@pytest.mark.parametrize(("players", "wins"), [(2, 0.613), (3, 0.465), (4, 0.380), (5, 0.325)])
@pytest.mark.slow
def test_pipmc_among_random_players(players, wins):
    """The known rates fit a player who forgets which suits the others lack. Remembering them adds about 0.01."""
    check_game(f"agram:players={players}")
    assert_pipmc_rate(dataclasses.replace(load_game(f"agram:players={players}"), conceal=conceal_voids_too), wins)


def test_the_pack():
    cards = after("agram").named()
    assert len(cards) == 35 and "AH" in cards and not {"AS", "2C", "JD", "QD", "KD"} & set(cards)


def test_suit_must_be_followed_and_only_the_last_trick_counts():
    assert list(dealt("agram:players=2", *HANDS, moves="AC").named()) == ["3C"]
    assert dealt("agram:players=2", *HANDS, moves="AC 3C TC AH 9C TS 8C 9S 7C 5D 3D 4D").payoffs() == [0, 1]


def test_resampling_with_a_stock_agrees_with_dealing_blindly_until_the_voids_fit():
    hands = ("AC AD 3H 4H 5H 6H", "3D 4D 5D 3S 4S 5S", "3C 4C 5C 6S 7S 8S")
    position = dealt("agram:players=3", *hands, moves="AC 3S 3C AD 3D 6S")
    cells, view, stream = [HAND + STRIDE, HAND + 2 * STRIDE], np.array(view_of(position)), np.array([1])
    unseen = int(position.state[[*cells, STOCK]].sum())
    suits = np.array([card >> 4 for card in range(64) if unseen >> card & 1])
    blind = np.random.default_rng(0).permuted(np.tile(suits, (300_000, 1)), axis=1)
    blind = blind[(blind[:, :4] != 0).all(axis=1) & (blind[:, 4:8] != 1).all(axis=1)]
    expected = Counter(zip((blind[:, :4] == 1).sum(axis=1), (blind[:, 4:8] == 0).sum(axis=1), strict=True))
    resample, drawn = rules_of(position.game).resample, Counter()
    for _ in range(20_000):
        deal = view.copy()
        resample(deal, 0, stream)
        second, third = map(int, deal[cells])
        assert not second & 0xFFFF and not third >> 16 & 0xFFFF and second | third | deal[STOCK] == unseen
        drawn[(second >> 16 & 0xFFFF).bit_count(), (third & 0xFFFF).bit_count()] += 1
    common = [key for key in expected if expected[key] > 20]
    assert stats.chi2_contingency([[counts[key] for key in common] for counts in (expected, drawn)]).pvalue > 1e-4
