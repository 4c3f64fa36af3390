"""The kit's deck and simultaneous choice, and the templates."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.kit import BODY, CHANCE, NO_MOVE, Game, deck, new_state, simultaneous
from simulate.core.error_lines import MisuseError

PLACES = [0, 1, 2, deck.DOWN, deck.DOWN + 2, deck.STOCK, deck.TABLE]


def own_cards(state, moves):
    return deck.offer(state, state[2], moves)


def bare(size=deck.BODY + 3):
    return Game(start=new_state(size), width=8, seats=3, legal=own_cards, apply=None, payoffs=None)


def view(game, state, seat):
    game.conceal(seen := state.copy(), seat)
    return seen


def fresh(game, seen, seat, number):
    game.resample(state := seen.copy(), seat, np.array([number]))
    return state


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(PLACES)), max_size=25), st.integers(0, 2))
def test_the_deck_follows_a_plain_list_and_fresh_deals_keep_what_is_seen(puts, seat):
    game, where = deck.card_game(bare(), 8), [deck.STOCK] * 8
    state = game.start.copy()
    for card, place in puts:
        deck.put(state, card, place)
        where[card] = place
    seen = view(game, state, seat)
    dealt = fresh(game, seen, seat, len(puts))
    assert (view(game, dealt, seat) == seen).all()
    assert sorted(card for place in PLACES for card in deck.cards(dealt, place)) == list(range(8))
    for place in PLACES:
        held = [card for card in range(8) if where[card] == place]
        assert list(deck.cards(state, place)) == held
        assert deck.size(seen, place) == deck.size(dealt, place) == len(held)
        if place in (seat, deck.DOWN + seat, deck.TABLE):
            assert list(deck.cards(dealt, place)) == held


def test_others_know_a_card_from_the_table_until_one_leaves_the_hand_unseen():
    game = deck.card_game(bare(), 8)
    state = game.start.copy()
    for card, place in ((3, deck.TABLE), (3, 1), (5, 1)):
        deck.put(state, card, place)
    assert list(deck.cards(view(game, state, 0), 1)) == [3]
    assert game.picture(view(game, state, 0)).split("\n")[1::2] == [
        "seat 2: 3 ?",
        "table: -; 6 in the stock; cells: 0 0 0",
    ]
    one, other = state.copy(), state.copy()
    deck.put(one, 3, deck.DOWN + 1)
    deck.put(other, 5, deck.DOWN + 1)
    assert (view(game, one, 0) == view(game, other, 0)).all()


def test_a_fresh_deal_is_even_among_the_cards_that_a_hand_may_hold():
    game = deck.card_game(bare(), 6)
    state = game.start.copy()
    for card, place in ((0, 0), (1, 1), (2, deck.TABLE), (2, deck.STOCK)):
        deck.put(state, card, place)
    deck.lacks(state, 1, 3)
    numbers = random.Random(0).sample(range(1 << 62), 900)
    dealt = Counter(deck.cards(fresh(game, view(game, state, 0), 0, number), 1)[0] for number in numbers)
    assert dealt.keys() == {1, 4, 5} and min(dealt.values()) > 250


@pytest.mark.parametrize("outer", ["choices", "deck"])
def test_a_hidden_choice_is_redrawn_from_the_fresh_hand(outer):
    choices = deck.BODY
    game = simultaneous(deck.card_game(bare(), 8), choices)
    if outer == "deck":
        game = deck.card_game(simultaneous(bare(), choices), 8)
    state = game.start.copy()
    for card in range(6):
        deck.put(state, card, card // 2)
    state[choices], state[2] = 1, 1
    deals = [fresh(game, view(game, state, 1), 1, number) for number in range(100)]
    assert all(deal[choices] in deck.cards(deal, 0) and deal[choices + 2] == NO_MOVE for deal in deals)
    assert {deal[choices] for deal in deals} == {0, 1, 4, 5, 6, 7}
    assert view(game, state, 0)[choices] == 1


@pytest.mark.parametrize(
    "misuse",
    [
        lambda state: deck.put(state, 8, 0),
        lambda state: deck.put(state, -1, 0),
        lambda state: deck.put(state, 0, CHANCE),
        lambda state: deck.size(state, 3),
        lambda state: deck.offer(state, deck.STOCK, np.zeros(7, np.int64)),
        lambda state: deck.put(state, 0, 1) or deck.lacks(state, 1, 0),
        lambda state: deck.size(new_state(deck.BODY), 0),
        lambda state: deck.card_game(bare(BODY + 3), 8),
        lambda state: deck.card_game(bare(), 64),
        lambda state: simultaneous(bare(), deck.BODY + 1),
    ],
)
def test_misuse_is_refused(misuse):
    with pytest.raises(MisuseError):
        misuse(deck.card_game(bare(), 8).start)


@pytest.mark.parametrize(("template", "hidden"), [("cards", True), ("board", False)])
@pytest.mark.usefixtures("stable_folder")
@pytest.mark.slow
def test_a_template_passes_the_check_and_rewards_search(cli, rows, template, hidden):
    rows("new-game", "mine.py", "--template", template)
    checked = cli("check", "mine.py")
    assert checked.code == 0 and "warning" not in checked.err and "line" not in checked.err
    assert rows("check", "mine.py")[0]["hidden"] == hidden
    assert rows("play", "mine.py", "mcts:iterations=100", "random", "--matches", 400)[0]["low"] > 0.5


def test_an_unknown_template_gets_a_suggestion(cli):
    result = cli("new-game", "mine.py", "--template", "card")
    assert result.code == 2 and "Did you mean 'cards'" in result.err and not Path("mine.py").exists()


@pytest.mark.usefixtures("stable_folder")
@pytest.mark.slow
def test_the_board_template_has_the_known_results_of_domineering(rows):
    """Whoever begins wins on 4 by 4."""
    rows("new-game", "mine.py", "--template", "board")
    assert rows("solve", "mine.py:size=4")[0]["value"] == 1


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("card, 0 if deck.size(state, 0) < state[HAND_SIZE] else 1", "card, seat", "CHANCE is no seat.\n    deck.put("),
        (
            "state[TURN] = CHANCE if",
            "state[SIZE - 1] = card % 2\n        state[TURN] = CHANCE if",
            "does not fit the kit",
        ),
    ],
)
@pytest.mark.usefixtures("stable_folder")
def test_a_mistake_with_the_deck_is_told_in_the_users_file(cli, old, new, told):
    text = (Path(__file__).parents[2] / "fixtures/flat_games/cards.py").read_text()
    Path("mine.py").write_text(text.replace(old, new))
    result = cli("check", "mine.py")
    assert result.code == 1 and "error: mine.py, line" in result.err and told in result.err
