"""What the seats of a script see, and how the rest is dealt afresh."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from simulate.core.position import Position
from simulate.errors import GameError
from simulate.tools.views import is_seen

DEAL = """
def play(table):
    table.setup(players=3)
    deck, hands = table.pile("aabbcd"), table.hands()
    for hand in hands:
        deck.deal(hand)
"""


def after_the_deal(*lines):
    return DEAL + "".join(f"    {line}\n" for line in lines) + "    return [max(hand, default='') for hand in hands]\n"


def view(game, steps, seat=None):
    position = Position(game).play(steps)
    game.conceal(position.state, position.turn if seat is None else seat)
    return position.state.tolist()


def deals(game, steps, name, count=1200):
    """Count the lines of a picture that show a variable, in fresh deals of the mover's view."""
    seen, stream = np.array(view(game, steps)), np.ones(1, np.int64)
    lines = Counter()
    for _ in range(count):
        state = seen.copy()
        game.resample(state, Position(game, seen).turn, stream)
        lines.update(line.partition(": ")[2] for line in game.picture(state).splitlines() if line.startswith(name))
    return lines


def fits(counts, weights):
    expected = np.array(list(weights.values())) * sum(counts.values()) / sum(weights.values())
    return counts.keys() == weights.keys() and stats.chisquare([counts[key] for key in weights], expected)[1] > 1e-3


def test_a_seat_sees_its_own_hand_and_fresh_deals_have_the_true_odds(script):
    game = script(after_the_deal("table.choose([0, 1])")).game
    assert view(game, "abc") == view(game, "ada") != view(game, "bbc")
    others = "abbcd"
    pairs = Counter(f"[<a>, <{x}>, <{y}>]" for i, x in enumerate(others) for j, y in enumerate(others) if i != j)
    assert fits(deals(game, "abc", "hands"), pairs)


def test_nothing_shows_between_the_cards_of_a_deal_or_of_a_shuffle(script):
    lines = ["first = deck.deal(hands[0])", "row = table.pile('abc', ordered=True)", "row.shuffle()"]
    game = script(after_the_deal(*lines, "table.choose([first, 'pass'])", "hands[0].append(row.draw())")).game
    for steps in range(1, 8):
        assert view(game, "abcdabc"[:steps], seat=1) == view(game, "dbaacab"[:steps], seat=1)
    position, told = Position(game), []
    for card in "abcdab":
        told.append(is_seen(position, position.named()[card], 1))
        position = position.play(card)
    assert told == [False, True, False, False, False, False]


def test_what_a_hand_has_shown_and_what_it_lacks_are_remembered(script):
    game = script(
        after_the_deal(
            "hands[1].reveal()", "if 'b' not in hands[2]:", "    hands[2].lacks(['b'])", "    table.choose([0, 1])"
        )
    ).game
    assert fits(deals(game, "acd", "hands"), {"[<a>, <c>, <a>]": 1, "[<a>, <c>, <d>]": 1})


def test_a_card_that_is_passed_is_known_to_the_two_seats_alone(script):
    game = script(after_the_deal("hands[0].move(hands[0][0], hands[1])", "table.choose([0, 1])")).game
    assert all("c" in hands.split(", ")[1] for hands in deals(game, "cab", "hands", 100))
    assert view(game, "cab", seat=2) == view(game, "dab", seat=2)


def test_a_card_that_is_drawn_or_put_down_by_hand_stays_hidden_and_so_does_a_folded_hand(script):
    lines = ["down = table.pile()", "hands[0].append(deck.draw())", "card = table.choose(hands[0])"]
    lines += ["hands[0].remove(card)", "down.append(card)", "hands[2].clear()", "table.choose([0, 1], seat=1)"]
    game = script(after_the_deal(*lines)).game
    assert view(game, "abcdd") == view(game, "abcda") == view(game, "dbaaa")


def test_a_variable_that_only_the_mover_knows_is_blanked_for_the_others(script):
    lines = ["own = [card for card in hands[0]]", "best = max(own)", "table.choose(own + [best, 'pass'])"]
    game = script(after_the_deal(*lines)).game
    assert view(game, "abc", seat=1) == view(game, "dbc", seat=1) and view(game, "abc") != view(game, "dbc")


def test_each_seats_own_deck_stays_its_own(script):
    game = script("""
        def play(table):
            decks, hands = [table.pile("ab"), table.pile("xy")], table.hands()
            for deck, hand in zip(decks, hands):
                deck.deal(hand)
            table.choose([0, 1])
            return [len(deck) + (hand[0] in "ax") for deck, hand in zip(decks, hands)]
    """).game
    assert fits(deals(game, "ax", "hands", 200), {"[<a>, <x>]": 1, "[<a>, <y>]": 1})


def test_an_ordered_pile_keeps_the_cards_that_a_seat_has_looked_at(script):
    game = script("""
        def play(table):
            row = table.pile("abc", ordered=True)
            row.shuffle()
            row.reveal(seat=0, index=1)
            return table.winner(int(row[table.choose(range(3))] == "a"))
    """).game
    assert fits(deals(game, "cab", "row", 200), {"<b a c>": 1, "<c a b>": 1})
    assert view(game, "cab", seat=1) == view(game, "abc", seat=1)


def test_hidden_dice_and_a_lasting_secret_are_drawn_afresh(script):
    game = script("""
        def play(table):
            cup = table.pile(owner=0)
            cup.roll(2, sides=2)
            hideout = table.secret(["cave", "barn"])
            guess = table.choose(["cave", "barn"], seat=1)
            return [sum(cup), 4 * (guess == hideout.value)]
    """).game
    assert view(game, ["1", "1", "cave"]) == view(game, ["2", "1", "barn"])
    assert fits(deals(game, ["1", "1", "cave"], "cup", 400), {"<1 1>": 1, "<1 2>": 2, "<2 2>": 1})
    assert fits(deals(game, ["1", "1", "cave"], "hideout", 200), {"cave": 1, "barn": 1})


def test_seats_that_act_together_see_their_own_steps_alone(script):
    game = script("""
        def play(table):
            spent = [0, 0]
            for seat in table.together():
                while spent[seat] < 2 and table.choose(["buy", "stop"]) == "buy":
                    spent[seat] += table.roll(2)
            table.choose(["end"])
            return spent
    """).game
    assert view(game, ["stop"]) == view(game, ["buy", "1", "buy", "2"])
    assert view(game, ["stop", "buy", "1"]) == view(game, ["buy", "2", "buy", "1"]) != view(game, ["stop"])
    assert fits(deals(game, ["stop", "buy", "1"], "spent"), {"[0, 1]": 8, "[1, 1]": 2, "[2, 1]": 5, "[3, 1]": 1})
    assert view(game, ["stop", "stop"]) != view(game, ["buy", "2", "stop"])  # afterwards all is seen


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["best = max(hands[1])", "table.choose([0, 1])", "hands[0].append(best)"], "line 6: 'best' gives away"),
        (["card = deck.deal(hands[1])", "table.choose([0, 1])", "hands[1].remove(card)"], "line 6: 'card' gives away"),
        (["high = 0", "if 'd' in hands[2]:", " high = 1", "table.choose([0, high + 2])"], "line 6: 'high' gives away"),
        (["copies = [list(hand) for hand in hands]", "table.choose(copies[0])"], "line 6: 'copies' gives away"),
        (
            ["best = max(hands[1])", "[table.choose([0, 1]) for _ in table.together()]", "hands[0].append(best)"],
            "'best'",
        ),
        (["table.choose(hands[1], seat=0)"], "line 6: these options depend on what the seat cannot see"),
        (["left = [1, 2, 3, 4]", "for _ in table.together():", " left.remove(table.choose(left))"], "line 8: what a"),
    ],
)
def test_what_cannot_be_hidden_is_refused(script, lines, told):
    with pytest.raises(GameError, match=told):
        script(after_the_deal(*lines))


def test_what_is_shown_is_no_leak(script):
    game = script(
        after_the_deal("best = table.show(max(hands[1]))", "table.choose([0, 1])", "hands[0].append(best)")
    ).game
    assert view(game, "abc") != view(game, "adc")


def test_a_hand_that_all_can_work_out_is_refused(script):
    with pytest.raises(GameError, match="every seat can tell what the hidden piles hold"):
        script("""
            def play(table):
                cup = table.pile(owner=0)
                cup.append(table.roll(6))
                return [table.choose(range(6), seat=1), sum(cup)]
        """)


KEPT_DURING_THE_DEAL = """
def play(table):
    deck, hands = table.pile("abcdef"), table.hands()
    first = deck.deal(hands[1])
    deck.deal(hands[0])
    deck.deal(hands[1])
    hands[1].move(first, table.pile())
    table.choose([0, 1])
    return [max(hand) for hand in hands]
"""


@pytest.mark.parametrize(
    ("text", "seen"),
    [(after_the_deal("table.choose([0, 1])"), [True, False, False]), (KEPT_DURING_THE_DEAL, [False, True, False])],
    ids=["a plain deal", "a card in a variable"],
)
def test_a_person_is_told_only_the_cards_that_are_dealt_to_them(script, text, seen):
    position = Position(script(text).game)
    told = []
    for card in "cda":
        move = position.named()[card]
        told.append(is_seen(position, move, seat=0))
        position = position.after(move)
    assert told == seen
