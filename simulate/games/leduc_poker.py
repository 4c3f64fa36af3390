"""Leduc poker: two suits of three ranks, one card each, an ante of 1, and a public card between two rounds of betting.

The first seat opens both rounds. A bet or raise is 2 in the first and 4 in the second, and a round has at most two.
Only a player who faces a bet may fold. At a showdown a pair with the public card wins, and else the higher card.
Payoffs are the chips won. A seat's view holds all the betting, so it is that seat's information set.
"""

from simulate.compiler.bits import count, either, lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, DRAWS, OVER, TURN, Game, new_state
from simulate.core.rng import below, draw
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word

# The cards are 0 to 5, in the order of NAMES, so cards 2r and 2r + 1 have the rank r.
CARD = BODY  # each seat's card as a bit, or 0 if unknown
PUBLIC = CARD + 2  # the public card as a bit, or 0 in the first round
STAKE = PUBLIC + 1  # each seat's chips in the pot
RAISES = STAKE + 2  # the bets and raises in this round
HISTORY = RAISES + 1  # all moves so far, each plus 1 in two bits, the latest lowest
SIZE = HISTORY + 1

FOLD, CALL, RAISE = range(3)  # with no bet to face, the last two check and bet
NAMES = [rank + suit for rank in "JQK" for suit in "HS"]
PACK = 0b111111
ONE_SUIT = 0b010101
ANTE = 1
FIRST_BET, SECOND_BET = 2, 4  # by round
MOST_RAISES = 2
MOST_CHIPS = ANTE + MOST_RAISES * (FIRST_BET + SECOND_BET)
PAIR = PACK + 1  # what a pair adds to a hand's strength: more than any rank


def build() -> Game:
    start = new_state(SIZE, CHANCE)
    start[STAKE : STAKE + 2] = ANTE
    return Game(
        start=start, width=len(NAMES), chance=True, amounts=(-MOST_CHIPS, MOST_CHIPS), **functions_in(globals())
    )


@inlined
def _choices(state: Ints) -> int:
    """Return the set of cards that can be dealt, or of moves that can be made."""
    if state[TURN] == CHANCE:
        return PACK ^ state[CARD] ^ state[CARD + 1]
    choices = 1 << CALL
    if state[RAISES] > 0:
        choices |= 1 << FOLD
    if state[RAISES] < MOST_RAISES:
        choices |= 1 << RAISE
    return choices


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    choices = _choices(state)
    if state[TURN] == CHANCE:
        return pick_from_word(choices, number)
    return lowest(choices) + below(number, count(choices))  # the moves are consecutive numbers


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    if seat == CHANCE:
        state[CARD + state[DRAWS] - 1] = 1 << move  # the third card falls in PUBLIC
        state[TURN] = CHANCE if state[DRAWS] == 1 else 0
        state[RAISES] = 0
        return
    state[HISTORY] = (state[HISTORY] << 2) | (move + 1)
    if move == FOLD:
        state[TURN] = OVER
        return
    # Random play would mispredict a branch between a raise and a call.
    raises = move == RAISE
    opening_check = (seat == 0) & (state[RAISES] == 0)
    bet = either(state[PUBLIC], SECOND_BET, FIRST_BET)
    state[STAKE + seat] = state[STAKE + 1 - seat] + either(raises, bet, 0)
    state[RAISES] += raises
    after_the_round = either(state[PUBLIC], OVER, CHANCE)  # which a call or a second check ends
    state[TURN] = either(raises | opening_check, 1 - seat, after_the_round)


@inlined
def _rank(card: int) -> int:
    """Return the bit of the heart that has the card's rank, or 0 for an unknown card."""
    return (card | card >> 1) & ONE_SUIT


@inlined
def _strength(state: Ints, seat: int) -> int:
    """Return a number that is higher for a better hand."""
    rank = _rank(state[CARD + seat])
    return rank + PAIR if rank & _rank(state[PUBLIC]) else rank


@inlined
def _showdown(state: Ints) -> int:
    """Return 1 if the first seat's hand is better, -1 if it is worse, and else 0."""
    lead = _strength(state, 0) - _strength(state, 1)
    return max(-1, min(lead, 1))


def payoffs(state: Ints, out: Floats) -> None:
    first_stake, second_stake = state[STAKE], state[STAKE + 1]
    if first_stake == second_stake:
        chips = first_stake * _showdown(state)
    elif first_stake > second_stake:  # the second seat folded
        chips = second_stake
    else:
        chips = -first_stake
    out[0] = chips
    out[1] = -chips


def evaluate(state: Ints, seat: int) -> float:
    """Judge by what a showdown would pay now."""
    return sign_of(seat) * _showdown(state) * min(state[STAKE], state[STAKE + 1]) / MOST_CHIPS


def conceal(state: Ints, seat: int) -> None:
    state[CARD + 1 - seat] = 0


def resample(state: Ints, seat: int, stream: Ints) -> None:
    unseen = PACK ^ state[CARD + seat] ^ state[PUBLIC]
    state[CARD + 1 - seat] = 1 << pick_from_word(unseen, draw(stream))


def _card_name(card: int) -> str:
    """Return the name of a card that is given as a bit, or a question mark for none."""
    return NAMES[lowest(card)] if card else "?"


def picture(state: Ints) -> str:
    lines = [
        f"seat {seat + 1}: card {_card_name(state[CARD + seat])}, stake {state[STAKE + seat]}" for seat in range(2)
    ]
    lines.append(f"public card: {_card_name(state[PUBLIC])}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return NAMES[move]
    names = ("fold", "call", "raise") if state[RAISES] else ("fold", "check", "bet")
    return names[move]
