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

PLAYERS = 4
HAND_SIZE = 13
QUEEN_POINTS = 13
ALL_POINTS = 26

CARDS_PASSED = 3  # by each player
ALL_PASSED = PLAYERS * CARDS_PASSED
PASS_NAMES = ("left", "right", "across")
PASS_DISTANCES = np.array([1, 3, 2, 0])  # how many seats on the cards go, in each deal of a cycle
PASS_CYCLE = len(PASS_DISTANCES)

# The cells of a position, after those of `tricks`.
TARGET = OWN  # the score that ends the match, or 0 for a single deal
DEALS = TARGET + 1  # the number of finished deals
TO_CHOOSE = DEALS + 1  # the number of cards that have yet to be chosen for passing, by all seats together
CHOSEN = TO_CHOOSE + 1  # the cards that are about to be passed
PASSED = CHOSEN + 1  # the cards that have been passed, each of which its giver and its holder know
SCORE = PASSED + 1  # for each seat, its points before this deal
SIZE = SCORE + PLAYERS

THREE_IN_FOUR = 5  # the lead in points over one opponent that the evaluation takes to score 75% against it


def build(target: int = 0) -> Game:
    within("target", target, 0, 1000)
    start = tricks.first_deal(PACK, PLAYERS, HAND_SIZE, SIZE)
    start[STYLE] = PENALTY_CARDS
    start[TARGET] = target
    return tricks.game_of(globals(), start, tricks=target == 0)  # moves that pass cards are not part of a trick


def legal(state: Ints, moves: Ints) -> int:
    return list_word(tricks.choices(state) & ~state[CHOSEN], 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(tricks.choices(state) & ~state[CHOSEN], number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        _deal(state, move)
    elif state[TO_CHOOSE]:
        _choose(state, move)
    else:
        tricks.play_in_style(state, move)
        if state[TURN] == OVER:
            _end_deal(state)


@inlined
def _deal(state: Ints, card: int) -> None:
    """Deal a card. After the last one, the players choose cards to pass, or else begin to play."""
    all_dealt = tricks.deal_card(state, card)
    if not all_dealt:
        return
    if state[TARGET] and PASS_DISTANCES[state[DEALS] % PASS_CYCLE] != 0:
        state[TURN] = 0
        state[TO_CHOOSE] = ALL_PASSED
    else:
        tricks.begin_in_style(state, card)


@inlined
def _choose(state: Ints, card: int) -> None:
    """Choose a card to pass. Once all have been chosen, they are passed and the play begins."""
    state[CHOSEN] |= 1 << card
    state[TO_CHOOSE] -= 1
    if state[TO_CHOOSE] == 0:
        _pass_cards(state)
        tricks.begin_in_style(state, card)
    elif state[TO_CHOOSE] % CARDS_PASSED == 0:
        state[TURN] += 1


@inlined
def _receiver(state: Ints, seat: int) -> int:
    """Return the seat to which `seat` passes its cards in this deal."""
    return (seat + PASS_DISTANCES[state[DEALS] % PASS_CYCLE]) % PLAYERS


@inlined
def _pass_cards(state: Ints) -> None:
    """Move each seat's chosen cards to its receiver."""
    not_yet_moved = state[CHOSEN]
    for seat in range(PLAYERS):
        cards = hand(state, seat) & not_yet_moved
        state[HAND + STRIDE * seat] ^= cards
        state[HAND + STRIDE * _receiver(state, seat)] |= cards
        not_yet_moved ^= cards
    state[PASSED] = state[CHOSEN]
    state[CHOSEN] = 0


@inlined
def _points(state: Ints, seat: int) -> int:
    """Count the points in the tricks that a seat has taken in this deal."""
    cards = taken(state, seat)
    return count(cards & HEARTS) + QUEEN_POINTS * count(cards & QUEEN_OF_SPADES)


@inlined
def _total(state: Ints, seat: int) -> int:
    """Return a seat's score, including the deal that has just been played."""
    someone_shot_the_moon = False
    for player in range(PLAYERS):
        if _points(state, player) == ALL_POINTS:
            someone_shot_the_moon = True
    points = _points(state, seat)
    if someone_shot_the_moon:
        points = ALL_POINTS - points
    return state[SCORE + seat] + points


@kernel
def _end_deal(state: Ints) -> None:
    """Score the deal and start the next, unless someone has reached the target, in which case the turn stays OVER."""
    for seat in range(PLAYERS):
        if _total(state, seat) >= state[TARGET]:
            return
    for seat in range(PLAYERS):
        state[SCORE + seat] = _total(state, seat)
    state[DEALS] += 1
    state[PASSED] = 0
    tricks.new_deal(state, PACK, HAND_SIZE, 0)


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(PLAYERS):
        out[seat] = -_total(state, seat)


running_score = payoffs


def evaluate(state: Ints, seat: int) -> float:
    """Average the seat's prospects against each opponent, by the points taken so far."""
    own_points = state[SCORE + seat] + _points(state, seat)
    total = 0.0
    for other in range(PLAYERS):  # the seat's prospects against itself are 0
        lead = state[SCORE + other] + _points(state, other) - own_points
        total += prospects(lead / THREE_IN_FOUR, 0)
    return total / (PLAYERS - 1)


def conceal(state: Ints, seat: int) -> None:
    """Hide the other hands, except for the cards that this seat has passed."""
    state[CHOSEN] &= hand(state, seat)
    state[PASSED] &= hand(state, seat) | hand(state, _receiver(state, seat))
    shown_to_all = state[SHOWN]
    state[SHOWN] |= state[PASSED]
    hands.conceal(state, seat)
    state[SHOWN] = shown_to_all


def resample(state: Ints, seat: int, stream: Ints) -> None:
    """Deal the hidden cards at random, and choose again the cards that the other seats are about to pass.

    Cards that have already been passed between other seats are not marked again, since play does not depend on them.
    """
    hands.resample(state, seat, stream)
    if state[TO_CHOOSE] == 0:
        return
    chosen_so_far = ALL_PASSED - state[TO_CHOOSE]
    for other in range(PLAYERS):
        if other != seat:
            chosen_by_other = min(max(chosen_so_far - CARDS_PASSED * other, 0), CARDS_PASSED)
            state[CHOSEN] |= some_of(hand(state, other), chosen_by_other, stream)


def picture(state: Ints) -> str:
    text = tricks.table(state)
    if state[TO_CHOOSE]:
        text += f"\nto pass {PASS_NAMES[state[DEALS] % PASS_CYCLE]}: {names(state[CHOSEN])}"
    if state[TARGET]:
        text += tricks.score_line("points before this deal", state[SCORE:])
    return text
