"""Gin Rummy for two, to `target` points. If `deals` is not 0, the match also ends after that many, void ones included.

Each gets ten cards, and one is turned up. A meld is three or four of a rank, or three or more of a suit in sequence,
aces low. Cards outside melds are deadwood: an ace counts 1, a court card 10, any other its number. A turn is two moves:
take the upcard or draw from the stock, then discard any card but an upcard just taken. The first upcard is offered to
the non-dealer and then the dealer; if both pass, the non-dealer draws.

A player whose discard leaves at most 10 in deadwood may knock with it. The other lays off what fits the knocker's
melds, and the knocker scores the difference in deadwood. If the other has no more than the knocker, the other scores
the difference and the `undercut` bonus. A knock without deadwood is gin: nothing is laid off, and it earns 25 more.
Melds and lay-offs are made automatically, for the least deadwood. The second seat deals first, and the deal alternates.
A discard without a knock that leaves two cards in the stock makes the deal void, and the same player deals again.

The higher score wins, without bonuses for the match or for deals won. Random players seldom can knock, so nearly all of
their deals are void and their matches very long.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import CHANCE, NO_MOVE, OVER, TURN, Game, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared import hands
from simulate.games._shared.ace_low import MOST_PIPS, RANKS, card_name, in_runs, names, pips
from simulate.games._shared.cards import CLUBS, EACH_SUIT, PACK, SUIT_STEP
from simulate.games._shared.hands import STOCK, hand
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

# The cells of a position, after those of `hands`.
TARGET = hands.after(2)
UNDERCUT = TARGET + 1  # the bonus for an undercut
DEALS_LEFT = UNDERCUT + 1  # including the present deal, or 0 if there is no limit
DEALER = DEALS_LEFT + 1
MOVER = DEALER + 1  # the seat that acts, or that gets the card which chance draws
PHASE = MOVER + 1
UPCARD = PHASE + 1  # the top card of the discard pile. If it is taken, it stays here until the discard
SCORE = UPCARD + 1  # for each seat
SIZE = SCORE + 2

DEALING, OFFERING, DRAWING, DISCARDING = range(4)  # the phases. In OFFERING, the first upcard may be taken or passed

# The moves. A plain discard is the card itself.
KNOCK = 64  # plus the card that is discarded
TAKE = 128
DRAW = 129
PASS = 130
MOVE_NAMES = {TAKE: "take", DRAW: "draw", PASS: "pass"}

HAND_SIZE = 10
KNOCK_LIMIT = 10
GIN_BONUS = 25
LAST_CARDS = 2  # a deal is void when the stock is down to this many

THREE_IN_FOUR = 50  # the lead in points that the evaluation takes to score 75%


def _cards_with_pip_bit(place: int) -> int:
    """Return the cards whose number of pips has a 1 in the given binary place."""
    ranks = sum(1 << rank for rank in range(len(RANKS)) if has(pips(rank), place))
    return ranks * EACH_SUIT


PIP_BITS = np.array([_cards_with_pip_bit(place) for place in range(MOST_PIPS.bit_length())])


def build(target: int = 100, undercut: int = 10, deals: int = 0) -> Game:
    within("target", target, 1, 500)
    within("undercut", undercut, 0, 50)
    within("deals", deals, 0, 1000)
    start = hands.with_stock(SIZE, PACK, 2, 2)
    start[TARGET] = target
    start[UNDERCUT] = undercut
    start[DEALS_LEFT] = deals
    start[DEALER] = 1
    return Game(
        start=start,
        width=count(PACK),
        chance=True,
        cap=1000 * max(target, 100),
        conceal=hands.conceal,
        resample=hands.resample,
        **functions_in(globals()),
    )


@inlined
def _total_pips(cards: int) -> int:
    """Add up the pips of a set of cards, by binary place and so without a loop over the cards."""
    ones, twos = count(cards & PIP_BITS[0]), count(cards & PIP_BITS[1])
    fours, eights = count(cards & PIP_BITS[2]), count(cards & PIP_BITS[3])
    return ones + 2 * twos + 4 * fours + 8 * eights


@inlined
def _ranks_of_sets(cards: int) -> int:
    """Return all four cards of each rank of which `cards` has three or more."""
    clubs = cards
    diamonds = cards >> SUIT_STEP
    hearts = cards >> (2 * SUIT_STEP)
    spades = cards >> (3 * SUIT_STEP)
    in_three_suits = (clubs & diamonds & (hearts | spades)) | (hearts & spades & (clubs | diamonds))
    return (in_three_suits & CLUBS) * EACH_SUIT


@kernel
def arrange(cards: int, their_sets: int, their_runs: int) -> tuple[int, int]:
    """Meld a hand as well as possible, laying cards off on the knocker's sets and runs if any are given.

    Returns the least deadwood, and the cards that are then in sets of one rank. Every choice of those is tried, and the
    runs follow from it.
    """
    least_deadwood = _total_pips(cards)
    best_sets = 0
    candidates = cards & _ranks_of_sets(cards)
    sets = candidates
    while True:
        all_in_whole_sets = (sets & _ranks_of_sets(sets)) == sets
        if all_in_whole_sets:
            others = cards ^ sets
            unmatched = others & ~in_runs(others | their_runs) & ~_ranks_of_sets(their_sets)
            deadwood = _total_pips(unmatched)
            if deadwood < least_deadwood:
                least_deadwood = deadwood
                best_sets = sets
        if sets == 0:
            return least_deadwood, best_sets
        sets = (sets - 1) & candidates  # the next smaller subset of the candidates


@inlined
def _deadwood(cards: int) -> int:
    """Return the least deadwood of a hand that lays nothing off."""
    deadwood, _ = arrange(cards, 0, 0)
    return deadwood


@inlined
def _discards(state: Ints) -> int:
    """Return the cards that the mover may discard, which are all but an upcard that it has just taken."""
    return hand(state, state[MOVER]) & ~(1 << state[UPCARD])


@inlined
def _might_knock(cards: int) -> bool:
    """Tell quickly whether a hand of eleven might knock. Nearly all have too much that fits no meld at all."""
    fitting_no_meld = cards & ~in_runs(cards) & ~_ranks_of_sets(cards)
    return _total_pips(fitting_no_meld) <= KNOCK_LIMIT + MOST_PIPS  # the discard can shed that many pips


def legal(state: Ints, moves: Ints) -> int:
    if state[TURN] == CHANCE:
        return list_word(state[STOCK], 0, moves, 0)
    if state[PHASE] != DISCARDING:
        moves[0] = TAKE
        moves[1] = PASS if state[PHASE] == OFFERING else DRAW
        return 2
    cards = hand(state, state[MOVER])
    discards = _discards(state)
    n = list_word(discards, 0, moves, 0)
    if _might_knock(cards):
        while discards:
            card = lowest(discards)
            discards = without_lowest(discards)
            if _deadwood(cards ^ (1 << card)) <= KNOCK_LIMIT:
                moves[n] = KNOCK + card
                n += 1
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        return pick_from_word(state[STOCK], number)
    if state[PHASE] == DRAWING:
        return TAKE + below(number, 2)  # TAKE or DRAW
    if state[PHASE] == OFFERING or _might_knock(hand(state, state[MOVER])):
        return NO_MOVE
    return pick_from_word(_discards(state), number)


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[PHASE] == DEALING:
        _deal(state, seat, move)
    elif state[TURN] == CHANCE:
        hands.deal(state, seat, move)
        state[TURN] = seat
        state[PHASE] = DISCARDING
    elif move == TAKE:
        hands.take_openly(state, seat, 1 << state[UPCARD])
        state[PHASE] = DISCARDING
    elif move == DRAW:
        state[TURN] = CHANCE
    elif move == PASS:
        both_have_passed = seat == state[DEALER]
        state[TURN] = CHANCE if both_have_passed else 1 - seat
        state[MOVER] = 1 - seat
    else:
        _discard(state, seat, move)


@inlined
def _deal(state: Ints, seat: int, card: int) -> None:
    """Deal a card to the seat. If its hand is full, turn the card up and offer it to that seat."""
    if count(hand(state, seat)) < HAND_SIZE:
        hands.deal(state, seat, card)
        state[MOVER] = 1 - seat
    else:
        state[STOCK] ^= 1 << card
        state[UPCARD] = card
        state[TURN] = seat
        state[PHASE] = OFFERING


@inlined
def _discard(state: Ints, seat: int, move: int) -> None:
    """Discard a card, with or without a knock, and end the deal if that is due."""
    card = move % KNOCK
    hands.give_up(state, seat, 1 << card)
    state[UPCARD] = card
    state[TURN] = state[MOVER] = 1 - seat
    state[PHASE] = DRAWING
    if move >= KNOCK:
        _score_knock(state, seat)
        state[DEALER] = 1 - state[DEALER]
        _end_deal(state)
    elif count(state[STOCK]) == LAST_CARDS:
        _end_deal(state)


@kernel
def _score_knock(state: Ints, knocker: int) -> None:
    """Score a deal that has ended with a knock: as gin, as a plain win, or as an undercut."""
    defender = 1 - knocker
    knocker_deadwood, sets = arrange(hand(state, knocker), 0, 0)
    if knocker_deadwood == 0:
        state[SCORE + knocker] += GIN_BONUS + _deadwood(hand(state, defender))
        return
    runs = in_runs(hand(state, knocker) ^ sets)
    defender_deadwood, _ = arrange(hand(state, defender), sets, runs)
    if knocker_deadwood < defender_deadwood:
        state[SCORE + knocker] += defender_deadwood - knocker_deadwood
    else:
        state[SCORE + defender] += knocker_deadwood - defender_deadwood + state[UNDERCUT]


@kernel
def _end_deal(state: Ints) -> None:
    """End the match if the target or the last deal has been reached, and otherwise deal again."""
    if max(state[SCORE], state[SCORE + 1]) >= state[TARGET] or state[DEALS_LEFT] == 1:
        state[TURN] = OVER
        return
    if state[DEALS_LEFT] > 0:
        state[DEALS_LEFT] -= 1
    hands.gather(state, PACK)
    state[TURN] = CHANCE
    state[PHASE] = DEALING
    state[MOVER] = 1 - state[DEALER]
    state[UPCARD] = 0


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(2):
        out[seat] = state[SCORE + seat]


running_score = payoffs


def evaluate(state: Ints, seat: int) -> float:
    """Compare the seats' scores, each less the deadwood in its hand."""
    first = state[SCORE] - _deadwood(hand(state, 0))
    second = state[SCORE + 1] - _deadwood(hand(state, 1))
    return prospects((first - second) / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    lines = [f"seat {seat + 1}: {names(hand(state, seat))}, score {state[SCORE + seat]}" for seat in range(2)]
    upcard = card_name(state[UPCARD]) if state[PHASE] in (OFFERING, DRAWING) else "-"
    lines.append(f"upcard: {upcard}, stock: {hands.stock_size(state)}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if move in MOVE_NAMES:
        return MOVE_NAMES[move]
    if move >= KNOCK:
        return f"knock-{card_name(move - KNOCK)}"
    return card_name(move)
