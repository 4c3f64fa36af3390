"""Hearts for four players: one deal without passing, or with a `target` a whole match with passing.

The two of clubs leads. Players follow suit if they can. Unless a player has nothing else, no heart is led until one has
been played, and neither a heart nor the queen of spades goes on the first trick. A heart costs 1 and the queen of
spades 13, but whoever takes all 26 gives them to each of the others instead. The fewest points win, and a payoff is
minus the points.

A match ends with the deal in which someone reaches the target, usually 75 or 100. Before play, each player chooses
three cards, one a move, and then all pass them at once: to the left in the first deal, to the right in the second,
across in the third and not at all in the fourth, and so on.
"""

import numpy as np

from simulate.compiler.bits import count
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import CHANCE, OVER, TURN, Game, prospects
from simulate.games._shared import hands, tricks
from simulate.games._shared.cards import PACK, names, some_of
from simulate.games._shared.hands import HAND, SHOWN, STRIDE, hand
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.tricks import HEARTS, OWN, PENALTY_CARDS, QUEEN_OF_SPADES, STYLE, taken
from simulate.specs import within

TARGET, DEALS = OWN, OWN + 1  # the deals that are over
TO_CHOOSE = DEALS + 1  # how many cards, by all seats
CHOSEN = TO_CHOOSE + 1  # the cards about to be passed
PASSED = CHOSEN + 1  # the cards that were, each known to its giver and its holder
SCORE = PASSED + 1  # by seat, before this deal

ALL_POINTS = 26
SEATS_ON = np.array([1, 3, 2, 0])  # how far the cards are passed, by deal


def build(target: int = 0) -> Game:
    within("target", target, 0, 1000)
    start = tricks.first_deal(PACK, 4, 13, SCORE + 4)
    start[[STYLE, TARGET]] = PENALTY_CARDS, target
    return tricks.game_of(globals(), start, tricks=not target)


def legal(state: Ints, moves: Ints) -> int:
    return list_word(tricks.choices(state) & ~state[CHOSEN], 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(tricks.choices(state) & ~state[CHOSEN], number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        if tricks.deal_card(state, move):
            if state[TARGET] and _receiver(state, 0):
                state[TURN], state[TO_CHOOSE] = 0, 12
            else:
                tricks.begin_in_style(state, move)
    elif state[TO_CHOOSE]:
        state[CHOSEN] |= 1 << move
        state[TO_CHOOSE] -= 1
        state[TURN] += state[TO_CHOOSE] % 3 == 0
        if not state[TO_CHOOSE]:
            _pass_cards(state)
            tricks.begin_in_style(state, move)
    else:
        tricks.play_in_style(state, move)
        if state[TURN] == OVER:
            _end_deal(state)


@inlined
def _receiver(state: Ints, seat: int) -> int:
    return seat + SEATS_ON[state[DEALS] & 3] & 3


@inlined
def _pass_cards(state: Ints) -> None:
    left = state[CHOSEN]
    for seat in range(4):
        cards = hand(state, seat) & left
        state[HAND + STRIDE * seat] ^= cards
        state[HAND + STRIDE * _receiver(state, seat)] |= cards
        left ^= cards
    state[PASSED], state[CHOSEN] = state[CHOSEN], 0


@inlined
def _points(state: Ints, seat: int) -> int:
    return count(taken(state, seat) & HEARTS) + 13 * count(taken(state, seat) & QUEEN_OF_SPADES)


@inlined
def _total(state: Ints, seat: int) -> int:
    """The seat's score with the deal that has just been played."""
    moon = False
    for other in range(4):
        moon |= _points(state, other) == ALL_POINTS
    return state[SCORE + seat] + (ALL_POINTS - _points(state, seat) if moon else _points(state, seat))


@kernel
def _end_deal(state: Ints) -> None:
    for seat in range(4):
        if _total(state, seat) >= state[TARGET]:
            return
    for seat in range(4):
        state[SCORE + seat] = _total(state, seat)
    state[DEALS], state[PASSED] = state[DEALS] + 1, 0
    tricks.new_deal(state, PACK, 13, 0)


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(4):
        out[seat] = -_total(state, seat)


def evaluate(state: Ints, seat: int) -> float:
    standing, own = 0.0, state[SCORE + seat] + _points(state, seat)
    for other in range(4):
        standing += prospects((state[SCORE + other] + _points(state, other) - own) / 5, 0)
    return standing / 3


def conceal(state: Ints, seat: int) -> None:
    shown = state[SHOWN]
    state[CHOSEN] &= hand(state, seat)
    state[PASSED] &= hand(state, seat) | hand(state, _receiver(state, seat))
    state[SHOWN] |= state[PASSED]
    hands.conceal(state, seat)
    state[SHOWN] = shown


def resample(state: Ints, seat: int, stream: Ints) -> None:
    """Cards that were passed between other seats are not marked again, since play does not depend on them."""
    hands.resample(state, seat, stream)
    if state[TO_CHOOSE]:
        for other in range(4):
            if other != seat:
                chosen = min(max(12 - state[TO_CHOOSE] - 3 * other, 0), 3)
                state[CHOSEN] |= some_of(hand(state, other), chosen, stream)


def picture(state: Ints) -> str:
    text = tricks.table(state)
    if state[TO_CHOOSE]:
        text += f"\nto pass {('left', 'right', 'across')[state[DEALS] & 3]}: {names(state[CHOSEN])}"
    return text + tricks.score_line("points before this deal", state[SCORE:]) if state[TARGET] else text
